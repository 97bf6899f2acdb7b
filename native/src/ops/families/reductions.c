/* Ops that reduce whole axes to one element. */
#include "kernels/reduce.h"
#include "ops/gradient.h"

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

/* ---- Gradients ------------------------------------------------------------------------------- */

/* The reduced axes as bits. False unless they and the rank are known. */
static bool static_axes(const ro_backward *g, uint32_t *axes) {
    int64_t unknown;

    return g->x[0]->shape.rank != RO_UNKNOWN && g->x[1]->size != RO_UNKNOWN &&
           read_axes(&g->forward, axes, &unknown) == RO_OK && unknown == 0;
}

/* For each entry of the input's shape, 1 if that axis is reduced and 0 if it is kept. */
static ro_tensor *mark_axes(ro_backward *g, ro_tensor *shape) {
    ro_tensor *axes = ro_emit_axes(g, g->x[1], shape), *ones = ro_emit(g, "OnesLike", axes);
    return ro_emit(g, "UnsortedSegmentSum", ones, axes, ro_emit(g, "Size", shape));
}

/* Puts the reduced axes back into a value of the output's shape, so that it broadcasts to x. */
static ro_tensor *line_up(ro_backward *g, ro_tensor *value) {
    uint32_t axes;

    if (ro_attr_bool(&g->forward, "keep_dims") || g->y[0]->shape.rank == 0)
        return value;

    if (static_axes(g, &axes)) {
        int32_t leading = __builtin_ctzll(~(uint64_t)axes); /* Broadcasting adds these itself. */

        for (int32_t axis = leading; axis < g->x[0]->shape.rank; axis++) {
            if (axes >> axis & 1)
                value = ro_emit_expanded(g, value, axis - leading);
        }
        return value;
    }
    if (g->x[1]->size == 1)
        return ro_emit(g, "ExpandDims", value, g->x[1]);

    ro_tensor *shape = ro_emit_shape(g, g->x[0]);
    ro_tensor *is_reduced = ro_emit_cast(g, mark_axes(g, shape), RO_BOOL);
    return ro_emit(g, "Reshape", value,
                   ro_emit(g, "SelectV2", is_reduced, ro_emit_number(g, shape, 1), shape));
}

static void spread(ro_backward *g, ro_tensor *value) {
    g->dx[0] = ro_emit(g, "BroadcastTo", line_up(g, value), ro_emit_shape(g, g->x[0]));
}

static void sum_gradient(ro_backward *g) {
    spread(g, g->dy[0]);
}

/* How many elements go into each result. */
static ro_tensor *count_terms(ro_backward *g, ro_dtype dtype) {
    ro_dims reduced = {0};
    uint32_t axes;

    if (static_axes(g, &axes)) {
        for (int32_t axis = 0; axis < g->x[0]->shape.rank; axis++) {
            if (axes >> axis & 1)
                reduced.dims[reduced.rank++] = g->x[0]->shape.dims[axis];
        }

        int64_t count = ro_shape_size(ro_shape_of(&reduced));
        if (count != RO_UNKNOWN)
            return ro_emit_constant(g, ro_tensor_from_float(dtype, (double)count));
    }

    ro_tensor *shape = ro_emit_shape(g, g->x[0]);
    if (g->y[0]->shape.rank != 0)
        shape = ro_emit(g, "Gather", shape, ro_emit_axes(g, g->x[1], shape));
    return ro_emit(g, "Prod", ro_emit_cast(g, shape, dtype), ro_emit_int(g, 0));
}

/* A 16-bit float cannot hold the count. */
static void mean_gradient(ro_backward *g) {
    ro_dtype dtype = g->x[0]->dtype, wide = dtype == RO_FLOAT64 ? RO_FLOAT64 : RO_FLOAT32;
    ro_tensor *share =
        ro_emit(g, "DivNoNan", ro_emit_cast(g, g->dy[0], wide), count_terms(g, wide));

    spread(g, ro_emit_cast(g, share, dtype));
}

/* Elements that tie share the gradient equally. */
static void extreme_gradient(ro_backward *g) {
    ro_tensor *winners = ro_emit_matches(g, g->x[0], line_up(g, g->y[0]));
    ro_tensor *count = ro_emit_with(g, "Sum", ro_same_attrs, winners, g->x[1]);
    ro_tensor *shares = ro_emit(g, "RealDiv", winners, line_up(g, count));

    g->dx[0] = ro_emit(g, "Mul", shares, line_up(g, g->dy[0]));
}

/* For each element, the product of the others along an axis. Dividing would fail at zeros. */
static ro_tensor *product_of_others(ro_backward *g, ro_tensor *x, ro_tensor *axis) {
    const ro_setting *up = RO_WITH({"exclusive", {true}});
    const ro_setting *down = RO_WITH({"exclusive", {true}}, {"reverse", {true}});

    return ro_emit(g, "Mul", ro_emit_with(g, "Cumprod", up, x, axis),
                   ro_emit_with(g, "Cumprod", down, x, axis));
}

/* The same over all the reduced axes, which it moves to the end and merges for that. */
static ro_tensor *product_of_others_merged(ro_backward *g) {
    const ro_setting *in_two = RO_WITH({"num_partitions", {2}});
    ro_tensor *shape = ro_emit_shape(g, g->x[0]), *marks = mark_axes(g, shape);
    ro_tensor *all_axes = ro_emit_positions(g, ro_emit_shape(g, shape));
    ro_tensor **axes = ro_emit_all(g, "DynamicPartition", in_two, all_axes, marks);
    ro_tensor *order = ro_emit_concat(g, axes, 2, ro_emit_int(g, 0));

    ro_tensor *moved = ro_emit(g, "Transpose", g->x[0], order);
    ro_tensor *matrix = ro_emit(g, "Reshape", moved,
                                ro_emit(g, "UnsortedSegmentProd", shape, marks, ro_emit_int(g, 2)));
    ro_tensor *others =
        ro_emit_reshape_like(g, product_of_others(g, matrix, ro_emit_int(g, 1)), moved);

    others = ro_emit(g, "Transpose", others, ro_emit(g, "InvertPermutation", order));
    return ro_emit_reshape_like(g, others, g->x[0]);
}

static void prod_gradient(ro_backward *g) {
    int64_t axis = g->x[1]->size == 1 ? ro_known_int(g->x[1], 0) : RO_UNKNOWN_INT;
    ro_tensor *others = axis == RO_UNKNOWN_INT
                            ? product_of_others_merged(g)
                            : product_of_others(g, g->x[0], ro_emit_int(g, axis));

    g->dx[0] = ro_emit(g, "Mul", others, line_up(g, g->dy[0]));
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
        .gradient = sum_gradient,
    },
    {
        .name = "Mean",
        .summary = "Averages the elements along some axes. A mean of integers is truncated.",
        NUMERIC_REDUCTION,
        .kernel = mean,
        .gradient = mean_gradient,
    },
    {
        .name = "Prod",
        .summary = "Multiplies the elements along some axes.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_PROD,
        .gradient = prod_gradient,
    },
    {
        .name = "Max",
        .summary = "Gives the greatest element along some axes, or NaN if there is one.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MAX,
        .gradient = extreme_gradient,
    },
    {
        .name = "Min",
        .summary = "Gives the least element along some axes, or NaN if there is one.",
        NUMERIC_REDUCTION,
        .kernel = fold,
        .variant = RO_FOLD_MIN,
        .gradient = extreme_gradient,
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
