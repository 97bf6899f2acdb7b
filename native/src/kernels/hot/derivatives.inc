#if IS_FLOAT

#include "kernels/hot/packed_loops.inc"

RO_INLINE W TYPED(tanh_grad)(W y, W dy) {
    return dy * (1 - y * y);
}

RO_INLINE W TYPED(sigmoid_grad)(W y, W dy) {
    return dy * y * (1 - y);
}

/* These three have a pole. As in TensorFlow, a gradient of zero stays zero there. */
RO_INLINE W TYPED(sqrt_grad)(W y, W dy) {
    W dx = dy / 2 / y;
    return dy == 0 ? 0 : dx;
}

RO_INLINE W TYPED(rsqrt_grad)(W y, W dy) {
    W dx = -(dy * y) / 2 * (y * y);
    return dy == 0 ? 0 : dx;
}

RO_INLINE W TYPED(reciprocal_grad)(W y, W dy) {
    W dx = -(y * y) * dy;
    return dy == 0 ? 0 : dx;
}

RO_PACKED_LOOP(binary, tanh_grad)
RO_PACKED_LOOP(binary, sigmoid_grad)
RO_PACKED_LOOP(binary, sqrt_grad)
RO_PACKED_LOOP(binary, rsqrt_grad)
RO_PACKED_LOOP(binary, reciprocal_grad)

#endif
