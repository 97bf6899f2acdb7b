/* Running a product as matmul_plan.h cuts it. */
#include "kernels/matmul.h"

#include <string.h>

#ifdef RO_CBLAS
#include <cblas.h>
#endif

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/convert.h"
#include "kernels/matmul_plan.h"
#include "kernels/pairs.h"
#include "kernels/panels.h"
#include "kernels/walk.h"

/* The part of a matrix that starts at an element. */
static ro_matrix from(const ro_matmul_job *job, ro_matrix matrix, int64_t row, int64_t column) {
    matrix.data += (row * matrix.row_stride + column * matrix.column_stride) * job->size;
    return matrix;
}

/* ---- One slice of a patch ------------------------------------------------------------------- */

static void multiply_by_dots(const ro_matmul_job *job, ro_product slice, char *scratch) {
    if (slice.b.row_stride != 1) {
        ro_matrix copy = {scratch, 1, slice.depth};

        for (int64_t j = 0; j < slice.columns; j++)
            ro_copy_loop(job->dtype)(
                (char *[]){from(job, copy, 0, j).data, from(job, slice.b, 0, j).data},
                (int64_t[]){job->size, slice.b.row_stride * job->size}, slice.depth);
        slice.b = copy;
    }
    job->multiplier->by_dots(&slice);
}

/* Copies rows of a transposed `a` into strips of a tile's height. `size` is a constant. */
RO_INLINE void pack_strips(char *strips, ro_matrix a, int64_t rows, int64_t depth, int64_t size) {
    const int64_t piece = RO_TILE_ROWS * size, bytes = rows * size;

    for (int64_t k = 0; k < depth; k++) {
        const char *column = a.data + k * a.column_stride * size;
        char *to = strips + k * piece;
        int64_t done = 0;

        for (; done + piece <= bytes; done += piece, to += depth * piece)
            memcpy(to, column + done, piece);
        for (; done < bytes; done += size, to += size)
            memcpy(to, column + done, size);
    }
}

/* The rows of a transposed `a` are scattered over many cache lines, so a few are copied at once. */
static void multiply_packing_a(const ro_matmul_job *job, const ro_product *slice,
                               int64_t panel_stride, char *scratch) {
    ro_product strip = *slice;

    strip.next_panel = NULL;
    for (int64_t first = 0; first < slice->rows; first += RO_PACKED_ROWS) {
        int64_t rows = ro_min(RO_PACKED_ROWS, slice->rows - first);

        if (job->size == 4)
            pack_strips(scratch, from(job, slice->a, first, 0), rows, slice->depth, 4);
        else
            pack_strips(scratch, from(job, slice->a, first, 0), rows, slice->depth, 8);

        for (int64_t row = 0; row < rows; row += RO_TILE_ROWS) {
            strip.a = (ro_matrix){scratch + row * slice->depth * job->size, 1, RO_TILE_ROWS};
            strip.c = from(job, slice->c, first + row, 0);
            strip.rows = ro_min(RO_TILE_ROWS, rows - row);
            job->multiplier->by_tiles(&strip, panel_stride);
        }
    }
}

static void multiply_panels(const ro_matmul_job *job, const ro_product *slice, int64_t panel_stride,
                            char *scratch) {
    if (job->packs_a)
        multiply_packing_a(job, slice, panel_stride, scratch + job->b_scratch_bytes);
    else
        job->multiplier->by_tiles(slice, panel_stride);
}

static void multiply_packed(const ro_matmul_job *job, ro_product slice, char *scratch) {
    int64_t width = job->multiplier->tile_columns;

    job->multiplier->pack(scratch, &slice.b, slice.depth, slice.columns);
    slice.b = (ro_matrix){scratch, width, 1};
    multiply_panels(job, &slice, slice.depth * width, scratch);
}

/* Only a last, partial panel is packed, since reading it whole would run past the end of b. */
static void multiply_in_place(const ro_matmul_job *job, ro_product slice, char *scratch) {
    int64_t width = job->multiplier->tile_columns, rest = slice.columns & (width - 1);

    slice.columns -= rest;
    if (slice.columns > 0)
        job->multiplier->by_tiles(&slice, width);
    if (rest > 0) {
        slice.b = from(job, slice.b, 0, slice.columns);
        slice.c = from(job, slice.c, 0, slice.columns);
        slice.columns = rest;
        multiply_packed(job, slice, scratch);
    }
}

