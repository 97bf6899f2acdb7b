/*
 * Handles as ops give and take them. An old op's handle is a `Ref(string)` that holds the container
 * and the name, by which the context finds the resource.
 */
#ifndef RO_OPS_HANDLES_H
#define RO_OPS_HANDLES_H

#include "ops/gradient.h"
#include "state/access.h"

/* The shape rule of an op that gives a handle. */
ro_status ro_handle_rule(ro_run *run);

/*
 * The handle of the resource that an op's attrs container and shared_name name, or of a new one if
 * it has none. The other arguments are those of ro_resource_handle.
 */
ro_tensor *ro_named_handle(const ro_run *run, const ro_resource_kind *kind, ro_dtype dtype,
                           ro_tensor *initial);

/*
 * Gives that handle as the output, in the op's form, and takes over `initial`. A resource that
 * exists must have a value that `matches` it.
 */
ro_status ro_output_handle(ro_run *run, const ro_resource_kind *kind, ro_dtype dtype,
                           ro_tensor *initial,
                           bool (*matches)(const ro_tensor *value, const ro_tensor *initial));

/* As ro_variable_shape, and also for a kind that stands for a variable. */
ro_status ro_shape_behind(ro_tensor *handle, ro_dims *shape);

/* The handle of a new resource of a transient kind. It takes over the object, which may be NULL. */
ro_tensor *ro_transient_handle(const ro_resource_kind *kind, void *object);

/* Begins an access to the one in the first input, and gives its object for any use. */
ro_status ro_begin_transient(ro_access *access, const ro_run *run, const ro_resource_kind *kind,
                             void **object);

/* The `details` of an op whose first input is a handle in either form. */
typedef struct ro_handle_op {
    const ro_resource_kind *kind;
    ro_status (*run)(ro_run *run, ro_tensor *handle);
} ro_handle_op;

ro_status ro_run_on_handle(ro_run *run);

#define RO_HANDLE_OP(resource_kind, function, extra_flags)                                         \
    .flags = RO_OP_STATEFUL | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | (extra_flags),                 \
    .kernel = ro_run_on_handle, .gradient = ro_no_gradient, .details = &(const ro_handle_op) {     \
        &(resource_kind), function                                                                 \
    }

/* The specs of such an op in its old form, and in its present one, whose name ends in V2. */
#define RO_BOTH_FORMS(op_name, text, handle, other_inputs, ...)                                    \
    {.name = op_name,                                                                              \
     .summary = "The old form of " op_name "V2.",                                                  \
     .inputs = handle ": Ref(string)" other_inputs,                                                \
     __VA_ARGS__},                                                                                 \
    {                                                                                              \
        .name = op_name "V2", .summary = (text), .inputs = handle ": resource" other_inputs,       \
        __VA_ARGS__                                                                                \
    }

#endif
