/*
 * A reduction is a series of passes. Each cuts the lines along one axis into blocks and folds every
 * block to one element, until none is left to fold. So sums form a tree, which keeps them accurate,
 * and blocks are the same whichever thread takes them.
 */
#include "kernels/hot/reduce.h"

#include <string.h>

#include "core/pool.h"
#include "kernels/convert.h"
#include "kernels/elementwise.h"
#include "kernels/lines.h"

enum {
    BLOCK_ELEMENTS = 4096, /* A block has at least this many elements, */
    BLOCK_ROWS = 128,      /* and at least this many rows. */
    STRIP_WIDTH = 1024,    /* The columns that are folded at once, so that they stay in cache. */
    NARROW_WIDTH = 32      /* Rows this short are laid end to end, to fill the vectors. */
};

static const ro_reducers *reducers_for(ro_dtype dtype) {
    static const ro_reducer_table *const tables[RO_ISA_COUNT] = RO_EACH_ISA(ro_reducer_table);

    dtype = dtype == RO_BOOL ? RO_UINT8 : dtype;
    const ro_reducers *best = tables[ro_active_isa]->by_dtype[dtype];
    return best ? best : tables[RO_ISA_BASELINE]->by_dtype[dtype];
}

void ro_fold_rows(ro_fold fold, ro_dtype dtype, void *results, const void *matrix, int64_t rows,
                  int64_t columns) {
    reducers_for(dtype)->folds[fold].each_row(results, matrix, rows, columns, columns);
}

/* ---- One pass ------------------------------------------------------------------------------- */

typedef struct pass {
    const ro_reducer *reducer;
    const ro_reducer *merger; /* Folds the reducer's results further. NULL for a search. */
    ro_lines lines;
    int64_t block, blocks; /* A block's length, and their number in a line. */
    int64_t strip, strips; /* The same across the lines. */
    const char *in;
    char *out;
    int64_t in_size, out_size; /* Of an element. */
} pass;

static void reduce_short_rows(void *argument, int64_t begin, int64_t end) {
    const pass *job = argument;
    int64_t length = job->lines.length;

    job->reducer->each_row(job->out + begin * job->out_size,
                           job->in + begin * length * job->in_size, end - begin, length, length);
}

static void fold_narrow_block(const pass *job, char *out, const char *in, int64_t rows) {
    uint64_t scratch[3 * NARROW_WIDTH];
    int64_t width = job->lines.inner, joined = 2 * NARROW_WIDTH / width, wide = joined * width;
    int64_t left = rows % joined;

    job->reducer->each_column(scratch, in, rows / joined, wide, wide);
    job->reducer->each_column((char *)scratch + wide * job->out_size,
                              in + (rows - left) * width * job->in_size, left, width, width);
    job->merger->each_column(out, scratch, joined + 1, width, width);
}

static void reduce_blocks(void *argument, int64_t begin, int64_t end) {
    const pass *job = argument;
    int64_t length = job->lines.length, inner = job->lines.inner;

    for (int64_t item = begin; item < end; item++) {
        int64_t out_row = item / job->strips, column = item % job->strips * job->strip;
        int64_t outer = out_row / job->blocks, row = out_row % job->blocks * job->block;
        int64_t rows = ro_min(job->block, length - row);
        const char *in = job->in + ((outer * length + row) * inner + column) * job->in_size;
        char *out = job->out + (out_row * inner + column) * job->out_size;

        if (inner == 1)
            job->reducer->each_row(out, in, 1, rows, rows);
        else if (job->merger && inner <= NARROW_WIDTH && rows * inner >= BLOCK_ELEMENTS / 8)
            fold_narrow_block(job, out, in, rows);
        else
            job->reducer->each_column(out, in, rows, ro_min(job->strip, inner - column), inner);
    }
}

