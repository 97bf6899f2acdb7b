/*
 * TensorFlow 1's loops. There a value goes into a named frame through an Enter. A loop variable is
 * a Merge of an Enter and a NextIteration. A Switch on the frame's LoopCond sends it into the body,
 * or out through an Exit. Each frame becomes one While, together with the variables that gradients
 * added to it later: a run prunes those that it does not need.
 */
#include "core/memory.h"
#include "graphdef/import.h"

typedef struct item_list {
    ro_item **items;
    int32_t count, capacity;
} item_list;

typedef struct ro_tf_loop {
    ro_item *item; /* Its inputs are the Enter nodes. */
    int32_t input_capacity, depth;
    ro_table by_name; /* The loops inside it. */
    ro_item *condition;
    item_list variables, exits;
    ro_order order;
    bool has_updates;
    struct ro_tf_loop *next;
} ro_tf_loop;

static ro_status push(item_list *list, ro_item *item) {
    RO_TRY(ro_reserve(&list->items, &list->capacity, list->count + 1LL, sizeof item));
    list->items[list->count++] = item;
    return RO_OK;
}

ro_item *ro_loop_item(const ro_tf_loop *loop) {
    return loop->item;
}

bool ro_loop_updates(const ro_tf_loop *loop) {
    return loop->has_updates;
}

void ro_free_loops(ro_importer *self) {
    for (ro_tf_loop *next; self->loops; self->loops = next) {
        next = self->loops->next;
        ro_table_clear(&self->loops->by_name);
        ro_free(self->loops->item->inputs);
        ro_free(self->loops->variables.items);
        ro_free(self->loops->exits.items);
        ro_free(self->loops);
    }
    ro_table_clear(&self->outer_loops);
}

/* ---- Finding loops -------------------------------------------------------------------------- */

static ro_status refuse(const char *reason) {
    return ro_invalid("the graph has a loop that is not well formed: %s", reason);
}

static ro_tf_loop *loop_of_outputs(const ro_item *item) {
    if (item->role == ROLE_EXIT)
        return item->loop->item->loop;
    return item->role == ROLE_ENTER ? item->inner : item->loop;
}

static ro_tf_loop *new_loop(ro_importer *self, const ro_item *enter) {
    ro_tf_loop *loop = ro_calloc(1, sizeof *loop);
    if (!loop)
        return NULL;

    loop->item = &self->items[self->num_items++];
    *loop->item =
        (ro_item){.def = enter->def, .role = ROLE_LOOP, .loop = enter->loop, .inner = loop};
    loop->depth = enter->loop ? enter->loop->depth + 1 : 1;
    loop->next = self->loops;
    return self->loops = loop;
}

static ro_status note_enter(ro_importer *self, ro_item *enter) {
    ro_table *by_name = enter->loop ? &enter->loop->by_name : &self->outer_loops;
    ro_bytes name = ro_attr_of(enter->def, "frame_name", RO_ATTR_STRING).body.bytes;
    if (name.size == 0)
        return refuse("an Enter has no frame_name");

    ro_tf_loop *loop = ro_table_get(by_name, name.data, name.size);
    if (!loop &&
        (!(loop = new_loop(self, enter)) || ro_table_put(by_name, name.data, name.size, loop)))
        return ro_failure();
    if (loop->depth > RO_MAX_NESTING)
        return ro_refuse_nesting();

    ro_item *whole = loop->item;
    RO_TRY(ro_reserve(&whole->inputs, &loop->input_capacity, whole->num_inputs + 1LL,
                      sizeof(ro_link)));
    whole->inputs[whole->num_inputs++] =
        (ro_link){.source = enter, .user = whole, .name.index = RO_CONTROL_INPUT};
    enter->inner = loop;
    return RO_OK;
}

/* The Enter of a loop variable, or with `again` its NextIteration. NULL for any other item. */
static const ro_link *input_of_variable(const ro_item *item, bool again) {
    if (item->role != ROLE_MERGE || item->num_data != 2)
        return NULL;

    int32_t back = ro_is_back_edge(&item->inputs[1]);
    if (!ro_is_back_edge(&item->inputs[back]) || item->inputs[!back].source->role != ROLE_ENTER)
        return NULL;
    return &item->inputs[again ? back : !back];
}

