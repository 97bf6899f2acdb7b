/* Loading, calling and saving models: from several threads, and with each allocation failing. */
#include "system.h"

#define OBJECTS FILES "/objects_model"
#define SESSIONS FILES "/sessions_model"

enum { THREADS = 4, CALLS = 500 };

static int64_t take_int(ro_tensor *tensor) {
    int64_t value;

    CHECK_OK(ro_tensor_get_int(tensor, 0, &value));
    ro_release(tensor);
    return value;
}

static ro_tensor *read_variable(const ro_model *model, const char *name) {
    ro_tensor *handle = ro_model_variable(model, name), *value = ro_variable_read(handle);

    ro_release(handle);
    return value;
}

static void test_listing(const ro_model *model) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;

    CHECK(ro_model_num_signatures(model) == 4);
    CHECK(strcmp(ro_model_signature_name(model, 3), "train") == 0);
    CHECK(ro_signature_count(model, NULL, RO_OUTPUTS) == 2);
    CHECK(strcmp(ro_signature_key(model, NULL, RO_OUTPUTS, 0), "calls") == 0);
    CHECK(ro_signature_dtype(model, "count", RO_INPUTS, 0) == RO_STRING);
    CHECK_OK(ro_signature_shape(model, NULL, RO_INPUTS, 0, dims, &rank));
    CHECK(rank == 1 && dims[0] == RO_UNKNOWN);

    CHECK_REFUSED(!ro_model_signature_name(model, 4), RO_OUT_OF_RANGE, "number 4");
    CHECK_REFUSED(!ro_model_variable_name(model, -1), RO_OUT_OF_RANGE, "number -1");
    CHECK_REFUSED(!ro_signature_key(model, NULL, RO_INPUTS, 1), RO_OUT_OF_RANGE, "input number 1");
    CHECK_REFUSED(ro_signature_count(model, NULL, RO_ATTRS) < 0, RO_INVALID_ARGUMENT, "part");
}

static void test_files(const ro_model *model) {
    const char *const paths[] = {"variables/variables.index",
                                 "variables/variables.data-00000-of-00001", "assets/words.txt"};
    ro_tensor *files = ro_model_files(model);

    CHECK(ro_tensor_size(files) == 3);
    for (int i = 0; i < 3; i++)
        CHECK(strcmp(ro_tensor_string(files, i, NULL), paths[i]) == 0);
    CHECK_REFUSED(!ro_model_files((ro_model *)files), RO_INVALID_ARGUMENT, "model");
    ro_release(files);
}

static void test_keys(void) {
    ro_model *model = ro_model_load(SESSIONS, NULL);
    ro_tensor *x = filled_vector(10, 2), *z = scalar(1), *out[2];
    const char *xz[] = {"x", "z"}, *zx[] = {"z", "x"}, *twice[] = {"x", "x"};
    const char *wanted[] = {"y", "minus_z", "loss"};

    CHECK_OK(ro_model_call(model, NULL, NULL, (ro_tensor *[]){x, z}, 2, NULL, out, 2));
    CHECK(take_float(out[0]) == -1 && take_float(out[1]) == 20);
    CHECK_OK(ro_model_call(model, NULL, zx, (ro_tensor *[]){z, x}, 2, wanted, out, 2));
    CHECK(take_float(out[0]) == 20 && take_float(out[1]) == -1);
    CHECK_OK(ro_model_call(model, NULL, xz, &x, 1, wanted, out, 1));
    CHECK(take_float(out[0]) == 20);

    CHECK_REFUSED(ro_model_call(model, NULL, xz, &x, 1, NULL, out, 2), RO_INVALID_ARGUMENT,
                  "without the input 'z'");
    CHECK_REFUSED(ro_model_call(model, NULL, NULL, &x, 1, NULL, out, 2), RO_INVALID_ARGUMENT,
                  "it has 2 inputs, but the call has 1");
    CHECK_REFUSED(ro_model_call(model, NULL, twice, (ro_tensor *[]){x, x}, 2, NULL, out, 2),
                  RO_INVALID_ARGUMENT, "'x' comes twice");
    CHECK_REFUSED(ro_model_call(model, NULL, xz, &x, 1, wanted, out, 3), RO_INVALID_ARGUMENT,
                  "no output 'loss'. It has 'minus_z', 'y'");
    RELEASE(model, x, z);
}