static void run_pass(pass *job, ro_tensor *output, const ro_tensor *input, int32_t threads) {
    ro_lines lines = job->lines;

    job->in = input->data;
    job->out = output->data;
    job->in_size = ro_sizeof(input->dtype);
    job->out_size = ro_sizeof(output->dtype);
    job->strips = ro_ceil_div(lines.inner, job->strip);

    int64_t item_size = ro_min(job->block, lines.length) * ro_min(job->strip, lines.inner);
    ro_parallel_for(threads, lines.outer * job->blocks * job->strips,
                    ro_grain(item_size * job->in_size),
                    lines.inner == 1 && job->blocks == 1 ? reduce_short_rows : reduce_blocks, job);
}

/* ---- Folds ---------------------------------------------------------------------------------- */

/*
 * Plans a pass over the longest run of neighbouring axes, which leaves the least for later passes,
 * and shrinks `shape` to match. With nothing to fold, the pass copies.
 */
static pass plan_pass(ro_dims *shape, uint32_t axes) {
    int32_t best_first = shape->rank, best_end = shape->rank;
    int64_t longest = 1, length = 1;

    for (int32_t first = 0, axis = 0; axis < shape->rank; axis++) {
        if (!(axes >> axis & 1) && shape->dims[axis] != 1) {
            first = axis + 1;
            length = 1;
        } else if ((length *= shape->dims[axis]) > longest || length == 0) {
            best_first = first;
            best_end = axis + 1;
            longest = length;
        }
    }

    pass job = {.lines = ro_lines_along(ro_shape_of(shape), best_first, best_end)};
    job.strip = STRIP_WIDTH;
    job.block = ro_max(BLOCK_ELEMENTS / ro_max(job.lines.inner, 1), BLOCK_ROWS);
    job.blocks = ro_max(ro_ceil_div(job.lines.length, job.block), 1);
    for (int32_t axis = best_first; axis < best_end; axis++)
        shape->dims[axis] = axis == best_end - 1 ? job.blocks : 1;
    return job;
}

/* The output has the input's fold_dtype. */
static ro_status fold_axes(ro_fold fold, ro_tensor *output, const ro_tensor *input, uint32_t axes,
                           int32_t threads) {
    ro_tensor *partial = NULL;
    ro_dims shape;

    ro_dims_set(&shape, input->shape);
    if (input->size == 0) { /* One pass over empty lines gives the fold's identity. */
        ro_dims_set(&shape, RO_MATRIX(output->size, 0));
        axes = 1 << 1;
    }

    while (true) {
        pass job = plan_pass(&shape, axes);
        int64_t size = job.lines.outer * job.blocks * job.lines.inner;
        bool is_last = size == output->size;
        ro_tensor *result = is_last ? output : ro_tensor_alloc(output->dtype, RO_VECTOR(size));

        job.reducer = &reducers_for(input->dtype)->folds[fold];
        job.merger = &reducers_for(output->dtype)->folds[fold];
        if (result)
            run_pass(&job, result, input, threads);
        ro_unref(partial);
        if (is_last || !result)
            return result ? RO_OK : ro_failure();
        input = partial = result;
    }
}

/* The mean of nothing is NaN, or 0 for integers. */
static void divide(ro_tensor *sums, int64_t count) {
    int64_t divisor = ro_max(count, 1), size = sums->size;
    void *data = sums->data;

    for (int64_t i = 0; sums->dtype == RO_FLOAT32 && i < size; i++)
        ((float *)data)[i] /= (float)count;
    for (int64_t i = 0; sums->dtype == RO_FLOAT64 && i < size; i++)
        ((double *)data)[i] /= (double)count;
    for (int64_t i = 0; sums->dtype == RO_INT64 && i < size; i++)
        ((int64_t *)data)[i] /= divisor;
    for (int64_t i = 0; sums->dtype == RO_UINT64 && i < size; i++)
        ((uint64_t *)data)[i] /= (uint64_t)divisor;
}