static ro_status check_input(const ro_item *item, const ro_link *link) {
    const ro_item *source = link->source;
    bool is_variable = input_of_variable(item, false) && link < item->inputs + item->num_data;

    if (ro_is_back_edge(link))
        return is_variable ? RO_OK : refuse("a NextIteration does not go to a loop variable");
    if (loop_of_outputs(source) != item->loop)
        return refuse("a node has inputs from different loops");
    if (source->role == ROLE_ENTER && !is_variable &&
        !ro_attr_of(source->def, "is_constant", RO_ATTR_BOOL).value)
        return refuse("an Enter is neither constant nor the start of a loop variable");
    return RO_OK;
}

/* The Merge of the variable whose last value a link carries, or NULL. */
static ro_item *leaving_variable(const ro_importer *self, const ro_link *link) {
    const ro_item *source = link->source;

    if (ro_is_loop_switch(source) && ro_place_of(self, link) == 0)
        return source->inputs[0].source;
    return source->role == ROLE_EXIT ? NULL : source->leaving;
}

/* Gated gradients pass both sides of a Switch through an Identity that waits for that Switch. */
static bool waits_only_for_switches(const ro_item *item) {
    for (int32_t i = item->num_data; i < item->num_inputs; i++) {
        const ro_item *gate = item->inputs[i].source;

        if (!ro_bytes_equal(gate->def->op, "NoOp"))
            return false;
        for (int32_t j = 0; j < gate->num_inputs; j++) {
            if (!ro_is_loop_switch(gate->inputs[j].source))
                return false;
        }
    }
    return true;
}

static ro_status note_leaving(const ro_importer *self, ro_item *item) {
    for (int32_t i = 0; i < item->num_inputs && !item->leaving; i++)
        item->leaving = leaving_variable(self, &item->inputs[i]);
    if (!item->leaving && item->role != ROLE_EXIT)
        return RO_OK;

    bool only_passes_on = item->role == ROLE_EXIT || ro_bytes_equal(item->def->op, "Identity");
    if (item->leaving && input_of_variable(item->leaving, false) && only_passes_on &&
        item->num_data == 1 && waits_only_for_switches(item))
        return RO_OK;
    return refuse("something other than a loop variable leaves it");
}

ro_status ro_find_loop(ro_importer *self, ro_item *item) {
    for (int32_t i = 0; i < item->num_inputs && !item->loop; i++) {
        if (!ro_is_back_edge(&item->inputs[i]))
            item->loop = loop_of_outputs(item->inputs[i].source);
    }
    for (int32_t i = 0; i < item->num_inputs; i++)
        RO_TRY(check_input(item, &item->inputs[i]));
    RO_TRY(note_leaving(self, item));

    ro_tf_loop *loop = item->loop;
    if (item->role == ROLE_ENTER)
        return note_enter(self, item);
    if (!loop)
        return item->role >= ROLE_NEXT ? refuse("a part of it is outside any frame") : RO_OK;

    if (item->is_renamed && item->call && item->call->op->spec.flags & RO_OP_WRITES) {
        for (ro_tf_loop *around = loop; around; around = around->item->loop)
            around->has_updates = true;
    }

    if (item->role == ROLE_CONDITION) {
        if (loop->condition)
            return refuse("it has two LoopCond nodes");
        loop->condition = item;
        loop->item->def = item->def;
    } else if (input_of_variable(item, false)) {
        item->place = loop->variables.count;
        return push(&loop->variables, item);
    }
    return item->role == ROLE_EXIT ? push(&loop->exits, item) : RO_OK;
}

ro_status ro_enlist(ro_importer *self, ro_item *item) {
    if (item->role == ROLE_EXIT) /* It is built together with its loop. */
        item->is_in_body = item->loop->item->is_in_body;
    if (item->leaving || item->role == ROLE_GIVEN)
        return RO_OK;

    item->is_in_body = ro_is_loop_switch(item);
    for (int32_t i = 0; i < item->num_inputs; i++) {
        const ro_link *link = &item->inputs[i];

        if (!ro_is_back_edge(link) && (link->source->role != ROLE_ENTER || item->role == ROLE_LOOP))
            item->is_in_body |= link->source->is_in_body;
    }

    ro_order *order = item->loop ? &item->loop->order : &self->order;
    *(order->first ? &order->last->next : &order->first) = item;
    order->last = item;
    return RO_OK;
}

