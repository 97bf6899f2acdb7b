/* Locks that are words of the working file, which a process can take from one that has died. */
#include "state/private.h"
#include "state/store/workspace.h"

/* What a bell says. A holder gives way to one who has been passed over. */
enum { NOBODY_WAITS, SOMEBODY_WAITS, PASSED_OVER };

/* Most ops end sooner than a sleep could begin. */
enum { SPINS = 2000, LONGEST_SLEEP = 10 * RO_MILLISECOND };

bool ro_try_to_hold(ro_workspace *self, ro_holder *holder, bool *was_dead) {
    uint64_t found = 0;

    *was_dead = false;
    for (int32_t spin = 0; spin < SPINS; spin++) {
        if (!found && atomic_compare_exchange_strong(holder, &found, self->session))
            return true;
        found = atomic_load_explicit(holder, memory_order_relaxed);
    }

    *was_dead = found != 0;
    return !ro_session_lives(self, found) &&
           atomic_compare_exchange_strong(holder, &found, self->session);
}

void ro_ring(ro_bell *bell) {
    if (atomic_load(bell) == NOBODY_WAITS)
        return;

    bool should_give_way = atomic_exchange(bell, NOBODY_WAITS) == PASSED_OVER;
    ro_futex_wake_all(bell);
    if (should_give_way)
        ro_give_way();
}

void ro_sleep_on(ro_holder *holder, ro_bell *bell, bool is_passed_over, int64_t nanoseconds) {
    bool is_urgent = is_passed_over || atomic_load(bell) == PASSED_OVER;
    uint32_t state = is_urgent ? PASSED_OVER : SOMEBODY_WAITS;

    atomic_store(bell, state);
    if (atomic_load(holder))
        ro_futex_wait(bell, state, ro_min(nanoseconds, LONGEST_SLEEP));
}

/* ---- The latch ------------------------------------------------------------------------------ */

static ro_status catch_up(ro_workspace *self) {
    if (self->header->size != self->size)
        RO_TRY(ro_workspace_follow(self, self->header->size));
    return self->header->needs_recovery ? ro_recover(self) : RO_OK;
}

ro_status ro_try_latch(ro_workspace *self, bool *is_taken) {
    uint64_t thread = ro_thread_id();
    bool was_dead;

    *is_taken = atomic_load_explicit(&self->thread, memory_order_relaxed) == thread;
    if (*is_taken) {
        self->times++;
        return RO_OK;
    }

    if (!self->session)
        return ro_fail(RO_RESOURCE_EXHAUSTED,
                       "this process could not lock the store when it forked");
    if (!ro_try_to_hold(self, &self->header->latch, &was_dead))
        return RO_OK;

    atomic_store_explicit(&self->thread, thread, memory_order_relaxed);
    self->times = 1;
    if (was_dead)
        ro_publish(&self->header->needs_recovery, true);

    ro_status status = catch_up(self);
    if (status != RO_OK)
        ro_unlatch(self);
    *is_taken = status == RO_OK;
    return status;
}

void ro_unlatch(ro_workspace *self) {
    ro_work_header *header = self->header;
    if (--self->times > 0)
        return;

    if (!header->needs_recovery)
        ro_publish(&header->is_committing, false);
    atomic_store_explicit(&self->thread, 0, memory_order_relaxed);
    header->latch = 0;
    ro_ring(&header->latch_bell);
}
