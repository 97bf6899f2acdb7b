/* Everyday functions that are a few other ops. */
#include "kernels/convert.h"
#include "ops/lowering.h"

static ro_status pair_rule(ro_run *run) {
    return ro_expect_shape(run, 1, run->in[0]->shape);
}

/* The larger less the smaller suits unsigned integers too. */
static void lower_approximate_equal(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *x = g->x[0], *y = g->x[1];
    ro_tensor *gap = ro_emit(g, "Sub", ro_emit(g, "Maximum", x, y), ro_emit(g, "Minimum", x, y));
    ro_tensor *tolerance = ro_emit_constant(
        g, ro_tensor_from_float(RO_FLOAT32, ro_attr_float(&g->forward, "tolerance")));

    outputs[0] = ro_emit(g, "Less", gap, ro_emit_cast(g, tolerance, x->dtype));
}

static void lower_euclidean_norm(ro_backward *g, ro_tensor **outputs) {
    ro_dtype dtype = g->x[0]->dtype;
    ro_dtype working = ro_dtype_in(dtype, RO_FLOATS) ? ro_working_dtype(dtype) : RO_FLOAT64;
    ro_tensor *squares = ro_emit(g, "Square", ro_emit_cast(g, g->x[0], working));
    ro_tensor *sum = ro_emit_with(g, "Sum", ro_same_attrs, squares, g->x[1]);

    /* The root never sees a zero, so the gradient there is 0. */
    ro_tensor *is_zero = ro_emit(g, "Equal", sum, ro_emit(g, "ZerosLike", sum));
    ro_tensor *safe = ro_emit(g, "SelectV2", is_zero, ro_emit(g, "OnesLike", sum), sum);

    outputs[0] =
        ro_emit_cast(g, ro_emit(g, "SelectV2", is_zero, sum, ro_emit(g, "Sqrt", safe)), dtype);
}

static ro_status cross_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;

    if (shape.rank == 0 || (shape.rank > 0 && !ro_dim_compatible(shape.dims[shape.rank - 1], 3)))
        return ro_invalid("a must hold vectors of 3, but its shape is %s", ro_shape_text(shape));
    return pair_rule(run);
}

static ro_tensor *rolled(ro_backward *g, ro_tensor *vectors, int64_t shift) {
    return ro_emit(g, "Roll", vectors, ro_emit_int(g, shift), ro_emit_int(g, -1));
}

static void lower_cross(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *forward = ro_emit(g, "Mul", rolled(g, g->x[0], -1), rolled(g, g->x[1], 1));
    ro_tensor *backward = ro_emit(g, "Mul", rolled(g, g->x[0], 1), rolled(g, g->x[1], -1));

    outputs[0] = ro_emit(g, "Sub", forward, backward);
}

static ro_status bucketize_rule(ro_run *run) {
    const ro_list *boundaries = ro_attr_named(run, "boundaries").list;

    for (int32_t i = 1; i < boundaries->count; i++) {
        if (!(boundaries->items[i - 1].f <= boundaries->items[i].f))
            return ro_invalid("boundaries must be sorted, but %g comes before %g",
                              boundaries->items[i - 1].f, boundaries->items[i].f);
    }
    return ro_output(run, 0, run->in[0]->shape);
}

static void lower_bucketize(ro_backward *g, ro_tensor **outputs) {
    const ro_list *given = ro_attr_named(&g->forward, "boundaries").list;
    ro_dtype dtype = g->x[0]->dtype == RO_FLOAT64 ? RO_FLOAT64 : RO_FLOAT32;
    ro_tensor *floats = ro_tensor_alloc(RO_FLOAT32, RO_MATRIX(1, given->count));

    for (int32_t i = 0; floats && i < given->count; i++)
        ((float *)floats->data)[i] = (float)given->items[i].f;

    ro_tensor *boundaries = ro_emit_cast(g, ro_emit_constant(g, floats), dtype);
    ro_tensor *row = ro_emit(g, "Reshape", ro_emit_cast(g, g->x[0], dtype), RO_EMIT_INTS(g, 1, -1));
    outputs[0] = ro_emit_reshape_like(g, ro_emit(g, "UpperBound", boundaries, row), g->x[0]);
}

static ro_status reverse_sequence_rule(ro_run *run) {
    int64_t batch = ro_attr_int(run, "batch_dim"), along = ro_attr_int(run, "seq_dim");
    const ro_tensor *lengths = run->in[1];
    ro_shape shape = run->in[0]->shape;

    if (batch == along || ro_min(batch, along) < 0 || ro_max(batch, along) >= RO_MAX_RANK)
        return ro_invalid("batch_dim and seq_dim must be two axes, counted from the first, but "
                          "they are %" PRId64 " and %" PRId64,
                          batch, along);
    RO_TRY(ro_expect_ranks(run, 0, (int32_t)ro_max(batch, along) + 1, RO_MAX_RANK));
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(ro_dim(shape, (int32_t)batch))));

    for (int64_t i = 0; !ro_is_building(run) && i < lengths->size; i++) {
        if (ro_int_at(lengths, i) < 0 || ro_int_at(lengths, i) > shape.dims[along])
            return ro_invalid("seq_lengths[%" PRId64 "] must be in [0, %" PRId64 "], not %" PRId64,
                              i, shape.dims[along], ro_int_at(lengths, i));
    }
    return ro_output(run, 0, shape);
}

