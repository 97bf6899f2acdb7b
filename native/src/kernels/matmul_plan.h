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

    const char *panels; /* All of b, if it is kept packed. */
    const ro_epilogue *epilogue;

    char *slice_sums; /* Of each slice after the first, if the patches are slices. */
    int64_t sum_bytes;

    char *scratch;
    int64_t scratch_bytes, b_scratch_bytes; /* For each worker, and the part of that for b. */
    int32_t workers;
} ro_matmul_job;

/* For bfloat16 it multiplies pairs, and is NULL unless the CPU can. */
const ro_multiplier *ro_multiplier_for(ro_dtype dtype);

/* The depth of even slices of about `most`, in whole units. The last is no less than `least`. */
int64_t ro_even_slice(int64_t depth, int64_t most, int64_t unit, int64_t least);

static inline ro_matrix ro_transposed(ro_matrix matrix) {
    return (ro_matrix){matrix.data, matrix.column_stride, matrix.row_stride};
}

static inline ro_product ro_transposed_product(const ro_product *p) {
    return (ro_product){
        .a = ro_transposed(p->b),
        .b = ro_transposed(p->a),
        .c = ro_transposed(p->c),
        .rows = p->columns,
        .depth = p->depth,
        .columns = p->rows,
        .accumulates = p->accumulates,
    };
}

/* Starts a job. The elements of all three tensors have the size that the multiplier's have. */
void ro_matmul_describe(ro_matmul_job *job, const ro_multiplier *multiplier,
                        const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                        const ro_tensor *b);

/* Decides all but where the scratch space is. */
void ro_matmul_plan(ro_matmul_job *job, const ro_tensor *b, int32_t threads);

#endif
