/* The rarer elementwise functions. Most compute in float64, which keeps their code small. */
#include <math.h>

#include "kernels/convert.h"
#include "kernels/special.h"
#include "kernels/walk.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"

static ro_status through_doubles(ro_run *run) {
    ro_loop *const *loop = run->op->spec.details;
    ro_tensor *operands[RO_MAX_OPERANDS] = {ro_stand_in(run->out[0], RO_FLOAT64)};
    bool ready = true;

    if (!operands[0])
        return ro_failure();

    for (int32_t i = 0; ready && i < run->num_inputs; i++)
        ready = (operands[i + 1] = ro_converted(run->in[i], RO_FLOAT64, run->threads));
    if (ready)
        ro_map(*loop, (const ro_tensor *const *)operands, run->num_inputs + 1, run->threads);

    for (int32_t i = 0; i < run->num_inputs; i++)
        ro_unref(operands[i + 1]);
    return ro_hand_back(ready ? RO_OK : ro_failure(), run->out[0], operands[0], run->threads);
}

/* The one function here that depends on the width of its floats. */
static ro_status next_after(ro_run *run) {
    ro_map(run->out[0]->dtype == RO_FLOAT32 ? ro_nextafterf_loop : ro_nextafter_loop,
           (const ro_tensor *[]){run->out[0], run->in[0], run->in[1]}, 3, run->threads);
    return RO_OK;
}

/* x times the function of y that the details name, or with none x over y. A zero x gives 0. */
static void lower_unless_zero(ro_backward *g, ro_tensor **outputs) {
    const char *function = g->forward.op->spec.details;
    ro_tensor *x = ro_emit_widened(g, g->x[0]), *y = ro_emit_widened(g, g->x[1]);
    ro_tensor *value =
        function ? ro_emit(g, "Mul", x, ro_emit(g, function, y)) : ro_emit(g, "RealDiv", x, y);
    ro_tensor *is_zero = ro_emit(g, "Equal", x, ro_emit_number(g, x, 0));
    outputs[0] = ro_emit_cast(g, ro_emit_unless(g, is_zero, value), g->x[0]->dtype);
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/* Gives an input its gradient, from the op's slope by that input. */
static void slope_by(ro_backward *g, int32_t input, ro_tensor *slope) {
    if (g->wants[input])
        g->dx[input] = ro_emit_unbroadcast(g, ro_emit(g, "Mul", g->dy[0], slope), g->x[input]);
}

static ro_tensor *one_minus_square(ro_backward *g) {
    return ro_emit_plus(g, ro_emit(g, "Neg", ro_emit(g, "Square", g->x[0])), 1);
}

static void tan_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit_plus(g, ro_emit(g, "Square", g->y[0]), 1));
}

static void asin_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Rsqrt", one_minus_square(g)));
}

static void acos_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Neg", ro_emit(g, "Rsqrt", one_minus_square(g))));
}

static void atan_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Reciprocal", ro_emit_plus(g, ro_emit(g, "Square", g->x[0]), 1)));
}

static void sinh_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Cosh", g->x[0]));
}

static void cosh_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Sinh", g->x[0]));
}

static void asinh_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Reciprocal", ro_emit(g, "Cosh", g->y[0])));
}

static void acosh_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Reciprocal", ro_emit(g, "Sinh", g->y[0])));
}

static void atanh_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Reciprocal", one_minus_square(g)));
}

static void atan2_gradient(ro_backward *g) {
    ro_tensor *y = g->x[0], *x = g->x[1];
    ro_tensor *square = ro_emit(g, "AddV2", ro_emit(g, "Square", x), ro_emit(g, "Square", y));

    slope_by(g, 0, ro_emit(g, "RealDiv", x, square));
    slope_by(g, 1, ro_emit(g, "RealDiv", ro_emit(g, "Neg", y), square));
}

