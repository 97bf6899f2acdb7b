/*
 * A variable is the resource whose value is a tensor of the host's. A read shares that tensor's
 * buffer. An update writes in place while nobody else holds the buffer, and into a new one
 * otherwise.
 */
#ifndef RO_STATE_VARIABLE_H
#define RO_STATE_VARIABLE_H

#include "state/access.h"

extern const ro_resource_kind ro_variable_kind;

/* ro_begin for variables, which must hold `dtype`; RO_NO_DTYPE accepts any. */
ro_status ro_variables_begin(ro_access *access, ro_tensor *const *handles, int32_t count,
                             ro_dtype dtype, int32_t mode);

/* The same for one. To write to one that has no value is RO_NOT_FOUND, as in TensorFlow. */
ro_status ro_variable_begin(ro_access *access, const ro_tensor *handle, ro_dtype dtype,
                            int32_t mode);

/* The same for a caller that has another way. It gives false rather than wait, or fail. */
bool ro_variable_try_begin(ro_access *access, const ro_tensor *handle, ro_dtype dtype,
                           int32_t mode);

/* ---- Whole accesses ------------------------------------------------------------------------- */

/* The shape of the value, which is of unknown rank if there is none. */
ro_status ro_variable_shape(const ro_tensor *handle, ro_dims *shape);

/* A new tensor over the current value. */
ro_status ro_variable_snapshot(const ro_tensor *handle, ro_dtype dtype, ro_tensor **value);

ro_status ro_variable_store(const ro_tensor *handle, const ro_tensor *value, bool validate_shape,
                            int32_t threads);

/* Updates every element. Without `broadcast`, `value` must have the variable's shape. */
ro_status ro_variable_combine(const ro_tensor *handle, ro_update update, const ro_tensor *value,
                              bool broadcast, int32_t threads);

#endif
