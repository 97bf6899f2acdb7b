/* Cholesky factors, linear systems, inverses and determinants. */
#include <math.h>

#include "kernels/convert.h"
#include "kernels/solve.h"
#include "kernels/walk.h"
#include "ops/matrices.h"

/* A tensor to work on in place of `output`: it starts as `start`, broadcast. */
static ro_tensor *working_copy(const ro_run *run, ro_tensor *output, const ro_tensor *start) {
    ro_dtype dtype = ro_working_dtype(start->dtype);
    ro_tensor *source = ro_converted(start, dtype, run->threads), *copy = NULL;

    if (source)
        copy = output ? ro_stand_in(output, dtype) : ro_tensor_alloc(dtype, start->shape);
    if (copy)
        ro_map(ro_copy_loop(dtype), (const ro_tensor *[]){copy, source}, 2, run->threads);
    ro_unref(source);
    return copy;
}

static int64_t order_of(const ro_tensor *squares) {
    return squares->shape.dims[squares->shape.rank - 1];
}

/* Entry `place` of all the diagonals, end to end. */
static double pivot_at(const ro_tensor *factors, int64_t place) {
    int64_t order = order_of(factors);
    return ro_load_float(factors->dtype, factors->data, place * order + place % order);
}

/* ---- Cholesky ------------------------------------------------------------------------------- */

static ro_status square_rule(ro_run *run) {
    ro_matrices given;

    RO_TRY(ro_input_squares(run, 0, &given));
    return ro_output_batch(run, 0, given.batch, RO_MATRIX(given.rows, given.columns));
}

static ro_status cholesky(ro_run *run) {
    ro_tensor *factors = working_copy(run, run->out[0], run->in[0]);
    if (!factors)
        return ro_failure();

    ro_cholesky(factors, run->threads);
    return ro_hand_back(RO_OK, run->out[0], factors, run->threads);
}

/* After Murray, "Differentiation of the Cholesky decomposition", 2016. It is symmetric. */
static ro_tensor *through_cholesky(ro_backward *g, ro_tensor *factor, ro_tensor *dy) {
    const ro_setting *transposed = RO_WITH({"adjoint", {true}});
    ro_tensor *product = ro_emit_product(g, factor, dy, RO_FLIP_A);
    ro_tensor *middle = ro_emit(g, "Sub", ro_emit_band(g, product, -1, 0),
                                ro_emit_scaled(g, ro_emit_band(g, product, 0, 0), 0.5));

    ro_tensor *left = ro_emit_with(g, "MatrixTriangularSolve", transposed, factor, middle);
    ro_tensor *both =
        ro_emit_with(g, "MatrixTriangularSolve", transposed, factor, ro_emit_transposed(g, left));
    return ro_emit_symmetric(g, both);
}

static void cholesky_gradient(ro_backward *g) {
    g->dx[0] = through_cholesky(g, g->y[0], g->dy[0]);
}

static void lower_cholesky_grad(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = through_cholesky(g, ro_emit_band(g, g->x[0], -1, 0), g->x[1]);
}

/* ---- Linear systems ------------------------------------------------------------------------- */

static ro_status triangular_solve_rule(ro_run *run) {
    ro_matrices given, sides;
    ro_dims batch;

    RO_TRY(ro_input_squares(run, 0, &given));
    RO_TRY(ro_input_matrices(run, 1, &sides));
    RO_TRY(ro_dims_broadcast(&batch, given.batch, sides.batch));

    given.batch = sides.batch;
    RO_TRY(ro_input_sides(run, given, &sides));
    return ro_output_batch(run, 0, ro_shape_of(&batch),
                           RO_MATRIX(ro_max(given.rows, sides.rows), sides.columns));
}

static ro_status triangular_solve(ro_run *run) {
    ro_tensor *triangles =
        ro_converted(run->in[0], ro_working_dtype(run->in[0]->dtype), run->threads);
    ro_tensor *sides = triangles ? working_copy(run, run->out[0], run->in[1]) : NULL;

    if (sides)
        ro_solve_triangular(triangles, ro_attr_bool(run, "lower"), ro_attr_bool(run, "adjoint"),
                            sides, run->threads);
    ro_unref(triangles);
    return ro_hand_back(sides ? RO_OK : ro_failure(), run->out[0], sides, run->threads);
}

