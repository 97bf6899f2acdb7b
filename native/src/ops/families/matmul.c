/* Matrix products. The attrs grad_a and its kin are hints that change no result. */
#include "kernels/matmul.h"
#include "ops/gradient.h"

/* What each op allows before the last two dimensions. */
enum { NO_BATCH, EQUAL_BATCHES, BROADCAST_BATCHES };

/* The adjoint of a real matrix is its transpose. */
static ro_matmul_options options_of(const ro_run *run) {
    if (run->op->spec.variant == NO_BATCH)
        return (ro_matmul_options){.transpose_a = ro_attr_bool(run, "transpose_a"),
                                   .transpose_b = ro_attr_bool(run, "transpose_b")};
    return (ro_matmul_options){.transpose_a = ro_attr_bool(run, "adj_x"),
                               .transpose_b = ro_attr_bool(run, "adj_y")};
}

static int64_t count_rows(ro_shape shape, bool transpose) {
    return ro_dim(shape, shape.rank - (transpose ? 1 : 2));
}

static int64_t count_columns(ro_shape shape, bool transpose) {
    return count_rows(shape, !transpose);
}

static ro_shape batch_of(ro_shape shape) {
    return shape.rank == RO_UNKNOWN ? RO_ANY_SHAPE : ro_subshape(shape, 0, shape.rank - 2);
}

static ro_status batch_shape(const ro_run *run, ro_dims *batch) {
    ro_shape a = run->in[0]->shape, b = run->in[1]->shape;

    batch->rank = 0;
    if (run->op->spec.variant == NO_BATCH)
        return RO_OK;
    if (run->op->spec.variant == BROADCAST_BATCHES) {
        if (ro_dims_broadcast(batch, batch_of(a), batch_of(b)) != RO_OK)
            return ro_error_prepend("in the batch dimensions of x and y: ");
        return RO_OK;
    }

    ro_dims_set(batch, batch_of(a));
    if (!ro_dims_merge(batch, batch_of(b)))
        return ro_invalid("x and y must have the same batch dimensions, but their shapes are %s "
                          "and %s",
                          ro_shape_text(a), ro_shape_text(b));
    return RO_OK;
}

