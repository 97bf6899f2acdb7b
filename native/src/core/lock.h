/*
 * Locks that survive fork. Every lock is on a list, and a fork handler takes them all,
 * so a child never inherits half of a change.
 *
 * Locks are taken by rising rank, and within a rank by rising serial number. A thread that holds
 * one may make or destroy only locks of a higher rank, so drop objects after unlocking.
 */
#ifndef RO_CORE_LOCK_H
#define RO_CORE_LOCK_H

#include <stdatomic.h>
#include <stdint.h>

#include "os/threads.h"

typedef enum ro_lock_rank {
    RO_RANK_SESSION,
    RO_RANK_GRAPH,
    RO_RANK_REGISTRY,
    RO_RANK_CONTEXT,
    RO_RANK_RESOURCE,
    RO_RANK_WAITERS,
    RO_RANK_WORKSPACES,
    RO_RANK_POOL,
    RO_RANK_PROFILE,
    RO_RANK_MEMORY,
    RO_RANK_COUNT
} ro_lock_rank;

typedef struct ro_mutex {
    ro_os_mutex mutex;
    struct ro_mutex *previous, *next;
    uint64_t serial;
    ro_lock_rank rank;
    atomic_bool counts_waiters;
    atomic_int waiters;
} ro_mutex;

void ro_mutex_init(ro_mutex *mutex, ro_lock_rank rank);
void ro_mutex_destroy(ro_mutex *mutex);

/* Sets the one pair of functions that a fork calls while it holds every lock. */
void ro_at_fork_while_locked(void (*before)(void), void (*after)(bool is_child));

/*
 * The system's locks are not fair, so a thread that takes one again at once could keep others out
 * for ever. It calls the first of these before it locks, and the second after it unlocks.
 */
static inline void ro_count_waiters(ro_mutex *mutex) {
    atomic_store_explicit(&mutex->counts_waiters, true, memory_order_relaxed);
}

void ro_let_waiters_in(ro_mutex *mutex);

void ro_lock_as_waiter(ro_mutex *mutex);

static inline void ro_lock(ro_mutex *mutex) {
    if (atomic_load_explicit(&mutex->counts_waiters, memory_order_relaxed))
        ro_lock_as_waiter(mutex);
    else
        ro_os_lock(&mutex->mutex);
}

static inline void ro_unlock(ro_mutex *mutex) {
    ro_os_unlock(&mutex->mutex);
}

#endif
