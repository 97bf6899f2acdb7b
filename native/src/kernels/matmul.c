/*
 * A product is cut into patches, which threads take in turn. A patch is summed up in slices of the
 * inner dimension. The method and the slices depend on the shapes alone, and patches hold whole
 * tiles, so an element gets the same bits wherever the cuts fall.
 *
 * Where the result is small beside the operands, threads take whole slices instead. Their sums are
 * added in order afterwards, so that too gives the same bits.
 */
#include "kernels/matmul.h"

#include <stdatomic.h>
#include <string.h>

#ifdef RO_CBLAS
#include <cblas.h>
#endif

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/convert.h"
#include "kernels/hot/matmul.h"
#include "kernels/walk.h"

enum {
    SLICE_DEPTH = 256,      /* A tile's rows of a stay in the first cache, */
    PATCH_BYTES = 1024,     /* and a slice of b with rows this long stays in the second. */
    PATCH_ROWS = 768,       /* Enough to make the packing of b cheap. */
    ROW_UNIT = 12,          /* Whole tiles, and whole groups of dot products. */
    PACKED_ROWS = 48,       /* Those of a transposed `a` that are copied at once. */
    STREAM_DEPTH = 8,       /* The rows of b that can be read side by side at full speed, */
    STREAM_BYTES = 8 << 10, /* and how far. */
    DOT_DEPTH = 2048,
    THIN = 4,               /* The most rows or columns that count as a few vectors. */
    DOT_ROWS = 12,          /* The most rows for which long dot products beat transposing b. */
    SMALL_BYTES = 16 << 10, /* An operand of this size is in cache however it is read. */
    CACHED_BYTES = 8 << 20, /* A larger one has to come from memory, as a stream. */
    THREAD_WORK = 1 << 18,  /* The multiplications that pay for another thread. */
    PATCH_WORK = 1 << 24,   /* And those that pay for packing b again. */
    CACHE_LINE = 64
};

typedef enum method {
    PACKED,          /* Tiles, from a packed copy of b. */
    IN_PLACE,        /* Tiles, from b where it lies, because it is small or is read only once. */
    DOTS,            /* Dot products, for a few columns. */
    DOTS_TRANSPOSED, /* Dot products, for a few rows. */
#ifdef RO_CBLAS
    SYSTEM
#endif
} method;

typedef struct matmul_job {
    const ro_matmul_options *options;
    const ro_multiplier *multiplier;
    ro_dtype dtype;
    int64_t size; /* Of an element. */

    ro_product whole; /* The first of the batch. */
    ro_shape batch, a_batch, b_batch;

    method method;
    bool packs_a;
    int64_t slice, patch_rows, patch_columns;
    int64_t patches_down, patches_across, patches;

    char *slice_sums; /* Of each slice after the first, if the patches are slices. */
    int64_t sum_bytes;

    char *scratch;
    int64_t scratch_bytes, b_scratch_bytes; /* For each worker, and the part of that for b. */
    int64_t patches_per_turn;
    _Atomic int64_t next_patch;
} matmul_job;

static int64_t round_up(int64_t count, int64_t unit) {
    return ro_ceil_div(count, unit) * unit;
}

static ro_matrix transposed(ro_matrix matrix) {
    return (ro_matrix){matrix.data, matrix.column_stride, matrix.row_stride};
}

static ro_product transposed_product(const ro_product *p) {
    return (ro_product){transposed(p->b), transposed(p->a), transposed(p->c), p->columns,
                        p->depth,         p->rows,          p->accumulates};
}

/* The part of a matrix that starts at an element. */
static ro_matrix from(const matmul_job *job, ro_matrix matrix, int64_t row, int64_t column) {
    matrix.data += (row * matrix.row_stride + column * matrix.column_stride) * job->size;
    return matrix;
}

/* ---- One slice of a patch ------------------------------------------------------------------- */

