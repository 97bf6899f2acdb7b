/* Changing what a node calls, which differentiating a branch or a loop needs. */
#include "core/memory.h"
#include "graph/graph.h"

static ro_status copy_output(ro_node *node, const ro_tensor *original) {
    RO_TRY(ro_node_add_output(node, original->dtype));

    ro_tensor *edge = node->outputs.items[node->outputs.count - 1];
    ro_edge_of(edge)->kept_in = ro_edge_of(original)->kept_in;
    return ro_symbol_copy(ro_as_symbol(edge), original);
}

static ro_status copy_node(ro_graph *copy, const ro_node *original) {
    ro_node *node = ro_object_new(&ro_node_class, sizeof *node);
    if (!node || ro_nodes_push(&copy->nodes, node)) {
        ro_free(node);
        return ro_failure();
    }

    node->graph = copy;
    node->id = original->id;
    node->call = ro_ref(original->call);
    if (!(node->name = ro_copy_text(original->name, strlen(original->name))))
        return ro_failure();
    if (original->origin &&
        !(node->origin = ro_copy_text(original->origin, strlen(original->origin))))
        return ro_failure();

    for (int32_t i = 0; i < original->outputs.count; i++)
        RO_TRY(copy_output(node, original->outputs.items[i]));
    return ro_table_put(&copy->by_name, node->name, strlen(node->name), node);
}

static ro_status link_tensors(const ro_graph *copy, const ro_tensors *originals,
                              ro_tensors *twins) {
    for (int32_t i = 0; i < originals->count; i++) {
        const ro_edge *edge = ro_edge_of(originals->items[i]);
        RO_TRY(
            ro_tensors_push(twins, copy->nodes.items[edge->node->id]->outputs.items[edge->index]));
    }
    return RO_OK;
}

static ro_status link_nodes(const ro_graph *copy, const ro_nodes *originals, ro_nodes *twins) {
    for (int32_t i = 0; i < originals->count; i++)
        RO_TRY(ro_nodes_push(twins, copy->nodes.items[originals->items[i]->id]));
    return RO_OK;
}

/* An extended node has inputs that came after it, so all nodes exist before any is linked. */
static ro_status fill_copy(ro_graph *copy, const ro_graph *function) {
    const ro_nodes *nodes = &function->nodes;

    for (int32_t id = 0; id < nodes->count; id++)
        RO_TRY(copy_node(copy, nodes->items[id]));

    for (int32_t id = 0; id < nodes->count; id++) {
        RO_TRY(link_tensors(copy, &nodes->items[id]->inputs, &copy->nodes.items[id]->inputs));
        RO_TRY(link_nodes(copy, &nodes->items[id]->controls, &copy->nodes.items[id]->controls));
    }

    copy->depth = function->depth;
    copy->counted_in = function->counted_in;
    copy->is_stateful = function->is_stateful;
    RO_TRY(link_tensors(copy, &function->parameters, &copy->parameters));
    RO_TRY(link_tensors(copy, &function->results, &copy->results));
    return link_nodes(copy, &function->targets, &copy->targets);
}

ro_graph *ro_function_copy(const ro_graph *function) {
    ro_graph *copy = ro_function_new(NULL, function->name, false);
    if (!copy)
        return NULL;

    ro_mutex *mutex = &((ro_graph *)function)->mutex;
    ro_lock(mutex);
    ro_status status = fill_copy(copy, function);
    ro_unlock(mutex);
    if (status == RO_OK)
        return copy;

    ro_unref(copy);
    return NULL;
}

static ro_status make_room(ro_tensors *tensors, int32_t extra) {
    return ro_reserve(&tensors->items, &tensors->capacity, (int64_t)tensors->count + extra,
                      sizeof(ro_tensor *));
}

static ro_status extend_locked(ro_node *node, ro_call **call, const ro_tensors *inputs,
                               ro_tensors *outputs) {
    if (outputs->count > 0 && ro_edge_of(outputs->items[0])->index != node->outputs.count)
        return ro_fail(RO_ABORTED, "another thread differentiated '%s' meanwhile", node->name);

    RO_TRY(make_room(&node->inputs, inputs->count));
    RO_TRY(make_room(&node->outputs, outputs->count));
    for (int32_t i = 0; i < inputs->count; i++)
        ro_tensors_push(&node->inputs, inputs->items[i]);
    for (int32_t i = 0; i < outputs->count; i++)
        ro_tensors_push(&node->outputs, outputs->items[i]);
    outputs->count = 0;

    ro_call *old = node->call;
    node->call = *call;
    *call = old;
    return RO_OK;
}

ro_status ro_node_extend(ro_node *node, ro_call *call, const ro_tensors *inputs,
                         ro_tensors *outputs) {
    RO_TRY(ro_graph_open(node->graph));

    ro_ref(call);
    ro_status status = extend_locked(node, &call, inputs, outputs);
    ro_unlock(&node->graph->mutex);

    ro_unref(call);
    return status;
}
