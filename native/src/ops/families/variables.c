/* Ops on whole variables. */
#include "core/derived.h"
#include "ops/gradient.h"
#include "ops/handles.h"
#include "state/variable.h"

static ro_status handle_rule(ro_run *run) {
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, ro_attr_dtype(run, "dtype"), ro_attr_shape(run, "shape"));
}

static ro_status var_handle(ro_run *run) {
    ro_dtype dtype = ro_attr_dtype(run, "dtype");
    return ro_output_take(run, 0, ro_named_handle(run, &ro_variable_kind, dtype, NULL));
}

static ro_status read_rule(ro_run *run) {
    RO_TRY(ro_expect_element_dtype(run, ro_output_dtype(run, 0)));
    return ro_output(run, 0, ro_element_shape(run, 0));
}

static ro_status read_variable(ro_run *run) {
    ro_access access;

    RO_TRY(ro_variable_begin(&access, run->in[0], ro_output_dtype(run, 0), RO_READS));
    ro_count_read(ro_read(&access, 0));
    return ro_end(&access, ro_output_same(run, 0, ro_read(&access, 0)));
}

static ro_status assign_rule(ro_run *run) {
    RO_TRY(ro_expect_element_dtype(run, run->in[1]->dtype));
    return ro_attr_bool(run, "validate_shape") ? ro_expect_shape(run, 1, ro_element_shape(run, 0))
                                               : RO_OK;
}

static ro_status assign(ro_run *run) {
    return ro_variable_store(run->in[0], run->in[1], ro_attr_bool(run, "validate_shape"),
                             run->threads);
}

/* TensorFlow's two updates take no other shape than the variable's. Ours broadcast. */
static bool broadcasts(const ro_run *run) {
    return run->op->spec.flags & RO_OP_OWN;
}

static ro_status update_rule(ro_run *run) {
    RO_TRY(ro_expect_element_dtype(run, run->in[1]->dtype));
    return broadcasts(run) ? RO_OK : ro_expect_shape(run, 1, ro_element_shape(run, 0));
}

static ro_status update(ro_run *run) {
    return ro_variable_combine(run->in[0], run->op->spec.variant, run->in[1], broadcasts(run),
                               run->threads);
}

static ro_status is_initialized(ro_run *run) {
    ro_dims shape;
    RO_TRY(ro_shape_behind(run->in[0], &shape));

    *(uint8_t *)run->out[0]->data = shape.rank != RO_UNKNOWN;
    return RO_OK;
}

static ro_status variable_shape_rule(ro_run *run) {
    return ro_output(run, 0, RO_VECTOR(ro_element_shape(run, 0).rank));
}

static ro_status variable_shape(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_shape_behind(run->in[0], &shape));
    if (shape.rank == RO_UNKNOWN)
        return ro_refuse_cleared(ro_tensor_unwrap(run->in[0]), RO_FAILED_PRECONDITION);

    RO_TRY(ro_output(run, 0, RO_VECTOR(shape.rank)));
    for (int32_t i = 0; i < shape.rank; i++)
        RO_TRY(ro_store_int(run->out[0]->dtype, run->out[0]->data, i, shape.dims[i]));
    return RO_OK;
}

static ro_status destroy(ro_run *run) {
    bool had_value;
    RO_TRY(ro_clear(run->in[0], &had_value));

    if (!had_value && !ro_attr_bool(run, "ignore_lookup_error"))
        return ro_fail(RO_NOT_FOUND, "the resource is uninitialized or already destroyed");
    return RO_OK;
}

static ro_status count_one(ro_run *run, ro_access *access) {
    const ro_tensor *value = ro_read(access, 0);
    ro_tensor *before = run->out[0];
    int64_t limit = ro_attr_int(run, "limit");

    if (value->shape.rank != 0)
        return ro_invalid("the variable must be a scalar, but its shape is %s",
                          ro_shape_text(value->shape));

    int64_t count = ro_int_at(value, 0);
    if (count >= limit)
        return ro_fail(RO_OUT_OF_RANGE, "the count has reached its limit of %" PRId64, limit);
    RO_TRY(ro_store_int(before->dtype, before->data, 0, count));

    ro_tensor *after = ro_edit(access, 0, NULL, 1);
    return after ? ro_store_int(after->dtype, after->data, 0, count + 1) : ro_failure();
}

static ro_status count_up_to(ro_run *run) {
    ro_access access;

    RO_TRY(ro_variables_begin(&access, run->in, 1, run->out[0]->dtype, RO_WRITES));
    return ro_end(&access, count_one(run, &access));
}

