#include "state/variable.h"

#include <string.h>

#include "core/derived.h"
#include "kernels/arithmetic.h"
#include "kernels/walk.h"
#include "state/private.h"

/* Copying a value this small costs less than the allocation that sharing it would cause later. */
enum { COPY_UP_TO_BYTES = 1024 };

static ro_status save_value(const ro_tensor *value, ro_tensor **saved) {
    *saved = ro_ref(value);
    return RO_OK;
}

const ro_resource_kind ro_variable_kind = {
    .type = RO_RESOURCE_CLASS("a variable"),
    .when_cleared =
        "is uninitialized or destroyed: assign it a value, or run its initializer, first",
    .copy = ro_tensor_clone,
    .suffixes = {""},
    .num_saved = 1,
    .save = save_value,
};

RO_INLINE ro_status find_variable(const ro_tensor *handle, ro_dtype dtype, ro_resource **variable) {
    RO_TRY(ro_resource_in(handle, &ro_variable_kind, variable));

    if (dtype != (*variable)->dtype && dtype != RO_NO_DTYPE)
        return ro_invalid("the variable holds %s, not %s", ro_dtype_name((*variable)->dtype),
                          ro_dtype_name(dtype));
    return RO_OK;
}

ro_status ro_variables_begin(ro_access *access, ro_tensor *const *handles, int32_t count,
                             ro_dtype dtype, int32_t mode) {
    ro_resource *variable;

    for (int32_t i = 0; i < count; i++)
        RO_TRY(find_variable(handles[i], dtype, &variable));
    return ro_begin(access, handles, count, &ro_variable_kind, mode, NULL);
}

__attribute__((noinline)) static ro_status begin_in_full(ro_access *access, const ro_tensor *handle,
                                                         int32_t mode) {
    RO_TRY(ro_begin(access, (ro_tensor *const *)&handle, 1, &ro_variable_kind,
                    mode | RO_MAY_BE_EMPTY, NULL));
    if (mode & RO_MAY_BE_EMPTY || ro_read(access, 0))
        return RO_OK;

    ro_status code = mode & RO_WRITES ? RO_NOT_FOUND : RO_FAILED_PRECONDITION;
    return ro_end(access, ro_refuse_cleared(access->resources[0], code));
}

ro_status ro_variable_begin(ro_access *access, const ro_tensor *handle, ro_dtype dtype,
                            int32_t mode) {
    ro_access_init(access, 1, mode);
    RO_TRY(find_variable(handle, dtype, &access->few[0]));

    access->is_plain = !(mode & RO_UNDOES) && ro_lock_if_plain(access->few[0]);
    return access->is_plain ? RO_OK : begin_in_full(access, handle, mode);
}

bool ro_variable_try_begin(ro_access *access, const ro_tensor *handle, ro_dtype dtype,
                           int32_t mode) {
    ro_access_init(access, 1, mode);
    access->is_plain =
        find_variable(handle, dtype, &access->few[0]) == RO_OK && ro_lock_if_plain(access->few[0]);
    return access->is_plain;
}

/* ---- Whole accesses, each with the plain case inlined --------------------------------------- */

RO_INLINE const ro_tensor *value_in(const ro_access *access) {
    return access->is_plain ? access->few[0]->value : ro_read(access, 0);
}

RO_INLINE ro_status end(ro_access *access, ro_status status) {
    if (!access->is_plain)
        return ro_end(access, status);

    ro_unlock(&access->few[0]->mutex);
    return status;
}

/* Whether writing over the value costs neither a copy nor an undo record. */
RO_INLINE bool can_overwrite(const ro_access *access, const ro_tensor *current) {
    return access->depth == 0 && ro_tensor_is_writable(current);
}

static ro_status wrong_shape(const ro_tensor *current, const ro_tensor *value,
                             const char *relation) {
    return ro_invalid("value must %s the variable's shape %s, but its shape is %s", relation,
                      ro_shape_text(current->shape), ro_shape_text(value->shape));
}

