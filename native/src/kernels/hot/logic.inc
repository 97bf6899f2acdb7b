#include "kernels/hot/packed_loops.inc"

RO_INLINE bool TYPED(less)(W x, W y) {
    return x < y;
}

RO_INLINE bool TYPED(less_equal)(W x, W y) {
    return x <= y;
}

RO_INLINE bool TYPED(equal)(W x, W y) {
    return x == y;
}

RO_INLINE bool TYPED(not_equal)(W x, W y) {
    return x != y;
}

RO_PACKED_LOOP(relation, less)
RO_PACKED_LOOP(relation, less_equal)
RO_PACKED_LOOP(relation, equal)
RO_PACKED_LOOP(relation, not_equal)

static void TYPED(greater_loop)(char *const *data, const int64_t *steps, int64_t count) {
    ro_run_swapped(TYPED(less_loop), data, steps, count);
}

static void TYPED(greater_equal_loop)(char *const *data, const int64_t *steps, int64_t count) {
    ro_run_swapped(TYPED(less_equal_loop), data, steps, count);
}

#if IS_FLOAT

RO_INLINE bool TYPED(is_nan)(W x) {
    return x != x;
}

RO_INLINE bool TYPED(is_inf)(W x) {
    return fabs(x) == (W)INFINITY;
}

RO_INLINE bool TYPED(is_finite)(W x) {
    return fabs(x) < (W)INFINITY;
}

RO_PACKED_LOOP(test, is_nan)
RO_PACKED_LOOP(test, is_inf)
RO_PACKED_LOOP(test, is_finite)

#else

RO_INLINE bool TYPED(is_zero)(W x) {
    return x == 0;
}

RO_INLINE W TYPED (and)(W x, W y) {
    return (W)(x & y);
}

RO_INLINE W TYPED(or)(W x, W y) {
    return (W)(x | y);
}

RO_INLINE W TYPED (xor)(W x, W y) {
    return (W)(x ^ y);
}

RO_INLINE W TYPED(invert)(W x) {
    return (W)~x;
}

/* A count outside the width is taken as the nearest one inside. */
RO_INLINE W TYPED(shift_count)(W count) {
    const W most = 8 * sizeof(W) - 1;
    return count <= 0 ? 0 : count < most ? count : most;
}

RO_INLINE W TYPED(left_shift)(W x, W y) {
    return (W)((uint64_t)x << TYPED(shift_count)(y));
}

RO_INLINE W TYPED(right_shift)(W x, W y) {
    return (W)(x >> TYPED(shift_count)(y));
}

RO_PACKED_LOOP(test, is_zero)
RO_PACKED_LOOP(binary, and)
RO_PACKED_LOOP(binary, or)
RO_PACKED_LOOP(binary, xor)
RO_PACKED_LOOP(unary, invert)
RO_PACKED_LOOP(binary, left_shift)
RO_PACKED_LOOP(binary, right_shift)

#endif

#if IS_SIGNED

static void TYPED(select_loop)(char *const *data, const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {sizeof(T), 1, sizeof(T), sizeof(T)};
    if (ro_repacked(TYPED(select_loop), sizes, 4, data, steps, count))
        return;

    T *out = (T *)data[0];
    const uint8_t *condition = (const uint8_t *)data[1];
    const T *x = (const T *)data[2], *y = (const T *)data[3];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T mask = (T) - (condition[i] != 0);
        out[i] = (T)((x[i] & mask) | (y[i] & ~mask));
    }
}

#endif
