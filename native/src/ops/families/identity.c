/* Ops that pass values on unchanged. */
#include "ops/gradient.h"

static ro_status const_rule(ro_run *run) {
    const ro_tensor *value = ro_attr_named(run, "value").tensor;

    if (value->dtype != ro_output_dtype(run, 0))
        return ro_invalid("dtype is %s, but value is %s", ro_dtype_name(ro_output_dtype(run, 0)),
                          ro_dtype_name(value->dtype));
    return ro_output_view(run, 0, value, value->shape);
}

static ro_status identity_n_rule(ro_run *run) {
    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(ro_output_view(run, i, run->in[i], run->in[i]->shape));
    return RO_OK;
}

static void refuse_gradient(ro_backward *g) {
    const char *reason = ro_attr_string(&g->forward, "message");
    ro_emit_check(g, ro_fail(RO_NOT_FOUND, "the gradient is prevented on purpose: %s", reason));
}

const ro_op_spec ro_identity_ops[] = {
    {
        .name = "Const",
        .summary = "Gives the tensor in its attr.",
        .outputs = "output: dtype",
        .attrs = "value: tensor; dtype: type",
        .flags = RO_OP_OBJECTS,
        .shape = const_rule,
    },
    {
        .name = "Identity",
        .summary = "Gives its input, as a new tensor.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_OBJECTS,
        .shape = ro_identity_rule,
    },
    {
        .name = "StopGradient",
        .summary = "Gives its input, as a new tensor through which no gradient flows.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_OBJECTS,
        .shape = ro_identity_rule,
    },
    {
        .name = "PreventGradient",
        .summary = "Gives its input, as a new tensor whose gradient is an error with this message.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type; message: string = ''",
        .flags = RO_OP_OBJECTS,
        .shape = ro_identity_rule,
        .gradient = refuse_gradient,
    },
    {
        .name = "IdentityN",
        .summary = "Gives its inputs, as new tensors.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: list(type)",
        .flags = RO_OP_OBJECTS,
        .shape = identity_n_rule,
    },
    {
        .name = "NoOp",
        .summary = "Does nothing. In a graph, it gathers control edges.",
    },
    {0},
};
