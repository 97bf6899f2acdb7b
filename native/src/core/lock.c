#include "core/lock.h"

#include "os/clock.h"

/* One ring for each rank, oldest lock first. A ring's head guards its links. */
static ro_mutex rings[RO_RANK_COUNT];
static ro_once rings_once = RO_ONCE_INIT;

static void (*before_fork)(void);
static void (*after_fork)(bool is_child);

static void lock_everything(void) {
    for (ro_mutex *ring = rings; ring < rings + RO_RANK_COUNT; ring++) {
        ro_lock(ring);
        for (ro_mutex *mutex = ring->next; mutex != ring; mutex = mutex->next)
            ro_lock(mutex);
    }
    if (before_fork)
        before_fork();
}

static void unlock_everything(bool is_child) {
    if (after_fork)
        after_fork(is_child);
    for (ro_mutex *ring = rings; ring < rings + RO_RANK_COUNT; ring++) {
        for (ro_mutex *mutex = ring->next; mutex != ring; mutex = mutex->next) {
            if (is_child)
                atomic_store(&mutex->waiters, 0);
            ro_unlock(mutex);
        }
        ro_unlock(ring);
    }
}

static void unlock_in_parent(void) {
    unlock_everything(false);
}

static void unlock_in_child(void) {
    unlock_everything(true);
}

void ro_at_fork_while_locked(void (*before)(void), void (*after)(bool is_child)) {
    before_fork = before;
    after_fork = after;
}

static void make_rings(void) {
    for (ro_mutex *ring = rings; ring < rings + RO_RANK_COUNT; ring++) {
        ro_os_mutex_init(&ring->mutex);
        ring->previous = ring->next = ring;
    }
    ro_at_fork(lock_everything, unlock_in_parent, unlock_in_child);
}

void ro_mutex_init(ro_mutex *mutex, ro_lock_rank rank) {
    ro_mutex *ring = &rings[rank];

    ro_run_once(&rings_once, make_rings);
    ro_os_mutex_init(&mutex->mutex);
    mutex->rank = rank;
    atomic_init(&mutex->counts_waiters, false);
    atomic_init(&mutex->waiters, 0);

    ro_lock(ring);
    mutex->serial = ++ring->serial;
    mutex->next = ring;
    mutex->previous = ring->previous;
    ring->previous->next = mutex;
    ring->previous = mutex;
    ro_unlock(ring);
}

void ro_mutex_destroy(ro_mutex *mutex) {
    ro_mutex *ring = &rings[mutex->rank];

    ro_lock(ring);
    mutex->previous->next = mutex->next;
    mutex->next->previous = mutex->previous;
    ro_unlock(ring);

    ro_os_mutex_destroy(&mutex->mutex);
}

void ro_lock_as_waiter(ro_mutex *mutex) {
    atomic_fetch_add(&mutex->waiters, 1);
    ro_os_lock(&mutex->mutex);
    atomic_fetch_sub(&mutex->waiters, 1);
}

void ro_let_waiters_in(ro_mutex *mutex) {
    int64_t deadline = atomic_load(&mutex->waiters) > 0 ? ro_nanoseconds() + RO_MILLISECOND : 0;

    while (atomic_load(&mutex->waiters) > 0 && ro_nanoseconds() < deadline)
        ro_thread_yield();
}