#ifdef RO_CBLAS
static bool suits_system(const ro_matmul_job *job) {
    enum { LEAST_WORK = 1 << 18 };
    const ro_product *p = &job->whole;

    return ro_dtype_in(job->dtype, RO_FLOATS) &&
           ro_min(ro_min(p->rows, p->columns), p->depth) > 1 &&
           ro_max(ro_max(p->rows, p->columns), p->depth) <= INT32_MAX &&
           p->rows * p->columns >= LEAST_WORK / p->depth;
}

static void multiply_by_system(const ro_matmul_job *job, const ro_product *p) {
    int m = (int)p->rows, n = (int)p->columns, k = (int)p->depth;
    bool flips_a = job->options->transpose_a, flips_b = job->options->transpose_b;
    enum CBLAS_TRANSPOSE a = flips_a ? CblasTrans : CblasNoTrans;
    enum CBLAS_TRANSPOSE b = flips_b ? CblasTrans : CblasNoTrans;

    if (job->dtype == RO_FLOAT32)
        cblas_sgemm(CblasRowMajor, a, b, m, n, k, 1, (float *)p->a.data, flips_a ? m : k,
                    (float *)p->b.data, flips_b ? k : n, 0, (float *)p->c.data, n);
    else
        cblas_dgemm(CblasRowMajor, a, b, m, n, k, 1, (double *)p->a.data, flips_a ? m : k,
                    (double *)p->b.data, flips_b ? k : n, 0, (double *)p->c.data, n);
}
#endif

/* The slice's b starts at row `k` and `column` of the whole. */
static void multiply_slice(const ro_matmul_job *job, ro_product *slice, int64_t k, int64_t column,
                           char *scratch) {
    if (job->panels) {
        int64_t stride = ro_use_panels(slice, job->panels, &job->whole, job->dtype, k, column);
        multiply_panels(job, slice, stride, scratch);
        return;
    }

    switch (job->method) {
    case RO_BY_PACKING: multiply_packed(job, *slice, scratch); break;
    case RO_IN_PLACE: multiply_in_place(job, *slice, scratch); break;
    case RO_BY_DOTS: multiply_by_dots(job, *slice, scratch); break;
    case RO_BY_TRANSPOSED_DOTS: multiply_by_dots(job, ro_transposed_product(slice), scratch); break;
    case RO_BY_SYSTEM:
#ifdef RO_CBLAS
        multiply_by_system(job, slice);
#endif
        break;
    }
}

/* ---- Patches -------------------------------------------------------------------------------- */

static void multiply_patch(const ro_matmul_job *job, int64_t index, char *scratch) {
    int64_t column = index % job->patches_across * job->patch_columns;
    int64_t row = index / job->patches_across % job->patches_down * job->patch_rows;
    int64_t matrix = index / job->patches_across / job->patches_down, k = 0;
    ro_product p = job->whole;
    ro_matrix a = from(job, p.a, row, 0), b = from(job, p.b, 0, column);

    a.data += ro_broadcast_index(job->batch, job->a_batch, matrix) * p.rows * p.depth * job->size;
    b.data +=
        ro_broadcast_index(job->batch, job->b_batch, matrix) * p.depth * p.columns * job->size;
    p.c = from(job, p.c, row, column);
    p.c.data += matrix * p.rows * p.columns * job->size;
    p.rows = ro_min(job->patch_rows, p.rows - row);
    p.columns = ro_min(job->patch_columns, p.columns - column);

    do { /* With no depth at all, one empty slice writes the zeros. */
        p.a = from(job, a, 0, k);
        p.b = from(job, b, k, 0);
        p.depth = ro_min(job->slice, job->whole.depth - k);
        p.accumulates = k > 0;
        p.epilogue = k + p.depth == job->whole.depth ? job->epilogue : NULL;
        multiply_slice(job, &p, k, column, scratch);
    } while ((k += job->slice) < job->whole.depth);
}

static void multiply_whole_slice(const ro_matmul_job *job, int64_t index, char *scratch) {
    ro_product p = job->whole;
    int64_t k = index * job->slice;

    p.a = from(job, p.a, 0, k);
    p.b = from(job, p.b, k, 0);
    p.depth = ro_min(job->slice, p.depth - k);
    if (index > 0)
        p.c.data = job->slice_sums + (index - 1) * job->sum_bytes;
    multiply_slice(job, &p, k, 0, scratch);
}

static void add_slice_sums(const ro_matmul_job *job) {
    ro_loop *add = ro_loop_for(&ro_add_loops, job->dtype);
    char *total = job->whole.c.data;

    for (int64_t i = 0; i < job->patches - 1; i++)
        add((char *[]){total, total, job->slice_sums + i * job->sum_bytes},
            (int64_t[]){job->size, job->size, job->size}, job->whole.rows * job->whole.columns);
}

