#define VECTOR TYPED(vector)
#define QUAD TYPED(quad)

/* Both may lie anywhere that an element may. */
typedef T VECTOR __attribute__((vector_size(RO_VECTOR_BYTES), aligned(sizeof(T))));
typedef T QUAD __attribute__((vector_size(4 * sizeof(T)), aligned(sizeof(T))));

/* ---- Packing -------------------------------------------------------------------------------- */

/* Transposes four rows of four elements, in two rounds that each map onto shuffles. */
RO_INLINE void TYPED(transpose_quads)(T *to, const T *from, int64_t stride) {
    QUAD a = *(const QUAD *)from, b = *(const QUAD *)(from + stride);
    QUAD c = *(const QUAD *)(from + 2 * stride), d = *(const QUAD *)(from + 3 * stride);
    QUAD ab_low = {a[0], b[0], a[1], b[1]}, ab_high = {a[2], b[2], a[3], b[3]};
    QUAD cd_low = {c[0], d[0], c[1], d[1]}, cd_high = {c[2], d[2], c[3], d[3]};

    *(QUAD *)to = (QUAD){ab_low[0], ab_low[1], cd_low[0], cd_low[1]};
    *(QUAD *)(to + TILE_COLUMNS) = (QUAD){ab_low[2], ab_low[3], cd_low[2], cd_low[3]};
    *(QUAD *)(to + 2 * TILE_COLUMNS) = (QUAD){ab_high[0], ab_high[1], cd_high[0], cd_high[1]};
    *(QUAD *)(to + 3 * TILE_COLUMNS) = (QUAD){ab_high[2], ab_high[3], cd_high[2], cd_high[3]};
}

/* Where element (k, j) goes. */
RO_INLINE T *TYPED(packed)(T *panels, int64_t depth, int64_t k, int64_t j) {
    return panels + (j & -TILE_COLUMNS) * depth + k * TILE_COLUMNS + (j & (TILE_COLUMNS - 1));
}

static void TYPED(pack)(void *panels, const ro_matrix *from, int64_t depth, int64_t columns) {
    const T *x = (const T *)from->data;
    int64_t down = from->row_stride, across = from->column_stride;
    int64_t whole = columns & -TILE_COLUMNS, done = across == 1 ? whole : columns & -4;

    for (int64_t k = 0; whole < columns && k < depth; k++) {
        VECTOR *row = (VECTOR *)TYPED(packed)(panels, depth, k, whole);
        row[0] = row[1] = (VECTOR){0};
    }

    for (int64_t k = 0; across == 1 && k < depth; k++) {
        for (int64_t j = 0; j < done; j += TILE_COLUMNS) {
            VECTOR *row = (VECTOR *)TYPED(packed)(panels, depth, k, j);
            row[0] = *(const VECTOR *)(x + k * down + j);
            row[1] = *(const VECTOR *)(x + k * down + j + LANES);
        }
    }

    for (int64_t j = 0; across != 1 && j < done; j += 4) {
        T *to = TYPED(packed)(panels, depth, 0, j);
        int64_t k = 0;

        for (; k + 4 <= depth; k += 4)
            TYPED(transpose_quads)(to + k * TILE_COLUMNS, x + j * across + k, across);
        for (; k < depth; k++) {
            for (int64_t i = 0; i < 4; i++)
                to[k * TILE_COLUMNS + i] = x[(j + i) * across + k];
        }
    }

    for (int64_t j = done; j < columns; j++) {
        T *to = TYPED(packed)(panels, depth, 0, j);
        for (int64_t k = 0; k < depth; k++)
            to[k * TILE_COLUMNS] = x[k * down + j * across];
    }
}

/* ---- Tiles ---------------------------------------------------------------------------------- */

/* `rows` and `vectors` are constants, so that the sums stay in registers. */
RO_INLINE void TYPED(tile)(int rows, int vectors, const ro_product *product, const T *a, const T *b,
                           T *c, int64_t c_stride, bool accumulates) {
    int64_t a_down = product->a.row_stride, a_across = product->a.column_stride;
    int64_t b_down = product->b.row_stride, depth = product->depth;
    VECTOR sums[RO_TILE_ROWS][2] = {0};

    UNROLLED
    for (int i = 0; i < rows; i++)
        __builtin_prefetch(c + i * c_stride + LANES, 1);

    for (int64_t k = 0; k < depth; k++) {
        const VECTOR *b_row = (const VECTOR *)(b + k * b_down);

        UNROLLED
        for (int i = 0; i < rows; i++) {
            UNROLLED
            for (int j = 0; j < vectors; j++)
                sums[i][j] += a[i * a_down + k * a_across] * b_row[j];
        }
    }

    UNROLLED
    for (int i = 0; i < rows; i++) {
        VECTOR *c_row = (VECTOR *)(c + i * c_stride);

        UNROLLED
        for (int j = 0; j < vectors; j++)
            c_row[j] = accumulates ? c_row[j] + sums[i][j] : sums[i][j];
    }
}

RO_INLINE void TYPED(tile_of_height)(int64_t rows, int vectors, const ro_product *product,
                                     const T *a, const T *b, T *c, int64_t c_stride,
                                     bool accumulates) {
    switch (rows) {
    case 1: TYPED(tile)(1, vectors, product, a, b, c, c_stride, accumulates); break;
    case 2: TYPED(tile)(2, vectors, product, a, b, c, c_stride, accumulates); break;
    case 3: TYPED(tile)(3, vectors, product, a, b, c, c_stride, accumulates); break;
    case 4: TYPED(tile)(4, vectors, product, a, b, c, c_stride, accumulates); break;
    case 5: TYPED(tile)(5, vectors, product, a, b, c, c_stride, accumulates); break;
    default: TYPED(tile)(RO_TILE_ROWS, vectors, product, a, b, c, c_stride, accumulates); break;
    }
}

