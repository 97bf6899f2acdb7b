#include "core/interrupt.h"

#include <stdatomic.h>

#include "os/clock.h"

static _Atomic(ro_interrupt_fn) interrupt_hook;
static _Thread_local int64_t deadline;

void ro_set_interrupt_hook(ro_interrupt_fn hook) {
    atomic_store(&interrupt_hook, hook);
}

int64_t ro_deadline_after(double timeout) {
    const double century = 3.2e9;
    return timeout >= 0 && timeout < century ? ro_nanoseconds() + (int64_t)(timeout * RO_SECOND)
                                             : 0;
}

void ro_set_deadline(double timeout) {
    deadline = ro_deadline_after(timeout);
}

int64_t ro_thread_deadline(void) {
    return deadline;
}

ro_status ro_poll(int64_t *next_poll, const char *activity) {
    int64_t now = ro_coarse_nanoseconds();
    if (now < *next_poll)
        return RO_OK;
    if (deadline && now >= deadline)
        return ro_fail(RO_DEADLINE_EXCEEDED, "the %s timed out", activity);

    ro_interrupt_fn hook = *next_poll ? atomic_load(&interrupt_hook) : NULL;
    *next_poll = now + RO_POLL_NANOSECONDS;
    return hook && hook() ? ro_fail(RO_CANCELLED, "the %s was interrupted", activity) : RO_OK;
}
