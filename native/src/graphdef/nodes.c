/* Building the nodes of imported items. */
#include <stdio.h>

#include "core/memory.h"
#include "graphdef/import.h"

/* ---- Adding nodes --------------------------------------------------------------------------- */

static bool is_taken(const ro_importer *self, ro_bytes name) {
    return ro_node_defs_find(self->defs, name) >= 0 ||
           ro_table_get(&self->builder.graph->by_name, name.data, name.size);
}

const char *ro_item_name(ro_importer *self, const char *suffix) {
    ro_writer *text = &self->name;

    text->size = 0;
    ro_put(text, self->item->def->name.data, self->item->def->name.size);
    if (suffix) {
        ro_put_text(text, "/");
        ro_put_text(text, suffix);
    }

    for (int32_t stem = text->size; suffix && !text->status && is_taken(self, ro_written(text));) {
        char number[16];

        snprintf(number, sizeof number, "_%d", ++self->num_suffixes);
        text->size = stem;
        ro_put_text(text, number);
    }
    ro_put(text, "", 1);
    return ro_emit_check(&self->g, text->status) ? (const char *)text->data : NULL;
}

static ro_status add_helper(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                            int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    ro_importer *self = (ro_importer *)builder;
    const char *name = ro_item_name(self, call->op->spec.name);

    if (!name || !(self->last = ro_graph_add(builder->graph, call, name, inputs, num_inputs)))
        return ro_failure();
    for (int32_t i = 0; i < num_outputs; i++)
        outputs[i] = ro_ref(self->last->outputs.items[i]);
    return RO_OK;
}

ro_node *ro_follow(ro_importer *self, ro_node *node, ro_node *const *controls) {
    ro_emit_check(&self->g, node ? RO_OK : ro_failure());

    for (; node && ro_is_well(self) && controls && *controls; controls++)
        ro_emit_check(&self->g, ro_nodes_push(&node->controls, *controls));
    return ro_is_well(self) ? node : NULL;
}

ro_node *ro_add_call(ro_importer *self, const ro_call *call, ro_tensor *const *inputs,
                     int32_t count, ro_node *const *controls) {
    const char *name = ro_item_name(self, NULL);

    return ro_follow(
        self, name ? ro_graph_add(self->builder.graph, call, name, inputs, count) : NULL, controls);
}

ro_node *ro_add_named(ro_importer *self, const char *op_name, ro_tensor *const *inputs,
                      int32_t count, ro_node *const *controls) {
    const ro_call *call =
        ro_is_well(self) ? ro_builder_hold(&self->builder, ro_call_new(op_name)) : NULL;
    return ro_add_call(self, call, inputs, count, controls);
}

/* ---- Control inputs ------------------------------------------------------------------------- */

static ro_node *take_as_input(ro_importer *self, ro_tensor *tensor) {
    return ro_emit(&self->g, "IdentityN", tensor) ? self->last : NULL;
}

/* A body is passed only what its steps use. So a node that may alias a parameter gets a user. */
static ro_node *local_anchor(ro_importer *self, ro_node *node) {
    bool is_alias = ro_node_has(node, RO_OP_ALIAS);
    return is_alias && node->graph != self->graph ? take_as_input(self, node->outputs.items[0])
                                                  : node;
}

ro_tensor *ro_token_after(ro_importer *self, ro_node *node) {
    ro_node *controls[] = {local_anchor(self, node), NULL};
    ro_tensor *token = ro_emit_int(&self->g, 0);

    return ro_follow(self, self->last, controls) ? token : NULL;
}

/* A node of the current graph that runs after an item. Waiting for a variable does not read it. */
static ro_node *anchor_of(ro_importer *self, ro_item *item) {
    ro_graph *here = self->builder.graph;
    bool is_variable = item->handle && item->role != ROLE_UPDATE;
    ro_node *node = is_variable ? ro_edge_of(item->handle)->node : item->node;

    if (item->anchor && item->anchor->graph == here)
        return item->anchor;
    if (node->graph == here)
        return item->anchor = local_anchor(self, node);

    self->builder.graph = node->graph;
    ro_tensor *token = ro_token_after(self, node);
    self->builder.graph = here;
    return item->anchor = take_as_input(self, token);
}

