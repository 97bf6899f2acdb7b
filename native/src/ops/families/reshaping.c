/* Ops that show the same bytes under another shape or dtype. */
#include "core/pool.h"
#include "ops/gradient.h"

/* The product of a known shape's dimensions, leaving out those that are 0. */
static int64_t nonzero_size(ro_shape shape) {
    int64_t size = 1;

    for (int32_t i = 0; i < shape.rank; i++)
        size *= ro_max(shape.dims[i], 1);
    return size;
}

/* Reads the shape that Reshape is asked for. `open` is the place of its -1, or else -1. */
static ro_status read_new_shape(const ro_run *run, ro_dims *shape, int32_t *open) {
    RO_TRY(ro_input_ints(run, 1, shape));

    *open = -1;
    for (int32_t i = 0; i < shape->rank; i++) {
        int64_t dim = shape->dims[i];

        if (dim == RO_UNKNOWN_INT)
            shape->dims[i] = RO_UNKNOWN;
        else if (dim < -1)
            return ro_invalid("shape[%d] must be -1 or more, but it is %" PRId64, i, dim);
        else if (dim == -1 && *open >= 0)
            return ro_invalid("shape may have one -1, but it has them at %d and %d", *open, i);
        else if (dim == -1)
            *open = i;
    }
    return ro_shape_check(ro_shape_of(shape));
}

static ro_status reshape_rule(ro_run *run) {
    const ro_tensor *input = run->in[0];
    ro_dims dims;
    int32_t open;

    RO_TRY(read_new_shape(run, &dims, &open));
    ro_shape shape = ro_shape_of(&dims);

    if (open >= 0 && input->size != RO_UNKNOWN) {
        dims.dims[open] = 1;

        /* Where both shapes have a 0, any length would do, so match the other dimensions. */
        int64_t rest = ro_shape_size(shape);
        int64_t length = rest == RO_UNKNOWN ? RO_UNKNOWN
                         : rest == 0        ? nonzero_size(input->shape) / nonzero_size(shape)
                                            : input->size / rest;
        dims.dims[open] = length;
    }

    if (!ro_dim_compatible(ro_shape_size(shape), input->size)) {
        if (open >= 0)
            dims.dims[open] = RO_UNKNOWN;
        return ro_invalid("tensor has %" PRId64 " elements, in the shape %s, which do not fit %s",
                          input->size, ro_shape_text(input->shape), ro_shape_text(shape));
    }
    return ro_output_view(run, 0, input, shape);
}

static ro_status squeeze_rule(ro_run *run) {
    const ro_list *axes = ro_attr_named(run, "squeeze_dims").list;
    ro_shape shape = run->in[0]->shape;
    uint32_t dropped = 0;

    if (shape.rank == RO_UNKNOWN || (axes->count == 0 && !ro_shape_known(shape)))
        return ro_output_view(run, 0, run->in[0], RO_ANY_SHAPE);

    for (int32_t i = 0; i < axes->count; i++) {
        int32_t axis;
        RO_TRY(ro_axis("axis", axes->items[i].i, shape.rank, &axis));
        if (!ro_dim_compatible(shape.dims[axis], 1))
            return ro_invalid("dimension %d must be 1 to be squeezed, but the shape is %s", axis,
                              ro_shape_text(shape));
        dropped |= 1U << axis;
    }

    ro_dims kept;
    kept.rank = 0;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        if (axes->count ? !(dropped >> axis & 1) : shape.dims[axis] != 1)
            kept.dims[kept.rank++] = shape.dims[axis];
    }
    return ro_output_view(run, 0, run->in[0], ro_shape_of(&kept));
}

static ro_status expand_dims_rule(ro_run *run) {
    ro_dims dims;

    if (!ro_dim_compatible(run->in[1]->size, 1))
        return ro_invalid("axis must be one number, but its shape is %s",
                          ro_shape_text(run->in[1]->shape));

    int64_t axis = ro_known_int(run->in[1], 0);
    ro_dims_set(&dims, axis == RO_UNKNOWN_INT ? RO_ANY_SHAPE : run->in[0]->shape);
    RO_TRY(ro_dims_insert(&dims, axis, 1));
    return ro_output_view(run, 0, run->in[0], ro_shape_of(&dims));
}

