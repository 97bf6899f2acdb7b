/* Ops that measure tensors, or compute with shapes. Their rules do all the work, in both modes. */
#include "ops/run.h"

/* Gives sizes as an output. While a graph is built, any of them may be RO_UNKNOWN. */
static ro_status output_sizes(ro_run *run, int32_t index, ro_shape shape, const int64_t *sizes) {
    RO_TRY(ro_output(run, index, shape));

    ro_tensor *output = run->out[index];
    if (output->size == RO_UNKNOWN)
        return RO_OK;

    ro_tensor *values = ro_is_building(run) ? ro_tensor_alloc(output->dtype, shape) : output;
    if (!values)
        return ro_failure();

    ro_status status = RO_OK;
    bool partly = false;
    for (int64_t i = 0; i < values->size && status == RO_OK; i++) {
        partly |= sizes[i] == RO_UNKNOWN;
        status = ro_store_int(values->dtype, values->data, i,
                              sizes[i] == RO_UNKNOWN ? ro_unknown_mark(values->dtype) : sizes[i]);
    }

    if (values != output) {
        if (status == RO_OK)
            ro_symbol_set_known(ro_as_symbol(output), values, partly);
        ro_unref(values);
    }
    return status;
}

static ro_status output_dims(ro_run *run, int32_t index, ro_shape shape) {
    return output_sizes(run, index, RO_VECTOR(shape.rank), shape.dims);
}

static ro_status input_dims(const ro_run *run, int32_t index, ro_dims *shape) {
    RO_TRY(ro_expect_rank(run, index, 1));
    return ro_input_shape(run, index, shape);
}

static ro_status shape_rule(ro_run *run) {
    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(output_dims(run, i, run->in[i]->shape));
    return RO_OK;
}

static ro_status size_rule(ro_run *run) {
    return output_sizes(run, 0, RO_SCALAR, &run->in[0]->size);
}

static ro_status rank_rule(ro_run *run) {
    int64_t rank = run->in[0]->shape.rank;
    return output_sizes(run, 0, RO_SCALAR, &rank);
}

static ro_status broadcast_inputs(const ro_run *run, ro_dims *inputs, ro_dims *result) {
    RO_TRY(input_dims(run, 0, &inputs[0]));
    RO_TRY(input_dims(run, 1, &inputs[1]));
    return ro_dims_broadcast(result, ro_shape_of(&inputs[0]), ro_shape_of(&inputs[1]));
}

static ro_status broadcast_args_rule(ro_run *run) {
    ro_dims inputs[2], result;

    RO_TRY(broadcast_inputs(run, inputs, &result));
    return output_dims(run, 0, ro_shape_of(&result));
}

static ro_status broadcast_gradient_args_rule(ro_run *run) {
    ro_dims inputs[2], result;
    RO_TRY(broadcast_inputs(run, inputs, &result));

    ro_shape x = ro_shape_of(&inputs[0]), y = ro_shape_of(&inputs[1]);
    for (int32_t i = 0; i < 2; i++) {
        int32_t missing = result.rank - inputs[i].rank;
        ro_dims axes;

        axes.rank = ro_shape_known(x) && ro_shape_known(y) ? 0 : RO_UNKNOWN;
        if (axes.rank == 0 && !ro_shape_equal(x, y)) {
            for (int32_t axis = 0; axis < result.rank; axis++) {
                if (axis < missing || inputs[i].dims[axis - missing] == 1)
                    axes.dims[axes.rank++] = axis;
            }
        }
        RO_TRY(output_dims(run, i, ro_shape_of(&axes)));
    }
    return RO_OK;
}

static ro_status concat_offset_rule(ro_run *run) {
    ro_dims common = {.rank = RO_UNKNOWN}, shape;
    int64_t given_axis, offset = 0;

    RO_TRY(ro_input_int(run, 0, &given_axis));
    for (int32_t i = 0; i < run->num_outputs; i++) {
        RO_TRY(input_dims(run, i + 1, &shape));
        if (given_axis == RO_UNKNOWN_INT || shape.rank == RO_UNKNOWN) {
            offset = RO_UNKNOWN;
            RO_TRY(ro_output(run, i, RO_VECTOR(shape.rank)));
            continue;
        }

        int64_t start[RO_MAX_RANK] = {0};
        int32_t axis;
        RO_TRY(ro_axis("concat_dim", given_axis, shape.rank, &axis));
        start[axis] = offset;
        RO_TRY(output_sizes(run, i, RO_VECTOR(shape.rank), start));

        if (offset == RO_UNKNOWN || shape.dims[axis] == RO_UNKNOWN)
            offset = RO_UNKNOWN;
        else if (__builtin_add_overflow(offset, shape.dims[axis], &offset))
            return ro_invalid("the offsets overflow 63 bits");

        shape.dims[axis] = RO_UNKNOWN;
        if (!ro_dims_merge(&common, ro_shape_of(&shape)))
            return ro_invalid("shape[%d] must be like %s, but it is like %s", i,
                              ro_shape_text(ro_shape_of(&common)),
                              ro_shape_text(ro_shape_of(&shape)));
    }
    return RO_OK;
}

const ro_op_spec ro_shape_ops[] = {
    {
        .name = "Shape",
        .summary = "Gives the dimensions of a tensor, as a vector.",
        .inputs = "input: T",
        .outputs = "output: out_type",
        .attrs = "T: type; out_type: {int32, int64} = DT_INT32",
        .flags = RO_OP_OBJECTS,
        .shape = shape_rule,
    },
    {
        .name = "ShapeN",
        .summary = "Gives the dimensions of each of several tensors.",
        .inputs = "input: N * T",
        .outputs = "output: N * out_type",
        .attrs = "N: int >= 1; T: type; out_type: {int32, int64} = DT_INT32",
        .flags = RO_OP_OBJECTS,
        .shape = shape_rule,
    },
    {
        .name = "Size",
        .summary = "Counts the elements of a tensor.",
        .inputs = "input: T",
        .outputs = "output: out_type",
        .attrs = "T: type; out_type: {int32, int64} = DT_INT32",
        .flags = RO_OP_OBJECTS,
        .shape = size_rule,
    },
    {
        .name = "Rank",
        .summary = "Counts the dimensions of a tensor.",
        .inputs = "input: T",
        .outputs = "output: int32",
        .attrs = "T: type",
        .flags = RO_OP_OBJECTS,
        .shape = rank_rule,
    },
    {
        .name = "BroadcastArgs",
        .summary = "Gives the shape that two shapes broadcast to.",
        .inputs = "s0: T; s1: T",
        .outputs = "r0: T",
        .attrs = "T: {int32, int64} = DT_INT32",
        .shape = broadcast_args_rule,
    },
    {
        .name = "BroadcastGradientArgs",
        .summary = "Gives, for each of two shapes, the axes to sum over to undo their broadcast.",
        .inputs = "s0: T; s1: T",
        .outputs = "r0: T; r1: T",
        .attrs = "T: {int32, int64} = DT_INT32",
        .shape = broadcast_gradient_args_rule,
    },
    {
        .name = "ConcatOffset",
        .summary = "Gives where tensors of these shapes start once they are concatenated.",
        .inputs = "concat_dim: int32; shape: N * shape_type",
        .outputs = "offset: N * shape_type",
        .attrs = "N: int >= 2; shape_type: {int32, int64} = DT_INT32",
        .shape = concat_offset_rule,
    },
    {0},
};
