/* An op's signature as an OpDef. */
#include <stdio.h>

#include "graphdef/messages.h"

enum { OP_ATTR = 4, OP_IS_AGGREGATE = 16, OP_IS_COMMUTATIVE = 18, OP_IS_DISTRIBUTED = 21 };
enum { ARG_TYPE_ATTR = 4, ARG_NUMBER_ATTR = 5, ARG_TYPE_LIST_ATTR = 6, ARG_IS_REF = 16 };

enum {
    ATTR_NAME = 1,
    ATTR_TYPE = 2,
    ATTR_DEFAULT = 3,
    ATTR_HAS_MINIMUM = 5,
    ATTR_MINIMUM = 6,
    ATTR_ALLOWED = 7
};

/* TensorFlow's marks, which are not quite arithmetic's: Add and Maximum have none. */
static const char *const aggregates[] = {"AccumulateNV2", "AddN", "AddV2", NULL};
static const char *const distributed[] = {"StatefulPartitionedCall", NULL};
static const char *const commutatives[] = {
    "AccumulateNV2",
    "ApproximateEqual",
    "AddN",
    "AddV2",
    "BitwiseAnd",
    "BitwiseOr",
    "BitwiseXor",
    "Equal",
    "LogicalAnd",
    "LogicalOr",
    "Mul",
    "NotEqual",
    "SquaredDifference",
    NULL,
};

static void put_mark(ro_writer *writer, int32_t number, const ro_op *op, const char *const *names) {
    for (; *names; names++) {
        if (strcmp(*names, op->spec.name) == 0)
            ro_put_int_field(writer, number, true);
    }
}

static void put_arg(ro_writer *writer, int32_t number, const ro_op *op, const ro_arg_def *arg) {
    int32_t begun = ro_begin_field(writer, number);
    ro_put_text_field(writer, ARG_NAME, arg->name);

    if (arg->type_attr == RO_NO_ATTR) {
        ro_put_int_field(writer, ARG_TYPE, arg->dtype);
    } else {
        const ro_attr_def *type = &op->attrs[arg->type_attr];
        ro_put_text_field(writer, type->is_list ? ARG_TYPE_LIST_ATTR : ARG_TYPE_ATTR, type->name);
    }

    if (arg->count_attr != RO_NO_ATTR)
        ro_put_text_field(writer, ARG_NUMBER_ATTR, op->attrs[arg->count_attr].name);
    if (arg->is_ref)
        ro_put_int_field(writer, ARG_IS_REF, true);
    ro_end_field(writer, begun);
}

static void put_allowed(ro_writer *writer, const ro_attr_def *def) {
    ro_attr items[RO_DTYPE_LIMIT];
    ro_list dtypes = {.items = items};

    for (ro_dtype dtype = 0; dtype < RO_DTYPE_LIMIT; dtype++) {
        if (ro_dtype_in(dtype, def->dtypes))
            items[dtypes.count++].i = dtype;
    }

    int32_t begun = ro_begin_field(writer, ATTR_ALLOWED);
    ro_put_attr(writer, &(ro_attr_def){.kind = def->kind, .is_list = true},
                (ro_attr){.list = def->choices ? def->choices : &dtypes}, NULL);
    ro_end_field(writer, begun);
}

static void put_attr_def(ro_writer *writer, const ro_attr_def *def) {
    int32_t begun = ro_begin_field(writer, OP_ATTR);
    char type[16];

    snprintf(type, sizeof type, def->is_list ? "list(%s)" : "%s", ro_kind_name(def->kind));
    ro_put_text_field(writer, ATTR_NAME, def->name);
    ro_put_text_field(writer, ATTR_TYPE, type);

    if (def->has_default) {
        int32_t value = ro_begin_field(writer, ATTR_DEFAULT);
        ro_put_attr(writer, def, def->default_value, NULL);
        ro_end_field(writer, value);
    }
    if (def->minimum != INT64_MIN) {
        ro_put_int_field(writer, ATTR_HAS_MINIMUM, true);
        ro_put_int_field(writer, ATTR_MINIMUM, def->minimum);
    }
    if (def->dtypes || def->choices)
        put_allowed(writer, def);
    ro_end_field(writer, begun);
}

ro_tensor *ro_op_export(const ro_op *op) {
    ro_writer writer = {0};
    if (ro_expect(op, &ro_op_class, "op"))
        return NULL;

    ro_put_text_field(&writer, OP_NAME, op->spec.name);
    for (int32_t i = 0; i < op->num_inputs; i++)
        put_arg(&writer, OP_INPUT, op, &op->inputs[i]);
    for (int32_t i = 0; i < op->num_outputs; i++)
        put_arg(&writer, OP_OUTPUT, op, &op->outputs[i]);
    for (int32_t i = 0; i < op->num_attrs; i++)
        put_attr_def(&writer, &op->attrs[i]);

    put_mark(&writer, OP_IS_AGGREGATE, op, aggregates);

    /* To TensorFlow, the state of an op that takes a reference is its input's. */
    if (op->spec.flags & RO_OP_STATEFUL && !(op->num_inputs > 0 && op->inputs[0].is_ref))
        ro_put_int_field(&writer, OP_IS_STATEFUL, true);
    put_mark(&writer, OP_IS_COMMUTATIVE, op, commutatives);
    put_mark(&writer, OP_IS_DISTRIBUTED, op, distributed);
    return ro_message_tensor(&writer, RO_OK);
}
