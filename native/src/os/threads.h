/* Threads, and what they wait on. Code outside `core` takes its locks from core/lock.h. */
#ifndef RO_OS_THREADS_H
#define RO_OS_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef pthread_t ro_thread;
typedef pthread_mutex_t ro_os_mutex;
typedef pthread_cond_t ro_condition;
typedef pthread_once_t ro_once;

#define RO_ONCE_INIT PTHREAD_ONCE_INIT

/* The new thread blocks every signal, so the host's handlers run on the host's threads. */
bool ro_thread_start(ro_thread *thread, void *(*body)(void *), void *argument);
void ro_thread_join(ro_thread thread);
void ro_thread_yield(void);

/* The first two run in the process that forks, and the last in its child. Any may be NULL. */
void ro_at_fork(void (*before)(void), void (*after)(void), void (*in_child)(void));

/* A function that each thread which has armed the hook calls as it ends. */
typedef struct ro_thread_exit_hook {
    pthread_key_t key;
    bool exists;
} ro_thread_exit_hook;

void ro_thread_exit_hook_init(ro_thread_exit_hook *hook, void (*function)(void *));
void ro_thread_exit_hook_arm(ro_thread_exit_hook *hook);
void ro_thread_exit_hook_destroy(ro_thread_exit_hook *hook);

static inline void ro_run_once(ro_once *once, void (*function)(void)) {
    pthread_once(once, function);
}

static inline void ro_os_mutex_init(ro_os_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

static inline void ro_os_mutex_destroy(ro_os_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

static inline void ro_os_lock(ro_os_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void ro_os_unlock(ro_os_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

/* A child of fork must init a condition again, since its waiters are gone. */
void ro_condition_init(ro_condition *condition);
void ro_condition_destroy(ro_condition *condition);
void ro_condition_broadcast(ro_condition *condition);

/* Both may return early, so wait in a loop. */
void ro_condition_wait(ro_condition *condition, ro_os_mutex *held);
void ro_condition_wait_for(ro_condition *condition, ro_os_mutex *held, int64_t nanoseconds);

#endif
