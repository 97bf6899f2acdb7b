#include "core/pool.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include "core/lock.h"
#include "core/setting.h"
#include "os/clock.h"
#include "os/process.h"

/* A worker stays awake this long after a job, because jobs come in bursts. */
enum { SPIN_NANOSECONDS = 200000, CHUNKS_PER_THREAD = 8 };

/* Each thread starts on the same share of every job, which its cache may still hold. */
typedef struct share {
    alignas(64) _Atomic int64_t next;
    int64_t end;
} share;

static struct {
    ro_mutex mutex; /* Guards sleeping and waking. */
    ro_condition wake;
    atomic_int sleepers;
    atomic_bool stopping;

    atomic_bool busy; /* Whoever sets it owns everything below. */
    ro_thread workers[RO_MAX_THREADS];
    int32_t num_workers;

    ro_task *task;
    void *argument;
    int64_t chunk;
    int32_t threads;
    share shares[RO_MAX_THREADS];

    alignas(64) atomic_uint epoch; /* Odd while a job is open. */
    alignas(64) atomic_int helping;
} pool;

static _Thread_local int32_t own_seat;

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Does this thread's share, and then what is left of the others'. */
static void work(int32_t seat) {
    for (int32_t i = 0; i < pool.threads; i++) {
        share *part = &pool.shares[(seat + i) % pool.threads];
        int64_t begin;

        while ((begin = atomic_fetch_add(&part->next, pool.chunk)) < part->end)
            pool.task(pool.argument, begin, ro_min(begin + pool.chunk, part->end));
    }
}

static bool has_news(unsigned seen) {
    return atomic_load(&pool.epoch) != seen || atomic_load(&pool.stopping);
}

static void wait_for_news(unsigned seen, bool spin) {
    for (int64_t deadline = ro_nanoseconds() + SPIN_NANOSECONDS;
         spin && ro_nanoseconds() < deadline;) {
        for (int32_t i = 0; i < 64; i++) {
            if (has_news(seen))
                return;
            relax();
        }
        ro_thread_yield(); /* The thread with the next job may be waiting for this CPU. */
    }

    ro_lock(&pool.mutex);
    atomic_fetch_add(&pool.sleepers, 1);
    while (!has_news(seen))
        ro_condition_wait(&pool.wake, &pool.mutex.mutex);
    atomic_fetch_sub(&pool.sleepers, 1);
    ro_unlock(&pool.mutex);
}

static void *serve(void *own_share) {
    int32_t seat = own_seat = (int32_t)((share *)own_share - pool.shares);
    bool wanted = true;

    while (!atomic_load(&pool.stopping)) {
        unsigned epoch = atomic_load(&pool.epoch);

        if (epoch % 2 == 1) {
            /* The job cannot end once we are counted, but it may have ended just before. */
            atomic_fetch_add(&pool.helping, 1);
            if (atomic_load(&pool.epoch) == epoch) {
                wanted = seat < pool.threads;
                if (wanted)
                    work(seat);
            }
            atomic_fetch_sub(&pool.helping, 1);
        }
        wait_for_news(epoch, wanted);
    }
    return NULL;
}

static void wake_workers(void) {
    ro_lock(&pool.mutex);
    ro_condition_broadcast(&pool.wake);
    ro_unlock(&pool.mutex);
}

static void start_workers(int32_t wanted) {
    while (pool.num_workers < wanted && ro_thread_start(&pool.workers[pool.num_workers], serve,
                                                        &pool.shares[pool.num_workers + 1]))
        pool.num_workers++;
}

static void divide(int64_t count, int64_t grain) {
    int64_t grains = (count + grain - 1) / grain;
    int64_t each = grains / pool.threads, extra = grains % pool.threads, begin = 0;

    pool.chunk = ro_max(each / CHUNKS_PER_THREAD, 1) * grain;
    for (int32_t seat = 0; seat < pool.threads; seat++) {
        atomic_store_explicit(&pool.shares[seat].next, begin, memory_order_relaxed);
        begin = ro_min(begin + (each + (seat < extra)) * grain, count);
        pool.shares[seat].end = begin;
    }
}

void ro_pool_run(int32_t threads, int64_t count, int64_t grain, ro_task *task, void *argument) {
    if (atomic_exchange(&pool.busy, true)) {
        task(argument, 0, count);
        return;
    }

    pool.threads = (int32_t)ro_min(ro_min(threads, RO_MAX_THREADS), count / grain);
    pool.task = task;
    pool.argument = argument;
    divide(count, grain);
    if (pool.num_workers < pool.threads - 1)
        start_workers(pool.threads - 1);

    atomic_fetch_add(&pool.epoch, 1);
    if (atomic_load(&pool.sleepers) > 0)
        wake_workers();
    work(0);
    atomic_fetch_add(&pool.epoch, 1);

    for (int32_t spins = 0; atomic_load(&pool.helping) > 0; spins += spins < 2000) {
        if (spins < 2000)
            relax();
        else
            ro_thread_yield();
    }
    atomic_store(&pool.busy, false);
}

int32_t ro_pool_seat(int32_t threads) {
    return threads > 1 ? own_seat % threads : 0;
}

typedef struct copy_job {
    char *destination;
    const char *source;
} copy_job;

static void copy_range(void *argument, int64_t begin, int64_t end) {
    const copy_job *job = argument;
    memcpy(job->destination + begin, job->source + begin, end - begin);
}

void ro_parallel_copy(int32_t threads, void *destination, const void *source, int64_t bytes) {
    copy_job job = {destination, source};
    ro_parallel_for(threads, bytes, RO_GRAIN_BYTES, copy_range, &job);
}

ro_status ro_check_threads(int64_t count) {
    if (RO_HAS_THREADS || count <= 1)
        return RO_OK;
    return ro_fail(RO_UNIMPLEMENTED, "this system has no threads, but %" PRId64 " were asked for",
                   count);
}

ro_status ro_default_threads(int32_t *threads) {
    int64_t count = 0;

    RO_TRY(ro_count_setting("RAWOPS_NUM_THREADS", &count));
    RO_TRY(ro_check_threads(count));
    if (count == 0)
        count = ro_usable_cpus();
    *threads = (int32_t)ro_max(ro_min(count, RO_MAX_THREADS), 1);
    return RO_OK;
}

/* A child of fork has none of the workers, and starts its own when it needs them. */
static void forget_workers(void) {
    ro_condition_init(&pool.wake);
    pool.num_workers = 0;
    atomic_store(&pool.sleepers, 0);
    atomic_store(&pool.helping, 0);
    atomic_store(&pool.epoch, 0);
    atomic_store(&pool.busy, false);
}

RO_ON_LOAD static void open_pool(void) {
    ro_mutex_init(&pool.mutex, RO_RANK_POOL);
    forget_workers();
    ro_at_fork(NULL, NULL, forget_workers);
}

/* No worker may outlive the library's code. The pool stays busy, so later jobs run alone. */
RO_ON_UNLOAD static void close_pool(void) {
    if (atomic_exchange(&pool.busy, true))
        return; /* The process is exiting while another thread is in a job. */

    atomic_store(&pool.stopping, true);
    wake_workers();
    for (int32_t i = 0; i < pool.num_workers; i++)
        ro_thread_join(pool.workers[i]);
}