/* As in TensorFlow, the slope by x is taken as 0 where x is. */
static void xdivy_gradient(ro_backward *g) {
    ro_tensor *is_nonzero = ro_emit(g, "NotEqual", g->x[0], ro_emit_number(g, g->x[0], 0));

    slope_by(g, 0, ro_emit(g, "Xdivy", ro_emit_cast(g, is_nonzero, g->x[0]->dtype), g->x[1]));
    slope_by(g, 1, ro_emit(g, "Xdivy", ro_emit(g, "Neg", g->x[0]), ro_emit(g, "Square", g->x[1])));
}

static void xlogy_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Log", g->x[1]));
    slope_by(g, 1, ro_emit(g, "Xdivy", g->x[0], g->x[1]));
}

static void xlog1py_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Log1p", g->x[1]));
    slope_by(g, 1, ro_emit(g, "Xdivy", g->x[0], ro_emit_plus(g, g->x[1], 1)));
}

static void erfinv_gradient(ro_backward *g) {
    slope_by(g, 0,
             ro_emit_scaled(g, ro_emit(g, "Exp", ro_emit(g, "Square", g->y[0])), 1 / M_2_SQRTPI));
}

static void ndtri_gradient(ro_backward *g) {
    ro_tensor *exponent = ro_emit_scaled(g, ro_emit(g, "Square", g->y[0]), 0.5);
    slope_by(g, 0, ro_emit_scaled(g, ro_emit(g, "Exp", exponent), sqrt(2 * M_PI)));
}

static void next_after_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit_number(g, g->x[0], 1));
    slope_by(g, 1, ro_emit_number(g, g->x[0], 0));
}

static void lgamma_gradient(ro_backward *g) {
    slope_by(g, 0, ro_emit(g, "Digamma", g->x[0]));
}

/* Polygamma takes no 16-bit floats. */
static void digamma_gradient(ro_backward *g) {
    ro_tensor *x = ro_emit_widened(g, g->x[0]);
    ro_tensor *slope = ro_emit(g, "Polygamma", ro_emit_number(g, x, 1), x);

    slope_by(g, 0, ro_emit_cast(g, slope, g->x[0]->dtype));
}

/* As in TensorFlow, these two and Betainc have a gradient for their last input alone. */
static void polygamma_gradient(ro_backward *g) {
    slope_by(g, 1, ro_emit(g, "Polygamma", ro_emit_plus(g, g->x[0], 1), g->x[1]));
}

static void zeta_gradient(ro_backward *g) {
    ro_tensor *next = ro_emit(g, "Zeta", ro_emit_plus(g, g->x[0], 1), g->x[1]);
    slope_by(g, 1, ro_emit(g, "Mul", ro_emit(g, "Neg", g->x[0]), next));
}

/* The logarithm of x ^ (a - 1) / gamma(a). */
static ro_tensor *log_density(ro_backward *g, ro_tensor *a, ro_tensor *x) {
    return ro_emit(g, "Sub", ro_emit(g, "Xlogy", ro_emit_plus(g, a, -1), x),
                   ro_emit(g, "Lgamma", a));
}

static void betainc_gradient(ro_backward *g) {
    ro_tensor *a = g->x[0], *b = g->x[1], *x = g->x[2],
              *rest = ro_emit_plus(g, ro_emit(g, "Neg", x), 1);
    ro_tensor *both = ro_emit(g, "AddV2", log_density(g, a, x), log_density(g, b, rest));
    ro_tensor *scale = ro_emit(g, "Lgamma", ro_emit(g, "AddV2", a, b));

    slope_by(g, 2, ro_emit(g, "Exp", ro_emit(g, "AddV2", both, scale)));
}

/* The variant is the sign. IgammaGradA takes no 16-bit floats. */
static void igamma_gradient(ro_backward *g) {
    ro_tensor *a = g->x[0], *x = g->x[1];
    double sign = g->forward.op->spec.variant;

    if (g->wants[0]) {
        ro_tensor *slope = ro_emit(g, "IgammaGradA", ro_emit_widened(g, a), ro_emit_widened(g, x));
        slope_by(g, 0, ro_emit_scaled(g, ro_emit_cast(g, slope, a->dtype), sign));
    }

    ro_tensor *density = ro_emit(g, "Exp", ro_emit(g, "Sub", log_density(g, a, x), x));
    slope_by(g, 1, ro_emit_scaled(g, density, sign));
}

