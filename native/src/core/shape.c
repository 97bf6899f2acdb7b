#include "core/shape.h"

#include <stdio.h>
#include <string.h>

/* With this many elements at most, a size in bytes fits in 63 bits too. */
#define MAX_ELEMENTS (INT64_MAX / 16)

bool ro_shape_compatible(ro_shape a, ro_shape b) {
    if (a.rank == RO_UNKNOWN || b.rank == RO_UNKNOWN)
        return true;
    if (a.rank != b.rank)
        return false;

    for (int32_t i = 0; i < a.rank; i++) {
        if (!ro_dim_compatible(a.dims[i], b.dims[i]))
            return false;
    }
    return true;
}

bool ro_shape_known(ro_shape shape) {
    for (int32_t i = 0; i < shape.rank; i++) {
        if (shape.dims[i] == RO_UNKNOWN)
            return false;
    }
    return shape.rank != RO_UNKNOWN;
}

static ro_status check_rank(int64_t rank) {
    if (rank < RO_UNKNOWN || rank > RO_MAX_RANK)
        return ro_invalid("a shape has at most %d dimensions, but this one has %" PRId64,
                          RO_MAX_RANK, rank);
    return RO_OK;
}

ro_status ro_shape_check(ro_shape shape) {
    RO_TRY(check_rank(shape.rank));
    if (shape.rank > 0 && !shape.dims)
        return ro_invalid("a shape of rank %d needs its dimensions, but they are NULL", shape.rank);

    int64_t product = 1;
    for (int32_t i = 0; i < shape.rank; i++) {
        int64_t dim = shape.dims[i];
        if (dim < RO_UNKNOWN)
            return ro_invalid("the shape %s has a negative dimension", ro_shape_text(shape));
        if (dim > 0 && (__builtin_mul_overflow(product, dim, &product) || product > MAX_ELEMENTS))
            return ro_invalid("the shape %s is too large: its size overflows 63 bits",
                              ro_shape_text(shape));
    }
    return RO_OK;
}

int64_t ro_shape_size(ro_shape shape) {
    int64_t size = 1;

    for (int32_t i = 0; i < shape.rank; i++) {
        if (shape.dims[i] == RO_UNKNOWN)
            return RO_UNKNOWN;
        size *= shape.dims[i];
    }
    return shape.rank == RO_UNKNOWN ? RO_UNKNOWN : size;
}

void ro_shape_strides(ro_shape shape, int64_t *strides) {
    int64_t stride = 1;

    for (int32_t i = shape.rank - 1; i >= 0; i--) {
        strides[i] = stride;
        stride *= shape.dims[i];
    }
}

void ro_dims_set(ro_dims *dims, ro_shape shape) {
    dims->rank = shape.rank;
    for (int32_t i = 0; i < shape.rank; i++)
        dims->dims[i] = shape.dims[i];
}

ro_status ro_dims_unknown(ro_dims *dims, int64_t rank) {
    RO_TRY(check_rank(rank));

    dims->rank = (int32_t)rank;
    for (int32_t i = 0; i < rank; i++)
        dims->dims[i] = RO_UNKNOWN;
    return RO_OK;
}

ro_status ro_dims_push(ro_dims *dims, int64_t dim) {
    return ro_dims_extend(dims, RO_VECTOR(dim));
}

ro_status ro_dims_extend(ro_dims *dims, ro_shape tail) {
    if (dims->rank == RO_UNKNOWN || tail.rank == RO_UNKNOWN) {
        dims->rank = RO_UNKNOWN;
        return RO_OK;
    }

    RO_TRY(check_rank(dims->rank + tail.rank));
    for (int32_t i = 0; i < tail.rank; i++)
        dims->dims[dims->rank++] = tail.dims[i];
    return RO_OK;
}

ro_status ro_dims_insert(ro_dims *dims, int64_t axis, int64_t dim) {
    int32_t place;

    if (dims->rank == RO_UNKNOWN)
        return RO_OK;

    RO_TRY(check_rank(dims->rank + 1));
    RO_TRY(ro_axis("axis", axis, dims->rank + 1, &place));
    for (int32_t i = dims->rank++; i > place; i--)
        dims->dims[i] = dims->dims[i - 1];
    dims->dims[place] = dim;
    return RO_OK;
}

