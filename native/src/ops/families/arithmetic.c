/* Elementwise ops on several numbers. Integers wrap around. */
#include "kernels/arithmetic.h"
#include "core/pool.h"
#include "kernels/text.h"
#include "kernels/walk.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"
#include "state/tensor_list.h"

static ro_status check_exponent(const ro_tensor *exponent) {
    for (int64_t i = 0; i < exponent->size; i++) {
        if (ro_int_at(exponent, i) < 0)
            return ro_invalid(
                "y must not be negative in a power of integers, but it holds %" PRId64,
                ro_int_at(exponent, i));
    }
    return RO_OK;
}

static ro_status add(ro_run *run) {
    if (run->in[0]->dtype == RO_STRING)
        return ro_add_strings(run->out[0], run->in[0], run->in[1]);
    return ro_elementwise_kernel(run);
}

static ro_status clip_rule(ro_run *run) {
    for (int32_t bound = 1; bound <= 2; bound++) {
        ro_shape shape = run->in[bound]->shape;

        if (shape.rank != 0 && !ro_shape_compatible(shape, run->in[0]->shape))
            return ro_invalid("%s must be a scalar or have t's shape %s, but its shape is %s",
                              ro_input_name(run, bound), ro_shape_text(run->in[0]->shape),
                              ro_shape_text(shape));
    }
    return ro_same_shape_rule(run);
}

static ro_status add_n_rule(ro_run *run) {
    ro_dims dims;

    ro_dims_set(&dims, run->in[0]->shape);
    for (int32_t i = 1; i < run->num_inputs; i++) {
        if (!ro_dims_merge(&dims, run->in[i]->shape))
            return ro_invalid("inputs must all have the shape %s, but that of inputs[%d] is %s",
                              ro_shape_text(ro_shape_of(&dims)), i,
                              ro_shape_text(run->in[i]->shape));
    }
    if (run->num_inputs == 1)
        return ro_identity_rule(run);
    if (run->in[0]->dtype == RO_VARIANT)
        return ro_output_view(run, 0, run->in[0], run->in[0]->shape);
    return ro_output_in_place(run, 0, ro_shape_of(&dims));
}

/* Sums grow in a buffer that stays in the cache, so any of the inputs can be the output. */
static void add_n_range(void *argument, int64_t begin, int64_t end) {
    const ro_run *run = argument;
    const int64_t size = ro_sizeof(run->out[0]->dtype), block = RO_PACK_BYTES / size;
    ro_loop *loop = ro_loop_for(&ro_add_loops, run->out[0]->dtype);
    ro_pack partial;

    for (int64_t first = begin; first < end; first += block) {
        char *sum = (char *)run->in[0]->data + first * size;
        char *out = (char *)run->out[0]->data + first * size;

        for (int32_t i = 1; i < run->num_inputs; i++) {
            char *next = i == run->num_inputs - 1 ? out : partial.bytes;
            loop((char *[]){next, sum, (char *)run->in[i]->data + first * size},
                 (int64_t[]){size, size, size}, ro_min(block, end - first));
            sum = next;
        }
    }
}

static ro_status add_lists(ro_run *run) {
    for (int32_t i = 1; i < run->num_inputs; i++)
        RO_TRY(ro_output_take(run, 0, ro_nested_sum(run->out[0], run->in[i])));
    return RO_OK;
}

