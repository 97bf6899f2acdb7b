/* Decompositions that the host computes, which in Python is LAPACK. Their rules are here. */
#include "ops/host.h"
#include "ops/lowering.h"
#include "ops/matrices.h"

/* ---- Shapes --------------------------------------------------------------------------------- */

static int64_t shorter_side(ro_matrices given) {
    return ro_min(given.rows, given.columns); /* RO_UNKNOWN is less than any length. */
}

/* An orthonormal basis of `rows` rows. Unless it is full, it has only the columns that count. */
static ro_status output_basis(ro_run *run, int32_t index, ro_matrices given, int64_t rows) {
    int64_t columns = ro_attr_bool(run, "full_matrices") ? rows : shorter_side(given);
    return ro_output_batch(run, index, given.batch, RO_MATRIX(rows, columns));
}

static ro_status qr_rule(ro_run *run) {
    ro_matrices given;

    RO_TRY(ro_input_matrices(run, 0, &given));
    RO_TRY(output_basis(run, 0, given, given.rows));

    int64_t rows = ro_attr_bool(run, "full_matrices") ? given.rows : shorter_side(given);
    return ro_output_batch(run, 1, given.batch, RO_MATRIX(rows, given.columns));
}

static ro_status svd_rule(ro_run *run) {
    ro_matrices given;

    RO_TRY(ro_input_matrices(run, 0, &given));
    RO_TRY(ro_output_batch(run, 0, given.batch, RO_VECTOR(shorter_side(given))));
    if (!ro_attr_bool(run, "compute_uv")) {
        RO_TRY(ro_output(run, 1, RO_VECTOR(0)));
        return ro_output(run, 2, RO_VECTOR(0));
    }

    RO_TRY(output_basis(run, 1, given, given.rows));
    return output_basis(run, 2, given, given.columns);
}

static ro_status eigen_rule(ro_run *run) {
    ro_matrices given;

    RO_TRY(ro_input_squares(run, 0, &given));
    RO_TRY(ro_output_batch(run, 0, given.batch, RO_VECTOR(given.rows)));
    if (!ro_attr_bool(run, "compute_v"))
        return ro_output(run, 1, RO_VECTOR(0));
    return ro_output_batch(run, 1, given.batch, RO_MATRIX(given.rows, given.rows));
}

static ro_status least_squares_rule(ro_run *run) {
    ro_matrices given, sides;

    RO_TRY(ro_input_matrices(run, 0, &given));
    RO_TRY(ro_input_sides(run, given, &sides));
    RO_TRY(ro_expect_rank(run, 2, 0));
    return ro_output_batch(run, 0, given.batch, RO_MATRIX(given.columns, sides.columns));
}

/* ---- Steps of the gradients ----------------------------------------------------------------- */

static ro_tensor *times(ro_backward *g, ro_tensor *a, ro_tensor *b) {
    return ro_emit_product(g, a, b, RO_FLIP_NONE);
}

static ro_tensor *as_row(ro_backward *g, ro_tensor *vectors) {
    return ro_emit_expanded(g, vectors, -2);
}

static ro_tensor *as_column(ro_backward *g, ro_tensor *vectors) {
    return ro_emit_expanded(g, vectors, -1);
}

static ro_tensor *less_transpose(ro_backward *g, ro_tensor *x) {
    return ro_emit(g, "Sub", x, ro_emit_transposed(g, x));
}

/* Divides element (i, j) by values[j] - values[i], and gives 0 where those are equal. */
static ro_tensor *over_gaps(ro_backward *g, ro_tensor *x, ro_tensor *values) {
    return ro_emit(g, "DivNoNan", x, ro_emit(g, "Sub", as_row(g, values), as_column(g, values)));
}

/* The part of x that lies outside the span of an orthonormal basis. */
static ro_tensor *beyond(ro_backward *g, ro_tensor *basis, ro_tensor *x) {
    return ro_emit(g, "Sub", x, times(g, basis, ro_emit_product(g, basis, x, RO_FLIP_A)));
}

/* The first `count` columns, and the others. */
static ro_tensor **split_columns(ro_backward *g, ro_tensor *x, int64_t count) {
    return ro_emit_all(g, "SplitV", RO_WITH({"num_split", {2}}), x, RO_EMIT_INTS(g, count, -1),
                       ro_emit_int(g, -1));
}

static bool knows_sides(ro_backward *g, int64_t *rows, int64_t *columns) {
    ro_shape shape = g->x[0]->shape;

    *rows = ro_dim(shape, shape.rank - 2);
    *columns = ro_dim(shape, shape.rank - 1);
    return ro_emit_needs(g, ro_min(*rows, *columns) != RO_UNKNOWN, "the size of the matrices");
}

