/* Matrix products. */
#ifndef RO_KERNELS_MATMUL_H
#define RO_KERNELS_MATMUL_H

#include "core/tensor.h"

/* A finished rectangle of a product. */
typedef struct ro_patch {
    void *data;
    ro_dtype dtype; /* What the sums were done in: float32, float64, int32 or int64. */
    int64_t rows, columns;
    int64_t stride;       /* From row to row, in elements. */
    int64_t first_column; /* Its place in the product. */
} ro_patch;

typedef struct ro_matmul_options {
    bool transpose_a, transpose_b;

    /*
     * If set, it may change each patch while that is still in cache, as a bias or an activation
     * would. Patches cover the product once, and any thread may bring one.
     */
    void (*epilogue)(const void *argument, const ro_patch *patch);
    const void *argument;
} ro_matmul_options;

/*
 * Multiplies the matrices in the last two dimensions, and broadcasts the others. The shapes must be
 * checked, and the product must not be empty. The three dtypes may differ: floats narrower than
 * float32 are summed in float32, and integers wrap around.
 */
ro_status ro_matmul(const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                    const ro_tensor *b, int32_t threads);

#endif
