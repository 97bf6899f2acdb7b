/* Building graphs. */
#include "graph/graph.h"

#include <stdio.h>

#include "core/memory.h"

ro_status ro_tensors_push(ro_tensors *tensors, ro_tensor *tensor) {
    RO_TRY(ro_reserve(&tensors->items, &tensors->capacity, tensors->count + 1LL, sizeof tensor));
    tensors->items[tensors->count++] = tensor;
    return RO_OK;
}

ro_status ro_nodes_push(ro_nodes *nodes, ro_node *node) {
    RO_TRY(ro_reserve(&nodes->items, &nodes->capacity, nodes->count + 1LL, sizeof node));
    nodes->items[nodes->count++] = node;
    return RO_OK;
}

void ro_edge_free(ro_tensor *edge) {
    ro_symbol_clear(ro_as_symbol(edge));
    ro_free(edge);
}

static void free_node(ro_node *node) {
    for (int32_t i = 0; i < node->outputs.count; i++)
        ro_edge_free(node->outputs.items[i]);
    ro_free(node->outputs.items);
    ro_free(node->inputs.items);
    ro_free(node->controls.items);
    ro_free(node->name);
    ro_free(node->origin);
    ro_unref(node->call);
    ro_unref(node->captured);
    ro_free(node);
}

static void destroy_graph(void *object) {
    ro_graph *graph = object;

    ro_unref(atomic_load(&graph->programs));
    for (int32_t i = 0; i < graph->nodes.count; i++)
        free_node(graph->nodes.items[i]);

    ro_free(graph->nodes.items);
    ro_free(graph->parameters.items);
    ro_free(graph->results.items);
    ro_free(graph->targets.items);
    ro_free(graph->name);
    ro_table_clear(&graph->by_name);
    ro_table_clear(&graph->by_captured);
    ro_unref(graph->outer);
    ro_mutex_destroy(&graph->mutex);
    ro_free(graph);
}

static void *graph_of_node(const void *node) {
    return ((const ro_node *)node)->graph;
}

static void *graph_of_edge(const void *edge) {
    return ro_graph_of(edge);
}

const ro_class ro_graph_class = {.name = "a graph", .destroy = destroy_graph};
const ro_class ro_node_class = {.name = "a node", .owner = graph_of_node};
const ro_class ro_edge_class = {
    .name = "a graph tensor, which has no value",
    .owner = graph_of_edge,
    .is_symbol = true,
};

ro_graph *ro_graph_new(void) {
    ro_graph *graph = ro_object_new(&ro_graph_class, sizeof *graph);
    if (graph)
        ro_mutex_init(&graph->mutex, RO_RANK_GRAPH);
    return graph;
}

ro_status ro_expect_any_tensor(const void *handle, const char *name) {
    return ro_is(handle, &ro_edge_class) ? RO_OK : ro_expect_tensor(handle, name);
}

ro_status ro_graph_open(ro_graph *graph) {
    RO_TRY(ro_expect(graph, &ro_graph_class, "graph"));

    ro_lock(&graph->mutex);
    if (!atomic_load(&graph->finished))
        return RO_OK;

    ro_unlock(&graph->mutex);
    return ro_fail(RO_FAILED_PRECONDITION, "the function '%s' is finished, so it cannot change",
                   graph->name);
}

ro_status ro_blame(const ro_node *node) {
    ro_error_append("\n  in the node '%s'", node->name);
    if (node->origin)
        return ro_error_append(", made at %s", node->origin);

    /* An imported node has no origin, and the calls around it often share one name. */
    if (atomic_load(&node->graph->finished))
        return ro_error_append(" of the function '%s'", node->graph->name);
    return ro_failure();
}

ro_graph *ro_function_in(const ro_call *call, int32_t index) {
    for (int32_t i = 0; i < call->op->num_attrs; i++) {
        const ro_attr_def *def = &call->op->attrs[i];
        if (def->kind != RO_ATTR_FUNCTION)
            continue;

        int32_t count = def->is_list ? call->attrs[i].list->count : 1;
        if (index < count)
            return def->is_list ? call->attrs[i].list->items[index].object : call->attrs[i].object;
        index -= count;
    }
    return NULL;
}