/* What the factor exp(-|x|) adds to the slope of a scaled Bessel function. */
static ro_tensor *with_decay(ro_backward *g, ro_tensor *slope) {
    return ro_emit(g, "Sub", slope, ro_emit(g, "Mul", ro_emit(g, "Sign", g->x[0]), g->y[0]));
}

static void bessel_i0e_gradient(ro_backward *g) {
    slope_by(g, 0, with_decay(g, ro_emit(g, "BesselI1e", g->x[0])));
}

/* y / x tends to a half at 0. */
static void bessel_i1e_gradient(ro_backward *g) {
    ro_tensor *x = g->x[0], *at_zero = ro_emit_matches(g, x, ro_emit_number(g, x, 0));
    ro_tensor *ratio =
        ro_emit(g, "AddV2", ro_emit(g, "DivNoNan", g->y[0], x), ro_emit_scaled(g, at_zero, 0.5));

    slope_by(g, 0, with_decay(g, ro_emit(g, "Sub", ro_emit(g, "BesselI0e", x), ratio)));
}

#define FUNCTION(arguments, result, dtypes, loop)                                                  \
    .inputs = (arguments), .outputs = (result), .attrs = (dtypes), .shape = ro_broadcast_rule,     \
    .kernel = through_doubles, .details = (ro_loop *const[]) {                                     \
        loop                                                                                       \
    }

#define OF_ONE(loop) FUNCTION("x: T", "y: T", RO_T_FLOAT, loop)
#define OF_SEVERAL(arguments, dtypes, loop) FUNCTION(arguments, "z: T", dtypes, loop)
#define UNLESS_ZERO(function)                                                                      \
    .inputs = "x: T; y: T", .outputs = "z: T", .attrs = "T: {half, bfloat16, float, double}",      \
    .shape = ro_broadcast_rule, .lower = lower_unless_zero, .details = (function)
#define T_WIDE "T: {float, double}"

