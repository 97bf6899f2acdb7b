/* Building functions: parameters, captures and results, and the calls that name them. */
#include "core/memory.h"
#include "graph/graph.h"

ro_status ro_expect_function(const ro_graph *function) {
    RO_TRY(ro_expect(function, &ro_graph_class, "function"));
    return function->name ? RO_OK : ro_invalid("expected a function, but got a plain graph");
}

static ro_status open_function(ro_graph *function) {
    RO_TRY(ro_expect_function(function));
    return ro_graph_open(function);
}

/* The graph around an unfinished function, with a count that the caller drops. */
static ro_graph *outer_of(ro_graph *graph) {
    ro_lock(&graph->mutex);
    ro_graph *outer = ro_ref(graph->outer);
    ro_unlock(&graph->mutex);
    return outer;
}

static bool mirrors(const ro_graph *graph, const ro_graph *other) {
    return graph->mirror && graph->mirror->forward == other;
}

static bool sees(const ro_graph *graph, const ro_graph *other) {
    return graph == other || mirrors(graph, other);
}

/* How many steps outward lead from `graph` to `wanted`, which may be NULL; or -1. */
static int32_t steps_out(ro_graph *graph, const ro_graph *wanted) {
    int32_t steps = 0;

    for (ro_ref(graph); graph && !sees(graph, wanted); steps++) {
        ro_graph *outer = outer_of(graph);
        ro_unref(graph);
        graph = outer;
    }

    bool arrived = graph || !wanted;
    ro_unref(graph);
    return arrived ? steps : -1;
}

ro_graph *ro_function_new(ro_graph *outer, const char *name, int32_t keeps_effects) {
    if (outer && ro_expect(outer, &ro_graph_class, "outer"))
        return NULL;

    int32_t level = steps_out(outer, NULL);
    if (level > RO_MAX_NESTING) {
        ro_refuse_nesting();
        return NULL;
    }

    name = name && *name ? name : "function";
    ro_graph *function = ro_graph_new();
    if (!function || !(function->name = ro_copy_text(name, strlen(name)))) {
        ro_unref(function);
        return NULL;
    }

    function->outer = ro_ref(outer);
    function->level = level;
    function->keeps_effects = keeps_effects;
    return function;
}

/* ---- Parameters and captures ---------------------------------------------------------------- */

static ro_tensor *add_parameter(ro_graph *function, const char *name, ro_dtype dtype,
                                ro_shape shape) {
    ro_tensors *parameters = &function->parameters;
    ro_call *call = ro_call_new("Placeholder");
    ro_node *node = NULL;

    if (call && !ro_call_set_int(call, "dtype", dtype) &&
        !ro_call_set_shape(call, "shape", shape.dims, shape.rank) &&
        !ro_reserve(&parameters->items, &parameters->capacity, parameters->count + 1LL,
                    sizeof(ro_tensor *)))
        node = ro_graph_add_locked(function, call, name, NULL, 0);
    ro_unref(call);

    return node && !ro_tensors_push(parameters, node->outputs.items[0]) ? node->outputs.items[0]
                                                                        : NULL;
}

int32_t ro_own_parameters(const ro_graph *function) {
    int32_t count = function->parameters.count;

    while (count > 0 && ro_edge_of(function->parameters.items[count - 1])->node->captured)
        count--;
    return count;
}

ro_tensor *ro_function_add_parameter(ro_graph *function, const char *name, ro_dtype dtype,
                                     const int64_t *dims, int32_t rank) {
    if (open_function(function))
        return NULL;

    int32_t place = ro_own_parameters(function);
    ro_tensor *parameter = add_parameter(function, name, dtype, (ro_shape){rank, dims});
    if (parameter) {
        ro_tensor **items = function->parameters.items;
        memmove(items + place + 1, items + place,
                (function->parameters.count - 1 - place) * sizeof parameter);
        items[place] = parameter;
    }
    ro_unlock(&function->mutex);
    return parameter;
}