bool ro_has_effects(const ro_node *node) {
    uint32_t flags = node->call->op->spec.flags;
    const ro_graph *function;
    int32_t count = 0;

    for (; (function = ro_function_in(node->call, count)); count++) {
        if (function->targets.count > 0)
            return true;
    }
    return flags & (RO_OP_WRITES | RO_OP_WRITES_FILES | RO_OP_CALLS_HOST) ||
           (flags & RO_OP_STATEFUL && node->outputs.count == 0 && !count);
}

/* ---- Adding a node -------------------------------------------------------------------------- */

static ro_status check_name(const char *name) {
    if (*name == '\0' || *name == '^' || strchr(name, ':'))
        return ro_invalid("a node's name must not be empty, start with ^ or hold a colon: '%s'",
                          name);
    return RO_OK;
}

static ro_status choose_name(ro_node *node, const char *wanted) {
    enum { SUFFIX_BYTES = 16 };
    const ro_table *names = &node->graph->by_name;
    size_t length = strlen(wanted);

    RO_TRY(check_name(wanted));
    if (!(node->name = ro_alloc(length + SUFFIX_BYTES)))
        return ro_failure();
    memcpy(node->name, wanted, length + 1);

    ro_node *first = ro_table_get(names, wanted, length);
    while (first && ro_table_get(names, node->name, strlen(node->name)))
        snprintf(node->name + length, SUFFIX_BYTES, "_%d", ++first->last_suffix);
    return RO_OK;
}

ro_tensor *ro_edge_new(ro_node *node, int32_t index, ro_dtype dtype) {
    ro_edge *edge = ro_calloc(1, sizeof *edge);
    if (!edge)
        return NULL;

    ro_symbol_init(&edge->symbol, &ro_edge_class, dtype);
    edge->node = node;
    edge->index = index;
    edge->id = node->graph->num_edges++;
    return &edge->symbol.tensor;
}

ro_status ro_node_add_output(ro_node *node, ro_dtype dtype) {
    ro_tensor *edge = ro_edge_new(node, node->outputs.count, dtype);
    if (edge && ro_tensors_push(&node->outputs, edge) == RO_OK)
        return RO_OK;

    ro_free(edge);
    return ro_failure();
}

static ro_status bind_node(ro_node *node, const ro_call *call, ro_tensor *const *inputs,
                           int32_t num_inputs) {
    ro_binding binding;
    RO_TRY(ro_bind(&binding, call, inputs, num_inputs));

    node->call = ro_call_with(call->op, binding.attrs);
    ro_unbind(&binding);
    if (!node->call)
        return ro_failure();

    for (int32_t i = 0; i < num_inputs; i++)
        RO_TRY(ro_tensors_push(&node->inputs, inputs[i]));

    const ro_op *op = call->op;
    for (const ro_arg_def *arg = op->outputs; arg < op->outputs + op->num_outputs; arg++) {
        for (int32_t item = 0; item < ro_arg_length(op, node->call->attrs, arg); item++)
            RO_TRY(ro_node_add_output(node, ro_arg_dtype(op, node->call->attrs, arg, item)));
    }
    return RO_OK;
}

/* Every run of a session must find the same variable, so one without a name takes its node's. */
static ro_status name_resource(ro_node *node) {
    int64_t bytes = 0;

    if (node->graph->name || !ro_node_has(node, RO_OP_FINDS_RESOURCE))
        return RO_OK;

    ro_call_get_string(node->call, "shared_name", 0, &bytes);
    return bytes ? RO_OK
                 : ro_call_set_string(node->call, "shared_name", node->name,
                                      (int64_t)strlen(node->name));
}

static ro_status note_functions(const ro_node *node) {
    ro_graph *graph = node->graph, *function;
    bool is_stateful = node->call->op->spec.flags & RO_OP_STATEFUL;

    for (int32_t i = 0; (function = ro_function_in(node->call, i)); i++) {
        if (function->depth >= RO_MAX_NESTING)
            return ro_refuse_nesting();
        graph->depth = (int32_t)ro_max(graph->depth, function->depth + 1);
        is_stateful |= function->is_stateful;
    }
    graph->is_stateful |= is_stateful;
    return RO_OK;
}

