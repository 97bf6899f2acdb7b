#include "kernels/steps.h"

#include <string.h>

#include "core/pool.h"
#include "kernels/elementwise.h"

enum { BLOCK = 512 };

/* ---- A span of elements --------------------------------------------------------------------- */

static ro_step_loop *loop_for(ro_step_rule rule, ro_dtype dtype) {
    static const ro_step_loops *const loops[RO_ISA_COUNT] = RO_EACH_ISA(ro_step_loops);
    return loops[ro_active_isa]->by_rule[rule][dtype];
}

static void convert(ro_dtype from, const void *source, ro_dtype to, void *result, int64_t count) {
    ro_cast_loop(from, to, false)((char *[]){result, (char *)source},
                                  (const int64_t[]){ro_sizeof(to), ro_sizeof(from)}, count);
}

/* Steps a block of 16-bit floats. Arrays that are the same share one copy in float32. */
static void step_widened(const ro_step *step, char *const *arrays, int64_t first, int64_t count) {
    const int64_t offset = first * ro_sizeof(step->dtype);
    float copies[RO_STEP_ARRAYS][BLOCK];
    char *wide[RO_STEP_ARRAYS] = {0};

    for (int32_t i = 0; i < RO_STEP_ARRAYS; i++) {
        if (!arrays[i])
            continue;

        int32_t same = 0;
        while (arrays[same] != arrays[i])
            same++;
        wide[i] = (char *)copies[same];
        convert(step->dtype, arrays[i] + offset, RO_FLOAT32, wide[i], count);
    }

    loop_for(step->rule, RO_FLOAT32)(step, wide, count);
    for (int32_t i = 0; i < RO_GRADIENT; i++) {
        if (arrays[i])
            convert(RO_FLOAT32, wide[i], step->dtype, arrays[i] + offset, count);
    }
}

/* Steps `count` elements from `first` on, with those of the gradient from `first_gradient` on. */
static void step_span(const ro_step *step, int64_t first, int64_t first_gradient, int64_t count) {
    const int64_t size = ro_sizeof(step->dtype);
    char *arrays[RO_STEP_ARRAYS];

    for (int32_t i = 0; i < RO_STEP_ARRAYS; i++) {
        int64_t offset = (i < RO_GRADIENT ? first : first_gradient) * size;
        arrays[i] = step->arrays[i] ? step->arrays[i] + offset : NULL;
    }

    if (size > 2) {
        loop_for(step->rule, step->dtype)(step, arrays, count);
        return;
    }
    for (int64_t done = 0; done < count; done += BLOCK)
        step_widened(step, arrays, done, ro_min(count - done, BLOCK));
}

static void step_range(void *step, int64_t begin, int64_t end) {
    step_span(step, begin, begin, end - begin);
}

/* The grain for rows of `width` elements. A step moves about four arrays. */
static int64_t grain_for(const ro_step *step, int64_t width) {
    return ro_grain(width * ro_sizeof(step->dtype)) / 4 + 1;
}

void ro_step_all(const ro_step *step, int64_t count, int32_t threads) {
    ro_parallel_for(threads, count, ro_grain(2 * ro_sizeof(step->dtype)), step_range, (void *)step);
}

/* ---- Picked rows, in order ------------------------------------------------------------------ */

/* As in a scatter, threads divide the table, so a row meets its gradients in order. */
typedef struct rows_job {
    const ro_step *step;
    const ro_picks *picks;
    int64_t width, hands;
} rows_job;

static void prefetch_pick(const rows_job *job, int64_t pick) {
    const int64_t bytes = job->width * ro_sizeof(job->step->dtype),
                  row = ro_picked_row(job->picks, pick);

    for (int32_t i = 0; i < RO_GRADIENT; i++) {
        if (job->step->arrays[i])
            ro_prefetch_row(job->step->arrays[i] + row * bytes, bytes);
    }
}

static void step_hands(void *argument, int64_t begin, int64_t end) {
    const rows_job *job = argument;
    const ro_picks *picks = job->picks;
    int64_t batch[RO_SCATTER_BATCH];

    for (int64_t next = 0; next < picks->count;) {
        int64_t count = 0;

        for (; next < picks->count && count < RO_SCATTER_BATCH; next++) {
            int64_t hand = ro_hand_of(ro_picked_row(picks, next), job->hands);
            batch[count] = next;
            count += (hand >= begin) & (hand < end);
        }

        for (int64_t i = -RO_ROWS_AHEAD; i < count; i++) {
            if (i + RO_ROWS_AHEAD < count)
                prefetch_pick(job, batch[i + RO_ROWS_AHEAD]);
            if (i >= 0)
                step_span(job->step, ro_picked_row(picks, batch[i]) * job->width,
                          batch[i] * job->width, job->width);
        }
    }
}

