/* Ops that update the parts of a tensor or a variable that indices pick. */
#include "kernels/arithmetic.h"
#include "kernels/rows.h"
#include "ops/gradient.h"
#include "ops/whole.h"

/* What a scatter's shapes come to: `count` picks among the first `depth` dimensions. */
typedef struct scatter_plan {
    const ro_tensor *indices, *updates;
    int64_t count;
    int32_t depth;
    bool ignore_bad;
} scatter_plan;

/* With no whole, the updates go into an output of zeros. */
static ro_status target_of(ro_run *run, ro_whole *whole, const ro_part *part, void **table) {
    if (whole)
        return ro_whole_writable(run, whole, part, table);

    *table = memset(run->out[0]->data, 0, ro_tensor_bytes(run->out[0]));
    return RO_OK;
}

/* Booleans add up, and have a maximum, by "or". Their minimum is "and". */
static ro_status find_loop(ro_update update, const ro_tensor *updates, ro_loop **loop) {
    bool is_logical = update == RO_UPDATE_ADD || update == RO_UPDATE_MAX || update == RO_UPDATE_MIN;

    if (updates->dtype != RO_BOOL || !is_logical)
        return ro_update_loop(update, updates, loop);

    *loop = ro_loop_for(update == RO_UPDATE_MIN ? &ro_min_loops : &ro_max_loops, RO_UINT8);
    return RO_OK;
}

static ro_status apply(ro_run *run, ro_whole *whole, const scatter_plan *plan, ro_update update) {
    ro_shape shape = whole ? whole->shape : run->out[0]->shape;
    int64_t width = ro_shape_size(ro_subshape(shape, plan->depth, shape.rank));
    ro_loop *loop;
    ro_picks picks;
    void *table;

    RO_TRY(find_loop(update, plan->updates, &loop));
    RO_TRY(ro_picks_init(&picks, plan->indices, plan->count, ro_subshape(shape, 0, plan->depth),
                         plan->ignore_bad));

    ro_status status = target_of(run, whole, &(ro_part){.picks = picks, .width = width}, &table);
    if (status == RO_OK)
        ro_scatter_rows(table, width, &picks, update, loop, plan->updates, run->threads);
    ro_picks_free(&picks);
    return status;
}

static ro_status check_updates(const scatter_plan *plan, ro_shape whole, const ro_dims *expected) {
    if (ro_shape_compatible(plan->updates->shape, ro_shape_of(expected)))
        return RO_OK;
    return ro_invalid("updates must have the shape %s, for indices of shape %s into the shape %s, "
                      "but its shape is %s",
                      ro_shape_text(ro_shape_of(expected)), ro_shape_text(plan->indices->shape),
                      ro_shape_text(whole), ro_shape_text(plan->updates->shape));
}

static ro_status scatter_rows(ro_run *run, ro_whole *whole) {
    scatter_plan plan = {run->in[1], run->in[2], .count = run->in[1]->size, .depth = 1};
    ro_shape shape = whole->shape;
    ro_dims expected;

    if (shape.rank == 0)
        return ro_invalid("the variable must have rank at least 1, but it is a scalar");

    if (plan.updates->shape.rank != 0 && shape.rank != RO_UNKNOWN) {
        ro_dims_set(&expected, plan.indices->shape);
        RO_TRY(ro_dims_extend(&expected, ro_subshape(shape, 1, shape.rank)));
        RO_TRY(check_updates(&plan, shape, &expected));
    }
    return ro_is_building(run) ? RO_OK : apply(run, whole, &plan, run->op->spec.variant);
}

/* A variable takes a vector of indices as a column of them. */
static ro_status plan_coordinates(const ro_run *run, int32_t input, ro_shape whole,
                                  scatter_plan *plan) {
    ro_shape indices = run->in[input]->shape;
    const int64_t column[] = {run->in[input]->size, 1};
    ro_dims expected;

    plan->indices = run->in[input];
    plan->updates = run->in[input + 1];
    RO_TRY(ro_ignores_bad_indices(run, &plan->ignore_bad));
    if (whole.rank == 0)
        return ro_invalid("the shape to scatter into must have rank at least 1, but it is []");

    if (indices.rank == 1 && (run->in[0]->dtype == RO_RESOURCE || column[0] <= 0))
        indices = (ro_shape){2, column};
    else
        RO_TRY(ro_expect_ranks(run, input, 2, RO_MAX_RANK));

    RO_TRY(ro_split_coordinates(indices, whole, &plan->depth, &expected));

    plan->count = 0;
    if (!ro_is_building(run) && (plan->indices->size > 0 || plan->updates->size > 0))
        plan->count = ro_shape_size(ro_subshape(indices, 0, indices.rank - 1));
    return check_updates(plan, whole, &expected);
}

