#include "locks.h"

/* One ring for each rank. A ring's head guards its links. */
static tf_mutex rings[TF_RANK_COUNT];

#if RO_HAS_FORK
static void lock_everything(void) {
    for (tf_mutex *ring = rings; ring < rings + TF_RANK_COUNT; ring++) {
        tf_lock(ring);
        for (tf_mutex *mutex = ring->next; mutex != ring; mutex = mutex->next)
            tf_lock(mutex);
    }
}

static void unlock_everything(void) {
    for (tf_mutex *ring = rings; ring < rings + TF_RANK_COUNT; ring++) {
        for (tf_mutex *mutex = ring->next; mutex != ring; mutex = mutex->next)
            tf_unlock(mutex);
        tf_unlock(ring);
    }
}
#endif

/* The runtime set its handlers as it loaded, and a fork begins with those that were set last. */
static void make_rings(void) {
    for (tf_mutex *ring = rings; ring < rings + TF_RANK_COUNT; ring++)
        *ring = (tf_mutex){PTHREAD_MUTEX_INITIALIZER, ring, ring, ring};
#if RO_HAS_FORK
    pthread_atfork(lock_everything, unlock_everything, unlock_everything);
#endif
}

void tf_mutex_init(tf_mutex *mutex, tf_rank rank) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tf_mutex *ring = &rings[rank];

    pthread_once(&once, make_rings);
    tf_lock(ring);
    *mutex = (tf_mutex){PTHREAD_MUTEX_INITIALIZER, ring, ring->previous, ring};
    ring->previous->next = mutex;
    ring->previous = mutex;
    tf_unlock(ring);
}

void tf_mutex_destroy(tf_mutex *mutex) {
    tf_lock(mutex->ring);
    mutex->previous->next = mutex->next;
    mutex->next->previous = mutex->previous;
    tf_unlock(mutex->ring);

    pthread_mutex_destroy(&mutex->mutex);
}
