/* The items of an import, their links, and the order in which they are built. */
#include "core/memory.h"
#include "graphdef/import.h"
#include "graphdef/order.h"

ro_status ro_blame_item(const ro_item *item) {
    return ro_error_append("\n  in the %s '%.*s'", item->role == ROLE_LOOP ? "loop of" : "node",
                           RO_BYTES_ARGS(item->def->name));
}

/* ---- Items ---------------------------------------------------------------------------------- */

static ro_status check_name(const ro_node_defs *defs, int32_t number) {
    ro_bytes name = defs->items[number].name;

    if (name.size == 0 || memchr(name.data, 0, name.size))
        return ro_invalid("the name of node number %d is empty or holds a NUL", number);
    if (ro_node_defs_find(defs, name) != number)
        return ro_invalid("two nodes are named '%.*s'", RO_BYTES_ARGS(name));
    return RO_OK;
}

ro_status ro_importer_open(ro_importer *self) {
    const ro_node_defs *defs = self->defs;
    int64_t most_loops = 0;

    for (int32_t i = 0; i < defs->count; i++)
        most_loops += ro_bytes_equal(defs->items[i].op, "Enter") ||
                      ro_bytes_equal(defs->items[i].op, "RefEnter");
    if (!(self->items = ro_calloc(defs->count + most_loops, sizeof(ro_item))) ||
        !(self->links = ro_calloc(defs->num_inputs, sizeof(ro_link))))
        return ro_failure();

    for (int32_t i = 0; i < defs->count; i++) {
        ro_item *item = &self->items[self->num_items++];

        RO_TRY(check_name(defs, i));
        item->def =
            defs->restored && defs->restored[i].is_restored ? &defs->restored[i] : &defs->items[i];
        if (i < defs->num_parameters)
            item->role = ROLE_GIVEN;
        else if (ro_choose_call(self->library, item))
            return ro_blame_item(item);
    }
    return RO_OK;
}

void ro_importer_close(ro_importer *self) {
    for (int32_t i = 0; i < self->num_items; i++) {
        ro_unref(self->items[i].call);
        ro_free(self->items[i].lack);
    }

    ro_builder_finish(&self->builder);
    ro_free_loops(self);
    ro_free(self->items);
    ro_free(self->links);
    ro_free(self->name.data);
}

/* ---- Links ---------------------------------------------------------------------------------- */

ro_status ro_link_to(ro_importer *self, ro_link *link, ro_bytes text) {
    link->text = text;
    RO_TRY(ro_parse_reference(text, &link->name));

    if (self->find_mapped && (link->source = self->find_mapped(self, link->name))) {
        link->name.index = link->name.index == RO_CONTROL_INPUT ? RO_CONTROL_INPUT : 0;
        return RO_OK;
    }

    int32_t source = ro_node_defs_find(self->defs, link->name.node);
    if (source < 0)
        return ro_invalid("the input '%.*s' names no node", RO_BYTES_ARGS(text));

    link->source = &self->items[source];
    link->next_use = link->source->uses;
    link->source->uses = link;
    return RO_OK;
}

static ro_status link_inputs(ro_importer *self, ro_item *item, bool controls) {
    const ro_bytes *texts = self->defs->inputs + item->def->first_input;

    for (int32_t i = 0; i < item->def->num_inputs; i++) {
        if (controls == (texts[i].size > 0 && texts[i].data[0] == '^')) {
            ro_link *link = &item->inputs[item->num_inputs++];
            link->user = item;
            RO_TRY(ro_link_to(self, link, texts[i]));
        }
    }
    return RO_OK;
}

/* A call is checked against its signature when it is built. The other roles have none. */
static bool has_right_inputs(const ro_item *item) {
    switch (item->role) {
    case ROLE_VARIABLE:
    case ROLE_TEMPORARY:
    case ROLE_TRIGGER: return item->num_data == 0;
    case ROLE_FORWARD:
    case ROLE_ENTER:
    case ROLE_NEXT:
    case ROLE_CONDITION:
    case ROLE_EXIT: return item->num_data == 1;
    case ROLE_SWITCH: return item->num_data == 2;
    case ROLE_MERGE: return item->num_data > 0;
    default: return true;
    }
}

static ro_status link_item(ro_importer *self, ro_item *item) {
    item->inputs = self->links + item->def->first_input;
    RO_TRY(link_inputs(self, item, false));
    item->num_data = item->num_inputs;
    RO_TRY(link_inputs(self, item, true));

    if (!has_right_inputs(item))
        return ro_invalid("%.*s cannot take %d inputs", RO_BYTES_ARGS(item->def->op),
                          item->num_data);
    return RO_OK;
}

