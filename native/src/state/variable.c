#include "state/variable.h"

#include <string.h>

#include "core/memory.h"
#include "kernels/arithmetic.h"
#include "kernels/walk.h"

/* Copying a value this small costs less than the allocation that sharing it would cause later. */
enum { COPY_UP_TO_BYTES = 1024 };

static void destroy_variable(void *object) {
    ro_variable *variable = object;

    ro_mutex_destroy(&variable->mutex);
    ro_unref(variable->value);
    ro_free(variable);
}

const ro_class ro_variable_class = {.name = "a variable", .destroy = destroy_variable};

ro_variable *ro_variable_create(ro_dtype dtype, const char *container, const char *shared_name) {
    size_t container_bytes = strlen(container) + 1, shared_bytes = strlen(shared_name) + 1;
    size_t name_bytes = *shared_name ? container_bytes + shared_bytes : 0;

    ro_variable *variable = ro_object_new(&ro_variable_class, sizeof *variable + name_bytes);
    if (!variable)
        return NULL;

    if (name_bytes > 0) {
        memcpy(variable->name, container, container_bytes);
        memcpy(variable->name + container_bytes, shared_name, shared_bytes);
    }
    variable->name_bytes = (int64_t)name_bytes;
    variable->dtype = dtype;
    ro_mutex_init(&variable->mutex, RO_RANK_RESOURCE);
    return variable;
}

ro_status ro_variable_from(const ro_tensor *handle, ro_variable **variable) {
    *variable = handle->dtype == RO_RESOURCE ? ro_tensor_unwrap(handle) : NULL;
    if (ro_is(*variable, &ro_variable_class))
        return RO_OK;

    if (*variable)
        return ro_invalid("expected the handle of a variable, but got that of %s",
                          (*variable)->object.type->name);
    return ro_invalid("expected the handle of a variable, but got a %s tensor of shape %s",
                      ro_dtype_name(handle->dtype), ro_shape_text(handle->shape));
}

static ro_status check_dtype(const ro_variable *variable, ro_dtype dtype) {
    if (dtype != variable->dtype && dtype != RO_NO_DTYPE)
        return ro_invalid("the variable holds %s, not %s", ro_dtype_name(variable->dtype),
                          ro_dtype_name(dtype));
    return RO_OK;
}

static ro_status uninitialized(const ro_variable *variable, ro_status code) {
    if (variable->name_bytes == 0)
        return ro_fail(code, "the variable is uninitialized or destroyed: assign it a value first");
    return ro_fail(code,
                   "the variable '%s' is uninitialized or destroyed: assign it a value, or run "
                   "its initializer, first",
                   variable->name + strlen(variable->name) + 1);
}

static ro_status wrong_shape(const ro_variable *variable, const ro_tensor *value,
                             const char *relation) {
    return ro_invalid("value must %s the variable's shape %s, but its shape is %s", relation,
                      ro_shape_text(variable->value->shape), ro_shape_text(value->shape));
}

__attribute__((flatten)) ro_status ro_variable_open(const ro_tensor *handle, ro_dtype dtype,
                                                    ro_variable **variable) {
    RO_TRY(ro_variable_from(handle, variable));
    RO_TRY(check_dtype(*variable, dtype));

    ro_lock(&(*variable)->mutex);
    if ((*variable)->value)
        return RO_OK;

    ro_variable_close(*variable);
    return uninitialized(*variable, RO_FAILED_PRECONDITION);
}

ro_status ro_variable_open_to_update(const ro_tensor *handle, ro_dtype dtype,
                                     ro_variable **variable) {
    ro_status status = ro_variable_open(handle, dtype, variable);
    return status == RO_FAILED_PRECONDITION ? uninitialized(*variable, RO_NOT_FOUND) : status;
}

/* The variable that comes next in the order of locking, or NULL after the last. */
static ro_variable *next_to_lock(ro_variable *const *variables, int32_t count,
                                 const ro_variable *previous) {
    ro_variable *next = NULL;

    for (int32_t i = 0; i < count; i++) {
        uint64_t serial = variables[i]->mutex.serial;
        if ((!previous || serial > previous->mutex.serial) &&
            (!next || serial < next->mutex.serial))
            next = variables[i];
    }
    return next;
}

ro_status ro_variables_open(ro_tensor *const *handles, int32_t count, ro_dtype dtype,
                            ro_variable **variables) {
    for (int32_t i = 0; i < count; i++) {
        RO_TRY(ro_variable_from(handles[i], &variables[i]));
        RO_TRY(check_dtype(variables[i], dtype));
    }

    for (ro_variable *next = NULL; (next = next_to_lock(variables, count, next));)
        ro_lock(&next->mutex);

    for (int32_t i = 0; i < count; i++) {
        if (!variables[i]->value) {
            ro_variables_close(variables, count);
            return uninitialized(variables[i], RO_FAILED_PRECONDITION);
        }
    }
    return RO_OK;
}