ro_node **ro_controls_of(ro_importer *self, bool with_own, uint64_t variables) {
    const ro_item *item = self->item;
    ro_node **controls = ro_emit_scratch(&self->g, item->num_inputs + 1LL, sizeof(ro_node *));

    for (int32_t i = 0, count = 0; ro_is_well(self) && i < item->num_inputs; i++) {
        const ro_link *link = &item->inputs[i];

        if (!ro_is_back_edge(link) &&
            ((with_own && i >= item->num_data) || link->source->updated & variables))
            controls[count++] = anchor_of(self, link->source);
    }
    return controls;
}

/* ---- Calls ---------------------------------------------------------------------------------- */

static bool takes_handle(const ro_item *item, int32_t input) {
    const ro_op *op = item->call ? item->call->op : NULL;
    return op && item->is_renamed && input < op->num_inputs &&
           op->inputs[input].dtype == RO_RESOURCE;
}

/* The inputs of a call. It notes, as bits, the variables whose references became handles. */
static ro_tensor **inputs_of(ro_importer *self, uint64_t *variables) {
    const ro_item *item = self->item;
    ro_tensor **inputs = ro_emit_scratch(&self->g, item->num_data + 1LL, sizeof(ro_tensor *));

    for (int32_t i = 0; ro_is_well(self) && i < item->num_data; i++) {
        const ro_item *source = item->inputs[i].source;
        bool is_handle = source->handle && takes_handle(item, i);

        inputs[i] = is_handle ? source->handle : ro_value_of(self, &item->inputs[i]);
        *variables |= is_handle ? source->variable : 0;
    }
    return inputs;
}

static ro_node *add_call(ro_importer *self, ro_tensor **inputs) {
    const ro_item *item = self->item;
    const ro_call *call = item->call;
    int32_t count = item->num_data;

    for (int32_t i = 0; i < count; i++) {
        if (takes_handle(item, i) && inputs[i]->dtype != RO_RESOURCE) {
            ro_error_format(RO_UNIMPLEMENTED, "on a reference that is chosen in the run");
            return NULL;
        }
    }

    /* What was a string or a dtype that we lack may be a handle or a variant here. */
    if (ro_bytes_equal(item->def->op, "Identity") && count == 1 &&
        !ro_dtype_in(inputs[0]->dtype, RO_DATA))
        call = ro_builder_hold(&self->builder, ro_call_of(call->op));
    if (ro_bytes_equal(item->def->op, "Stack") && count == 0)
        inputs[count++] = ro_emit_int(&self->g, -1); /* Its successor takes a limit. */

    const char *name = ro_item_name(self, item->role == ROLE_UPDATE ? "update" : NULL);
    return name ? ro_graph_add(self->builder.graph, call, name, inputs, count) : NULL;
}

static void build_call(ro_importer *self) {
    ro_item *item = self->item;
    uint64_t variables = 0;
    ro_tensor **inputs = inputs_of(self, &variables);
    ro_node **controls = ro_controls_of(self, true, variables);
    if (!ro_is_well(self))
        return;

    ro_node *node = item->lack ? NULL : add_call(self, inputs);
    if (!node && !item->lack && ro_error_code() == RO_UNIMPLEMENTED)
        ro_emit_check(&self->g, ro_note_lack(item));

    if (item->lack) {
        ro_build_missing(self, item->lack, inputs, item->num_data, controls);
    } else if ((item->node = ro_follow(self, node, controls))) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): following no node gives none.
        item->bound = node->call;
        item->updated |= ro_node_has(node, RO_OP_WRITES) ? variables : 0;
        ro_learn_element_dtypes(node);
        if (item->role == ROLE_UPDATE)
            ro_finish_update(self, node);
        else
            ro_note_snapshot(self);
    }
}

/* ---- Items ---------------------------------------------------------------------------------- */

/* A node that only passes on its first input, or in a loop its variable. */
static void build_identity(ro_importer *self) {
    ro_item *item = self->item;
    bool keeps_reference =
        item->role == ROLE_SWITCH || item->role == ROLE_ENTER || item->role == ROLE_FORWARD;

    ro_tensor *value = item->given       ? item->given
                       : keeps_reference ? ro_output_of(self, item->inputs)
                                         : ro_value_of(self, item->inputs);
    if (!ro_emit_check(&self->g, value ? RO_OK : ro_failure()))
        return;

    bool is_twofold = item->role == ROLE_SWITCH && self->is_fetchable && !item->loop;
    item->node =
        ro_add_named(self, is_twofold ? "IdentityN" : "Identity", (ro_tensor *[]){value, value},
                     1 + is_twofold, ro_controls_of(self, true, 0));
    if (keeps_reference)
        ro_pass_reference(self);
}

