#include "draft.h"

static ro_status call_function(tf_draft *draft) {
    ro_graph *function = draft->function;

    TF_TRY(tf_made(draft->call = ro_call_new("StatefulPartitionedCall")));
    TF_TRY(ro_call_set_function(draft->call, "f", function));
    TF_TRY(ro_call_set_list(draft->call, "Tout"));
    for (int32_t i = 0; i < ro_function_num_results(function); i++)
        TF_TRY(
            ro_call_set_int(draft->call, "Tout", ro_tensor_dtype(ro_function_result(function, i))));
    return RO_OK;
}

ro_status tf_draft_open(tf_draft *draft, tf_catalog *catalog, const char *type) {
    TF_TRY(tf_need(type, "the name of an op"));

    draft->catalog = catalog;
    if (!(draft->call = ro_call_new(type))) {
        TF_TRY(ro_error_code() == RO_NOT_FOUND ? RO_OK : tf_failure());
        TF_TRY(tf_made(draft->function = tf_catalog_find(catalog, type, strlen(type))));
        TF_TRY(call_function(draft));
    }
    draft->op = ro_call_op(draft->call);
    return RO_OK;
}

void tf_draft_clear(tf_draft *draft) {
    tf_clear(&draft->inputs, ro_release);
    ro_release(draft->call);
    ro_release(draft->function);
    tf_free(draft->device);
    tf_free(draft->failure.message);
}

const char *tf_draft_type(const tf_draft *draft) {
    return draft->function ? ro_function_name(draft->function) : ro_op_name(draft->op);
}

/* ---- Signatures ----------------------------------------------------------------------------- */

int32_t tf_part_index(const ro_op *op, int32_t part, const char *name) {
    int32_t index = name ? ro_op_part_count(op, part) - 1 : -1;

    while (index >= 0 && strcmp(ro_op_part_name(op, part, index), name) != 0)
        index--;
    return index;
}

bool tf_is_list_argument(const ro_op *op, int32_t part, int32_t index) {
    int32_t type_attr = ro_op_arg_type_attr(op, part, index);

    return ro_op_arg_count_attr(op, part, index) >= 0 ||
           (type_attr >= 0 && ro_op_attr_is_list(op, type_attr));
}

TF_AttrType tf_attr_type(const ro_op *op, int32_t index) {
    static const TF_AttrType types[] = {
        [RO_ATTR_STRING] = 0, [RO_ATTR_INT] = 1,   [RO_ATTR_FLOAT] = 2,  [RO_ATTR_BOOL] = 3,
        [RO_ATTR_TYPE] = 4,   [RO_ATTR_SHAPE] = 5, [RO_ATTR_TENSOR] = 6, [RO_ATTR_FUNCTION] = 8,
    };
    return types[ro_op_attr_kind(op, index)];
}

ro_status tf_draft_count_list(tf_draft *draft, int length) {
    int32_t attr = ro_op_arg_count_attr(draft->op, RO_INPUTS, draft->arguments++);

    if (attr < 0)
        return RO_OK;
    return ro_call_set_int(draft->call, ro_op_part_name(draft->op, RO_ATTRS, attr), length);
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

static ro_status set_shape(ro_call *call, const char *attr, const int64_t *dims, int rank) {
    return ro_call_set_shape(call, attr, dims, rank < 0 ? RO_UNKNOWN : rank);
}

static ro_status set_tensor(ro_call *call, const char *attr, const TF_Tensor *tensor) {
    ro_tensor *value = tf_snapshot(tensor);
    TF_TRY(tf_made(value));

    ro_status code = ro_call_set_tensor(call, attr, value);
    ro_release(value);
    return code;
}

static ro_status set_function(tf_draft *draft, const char *attr, const char *name, size_t length) {
    ro_graph *function = tf_catalog_find(draft->catalog, name, length);
    TF_TRY(tf_made(function));

    ro_status code = ro_call_set_function(draft->call, attr, function);
    ro_release(function);
    return code;
}

static ro_status set_item(tf_draft *draft, const char *attr, const tf_values *values, int i) {
    const void *const *pointers = values->items;
    const size_t *lengths = values->lengths;
    ro_call *call = draft->call;

    switch (values->kind) {
    case RO_ATTR_INT: return ro_call_set_int(call, attr, ((const int64_t *)values->items)[i]);
    case RO_ATTR_BOOL:
        return ro_call_set_int(call, attr, ((const unsigned char *)values->items)[i]);
    case RO_ATTR_TYPE: return ro_call_set_int(call, attr, ((const TF_DataType *)values->items)[i]);
    case RO_ATTR_FLOAT: return ro_call_set_float(call, attr, ((const float *)values->items)[i]);
    case RO_ATTR_TENSOR: return set_tensor(call, attr, pointers[i]);
    default: break;
    }

    TF_TRY(tf_need(lengths, "the array of lengths"));
    if (values->kind == RO_ATTR_SHAPE)
        return set_shape(call, attr, pointers[i], ((const int *)values->lengths)[i]);
    if (values->kind == RO_ATTR_STRING)
        return ro_call_set_string(call, attr, pointers[i], (int64_t)lengths[i]);
    return set_function(draft, attr, pointers[i], lengths[i]);
}

static ro_status set_values(tf_draft *draft, const char *attr, const tf_values *values) {
    TF_TRY(tf_need(attr, "the name of an attr"));
    TF_TRY(tf_need_array(values->items, values->count, attr));

    /* An attr that the op does not declare has no effect in TensorFlow either. */
    int32_t index = draft->function ? -1 : tf_part_index(draft->op, RO_ATTRS, attr);
    if (index < 0)
        return RO_OK;

    bool is_empty_list = values->is_list && values->count == 0;
    if (values->is_list != ro_op_attr_is_list(draft->op, index) ||
        (values->kind != ro_op_attr_kind(draft->op, index) && !is_empty_list))
        return tf_invalid("%s: the attr \"%s\" was given a value of another kind",
                          ro_op_name(draft->op), ro_op_part_text(draft->op, RO_ATTRS, index));

    if (values->is_list)
        TF_TRY(ro_call_set_list(draft->call, attr));
    for (int i = 0; i < values->count; i++)
        TF_TRY(set_item(draft, attr, values, i));
    return RO_OK;
}

ro_status tf_draft_set(tf_draft *draft, const char *attr, tf_values values) {
    TF_TRY(tf_need(draft, "the op"));
    if (!draft->op)
        return tf_raise(&draft->failure);

    ro_status code = set_values(draft, attr, &values);
    tf_defer(&draft->failure, code);
    return code;
}
