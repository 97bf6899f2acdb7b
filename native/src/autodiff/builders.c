/* The two builders: one runs ops, and the other adds nodes. */
#include <stdio.h>

#include "autodiff/engine.h"

static ro_status run_now(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                         int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    return ro_execute(builder->context, call, inputs, num_inputs, outputs, num_outputs);
}

/* A node is named after the one that it differentiates, and blames the same line. */
static ro_status add_node(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                          int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    const ro_node *source = builder->source;
    char name[512];

    snprintf(name, sizeof name, "%.200s/%.200s%s%.100s", builder->prefix,
             source ? source->name : "", source ? "_grad/" : "", call->op->spec.name);

    ro_node *node = ro_graph_add(builder->graph, call, name, inputs, num_inputs);
    if (!node)
        return ro_failure();
    if (source && source->origin)
        RO_TRY(ro_node_set_origin(node, source->origin));

    for (int32_t i = 0; i < num_outputs; i++)
        outputs[i] = ro_ref(ro_node_output(node, i));
    return RO_OK;
}

ro_builder ro_eager_builder(ro_context *context) {
    return (ro_builder){.apply = run_now, .context = context};
}

ro_builder ro_graph_builder(ro_graph *graph, const char *prefix) {
    return (ro_builder){.apply = add_node, .graph = graph, .prefix = prefix ? prefix : "gradients"};
}
