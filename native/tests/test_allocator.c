/*
 * A host's allocator gets every request, and any of them may fail. Each job here runs with its
 * request N failing, for every N: first that one alone, and then that one and all after it.
 */
#include "stores.h"

enum { SIZE = 300, MOST_HANDLES = 128, TURNS = 3 };

/* ---- What the jobs share -------------------------------------------------------------------- */

/* Every job starts with v and w full of 1 and 2, and with a read of each that is still held. */
static struct {
    ro_context *context;
    ro_tensor *v, *w, *ones;
    int32_t format;

    void *handles[MOST_HANDLES];
    int32_t num_handles;
    ro_status failure; /* The first one. Those after it only follow from it. */
} job;

static bool passed(bool condition) {
    if (!condition && job.failure == RO_OK)
        job.failure = ro_error_code();
    return job.failure == RO_OK;
}

static void *keep(void *handle) {
    CHECK(job.num_handles < MOST_HANDLES);
    passed(handle != NULL);
    return job.handles[job.num_handles++] = handle;
}

static ro_tensor *number(double value) {
    return keep(ro_tensor_from_float(RO_FLOAT32, value));
}

/* Runs an op now if `graph` is NULL. It gives the first output, if there is one. */
static ro_tensor *apply(ro_graph *graph, const char *op, ro_tensor *x, ro_tensor *y) {
    ro_call *call = keep(float_call(op));
    ro_tensor *inputs[] = {x, y};

    if (!graph)
        return keep(ro_apply(job.context, call, inputs, 1 + !!y));

    ro_node *node = ro_graph_add(graph, call, NULL, inputs, 1 + !!y);
    return passed(node != NULL) && ro_node_num_outputs(node) > 0 ? ro_node_output(node, 0) : NULL;
}

/* ---- Eager steps, with a tape --------------------------------------------------------------- */

/* The gradients of v * v * w are 4 and 1. */
static void step_eagerly(void) {
    ro_tensor *variables[] = {job.v, job.w}, *gradients[2];
    ro_tape *tape = keep(ro_tape_new(NULL));

    if (!passed(ro_tape_begin(tape) == RO_OK))
        return;

    passed(ro_tape_watch(tape, job.v) == RO_OK && ro_tape_watch(tape, job.w) == RO_OK);
    ro_tensor *square = apply(NULL, "Square", keep(ro_variable_read(job.v)), NULL);
    ro_tensor *loss = apply(NULL, "Mul", square, keep(ro_variable_read(job.w)));
    CHECK_OK(ro_tape_end(tape));

    if (job.failure || !passed(ro_tape_gradient(tape, job.context, &loss, NULL, 1, variables, 2,
                                                gradients, NULL) == RO_OK))
        return;

    /* Momentum changes both variables: w becomes 2 * 1 + 4, and v becomes 1 - 6 * 0.5. */
    ro_tensor *inputs[] = {job.v, job.w, number(0.5), keep(gradients[0]), number(1)};
    CHECK(take_float(gradients[1]) == 1);

    ro_call *momentum = keep(ro_call_new("ResourceApplyMomentum"));
    passed(ro_execute(job.context, momentum, inputs, 5, NULL, 0) == RO_OK);
}

static void check_eager_step(float v, float w) {
    CHECK(job.failure ? v == 1 && w == 2 : v == -2 && w == 6);
}

/* ---- A training graph with a loop ----------------------------------------------------------- */

/* A loop's function. It gives its value, and leaves `op` of its counter and `bound` in `count`. */
static ro_tensor *loop_parameters(ro_graph *function, const char *op, float bound,
                                  ro_tensor **count) {
    ro_tensor *counter = ro_function_add_parameter(function, "i", RO_FLOAT32, NULL, 0);
    passed(counter != NULL);

    ro_tensor *value = ro_function_add_parameter(function, "x", RO_FLOAT32, NULL, RO_UNKNOWN);
    passed(value != NULL);
    *count = apply(function, op, counter, number(bound));
    return value;
}

