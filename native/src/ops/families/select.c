/* Choosing elements from one of two tensors. */
#include "kernels/text.h"
#include "kernels/walk.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"

static ro_loop *select_loop(const ro_run *run) {
    ro_dtype dtype = run->in[1]->dtype;
    return dtype == RO_STRING ? ro_select_strings : ro_select_loop(dtype);
}

static ro_status select_rule(ro_run *run) {
    ro_shape condition = run->in[0]->shape;
    ro_dims dims;

    RO_TRY(ro_expect_shape(run, 2, run->in[1]->shape));
    ro_dims_set(&dims, run->in[1]->shape);
    ro_dims_merge(&dims, run->in[2]->shape);

    bool fits = condition.rank == 0 || condition.rank == RO_UNKNOWN;
    if (condition.rank == 1)
        fits =
            dims.rank != 0 && ro_dim_compatible(condition.dims[0], ro_dim(ro_shape_of(&dims), 0));
    else if (condition.rank > 1)
        fits = ro_dims_merge(&dims, condition);

    if (!fits)
        return ro_invalid("condition must be a scalar, have one entry for each row of t, or have "
                          "t's shape %s, but its shape is %s",
                          ro_shape_text(ro_shape_of(&dims)), ro_shape_text(condition));
    return ro_output_in_place(run, 0, ro_shape_of(&dims));
}

/* The condition lines up with the first dimensions, where broadcasting would take the last. */
static ro_status select_rows(ro_run *run) {
    int64_t strides[RO_MAX_RANK] = {0};
    ro_walk walk;

    ro_shape_strides(run->in[0]->shape, strides);
    ro_walk_begin(&walk, run->out[0]->shape);
    ro_walk_add_tensor(&walk, run->out[0]);
    ro_walk_add(&walk, run->in[0]->data, RO_BOOL, strides);
    ro_walk_add_tensor(&walk, run->in[1]);
    ro_walk_add_tensor(&walk, run->in[2]);
    ro_walk_run(&walk, select_loop(run), run->threads);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void select_gradient(ro_backward *g) {
    ro_tensor *zeros = ro_emit_zeros(g, g->dy[0]);

    if (g->wants[1])
        g->dx[1] = ro_emit(g, "Select", g->x[0], g->dy[0], zeros);
    if (g->wants[2])
        g->dx[2] = ro_emit(g, "Select", g->x[0], zeros, g->dy[0]);
}

static void select_v2_gradient(ro_backward *g) {
    if (g->wants[1])
        g->dx[1] = ro_emit_where(g, g->x[0], g->dy[0]);
    if (g->wants[2])
        g->dx[2] = ro_emit_unless(g, g->x[0], g->dy[0]);
}

const ro_op_spec ro_select_ops[] = {
    {
        .name = "Select",
        .summary = "Takes t where the condition holds, and e elsewhere. A vector chooses rows.",
        .inputs = "condition: bool; t: T; e: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .shape = select_rule,
        .kernel = select_rows,
        .gradient = select_gradient,
    },
    {
        .name = "SelectV2",
        .summary = "Takes t where the condition holds, and e elsewhere. All three broadcast.",
        .inputs = "condition: bool; t: T; e: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_ELEMENTWISE | RO_OP_STRINGS,
        .shape = ro_broadcast_rule,
        .kernel = ro_elementwise_kernel,
        .details = &(const ro_elementwise){.choose = select_loop},
        .gradient = select_v2_gradient,
    },
    {0},
};
