/*
 * Importing a GraphDef into a graph that others may be using. The nodes are built in a draft, and
 * then copied under one hold of the graph's lock, so that either all are added or none.
 */
#include "graphdef/import.h"

#include "core/memory.h"

/* What replaces an input. Those for the outputs of one node form a list. */
typedef struct mapping {
    const char *name;
    ro_link source;
    ro_item item;     /* Its node stands for the replacement in the draft. */
    ro_node *control; /* The replacement of a control input. */
    bool is_used;
    struct mapping *next;
} mapping;

/* By the id of a node of the draft. */
typedef struct twin {
    const ro_item *item; /* Whose name it has, or NULL for a helper. */
    ro_node *copy;
} twin;

typedef struct graph_import {
    ro_importer importer; /* Its graph is the draft. */
    ro_graph *graph;
    const char *prefix;
    bool unique_names;
    ro_node *const *controls;
    int32_t num_controls;

    mapping *mappings;
    int32_t num_mappings;
    ro_table mapped; /* From a node's name to the first of its mappings. */

    twin *twins;
    int32_t first_id, end_id; /* Of the nodes that it adds. */
    ro_tensors inputs;
    ro_writer name;
} graph_import;

/* ---- Mappings ------------------------------------------------------------------------------- */

static ro_item *find_mapped(ro_importer *importer, ro_reference input) {
    const graph_import *self = (const graph_import *)importer;
    mapping *found = ro_table_get(&self->mapped, input.node.data, input.node.size);

    while (found && found->source.name.index != input.index)
        found = found->next;
    if (found)
        found->is_used = true;
    return found ? &found->item : NULL;
}

static ro_status check_node(const graph_import *self, const ro_node *node, const char *name) {
    RO_TRY(ro_expect(node, &ro_node_class, name));
    return node->graph == self->graph ? RO_OK : ro_invalid("%s is from another graph", name);
}

static ro_node *stand_in(graph_import *self, mapping *entry, void *replacement) {
    ro_graph *draft = self->importer.graph;

    if (entry->source.name.index != RO_CONTROL_INPUT) {
        ro_tensor *own = ro_graph_capture(self->graph, replacement);
        ro_tensor *captured = own ? ro_graph_capture(draft, own) : NULL;
        return captured ? ro_edge_of(captured)->node : NULL;
    }

    if (check_node(self, entry->control = replacement, "the replacement of a control input"))
        return NULL;
    return ro_graph_add_op(draft, "NoOp", NULL, NULL, 0);
}

static ro_status add_mapping(graph_import *self, const char *name, void *replacement) {
    mapping *entry = &self->mappings[self->num_mappings++];
    ro_reference *source = &entry->source.name;
    if (!(entry->name = name))
        return ro_invalid("a mapped name must not be NULL");

    RO_TRY(ro_parse_reference(ro_bytes_of(name), source));
    if (source->output.size)
        return ro_invalid("'%s' is not the name of a tensor", name);

    /* It counts as a use, so that a missing op gets this output. */
    if (ro_node_defs_find(self->importer.defs, source->node) >= 0)
        RO_TRY(ro_link_to(&self->importer, &entry->source, ro_bytes_of(name)));
    if (!replacement)
        return RO_OK;

    entry->item.role = ROLE_GIVEN;
    if (!(entry->item.node = stand_in(self, entry, replacement)))
        return ro_failure();

    ro_item *replaced = entry->source.source;
    ro_tensor *tensor = entry->control ? NULL : entry->item.node->outputs.items[0];
    if (replaced && replaced->role == ROLE_VARIABLE && tensor && tensor->dtype == RO_RESOURCE) {
        replaced->given = tensor;
        return RO_OK;
    }

    entry->next = ro_table_get(&self->mapped, source->node.data, source->node.size);
    return ro_table_put(&self->mapped, source->node.data, source->node.size, entry);
}

/* A mapping that nothing uses must at least name something, or it is a mistake. */
static ro_status check_mapping(const graph_import *self, const mapping *entry) {
    const ro_item *source = entry->source.source;

    if (entry->is_used)
        return RO_OK;
    if (source && !ro_is_outermost(source))
        return ro_invalid("'%s' is inside a loop or an op, so it has no node of its own",
                          entry->name);
    if (!source || (entry->source.name.index != RO_CONTROL_INPUT &&
                    !ro_output_of(&self->importer, &entry->source)))
        return ro_invalid("the GraphDef has no tensor or node '%s'", entry->name);
    return RO_OK;
}

/* ---- Copying the draft ---------------------------------------------------------------------- */