static ro_status add_n(ro_run *run) {
    const ro_tensor *sum = run->out[0];

    if (sum->dtype == RO_VARIANT)
        return add_lists(run);
    if (run->num_inputs > 1)
        ro_parallel_for(run->threads, sum->size, ro_grain(ro_sizeof(sum->dtype)), add_n_range, run);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void add_gradient(ro_backward *g) {
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        g->dx[i] = g->dy[0];
}

static void sub_gradient(ro_backward *g) {
    g->dx[0] = g->dy[0];
    if (g->wants[1])
        g->dx[1] = ro_emit(g, "Neg", g->dy[0]);
}

static void mul_gradient(ro_backward *g) {
    const char *times = g->forward.op->spec.name;

    if (g->wants[0])
        g->dx[0] = ro_emit(g, times, g->dy[0], g->x[1]);
    if (g->wants[1])
        g->dx[1] = ro_emit(g, times, g->x[0], g->dy[0]);
}

static void div_gradient(ro_backward *g) {
    const char *over = g->forward.op->spec.name;

    if (g->wants[0])
        g->dx[0] = ro_emit(g, over, g->dy[0], g->x[1]);
    if (g->wants[1])
        g->dx[1] =
            ro_emit(g, "Mul", g->dy[0], ro_emit(g, over, g->y[0], ro_emit(g, "Neg", g->x[1])));
}

static void remainder_gradient(ro_backward *g, const char *quotient) {
    g->dx[0] = g->dy[0];
    if (g->wants[1])
        g->dx[1] =
            ro_emit(g, "Mul", g->dy[0], ro_emit(g, "Neg", ro_emit(g, quotient, g->x[0], g->x[1])));
}

static void truncate_mod_gradient(ro_backward *g) {
    remainder_gradient(g, "TruncateDiv");
}

static void floor_mod_gradient(ro_backward *g) {
    remainder_gradient(g, "FloorDiv");
}

static void pow_gradient(ro_backward *g) {
    ro_tensor *x = g->x[0], *y = g->x[1], *one = ro_emit_number(g, x, 1);

    if (g->wants[0]) {
        ro_tensor *lower = ro_emit(g, "Pow", x, ro_emit(g, "Sub", y, one));
        g->dx[0] = ro_emit(g, "Mul", ro_emit(g, "Mul", g->dy[0], y), lower);
    }
    if (g->wants[1]) {
        /* The logarithm counts as 0 where there is none. */
        ro_tensor *is_positive = ro_emit(g, "Greater", x, ro_emit_number(g, x, 0));
        ro_tensor *logarithm = ro_emit(g, "Log", ro_emit(g, "SelectV2", is_positive, x, one));

        g->dx[1] = ro_emit(g, "Mul", ro_emit(g, "Mul", g->dy[0], g->y[0]), logarithm);
    }
}

/* A tie goes to x. */
static void choice_gradient(ro_backward *g, const char *relation) {
    ro_tensor *takes_x = ro_emit(g, relation, g->x[0], g->x[1]);

    if (g->wants[0])
        g->dx[0] = ro_emit_where(g, takes_x, g->dy[0]);
    if (g->wants[1])
        g->dx[1] = ro_emit_unless(g, takes_x, g->dy[0]);
}

static void maximum_gradient(ro_backward *g) {
    choice_gradient(g, "GreaterEqual");
}

static void minimum_gradient(ro_backward *g) {
    choice_gradient(g, "LessEqual");
}

static void squared_difference_gradient(ro_backward *g) {
    ro_tensor *difference = ro_emit(g, "Sub", g->x[0], g->x[1]);

    g->dx[0] = ro_emit(g, "Mul", ro_emit_scaled(g, g->dy[0], 2), difference);
    if (g->wants[1])
        g->dx[1] = ro_emit(g, "Neg", g->dx[0]);
}

/* That of Maximum(Minimum(t, most), least). */
static void clip_gradient(ro_backward *g) {
    ro_tensor *t = g->x[0], *least = g->x[1], *most = g->x[2];
    ro_tensor *clears_least = ro_emit(g, "GreaterEqual", ro_emit(g, "Minimum", t, most), least);
    ro_tensor *clears_most = ro_emit(g, "LessEqual", t, most);
    ro_tensor *passed = ro_emit_where(g, clears_least, g->dy[0]);

    if (g->wants[0])
        g->dx[0] = ro_emit_where(g, clears_most, passed);
    if (g->wants[1])
        g->dx[1] = ro_emit_unless(g, clears_least, g->dy[0]);
    if (g->wants[2])
        g->dx[2] = ro_emit_unless(g, clears_most, passed);
}

const ro_op_spec ro_arithmetic_ops[] = {
    {
        .name = "Add",
        .summary = "Adds x and y, like AddV2, or joins strings.",
        .inputs = "x: T; y: T",
        .outputs = "z: T",
        .attrs = "T: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, string}",
        .shape = ro_broadcast_rule,
        .kernel = add,
        RO_ELEMENTWISE_DETAILS(.loops = &ro_add_loops),
        .gradient = add_gradient,
    },
    {
        .name = "AddV2",
        .summary = "Adds x and y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_add_loops),
        .gradient = add_gradient,
    },
    {
        .name = "Sub",
        .summary = "Subtracts y from x.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_sub_loops),
        .gradient = sub_gradient,
    },
    {
        .name = "Mul",
        .summary = "Multiplies x by y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_mul_loops),
        .gradient = mul_gradient,
    },
    {
        .name = "MulNoNan",
        .summary = "Multiplies x by y, and gives 0 wherever y is 0.",
        .attrs = RO_T_FLOAT,
        RO_BINARY_OP(.loops = &ro_mul_no_nan_loops),
        .gradient = mul_gradient,
    },
    {
        .name = "Div",
        .summary = "Divides x by y. A quotient of integers is rounded toward zero.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_div_loops, .check = ro_check_divisor),
        .gradient = div_gradient,
    },
    {
        .name = "RealDiv",
        .summary = "Divides x by y, like Div.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_div_loops, .check = ro_check_divisor),
        .gradient = div_gradient,
    },
    {
        .name = "DivNoNan",
        .summary = "Divides x by y, and gives 0 wherever y is 0.",
        .attrs = "T: {half, float, bfloat16, double}",
        RO_BINARY_OP(.loops = &ro_div_no_nan_loops),
        .gradient = div_gradient,
    },
    {
        .name = "TruncateDiv",
        .summary = "Divides x by y and rounds toward zero.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_truncate_div_loops, .check = ro_check_divisor),
        .gradient = ro_no_gradient,
    },
    {
        .name = "FloorDiv",
        .summary = "Divides x by y and rounds down.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_floor_div_loops, .check = ro_check_divisor),
        .gradient = ro_no_gradient,
    },
    {
        .name = "TruncateMod",
        .summary = "Gives the remainder of TruncateDiv, which has the sign of x.",
        .attrs = "T: {int32, int64, bfloat16, half, float, double}",
        RO_BINARY_OP(.loops = &ro_truncate_mod_loops, .check = ro_check_divisor),
        .gradient = truncate_mod_gradient,
    },
    {
        .name = "Mod",
        .summary = "Gives the remainder that has the sign of x, like TruncateMod.",
        .attrs = "T: {int32, int64, half, bfloat16, float, double}",
        RO_BINARY_OP(.loops = &ro_truncate_mod_loops, .check = ro_check_divisor),
        .gradient = truncate_mod_gradient,
    },
    {
        .name = "FloorMod",
        .summary = "Gives the remainder of FloorDiv, which has the sign of y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_floor_mod_loops, .check = ro_check_divisor),
        .gradient = floor_mod_gradient,
    },
    {
        .name = "Pow",
        .summary = "Raises x to the power y.",
        .attrs = "T: {bfloat16, float, half, double, int8, int16, int32, int64}",
        RO_BINARY_OP(.loops = &ro_pow_loops, .check = check_exponent),
        .gradient = pow_gradient,
    },
    {
        .name = "Maximum",
        .summary = "Gives the greater of x and y, or NaN if either is NaN.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_max_loops),
        .gradient = maximum_gradient,
    },
    {
        .name = "Minimum",
        .summary = "Gives the lesser of x and y, or NaN if either is NaN.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_min_loops),
        .gradient = minimum_gradient,
    },
    {
        .name = "SquaredDifference",
        .summary = "Squares x - y.",
        .attrs = "T: {bfloat16, half, float, double, int32, int64}",
        RO_BINARY_OP(.loops = &ro_squared_difference_loops),
        .gradient = squared_difference_gradient,
    },
    {
        .name = "ClipByValue",
        .summary = "Limits t to a range. Each bound is a scalar or has the shape of t.",
        .inputs = "t: T; clip_value_min: T; clip_value_max: T",
        .outputs = "output: T",
        .attrs = "T: numbertype",
        .shape = clip_rule,
        .kernel = ro_elementwise_kernel,
        RO_ELEMENTWISE_DETAILS(.loops = &ro_clip_loops, .whole_inputs = 1),
        .gradient = clip_gradient,
    },
    {
        .name = "AddN",
        .summary = "Adds tensors of one shape, or lists of one length, from first to last.",
        .inputs = "inputs: N * T",
        .outputs = "sum: T",
        .attrs = "N: int >= 1; T: {numbertype, variant}",
        .shape = add_n_rule,
        .kernel = add_n,
        .gradient = add_gradient,
    },
    {0},
};
