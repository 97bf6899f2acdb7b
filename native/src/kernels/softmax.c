/*
 * The rows are taken a block at a time, so that each step finds them in the cache. A step is one
 * call of an elementwise loop or of a fold on the whole block, which keeps short rows vectorised.
 */
#include "kernels/softmax.h"

#include <string.h>

#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/elementwise.h"
#include "kernels/reduce.h"

/* From this length on, a call for each row is cheaper than spreading a value along it. */
enum { LONG_ROW_BYTES = 256 };

/* An exponential takes as long as moving this many elements. */
enum { EXP_COST = 4 };

typedef struct block {
    ro_dtype dtype;
    int64_t size, rows, columns;
    int64_t first; /* The number of the first row. */
    char *out;
    const char *logits;
} block;

typedef struct job {
    void (*step)(const struct job *job, const block *b);
    ro_tensor *output, *losses;
    const ro_tensor *logits, *labels;
    int64_t rows, columns, block_rows;
} job;

/* ---- Steps. An ro_pack holds a value for each row of a block. ------------------------------- */

static void map(const block *b, const ro_loop_set *loops, int64_t count, char *out, const char *x,
                const char *y) {
    ro_loop_for(loops, b->dtype)((char *[]){out, (char *)x, (char *)y},
                                 (const int64_t[]){b->size, b->size, b->size}, count);
}

static void fold(const block *b, ro_fold kind, ro_pack *results, const char *x) {
    ro_fold_rows(kind, b->dtype, results->bytes, x, b->rows, b->columns);
}

/* Sets the block's output from each element of x and the value of its row. */
static void map_by_row(const block *b, const ro_loop_set *loops, const char *x, ro_pack *values) {
    int64_t row_bytes = b->columns * b->size;

    if (row_bytes < LONG_ROW_BYTES) {
        ro_pack spread;
        ro_pack_rows(&spread, values->bytes, b->size, b->rows, b->size, b->columns, 0);
        map(b, loops, b->rows * b->columns, b->out, x, spread.bytes);
        return;
    }

    ro_loop *loop = ro_loop_for(loops, b->dtype);
    for (int64_t row = 0; row < b->rows; row++) {
        int64_t at = row * row_bytes;
        loop((char *[]){b->out + at, (char *)x + at, values->bytes + row * b->size},
             (const int64_t[]){b->size, b->size, 0}, b->columns);
    }
}

static void shift(const block *b, ro_pack *peaks) {
    fold(b, RO_FOLD_MAX, peaks, b->logits);
    map_by_row(b, &ro_sub_loops, b->logits, peaks);
}

static void exponentiate(const block *b, ro_pack *sums) {
    map(b, &ro_exp_loops, b->rows * b->columns, b->out, b->out, NULL);
    fold(b, RO_FOLD_SUM, sums, b->out);
}

/* Turns the shifted logits into their softmax, and gives the logarithm of each divisor. */
static void normalize(const block *b, ro_pack *logs) {
    ro_pack sums;

    exponentiate(b, &sums);
    if (logs)
        map(b, &ro_log_loops, b->rows, logs->bytes, sums.bytes, NULL);
    map(b, &ro_reciprocal_loops, b->rows, sums.bytes, sums.bytes, NULL);
    map_by_row(b, &ro_mul_loops, b->out, &sums);
}

/* ---- What is done to a block ---------------------------------------------------------------- */

static void softmax_step(const job *j, const block *b) {
    ro_pack peaks;

    (void)j;
    shift(b, &peaks);
    normalize(b, NULL);
}

static void log_softmax_step(const job *j, const block *b) {
    ro_pack peaks, sums;

    (void)j;
    shift(b, &peaks);
    exponentiate(b, &sums);
    map(b, &ro_log_loops, b->rows, sums.bytes, sums.bytes, NULL);
    map_by_row(b, &ro_sub_loops, b->logits, &peaks);
    map_by_row(b, &ro_sub_loops, b->out, &sums);
}