/* ---- Building a loop ------------------------------------------------------------------------ */

static ro_tensor *add_parameter(ro_importer *self, ro_graph *function, const ro_tensor *initial) {
    ro_tensor *parameter =
        ro_function_add_parameter(function, "variable", initial->dtype, NULL, RO_UNKNOWN);

    if (parameter)
        ro_as_symbol(parameter)->element_dtype = ro_as_symbol(initial)->element_dtype;
    else
        ro_emit_check(&self->g, ro_failure());
    return parameter;
}

static void add_result(ro_importer *self, ro_graph *function, const ro_item *item) {
    if (ro_is_well(self))
        ro_emit_check(&self->g, ro_tensors_push(&function->results, item->node->outputs.items[0]));
}

static ro_graph *build_function(ro_importer *self, const ro_tf_loop *loop, ro_tensor **initial,
                                bool is_body) {
    const char *name = is_body ? "body" : "condition";
    ro_graph *function =
        ro_builder_hold(&self->builder, ro_function_new(self->builder.graph, name, false));

    for (int32_t i = 0; ro_is_well(self) && i < loop->variables.count; i++)
        loop->variables.items[i]->given = add_parameter(self, function, initial[i]);
    ro_build_items(self, &(ro_scope){.graph = function, .is_body = is_body}, loop->order.first);

    for (int32_t i = 0; is_body && i < loop->variables.count; i++)
        add_result(self, function, input_of_variable(loop->variables.items[i], true)->source);
    if (!is_body)
        add_result(self, function, loop->condition);
    return function;
}

static ro_status check_loop(const ro_tf_loop *loop) {
    if (loop->condition->is_in_body)
        return refuse("its condition depends on its body");

    for (int32_t i = 0; i < loop->variables.count; i++) {
        const ro_item *variable = loop->variables.items[i];

        if (variable->is_in_body || input_of_variable(variable, true)->source->loop != loop)
            return refuse("a variable depends on its body, or goes round another loop");
    }
    return RO_OK;
}

static ro_node *add_while(ro_importer *self, ro_tf_loop *loop) {
    int32_t count = loop->variables.count;
    ro_tensor **initial = ro_emit_scratch(&self->g, count, sizeof(ro_tensor *));

    ro_emit_check(&self->g, check_loop(loop));
    for (int32_t i = 0; ro_is_well(self) && i < count; i++)
        initial[i] = ro_value_of(self, input_of_variable(loop->variables.items[i], false));
    if (!ro_is_well(self))
        return NULL;

    ro_graph *condition = build_function(self, loop, initial, false);
    ro_graph *body = ro_is_well(self) ? build_function(self, loop, initial, true) : NULL;
    for (const ro_item *item = loop->order.first; item; item = item->next)
        loop->item->updated |= item->updated;

    const char *name = ro_is_well(self) ? ro_item_name(self, "While") : NULL;
    ro_graph *graph = self->builder.graph;
    return ro_follow(
        self, name ? ro_graph_add_while(graph, name, condition, body, initial, count) : NULL, NULL);
}

void ro_build_loop(ro_importer *self) {
    ro_item *whole = self->item;
    const item_list *exits = &whole->inner->exits;
    const ro_node *node = whole->is_spent ? NULL : add_while(self, whole->inner);

    for (int32_t i = 0; ro_is_well(self) && i < exits->count; i++) {
        ro_item *exit = self->item = exits->items[i];
        int32_t place = exit->leaving->place;

        exit->guard = whole->guard;
        exit->updated = whole->updated;
        exit->anchor = NULL;
        exit->is_spent = whole->is_spent;
        if (node)
            exit->node = ro_add_named(self, "Identity", &node->outputs.items[place], 1, NULL);
        else
            ro_build_missing(self, RO_SPENT, NULL, 0, NULL);
        ro_finish_item(self);
    }
}
