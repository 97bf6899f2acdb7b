/*
 * One pass of elementary.h, for the type REAL. LN2_HIGH has few digits, so that its multiples are
 * exact. Outside EXP_LEAST and EXP_MOST, exp is 0 or infinite.
 */
#define OWN(name) RO_PASTE(ro_##name, REAL)
#define ONE_ULP_IS_ONE ((REAL)((BITS)1 << FRACTION_BITS))

RO_INLINE BITS OWN(bits)(REAL x) {
    BITS bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

RO_INLINE REAL OWN(from_bits)(BITS bits) {
    REAL x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* a * b + c, with one rounding where the instruction set has that. */
RO_INLINE REAL OWN(mul_add)(REAL a, REAL b, REAL c) {
#if RO_HAS_FMA
    return LIBM(fma)(a, b, c);
#else
    return a * b + c;
#endif
}

RO_INLINE REAL OWN(polynomial)(REAL x, const REAL *terms, int32_t count) {
    REAL sum = terms[0];

#pragma GCC unroll 32
    for (int32_t i = 1; i < count; i++)
        sum = OWN(mul_add)(sum, x, terms[i]);
    return sum;
}

/* Adding this rounds to an integer, which then shows in the low bits of the sum. */
RO_INLINE REAL OWN(rounder)(void) {
    return (REAL)1.5 * ONE_ULP_IS_ONE;
}

/* 2^n, from the low bits of n + EXPONENT_BIAS. */
RO_INLINE REAL OWN(power_of_two)(BITS biased) {
    return OWN(from_bits)(biased << FRACTION_BITS);
}

/* Splits exp(x) into 2^n * (1 + result). The low bits of `exponent` are those of n. */
RO_INLINE REAL OWN(split_exp)(REAL x, BITS *exponent) {
    static const REAL terms[] = {EXP_TERMS};

    REAL rounded = OWN(mul_add)(x, (REAL)M_LOG2E, OWN(rounder)());
    REAL n = rounded - OWN(rounder)();
    REAL r = OWN(mul_add)(n, -LN2_LOW, OWN(mul_add)(n, -LN2_HIGH, x));

    *exponent = OWN(bits)(rounded);
    return OWN(mul_add)(r * r, OWN(polynomial)(r, terms, RO_COUNT(terms)), r);
}

/* exp(x) for NaN and from EXP_LEAST to EXP_MOST. Elsewhere it is garbage, but harmless. */
RO_INLINE REAL OWN(limited_exp)(REAL x) {
    BITS n;
    REAL fraction = 1 + OWN(split_exp)(x, &n);

    /* 2^n may be out of range, but its halves are not. */
    BITS biased = n + (BITS)2 * EXPONENT_BIAS, half = biased >> 1;
    return fraction * OWN(power_of_two)(half) * OWN(power_of_two)(biased - half);
}

RO_INLINE REAL OWN(exp)(REAL x) {
    REAL result = OWN(limited_exp)(x);
    return x < EXP_LEAST ? 0 : x > EXP_MOST ? (REAL)INFINITY : result;
}

/* (exp(x) - 1) / 2, which unlike twice that is in range for x from -40 to EXP_MOST. */
RO_INLINE REAL OWN(half_expm1)(REAL x) {
    BITS n;
    REAL rest = OWN(split_exp)(x, &n);
    REAL scale = OWN(power_of_two)(n + EXPONENT_BIAS - 1);
    return OWN(mul_add)(scale, rest, scale - (REAL)0.5);
}

/* Below this, the first term of a series is all of it, and halving x could lose a digit. */
RO_INLINE bool OWN(is_tiny)(REAL x) {
    return LIBM(fabs)(x) < (REAL)0x1p-60;
}

RO_INLINE REAL OWN(expm1)(REAL x) {
    REAL result = OWN(is_tiny)(x) ? x : 2 * OWN(half_expm1)(x);
    return x < -40 ? -1 : x > EXP_MOST ? (REAL)INFINITY : result;
}

/*
 * half / (half + 1), for half = (exp(2a) - 1) / 2. The result hardly depends on a large a, so the
 * range is reduced in one step, where exp needs two.
 */
RO_INLINE REAL OWN(tanh)(REAL x) {
    static const REAL terms[] = {EXP_TERMS};
    const REAL rounder = OWN(rounder)() + (EXPONENT_BIAS - 1);

    REAL a = LIBM(fabs)(x), twice = 2 * (20 < a ? 20 : a);
    REAL rounded = OWN(mul_add)(twice, (REAL)M_LOG2E, rounder);
    REAL r = OWN(mul_add)(rounded - rounder, -(REAL)M_LN2, twice);
    REAL rest = OWN(mul_add)(r * r, OWN(polynomial)(r, terms, RO_COUNT(terms)), r);

    REAL scale = OWN(power_of_two)(OWN(bits)(rounded));
    REAL half = OWN(mul_add)(scale, rest, scale - (REAL)0.5);
    return OWN(from_bits)(OWN(bits)(half / (half + 1)) | (OWN(bits)(x) ^ OWN(bits)(a)));
}

RO_INLINE REAL OWN(sigmoid)(REAL x) {
    REAL negative = -LIBM(fabs)(x);
    REAL small = negative < EXP_LEAST ? 0 : OWN(limited_exp)(negative);
    return (x < 0 ? small : 1) / (1 + small);
}

/* log(x) + extra, where `extra` is small enough to be added before the large terms are. */
RO_INLINE REAL OWN(log_plus)(REAL x, REAL extra) {
    static const REAL terms[] = {LOG_TERMS};
    const BITS root_half = OWN(bits)((REAL)M_SQRT1_2), fraction = ((BITS)1 << FRACTION_BITS) - 1;

    /* x is 2^n * (1 + f), with 1 + f within a factor of sqrt(2) from 1. */
    bool subnormal = x < OWN(power_of_two)(1);
    BITS bits = OWN(bits)(subnormal ? x * ONE_ULP_IS_ONE : x) + (OWN(bits)(1) - root_half);
    REAL offset = ONE_ULP_IS_ONE + (subnormal ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS);
    REAL n = OWN(from_bits)(OWN(bits)(ONE_ULP_IS_ONE) | bits >> FRACTION_BITS) - offset;
    REAL f = OWN(from_bits)((bits & fraction) + root_half) - 1;

    /* log(1 + f) = 2 atanh(s) = 2s + s^3 P(s^2), and 2s = f - sf leaves the first term exact. */
    REAL s = f / (2 + f);
    REAL slope = OWN(mul_add)(s * s, OWN(polynomial)(s * s, terms, RO_COUNT(terms)), -f);
    REAL rest = OWN(mul_add)(s, slope, OWN(mul_add)(n, LN2_LOW, extra));
    REAL result = OWN(mul_add)(n, LN2_HIGH, f + rest);

    REAL special = x == 0 ? -(REAL)INFINITY : x < 0 ? (REAL)NAN : x;
    return ((x > 0) & (x < (REAL)INFINITY)) ? result : special;
}

RO_INLINE REAL OWN(log)(REAL x) {
    return OWN(log_plus)(x, 0);
}

RO_INLINE REAL OWN(log1p)(REAL x) {
    REAL sum = 1 + x, lost = x - (sum - 1);
    REAL result = OWN(log_plus)(sum, lost / sum);
    return sum == 1 ? x : result;
}

RO_INLINE REAL OWN(erf)(REAL x) {
    /* erf(a) / a - 1 as a function of a^2 below 1, and log(erfc(a)) of a - 1 up to ERF_MOST. */
    static const REAL near[] = {ERF_NEAR_TERMS}, far[] = {ERF_FAR_TERMS};

    REAL a = LIBM(fabs)(x);
    REAL small = OWN(mul_add)(a, OWN(polynomial)(a * a, near, RO_COUNT(near)), a);
    REAL large = 1 - OWN(limited_exp)(OWN(polynomial)(a - 1, far, RO_COUNT(far)));
    return LIBM(copysign)(a > ERF_MOST ? 1 : a >= 1 ? large : small, x);
}

#undef OWN
#undef ONE_ULP_IS_ONE
#undef REAL
#undef BITS
#undef LIBM
#undef FRACTION_BITS
#undef EXPONENT_BIAS
#undef LN2_HIGH
#undef LN2_LOW
#undef EXP_LEAST
#undef EXP_MOST
#undef EXP_TERMS
#undef LOG_TERMS
#undef ERF_NEAR_TERMS
#undef ERF_FAR_TERMS
#undef ERF_MOST
