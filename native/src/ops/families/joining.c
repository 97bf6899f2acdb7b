/* Ops that join tensors along an axis, or cut one into pieces. */
#include "kernels/move.h"
#include "ops/gradient.h"

/* Where an op has its axis input, as its variant. */
enum { AXIS_FIRST, AXIS_LAST };

static int32_t axis_input(const ro_run *run) {
    return run->op->spec.variant == AXIS_FIRST ? 0 : run->num_inputs - 1;
}

static ro_tensor *const *value_inputs(const ro_run *run) {
    return run->op->spec.variant == AXIS_FIRST ? run->in + 1 : run->in;
}

/* `axis` is RO_UNKNOWN if its value or the rank is. */
static ro_status read_axis(const ro_run *run, int32_t rank, int32_t *axis) {
    int32_t index = axis_input(run);

    if (!ro_dim_compatible(run->in[index]->size, 1) || run->in[index]->shape.rank > 1)
        return ro_expect_rank(run, index, 0);

    int64_t value = ro_known_int(run->in[index], 0);
    *axis = RO_UNKNOWN;
    return value == RO_UNKNOWN_INT || rank == RO_UNKNOWN ? RO_OK
                                                         : ro_axis("axis", value, rank, axis);
}

/* The product of the dimensions before an axis that has been checked. */
static int64_t rows_before(const ro_tensor *whole, int64_t axis) {
    int64_t end = axis < 0 ? axis + whole->shape.rank : axis;
    return ro_shape_size(ro_subshape(whole->shape, 0, (int32_t)end));
}

/* ---- Joining -------------------------------------------------------------------------------- */

static ro_status concat_rule(ro_run *run) {
    ro_tensor *const *values = value_inputs(run);
    int32_t count = run->num_inputs - 1, rank = RO_UNKNOWN, axis = RO_UNKNOWN;
    int64_t length = 0;
    ro_dims joined, piece;

    for (int32_t i = 0; i < count && rank == RO_UNKNOWN; i++)
        rank = values[i]->shape.rank;
    if (rank == 0)
        return ro_invalid("scalars have no axis to be concatenated along: use stack");

    RO_TRY(read_axis(run, rank, &axis));
    RO_TRY(ro_dims_unknown(&joined, rank));
    if (axis == RO_UNKNOWN)
        return ro_output(run, 0, ro_shape_of(&joined));

    for (int32_t i = 0; i < count; i++) {
        int64_t dim = RO_UNKNOWN;

        ro_dims_set(&piece, values[i]->shape);
        if (piece.rank == rank) {
            dim = piece.dims[axis];
            piece.dims[axis] = RO_UNKNOWN;
        }
        if (!ro_dims_merge(&joined, ro_shape_of(&piece)))
            return ro_invalid("values[%d] must have the shape %s, but its shape is %s", i,
                              ro_shape_text(ro_shape_of(&joined)), ro_shape_text(values[i]->shape));

        if (length == RO_UNKNOWN || dim == RO_UNKNOWN)
            length = RO_UNKNOWN;
        else if (__builtin_add_overflow(length, dim, &length))
            return ro_invalid("the joined length overflows 63 bits");
    }
    joined.dims[axis] = length;
    return ro_output(run, 0, ro_shape_of(&joined));
}

static ro_status concat(ro_run *run) {
    int64_t rows = rows_before(run->out[0], ro_int_at(run->in[axis_input(run)], 0));

    ro_join(run->out[0], value_inputs(run), run->num_inputs - 1, rows, run->threads);
    return RO_OK;
}

static ro_status pack_rule(ro_run *run) {
    ro_dims dims;

    ro_dims_set(&dims, run->in[0]->shape);
    for (int32_t i = 1; i < run->num_inputs; i++) {
        if (!ro_dims_merge(&dims, run->in[i]->shape))
            return ro_invalid("values[%d] must have the shape %s, but its shape is %s", i,
                              ro_shape_text(ro_shape_of(&dims)), ro_shape_text(run->in[i]->shape));
    }
    RO_TRY(ro_dims_insert(&dims, ro_attr_int(run, "axis"), run->num_inputs));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status pack(ro_run *run) {
    int64_t rows = rows_before(run->out[0], ro_attr_int(run, "axis"));

    ro_join(run->out[0], run->in, run->num_inputs, rows, run->threads);
    return RO_OK;
}

/* ---- Cutting -------------------------------------------------------------------------------- */

static ro_status output_all(ro_run *run, const ro_dims *dims) {
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, ro_shape_of(dims)));
    return RO_OK;
}

