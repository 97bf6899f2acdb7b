/* A child that is forked in the middle of other threads' updates sees whole ones, and goes on. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { LARGE = 300000, FORKS = 20, PATIENCE_SECONDS = 60 };

static ro_context *context;
static ro_tensor *variable, *ones;
static atomic_bool stop;

static void *keep_updating(void *unused) {
    while (!atomic_load(&stop))
        CHECK_OK(ro_variable_assign_add(context, variable, ones));
    return unused;
}

static void be_the_child(void) {
    alarm(PATIENCE_SECONDS);

#if defined(RO_SANITIZED) || defined(EMULATED)
    /* Sanitizers and qemu cannot follow threads that start in the child of a threaded process. */
    CHECK_OK(ro_context_set_threads(context, 1));
#endif

    float before = uniform_value(variable);
    CHECK_OK(ro_variable_assign_add(context, variable, ones));
    CHECK(uniform_value(variable) == before + 1);
    CHECK(ro_variable_new(context, RO_FLOAT32, "the child's") != NULL);
    _exit(EXIT_SUCCESS);
}

int main(void) {
    context = ro_context_new();
    CHECK_OK(ro_context_set_threads(context, 2));
    variable = variable_of(context, filled_vector(0, LARGE));
    ones = filled_vector(1, LARGE);

    /* The pool starts here, so that no fork meets a sanitizer's own locks held. */
    CHECK_OK(ro_variable_assign_add(context, variable, ones));
    pthread_t updater;
    CHECK(pthread_create(&updater, NULL, keep_updating, NULL) == 0);
    while (uniform_value(variable) < 3)
        usleep(1000);

    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0)
            be_the_child();

        int status = 0;
        CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }

    atomic_store(&stop, true);
    CHECK(pthread_join(updater, NULL) == 0);
    RELEASE(ones, variable, context);
    return 0;
}