static void multiply_patches(void *argument, int64_t begin, int64_t end) {
    const ro_matmul_job *job = argument;
    char *scratch = job->scratch + ro_pool_seat(job->workers) * job->scratch_bytes;

    for (int64_t i = begin; i < end; i++)
        (job->patches_are_slices ? multiply_whole_slice : multiply_patch)(job, i, scratch);
}

/* `dtype` chooses the multiplier. */
static ro_status multiply(ro_dtype dtype, const ro_matmul_options *options, ro_tensor *product,
                          const ro_tensor *a, const ro_tensor *b, int32_t threads) {
    ro_matmul_job job;

    ro_matmul_describe(&job, ro_multiplier_for(dtype), options, product, a, b);
#ifdef RO_CBLAS
    if (dtype == job.dtype &&
        suits_system(&job)) { /* It takes whole matrices, and has threads of its own. */
        job.method = RO_BY_SYSTEM;
        job.slice = job.patch_rows = job.patch_columns = INT32_MAX;
        job.patches_down = job.patches_across = 1;
        for (int64_t matrix = 0; matrix < ro_shape_size(job.batch); matrix++)
            multiply_patch(&job, matrix, NULL);
        return RO_OK;
    }
#endif

    ro_matmul_plan(&job, b, threads);
    if ((job.method == RO_BY_PACKING || job.method == RO_IN_PLACE) && !job.patches_are_slices &&
        job.whole.c.column_stride == 1)
        job.epilogue = ro_take_epilogue(options->epilogue, product);

    char on_stack[4096];
    size_t bytes =
        job.workers * job.scratch_bytes + (job.patches - 1) * job.sum_bytes + RO_SCRATCH_ALIGNMENT;
    char *block = bytes <= sizeof on_stack ? on_stack : ro_buffer_alloc(bytes);
    if (!block)
        return ro_failure();

    job.scratch = block + (-(uintptr_t)block & (RO_SCRATCH_ALIGNMENT - 1));
    job.slice_sums = job.scratch + job.workers * job.scratch_bytes;
    ro_parallel_for(job.workers, job.patches, 1, multiply_patches, &job);
    if (job.patches_are_slices)
        add_slice_sums(&job);

    if (block != on_stack)
        ro_buffer_free(block, bytes);
    return RO_OK;
}

static ro_status multiply_pairs(const ro_matmul_options *options, ro_tensor *product,
                                const ro_tensor *a, const ro_tensor *b, int32_t threads) {
    ro_pairs left = {0}, right = {0};
    ro_tensor *sums = NULL;

    if (ro_pair(&left, a, !options->transpose_a, threads) == RO_OK &&
        ro_pair(&right, b, options->transpose_b, threads) == RO_OK)
        sums = ro_stand_in(product, RO_FLOAT32);

    ro_status status = sums ? multiply(RO_BFLOAT16, options, sums, &left.view, &right.view, threads)
                            : ro_failure();
    ro_unref(left.owned);
    ro_unref(right.owned);
    return ro_hand_back(status, product, sums, threads);
}

/* Integers wrap, so their low bits are the same in any wider dtype, signed or not. */
static ro_dtype dtype_of_sums(ro_dtype dtype) {
    if (ro_dtype_in(dtype, RO_FLOATS))
        return dtype == RO_FLOAT64 ? RO_FLOAT64 : RO_FLOAT32;
    return ro_sizeof(dtype) == 8 ? RO_INT64 : RO_INT32;
}

ro_status ro_matmul(const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                    const ro_tensor *b, int32_t threads) {
    ro_dtype dtype = dtype_of_sums(product->dtype);

    if (a->dtype == dtype && b->dtype == dtype && product->dtype == dtype)
        return multiply(dtype, options, product, a, b, threads);
    if (a->dtype == RO_BFLOAT16 && b->dtype == RO_BFLOAT16 && dtype == RO_FLOAT32 && a->size > 0 &&
        ro_multiplier_for(RO_BFLOAT16))
        return multiply_pairs(options, product, a, b, threads);

    ro_tensor *left = ro_converted(a, dtype, threads);
    ro_tensor *right = left ? ro_converted(b, dtype, threads) : NULL;
    ro_tensor *sums = right ? ro_stand_in(product, dtype) : NULL;
    ro_status status = sums ? multiply(dtype, options, sums, left, right, threads) : ro_failure();

    ro_unref(left);
    ro_unref(right);
    return ro_hand_back(status, product, sums, threads);
}
