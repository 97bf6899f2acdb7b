/*
 * Elementary functions with no branch, table or call, so that a loop over them vectorises.
 * docs/reference/numerics.md bounds their error. All handle zeros, subnormals, infinities and NaN.
 *
 * For float and double there are ro_exp, ro_expm1, ro_log, ro_log1p, ro_tanh, ro_sigmoid and
 * ro_erf, each with the suffix _float or _double. RO_ELEMENTARY(ro_exp, x) picks by the type of x.
 *
 * The polynomials are minimax fits over the reduced ranges, highest power first.
 */
#ifndef RO_KERNELS_ELEMENTARY_H
#define RO_KERNELS_ELEMENTARY_H

#include <math.h>
#include <string.h>

#include "kernels/isa.h"

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define RO_HAS_FMA 1
#else
#define RO_HAS_FMA 0
#endif

#define RO_BY_TYPE(name, x) _Generic((x), float : name##_float, double : name##_double)
#define RO_ELEMENTARY(name, x) RO_BY_TYPE(name, x)(x)
#define RO_POLYNOMIAL(x, terms) RO_BY_TYPE(ro_polynomial, x)(x, terms, RO_COUNT(terms))

#define REAL float
#define BITS uint32_t
#define LIBM(name) name##f
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define EXP_LEAST (-104.0f)
#define EXP_MOST 89.0f
#define EXP_TERMS 0.00139463f, 0.0083666565f, 0.041666284f, 0.16666542f, 0.5f
#define LOG_TERMS 0.29873395f, 0.39977482f, 0.66666776f
#define ERF_NEAR_TERMS                                                                             \
    7.8887984e-05f, -0.0008020745f, 0.0051895245f, -0.026854439f, 0.112836f, -0.37612626f,         \
        0.12837917f
#define ERF_FAR_TERMS                                                                              \
    -2.1692571e-05f, 0.00028955727f, -0.0020120216f, 0.0100465f, -0.0415635f, -0.8431071f,         \
        -2.6389675f, -1.8496056f
#define ERF_MOST 4
#include "kernels/elementary.inc"

#define REAL double
#define BITS uint64_t
#define LIBM(name) name
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define LN2_HIGH 0x1.62e42fefa2p-1
#define LN2_LOW 0x1.9ef35793c7673p-41
#define EXP_LEAST (-746.0)
#define EXP_MOST 710.0
#define EXP_TERMS                                                                                  \
    2.511304864827735e-08, 2.7626493935819497e-07, 2.7557232410387696e-06, 2.4801504019406874e-05, \
        0.0001984126989811538, 0.0013888888932745628, 0.00833333333331681, 0.04166666666657241,    \
        0.16666666666666682, 0.5000000000000006
#define LOG_TERMS                                                                                  \
    0.14797626405418987, 0.15313890373371986, 0.18183570293258752, 0.22222198464055795,            \
        0.28571428743396393, 0.39999999999410374, 0.6666666666666735
#define ERF_NEAR_TERMS                                                                             \
    -7.800246303991021e-10, 1.3722456904090336e-08, -1.6209052313892887e-07,                       \
        1.6447501052461178e-06, -1.492474327440397e-05, 0.00012055295245935441,                    \
        -0.0008548325987125583, 0.00522397760736817, -0.02686617064326928, 0.11283791670945209,    \
        -0.37612638903183543, 0.12837916709551256
#define ERF_FAR_TERMS                                                                              \
    1.7269275617992394e-11, -3.5993174854072375e-10, 3.174736928297857e-09,                        \
        -1.3707273257807073e-08, 7.398385258831981e-09, 2.983350804634765e-07,                     \
        -2.257902559778478e-06, 9.795512901838782e-06, -2.728805971037236e-05,                     \
        2.6342274098241008e-05, 0.0002372997886659823, -0.001977897126952961,                      \
        0.010033824533872714, -0.041561097964968784, -0.8431072563622746, -2.6389675142347238,     \
        -1.8496055099332485
#define ERF_MOST 6
#include "kernels/elementary.inc"

/* The greatest magnitude that ro_shifted_sine takes. */
#define RO_SINE_LIMIT 1e6f

/*
 * sin(x + quarters * pi / 2), to a double's precision or to a float's. Even floats are reduced as
 * doubles, which keep the digits that it cancels.
 */
RO_INLINE double ro_shifted_sine(double x, uint64_t quarters, bool precise) {
    /* Pi / 2, in parts whose multiples are exact but for the last. */
    static const double parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                   0x1.b839a252049c1p-104};

    /* sin(r) / r and cos(r) are each 1 + r^2 P(r^2). */
    static const double rough_sin[] = {-0.00019516885489453975, 0.00833217500169929,
                                       -0.16666654890624757};
    static const double rough_cos[] = {2.438995670935453e-05, -0.0013886758476992914,
                                       0.0416666231520151, -0.4999999972350658};
    static const double precise_sin[] = {1.5896646508362322e-10, -2.5050755577342115e-08,
                                         2.755731367588025e-06,  -0.00019841269829761783,
                                         0.008333333333322356,   -0.16666666666666632};
    static const double precise_cos[] = {-1.1354393987752277e-11,
                                         2.0875606115491217e-09,
                                         -2.7557313319606807e-07,
                                         2.480158728493457e-05,
                                         -0.0013888888888863764,
                                         0.041666666666666484,
                                         -0.5};

    double rounded = ro_mul_add_double(x, M_2_PI, ro_rounder_double());
    double n = rounded - ro_rounder_double();
    double r = ro_mul_add_double(n, -parts[1], ro_mul_add_double(n, -parts[0], x));
    r = ro_mul_add_double(n, -parts[2], r);
    r = precise ? ro_mul_add_double(n, -parts[3], r) : r;

    double z = r * r;
    double sin_terms = precise ? RO_POLYNOMIAL(z, precise_sin) : RO_POLYNOMIAL(z, rough_sin);
    double cos_terms = precise ? RO_POLYNOMIAL(z, precise_cos) : RO_POLYNOMIAL(z, rough_cos);
    uint64_t sine = ro_bits_double(copysign(ro_mul_add_double(r * z, sin_terms, r), r));
    uint64_t cosine = ro_bits_double(ro_mul_add_double(z, cos_terms, 1));

    uint64_t quadrant = ro_bits_double(rounded) + quarters, odd = 0 - (quadrant & 1);
    return ro_from_bits_double(((cosine & odd) | (sine & ~odd)) ^ (quadrant >> 1) << 63);
}

/* powf, special cases included. It is faster only with fused multiply-adds and vector rounding. */
RO_INLINE float ro_pow_in_doubles(float x, float y) {
    float a = fabsf(x), power = (float)ro_exp_double(y * ro_log_double(a));
    bool is_integer = rintf(y) == y, is_odd = is_integer & (2 * rintf(y / 2) != y);

    power = (y == 0) | ((a == 1) & ((x == 1) | is_integer)) ? 1 : power;
    power = is_odd ? copysignf(power, x) : power;
    return ((x < 0) & (a < INFINITY) & !is_integer) ? NAN : power;
}

#endif
