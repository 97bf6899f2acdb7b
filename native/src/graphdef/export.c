/* Writing GraphDef, FunctionDef and NodeDef. It recurses over functions, within the limit. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "graphdef/export.h"
#include "run/program.h"

/* The version of the format in TensorFlow 2.22. */
enum { PRODUCER = 2474 };

enum { STEM_BYTES = 64, HASH_DIGITS = 16, LABEL_BYTES = 32 };

/* A function of a GraphDef's library. Its name comes first, so that a table can give just that. */
typedef struct named {
    char name[STEM_BYTES + HASH_DIGITS + 2];
    const ro_graph *function;
    int32_t num_twins; /* Later functions that have the same contents, but names of their own. */
} named;

typedef struct library {
    ro_writer functions;
    ro_table by_address, by_name, counted;
} library;

/* A graph or a function that is being written. */
typedef struct body {
    ro_lowered lowered;
    ro_own_node **owners; /* By node: the op of ours that it is or is a part of, or NULL. */
    const ro_table *names;
    int32_t *parameter_of;  /* For a FunctionDef, by node: 1 more than its place, or 0. */
    int32_t *last_user;     /* By node: 1 more than the id of the last that listed it. */
    char stem[LABEL_BYTES]; /* No node's name starts with this, so the arguments' can. */
} body;

/* ---- Nodes ---------------------------------------------------------------------------------- */

static void put_number(ro_writer *writer, const char *before, int32_t number) {
    char digits[LABEL_BYTES];

    snprintf(digits, sizeof digits, "%d", number);
    ro_put_text(writer, before);
    ro_put_text(writer, digits);
}

static void put_label(ro_writer *writer, int32_t number, const char *stem, int32_t index) {
    int32_t begun = ro_begin_field(writer, number);

    put_number(writer, stem, index);
    ro_end_field(writer, begun);
}

static bool is_parameter(const body *from, const ro_node *node) {
    return from->parameter_of && from->parameter_of[node->id];
}

