/* An update of one variable does not wait for one of another. If it did, this would hang. */
#include "system.h"

enum { LARGE = 300000 };

static ro_context *context;
static ro_tensor *ones;
static pthread_barrier_t meeting;
static _Thread_local bool stalls;

static void *allocate(void *user, uint64_t bytes) {
    (void)user;
    if (stalls && bytes >= LARGE * sizeof(float)) {
        pthread_barrier_wait(&meeting);
        pthread_barrier_wait(&meeting);
    }
    return malloc(bytes);
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

/* A snapshot holds the value, so the update asks for memory while it has the variable's lock. */
static void *update_slowly(void *variable) {
    ro_tensor *snapshot = ro_variable_read(variable);

    stalls = true;
    CHECK_OK(ro_variable_assign_add(context, variable, ones));
    CHECK(take_float(snapshot) == 0);
    return NULL;
}

int main(void) {
    CHECK_OK(ro_set_allocator(allocate, release, NULL));
    CHECK(pthread_barrier_init(&meeting, NULL, 2) == 0);
    context = ro_context_new();
    ones = filled_vector(1, LARGE);

    ro_tensor *slow = variable_of(context, filled_vector(0, LARGE));
    ro_tensor *quick = variable_of(context, filled_vector(0, LARGE));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, update_slowly, slow) == 0);

    pthread_barrier_wait(&meeting);
    CHECK_OK(ro_variable_assign_add(context, quick, ones));
    CHECK(uniform_value(quick) == 1);
    pthread_barrier_wait(&meeting);

    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(uniform_value(slow) == 1);
    RELEASE(slow, quick, ones, context);
    return 0;
}
