/* Biases and weight decay. */
#include "kernels/arithmetic.h"
#include "kernels/reduce.h"
#include "kernels/walk.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"

/* The axis of the first input that a bias lies along. Its rank must be known. */
static int32_t channel_axis(const ro_run *run) {
    bool is_first = strcmp(ro_attr_string(run, "data_format"), "NCHW") == 0;
    return is_first ? 1 : run->in[0]->shape.rank - 1;
}

static ro_status bias_add_rule(ro_run *run) {
    ro_shape value = run->in[0]->shape;
    ro_dims shape;

    RO_TRY(ro_expect_ranks(run, 0, 2, RO_MAX_RANK));
    RO_TRY(ro_expect_rank(run, 1, 1));
    if (value.rank == RO_UNKNOWN)
        return ro_output(run, 0, value);

    int32_t axis = channel_axis(run);
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(value.dims[axis])));
    ro_dims_set(&shape, value);
    shape.dims[axis] = ro_max(value.dims[axis], ro_dim(run->in[1]->shape, 0));
    return ro_output_in_place(run, 0, ro_shape_of(&shape));
}

static ro_status bias_add(ro_run *run) {
    const ro_tensor *value = run->in[0];
    int64_t strides[RO_MAX_RANK] = {0};
    ro_walk walk;

    strides[channel_axis(run)] = 1;
    ro_walk_begin(&walk, value->shape);
    ro_walk_add_tensor(&walk, run->out[0]);
    ro_walk_add_tensor(&walk, value);
    ro_walk_add(&walk, run->in[1]->data, value->dtype, strides);
    ro_walk_run(&walk, ro_loop_for(&ro_add_loops, value->dtype), run->threads);
    return RO_OK;
}

ro_loop *ro_bias_loop(const ro_run *run) {
    if (run->op->spec.kernel != bias_add || strcmp(ro_attr_string(run, "data_format"), "NCHW") == 0)
        return NULL;
    return ro_loop_for(&ro_add_loops, run->in[0]->dtype);
}

static void bias_add_gradient(ro_backward *g) {
    g->dx[0] = g->dy[0];
    if (g->wants[1])
        g->dx[1] = ro_emit_with(g, "BiasAddGrad", ro_same_attrs, g->dy[0]);
}

static ro_status channel_sums_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;

    RO_TRY(ro_expect_ranks(run, 0, 2, RO_MAX_RANK));
    return ro_output(run, 0, RO_VECTOR(ro_dim(shape, channel_axis(run))));
}

static ro_status channel_sums(ro_run *run) {
    uint32_t all = UINT32_MAX >> (32 - run->in[0]->shape.rank);
    uint32_t axes = all & ~(1u << channel_axis(run));

    return ro_reduce(RO_FOLD_SUM, run->out[0], run->in[0], axes, run->threads);
}

static void channel_sums_gradient(ro_backward *g) {
    ro_tensor *zeros = ro_emit(g, "ZerosLike", g->x[0]);
    g->dx[0] = ro_emit_with(g, "BiasAdd", ro_same_attrs, zeros, g->dy[0]);
}

/* Weight decay runs in every step, and a lowering takes twice as long. */
static ro_status l2_loss(ro_run *run) {
    double sum;

    RO_TRY(ro_sum_of_squares(run->in[0], run->threads, &sum));
    return ro_store_float(run->out[0]->dtype, run->out[0]->data, 0, sum / 2);
}

static void l2_loss_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "Mul", g->x[0], g->dy[0]);
}

#define BIAS_ATTRS "T: numbertype; data_format: {'NHWC', 'NCHW'} = 'NHWC'"

const ro_op_spec ro_layer_ops[] = {
    {
        .name = "BiasAdd",
        .summary = "Adds a vector along the last axis, or for NCHW along axis 1.",
        .inputs = "value: T; bias: T",
        .outputs = "output: T",
        .attrs = BIAS_ATTRS,
        .shape = bias_add_rule,
        .kernel = bias_add,
        .gradient = bias_add_gradient,
    },
    {
        .name = "BiasAddGrad",
        .summary = "Sums over every axis but the one that BiasAdd adds along.",
        .inputs = "out_backprop: T",
        .outputs = "output: T",
        .attrs = BIAS_ATTRS,
        .shape = channel_sums_rule,
        .kernel = channel_sums,
        .gradient = channel_sums_gradient,
    },
    {
        .name = "L2Loss",
        .summary = "Gives half the sum of the squares.",
        .inputs = "t: T",
        .outputs = "output: T",
        .attrs = "T: {half, bfloat16, float, double}",
        .shape = ro_scalar_rule,
        .kernel = l2_loss,
        .gradient = l2_loss_gradient,
    },
    {0},
};