static ro_status solve_rule(ro_run *run) {
    ro_matrices given, sides;
    ro_dims batch;

    RO_TRY(ro_input_squares(run, 0, &given));
    RO_TRY(ro_input_sides(run, given, &sides));
    ro_dims_set(&batch, given.batch);
    ro_dims_merge(&batch, sides.batch);
    return ro_output_batch(run, 0, ro_shape_of(&batch),
                           RO_MATRIX(ro_max(given.rows, sides.rows), sides.columns));
}

static ro_status check_pivots(const ro_tensor *factors) {
    int64_t order = order_of(factors);

    for (int64_t place = 0; place < factors->size / order; place++) {
        if (!(fabs(pivot_at(factors, place)) > 0))
            return ro_invalid("matrix %" PRId64 " of the input is not invertible", place / order);
    }
    return RO_OK;
}

static ro_status solve(ro_run *run) {
    ro_tensor *factors = working_copy(run, NULL, run->in[0]);
    ro_tensor *sides = factors ? working_copy(run, run->out[0], run->in[1]) : NULL;

    if (sides)
        ro_eliminate(factors, ro_attr_bool(run, "adjoint"), sides, run->threads);

    ro_status status = sides ? check_pivots(factors) : ro_failure();
    ro_unref(factors);
    return ro_hand_back(status, run->out[0], sides, run->threads);
}

/* From the gradient of the right-hand sides, that of the whole matrices. */
static ro_tensor *by_matrix(ro_backward *g, ro_tensor *by_sides) {
    bool adjoint = ro_attr_bool(&g->forward, "adjoint");
    ro_tensor *y = g->y[0];

    return ro_emit(g, "Neg",
                   ro_emit_product(g, adjoint ? y : by_sides, adjoint ? by_sides : y, RO_FLIP_B));
}

static void solve_gradient(ro_backward *g) {
    const ro_setting *flipped = RO_WITH({"adjoint", {!ro_attr_bool(&g->forward, "adjoint")}});

    g->dx[1] = ro_emit_with(g, "MatrixSolve", flipped, g->x[0], g->dy[0]);
    if (g->wants[0])
        g->dx[0] = by_matrix(g, g->dx[1]);
}

static void triangular_solve_gradient(ro_backward *g) {
    bool lower = ro_attr_bool(&g->forward, "lower");
    const ro_setting *flipped =
        RO_WITH({"lower", {lower}}, {"adjoint", {!ro_attr_bool(&g->forward, "adjoint")}});
    ro_tensor *by_sides = ro_emit_with(g, "MatrixTriangularSolve", flipped, g->x[0], g->dy[0]);

    g->dx[1] = ro_emit_unbroadcast(g, by_sides, g->x[1]);
    if (g->wants[0]) {
        ro_tensor *used = ro_emit_band(g, by_matrix(g, by_sides), lower ? -1 : 0, lower ? 0 : -1);
        g->dx[0] = ro_emit_unbroadcast(g, used, g->x[0]);
    }
}

static void lower_inverse(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *identity = ro_emit_band(g, ro_emit(g, "OnesLike", g->x[0]), 0, 0);
    outputs[0] = ro_emit_with(g, "MatrixSolve", ro_same_attrs, g->x[0], identity);
}

static void inverse_gradient(ro_backward *g) {
    g->dx[0] = by_matrix(g, ro_emit_product(g, g->y[0], g->dy[0], RO_FLIP_A));
}

/* ---- Determinants --------------------------------------------------------------------------- */

static ro_status determinant_rule(ro_run *run) {
    ro_matrices given;

    RO_TRY(ro_input_squares(run, 0, &given));
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, given.batch));
    return RO_OK;
}

