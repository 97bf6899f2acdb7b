/* The process's thread pool. It starts with the first job that is worth sharing. */
#ifndef RO_CORE_POOL_H
#define RO_CORE_POOL_H

#include "core/status.h"

enum { RO_MAX_THREADS = 256 };

/* About the least memory traffic that pays for handing work to another thread. */
#ifndef RO_GRAIN_BYTES
#define RO_GRAIN_BYTES (128 << 10)
#endif

/* Does items `begin` up to `end`. Its results must not depend on where the ranges are cut. */
typedef void ro_task(void *argument, int64_t begin, int64_t end);

void ro_pool_run(int32_t threads, int64_t count, int64_t grain, ro_task *task, void *argument);

/*
 * Runs a task over `count` items on up to `threads` threads, the caller among them. Ranges start
 * at multiples of `grain`. While the pool is busy, the caller works alone instead of waiting.
 */
static inline void ro_parallel_for(int32_t threads, int64_t count, int64_t grain, ro_task *task,
                                   void *argument) {
    grain = ro_max(grain, 1);
    if (threads > 1 && count / 2 >= grain)
        ro_pool_run(threads, count, grain, task, argument);
    else if (count > 0)
        task(argument, 0, count);
}

/* For a task's scratch space: a number below the job's `threads` that none of the others has. */
int32_t ro_pool_seat(int32_t threads);

/* The grain for items that each move about `item_bytes` bytes. */
static inline int64_t ro_grain(int64_t item_bytes) {
    return ro_max(RO_GRAIN_BYTES / ro_max(item_bytes, 1), 1);
}

/* memcpy, shared among threads when it is large. */
void ro_parallel_copy(int32_t threads, void *destination, const void *source, int64_t bytes);

/* Refuses more than one on a system that has no threads. */
ro_status ro_check_threads(int64_t count);

/* RAWOPS_NUM_THREADS, or else the CPUs that the process's affinity and quota allow. */
ro_status ro_default_threads(int32_t *threads);

#endif