const ro_op_spec ro_special_ops[] = {
    {
        .name = "Tan",
        .summary = "Gives the tangent of x, in radians.",
        OF_ONE(ro_tan_loop),
        .gradient = tan_gradient,
    },
    {
        .name = "Asin",
        .summary = "Gives the inverse sine of x.",
        OF_ONE(ro_asin_loop),
        .gradient = asin_gradient,
    },
    {
        .name = "Acos",
        .summary = "Gives the inverse cosine of x.",
        OF_ONE(ro_acos_loop),
        .gradient = acos_gradient,
    },
    {
        .name = "Atan",
        .summary = "Gives the inverse tangent of x.",
        OF_ONE(ro_atan_loop),
        .gradient = atan_gradient,
    },
    {
        .name = "Sinh",
        .summary = "Gives the hyperbolic sine of x.",
        OF_ONE(ro_sinh_loop),
        .gradient = sinh_gradient,
    },
    {
        .name = "Cosh",
        .summary = "Gives the hyperbolic cosine of x.",
        OF_ONE(ro_cosh_loop),
        .gradient = cosh_gradient,
    },
    {
        .name = "Asinh",
        .summary = "Gives the inverse hyperbolic sine of x.",
        OF_ONE(ro_asinh_loop),
        .gradient = asinh_gradient,
    },
    {
        .name = "Acosh",
        .summary = "Gives the inverse hyperbolic cosine of x.",
        OF_ONE(ro_acosh_loop),
        .gradient = acosh_gradient,
    },
    {
        .name = "Atanh",
        .summary = "Gives the inverse hyperbolic tangent of x.",
        OF_ONE(ro_atanh_loop),
        .gradient = atanh_gradient,
    },
    {
        .name = "Lgamma",
        .summary = "Gives the logarithm of the absolute value of the gamma function.",
        OF_ONE(ro_log_gamma_loop),
        .gradient = lgamma_gradient,
    },
    {
        .name = "Digamma",
        .summary = "Gives the derivative of Lgamma.",
        OF_ONE(ro_digamma_loop),
        .gradient = digamma_gradient,
    },
    {
        .name = "BesselI0e",
        .summary = "Gives the modified Bessel function of order 0, times exp(-abs(x)).",
        OF_ONE(ro_bessel_i0e_loop),
        .gradient = bessel_i0e_gradient,
    },
    {
        .name = "BesselI1e",
        .summary = "Gives the modified Bessel function of order 1, times exp(-abs(x)).",
        OF_ONE(ro_bessel_i1e_loop),
        .gradient = bessel_i1e_gradient,
    },
    {
        .name = "Atan2",
        .summary = "Gives the angle of the point (x, y), from -pi to pi.",
        OF_SEVERAL("y: T; x: T", RO_T_FLOAT, ro_atan2_loop),
        .gradient = atan2_gradient,
    },
    {
        .name = "Xdivy",
        .summary = "Gives x / y, and 0 where x is 0.",
        UNLESS_ZERO(NULL),
        .gradient = xdivy_gradient,
    },
    {
        .name = "Xlogy",
        .summary = "Gives x * log(y), and 0 where x is 0.",
        UNLESS_ZERO("Log"),
        .gradient = xlogy_gradient,
    },
    {
        .name = "Zeta",
        .summary = "Gives Hurwitz's zeta function: the sum of (q + n) ^ -x for n from 0 up.",
        OF_SEVERAL("x: T; q: T", T_WIDE, ro_zeta_loop),
        .gradient = zeta_gradient,
    },
    {
        .name = "Polygamma",
        .summary = "Gives derivative number a of Digamma.",
        OF_SEVERAL("a: T; x: T", T_WIDE, ro_polygamma_loop),
        .gradient = polygamma_gradient,
    },
    {
        .name = "Igamma",
        .summary = "Gives the lower regularized incomplete gamma function.",
        OF_SEVERAL("a: T; x: T", RO_T_FLOAT, ro_lower_gamma_loop),
        .gradient = igamma_gradient,
        .variant = 1,
    },
    {
        .name = "Igammac",
        .summary = "Gives 1 - Igamma, accurately for large x.",
        OF_SEVERAL("a: T; x: T", RO_T_FLOAT, ro_upper_gamma_loop),
        .gradient = igamma_gradient,
        .variant = -1,
    },
    {
        .name = "IgammaGradA",
        .summary = "Gives the derivative of Igamma by a.",
        OF_SEVERAL("a: T; x: T", T_WIDE, ro_lower_gamma_slope_loop),
    },
    {
        .name = "Betainc",
        .summary = "Gives the regularized incomplete beta function.",
        OF_SEVERAL("a: T; b: T; x: T", T_WIDE, ro_incomplete_beta_loop),
        .gradient = betainc_gradient,
    },
    {
        .name = "Erfinv",
        .summary = "Gives the inverse of Erf.",
        OF_ONE(ro_inverse_erf_loop),
        .gradient = erfinv_gradient,
    },
    {
        .name = "Ndtri",
        .summary = "Gives the quantile x of the standard normal distribution.",
        OF_ONE(ro_normal_quantile_loop),
        .gradient = ndtri_gradient,
    },
    {
        .name = "Xlog1py",
        .summary = "Gives x * log1p(y), and 0 where x is 0.",
        UNLESS_ZERO("Log1p"),
        .gradient = xlog1py_gradient,
    },
    {
        .name = "NextAfter",
        .summary = "Gives the float that is next to x1, in the direction of x2.",
        .inputs = "x1: T; x2: T",
        .outputs = "output: T",
        .attrs = "T: {double, float} = DT_FLOAT",
        .shape = ro_broadcast_rule,
        .kernel = next_after,
        .gradient = next_after_gradient,
    },
    {0},
};