void ro_step_rows(const ro_step *step, int64_t width, const ro_picks *picks, int32_t threads) {
    int64_t hands = ro_max(ro_min(threads, picks->count / grain_for(step, width)), 1);

    if (width > 0)
        ro_parallel_for(threads, hands, 1, step_hands, &(rows_job){step, picks, width, hands});
}

/* ---- Picked rows, once each ----------------------------------------------------------------- */

/* The distinct rows among some picks, numbered from 0 in the order that they first come. */
typedef struct distinct_rows {
    int64_t count, *rows;
    int64_t *buckets; /* A hash table of those numbers plus 1, so that 0 is an empty bucket. */
    int32_t bits;
} distinct_rows;

static int64_t *bucket_of(const distinct_rows *set, int64_t row) {
    uint64_t at = (uint64_t)row * UINT64_C(0x9e3779b97f4a7c15) >> (64 - set->bits);

    while (set->buckets[at] && set->rows[set->buckets[at] - 1] != row)
        at = (at + 1) & ((UINT64_C(1) << set->bits) - 1);
    return &set->buckets[at];
}

static int64_t number_of(distinct_rows *set, int64_t row) {
    int64_t *bucket = bucket_of(set, row);

    if (!*bucket) {
        set->rows[set->count++] = row;
        *bucket = set->count;
    }
    return *bucket - 1;
}

typedef struct sweep_job {
    const ro_step *step;
    const distinct_rows *set;
    int64_t width;
} sweep_job;

static void step_without_gradient(const ro_step *step, int64_t begin, int64_t end) {
    double zeros[BLOCK];
    ro_step idle = *step;

    memset(zeros, 0, ro_min(end - begin, BLOCK) * sizeof *zeros);
    idle.arrays[RO_GRADIENT] = idle.arrays[RO_GRADIENT_SQUARE] = (char *)zeros;
    for (; begin < end; begin += BLOCK)
        step_span(&idle, begin, 0, ro_min(end - begin, BLOCK));
}

static void sweep_rows(void *argument, int64_t begin, int64_t end) {
    const sweep_job *job = argument;
    const int64_t width = job->width;

    for (int64_t row = begin; row < end; row++) {
        int64_t number = *bucket_of(job->set, row) - 1;

        if (number >= 0) {
            step_without_gradient(job->step, begin * width, row * width);
            step_span(job->step, row * width, number * width, width);
            begin = row + 1;
        }
    }
    step_without_gradient(job->step, begin * width, end * width);
}

static int32_t bucket_bits(int64_t count) {
    int32_t bits = 1;

    while (INT64_C(1) << bits < 2 * count)
        bits++;
    return bits;
}

/* It holds the buckets, each pick's number, the distinct rows, and their two totals. */
uint64_t ro_step_totals_bytes(ro_dtype dtype, int64_t width, int64_t count) {
    int64_t buckets = INT64_C(1) << bucket_bits(count);
    return (buckets + 2 * count) * sizeof(int64_t) + 2 * count * width * ro_sizeof(dtype);
}

void ro_step_totals(const ro_step *step, int64_t width, const ro_picks *picks, int64_t zeros_up_to,
                    void *scratch, int32_t threads) {
    const int64_t count = picks->count, row_bytes = width * ro_sizeof(step->dtype);
    distinct_rows set = {.buckets = scratch, .bits = bucket_bits(count)};
    const int64_t buckets = INT64_C(1) << set.bits;

    if (width == 0)
        return;

    int64_t *numbers = set.buckets + buckets;
    set.rows = numbers + count;
    memset(set.buckets, 0, buckets * sizeof(int64_t));
    for (int64_t i = 0; i < count; i++)
        numbers[i] = number_of(&set, ro_picked_row(picks, i));

    ro_step adding = {.rule = RO_STEP_TOTALS, .dtype = step->dtype}, merged = *step;
    char *totals = memset(set.rows + count, 0, 2 * set.count * row_bytes);
    adding.arrays[RO_GRADIENT] = step->arrays[RO_GRADIENT];
    adding.arrays[RO_MEAN] = merged.arrays[RO_GRADIENT] = totals;
    adding.arrays[RO_SQUARE] = merged.arrays[RO_GRADIENT_SQUARE] = totals + set.count * row_bytes;
    ro_step_rows(&adding, width, &(ro_picks){count, numbers, .wide = true}, threads);

    if (zeros_up_to > 0)
        ro_parallel_for(threads, zeros_up_to, grain_for(step, width), sweep_rows,
                        &(sweep_job){&merged, &set, width});
    else
        ro_step_rows(&merged, width, &(ro_picks){set.count, set.rows, .wide = true}, threads);
}
