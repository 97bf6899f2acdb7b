/* Importing the nodes of a graph or a function. */
#include "graphdef/import.h"

#include "core/memory.h"

/* What replaces an input. Those for the outputs of one node form a list. */
typedef struct ro_mapping {
    const char *name;
    ro_reference source;
    void *replacement;
    bool is_used;
    struct ro_mapping *next;
} ro_mapping;

static ro_status blame(const ro_node_def *def) {
    return ro_error_append("\n  in the node '%.*s'", RO_BYTES_ARGS(def->name));
}

/* ---- The first stage ------------------------------------------------------------------------ */

/* An input that names no node counts as an extra item, which needs nothing. */
static int32_t source_of(const void *graph, int32_t item, int32_t index) {
    const ro_node_defs *defs = graph;
    ro_reference input;

    if (item == defs->count || index >= defs->items[item].num_inputs)
        return -1;
    if (ro_parse_reference(defs->inputs[defs->items[item].first_input + index], &input))
        return defs->count;

    int32_t source = ro_node_defs_find(defs, input.node);
    return source < 0 ? defs->count : source;
}

static ro_status sort_nodes(ro_importer *self) {
    const ro_node_defs *defs = self->defs;

    self->sorter = (ro_sorter){.source = source_of, .graph = defs};
    RO_TRY(ro_sorter_init(&self->sorter, defs->count + 1));

    for (int32_t i = 0; i < defs->count; i++) {
        ro_bytes name = defs->items[i].name;

        if (name.size == 0 || memchr(name.data, 0, name.size))
            return ro_invalid("the name of node number %d is empty or holds a NUL", i);
        if (ro_node_defs_find(defs, name) != i)
            return ro_invalid("two nodes are named '%.*s'", RO_BYTES_ARGS(name));
        if (!ro_sorter_place(&self->sorter, i))
            return ro_invalid("the graph has a cycle: the node '%.*s' depends on itself",
                              RO_BYTES_ARGS(defs->items[self->sorter.cycle].name));
    }
    return RO_OK;
}

ro_status ro_importer_open(ro_importer *self) {
    const ro_node_defs *defs = self->defs;

    if (!(self->calls = ro_calloc(defs->count, sizeof(ro_call *))) ||
        !(self->nodes = ro_calloc(defs->count, sizeof(ro_node *))))
        return ro_failure();

    for (int32_t i = defs->num_parameters; i < defs->count; i++) {
        if (ro_library_call(self->library, &defs->items[i], &self->calls[i]))
            return blame(&defs->items[i]);
    }
    return sort_nodes(self);
}

void ro_importer_close(ro_importer *self) {
    for (int32_t i = 0; self->calls && i < self->defs->count; i++)
        ro_unref(self->calls[i]);

    ro_free(self->calls);
    ro_free(self->nodes);
    ro_free(self->inputs.items);
    ro_free(self->name.data);
    ro_free(self->mappings);
    ro_free(self->controls.items);
    ro_table_clear(&self->mapped);
    ro_sorter_clear(&self->sorter);
}

/* ---- Inputs --------------------------------------------------------------------------------- */

static ro_mapping *find_mapping(const ro_importer *self, ro_reference input) {
    ro_mapping *mapping = ro_table_get(&self->mapped, input.node.data, input.node.size);

    while (mapping && mapping->source.index != input.index)
        mapping = mapping->next;
    return mapping;
}

/* The place among a node's outputs of one that a function's node names, or -1. */
static int32_t place_of(const ro_importer *self, int32_t source, ro_reference input) {
    const ro_call *call = self->nodes[source]->call;
    const ro_op *op = call->op;
    ro_bytes written_op = self->defs->items[source].op;
    int32_t first = 0;

    if (!ro_bytes_equal(written_op, op->spec.name))
        return input.index ? -1 : ro_library_output(self->library, written_op, input.output);

    for (const ro_arg_def *arg = op->outputs; arg < op->outputs + op->num_outputs; arg++) {
        int32_t length = ro_arg_length(op, call->attrs, arg);

        if (ro_bytes_equal(input.output, arg->name))
            return input.index < length ? first + input.index : -1;
        first += length;
    }
    return -1;
}

