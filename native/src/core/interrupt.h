/* Asking the host whether a long run or a wait should stop. */
#ifndef RO_CORE_INTERRUPT_H
#define RO_CORE_INTERRUPT_H

#include "core/status.h"

enum { RO_POLL_NANOSECONDS = 50 * 1000 * 1000 };

/*
 * Calls the interrupt hook if it is time to. `*next_poll` starts at 0, and keeps that time. The
 * hook may use the library, so hold no lock.
 */
bool ro_is_interrupted(int64_t *next_poll);

#endif
