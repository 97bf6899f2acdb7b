/* Reading the attrs of an operation. */
#include "draft.h"
#include "graph.h"

/* The items of an attr that a caller asked for. */
typedef struct selection {
    const ro_call *call;
    const char *attr;
    int32_t index, count;
} selection;

static ro_status find_attr(const TF_Operation *operation, const char *attr, selection *found) {
    TF_TRY(tf_need(operation, "the operation"));

    int32_t index = tf_part_index(ro_call_op(operation->call), RO_ATTRS, attr);
    if (index < 0)
        return tf_invalid("'%s' has no attr named '%s'", ro_node_name(operation->node),
                          attr ? attr : "");

    *found = (selection){operation->call, attr, index, ro_call_attr_length(operation->call, attr)};
    return RO_OK;
}

/* `wanted` has the kind, and the caller's array with its room. */
static ro_status select_items(const TF_Operation *operation, const char *attr, tf_values wanted,
                              selection *found) {
    TF_TRY(find_attr(operation, attr, found));

    const ro_op *op = ro_call_op(found->call);
    if (wanted.kind != ro_op_attr_kind(op, found->index) ||
        wanted.is_list != ro_op_attr_is_list(op, found->index))
        return tf_invalid("the attr \"%s\" holds another kind of value",
                          ro_op_part_text(op, RO_ATTRS, found->index));

    if (found->count > wanted.count)
        found->count = wanted.count;
    return tf_need_array(wanted.items, found->count, "the place for the result");
}

/* ---- Metadata ------------------------------------------------------------------------------- */

/* The bytes in all of the strings, or the dimensions in all of the shapes; otherwise -1. */
static int64_t total_size(const selection *found, int32_t kind, bool is_list) {
    int64_t total = 0, bytes = 0, dims[RO_MAX_RANK];
    int32_t rank = 0;

    if (kind != RO_ATTR_STRING && kind != RO_ATTR_SHAPE)
        return -1;

    for (int32_t i = 0; i < found->count; i++) {
        if (kind == RO_ATTR_STRING)
            ro_call_get_string(found->call, found->attr, i, &bytes);
        else
            ro_call_get_shape(found->call, found->attr, i, dims, &rank);
        total += bytes + (rank < 0 && is_list ? 0 : rank);
    }
    return total;
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation *operation, const char *attr,
                                            TF_Status *status) {
    selection found = {0};
    if (!tf_report(status, find_attr(operation, attr, &found)))
        return (TF_AttrMetadata){0};

    const ro_op *op = ro_call_op(found.call);
    bool is_list = ro_op_attr_is_list(op, found.index);
    return (TF_AttrMetadata){
        .is_list = is_list,
        .list_size = is_list ? found.count : -1,
        .type = tf_attr_type(op, found.index),
        .total_size = total_size(&found, ro_op_attr_kind(op, found.index), is_list),
    };
}

/* ---- Items of a fixed size ------------------------------------------------------------------ */

static ro_status get_item(const selection *found, int32_t kind, void *items, int32_t i) {
    int64_t integer = 0;
    double real = 0;

    if (kind == RO_ATTR_TENSOR)
        return tf_made(((TF_Tensor **)items)[i] =
                           tf_tensor_of(ro_call_get_tensor(found->call, found->attr, i)));

    TF_TRY(kind == RO_ATTR_FLOAT ? ro_call_get_float(found->call, found->attr, i, &real)
                                 : ro_call_get_int(found->call, found->attr, i, &integer));
    if (kind == RO_ATTR_FLOAT)
        ((float *)items)[i] = (float)real;
    else if (kind == RO_ATTR_BOOL)
        ((unsigned char *)items)[i] = (unsigned char)integer;
    else if (kind == RO_ATTR_TYPE)
        ((TF_DataType *)items)[i] = (TF_DataType)integer;
    else
        ((int64_t *)items)[i] = integer;
    return RO_OK;
}

