/* Ops that TensorFlow has replaced with others, and that old graphs still hold. */
#include "ops/lowering.h"

static void lower_bias_add(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit(g, "BiasAdd", g->x[0], g->x[1]);
}

static void lower_top_k(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *k = ro_emit_int(g, ro_attr_int(&g->forward, "k"));
    ro_tensor **top = ro_emit_all(g, "TopKV2", ro_same_attrs, g->x[0], k);

    outputs[0] = ro_pick(top, 0);
    outputs[1] = ro_pick(top, 1);
}

static ro_status reverse_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(run->in[0]->shape.rank)));
    return ro_output(run, 0, run->in[0]->shape);
}

static void lower_reverse(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit(g, "ReverseV2", g->x[0], ro_emit_true_places(g, g->x[1]));
}

const ro_op_spec ro_superseded_ops[] = {
    {
        .name = "BiasAddV1",
        .summary = "Adds a vector along the last axis.",
        .inputs = "value: T; bias: T",
        .outputs = "output: T",
        .attrs = "T: numbertype",
        .lower = lower_bias_add,
    },
    {
        .name = "TopK",
        .summary = "Finds the k largest elements along the last axis, and their indices.",
        .inputs = "input: T",
        .outputs = "values: T; indices: int32",
        .attrs = "k: int >= 0; sorted: bool = true; T: realnumbertype",
        .lower = lower_top_k,
    },
    {
        .name = "Reverse",
        .summary = "Reverses the axes for which dims is true.",
        .inputs = "tensor: T; dims: bool",
        .outputs = "output: T",
        .attrs = "T: {uint8, int8, uint16, int16, uint32, int32, uint64, int64, bool, bfloat16, "
                 "half, float, double, string}",
        .shape = reverse_rule,
        .lower = lower_reverse,
    },
    {0},
};