static ro_status unpack_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    ro_dims dims;
    int32_t axis;

    ro_dims_set(&dims, shape);
    if (shape.rank == RO_UNKNOWN)
        return output_all(run, &dims);

    RO_TRY(ro_axis("axis", ro_attr_int(run, "axis"), shape.rank, &axis));
    if (!ro_dim_compatible(shape.dims[axis], run->num_outputs))
        return ro_invalid("num is %d, but that is not dimension %d of the shape %s",
                          run->num_outputs, axis, ro_shape_text(shape));

    dims.rank = axis;
    RO_TRY(ro_dims_extend(&dims, ro_subshape(shape, axis + 1, shape.rank)));
    return output_all(run, &dims);
}

static ro_status unpack(ro_run *run) {
    if (run->num_outputs > 0)
        ro_cut(run->in[0], run->out, run->num_outputs,
               rows_before(run->in[0], ro_attr_int(run, "axis")), run->threads);
    return RO_OK;
}

/* Sets `dims` to what every piece has in common with the value. */
static ro_status begin_split(const ro_run *run, ro_dims *dims, int32_t *axis) {
    ro_dims_set(dims, value_inputs(run)[0]->shape);
    RO_TRY(read_axis(run, dims->rank, axis));
    return *axis == RO_UNKNOWN ? ro_dims_unknown(dims, dims->rank) : RO_OK;
}

static ro_status split_rule(ro_run *run) {
    int32_t axis = RO_UNKNOWN;
    ro_dims dims;

    RO_TRY(begin_split(run, &dims, &axis));
    if (axis != RO_UNKNOWN && dims.dims[axis] != RO_UNKNOWN) {
        if (dims.dims[axis] % run->num_outputs != 0)
            return ro_invalid("dimension %d of the shape %s does not divide into %d equal pieces",
                              axis, ro_shape_text(ro_shape_of(&dims)), run->num_outputs);
        dims.dims[axis] /= run->num_outputs;
    }
    return output_all(run, &dims);
}

/* Checks SplitV's sizes against the length of the axis, and finds what a -1 among them gets. */
static ro_status leftover_length(const ro_run *run, int64_t length, int64_t *leftover) {
    bool has_open = false, known = length != RO_UNKNOWN;
    int64_t sum = 0;

    for (int32_t i = 0; i < run->num_outputs; i++) {
        int64_t size = ro_known_int(run->in[1], i);

        if (size == RO_UNKNOWN_INT)
            known = false;
        else if (size == -1 && !has_open)
            has_open = true;
        else if (size < 0)
            return ro_invalid("size_splits may have one -1 and no other negative size, but "
                              "size_splits[%d] is %" PRId64,
                              i, size);
        else if (__builtin_add_overflow(sum, size, &sum))
            return ro_invalid("the sum of size_splits overflows 63 bits");
    }

    if (known && (has_open ? sum > length : sum != length))
        return ro_invalid("size_splits must add up to %" PRId64 ", but their sum is %" PRId64,
                          length, sum);
    *leftover = known ? length - sum : RO_UNKNOWN;
    return RO_OK;
}

static ro_status split_v_rule(ro_run *run) {
    int32_t axis = RO_UNKNOWN;
    int64_t leftover;
    ro_dims dims;

    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(run->num_outputs)));
    RO_TRY(begin_split(run, &dims, &axis));
    if (axis == RO_UNKNOWN)
        return output_all(run, &dims);

    RO_TRY(leftover_length(run, dims.dims[axis], &leftover));
    for (int32_t i = 0; i < run->num_outputs; i++) {
        int64_t size = ro_known_int(run->in[1], i);

        dims.dims[axis] = size == RO_UNKNOWN_INT ? RO_UNKNOWN : size == -1 ? leftover : size;
        RO_TRY(ro_output(run, i, ro_shape_of(&dims)));
    }
    return RO_OK;
}

