/* Elementwise functions of one number. */
#include "kernels/arithmetic.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"

/* ---- Gradients ------------------------------------------------------------------------------- */

static void times(ro_backward *g, ro_tensor *slope) {
    g->dx[0] = ro_emit(g, "Mul", g->dy[0], slope);
}

static void from_result(ro_backward *g, const char *derivative) {
    g->dx[0] = ro_emit(g, derivative, g->y[0], g->dy[0]);
}

static ro_tensor *bell_curve(ro_backward *g, double sign) {
    const double two_over_root_pi = 1.1283791670955126;
    ro_tensor *bell = ro_emit(g, "Exp", ro_emit(g, "Neg", ro_emit(g, "Square", g->x[0])));

    return ro_emit_scaled(g, bell, sign * two_over_root_pi);
}

static void neg_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "Neg", g->dy[0]);
}

static void abs_gradient(ro_backward *g) {
    times(g, ro_emit(g, "Sign", g->x[0]));
}

static void sign_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_zeros(g, g->x[0]);
}

static void square_gradient(ro_backward *g) {
    times(g, ro_emit_scaled(g, g->x[0], 2));
}

static void sqrt_gradient(ro_backward *g) {
    from_result(g, "SqrtGrad");
}

static void rsqrt_gradient(ro_backward *g) {
    from_result(g, "RsqrtGrad");
}

static void reciprocal_gradient(ro_backward *g) {
    from_result(g, "ReciprocalGrad");
}

static void exp_gradient(ro_backward *g) {
    times(g, g->y[0]);
}

static void expm1_gradient(ro_backward *g) {
    times(g, ro_emit(g, "Exp", g->x[0]));
}

static void log_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "RealDiv", g->dy[0], g->x[0]);
}

static void log1p_gradient(ro_backward *g) {
    ro_tensor *argument = ro_emit_plus(g, g->x[0], 1);
    g->dx[0] = ro_emit(g, "RealDiv", g->dy[0], argument);
}

static void sin_gradient(ro_backward *g) {
    times(g, ro_emit(g, "Cos", g->x[0]));
}

static void cos_gradient(ro_backward *g) {
    times(g, ro_emit(g, "Neg", ro_emit(g, "Sin", g->x[0])));
}

static void tanh_gradient(ro_backward *g) {
    from_result(g, "TanhGrad");
}

static void sigmoid_gradient(ro_backward *g) {
    from_result(g, "SigmoidGrad");
}

static void erf_gradient(ro_backward *g) {
    times(g, bell_curve(g, 1));
}

static void erfc_gradient(ro_backward *g) {
    times(g, bell_curve(g, -1));
}

const ro_op_spec ro_unary_ops[] = {
    {
        .name = "Neg",
        .summary = "Negates x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_neg_loops),
        .gradient = neg_gradient,
    },
    {
        .name = "Abs",
        .summary = "Gives the absolute value of x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_abs_loops),
        .gradient = abs_gradient,
    },
    {
        .name = "Sign",
        .summary = "Gives -1, 0 or 1 by the sign of x, and NaN for NaN.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_sign_loops),
        .gradient = sign_gradient,
    },
    {
        .name = "Square",
        .summary = "Squares x.",
        .attrs = "T: numbertype",
        RO_UNARY_OP(.loops = &ro_square_loops),
        .gradient = square_gradient,
    },
    {
        .name = "Sqrt",
        .summary = "Gives the square root of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sqrt_loops),
        .gradient = sqrt_gradient,
    },
    {
        .name = "Rsqrt",
        .summary = "Gives 1 over the square root of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_rsqrt_loops),
        .gradient = rsqrt_gradient,
    },
    {
        .name = "Reciprocal",
        .summary = "Gives 1 over x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_reciprocal_loops, .check = ro_check_divisor),
        .gradient = reciprocal_gradient,
    },
    {
        .name = "Inv",
        .summary = "Gives 1 over x, like Reciprocal.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_reciprocal_loops, .check = ro_check_divisor),
        .gradient = reciprocal_gradient,
    },
    {
        .name = "Floor",
        .summary = "Rounds x down.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_floor_loops),
        .gradient = ro_no_gradient,
    },
    {
        .name = "Ceil",
        .summary = "Rounds x up.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_ceil_loops),
        .gradient = ro_no_gradient,
    },
    {
        .name = "Round",
        .summary = "Rounds x to the nearest integer, and ties to the even one.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_round_loops),
        .gradient = ro_no_gradient,
    },
    {
        .name = "Rint",
        .summary = "Rounds x to the nearest integer, like Round.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_round_loops),
        .gradient = ro_no_gradient,
    },
    {
        .name = "Exp",
        .summary = "Raises e to the power x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_exp_loops),
        .gradient = exp_gradient,
    },
    {
        .name = "Expm1",
        .summary = "Gives exp(x) - 1, accurately near 0.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_expm1_loops),
        .gradient = expm1_gradient,
    },
    {
        .name = "Log",
        .summary = "Gives the natural logarithm of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_log_loops),
        .gradient = log_gradient,
    },
    {
        .name = "Log1p",
        .summary = "Gives log(1 + x), accurately near 0.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_log1p_loops),
        .gradient = log1p_gradient,
    },
    {
        .name = "Sin",
        .summary = "Gives the sine of x, in radians.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sin_loops),
        .gradient = sin_gradient,
    },
    {
        .name = "Cos",
        .summary = "Gives the cosine of x, in radians.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_cos_loops),
        .gradient = cos_gradient,
    },
    {
        .name = "Tanh",
        .summary = "Gives the hyperbolic tangent of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_tanh_loops),
        .gradient = tanh_gradient,
    },
    {
        .name = "Sigmoid",
        .summary = "Gives 1 / (1 + exp(-x)).",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sigmoid_loops),
        .gradient = sigmoid_gradient,
    },
    {
        .name = "Erf",
        .summary = "Gives the error function of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_erf_loops),
        .gradient = erf_gradient,
    },
    {
        .name = "Erfc",
        .summary = "Gives 1 - erf(x), accurately for large x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_erfc_loops),
        .gradient = erfc_gradient,
    },
    {0},
};
