#include "kernels/region.h"

#include "core/pool.h"
#include "core/text.h"
#include "kernels/move.h"
#include "kernels/walk.h"

void ro_region_init(ro_region *region, ro_shape shape) {
    ro_dims_set(&region->shape, shape);
    ro_shape_strides(shape, region->strides);
    region->offset = 0;
}

ro_status ro_wrap_index(int64_t *index, int64_t dim, int32_t axis) {
    if (*index < -dim || *index >= dim)
        return ro_invalid("the index %" PRId64 " is out of bounds for dimension %d, whose size is "
                          "%" PRId64,
                          *index, axis, dim);
    if (*index < 0)
        *index += dim;
    return RO_OK;
}

ro_status ro_region_init_row(ro_region *region, ro_shape shape, int64_t row) {
    if (shape.rank == 0)
        return ro_invalid("a scalar has no dimension to index");
    RO_TRY(ro_wrap_index(&row, shape.dims[0], 0));

    ro_region_init(region, ro_subshape(shape, 1, shape.rank));
    region->offset = row * ro_shape_size(ro_shape_of(&region->shape));
    return RO_OK;
}

ro_status ro_region_accepts(const ro_region *region, ro_shape value) {
    ro_shape shape = ro_shape_of(&region->shape), rest = value;

    while (rest.rank > 0 && rest.rank > shape.rank && ro_dim_compatible(rest.dims[0], 1))
        rest = ro_subshape(rest, 1, rest.rank);

    if (!ro_shape_broadcasts_to(rest, shape))
        return ro_invalid("value must broadcast to the slice's shape %s, but its shape is %s",
                          ro_shape_text(shape), ro_shape_text(value));
    return RO_OK;
}

/* The region's size if its elements are adjacent and in order, and otherwise -1. */
static int64_t run_length(const ro_region *region) {
    int64_t size = 1;

    for (int32_t axis = region->shape.rank - 1; axis >= 0; axis--) {
        if (region->shape.dims[axis] != 1 && region->strides[axis] != size)
            return -1;
        size *= region->shape.dims[axis];
    }
    return size;
}

ro_tensor *ro_region_read(const ro_region *region, const ro_tensor *array, int32_t threads) {
    ro_shape shape = ro_shape_of(&region->shape);
    int64_t length = run_length(region);

    if (length == array->size)
        return ro_tensor_view(array, shape);

    ro_tensor *result = ro_tensor_alloc(array->dtype, shape);
    if (!result || result->size == 0)
        return result;

    const char *first = (const char *)array->data + region->offset * ro_sizeof(array->dtype);
    if (length > 0) {
        ro_parallel_copy(threads, result->data, first, ro_tensor_bytes(result));
        ro_count_objects(result);
        return result;
    }

    int64_t strides[RO_MAX_RANK];
    ro_shape_strides(shape, strides);
    ro_copy_strided(array->dtype, shape, result->data, strides, first, region->strides, threads);
    return result;
}

ro_status ro_read_row(const ro_tensor *array, int64_t row, int32_t threads, ro_tensor **value) {
    ro_region region;

    if (!ro_dtype_in(array->dtype, RO_DATA))
        return ro_invalid("expected numbers, booleans or strings, but got %s",
                          ro_dtype_name(array->dtype));
    RO_TRY(ro_region_init_row(&region, array->shape, row));

    *value = ro_region_read(&region, array, threads);
    return *value ? RO_OK : ro_failure();
}

void ro_region_update(const ro_region *region, void *array, ro_loop *loop, const ro_tensor *value,
                      int32_t threads) {
    ro_shape shape = ro_shape_of(&region->shape);
    int64_t size = ro_sizeof(value->dtype), count = ro_shape_size(shape);

    if (count == 0)
        return;

    char *first = (char *)array + region->offset * size;
    if (count == value->size && count * size < RO_GRAIN_BYTES && run_length(region) == count) {
        loop((char *[]){first, first, value->data}, (const int64_t[]){size, size, size}, count);
        return;
    }

    ro_walk walk;
    ro_walk_begin(&walk, shape);
    ro_walk_add(&walk, first, value->dtype, region->strides);
    ro_walk_add(&walk, first, value->dtype, region->strides);
    ro_walk_add_tensor(&walk, value);
    ro_walk_run(&walk, loop, threads);
}
