#if IS_FLOAT
#define HIGHEST ((W)INFINITY)
#define LOWEST ((W)-INFINITY)
#elif IS_SIGNED
#define HIGHEST ((W)(UINT64_MAX >> (65 - 8 * sizeof(W))))
#define LOWEST ((W)(-HIGHEST - 1))
#else
#define HIGHEST ((W)UINT64_MAX)
#define LOWEST ((W)0)
#endif

typedef W TYPED(combiner)(W, W);

RO_INLINE W TYPED(sum)(W x, W y) {
    return (W)(x + y);
}

RO_INLINE W TYPED(product)(W x, W y) {
    return (W)(x * y);
}

/* These two pass over a NaN in y. */
RO_INLINE W TYPED(greater)(W x, W y) {
    return y > x ? y : x;
}

RO_INLINE W TYPED(lesser)(W x, W y) {
    return y < x ? y : x;
}

RO_INLINE bool TYPED(is_nan)(W x) {
#if IS_FLOAT
    return x != x;
#else
    (void)x;
    return false;
#endif
}

/* In these two a NaN wins. */
RO_INLINE W TYPED(maximum)(W x, W y) {
    W result = TYPED(greater)(x, y);
    return TYPED(is_nan)(y) ? y : result;
}

RO_INLINE W TYPED(minimum)(W x, W y) {
    W result = TYPED(lesser)(x, y);
    return TYPED(is_nan)(y) ? y : result;
}

/* Folds four elements apart from the running result, so that they need not wait for it. */
RO_INLINE W TYPED(fold_four)(TYPED(combiner) combine, W identity, const T *x, int64_t stride) {
    bool skips_nan = combine == TYPED(greater) || combine == TYPED(lesser);
    W first = skips_nan ? combine(identity, LOAD(x[0])) : LOAD(x[0]);
    W three = combine(combine(first, LOAD(x[stride])), LOAD(x[2 * stride]));

    return combine(three, LOAD(x[3 * stride]));
}

RO_INLINE W TYPED(fold_row)(TYPED(combiner) combine, W identity, const T *x, int64_t count) {
    W result = identity;
    int64_t i = 0;

    if (count >= 2 * LANES) {
        W lanes[LANES];

        EACH_LANE
        for (int64_t lane = 0; lane < LANES; lane++)
            lanes[lane] = identity;
        for (; i + 4 * LANES <= count; i += 4 * LANES) {
            EACH_LANE
            for (int64_t lane = 0; lane < LANES; lane++)
                lanes[lane] =
                    combine(lanes[lane], TYPED(fold_four)(combine, identity, x + i + lane, LANES));
        }
        for (; i + LANES <= count; i += LANES) {
            EACH_LANE
            for (int64_t lane = 0; lane < LANES; lane++)
                lanes[lane] = combine(lanes[lane], LOAD(x[i + lane]));
        }
        for (int64_t lane = 0; lane < LANES / 2; lane++)
            result = combine(result, combine(lanes[lane], lanes[lane + LANES / 2]));
    }

    for (; i < count; i++)
        result = combine(result, LOAD(x[i]));
    return result;
}

RO_INLINE void TYPED(fold_columns)(TYPED(combiner) combine, W identity, W *restrict out, const T *x,
                                   int64_t rows, int64_t columns, int64_t stride) {
    for (int64_t j = 0; j < columns; j++)
        out[j] = identity;
    for (; rows >= 4; rows -= 4, x += 4 * stride) {
        RO_INDEPENDENT
        for (int64_t j = 0; j < columns; j++)
            out[j] = combine(out[j], TYPED(fold_four)(combine, identity, x + j, stride));
    }
    for (; rows > 0; rows--, x += stride) {
        RO_INDEPENDENT
        for (int64_t j = 0; j < columns; j++)
            out[j] = combine(out[j], LOAD(x[j]));
    }
}

RO_INLINE bool TYPED(beats)(bool greatest, W x, W best) {
    return greatest ? x > best : x < best;
}

