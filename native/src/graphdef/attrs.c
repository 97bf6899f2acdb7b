/* AttrValue in both directions, and the hints about shapes that travel as attrs. */
#include "core/memory.h"
#include "graphdef/messages.h"

enum { VALUE_LIST = 1, VALUE_PLACEHOLDER = 9, LIST_FUNCTION = 9, FUNCTION_NAME = 1 };

/* The field that holds each kind, in an AttrValue and in its list. */
static int32_t field_of(int32_t kind, bool in_list) {
    static const uint8_t fields[] = {
        [RO_ATTR_STRING] = 2, [RO_ATTR_INT] = 3,   [RO_ATTR_FLOAT] = 4,  [RO_ATTR_BOOL] = 5,
        [RO_ATTR_TYPE] = 6,   [RO_ATTR_SHAPE] = 7, [RO_ATTR_TENSOR] = 8, [RO_ATTR_FUNCTION] = 10,
    };
    return in_list && kind == RO_ATTR_FUNCTION ? LIST_FUNCTION : fields[kind];
}

static ro_wire wire_of(int32_t kind) {
    if (ro_kind_is_object(kind))
        return RO_WIRE_BYTES;
    return kind == RO_ATTR_FLOAT ? RO_WIRE_FIXED32 : RO_WIRE_VARINT;
}

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

