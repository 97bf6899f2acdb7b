/* TensorFlow's encoding of `x[key]`: three vectors with an entry for each item, and five masks. */
#ifndef RO_OPS_SLICING_H
#define RO_OPS_SLICING_H

#include "kernels/region.h"
#include "ops/run.h"

#define RO_SLICE_MASK_ATTRS                                                                        \
    "begin_mask: int = 0; end_mask: int = 0; ellipsis_mask: int = 0; new_axis_mask: int = 0; "     \
    "shrink_axis_mask: int = 0"

enum { RO_SLICE_BOUNDS = 3, RO_SLICE_MASKS = 5 };

/*
 * The part of `whole` that a key selects. `bounds` are begin, end and strides, which may be
 * symbols, and `masks` are in the order above.
 */
ro_status ro_slice_region(const ro_region *whole, ro_tensor *const *bounds, const ro_attr *masks,
                          ro_region *part);

#endif
