/* What stops a long run or a wait: the host's interrupt hook, and the thread's deadline. */
#ifndef RO_CORE_INTERRUPT_H
#define RO_CORE_INTERRUPT_H

#include "core/status.h"

enum { RO_POLL_NANOSECONDS = 50 * 1000 * 1000 };

/*
 * Fails if the thread's deadline has passed, or if it is time to call the hook and that says to
 * stop. `*next_poll` starts at 0, and keeps that time. The hook may use the library, so hold no
 * lock.
 */
ro_status ro_poll(int64_t *next_poll, const char *activity);

/* The time that is `timeout` seconds away, on the clock of ro_nanoseconds; or 0, for no limit. */
int64_t ro_deadline_after(double timeout);

/* What ro_set_deadline set on this thread, or 0. */
int64_t ro_thread_deadline(void);

#endif
