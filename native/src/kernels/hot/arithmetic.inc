#include "kernels/hot/binary_loop.inc"

RO_INLINE W TYPED(add)(W x, W y) {
    return (W)(x + y);
}

RO_INLINE W TYPED(sub)(W x, W y) {
    return (W)(x - y);
}

RO_INLINE W TYPED(mul)(W x, W y) {
    return (W)(x * y);
}

RO_INLINE W TYPED(div)(W x, W y) {
#if IS_SIGNED
    if (y == -1) /* Dividing the smallest integer by it would trap. */
        return (W)-x;
#endif
#if !IS_FLOAT
    if (y == 0)
        return 0;
#endif
    return (W)(x / y);
}

RO_INLINE W TYPED(min)(W x, W y) {
#if IS_FLOAT
    return (y < x) | (y != y) ? y : x;
#else
    return y < x ? y : x;
#endif
}

RO_INLINE W TYPED(max)(W x, W y) {
#if IS_FLOAT
    return (y > x) | (y != y) ? y : x;
#else
    return y > x ? y : x;
#endif
}

RO_INLINE W TYPED(replace)(W x, W y) {
    (void)x;
    return y;
}

RO_BINARY_LOOP(add)
RO_BINARY_LOOP(sub)
RO_BINARY_LOOP(mul)
RO_BINARY_LOOP(div)
RO_BINARY_LOOP(min)
RO_BINARY_LOOP(max)
RO_BINARY_LOOP(replace)