static ro_status build_node(ro_node *node, const ro_call *call, const char *name,
                            ro_tensor *const *inputs, int32_t num_inputs) {
    ro_graph *graph = node->graph;

    RO_TRY(choose_name(node, name ? name : call->op->spec.name));
    RO_TRY(bind_node(node, call, inputs, num_inputs));
    RO_TRY(name_resource(node));
    RO_TRY(ro_infer(node));
    RO_TRY(note_functions(node));

    RO_TRY(ro_table_reserve(&graph->by_name, 1));
    RO_TRY(ro_nodes_push(&graph->nodes, node));
    return ro_table_put(&graph->by_name, node->name, strlen(node->name), node);
}

ro_node *ro_graph_add_locked(ro_graph *graph, const ro_call *call, const char *name,
                             ro_tensor *const *inputs, int32_t num_inputs) {
    ro_node *node = ro_object_new(&ro_node_class, sizeof *node);
    if (!node)
        return NULL;

    node->graph = graph;
    node->id = graph->nodes.count;
    if (build_node(node, call, name, inputs, num_inputs) == RO_OK)
        return node;

    ro_error_prepend("%s: ", call->op->spec.name);
    free_node(node);
    return NULL;
}

void ro_graph_truncate(ro_graph *graph, int32_t count) {
    while (graph->nodes.count > count) {
        ro_node *node = graph->nodes.items[--graph->nodes.count];

        ro_table_remove(&graph->by_name, node->name, strlen(node->name));
        free_node(node);
    }
    for (int32_t id = 0; id < count; id++)
        graph->nodes.items[id]->last_suffix = 0;
}

ro_status ro_graph_capture_all(ro_graph *graph, ro_tensor *const *tensors, int32_t count,
                               ro_tensors *own) {
    RO_TRY(ro_expect_array(tensors, count, "inputs"));

    for (int32_t i = 0; i < count; i++) {
        ro_tensor *captured = ro_graph_capture(graph, tensors[i]);
        RO_TRY(captured ? ro_tensors_push(own, captured) : ro_failure());
    }
    return RO_OK;
}

ro_node *ro_graph_add(ro_graph *graph, const ro_call *call, const char *name,
                      ro_tensor *const *inputs, int32_t num_inputs) {
    ro_tensors own = {0};
    ro_node *node = NULL;

    if (ro_expect(call, &ro_call_class, "call"))
        return NULL;

    if (ro_graph_capture_all(graph, inputs, num_inputs, &own) || ro_graph_open(graph)) {
        ro_error_prepend("%s: ", call->op->spec.name);
    } else {
        node = ro_graph_add_locked(graph, call, name, own.items, own.count);
        ro_unlock(&graph->mutex);
    }
    ro_free(own.items);
    return node;
}

ro_node *ro_graph_add_op(ro_graph *graph, const char *op_name, const char *name,
                         ro_tensor *const *inputs, int32_t num_inputs) {
    ro_call *call = ro_call_new(op_name);
    ro_node *node = call ? ro_graph_add(graph, call, name, inputs, num_inputs) : NULL;

    ro_unref(call);
    return node;
}

/* ---- Changing a node ------------------------------------------------------------------------ */

ro_status ro_node_add_control_input(ro_node *node, ro_node *earlier) {
    RO_TRY(ro_expect(node, &ro_node_class, "node"));
    RO_TRY(ro_expect(earlier, &ro_node_class, "earlier"));
    if (earlier->graph != node->graph || earlier->id >= node->id) {
        ro_error_format(RO_INVALID_ARGUMENT,
                        "a control input of '%s' must be an earlier node of the same graph",
                        node->name);
        return ro_blame(earlier);
    }

    RO_TRY(ro_graph_open(node->graph));
    ro_status status = ro_nodes_push(&node->controls, earlier);
    ro_unlock(&node->graph->mutex);
    return status;
}

ro_status ro_node_set_origin(ro_node *node, const char *origin) {
    RO_TRY(ro_expect(node, &ro_node_class, "node"));
    if (!origin)
        return ro_invalid("origin must not be NULL");

    RO_TRY(ro_graph_open(node->graph));
    ro_status status = RO_OK;
    if (node->origin) /* A run may be quoting it. */
        status = ro_fail(RO_FAILED_PRECONDITION, "the node '%s' has its origin", node->name);
    else if (!(node->origin = ro_copy_text(origin, strlen(origin))))
        status = ro_failure();
    ro_unlock(&node->graph->mutex);
    return status;
}