static ro_tensor *copy_of(const graph_import *self, const ro_tensor *tensor) {
    const ro_edge *edge = ro_edge_of(tensor);

    if (edge->node->captured)
        return edge->node->captured;
    return self->twins[edge->node->id].copy->outputs.items[edge->index];
}

static ro_node *copy_of_node(const graph_import *self, const ro_node *node) {
    return node->captured ? ro_edge_of(node->captured)->node : self->twins[node->id].copy;
}

static ro_status compose_name(graph_import *self, const ro_node *node) {
    const ro_item *item = self->twins[node->id].item;
    ro_bytes name = item ? item->def->name : ro_bytes_of(node->name);
    ro_writer *text = &self->name;

    text->size = 0;
    if (self->prefix && *self->prefix) {
        ro_put_text(text, self->prefix);
        ro_put_text(text, self->prefix[strlen(self->prefix) - 1] == '/' ? "" : "/");
    }
    ro_put(text, name.data, name.size);
    ro_put(text, "", 1);
    RO_TRY(text->status);

    if (item && !self->unique_names &&
        ro_table_get(&self->graph->by_name, text->data, text->size - 1))
        return ro_invalid("the graph already has a node named '%s'", (const char *)text->data);
    return RO_OK;
}

static bool passes_controls_on(const graph_import *self, const ro_node *source) {
    return source->id >= self->first_id && !ro_node_has(source, RO_OP_PLACEHOLDER);
}

static ro_status copy_controls(const graph_import *self, ro_node *copy, const ro_node *node) {
    bool inherits = false;

    for (int32_t i = 0; i < node->controls.count; i++) {
        RO_TRY(ro_nodes_push(&copy->controls, copy_of_node(self, node->controls.items[i])));
        inherits |= passes_controls_on(self, copy->controls.items[i]);
    }
    for (int32_t i = 0; i < copy->inputs.count; i++)
        inherits |= passes_controls_on(self, ro_edge_of(copy->inputs.items[i])->node);

    for (int32_t i = 0; !inherits && i < self->num_controls; i++)
        RO_TRY(ro_nodes_push(&copy->controls, self->controls[i]));
    return RO_OK;
}

/* A variable without a shared_name goes by the name that its own node got, not by its helper's. */
static ro_status name_variable(const graph_import *self, const ro_item *item, const char *name) {
    if (!item || item->role != ROLE_VARIABLE || item->given || self->graph->name ||
        ro_attr_of(item->def, "shared_name", RO_ATTR_STRING).body.bytes.size > 0)
        return RO_OK;

    ro_call *handle = copy_of_node(self, ro_edge_of(item->handle)->node)->call;
    return ro_call_set_string(handle, "shared_name", name, (int64_t)strlen(name));
}

static ro_status copy_node(graph_import *self, const ro_node *node) {
    self->inputs.count = 0;
    for (int32_t i = 0; i < node->inputs.count; i++)
        RO_TRY(ro_tensors_push(&self->inputs, copy_of(self, node->inputs.items[i])));
    RO_TRY(compose_name(self, node));

    ro_node *copy = ro_graph_add_locked(self->graph, node->call, (char *)self->name.data,
                                        self->inputs.items, self->inputs.count);
    if (!(self->twins[node->id].copy = copy))
        return ro_failure();

    for (int32_t i = 0; i < node->outputs.count; i++) {
        const ro_tensor *original = node->outputs.items[i];
        ro_edge *edge = ro_edge_of(copy->outputs.items[i]);

        RO_TRY(ro_symbol_copy(&edge->symbol, original));
        edge->is_unfeedable = ro_edge_of(original)->is_unfeedable;
    }
    RO_TRY(name_variable(self, self->twins[node->id].item, copy->name));
    return copy_controls(self, copy, node);
}

static ro_status copy_nodes(graph_import *self) {
    const ro_nodes *nodes = &self->importer.graph->nodes;

    for (int32_t id = 0; id < nodes->count; id++) {
        const ro_node *node = nodes->items[id];
        if (!node->captured && !self->twins[id].copy && copy_node(self, node))
            return ro_blame(node);
    }

    for (int32_t id = 0; id < nodes->count; id++) {
        for (int32_t i = 0; i < nodes->items[id]->outputs.count; i++) {
            const ro_tensor *output = nodes->items[id]->outputs.items[i];
            const ro_tensor *instead = ro_edge_of(output)->fetched_as;

            if (instead)
                ro_edge_of(copy_of(self, output))->fetched_as = copy_of(self, instead);
        }
    }
    return RO_OK;
}

