/* The second operand of a product, packed once for as long as it stays the same. */
#ifndef RO_KERNELS_PANELS_H
#define RO_KERNELS_PANELS_H

#include "kernels/hot/matmul.h"

/* The panels of a product's whole b, which is all of `tensor`; or NULL if that is not settled. */
const char *ro_kept_panels(const ro_tensor *tensor, const ro_product *whole, int32_t threads);

/*
 * Points a slice at the part of the kept panels of `whole` that starts at row `k` and `column`, and
 * gives their stride. Its depth and its columns must be set.
 */
int64_t ro_use_panels(ro_product *slice, const char *panels, const ro_product *whole,
                      ro_dtype dtype, int64_t k, int64_t column);

#endif
