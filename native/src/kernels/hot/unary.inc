#include "kernels/hot/packed_loops.inc"

RO_INLINE W TYPED(square)(W x) {
    return (W)(x * x);
}

RO_PACKED_LOOP(unary, square)

#if IS_FLOAT || IS_SIGNED

RO_INLINE W TYPED(neg)(W x) {
    return (W)-x;
}

RO_INLINE W TYPED(abs)(W x) {
#if IS_FLOAT
    return fabs(x);
#else
    return x < 0 ? (W)-x : x;
#endif
}

RO_INLINE W TYPED(sign)(W x) {
#if IS_FLOAT
    return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
#else
    return (W)((x > 0) - (x < 0));
#endif
}

RO_INLINE W TYPED(reciprocal)(W x) {
#if IS_FLOAT
    return 1 / x;
#else
    return x == 1 || x == -1 ? x : 0;
#endif
}

RO_INLINE W TYPED(round)(W x) {
#if IS_FLOAT
    return rint(x);
#else
    return x;
#endif
}

RO_PACKED_LOOP(unary, neg)
RO_PACKED_LOOP(unary, abs)
RO_PACKED_LOOP(unary, sign)
RO_PACKED_LOOP(unary, reciprocal)
RO_PACKED_LOOP(unary, round)

#endif

#if IS_FLOAT

RO_INLINE W TYPED(sqrt)(W x) {
    return sqrt(x);
}

RO_INLINE W TYPED(rsqrt)(W x) {
    return 1 / sqrt(x);
}

RO_INLINE W TYPED(floor)(W x) {
    return floor(x);
}

RO_INLINE W TYPED(ceil)(W x) {
    return ceil(x);
}

RO_PACKED_LOOP(unary, sqrt)
RO_PACKED_LOOP(unary, rsqrt)
RO_PACKED_LOOP(unary, floor)
RO_PACKED_LOOP(unary, ceil)

#endif
