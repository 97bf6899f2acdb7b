#include "kernels/hot/packed_loops.inc"

#if IS_FLOAT

RO_INLINE W TYPED(exp)(W x) {
    return RO_ELEMENTARY(ro_exp, x);
}

RO_INLINE W TYPED(expm1)(W x) {
    return RO_ELEMENTARY(ro_expm1, x);
}

RO_INLINE W TYPED(log)(W x) {
    return RO_ELEMENTARY(ro_log, x);
}

RO_INLINE W TYPED(log1p)(W x) {
    return RO_ELEMENTARY(ro_log1p, x);
}

RO_INLINE W TYPED(tanh)(W x) {
    return RO_ELEMENTARY(ro_tanh, x);
}

RO_INLINE W TYPED(sigmoid)(W x) {
    return RO_ELEMENTARY(ro_sigmoid, x);
}

RO_INLINE W TYPED(erf)(W x) {
    return RO_ELEMENTARY(ro_erf, x);
}

/* In double precision, erfc(a) / (t exp(-a^2)) is a polynomial of t = 2 / (2 + a), up to most. */
RO_INLINE W TYPED(erfc)(W x) {
    static const double terms[] = {-0.0301786186071, 0.225863034485, -0.720902202394,
                                   1.24230899829,    -1.19345307725, 0.620458138288,
                                   -0.279264708899,  0.160859629545, 0.161591946478,
                                   0.248654676572,   0.281963190825, 0.282098992738};
    const double most = 10.1;
    if (sizeof(W) == 8)
        return erfc(x);

    double a = fabs(x) > most ? most : fabs(x), t = 2 / (2 + a);
    double tail = t * RO_POLYNOMIAL(t, terms) * RO_ELEMENTARY(ro_exp, -a * a);
    return (W)(x < 0 ? 2 - tail : tail);
}

RO_PACKED_LOOP(unary, exp)
RO_PACKED_LOOP(unary, expm1)
RO_PACKED_LOOP(unary, log)
RO_PACKED_LOOP(unary, log1p)
RO_PACKED_LOOP(unary, tanh)
RO_PACKED_LOOP(unary, sigmoid)
RO_PACKED_LOOP(unary, erf)
RO_PACKED_LOOP(unary, erfc)

RO_INLINE W TYPED(limited_sin)(W x) {
    return (W)ro_shifted_sine(x, 0, sizeof(T) == 8);
}

RO_INLINE W TYPED(limited_cos)(W x) {
    return (W)ro_shifted_sine(x, 1, sizeof(T) == 8);
}

RO_INLINE W TYPED(sin)(W x) {
    return fabs(x) > RO_SINE_LIMIT ? sin(x) : TYPED(limited_sin)(x);
}

RO_INLINE W TYPED(cos)(W x) {
    return fabs(x) > RO_SINE_LIMIT ? cos(x) : TYPED(limited_cos)(x);
}

/* Takes the vectorised function, a block at a time, unless an element is past its limit. */
RO_INLINE void TYPED(sine_body)(W (*limited)(W), W (*general)(W), ro_loop *self, char *const *data,
                                const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {sizeof(T), sizeof(T)};
    enum { BLOCK = 1024 };
    if (ro_repacked(self, sizes, 2, data, steps, count))
        return;

    for (int64_t first = 0; first < count; first += BLOCK) {
        char *block[] = {data[0] + first * sizes[0], data[1] + first * sizes[1]};
        int64_t length = ro_min(BLOCK, count - first);
        int32_t others = 0;

        for (int64_t i = 0; i < length; i++)
            others |= fabs(LOAD(((const T *)block[1])[i])) > RO_SINE_LIMIT;
        if (others)
            TYPED(unary_body)(general, self, block, sizes, length);
        else
            TYPED(unary_body)(limited, self, block, sizes, length);
    }
}

static void TYPED(sin_loop)(char *const *data, const int64_t *steps, int64_t count) {
    TYPED(sine_body)(TYPED(limited_sin), TYPED(sin), TYPED(sin_loop), data, steps, count);
}

static void TYPED(cos_loop)(char *const *data, const int64_t *steps, int64_t count) {
    TYPED(sine_body)(TYPED(limited_cos), TYPED(cos), TYPED(cos_loop), data, steps, count);
}

RO_INLINE W TYPED(cube)(W x) {
    return (W)((double)x * x * x);
}

RO_PACKED_LOOP(unary, cube)

/* Squares and cubes are common enough for shortcuts, and must not depend on taking them. */
RO_INLINE W TYPED(pow)(W x, W y) {
    W power = sizeof(T) == 4 && RO_HAS_FMA ? ro_pow_in_doubles((float)x, (float)y) : pow(x, y);
    return y == 1 ? x : y == 2 ? x * x : y == 3 ? TYPED(cube)(x) : power;
}

static void TYPED(pow_loop)(char *const *data, const int64_t *steps, int64_t count) {
    W repeated = steps[2] == 0 && count > 0 ? LOAD(*(const T *)data[2]) : 0;

    if (repeated == 1) /* As in the gradient of a square. */
        ro_loop_for(&ro_mul_loops, DTYPE)(data, steps, count);
    else if (repeated == 2)
        ro_loop_for(&ro_square_loops, DTYPE)(data, steps, count);
    else if (repeated == 3)
        TYPED(cube_loop)(data, steps, count);
    else
        TYPED(binary_body)(TYPED(pow), TYPED(pow_loop), data, steps, count);
}

#elif IS_SIGNED

/* By repeated squaring. A negative exponent counts as zero. */
RO_INLINE W TYPED(pow)(W x, W y) {
    uint64_t power = 1, square = (uint64_t)x;

    for (; y > 0; y >>= 1, square *= square)
        power *= y & 1 ? square : 1;
    return (W)power;
}

RO_PACKED_LOOP(binary, pow)

#endif
