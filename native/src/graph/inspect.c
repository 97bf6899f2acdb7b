/* Graphs, nodes, graph tensors and functions through the public API. */
#include "graph/graph.h"
#include "state/variable.h"

static void lock_graph(const ro_graph *graph) {
    ro_lock(&((ro_graph *)graph)->mutex);
}

static void unlock_graph(const ro_graph *graph) {
    ro_unlock(&((ro_graph *)graph)->mutex);
}

static int32_t count_of(const ro_graph *graph, const int32_t *count) {
    lock_graph(graph);
    int32_t result = *count;
    unlock_graph(graph);
    return result;
}

static bool in_range(int32_t index, int32_t count, const char *what) {
    if (index < 0 || index >= count)
        ro_error_format(RO_OUT_OF_RANGE, "there is no %s %d: there are %d", what, index, count);
    return index >= 0 && index < count;
}

static ro_tensor *tensor_at(const ro_graph *graph, const ro_tensors *tensors, int32_t index,
                            const char *what) {
    lock_graph(graph);
    ro_tensor *tensor = in_range(index, tensors->count, what) ? tensors->items[index] : NULL;
    unlock_graph(graph);
    return tensor;
}

static ro_node *node_at(const ro_graph *graph, const ro_nodes *nodes, int32_t index,
                        const char *what) {
    lock_graph(graph);
    ro_node *node = in_range(index, nodes->count, what) ? nodes->items[index] : NULL;
    unlock_graph(graph);
    return node;
}

/* ---- Graphs and functions ------------------------------------------------------------------- */

static bool bad_graph(const ro_graph *graph) {
    return ro_expect(graph, &ro_graph_class, "graph") != RO_OK;
}

int32_t ro_graph_num_nodes(const ro_graph *graph) {
    return bad_graph(graph) ? -1 : count_of(graph, &graph->nodes.count);
}

ro_node *ro_graph_node(const ro_graph *graph, int32_t id) {
    return bad_graph(graph) ? NULL : node_at(graph, &graph->nodes, id, "node");
}

ro_node *ro_graph_find(const ro_graph *graph, const char *name) {
    if (bad_graph(graph))
        return NULL;

    lock_graph(graph);
    ro_node *node = name ? ro_table_get(&graph->by_name, name, strlen(name)) : NULL;
    unlock_graph(graph);

    if (!node)
        ro_error_format(RO_NOT_FOUND, "the graph has no node named '%s'", name ? name : "(NULL)");
    return node;
}

const char *ro_function_name(const ro_graph *function) {
    return bad_graph(function) ? NULL : function->name ? function->name : "";
}

int32_t ro_function_num_parameters(const ro_graph *function) {
    return bad_graph(function) ? -1 : count_of(function, &function->parameters.count);
}

int32_t ro_function_num_results(const ro_graph *function) {
    return bad_graph(function) ? -1 : count_of(function, &function->results.count);
}

int32_t ro_function_num_targets(const ro_graph *function) {
    return bad_graph(function) ? -1 : count_of(function, &function->targets.count);
}

ro_tensor *ro_function_parameter(const ro_graph *function, int32_t index) {
    return bad_graph(function) ? NULL
                               : tensor_at(function, &function->parameters, index, "parameter");
}

ro_tensor *ro_function_result(const ro_graph *function, int32_t index) {
    return bad_graph(function) ? NULL : tensor_at(function, &function->results, index, "result");
}

ro_node *ro_function_target(const ro_graph *function, int32_t index) {
    return bad_graph(function) ? NULL : node_at(function, &function->targets, index, "target");
}

ro_tensor *ro_function_captured(const ro_graph *function, int32_t parameter) {
    const ro_tensor *tensor = ro_function_parameter(function, parameter);
    if (!tensor)
        return NULL;

    lock_graph(function);
    ro_tensor *captured = ro_edge_of(tensor)->node->captured;
    unlock_graph(function);

    if (!captured)
        ro_error_format(RO_NOT_FOUND, "parameter %d holds no captured tensor", parameter);
    return captured;
}

/* ---- Nodes ---------------------------------------------------------------------------------- */

static bool bad_node(const ro_node *node) {
    return ro_expect(node, &ro_node_class, "node") != RO_OK;
}

ro_graph *ro_node_graph(const ro_node *node) {
    return bad_node(node) ? NULL : node->graph;
}

int32_t ro_node_id(const ro_node *node) {
    return bad_node(node) ? -1 : node->id;
}

const char *ro_node_name(const ro_node *node) {
    return bad_node(node) ? NULL : node->name;
}

const char *ro_node_origin(const ro_node *node) {
    if (bad_node(node))
        return NULL;

    lock_graph(node->graph);
    const char *origin = node->origin;
    unlock_graph(node->graph);
    return origin ? origin : "";
}

ro_call *ro_node_call(const ro_node *node) {
    if (bad_node(node))
        return NULL;

    /* A copy, so that nothing the caller does to it can reach the node. */
    lock_graph(node->graph);
    ro_call *call = ro_call_with(node->call->op, node->call->attrs);
    unlock_graph(node->graph);
    return call;
}

int32_t ro_node_num_inputs(const ro_node *node) {
    return bad_node(node) ? -1 : count_of(node->graph, &node->inputs.count);
}

int32_t ro_node_num_outputs(const ro_node *node) {
    return bad_node(node) ? -1 : count_of(node->graph, &node->outputs.count);
}

int32_t ro_node_num_control_inputs(const ro_node *node) {
    return bad_node(node) ? -1 : count_of(node->graph, &node->controls.count);
}

ro_tensor *ro_node_input(const ro_node *node, int32_t index) {
    return bad_node(node) ? NULL : tensor_at(node->graph, &node->inputs, index, "input");
}

