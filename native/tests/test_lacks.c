/* What a system has works, and asking for what it lacks is a clear error. */
#include "stores.h"

static void test_threads(void) {
    ro_context *context = ro_context_new();
    ro_status status = ro_context_set_threads(context, 2);

    if (RO_HAS_THREADS)
        CHECK(status == RO_OK && ro_context_threads(context) == 2);
    else
        CHECK_REFUSED(status && ro_context_threads(context) == 1, RO_UNIMPLEMENTED, "no threads");
    ro_release(context);
}

static void test_stores(void) {
    ro_store *store = ro_store_open("store", 0, -1);

    if (RO_HAS_STORES)
        CHECK(store != NULL);
    else
        CHECK_REFUSED(!store && rmdir("store") != 0, RO_UNIMPLEMENTED, "no stores");
    ro_release(store);
    remove_store("store");
}

static void test_plugins(void) {
    int32_t count = ro_load_op_library("missing", NULL, 0);

    if (RO_HAS_PLUGINS)
        CHECK_REFUSED(count < 0, RO_NOT_FOUND, "missing");
    else
        CHECK_REFUSED(count < 0, RO_UNIMPLEMENTED, "no plugins");
}

/* With a size_t of 32 bits, each of these sizes would wrap around to a small one. */
static void test_memory(void) {
    for (int64_t bytes = -64; sizeof(size_t) == 4 && bytes <= 64; bytes += 4) {
        int64_t size = (INT64_C(1) << 32) + bytes;

        CHECK_REFUSED(!ro_tensor_new(RO_UINT8, &size, 1), RO_RESOURCE_EXHAUSTED, "out of memory");
        CHECK_REFUSED(!ro_tensor_from_string("", size), RO_RESOURCE_EXHAUSTED, "out of memory");
    }
}

int main(void) {
    enter_scratch_folder();
    test_threads();
    test_stores();
    test_plugins();
    test_memory();
    leave_scratch_folder();
    return 0;
}
