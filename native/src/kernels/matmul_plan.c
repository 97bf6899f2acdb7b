#include "kernels/matmul_plan.h"

#include "core/pool.h"
#include "kernels/panels.h"

enum {
    SLICE_DEPTH = 256,      /* A tile's rows of a stay in the first cache, */
    PATCH_BYTES = 1024,     /* and a slice of b with rows this long stays in the second. */
    PATCH_ROWS = 768,       /* Enough to make the packing of b cheap. */
    ROW_UNIT = 12,          /* Whole tiles, and whole groups of dot products. */
    STREAM_DEPTH = 8,       /* The rows of b that can be read side by side at full speed, */
    STREAM_BYTES = 8 << 10, /* and how far. */
    DOT_DEPTH = 2048,
    THIN = 4,               /* The most rows or columns that count as a few vectors. */
    DOT_ROWS = 12,          /* The most rows for which long dot products beat transposing b. */
    SMALL_BYTES = 16 << 10, /* An operand of this size is in cache however it is read. */
    CACHED_BYTES = 8 << 20, /* A larger one has to come from memory, as a stream. */
    THREAD_WORK = 1 << 18,  /* The multiplications that pay for another thread. */
    PATCH_WORK = 1 << 24    /* And those that pay for packing b again. */
};

const ro_multiplier *ro_multiplier_for(ro_dtype dtype) {
    static const ro_multiplier_table *const tables[RO_ISA_COUNT] = RO_EACH_ISA(ro_multiplier_table);

    if (dtype == RO_BFLOAT16)
        return ro_multiplies_bfloat16() ? tables[ro_active_isa]->of_pairs : NULL;
    return tables[ro_active_isa]->by_dtype[dtype];
}

int64_t ro_even_slice(int64_t depth, int64_t most, int64_t unit, int64_t least) {
    if (depth <= most)
        return ro_max(depth, 1);

    int64_t slice = ro_round_up(ro_ceil_div(depth, ro_ceil_div(depth, most)), unit);
    while (depth % slice != 0 && depth % slice < least)
        slice += unit;
    return slice;
}

static ro_matrix matrix_in(const ro_tensor *tensor, bool transpose) {
    ro_matrix matrix = {tensor->data, tensor->shape.dims[tensor->shape.rank - 1], 1};
    return transpose ? ro_transposed(matrix) : matrix;
}

void ro_matmul_describe(ro_matmul_job *job, const ro_multiplier *multiplier,
                        const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                        const ro_tensor *b) {
    ro_product *whole = &job->whole;
    bool transpose_a = options->transpose_a;

    *job = (ro_matmul_job){
        .options = options,
        .multiplier = multiplier,
        .dtype = product->dtype,
        .size = ro_sizeof(product->dtype),
    };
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

        *whole = ro_transposed_product(whole);
        job->a_batch = job->b_batch;
        job->b_batch = a_batch;
    }
}

/* Chooses the method, the depth of a slice, and the largest patch. */
static void choose_method(ro_matmul_job *job) {
    const ro_product *p = &job->whole;
    bool is_deep = p->depth >= 2 * job->multiplier->tile_columns;
    bool has_few_rows = p->rows <= THIN || (p->rows <= DOT_ROWS && p->depth >= SLICE_DEPTH);
    int64_t b_bytes = p->depth * p->columns * job->size;

    job->method = RO_BY_PACKING;
    job->slice = SLICE_DEPTH;
    job->patch_rows = PATCH_ROWS;
    job->patch_columns = PATCH_BYTES / job->size;

    if (is_deep && p->columns <= THIN && p->a.column_stride == 1) {
        job->method = RO_BY_DOTS;
        job->slice = DOT_DEPTH;
    } else if (is_deep && has_few_rows && p->b.row_stride == 1) {
        job->method = RO_BY_TRANSPOSED_DOTS;
        job->slice = DOT_DEPTH;
    } else if (p->b.column_stride == 1 && (b_bytes <= SMALL_BYTES || p->rows <= 2 * RO_TILE_ROWS)) {
        job->method = RO_IN_PLACE;
        job->patch_columns = STREAM_BYTES / job->size;
        if (b_bytes > CACHED_BYTES)
            job->slice = ro_min(ro_max(SMALL_BYTES / job->size / p->columns,
                                       STREAM_DEPTH * ro_ceil_div(p->rows, RO_TILE_ROWS)),
                                job->slice);
    }

    job->packs_a = job->method == RO_BY_PACKING && p->a.column_stride != 1 &&
                   p->rows > RO_PACKED_ROWS && p->columns > job->multiplier->tile_columns;

    job->slice = ro_even_slice(p->depth, job->slice, STREAM_DEPTH,
                               job->slice == DOT_DEPTH ? job->multiplier->tile_columns : 0);
}

