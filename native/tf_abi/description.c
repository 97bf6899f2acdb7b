/* Describing an operation, and adding it to its graph. */
#include "draft.h"
#include "graph.h"

struct TF_OperationDescription {
    tf_draft draft;
    TF_Graph *graph;
    char *name;
    tf_list controls;
};

static ro_status open_description(TF_OperationDescription *description, const char *type,
                                  const char *name) {
    TF_TRY(tf_need(description->graph, "the graph"));
    TF_TRY(tf_replace_text(&description->name, name));

    ro_status code = tf_draft_open(&description->draft, &description->graph->catalog, type);
    return code == RO_NOT_FOUND ? RO_INVALID_ARGUMENT : code;
}

TF_OperationDescription *TF_NewOperation(TF_Graph *graph, const char *type, const char *name) {
    TF_OperationDescription *description = tf_alloc(1, sizeof *description);

    if (description) {
        description->graph = graph;
        tf_defer(&description->draft.failure, open_description(description, type, name));
    }
    return description;
}

static bool is_sound(const TF_OperationDescription *description) {
    return description && description->draft.failure.code == RO_OK;
}

void TF_SetDevice(TF_OperationDescription *description, const char *device) {
    if (is_sound(description)) {
        tf_defer(&description->draft.failure, tf_check_device(device));
        tf_defer(&description->draft.failure, tf_replace_text(&description->draft.device, device));
    }
}

/* ---- Inputs --------------------------------------------------------------------------------- */

static ro_status check_next_argument(const tf_draft *draft, bool is_list) {
    int32_t count = ro_op_part_count(draft->op, RO_INPUTS);

    if (draft->arguments >= count)
        return tf_invalid("%s takes %d inputs, but it is given more", ro_op_name(draft->op), count);
    if (is_list != tf_is_list_argument(draft->op, RO_INPUTS, draft->arguments))
        return tf_invalid("%s: the input \"%s\" needs %s", ro_op_name(draft->op),
                          ro_op_part_text(draft->op, RO_INPUTS, draft->arguments),
                          is_list ? "TF_AddInput" : "TF_AddInputList");
    return RO_OK;
}

static ro_status add_argument(TF_OperationDescription *description, const TF_Output *inputs,
                              int count, bool is_list) {
    tf_draft *draft = &description->draft;

    TF_TRY(tf_need_array(inputs, count, "the list of inputs"));
    for (int i = 0; i < count; i++) {
        ro_tensor *input = tf_tensor_in(description->graph, inputs[i]);
        if (!input)
            return RO_INVALID_ARGUMENT;
        TF_TRY(tf_push_owned(&draft->inputs, ro_retain(input), ro_release));
    }

    if (draft->function)
        return RO_OK;
    TF_TRY(check_next_argument(draft, is_list));
    return tf_draft_count_list(draft, count);
}

void TF_AddInput(TF_OperationDescription *description, TF_Output input) {
    if (is_sound(description))
        tf_defer(&description->draft.failure, add_argument(description, &input, 1, false));
}

void TF_AddInputList(TF_OperationDescription *description, const TF_Output *inputs, int count) {
    if (is_sound(description))
        tf_defer(&description->draft.failure, add_argument(description, inputs, count, true));
}

void TF_AddControlInput(TF_OperationDescription *description, TF_Operation *input) {
    const TF_Operation *earlier = input;

    if (is_sound(description) && !(input && tf_contains(&description->controls, input->node)))
        tf_defer(&description->draft.failure,
                 tf_nodes_in(description->graph, &earlier, 1, &description->controls));
}

/* ---- Finishing ------------------------------------------------------------------------------ */

static ro_status add_node(const TF_OperationDescription *description, ro_node **node) {
    const tf_draft *draft = &description->draft;
    ro_graph *graph = description->graph->graph;

    if (ro_graph_find(graph, description->name))
        return tf_invalid("the graph already has an operation named '%s'", description->name);

    *node = ro_graph_add(graph, draft->call, description->name, tf_tensors(&draft->inputs),
                         draft->inputs.count);
    TF_TRY(tf_made(*node));
    for (int32_t i = 0; i < description->controls.count; i++)
        TF_TRY(ro_node_add_control_input(*node, description->controls.items[i]));
    return RO_OK;
}

static ro_status finish(TF_OperationDescription *description, TF_Operation **operation) {
    TF_TRY(tf_need(description, "the description"));

    tf_draft *draft = &description->draft;
    TF_Graph *graph = description->graph;
    ro_node *node = NULL;

    TF_TRY(tf_raise(&draft->failure));
    TF_TRY(tf_graph_begin(graph));
    TF_TRY(tf_graph_end(graph, add_node(description, &node)));

    *operation = tf_operation_of(graph, node);
    (*operation)->type = tf_draft_type(draft);
    (*operation)->device = draft->device;
    draft->device = NULL;
    return RO_OK;
}