/* Whether an item is built inside its guard's branch. The others are harmless when dead. */
static bool needs_branch(const ro_item *item) {
    if (item->role == ROLE_CALL)
        return !(item->call->op->spec.flags & (RO_OP_PLACEHOLDER | RO_OP_FINDS_RESOURCE));
    return item->role == ROLE_MISSING || item->role == ROLE_UPDATE || item->role == ROLE_LOOP;
}

/* A body repeats what it uses of its loop's condition. That is wrong for anything with effects. */
static bool is_spent(const ro_importer *self, const ro_item *item) {
    uint32_t flags = item->call ? item->call->op->spec.flags : 0;

    return self->scope->is_body && !item->is_in_body && item->role != ROLE_VARIABLE &&
           (item->role == ROLE_LOOP || (flags & RO_OP_STATEFUL && !(flags & RO_OP_READS_VARIABLE)));
}

static void build_role(ro_importer *self) {
    ro_item *item = self->item;

    switch (item->role) {
    case ROLE_CALL:
    case ROLE_MISSING:
    case ROLE_UPDATE: build_call(self); break;
    case ROLE_VARIABLE:
    case ROLE_TEMPORARY: ro_build_variable(self); break;
    case ROLE_TRIGGER:
        item->node = ro_add_named(self, "NoOp", NULL, 0, ro_controls_of(self, true, 0));
        break;
    case ROLE_MERGE: (item->given ? build_identity : ro_build_merge)(self); break;
    default: build_identity(self);
    }

    if (item->role == ROLE_SWITCH && !ro_is_loop_switch(item))
        ro_split_guard(self);
}

void ro_finish_item(ro_importer *self) {
    ro_item *item = self->item;
    if (!ro_is_well(self))
        return;

    ro_emit_check(&self->g, ro_take_hints(item->def->message, NODE_ATTR, item->node));
    if (item->node->graph == self->scope->branch)
        ro_join_branch(self, item);
    else
        ro_guard_fetches(self);
}

static void build_item(ro_importer *self, ro_item *item) {
    bool is_always_alive = item->role == ROLE_MERGE || item->role == ROLE_TRIGGER;

    self->item = item;
    item->anchor = NULL;
    item->handle = NULL;
    item->is_spent = is_spent(self, item);
    item->updated = item->role == ROLE_MERGE && item->given ? ro_loop_item(item->loop)->updated : 0;
    for (int32_t i = 0; i < item->num_inputs; i++)
        item->updated |= ro_is_back_edge(&item->inputs[i]) ? 0 : item->inputs[i].source->updated;

    item->guard = is_always_alive ? NULL : ro_guard_of_inputs(self);
    ro_open_branch(self, needs_branch(item) ? item->guard : NULL);
    if (!ro_is_well(self))
        return;

    if (item->role == ROLE_LOOP) {
        ro_build_loop(self);
        return;
    }

    if (item->is_spent)
        ro_build_missing(self, RO_SPENT, NULL, 0, NULL);
    else
        build_role(self);
    ro_finish_item(self);
}

void ro_build_items(ro_importer *self, ro_scope *scope, ro_item *first) {
    ro_scope *outer = self->scope;
    ro_item *around = self->item;
    ro_graph *graph = self->builder.graph;

    self->scope = scope;
    for (ro_item *item = first; item && ro_is_well(self); item = item->next) {
        int32_t mark = self->builder.num_held;

        if (item->is_in_body && !scope->is_body)
            continue;
        build_item(self, item);
        if (!ro_is_well(self))
            ro_blame_item(item);
        ro_builder_release(&self->builder, mark);
    }
    ro_close_branch(self);
    ro_clear_scope(scope);

    self->scope = outer;
    self->item = around;
    self->builder.graph = graph;
}

ro_status ro_importer_build(ro_importer *self) {
    self->builder = (ro_builder){.apply = add_helper, .graph = self->graph};
    self->g = (ro_backward){.builder = &self->builder};

    ro_build_items(self, &(ro_scope){.graph = self->graph}, self->order.first);
    if (self->is_fetchable)
        ro_add_last_reads(self);
    return self->builder.status;
}