/* A loss is log * sum(labels) - sum(labels * shifted). No shifted logit is positive. */
static void dense_step(const job *j, const block *b) {
    const char *labels = (const char *)j->labels->data + b->first * b->columns * b->size;
    char *losses = (char *)j->losses->data + b->first * b->size;
    int64_t count = b->rows * b->columns;
    ro_pack values, scores;

    shift(b, &values);
    map(b, &ro_mul_loops, count, b->out, b->out, labels);
    fold(b, RO_FOLD_SUM, &scores, b->out);

    map_by_row(b, &ro_sub_loops, b->logits, &values);
    normalize(b, &values);
    map(b, &ro_sub_loops, count, b->out, b->out, labels);

    ro_fold_rows(RO_FOLD_SUM, b->dtype, losses, labels, b->rows, b->columns);
    map(b, &ro_mul_loops, b->rows, losses, losses, values.bytes);
    map(b, &ro_sub_loops, b->rows, losses, losses, scores.bytes);
}

static void sparse_step(const job *j, const block *b) {
    char *losses = (char *)j->losses->data + b->first * b->size;
    ro_pack peaks, logs;

    shift(b, &peaks);
    normalize(b, &logs);

    for (int64_t row = 0; row < b->rows; row++) {
        int64_t at = row * b->columns + ro_int_at(j->labels, b->first + row);

        if (b->dtype == RO_FLOAT32) {
            ((float *)losses)[row] = ((const float *)b->logits)[at];
            ((float *)b->out)[at] -= 1;
        } else {
            ((double *)losses)[row] = ((const double *)b->logits)[at];
            ((double *)b->out)[at] -= 1;
        }
    }
    map(b, &ro_sub_loops, b->rows, losses, losses, peaks.bytes);
    map(b, &ro_sub_loops, b->rows, losses, logs.bytes, losses);
}

/* ---- Cutting the work ----------------------------------------------------------------------- */

static void run_blocks(void *argument, int64_t begin, int64_t end) {
    const job *j = argument;
    block b = {.dtype = j->logits->dtype, .size = ro_sizeof(j->logits->dtype)};

    for (int64_t i = begin; i < end; i++) {
        b.first = i * j->block_rows;
        b.rows = ro_min(j->block_rows, j->rows - b.first);
        b.columns = j->columns;
        b.out = (char *)j->output->data + b.first * b.columns * b.size;
        b.logits = (const char *)j->logits->data + b.first * b.columns * b.size;
        j->step(j, &b);
    }
}

static void run(job j, int32_t threads) {
    if (j.logits->size == 0)
        return;

    j.columns = j.logits->shape.dims[j.logits->shape.rank - 1];
    j.rows = j.logits->size / j.columns;

    int64_t row_bytes = j.columns * ro_sizeof(j.logits->dtype);
    j.block_rows = ro_max(RO_PACK_BYTES / row_bytes, 1);
    ro_parallel_for(threads, ro_ceil_div(j.rows, j.block_rows),
                    ro_grain(EXP_COST * j.block_rows * row_bytes), run_blocks, &j);
}

void ro_softmax(ro_tensor *output, const ro_tensor *logits, int32_t threads) {
    run((job){.step = softmax_step, .output = output, .logits = logits}, threads);
}

void ro_log_softmax(ro_tensor *output, const ro_tensor *logits, int32_t threads) {
    run((job){.step = log_softmax_step, .output = output, .logits = logits}, threads);
}

void ro_cross_entropy(ro_tensor *losses, ro_tensor *backprop, const ro_tensor *logits,
                      const ro_tensor *labels, int32_t threads) {
    job j = {.losses = losses, .output = backprop, .logits = logits, .labels = labels};

    if (logits->size == 0)
        memset(losses->data, 0, ro_tensor_bytes(losses));
    j.step = ro_dtype_in(labels->dtype, RO_INTEGERS) ? sparse_step : dense_step;
    run(j, threads);
}
