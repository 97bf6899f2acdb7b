#include <tgmath.h>

#include "kernels/arithmetic.h"
#include "kernels/elementary.h"
#include "kernels/elementwise.h"

/* powf, special cases included. It is faster only with fused multiply-adds and vector rounding. */
RO_INLINE float pow_in_doubles(float x, float y) {
    float a = fabsf(x), power = (float)ro_exp_double(y * ro_log_double(a));
    bool is_integer = rintf(y) == y, is_odd = is_integer & (2 * rintf(y / 2) != y);

    power = (y == 0) | ((a == 1) & ((x == 1) | is_integer)) ? 1 : power;
    power = is_odd ? copysignf(power, x) : power;
    return ((x < 0) & (a < INFINITY) & !is_integer) ? NAN : power;
}

#define RO_TEMPLATE "kernels/hot/transcendental.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_exp_loops, RO_EACH_FLOAT(exp_loop));
RO_DEFINE_LOOPS(ro_expm1_loops, RO_EACH_FLOAT(expm1_loop));
RO_DEFINE_LOOPS(ro_log_loops, RO_EACH_FLOAT(log_loop));
RO_DEFINE_LOOPS(ro_log1p_loops, RO_EACH_FLOAT(log1p_loop));
RO_DEFINE_LOOPS(ro_sin_loops, RO_EACH_FLOAT(sin_loop));
RO_DEFINE_LOOPS(ro_cos_loops, RO_EACH_FLOAT(cos_loop));
RO_DEFINE_LOOPS(ro_tanh_loops, RO_EACH_FLOAT(tanh_loop));
RO_DEFINE_LOOPS(ro_sigmoid_loops, RO_EACH_FLOAT(sigmoid_loop));
RO_DEFINE_LOOPS(ro_erf_loops, RO_EACH_FLOAT(erf_loop));
RO_DEFINE_LOOPS(ro_erfc_loops, RO_EACH_FLOAT(erfc_loop));
RO_DEFINE_LOOPS(ro_pow_loops, RO_EACH_WITH_SIGN(pow_loop));
