/* While loops. The caller fills two graphs, which are the functions of one While node. */
#include "graph.h"

static ro_status add_parameters(TF_Graph *part, const tf_list *initial) {
    for (int32_t i = 0; i < initial->count; i++) {
        ro_dtype dtype = ro_tensor_dtype(initial->items[i]);
        TF_TRY(tf_made(ro_function_add_parameter(part->graph, "input", dtype, NULL, RO_UNKNOWN)));
    }
    return RO_OK;
}

static ro_status open_part(TF_Graph *parent, const char *name, const tf_list *initial,
                           TF_Graph **part, const TF_Output **inputs) {
    TF_TRY(tf_made(*part = tf_graph_of(ro_function_new(parent->graph, name, false))));
    (*part)->parent = parent;
    TF_TRY(tf_graph_begin(*part));
    TF_TRY(tf_graph_end(*part, add_parameters(*part, initial)));

    TF_Output *parameters = tf_alloc(initial->count, sizeof *parameters);
    TF_TRY(tf_made(*inputs = parameters));
    for (int32_t i = 0; i < initial->count; i++)
        parameters[i] = tf_output_of(*part, ro_function_parameter((*part)->graph, i));
    return RO_OK;
}

static ro_status open_loop(TF_WhileParams *loop, TF_Graph *graph, tf_list *initial) {
    if (initial->count == 0)
        return tf_invalid("a loop needs at least one input");

    TF_TRY(open_part(graph, "while_cond", initial, &loop->cond_graph, &loop->cond_inputs));
    TF_TRY(open_part(graph, "while_body", initial, &loop->body_graph, &loop->body_inputs));
    TF_TRY(tf_made(loop->body_outputs = tf_alloc(initial->count, sizeof(TF_Output))));

    loop->ninputs = initial->count;
    loop->cond_graph->initial = *initial;
    return RO_OK;
}

TF_WhileParams TF_NewWhile(TF_Graph *graph, TF_Output *inputs, int count, TF_Status *status) {
    TF_WhileParams loop = {0};
    tf_list initial = {0};

    if (tf_report(status, tf_tensors_in(graph, inputs, count, &initial)) &&
        tf_report(status, open_loop(&loop, graph, &initial)))
        return loop;

    tf_clear(&initial, NULL);
    TF_AbortWhile(&loop);
    return (TF_WhileParams){0};
}

void TF_AbortWhile(const TF_WhileParams *loop) {
    if (loop) {
        TF_DeleteGraph(loop->cond_graph);
        TF_DeleteGraph(loop->body_graph);
        tf_free((void *)loop->cond_inputs);
        tf_free((void *)loop->body_inputs);
        tf_free(loop->body_outputs);
    }
}

static ro_status set_results(TF_Graph *part, const TF_Output *outputs, int count) {
    tf_list results = {0};

    ro_status code = tf_tensors_in(part, outputs, count, &results);
    if (code == RO_OK)
        code = ro_function_set_results(part->graph, tf_tensors(&results), count);
    tf_clear(&results, NULL);
    return code;
}

static ro_status finish_loop(const TF_WhileParams *loop, TF_Output *outputs) {
    if (!loop || !loop->cond_graph || !loop->cond_graph->parent)
        return tf_invalid("the parameters of a loop must come from TF_NewWhile");

    TF_TRY(tf_need(outputs, "outputs"));
    TF_TRY(tf_check_name(loop->name));
    TF_TRY(set_results(loop->cond_graph, &loop->cond_output, 1));
    TF_TRY(set_results(loop->body_graph, loop->body_outputs, loop->ninputs));
    if (TF_OperationOutputType(loop->cond_output) != RO_BOOL)
        return tf_invalid("the condition of a loop must be a boolean");

    TF_Graph *graph = loop->cond_graph->parent;
    const tf_list *initial = &loop->cond_graph->initial;
    TF_TRY(tf_graph_begin(graph));
    ro_node *node =
        ro_graph_add_while(graph->graph, loop->name, loop->cond_graph->graph,
                           loop->body_graph->graph, tf_tensors(initial), initial->count);
    TF_TRY(tf_graph_end(graph, tf_made(node)));

    for (int32_t i = 0; i < initial->count; i++)
        outputs[i] = tf_output_of(graph, ro_node_output(node, i));
    return RO_OK;
}

void TF_FinishWhile(const TF_WhileParams *loop, TF_Status *status, TF_Output *outputs) {
    tf_report(status, finish_loop(loop, outputs));
    TF_AbortWhile(loop);
}
