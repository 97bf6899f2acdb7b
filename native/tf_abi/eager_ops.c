/* Eager ops: their inputs and attrs, and running them. */
#include "draft.h"
#include "eager.h"

struct TFE_Op {
    tf_draft draft;
    TFE_Context *context;
    uint64_t inferred; /* A bit for each attr that the inputs have settled. */
};

static bool is_op(const TFE_Op *op, TF_Status *status) {
    return tf_report(status, tf_need(op, "the op")) && op;
}

TFE_Op *TFE_NewOp(TFE_Context *context, const char *type, TF_Status *status) {
    TFE_Op *op = tf_need(context, "the context") ? NULL : tf_alloc(1, sizeof *op);

    if (tf_report(status, op ? tf_draft_open(&op->draft, &context->catalog, type) : tf_failure()) &&
        op) {
        op->context = context;
        return op;
    }
    TFE_DeleteOp(op);
    return NULL;
}

void TFE_DeleteOp(TFE_Op *op) {
    if (op)
        tf_draft_clear(&op->draft);
    tf_free(op);
}

const char *TFE_OpGetName(const TFE_Op *op, TF_Status *status) {
    return is_op(op, status) ? tf_draft_type(&op->draft) : NULL;
}

TFE_Context *TFE_OpGetContext(const TFE_Op *op, TF_Status *status) {
    return is_op(op, status) ? op->context : NULL;
}

void TFE_OpSetDevice(TFE_Op *op, const char *device, TF_Status *status) {
    if (is_op(op, status) && tf_report(status, tf_check_device(device ? device : "")))
        tf_report(status, tf_replace_text(&op->draft.device, device ? device : ""));
}

const char *TFE_OpGetDevice(const TFE_Op *op, TF_Status *status) {
    if (!is_op(op, status))
        return NULL;
    return op->draft.device ? op->draft.device : "";
}

/* ---- Inputs, and running -------------------------------------------------------------------- */

static ro_status add_inputs(TFE_Op *op, TFE_TensorHandle *const *inputs, int count) {
    TF_TRY(tf_need(op, "the op"));
    TF_TRY(tf_need_array(inputs, count, "the list of inputs"));

    for (int i = 0; i < count; i++)
        TF_TRY(tf_need(inputs[i], "an input"));
    for (int i = 0; i < count; i++)
        TF_TRY(tf_push_owned(&op->draft.inputs, ro_retain(inputs[i]), ro_release));
    return RO_OK;
}

static uint64_t attr_bit(int32_t index) {
    return index >= 0 && index < 64 ? (uint64_t)1 << index : 0;
}

void TFE_OpAddInput(TFE_Op *op, TFE_TensorHandle *input, TF_Status *status) {
    if (tf_report(status, add_inputs(op, &input, 1)))
        op->inferred |=
            attr_bit(ro_op_arg_type_attr(op->draft.op, RO_INPUTS, op->draft.arguments++));
}

void TFE_OpAddInputList(TFE_Op *op, TFE_TensorHandle **inputs, int count, TF_Status *status) {
    if (!tf_report(status, add_inputs(op, inputs, count)))
        return;

    tf_draft *draft = &op->draft;
    if (count > 0)
        op->inferred |= attr_bit(ro_op_arg_type_attr(draft->op, RO_INPUTS, draft->arguments));
    op->inferred |= attr_bit(ro_op_arg_count_attr(draft->op, RO_INPUTS, draft->arguments));
    tf_report(status, tf_draft_count_list(draft, count));
}

static ro_status execute(const TFE_Op *op, TFE_TensorHandle **outputs, int *count) {
    const tf_draft *draft = &op->draft;
    ro_tensor *const *inputs = (ro_tensor *const *)draft->inputs.items;

    TF_TRY(tf_raise(&draft->failure));
    TF_TRY(tf_need(count, "num_retvals"));

    int32_t needed = ro_call_num_outputs(draft->call, inputs, draft->inputs.count);
    if (needed < 0)
        return tf_failure();
    if (needed > *count)
        return tf_invalid("%s gives %d outputs, but there is room for %d", tf_draft_type(draft),
                          needed, *count);

    *count = needed;
    return ro_execute(op->context->context, draft->call, inputs, draft->inputs.count,
                      (ro_tensor **)outputs, needed);
}

