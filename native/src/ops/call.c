#include "ops/call.h"

#include <string.h>

#include "core/memory.h"

static void destroy_call(void *object) {
    ro_call *call = object;

    for (int32_t i = 0; i < call->op->num_attrs; i++) {
        if (ro_attr_is_object(&call->op->attrs[i]))
            ro_unref(call->attrs[i].object);
    }
    ro_unref(call->op);
    ro_free(call);
}

const ro_class ro_call_class = {.name = "a call", .destroy = destroy_call};

static void store(ro_call *call, int32_t index, ro_attr value) {
    if (ro_attr_is_object(&call->op->attrs[index])) {
        ro_ref(value.object);
        ro_unref(call->attrs[index].object);
    }
    call->attrs[index] = value;
    call->valued |= 1U << index;
}

ro_call *ro_call_of(const ro_op *op) {
    ro_call *call = ro_object_new(&ro_call_class, sizeof *call + op->num_attrs * sizeof(ro_attr));
    if (!call)
        return NULL;

    call->op = ro_ref(op);
    for (int32_t i = 0; i < op->num_attrs; i++) {
        if (op->attrs[i].has_default)
            store(call, i, op->attrs[i].default_value);
    }
    return call;
}

ro_call *ro_call_with(const ro_op *op, const ro_attr *attrs) {
    ro_call *call = ro_call_of(op);
    if (!call)
        return NULL;

    for (int32_t i = 0; i < op->num_attrs; i++)
        store(call, i, attrs[i]);
    call->given = call->valued;
    return call;
}

ro_call *ro_call_new(const char *op_name) {
    const ro_op *op = ro_op_find(op_name);
    return op ? ro_call_of(op) : NULL;
}

const ro_op *ro_call_op(const ro_call *call) {
    return ro_expect(call, &ro_call_class, "call") ? NULL : call->op;
}

/* ---- Constraints ---------------------------------------------------------------------------- */

static ro_status refuse_dtype(const ro_attr_def *def, int64_t dtype) {
    const char *separator = "";

    ro_error_format(RO_INVALID_ARGUMENT, "%s must be one of ", def->name);
    for (ro_dtype allowed = 0; allowed < RO_DTYPE_LIMIT; allowed++) {
        if (ro_dtype_in(allowed, def->usable)) {
            ro_error_append("%s%s", separator, ro_dtype_name(allowed));
            separator = ", ";
        }
    }
    return ro_error_append(", but it is %s", ro_dtype_in(dtype, RO_ALL_DTYPES)
                                                 ? ro_dtype_name((ro_dtype)dtype)
                                                 : "a dtype that is not supported");
}

static ro_status check_choice(const ro_attr_def *def, const ro_string *value) {
    for (int32_t i = 0; i < def->choices->count; i++) {
        const ro_string *choice = def->choices->items[i].string;
        if (choice->bytes == value->bytes && memcmp(choice->text, value->text, value->bytes) == 0)
            return RO_OK;
    }

    ro_error_format(RO_INVALID_ARGUMENT, "%s must be one of ", def->name);
    for (int32_t i = 0; i < def->choices->count; i++)
        ro_error_append("'%s', ", def->choices->items[i].string->text);
    return ro_error_append("but it is '%s'", value->text);
}

ro_status ro_attr_check_item(const ro_attr_def *def, ro_attr item) {
    if (def->kind == RO_ATTR_TYPE && !ro_dtype_in(item.i, def->usable))
        return refuse_dtype(def, item.i);
    if (def->kind == RO_ATTR_INT && !def->is_list && item.i < def->minimum)
        return ro_invalid("%s must be at least %" PRId64 ", but it is %" PRId64, def->name,
                          def->minimum, item.i);
    return def->choices ? check_choice(def, item.string) : RO_OK;
}

/* ---- Setting attrs -------------------------------------------------------------------------- */

enum { ANY_KIND = -1 };

static ro_status find_attr(const ro_call *call, const char *name, int32_t kind, int32_t *index) {
    RO_TRY(ro_expect(call, &ro_call_class, "call"));

    const ro_op *op = call->op;
    *index = name ? ro_op_attr_index(op, name, strlen(name)) : RO_NO_ATTR;
    if (*index == RO_NO_ATTR)
        return ro_invalid("%s has no attr named '%s'", op->spec.name, name ? name : "(NULL)");
    if (kind != ANY_KIND && !ro_kind_serves(kind, op->attrs[*index].kind))
        return ro_invalid("%s: the attr \"%s\" does not hold a value of kind %s", op->spec.name,
                          op->attrs[*index].text, ro_kind_name(kind));
    return RO_OK;
}

ro_status ro_call_set_list(ro_call *call, const char *attr) {
    int32_t index;
    RO_TRY(find_attr(call, attr, ANY_KIND, &index));

    const ro_attr_def *def = &call->op->attrs[index];
    if (!def->is_list)
        return ro_invalid("%s: the attr \"%s\" is not a list", call->op->spec.name, def->text);

    ro_list *list = ro_list_new(def->kind);
    if (!list)
        return ro_failure();

    store(call, index, (ro_attr){.list = list});
    ro_unref(list);
    call->given |= 1U << index;
    return RO_OK;
}