static ro_status get(const TF_Operation *operation, const char *attr, tf_values wanted) {
    selection found;

    TF_TRY(select_items(operation, attr, wanted, &found));
    for (int32_t i = 0; i < found.count; i++)
        TF_TRY(get_item(&found, wanted.kind, (void *)wanted.items, i));
    return RO_OK;
}

void TF_OperationGetAttrInt(TF_Operation *operation, const char *attr, int64_t *value,
                            TF_Status *status) {
    tf_report(status, get(operation, attr, TF_ONE(RO_ATTR_INT, value, NULL)));
}

void TF_OperationGetAttrIntList(TF_Operation *operation, const char *attr, int64_t *values,
                                int room, TF_Status *status) {
    tf_report(status, get(operation, attr, TF_MANY(RO_ATTR_INT, values, NULL, room)));
}

void TF_OperationGetAttrFloat(TF_Operation *operation, const char *attr, float *value,
                              TF_Status *status) {
    tf_report(status, get(operation, attr, TF_ONE(RO_ATTR_FLOAT, value, NULL)));
}

void TF_OperationGetAttrFloatList(TF_Operation *operation, const char *attr, float *values,
                                  int room, TF_Status *status) {
    tf_report(status, get(operation, attr, TF_MANY(RO_ATTR_FLOAT, values, NULL, room)));
}

void TF_OperationGetAttrBool(TF_Operation *operation, const char *attr, unsigned char *value,
                             TF_Status *status) {
    tf_report(status, get(operation, attr, TF_ONE(RO_ATTR_BOOL, value, NULL)));
}

void TF_OperationGetAttrBoolList(TF_Operation *operation, const char *attr, unsigned char *values,
                                 int room, TF_Status *status) {
    tf_report(status, get(operation, attr, TF_MANY(RO_ATTR_BOOL, values, NULL, room)));
}

void TF_OperationGetAttrType(TF_Operation *operation, const char *attr, TF_DataType *value,
                             TF_Status *status) {
    tf_report(status, get(operation, attr, TF_ONE(RO_ATTR_TYPE, value, NULL)));
}

void TF_OperationGetAttrTypeList(TF_Operation *operation, const char *attr, TF_DataType *values,
                                 int room, TF_Status *status) {
    tf_report(status, get(operation, attr, TF_MANY(RO_ATTR_TYPE, values, NULL, room)));
}

void TF_OperationGetAttrTensor(TF_Operation *operation, const char *attr, TF_Tensor **value,
                               TF_Status *status) {
    tf_report(status, get(operation, attr, TF_ONE(RO_ATTR_TENSOR, value, NULL)));
}

void TF_OperationGetAttrTensorList(TF_Operation *operation, const char *attr, TF_Tensor **values,
                                   int room, TF_Status *status) {
    tf_report(status, get(operation, attr, TF_MANY(RO_ATTR_TENSOR, values, NULL, room)));
}

/* ---- Strings and shapes --------------------------------------------------------------------- */

static ro_status get_string(const TF_Operation *operation, const char *attr, void *value,
                            size_t room) {
    selection found;
    int64_t bytes = 0;

    TF_TRY(select_items(operation, attr, TF_ONE(RO_ATTR_STRING, room ? value : "", NULL), &found));
    const char *text = ro_call_get_string(found.call, attr, 0, &bytes);
    if (room > 0)
        memcpy(value, text, (size_t)bytes < room ? (size_t)bytes : room);
    return RO_OK;
}

void TF_OperationGetAttrString(TF_Operation *operation, const char *attr, void *value, size_t room,
                               TF_Status *status) {
    tf_report(status, get_string(operation, attr, value, room));
}

static ro_status check_storage(const selection *found, int32_t kind, const void *lengths,
                               const void *storage, int64_t room) {
    int64_t needed = total_size(found, kind, true);

    if (needed > room)
        return tf_invalid("the storage is too small for the attr %s", found->attr);
    TF_TRY(tf_need_array(storage, needed, "the storage"));
    return tf_need_array(lengths, found->count, "the array of lengths");
}

