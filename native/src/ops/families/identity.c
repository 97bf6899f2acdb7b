/* Ops that pass values on unchanged. */
#include "ops/lowering.h"

static ro_status const_rule(ro_run *run) {
    const ro_tensor *value = ro_attr_named(run, "value").tensor;

    if (value->dtype != ro_output_dtype(run, 0))
        return ro_invalid("dtype is %s, but value is %s", ro_dtype_name(ro_output_dtype(run, 0)),
                          ro_dtype_name(value->dtype));
    return ro_output_view(run, 0, value, value->shape);
}

static ro_status identity_n_rule(ro_run *run) {
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output_view(run, i, run->in[i], run->in[i]->shape));
    return RO_OK;
}

static void refuse_gradient(ro_backward *g) {
    const char *reason = ro_attr_string(&g->forward, "message");
    ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "it is refused on purpose: %s", reason));
}

/*
 * `backward` takes a gradient for each value and then `saved`. It gives a gradient for each of
 * `receivers`, which are places among the sources.
 */
static void custom_gradient(ro_backward *g) {
    const ro_run *forward = &g->forward;
    const ro_list *receivers = ro_attr_named(forward, "receivers").list;
    int32_t num_values = forward->num_outputs;
    int32_t num_sources = ro_attr_named(forward, "Tsources").list->count;
    int32_t num_arguments = forward->num_inputs - num_sources;

    ro_tensor **arguments = ro_emit_scratch(g, num_arguments, sizeof(ro_tensor *));
    for (int32_t i = 0; arguments && i < num_arguments; i++)
        arguments[i] = i < num_values ? ro_dy_or_zeros(g, i) : g->x[num_sources + i];

    ro_call *call = ro_builder_hold(g->builder, ro_call_new("StatefulPartitionedCall"));
    if (!call || !ro_emit_check(g, ro_call_set_list(call, "Tout")) ||
        !ro_emit_check(g, ro_call_set_whole(call, "f", ro_attr_named(forward, "backward"))))
        return;

    for (int32_t i = 0; i < receivers->count; i++) {
        int64_t source = receivers->items[i].i;
        if (source < 0 || source >= num_sources) {
            ro_emit_check(g, ro_invalid("receivers must be places among the sources"));
            return;
        }
        ro_emit_check(g,
                      ro_call_set_int(call, "Tout", ro_gradient_dtype(g->x[num_values + source])));
    }

    ro_tensor **results = ro_emit_call(g, call, arguments, num_arguments);
    for (int32_t i = 0; results && i < receivers->count; i++) {
        int32_t input = num_values + (int32_t)receivers->items[i].i;

        if (ro_emit_check(g, ro_check_gradient(g, input, results[i])))
            g->dx[input] = results[i];
    }
}

const ro_op_spec ro_identity_ops[] = {
    {
        .name = "Const",
        .summary = "Gives the tensor in its attr.",
        .outputs = "output: dtype",
        .attrs = "value: tensor; dtype: type",
        .flags = RO_OP_CONSTANT | RO_OP_OBJECTS,
        .shape = const_rule,
    },
    {
        .name = "Identity",
        .summary = "Gives its input, as a new tensor.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_ALIAS | RO_OP_OBJECTS | RO_OP_TAKES_SPARSE,
        .shape = ro_identity_rule,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "StopGradient",
        .summary = "Gives its input, as a new tensor through which no gradient flows.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_ALIAS | RO_OP_OBJECTS,
        .shape = ro_identity_rule,
        .gradient = ro_no_gradient,
    },
    {
        .name = "PreventGradient",
        .summary = "Gives its input, as a new tensor whose gradient is an error with this message.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: type; message: string = ''",
        .flags = RO_OP_ALIAS | RO_OP_OBJECTS,
        .shape = ro_identity_rule,
        .gradient = refuse_gradient,
    },
    {
        .name = "IdentityN",
        .summary = "Gives its inputs, as new tensors.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: list(type)",
        .flags = RO_OP_OBJECTS | RO_OP_TAKES_SPARSE,
        .shape = identity_n_rule,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "CustomGradient",
        .summary = "Gives values, with a gradient that goes to sources by a function of its own.",
        .inputs = "values: T; sources: Tsources; saved: Tsaved",
        .outputs = "output: T",
        .attrs = "T: list(type); Tsources: list(type) >= 0; Tsaved: list(type) >= 0; "
                 "backward: func; receivers: list(int)",
        .flags = RO_OP_OBJECTS | RO_OP_OWN | RO_OP_KERNEL_SHAPES,
        .shape = identity_n_rule,
        .kernel = identity_n_rule,
        .gradient = custom_gradient,
        .lower = ro_lower_to_identity,
    },
    {
        .name = "NoOp",
        .summary = "Does nothing. In a graph, it gathers control edges.",
    },
    {0},
};