ro_tensor *ro_graph_add_constant(ro_graph *graph, ro_tensor *value) {
    ro_call *call = ro_call_new("Const");
    ro_node *node = NULL;

    if (call && !ro_call_set_tensor(call, "value", value) &&
        !ro_call_set_int(call, "dtype", value->dtype))
        node = ro_graph_add_locked(graph, call, NULL, NULL, 0);
    ro_unref(call);
    return node ? node->outputs.items[0] : NULL;
}

/* A copy of what is known of a tensor, since two graphs cannot be locked at once. */
static ro_status describe(const ro_tensor *tensor, ro_symbol *copy) {
    if (!ro_as_symbol(tensor))
        return ro_symbol_copy_shapes(copy, tensor);

    ro_lock(&ro_graph_of(tensor)->mutex);
    ro_status status = ro_symbol_copy(copy, tensor);
    ro_unlock(&ro_graph_of(tensor)->mutex);
    return status;
}

static ro_tensor *capture_locked(ro_graph *graph, ro_tensor *tensor, const ro_symbol *known) {
    const ro_node *earlier = ro_table_get(&graph->by_captured, &tensor, sizeof tensor);
    if (earlier)
        return earlier->outputs.items[0];
    if (ro_table_reserve(&graph->by_captured, 1))
        return NULL;

    /* A value that could have a gradient stays an input of the call, where a tape can see it. */
    bool is_symbol = ro_as_symbol(tensor) != NULL;
    bool is_passed =
        is_symbol ||
        (graph->name && ro_dtype_in(tensor->dtype, RO_FLOATS | 1 << RO_RESOURCE | 1 << RO_VARIANT));
    ro_tensor *inner = is_passed ? add_parameter(graph, "captured", tensor->dtype, RO_ANY_SHAPE)
                                 : ro_graph_add_constant(graph, tensor);
    if (!inner)
        return NULL;

    ro_node *node = ro_edge_of(inner)->node;
    node->captured = ro_ref(tensor);
    ro_table_put(&graph->by_captured, &node->captured, sizeof node->captured, node);

    ro_status status = is_symbol ? ro_symbol_copy(ro_as_symbol(inner), &known->tensor)
                                 : ro_symbol_copy_shapes(ro_as_symbol(inner), &known->tensor);
    return status == RO_OK ? inner : NULL;
}

static ro_status refuse_foreign(const ro_tensor *tensor) {
    const ro_graph *owner = ro_graph_of(tensor);

    if (owner->name)
        ro_error_format(RO_INVALID_ARGUMENT,
                        "a tensor from inside '%s' is used outside it: make it a result there",
                        owner->name);
    else
        ro_error_format(RO_INVALID_ARGUMENT, "a tensor is from another graph");
    return ro_blame(ro_edge_of(tensor)->node);
}

ro_tensor *ro_graph_capture(ro_graph *graph, ro_tensor *tensor) {
    if (ro_expect(graph, &ro_graph_class, "graph") || ro_expect_any_tensor(tensor, "an input"))
        return NULL;

    if (ro_as_symbol(tensor)) {
        if (ro_graph_of(tensor) == graph)
            return tensor;
        if (mirrors(graph, ro_graph_of(tensor)))
            return graph->mirror->recall(graph->mirror, tensor);
        if (steps_out(graph, ro_graph_of(tensor)) < 0) {
            refuse_foreign(tensor);
            return NULL;
        }
    }

    ro_tensor *inner = NULL;
    ro_symbol known;
    ro_symbol_init(&known, &ro_edge_class, tensor->dtype);
    if (describe(tensor, &known) == RO_OK && ro_graph_open(graph) == RO_OK) {
        inner = capture_locked(graph, tensor, &known);
        ro_unlock(&graph->mutex);
    }
    ro_symbol_clear(&known);
    return inner;
}