static ro_status matmul_rule(ro_run *run) {
    ro_matmul_options options = options_of(run);
    ro_shape a = run->in[0]->shape, b = run->in[1]->shape;
    int32_t greatest_rank = run->op->spec.variant == NO_BATCH ? 2 : RO_MAX_RANK;
    ro_dims shape;

    RO_TRY(ro_expect_ranks(run, 0, 2, greatest_rank));
    RO_TRY(ro_expect_ranks(run, 1, 2, greatest_rank));

    int64_t columns = count_columns(a, options.transpose_a);
    int64_t rows = count_rows(b, options.transpose_b);
    if (!ro_dim_compatible(columns, rows))
        return ro_invalid("the inner dimensions must be equal, but they are %" PRId64
                          " and %" PRId64 ": %s is %s%s and %s is %s%s",
                          columns, rows, ro_input_name(run, 0), ro_shape_text(a),
                          options.transpose_a ? " transposed" : "", ro_input_name(run, 1),
                          ro_shape_text(b), options.transpose_b ? " transposed" : "");

    RO_TRY(batch_shape(run, &shape));
    RO_TRY(ro_dims_extend(&shape, RO_MATRIX(count_rows(a, options.transpose_a),
                                            count_columns(b, options.transpose_b))));
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status matmul(ro_run *run) {
    ro_matmul_options options = options_of(run);

    options.epilogue = run->epilogue;
    return ro_matmul(&options, run->out[0], run->in[0], run->in[1], run->threads);
}

static ro_status mixed_matmul_rule(ro_run *run) {
    ro_dtype dtype = ro_output_dtype(run, 0);

    for (int32_t i = 0; i < 2; i++) {
        if (ro_dtype_in(run->in[i]->dtype, RO_FLOATS) && !ro_dtype_in(dtype, RO_FLOATS))
            return ro_invalid("Tout must be a float dtype when %s is %s, but it is %s",
                              ro_input_name(run, i), ro_dtype_name(run->in[i]->dtype),
                              ro_dtype_name(dtype));
    }
    return matmul_rule(run);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *product(ro_backward *g, ro_tensor *a, bool flip_a, ro_tensor *b, bool flip_b) {
    if (a && b && a->shape.rank == 2 && b->shape.rank == 2)
        return ro_emit_with(g, "MatMul",
                            RO_WITH({"transpose_a", {flip_a}}, {"transpose_b", {flip_b}}), a, b);
    return ro_emit_with(g, "BatchMatMulV2", RO_WITH({"adj_x", {flip_a}}, {"adj_y", {flip_b}}), a,
                        b);
}

static bool has_known_rows(const ro_tensor *x) {
    return x->shape.rank > 2 && x->shape.dims[x->shape.rank - 1] > 0;
}

static ro_tensor *as_rows(ro_backward *g, ro_tensor *x) {
    return x ? ro_emit(g, "Reshape", x, RO_EMIT_INTS(g, -1, x->shape.dims[x->shape.rank - 1]))
             : NULL;
}

/* Gives an input's gradient that input's batch dimensions and dtype. */
static ro_tensor *fit(ro_backward *g, ro_tensor *gradient, int32_t input) {
    if (g->forward.op->spec.variant == BROADCAST_BATCHES && g->x[1 - input]->shape.rank != 2)
        gradient = ro_emit_unbroadcast(g, gradient, g->x[input]);
    return ro_emit_cast(g, gradient, g->x[input]->dtype);
}

static void matmul_gradient(ro_backward *g) {
    ro_matmul_options options = options_of(&g->forward);
    bool flip_a = options.transpose_a, flip_b = options.transpose_b;
    ro_tensor *dy = g->dy[0];

    if (g->wants[0]) {
        ro_tensor *b = ro_emit_cast(g, g->x[1], dy->dtype);
        g->dx[0] =
            fit(g, flip_a ? product(g, b, flip_b, dy, true) : product(g, dy, false, b, !flip_b), 0);
    }
    if (g->wants[1]) {
        ro_tensor *a = ro_emit_cast(g, g->x[0], dy->dtype);

        /* A matrix that a whole batch shares needs one tall product, not a sum of many. */
        if (g->x[1]->shape.rank == 2 && !flip_a && has_known_rows(g->x[0]) && has_known_rows(dy)) {
            a = as_rows(g, a);
            dy = as_rows(g, dy);
        }
        g->dx[1] =
            fit(g, flip_b ? product(g, dy, true, a, flip_a) : product(g, a, !flip_a, dy, false), 1);
    }
}

#define BATCH_FLAGS                                                                                \
    "adj_x: bool = false; adj_y: bool = false; grad_x: bool = false; grad_y: bool = false"

const ro_op_spec ro_matmul_ops[] = {
    {
        .name = "MatMul",
        .summary = "Multiplies the matrix a by the matrix b.",
        .inputs = "a: T; b: T",
        .outputs = "product: T",
        .attrs = "transpose_a: bool = false; transpose_b: bool = false; "
                 "T: {bfloat16, half, float, double, int32, int64, uint8, uint16, uint32, uint64}; "
                 "grad_a: bool = false; grad_b: bool = false",
        .flags = RO_OP_PRODUCT,
        .shape = matmul_rule,
        .kernel = matmul,
        .variant = NO_BATCH,
        .gradient = matmul_gradient,
    },
    {
        .name = "BatchMatMul",
        .summary = "Multiplies two stacks of matrices that have the same batch dimensions.",
        .inputs = "x: T; y: T",
        .outputs = "output: T",
        .attrs = "T: {bfloat16, half, float, double, int32, int64}; " BATCH_FLAGS,
        .flags = RO_OP_PRODUCT,
        .shape = matmul_rule,
        .kernel = matmul,
        .variant = EQUAL_BATCHES,
        .gradient = matmul_gradient,
    },
    {
        .name = "BatchMatMulV2",
        .summary = "Multiplies two stacks of matrices, and broadcasts the batch dimensions.",
        .inputs = "x: T; y: T",
        .outputs = "output: T",
        .attrs = "T: {bfloat16, half, float, double, int16, int32, int64, uint8, uint16, uint32, "
                 "uint64}; " BATCH_FLAGS,
        .flags = RO_OP_PRODUCT,
        .shape = matmul_rule,
        .kernel = matmul,
        .variant = BROADCAST_BATCHES,
        .gradient = matmul_gradient,
    },
    {
        .name = "BatchMatMulV3",
        .summary = "Multiplies two stacks of matrices of any dtypes, and gives the dtype Tout.",
        .inputs = "x: Ta; y: Tb",
        .outputs = "output: Tout",
        .attrs = "Ta: {bfloat16, half, float, double, uint8, int8, int16, int32, int64}; "
                 "Tb: {bfloat16, half, float, double, uint8, int8, int16, int32, int64}; "
                 "Tout: {bfloat16, half, float, double, int16, int32, int64}; " BATCH_FLAGS,
        .flags = RO_OP_PRODUCT,
        .shape = mixed_matmul_rule,
        .kernel = matmul,
        .variant = BROADCAST_BATCHES,
        .gradient = matmul_gradient,
    },
    {0},
};