static ro_status scatter_nd(ro_run *run, ro_whole *whole) {
    scatter_plan plan;

    RO_TRY(plan_coordinates(run, 1, whole->shape, &plan));
    if (ro_is_building(run))
        return ro_whole_declare(run, whole);
    return apply(run, whole, &plan, run->op->spec.variant);
}

static ro_status scatter_into_zeros(ro_run *run) {
    scatter_plan plan;
    ro_dims shape;

    RO_TRY(ro_expect_rank(run, 2, 1));
    RO_TRY(ro_input_shape(run, 2, &shape));
    RO_TRY(plan_coordinates(run, 0, ro_shape_of(&shape), &plan));
    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    return ro_is_building(run) ? RO_OK : apply(run, NULL, &plan, RO_UPDATE_ADD);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* The parts of a tensor that the updates went to. The indices are the input before the updates. */
static ro_tensor *gather_parts(ro_backward *g, ro_tensor *whole, int32_t updates) {
    ro_tensor *indices = g->x[updates - 1];

    /* An empty vector is a list of no coordinates here, but one coordinate list for GatherNd. */
    if (indices->shape.rank == 1)
        return ro_emit_zeros(g, g->x[updates]);
    if (indices->dtype == RO_UINT16)
        indices = ro_emit_cast(g, indices, RO_INT32);
    return ro_emit_with(g, "GatherNd", ro_same_attrs, whole, indices);
}

static void scatter_nd_gradient(ro_backward *g) {
    g->dx[1] = gather_parts(g, g->dy[0], 1);
}

/* As in TensorFlow, an update that a later one replaces still gets the gradient of its place. */
static void scatter_update_gradient(ro_backward *g) {
    if (g->wants[0])
        g->dx[0] = ro_emit_with(g, "TensorScatterUpdate", ro_same_attrs, g->dy[0], g->x[1],
                                ro_emit_zeros(g, g->x[2]));
    if (g->wants[2])
        g->dx[2] = gather_parts(g, g->dy[0], 2);
}

static void scatter_add_gradient(ro_backward *g) {
    g->dx[0] = g->dy[0];
    if (g->wants[2])
        g->dx[2] = gather_parts(g, g->dy[0], 2);
}

static void scatter_sub_gradient(ro_backward *g) {
    scatter_add_gradient(g);
    if (g->wants[2])
        g->dx[2] = ro_emit(g, "Neg", g->dx[2]);
}

/* An element and the updates that tie with it share the gradient equally. */
static void scatter_extreme_gradient(ro_backward *g) {
    ro_tensor *kept = ro_emit_matches(g, g->x[0], g->y[0]);
    ro_tensor *taken = ro_emit_matches(g, g->x[2], gather_parts(g, g->y[0], 2));
    ro_tensor *count = ro_emit_with(g, "TensorScatterAdd", ro_same_attrs, kept, g->x[1], taken);
    ro_tensor *shares = ro_emit(g, "RealDiv", g->dy[0], count);

    if (g->wants[0])
        g->dx[0] = ro_emit(g, "Mul", shares, kept);
    if (g->wants[2])
        g->dx[2] = ro_emit(g, "Mul", gather_parts(g, shares, 2), taken);
}

#define ROWS_OP(how, dtypes)                                                                       \
    .inputs = "resource: resource; indices: Tindices; updates: dtype",                             \
    .attrs = "dtype: " dtypes "; Tindices: {int32, int64}", .variant = (how),                      \
    RO_PART_OP(scatter_rows, RO_OP_WRITES)

#define VARIABLE_ND_OP(how)                                                                        \
    .inputs = "ref: resource; indices: Tindices; updates: T",                                      \
    .attrs = "T: type; Tindices: {int32, int64}; use_locking: bool = true; "                       \
             "bad_indices_policy: string = ''",                                                    \
    .variant = (how), RO_PART_OP(scatter_nd, RO_OP_WRITES)

#define TENSOR_ND_OP(how, index_dtypes)                                                            \
    .inputs = "tensor: T; indices: Tindices; updates: T", .outputs = "output: T",                  \
    .attrs = "T: type; Tindices: " index_dtypes "; bad_indices_policy: string = ''",               \
    .variant = (how), RO_PART_OP(scatter_nd, 0)

const ro_op_spec ro_scatter_ops[] = {
    {
        .name = "ResourceScatterUpdate",
        .summary = "Replaces rows of a variable. Among repeated indices, the last wins.",
        ROWS_OP(RO_UPDATE_ASSIGN, "type"),
    },
    {
        .name = "ResourceScatterAdd",
        .summary = "Adds to rows of a variable. Repeated indices accumulate.",
        ROWS_OP(RO_UPDATE_ADD, "numbertype"),
    },
    {
        .name = "ResourceScatterSub",
        .summary = "Subtracts from rows of a variable. Repeated indices accumulate.",
        ROWS_OP(RO_UPDATE_SUB, "numbertype"),
    },
    {
        .name = "ResourceScatterMul",
        .summary = "Multiplies rows of a variable by updates.",
        ROWS_OP(RO_UPDATE_MUL, "numbertype"),
    },
    {
        .name = "ResourceScatterDiv",
        .summary = "Divides rows of a variable by updates. Integers truncate.",
        ROWS_OP(RO_UPDATE_DIV, "numbertype"),
    },
    {
        .name = "ResourceScatterMin",
        .summary = "Lowers rows of a variable to the updates that are less.",
        ROWS_OP(RO_UPDATE_MIN, "numbertype"),
    },
    {
        .name = "ResourceScatterMax",
        .summary = "Raises rows of a variable to the updates that are greater.",
        ROWS_OP(RO_UPDATE_MAX, "numbertype"),
    },
    {
        .name = "ResourceScatterNdUpdate",
        .summary = "Replaces parts of a variable. Among repeated indices, the last wins.",
        VARIABLE_ND_OP(RO_UPDATE_ASSIGN),
    },
    {
        .name = "ResourceScatterNdAdd",
        .summary = "Adds to parts of a variable. Repeated indices accumulate.",
        VARIABLE_ND_OP(RO_UPDATE_ADD),
    },
    {
        .name = "ResourceScatterNdSub",
        .summary = "Subtracts from parts of a variable. Repeated indices accumulate.",
        VARIABLE_ND_OP(RO_UPDATE_SUB),
    },
    {
        .name = "ResourceScatterNdMin",
        .summary = "Lowers parts of a variable to the updates that are less.",
        VARIABLE_ND_OP(RO_UPDATE_MIN),
    },
    {
        .name = "ResourceScatterNdMax",
        .summary = "Raises parts of a variable to the updates that are greater.",
        VARIABLE_ND_OP(RO_UPDATE_MAX),
    },
    {
        .name = "TensorScatterUpdate",
        .summary = "Replaces parts of a tensor's copy. Among repeated indices, the last wins.",
        TENSOR_ND_OP(RO_UPDATE_ASSIGN, "{int16, int32, int64, uint16}"),
        .gradient = scatter_update_gradient,
    },
    {
        .name = "TensorScatterAdd",
        .summary = "Adds to parts of a tensor's copy. Repeated indices accumulate.",
        TENSOR_ND_OP(RO_UPDATE_ADD, "{int32, int64}"),
        .gradient = scatter_add_gradient,
    },
    {
        .name = "TensorScatterSub",
        .summary = "Subtracts from parts of a tensor's copy. Repeated indices accumulate.",
        TENSOR_ND_OP(RO_UPDATE_SUB, "{int32, int64}"),
        .gradient = scatter_sub_gradient,
    },
    {
        .name = "TensorScatterMin",
        .summary = "Lowers parts of a tensor's copy to the updates that are less.",
        TENSOR_ND_OP(RO_UPDATE_MIN, "{int32, int64}"),
        .gradient = scatter_extreme_gradient,
    },
    {
        .name = "TensorScatterMax",
        .summary = "Raises parts of a tensor's copy to the updates that are greater.",
        TENSOR_ND_OP(RO_UPDATE_MAX, "{int32, int64}"),
        .gradient = scatter_extreme_gradient,
    },
    {
        .name = "ScatterNd",
        .summary = "Adds updates into zeros, at a list of coordinates.",
        .inputs = "indices: Tindices; updates: T; shape: Tindices",
        .outputs = "output: T",
        .attrs = "T: type; Tindices: {int16, int32, int64}; bad_indices_policy: string = ''",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = scatter_into_zeros,
        .kernel = scatter_into_zeros,
        .gradient = scatter_nd_gradient,
    },
    {0},
};
