/* Timing ops for a profile. With none open, all that it costs is the test below. */
#ifndef RO_CORE_PROFILE_H
#define RO_CORE_PROFILE_H

#include <stdatomic.h>

#include "core/status.h"

extern _Atomic(ro_profile *) ro_open_profile;

static inline bool ro_is_profiling(void) {
    return atomic_load_explicit(&ro_open_profile, memory_order_relaxed) != NULL;
}

typedef struct ro_timing {
    int64_t nanoseconds, bytes;
} ro_timing;

ro_timing ro_timing_begin(void);

/* `op` lives as long as the library. What does not fit in memory is left out of the profile. */
void ro_timing_end(ro_timing start, const char *op, const char *node);

/* Counts the bytes of a new tensor toward what this thread is timing. */
void ro_profile_allocation(int64_t bytes);

#endif
