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

#if IS_FLOAT
/* Setting every bit makes a NaN, and costs less than choosing between vectors does. */
RO_INLINE W TYPED(nan_if)(bool condition, W x) {
    typedef __typeof__(_Generic(x, float : UINT32_MAX, double : UINT64_MAX)) word;
    word bits;

    memcpy(&bits, &x, sizeof x);
    bits |= condition ? ~(word)0 : 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* One comparison finds a NaN in either of two elements. */
RO_INLINE W TYPED(extreme_of_four)(TYPED(combiner) better, const T *x, int64_t stride) {
    W a = LOAD(x[0]), b = LOAD(x[stride]), c = LOAD(x[2 * stride]), d = LOAD(x[3 * stride]);
    W result = better(better(a, b), better(c, d));

    return TYPED(nan_if)(isunordered(c, d), TYPED(nan_if)(isunordered(a, b), result));
}
#endif

/* Folds four elements apart from the running result, so that they need not wait for it. */
RO_INLINE W TYPED(fold_four)(TYPED(combiner) combine, W identity, const T *x, int64_t stride) {
#if IS_FLOAT
    if (combine == TYPED(maximum))
        return TYPED(extreme_of_four)(TYPED(greater), x, stride);
    if (combine == TYPED(minimum))
        return TYPED(extreme_of_four)(TYPED(lesser), x, stride);
#endif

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
#pragma GCC unroll 8
        for (int64_t lane = 0; lane < LANES / 2; lane++)
            result = combine(result, combine(lanes[lane], lanes[lane + LANES / 2]));
    }

    for (; i < count; i++)
        result = combine(result, LOAD(x[i]));
    return result;
}