/* The product is kept as a fraction and a power of two, so that it cannot overflow on the way. */
static ro_status store_determinant(ro_run *run, const ro_tensor *factors, int64_t matrix) {
    ro_dtype dtype = run->out[0]->dtype;
    int64_t order = order_of(factors), power = 0;
    double fraction = 1;

    for (int64_t i = 0; i < order; i++) {
        int exponent = 0;

        fraction = frexp(fraction * pivot_at(factors, matrix * order + i), &exponent);
        power += isfinite(fraction) ? exponent : 0;
    }

    if (run->num_outputs == 1)
        return ro_store_float(dtype, run->out[0]->data, matrix, scalbln(fraction, (long)power));

    double sign = fabs(fraction) > 0 ? copysign(1, fraction) : fraction;
    RO_TRY(ro_store_float(dtype, run->out[0]->data, matrix, sign));
    return ro_store_float(dtype, run->out[1]->data, matrix,
                          log(2 * fabs(fraction)) + (double)(power - 1) * M_LN2);
}

static ro_status determinant(ro_run *run) {
    ro_tensor *factors = working_copy(run, NULL, run->in[0]);
    ro_status status = RO_OK;
    if (!factors)
        return ro_failure();

    ro_eliminate(factors, false, NULL, run->threads);
    for (int64_t i = 0; status == RO_OK && i < run->out[0]->size; i++)
        status = store_determinant(run, factors, i);

    ro_unref(factors);
    return status;
}

/* The slope of the logarithm of a determinant is the transposed inverse. */
static ro_tensor *through_logarithm(ro_backward *g, ro_tensor *dy) {
    ro_tensor *scale = ro_emit_expanded(g, ro_emit_expanded(g, dy, -1), -1);

    return ro_emit(g, "Mul", scale,
                   ro_emit_with(g, "MatrixInverse", RO_WITH({"adjoint", {true}}), g->x[0]));
}

static void determinant_gradient(ro_backward *g) {
    g->dx[0] = through_logarithm(g, ro_emit(g, "Mul", g->dy[0], g->y[0]));
}

static void log_determinant_gradient(ro_backward *g) {
    g->dx[0] = through_logarithm(g, ro_dy_or_zeros(g, 1));
}

const ro_op_spec ro_solving_ops[] = {
    {
        .name = "Cholesky",
        .summary = "Gives the lower triangle whose product with its transpose is the input.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: {double, float, half}",
        .shape = square_rule,
        .kernel = cholesky,
        .gradient = cholesky_gradient,
    },
    {
        .name = "CholeskyGrad",
        .summary = "Gives the gradient of Cholesky, from its output l.",
        .inputs = "l: T; grad: T",
        .outputs = "output: T",
        .attrs = "T: {half, float, double}",
        .lower = lower_cholesky_grad,
    },
    {
        .name = "MatrixTriangularSolve",
        .summary = "Solves linear systems, reading one triangle of each matrix.",
        .inputs = "matrix: T; rhs: T",
        .outputs = "output: T",
        .attrs = "lower: bool = true; adjoint: bool = false; T: {bfloat16, double, float, half}",
        .shape = triangular_solve_rule,
        .kernel = triangular_solve,
        .gradient = triangular_solve_gradient,
    },
    {
        .name = "MatrixSolve",
        .summary = "Solves linear systems.",
        .inputs = "matrix: T; rhs: T",
        .outputs = "output: T",
        .attrs = "adjoint: bool = false; T: {double, float, half}",
        .shape = solve_rule,
        .kernel = solve,
        .gradient = solve_gradient,
    },
    {
        .name = "MatrixInverse",
        .summary = "Inverts square matrices.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "adjoint: bool = false; T: {double, float, half}",
        .shape = square_rule,
        .lower = lower_inverse,
        .gradient = inverse_gradient,
    },
    {
        .name = "MatrixDeterminant",
        .summary = "Gives the determinants of square matrices.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "T: {half, float, double}",
        .shape = determinant_rule,
        .kernel = determinant,
        .gradient = determinant_gradient,
    },
    {
        .name = "LogMatrixDeterminant",
        .summary = "Gives the signs of determinants, and the logarithms of their magnitudes.",
        .inputs = "input: T",
        .outputs = "sign: T; log_abs_determinant: T",
        .attrs = "T: {half, float, double}",
        .shape = determinant_rule,
        .kernel = determinant,
        .gradient = log_determinant_gradient,
    },
    {0},
};