ro_tensor *ro_node_output(const ro_node *node, int32_t index) {
    return bad_node(node) ? NULL : tensor_at(node->graph, &node->outputs, index, "output");
}

ro_node *ro_node_control_input(const ro_node *node, int32_t index) {
    return bad_node(node) ? NULL : node_at(node->graph, &node->controls, index, "control input");
}

int32_t ro_node_has_effects(const ro_node *node) {
    if (bad_node(node))
        return -1;

    lock_graph(node->graph);
    bool has_effects = ro_has_effects(node);
    unlock_graph(node->graph);
    return has_effects;
}

/* ---- Graph tensors -------------------------------------------------------------------------- */

static ro_status expect_edge(const ro_tensor *tensor) {
    if (ro_is(tensor, &ro_tensor_class))
        return ro_invalid("tensor must be a graph tensor, but it has a value");
    return ro_expect(tensor, &ro_edge_class, "tensor");
}

ro_node *ro_tensor_node(const ro_tensor *tensor) {
    return expect_edge(tensor) ? NULL : ro_edge_of(tensor)->node;
}

int32_t ro_tensor_output_index(const ro_tensor *tensor) {
    return expect_edge(tensor) ? -1 : ro_edge_of(tensor)->index;
}

static bool takes(const ro_node *node, const ro_tensor *tensor) {
    for (int32_t i = 0; i < node->inputs.count; i++) {
        if (node->inputs.items[i] == tensor)
            return true;
    }
    return false;
}

int32_t ro_tensor_next_consumer(const ro_tensor *tensor, int32_t after) {
    if (expect_edge(tensor))
        return -1;

    const ro_graph *graph = ro_graph_of(tensor);
    int32_t found = -1;

    lock_graph(graph);
    for (int64_t id = ro_max(after, -1) + 1; id < graph->nodes.count && found < 0; id++) {
        if (takes(graph->nodes.items[id], tensor))
            found = (int32_t)id;
    }
    unlock_graph(graph);
    return found;
}

static ro_status copy_shape(const ro_tensor *tensor, bool of_element, int64_t *dims,
                            int32_t *rank) {
    RO_TRY(ro_expect_any_tensor(tensor, "tensor"));
    if (!dims || !rank)
        return ro_invalid("dims and rank must not be NULL");

    const ro_symbol *symbol = ro_as_symbol(tensor);
    if (symbol)
        lock_graph(ro_graph_of(tensor));

    ro_shape shape = !of_element ? tensor->shape : symbol ? symbol->element_shape : RO_ANY_SHAPE;
    *rank = shape.rank;
    for (int32_t i = 0; i < shape.rank; i++)
        dims[i] = shape.dims[i];

    if (symbol)
        unlock_graph(ro_graph_of(tensor));
    return RO_OK;
}

ro_status ro_tensor_static_shape(const ro_tensor *tensor, int64_t *dims, int32_t *rank) {
    return copy_shape(tensor, false, dims, rank);
}

ro_status ro_tensor_element_shape(const ro_tensor *tensor, int64_t *dims, int32_t *rank) {
    return copy_shape(tensor, true, dims, rank);
}

ro_status ro_tensor_refine_shape(ro_tensor *tensor, const int64_t *dims, int32_t rank) {
    ro_shape shape = {rank, dims};
    ro_dims merged;

    RO_TRY(expect_edge(tensor));
    RO_TRY(ro_shape_check(shape));
    RO_TRY(ro_graph_open(ro_graph_of(tensor)));

    ro_dims_set(&merged, tensor->shape);
    ro_status status = ro_dims_merge(&merged, shape)
                           ? ro_symbol_set_shape(ro_as_symbol(tensor), ro_shape_of(&merged))
                           : ro_invalid("the shapes %s and %s are incompatible",
                                        ro_shape_text(tensor->shape), ro_shape_text(shape));
    unlock_graph(ro_graph_of(tensor));
    return status;
}

ro_tensor *ro_tensor_static_value(const ro_tensor *tensor) {
    if (expect_edge(tensor))
        return NULL;

    ro_tensor *value = NULL;
    lock_graph(ro_graph_of(tensor));
    if (tensor->data)
        value = ro_tensor_view(ro_as_symbol(tensor)->known, tensor->shape);
    else
        ro_error_format(RO_NOT_FOUND, "the value is not known until the graph runs");
    unlock_graph(ro_graph_of(tensor));
    return value;
}

ro_dtype ro_tensor_element_dtype(const ro_tensor *tensor) {
    if (ro_expect_any_tensor(tensor, "tensor"))
        return RO_NO_DTYPE;

    if (ro_as_symbol(tensor))
        return count_of(ro_graph_of(tensor), &ro_as_symbol(tensor)->element_dtype);

    const ro_resource_kind *kind = ro_kind_in(tensor);
    bool is_variable = kind == &ro_variable_kind || (kind && kind->shape);
    return is_variable ? ro_resource_dtype(ro_tensor_unwrap(tensor)) : RO_NO_DTYPE;
}

ro_status ro_tensor_set_element(ro_tensor *tensor, ro_dtype dtype, const int64_t *dims,
                                int32_t rank) {
    RO_TRY(expect_edge(tensor));
    if (dtype != RO_NO_DTYPE && !ro_dtype_in(dtype, RO_ALL_DTYPES))
        return ro_invalid("%d is not a dtype", dtype);

    RO_TRY(ro_graph_open(ro_graph_of(tensor)));
    ro_status status = ro_symbol_set_element(ro_as_symbol(tensor), dtype, (ro_shape){rank, dims});
    unlock_graph(ro_graph_of(tensor));
    return status;
}