static void multiply_by_dots(const matmul_job *job, ro_product slice, char *scratch) {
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
static void multiply_packing_a(const matmul_job *job, const ro_product *slice, int64_t panel_stride,
                               char *scratch) {
    ro_product strip = *slice;

    for (int64_t first = 0; first < slice->rows; first += PACKED_ROWS) {
        int64_t rows = ro_min(PACKED_ROWS, slice->rows - first);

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

static void multiply_packed(const matmul_job *job, ro_product slice, char *scratch) {
    int64_t width = job->multiplier->tile_columns;

    job->multiplier->pack(scratch, &slice.b, slice.depth, slice.columns);
    slice.b = (ro_matrix){scratch, width, 1};
    if (job->packs_a)
        multiply_packing_a(job, &slice, slice.depth * width, scratch + job->b_scratch_bytes);
    else
        job->multiplier->by_tiles(&slice, slice.depth * width);
}

/* Only a last, partial panel is packed, since reading it whole would run past the end of b. */
static void multiply_in_place(const matmul_job *job, ro_product slice, char *scratch) {
    int64_t width = job->multiplier->tile_columns, rest = slice.columns & (width - 1);

    slice.columns -= rest;
    job->multiplier->by_tiles(&slice, width);
    if (rest > 0) {
        slice.b = from(job, slice.b, 0, slice.columns);
        slice.c = from(job, slice.c, 0, slice.columns);
        slice.columns = rest;
        multiply_packed(job, slice, scratch);
    }
}

#ifdef RO_CBLAS
static bool suits_system(const matmul_job *job) {
    const ro_product *p = &job->whole;

    return ro_dtype_in(job->dtype, RO_FLOATS) &&
           ro_min(ro_min(p->rows, p->columns), p->depth) > 1 &&
           ro_max(ro_max(p->rows, p->columns), p->depth) <= INT32_MAX &&
           p->rows * p->columns >= THREAD_WORK / p->depth;
}

static void multiply_by_system(const matmul_job *job, const ro_product *p) {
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

static void multiply_slice(const matmul_job *job, const ro_product *slice, char *scratch) {
    switch (job->method) {
    case PACKED: multiply_packed(job, *slice, scratch); break;
    case IN_PLACE: multiply_in_place(job, *slice, scratch); break;
    case DOTS: multiply_by_dots(job, *slice, scratch); break;
    case DOTS_TRANSPOSED: multiply_by_dots(job, transposed_product(slice), scratch); break;
#ifdef RO_CBLAS
    case SYSTEM: multiply_by_system(job, slice); break;
#endif
    }
}

/* ---- Patches -------------------------------------------------------------------------------- */

/* Which of an operand's matrices goes into matrix `index` of the product. */
static int64_t broadcast_index(ro_shape batch, ro_shape own, int64_t index) {
    int64_t result = 0, stride = 1;

    for (int32_t back = 1; back <= own.rank && index > 0; back++) {
        int64_t dim = batch.dims[batch.rank - back];

        if (own.dims[own.rank - back] != 1) {
            result += index % dim * stride;
            stride *= dim;
        }
        index /= dim;
    }
    return result;
}

static void multiply_patch(const matmul_job *job, int64_t index, char *scratch) {
    int64_t column = index % job->patches_across * job->patch_columns;
    int64_t row = index / job->patches_across % job->patches_down * job->patch_rows;
    int64_t matrix = index / job->patches_across / job->patches_down, k = 0;
    ro_product p = job->whole;
    ro_matrix a = from(job, p.a, row, 0), b = from(job, p.b, 0, column);

    a.data += broadcast_index(job->batch, job->a_batch, matrix) * p.rows * p.depth * job->size;
    b.data += broadcast_index(job->batch, job->b_batch, matrix) * p.depth * p.columns * job->size;
    p.c = from(job, p.c, row, column);
    p.c.data += matrix * p.rows * p.columns * job->size;
    p.rows = ro_min(job->patch_rows, p.rows - row);
    p.columns = ro_min(job->patch_columns, p.columns - column);

    do { /* With no depth at all, one empty slice writes the zeros. */
        p.a = from(job, a, 0, k);
        p.b = from(job, b, k, 0);
        p.depth = ro_min(job->slice, job->whole.depth - k);
        p.accumulates = k > 0;
        multiply_slice(job, &p, scratch);
    } while ((k += job->slice) < job->whole.depth);
}

static void multiply_whole_slice(const matmul_job *job, int64_t index, char *scratch) {
    ro_product p = job->whole;
    int64_t k = index * job->slice;

    p.a = from(job, p.a, 0, k);
    p.b = from(job, p.b, k, 0);
    p.depth = ro_min(job->slice, p.depth - k);
    if (index > 0)
        p.c.data = job->slice_sums + (index - 1) * job->sum_bytes;
    multiply_slice(job, &p, scratch);
}

static void add_slice_sums(const matmul_job *job) {
    ro_loop *add = ro_loop_for(&ro_add_loops, job->dtype);
    char *total = job->whole.c.data;

    for (int64_t i = 0; i < job->patches - 1; i++)
        add((char *[]){total, total, job->slice_sums + i * job->sum_bytes},
            (int64_t[]){job->size, job->size, job->size}, job->whole.rows * job->whole.columns);
}

/* The pool's items are workers, each with its own scratch space. */
static void work(void *argument, int64_t worker, int64_t end_worker) {
    matmul_job *job = argument;
    char *scratch = job->scratch + worker * job->scratch_bytes;
    int64_t first;

    (void)end_worker;
    while ((first = atomic_fetch_add(&job->next_patch, job->patches_per_turn)) < job->patches) {
        for (int64_t i = first; i < ro_min(first + job->patches_per_turn, job->patches); i++)
            (job->sum_bytes ? multiply_whole_slice : multiply_patch)(job, i, scratch);
    }
}

/* ---- Planning ------------------------------------------------------------------------------- */

static ro_matrix matrix_in(const ro_tensor *tensor, bool transpose) {
    ro_matrix matrix = {tensor->data, tensor->shape.dims[tensor->shape.rank - 1], 1};
    return transpose ? transposed(matrix) : matrix;
}

static void describe(matmul_job *job, ro_tensor *product, const ro_tensor *a, const ro_tensor *b) {
    ro_product *whole = &job->whole;
    bool transpose_a = job->options->transpose_a;

    job->batch = ro_subshape(product->shape, 0, product->shape.rank - 2);
    job->a_batch = ro_subshape(a->shape, 0, a->shape.rank - 2);
    job->b_batch = ro_subshape(b->shape, 0, b->shape.rank - 2);
    *whole = (ro_product){
        .a = matrix_in(a, transpose_a),
        .b = matrix_in(b, job->options->transpose_b),
        .c = matrix_in(product, false),
        .rows = product->shape.dims[job->batch.rank],
        .depth = a->shape.dims[job->a_batch.rank + !transpose_a],
        .columns = product->shape.dims[job->batch.rank + 1],
    };

    /* A stack of matrices times one matrix is one tall product. */
    if (job->batch.rank > 0 && !transpose_a && ro_shape_size(job->b_batch) == 1) {
        whole->rows *= ro_shape_size(job->batch);
        job->batch = job->a_batch = job->b_batch = RO_SCALAR;
    }

    /* A column is laid out as a row is, so a transposed `a` can be read in its own order. */
    if (whole->columns == 1 && whole->a.column_stride != 1) {
        ro_shape a_batch = job->a_batch;

        *whole = transposed_product(whole);
        job->a_batch = job->b_batch;
        job->b_batch = a_batch;
    }
}

/* Chooses the method, the depth of a slice, and the largest patch. */
static void choose_method(matmul_job *job) {
    const ro_product *p = &job->whole;
    bool is_deep = p->depth >= 2 * job->multiplier->tile_columns;
    bool has_few_rows = p->rows <= THIN || (p->rows <= DOT_ROWS && p->depth >= SLICE_DEPTH);
    int64_t b_bytes = p->depth * p->columns * job->size;

    job->method = PACKED;
    job->slice = SLICE_DEPTH;
    job->patch_rows = PATCH_ROWS;
    job->patch_columns = PATCH_BYTES / job->size;

    if (is_deep && p->columns <= THIN && p->a.column_stride == 1) {
        job->method = DOTS;
        job->slice = DOT_DEPTH;
    } else if (is_deep && has_few_rows && p->b.row_stride == 1) {
        job->method = DOTS_TRANSPOSED;
        job->slice = DOT_DEPTH;
    } else if (p->b.column_stride == 1 && (b_bytes <= SMALL_BYTES || p->rows <= 2 * RO_TILE_ROWS)) {
        job->method = IN_PLACE;
        job->patch_columns = STREAM_BYTES / job->size;
        if (b_bytes > CACHED_BYTES)
            job->slice = ro_min(ro_max(SMALL_BYTES / job->size / p->columns,
                                       STREAM_DEPTH * ro_ceil_div(p->rows, RO_TILE_ROWS)),
                                job->slice);
    }

    job->packs_a = job->method == PACKED && p->a.column_stride != 1 && p->rows > PACKED_ROWS &&
                   p->columns > job->multiplier->tile_columns;

    /* Slices of even depth, with no sliver at the end. */
    if (p->depth > job->slice)
        job->slice =
            round_up(ro_ceil_div(p->depth, ro_ceil_div(p->depth, job->slice)), STREAM_DEPTH);
    else
        job->slice = ro_max(p->depth, 1);
}

static double count_work(const matmul_job *job) {
    const ro_product *p = &job->whole;

    /* A thin product waits for memory, so it counts as one that is a little thicker. */
    return (double)ro_shape_size(job->batch) * (double)(p->rows + THIN) *
           (double)(p->depth + THIN) * (double)(p->columns + THIN);
}

/* Each worker should get as many patches, and several if they are large, in case one is slow. */
static bool needs_more_patches(const matmul_job *job, int64_t patches, int64_t workers) {
    if (workers == 1 || patches >= 4 * workers)
        return false;
    return patches % workers != 0 || count_work(job) >= (double)(patches + workers) * PATCH_WORK;
}

/* Makes each slice a patch, if there are enough of them and their sums take little room. */
static bool cut_slices(matmul_job *job, int64_t workers) {
    const ro_product *p = &job->whole;
    if (workers == 1 || job->batch.rank > 0 || p->rows > job->patch_rows ||
        p->columns > job->patch_columns)
        return false;

    int64_t slices = ro_ceil_div(p->depth, job->slice);
    if (slices < workers || (slices < 4 * workers && slices % workers != 0) ||
        4 * p->rows * p->columns > job->slice * (p->rows + p->columns))
        return false;

    job->patch_columns = round_up(p->columns, job->multiplier->tile_columns);
    job->sum_bytes = round_up(p->rows * p->columns * job->size, CACHE_LINE);
    job->patches = slices;
    job->patches_per_turn = ro_ceil_div(slices, slices < 8 * workers ? workers : 4 * workers);
    return true;
}

static void cut_patches(matmul_job *job, int64_t workers) {
    const ro_product *p = &job->whole;
    int64_t matrices = ro_shape_size(job->batch), width = job->multiplier->tile_columns;
    int64_t down = ro_ceil_div(p->rows, job->patch_rows);
    int64_t across = ro_ceil_div(p->columns, job->patch_columns);

    while (needs_more_patches(job, matrices * down * across, workers)) {
        /* Cutting across the rows packs b again, so it must gain more. */
        if (p->columns / across >= 2 * width && 2 * p->columns / across >= p->rows / down)
            across++;
        else
            down++;
    }

    job->patch_rows = round_up(ro_ceil_div(p->rows, down), ROW_UNIT);
    job->patch_columns = round_up(ro_ceil_div(p->columns, across), width);
    job->patches_down = ro_ceil_div(p->rows, job->patch_rows);
    job->patches_across = ro_ceil_div(p->columns, job->patch_columns);
    job->patches = matrices * job->patches_down * job->patches_across;
    job->patches_per_turn = ro_max(job->patches / (8 * workers), 1);
}

static void size_scratch(matmul_job *job) {
    int64_t columns = job->method == PACKED     ? job->patch_columns
                      : job->method == IN_PLACE ? job->multiplier->tile_columns
                                                : DOT_ROWS;
    int64_t rows = job->packs_a ? PACKED_ROWS : 0;

    job->b_scratch_bytes = round_up(job->slice * columns * job->size, CACHE_LINE);
    job->scratch_bytes = job->b_scratch_bytes + round_up(job->slice * rows * job->size, CACHE_LINE);
}

static int64_t count_workers(const matmul_job *job, int32_t threads) {
    double work = count_work(job);
    return work >= (double)threads * THREAD_WORK ? threads : ro_max((int64_t)work / THREAD_WORK, 1);
}

static ro_status multiply(const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                          const ro_tensor *b, int32_t threads) {
    static const ro_multiplier_table *const tables[RO_ISA_COUNT] = RO_EACH_ISA(ro_multiplier_table);
    matmul_job job = {
        .options = options,
        .multiplier = tables[ro_active_isa]->by_dtype[product->dtype],
        .dtype = product->dtype,
        .size = ro_sizeof(product->dtype),
    };

    describe(&job, product, a, b);
#ifdef RO_CBLAS
    if (suits_system(&job)) { /* It takes whole matrices, and has threads of its own. */
        job.method = SYSTEM;
        job.slice = job.patch_rows = job.patch_columns = INT32_MAX;
        job.patches_down = job.patches_across = 1;
        for (int64_t matrix = 0; matrix < ro_shape_size(job.batch); matrix++)
            multiply_patch(&job, matrix, NULL);
        return RO_OK;
    }
#endif

    int64_t workers = count_workers(&job, ro_min(threads, RO_MAX_THREADS));
    choose_method(&job);
    if (!cut_slices(&job, workers))
        cut_patches(&job, workers);
    size_scratch(&job);
    workers = ro_min(workers, job.patches);

    char on_stack[4096];
    size_t bytes = workers * job.scratch_bytes + (job.patches - 1) * job.sum_bytes + CACHE_LINE;
    char *block = bytes <= sizeof on_stack ? on_stack : ro_buffer_alloc(bytes);
    if (!block)
        return ro_failure();

    job.scratch = block + (-(uintptr_t)block & (CACHE_LINE - 1));
    job.slice_sums = job.scratch + workers * job.scratch_bytes;
    ro_parallel_for(threads, workers, 1, work, &job);
    if (job.sum_bytes)
        add_slice_sums(&job);

    if (block != on_stack)
        ro_buffer_free(block, bytes);
    return RO_OK;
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
        return multiply(options, product, a, b, threads);

    ro_tensor *left = ro_converted(a, dtype, threads);
    ro_tensor *right = left ? ro_converted(b, dtype, threads) : NULL;
    ro_tensor *sums = right ? ro_stand_in(product, dtype) : NULL;
    ro_status status = sums ? multiply(options, sums, left, right, threads) : ro_failure();

    ro_unref(left);
    ro_unref(right);
    return ro_hand_back(status, product, sums, threads);
}