/* v times w, TURNS times over. */
static ro_tensor *add_power(ro_graph *graph) {
    ro_graph *condition = keep(ro_function_new(graph, "goes_on", 0));
    ro_graph *body = keep(ro_function_new(graph, "multiplies", 0));
    ro_tensor *initial[] = {number(0), apply(graph, "ReadVariableOp", job.v, NULL)};
    ro_tensor *goes_on, *next[2];

    loop_parameters(condition, "Less", TURNS, &goes_on);
    passed(ro_function_set_results(condition, &goes_on, 1) == RO_OK);

    ro_tensor *value = loop_parameters(body, "AddV2", 1, &next[0]);
    value = apply(body, "Mul", value, job.ones); /* A capture that has a shape to copy. */
    next[1] = apply(body, "Mul", value, apply(body, "ReadVariableOp", job.w, NULL));
    if (!passed(ro_function_set_results(body, next, 2) == RO_OK))
        return NULL;

    ro_node *loop = ro_graph_add_while(graph, NULL, condition, body, initial, 2);
    return passed(loop != NULL) ? ro_node_output(loop, 1) : NULL;
}

/* The gradient of v * w^3 by w is 12 v, and each of two runs takes that from v. */
static void train_in_a_graph(void) {
    ro_graph *graph = keep(ro_graph_new());
    ro_session *session = keep(ro_session_new(graph));
    ro_tensor *loss = graph ? add_power(graph) : NULL, *gradient;
    if (!passed(loss != NULL))
        return;

    ro_tensor *source = ro_graph_capture(graph, job.w);
    if (!passed(source && ro_graph_gradients(graph, NULL, &loss, NULL, 1, &source, 1, NULL, 0,
                                             &gradient, NULL) == RO_OK))
        return;

    apply(graph, "AssignSubVariableOp", job.v, keep(gradient));
    ro_node *step = ro_graph_node(graph, ro_graph_num_nodes(graph) - 1);
    for (int32_t run = 0; run < 2 && job.failure == RO_OK; run++)
        passed(ro_session_run(session, NULL, NULL, 0, NULL, NULL, 0, &step, 1) == RO_OK);
}

static void check_training(float v, float w) {
    CHECK(w == 2 && (job.failure ? v == 1 || v == -11 : v == 121));
}

/* ---- Saving and loading --------------------------------------------------------------------- */

/* The file starts with the two values the other way round. */
static const char *const names[] = {"v", "w"};

static ro_status save_as(ro_tensor *v, ro_tensor *w) {
    return ro_save(job.context, "saved", job.format | RO_SAVE_WITHOUT_SYNC, names,
                   (ro_tensor *[]){v, w}, 2);
}

static void save(void) {
    passed(save_as(job.v, job.w) == RO_OK);
}

/* A bundle's data has two names by turns. A draft that was left would keep the folder alive. */
static void remove_files(void) {
    unlink("saved");
    unlink("saved.index");
    unlink("saved.data-00000-of-00001");
    unlink("saved.data-00000-of-00002");
}

static void check_save(float v, float w) {
    ro_checkpoint *checkpoint = ro_checkpoint_open("saved");
    float saved_v = take_float(ro_checkpoint_read(job.context, checkpoint, "v"));
    float saved_w = take_float(ro_checkpoint_read(job.context, checkpoint, "w"));

    CHECK(v == 1 && w == 2 && saved_v + saved_w == 3);
    CHECK(saved_v == 1 || job.failure);
    ro_release(checkpoint);
}

static void load(void) {
    ro_checkpoint *checkpoint = keep(ro_checkpoint_open("saved"));
    passed(ro_checkpoint_restore(job.context, checkpoint, names, (ro_tensor *[]){job.v, job.w}, 2,
                                 1) == RO_OK);
}

static void check_load(float v, float w) {
    CHECK(job.failure ? v == 1 && w == 2 : v == 2 && w == 1);
}

/* ---- A store -------------------------------------------------------------------------------- */