TF_Operation *TF_FinishOperation(TF_OperationDescription *description, TF_Status *status) {
    TF_Operation *operation = NULL;

    tf_report(status, finish(description, &operation));
    if (description) {
        tf_draft_clear(&description->draft);
        tf_clear(&description->controls, NULL);
        tf_free(description->name);
    }
    tf_free(description);
    return operation;
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

static ro_status set(TF_OperationDescription *description, const char *attr, tf_values values) {
    return tf_draft_set(description ? &description->draft : NULL, attr, values);
}

void TF_SetAttrInt(TF_OperationDescription *description, const char *attr, int64_t value) {
    set(description, attr, TF_ONE(RO_ATTR_INT, &value, NULL));
}

void TF_SetAttrFloat(TF_OperationDescription *description, const char *attr, float value) {
    set(description, attr, TF_ONE(RO_ATTR_FLOAT, &value, NULL));
}

void TF_SetAttrBool(TF_OperationDescription *description, const char *attr, unsigned char value) {
    set(description, attr, TF_ONE(RO_ATTR_BOOL, &value, NULL));
}

void TF_SetAttrType(TF_OperationDescription *description, const char *attr, TF_DataType value) {
    set(description, attr, TF_ONE(RO_ATTR_TYPE, &value, NULL));
}

void TF_SetAttrString(TF_OperationDescription *description, const char *attr, const void *text,
                      size_t length) {
    set(description, attr, TF_ONE(RO_ATTR_STRING, &text, &length));
}

void TF_SetAttrShape(TF_OperationDescription *description, const char *attr, const int64_t *dims,
                     int rank) {
    set(description, attr, TF_ONE(RO_ATTR_SHAPE, &dims, &rank));
}

void TF_SetAttrTensor(TF_OperationDescription *description, const char *attr, TF_Tensor *tensor,
                      TF_Status *status) {
    tf_report(status, set(description, attr, TF_ONE(RO_ATTR_TENSOR, &tensor, NULL)));
}

void TF_SetAttrFuncName(TF_OperationDescription *description, const char *attr, const char *name,
                        size_t length) {
    set(description, attr, TF_ONE(RO_ATTR_FUNCTION, &name, &length));
}

void TF_SetAttrIntList(TF_OperationDescription *description, const char *attr,
                       const int64_t *values, int count) {
    set(description, attr, TF_MANY(RO_ATTR_INT, values, NULL, count));
}

void TF_SetAttrFloatList(TF_OperationDescription *description, const char *attr,
                         const float *values, int count) {
    set(description, attr, TF_MANY(RO_ATTR_FLOAT, values, NULL, count));
}

void TF_SetAttrBoolList(TF_OperationDescription *description, const char *attr,
                        const unsigned char *values, int count) {
    set(description, attr, TF_MANY(RO_ATTR_BOOL, values, NULL, count));
}

void TF_SetAttrTypeList(TF_OperationDescription *description, const char *attr,
                        const TF_DataType *values, int count) {
    set(description, attr, TF_MANY(RO_ATTR_TYPE, values, NULL, count));
}

void TF_SetAttrStringList(TF_OperationDescription *description, const char *attr,
                          const void *const *texts, const size_t *lengths, int count) {
    set(description, attr, TF_MANY(RO_ATTR_STRING, texts, lengths, count));
}

void TF_SetAttrShapeList(TF_OperationDescription *description, const char *attr,
                         const int64_t *const *dims, const int *ranks, int count) {
    set(description, attr, TF_MANY(RO_ATTR_SHAPE, dims, ranks, count));
}

void TF_SetAttrTensorList(TF_OperationDescription *description, const char *attr,
                          TF_Tensor *const *tensors, int count, TF_Status *status) {
    tf_report(status, set(description, attr, TF_MANY(RO_ATTR_TENSOR, tensors, NULL, count)));
}

void TF_SetAttrPlaceholder(TF_OperationDescription *description, const char *attr,
                           const char *placeholder) {
    (void)attr;
    (void)placeholder;
    if (description)
        tf_defer(&description->draft.failure, tf_unsupported("placeholders for attrs"));
}

/* ---- Attrs that come serialized ------------------------------------------------------------- */

static ro_status set_encoded(TF_OperationDescription *description, const char *attr,
                             const void *proto, size_t bytes) {
    TF_TRY(tf_need(description, "the description"));
    TF_TRY(tf_need(attr, "the name of an attr"));

    tf_draft *draft = &description->draft;
    TF_TRY(tf_raise(&draft->failure));
    if (draft->function || tf_part_index(draft->op, RO_ATTRS, attr) < 0)
        return RO_OK;

    tf_list functions = {0};
    ro_status code = tf_catalog_bodies(draft->catalog, &functions);
    if (code == RO_OK)
        code = ro_call_import_attr(draft->call, attr, proto, (int64_t)bytes,
                                   (ro_graph *const *)functions.items, functions.count);
    tf_clear(&functions, ro_release);

    tf_defer(&draft->failure, tf_as_argument(code));
    return tf_as_argument(code);
}

void TF_SetAttrValueProto(TF_OperationDescription *description, const char *attr, const void *proto,
                          size_t bytes, TF_Status *status) {
    tf_report(status, set_encoded(description, attr, proto, bytes));
}

/* Wraps a message as one field of an AttrValue. */
static ro_status set_field(TF_OperationDescription *description, const char *attr, int32_t field,
                           const void *proto, size_t bytes) {
    TF_Buffer value = {0};

    ro_status code = tf_append_field(&value, field, proto, bytes);
    if (code == RO_OK)
        code = set_encoded(description, attr, value.data, value.length);
    tf_empty_buffer(&value);
    return code;
}

void TF_SetAttrTensorShapeProto(TF_OperationDescription *description, const char *attr,
                                const void *proto, size_t bytes, TF_Status *status) {
    tf_report(status, set_field(description, attr, TF_SHAPE_FIELD, proto, bytes));
}

void TF_SetAttrTensorShapeProtoList(TF_OperationDescription *description, const char *attr,
                                    const void *const *protos, const size_t *lengths, int count,
                                    TF_Status *status) {
    ro_status code = tf_need_array(lengths ? protos : NULL, count, "the list of shapes");
    TF_Buffer list = {0};

    for (int i = 0; code == RO_OK && i < count; i++)
        code = tf_append_field(&list, TF_SHAPE_FIELD, protos[i], lengths[i]);
    if (code == RO_OK)
        code = set_field(description, attr, TF_LIST_FIELD, list.data, list.length);
    tf_empty_buffer(&list);
    tf_report(status, code);
}
