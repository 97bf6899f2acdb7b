#if IS_FLOAT

#define AT(m, i, j) (((T *)(m).data)[(i) * (m).row_stride + (j) * (m).column_stride])
#define FROM(m, i, j) ((ro_matrix){(char *)&AT(m, i, j), (m).row_stride, (m).column_stride})
#define BLOCK_COLUMNS ((int64_t)(BLOCK_ROW_BYTES / sizeof(T)))

/* c -= a b. The tiles can only add, so they get b negated. */
static void TYPED(subtract_product)(ro_product whole) {
    const ro_multiplier *multiplier = ro_multiplier_for(DTYPE);
    _Alignas(RO_SCRATCH_ALIGNMENT) T panels[BLOCK_DEPTH * BLOCK_COLUMNS];
    int64_t width = multiplier->tile_columns;

    if (whole.c.column_stride != 1)
        whole = ro_transposed_product(&whole);

    for (int64_t k = 0; k < whole.depth; k += BLOCK_DEPTH) {
        for (int64_t j = 0; j < whole.columns; j += BLOCK_COLUMNS) {
            ro_product block = {
                .a = FROM(whole.a, 0, k),
                .b = {(char *)panels, width, 1},
                .c = FROM(whole.c, 0, j),
                .rows = whole.rows,
                .depth = ro_min(BLOCK_DEPTH, whole.depth - k),
                .columns = ro_min(BLOCK_COLUMNS, whole.columns - j),
                .accumulates = true,
            };

            multiplier->pack(panels, &FROM(whole.b, k, j), block.depth, block.columns);
            for (int64_t i = 0; i < block.depth * ((block.columns + width - 1) & -width); i++)
                panels[i] = -panels[i];
            multiplier->by_tiles(&block, block.depth * width);
        }
    }
}

/* ---- Substitution --------------------------------------------------------------------------- */

/* Copies of the rows are contiguous whichever way b lies, so that the loops are vectorised. */
static void TYPED(substitute_narrow)(triangle t, ro_matrix b, int64_t columns) {
    T solved[NARROW][BLOCK_COLUMNS];

    for (int64_t step = 0; step < t.order; step++) {
        int64_t i = t.is_lower ? step : t.order - 1 - step;
        T *row = solved[step], pivot = t.has_unit_diagonal ? 1 : AT(t.matrix, i, i);

        for (int64_t j = 0; j < columns; j++)
            row[j] = AT(b, i, j);

        for (int64_t earlier = 0; earlier < step; earlier++) {
            T factor = AT(t.matrix, i, t.is_lower ? earlier : t.order - 1 - earlier);

            RO_INDEPENDENT
            for (int64_t j = 0; j < columns; j++)
                row[j] -= factor * solved[earlier][j];
        }

        for (int64_t j = 0; j < columns; j++)
            row[j] /= pivot;
        for (int64_t j = 0; j < columns; j++)
            AT(b, i, j) = row[j];
    }
}

/* Replaces b by the solution of t x = b. */
static void TYPED(substitute)(triangle t, ro_matrix b, int64_t columns) {
    if (t.order <= NARROW) {
        for (int64_t j = 0; j < columns; j += BLOCK_COLUMNS)
            TYPED(substitute_narrow)(t, FROM(b, 0, j), ro_min(BLOCK_COLUMNS, columns - j));
        return;
    }

    int64_t half = half_of(t.order), first = t.is_lower ? 0 : half, second = half - first;
    triangle before = t, after = t;

    before.matrix = FROM(t.matrix, first, first);
    before.order = t.is_lower ? half : t.order - half;
    after.matrix = FROM(t.matrix, second, second);
    after.order = t.order - before.order;

    ro_product update = {FROM(t.matrix, second, first), FROM(b, first, 0),     FROM(b, second, 0),
                         .rows = after.order,           .depth = before.order, .columns = columns};

    TYPED(substitute)(before, FROM(b, first, 0), columns);
    TYPED(subtract_product)(update);
    TYPED(substitute)(after, FROM(b, second, 0), columns);
}

static void TYPED(substitute_each)(void *argument, int64_t begin, int64_t end) {
    const solve_job *job = argument;

    for (int64_t i = begin; i < end; i++) {
        int64_t own = ro_broadcast_index(batch_of(job->sides), batch_of(job->matrices), i);
        ro_matrix matrix = matrix_at(job->matrices, own);
        triangle t = {job->transposes ? ro_transposed(matrix) : matrix, job->order,
                      .is_lower = job->is_lower != job->transposes};

        TYPED(substitute)(t, matrix_at(job->sides, i), job->columns);
    }
}

/* ---- Cholesky ------------------------------------------------------------------------------- */

static bool TYPED(cholesky_narrow)(ro_matrix a, int64_t order) {
    for (int64_t i = 0; i < order; i++) {
        for (int64_t j = 0; j <= i; j++) {
            T rest = AT(a, i, j);

            for (int64_t k = 0; k < j; k++)
                rest -= AT(a, i, k) * AT(a, j, k);
            if (j == i && rest <= 0)
                return false;
            AT(a, i, j) = j == i ? sqrt(rest) : rest / AT(a, j, j);
        }
    }
    return true;
}

