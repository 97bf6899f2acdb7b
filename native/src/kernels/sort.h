/* Sorting numbers, where nobody asks where they came from. The order is that of order.h. */
#ifndef RO_KERNELS_SORT_H
#define RO_KERNELS_SORT_H

#include "core/tensor.h"

/* Sorts each row, of 1 to INT32_MAX elements. Equal ones, such as 0 and -0, keep their order. */
ro_status ro_sort(ro_tensor *output, const ro_tensor *input, bool descending, int32_t threads);

#endif
