/* Ops that reduce whole axes to one element. */
#include "kernels/reduce.h"
#include "ops/run.h"

/* The axes that input 1 names, as bits, and how many more it names that are not known yet. */
static ro_status read_axes(const ro_run *run, uint32_t *axes, int64_t *unknown) {
    const ro_tensor *indices = run->in[1];
    int32_t rank = run->in[0]->shape.rank;

    *axes = 0;
    *unknown = 0;
    if (indices->size > rank)
        return ro_invalid("reduction_indices names %" PRId64 " axes, but input has the shape %s",
                          indices->size, ro_shape_text(run->in[0]->shape));

    for (int64_t i = 0; i < indices->size; i++) {
        int64_t index = ro_known_int(indices, i);
        int32_t axis;

        if (index == RO_UNKNOWN_INT) {
            ++*unknown;
            continue;
        }

        RO_TRY(ro_axis("each of reduction_indices", index, rank, &axis));
        if (*axes >> axis & 1)
            return ro_invalid("reduction_indices names axis %d twice", axis);
        *axes |= 1u << axis;
    }
    return RO_OK;
}

static ro_status reduction_rule(ro_run *run) {
    ro_shape input = run->in[0]->shape;
    int64_t count = run->in[1]->size, unknown;
    bool keep_dims = ro_attr_bool(run, "keep_dims");
    uint32_t axes;
    ro_dims shape;

    if (input.rank == RO_UNKNOWN || (count == RO_UNKNOWN && !keep_dims))
        return ro_output(run, 0, RO_ANY_SHAPE);

    RO_TRY(read_axes(run, &axes, &unknown));
    if (count == input.rank) /* No axis comes twice, so these are all of them. */
        axes = UINT32_MAX;

    bool is_known = count != RO_UNKNOWN && unknown == 0;
    if (!is_known && !keep_dims) {
        RO_TRY(ro_dims_unknown(&shape, input.rank - count));
        return ro_output(run, 0, ro_shape_of(&shape));
    }

    shape.rank = 0;
    for (int32_t axis = 0; axis < input.rank; axis++) {
        int64_t dim = input.dims[axis];

        if (!(axes >> axis & 1))
            shape.dims[shape.rank++] = is_known || dim == 1 ? dim : RO_UNKNOWN;
        else if (keep_dims)
            shape.dims[shape.rank++] = 1;
    }
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status fold(ro_run *run) {
    uint32_t axes;
    int64_t unknown;

    RO_TRY(read_axes(run, &axes, &unknown));
    return ro_reduce((ro_fold)run->op->spec.variant, run->out[0], run->in[0], axes, run->threads);
}

static ro_status mean(ro_run *run) {
    uint32_t axes;
    int64_t unknown;

    RO_TRY(read_axes(run, &axes, &unknown));
    return ro_reduce_mean(run->out[0], run->in[0], axes, run->threads);
}

/* ---- ArgMax and ArgMin ---------------------------------------------------------------------- */

static ro_status check_search_axis(const ro_run *run, int32_t axis) {
    ro_shape input = run->in[0]->shape;
    ro_dtype dtype = ro_output_dtype(run, 0);
    int64_t bits = 8 * ro_sizeof(dtype) - ro_dtype_in(dtype, RO_SIGNED), length = input.dims[axis];

    if (length == 0)
        return ro_invalid("input must not be empty along axis %d, but its shape is %s", axis,
                          ro_shape_text(input));
    if (length != RO_UNKNOWN && (length - 1) >> bits != 0)
        return ro_invalid("output_type %s cannot count the %" PRId64 " elements along axis %d",
                          ro_dtype_name(dtype), length, axis);
    return RO_OK;
}

static ro_status search_rule(ro_run *run) {
    ro_shape input = run->in[0]->shape;
    int64_t dimension;
    int32_t axis;
    ro_dims shape;

    RO_TRY(ro_input_int(run, 1, &dimension));
    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    if (input.rank == RO_UNKNOWN)
        return ro_output(run, 0, RO_ANY_SHAPE);

    if (dimension == RO_UNKNOWN_INT) {
        RO_TRY(ro_dims_unknown(&shape, input.rank - 1));
    } else {
        RO_TRY(ro_axis("dimension", dimension, input.rank, &axis));
        RO_TRY(check_search_axis(run, axis));
        ro_dims_set(&shape, ro_subshape(input, 0, axis));
        RO_TRY(ro_dims_extend(&shape, ro_subshape(input, axis + 1, input.rank)));
    }
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status search(ro_run *run) {
    int32_t axis;

    RO_TRY(ro_axis("dimension", ro_int_at(run->in[1], 0), run->in[0]->shape.rank, &axis));
    return ro_find_extremes(run->op->spec.variant == RO_FOLD_MAX, run->out[0], run->in[0], axis,
                            run->threads);
}

#define NUMERIC_REDUCTION                                                                          \
    .inputs = "input: T; reduction_indices: Tidx", .outputs = "output: T",                         \
    .attrs = "keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32",            \
    .shape = reduction_rule

#define LOGICAL_REDUCTION                                                                          \
    .inputs = "input: bool; reduction_indices: Tidx", .outputs = "output: bool",                   \
    .attrs = "keep_dims: bool = false; Tidx: {int32, int64} = DT_INT32", .shape = reduction_rule

#define SEARCH                                                                                     \
    .inputs = "input: T; dimension: Tidx", .outputs = "output: output_type", .shape = search_rule, \
    .kernel = search

const ro_op_spec ro_reduction_ops[] = {
    {
        .name = "Sum",
        .summary = "Adds up the elements along some axes.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_SUM,
    },
    {
        .name = "Mean",
        .summary = "Averages the elements along some axes. A mean of integers is truncated.",
        NUMERIC_REDUCTION,
        .kernel = mean,
    },
    {
        .name = "Prod",
        .summary = "Multiplies the elements along some axes.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_PROD,
    },
    {
        .name = "Max",
        .summary = "Gives the greatest element along some axes, or NaN if there is one.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MAX,
    },
    {
        .name = "Min",
        .summary = "Gives the least element along some axes, or NaN if there is one.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MIN,
    },
    {
        .name = "All",
        .summary = "Tells whether every element along some axes is true.",
        LOGICAL_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MIN,
    },
    {
        .name = "Any",
        .summary = "Tells whether any element along some axes is true.",
        LOGICAL_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MAX,
    },
    {
        .name = "ArgMax",
        .summary = "Gives the index of the first greatest element along an axis, skipping NaNs.",
        .attrs = "T: {numbertype, bool}; Tidx: {int16, int32, int64} = DT_INT32; "
                 "output_type: {int16, uint16, int32, int64} = DT_INT64",
        SEARCH,
        .variant = RO_FOLD_MAX,
    },
    {
        .name = "ArgMin",
        .summary = "Gives the index of the first least element along an axis, skipping NaNs.",
        .attrs = "T: {numbertype, bool}; Tidx: {int32, int64} = DT_INT32; "
                 "output_type: {int32, int64} = DT_INT64",
        SEARCH,
        .variant = RO_FOLD_MIN,
    },
    {0},
};
