/* The shared body of loops over two inputs of one dtype. Templates include it. */

RO_INLINE void TYPED(binary_loop)(W (*function)(W, W), char *const *data, const int64_t *steps,
                                  int64_t count) {
    const int64_t size = sizeof(T);
    T *out = (T *)data[0];
    const T *x = (const T *)data[1], *y = (const T *)data[2];

    if (steps[0] == size && steps[1] == size && steps[2] == size) {
        RO_INDEPENDENT
        RO_UNROLLED
        for (int64_t i = 0; i < count; i++)
            out[i] = STORE(function(LOAD(x[i]), LOAD(y[i])));
    } else if (steps[0] == size && steps[1] == size && steps[2] == 0 && count > 0) {
        W right = LOAD(*y);
        RO_INDEPENDENT
        RO_UNROLLED
        for (int64_t i = 0; i < count; i++)
            out[i] = STORE(function(LOAD(x[i]), right));
    } else if (steps[0] == size && steps[1] == 0 && steps[2] == size && count > 0) {
        W left = LOAD(*x);
        RO_INDEPENDENT
        RO_UNROLLED
        for (int64_t i = 0; i < count; i++)
            out[i] = STORE(function(left, LOAD(y[i])));
    } else {
        int64_t out_stride = steps[0] / size, x_stride = steps[1] / size;
        int64_t y_stride = steps[2] / size;
        for (int64_t i = 0; i < count; i++)
            out[i * out_stride] = STORE(function(LOAD(x[i * x_stride]), LOAD(y[i * y_stride])));
    }
}

#ifndef RO_BINARY_LOOP
/* Makes TYPED(name_loop) from the scalar function TYPED(name). */
#define RO_BINARY_LOOP(name)                                                                       \
    static void TYPED(name##_loop)(char *const *data, const int64_t *steps, int64_t count) {       \
        TYPED(binary_loop)(TYPED(name), data, steps, count);                                       \
    }
#endif
