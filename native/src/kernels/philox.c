#include "kernels/philox.h"

#include <math.h>
#include <string.h>

#include "core/pool.h"
#include "kernels/generator.h"

enum { BATCHES_PER_TASK = 64 };

ro_philox ro_philox_from_seeds(uint64_t first, uint64_t second) {
    ro_philox mixer = {0x02461e293ec8f720, (__uint128_t)second << 64 | first};
    ro_batch batch;

    ro_active_generator()->stream(&batch, mixer, 1);
    return (ro_philox){batch.longs[0], (__uint128_t)batch.longs[1] << 64};
}

typedef struct filling filling;

/* Each counter gives a group of elements: four, or two if they are 64 bits wide. */
struct filling {
    void (*fill_batch)(const filling *job, ro_batch *batch, int64_t first_group);
    ro_tensor *tensor;
    ro_philox start;
    uint64_t least, range;
    int64_t group;
};

/* The bits of groups from `first` on, where each group has `spacing` counters to itself. */
static void bits_at(const filling *job, ro_batch *batch, int64_t first, uint32_t spacing,
                    uint32_t attempt) {
    ro_philox place = job->start;

    place.counter += (__uint128_t)first * spacing + attempt;
    ro_active_generator()->stream(batch, place, spacing);
}

static void fill_batches(void *argument, int64_t begin, int64_t end) {
    const filling *job = argument;
    const ro_tensor *tensor = job->tensor;
    int64_t length = RO_BATCH_COUNTERS * job->group;
    ro_batch batch;

    for (int64_t i = begin; i < end; i++) {
        job->fill_batch(job, &batch, i * RO_BATCH_COUNTERS);
        ro_store_batch(tensor->dtype, (char *)tensor->data + i * length * ro_sizeof(tensor->dtype),
                       &batch, ro_min(length, tensor->size - i * length));
    }
}

static void run_filling(filling job, int32_t threads) {
    job.group = ro_sizeof(job.tensor->dtype) == 8 ? 2 : 4;

    int64_t length = RO_BATCH_COUNTERS * job.group;
    ro_parallel_for(threads, ro_ceil_div(job.tensor->size, length), BATCHES_PER_TASK, fill_batches,
                    &job);
}

/* ---- Floats --------------------------------------------------------------------------------- */

static void fill_uniform(const filling *job, ro_batch *batch, int64_t first_group) {
    ro_dtype dtype = job->tensor->dtype;

    bits_at(job, batch, first_group, 1, 0);
    if (dtype == RO_FLOAT64)
        ro_active_generator()->fraction_doubles(batch);
    else
        ro_active_generator()->fraction_floats(batch, ro_significant_digits(dtype) - 1);
}

static void make_normal(const filling *job, ro_batch *batch) {
    const ro_generator *generator = ro_active_generator();
    (job->group == 2 ? generator->box_muller_doubles : generator->box_muller_floats)(batch);
}

static void fill_normal(const filling *job, ro_batch *batch, int64_t first_group) {
    bits_at(job, batch, first_group, 1, 0);
    make_normal(job, batch);
}

/* Moves the numbers of a group that are within bounds to the `filled` that it has. */
static int64_t keep_within_bounds(const filling *job, ro_batch *batch, const ro_batch *drawn,
                                  int64_t first, int64_t filled) {
    for (int64_t i = first; i < first + job->group && filled < job->group; i++) {
        if (job->group == 2 && fabs(drawn->doubles[i]) < 2)
            batch->doubles[first + filled++] = drawn->doubles[i];
        else if (job->group == 4 && fabsf(drawn->floats[i]) < 2)
            batch->floats[first + filled++] = drawn->floats[i];
    }
    return filled;
}

static void fill_truncated(const filling *job, ro_batch *batch, int64_t first_group) {
    enum { COUNTERS_PER_ELEMENT = 64 };
    int64_t filled[RO_BATCH_COUNTERS] = {0};
    bool is_full = false;
    ro_batch drawn;

    for (uint32_t attempt = 0; !is_full; attempt++) {
        bits_at(job, &drawn, first_group, (uint32_t)job->group * COUNTERS_PER_ELEMENT, attempt);
        make_normal(job, &drawn);

        is_full = true;
        for (int64_t i = 0; i < RO_BATCH_COUNTERS; i++) {
            filled[i] = keep_within_bounds(job, batch, &drawn, i * job->group, filled[i]);
            is_full &= filled[i] == job->group;
        }
    }
}

void ro_philox_floats(ro_tensor *tensor, ro_philox start, ro_distribution distribution,
                      int32_t threads) {
    filling job = {fill_uniform, tensor, .start = start};

    if (distribution != RO_UNIFORM)
        job.fill_batch = distribution == RO_NORMAL ? fill_normal : fill_truncated;
    run_filling(job, threads);
}

/* ---- Integers ------------------------------------------------------------------------------- */

static void fill_integers(const filling *job, ro_batch *batch, int64_t first_group) {
    bits_at(job, batch, first_group, 1, 0);

    for (int32_t i = 0; job->range > 0 && job->group == 2 && i < RO_BATCH_LONGS; i++)
        batch->longs[i] = job->least + batch->longs[i] % job->range;
    for (int32_t i = 0; job->range > 0 && job->group == 4 && i < RO_BATCH_WORDS; i++)
        batch->words[i] = (uint32_t)job->least + batch->words[i] % (uint32_t)job->range;
}

void ro_philox_integers(ro_tensor *tensor, ro_philox start, uint64_t least, uint64_t range,
                        int32_t threads) {
    run_filling((filling){fill_integers, tensor, start, .least = least, .range = range}, threads);
}
