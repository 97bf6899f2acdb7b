/*
 * A variable is a lock and a tensor. A read shares the tensor's buffer. An update writes in place
 * while nobody else holds that buffer, and into a new one otherwise.
 *
 * A kernel opens the variable, checks everything, makes it writable, writes, and closes it.
 */
#ifndef RO_STATE_VARIABLE_H
#define RO_STATE_VARIABLE_H

#include "core/lock.h"
#include "core/tensor.h"

typedef struct ro_variable {
    ro_object object;
    ro_mutex mutex;
    ro_tensor *value; /* NULL while uninitialized. The mutex guards it. */
    ro_dtype dtype;
    int64_t name_bytes;
    char name[]; /* The container, a NUL and the shared name; or nothing, if anonymous. */
} ro_variable;

extern const ro_class ro_variable_class;

/* An uninitialized variable that no context knows. With an empty name it is anonymous. */
ro_variable *ro_variable_create(ro_dtype dtype, const char *container, const char *shared_name);

/* The variable in a handle, borrowed. */
ro_status ro_variable_from(const ro_tensor *handle, ro_variable **variable);

/* Locks the variable in a handle. It must have a value of `dtype`; RO_NO_DTYPE accepts any. */
ro_status ro_variable_open(const ro_tensor *handle, ro_dtype dtype, ro_variable **variable);

/* The same, but a missing value is RO_NOT_FOUND, as it is to TensorFlow's updates. */
ro_status ro_variable_open_to_update(const ro_tensor *handle, ro_dtype dtype,
                                     ro_variable **variable);

static inline void ro_variable_close(ro_variable *variable) {
    ro_unlock(&variable->mutex);
}

/* The same for a few variables at once, without deadlock. One may come more than once. */
ro_status ro_variables_open(ro_tensor *const *handles, int32_t count, ro_dtype dtype,
                            ro_variable **variables);
void ro_variables_close(ro_variable *const *variables, int32_t count);

/* Gives an open variable a buffer that nobody else holds. Nothing observable changes. */
ro_status ro_variable_make_writable(ro_variable *variable, int32_t threads);

/* A new tensor over the current value. */
ro_status ro_variable_snapshot(const ro_tensor *handle, ro_dtype dtype, ro_tensor **value);

ro_status ro_variable_store(const ro_tensor *handle, const ro_tensor *value, bool validate_shape,
                            int32_t threads);

/* Updates every element. Without `broadcast`, `value` must have the variable's shape. */
ro_status ro_variable_combine(const ro_tensor *handle, ro_update update, const ro_tensor *value,
                              bool broadcast, int32_t threads);

bool ro_variable_has_value(ro_variable *variable);

/* Leaves the variable uninitialized, and tells whether it had a value. */
bool ro_variable_clear(ro_variable *variable);

#endif
