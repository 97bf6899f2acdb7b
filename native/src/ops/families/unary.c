/* Elementwise functions of one number. */
#include "kernels/arithmetic.h"
#include "ops/elementwise.h"

const ro_op_spec ro_unary_ops[] = {
    {
        .name = "Neg",
        .summary = "Negates x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_neg_loops),
    },
    {
        .name = "Abs",
        .summary = "Gives the absolute value of x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_abs_loops),
    },
    {
        .name = "Sign",
        .summary = "Gives -1, 0 or 1 by the sign of x, and NaN for NaN.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_sign_loops),
    },
    {
        .name = "Square",
        .summary = "Squares x.",
        .attrs = "T: numbertype",
        RO_UNARY_OP(.loops = &ro_square_loops),
    },
    {
        .name = "Sqrt",
        .summary = "Gives the square root of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sqrt_loops),
    },
    {
        .name = "Rsqrt",
        .summary = "Gives 1 over the square root of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_rsqrt_loops),
    },
    {
        .name = "Reciprocal",
        .summary = "Gives 1 over x.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_reciprocal_loops, .check = ro_check_divisor),
    },
    {
        .name = "Inv",
        .summary = "Gives 1 over x, like Reciprocal.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_reciprocal_loops, .check = ro_check_divisor),
    },
    {
        .name = "Floor",
        .summary = "Rounds x down.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_floor_loops),
    },
    {
        .name = "Ceil",
        .summary = "Rounds x up.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_ceil_loops),
    },
    {
        .name = "Round",
        .summary = "Rounds x to the nearest integer, and ties to the even one.",
        .attrs = RO_T_WITH_SIGN,
        RO_UNARY_OP(.loops = &ro_round_loops),
    },
    {
        .name = "Rint",
        .summary = "Rounds x to the nearest integer, like Round.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_round_loops),
    },
    {
        .name = "Exp",
        .summary = "Raises e to the power x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_exp_loops),
    },
    {
        .name = "Expm1",
        .summary = "Gives exp(x) - 1, accurately near 0.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_expm1_loops),
    },
    {
        .name = "Log",
        .summary = "Gives the natural logarithm of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_log_loops),
    },
    {
        .name = "Log1p",
        .summary = "Gives log(1 + x), accurately near 0.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_log1p_loops),
    },
    {
        .name = "Sin",
        .summary = "Gives the sine of x, in radians.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sin_loops),
    },
    {
        .name = "Cos",
        .summary = "Gives the cosine of x, in radians.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_cos_loops),
    },
    {
        .name = "Tanh",
        .summary = "Gives the hyperbolic tangent of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_tanh_loops),
    },
    {
        .name = "Sigmoid",
        .summary = "Gives 1 / (1 + exp(-x)).",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_sigmoid_loops),
    },
    {
        .name = "Erf",
        .summary = "Gives the error function of x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_erf_loops),
    },
    {
        .name = "Erfc",
        .summary = "Gives 1 - erf(x), accurately for large x.",
        .attrs = RO_T_FLOAT,
        RO_UNARY_OP(.loops = &ro_erfc_loops),
    },
    {0},
};
