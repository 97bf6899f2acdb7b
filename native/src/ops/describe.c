/* Signatures through the public API, so that a binding can generate its functions. */
#include "ops/op.h"

static ro_status check_op(const ro_op *op) {
    return ro_expect(op, &ro_op_class, "op");
}

const char *ro_op_name(const ro_op *op) {
    return check_op(op) ? NULL : op->spec.name;
}

const char *ro_op_summary(const ro_op *op) {
    return check_op(op) ? NULL : op->spec.summary;
}

int32_t ro_op_is_stateful(const ro_op *op) {
    return check_op(op) ? -1 : (op->spec.flags & RO_OP_STATEFUL) != 0;
}

int32_t ro_op_part_count(const ro_op *op, int32_t part) {
    if (check_op(op))
        return -1;

    switch (part) {
    case RO_INPUTS: return op->num_inputs;
    case RO_OUTPUTS: return op->num_outputs;
    case RO_ATTRS: return op->num_attrs;
    default: ro_error_format(RO_INVALID_ARGUMENT, "a signature has no part %d", part); return -1;
    }
}

static ro_status check_entry(const ro_op *op, int32_t part, int32_t index) {
    int32_t count = ro_op_part_count(op, part);
    if (count < 0)
        return ro_failure();
    if (index < 0 || index >= count)
        return ro_fail(RO_OUT_OF_RANGE, "that part of %s has no entry %d", op->spec.name, index);
    return RO_OK;
}

/* Stand-ins that give each getter its failing result. */
static const ro_arg_def no_arg = {.type_attr = RO_NO_ATTR, .count_attr = RO_NO_ATTR};
static const ro_attr_def no_attr = {.kind = -1, .minimum = INT64_MIN};

static const ro_arg_def *arg_at(const ro_op *op, int32_t part, int32_t index) {
    if (part == RO_ATTRS) {
        ro_error_format(RO_INVALID_ARGUMENT, "part must be RO_INPUTS or RO_OUTPUTS");
        return &no_arg;
    }
    if (check_entry(op, part, index))
        return &no_arg;
    return part == RO_INPUTS ? &op->inputs[index] : &op->outputs[index];
}

static const ro_attr_def *attr_at(const ro_op *op, int32_t index) {
    return check_entry(op, RO_ATTRS, index) ? &no_attr : &op->attrs[index];
}

const char *ro_op_part_name(const ro_op *op, int32_t part, int32_t index) {
    return part == RO_ATTRS ? attr_at(op, index)->name : arg_at(op, part, index)->name;
}

const char *ro_op_part_text(const ro_op *op, int32_t part, int32_t index) {
    return part == RO_ATTRS ? attr_at(op, index)->text : arg_at(op, part, index)->text;
}

ro_dtype ro_op_arg_dtype(const ro_op *op, int32_t part, int32_t index) {
    return arg_at(op, part, index)->dtype;
}

int32_t ro_op_arg_type_attr(const ro_op *op, int32_t part, int32_t index) {
    return arg_at(op, part, index)->type_attr;
}

int32_t ro_op_arg_count_attr(const ro_op *op, int32_t part, int32_t index) {
    return arg_at(op, part, index)->count_attr;
}

int32_t ro_op_attr_kind(const ro_op *op, int32_t index) {
    return attr_at(op, index)->kind;
}

int32_t ro_op_attr_is_list(const ro_op *op, int32_t index) {
    const ro_attr_def *def = attr_at(op, index);
    return def == &no_attr ? -1 : def->is_list;
}

uint32_t ro_op_attr_dtypes(const ro_op *op, int32_t index) {
    return attr_at(op, index)->dtypes;
}

int64_t ro_op_attr_minimum(const ro_op *op, int32_t index) {
    return attr_at(op, index)->minimum;
}

const char *ro_op_attr_choice(const ro_op *op, int32_t index, int32_t choice) {
    const ro_list *choices = attr_at(op, index)->choices;
    bool exists = choices && choice >= 0 && choice < choices->count;
    return exists ? choices->items[choice].string->text : NULL;
}