void TF_OperationGetAttrStringList(TF_Operation *operation, const char *attr, void **texts,
                                   size_t *lengths, int room, void *storage, size_t storage_bytes,
                                   TF_Status *status) {
    selection found = {0};
    char *next = storage;

    if (!tf_report(status, select_items(operation, attr, TF_MANY(RO_ATTR_STRING, texts, NULL, room),
                                        &found)) ||
        !tf_report(status,
                   check_storage(&found, RO_ATTR_STRING, lengths, storage, (int64_t)storage_bytes)))
        return;

    for (int32_t i = 0; i < found.count; i++) {
        int64_t bytes = 0;
        const char *text = ro_call_get_string(found.call, attr, i, &bytes);

        texts[i] = next;
        lengths[i] = bytes;
        if (bytes > 0)
            next = (char *)memcpy(next, text, bytes) + bytes;
    }
}

static ro_status get_shape(const TF_Operation *operation, const char *attr, int64_t *dims,
                           int room) {
    int64_t known[RO_MAX_RANK];
    selection found;
    int32_t rank;

    TF_TRY(select_items(operation, attr, TF_ONE(RO_ATTR_SHAPE, room > 0 ? dims : known, NULL),
                        &found));
    TF_TRY(ro_call_get_shape(found.call, attr, 0, known, &rank));
    for (int32_t i = 0; i < rank && i < room; i++)
        dims[i] = known[i];
    return RO_OK;
}

void TF_OperationGetAttrShape(TF_Operation *operation, const char *attr, int64_t *dims, int room,
                              TF_Status *status) {
    tf_report(status, get_shape(operation, attr, dims, room));
}

void TF_OperationGetAttrShapeList(TF_Operation *operation, const char *attr, int64_t **dims,
                                  int *ranks, int room, int64_t *storage, int storage_room,
                                  TF_Status *status) {
    selection found = {0};

    if (!tf_report(status, select_items(operation, attr, TF_MANY(RO_ATTR_SHAPE, dims, NULL, room),
                                        &found)) ||
        !tf_report(status, check_storage(&found, RO_ATTR_SHAPE, ranks, storage, storage_room)))
        return;

    for (int32_t i = 0; i < found.count; i++) {
        int64_t known[RO_MAX_RANK];

        ro_call_get_shape(found.call, attr, i, known, &ranks[i]);
        dims[i] = storage;
        for (int32_t axis = 0; axis < ranks[i]; axis++)
            *storage++ = known[axis];
    }
}

/* ---- Serialized attrs ----------------------------------------------------------------------- */

void TF_OperationGetAttrValueProto(TF_Operation *operation, const char *attr, TF_Buffer *result,
                                   TF_Status *status) {
    selection found = {0};

    if (tf_report(status, find_attr(operation, attr, &found)))
        tf_report(status, tf_fill_buffer(result, ro_call_export_attr(found.call, attr)));
}

/* Cuts a shape out of the attr's AttrValue. */
static ro_status get_shape_proto(const selection *found, bool is_list, int32_t index,
                                 TF_Buffer *result) {
    ro_tensor *value = ro_call_export_attr(found->call, found->attr);

    if (is_list)
        value = tf_cut_field(value, TF_LIST_FIELD, 0);
    return tf_fill_buffer(result, tf_cut_field(value, TF_SHAPE_FIELD, index));
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation *operation, const char *attr,
                                         TF_Buffer *result, TF_Status *status) {
    selection found = {0};

    if (tf_report(status,
                  select_items(operation, attr, TF_ONE(RO_ATTR_SHAPE, result, NULL), &found)))
        tf_report(status, get_shape_proto(&found, false, 0, result));
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation *operation, const char *attr,
                                             TF_Buffer **results, int room, TF_Status *status) {
    selection found = {0};
    ro_status code =
        select_items(operation, attr, TF_MANY(RO_ATTR_SHAPE, results, NULL, room), &found);

    for (int32_t i = 0; code == RO_OK && i < found.count; i++) {
        results[i] = TF_NewBuffer();
        code = results[i] ? get_shape_proto(&found, true, i, results[i]) : tf_failure();
    }
    tf_report(status, code);
}