static ro_status ensure_shape_rule(ro_run *run) {
    ro_shape wanted = ro_attr_shape(run, "shape");
    ro_dims dims;

    RO_TRY(ro_expect_shape(run, 0, wanted));
    ro_dims_set(&dims, run->in[0]->shape);
    ro_dims_merge(&dims, wanted);
    return ro_output_view(run, 0, run->in[0], ro_shape_of(&dims));
}

static ro_status bitcast_rule(ro_run *run) {
    ro_dtype from = run->in[0]->dtype, to = ro_output_dtype(run, 0);
    ro_dims dims;

    ro_dims_set(&dims, run->in[0]->shape);
    if (ro_sizeof(from) > ro_sizeof(to)) {
        RO_TRY(ro_dims_push(&dims, ro_sizeof(from) / ro_sizeof(to)));
    } else if (ro_sizeof(from) < ro_sizeof(to) && dims.rank != RO_UNKNOWN) {
        int64_t ratio = ro_sizeof(to) / ro_sizeof(from);

        if (dims.rank == 0 || !ro_dim_compatible(dims.dims[--dims.rank], ratio))
            return ro_invalid(
                "to go from %s to %s, the last dimension must be %" PRId64 ", but the shape is %s",
                ro_dtype_name(from), ro_dtype_name(to), ratio, ro_shape_text(run->in[0]->shape));
    }
    return ro_output(run, 0, ro_shape_of(&dims));
}

/* It copies, since a buffer need only be aligned for its own dtype. */
static ro_status bitcast(ro_run *run) {
    ro_parallel_copy(run->threads, run->out[0]->data, run->in[0]->data,
                     ro_tensor_bytes(run->in[0]));
    return RO_OK;
}

const ro_op_spec ro_reshaping_ops[] = {
    {
        .name = "Reshape",
        .summary = "Gives the same elements under another shape, in which one -1 is worked out.",
        .inputs = "tensor: T; shape: Tshape",
        .outputs = "output: T",
        .attrs = "T: type; Tshape: {int32, int64} = DT_INT32",
        .flags = RO_OP_OBJECTS | RO_OP_REARRANGES,
        .shape = reshape_rule,
        .gradient = ro_reshape_gradient,
    },
    {
        .name = "Squeeze",
        .summary = "Removes the given dimensions of length 1, or all of them.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type; squeeze_dims: list(int) >= 0 = []",
        .flags = RO_OP_OBJECTS | RO_OP_REARRANGES,
        .shape = squeeze_rule,
        .gradient = ro_reshape_gradient,
    },
    {
        .name = "ExpandDims",
        .summary = "Inserts a dimension of length 1.",
        .inputs = "input: T; dim: Tdim",
        .outputs = "output: T",
        .attrs = "T: type; Tdim: {int32, int64} = DT_INT32",
        .flags = RO_OP_OBJECTS | RO_OP_REARRANGES,
        .shape = expand_dims_rule,
        .gradient = ro_reshape_gradient,
    },
    {
        .name = "EnsureShape",
        .summary = "Gives its input, and fails unless that has the given shape.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "shape: shape; T: type",
        .flags = RO_OP_OBJECTS | RO_OP_REARRANGES,
        .shape = ensure_shape_rule,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "Snapshot",
        .summary = "Gives its input, which like every tensor will never change.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_ALIAS | RO_OP_OBJECTS | RO_OP_REARRANGES,
        .shape = ro_identity_rule,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "Bitcast",
        .summary = "Reads the bytes of a tensor as another dtype.",
        .inputs = "input: T",
        .outputs = "output: type",
        .attrs = "T: numbertype; type: numbertype",
        .shape = bitcast_rule,
        .kernel = bitcast,
    },
    {0},
};
