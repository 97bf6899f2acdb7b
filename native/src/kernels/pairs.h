/*
 * Some CPUs multiply two *pairs* of bfloat16 and add both products to a float32 in one step. If the
 * pairs are neighbours along the inner dimension, a product of bfloat16 is one of half the depth
 * whose elements have 32 bits. Such a tensor claims to be float32, but only moves as that.
 */
#ifndef RO_KERNELS_PAIRS_H
#define RO_KERNELS_PAIRS_H

#include "core/tensor.h"

typedef struct ro_pairs {
    ro_tensor view;
    ro_dims shape;
    ro_tensor *owned; /* For the caller to drop, or NULL. */
} ro_pairs;

/* Pairs the elements of a tensor along its last axis or the one before. A zero fills an odd one. */
ro_status ro_pair(ro_pairs *pairs, const ro_tensor *tensor, bool along_last, int32_t threads);

#endif
