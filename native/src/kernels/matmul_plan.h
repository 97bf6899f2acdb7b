/*
 * A product is cut into patches, which threads take in turn. A patch is summed up in slices of the
 * inner dimension. The method and the slices depend on the shapes alone, and patches hold whole
 * tiles, so an element gets the same bits wherever the cuts fall.
 *
 * Where the result is small beside the operands, threads take whole slices instead. Their sums are
 * added in order afterwards, so that too gives the same bits.
 */
#ifndef RO_KERNELS_MATMUL_PLAN_H
#define RO_KERNELS_MATMUL_PLAN_H

#include "kernels/hot/matmul.h"
#include "kernels/matmul.h"

/* The rows of a transposed `a` that are copied at once, and the alignment of scratch space. */
enum { RO_PACKED_ROWS = 48, RO_SCRATCH_ALIGNMENT = 64 };

typedef enum ro_matmul_method {
    RO_BY_PACKING, /* Tiles, from a packed copy of b. */
    RO_IN_PLACE,   /* Tiles, from b where it lies, because it is small or is read only once. */
    RO_BY_DOTS,    /* Dot products, for a few columns. */
    RO_BY_TRANSPOSED_DOTS, /* Dot products, for a few rows. */
    RO_BY_SYSTEM           /* The system's CBLAS. */
} ro_matmul_method;

typedef struct ro_matmul_job {
    const ro_matmul_options *options;
    const ro_multiplier *multiplier;
    ro_dtype dtype;
    int64_t size; /* Of an element. */

    ro_product whole; /* The first of the batch. */
    ro_shape batch, a_batch, b_batch;

    ro_matmul_method method;
    bool packs_a, patches_are_slices;
    int64_t slice, patch_rows, patch_columns;
    int64_t patches_down, patches_across, patches;

    char *slice_sums; /* Of each slice after the first, if the patches are slices. */
    int64_t sum_bytes;

    char *scratch;
    int64_t scratch_bytes, b_scratch_bytes; /* For each worker, and the part of that for b. */
    int64_t patches_per_turn;
    _Atomic int64_t next_patch;
} ro_matmul_job;

const ro_multiplier *ro_multiplier_for(ro_dtype dtype);

static inline int64_t ro_round_up(int64_t count, int64_t unit) {
    return ro_ceil_div(count, unit) * unit;
}

static inline ro_matrix ro_transposed(ro_matrix matrix) {
    return (ro_matrix){matrix.data, matrix.column_stride, matrix.row_stride};
}

static inline ro_product ro_transposed_product(const ro_product *p) {
    return (ro_product){ro_transposed(p->b),
                        ro_transposed(p->a),
                        ro_transposed(p->c),
                        p->columns,
                        p->depth,
                        p->rows,
                        p->accumulates};
}

/* Starts a job. The tensors have one dtype, which has a multiplier. */
void ro_matmul_describe(ro_matmul_job *job, const ro_matmul_options *options, ro_tensor *product,
                        const ro_tensor *a, const ro_tensor *b);

/* Decides all but where the scratch space is, and gives the number of workers. */
int64_t ro_matmul_plan(ro_matmul_job *job, int32_t threads);

#endif
