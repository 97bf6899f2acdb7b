/*
 * Locks that survive fork. Each is on a list, and a fork handler takes them all before the
 * runtime's own. A thread may take a catalog's lock while it holds a graph's, but no other two.
 */
#ifndef RO_TF_LOCKS_H
#define RO_TF_LOCKS_H

#include <pthread.h>

typedef enum tf_rank { TF_RANK_GRAPH, TF_RANK_CATALOG, TF_RANK_COUNT } tf_rank;

typedef struct tf_mutex {
    pthread_mutex_t mutex;
    struct tf_mutex *ring, *previous, *next;
} tf_mutex;

/* The caller of these two holds no lock. */
void tf_mutex_init(tf_mutex *mutex, tf_rank rank);
void tf_mutex_destroy(tf_mutex *mutex);

static inline void tf_lock(tf_mutex *mutex) {
    pthread_mutex_lock(&mutex->mutex);
}

static inline void tf_unlock(tf_mutex *mutex) {
    pthread_mutex_unlock(&mutex->mutex);
}

#endif
