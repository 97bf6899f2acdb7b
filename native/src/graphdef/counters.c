/*
 * TensorFlow differentiates a loop only if its first two variables are a count of the iterations
 * and a limit on them. So a loop that lacks those gets them on export. Our runs prune them again.
 */
#include "core/memory.h"
#include "graphdef/export.h"

enum { COUNTER, LIMIT, NUM_ADDED };

static const char *const names[NUM_ADDED] = {"loop_counter", "maximum_iterations"};

/* A function of a loop, and its copy that has the two variables. Loops may share a function. */
typedef struct twins {
    const ro_graph *key[2]; /* The function, and the same again if it is a body. */
    ro_graph *counted;
} twins;

bool ro_has_counter(const ro_node *loop) {
    const ro_graph *body = ro_function_in(loop->call, 1);

    for (int32_t i = 0; i < NUM_ADDED; i++) {
        if (i >= body->parameters.count || body->parameters.items[i]->dtype != RO_INT32 ||
            !strstr(ro_edge_of(body->parameters.items[i])->node->name, names[i]))
            return false;
    }
    return true;
}

static void move_added_to_front(ro_tensors *tensors) {
    ro_tensor *added[NUM_ADDED], **items = tensors->items;
    int32_t others = tensors->count - NUM_ADDED;

    memcpy(added, items + others, sizeof added);
    memmove(items + NUM_ADDED, items, others * sizeof *added);
    memcpy(items, added, sizeof added);
}

static ro_status prepend(ro_tensors *tensors, ro_tensor *counter, ro_tensor *limit) {
    if (!counter || !limit)
        return ro_failure();

    RO_TRY(ro_tensors_push(tensors, counter));
    RO_TRY(ro_tensors_push(tensors, limit));
    move_added_to_front(tensors);
    return RO_OK;
}

static ro_tensor *add_int(ro_graph *graph, int32_t number) {
    ro_tensor *value = ro_tensor_from_data(RO_INT32, NULL, 0, &number, sizeof number);
    ro_tensor *constant = value ? ro_graph_capture(graph, value) : NULL;

    ro_unref(value);
    return constant;
}

static ro_tensor *add_one_to(ro_tensor *counter) {
    ro_graph *graph = ro_graph_of(counter);
    ro_tensor *inputs[] = {counter, add_int(graph, 1)};
    ro_node *node = inputs[1] ? ro_graph_add_op(graph, "AddV2", "next_count", inputs, 2) : NULL;

    return node ? node->outputs.items[0] : NULL;
}

static ro_status add_variables(ro_graph *function, bool is_body) {
    ro_tensor *added[NUM_ADDED];

    for (int32_t i = 0; i < NUM_ADDED; i++) {
        if (!(added[i] = ro_function_add_parameter(function, names[i], RO_INT32, NULL, 0)))
            return ro_failure();
    }
    move_added_to_front(&function->parameters);

    if (is_body)
        RO_TRY(prepend(&function->results, add_one_to(added[COUNTER]), added[LIMIT]));
    return ro_function_finish(function);
}

static ro_graph *twin_of(ro_table *made, const ro_graph *function, bool is_body) {
    twins wanted = {{function, is_body ? function : NULL}, NULL};
    twins *found = ro_table_get(made, wanted.key, sizeof wanted.key);
    if (found)
        return found->counted;

    if (ro_table_reserve(made, 1) || !(found = ro_alloc(sizeof *found)))
        return NULL;
    *found = wanted;
    ro_ref(function);
    ro_table_put(made, found->key, sizeof found->key, found);

    if (!(found->counted = ro_function_copy(function)) || add_variables(found->counted, is_body))
        return NULL;
    found->counted->keeps_effects = function->keeps_effects;
    return found->counted;
}

static ro_status add_outputs(ro_node *node) {
    for (int32_t i = 0; i < NUM_ADDED; i++) {
        RO_TRY(ro_node_add_output(node, RO_INT32));
        RO_TRY(ro_symbol_copy_shapes(ro_as_symbol(node->outputs.items[node->outputs.count - 1]),
                                     node->inputs.items[i]));
    }

    move_added_to_front(&node->outputs);
    for (int32_t i = 0; i < node->outputs.count; i++)
        ro_edge_of(node->outputs.items[i])->index = i;
    return RO_OK;
}

ro_status ro_add_counter(ro_node *loop, ro_table *made) {
    const ro_graph *condition = ro_function_in(loop->call, 0),
                   *body = ro_function_in(loop->call, 1);
    if (ro_has_counter(loop))
        return RO_OK;

    ro_graph *new_condition = twin_of(made, condition, false);
    ro_graph *new_body = new_condition ? twin_of(made, body, true) : NULL;
    ro_tensor *zero = new_body ? add_int(loop->graph, 0) : NULL;
    RO_TRY(prepend(&loop->inputs, zero, zero ? add_int(loop->graph, -1) : NULL));
    RO_TRY(add_outputs(loop));

    RO_TRY(ro_call_set_function(loop->call, "cond", new_condition));
    RO_TRY(ro_call_set_function(loop->call, "body", new_body));
    return ro_call_set_dtypes(loop->call, "T", &loop->inputs);
}

void ro_forget_counters(ro_table *made) {
    for (int64_t i = 0; i < made->capacity; i++) {
        if (made->entries[i].key) {
            twins *entry = made->entries[i].value;
            ro_unref(entry->key[0]);
            ro_unref(entry->counted);
            ro_free(entry);
        }
    }
    ro_table_clear(made);
}