/* Finds the best stretch of a long row with vectors, and then looks into that stretch alone. */
RO_INLINE int64_t TYPED(search_row)(bool greatest, const T *x, int64_t count) {
    enum { STRETCH = 256 };
    const W worst = greatest ? LOWEST : HIGHEST;
    TYPED(combiner) *better = greatest ? TYPED(greater) : TYPED(lesser);
    W best = worst;
    int64_t place = 0;

    if (count < 4 * LANES) {
        for (int64_t i = 0; i < count; i++) {
            place += (i - place) & -(int64_t)TYPED(beats)(greatest, LOAD(x[i]), best);
            best = better(best, LOAD(x[i]));
        }
        return place;
    }

    for (int64_t i = 0; i < count; i += STRETCH) {
        W found = TYPED(fold_row)(better, worst, x + i, ro_min(STRETCH, count - i));
        place = TYPED(beats)(greatest, found, best) ? i : place;
        best = better(best, found);
    }
    while (best != worst && LOAD(x[place]) != best)
        place++;
    return place;
}

RO_INLINE void TYPED(search_columns)(bool greatest, int64_t *restrict places, const T *x,
                                     int64_t rows, int64_t columns, int64_t stride) {
    W best[RO_SEARCH_WIDTH];

    for (int64_t j = 0; j < columns; j++) {
        best[j] = greatest ? LOWEST : HIGHEST;
        places[j] = 0;
    }

    /* Too few columns for a vector. Down a long one, a new best is rare and a branch is cheap. */
    if (columns < 8 && rows >= 64) {
        for (int64_t j = 0; j < columns; j++) {
            for (int64_t i = 0; i < rows; i++) {
                if (__builtin_expect(TYPED(beats)(greatest, LOAD(x[i * stride + j]), best[j]), 0)) {
                    best[j] = LOAD(x[i * stride + j]);
                    places[j] = i;
                }
            }
        }
        return;
    }

    for (int64_t i = 0; i < rows; i++, x += stride) {
        for (int64_t j = 0; j < columns; j++) {
            W value = LOAD(x[j]), so_far = best[j];
            places[j] += (i - places[j]) & -(int64_t)TYPED(beats)(greatest, value, so_far);
            best[j] = greatest ? TYPED(greater)(so_far, value) : TYPED(lesser)(so_far, value);
        }
    }
}

#ifndef MATRIX_LOOP
#define MATRIX_LOOP(name)                                                                          \
    static void TYPED(name)(void *out, const void *in, int64_t rows, int64_t columns,              \
                            int64_t stride)

#define FOLD(name, identity)                                                                       \
    MATRIX_LOOP(name##_rows) {                                                                     \
        for (int64_t i = 0; i < rows; i++)                                                         \
            ((W *)out)[i] =                                                                        \
                TYPED(fold_row)(TYPED(name), identity, (const T *)in + i * stride, columns);       \
    }                                                                                              \
    MATRIX_LOOP(name##_columns) {                                                                  \
        TYPED(fold_columns)(TYPED(name), identity, out, in, rows, columns, stride);                \
    }

#define SEARCH(name, greatest)                                                                     \
    MATRIX_LOOP(name##_rows) {                                                                     \
        for (int64_t i = 0; i < rows; i++)                                                         \
            ((int64_t *)out)[i] =                                                                  \
                TYPED(search_row)(greatest, (const T *)in + i * stride, columns);                  \
    }                                                                                              \
    MATRIX_LOOP(name##_columns) {                                                                  \
        TYPED(search_columns)(greatest, out, in, rows, columns, stride);                           \
    }

#define REDUCER(name)                                                                              \
    { TYPED(name##_rows), TYPED(name##_columns) }
#endif

FOLD(sum, 0)
FOLD(product, 1)
FOLD(maximum, LOWEST)
FOLD(minimum, HIGHEST)
SEARCH(argmax, true)
SEARCH(argmin, false)

static const ro_reducers TYPED(reducers) = {
    .folds[RO_FOLD_SUM] = REDUCER(sum),
    .folds[RO_FOLD_PROD] = REDUCER(product),
    .folds[RO_FOLD_MAX] = REDUCER(maximum),
    .folds[RO_FOLD_MIN] = REDUCER(minimum),
    .argmax = REDUCER(argmax),
    .argmin = REDUCER(argmin),
};

#undef HIGHEST
#undef LOWEST