static ro_status copy_all_or_none(graph_import *self) {
    const ro_importer *importer = &self->importer;
    ro_graph *graph = self->graph;

    if (!(self->twins = ro_calloc(importer->graph->nodes.count, sizeof(twin))))
        return ro_failure();
    for (int32_t i = 0; i < importer->defs->count; i++) {
        if (ro_is_outermost(&importer->items[i]))
            self->twins[importer->items[i].node->id].item = &importer->items[i];
    }
    for (int32_t i = 0; i < self->num_mappings; i++) {
        if (self->mappings[i].control)
            self->twins[self->mappings[i].item.node->id].copy = self->mappings[i].control;
    }

    RO_TRY(ro_graph_open(graph));
    int32_t depth = graph->depth;
    bool is_stateful = graph->is_stateful;

    self->first_id = graph->nodes.count;
    ro_status status = copy_nodes(self);
    self->end_id = graph->nodes.count;
    if (status != RO_OK) {
        ro_graph_truncate(graph, self->first_id);
        graph->depth = depth;
        graph->is_stateful = is_stateful;
    }
    ro_unlock(&graph->mutex);
    return status;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static ro_status import(graph_import *self, const char *const *names, void *const *replacements,
                        int32_t num_mapped) {
    ro_importer *importer = &self->importer;

    if (num_mapped < 0 || (num_mapped > 0 && (!names || !replacements)))
        return ro_invalid("mapped_names and replacements must be arrays of num_mapped items");
    if (self->num_controls < 0 || (self->num_controls > 0 && !self->controls))
        return ro_invalid("controls must be an array of num_controls nodes");
    for (int32_t i = 0; i < self->num_controls; i++)
        RO_TRY(check_node(self, self->controls[i], "a control input"));

    if (!(importer->graph = ro_function_new(self->graph, "import", false)) ||
        !(self->mappings = ro_calloc(num_mapped, sizeof(mapping))))
        return ro_failure();

    RO_TRY(ro_importer_open(importer));
    for (int32_t i = 0; i < num_mapped; i++)
        RO_TRY(add_mapping(self, names[i], replacements[i]));

    importer->find_mapped = find_mapped;
    RO_TRY(ro_importer_link(importer));
    RO_TRY(ro_importer_build(importer));

    for (int32_t i = 0; i < num_mapped; i++)
        RO_TRY(check_mapping(self, &self->mappings[i]));
    return copy_all_or_none(self);
}

static ro_status import_and_clear(graph_import *self, const char *const *names,
                                  void *const *replacements, int32_t num_mapped, ro_node **nodes) {
    ro_importer *importer = &self->importer;

    importer->defs = &importer->library->file->nodes;
    importer->is_fetchable = true;
    ro_status status = import(self, names, replacements, num_mapped);

    for (int32_t i = 0; status == RO_OK && nodes && i < importer->defs->count; i++) {
        const ro_item *item = &importer->items[i];
        nodes[i] = ro_is_outermost(item) ? copy_of_node(self, item->node) : NULL;
    }

    ro_importer_close(importer);
    ro_unref(importer->graph);
    ro_table_clear(&self->mapped);
    ro_free(self->mappings);
    ro_free(self->twins);
    ro_free(self->inputs.items);
    ro_free(self->name.data);
    return status;
}

ro_status ro_library_import(ro_library *library, ro_graph *graph, const char *prefix,
                            ro_node **nodes, int32_t *first_id, int32_t *end_id) {
    graph_import self = {
        .importer.library = library, .graph = graph, .prefix = prefix, .unique_names = true};
    ro_status status = import_and_clear(&self, NULL, NULL, 0, nodes);

    *first_id = self.first_id;
    *end_id = self.end_id;
    return status;
}

ro_status ro_graph_import(ro_graph *graph, const ro_graph_def *def, const char *prefix,
                          int32_t unique_names, const char *const *mapped_names,
                          void *const *replacements, int32_t num_mapped, ro_node *const *controls,
                          int32_t num_controls, ro_node **nodes) {
    ro_library library;

    RO_TRY(ro_expect(graph, &ro_graph_class, "graph"));
    RO_TRY(ro_expect(def, &ro_graph_def_class, "def"));
    RO_TRY(ro_library_open(&library, def));

    graph_import self = {
        .importer.library = &library,
        .graph = graph,
        .prefix = prefix,
        .unique_names = unique_names,
        .controls = controls,
        .num_controls = num_controls,
    };
    ro_status status = import_and_clear(&self, mapped_names, replacements, num_mapped, nodes);

    ro_library_close(&library);
    return status;
}
