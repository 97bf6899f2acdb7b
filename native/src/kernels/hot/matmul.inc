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
RO_INLINE void TYPED(tile)(int rows, int vectors, const ro_product *product, const tile_place *at,
                           T *c, int64_t c_stride, bool accumulates) {
    int64_t runs = count_runs(product), b_down = product->b.row_stride, pace = at->pace;
    int64_t across = product->starts ? 1 : product->a.column_stride;
    int64_t length = product->starts ? product->depth / runs : product->depth;
    const char *ahead = at->ahead;
    const T *b = at->b;
    VECTOR sums[RO_TILE_ROWS][2] = {0};

    UNROLLED
    for (int i = 0; i < rows; i++)
        __builtin_prefetch(c + i * c_stride + LANES, 1);

    for (int64_t run = 0; run < runs; run++) {
        const T *a[RO_TILE_ROWS];

        UNROLLED
        for (int i = 0; i < rows; i++)
            a[i] = run_start(product, at->row + i, run, sizeof(T));

        for (int64_t k = 0, left = length; left > 0; left--, k += across, b += b_down) {
            __builtin_prefetch(ahead += pace, 0, 2);

            UNROLLED
            for (int i = 0; i < rows; i++) {
                UNROLLED
                for (int j = 0; j < vectors; j++)
                    ADD_PRODUCT(sums[i][j], SPREAD(a[i][k]), ((const VECTOR *)b)[j]);
            }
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

RO_INLINE void TYPED(tile_of_height)(int vectors, const ro_product *product, const tile_place *at,
                                     T *c, int64_t c_stride, bool accumulates) {
    switch (at->rows) {
    case 1: TYPED(tile)(1, vectors, product, at, c, c_stride, accumulates); break;
    case 2: TYPED(tile)(2, vectors, product, at, c, c_stride, accumulates); break;
    case 3: TYPED(tile)(3, vectors, product, at, c, c_stride, accumulates); break;
    case 4: TYPED(tile)(4, vectors, product, at, c, c_stride, accumulates); break;
    case 5: TYPED(tile)(5, vectors, product, at, c, c_stride, accumulates); break;
    default: TYPED(tile)(RO_TILE_ROWS, vectors, product, at, c, c_stride, accumulates); break;
    }
}

/* A function of its own, so that no caller's variables compete for its registers. */
__attribute__((noinline)) static void TYPED(any_tile)(const ro_product *product,
                                                      const tile_place *at) {
    T spare[RO_TILE_ROWS * TILE_COLUMNS]; /* For a tile that ends inside a vector. */
    int64_t c_stride = product->c.row_stride, columns = at->columns;
    bool fits = (columns & (LANES - 1)) == 0, accumulates = product->accumulates;
    T *to = fits ? at->c : spare;
    int64_t stride = fits ? c_stride : TILE_COLUMNS;

    if (columns > LANES)
        TYPED(tile_of_height)(2, product, at, to, stride, fits && accumulates);
    else
        TYPED(tile_of_height)(1, product, at, to, stride, fits && accumulates);

    for (int64_t i = 0; !fits && i < at->rows; i++) {
        const T *sums = spare + i * TILE_COLUMNS;
        T *row = (T *)at->c + i * c_stride;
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
static int64_t TYPED(row_of_tiles)(const ro_product *product, int64_t panel_stride) {
    enum { VECTORS = 8 };
    int64_t a_across = product->a.column_stride, b_down = product->b.row_stride;
    int64_t depth = product->depth, done = product->columns & -(VECTORS * LANES);
    bool accumulates = product->accumulates;
    const T *a = (const T *)product->a.data;

    for (int64_t column = 0; column < done; column += VECTORS * LANES) {
        const T *b = (const T *)product->b.data + column / TILE_COLUMNS * panel_stride;
        VECTOR sums[VECTORS] = {0}, *to = (VECTOR *)((T *)product->c.data + column);

        for (int64_t k = 0; k < depth; k++, b += b_down) {
            UNROLLED
            for (int j = 0; j < VECTORS; j++)
                ADD_PRODUCT(sums[j], SPREAD(a[k * a_across]),
                            ((const VECTOR *)(b + j / 2 * panel_stride))[j % 2]);
        }

        UNROLLED
        for (int j = 0; j < VECTORS; j++)
            to[j] = accumulates ? to[j] + sums[j] : sums[j];
    }
    return done;
}

/* Each panel goes over the rows from `first` to `end`. Their tiles fetch the next between them. */
static void TYPED(block_of_tiles)(const ro_product *product, int64_t panel_stride, int64_t first,
                                  int64_t end) {
    bool fetches = product->next_panel && first == 0;
    int64_t j =
        product->rows == 1 && !product->starts ? TYPED(row_of_tiles)(product, panel_stride) : 0;
    tile_place at = {
        .pace = fetches ? 2 * RO_VECTOR_BYTES / ro_ceil_div(end - first, RO_TILE_ROWS) : 0,
    };

    for (; j < product->columns; j += TILE_COLUMNS) {
        const T *b = (const T *)product->b.data + j / TILE_COLUMNS * panel_stride;

        at.b = b;
        at.columns = ro_min(TILE_COLUMNS, product->columns - j);
        at.ahead = !fetches                            ? at.b
                   : j + at.columns < product->columns ? (const char *)(b + panel_stride)
                                                       : product->next_panel;

        for (at.row = first; at.row < end; at.row += at.rows) {
            at.rows = tile_height(end - at.row);
            at.c = (T *)product->c.data + at.row * product->c.row_stride + j;
            TYPED(any_tile)(product, &at);
            at.ahead += at.pace * product->depth;
        }
    }
}

static void TYPED(by_tiles)(const ro_product *product, int64_t panel_stride) {
    int64_t row_bytes = product->columns * (int64_t)sizeof(T), pitch = product->c.row_stride;
    int64_t most = BLOCK_ROWS;

    if (product->rows > 2 * RO_TILE_ROWS && product->depth * row_bytes <= SMALL_B_BYTES)
        most = ro_ceil_div(RO_EPILOGUE_BYTES, 2 * RO_TILE_ROWS * ro_max(row_bytes, 1)) * 2 *
               RO_TILE_ROWS;

    for (int64_t first = 0, rows; first < product->rows; first += rows) {
        rows = product->rows - first < most + RO_TILE_ROWS ? product->rows - first : most;
        TYPED(block_of_tiles)(product, panel_stride, first, first + rows);

        if (product->epilogue)
            product->epilogue->run(product->epilogue, product->c.data + first * pitch * sizeof(T),
                                   rows, product->columns, pitch);
    }
}

/* ---- Dot products --------------------------------------------------------------------------- */

RO_INLINE T TYPED(total)(VECTOR lanes) {
    enum { PIECES = RO_VECTOR_BYTES / 16, EACH = 16 / sizeof(T) };
    union {
        VECTOR whole;
        T __attribute__((vector_size(16))) pieces[PIECES];
    } sum = {lanes};
    T total = 0;

    UNROLLED
    for (int i = 1; i < PIECES; i++)
        sum.pieces[0] += sum.pieces[i];
    UNROLLED
    for (int i = 0; i < EACH / 2; i++)
        total += sum.pieces[0][i] + sum.pieces[0][i + EACH / 2];
    return total;
}

/* A vector at `k` of each row times one of each column, with zeros where `keeps` has them. */
RO_INLINE void TYPED(dot_step)(int rows, int columns, VECTOR (*sums)[DOT_COLUMNS], const T **a,
                               const T *b, int64_t b_across, int64_t k, lane_bits keeps) {
    UNROLLED
    for (int j = 0; j < columns; j++) {
        VECTOR y = (VECTOR)(*(const lane_bits *)(b + j * b_across + k) & keeps);

        UNROLLED
        for (int i = 0; i < rows; i++)
            ADD_PRODUCT(sums[i][j], (VECTOR)(*(const lane_bits *)(a[i] + k) & keeps), y);
    }
}

/* Both counts are constants. A run ends with its last whole vector, less what is done already. */
RO_INLINE void TYPED(dots)(int rows, int columns, const ro_product *product, int64_t row,
                           int64_t column, int64_t length, lane_bits last) {
    int64_t b_across = product->b.column_stride, runs = count_runs(product);
    const T *b = (const T *)product->b.data + column * b_across;
    VECTOR sums[4][DOT_COLUMNS] = {0};

    for (int64_t run = 0; run < runs; run++, b += length) {
        const T *a[4];

        UNROLLED
        for (int i = 0; i < rows; i++)
            a[i] = run_start(product, row + i, run, sizeof(T));
        for (int64_t k = 0; k + LANES < length; k += LANES)
            TYPED(dot_step)(rows, columns, sums, a, b, b_across, k, ~(lane_bits){0});
        TYPED(dot_step)(rows, columns, sums, a, b, b_across, length - LANES, last);
    }

    UNROLLED
    for (int i = 0; i < rows; i++) {
        UNROLLED
        for (int j = 0; j < columns; j++) {
            T *out = (T *)product->c.data + (row + i) * product->c.row_stride +
                     (column + j) * product->c.column_stride;
            T sum = TYPED(total)(sums[i][j]);

            *out = product->accumulates ? *out + sum : sum;
        }
    }
}

RO_INLINE void TYPED(rows_of_dots)(int rows, const ro_product *product, int64_t row, int64_t length,
                                   lane_bits last) {
    int64_t column = 0;

    for (; rows > 1 && column + DOT_COLUMNS <= product->columns; column += DOT_COLUMNS)
        TYPED(dots)(rows, DOT_COLUMNS, product, row, column, length, last);
    for (; column < product->columns; column++)
        TYPED(dots)(rows, 1, product, row, column, length, last);
}

static void TYPED(by_dots)(const ro_product *product) {
    int64_t length = product->depth / count_runs(product), row = 0;
    lane_bits last = {0};

    memset((T *)&last + (-length & (LANES - 1)), 0xff, ((length - 1) % LANES + 1) * sizeof(T));
    for (; row + 4 <= product->rows; row += 4)
        TYPED(rows_of_dots)(4, product, row, length, last);
    for (; row < product->rows; row++)
        TYPED(rows_of_dots)(1, product, row, length, last);
}

static const ro_multiplier TYPED(multiplier) = {
    .tile_columns = TILE_COLUMNS,
    .pack = TYPED(pack),
    .by_tiles = TYPED(by_tiles),
    .by_dots = TYPED(by_dots),
};

#undef VECTOR
#undef QUAD
