/* Splitting a GraphDef into functions and nodes. Attrs wait until a node is imported. */
#include "core/memory.h"
#include "graphdef/messages.h"
#include "io/foreign.h"

/* ---- Nodes ---------------------------------------------------------------------------------- */

static void clear_nodes(ro_node_defs *nodes) {
    ro_free(nodes->items);
    ro_free(nodes->restored);
    ro_free(nodes->inputs);
    ro_table_clear(&nodes->by_name);
}

int32_t ro_node_defs_find(const ro_node_defs *nodes, ro_bytes name) {
    const ro_node_def *found = ro_table_get(&nodes->by_name, name.data, name.size);
    return found ? (int32_t)(found - nodes->items) : -1;
}

static ro_status push_node(ro_node_defs *nodes, ro_node_def node) {
    RO_TRY(ro_reserve(&nodes->items, &nodes->capacity, nodes->count + 1LL, sizeof node));
    nodes->items[nodes->count++] = node;
    return RO_OK;
}

ro_status ro_parse_node_def(ro_node_defs *nodes, ro_message message, ro_node_def *node) {
    *node =
        (ro_node_def){message, ro_bytes_of(""), ro_bytes_of(""), .first_input = nodes->num_inputs};

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == NODE_NAME) {
            node->name = field.body.bytes;
        } else if (field.number == NODE_OP) {
            node->op = field.body.bytes;
        } else if (field.number == NODE_INPUT) {
            RO_TRY(ro_reserve(&nodes->inputs, &nodes->input_capacity, nodes->num_inputs + 1LL,
                              sizeof(ro_bytes)));
            nodes->inputs[nodes->num_inputs++] = field.body.bytes;
            node->num_inputs++;
        }
    }
    return message.status;
}

static ro_status index_nodes(ro_node_defs *nodes) {
    for (int32_t i = 0; i < nodes->count; i++) {
        ro_node_def *node = &nodes->items[i];
        RO_TRY(ro_table_put(&nodes->by_name, node->name.data, node->name.size, node));
    }
    return RO_OK;
}

static ro_status parse_nodes(ro_node_defs *nodes, ro_message message, int32_t number) {
    for (ro_field field; ro_next_field_of(&message, number, &field);) {
        ro_node_def node;

        if (field.wire != RO_WIRE_BYTES)
            return ro_corrupt("a node is not a message");
        RO_TRY(ro_parse_node_def(nodes, field.body, &node));
        RO_TRY(push_node(nodes, node));
    }
    RO_TRY(message.status);
    RO_TRY(index_nodes(nodes));
    return ro_restore_own_ops(nodes);
}

const ro_op *ro_op_named(ro_bytes name) {
    char text[256] = "";

    if (name.size < (int64_t)sizeof text && !memchr(name.data, 0, name.size))
        memcpy(text, name.data, name.size);
    return ro_op_find(text);
}

static bool parse_index(ro_bytes digits, int32_t *index) {
    enum { MOST_DIGITS = 9 };
    int32_t value = 0;

    if (digits.size == 0 || digits.size > MOST_DIGITS)
        return false;
    for (int64_t i = 0; i < digits.size; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9')
            return false;
        value = 10 * value + (digits.data[i] - '0');
    }
    *index = value;
    return true;
}

/* Takes what comes before the first colon, and that colon, or else everything. */
static ro_bytes take_part(ro_bytes *rest) {
    const uint8_t *colon = memchr(rest->data, ':', rest->size);
    ro_bytes part;

    ro_take(rest, colon ? colon - rest->data : rest->size, &part);
    ro_take_prefix(rest, ":");
    return part;
}

ro_status ro_parse_reference(ro_bytes text, ro_reference *reference) {
    ro_bytes rest = text;

    if (ro_take_prefix(&rest, "^")) {
        *reference = (ro_reference){.node = rest, .index = RO_CONTROL_INPUT};
        return RO_OK;
    }

    *reference = (ro_reference){.node = take_part(&rest)};
    if (rest.size == 0 || parse_index(rest, &reference->index))
        return RO_OK;

    reference->output = take_part(&rest);
    if (parse_index(rest, &reference->index))
        return RO_OK;
    return ro_invalid("'%.*s' is not the name of one tensor", RO_BYTES_ARGS(text));
}

/* ---- Functions and graphs ------------------------------------------------------------------- */

static ro_status parse_args(ro_node_defs *args, ro_message signature, int32_t number) {
    for (ro_field arg, name; ro_next_field_of(&signature, number, &arg);) {
        RO_TRY(ro_last_field(arg.body, ARG_NAME, &name));
        RO_TRY(push_node(
            args, (ro_node_def){arg.body, name.body.bytes, .op = ro_bytes_of("Placeholder")}));
    }
    return signature.status;
}

ro_status ro_parse_function_def(ro_message message, ro_function_def *function) {
    ro_field signature, name;

    *function = (ro_function_def){.message = message};
    RO_TRY(ro_last_field(message, FUNCTION_SIGNATURE, &signature));
    RO_TRY(ro_last_field(signature.body, OP_NAME, &name));
    function->name = name.body.bytes;

    RO_TRY(parse_args(&function->outputs, signature.body, OP_OUTPUT));
    RO_TRY(index_nodes(&function->outputs));

    RO_TRY(parse_args(&function->nodes, signature.body, OP_INPUT));
    function->nodes.num_parameters = function->nodes.count;
    return parse_nodes(&function->nodes, message, FUNCTION_NODE);
}

void ro_function_def_clear(ro_function_def *function) {
    clear_nodes(&function->nodes);
    clear_nodes(&function->outputs);
}

