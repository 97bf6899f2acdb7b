/*
 * Making a graph fit for TensorFlow, which lacks our own ops, runs nodes in any order that the
 * edges allow, and may run a function's every stateful node. The work is done on a private copy.
 */
#include <stdio.h>
#include <stdlib.h>

#include "autodiff/engine.h"
#include "core/memory.h"
#include "graphdef/export.h"
#include "graphdef/order.h"
#include "ops/lowering.h"
#include "run/program.h"

/* Gives a node another call for the same outputs. It takes over `call`. */
static ro_status replace_call(ro_node *node, ro_call *call) {
    if (!call)
        return ro_failure();

    ro_unref(node->call);
    node->call = call;
    return RO_OK;
}

static ro_status push_all(ro_nodes *nodes, const ro_nodes *more) {
    for (int32_t i = 0; i < more->count; i++)
        RO_TRY(ro_nodes_push(nodes, more->items[i]));
    return RO_OK;
}

/* ---- Our own ops ---------------------------------------------------------------------------- */

/* The node keeps its name and its consumers, and only passes on what others now work out. */
static ro_status pass_on(ro_node *node, ro_tensor *const *values) {
    int32_t count = node->outputs.count;
    ro_call *call = ro_call_new(count == 0 ? "NoOp" : count == 1 ? "Identity" : "IdentityN");

    RO_TRY(replace_call(node, call));
    node->inputs.count = 0;
    for (int32_t i = 0; i < count; i++) {
        RO_TRY(ro_tensors_push(&node->inputs, values[i]));
        RO_TRY(ro_call_set_int(call, "T", values[i]->dtype));
    }
    return RO_OK;
}

/* Chains the stateful nodes from `first` on, after the node's control inputs and before it. */
static ro_status chain_effects(ro_node *node, int32_t first) {
    const ro_nodes *nodes = &node->graph->nodes;

    for (int32_t id = first; id < nodes->count; id++) {
        ro_node *added = nodes->items[id];

        if (ro_node_has(added, RO_OP_STATEFUL)) {
            added->controls = node->controls;
            node->controls = (ro_nodes){0};
            RO_TRY(ro_nodes_push(&node->controls, added));
        }
    }
    return RO_OK;
}

static bool needs_lowering(const ro_node *node) {
    return ro_node_has(node, RO_OP_OWN) && node->call->op->spec.lower;
}

static ro_status lower_node(ro_node *node) {
    const ro_nodes *nodes = &node->graph->nodes;
    int32_t first = nodes->count;
    ro_builder builder = ro_graph_builder(node->graph, node->name);
    ro_run forward = ro_run_of_node(node);

    ro_tensor **values = ro_lower(&builder, &forward);
    if (values && (chain_effects(node, first) || pass_on(node, values)))
        builder.status = ro_failure();
    RO_TRY(ro_builder_finish(&builder));

    /* A rule may emit other ops of our own. */
    for (int32_t id = first, end = nodes->count; id < end; id++) {
        if (needs_lowering(nodes->items[id]))
            RO_TRY(lower_node(nodes->items[id]));
    }
    return RO_OK;
}

static ro_status remember(ro_own_node *own, const ro_node *node) {
    own->node.name = node->name;
    own->node.id = node->id;
    own->node.call = ro_ref(node->call);

    for (int32_t i = 0; i < node->inputs.count; i++)
        RO_TRY(ro_tensors_push(&own->node.inputs, node->inputs.items[i]));
    return push_all(&own->node.controls, &node->controls);
}

static ro_status lower_own(ro_lowered *self, ro_node *node) {
    RO_TRY(ro_reserve(&self->own, &self->own_capacity, self->num_own + 1LL, sizeof *self->own));
    ro_own_node *own = &self->own[self->num_own++];

    *own = (ro_own_node){.first_part = self->graph->nodes.count};
    RO_TRY(remember(own, node));
    RO_TRY(lower_node(node));
    own->end = self->graph->nodes.count;
    return RO_OK;
}

/* The names of a node's outputs differ between graphs and functions, and we know just one kind. */
ro_bytes ro_original_of(const ro_node *node, bool is_in_function) {
    ro_run run = ro_run_of_node(node);

    if (!ro_node_has(node, RO_OP_MISSING) ||
        is_in_function != (ro_attr_named(&run, "output_names").list->count > 0))
        return ro_bytes_of("");

    const ro_string *message = ro_attr_named(&run, "node_def").string;
    return (ro_bytes){(const uint8_t *)message->text, message->bytes};
}

