/*
 * Sorting, searching and finding repeats, for plain dtypes. They share one order, in which -0
 * equals 0 and NaN is the greatest of all. Indices may have any signed dtype that can hold them.
 */
#ifndef RO_KERNELS_ORDER_H
#define RO_KERNELS_ORDER_H

#include "core/tensor.h"

static inline int32_t ro_bit_length(uint64_t x) {
    return x ? 64 - __builtin_clzll(x) : 0;
}

/*
 * Fills each row of the outputs, which are not empty, with the greatest elements of the input's
 * row in falling order. Equal ones keep their order.
 */
ro_status ro_top_k(ro_tensor *values, ro_tensor *indices, const ro_tensor *input, int32_t threads);

/*
 * For each of a matrix of values, counts the elements in its row of `sorted` that are less than
 * it, or with `past_equal`, not greater.
 */
void ro_search_sorted(ro_tensor *counts, const ro_tensor *sorted, const ro_tensor *values,
                      bool past_equal, int32_t threads);

/* Numbers the distinct elements as they first come, and counts them. No NaN equals another. */
ro_status ro_number_distinct(ro_tensor *numbers, const ro_tensor *input, int64_t *count);

/* From that numbering, gives each distinct element and, unless NULL, how often it comes. */
void ro_collect_distinct(ro_tensor *values, ro_tensor *counts, const ro_tensor *input,
                         const ro_tensor *numbers);

#endif
