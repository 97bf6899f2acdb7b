#include "kernels/hot/packed_loops.inc"

#if IS_FLOAT

RO_INLINE W TYPED(exp)(W x) {
    return exp(x);
}

RO_INLINE W TYPED(expm1)(W x) {
    return expm1(x);
}

RO_INLINE W TYPED(log)(W x) {
    return log(x);
}

RO_INLINE W TYPED(log1p)(W x) {
    return log1p(x);
}

RO_INLINE W TYPED(sin)(W x) {
    return sin(x);
}

RO_INLINE W TYPED(cos)(W x) {
    return cos(x);
}

RO_INLINE W TYPED(tanh)(W x) {
    return tanh(x);
}

RO_INLINE W TYPED(sigmoid)(W x) {
    return 1 / (1 + exp(-x));
}

RO_INLINE W TYPED(erf)(W x) {
    return erf(x);
}

RO_INLINE W TYPED(erfc)(W x) {
    return erfc(x);
}

RO_INLINE W TYPED(pow)(W x, W y) {
    return pow(x, y);
}

RO_PACKED_LOOP(unary, exp)
RO_PACKED_LOOP(unary, expm1)
RO_PACKED_LOOP(unary, log)
RO_PACKED_LOOP(unary, log1p)
RO_PACKED_LOOP(unary, sin)
RO_PACKED_LOOP(unary, cos)
RO_PACKED_LOOP(unary, tanh)
RO_PACKED_LOOP(unary, sigmoid)
RO_PACKED_LOOP(unary, erf)
RO_PACKED_LOOP(unary, erfc)

RO_PACKED_LOOP(binary, pow)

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