/* A function of its own, so that no caller's variables compete for its registers. */
__attribute__((noinline)) static void TYPED(any_tile)(const ro_product *product, const T *a,
                                                      const T *b, T *c, int64_t rows,
                                                      int64_t columns) {
    T spare[RO_TILE_ROWS * TILE_COLUMNS]; /* For a tile that ends inside a vector. */
    int64_t c_stride = product->c.row_stride;
    bool fits = (columns & (LANES - 1)) == 0, accumulates = product->accumulates;
    T *to = fits ? c : spare;
    int64_t stride = fits ? c_stride : TILE_COLUMNS;

    if (columns > LANES)
        TYPED(tile_of_height)(rows, 2, product, a, b, to, stride, fits && accumulates);
    else
        TYPED(tile_of_height)(rows, 1, product, a, b, to, stride, fits && accumulates);

    for (int64_t i = 0; !fits && i < rows; i++) {
        const T *sums = spare + i * TILE_COLUMNS;
        T *row = c + i * c_stride;
        int64_t j = 0;

        for (; j + 4 <= columns; j += 4) {
            QUAD sum = *(const QUAD *)(sums + j);
            *(QUAD *)(row + j) = accumulates ? *(QUAD *)(row + j) + sum : sum;
        }
        for (; j < columns; j++)
            row[j] = accumulates ? row[j] + sums[j] : sums[j];
    }
}

/* One row's tile has too few sums to keep the CPU busy, so this does several. Gives how far. */
static int64_t TYPED(row_of_tiles)(const ro_product *product, const T *a, T *c,
                                   int64_t panel_stride) {
    enum { VECTORS = 8 };
    int64_t a_across = product->a.column_stride, b_down = product->b.row_stride;
    int64_t depth = product->depth, done = product->columns & -(VECTORS * LANES);
    bool accumulates = product->accumulates;

    for (int64_t column = 0; column < done; column += VECTORS * LANES) {
        const T *b = (const T *)product->b.data + column / TILE_COLUMNS * panel_stride;
        VECTOR sums[VECTORS] = {0}, *to = (VECTOR *)(c + column);

        for (int64_t k = 0; k < depth; k++, b += b_down) {
            UNROLLED
            for (int j = 0; j < VECTORS; j++)
                sums[j] += a[k * a_across] * ((const VECTOR *)(b + j / 2 * panel_stride))[j % 2];
        }

        UNROLLED
        for (int j = 0; j < VECTORS; j++)
            to[j] = accumulates ? to[j] + sums[j] : sums[j];
    }
    return done;
}

static void TYPED(by_tiles)(const ro_product *product, int64_t panel_stride) {
    for (int64_t i = 0; i < product->rows; i += RO_TILE_ROWS) {
        const T *a = (const T *)product->a.data + i * product->a.row_stride;
        T *c = (T *)product->c.data + i * product->c.row_stride;
        int64_t rows = ro_min(RO_TILE_ROWS, product->rows - i);
        int64_t done = rows == 1 ? TYPED(row_of_tiles)(product, a, c, panel_stride) : 0;

        for (int64_t j = done; j < product->columns; j += TILE_COLUMNS) {
            const T *b = (const T *)product->b.data + j / TILE_COLUMNS * panel_stride;
            TYPED(any_tile)(product, a, b, c + j, rows, ro_min(TILE_COLUMNS, product->columns - j));
        }
    }
}

/* ---- Dot products --------------------------------------------------------------------------- */

/* Several rows of a times one column of b. `rows` is a constant. */
RO_INLINE void TYPED(dots)(int rows, const ro_product *product, int64_t row, int64_t column) {
    int64_t a_down = product->a.row_stride, depth = product->depth, k = 0;
    const T *a = (const T *)product->a.data + row * a_down;
    const T *b = (const T *)product->b.data + column * product->b.column_stride;
    T *c = (T *)product->c.data + column * product->c.column_stride;
    VECTOR sums[4][2] = {0};

    for (; k + 2 * LANES <= depth; k += 2 * LANES) {
        UNROLLED
        for (int i = 0; i < rows; i++) {
            const VECTOR *x = (const VECTOR *)(a + i * a_down + k), *y = (const VECTOR *)(b + k);
            sums[i][0] += x[0] * y[0];
            sums[i][1] += x[1] * y[1];
        }
    }

    UNROLLED
    for (int i = 0; i < rows; i++) {
        VECTOR lanes = sums[i][0] + sums[i][1];
        T *out = c + (row + i) * product->c.row_stride, sum = 0;

        UNROLLED
        for (int64_t lane = 0; lane < LANES / 2; lane++)
            sum += lanes[lane] + lanes[lane + LANES / 2];
        for (int64_t rest = k; rest < depth; rest++)
            sum += a[i * a_down + rest] * b[rest];
        *out = product->accumulates ? *out + sum : sum;
    }
}

static void TYPED(by_dots)(const ro_product *product) {
    int64_t row = 0;

    for (; row + 4 <= product->rows; row += 4) {
        for (int64_t column = 0; column < product->columns; column++)
            TYPED(dots)(4, product, row, column);
    }
    for (; row < product->rows; row++) {
        for (int64_t column = 0; column < product->columns; column++)
            TYPED(dots)(1, product, row, column);
    }
}

static const ro_multiplier TYPED(multiplier) = {
    .tile_columns = TILE_COLUMNS,
    .pack = TYPED(pack),
    .by_tiles = TYPED(by_tiles),
    .by_dots = TYPED(by_dots),
};

#undef VECTOR
#undef QUAD
