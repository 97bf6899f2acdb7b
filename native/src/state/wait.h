/* Waiting for another thread. A wait sleeps, and the host's interrupt hook can end it. */
#ifndef RO_STATE_WAIT_H
#define RO_STATE_WAIT_H

#include "core/status.h"

/* One call's waiting, however many times it sleeps. Zeroed, it has no limit. */
typedef struct ro_wait {
    const ro_context *context; /* Closing this ends the wait. It may be NULL. */
    int64_t deadline;          /* On the clock of ro_nanoseconds, or 0. */
    int64_t began, next_poll;
} ro_wait;

/* A negative `timeout`, which is in seconds, is no limit. */
ro_wait ro_wait_within(const ro_context *context, double timeout);

/* Gives a wait that has no limit this one. */
void ro_wait_at_most(ro_wait *wait, double timeout);

/*
 * For a caller that sleeps in a way of its own, holding no lock. It fails if the wait is over, and
 * otherwise tells how long the next sleep may be.
 */
ro_status ro_wait_step(ro_wait *wait, const char *what, int64_t *nanoseconds);

#endif