/* The op keeps its attrs and drops its inputs, so it can be given others and run again. */
void TFE_Execute(TFE_Op *op, TFE_TensorHandle **outputs, int *count, TF_Status *status) {
    if (!is_op(op, status))
        return;

    tf_report(status, execute(op, outputs, count));
    for (tf_list *inputs = &op->draft.inputs; inputs->count > 0;)
        ro_release(inputs->items[--inputs->count]);
    op->draft.arguments = 0;
    op->inferred = 0;
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

TF_AttrType TFE_OpGetAttrType(TFE_Op *op, const char *attr, unsigned char *is_list,
                              TF_Status *status) {
    enum { AFTER_FAILURE = 1 };

    if (!is_op(op, status) || !tf_report(status, tf_need(is_list, "is_list")))
        return AFTER_FAILURE;

    int32_t index = op->draft.function ? -1 : tf_part_index(op->draft.op, RO_ATTRS, attr);
    if (index < 0) {
        tf_report(status, tf_invalid("%s has no attr named '%s'", tf_draft_type(&op->draft),
                                     attr ? attr : ""));
        return AFTER_FAILURE;
    }

    *is_list = (unsigned char)ro_op_attr_is_list(op->draft.op, index);
    return tf_attr_type(op->draft.op, index);
}

/* Bindings set attrs that contradict the inputs, and rely on the inputs to prevail. */
static ro_status set(TFE_Op *op, const char *attr, tf_values values) {
    if (op && op->inferred && op->inferred & attr_bit(tf_part_index(op->draft.op, RO_ATTRS, attr)))
        return RO_OK;
    return tf_draft_set(op ? &op->draft : NULL, attr, values);
}

void TFE_OpSetAttrInt(TFE_Op *op, const char *attr, int64_t value) {
    set(op, attr, TF_ONE(RO_ATTR_INT, &value, NULL));
}

void TFE_OpSetAttrFloat(TFE_Op *op, const char *attr, float value) {
    set(op, attr, TF_ONE(RO_ATTR_FLOAT, &value, NULL));
}

void TFE_OpSetAttrBool(TFE_Op *op, const char *attr, unsigned char value) {
    set(op, attr, TF_ONE(RO_ATTR_BOOL, &value, NULL));
}

void TFE_OpSetAttrType(TFE_Op *op, const char *attr, TF_DataType value) {
    set(op, attr, TF_ONE(RO_ATTR_TYPE, &value, NULL));
}

void TFE_OpSetAttrString(TFE_Op *op, const char *attr, const void *text, size_t length) {
    set(op, attr, TF_ONE(RO_ATTR_STRING, &text, &length));
}

void TFE_OpSetAttrShape(TFE_Op *op, const char *attr, const int64_t *dims, int rank,
                        TF_Status *status) {
    tf_report(status, set(op, attr, TF_ONE(RO_ATTR_SHAPE, &dims, &rank)));
}

void TFE_OpSetAttrTensor(TFE_Op *op, const char *attr, TF_Tensor *tensor, TF_Status *status) {
    tf_report(status, set(op, attr, TF_ONE(RO_ATTR_TENSOR, &tensor, NULL)));
}

void TFE_OpSetAttrFunctionName(TFE_Op *op, const char *attr, const char *name, size_t length) {
    set(op, attr, TF_ONE(RO_ATTR_FUNCTION, &name, &length));
}

void TFE_OpSetAttrFunction(TFE_Op *op, const char *attr, const TFE_Op *function) {
    const char *name = function ? tf_draft_type(&function->draft) : "";
    TFE_OpSetAttrFunctionName(op, attr, name, strlen(name));
}

void TFE_OpSetAttrIntList(TFE_Op *op, const char *attr, const int64_t *values, int count) {
    set(op, attr, TF_MANY(RO_ATTR_INT, values, NULL, count));
}

void TFE_OpSetAttrFloatList(TFE_Op *op, const char *attr, const float *values, int count) {
    set(op, attr, TF_MANY(RO_ATTR_FLOAT, values, NULL, count));
}

void TFE_OpSetAttrBoolList(TFE_Op *op, const char *attr, const unsigned char *values, int count) {
    set(op, attr, TF_MANY(RO_ATTR_BOOL, values, NULL, count));
}

void TFE_OpSetAttrTypeList(TFE_Op *op, const char *attr, const TF_DataType *values, int count) {
    set(op, attr, TF_MANY(RO_ATTR_TYPE, values, NULL, count));
}

void TFE_OpSetAttrStringList(TFE_Op *op, const char *attr, const void *const *texts,
                             const size_t *lengths, int count) {
    set(op, attr, TF_MANY(RO_ATTR_STRING, texts, lengths, count));
}

void TFE_OpSetAttrShapeList(TFE_Op *op, const char *attr, const int64_t **dims, const int *ranks,
                            int count, TF_Status *status) {
    tf_report(status, set(op, attr, TF_MANY(RO_ATTR_SHAPE, dims, ranks, count)));
}

void TFE_OpSetAttrFunctionList(TFE_Op *op, const char *attr, const TFE_Op **functions, int count) {
    if (!op)
        return;

    const char **names = tf_need_array(functions, count, "the list of functions")
                             ? NULL
                             : tf_alloc(count, sizeof *names);
    size_t *lengths = names ? tf_alloc(count, sizeof *lengths) : NULL;

    for (int i = 0; lengths && i < count; i++) {
        names[i] = functions[i] ? tf_draft_type(&functions[i]->draft) : "";
        lengths[i] = strlen(names[i]);
    }
    if (lengths)
        set(op, attr, TF_MANY(RO_ATTR_FUNCTION, names, lengths, count));
    else
        tf_defer(&op->draft.failure, tf_failure());
    tf_free(names);
    tf_free(lengths);
}