ro_status ro_variable_shape(const ro_tensor *handle, ro_dims *shape) {
    ro_access access;
    RO_TRY(ro_variable_begin(&access, handle, RO_NO_DTYPE, RO_READS_SHAPES | RO_MAY_BE_EMPTY));

    const ro_tensor *current = value_in(&access);
    ro_dims_set(shape, current ? current->shape : RO_ANY_SHAPE);
    return end(&access, RO_OK);
}

__attribute__((flatten)) ro_status ro_variable_snapshot(const ro_tensor *handle, ro_dtype dtype,
                                                        ro_tensor **value) {
    ro_access access;
    RO_TRY(ro_variable_begin(&access, handle, dtype, RO_READS));

    const ro_tensor *current = value_in(&access);
    ro_count_read(current);
    *value = ro_tensor_view(current, current->shape);
    return end(&access, *value ? RO_OK : ro_failure());
}

__attribute__((flatten)) ro_status ro_variable_store(const ro_tensor *handle,
                                                     const ro_tensor *value, bool validate_shape,
                                                     int32_t threads) {
    ro_access access;
    RO_TRY(ro_variable_begin(&access, handle, value->dtype, RO_WRITES | RO_MAY_BE_EMPTY));

    const ro_tensor *current = value_in(&access);
    bool same_shape = current && ro_shape_equal(current->shape, value->shape);

    if (validate_shape && current && !same_shape)
        return end(&access, wrong_shape(current, value, "have"));

    if (same_shape && ro_dtype_in(value->dtype, RO_PLAIN) &&
        ro_tensor_bytes(value) <= COPY_UP_TO_BYTES && can_overwrite(&access, current)) {
        memcpy(current->data, value->data, ro_tensor_bytes(value));
        return end(&access, RO_OK);
    }

    ro_tensor *swapped = ro_ref(value);
    ro_status status = end(&access, ro_assign(&access, 0, &swapped, threads));
    ro_unref(swapped);
    return status;
}

static ro_status combine(ro_access *access, ro_loop *loop, const ro_tensor *value, bool broadcast,
                         int32_t threads) {
    const ro_tensor *old = value_in(access);

    if (!ro_shape_equal(value->shape, old->shape)) {
        if (!broadcast || !ro_shape_broadcasts_to(value->shape, old->shape))
            return wrong_shape(old, value, broadcast ? "broadcast to" : "have");
    } else if (ro_tensor_bytes(old) <= COPY_UP_TO_BYTES && can_overwrite(access, old)) {
        /* For a counter, finding out how to walk it would cost more than the update. */
        int64_t step = ro_sizeof(old->dtype);
        loop((char *[]){old->data, old->data, value->data}, (const int64_t[]){step, step, step},
             old->size);
        return RO_OK;
    }

    /* A stored value stays where it is. */
    bool is_stored = access->resources[0]->attachment != NULL;
    if (is_stored && !(old = ro_edit(access, 0, NULL, threads)))
        return ro_failure();

    if (is_stored || can_overwrite(access, old)) {
        ro_map(loop, (const ro_tensor *[]){old, old, value}, 3, threads);
        return RO_OK;
    }

    /* Writing the result straight into a new buffer saves the pass that copies the old one. */
    ro_tensor *result = ro_tensor_alloc(old->dtype, old->shape);
    if (!result)
        return ro_failure();

    ro_map(loop, (const ro_tensor *[]){result, old, value}, 3, threads);
    ro_status status = ro_assign(access, 0, &result, threads);
    ro_unref(result); /* It holds no resource. */
    return status;
}

__attribute__((flatten)) ro_status ro_variable_combine(const ro_tensor *handle, ro_update update,
                                                       const ro_tensor *value, bool broadcast,
                                                       int32_t threads) {
    ro_access access;
    ro_loop *loop;

    RO_TRY(ro_update_loop(update, value, &loop));
    RO_TRY(ro_variable_begin(&access, handle, value->dtype, RO_WRITES));
    return end(&access, combine(&access, loop, value, broadcast, threads));
}
