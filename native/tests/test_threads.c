/* Threads lose no update, see no half of one, and get the same bits as one thread. */
#include <dirent.h>

#include "system.h"

enum { THREADS = 4, LARGE = 300000 };

static ro_context *context;

typedef struct {
    ro_tensor *variable, *ones;
    int rounds;
} shared_work;

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks != NULL);

    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static ro_tensor *large_tanh(int32_t threads) {
    ro_tensor *x = filled_vector(0, LARGE);
    float *data = ro_tensor_mutable_data(x);
    for (int i = 0; i < LARGE; i++)
        data[i] = (float)(i % 1001) / 250 - 2;

    ro_call *call = ro_call_new("Tanh");
    CHECK_OK(ro_context_set_threads(context, threads));
    ro_tensor *result = ro_apply(context, call, &x, 1);
    CHECK(result != NULL);

    ro_release(call);
    ro_release(x);
    return result;
}

static void test_the_pool_starts_only_when_allowed(void) {
    bool counts = IS_LINUX || skip("counting the threads", "/proc");
    int before = counts ? count_threads() : 0;
    ro_tensor *alone = large_tanh(1);
    CHECK(!counts || count_threads() == before);

    ro_tensor *together = large_tanh(3);
    CHECK(!counts || count_threads() > before);
    CHECK(memcmp(ro_tensor_data(alone), ro_tensor_data(together), LARGE * sizeof(float)) == 0);

    ro_release(alone);
    ro_release(together);
}

static void *add_and_read(void *argument) {
    const shared_work *work = argument;
    float seen = 0;

    for (int round = 0; round < work->rounds; round++) {
        CHECK_OK(ro_variable_assign_add(context, work->variable, work->ones));
        float now = uniform_value(work->variable);
        CHECK(now > seen); /* A read is never stale. */
        seen = now;
    }
    return NULL;
}

static void test_updates_are_atomic(int64_t size, int rounds) {
    shared_work work = {variable_of(context, filled_vector(0, size)), filled_vector(1, size),
                        rounds};
    run_on_threads(THREADS, add_and_read, &work);
    CHECK(uniform_value(work.variable) == (float)(THREADS * rounds));

    ro_release(work.variable);
    ro_release(work.ones);
}

/* Finds, reshapes, reads and destroys a named variable, while other threads do the same. */
static void *churn(void *destroy) {
    for (int round = 1; round <= 500; round++) {
        ro_tensor *variable = ro_variable_new(context, RO_FLOAT32, "contested");
        ro_tensor *value = filled_vector((float)round, round);
        CHECK_OK(ro_variable_assign(context, variable, value, 0));

        ro_tensor *read = ro_variable_read(variable);
        if (read)
            CHECK(float_at(read, 0) == (float)ro_tensor_size(read));
        else
            CHECK(ro_error_code() == RO_FAILED_PRECONDITION);
        CHECK_OK(ro_execute(context, destroy, &variable, 1, NULL, 0));

        ro_release(read);
        ro_release(value);
        ro_release(variable);
    }
    return NULL;
}

static void *fail_differently(void *unused) {
    ro_error_set(RO_ABORTED, "another thread");
    return unused;
}

int main(void) {
    context = ro_context_new();
    ro_call *destroy = ro_call_new("DestroyResourceOp");

    test_the_pool_starts_only_when_allowed();
    test_updates_are_atomic(1, 5000);
    test_updates_are_atomic(100, 2000);
    test_updates_are_atomic(LARGE, 10);
    run_on_threads(THREADS, churn, destroy);

    ro_error_set(RO_CANCELLED, "this thread");
    run_on_threads(THREADS, fail_differently, NULL);
    CHECK_REFUSED(true, RO_CANCELLED, "this thread");

    ro_release(destroy);
    ro_release(context);
    return 0;
}