static void refuse_full_basis(ro_backward *g) {
    ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "the columns that full_matrices adds are arbitrary, "
                                               "so they have no gradient"));
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/* Only the lower triangle is read, so it gets the gradient of both. */
static void eigen_gradient(ro_backward *g) {
    bool has_vectors = ro_attr_bool(&g->forward, "compute_v");
    ro_tensor *v =
        has_vectors ? g->y[1] : ro_pick(ro_emit_all(g, "SelfAdjointEigV2", NULL, g->x[0]), 1);
    ro_tensor *middle = ro_emit(g, "MatrixDiag", ro_dy_or_zeros(g, 0));

    if (has_vectors && g->dy[1])
        middle = ro_emit(g, "AddV2", middle,
                         over_gaps(g, ro_emit_product(g, v, g->dy[1], RO_FLIP_A), g->y[0]));

    ro_tensor *whole = ro_emit_symmetric(g, ro_emit_product(g, times(g, v, middle), v, RO_FLIP_B));
    g->dx[0] = ro_emit(g, "Sub", ro_emit_scaled(g, ro_emit_band(g, whole, -1, 0), 2),
                       ro_emit_band(g, whole, 0, 0));
}

/* After Walter and Lehmann, "Algorithmic differentiation of linear algebra functions", 2018. */
static ro_tensor *through_tall_qr(ro_backward *g, ro_tensor *q, ro_tensor *r, ro_tensor *dq,
                                  ro_tensor *dr) {
    ro_tensor *turn = ro_emit(g, "AddV2", ro_emit_product(g, q, dq, RO_FLIP_A),
                              ro_emit_product(g, r, dr, RO_FLIP_B));
    ro_tensor *inside = times(g, q, ro_emit_band(g, less_transpose(g, turn), -1, 0));
    ro_tensor *sides = ro_emit_transposed(g, ro_emit(g, "AddV2", inside, beyond(g, q, dq)));
    ro_tensor *solved =
        ro_emit_with(g, "MatrixTriangularSolve", RO_WITH({"lower", {false}}), r, sides);

    return ro_emit(g, "AddV2", times(g, q, dr), ro_emit_transposed(g, solved));
}

/* The columns of a wide matrix past its square are only multiplied by q. */
static void qr_gradient(ro_backward *g) {
    ro_tensor *q = g->y[0], *dq = ro_dy_or_zeros(g, 0), *dr = ro_dy_or_zeros(g, 1);
    int64_t rows, columns;

    if (!knows_sides(g, &rows, &columns))
        return;
    if (rows > columns && ro_attr_bool(&g->forward, "full_matrices"))
        refuse_full_basis(g);
    if (rows >= columns) {
        g->dx[0] = through_tall_qr(g, q, g->y[1], dq, dr);
        return;
    }

    ro_tensor *r = ro_pick(split_columns(g, g->y[1], rows), 0);
    ro_tensor *rest = ro_pick(split_columns(g, g->x[0], rows), 1);
    ro_tensor **parts = split_columns(g, dr, rows), *by_rest = ro_pick(parts, 1);

    dq = ro_emit(g, "AddV2", dq, ro_emit_product(g, rest, by_rest, RO_FLIP_B));
    g->dx[0] = ro_emit(g, "ConcatV2", through_tall_qr(g, q, r, dq, ro_pick(parts, 0)),
                       times(g, q, by_rest), ro_emit_int(g, -1));
}

typedef struct basis {
    ro_tensor *vectors, *gradient;
} basis;

/* Cuts a full basis down to `count` columns. Those fix one more, so they get its gradient. */
static basis thinned(ro_backward *g, int32_t output, int64_t rows, int64_t count) {
    ro_tensor **vectors = split_columns(g, g->y[output], count), *kept = ro_pick(vectors, 0);
    ro_tensor **gradients = split_columns(g, ro_dy_or_zeros(g, output), count);
    ro_tensor *tilt = ro_emit_product(g, ro_pick(gradients, 1), kept, RO_FLIP_A);

    if (g->dy[output] && rows > count + 1)
        refuse_full_basis(g);
    return (basis){kept,
                   ro_emit(g, "Sub", ro_pick(gradients, 0), times(g, ro_pick(vectors, 1), tilt))};
}

/* What one basis adds to the gradient, short of the product with the other basis. */
static ro_tensor *through_basis(ro_backward *g, basis b, ro_tensor *s) {
    ro_tensor *turn = less_transpose(g, ro_emit_product(g, b.vectors, b.gradient, RO_FLIP_A));
    ro_tensor *scaled =
        ro_emit(g, "Mul", over_gaps(g, turn, ro_emit(g, "Square", s)), as_row(g, s));

    return ro_emit(g, "AddV2", times(g, b.vectors, scaled),
                   ro_emit(g, "DivNoNan", beyond(g, b.vectors, b.gradient), as_row(g, s)));
}

