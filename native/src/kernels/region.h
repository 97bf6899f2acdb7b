/*
 * A region is the part of an array that slicing selects. Slicing a region gives another, so slices
 * of slices need nothing more. While a graph is built, only its shape has a meaning.
 */
#ifndef RO_KERNELS_REGION_H
#define RO_KERNELS_REGION_H

#include "core/tensor.h"
#include "kernels/loop.h"

typedef struct ro_region {
    ro_dims shape;
    int64_t offset, strides[RO_MAX_RANK]; /* In elements. */
} ro_region;

/* All of an array. */
void ro_region_init(ro_region *region, ro_shape shape);

/* One row of an array. A negative one counts from the end. */
ro_status ro_region_init_row(ro_region *region, ro_shape shape, int64_t row);

/* Turns an index in [-dim, dim) along an axis into one in [0, dim). */
ro_status ro_wrap_index(int64_t *index, int64_t dim, int32_t axis);

/* Refuses a value that cannot be broadcast to the region. Spare leading 1s do no harm. */
ro_status ro_region_accepts(const ro_region *region, ro_shape value);

/* A tensor of the region's elements. It shares the array's buffer only if it is all of it. */
ro_tensor *ro_region_read(const ro_region *region, const ro_tensor *array, int32_t threads);

/* The same for one row of an array. */
ro_status ro_read_row(const ro_tensor *array, int64_t row, int32_t threads, ro_tensor **value);

/* Updates the region with a value that it accepts. `loop` is what ro_update_loop gave for it. */
void ro_region_update(const ro_region *region, void *array, ro_loop *loop, const ro_tensor *value,
                      int32_t threads);

#endif
