#include "ops/slicing.h"

enum { BEGIN, END, STRIDES };
enum { OPEN_BEGIN, OPEN_END, ELLIPSIS, NEW_AXIS, SHRINK };

/* A mask has a bit for each item. */
enum { MAX_ITEMS = 63 };

typedef struct slicer {
    const ro_region *whole;
    ro_region *part;
    ro_tensor *const *bounds;
    const ro_attr *masks;
    int32_t axis; /* The whole's next one. */
} slicer;

static bool has(const slicer *state, int32_t mask, int32_t item) {
    return (uint64_t)state->masks[mask].i >> item & 1;
}

static ro_status count_items(ro_tensor *const *bounds, int64_t *count) {
    *count = ro_max(bounds[BEGIN]->size, ro_max(bounds[END]->size, bounds[STRIDES]->size));

    for (int32_t i = 0; i < RO_SLICE_BOUNDS; i++) {
        if (!ro_dim_compatible(bounds[i]->shape.rank, 1) ||
            !ro_dim_compatible(bounds[i]->size, *count))
            return ro_invalid("begin, end and strides must be vectors of one length, but their "
                              "shapes are %s, %s and %s",
                              ro_shape_text(bounds[BEGIN]->shape),
                              ro_shape_text(bounds[END]->shape),
                              ro_shape_text(bounds[STRIDES]->shape));
    }

    if (*count > MAX_ITEMS)
        return ro_invalid("a slice has at most %d items, but this one has %" PRId64, MAX_ITEMS,
                          *count);
    return RO_OK;
}

static ro_status add_axis(ro_region *part, int64_t dim, int64_t stride) {
    RO_TRY(ro_dims_push(&part->shape, dim));

    part->strides[part->shape.rank - 1] = stride;
    return RO_OK;
}

static ro_status keep_axes(slicer *state, int32_t count) {
    for (; count > 0; count--, state->axis++) {
        RO_TRY(add_axis(state->part, state->whole->shape.dims[state->axis],
                        state->whole->strides[state->axis]));
    }
    return RO_OK;
}

static ro_status take_index(slicer *state, int32_t item, int64_t step) {
    int32_t axis = state->axis++;
    int64_t dim = state->whole->shape.dims[axis], index = ro_known_int(state->bounds[BEGIN], item);

    if (step < 0 && step != RO_UNKNOWN_INT)
        return ro_invalid("strides[%d] must be positive for a single index, but it is %" PRId64,
                          item, step);
    if (dim == RO_UNKNOWN || index == RO_UNKNOWN_INT)
        return RO_OK;

    RO_TRY(ro_wrap_index(&index, dim, axis));
    state->part->offset += index * state->whole->strides[axis];
    return RO_OK;
}

/* One end of a range, clamped as Python does: going backwards, -1 lies before the first element. */
static int64_t range_bound(const slicer *state, int32_t side, int32_t item, int64_t dim,
                           bool forwards) {
    int64_t least = forwards ? 0 : -1, most = forwards ? dim : dim - 1;

    if (has(state, side == BEGIN ? OPEN_BEGIN : OPEN_END, item))
        return (side == BEGIN) == forwards ? least : most;

    int64_t bound = ro_known_int(state->bounds[side], item);
    if (bound == RO_UNKNOWN_INT)
        return bound;
    return ro_min(ro_max(bound < 0 ? bound + dim : bound, least), most);
}

static ro_status take_range(slicer *state, int32_t item, int64_t step) {
    int32_t axis = state->axis++;
    int64_t dim = state->whole->shape.dims[axis], stride = state->whole->strides[axis];
    int64_t begin = range_bound(state, BEGIN, item, dim, step > 0);
    int64_t end = range_bound(state, END, item, dim, step > 0);

    if (dim == RO_UNKNOWN || begin == RO_UNKNOWN_INT || end == RO_UNKNOWN_INT ||
        step == RO_UNKNOWN_INT)
        return add_axis(state->part, RO_UNKNOWN, 0);

    int64_t span = step > 0 ? end - begin : begin - end;
    int64_t length = span > 0 ? (span - 1) / (step > 0 ? step : -step) + 1 : 0;

    if (length > 0)
        state->part->offset += begin * stride;
    return add_axis(state->part, length, length > 1 ? stride * step : stride);
}

static ro_status take_axis(slicer *state, int32_t item) {
    int64_t step = ro_known_int(state->bounds[STRIDES], item);

    if (step == 0)
        return ro_invalid("strides[%d] must not be zero", item);
    return has(state, SHRINK, item) ? take_index(state, item, step) : take_range(state, item, step);
}

ro_status ro_slice_region(const ro_region *whole, ro_tensor *const *bounds, const ro_attr *masks,
                          ro_region *part) {
    slicer state = {whole, part, bounds, masks, 0};
    uint64_t ellipses = (uint64_t)masks[ELLIPSIS].i;
    int32_t rank = whole->shape.rank, indexed = 0;
    int64_t count;

    RO_TRY(count_items(bounds, &count));
    if (ellipses & (ellipses - 1))
        return ro_invalid("a slice has at most one ellipsis, but ellipsis_mask is %" PRId64,
                          masks[ELLIPSIS].i);

    part->offset = whole->offset;
    part->shape.rank = count == RO_UNKNOWN || rank == RO_UNKNOWN ? RO_UNKNOWN : 0;
    if (part->shape.rank == RO_UNKNOWN)
        return RO_OK;

    for (int32_t item = 0; item < count; item++)
        indexed += !has(&state, ELLIPSIS, item) && !has(&state, NEW_AXIS, item);
    if (indexed > rank)
        return ro_invalid("too many indices: the shape %s takes at most %d, but there are %d",
                          ro_shape_text(ro_shape_of(&whole->shape)), rank, indexed);

    for (int32_t item = 0; item < count; item++) {
        if (has(&state, ELLIPSIS, item))
            RO_TRY(keep_axes(&state, rank - indexed));
        else if (has(&state, NEW_AXIS, item))
            RO_TRY(add_axis(part, 1, 0));
        else
            RO_TRY(take_axis(&state, item));
    }
    return keep_axes(&state, rank - state.axis);
}
