/* Running sums and products along an axis. */
#include "kernels/scan.h"
#include "ops/gradient.h"

enum { ADDS, MULTIPLIES };

static ro_status scan_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int64_t index;
    int32_t axis;

    RO_TRY(ro_input_int(run, 1, &index));
    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    if (index != RO_UNKNOWN_INT && shape.rank != RO_UNKNOWN)
        RO_TRY(ro_axis("axis", index, shape.rank, &axis));
    return ro_output(run, 0, shape);
}

static ro_status scan(ro_run *run) {
    int32_t axis;
    ro_scan_options options = {
        .multiplies = run->op->spec.variant == MULTIPLIES,
        .exclusive = ro_attr_bool(run, "exclusive"),
        .reverse = ro_attr_bool(run, "reverse"),
    };

    RO_TRY(ro_axis("axis", ro_int_at(run->in[1], 0), run->in[0]->shape.rank, &axis));
    ro_scan(&options, run->out[0], run->in[0], axis, run->threads);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *sum_backwards(ro_backward *g, ro_tensor *terms) {
    const ro_setting *settings = RO_WITH({"exclusive", {ro_attr_bool(&g->forward, "exclusive")}},
                                         {"reverse", {!ro_attr_bool(&g->forward, "reverse")}});
    return ro_emit_with(g, "Cumsum", settings, terms, g->x[1]);
}

static void cumsum_gradient(ro_backward *g) {
    g->dx[0] = sum_backwards(g, g->dy[0]);
}

/* Dividing by an element leaves it out of the products, except that a first 0 has to become 1. */
static void cumprod_gradient(ro_backward *g) {
    const ro_setting *forwards = RO_WITH({"reverse", {ro_attr_bool(&g->forward, "reverse")}});
    ro_tensor *x = g->x[0], *one = ro_emit_number(g, x, 1);
    ro_tensor *zeros = ro_emit_matches(g, x, ro_emit_number(g, x, 0));
    ro_tensor *counts = ro_emit_with(g, "Cumsum", forwards, zeros, g->x[1]);
    ro_tensor *is_first = ro_emit(g, "Equal", ro_emit(g, "Mul", counts, zeros), one);

    ro_tensor *mended = ro_emit(g, "SelectV2", is_first, one, x);
    ro_tensor *products = ro_emit_with(g, "Cumprod", ro_same_attrs, mended, g->x[1]);
    ro_tensor *at_first = sum_backwards(g, ro_emit(g, "Mul", products, g->dy[0]));
    ro_tensor *sums = sum_backwards(g, ro_emit(g, "Mul", g->y[0], g->dy[0]));

    g->dx[0] = ro_emit(g, "SelectV2", is_first, at_first, ro_emit(g, "DivNoNan", sums, x));
}

#define SCAN                                                                                       \
    .inputs = "x: T; axis: Tidx", .outputs = "out: T",                                             \
    .attrs = "exclusive: bool = false; reverse: bool = false; T: numbertype; "                     \
             "Tidx: {int32, int64} = DT_INT32",                                                    \
    .shape = scan_rule, .kernel = scan

const ro_op_spec ro_scan_ops[] = {
    {
        .name = "Cumsum",
        .summary = "Gives the running sums of x along an axis.",
        SCAN,
        .variant = ADDS,
        .gradient = cumsum_gradient,
    },
    {
        .name = "Cumprod",
        .summary = "Gives the running products of x along an axis.",
        SCAN,
        .variant = MULTIPLIES,
        .gradient = cumprod_gradient,
    },
    {0},
};