static void test_trainable_names(const ro_model *model, const char *const *wanted, int64_t count) {
    ro_tensor *names = ro_model_trainable_names(model);

    CHECK(ro_tensor_size(names) == count);
    for (int64_t i = 0; i < count; i++)
        CHECK(strcmp(ro_tensor_string(names, i, NULL), wanted[i]) == 0);
    ro_release(names);
}

/* Both models multiply x by w. This gives the gradients of the sum of y for those two. */
static ro_status differentiate(const ro_model *model, ro_tensor *x, ro_tensor **gradients) {
    ro_tensor *sources[] = {ro_model_variable(model, "w"), x}, *y = NULL;
    ro_tape *tape = sources[0] ? ro_tape_new(NULL) : NULL;
    bool failed =
        !tape || ro_tape_watch(tape, sources[0]) || ro_tape_watch(tape, x) || ro_tape_begin(tape);

    if (!failed) {
        failed =
            ro_model_call(model, NULL, (const char *[]){"x"}, &x, 1, (const char *[]){"y"}, &y, 1);
        CHECK_OK(ro_tape_end(tape));
    }
    failed = failed || ro_tape_gradient(tape, ro_session_context(ro_model_session(model)), &y, NULL,
                                        1, sources, 2, gradients, NULL);
    RELEASE(sources[0], tape, y);
    return failed ? ro_error_code() : RO_OK;
}

static void test_training_by_a_tape(const char *path, float gradient_of_w) {
    ro_model *model = ro_model_load(path, NULL);
    ro_tensor *w = ro_model_variable(model, "w"), *x = filled_vector(5, 2), *gradients[2];

    CHECK_OK(differentiate(model, x, gradients));
    CHECK(float_at(gradients[0], 0) == gradient_of_w && take_float(gradients[1]) == 2);
    CHECK_OK(ro_variable_assign_sub(ro_session_context(ro_model_session(model)), w, gradients[0]));
    CHECK_OK(ro_model_save(model, "saved"));

    ro_model *again = ro_model_load("saved", NULL);
    CHECK(take_float(read_variable(again, "w")) == 2 - gradient_of_w);
    RELEASE(model, again, w, x, gradients[0]);
}

static void test_a_tape_changes_no_call(void) {
    ro_model *model = ro_model_load(SESSIONS, NULL);
    ro_tensor *w = ro_model_variable(model, "w"), *gradients[2];
    ro_tensor *x = filled_vector(5, 2), *too_long = filled_vector(5, 3);
    ro_tape *tape = ro_tape_new(NULL);

    CHECK_OK(ro_tape_watch(tape, w));
    CHECK_OK(ro_tape_begin(tape));
    CHECK_OK(ro_model_call(model, "step", NULL, &x, 1, NULL, NULL, 0));
    CHECK_OK(ro_tape_end(tape));
    CHECK(take_float(read_variable(model, "w")) == 7);

    CHECK_REFUSED(differentiate(model, too_long, gradients), RO_INVALID_ARGUMENT, "the feed must");
    RELEASE(model, w, x, too_long, tape);
}

static void *call_often(void *model) {
    ro_tensor *x = filled_vector(3, 5), *out[2];

    for (int i = 0; i < CALLS; i++) {
        CHECK_OK(ro_model_call(model, NULL, NULL, &x, 1, NULL, out, 2));
        CHECK(take_int(out[0]) > i && take_float(out[1]) == 7);
    }
    ro_release(x);
    return NULL;
}

static void test_threads(ro_model *model) {
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, call_often, model) == 0);
    CHECK_OK(ro_model_save(model, "saved"));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    CHECK_OK(ro_model_save(model, "saved"));
    ro_model *again = ro_model_load("saved", "serve");
    CHECK(take_int(read_variable(again, "calls")) == THREADS * CALLS);
    ro_release(again);
}

/* ---- Lack of memory ------------------------------------------------------------------------- */

