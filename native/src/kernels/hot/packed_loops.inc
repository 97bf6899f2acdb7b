/*
 * The shared bodies of loops that have code for contiguous operands alone, a third the size of
 * binary_loop.inc's. Each takes a scalar function, and the loop itself to call on packed operands.
 */
#ifndef HAS_PACKED_BODIES
#define HAS_PACKED_BODIES /* Until the next dtype. */

RO_INLINE void TYPED(unary_body)(W (*function)(W), ro_loop *self, char *const *data,
                                 const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {sizeof(T), sizeof(T)};
    if (ro_repacked(self, sizes, 2, data, steps, count))
        return;

    T *out = (T *)data[0];
    const T *x = (const T *)data[1];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = STORE(function(LOAD(x[i])));
}

RO_INLINE void TYPED(binary_body)(W (*function)(W, W), ro_loop *self, char *const *data,
                                  const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {sizeof(T), sizeof(T), sizeof(T)};
    if (ro_repacked(self, sizes, 3, data, steps, count))
        return;

    T *out = (T *)data[0];
    const T *x = (const T *)data[1], *y = (const T *)data[2];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = STORE(function(LOAD(x[i]), LOAD(y[i])));
}

RO_INLINE void TYPED(test_body)(bool (*function)(W), ro_loop *self, char *const *data,
                                const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {1, sizeof(T)};
    if (ro_repacked(self, sizes, 2, data, steps, count))
        return;

    uint8_t *out = (uint8_t *)data[0];
    const T *x = (const T *)data[1];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = function(LOAD(x[i]));
}

RO_INLINE void TYPED(relation_body)(bool (*function)(W, W), ro_loop *self, char *const *data,
                                    const int64_t *steps, int64_t count) {
    static const int64_t sizes[] = {1, sizeof(T), sizeof(T)};
    if (ro_repacked(self, sizes, 3, data, steps, count))
        return;

    uint8_t *out = (uint8_t *)data[0];
    const T *x = (const T *)data[1], *y = (const T *)data[2];
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = function(LOAD(x[i]), LOAD(y[i]));
}

#ifndef RO_PACKED_LOOP
/* Makes TYPED(name_loop) from the scalar function TYPED(name) and one of the bodies above. */
#define RO_PACKED_LOOP(kind, name)                                                                 \
    static void TYPED(name##_loop)(char *const *data, const int64_t *steps, int64_t count) {       \
        TYPED(kind##_body)(TYPED(name), TYPED(name##_loop), data, steps, count);                   \
    }
#endif

#endif
