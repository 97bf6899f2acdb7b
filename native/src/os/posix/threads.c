#include "os/threads.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

#include "os/clock.h"

/* As much as glibc gives. musl would give 128 KB. */
enum { STACK_BYTES = 8 << 20 };

static bool start(ro_thread *thread, void *(*body)(void *), void *argument) {
    pthread_attr_t options;

    pthread_attr_init(&options);
    pthread_attr_setstacksize(&options, STACK_BYTES);
    bool has_started = pthread_create(thread, &options, body, argument) == 0;
    pthread_attr_destroy(&options);
    return has_started;
}

bool ro_thread_start(ro_thread *thread, void *(*body)(void *), void *argument) {
#ifdef _WIN32
    return start(thread, body, argument);
#else
    sigset_t all, previous;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool has_started = start(thread, body, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return has_started;
#endif
}

void ro_thread_join(ro_thread thread) {
    pthread_join(thread, NULL);
}

void ro_thread_yield(void) {
    sched_yield();
}

void ro_at_fork(void (*before)(void), void (*after)(void), void (*in_child)(void)) {
#if RO_HAS_FORK
    pthread_atfork(before, after, in_child);
#else
    (void)before, (void)after, (void)in_child;
#endif
}

void ro_thread_exit_hook_init(ro_thread_exit_hook *hook, void (*function)(void *)) {
    hook->exists = pthread_key_create(&hook->key, function) == 0;
}

void ro_thread_exit_hook_arm(ro_thread_exit_hook *hook) {
    if (hook->exists)
        pthread_setspecific(hook->key, hook);
}

void ro_thread_exit_hook_destroy(ro_thread_exit_hook *hook) {
    if (hook->exists)
        pthread_key_delete(hook->key);
}

void ro_condition_destroy(ro_condition *condition) {
    pthread_cond_destroy(condition);
}

void ro_condition_broadcast(ro_condition *condition) {
    pthread_cond_broadcast(condition);
}

void ro_condition_wait(ro_condition *condition, ro_os_mutex *held) {
    pthread_cond_wait(condition, held);
}

/* A change of the date must not lengthen a wait. These two systems have their own way to that. */
#if defined(__APPLE__) || defined(_WIN32)

void ro_condition_init(ro_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void ro_condition_wait_for(ro_condition *condition, ro_os_mutex *held, int64_t nanoseconds) {
    struct timespec time = {nanoseconds / RO_SECOND, nanoseconds % RO_SECOND};
    pthread_cond_timedwait_relative_np(condition, held, &time);
}

#else

void ro_condition_init(ro_condition *condition) {
    pthread_condattr_t options;

    pthread_condattr_init(&options);
    pthread_condattr_setclock(&options, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &options);
    pthread_condattr_destroy(&options);
}

void ro_condition_wait_for(ro_condition *condition, ro_os_mutex *held, int64_t nanoseconds) {
    int64_t end = ro_nanoseconds() + nanoseconds;
    pthread_cond_timedwait(condition, held, &(struct timespec){end / RO_SECOND, end % RO_SECOND});
}

#endif
