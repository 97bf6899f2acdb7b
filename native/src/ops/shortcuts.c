/* Entries that do in one call what would take a host several. */
#include "kernels/arithmetic.h"
#include "kernels/region.h"
#include "ops/run.h"
#include "state/context.h"
#include "state/variable.h"

/* ---- Variables ------------------------------------------------------------------------------ */

static ro_status named(const char *op_name, ro_status status) {
    return status == RO_OK ? RO_OK : ro_error_prepend("%s: ", op_name);
}

static ro_status check_update(const ro_context *context, const ro_tensor *handle,
                              const ro_tensor *value) {
    RO_TRY(ro_expect(context, &ro_context_class, "context"));
    RO_TRY(ro_expect_tensor(handle, "handle"));
    return ro_expect_tensor(value, "value");
}

ro_tensor *ro_variable_new(ro_context *context, ro_dtype dtype, const char *shared_name) {
    if (ro_expect(context, &ro_context_class, "context"))
        return NULL;
    if (!ro_dtype_in(dtype, RO_DATA)) {
        ro_error_format(RO_INVALID_ARGUMENT,
                        "a variable holds numbers, booleans or strings, not %s",
                        ro_dtype_name(dtype));
        return NULL;
    }
    return ro_resource_handle(context, &ro_variable_kind, dtype, "", shared_name ? shared_name : "",
                              NULL);
}

int64_t ro_resource_id(const ro_tensor *handle) {
    if (ro_expect_tensor(handle, "handle") || !ro_kind_in(handle))
        return 0;
    return (int64_t)(intptr_t)((void *const *)handle->data)[0];
}

ro_dtype ro_variable_dtype(const ro_tensor *handle) {
    ro_resource *variable;

    if (ro_expect_tensor(handle, "handle") ||
        ro_resource_from(handle, &ro_variable_kind, &variable))
        return RO_NO_DTYPE;
    return ro_resource_dtype(variable);
}

static ro_tensor *recorded_read(ro_tensor *handle) {
    ro_dtype dtype = ro_variable_dtype(handle);
    ro_call *call = dtype ? ro_call_new("ReadVariableOp") : NULL;
    ro_tensor *value = NULL;

    if (call && ro_call_set_int(call, "dtype", dtype) == RO_OK)
        value = ro_apply(ro_stateless_context(), call, &handle, 1);
    ro_unref(call);
    return value;
}

ro_tensor *ro_variable_read(ro_tensor *handle) {
    ro_tensor *value = NULL;

    if (ro_is_recording())
        return recorded_read(handle);
    if (ro_expect_tensor(handle, "handle") == RO_OK)
        named("ReadVariableOp", ro_variable_snapshot(handle, RO_NO_DTYPE, &value));
    return value;
}

ro_status ro_variable_assign(ro_context *context, const ro_tensor *handle, ro_tensor *value,
                             int32_t validate_shape) {
    RO_TRY(check_update(context, handle, value));
    return named("AssignVariableOp",
                 ro_variable_store(handle, value, validate_shape, ro_threads_of(context)));
}

ro_status ro_variable_assign_add(ro_context *context, const ro_tensor *handle,
                                 const ro_tensor *value) {
    RO_TRY(check_update(context, handle, value));
    return named("AssignAddVariableOp",
                 ro_variable_combine(handle, RO_UPDATE_ADD, value, false, ro_threads_of(context)));
}

ro_status ro_variable_assign_sub(ro_context *context, const ro_tensor *handle,
                                 const ro_tensor *value) {
    RO_TRY(check_update(context, handle, value));
    return named("AssignSubVariableOp",
                 ro_variable_combine(handle, RO_UPDATE_SUB, value, false, ro_threads_of(context)));
}

ro_status ro_variable_update(ro_context *context, const ro_tensor *handle, ro_update how,
                             const ro_tensor *value) {
    RO_TRY(check_update(context, handle, value));
    return named("updating a variable",
                 ro_variable_combine(handle, how, value, true, ro_threads_of(context)));
}

/* ---- Rows ----------------------------------------------------------------------------------- */

/* A tape records only ops. `tensor` may be a handle. */
static ro_tensor *recorded_row(ro_context *context, const ro_tensor *tensor, int64_t row) {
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

ro_tensor *ro_tensor_read_row(ro_context *context, const ro_tensor *tensor, int64_t row) {
    ro_tensor *value = NULL;

    if (ro_expect(context, &ro_context_class, "context") || ro_expect_tensor(tensor, "tensor"))
        return NULL;
    if (ro_is_recording())
        return recorded_row(context, tensor, row);
    if (ro_read_row(tensor, row, ro_threads_of(context), &value))
        ro_error_prepend("StridedSlice: ");
    return value;
}

ro_tensor *ro_variable_read_row(ro_context *context, const ro_tensor *handle, int64_t row) {
    ro_access access;
    ro_tensor *value = NULL;

    if (ro_expect(context, &ro_context_class, "context") || ro_expect_tensor(handle, "handle"))
        return NULL;
    if (ro_is_recording())
        return recorded_row(context, handle, row);

    ro_status status = ro_variable_begin(&access, handle, RO_NO_DTYPE, RO_READS);
    if (status == RO_OK)
        status =
            ro_end(&access, ro_read_row(ro_read(&access, 0), row, ro_threads_of(context), &value));
    named("ResourceStridedSlice", status);
    return value;
}

static ro_status update_row(ro_access *access, int64_t row, ro_update how, const ro_tensor *value,
                            int32_t threads) {
    ro_region region;
    ro_loop *loop;

    RO_TRY(ro_update_loop(how, value, &loop));
    RO_TRY(ro_region_init_row(&region, ro_read(access, 0)->shape, row));
    RO_TRY(ro_region_accepts(&region, value->shape));

    ro_tensor *whole = ro_edit(access, 0, &(ro_part){.region = &region}, threads);
    if (!whole)
        return ro_failure();

    ro_region_update(&region, whole->data, loop, value, threads);
    return RO_OK;
}

ro_status ro_variable_update_row(ro_context *context, const ro_tensor *handle, int64_t row,
                                 ro_update how, const ro_tensor *value) {
    ro_access access;
    RO_TRY(check_update(context, handle, value));

    ro_status status = ro_variable_begin(&access, handle, value->dtype, RO_WRITES);
    if (status == RO_OK)
        status = ro_end(&access, update_row(&access, row, how, value, ro_threads_of(context)));
    return named("updating a row of a variable", status);
}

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
    ro_access access;

    if (ro_expect_tensor(handle, "handle") ||
        ro_variable_begin(&access, handle, RO_NO_DTYPE, RO_READS_SHAPES))
        return -1;

    int64_t form = form_of(ro_read(&access, 0));
    ro_end(&access, RO_OK);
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
