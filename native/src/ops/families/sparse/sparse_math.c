/* Sums and products of sparse tensors. None of them makes its sparse input dense. */
#include "ops/lowering.h"
#include "ops/sparse.h"

enum { INDICES, VALUES, SHAPE, OTHER };

static ro_status check_sparse(const ro_run *run) {
    int64_t count, rank;

    RO_TRY(ro_expect_sparse(run, INDICES, &count, &rank));
    return ro_check_sparse_bounds(run->in[INDICES], run->in[SHAPE]);
}

/* ---- Sums along axes ------------------------------------------------------------------------ */

static ro_status reduce_rule(ro_run *run) {
    int64_t rank = run->in[SHAPE]->size;
    ro_dims axes;

    RO_TRY(check_sparse(run));
    RO_TRY(ro_input_ints(run, OTHER, &axes));
    for (int32_t i = 0, axis; rank != RO_UNKNOWN && i < axes.rank; i++) {
        if (axes.dims[i] != RO_UNKNOWN_INT)
            RO_TRY(ro_axis("reduction_axes", axes.dims[i], (int32_t)rank, &axis));
    }
    return RO_OK;
}

/* The input with a length of 1 along the reduced axes, and the axes that the output has. */
typedef struct collapsed {
    ro_tensor *indices, *shape, *kept;
} collapsed;

static collapsed collapse(ro_backward *g) {
    ro_tensor *shape = g->x[SHAPE], *all = ro_emit_positions(g, ro_emit_shape(g, shape));
    ro_tensor *matches =
        ro_emit(g, "Equal", ro_emit_expanded(g, all, 1), ro_emit_axes(g, g->x[OTHER], shape));
    ro_tensor *stays = ro_emit(g, "LogicalNot", ro_emit(g, "Any", matches, ro_emit_int(g, 1)));

    return (collapsed){
        .indices = ro_emit_where(g, stays, g->x[INDICES]),
        .shape = ro_emit(g, "SelectV2", stays, shape, ro_emit_number(g, shape, 1)),
        .kept = ro_attr_bool(&g->forward, "keep_dims") ? all : ro_emit_true_places(g, stays),
    };
}

static void lower_reduce_sum(ro_backward *g, ro_tensor **outputs) {
    collapsed x = collapse(g);
    ro_tensor *sums = ro_emit(g, "ScatterNd", x.indices, g->x[VALUES], x.shape);

    outputs[0] = ro_emit(g, "Reshape", sums, ro_emit_gather(g, x.shape, x.kept, 0));
}

static void lower_reduce_sum_sparse(ro_backward *g, ro_tensor **outputs) {
    collapsed x = collapse(g);
    ro_tensor **sorted = ro_emit_all(g, "SparseReorder", NULL, x.indices, g->x[VALUES], x.shape);
    ro_tensor *indices = ro_pick(sorted, 0), *zero = ro_emit_int(g, 0), *one = ro_emit_int(g, 1);

    /* A sum starts with the first entry, and wherever the indices change. */
    ro_tensor *changes = ro_emit(g, "NotEqual", indices, ro_emit(g, "Roll", indices, one, zero));
    ro_tensor *places = ro_emit_positions(g, ro_emit_shape(g, g->x[VALUES]));
    ro_tensor *starts = ro_emit(g, "LogicalOr", ro_emit(g, "Any", changes, one),
                                ro_emit(g, "Equal", places, ro_emit_number(g, places, 0)));
    ro_tensor *begun = ro_emit(g, "Cumsum", ro_emit_cast(g, starts, RO_INT32), zero);
    ro_tensor *firsts = ro_emit_true_places(g, starts);

    outputs[0] = ro_emit_gather(g, ro_emit_gather(g, indices, firsts, 0), x.kept, 1);
    outputs[1] = ro_emit(g, "UnsortedSegmentSum", ro_pick(sorted, 1), ro_emit(g, "Sub", begun, one),
                         ro_emit(g, "Size", firsts));
    outputs[2] = ro_emit_gather(g, x.shape, x.kept, 0);
}

