/* Ops that make a tensor which is one value all over, or nearly so. */
#include "core/text.h"
#include "kernels/move.h"
#include "ops/gradient.h"
#include "state/tensor_list.h"

static ro_status fill_rule(ro_run *run) {
    ro_dims dims;

    RO_TRY(ro_input_shape(run, 0, &dims));
    if (!ro_shape_equal(run->in[1]->shape, RO_VECTOR(1)))
        RO_TRY(ro_expect_rank(run, 1, 0));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status fill(ro_run *run) {
    ro_fill(run->out[0], run->in[1]->data, run->threads);
    return RO_OK;
}

static ro_status fill_like(ro_run *run) {
    uint64_t value = 0; /* As a string, this is the empty one. */

    if (run->op->spec.variant != 0)
        RO_TRY(ro_store_int(run->out[0]->dtype, &value, 0, run->op->spec.variant));
    ro_fill(run->out[0], &value, run->threads);
    return RO_OK;
}

static ro_status zeros_like_rule(ro_run *run) {
    ro_dtype dtype = run->in[0]->dtype;

    if (dtype == RO_RESOURCE)
        return ro_invalid("x must hold numbers, booleans, strings or lists, not resource");
    return dtype == RO_VARIANT ? ro_identity_rule(run) : ro_same_shape_rule(run);
}

static ro_status zeros_like(ro_run *run) {
    if (run->in[0]->dtype == RO_VARIANT)
        return ro_output_take(run, 0, ro_nested_zeros(run->in[0]));
    return fill_like(run);
}

/* ---- OneHot --------------------------------------------------------------------------------- */

static ro_status one_hot_rule(ro_run *run) {
    int64_t axis = ro_attr_int(run, "axis"), depth;
    ro_dims dims;

    RO_TRY(ro_input_count(run, 1, 0, &depth));
    RO_TRY(ro_expect_rank(run, 2, 0));
    RO_TRY(ro_expect_rank(run, 3, 0));
    if (axis < -1)
        return ro_invalid("axis must be -1 or more, but it is %" PRId64, axis);

    ro_dims_set(&dims, run->in[0]->shape);
    RO_TRY(ro_dims_insert(&dims, axis, depth));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status one_hot(ro_run *run) {
    const ro_tensor *indices = run->in[0];
    int32_t axis = (int32_t)ro_attr_int(run, "axis"), rank = indices->shape.rank;
    int64_t inner = axis < 0 ? 1 : ro_shape_size(ro_subshape(indices->shape, axis, rank));
    int64_t depth = ro_int_at(run->in[1], 0);

    ro_fill(run->out[0], run->in[3]->data, run->threads);
    for (int64_t first = 0; first < indices->size; first += inner) {
        for (int64_t i = 0; i < inner; i++) {
            int64_t index = ro_int_at(indices, first + i);

            if (index >= 0 && index < depth)
                ro_copy_elements(run->out[0], first * depth + index * inner + i, run->in[2], 0, 1);
        }
    }
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void fill_gradient(ro_backward *g) {
    g->dx[1] = ro_emit_unbroadcast(g, g->dy[0], g->x[1]);
}

const ro_op_spec ro_filling_ops[] = {
    {
        .name = "Fill",
        .summary = "Makes a tensor of a shape, with one value everywhere.",
        .inputs = "dims: index_type; value: T",
        .outputs = "output: T",
        .attrs = "T: type; index_type: {int32, int64} = DT_INT32",
        .flags = RO_OP_REARRANGES,
        .shape = fill_rule,
        .kernel = fill,
        .gradient = fill_gradient,
    },
    {
        .name = "ZerosLike",
        .summary = "Makes zeros of the shape and dtype of x.",
        .inputs = "x: T",
        .outputs = "y: T",
        .attrs = "T: type",
        .flags = RO_OP_OBJECTS,
        .shape = zeros_like_rule,
        .kernel = zeros_like,
        .variant = 0,
        .gradient = ro_no_gradient,
    },
    {
        .name = "OnesLike",
        .summary = "Makes ones of the shape and dtype of x.",
        .inputs = "x: T",
        .outputs = "y: T",
        .attrs = "T: {numbertype, bool}",
        .shape = ro_same_shape_rule,
        .kernel = fill_like,
        .variant = 1,
        .gradient = ro_no_gradient,
    },
    {
        .name = "OneHot",
        .summary = "Gives on_value at each index along a new axis, and off_value elsewhere.",
        .inputs = "indices: TI; depth: int32; on_value: T; off_value: T",
        .outputs = "output: T",
        .attrs = "axis: int = -1; T: type; TI: {uint8, int8, int32, int64} = DT_INT64",
        .flags = RO_OP_STRINGS,
        .shape = one_hot_rule,
        .kernel = one_hot,
        .gradient = ro_no_gradient,
    },
    {0},
};