/* Rows too short for a vector go four at a time, which share the cost of the loop. */
RO_INLINE void TYPED(fold_rows)(TYPED(combiner) combine, W identity, W *restrict out, const T *x,
                                int64_t rows, int64_t columns, int64_t stride) {
    for (; columns < 2 * LANES && rows >= 4; rows -= 4, x += 4 * stride, out += 4) {
        W a = identity, b = identity, c = identity, d = identity;

        for (int64_t j = 0; j < columns; j++) {
            a = combine(a, LOAD(x[j]));
            b = combine(b, LOAD(x[stride + j]));
            c = combine(c, LOAD(x[2 * stride + j]));
            d = combine(d, LOAD(x[3 * stride + j]));
        }
        memcpy(out, (W[]){a, b, c, d}, 4 * sizeof(W));
    }
    for (; rows > 0; rows--, x += stride)
        *out++ = TYPED(fold_row)(combine, identity, x, columns);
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

/* Looks at every element, as vectors do that sooner than a loop with a branch finds the first. */
static int32_t TYPED(first_place)(W value, const T *x, int32_t count) {
    uint32_t place = UINT32_MAX;

    for (int32_t i = 0; i < count; i++) {
        uint32_t here = (uint32_t)i | -(uint32_t)(LOAD(x[i]) != value);
        place = here < place ? here : place;
    }
    return (int32_t)place;
}

/* One pass, in which each lane keeps its own best. The last vector overlaps the one before. */
RO_INLINE int64_t TYPED(search_lanes)(bool greatest, const T *x, int32_t count) {
    TYPED(combiner) *better = greatest ? TYPED(greater) : TYPED(lesser);
    W best[LANES];
    int32_t found[LANES];

    EACH_LANE
    for (int32_t lane = 0; lane < LANES; lane++) {
        best[lane] = greatest ? LOWEST : HIGHEST;
        found[lane] = 0;
    }
    for (int32_t next = 0; next < count; next += LANES) {
        int32_t i = next < count - LANES ? next : count - LANES;
        const T *y = x + i;

        EACH_LANE
        for (int32_t lane = 0; lane < LANES; lane++) {
            int32_t here = i & -(int32_t)TYPED(beats)(greatest, LOAD(y[lane]), best[lane]);
            found[lane] = here > found[lane] ? here : found[lane];
            best[lane] = better(best[lane], LOAD(y[lane]));
        }
    }

    W top = greatest ? LOWEST : HIGHEST;
#pragma GCC unroll 8
    for (int32_t lane = 0; lane < LANES / 2; lane++)
        top = better(top, better(best[lane], best[lane + LANES / 2]));

    uint32_t place = UINT32_MAX;
    EACH_LANE
    for (int32_t lane = 0; lane < LANES; lane++) {
        uint32_t here = (uint32_t)(found[lane] + lane) | -(uint32_t)(best[lane] != top);
        place = here < place ? here : place;
    }
    return place;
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

    if (count <= STRETCH)
        return TYPED(search_lanes)(greatest, x, (int32_t)count);

    for (int64_t i = 0; i < count; i += STRETCH) {
        W found = TYPED(fold_row)(better, worst, x + i, ro_min(STRETCH, count - i));
        place = TYPED(beats)(greatest, found, best) ? i : place;
        best = better(best, found);
    }
    if (best == worst)
        return 0;
    return place + TYPED(first_place)(best, x + place, (int32_t)ro_min(STRETCH, count - place));
}

/* Rows are counted in 32 bits, a band at a time, so that their numbers fill fewer vectors. */
RO_INLINE void TYPED(search_columns)(bool greatest, int64_t *restrict places, const T *x,
                                     int64_t rows, int64_t columns, int64_t stride) {
    enum { BAND = 1 << 12 };
    W best[RO_SEARCH_WIDTH];
    int32_t found[RO_SEARCH_WIDTH];

    for (int64_t j = 0; j < columns; j++) {
        best[j] = greatest ? LOWEST : HIGHEST;
        places[j] = 0;
    }

    for (int64_t top = 0; top < rows; top += BAND) {
        memset(found, -1, columns * sizeof *found);
        for (int32_t i = 0; i < ro_min(BAND, rows - top); i++, x += stride) {
            for (int64_t j = 0; j < columns; j++) {
                W value = LOAD(x[j]), so_far = best[j];
                int32_t here = i | ((int32_t)TYPED(beats)(greatest, value, so_far) - 1);

                found[j] = here > found[j] ? here : found[j];
                best[j] = greatest ? TYPED(greater)(so_far, value) : TYPED(lesser)(so_far, value);
            }
        }
        for (int64_t j = 0; j < columns; j++)
            places[j] = found[j] < 0 ? places[j] : top + found[j];
    }
}

/*
 * Lays narrow rows end to end, to fill the vectors. `search` leaves a candidate for each place in
 * those long rows, and they compete with the rows that are left over.
 */
static void TYPED(search_narrow)(bool greatest, ro_matrix_loop *search, int64_t *places, const T *x,
                                 int64_t rows, int64_t columns) {
    int64_t candidates[RO_SEARCH_WIDTH], joined = RO_SEARCH_WIDTH / 2 / columns & -8;
    int64_t left = rows % joined;

    search(candidates, x, rows / joined, joined * columns, joined * columns);
    for (int64_t j = 0; j < columns; j++) {
        W best = greatest ? LOWEST : HIGHEST;

        places[j] = 0;
        for (int64_t i = 0; i < joined + left; i++) {
            int64_t row =
                i < joined ? candidates[i * columns + j] * joined + i : rows - left + (i - joined);
            W value = LOAD(x[row * columns + j]);

            if (TYPED(beats)(greatest, value, best) || (value == best && row < places[j])) {
                best = value;
                places[j] = row;
            }
        }
    }
}

#ifndef MATRIX_LOOP
#define MATRIX_LOOP(name)                                                                          \
    static void TYPED(name)(void *out, const void *in, int64_t rows, int64_t columns,              \
                            int64_t stride)

#define FOLD(name, identity)                                                                       \
    MATRIX_LOOP(name##_rows) {                                                                     \
        TYPED(fold_rows)(TYPED(name), identity, out, in, rows, columns, stride);                   \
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
        if (columns < 16 && columns == stride && rows >= 256)                                      \
            TYPED(search_narrow)(greatest, TYPED(name##_columns), out, in, rows, columns);         \
        else                                                                                       \
            TYPED(search_columns)(greatest, out, in, rows, columns, stride);                       \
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
