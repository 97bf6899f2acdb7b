#include "kernels/random.h"

#include <math.h>

#include "core/half.h"
#include "core/pool.h"
#include "core/text.h"
#include "kernels/generator.h"

/* Each chunk of a tensor has batches of its own, far more than it can need after rejections. */
enum { CHUNK = 2048, BATCHES_PER_CHUNK = 1 << 16, CHUNKS_PER_TASK = 4 };

typedef struct source {
    ro_batch batch;
    const ro_generator *generator;
    ro_draw draw;
    uint64_t next_batch;
    int32_t unused; /* The longs that are left in the batch. */
} source;

const ro_generator *ro_active_generator(void) {
    static const ro_generator *const by_isa[RO_ISA_COUNT] = RO_EACH_ISA(ro_generator);
    return by_isa[ro_active_isa];
}

static void open_source(source *random, ro_draw draw, int64_t chunk) {
    random->generator = ro_active_generator();
    random->draw = draw;
    random->next_batch = (uint64_t)chunk * BATCHES_PER_CHUNK;
    random->unused = 0;
}

static void refill(source *random) {
    __uint128_t counter =
        (__uint128_t)random->draw.number << 64 | random->next_batch++ * RO_BATCH_COUNTERS;

    random->generator->bits(&random->batch, (ro_philox){random->draw.key, counter}, 1);
}

/* An unbiased integer below `limit`, by Lemire's method: the high half of a wide product. */
RO_INLINE uint64_t below(source *random, uint64_t limit) {
    while (true) {
        if (random->unused == 0) {
            refill(random);
            random->unused = RO_BATCH_LONGS;
        }

        __uint128_t product = (__uint128_t)random->batch.longs[--random->unused] * limit;
        if ((uint64_t)product >= limit || (uint64_t)product >= -limit % limit)
            return (uint64_t)(product >> 64);
    }
}

typedef struct filling filling;

struct filling {
    void (*fill_chunk)(const filling *job, source *random, void *elements, int64_t count);
    ro_tensor *tensor;
    ro_draw draw;
    ro_distribution distribution;
    uint64_t least, range;
};

static void fill_chunks(void *argument, int64_t begin, int64_t end) {
    const filling *job = argument;
    const ro_tensor *tensor = job->tensor;
    source random;

    for (int64_t chunk = begin; chunk < end; chunk++) {
        open_source(&random, job->draw, chunk);
        job->fill_chunk(job, &random,
                        (char *)tensor->data + chunk * CHUNK * ro_sizeof(tensor->dtype),
                        ro_min(CHUNK, tensor->size - chunk * CHUNK));
    }
}

static void run_filling(filling *job, int32_t threads) {
    ro_parallel_for(threads, ro_ceil_div(job->tensor->size, CHUNK), CHUNKS_PER_TASK, fill_chunks,
                    job);
}

/* ---- Floats --------------------------------------------------------------------------------- */

/* Fills the batch with numbers, and gives how many. NaN fails the test of a bound too. */
static int64_t next_floats(const filling *job, source *random) {
    ro_dtype dtype = job->tensor->dtype;
    float *floats = random->batch.floats, bound = job->distribution == RO_NORMAL ? INFINITY : 2;
    int64_t kept = 0;

    refill(random);
    if (job->distribution == RO_UNIFORM) {
        random->generator->uniform_floats(&random->batch, ro_significant_digits(dtype));
        return RO_BATCH_WORDS;
    }

    random->generator->normal_floats(&random->batch);
    for (int32_t i = 0; i < RO_BATCH_WORDS; i++) {
        float value = floats[i];
        floats[kept] = value;
        kept += fabsf(value) < bound;
    }
    return kept;
}

static int64_t next_doubles(const filling *job, source *random) {
    double *doubles = random->batch.doubles, bound = job->distribution == RO_NORMAL ? INFINITY : 2;
    int64_t kept = 0;

    refill(random);
    if (job->distribution == RO_UNIFORM) {
        random->generator->uniform_doubles(&random->batch);
        return RO_BATCH_LONGS;
    }

    random->generator->normal_doubles(&random->batch);
    for (int32_t i = 0; i < RO_BATCH_LONGS; i++) {
        double value = doubles[i];
        doubles[kept] = value;
        kept += fabs(value) < bound;
    }
    return kept;
}

void ro_store_batch(ro_dtype dtype, void *elements, const ro_batch *batch, int64_t count) {
    uint16_t *halves = elements;

    if (dtype == RO_FLOAT16) {
        for (int64_t i = 0; i < count; i++)
            halves[i] = ro_float_to_float16(batch->floats[i]);
    } else if (dtype == RO_BFLOAT16) {
        for (int64_t i = 0; i < count; i++)
            halves[i] = ro_float_to_bfloat16(batch->floats[i]);
    } else {
        memcpy(elements, batch, count * ro_sizeof(dtype));
    }
}

static void fill_floats(const filling *job, source *random, void *elements, int64_t count) {
    ro_dtype dtype = job->tensor->dtype;

    for (int64_t done = 0; done < count;) {
        int64_t made = dtype == RO_FLOAT64 ? next_doubles(job, random) : next_floats(job, random);

        ro_store_batch(dtype, (char *)elements + done * ro_sizeof(dtype), &random->batch,
                       ro_min(made, count - done));
        done += made;
    }
}

void ro_random_floats(ro_tensor *tensor, ro_draw draw, ro_distribution distribution,
                      int32_t threads) {
    run_filling(&(filling){fill_floats, tensor, draw, .distribution = distribution}, threads);
}

/* ---- Integers and orders -------------------------------------------------------------------- */

static void fill_integers(const filling *job, source *random, void *elements, int64_t count) {
    uint64_t least = job->least, range = job->range;

    if (job->tensor->dtype == RO_INT32) {
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)elements)[i] = (uint32_t)(least + below(random, range));
    } else {
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)elements)[i] = least + below(random, range);
    }
}

void ro_random_integers(ro_tensor *tensor, ro_draw draw, int64_t least, int64_t limit,
                        int32_t threads) {
    filling job = {fill_integers, tensor, draw, .least = (uint64_t)least,
                   .range = (uint64_t)limit - (uint64_t)least};
    run_filling(&job, threads);
}

/* Fisher and Yates, inside out: each row takes a random place, whose holder moves to the end. */
RO_INLINE void shuffle_rows(int64_t bytes, char *to, const char *from, int64_t rows,
                            source *random) {
    for (int64_t row = 0; row < rows; row++) {
        int64_t place = (int64_t)below(random, (uint64_t)row + 1);

        if (place != row)
            memcpy(to + row * bytes, to + place * bytes, bytes);
        memcpy(to + place * bytes, from + row * bytes, bytes);
    }
}

void ro_random_shuffle(ro_tensor *to, const ro_tensor *from, int64_t rows, ro_draw draw) {
    source random;

    if (from->size == 0)
        return;

    int64_t bytes = ro_tensor_bytes(from) / rows;
    open_source(&random, draw, 0);
    switch (bytes) {
    case 4: shuffle_rows(4, to->data, from->data, rows, &random); break;
    case 8: shuffle_rows(8, to->data, from->data, rows, &random); break;
    default: shuffle_rows(bytes, to->data, from->data, rows, &random); break;
    }
    ro_count_objects(to);
}