static ro_status split(ro_run *run) {
    const ro_tensor *value = value_inputs(run)[0];
    int64_t rows = rows_before(value, ro_int_at(run->in[axis_input(run)], 0));

    ro_cut(value, run->out, run->num_outputs, rows, run->threads);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* The length of each value along the axis, as SplitV takes them. */
static ro_tensor *lengths_of(ro_backward *g, ro_tensor *const *values, int32_t count,
                             ro_tensor *axis) {
    int64_t *known = ro_emit_scratch(g, count, sizeof *known), given = ro_known_int(axis, 0);
    ro_tensor **lengths = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    int32_t unknown = 0;

    if (!lengths)
        return NULL;

    for (int32_t i = 0; i < count; i++) {
        ro_shape shape = values[i]->shape;

        known[i] = given == RO_UNKNOWN_INT
                       ? RO_UNKNOWN
                       : ro_dim(shape, (int32_t)(given < 0 ? given + shape.rank : given));
        unknown += known[i] == RO_UNKNOWN;
    }
    if (unknown <= 1) /* SplitV works out one -1. */
        return ro_emit_ints(g, known, count);

    axis = ro_emit_axes(g, axis, ro_emit_shape(g, g->dy[0]));
    for (int32_t i = 0; i < count; i++)
        lengths[i] = ro_emit(g, "Gather", ro_emit_shape(g, values[i]), axis);
    return ro_emit_concat(g, lengths, count, ro_emit_int(g, 0));
}

static void concat_gradient(ro_backward *g) {
    ro_tensor *const *values = value_inputs(&g->forward);
    ro_tensor *axis = g->x[axis_input(&g->forward)];
    int32_t count = g->forward.num_inputs - 1, first = g->forward.op->spec.variant == AXIS_FIRST;
    ro_tensor **pieces =
        ro_emit_all(g, "SplitV", RO_WITH({"num_split", {count}}), g->dy[0],
                    lengths_of(g, values, count, axis), ro_emit_cast(g, axis, RO_INT32));

    for (int32_t i = 0; i < count; i++)
        g->dx[first + i] = ro_pick(pieces, i);
}

static void pack_gradient(ro_backward *g) {
    const ro_setting *settings =
        RO_WITH({"num", {g->forward.num_inputs}}, {"axis", {ro_attr_int(&g->forward, "axis")}});
    ro_tensor **slices = ro_emit_all(g, "Unpack", settings, g->dy[0]);

    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        g->dx[i] = ro_pick(slices, i);
}

static void unpack_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_first(g, "Pack", ro_same_attrs, ro_every_dy(g), g->forward.num_outputs);
}

static void split_gradient(ro_backward *g) {
    int32_t value = g->forward.op->spec.variant == AXIS_FIRST;
    g->dx[value] =
        ro_emit_concat(g, ro_every_dy(g), g->forward.num_outputs, g->x[axis_input(&g->forward)]);
}

const ro_op_spec ro_joining_ops[] = {
    {
        .name = "Concat",
        .summary = "Joins tensors along an axis, which is the first input.",
        .inputs = "concat_dim: int32; values: N * T",
        .outputs = "output: T",
        .attrs = "N: int >= 2; T: type",
        .flags = RO_OP_REARRANGES,
        .shape = concat_rule,
        .kernel = concat,
        .variant = AXIS_FIRST,
        .gradient = concat_gradient,
    },
    {
        .name = "ConcatV2",
        .summary = "Joins tensors along an axis.",
        .inputs = "values: N * T; axis: Tidx",
        .outputs = "output: T",
        .attrs = "N: int >= 2; T: type; Tidx: {int32, int64} = DT_INT32",
        .flags = RO_OP_REARRANGES,
        .shape = concat_rule,
        .kernel = concat,
        .variant = AXIS_LAST,
        .gradient = concat_gradient,
    },
    {
        .name = "Pack",
        .summary = "Stacks tensors of one shape along a new axis.",
        .inputs = "values: N * T",
        .outputs = "output: T",
        .attrs = "N: int >= 1; T: type; axis: int = 0",
        .flags = RO_OP_REARRANGES,
        .shape = pack_rule,
        .kernel = pack,
        .gradient = pack_gradient,
    },
    {
        .name = "Unpack",
        .summary = "Gives each slice along an axis, without that axis.",
        .inputs = "value: T",
        .outputs = "output: num * T",
        .attrs = "num: int >= 0; T: type; axis: int = 0",
        .flags = RO_OP_REARRANGES,
        .shape = unpack_rule,
        .kernel = unpack,
        .gradient = unpack_gradient,
    },
    {
        .name = "Split",
        .summary = "Cuts a tensor into equal pieces along an axis.",
        .inputs = "split_dim: int32; value: T",
        .outputs = "output: num_split * T",
        .attrs = "num_split: int >= 1; T: type",
        .flags = RO_OP_REARRANGES,
        .shape = split_rule,
        .kernel = split,
        .variant = AXIS_FIRST,
        .gradient = split_gradient,
    },
    {
        .name = "SplitV",
        .summary = "Cuts a tensor into pieces of the given sizes, of which one may be -1.",
        .inputs = "value: T; size_splits: Tlen; split_dim: int32",
        .outputs = "output: num_split * T",
        .attrs = "num_split: int >= 1; T: type; Tlen: {int8, int32, int64} = DT_INT64",
        .flags = RO_OP_REARRANGES,
        .shape = split_v_rule,
        .kernel = split,
        .variant = AXIS_LAST,
        .gradient = split_gradient,
    },
    {0},
};