/* It moves 1 from w to v, in a store that it then reads as a checkpoint. */
static void use_a_store(void) {
    ro_store *store = keep(ro_store_open("store", 0, -1));
    ro_tensor *variables[] = {job.v, job.w};
    if (!store || !passed(ro_store_attach(store, names, variables, NULL, 2) == RO_OK))
        return;

    ro_tensor *large = keep(ro_tensor_new(RO_FLOAT32, &(int64_t){10000}, 1));
    ro_tensor *other = large ? keep(ro_store_variable(store, "large", large)) : NULL;
    if (!other || !keep(ro_variable_read(other)) ||
        !passed(ro_variable_assign(job.context, other, job.ones, 0) == RO_OK))
        return;

    ro_transaction *transaction = ro_transaction_begin(variables, 2, -1, 0);
    passed(transaction && !ro_variable_assign_add(job.context, job.v, job.ones) &&
           !ro_variable_assign_sub(job.context, job.w, job.ones) &&
           !ro_transaction_commit(transaction));
    ro_release(transaction);

    if (passed(job.failure == RO_OK && ro_store_sync(store) == RO_OK))
        keep(ro_checkpoint_open("store"));
}

static void check_store(float v, float w) {
    CHECK(v + w == 3 && (v == 2 || job.failure));
    remove_store("store");
}

/* ---- Failing each request ------------------------------------------------------------------- */

/* Gives whether the job got as far as the request that fails. */
static bool run_failing(void (*work)(void), void (*check)(float v, float w), int64_t request,
                        bool lasts) {
    int64_t live = live_blocks();

    job.failure = RO_OK;
    job.context = keep(ro_context_new());
    CHECK_OK(ro_context_set_threads(job.context, 1));
    job.v = keep(variable_of(job.context, filled_vector(1, SIZE)));
    job.w = keep(variable_of(job.context, filled_vector(2, SIZE)));
    job.ones = keep(ro_variable_read(job.v));

    ro_tensor *twos = keep(ro_variable_read(job.w));
    if (work == save || work == load)
        CHECK_OK(save_as(twos, job.ones));

    fail_request(request, lasts);
    work();
    bool was_met = stop_failing();

    CHECK(job.failure == RO_OK || (was_met && job.failure == RO_RESOURCE_EXHAUSTED));
    CHECK(float_at(job.ones, SIZE - 1) == 1 && float_at(twos, SIZE - 1) == 2);
    check(uniform_value(job.v), uniform_value(job.w));
    remove_files();

    while (job.num_handles > 0)
        ro_release(job.handles[--job.num_handles]);
    CHECK(live_blocks() == live);
    return was_met;
}

static void fail_each(const char *title, void (*work)(void), void (*check)(float v, float w)) {
    int64_t request = 1;

    while (run_failing(work, check, request, false))
        run_failing(work, check, request++, true);

    CHECK(request > 5);
    printf("%s: %d requests\n", title, (int)request - 1);
}

/* The registry is filled on first use, and stays. A failure leaves it to be filled next time. */
static void test_registry(void) {
    for (int64_t request = 1;; request += 1 + request / 8) {
        fail_request(request, false);
        if (parse_every_op())
            break;
        CHECK(ro_error_code() == RO_RESOURCE_EXHAUSTED);
    }
    stop_failing();
}

int main(void) {
    CHECK(ro_set_allocator(counted_allocate, NULL, NULL) == RO_INVALID_ARGUMENT);
    CHECK_OK(count_allocations());
    test_registry();
    CHECK(count_allocations() == RO_FAILED_PRECONDITION);

    enter_scratch_folder();
    fail_each("eager", step_eagerly, check_eager_step);
    fail_each("graph", train_in_a_graph, check_training);

    if (HAS(STORES, "a store that lacks memory"))
        fail_each("store", use_a_store, check_store);

    for (job.format = RO_SAFETENSORS; job.format <= RO_TENSOR_BUNDLE; job.format++) {
        fail_each("save", save, check_save);
        fail_each("load", load, check_load);
    }
    leave_scratch_folder();
    return 0;
}