static void lower_update(ro_backward *g, ro_tensor **outputs) {
    const char *op_name = g->forward.op->spec.variant == RO_UPDATE_MUL ? "Mul" : "Div";
    ro_tensor *old = ro_emit_read(g, g->x[0], g->x[1]->dtype);
    ro_tensor *value = ro_emit(g, "BroadcastTo", g->x[1], ro_emit(g, "Shape", old));

    (void)outputs;
    ro_emit_all(g, "AssignVariableOp", NULL, g->x[0], ro_emit(g, op_name, old, value));
}

#define UPDATE_OP(how, extra_flags)                                                                \
    .inputs = "resource: resource; value: dtype", .attrs = "dtype: type",                          \
    .flags = RO_OP_WRITES | RO_OP_KERNEL_SHAPES | (extra_flags), .shape = update_rule,             \
    .kernel = update, .variant = (how)

const ro_op_spec ro_variable_ops[] = {
    {
        .name = "VarHandleOp",
        .summary = "Gives a handle to the variable of a shared name, or to a new, unnamed one.",
        .outputs = "resource: resource",
        .attrs = "container: string = ''; shared_name: string = ''; debug_name: string = ''; "
                 "dtype: type; shape: shape; allowed_devices: list(string) = []",
        .flags = RO_OP_FINDS_RESOURCE | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = handle_rule,
        .kernel = var_handle,
    },
    {
        .name = "ReadVariableOp",
        .summary = "Gives a snapshot of a variable's value.",
        .inputs = "resource: resource",
        .outputs = "value: dtype",
        .attrs = "dtype: type",
        .flags = RO_OP_READS_VARIABLE | RO_OP_KERNEL_SHAPES | RO_OP_TAKES_SPARSE | RO_OP_STRINGS,
        .shape = read_rule,
        .kernel = read_variable,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "DisableCopyOnRead",
        .summary = "Does nothing, since reading a variable never copies it.",
        .inputs = "resource: resource",
    },
    {
        .name = "AssignVariableOp",
        .summary = "Replaces a variable's value, and initializes the variable if need be.",
        .inputs = "resource: resource; value: dtype",
        .attrs = "dtype: type; validate_shape: bool = false",
        .flags = RO_OP_WRITES | RO_OP_UPDATES_VARIABLE | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = assign_rule,
        .kernel = assign,
        .variant = RO_UPDATE_ASSIGN,
    },
    {
        .name = "AssignAddVariableOp",
        .summary = "Adds a value of the same shape to a variable.",
        UPDATE_OP(RO_UPDATE_ADD, RO_OP_UPDATES_VARIABLE),
    },
    {
        .name = "AssignSubVariableOp",
        .summary = "Subtracts a value of the same shape from a variable.",
        UPDATE_OP(RO_UPDATE_SUB, RO_OP_UPDATES_VARIABLE),
    },
    {
        .name = "AssignMulVariableOp",
        .summary = "Multiplies a variable by a value, which is broadcast.",
        UPDATE_OP(RO_UPDATE_MUL, RO_OP_OWN),
        .lower = lower_update,
    },
    {
        .name = "AssignDivVariableOp",
        .summary = "Divides a variable by a value, which is broadcast. Integers truncate.",
        UPDATE_OP(RO_UPDATE_DIV, RO_OP_OWN),
        .lower = lower_update,
    },
    {
        .name = "VarIsInitializedOp",
        .summary = "Tells whether a variable has a value.",
        .inputs = "resource: resource",
        .outputs = "is_initialized: bool",
        .shape = ro_scalar_rule,
        .kernel = is_initialized,
    },
    {
        .name = "VariableShape",
        .summary = "Gives the shape of a variable's value.",
        .inputs = "input: resource",
        .outputs = "output: out_type",
        .attrs = "out_type: {int32, int64} = DT_INT32",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = variable_shape_rule,
        .kernel = variable_shape,
    },
    {
        .name = "DestroyResourceOp",
        .summary = "Frees a variable's value. Its handles stay valid, and an assign revives it.",
        .inputs = "resource: resource",
        .attrs = "ignore_lookup_error: bool = true",
        .flags = RO_OP_WRITES,
        .kernel = destroy,
    },
    {
        .name = "ResourceCountUpTo",
        .summary = "Adds one to a scalar variable that is below a limit, and gives its old value.",
        .inputs = "resource: resource",
        .outputs = "output: T",
        .attrs = "limit: int; T: {int32, int64}",
        .flags = RO_OP_WRITES,
        .shape = ro_scalar_rule,
        .kernel = count_up_to,
    },
    {0},
};
