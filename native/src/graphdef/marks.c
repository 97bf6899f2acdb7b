/*
 * An op of our own is exported as TensorFlow's ops, its parts, and a last node that has its name.
 * Attrs that TensorFlow ignores mark them, so that importing gives the one op again, and an update
 * that was atomic stays so.
 *
 * The last node holds the op's own NodeDef, and a checksum over the names, ops and inputs of them
 * all. If another tool has renamed or rewired any, the marks no longer apply and the parts do.
 */
#include "core/memory.h"
#include "graphdef/export.h"
#include "io/crc32c.h"

/* The digit is the version of the format. */
static const char op_mark[] = "_rawops1_op", sum_mark[] = "_rawops1_sum",
                  part_mark[] = "_rawops1_part_of", function_mark[] = "_rawops1_function";

static uint32_t sum_of_field(uint32_t seed, ro_bytes bytes) {
    return ro_crc32c(seed, bytes.data, bytes.size);
}

/* Others may write control inputs in another order. */
uint32_t ro_node_checksum(ro_message node) {
    uint32_t sum = 0, num_inputs = 0;

    for (ro_field field; ro_next_field(&node, &field);) {
        ro_bytes text = field.body.bytes;

        if (field.number == NODE_NAME || field.number == NODE_OP)
            sum += sum_of_field(field.number, text);
        else if (field.number == NODE_INPUT)
            sum += sum_of_field(ro_take_prefix(&text, "^") ? 0 : NODE_INPUT + num_inputs++,
                                field.body.bytes);
    }
    return sum;
}

/* An op of our own has at most one attr that is a function. */
static const ro_attr_def *function_attr(const ro_op *op) {
    for (int32_t i = 0; i < op->num_attrs; i++) {
        if (op->attrs[i].kind == RO_ATTR_FUNCTION)
            return &op->attrs[i];
    }
    return NULL;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void put_text_mark(ro_writer *writer, const char *name, ro_bytes text) {
    ro_attr value = {.string = ro_string_new((const char *)text.data, text.size)};

    if (value.string)
        ro_put_attr_entry(writer, NODE_ATTR, &(ro_attr_def){(char *)name, .kind = RO_ATTR_STRING},
                          value, NULL);
    else
        writer->status = ro_failure();
    ro_unref(value.string);
}

void ro_mark_part(ro_writer *writer, const char *owner) {
    put_text_mark(writer, part_mark, ro_bytes_of(owner));
}

void ro_mark_own_op(ro_writer *writer, ro_bytes node_def, uint32_t checksum) {
    put_text_mark(writer, op_mark, node_def);
    ro_put_attr_entry(writer, NODE_ATTR, &(ro_attr_def){(char *)sum_mark, .kind = RO_ATTR_INT},
                      (ro_attr){.i = checksum}, NULL);
}

/* Other tools keep a function in the library only if an attr that they can see names it. */
void ro_mark_function(ro_writer *writer, const ro_call *call, const ro_table *names) {
    const ro_attr_def *attr = function_attr(call->op);

    if (attr)
        ro_put_attr_entry(writer, NODE_ATTR,
                          &(ro_attr_def){(char *)function_mark, .kind = RO_ATTR_FUNCTION},
                          call->attrs[attr - call->op->attrs], names);
}

/* TensorFlow would take any first variable for the counter. It fails to find this rule instead. */
void ro_mark_uncounted_loop(ro_writer *writer) {
    put_text_mark(writer, "_gradient_op_type", ro_bytes_of("LoopOutsideAFunction"));
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* The number of the node that a part belongs to, or -1. */
static int32_t owner_of(const ro_node_defs *nodes, const ro_node_def *node) {
    ro_field name = ro_attr_of(node, part_mark, RO_ATTR_STRING);
    return name.number ? ro_node_defs_find(nodes, name.body.bytes) : -1;
}

static bool has_inputs(const ro_node_defs *nodes, const ro_node_def *node) {
    for (int32_t i = 0; i < node->num_inputs; i++) {
        ro_reference input;

        if (ro_parse_reference(nodes->inputs[node->first_input + i], &input) ||
            ro_node_defs_find(nodes, input.node) < 0)
            return false;
    }
    return true;
}

static bool has_its_function(const ro_op *op, const ro_node_def *own, const ro_node_def *node) {
    const ro_attr_def *attr = function_attr(op);

    return !attr ||
           ro_bytes_compare(ro_attr_of(own, attr->name, RO_ATTR_FUNCTION).body.bytes,
                            ro_attr_of(node, function_mark, RO_ATTR_FUNCTION).body.bytes) == 0;
}

static ro_status restore(ro_node_defs *nodes, int32_t number, uint32_t sum_of_parts) {
    const ro_node_def *node = &nodes->items[number];
    ro_field mark = ro_attr_of(node, op_mark, RO_ATTR_STRING);
    ro_node_def own;

    if (!mark.number || ro_attr_of(node, sum_mark, RO_ATTR_INT).value !=
                            (uint32_t)(sum_of_parts + ro_node_checksum(node->message)))
        return RO_OK;
    RO_TRY(ro_parse_node_def(nodes, mark.body, &own));

    /* A later release may have ops that this one does not. */
    const ro_op *op = ro_op_named(own.op);
    if (!op && ro_error_code() != RO_NOT_FOUND)
        return ro_failure();

    own.is_restored = op && op->spec.flags & RO_OP_OWN &&
                      ro_bytes_compare(own.name, node->name) == 0 && has_inputs(nodes, &own) &&
                      has_its_function(op, &own, node);
    nodes->restored[number] = own;
    return RO_OK;
}

static ro_status restore_all(ro_node_defs *nodes, uint32_t *sums) {
    if (!sums || !(nodes->restored = ro_calloc(nodes->count, sizeof(ro_node_def))))
        return ro_failure();

    for (int32_t i = nodes->num_parameters, owner; i < nodes->count; i++) {
        if ((owner = owner_of(nodes, &nodes->items[i])) >= 0)
            sums[owner] += ro_node_checksum(nodes->items[i].message);
    }
    for (int32_t i = nodes->num_parameters; i < nodes->count; i++)
        RO_TRY(restore(nodes, i, sums[i]));

    for (int32_t i = nodes->num_parameters, owner; i < nodes->count; i++) {
        if ((owner = owner_of(nodes, &nodes->items[i])) >= 0)
            nodes->items[i].is_part = nodes->restored[owner].is_restored;
    }
    return RO_OK;
}

ro_status ro_restore_own_ops(ro_node_defs *nodes) {
    for (int32_t i = nodes->num_parameters; i < nodes->count; i++) {
        if (ro_attr_of(&nodes->items[i], op_mark, RO_ATTR_STRING).number) {
            uint32_t *sums = ro_calloc(nodes->count, sizeof *sums);
            ro_status status = restore_all(nodes, sums);

            ro_free(sums);
            return status;
        }
    }
    return RO_OK;
}