ro_status ro_call_set(ro_call *call, const char *name, int32_t kind, ro_attr item) {
    int32_t index;
    RO_TRY(find_attr(call, name, kind, &index));

    const ro_attr_def *def = &call->op->attrs[index];
    if (ro_attr_check_item(def, item))
        return ro_error_prepend("%s: ", call->op->spec.name);
    if (def->kind == RO_ATTR_BOOL)
        item.i = item.i != 0;

    if (def->is_list) {
        if (!(call->given >> index & 1))
            RO_TRY(ro_call_set_list(call, name));
        return ro_list_append(&call->attrs[index].list, item);
    }

    store(call, index, item);
    call->given |= 1U << index;
    return RO_OK;
}

ro_status ro_call_set_whole(ro_call *call, const char *name, ro_attr value) {
    int32_t index;
    RO_TRY(find_attr(call, name, ANY_KIND, &index));
    if (!call->op->attrs[index].is_list)
        return ro_call_set(call, name, ANY_KIND, value);

    store(call, index, value);
    call->given |= 1U << index;
    return RO_OK;
}

static ro_status set_and_drop(ro_call *call, const char *name, int32_t kind, ro_attr item) {
    ro_status status = ro_call_set(call, name, kind, item);
    ro_unref(item.object);
    return status;
}

ro_status ro_call_set_int(ro_call *call, const char *attr, int64_t value) {
    return ro_call_set(call, attr, RO_ATTR_INT, (ro_attr){.i = value});
}

ro_status ro_call_set_float(ro_call *call, const char *attr, double value) {
    return ro_call_set(call, attr, RO_ATTR_FLOAT, (ro_attr){.f = value});
}

ro_status ro_call_set_string(ro_call *call, const char *attr, const char *text, int64_t bytes) {
    ro_attr value = {.string = ro_string_new(text, bytes)};
    return value.string ? set_and_drop(call, attr, RO_ATTR_STRING, value) : ro_failure();
}

ro_status ro_call_set_shape(ro_call *call, const char *attr, const int64_t *dims, int32_t rank) {
    ro_attr value;
    RO_TRY(ro_attr_from_shape((ro_shape){rank, dims}, &value));
    return set_and_drop(call, attr, RO_ATTR_SHAPE, value);
}

ro_status ro_call_set_tensor(ro_call *call, const char *attr, ro_tensor *value) {
    RO_TRY(ro_expect_tensor(value, "value"));
    return ro_call_set(call, attr, RO_ATTR_TENSOR, (ro_attr){.tensor = value});
}

/* ---- Getting attrs -------------------------------------------------------------------------- */

static ro_status find_value(const ro_call *call, const char *name, int32_t kind, int32_t *index,
                            int32_t *length) {
    RO_TRY(find_attr(call, name, kind, index));
    if (!(call->valued >> *index & 1))
        return ro_fail(RO_NOT_FOUND, "%s: the attr %s has no value", call->op->spec.name, name);

    *length = call->op->attrs[*index].is_list ? call->attrs[*index].list->count : 1;
    return RO_OK;
}

int32_t ro_call_attr_length(const ro_call *call, const char *attr) {
    int32_t index, length;
    return find_value(call, attr, ANY_KIND, &index, &length) ? -1 : length;
}

ro_status ro_call_get(const ro_call *call, const char *name, int32_t kind, int32_t item,
                      ro_attr *value) {
    int32_t index, length;
    RO_TRY(find_value(call, name, kind, &index, &length));
    if (item < 0 || item >= length)
        return ro_fail(RO_OUT_OF_RANGE, "the attr %s has no item %d", name, item);

    *value = call->attrs[index];
    if (call->op->attrs[index].is_list)
        *value = value->list->items[item];
    return RO_OK;
}

static ro_status check_destination(const void *destination) {
    return destination ? RO_OK : ro_invalid("the place for a result must not be NULL");
}

ro_status ro_call_get_int(const ro_call *call, const char *attr, int32_t item, int64_t *value) {
    ro_attr found;
    RO_TRY(check_destination(value));
    RO_TRY(ro_call_get(call, attr, RO_ATTR_INT, item, &found));

    *value = found.i;
    return RO_OK;
}

ro_status ro_call_get_float(const ro_call *call, const char *attr, int32_t item, double *value) {
    ro_attr found;
    RO_TRY(check_destination(value));
    RO_TRY(ro_call_get(call, attr, RO_ATTR_FLOAT, item, &found));

    *value = found.f;
    return RO_OK;
}

const char *ro_call_get_string(const ro_call *call, const char *attr, int32_t item,
                               int64_t *bytes) {
    ro_attr found;
    if (ro_call_get(call, attr, RO_ATTR_STRING, item, &found))
        return NULL;

    if (bytes)
        *bytes = found.string->bytes;
    return found.string->text;
}

ro_status ro_call_get_shape(const ro_call *call, const char *attr, int32_t item, int64_t *dims,
                            int32_t *rank) {
    ro_attr found;
    RO_TRY(check_destination(dims));
    RO_TRY(check_destination(rank));
    RO_TRY(ro_call_get(call, attr, RO_ATTR_SHAPE, item, &found));

    ro_shape shape = ro_attr_as_shape(found);
    *rank = shape.rank;
    for (int32_t i = 0; i < shape.rank; i++)
        dims[i] = shape.dims[i];
    return RO_OK;
}

ro_tensor *ro_call_get_tensor(const ro_call *call, const char *attr, int32_t item) {
    ro_attr found;
    return ro_call_get(call, attr, RO_ATTR_TENSOR, item, &found) ? NULL : ro_ref(found.tensor);
}