/* Without these, TensorFlow assumes that a loop's variables keep their first shapes. */
static ro_status declare_shapes(ro_node *node) {
    RO_TRY(ro_call_set_list(node->call, "output_shapes"));

    for (int32_t i = 0; i < node->outputs.count; i++) {
        ro_shape shape = node->outputs.items[i]->shape;
        RO_TRY(ro_call_set_shape(node->call, "output_shapes", shape.dims, shape.rank));
    }
    return RO_OK;
}

/* A plugin's op has no lowering. It goes out as it is, for a reader that has the plugin. */
static ro_status adapt(ro_lowered *self, ro_node *node, uint32_t how) {
    const ro_control *control = ro_control_of(node->call->op);

    if (ro_node_has(node, RO_OP_CONSTANT) && node->outputs.items[0]->dtype == RO_RESOURCE)
        return ro_invalid("the graph uses a variable that was made in eager mode, whose state a "
                          "GraphDef cannot hold: make the variable inside the graph");
    if (control && control->kind != RO_CALL) {
        RO_TRY(replace_call(node, ro_call_with(node->call->op, node->call->attrs)));
        if (control->kind == RO_LOOP && self->counted)
            RO_TRY(ro_add_counter(node, self->counted));
        return declare_shapes(node);
    }
    if (ro_original_of(node, how & RO_AS_FUNCTION).size > 0)
        return RO_OK;
    return needs_lowering(node) ? lower_own(self, node) : RO_OK;
}

/* ---- Order ---------------------------------------------------------------------------------- */

static int32_t source_of(const void *graph, int32_t id, int32_t index) {
    const ro_node *node = ((const ro_graph *)graph)->nodes.items[id];

    if (index < node->inputs.count)
        return ro_edge_of(node->inputs.items[index])->node->id;
    index -= node->inputs.count;
    return index < node->controls.count ? node->controls.items[index]->id : -1;
}

/* Puts `nodes` in the order that they run in, and adds all that they need. */
static ro_status close_over(const ro_graph *graph, ro_nodes *nodes) {
    ro_sorter sorter = {.source = source_of, .graph = graph};
    ro_status status = RO_OK;

    RO_TRY(ro_sorter_init(&sorter, graph->nodes.count));
    for (int32_t i = 0; status == RO_OK && i < nodes->count; i++) {
        if (!ro_sorter_place(&sorter, nodes->items[i]->id))
            status = ro_fail(RO_INTERNAL, "the graph has a cycle");
    }

    nodes->count = 0;
    for (int32_t i = 0; status == RO_OK && i < sorter.count; i++)
        status = ro_nodes_push(nodes, graph->nodes.items[sorter.order[i]]);
    ro_sorter_clear(&sorter);
    return status;
}

static int compare_ids(const void *a, const void *b) {
    return (*(ro_node *const *)a)->id - (*(ro_node *const *)b)->id;
}

static ro_status choose_nodes(const ro_graph *graph, bool only_needed, ro_nodes *nodes) {
    RO_TRY(push_all(nodes, only_needed ? &graph->targets : &graph->nodes));

    if (only_needed) {
        for (int32_t i = 0; i < graph->results.count; i++)
            RO_TRY(ro_nodes_push(nodes, ro_edge_of(graph->results.items[i])->node));
        RO_TRY(close_over(graph, nodes));
        if (nodes->count > 0)
            qsort(nodes->items, nodes->count, sizeof(ro_node *), compare_ids);
    }
    return close_over(graph, nodes);
}

static bool touches_resource(const ro_node *node) {
    for (int32_t i = 0; ro_node_has(node, RO_OP_STATEFUL) && i < node->inputs.count; i++) {
        if (node->inputs.items[i]->dtype == RO_RESOURCE)
            return true;
    }
    return false;
}

/* A body may update a variable for the sake of a result, and so without a target. */
static bool may_write(const ro_node *node) {
    return ro_has_effects(node) ||
           (ro_control_of(node->call->op) && ro_node_has(node, RO_OP_STATEFUL));
}

/*
 * Any two handles may be one variable. So writes form one chain, with the reads in between. What
 * comes after a call waits only for the function's targets, so the ends of the chain join those.
 */
static ro_status add_order_edges(const ro_nodes *order, ro_nodes *reads, ro_nodes *targets) {
    ro_node *last_write = NULL;

    for (int32_t i = 0; i < order->count; i++) {
        ro_node *node = order->items[i];
        if (!may_write(node) && !touches_resource(node))
            continue;

        if (last_write)
            RO_TRY(ro_nodes_push(&node->controls, last_write));
        if (may_write(node)) {
            RO_TRY(push_all(&node->controls, reads));
            reads->count = 0;
            last_write = node;
        } else {
            RO_TRY(ro_nodes_push(reads, node));
        }
    }
    RO_TRY(push_all(targets, reads));
    return last_write ? ro_nodes_push(targets, last_write) : RO_OK;
}

