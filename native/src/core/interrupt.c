#include "core/interrupt.h"

#include <stdatomic.h>

#include "os/clock.h"

static _Atomic(ro_interrupt_fn) interrupt_hook;

void ro_set_interrupt_hook(ro_interrupt_fn hook) {
    atomic_store(&interrupt_hook, hook);
}

bool ro_is_interrupted(int64_t *next_poll) {
    int64_t now = ro_coarse_nanoseconds();
    if (now < *next_poll)
        return false;

    ro_interrupt_fn hook = *next_poll ? atomic_load(&interrupt_hook) : NULL;
    *next_poll = now + RO_POLL_NANOSECONDS;
    return hook && hook();
}