/* ---- With a dense tensor -------------------------------------------------------------------- */

/* Its size may be far more than any dense tensor could have. */
static ro_status dense_shape(const ro_run *run, ro_dims *shape) {
    RO_TRY(check_sparse(run));
    RO_TRY(ro_input_ints(run, SHAPE, shape));

    for (int32_t axis = 0; axis < shape->rank; axis++) {
        int64_t *dim = &shape->dims[axis];

        if (*dim < 0 && *dim != RO_UNKNOWN_INT)
            return ro_invalid("a dimension must not be negative, but one is %" PRId64, *dim);
        *dim = ro_max(*dim, RO_UNKNOWN);
    }
    return RO_OK;
}

static ro_status matmul_rule(ro_run *run) {
    bool adjoint_a = ro_attr_bool(run, "adjoint_a"), adjoint_b = ro_attr_bool(run, "adjoint_b");
    ro_shape b = run->in[OTHER]->shape;
    ro_dims dims;

    RO_TRY(ro_expect_shape(run, SHAPE, RO_VECTOR(2)));
    RO_TRY(ro_expect_rank(run, OTHER, 2));
    RO_TRY(dense_shape(run, &dims));

    ro_shape a = ro_shape_of(&dims);
    if (!ro_dim_compatible(ro_dim(a, !adjoint_a), ro_dim(b, adjoint_b)))
        return ro_invalid("the inner dimensions of a, %s, and of b, %s, must be equal",
                          ro_shape_text(a), ro_shape_text(b));
    return ro_output(run, 0, RO_MATRIX(ro_dim(a, adjoint_a), ro_dim(b, !adjoint_b)));
}

/* Of the two columns of the indices, or the two dimensions, the inner one or the outer. */
static ro_tensor *side(ro_backward *g, int32_t input, bool is_inner) {
    ro_tensor *which = ro_emit_int(g, is_inner != ro_attr_bool(&g->forward, "adjoint_a"));
    return ro_emit_gather(g, g->x[input], which, input == INDICES ? 1 : 0);
}

static ro_tensor *turned_like_b(ro_backward *g, ro_tensor *x) {
    bool turns = ro_attr_bool(&g->forward, "adjoint_b");
    return turns ? ro_emit(g, "Transpose", x, RO_EMIT_INTS(g, 1, 0)) : x;
}

static ro_tensor *rows_of_b(ro_backward *g) {
    return ro_emit_gather(g, turned_like_b(g, g->x[OTHER]), side(g, INDICES, true), 0);
}

/* Each entry of a scales a row of b, and adds it to a row of the product. */
static void lower_matmul(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *scales = ro_emit_expanded(g, g->x[VALUES], 1);

    outputs[0] = ro_emit(g, "UnsortedSegmentSum", ro_emit(g, "Mul", rows_of_b(g), scales),
                         side(g, INDICES, false), side(g, SHAPE, false));
}

static void matmul_gradient(ro_backward *g) {
    const ro_setting *flipped = RO_WITH({"adjoint_a", {!ro_attr_bool(&g->forward, "adjoint_a")}});

    if (g->wants[VALUES]) {
        ro_tensor *rows = ro_emit_gather(g, g->dy[0], side(g, INDICES, false), 0);
        g->dx[VALUES] = ro_emit(g, "Sum", ro_emit(g, "Mul", rows, rows_of_b(g)), ro_emit_int(g, 1));
    }
    if (g->wants[OTHER])
        g->dx[OTHER] =
            turned_like_b(g, ro_emit_with(g, "SparseTensorDenseMatMul", flipped, g->x[INDICES],
                                          g->x[VALUES], g->x[SHAPE], g->dy[0]));
}

