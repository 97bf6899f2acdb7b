#include "kernels/hot/binary_loop.inc"
#include "kernels/hot/packed_loops.inc"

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
#if IS_FLOAT
    return x / y;
#else
    /* These two would trap: zero always, and -1 under the smallest integer. */
    bool negates = IS_SIGNED && y == (W)-1;
    W safe = ((y == 0) | negates) ? 1 : y;

#ifdef RO_DIVIDES_ONE_BY_ONE
    W quotient = (W)(x / safe);
#else
    /* Doubles give the exact quotient of int32s, and unlike integers they divide in vectors. */
    W quotient = IS_SIGNED && sizeof(T) == 4 ? (W)((double)x / (double)safe) : (W)(x / safe);
#endif
    return y == 0 ? 0 : negates ? (W)-x : quotient;
#endif
}

RO_INLINE W TYPED(min)(W x, W y) {
#if IS_FLOAT
    return ((y < x) | (y != y)) ? y : x;
#else
    return y < x ? y : x;
#endif
}

RO_INLINE W TYPED(max)(W x, W y) {
#if IS_FLOAT
    return ((y > x) | (y != y)) ? y : x;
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

/* ---- Operations that no update of a variable uses ------------------------------------------- */

RO_INLINE W TYPED(truncate_mod)(W x, W y) {
#if IS_FLOAT
    return fmod(x, y);
#else
    return (W)(x - TYPED(div)(x, y) * y);
#endif
}

#if IS_FLOAT || IS_SIGNED

/* Whether a truncated quotient with this remainder lies above the true one. */
RO_INLINE bool TYPED(rounded_up)(W remainder, W y) {
    return (remainder != 0) & ((remainder < 0) != (y < 0));
}

#endif

RO_INLINE W TYPED(floor_mod)(W x, W y) {
    W remainder = TYPED(truncate_mod)(x, y);
#if IS_FLOAT || IS_SIGNED
    return TYPED(rounded_up)(remainder, y) ? (W)(remainder + y) : remainder;
#else
    return remainder;
#endif
}

RO_INLINE W TYPED(floor_div)(W x, W y) {
#if IS_FLOAT
    return floor(LOAD(STORE(x / y)));
#elif IS_SIGNED
    return (W)(TYPED(div)(x, y) - TYPED(rounded_up)(TYPED(truncate_mod)(x, y), y));
#else
    return TYPED(div)(x, y);
#endif
}

RO_INLINE W TYPED(truncate_div)(W x, W y) {
#if IS_FLOAT
    return trunc(LOAD(STORE(x / y)));
#else
    return TYPED(div)(x, y);
#endif
}

RO_PACKED_LOOP(binary, floor_mod)
RO_PACKED_LOOP(binary, floor_div)
RO_PACKED_LOOP(binary, truncate_div)

#if IS_FLOAT || IS_SIGNED

RO_INLINE W TYPED(squared_difference)(W x, W y) {
    return (W)((x - y) * (x - y));
}

RO_PACKED_LOOP(binary, truncate_mod)
RO_PACKED_LOOP(binary, squared_difference)

#endif

#if IS_FLOAT

RO_INLINE W TYPED(div_no_nan)(W x, W y) {
    return y == 0 ? 0 : x / y;
}

RO_INLINE W TYPED(mul_no_nan)(W x, W y) {
    return y == 0 ? 0 : x * y;
}

RO_PACKED_LOOP(binary, div_no_nan)
RO_PACKED_LOOP(binary, mul_no_nan)

/* `z_is_full` and `y_is_full` are constants. The others repeat one element. */
RO_INLINE void TYPED(product_run)(W (*combine)(W, W), bool z_is_full, bool y_is_full,
                                  char *const *data, int64_t count) {
    T *out = (T *)data[0];
    const T *z = (const T *)data[1], *x = (const T *)data[2], *y = (const T *)data[3];
    W first_z = LOAD(*z), first_y = LOAD(*y);

    RO_INDEPENDENT
    RO_UNROLLED
    for (int64_t i = 0; i < count; i++) {
        W product = LOAD(STORE(LOAD(x[i]) * (y_is_full ? LOAD(y[i]) : first_y)));
        out[i] = STORE(combine(z_is_full ? LOAD(z[i]) : first_z, product));
    }
}

RO_INLINE void TYPED(product_body)(W (*combine)(W, W), char *const *data, const int64_t *steps,
                                   int64_t count) {
    if (steps[1] && steps[3])
        TYPED(product_run)(combine, true, true, data, count);
    else if (steps[1])
        TYPED(product_run)(combine, true, false, data, count);
    else if (steps[3])
        TYPED(product_run)(combine, false, true, data, count);
    else
        TYPED(product_run)(combine, false, false, data, count);
}

static void TYPED(add_product_loop)(char *const *data, const int64_t *steps, int64_t count) {
    TYPED(product_body)(TYPED(add), data, steps, count);
}

static void TYPED(sub_product_loop)(char *const *data, const int64_t *steps, int64_t count) {
    TYPED(product_body)(TYPED(sub), data, steps, count);
}

#endif

static void TYPED(clip_loop)(char *const *data, const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {sizeof(T), sizeof(T), sizeof(T), sizeof(T)};
    if (ro_repacked(TYPED(clip_loop), sizes, 4, data, steps, count))
        return;

    T *out = (T *)data[0];
    const T *x = (const T *)data[1], *least = (const T *)data[2], *most = (const T *)data[3];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = STORE(TYPED(max)(TYPED(min)(LOAD(x[i]), LOAD(most[i])), LOAD(least[i])));
}
