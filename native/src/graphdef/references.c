/*
 * TensorFlow 1's variables, whose tensors are references. Each becomes a resource, and the node
 * that has its name is a read.
 *
 * Whoever takes a reference sees the variable as it is at that moment. So does whoever takes its
 * first Identity, such as "weights/read", which shares the buffer that updates write into. An item
 * that comes after an update therefore reads again. Any other shares the first read, which a feed
 * can replace and a gradient can be taken for.
 */
#include "graphdef/import.h"

static ro_dtype dtype_of(const ro_item *item) {
    return item->node->outputs.items[0]->dtype;
}

static ro_node *add_named_read(ro_importer *self, ro_dtype dtype, ro_node *const *controls) {
    ro_call *call = ro_builder_hold(&self->builder, ro_call_new("ReadVariableOp"));

    if (call)
        ro_emit_check(&self->g, ro_call_set_int(call, "dtype", dtype));
    return ro_add_call(self, call, &self->item->handle, 1, controls);
}

/* In a function, a handle without a name is a new variable each time. */
static ro_tensor *emit_temporary(ro_importer *self) {
    ro_graph *here = self->builder.graph;
    ro_graph *maker = ro_builder_hold(&self->builder, ro_function_new(NULL, "temporary", false));

    self->builder.graph = maker;
    ro_tensor *handle = ro_pick(ro_emit_call(&self->g, self->item->call, NULL, 0), 0);
    self->builder.graph = here;

    if (!handle || !ro_emit_check(&self->g, ro_function_set_results(maker, &handle, 1)) ||
        !ro_emit_check(&self->g, ro_function_finish(maker)))
        return NULL;

    const ro_call *call = ro_builder_hold(&self->builder, ro_call_of_function(maker));
    return ro_pick(ro_emit_call(&self->g, call, NULL, 0), 0);
}

void ro_build_variable(ro_importer *self) {
    ro_item *item = self->item;
    ro_node **controls = ro_controls_of(self, true, 0);
    ro_attr dtype;

    item->handle = item->given ? ro_emit(&self->g, "Identity", item->given)
                   : item->role == ROLE_TEMPORARY
                       ? emit_temporary(self)
                       : ro_pick(ro_emit_call(&self->g, item->call, NULL, 0), 0);
    item->variable = 1ULL << self->num_variables++ % 64;
    item->is_reference = true;

    if (ro_follow(self, self->last, controls) &&
        ro_emit_check(&self->g, ro_call_get(item->call, "dtype", RO_ATTR_TYPE, 0, &dtype)))
        item->node = add_named_read(self, (ro_dtype)dtype.i, NULL);
}

static void refer_like(ro_item *item, const ro_item *source) {
    item->handle = source->handle;
    item->variable = source->variable;
    item->is_reference = source->is_reference;
    item->is_stale = source->is_stale;
}

void ro_finish_update(ro_importer *self, ro_node *update) {
    ro_item *item = self->item;
    ro_run run = ro_run_of_node(update);
    ro_dtype dtype = ro_attr_dtype(&run, ro_has_attr(&run, "T") ? "T" : "dtype");

    item->handle = update->inputs.items[0];
    item->node = add_named_read(self, dtype, (ro_node *[]){update, NULL});

    /* The handle that it passes on must be one from outside any branch. */
    refer_like(item, item->inputs[0].source);
}

/* A reference that enters a branch must not be read unless the branch is taken. */
void ro_pass_reference(ro_importer *self) {
    ro_item *item = self->item;
    const ro_item *source = item->inputs[0].source;
    if (!source->handle)
        return;

    ro_node **controls = ro_controls_of(self, true, source->variable);
    refer_like(item, source);
    item->handle = ro_emit(&self->g, "Identity", source->handle);
    ro_follow(self, self->last, controls);

    item->is_reference &= item->def->op.data[0] == 'R';
    item->is_stale |=
        item->is_reference || (item->role == ROLE_ENTER && ro_loop_updates(item->inner));
}

static bool must_read(const ro_item *item, const ro_item *source) {
    return source->handle && (source->is_stale || item->updated & source->variable);
}

void ro_note_snapshot(ro_importer *self) {
    ro_item *item = self->item;
    const ro_item *source = item->num_inputs == 1 ? item->inputs[0].source : NULL;

    if (source && source->handle && source->is_reference && !must_read(item, source) &&
        item->num_data == 1 && ro_bytes_equal(item->def->op, "Identity")) {
        refer_like(item, source);
        item->is_reference = false;
    }
}

ro_tensor *ro_value_of(ro_importer *self, const ro_link *link) {
    const ro_item *source = link->source;
    ro_tensor *value = ro_is_well(self) ? ro_output_of(self, link) : NULL;

    if (!ro_emit_check(&self->g, value ? RO_OK : ro_failure()) || !must_read(self->item, source))
        return value;

    ro_node **controls = ro_controls_of(self, false, source->variable);
    value = ro_emit_read(&self->g, source->handle, dtype_of(source));
    return ro_follow(self, self->last, controls) ? value : NULL;
}

/* Fetching a variable gives its value at the end of the run. */
void ro_add_last_reads(ro_importer *self) {
    for (ro_item *item = self->order.first; item && ro_is_well(self); item = item->next) {
        if (item->role == ROLE_VARIABLE && !item->guard) {
            self->item = item;
            ro_edge_of(item->node->outputs.items[0])->fetched_as =
                ro_emit_read(&self->g, item->handle, dtype_of(item));
        }
    }
}