static ro_status add_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(dense_shape(run, &shape));
    return ro_expect_shape(run, OTHER, ro_shape_of(&shape));
}

static void lower_add(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit(g, "TensorScatterAdd", g->x[OTHER], g->x[INDICES], g->x[VALUES]);
}

static ro_status elementwise_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(dense_shape(run, &shape));
    if (!ro_shape_broadcasts_to(run->in[OTHER]->shape, ro_shape_of(&shape)))
        return ro_invalid("dense must broadcast to %s, but its shape is %s",
                          ro_shape_text(ro_shape_of(&shape)), ro_shape_text(run->in[OTHER]->shape));
    return ro_output(run, 0, run->in[VALUES]->shape);
}

/* The dense tensor is given the whole rank, and read at index 0 wherever it is broadcast. */
static void lower_elementwise(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *one = ro_emit_int(g, 1),
              *ones = ro_emit(g, "Fill", ro_emit_shape(g, g->x[SHAPE]), one);
    ro_tensor *shape = ro_emit(g, "BroadcastArgs", ones, ro_emit(g, "Shape", g->x[OTHER]));
    ro_tensor *places = ro_emit_unless(g, ro_emit(g, "Equal", shape, one), g->x[INDICES]);
    ro_tensor *picked = ro_emit(g, "GatherNd", ro_emit(g, "Reshape", g->x[OTHER], shape), places);

    outputs[0] = ro_emit(g, g->forward.op->spec.details, g->x[VALUES], picked);
}

#define REDUCE_OP                                                                                  \
    .inputs = "input_indices: int64; input_values: T; input_shape: int64; reduction_axes: int32",  \
    .attrs = "keep_dims: bool = false; T: numbertype", .shape = reduce_rule

#define ELEMENTWISE_OP(op_name)                                                                    \
    .inputs = "sp_indices: int64; sp_values: T; sp_shape: int64; dense: T",                        \
    .outputs = "output: T", .attrs = "T: numbertype", .shape = elementwise_rule,                   \
    .lower = lower_elementwise, .details = (op_name)

const ro_op_spec ro_sparse_math_ops[] = {
    {
        .name = "SparseReduceSum",
        .summary = "Adds up a sparse tensor along axes, into a dense one.",
        REDUCE_OP,
        .outputs = "output: T",
        .lower = lower_reduce_sum,
    },
    {
        .name = "SparseReduceSumSparse",
        .summary = "Adds up a sparse tensor along axes, into a sparse one.",
        REDUCE_OP,
        .outputs = "output_indices: int64; output_values: T; output_shape: int64",
        .lower = lower_reduce_sum_sparse,
    },
    {
        .name = "SparseTensorDenseMatMul",
        .summary = "Multiplies a sparse matrix by a dense one.",
        .inputs = "a_indices: Tindices; a_values: T; a_shape: int64; b: T",
        .outputs = "product: T",
        .attrs = "T: type; Tindices: {int32, int64} = DT_INT64; adjoint_a: bool = false; "
                 "adjoint_b: bool = false",
        .shape = matmul_rule,
        .lower = lower_matmul,
        .gradient = matmul_gradient,
    },
    {
        .name = "SparseTensorDenseAdd",
        .summary = "Adds a sparse tensor to a dense one of the same shape.",
        .inputs = "a_indices: Tindices; a_values: T; a_shape: Tindices; b: T",
        .outputs = "output: T",
        .attrs = "T: numbertype; Tindices: {int32, int64}",
        .shape = add_rule,
        .lower = lower_add,
    },
    {
        .name = "SparseDenseCwiseMul",
        .summary = "Multiplies a sparse tensor's values by a dense tensor's at the same places.",
        ELEMENTWISE_OP("Mul"),
    },
    {
        .name = "SparseDenseCwiseDiv",
        .summary = "Divides a sparse tensor's values by a dense tensor's at the same places.",
        ELEMENTWISE_OP("Div"),
    },
    {0},
};