/* After Townsend, "Differentiating the singular value decomposition", 2016. */
static void svd_gradient(ro_backward *g) {
    ro_tensor *s = g->y[0], *ds = as_row(g, ro_dy_or_zeros(g, 0));
    int64_t rows, columns;

    if (!ro_attr_bool(&g->forward, "compute_uv")) {
        ro_tensor **whole = ro_emit_all(g, "Svd", NULL, g->x[0]);
        g->dx[0] = ro_emit_product(g, ro_emit(g, "Mul", ro_pick(whole, 1), ds), ro_pick(whole, 2),
                                   RO_FLIP_B);
        return;
    }

    basis u = {g->y[1], ro_dy_or_zeros(g, 1)}, v = {g->y[2], ro_dy_or_zeros(g, 2)};
    if (ro_attr_bool(&g->forward, "full_matrices") && knows_sides(g, &rows, &columns)) {
        u = thinned(g, 1, rows, ro_min(rows, columns));
        v = thinned(g, 2, columns, ro_min(rows, columns));
    }

    ro_tensor *left = ro_emit(g, "AddV2", ro_emit(g, "Mul", u.vectors, ds), through_basis(g, u, s));
    g->dx[0] = ro_emit(g, "AddV2", ro_emit_product(g, left, v.vectors, RO_FLIP_B),
                       ro_emit_product(g, u.vectors, through_basis(g, v, s), RO_FLIP_B));
}

/*
 * The normal equations, which serve only for the gradient. A wide matrix is turned tall for them,
 * and so is its pseudo-inverse turned back.
 */
static void lower_least_squares(ro_backward *g, ro_tensor **outputs) {
    if (!ro_attr_bool(&g->forward, "fast"))
        ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "the op has a gradient only if fast is true"));

    ro_tensor *sides = ro_emit(g, "StridedSlice", ro_emit_shape(g, g->x[0]), RO_EMIT_INTS(g, -2),
                               RO_EMIT_INTS(g, RO_MAX_RANK), RO_EMIT_INTS(g, 1));
    ro_tensor *order = ro_pick(ro_emit_all(g, "TopKV2", NULL, sides, ro_emit_int(g, 2)), 1);
    ro_tensor *tall = ro_emit_turned(g, g->x[0], order);

    ro_tensor *gram = ro_emit_product(g, tall, tall, RO_FLIP_A);
    ro_tensor *diagonal = ro_emit(g, "AddV2", ro_emit(g, "MatrixDiagPart", gram),
                                  ro_emit_cast(g, g->x[2], g->x[0]->dtype));
    ro_tensor *inverse = ro_emit(g, "MatrixSolve", ro_emit(g, "MatrixSetDiag", gram, diagonal),
                                 ro_emit_transposed(g, tall));
    outputs[0] = times(g, ro_emit_turned(g, inverse, order), g->x[1]);
}

#define T_REAL "T: {double, float, half}"

const ro_op_spec ro_decomposition_ops[] = {
    {
        .name = "Qr",
        .summary = "Factors matrices into an orthonormal q and an upper triangular r.",
        .inputs = "input: T",
        .outputs = "q: T; r: T",
        .attrs = "full_matrices: bool = false; " T_REAL,
        .shape = qr_rule,
        .kernel = ro_run_by_host,
        .gradient = qr_gradient,
    },
    {
        .name = "Svd",
        .summary = "Gives singular values, largest first, and the left and right singular vectors.",
        .inputs = "input: T",
        .outputs = "s: T; u: T; v: T",
        .attrs = "compute_uv: bool = true; full_matrices: bool = false; " T_REAL,
        .shape = svd_rule,
        .kernel = ro_run_by_host,
        .gradient = svd_gradient,
    },
    {
        .name = "SelfAdjointEigV2",
        .summary =
            "Gives the eigenvalues of symmetric matrices, least first, and the eigenvectors.",
        .inputs = "input: T",
        .outputs = "e: T; v: T",
        .attrs = "compute_v: bool = true; " T_REAL,
        .shape = eigen_rule,
        .kernel = ro_run_by_host,
        .gradient = eigen_gradient,
    },
    {
        .name = "MatrixSolveLs",
        .summary = "Gives the shortest solutions that leave the least squared error.",
        .inputs = "matrix: T; rhs: T; l2_regularizer: double",
        .outputs = "output: T",
        .attrs = T_REAL "; fast: bool = true",
        .shape = least_squares_rule,
        .kernel = ro_run_by_host,
        .lower = lower_least_squares,
    },
    {0},
};
