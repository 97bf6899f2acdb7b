/*
 * Reductions. Each `output` already has the right size, under any shape. The order in which
 * elements are combined depends on the shape and the instruction set, and never on the threads.
 */
#ifndef RO_KERNELS_REDUCE_H
#define RO_KERNELS_REDUCE_H

#include "core/tensor.h"

/* A NaN wins max and min. For bools, max is "any" and min is "all". */
typedef enum ro_fold { RO_FOLD_SUM, RO_FOLD_PROD, RO_FOLD_MAX, RO_FOLD_MIN, RO_FOLD_COUNT } ro_fold;

/* Folds the axes whose bits are set. The 16-bit floats are folded as float32. */
ro_status ro_reduce(ro_fold fold, ro_tensor *output, const ro_tensor *input, uint32_t axes,
                    int32_t threads);

/* Folds each row of a matrix that is in the cache, giving results in its working dtype. */
void ro_fold_rows(ro_fold fold, ro_dtype dtype, void *results, const void *matrix, int64_t rows,
                  int64_t columns);

ro_status ro_sum_of_squares(const ro_tensor *input, int32_t threads, double *sum);

/* Integers are summed in 64 bits, and the quotient is truncated. */
ro_status ro_reduce_mean(ro_tensor *output, const ro_tensor *input, uint32_t axes, int32_t threads);

/*
 * The place of the first greatest or least element along an axis that is not empty, in any integer
 * dtype. NaNs are passed over.
 */
ro_status ro_find_extremes(bool greatest, ro_tensor *output, const ro_tensor *input, int32_t axis,
                           int32_t threads);

#endif