ro_status ro_importer_find(ro_importer *self, ro_bytes text, void **found) {
    ro_reference input;
    RO_TRY(ro_parse_reference(text, &input));

    ro_mapping *mapping = find_mapping(self, input);
    if (mapping) {
        mapping->is_used = true;
        *found = mapping->replacement;
        return RO_OK;
    }

    int32_t source = ro_node_defs_find(self->defs, input.node);
    if (source < 0)
        return ro_invalid("the input '%.*s' names no node", RO_BYTES_ARGS(text));

    ro_node *node = *found = self->nodes[source];
    if (input.index == RO_CONTROL_INPUT)
        return RO_OK;

    int32_t place = input.output.size ? place_of(self, source, input) : input.index;
    if (place < 0 || place >= node->outputs.count)
        return ro_invalid("the input '%.*s' names no output of its node", RO_BYTES_ARGS(text));

    *found = node->outputs.items[place];
    return RO_OK;
}

/* ---- The second stage ----------------------------------------------------------------------- */

static ro_status compose_name(ro_importer *self, ro_bytes name) {
    ro_writer *text = &self->name;

    text->size = 0;
    if (self->prefix && *self->prefix) {
        ro_put_text(text, self->prefix);
        ro_put_text(text, self->prefix[strlen(self->prefix) - 1] == '/' ? "" : "/");
    }
    ro_put(text, name.data, name.size);
    ro_put(text, "", 1);
    RO_TRY(text->status);

    if (!self->unique_names && ro_table_get(&self->graph->by_name, text->data, text->size - 1))
        return ro_invalid("the graph already has a node named '%s'", (const char *)text->data);
    return RO_OK;
}

/* TensorFlow seldom says what a function's handle holds, which a gradient needs. Its uses do. */
static void learn_element_dtype(const ro_importer *self, const ro_node *node) {
    int32_t attr = ro_op_attr_index(node->call->op, "dtype", strlen("dtype"));
    if (attr == RO_NO_ATTR || node->call->op->attrs[attr].kind != RO_ATTR_TYPE ||
        node->call->op->attrs[attr].is_list || node->inputs.count == 0)
        return;

    ro_symbol *handle = ro_as_symbol(node->inputs.items[0]);
    if (node->call->op->inputs[0].dtype == RO_RESOURCE && !handle->element_dtype &&
        ro_edge_of(&handle->tensor)->node->id < self->defs->num_parameters)
        handle->element_dtype = (ro_dtype)node->call->attrs[attr].i;
}

static ro_status add_node(ro_importer *self, int32_t number) {
    const ro_node_def *def = &self->defs->items[number];
    int32_t first = def->first_input, end = first + def->num_inputs;
    bool inherits_controls = false;
    void *found;

    self->inputs.count = 0;
    for (int32_t i = first; i < end; i++) {
        RO_TRY(ro_importer_find(self, self->defs->inputs[i], &found));
        if (!ro_is(found, &ro_node_class))
            RO_TRY(ro_tensors_push(&self->inputs, found));
    }

    RO_TRY(compose_name(self, def->name));
    ro_node *node = ro_graph_add_locked(self->graph, self->calls[number], (char *)self->name.data,
                                        self->inputs.items, self->inputs.count);
    if (!(self->nodes[number] = node))
        return ro_failure();

    for (int32_t i = first; i < end; i++) {
        RO_TRY(ro_importer_find(self, self->defs->inputs[i], &found));

        bool is_control = ro_is(found, &ro_node_class);
        ro_node *source = is_control ? found : ro_edge_of(found)->node;
        RO_TRY(is_control ? ro_nodes_push(&node->controls, source) : RO_OK);
        inherits_controls |= source->id >= self->first_id && !ro_node_is(source, "Placeholder");
    }
    for (int32_t i = 0; !inherits_controls && i < self->controls.count; i++)
        RO_TRY(ro_nodes_push(&node->controls, self->controls.items[i]));

    learn_element_dtype(self, node);
    return ro_take_hints(def->message, NODE_ATTR, node);
}

ro_status ro_importer_add_nodes(ro_importer *self) {
    self->first_id = self->graph->nodes.count;

    for (int32_t i = 0; i < self->sorter.count; i++) {
        int32_t number = self->sorter.order[i];

        if (number < self->defs->count && !self->nodes[number] && add_node(self, number))
            return blame(&self->defs->items[number]);
    }
    return RO_OK;
}

/* ---- Into a graph that exists --------------------------------------------------------------- */