/* Leaves garbage above the diagonal. False if the matrix is not positive definite. */
static bool TYPED(cholesky)(ro_matrix a, int64_t order) {
    if (order <= NARROW)
        return TYPED(cholesky_narrow)(a, order);

    int64_t half = half_of(order), rest = order - half;
    ro_matrix below = FROM(a, half, 0), corner = FROM(a, half, half);

    if (!TYPED(cholesky)(a, half))
        return false;
    TYPED(substitute)((triangle){a, half, .is_lower = true}, ro_transposed(below), rest);

    for (int64_t j = 0; j < rest; j += BLOCK_COLUMNS) {
        ro_matrix rows = FROM(below, j, 0);
        ro_product update = {rows,
                             ro_transposed(rows),
                             FROM(corner, j, j),
                             .rows = rest - j,
                             .depth = half,
                             .columns = ro_min(BLOCK_COLUMNS, rest - j)};

        TYPED(subtract_product)(update);
    }
    return TYPED(cholesky)(corner, rest);
}

static void TYPED(cholesky_each)(void *argument, int64_t begin, int64_t end) {
    const solve_job *job = argument;

    for (int64_t index = begin; index < end; index++) {
        ro_matrix a = matrix_at(job->matrices, index);
        bool is_definite = TYPED(cholesky)(a, job->order);

        for (int64_t i = 0; i < job->order; i++) {
            for (int64_t j = 0; !is_definite && j <= i; j++)
                AT(a, i, j) = NAN;
            memset(&AT(a, i, i) + 1, 0, (job->order - i - 1) * sizeof(T));
        }
    }
}

/* ---- Elimination ---------------------------------------------------------------------------- */

/* Negating one of the rows keeps the determinant. */
static void TYPED(exchange_rows)(ro_matrix m, int64_t a, int64_t b) {
    T *restrict upper = &AT(m, a, 0), *restrict lower = &AT(m, b, 0);

    for (int64_t j = 0; j < m.row_stride; j++) {
        T moved = upper[j];
        upper[j] = lower[j];
        lower[j] = -moved;
    }
}

/* Clears column k below the diagonal, in the columns up to `end`, and keeps the multipliers. */
static void TYPED(eliminate_column)(ro_matrix a, ro_matrix b, int64_t k, int64_t end) {
    int64_t order = a.row_stride, best = k;
    T largest = fabs(AT(a, k, k));

    for (int64_t i = k + 1; i < order; i++) {
        if (fabs(AT(a, i, k)) > largest) {
            largest = fabs(AT(a, i, k));
            best = i;
        }
    }

    if (best != k)
        TYPED(exchange_rows)(a, k, best);
    if (best != k && b.data)
        TYPED(exchange_rows)(b, k, best);

    const T *pivot_row = &AT(a, k, 0);
    for (int64_t i = k + 1; largest != 0 && i < order; i++) {
        T *row = &AT(a, i, 0), factor = row[k] /= pivot_row[k];

        for (int64_t j = k + 1; j < end; j++)
            row[j] -= factor * pivot_row[j];
    }
}

/* Factors columns `begin` up to `end` into L U. The rows of b follow those of a. */
static void TYPED(eliminate)(ro_matrix a, ro_matrix b, int64_t begin, int64_t end) {
    if (end - begin <= NARROW) {
        for (int64_t k = begin; k < end; k++)
            TYPED(eliminate_column)(a, b, k, end);
        return;
    }

    int64_t half = half_of(end - begin), middle = begin + half;
    triangle lower = {FROM(a, begin, begin), half, .is_lower = true, .has_unit_diagonal = true};
    ro_product update = {FROM(a, middle, begin),  FROM(a, begin, middle),
                         FROM(a, middle, middle), .rows = a.row_stride - middle,
                         .depth = half,           .columns = end - middle};

    TYPED(eliminate)(a, b, begin, middle);
    TYPED(substitute)(lower, FROM(a, begin, middle), end - middle);
    TYPED(subtract_product)(update);
    TYPED(eliminate)(a, b, middle, end);
}

static void TYPED(transpose)(ro_matrix square) {
    for (int64_t i = 0; i < square.row_stride; i++) {
        for (int64_t j = 0; j < i; j++) {
            T moved = AT(square, i, j);
            AT(square, i, j) = AT(square, j, i);
            AT(square, j, i) = moved;
        }
    }
}

static void TYPED(eliminate_each)(void *argument, int64_t begin, int64_t end) {
    const solve_job *job = argument;

    for (int64_t i = begin; i < end; i++) {
        ro_matrix a = matrix_at(job->matrices, i);
        ro_matrix b = job->sides ? matrix_at(job->sides, i) : (ro_matrix){0};
        triangle lower = {a, job->order, .is_lower = true, .has_unit_diagonal = true};

        if (job->transposes)
            TYPED(transpose)(a);
        TYPED(eliminate)(a, b, 0, job->order);
        if (job->sides) {
            TYPED(substitute)(lower, b, job->columns);
            TYPED(substitute)((triangle){a, job->order, .is_lower = false}, b, job->columns);
        }
    }
}

#undef AT
#undef FROM
#undef BLOCK_COLUMNS
#endif
