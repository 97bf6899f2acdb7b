/* Ops that stop a run when a value is not as it should be. */
#include <math.h>

#include "ops/gradient.h"

static void append_element(const ro_tensor *tensor, int64_t index) {
    ro_dtype dtype = tensor->dtype;

    if (dtype == RO_STRING) {
        const ro_string *string = ((ro_string **)tensor->data)[index];
        ro_error_append("%s", string ? string->text : "");
    } else if (ro_dtype_in(dtype, RO_OBJECTS)) {
        ro_error_append("<%s>", ro_dtype_name(dtype));
    } else if (ro_dtype_in(dtype, RO_FLOATS)) {
        ro_error_append("%.*g", dtype == RO_FLOAT64 ? 16 : 7,
                        ro_load_float(dtype, tensor->data, index));
    } else if (dtype == RO_UINT64) {
        ro_error_append("%" PRIu64, ((const uint64_t *)tensor->data)[index]);
    } else {
        ro_error_append("%" PRId64, ro_load_int(dtype, tensor->data, index));
    }
}

static ro_status assert_true(ro_run *run) {
    enum { MOST_SHOWN = 1000 }; /* More than a message has room for. */

    RO_TRY(ro_expect_rank(run, 0, 0));
    if (*(const uint8_t *)run->in[0]->data)
        return RO_OK;

    int64_t limit = ro_attr_int(run, "summarize");
    limit = limit < 0 ? MOST_SHOWN : ro_min(limit, MOST_SHOWN);
    ro_error_format(RO_INVALID_ARGUMENT, "assertion failed:");

    for (int32_t input = 1; input < run->num_inputs; input++) {
        const ro_tensor *data = run->in[input];
        int64_t shown = data->shape.rank == 0 ? 1 : ro_min(data->size, limit);

        ro_error_append(" [");
        for (int64_t i = 0; i < shown; i++) {
            ro_error_append("%s", i > 0 ? " " : "");
            append_element(data, i);
        }
        ro_error_append("%s]", shown < data->size ? "..." : "");
    }
    return RO_INVALID_ARGUMENT;
}

/* The common case, in a loop that vectorises. */
static bool floats_are_finite(const float *values, int64_t count) {
    int32_t finite = 1;

    for (int64_t i = 0; i < count; i++)
        finite &= fabsf(values[i]) < INFINITY;
    return finite;
}

static ro_status check_numerics(ro_run *run) {
    const ro_tensor *tensor = run->in[0];
    bool has_nan = false, has_inf = false;

    if (tensor->dtype == RO_FLOAT32 && floats_are_finite(tensor->data, tensor->size))
        return RO_OK;

    for (int64_t i = 0; i < tensor->size; i++) {
        double value = ro_load_float(tensor->dtype, tensor->data, i);
        has_nan |= isnan(value) != 0;
        has_inf |= isinf(value) != 0;
    }

    if (!has_nan && !has_inf)
        return RO_OK;
    return ro_invalid("%s: the tensor has %s%s%s values", ro_attr_string(run, "message"),
                      has_inf ? "Inf" : "", has_inf && has_nan ? " and " : "",
                      has_nan ? "NaN" : "");
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void check_numerics_gradient(ro_backward *g) {
    const ro_setting *settings =
        RO_WITH({"message", ro_emit_text(g, "the gradient is not finite")});
    g->dx[0] = ro_emit_with(g, "CheckNumerics", settings, g->dy[0]);
}

const ro_op_spec ro_check_ops[] = {
    {
        .name = "Assert",
        .summary = "Fails unless the condition holds, and shows the first elements of the data.",
        .inputs = "condition: bool; data: T",
        .attrs = "T: list(type) >= 1; summarize: int = 3",
        .flags = RO_OP_STATEFUL | RO_OP_OBJECTS,
        .kernel = assert_true,
    },
    {
        .name = "CheckNumerics",
        .summary = "Gives its input, but fails if that holds a NaN or an infinity.",
        .inputs = "tensor: T",
        .outputs = "output: T",
        .attrs = "T: {bfloat16, half, float, double}; message: string",
        .flags = RO_OP_STATEFUL,
        .shape = ro_identity_rule,
        .kernel = check_numerics,
        .gradient = check_numerics_gradient,
    },
    {0},
};