/* Whether tiles should read a kept copy of all of b. It changes no sum. */
static bool suits_panels(const ro_matmul_job *job, const ro_tensor *b) {
    const ro_product *p = &job->whole;

    return p->b.data == b->data && p->a.data != b->data && ro_shape_size(job->b_batch) == 1 &&
           (job->method == RO_BY_PACKING ||
            (job->method == RO_IN_PLACE && ro_tensor_bytes(b) <= CACHED_BYTES));
}

static double count_work(const ro_matmul_job *job) {
    const ro_product *p = &job->whole;

    /* A thin product waits for memory, so it counts as one that is a little thicker. */
    return (double)ro_shape_size(job->batch) * (double)(p->rows + THIN) *
           (double)(p->depth + THIN) * (double)(p->columns + THIN);
}

/* Each worker should get as many patches, and several if they are large, in case one is slow. */
static bool needs_more_patches(const ro_matmul_job *job, int64_t patches, int64_t workers) {
    if (workers == 1 || patches >= 4 * workers)
        return false;
    return patches % workers != 0 || count_work(job) >= (double)(patches + workers) * PATCH_WORK;
}

/* Makes each slice a patch, if there are enough of them and their sums take little room. */
static bool cut_slices(ro_matmul_job *job, int64_t workers) {
    const ro_product *p = &job->whole;
    if (workers == 1 || job->batch.rank > 0 || p->rows > job->patch_rows ||
        p->columns > job->patch_columns)
        return false;

    int64_t slices = ro_ceil_div(p->depth, job->slice);
    if (slices < workers || (slices < 4 * workers && slices % workers != 0) ||
        4 * p->rows * p->columns > job->slice * (p->rows + p->columns))
        return false;

    job->patch_columns = ro_round_up(p->columns, job->multiplier->tile_columns);
    job->sum_bytes = ro_round_up(p->rows * p->columns * job->size, RO_SCRATCH_ALIGNMENT);
    job->patches = slices;
    job->patches_are_slices = true;
    return true;
}

static void cut_patches(ro_matmul_job *job, int64_t workers) {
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

    job->patch_rows = ro_round_up(ro_ceil_div(p->rows, down), ROW_UNIT);
    job->patch_columns = ro_round_up(ro_ceil_div(p->columns, across), width);
    job->patches_down = ro_ceil_div(p->rows, job->patch_rows);
    job->patches_across = ro_ceil_div(p->columns, job->patch_columns);
    job->patches = matrices * job->patches_down * job->patches_across;
}

static void size_scratch(ro_matmul_job *job) {
    int64_t columns = job->panels                    ? 0
                      : job->method == RO_BY_PACKING ? job->patch_columns
                      : job->method == RO_IN_PLACE   ? job->multiplier->tile_columns
                                                     : DOT_ROWS;
    int64_t rows = job->packs_a ? RO_PACKED_ROWS : 0;

    job->b_scratch_bytes = ro_round_up(job->slice * columns * job->size, RO_SCRATCH_ALIGNMENT);
    job->scratch_bytes =
        job->b_scratch_bytes + ro_round_up(job->slice * rows * job->size, RO_SCRATCH_ALIGNMENT);
}

static int64_t count_workers(const ro_matmul_job *job, int32_t threads) {
    double work = count_work(job);
    return work >= (double)threads * THREAD_WORK ? threads : ro_max((int64_t)work / THREAD_WORK, 1);
}

void ro_matmul_plan(ro_matmul_job *job, const ro_tensor *b, int32_t threads) {
    int64_t workers = count_workers(job, ro_min(threads, RO_MAX_THREADS));

    choose_method(job);
    if (suits_panels(job, b))
        job->panels = ro_kept_panels(b, &job->whole, threads);
    if (!cut_slices(job, workers))
        cut_patches(job, workers);
    size_scratch(job);
    job->workers = (int32_t)ro_min(workers, job->patches);
}