/* ---- Outputs -------------------------------------------------------------------------------- */

/* A function's node names an output by its argument in the op's signature. */
static int32_t place_in_call(const ro_call *call, ro_reference name) {
    const ro_op *op = call->op;
    int32_t first = 0;

    for (const ro_arg_def *arg = op->outputs; arg < op->outputs + op->num_outputs; arg++) {
        int32_t length = ro_arg_length(op, call->attrs, arg);

        if (ro_bytes_equal(name.output, arg->name))
            return name.index < length ? first + name.index : -1;
        first += length;
    }
    return -1;
}

int32_t ro_place_of(const ro_importer *self, const ro_link *link) {
    const ro_item *source = link->source;
    ro_reference name = link->name;

    if (source->lack || source->is_spent)
        return link->place;
    if (name.output.size == 0 || !source->def || source->def->is_restored)
        return name.index;

    if (source->role != ROLE_CALL)
        return ro_bytes_equal(name.output, "output_true") ||
               ro_bytes_equal(name.output, "value_index");
    if (source->is_renamed && source->call->op->num_outputs == 1)
        return name.index;
    if (source->is_renamed || ro_bytes_equal(source->def->op, source->call->op->spec.name))
        return place_in_call(source->bound, name);
    return name.index ? -1 : ro_library_output(self->library, source->def->op, name.output);
}

ro_tensor *ro_output_of(const ro_importer *self, const ro_link *link) {
    const ro_node *node = link->source->node;
    int32_t place = node ? ro_place_of(self, link) : -1;

    /* Both outputs of a Switch are its input, so its node may have just one. */
    if (place == 1 && link->source->role == ROLE_SWITCH)
        place = node->outputs.count - 1;
    if (place >= 0 && place < node->outputs.count)
        return node->outputs.items[place];

    ro_error_format(RO_INVALID_ARGUMENT, "the input '%.*s' names no output of its node",
                    RO_BYTES_ARGS(link->text));
    return NULL;
}

/* ---- Order ---------------------------------------------------------------------------------- */

/* An input that does not count for the order is one more item, which needs nothing. */
static int32_t source_of(const void *importer, int32_t number, int32_t index) {
    const ro_importer *self = importer;
    if (number == self->num_items)
        return -1;

    const ro_item *item = &self->items[number];
    if (item->role == ROLE_EXIT && item->loop)
        return index == 0 ? (int32_t)(ro_loop_item(item->loop) - self->items) : -1;
    if (index >= item->num_inputs)
        return -1;

    const ro_link *link = &item->inputs[index];
    if (!link->source->def || ro_is_back_edge(link))
        return self->num_items;
    return (int32_t)(link->source - self->items);
}

static ro_status visit_sorted(ro_importer *self, ro_sorter *sorter,
                              ro_status (*visit)(ro_importer *, ro_item *)) {
    int32_t extra = self->num_items;

    for (int32_t i = 0; i < self->defs->count; i++) {
        if (!self->items[i].def->is_part && !ro_sorter_place(sorter, i))
            return ro_invalid("the graph has a cycle: the node '%.*s' depends on itself",
                              RO_BYTES_ARGS(self->items[sorter->cycle].def->name));
    }

    for (int32_t i = 0; i < sorter->count; i++) {
        if (sorter->order[i] != extra && visit(self, &self->items[sorter->order[i]]))
            return ro_blame_item(&self->items[sorter->order[i]]);
    }
    return RO_OK;
}

static ro_status visit_in_order(ro_importer *self, ro_status (*visit)(ro_importer *, ro_item *)) {
    ro_sorter sorter = {.source = source_of, .graph = self};
    RO_TRY(ro_sorter_init(&sorter, self->num_items + 1));

    ro_status status = visit_sorted(self, &sorter, visit);
    ro_sorter_clear(&sorter);
    return status;
}

/* The first order shows the loops. In the second, each loop is one item that its exits need. */
ro_status ro_importer_link(ro_importer *self) {
    for (int32_t i = self->defs->num_parameters; i < self->defs->count; i++) {
        if (link_item(self, &self->items[i]))
            return ro_blame_item(&self->items[i]);
    }

    RO_TRY(visit_in_order(self, ro_find_loop));
    return visit_in_order(self, ro_enlist);
}