static ro_status check_node(const ro_importer *self, const ro_node *node, const char *name) {
    RO_TRY(ro_expect(node, &ro_node_class, name));
    return node->graph == self->graph ? RO_OK : ro_invalid("%s is from another graph", name);
}

static ro_status add_mapping(ro_importer *self, const char *name, void *replacement) {
    ro_mapping *mapping = &self->mappings[self->num_mappings++];
    if (!name)
        return ro_invalid("a mapped name must not be NULL");

    *mapping = (ro_mapping){.name = name, .replacement = replacement};
    RO_TRY(ro_parse_reference(ro_bytes_of(name), &mapping->source));
    if (mapping->source.output.size)
        return ro_invalid("'%s' is not the name of a tensor", name);
    if (!replacement)
        return RO_OK;

    if (mapping->source.index == RO_CONTROL_INPUT)
        RO_TRY(check_node(self, replacement, "the replacement of a control input"));
    else if (!(mapping->replacement = ro_graph_capture(self->graph, replacement)))
        return ro_failure();

    ro_bytes node = mapping->source.node;
    mapping->next = ro_table_get(&self->mapped, node.data, node.size);
    return ro_table_put(&self->mapped, node.data, node.size, mapping);
}

/* A mapping that nothing uses must at least name something, or it is a mistake. */
static ro_status check_mappings(const ro_importer *self) {
    for (int32_t i = 0; i < self->num_mappings; i++) {
        const ro_mapping *mapping = &self->mappings[i];
        int32_t source = ro_node_defs_find(self->defs, mapping->source.node);

        if (!mapping->is_used &&
            (source < 0 || mapping->source.index >= self->nodes[source]->outputs.count))
            return ro_invalid("the GraphDef has no tensor or node '%s'", mapping->name);
    }
    return RO_OK;
}

static ro_status add_all_or_none(ro_importer *self) {
    ro_graph *graph = self->graph;
    RO_TRY(ro_graph_open(graph));

    int32_t count = graph->nodes.count, depth = graph->depth;
    bool is_stateful = graph->is_stateful;

    ro_status status = ro_importer_add_nodes(self);
    if (status || (status = check_mappings(self))) {
        ro_graph_truncate(graph, count);
        graph->depth = depth;
        graph->is_stateful = is_stateful;
    }
    ro_unlock(&graph->mutex);
    return status;
}

static ro_status import(ro_importer *self, const char *const *names, void *const *replacements,
                        int32_t num_mapped, ro_node *const *controls, int32_t num_controls) {
    if (num_mapped < 0 || (num_mapped > 0 && (!names || !replacements)))
        return ro_invalid("mapped_names and replacements must be arrays of num_mapped items");
    if (num_controls < 0 || (num_controls > 0 && !controls))
        return ro_invalid("controls must be an array of num_controls nodes");

    for (int32_t i = 0; i < num_controls; i++) {
        RO_TRY(check_node(self, controls[i], "a control input"));
        RO_TRY(ro_nodes_push(&self->controls, controls[i]));
    }
    if (ro_importer_open(self))
        return ro_library_blame_ops(self->library);

    if (!(self->mappings = ro_calloc(num_mapped, sizeof(ro_mapping))))
        return ro_failure();
    for (int32_t i = 0; i < num_mapped; i++)
        RO_TRY(add_mapping(self, names[i], replacements[i]));
    return add_all_or_none(self);
}

ro_status ro_graph_import(ro_graph *graph, const ro_graph_def *def, const char *prefix,
                          int32_t unique_names, const char *const *mapped_names,
                          void *const *replacements, int32_t num_mapped, ro_node *const *controls,
                          int32_t num_controls, ro_node **nodes) {
    ro_library library;

    RO_TRY(ro_expect(graph, &ro_graph_class, "graph"));
    RO_TRY(ro_expect(def, &ro_graph_def_class, "def"));
    RO_TRY(ro_library_open(&library, def));

    ro_importer importer = {
        .library = &library,
        .defs = &def->nodes,
        .graph = graph,
        .prefix = prefix,
        .unique_names = unique_names,
    };
    ro_status status =
        import(&importer, mapped_names, replacements, num_mapped, controls, num_controls);
    if (status == RO_OK && nodes && importer.nodes)
        memcpy(nodes, importer.nodes, def->nodes.count * sizeof(ro_node *));

    ro_importer_close(&importer);
    ro_library_close(&library);
    return status;
}
