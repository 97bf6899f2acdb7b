/* Matrix products. */
#ifndef RO_KERNELS_MATMUL_H
#define RO_KERNELS_MATMUL_H

#include "kernels/epilogue.h"

typedef struct ro_matmul_options {
    bool transpose_a, transpose_b;
    ro_epilogue *epilogue; /* Or NULL. */
} ro_matmul_options;

/*
 * Multiplies the matrices in the last two dimensions, and broadcasts the others. The shapes must be
 * checked, and the product must not be empty. The three dtypes may differ: floats narrower than
 * float32 are summed in float32, and integers wrap around.
 */
ro_status ro_matmul(const ro_matmul_options *options, ro_tensor *product, const ro_tensor *a,
                    const ro_tensor *b, int32_t threads);

#endif
