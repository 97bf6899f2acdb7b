/*
 * Threads read, update, reshape, save and destroy one variable, run one session while its graph
 * grows, and close it in mid-run. Every value is uniform, so any tear shows. TSan sees the rest.
 */
#include <sched.h>
#include <stdatomic.h>

#include "system.h"

enum { ROUNDS = 150, LONG = 40000, SHORT = 9000 };

static ro_graph *graph;
static ro_session *session;
static ro_context *context;
static ro_tensor *variable, *graph_handle, *graph_read;
static ro_node *decay;

/* Another thread may have destroyed or reshaped the variable. */
static void check_expected(ro_status status) {
    CHECK(status == RO_OK || status == RO_FAILED_PRECONDITION || status == RO_NOT_FOUND ||
          status == RO_INVALID_ARGUMENT);
}

static void check_uniform(ro_tensor *value) {
    if (!value) {
        check_expected(ro_error_code());
        return;
    }

    const float *data = ro_tensor_data(value);
    CHECK(memcmp(data, data + 1, (ro_tensor_size(value) - 1) * sizeof *data) == 0);
    ro_release(value);
}

static void reshape(int round) {
    int64_t length = round % 2 ? LONG : SHORT;
    ro_tensor *zeros = ro_tensor_new(RO_FLOAT32, &length, 1);

    CHECK_OK(ro_variable_assign(context, variable, zeros, false));
    ro_release(zeros);
}

static void update(int round) {
    ro_tensor *amount = ro_tensor_from_int(RO_FLOAT32, round);

    check_expected(ro_variable_update(context, variable, RO_UPDATE_ADD, amount));
    check_uniform(ro_variable_read(variable));
    ro_release(amount);
}

static void destroy(int round) {
    ro_call *call = ro_call_new("DestroyResourceOp");
    ro_tensor *twin = ro_variable_new(context, RO_FLOAT32, "shared");

    if (round % 8 == 0)
        CHECK_OK(ro_execute(context, call, &twin, 1, NULL, 0));
    ro_release(twin);
    ro_release(call);
    reshape(round);
}

static void save_and_restore(int round) {
    const char *name = "v", *path = "v.safetensors";
    ro_status status =
        ro_save(context, path, RO_SAFETENSORS | RO_SAVE_WITHOUT_SYNC, &name, &variable, 1);
    check_expected(status);
    if (status != RO_OK)
        return;

    ro_checkpoint *checkpoint = ro_checkpoint_open(path);
    ro_tensor *saved = ro_checkpoint_read(context, checkpoint, name);
    CHECK(saved != NULL);
    check_uniform(saved);
    check_expected(ro_checkpoint_restore(context, checkpoint, &name, &variable, 1, round % 2));
    ro_release(checkpoint);
    CHECK(unlink(path) == 0);
}

static void fetch(ro_tensor *tensor, ro_node *target) {
    ro_tensor *value = NULL;

    check_expected(ro_session_run(session, NULL, NULL, 0, &tensor, &value, 1, &target, !!target));
    if (value)
        check_uniform(value);
}

static void run_session(int round) {
    fetch(graph_read, round % 2 ? decay : NULL);
}

static void grow_graph(int round) {
    ro_tensor *squared = add_output(graph, "Square", graph_read, NULL), *gradient = NULL;

    if (round % 4 == 0)
        CHECK_OK(ro_graph_gradients(graph, NULL, &squared, NULL, 1, &graph_handle, 1, NULL, 0,
                                    &gradient, NULL));
    fetch(gradient ? gradient : squared, NULL);
    ro_release(gradient);
}

typedef void job(int round);

static void *repeat(void *pointer) {
    for (int round = 0; round < ROUNDS; round++) {
        (**(job **)pointer)(round);
        sched_yield();
    }
    return NULL;
}

static void build_graph(void) {
    ro_call *call = ro_call_new("VarHandleOp");
    ro_tensor *half = ro_tensor_from_float(RO_FLOAT32, 0.5);

    CHECK_OK(ro_call_set_int(call, "dtype", RO_FLOAT32));
    CHECK_OK(ro_call_set_shape(call, "shape", NULL, RO_UNKNOWN));
    graph_handle = ro_node_output(ro_graph_add(graph, call, "shared", NULL, 0), 0);

    /* A chain that is fused, and written into the variable's own buffer. */
    ro_tensor *halved =
        add_output(graph, "Mul", add_output(graph, "ReadVariableOp", graph_handle, NULL), half);
    decay =
        add_node(graph, "AssignVariableOp", graph_handle, add_output(graph, "Tanh", halved, NULL));
    graph_read = add_output(graph, "ReadVariableOp", graph_handle, NULL);

    ro_release(half);
    ro_release(call);
}

static void test_everything_at_once(void) {
    static job *jobs[] = {reshape,     update,      update,     destroy,
                          run_session, run_session, grow_graph, save_and_restore};
    pthread_t threads[sizeof jobs / sizeof *jobs];

    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        CHECK(pthread_create(&threads[i], NULL, repeat, &jobs[i]) == 0);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        pthread_join(threads[i], NULL);
}

static void *run_until_closed(void *loop) {
    ro_node *target = loop;

    CHECK(ro_session_run(session, NULL, NULL, 0, NULL, NULL, 0, &target, 1) == RO_CANCELLED);
    return NULL;
}

static ro_node *add_endless_loop(ro_tensor *one) {
    ro_graph *condition = ro_function_new(graph, "forever", false);
    ro_graph *body = ro_function_new(graph, "count", true);
    ro_tensor *test = ro_function_add_parameter(condition, NULL, RO_FLOAT32, NULL, 0);
    ro_tensor *same = ro_function_add_parameter(body, NULL, RO_FLOAT32, NULL, 0);

    add_node(body, "AssignAddVariableOp", graph_handle, same);
    CHECK_OK(ro_function_set_results(condition, &test, 1));
    CHECK_OK(ro_function_set_results(body, &same, 1));

    ro_node *loop = ro_graph_add_while(graph, NULL, condition, body, &one, 1);
    CHECK(loop != NULL);
    ro_release(condition);
    ro_release(body);
    return loop;
}

static void test_closing_during_a_run(void) {
    ro_tensor *one = ro_tensor_from_float(RO_FLOAT32, 1);
    pthread_t thread;

    CHECK_OK(ro_variable_assign(context, variable, one, false));
    CHECK(pthread_create(&thread, NULL, run_until_closed, add_endless_loop(one)) == 0);
    for (float count = 0; count < 100; sched_yield()) {
        ro_tensor *value = ro_variable_read(variable);
        count = float_at(value, 0);
        ro_release(value);
    }

    CHECK_OK(ro_session_close(session));
    pthread_join(thread, NULL);
    ro_release(one);
}

int main(void) {
    enter_scratch_folder();
    graph = ro_graph_new();
    session = ro_session_new(graph);
    context = ro_session_context(session);
    variable = ro_variable_new(context, RO_FLOAT32, "shared");
    CHECK_OK(ro_context_set_threads(context, 3));

    build_graph();
    test_everything_at_once();
    test_closing_during_a_run();

    RELEASE(variable, session, graph);
    leave_scratch_folder();
    return 0;
}
