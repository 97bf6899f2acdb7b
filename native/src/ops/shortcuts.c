/* Entries that do in one call what would take a host several. */
#include "ops/run.h"
#include "resources/context.h"
#include "resources/variable.h"

/* ---- Forms ---------------------------------------------------------------------------------- */

enum { DTYPE_BITS = 5, RANK_BITS = 3, DIMS_BITS = 55 };

_Static_assert(RO_DTYPE_LIMIT <= 1 << DTYPE_BITS, "every dtype must fit in a form");

static int64_t form_of(const ro_tensor *tensor) {
    int32_t rank = tensor->shape.rank, bits = DIMS_BITS / (rank ? rank : 1);
    int64_t dims = 0;

    if (rank >> RANK_BITS)
        return 0;

    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        if (tensor->shape.dims[axis] >> bits)
            return 0;
        dims = dims << bits | tensor->shape.dims[axis];
    }
    return (dims << RANK_BITS | rank) << DTYPE_BITS | tensor->dtype;
}

int64_t ro_tensor_form(const ro_tensor *tensor) {
    return ro_expect_tensor(tensor, "tensor") ? -1 : form_of(tensor);
}

int64_t ro_variable_form(const ro_tensor *handle) {
    ro_variable *variable;

    if (ro_expect_tensor(handle, "handle") || ro_variable_open(handle, RO_NO_DTYPE, &variable))
        return -1;

    int64_t form = form_of(variable->value);
    ro_variable_close(variable);
    return form;
}

/* ---- Operators ------------------------------------------------------------------------------ */

ro_tensor *ro_operate(ro_context *context, const ro_call *call, ro_tensor *x, ro_tensor *y) {
    ro_tensor *inputs[] = {x, y}, *reads[] = {NULL, NULL}, *result = NULL;
    bool readable = true;

    for (int32_t i = 0; i < 2 && readable; i++) {
        if (ro_is(inputs[i], &ro_tensor_class) && inputs[i]->dtype == RO_RESOURCE) {
            inputs[i] = reads[i] = ro_variable_read(inputs[i]);
            readable = reads[i] != NULL;
        }
    }

    if (readable)
        result = ro_apply(context, call, inputs, y ? 2 : 1);
    ro_unref(reads[0]);
    ro_unref(reads[1]);
    return result;
}

/* ---- Reads under a tape --------------------------------------------------------------------- */

ro_tensor *ro_recorded_read(ro_tensor *handle) {
    ro_dtype dtype = ro_variable_dtype(handle);
    ro_call *call = dtype ? ro_call_new("ReadVariableOp") : NULL;
    ro_tensor *value = NULL;

    if (call && ro_call_set_int(call, "dtype", dtype) == RO_OK)
        value = ro_apply(ro_stateless_context(), call, &handle, 1);
    ro_unref(call);
    return value;
}

ro_tensor *ro_recorded_row(ro_context *context, const ro_tensor *tensor, int64_t row) {
    bool is_handle = tensor->dtype == RO_RESOURCE;
    ro_call *call = ro_call_new(is_handle ? "ResourceStridedSlice" : "StridedSlice");
    ro_tensor *inputs[4] = {(ro_tensor *)tensor}, *value = NULL;
    const int64_t bounds[] = {row, row + 1, 1}, length = 1;

    for (int32_t i = 0; i < RO_COUNT(bounds); i++)
        inputs[i + 1] = ro_tensor_from_data(RO_INT64, &length, 1, &bounds[i], sizeof row);

    if (call && inputs[1] && inputs[2] && inputs[3] &&
        !ro_call_set_int(call, "shrink_axis_mask", 1) &&
        !(is_handle && ro_call_set_int(call, "T", ro_variable_dtype(tensor))))
        value = ro_apply(context, call, inputs, RO_COUNT(inputs));

    for (int32_t i = 1; i < RO_COUNT(inputs); i++)
        ro_unref(inputs[i]);
    ro_unref(call);
    return value;
}
