/* Adding gradients to a graph. */
#include "graph.h"

typedef struct problem {
    ro_graph *graph;
    bool has_gradient_functions;
    char *prefix;
    tf_list targets, seeds, sources;
    ro_tensor **gradients; /* Each is counted, or NULL. */
} problem;

static ro_status choose_prefix(problem *asked, const char *prefix) {
    if (!prefix)
        return tf_made(asked->prefix = tf_unused_name(asked->graph, "gradients"));

    TF_TRY(tf_check_name(prefix));
    if (tf_is_name_used(asked->graph, prefix))
        return tf_invalid("the prefix '%s' is already used in the graph", prefix);
    return tf_replace_text(&asked->prefix, prefix);
}

/* Differentiating a function's body would pass over a function given as its gradient. */
static ro_status check_no_function(const ro_node *node) {
    ro_call *call = ro_node_call(node);
    TF_TRY(tf_made(call));

    const ro_op *op = ro_call_op(call);
    ro_release(call);
    for (int32_t i = 0; i < ro_op_part_count(op, RO_ATTRS); i++) {
        if (ro_op_attr_kind(op, i) == RO_ATTR_FUNCTION)
            return tf_unsupported("the gradient of a call in a graph that has gradient functions");
    }
    return RO_OK;
}

static ro_status check_paths(const problem *asked) {
    int32_t count = ro_graph_num_nodes(asked->graph);
    bool *needed = tf_alloc(count, sizeof *needed);
    TF_TRY(tf_made(needed));

    for (int32_t i = 0; i < asked->targets.count; i++)
        needed[ro_node_id(ro_tensor_node(asked->targets.items[i]))] = true;

    ro_status code = RO_OK;
    for (int32_t id = count - 1; code == RO_OK && id >= 0; id--) {
        const ro_node *node = ro_graph_node(asked->graph, id);

        if (needed[id] && asked->has_gradient_functions)
            code = check_no_function(node);
        for (int32_t i = 0; needed[id] && i < ro_node_num_inputs(node); i++)
            needed[ro_node_id(ro_tensor_node(ro_node_input(node, i)))] = true;
    }

    for (int32_t i = 0; code == RO_OK && i < asked->sources.count; i++) {
        const ro_node *source = ro_tensor_node(asked->sources.items[i]);
        if (!needed[ro_node_id(source)])
            code = tf_invalid("no y depends on '%s'", ro_node_name(source));
    }
    tf_free(needed);
    return code;
}

/* Callers expect each gradient to be an operation of its own, under the prefix. */
static ro_status give_own_node(const problem *asked, ro_tensor **gradient) {
    char *name = tf_join(asked->prefix, "/", "gradient");
    ro_call *call = name ? ro_call_new("Identity") : NULL;
    ro_node *node = call ? ro_graph_add(asked->graph, call, name, gradient, 1) : NULL;

    tf_free(name);
    ro_release(call);
    TF_TRY(tf_made(node));

    ro_release(*gradient);
    *gradient = ro_retain(ro_node_output(node, 0));
    return RO_OK;
}

static ro_status differentiate(problem *asked, const char *prefix) {
    TF_TRY(choose_prefix(asked, prefix));
    TF_TRY(check_paths(asked));
    TF_TRY(tf_made(asked->gradients = tf_alloc(asked->sources.count, sizeof(ro_tensor *))));

    ro_status code = ro_graph_gradients(asked->graph, asked->prefix, tf_tensors(&asked->targets),
                                        tf_tensors(&asked->seeds), asked->targets.count,
                                        tf_tensors(&asked->sources), asked->sources.count, NULL, 0,
                                        asked->gradients, NULL);

    /* This is TensorFlow's code for an op that has no gradient. */
    TF_TRY(code == RO_UNIMPLEMENTED ? RO_NOT_FOUND : code);
    for (int32_t i = 0; i < asked->sources.count; i++)
        TF_TRY(asked->gradients[i] ? give_own_node(asked, &asked->gradients[i]) : RO_OK);
    return RO_OK;
}

void TF_AddGradientsWithPrefix(TF_Graph *graph, const char *prefix, TF_Output *targets,
                               int num_targets, TF_Output *sources, int num_sources,
                               TF_Output *seeds, TF_Status *status, TF_Output *results) {
    problem asked = {.graph = graph ? graph->graph : NULL,
                     .has_gradient_functions = graph && graph->has_gradient_functions};

    bool failed = tf_need_array(results, num_sources, "the array for the gradients") ||
                  tf_tensors_in(graph, targets, num_targets, &asked.targets) ||
                  tf_tensors_in(graph, seeds, seeds ? num_targets : 0, &asked.seeds) ||
                  tf_tensors_in(graph, sources, num_sources, &asked.sources) ||
                  tf_graph_begin(graph);
    failed = !tf_report(status,
                        failed ? tf_failure() : tf_graph_end(graph, differentiate(&asked, prefix)));

    for (int i = 0; asked.gradients && i < num_sources; i++) {
        if (!failed)
            results[i] = tf_output_of(graph, asked.gradients[i]);
        ro_release(asked.gradients[i]);
    }
    tf_free(asked.gradients);
    tf_free(asked.prefix);
    tf_clear(&asked.targets, NULL);
    tf_clear(&asked.seeds, NULL);
    tf_clear(&asked.sources, NULL);
}

void TF_AddGradients(TF_Graph *graph, TF_Output *targets, int num_targets, TF_Output *sources,
                     int num_sources, TF_Output *seeds, TF_Status *status, TF_Output *results) {
    TF_AddGradientsWithPrefix(graph, NULL, targets, num_targets, sources, num_sources, seeds,
                              status, results);
}
