/* Moving plain elements or strings in bulk. What is written never overlaps what is read. */
#ifndef RO_KERNELS_MOVE_H
#define RO_KERNELS_MOVE_H

#include "core/tensor.h"

/* Sets every element of a tensor to the one at `value`, or to zero if that is NULL. */
void ro_fill(ro_tensor *tensor, const void *value, int32_t threads);

/*
 * Copies between two strided arrays of one shape. Strides are in elements, and the source's may be
 * zero or negative. Unlike a plain walk, it stays fast when runs are short or the axes are
 * permuted.
 */
void ro_copy_strided(ro_dtype dtype, ro_shape shape, void *to, const int64_t *to_strides,
                     const void *from, const int64_t *from_strides, int32_t threads);

/*
 * Seen as matrices of `rows` rows, the pieces lie side by side in `whole`, which is not empty.
 * What they write must be new.
 */
void ro_join(ro_tensor *whole, ro_tensor *const *pieces, int32_t count, int64_t rows,
             int32_t threads);
void ro_cut(const ro_tensor *whole, ro_tensor *const *pieces, int32_t count, int64_t rows,
            int32_t threads);

#endif
