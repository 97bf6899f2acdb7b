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

#endif
