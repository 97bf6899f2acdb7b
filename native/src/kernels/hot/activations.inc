#include "kernels/hot/packed_loops.inc"

RO_INLINE W TYPED(relu)(W x) {
    return x <= 0 ? 0 : x;
}

RO_INLINE W TYPED(relu6)(W x) {
    return x > 6 ? 6 : TYPED(relu)(x);
}

/* These two multiply by 0 or 1, so that they hide no gradient that is NaN. */
RO_INLINE W TYPED(relu_grad)(W gradient, W x) {
    return x > 0 ? gradient : (W)(gradient * 0);
}

RO_INLINE W TYPED(relu6_grad)(W gradient, W x) {
    return ((x > 0) & (x < 6)) ? gradient : (W)(gradient * 0);
}

RO_PACKED_LOOP(unary, relu)
RO_PACKED_LOOP(unary, relu6)
RO_PACKED_LOOP(binary, relu_grad)
RO_PACKED_LOOP(binary, relu6_grad)

#if IS_FLOAT

RO_INLINE W TYPED(elu)(W x) {
    W below = RO_ELEMENTARY(ro_expm1, x);
    return x < 0 ? below : x;
}

RO_INLINE W TYPED(elu_grad)(W gradient, W y) {
    return gradient * (y >= 0 ? 1 : y + 1);
}

RO_INLINE W TYPED(selu)(W x) {
    return TYPED(elu)(x) * (x < 0 ? (W)SELU_DEPTH : (W)SELU_SCALE);
}

RO_INLINE W TYPED(selu_grad)(W gradient, W y) {
    return gradient * (y >= 0 ? (W)SELU_SCALE : y + (W)SELU_DEPTH);
}

/* For s up to 1, the series log(1 + s) = 2 (t + t^3 / 3 + ...) with t = s / (2 + s) is short. */
RO_INLINE W TYPED(softplus)(W x) {
    W s = RO_ELEMENTARY(ro_exp, -fabs(x));
    W twice = s / (1 + s / 2), square = twice * twice / 4, sum = 0;

#pragma GCC unroll 16
    for (int32_t power = sizeof(W) == 8 ? 31 : 13; power > 0; power -= 2)
        sum = RO_BY_TYPE(ro_mul_add, x)(sum, square, (W)1 / (W)power);
    return TYPED(relu)(x) + twice * sum;
}

RO_INLINE W TYPED(softplus_grad)(W gradient, W x) {
    return gradient * RO_ELEMENTARY(ro_sigmoid, x);
}

RO_INLINE W TYPED(softsign)(W x) {
    return x / (1 + fabs(x));
}

RO_INLINE W TYPED(softsign_grad)(W gradient, W x) {
    W divisor = 1 + fabs(x);
    return gradient / (divisor * divisor);
}

RO_PACKED_LOOP(unary, elu)
RO_PACKED_LOOP(unary, selu)
RO_PACKED_LOOP(unary, softplus)
RO_PACKED_LOOP(unary, softsign)
RO_PACKED_LOOP(binary, elu_grad)
RO_PACKED_LOOP(binary, selu_grad)
RO_PACKED_LOOP(binary, softplus_grad)
RO_PACKED_LOOP(binary, softsign_grad)

static void TYPED(leak_loop)(char *const *data, const int64_t *steps, int64_t count) {
    const int64_t sizes[] = {sizeof(T), sizeof(T), sizeof(T), sizeof(T)};
    bool contiguous = steps[0] == sizes[0] && steps[1] == sizes[1] && steps[2] == sizes[2];
    if (count == 0 || (!contiguous && ro_repacked(TYPED(leak_loop), sizes, 4, data, steps, count)))
        return;

    T *out = (T *)data[0];
    const T *value = (const T *)data[1], *x = (const T *)data[2];
    const W alpha = LOAD(*(const T *)data[3]);
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = STORE(LOAD(value[i]) * (LOAD(x[i]) > 0 ? 1 : alpha));
}

#endif
