/*
 * Building If and While nodes. Each has two functions that take the same arguments, so both get a
 * parameter for whatever either of them captured.
 */
#include "core/memory.h"
#include "graph/graph.h"

static ro_status check_part(const ro_graph *part, const char *name, int32_t own_parameters) {
    RO_TRY(ro_expect(part, &ro_graph_class, name));
    if (!part->name || atomic_load(&part->finished))
        return ro_invalid("%s must be an unfinished function", name);
    if (ro_own_parameters(part) != own_parameters)
        return ro_invalid("%s must have %d parameters, but it has %d", name, own_parameters,
                          ro_own_parameters(part));
    return RO_OK;
}

static ro_tensor *captured_by(const ro_graph *function, int32_t parameter) {
    return ro_edge_of(function->parameters.items[parameter])->node->captured;
}

/* Puts the captures of a function in the order of those of `model`, or changes nothing. */
static ro_status order_like(ro_graph *function, const ro_graph *model, int32_t own) {
    ro_tensors ordered = {0};
    ro_status status = function->parameters.count == model->parameters.count
                           ? RO_OK
                           : ro_invalid("neither function may be inside the other");

    for (int32_t i = own; i < model->parameters.count && status == RO_OK; i++) {
        ro_tensor *captured = captured_by(model, i);
        status = ro_graph_capture_all(function, &captured, 1, &ordered);
    }
    for (int32_t i = 0; i < ordered.count && status == RO_OK; i++)
        function->parameters.items[own + i] = ordered.items[i];

    ro_free(ordered.items);
    return status;
}

/* Gives both functions the same captures in the same order, and appends those to `inputs`. */
static ro_status share_captures(ro_graph *graph, ro_graph *first, ro_graph *second, int32_t own,
                                ro_tensors *inputs) {
    if (first == second)
        return ro_invalid("the two functions must be different ones");

    for (int32_t i = own; i < second->parameters.count; i++)
        RO_TRY(ro_graph_capture(first, captured_by(second, i)) ? RO_OK : ro_failure());
    for (int32_t i = own; i < first->parameters.count; i++)
        RO_TRY(ro_graph_capture(second, captured_by(first, i)) ? RO_OK : ro_failure());

    for (int32_t i = own; i < first->parameters.count; i++) {
        ro_tensor *captured = captured_by(first, i);
        RO_TRY(ro_graph_capture_all(graph, &captured, 1, inputs));
    }
    return order_like(second, first, own);
}

static ro_status set_functions(ro_call *call, const char *first_attr, ro_graph *first,
                               const char *second_attr, ro_graph *second) {
    RO_TRY(call ? ro_function_finish(first) : ro_failure());
    RO_TRY(ro_function_finish(second));
    RO_TRY(ro_call_set_function(call, first_attr, first));
    return ro_call_set_function(call, second_attr, second);
}

static ro_status prepare_if(ro_graph *graph, ro_tensor *predicate, ro_graph *then_branch,
                            ro_graph *else_branch, ro_tensors *inputs, ro_call **call) {
    RO_TRY(check_part(then_branch, "then_branch", 0));
    RO_TRY(check_part(else_branch, "else_branch", 0));
    RO_TRY(ro_graph_capture_all(graph, &predicate, 1, inputs));
    RO_TRY(share_captures(graph, then_branch, else_branch, 0, inputs));

    *call =
        ro_call_new(then_branch->is_stateful || else_branch->is_stateful ? "If" : "StatelessIf");
    RO_TRY(set_functions(*call, "then_branch", then_branch, "else_branch", else_branch));
    RO_TRY(ro_call_set_list(*call, "Tout"));
    for (int32_t i = 0; i < then_branch->results.count; i++)
        RO_TRY(ro_call_set_int(*call, "Tout", then_branch->results.items[i]->dtype));
    return RO_OK;
}

static ro_status prepare_while(ro_graph *graph, ro_graph *condition, ro_graph *body,
                               ro_tensor *const *initial, int32_t count, ro_tensors *inputs,
                               ro_call **call) {
    RO_TRY(check_part(condition, "condition", count));
    RO_TRY(check_part(body, "body", count));
    if (body->results.count != count)
        return ro_invalid("body must have %d results, but it has %d", count, body->results.count);

    RO_TRY(ro_graph_capture_all(graph, initial, count, inputs));
    RO_TRY(share_captures(graph, body, condition, count, inputs));

    /* A capture is a loop variable that never changes. */
    for (int32_t i = count; i < body->parameters.count; i++)
        RO_TRY(ro_tensors_push(&body->results, body->parameters.items[i]));

    *call = ro_call_new(condition->is_stateful || body->is_stateful ? "While" : "StatelessWhile");
    return set_functions(*call, "cond", condition, "body", body);
}

static ro_node *add_prepared(ro_status status, ro_graph *graph, ro_call *call, const char *name,
                             ro_tensors *inputs) {
    ro_node *node = status ? NULL : ro_graph_add(graph, call, name, inputs->items, inputs->count);

    ro_unref(call);
    ro_free(inputs->items);
    return node;
}

ro_node *ro_graph_add_if(ro_graph *graph, const char *name, ro_tensor *predicate,
                         ro_graph *then_branch, ro_graph *else_branch) {
    ro_tensors inputs = {0};
    ro_call *call = NULL;

    ro_status status = prepare_if(graph, predicate, then_branch, else_branch, &inputs, &call);
    return add_prepared(status, graph, call, name, &inputs);
}

ro_node *ro_graph_add_while(ro_graph *graph, const char *name, ro_graph *condition, ro_graph *body,
                            ro_tensor *const *initial, int32_t count) {
    ro_tensors inputs = {0};
    ro_call *call = NULL;

    ro_status status = prepare_while(graph, condition, body, initial, count, &inputs, &call);
    return add_prepared(status, graph, call, name, &inputs);
}