/* With the batch first and the sequence second, each row gathers its own order. */
static void lower_reverse_sequence(ro_backward *g, ro_tensor **outputs) {
    ro_shape shape = g->x[0]->shape;
    int64_t order[RO_MAX_RANK] = {ro_attr_int(&g->forward, "batch_dim"),
                                  ro_attr_int(&g->forward, "seq_dim")};
    if (!ro_emit_needs(g, shape.rank != RO_UNKNOWN, "the rank of input"))
        return;

    for (int32_t axis = 0, count = 2; axis < shape.rank; axis++) {
        if (axis != order[0] && axis != order[1])
            order[count++] = axis;
    }

    ro_tensor *axes = ro_emit_ints(g, order, shape.rank), *one = ro_emit_int(g, 1);
    ro_tensor *rows = ro_emit(g, "Transpose", g->x[0], axes);
    ro_tensor *steps = ro_emit_positions(g, ro_emit_subshape(g, rows, 1, 2));
    ro_tensor *ends = ro_emit(g, "ExpandDims", ro_emit_cast(g, g->x[1], RO_INT32), one);
    ro_tensor *sources = ro_emit(g, "SelectV2", ro_emit(g, "Less", steps, ends),
                                 ro_emit(g, "Sub", ro_emit(g, "Sub", ends, one), steps), steps);

    rows = ro_emit_with(g, "GatherV2", RO_WITH({"batch_dims", {1}}), rows, sources, one);
    outputs[0] = ro_emit(g, "Transpose", rows, ro_emit(g, "InvertPermutation", axes));
}

static void reverse_sequence_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "ReverseSequence", ro_same_attrs, g->dy[0], g->x[1]);
}

static ro_status list_diff_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 1));
    return ro_expect_rank(run, 1, 1);
}

/* Unique numbers the values as they first come, so those of y have the lowest numbers. */
static void lower_list_diff(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *x = g->x[0], *y = g->x[1], *zero = ro_emit_int(g, 0), *all = RO_EMIT_INTS(g, -1);
    ro_tensor **both = ro_emit_all(g, "Unique", NULL, ro_emit(g, "ConcatV2", y, x, zero));
    ro_tensor *numbers = ro_emit(g, "Slice", ro_pick(both, 1), ro_emit_shape(g, y), all);
    ro_tensor *is_new =
        ro_emit(g, "GreaterEqual", numbers, ro_emit(g, "Size", ro_emit(g, "Unique", y)));
    ro_tensor *places = ro_emit_true_places(g, is_new);

    outputs[0] = ro_emit(g, "GatherV2", x, places, zero);
    outputs[1] = ro_emit_cast(g, places, ro_output_dtype(&g->forward, 1));
}

static ro_status accumulate_rule(ro_run *run) {
    return ro_expect_shape(run, 0, ro_attr_shape(run, "shape"));
}

static void lower_accumulate(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit_first(g, "AddN", NULL, g->x, g->forward.num_inputs);
}

const ro_op_spec ro_composed_ops[] = {
    {
        .name = "ApproximateEqual",
        .summary = "Says where x and y differ by less than the tolerance.",
        .inputs = "x: T; y: T",
        .outputs = "z: bool",
        .attrs = "T: numbertype; tolerance: float = 1e-05",
        .shape = pair_rule,
        .lower = lower_approximate_equal,
    },
    {
        .name = "EuclideanNorm",
        .summary = "Gives the square root of the sum of the squares over some axes.",
        .inputs = "input: T; reduction_indices: Tidx",
        .outputs = "output: T",
        .attrs = "keep_dims: bool = false; T: numbertype; Tidx: {int32, int64} = DT_INT32",
        .lower = lower_euclidean_norm,
    },
    {
        .name = "Cross",
        .summary = "Gives the cross products of the vectors of 3 along the last axis.",
        .inputs = "a: T; b: T",
        .outputs = "product: T",
        .attrs = "T: realnumbertype",
        .shape = cross_rule,
        .lower = lower_cross,
    },
    {
        .name = "Bucketize",
        .summary = "Counts the boundaries that each element has reached.",
        .inputs = "input: T",
        .outputs = "output: int32",
        .attrs = "T: {int32, int64, float, double}; boundaries: list(float)",
        .shape = bucketize_rule,
        .lower = lower_bucketize,
    },
    {
        .name = "ReverseSequence",
        .summary = "Reverses the first seq_lengths[i] steps of each sequence i.",
        .inputs = "input: T; seq_lengths: Tlen",
        .outputs = "output: T",
        .attrs = "seq_dim: int; batch_dim: int = 0; T: type; Tlen: {int32, int64} = DT_INT64",
        .flags = RO_OP_STRINGS,
        .shape = reverse_sequence_rule,
        .lower = lower_reverse_sequence,
        .gradient = reverse_sequence_gradient,
    },
    {
        .name = "ListDiff",
        .summary = "Gives the elements of x that are not in y, and their places.",
        .inputs = "x: T; y: T",
        .outputs = "out: T; idx: out_idx",
        .attrs = "T: type; out_idx: {int32, int64} = DT_INT32",
        .flags = RO_OP_STRINGS,
        .shape = list_diff_rule,
        .lower = lower_list_diff,
        .gradient = ro_no_gradient,
    },
    {
        .name = "AccumulateNV2",
        .summary = "Adds up tensors of one shape.",
        .inputs = "inputs: N * T",
        .outputs = "sum: T",
        .attrs = "N: int >= 1; T: numbertype; shape: shape",
        .shape = accumulate_rule,
        .lower = lower_accumulate,
    },
    {0},
};
