/* Saving, listing, reading and restoring through the public API, in both formats. */
#include <stdatomic.h>

#include "system.h"

static const char *const names[] = {"w", "b"};

static void check_listing(ro_context *context, const ro_checkpoint *checkpoint) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;

    CHECK(ro_checkpoint_count(checkpoint) == 2);
    CHECK(strcmp(ro_checkpoint_dtype(checkpoint, ro_checkpoint_name(checkpoint, 1)), "float32") ==
          0);
    CHECK_OK(ro_checkpoint_shape(checkpoint, "w", dims, &rank));
    CHECK(rank == 1 && dims[0] == 100000);
    CHECK(take_float(ro_checkpoint_read(context, checkpoint, "b")) == 2);

    CHECK_REFUSED(!ro_checkpoint_name(checkpoint, 2), RO_OUT_OF_RANGE, "2 tensors");
    CHECK_REFUSED(!ro_checkpoint_read(context, checkpoint, "x"), RO_NOT_FOUND, "'x'");
    CHECK_REFUSED(!ro_checkpoint_read(context, NULL, "b"), RO_INVALID_ARGUMENT, "checkpoint");
}

static void test_format(ro_context *context, int32_t format, const char *path) {
    ro_tensor *w = variable_of(context, filled_vector(3, 100000)), *b = filled_vector(2, 1);
    ro_tensor *values[] = {w, b};
    CHECK_OK(ro_save(context, path, format, names, values, 2));

    ro_checkpoint *checkpoint = ro_checkpoint_open(path);
    CHECK(ro_checkpoint_format(checkpoint) == format);

    /* An open checkpoint does not see a later save. */
    CHECK_OK(ro_variable_update(context, w, RO_UPDATE_ADD, b));
    if (ro_save(context, path, format, names, values, 1) != RO_OK) {
        CHECK_REFUSED(IS_WINDOWS, RO_PERMISSION_DENIED, "open somewhere");
        skip("saving over an open checkpoint", "NTFS");
    }
    check_listing(context, checkpoint);

    ro_tensor *targets[] = {w, variable_of(context, filled_vector(0, 7))};
    CHECK_REFUSED(ro_checkpoint_restore(context, checkpoint, names, targets, 2, 1),
                  RO_INVALID_ARGUMENT, "[7]");
    CHECK(uniform_value(w) == 5);

    CHECK_OK(ro_checkpoint_restore(context, checkpoint, names, targets, 2, 0));
    CHECK(uniform_value(w) == 3 && uniform_value(targets[1]) == 2);

    CHECK_REFUSED(ro_save(context, path, format, (const char *[]){"w", "w"}, values, 2),
                  RO_INVALID_ARGUMENT, "twice");
    RELEASE(checkpoint, targets[1], w, b);
}

static void *save_bundles(void *context) {
    static atomic_int serial;

    for (int round = 0; round < 5; round++) {
        int number = ++serial;
        ro_tensor *value = filled_vector((float)number, number);

        CHECK_OK(ro_save(context, "b", RO_TENSOR_BUNDLE | RO_SAVE_WITHOUT_SYNC, names, &value, 1));
        ro_release(value);
    }
    return NULL;
}

/* A bundle is two files, and both must come from one save. */
static void test_saves_take_turns(ro_context *context) {
    run_on_threads(4, save_bundles, context);

    ro_checkpoint *checkpoint = ro_checkpoint_open("b");
    ro_tensor *value = ro_checkpoint_read(context, checkpoint, "w");
    CHECK(value && float_at(value, 0) == (float)ro_tensor_size(value));
    RELEASE(value, checkpoint);
}

static void test_object_graph(void) {
    int32_t links[] = {0, 1, -1, 1, -1, -1};
    ro_tensor *graph = ro_object_graph_encode(names, links, 2), *texts, *numbers;

    CHECK_OK(ro_object_graph_decode(graph, &texts, &numbers));
    CHECK(strcmp(ro_tensor_string(texts, 1, NULL), "b") == 0);
    CHECK(ro_tensor_size(numbers) == 6 &&
          memcmp(ro_tensor_data(numbers), links, sizeof links) == 0);

    links[1] = INT32_MAX;
    CHECK_REFUSED(!ro_object_graph_encode(names, links, 2), RO_INVALID_ARGUMENT, "link 0");
    RELEASE(graph, texts, numbers);
}

int main(void) {
    ro_context *context = ro_context_new();
    enter_scratch_folder();

    test_format(context, RO_SAFETENSORS, "a.safetensors");
    test_format(context, RO_TENSOR_BUNDLE, "b");
    test_saves_take_turns(context);
    test_object_graph();

    CHECK(unlink("a.safetensors") == 0 && unlink("b.index") == 0);
    CHECK(unlink("b.data-00000-of-00001") == 0);
    leave_scratch_folder();
    ro_release(context);
    return 0;
}