ro_tensor *ro_message_tensor(ro_writer *writer, ro_status status) {
    ro_bytes bytes = ro_written(writer);
    ro_tensor *tensor = NULL;

    if (status == RO_OK && writer->status == RO_OK)
        tensor = ro_tensor_from_string((const char *)bytes.data, bytes.size);
    ro_free(writer->data);
    return tensor;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void put_function(ro_writer *writer, int32_t number, const ro_graph *function,
                         const ro_table *names) {
    const char *name = names ? ro_table_get(names, &function, sizeof function) : function->name;
    int32_t begun = ro_begin_field(writer, number);

    ro_put_text_field(writer, FUNCTION_NAME, name);
    ro_end_field(writer, begun);
}

static void put_item(ro_writer *writer, const ro_attr_def *def, ro_attr item,
                     const ro_table *names) {
    int32_t number = field_of(def->kind, def->is_list);

    switch (def->kind) {
    case RO_ATTR_FLOAT:
        ro_put_number_field(writer, number, RO_WIRE_FIXED32, (float_bits){(float)item.f}.bits);
        break;
    case RO_ATTR_STRING:
        ro_put_bytes_field(writer, number,
                           (ro_bytes){(const uint8_t *)item.string->text, item.string->bytes});
        break;
    case RO_ATTR_SHAPE: ro_put_shape_field(writer, number, ro_attr_as_shape(item)); break;
    case RO_ATTR_TENSOR: ro_put_tensor_field(writer, number, item.tensor); break;
    case RO_ATTR_FUNCTION: put_function(writer, number, item.object, names); break;
    default: ro_put_int_field(writer, number, item.i);
    }
}

void ro_put_attr(ro_writer *writer, const ro_attr_def *def, ro_attr value, const ro_table *names) {
    if (!def->is_list) {
        put_item(writer, def, value, names);
        return;
    }

    int32_t begun = ro_begin_field(writer, VALUE_LIST);
    for (int32_t i = 0; i < value.list->count; i++)
        put_item(writer, def, value.list->items[i], names);
    ro_end_field(writer, begun);
}

void ro_put_attr_entry(ro_writer *writer, int32_t number, const ro_attr_def *def, ro_attr value,
                       const ro_table *names) {
    int32_t entry = ro_begin_field(writer, number);
    ro_put_text_field(writer, RO_MAP_KEY, def->name);

    int32_t begun = ro_begin_field(writer, RO_MAP_VALUE);
    ro_put_attr(writer, def, value, names);
    ro_end_field(writer, begun);
    ro_end_field(writer, entry);
}

ro_tensor *ro_call_export_attr(const ro_call *call, const char *attr) {
    ro_writer writer = {0};
    if (ro_call_attr_length(call, attr) < 0)
        return NULL;

    int32_t index = ro_op_attr_index(call->op, attr, strlen(attr));
    ro_put_attr(&writer, &call->op->attrs[index], call->attrs[index], NULL);
    return ro_message_tensor(&writer, RO_OK);
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status set_number(ro_call *call, const ro_attr_def *def, uint64_t number) {
    if (def->kind == RO_ATTR_FLOAT)
        return ro_call_set_float(call, def->name, (float_bits){.bits = (uint32_t)number}.value);
    if (def->kind == RO_ATTR_TYPE && !ro_dtype_in((int64_t)number, RO_ALL_DTYPES))
        return ro_fail(RO_UNIMPLEMENTED, "%s: the attr %s is %s, a dtype that is not supported",
                       call->op->spec.name, def->name, ro_data_type_name(number));
    return ro_call_set_int(call, def->name, (int64_t)number);
}

static ro_status set_object(ro_call *call, const ro_attr_def *def, ro_message message,
                            ro_linker *linker) {
    if (def->kind == RO_ATTR_STRING)
        return ro_call_set_string(call, def->name, (const char *)message.bytes.data,
                                  message.bytes.size);

    if (def->kind == RO_ATTR_SHAPE) {
        ro_dims shape;
        RO_TRY(ro_parse_shape(message, &shape));
        return ro_call_set_shape(call, def->name, shape.dims, shape.rank);
    }

    if (def->kind == RO_ATTR_FUNCTION) {
        ro_field name;
        RO_TRY(ro_last_field(message, FUNCTION_NAME, &name));

        ro_graph *function = linker->find(linker, name.body.bytes);
        return function ? ro_call_set_function(call, def->name, function) : ro_failure();
    }

    ro_tensor *tensor;
    RO_TRY(ro_parse_tensor(message, &tensor));
    ro_status status = ro_call_set_tensor(call, def->name, tensor);
    ro_unref(tensor);
    return status;
}

static ro_status refuse_kind(const ro_call *call, const ro_attr_def *def) {
    return ro_invalid("%s: the value of the attr \"%s\" is of another kind", call->op->spec.name,
                      def->text);
}

static ro_status set_items(ro_call *call, const ro_attr_def *def, ro_message list,
                           ro_linker *linker) {
    RO_TRY(ro_call_set_list(call, def->name));

    for (ro_field field; ro_next_field(&list, &field);) {
        if (field.number != field_of(def->kind, true))
            return refuse_kind(call, def);

        if (ro_kind_is_object(def->kind)) {
            RO_TRY(set_object(call, def, field.body, linker));
        } else {
            for (uint64_t number; ro_next_number(&list, &field, wire_of(def->kind), &number);)
                RO_TRY(set_number(call, def, number));
        }
    }
    return list.status;
}

static ro_status set_list(ro_call *call, const ro_attr_def *def, ro_message list,
                          ro_linker *linker) {
    ro_call *scratch = ro_call_of(call->op);
    ro_status status = scratch ? set_items(scratch, def, list, linker) : ro_failure();

    if (status == RO_OK)
        status = ro_call_set_whole(call, def->name, scratch->attrs[def - call->op->attrs]);
    ro_unref(scratch);
    return status;
}

ro_status ro_parse_attr(ro_call *call, ro_bytes name, ro_message value, ro_linker *linker) {
    const ro_op *op = call->op;
    int32_t index = ro_op_attr_index(op, (const char *)name.data, name.size);
    if (index == RO_NO_ATTR)
        return ro_invalid("%s has no attr named '%.*s'", op->spec.name, RO_BYTES_ARGS(name));

    const ro_attr_def *def = &op->attrs[index];
    ro_field field;
    RO_TRY(ro_last_field(value, VALUE_PLACEHOLDER, &field));
    if (field.number)
        return ro_fail(RO_UNIMPLEMENTED, "functions that take attrs are not supported");

    /* An AttrValue with nothing in it is an empty list. */
    RO_TRY(ro_last_field(value, def->is_list ? VALUE_LIST : field_of(def->kind, false), &field));
    if (def->is_list && (field.number || value.bytes.size == 0))
        return set_list(call, def, field.body, linker);
    if (!field.number || field.wire != wire_of(def->kind))
        return refuse_kind(call, def);

    return ro_kind_is_object(def->kind) ? set_object(call, def, field.body, linker)
                                        : set_number(call, def, field.value);
}

static ro_field field_in_attr(const ro_node_def *node, const char *name, int32_t number) {
    ro_message message = node->message;
    ro_field found = {.body.bytes = ro_bytes_of("")};

    for (ro_field key, value; ro_next_entry(&message, NODE_ATTR, &key, &value);) {
        if (ro_bytes_equal(key.body.bytes, name))
            ro_last_field(value.body, number, &found);
    }
    return found;
}

ro_field ro_attr_of(const ro_node_def *node, const char *name, int32_t kind) {
    return field_in_attr(node, name, field_of(kind, false));
}

ro_message ro_list_attr_of(const ro_node_def *node, const char *name) {
    return field_in_attr(node, name, VALUE_LIST).body;
}

bool ro_has_function_attr(const ro_node_def *node) {
    ro_message message = node->message;

    for (ro_field key, value, list; ro_next_entry(&message, NODE_ATTR, &key, &value);) {
        if (ro_last_field(value.body, VALUE_LIST, &list) ||
            ro_next_field_of(&value.body, field_of(RO_ATTR_FUNCTION, false), &key) ||
            ro_next_field_of(&list.body, LIST_FUNCTION, &key))
            return true;
    }
    return false;
}

/* ---- Hints ---------------------------------------------------------------------------------- */

static void put_hint(ro_writer *writer, int32_t number, const char *name, ro_dtype dtype,
                     ro_shape shape) {
    int32_t entry = ro_begin_field(writer, number);
    ro_put_text_field(writer, RO_MAP_KEY, name);

    int32_t value = ro_begin_field(writer, RO_MAP_VALUE);
    int32_t list = ro_begin_field(writer, VALUE_LIST);
    if (dtype)
        ro_put_int_field(writer, field_of(RO_ATTR_TYPE, true), dtype);
    else
        ro_put_shape_field(writer, field_of(RO_ATTR_SHAPE, true), shape);

    ro_end_field(writer, list);
    ro_end_field(writer, value);
    ro_end_field(writer, entry);
}

void ro_put_hints(ro_writer *writer, int32_t number, const ro_tensor *tensor) {
    const ro_symbol *symbol = ro_as_symbol(tensor);

    if (symbol->element_dtype) {
        put_hint(writer, number, "_handle_dtypes", symbol->element_dtype, RO_ANY_SHAPE);
        put_hint(writer, number, "_handle_shapes", RO_NO_DTYPE, symbol->element_shape);
    } else if (tensor->shape.rank != RO_UNKNOWN) {
        put_hint(writer, number, "_output_shapes", RO_NO_DTYPE, tensor->shape);
    }
}

/* A hint that is at odds with what is known is dropped, as is one past our limits. */
static ro_status take_shapes(ro_message list, ro_node *node, bool of_elements) {
    ro_field field;
    ro_dims shape;

    for (int32_t i = 0; i < node->outputs.count && ro_next_field(&list, &field); i++) {
        ro_symbol *symbol = ro_as_symbol(node->outputs.items[i]);
        if (ro_parse_shape(field.body, &shape))
            continue;

        /* For a handle, some versions of TensorFlow give the variable's shape as the output's. */
        if (of_elements && ro_dims_merge(&shape, symbol->element_shape))
            RO_TRY(ro_symbol_set_element(symbol, symbol->element_dtype, ro_shape_of(&shape)));
        else if (!of_elements && symbol->tensor.dtype != RO_RESOURCE && !symbol->known &&
                 ro_dims_merge(&shape, symbol->tensor.shape))
            RO_TRY(ro_symbol_set_shape(symbol, ro_shape_of(&shape)));
    }
    return list.status;
}

static ro_status take_dtype(ro_message list, ro_node *node) {
    ro_field field;
    uint64_t dtype;

    if (node->outputs.count == 1 && ro_next_field(&list, &field) &&
        ro_next_number(&list, &field, RO_WIRE_VARINT, &dtype) &&
        ro_dtype_in((int64_t)dtype, RO_ALL_DTYPES))
        ro_as_symbol(node->outputs.items[0])->element_dtype = (ro_dtype)dtype;
    return list.status;
}

ro_status ro_take_hints(ro_message message, int32_t number, ro_node *node) {
    for (ro_field key, value, list; ro_next_entry(&message, number, &key, &value);) {
        ro_bytes name = key.body.bytes;
        if (!ro_take_prefix(&name, "_"))
            continue;

        RO_TRY(ro_last_field(value.body, VALUE_LIST, &list));
        if (ro_bytes_equal(name, "output_shapes"))
            RO_TRY(take_shapes(list.body, node, false));
        else if (ro_bytes_equal(name, "handle_shapes"))
            RO_TRY(take_shapes(list.body, node, true));
        else if (ro_bytes_equal(name, "handle_dtypes"))
            RO_TRY(take_dtype(list.body, node));
    }
    return message.status;
}