/* An argument keeps its parameter's name, if TensorFlow allows that for an argument. */
static void put_parameter(ro_writer *writer, int32_t number, const body *from,
                          const ro_node *node) {
    const char *name = node->name;

    if (*name >= 'a' && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        ro_put_text_field(writer, number, name);
    else
        put_label(writer, number, from->stem, from->parameter_of[node->id] - 1);
}

static void put_output_name(ro_writer *writer, const ro_node *node, int32_t index) {
    ro_run run = ro_run_of_node(node);

    ro_put_text(writer, ":");
    if (ro_node_has(node, RO_OP_MISSING)) {
        const ro_list *names = ro_attr_named(&run, "output_names").list;
        ro_put_text(writer, index < names->count ? names->items[index].string->text : "");
    } else {
        ro_put_text(writer, ro_arg_at(run.op, run.attrs, run.op->outputs, &index)->name);
        put_number(writer, ":", index);
    }
}

static void put_tensor_name(ro_writer *writer, int32_t number, const body *from,
                            const ro_tensor *tensor) {
    const ro_node *node = ro_edge_of(tensor)->node;
    int32_t index = ro_edge_of(tensor)->index;

    if (is_parameter(from, node)) {
        put_parameter(writer, number, from, node);
        return;
    }

    int32_t begun = ro_begin_field(writer, number);
    ro_put_text(writer, node->name);
    if (from->parameter_of)
        put_output_name(writer, node, index);
    else if (index > 0)
        put_number(writer, ":", index);
    ro_end_field(writer, begun);
}

/* Whether a user's list of control inputs needs this one. It says so once. */
static bool lists(const body *from, int32_t user, const ro_node *node) {
    if (!from->last_user)
        return !is_parameter(from, node);

    bool is_new = from->last_user[node->id] != user + 1;
    from->last_user[node->id] = user + 1;
    return is_new && !is_parameter(from, node);
}

/* Copies the attrs of an op that we lack, but no hints or marks, which may name other nodes. */
static void put_original_attrs(ro_writer *writer, ro_message original) {
    for (ro_field entry, key; ro_next_field_of(&original, NODE_ATTR, &entry);) {
        if (ro_last_field(entry.body, RO_MAP_KEY, &key) == RO_OK &&
            !ro_take_prefix(&key.body.bytes, "_"))
            ro_put_bytes_field(writer, NODE_ATTR, entry.body.bytes);
    }
}

static void put_node(ro_writer *writer, const body *from, const ro_node *node) {
    const ro_op *op = node->call->op;
    ro_message original = {.bytes = ro_original_of(node, from->parameter_of)};
    ro_field op_name;

    if (original.bytes.size == 0 || ro_last_field(original, NODE_OP, &op_name))
        op_name.body.bytes = ro_bytes_of(op->spec.name);
    ro_put_text_field(writer, NODE_NAME, node->name);
    ro_put_bytes_field(writer, NODE_OP, op_name.body.bytes);
    for (int32_t i = 0; i < node->inputs.count; i++)
        put_tensor_name(writer, NODE_INPUT, from, node->inputs.items[i]);

    for (int32_t i = 0; i < node->controls.count; i++) {
        if (lists(from, node->id, node->controls.items[i])) {
            int32_t begun = ro_begin_field(writer, NODE_INPUT);
            ro_put_text(writer, "^");
            ro_put_text(writer, node->controls.items[i]->name);
            ro_end_field(writer, begun);
        }
    }

    put_original_attrs(writer, original);
    for (int32_t i = 0; original.bytes.size == 0 && i < op->num_attrs; i++)
        ro_put_attr_entry(writer, NODE_ATTR, &op->attrs[i], node->call->attrs[i], from->names);
}

/* A placeholder's attr may know less than its tensor, which a capture or set_shape refines. */
static bool needs_hints(const ro_node *node) {
    if (!ro_node_has(node, RO_OP_PLACEHOLDER))
        return false;

    const ro_tensor *output = node->outputs.items[0];
    ro_run run = {.op = node->call->op, .attrs = node->call->attrs};
    return ro_as_symbol(output)->element_dtype ||
           !ro_shape_equal(output->shape, ro_attr_shape(&run, "shape"));
}

static bool is_uncounted_loop(const ro_node *node) {
    const ro_control *control = ro_control_of(node->call->op);
    return control && control->kind == RO_LOOP && !ro_has_counter(node);
}

/* Marks the node that was written from `start` on. The parts of an op come before its last node. */
static void put_marks(ro_writer *writer, int32_t start, const body *from, const ro_node *node) {
    ro_own_node *own = from->owners[node->id];
    if (!own || writer->status)
        return;

    own->checksum +=
        ro_node_checksum((ro_message){.bytes = {writer->data + start, writer->size - start}});
    if (own->node.id != node->id) {
        ro_mark_part(writer, own->node.name);
        return;
    }

    body unlisted = *from; /* The last node may have listed the same control inputs already. */
    ro_writer message = {0};

    unlisted.last_user = NULL;
    put_node(&message, &unlisted, &own->node);
    writer->status = message.status;
    ro_mark_own_op(writer, ro_written(&message), own->checksum);
    if (from->names)
        ro_mark_function(writer, own->node.call, from->names);
    ro_free(message.data);
}

static ro_status put_nodes(ro_writer *writer, int32_t number, const body *from) {
    for (int32_t i = 0; i < from->lowered.order.count; i++) {
        const ro_node *node = from->lowered.order.items[i];
        if (is_parameter(from, node))
            continue;

        int32_t begun = ro_begin_field(writer, number), start = writer->size;
        put_node(writer, from, node);
        put_marks(writer, start, from, node);
        if (is_uncounted_loop(node))
            ro_mark_uncounted_loop(writer);
        if (needs_hints(node))
            ro_put_hints(writer, NODE_ATTR, node->outputs.items[0]);
        ro_end_field(writer, begun);
        if (writer->status)
            return ro_blame(node);
    }
    return RO_OK;
}

ro_tensor *ro_node_export(const ro_node *node) {
    ro_writer writer = {0};
    if (ro_expect(node, &ro_node_class, "node"))
        return NULL;

    ro_lock(&node->graph->mutex);
    put_node(&writer, &(body){0}, node);
    ro_unlock(&node->graph->mutex);
    return ro_message_tensor(&writer, RO_OK);
}

/* ---- Bodies --------------------------------------------------------------------------------- */

static ro_status add_function(library *to, const ro_graph *function, uint32_t how);

/* The stem is "arg_", or else "argN_". A node rules out one at most, so a small N is free. */
static ro_status choose_stem(body *self) {
    const ro_nodes *nodes = &self->lowered.graph->nodes;
    bool *is_taken = ro_calloc(nodes->count + 1LL, sizeof(bool));
    if (!is_taken)
        return ro_failure();

    for (int32_t id = 0; id < nodes->count; id++) {
        const char *name = nodes->items[id]->name;
        char *end;

        if (strncmp(name, "arg", strlen("arg")) == 0) {
            uint64_t number = strtoull(name + strlen("arg"), &end, 10);
            if (*end == '_' && number <= (uint64_t)nodes->count)
                is_taken[number] = true;
        }
    }

    int32_t number = 0;
    while (is_taken[number])
        number++;
    ro_free(is_taken);

    snprintf(self->stem, sizeof self->stem, number ? "arg%d_" : "arg_", number);
    return RO_OK;
}

static ro_status number_parameters(body *self) {
    const ro_tensors *parameters = &self->lowered.graph->parameters;

    if (!(self->parameter_of = ro_calloc(self->lowered.graph->nodes.count, sizeof(int32_t))))
        return ro_failure();
    for (int32_t i = 0; i < parameters->count; i++)
        self->parameter_of[ro_edge_of(parameters->items[i])->node->id] = i + 1;
    return choose_stem(self);
}

/* What `function` traced, and every body inside that, keeps program order. */
static ro_status add_callees(library *to, const ro_node *node, uint32_t how) {
    const ro_control *control = ro_control_of(node->call->op);
    const ro_graph *function;

    if (control && control->kind == RO_CALL)
        how |= RO_IN_PROGRAM_ORDER;
    for (int32_t i = 0; (function = ro_function_in(node->call, i)); i++)
        RO_TRY(add_function(to, function, how));
    return RO_OK;
}

static ro_status find_owners(body *self) {
    const ro_lowered *lowered = &self->lowered;

    if (!(self->owners = ro_calloc(lowered->graph->nodes.count, sizeof(ro_own_node *))))
        return ro_failure();

    for (int32_t i = 0; i < lowered->num_own; i++) {
        ro_own_node *own = self->owners[lowered->own[i].node.id] = &lowered->own[i];

        for (int32_t id = own->first_part; id < own->end; id++)
            self->owners[id] = own;
    }
    return RO_OK;
}

/* With a library, it adds the functions that the body calls. Close the body in any case. */
static ro_status open_body(body *self, const ro_graph *graph, uint32_t how, library *to) {
    if (graph->keeps_effects)
        how |= RO_IN_PROGRAM_ORDER;

    *self = (body){.names = to ? &to->by_address : NULL};
    if (to && how & RO_AS_FUNCTION) /* Elsewhere the outputs of a loop have names that must stay. */
        self->lowered.counted = &to->counted;
    RO_TRY(ro_lower_graph(&self->lowered, graph, how));
    RO_TRY(find_owners(self));
    if (!(self->last_user = ro_calloc(self->lowered.graph->nodes.count, sizeof(int32_t))))
        return ro_failure();

    for (int32_t i = 0; to && i < self->lowered.order.count; i++) {
        const ro_node *node = self->lowered.order.items[i];
        const ro_own_node *own = self->owners[node->id];

        if (add_callees(to, node, how) || (own && add_callees(to, &own->node, how)))
            return ro_blame(node);
    }
    return how & RO_AS_FUNCTION ? number_parameters(self) : RO_OK;
}

static void close_body(body *self) {
    ro_lowered_clear(&self->lowered);
    ro_free(self->owners);
    ro_free(self->parameter_of);
    ro_free(self->last_user);
}

/* ---- Functions ------------------------------------------------------------------------------ */

/* Results are numbered after the parameters, so that all have different names. */
static void put_args(ro_writer *writer, int32_t number, const body *from,
                     const ro_tensors *tensors) {
    for (int32_t i = 0; i < tensors->count; i++) {
        int32_t begun = ro_begin_field(writer, number);

        if (number == OP_INPUT)
            put_parameter(writer, ARG_NAME, from, ro_edge_of(tensors->items[i])->node);
        else
            put_label(writer, ARG_NAME, from->stem, from->lowered.graph->parameters.count + i);
        ro_put_int_field(writer, ARG_TYPE, tensors->items[i]->dtype);
        ro_end_field(writer, begun);
    }
}

/* Everything but the name: the signature's fields go to `signature`, and the others to `rest`. */
static ro_status put_parts(ro_writer *signature, ro_writer *rest, const body *from) {
    const ro_graph *function = from->lowered.graph;
    const ro_tensors *parameters = &function->parameters;

    put_args(signature, OP_INPUT, from, parameters);
    put_args(signature, OP_OUTPUT, from, &function->results);
    if (function->is_stateful)
        ro_put_int_field(signature, OP_IS_STATEFUL, true);
    RO_TRY(put_nodes(rest, FUNCTION_NODE, from));

    for (int32_t i = 0; i < function->results.count; i++) {
        int32_t entry = ro_begin_field(rest, FUNCTION_RESULT);
        put_label(rest, RO_MAP_KEY, from->stem, parameters->count + i);
        put_tensor_name(rest, RO_MAP_VALUE, from, function->results.items[i]);
        ro_end_field(rest, entry);
    }

    for (int32_t i = 0; i < function->targets.count; i++) {
        const ro_node *target = function->targets.items[i];
        if (!lists(from, function->nodes.count, target))
            continue;

        int32_t entry = ro_begin_field(rest, FUNCTION_TARGET);
        ro_put_text_field(rest, RO_MAP_KEY, target->name);
        ro_put_text_field(rest, RO_MAP_VALUE, target->name);
        ro_end_field(rest, entry);
        ro_put_text_field(signature, OP_CONTROL_OUTPUT, target->name);
    }

    for (int32_t i = 0; i < parameters->count; i++) {
        int32_t entry = ro_begin_field(rest, FUNCTION_ARG_ATTRS);
        ro_put_int_field(rest, RO_MAP_KEY, i);

        int32_t attrs = ro_begin_field(rest, RO_MAP_VALUE);
        ro_put_hints(rest, ARG_ATTRS_ATTR, parameters->items[i]);
        ro_end_field(rest, attrs);
        ro_end_field(rest, entry);
    }
    return signature->status ? signature->status : rest->status;
}

typedef struct parts {
    ro_writer signature, rest;
} parts;

static ro_status make_parts(parts *self, const ro_graph *function, uint32_t how, library *to) {
    body from;
    ro_status status = open_body(&from, function, how | RO_AS_FUNCTION, to);

    if (status == RO_OK)
        status = put_parts(&self->signature, &self->rest, &from);
    close_body(&from);
    return status;
}

static void put_function(ro_writer *writer, const char *name, const parts *from) {
    int32_t begun = ro_begin_field(writer, FUNCTION_SIGNATURE);

    ro_put_text_field(writer, OP_NAME, name);
    ro_put(writer, from->signature.data, from->signature.size);
    ro_end_field(writer, begun);
    ro_put(writer, from->rest.data, from->rest.size);
}

static void free_parts(parts *self) {
    ro_free(self->signature.data);
    ro_free(self->rest.data);
}

ro_tensor *ro_function_export(const ro_graph *function) {
    ro_writer writer = {0};
    parts made = {0};

    if (ro_expect_function(function))
        return NULL;

    ro_status status = make_parts(&made, function, 0, NULL);
    put_function(&writer, function->name, &made);
    free_parts(&made);
    return ro_message_tensor(&writer, status);
}

/*
 * TensorFlow refuses two functions of one name, even if they come from different GraphDefs. So the
 * name ends in a hash of the contents, which replaces that of an earlier export.
 */
static void choose_name(named *self, const parts *contents, int32_t twin) {
    const char *wanted = self->function->name, *last = strrchr(wanted, '_');
    bool has_hash = last && strlen(last + 1) == HASH_DIGITS &&
                    strspn(last + 1, "0123456789abcdef") == HASH_DIGITS;
    int64_t length = ro_min(has_hash ? last - wanted : (int64_t)strlen(wanted), STEM_BYTES);

    for (int64_t i = 0; i < length; i++) {
        unsigned char letter = wanted[i];
        self->name[i] = (char)(letter < 0x80 && isalnum(letter) ? letter : '_');
    }

    uint64_t hashes[] = {ro_hash(contents->signature.data, contents->signature.size),
                         ro_hash(contents->rest.data, contents->rest.size)};
    snprintf(self->name + length, HASH_DIGITS + 2, "_%016" PRIx64,
             ro_hash(hashes, sizeof hashes) + twin);
}

static bool takes_resources(const ro_graph *function) {
    for (int32_t i = 0; i < function->parameters.count; i++) {
        if (function->parameters.items[i]->dtype == RO_RESOURCE)
            return true;
    }
    return false;
}

/*
 * Equal functions are written once, unless they take variables: TensorFlow Lite's converter would
 * freeze the variables of one call into the function, and so into all the other calls.
 */
static ro_status shelve(library *to, const ro_graph *function, const parts *contents) {
    named *entry = ro_calloc(1, sizeof *entry);
    if (!entry)
        return ro_failure();

    entry->function = function;
    choose_name(entry, contents, 0);

    named *first = ro_table_get(&to->by_name, entry->name, strlen(entry->name));
    if (first && takes_resources(function))
        choose_name(entry, contents, ++first->num_twins);

    if (ro_table_put(&to->by_address, &entry->function, sizeof function, entry)) {
        ro_free(entry);
        return ro_failure();
    }

    ro_ref(function);
    if (ro_table_get(&to->by_name, entry->name, strlen(entry->name)))
        return RO_OK;

    int32_t begun = ro_begin_field(&to->functions, LIBRARY_FUNCTION);
    put_function(&to->functions, entry->name, contents);
    ro_end_field(&to->functions, begun);
    RO_TRY(to->functions.status);
    return ro_table_put(&to->by_name, entry->name, strlen(entry->name), entry);
}

static ro_status add_function(library *to, const ro_graph *function, uint32_t how) {
    parts made = {0};
    if (ro_table_get(&to->by_address, &function, sizeof function))
        return RO_OK;

    ro_status status = make_parts(&made, function, how, to);
    if (status == RO_OK)
        status = shelve(to, function, &made);
    free_parts(&made);
    return status;
}

static void close_library(library *self) {
    for (int64_t i = 0; i < self->by_address.capacity; i++) {
        if (self->by_address.entries[i].key) {
            named *entry = self->by_address.entries[i].value;
            ro_unref(entry->function);
            ro_free(entry);
        }
    }
    ro_table_clear(&self->by_address);
    ro_table_clear(&self->by_name);
    ro_forget_counters(&self->counted);
    ro_free(self->functions.data);
}

/* ---- Graphs --------------------------------------------------------------------------------- */

ro_tensor *ro_graph_export(const ro_graph *graph) {
    ro_writer writer = {0};
    library functions = {0};
    body from;

    if (ro_expect(graph, &ro_graph_class, "graph"))
        return NULL;

    ro_status status = open_body(&from, graph, 0, &functions);
    if (status == RO_OK && (status = put_nodes(&writer, GRAPH_NODE, &from)) == RO_OK) {
        if (functions.functions.size > 0)
            ro_put_bytes_field(&writer, GRAPH_LIBRARY, ro_written(&functions.functions));

        int32_t versions = ro_begin_field(&writer, GRAPH_VERSIONS);
        ro_put_int_field(&writer, VERSIONS_PRODUCER, PRODUCER);
        ro_end_field(&writer, versions);
    }

    close_body(&from);
    close_library(&functions);
    return ro_message_tensor(&writer, status);
}