static ro_status parse_library(ro_graph_def *def, ro_message library) {
    for (ro_field field; ro_next_field_of(&library, LIBRARY_FUNCTION, &field);) {
        RO_TRY(ro_reserve(&def->functions, &def->function_capacity, def->num_functions + 1LL,
                          sizeof *def->functions));
        RO_TRY(ro_parse_function_def(field.body, &def->functions[def->num_functions++]));
    }
    return library.status;
}

static ro_status parse_graph(ro_graph_def *def, ro_message message) {
    RO_TRY(parse_nodes(&def->nodes, message, GRAPH_NODE));

    for (ro_field field, producer; ro_next_field(&message, &field);) {
        if (field.number == GRAPH_LIBRARY) {
            RO_TRY(parse_library(def, field.body));
        } else if (field.number == GRAPH_VERSIONS) {
            RO_TRY(ro_last_field(field.body, VERSIONS_PRODUCER, &producer));
            def->producer = producer.value;
        }
    }

    for (int32_t i = 0; i < def->num_functions; i++) {
        ro_bytes name = def->functions[i].name;
        RO_TRY(ro_table_put(&def->functions_by_name, name.data, name.size, &def->functions[i]));
    }
    return RO_OK;
}

static void destroy_graph_def(void *object) {
    ro_graph_def *def = object;

    for (int32_t i = 0; i < def->num_functions; i++)
        ro_function_def_clear(&def->functions[i]);
    clear_nodes(&def->nodes);
    ro_table_clear(&def->functions_by_name);
    ro_free(def->functions);
    ro_free(def->data);
    ro_free(def);
}

const ro_class ro_graph_def_class = {.name = "a GraphDef", .destroy = destroy_graph_def};

ro_graph_def *ro_graph_def_over(ro_message message) {
    ro_graph_def *def = ro_object_new(&ro_graph_def_class, sizeof *def);
    if (def && parse_graph(def, message) == RO_OK)
        return def;

    ro_unref(def);
    return NULL;
}

ro_graph_def *ro_graph_def_parse(const void *data, int64_t bytes) {
    ro_message message;
    if (ro_message_from(data, bytes, &message))
        return NULL;
    if (ro_take_prefix(&message.bytes, "node {")) {
        ro_error_format(RO_UNIMPLEMENTED, "this GraphDef is in the text format: read it with "
                                          "GraphDef.from_text in Python");
        return NULL;
    }

    char *copy = ro_copy_text((const char *)message.bytes.data, bytes);
    if (!copy)
        return NULL;

    message.bytes.data = (const uint8_t *)copy;
    ro_graph_def *def = ro_graph_def_over(message);
    if (def) {
        def->data = copy;
        return def;
    }

    ro_source file = ro_source_of(message.bytes);
    ro_explain_foreign(&file, RO_GRAPH_FILE);
    ro_free(copy);
    return NULL;
}

/* ---- Looking inside ------------------------------------------------------------------------- */

int32_t ro_graph_def_num_nodes(const ro_graph_def *def) {
    return ro_expect(def, &ro_graph_def_class, "def") ? -1 : def->nodes.count;
}

int32_t ro_graph_def_find(const ro_graph_def *def, const char *name) {
    if (ro_expect(def, &ro_graph_def_class, "def"))
        return -1;

    int32_t index = name ? ro_node_defs_find(&def->nodes, ro_bytes_of(name)) : -1;
    if (index < 0)
        ro_error_format(RO_NOT_FOUND, "the GraphDef has no node named '%s'",
                        name ? name : "(NULL)");
    return index;
}

static const ro_node_def *node_at(const ro_graph_def *def, int32_t index) {
    if (ro_expect(def, &ro_graph_def_class, "def"))
        return NULL;
    if (index >= 0 && index < def->nodes.count)
        return &def->nodes.items[index];

    ro_error_format(RO_OUT_OF_RANGE, "the GraphDef has no node number %d", index);
    return NULL;
}

ro_tensor *ro_graph_def_node(const ro_graph_def *def, int32_t index) {
    const ro_node_def *node = node_at(def, index);
    ro_tensor *words = node ? ro_tensor_alloc(RO_STRING, RO_VECTOR(node->num_inputs + 2LL)) : NULL;

    for (int64_t i = 0; words && i < words->size; i++) {
        ro_string **strings = words->data;
        ro_bytes word = i == 0   ? node->name
                        : i == 1 ? node->op
                                 : def->nodes.inputs[node->first_input + i - 2];

        if (!(strings[i] = ro_string_new((const char *)word.data, word.size))) {
            ro_unref(words);
            return NULL;
        }
    }
    return words;
}

static ro_status parse_constant(const ro_node_def *node, ro_call *call) {
    ro_message message = node->message;

    if (!ro_bytes_equal(node->op, "Const"))
        return ro_invalid("'%.*s' has no value of its own: its op is %.*s, not Const",
                          RO_BYTES_ARGS(node->name), RO_BYTES_ARGS(node->op));

    for (ro_field key, value; ro_next_entry(&message, NODE_ATTR, &key, &value);) {
        if (ro_bytes_equal(key.body.bytes, "value"))
            RO_TRY(ro_parse_attr(call, key.body.bytes, value.body, NULL));
    }
    return message.status;
}

ro_tensor *ro_graph_def_constant(const ro_graph_def *def, int32_t index) {
    const ro_node_def *node = node_at(def, index);
    ro_call *call = node ? ro_call_new("Const") : NULL;
    ro_tensor *value = NULL;

    if (call && parse_constant(node, call) == RO_OK)
        value = ro_call_get_tensor(call, "value", 0);
    ro_unref(call);
    return value;
}