void ro_variables_close(ro_variable *const *variables, int32_t count) {
    for (ro_variable *next = NULL; (next = next_to_lock(variables, count, next));)
        ro_variable_close(next);
}

static void replace_value(ro_variable *variable, ro_tensor *value) {
    ro_unref(variable->value);
    variable->value = value;
}

ro_status ro_variable_make_writable(ro_variable *variable, int32_t threads) {
    if (ro_tensor_is_writable(variable->value))
        return RO_OK;

    ro_tensor *copy = ro_tensor_clone(variable->value, threads);
    if (!copy)
        return ro_failure();

    replace_value(variable, copy);
    return RO_OK;
}

ro_status ro_variable_snapshot(const ro_tensor *handle, ro_dtype dtype, ro_tensor **value) {
    ro_variable *variable;
    RO_TRY(ro_variable_open(handle, dtype, &variable));

    *value = ro_tensor_view(variable->value, variable->value->shape);
    ro_variable_close(variable);
    return *value ? RO_OK : ro_failure();
}

/* The old value goes to `*old`, because dropping it may drop another variable. */
static ro_status store_locked(ro_variable *variable, const ro_tensor *value, bool validate_shape,
                              int32_t threads, ro_tensor **old) {
    ro_tensor *current = variable->value;
    bool same_shape = current && ro_shape_equal(current->shape, value->shape);

    if (validate_shape && current && !same_shape)
        return wrong_shape(variable, value, "have");

    if (same_shape && ro_dtype_in(value->dtype, RO_PLAIN) &&
        ro_tensor_bytes(value) <= COPY_UP_TO_BYTES && ro_tensor_is_writable(current)) {
        memcpy(current->data, value->data, ro_tensor_bytes(value));
        return RO_OK;
    }

    ro_tensor *kept = ro_tensor_is_lent(value) ? ro_tensor_clone(value, threads) : ro_ref(value);
    if (!kept)
        return ro_failure();

    variable->value = kept;
    *old = current;
    return RO_OK;
}

ro_status ro_variable_store(const ro_tensor *handle, const ro_tensor *value, bool validate_shape,
                            int32_t threads) {
    ro_variable *variable;
    ro_tensor *old = NULL;
    RO_TRY(ro_variable_from(handle, &variable));
    RO_TRY(check_dtype(variable, value->dtype));

    ro_lock(&variable->mutex);
    ro_status status = store_locked(variable, value, validate_shape, threads, &old);
    ro_variable_close(variable);

    ro_unref(old);
    return status;
}

static ro_status combine_locked(ro_variable *variable, ro_loop *loop, const ro_tensor *value,
                                bool broadcast, int32_t threads) {
    ro_tensor *old = variable->value;

    if (!ro_shape_equal(value->shape, old->shape)) {
        if (!broadcast || !ro_shape_broadcasts_to(value->shape, old->shape))
            return wrong_shape(variable, value, broadcast ? "broadcast to" : "have");
    } else if (ro_tensor_bytes(old) <= COPY_UP_TO_BYTES && ro_tensor_is_writable(old)) {
        /* For a counter, finding out how to walk it would cost more than the update. */
        int64_t step = ro_sizeof(old->dtype);
        loop((char *[]){old->data, old->data, value->data}, (const int64_t[]){step, step, step},
             old->size);
        return RO_OK;
    }

    /* Writing the result straight into a new buffer saves the pass that copies the old one. */
    ro_tensor *result = ro_tensor_is_writable(old) ? old : ro_tensor_alloc(old->dtype, old->shape);
    if (!result)
        return ro_failure();

    ro_map(loop, (const ro_tensor *[]){result, old, value}, 3, threads);
    if (result != old)
        replace_value(variable, result);
    return RO_OK;
}

__attribute__((flatten)) ro_status ro_variable_combine(const ro_tensor *handle, ro_update update,
                                                       const ro_tensor *value, bool broadcast,
                                                       int32_t threads) {
    ro_variable *variable;
    ro_loop *loop;
    RO_TRY(ro_update_loop(update, value, &loop));
    RO_TRY(ro_variable_open_to_update(handle, value->dtype, &variable));

    ro_status status = combine_locked(variable, loop, value, broadcast, threads);
    ro_variable_close(variable);
    return status;
}

bool ro_variable_has_value(ro_variable *variable) {
    ro_lock(&variable->mutex);
    bool has_value = variable->value != NULL;
    ro_variable_close(variable);
    return has_value;
}

bool ro_variable_clear(ro_variable *variable) {
    ro_lock(&variable->mutex);
    ro_tensor *old = variable->value;
    variable->value = NULL;
    ro_variable_close(variable);

    bool had_value = old != NULL;
    ro_unref(old);
    return had_value;
}
