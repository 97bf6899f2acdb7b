#if IS_FLOAT

#include "kernels/hot/packed_loops.inc"

RO_INLINE W TYPED(tanh_grad)(W y, W dy) {
    return dy * (1 - y * y);
}

RO_INLINE W TYPED(sigmoid_grad)(W y, W dy) {
    return dy * y * (1 - y);
}

RO_INLINE W TYPED(sqrt_grad)(W y, W dy) {
    return dy / 2 / y;
}

RO_INLINE W TYPED(rsqrt_grad)(W y, W dy) {
    return -(dy * y) / 2 * (y * y);
}

RO_INLINE W TYPED(reciprocal_grad)(W y, W dy) {
    return -(y * y) * dy;
}

RO_PACKED_LOOP(binary, tanh_grad)
RO_PACKED_LOOP(binary, sigmoid_grad)
RO_PACKED_LOOP(binary, sqrt_grad)
RO_PACKED_LOOP(binary, rsqrt_grad)
RO_PACKED_LOOP(binary, reciprocal_grad)

#endif