/* ---- Results -------------------------------------------------------------------------------- */

ro_status ro_function_set_results(ro_graph *function, ro_tensor *const *results, int32_t count) {
    ro_tensors own = {0};
    RO_TRY(ro_expect_function(function));

    ro_status status = ro_graph_capture_all(function, results, count, &own);
    if (status == RO_OK && (status = ro_graph_open(function)) == RO_OK) {
        ro_tensors old = function->results;
        function->results = own;
        own = old;
        ro_unlock(&function->mutex);
    }
    ro_free(own.items);
    return status;
}

ro_status ro_function_add_target(ro_graph *function, ro_node *node) {
    RO_TRY(ro_expect(node, &ro_node_class, "node"));
    RO_TRY(open_function(function));

    ro_status status = node->graph == function
                           ? ro_nodes_push(&function->targets, node)
                           : ro_invalid("the target '%s' is not in the function", node->name);
    ro_unlock(&function->mutex);
    return status;
}

static ro_status keep_effects(ro_graph *function) {
    int32_t before = function->targets.count;

    for (int32_t i = 0; function->keeps_effects && i < function->nodes.count; i++) {
        ro_node *node = function->nodes.items[i];

        if (ro_has_effects(node) && ro_nodes_push(&function->targets, node)) {
            function->targets.count = before;
            return ro_failure();
        }
    }
    return RO_OK;
}

ro_status ro_function_finish(ro_graph *function) {
    ro_tensors captured = {0};
    ro_graph *outer = NULL;
    RO_TRY(open_function(function));

    ro_status status = ro_reserve(&captured.items, &captured.capacity, function->parameters.count,
                                  sizeof(ro_tensor *));
    if (status == RO_OK && (status = keep_effects(function)) == RO_OK) {
        /* The outer graph will hold the function, so the function must let go of it. */
        for (int32_t i = 0; i < function->parameters.count; i++) {
            ro_node *node = ro_edge_of(function->parameters.items[i])->node;
            ro_tensors_push(&captured, node->captured);
            node->captured = NULL;
        }
        outer = function->outer;
        function->outer = NULL;
        ro_table_clear(&function->by_captured);
        atomic_store(&function->finished, true);
    }
    ro_unlock(&function->mutex);

    for (int32_t i = 0; i < captured.count; i++)
        ro_unref(captured.items[i]);
    ro_free(captured.items);
    ro_unref(outer);
    return status;
}

/* ---- Calls ---------------------------------------------------------------------------------- */

ro_status ro_call_set_function(ro_call *call, const char *attr, ro_graph *function) {
    RO_TRY(ro_expect_function(function));
    if (!atomic_load(&function->finished))
        return ro_fail(RO_FAILED_PRECONDITION, "the function '%s' is not finished", function->name);
    return ro_call_set(call, attr, RO_ATTR_FUNCTION, (ro_attr){.object = function});
}

ro_graph *ro_call_get_function(const ro_call *call, const char *attr, int32_t item) {
    ro_attr found;
    return ro_call_get(call, attr, RO_ATTR_FUNCTION, item, &found) ? NULL : ro_ref(found.object);
}

ro_status ro_call_set_dtypes(ro_call *call, const char *attr, const ro_tensors *tensors) {
    RO_TRY(ro_call_set_list(call, attr));
    for (int32_t i = 0; i < tensors->count; i++)
        RO_TRY(ro_call_set_int(call, attr, tensors->items[i]->dtype));
    return RO_OK;
}

ro_call *ro_call_of_function(ro_graph *function) {
    if (!function)
        return NULL;

    ro_call *call =
        ro_call_new(function->is_stateful ? "StatefulPartitionedCall" : "PartitionedCall");
    if (call && !ro_call_set_function(call, "f", function) &&
        !ro_call_set_dtypes(call, "Tout", &function->results))
        return call;

    ro_unref(call);
    return NULL;
}