bool ro_dims_merge(ro_dims *dims, ro_shape shape) {
    if (!ro_shape_compatible(ro_shape_of(dims), shape))
        return false;
    if (dims->rank == RO_UNKNOWN)
        ro_dims_set(dims, shape);

    for (int32_t i = 0; i < shape.rank; i++)
        dims->dims[i] = ro_max(dims->dims[i], shape.dims[i]);
    return true;
}

void ro_dims_relax(ro_dims *dims, ro_shape shape) {
    if (dims->rank != shape.rank)
        dims->rank = RO_UNKNOWN;

    for (int32_t i = 0; i < dims->rank; i++) {
        if (dims->dims[i] != shape.dims[i])
            dims->dims[i] = RO_UNKNOWN;
    }
}

/* Dimension `back` counted from the end, where 1 is the last. Missing ones are 1. */
static int64_t trailing_dim(ro_shape shape, int32_t back) {
    return back <= shape.rank ? shape.dims[shape.rank - back] : 1;
}

ro_status ro_dims_broadcast(ro_dims *result, ro_shape a, ro_shape b) {
    if (a.rank == RO_UNKNOWN || b.rank == RO_UNKNOWN) {
        result->rank = RO_UNKNOWN;
        return RO_OK;
    }

    int32_t rank = a.rank > b.rank ? a.rank : b.rank;
    for (int32_t back = 1; back <= rank; back++) {
        int64_t x = trailing_dim(a, back), y = trailing_dim(b, back);
        if (x != 1 && y != 1 && !ro_dim_compatible(x, y))
            return ro_invalid("the shapes %s and %s cannot be broadcast together", ro_shape_text(a),
                              ro_shape_text(b));
        result->dims[rank - back] = x == 1 ? y : y == 1 ? x : ro_max(x, y);
    }
    result->rank = rank;
    return RO_OK;
}

bool ro_shape_broadcasts_to(ro_shape from, ro_shape to) {
    if (from.rank == RO_UNKNOWN || to.rank == RO_UNKNOWN)
        return true;

    for (int32_t back = 1; back <= from.rank; back++) {
        int64_t dim = trailing_dim(from, back);
        if (dim != 1 && !ro_dim_compatible(dim, trailing_dim(to, back)))
            return false;
    }
    return from.rank <= to.rank;
}

int64_t ro_broadcast_index(ro_shape whole, ro_shape own, int64_t index) {
    int64_t result = 0, stride = 1;

    for (int32_t back = 1; back <= own.rank && index > 0; back++) {
        int64_t dim = whole.dims[whole.rank - back];

        if (own.dims[own.rank - back] != 1) {
            result += index % dim * stride;
            stride *= dim;
        }
        index /= dim;
    }
    return result;
}

ro_status ro_axis(const char *name, int64_t axis, int32_t rank, int32_t *result) {
    if (axis < -rank || axis >= rank)
        return ro_invalid("%s must be in [%d, %d), but it is %" PRId64, name, -rank, rank, axis);

    *result = (int32_t)(axis < 0 ? axis + rank : axis);
    return RO_OK;
}

const char *ro_shape_format(ro_shape shape, char *text) {
    enum { LONGEST_DIM = 21, LONGEST_END = 6 };

    if (shape.rank == RO_UNKNOWN)
        return "<unknown>";

    char *end = text;
    *end++ = '[';
    for (int32_t i = 0; i < shape.rank; i++) {
        if (i > 0)
            *end++ = ',';
        if (end - text > RO_SHAPE_TEXT_BYTES - LONGEST_DIM - LONGEST_END) {
            end += snprintf(end, LONGEST_END, "...");
            break;
        }
        if (shape.dims[i] == RO_UNKNOWN)
            *end++ = '?';
        else
            end += snprintf(end, LONGEST_DIM, "%" PRId64, shape.dims[i]);
    }
    memcpy(end, "]", 2);
    return text;
}
