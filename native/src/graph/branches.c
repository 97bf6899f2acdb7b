/*
 * Building If, Case and While nodes. Each has functions that take the same arguments, so all get a
 * parameter for whatever any of them captured.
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
                           : ro_invalid("no function may be inside another");

    for (int32_t i = own; i < model->parameters.count && status == RO_OK; i++) {
        ro_tensor *captured = captured_by(model, i);
        status = ro_graph_capture_all(function, &captured, 1, &ordered);
    }
    for (int32_t i = 0; i < ordered.count && status == RO_OK; i++)
        function->parameters.items[own + i] = ordered.items[i];

    ro_free(ordered.items);
    return status;
}

static ro_status capture_like(ro_graph *function, const ro_graph *model, int32_t own) {
    for (int32_t i = own; i < model->parameters.count; i++)
        RO_TRY(ro_graph_capture(function, captured_by(model, i)) ? RO_OK : ro_failure());
    return RO_OK;
}

/* Gives the functions the same captures in the same order, and appends those to `inputs`. */
static ro_status share_captures(ro_graph *graph, ro_graph *const *functions, int32_t count,
                                int32_t own, ro_tensors *inputs) {
    ro_graph *first = functions[0];

    for (int32_t which = 1; which < count; which++) {
        for (int32_t earlier = 0; earlier < which; earlier++) {
            if (functions[earlier] == functions[which])
                return ro_invalid("the functions must be different ones");
        }
        RO_TRY(capture_like(first, functions[which], own));
    }
    for (int32_t which = 1; which < count; which++)
        RO_TRY(capture_like(functions[which], first, own));

    for (int32_t i = own; i < first->parameters.count; i++) {
        ro_tensor *captured = captured_by(first, i);
        RO_TRY(ro_graph_capture_all(graph, &captured, 1, inputs));
    }
    for (int32_t which = 1; which < count; which++)
        RO_TRY(order_like(functions[which], first, own));
    return RO_OK;
}

static ro_status set_function(ro_call *call, const char *attr, ro_graph *function) {
    RO_TRY(call ? ro_function_finish(function) : ro_failure());
    return ro_call_set_function(call, attr, function);
}

/* What tells If from Case. The attrs are that of the first branch, and that of any other. */
typedef struct choice {
    const char *stateless_op, *stateful_op, *attrs[2];
} choice;

static const choice if_choice = {"StatelessIf", "If", {"then_branch", "else_branch"}};
static const choice case_choice = {"StatelessCase", "Case", {"branches", "branches"}};

static ro_status prepare_choice(ro_graph *graph, const choice *kind, ro_tensor *selector,
                                ro_graph *const *branches, int32_t count, ro_tensors *inputs,
                                ro_call **call) {
    bool is_stateful = false;

    if (!branches || count < 1)
        return ro_invalid("branches must hold at least one function");
    for (int32_t i = 0; i < count; i++) {
        RO_TRY(check_part(branches[i], kind->attrs[i > 0], 0));
        is_stateful |= branches[i]->is_stateful;
    }
    RO_TRY(ro_graph_capture_all(graph, &selector, 1, inputs));
    RO_TRY(share_captures(graph, branches, count, 0, inputs));

    *call = ro_call_new(is_stateful ? kind->stateful_op : kind->stateless_op);
    for (int32_t i = 0; i < count; i++)
        RO_TRY(set_function(*call, kind->attrs[i > 0], branches[i]));
    return ro_call_set_dtypes(*call, "Tout", &branches[0]->results);
}

static ro_status prepare_while(ro_graph *graph, ro_graph *condition, ro_graph *body,
                               ro_tensor *const *initial, int32_t count, ro_tensors *inputs,
                               ro_call **call) {
    RO_TRY(check_part(condition, "condition", count));
    RO_TRY(check_part(body, "body", count));
    if (body->results.count != count)
        return ro_invalid("body must have %d results, but it has %d", count, body->results.count);

    RO_TRY(ro_graph_capture_all(graph, initial, count, inputs));
    RO_TRY(share_captures(graph, (ro_graph *[]){body, condition}, 2, count, inputs));

    /* A capture is a loop variable that never changes. */
    for (int32_t i = count; i < body->parameters.count; i++)
        RO_TRY(ro_tensors_push(&body->results, body->parameters.items[i]));

    *call = ro_call_new(condition->is_stateful || body->is_stateful ? "While" : "StatelessWhile");
    RO_TRY(set_function(*call, "cond", condition));
    return set_function(*call, "body", body);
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

    ro_graph *branches[] = {then_branch, else_branch};
    ro_status status = prepare_choice(graph, &if_choice, predicate, branches, 2, &inputs, &call);
    return add_prepared(status, graph, call, name, &inputs);
}

ro_node *ro_graph_add_case(ro_graph *graph, const char *name, ro_tensor *index,
                           ro_graph *const *branches, int32_t count) {
    ro_tensors inputs = {0};
    ro_call *call = NULL;

    ro_status status = prepare_choice(graph, &case_choice, index, branches, count, &inputs, &call);
    return add_prepared(status, graph, call, name, &inputs);
}

ro_node *ro_graph_add_while(ro_graph *graph, const char *name, ro_graph *condition, ro_graph *body,
                            ro_tensor *const *initial, int32_t count) {
    ro_tensors inputs = {0};
    ro_call *call = NULL;

    ro_status status = prepare_while(graph, condition, body, initial, count, &inputs, &call);
    return add_prepared(status, graph, call, name, &inputs);
}