static bool passed(const void *result) {
    CHECK(result || ro_error_code() == RO_RESOURCE_EXHAUSTED);
    return result;
}

static bool passed_with(ro_status status) {
    return passed(status ? NULL : "");
}

static void release_passed(void *handle) {
    passed(handle);
    ro_release(handle);
}

static void load(ro_model *unused) {
    ro_model *model = ro_model_load(SESSIONS, "serve");
    ro_tensor *text;

    (void)unused;
    if (passed(model) && passed_with(ro_model_call(model, "text", NULL, NULL, 0, NULL, &text, 1))) {
        CHECK(strcmp(ro_tensor_string(text, 0, NULL), "red\ngreen\n") == 0);
        ro_release(text);
    }
    ro_release(model);
}

static void load_objects(ro_model *unused) {
    ro_model *model = ro_model_load(OBJECTS, NULL);

    (void)unused;
    if (passed(model))
        release_passed(ro_signature_missing_ops(model, "spectrum"));
    for (int32_t id = 0; model && id < 32; id++)
        ro_release(ro_model_object(model, id));
    ro_release(model);
}

static void save(ro_model *model) {
    release_passed(ro_model_files(model));
    passed_with(ro_model_save(model, "saved"));
}

static void train(ro_model *model) {
    ro_tensor *x = ro_tensor_new(RO_FLOAT32, (int64_t[]){2}, 1), *gradients[2];

    release_passed(ro_model_trainable_names(model));
    if (passed(x) && passed_with(differentiate(model, x, gradients)))
        RELEASE(gradients[0], gradients[1]);
    ro_release(x);
}

static void copy_into_a_function(ro_model *model) {
    ro_session *session = ro_model_session(model);
    ro_graph *graph = ro_session_graph(session);
    ro_tensor *x = ro_node_output(ro_graph_find(graph, "x"), 0), *output;
    ro_tensor *y = ro_node_output(ro_graph_find(graph, "y"), 0);
    ro_graph *function = ro_function_new(NULL, "f", 1);
    ro_tensor *parameter =
        function ? ro_function_add_parameter(function, "x", RO_FLOAT32, NULL, RO_UNKNOWN) : NULL;

    if (passed(parameter))
        passed_with(ro_function_inline(function, graph, ro_session_context(session), &x, &parameter,
                                       1, &y, &output, 1, NULL, 0));
    ro_release(function);
}

/* A long job tries only every so many requests. */
static void fail_each(const char *title, void (*work)(ro_model *), ro_model *model, int stride) {
    int64_t failures = 0;

    work(model); /* This makes the plans that the model keeps. */
    for (bool was_met = true; was_met; failures++) {
        int64_t live = live_blocks();

        fail_request(1 + failures * stride, false);
        work(model);
        was_met = stop_failing();
        CHECK(live_blocks() == live);
    }
    CHECK(failures > 10);
    printf("%s: %d failures\n", title, (int)failures);
}

int main(void) {
    CHECK_OK(count_allocations());
    CHECK(parse_every_op());
    enter_scratch_folder();

    ro_model *objects = ro_model_load(OBJECTS, NULL), *sessions = ro_model_load(SESSIONS, NULL);
    CHECK(objects && sessions);
    test_listing(objects);
    test_files(objects);
    test_files(sessions);
    test_keys();
    test_trainable_names(objects, (const char *[]){"b", "w", "calls"}, 3);
    test_trainable_names(sessions, (const char *[]){"w", "text"}, 2);
    test_training_by_a_tape(OBJECTS, 10);
    test_training_by_a_tape(SESSIONS, 5);
    test_a_tape_changes_no_call();
    if (HAS(THREADS, "saving a model that threads call"))
        test_threads(objects);

    fail_each("load", load, NULL, 1);
    fail_each("objects", load_objects, NULL, 7);
    fail_each("inline", copy_into_a_function, sessions, 1);
    fail_each("train objects", train, objects, 1);
    fail_each("train sessions", train, sessions, 1);
    fail_each("save", save, sessions, 1);

    remove_saved_model();
    leave_scratch_folder();
    RELEASE(objects, sessions);
    return 0;
}