static bool ends_transaction(const ro_node *node) {
    return ro_node_has(node, RO_OP_OWN) && node->outputs.count == 0 && node->inputs.count == 1 &&
           node->inputs.items[0]->dtype == RO_VARIANT;
}

/* The nodes from a transaction's beginning on that its end depends on, in the order of building. */
static ro_status find_members(const ro_node *end, ro_nodes *members) {
    const ro_graph *graph = end->graph;
    int32_t first = ro_edge_of(end->inputs.items[0])->node->id, count = end->id - first + 1;
    if (count < 1)
        return RO_OK;

    bool *is_member = ro_calloc(count, sizeof(bool));
    if (!is_member)
        return ro_failure();

    is_member[count - 1] = true;
    for (int32_t id = end->id; id >= first; id--) {
        for (int32_t i = 0, source;
             is_member[id - first] && (source = source_of(graph, id, i)) >= 0; i++) {
            if (source >= first && source < id)
                is_member[source - first] = true;
        }
    }

    ro_status status = RO_OK;
    for (int32_t i = 0; status == RO_OK && i < count - 1; i++)
        status = is_member[i] ? ro_nodes_push(members, graph->nodes.items[first + i]) : RO_OK;
    ro_free(is_member);
    return status;
}

/* An optimizer's step is a transaction, whose parts rely on their order even in a session. */
static ro_status order_transaction(ro_node *end) {
    ro_nodes members = {0}, reads = {0};
    ro_status status = find_members(end, &members);

    if (status == RO_OK)
        status = add_order_edges(&members, &reads, &end->controls);
    ro_free(members.items);
    ro_free(reads.items);
    return status;
}

/* ---- Functions as graphs -------------------------------------------------------------------- */

static ro_node *add_plain(ro_graph *graph, const char *op_name, const char *name,
                          ro_tensor *input) {
    if (ro_table_get(&graph->by_name, name, strlen(name))) {
        ro_error_format(RO_INVALID_ARGUMENT, "export needs the name '%s': rename that node", name);
        return NULL;
    }
    return ro_graph_add_op(graph, op_name, name, &input, input != NULL);
}

static ro_status add_outputs(ro_graph *function) {
    ro_node *updates = add_plain(function, "NoOp", "updates", NULL);
    RO_TRY(updates ? push_all(&updates->controls, &function->targets) : ro_failure());

    for (int32_t i = 0; i < function->results.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "output_%d", i);

        ro_node *output = add_plain(function, "Identity", name, function->results.items[i]);
        RO_TRY(output ? ro_nodes_push(&output->controls, updates) : ro_failure());
    }
    return RO_OK;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static ro_status prepare(ro_lowered *self, uint32_t how) {
    ro_graph *copy = self->graph;
    ro_nodes *order = &self->order;

    RO_TRY(choose_nodes(copy, how & RO_AS_FUNCTION, order));

    if (how & RO_IN_PROGRAM_ORDER) {
        ro_nodes reads = {0};
        ro_status status = add_order_edges(order, &reads, &copy->targets);
        ro_free(reads.items);
        RO_TRY(status);
    } else {
        for (int32_t i = 0; i < order->count; i++)
            RO_TRY(ends_transaction(order->items[i]) ? order_transaction(order->items[i]) : RO_OK);
    }

    for (int32_t i = 0; i < order->count; i++) {
        if (adapt(self, order->items[i], how))
            return ro_blame(order->items[i]);
    }
    return close_over(copy, order);
}

ro_status ro_lower_graph(ro_lowered *lowered, const ro_graph *graph, uint32_t how) {
    if (!(lowered->graph = ro_function_copy(graph)))
        return ro_failure();

    if (graph->name && !(how & RO_AS_FUNCTION))
        RO_TRY(add_outputs(lowered->graph));
    return prepare(lowered, how);
}

void ro_lowered_clear(ro_lowered *lowered) {
    for (ro_own_node *own = lowered->own; own && own < lowered->own + lowered->num_own; own++) {
        ro_unref(own->node.call);
        ro_free(own->node.inputs.items);
        ro_free(own->node.controls.items);
    }
    ro_free(lowered->own);
    ro_free(lowered->order.items);
    ro_unref(lowered->graph);
}