static ro_status reduce(ro_fold fold, bool averages, ro_tensor *output, const ro_tensor *input,
                        uint32_t axes, int32_t threads) {
    if (output->size == 0)
        return RO_OK;

    ro_tensor *result = ro_stand_in(output, ro_working_dtype(input->dtype));
    if (!result)
        return ro_failure();

    ro_status status = fold_axes(fold, result, input, axes, threads);
    if (status == RO_OK && averages)
        divide(result, input->size / output->size);
    if (status == RO_OK && input->size == 0 && input->dtype == RO_BOOL)
        memset(result->data, fold == RO_FOLD_MIN, result->size); /* True is 1, and not 255. */
    return ro_hand_back(status, output, result, threads);
}

ro_status ro_reduce(ro_fold fold, ro_tensor *output, const ro_tensor *input, uint32_t axes,
                    int32_t threads) {
    return reduce(fold, false, output, input, axes, threads);
}

ro_status ro_reduce_mean(ro_tensor *output, const ro_tensor *input, uint32_t axes,
                         int32_t threads) {
    if (ro_dtype_in(input->dtype, RO_FLOATS))
        return reduce(RO_FOLD_SUM, true, output, input, axes, threads);

    ro_tensor *wide =
        ro_converted(input, ro_dtype_in(input->dtype, RO_SIGNED) ? RO_INT64 : RO_UINT64, threads);
    ro_status status = wide ? reduce(RO_FOLD_SUM, true, output, wide, axes, threads) : ro_failure();
    ro_unref(wide);
    return status;
}

/* ---- Searches ------------------------------------------------------------------------------- */

ro_status ro_find_extremes(bool greatest, ro_tensor *output, const ro_tensor *input, int32_t axis,
                           int32_t threads) {
    const ro_reducers *reducers = reducers_for(input->dtype);
    ro_tensor *places = ro_stand_in(output, RO_INT64);
    pass job = {
        .reducer = greatest ? &reducers->argmax : &reducers->argmin,
        .lines = ro_lines_along(input->shape, axis, axis + 1),
        .block = input->shape.dims[axis],
        .blocks = 1,
        .strip = RO_SEARCH_WIDTH,
    };

    if (!places)
        return ro_failure();

    run_pass(&job, places, input, threads);
    return ro_hand_back(RO_OK, output, places, threads);
}

/* ---- Sums of squares ------------------------------------------------------------------------ */

typedef struct squaring {
    const ro_tensor *input;
    ro_tensor *sums; /* One for each pack's worth of the input. */
} squaring;

static void sum_squares(void *argument, int64_t begin, int64_t end) {
    const squaring *job = argument;
    ro_dtype dtype = job->input->dtype;
    int64_t size = ro_sizeof(dtype), block = RO_PACK_BYTES / size;
    ro_loop *square = ro_loop_for(&ro_square_loops, dtype);
    ro_pack squares;

    for (int64_t i = begin; i < end; i++) {
        int64_t count = ro_min(block, job->input->size - i * block);

        square((char *[]){squares.bytes, (char *)job->input->data + i * RO_PACK_BYTES},
               (const int64_t[]){size, size}, count);
        ro_fold_rows(RO_FOLD_SUM, dtype, (char *)job->sums->data + i * size, squares.bytes, 1,
                     count);
    }
}

ro_status ro_sum_of_squares(const ro_tensor *input, int32_t threads, double *sum) {
    ro_tensor *wide = ro_converted(input, ro_working_dtype(input->dtype), threads);
    if (!wide)
        return ro_failure();

    int64_t blocks = ro_ceil_div(ro_tensor_bytes(wide), RO_PACK_BYTES);
    squaring job = {wide, ro_tensor_alloc(wide->dtype, RO_VECTOR(blocks))};
    ro_status status = job.sums ? RO_OK : ro_failure();

    *sum = 0;
    if (job.sums) {
        ro_parallel_for(threads, blocks, ro_grain(RO_PACK_BYTES), sum_squares, &job);
        for (int64_t i = 0; i < blocks; i++)
            *sum += ro_load_float(wide->dtype, job.sums->data, i);
    }
    ro_unref(job.sums);
    ro_unref(wide);
    return status;
}
