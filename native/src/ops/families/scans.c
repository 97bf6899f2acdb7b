/* Running sums and products along an axis. */
#include <math.h>

#include "kernels/lines.h"
#include "kernels/scan.h"
#include "ops/elementwise.h"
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

/* log(exp(a) + exp(b)). Equal infinities have no difference to take. */
static double add_logarithms(double a, double b) {
    return a == b ? a + M_LN2 : (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

static ro_status scan_logarithms(ro_run *run) {
    const ro_tensor *x = run->in[0];
    bool exclusive = ro_attr_bool(run, "exclusive"), reverse = ro_attr_bool(run, "reverse");
    int32_t axis;

    RO_TRY(ro_axis("axis", ro_int_at(run->in[1], 0), x->shape.rank, &axis));
    ro_lines lines = ro_lines_along(x->shape, axis, axis + 1);

    for (int64_t line = 0; line < lines.outer * lines.inner; line++) {
        int64_t first = line / lines.inner * lines.length * lines.inner + line % lines.inner;
        double total = -INFINITY;

        for (int64_t step = 0; step < lines.length; step++) {
            int64_t place = first + (reverse ? lines.length - 1 - step : step) * lines.inner;
            double before = total;

            total = add_logarithms(total, ro_load_float(x->dtype, x->data, place));
            RO_TRY(ro_store_float(x->dtype, run->out[0]->data, place, exclusive ? before : total));
        }
    }
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *scan_backwards(ro_backward *g, const char *op_name, ro_tensor *terms) {
    const ro_setting *settings = RO_WITH({"exclusive", {ro_attr_bool(&g->forward, "exclusive")}},
                                         {"reverse", {!ro_attr_bool(&g->forward, "reverse")}});
    return ro_emit_with(g, op_name, settings, terms, g->x[1]);
}

static ro_tensor *sum_backwards(ro_backward *g, ro_tensor *terms) {
    return scan_backwards(g, "Cumsum", terms);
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

/* The sums of dy exp(x - y) where dy is positive. They stay logarithms, so nothing overflows. */
static ro_tensor *positive_share(ro_backward *g, ro_tensor *dy) {
    ro_tensor *counts =
        ro_emit(g, "LogicalAnd", ro_emit(g, "Greater", dy, ro_emit_number(g, dy, 0)),
                ro_emit(g, "IsFinite", g->y[0]));
    ro_tensor *safe = ro_emit(g, "SelectV2", counts, dy, ro_emit_number(g, dy, 1));
    ro_tensor *terms =
        ro_emit(g, "SelectV2", counts, ro_emit(g, "Sub", ro_emit(g, "Log", safe), g->y[0]),
                ro_emit_number(g, dy, -INFINITY));

    return ro_emit(g, "Exp",
                   ro_emit(g, "AddV2", scan_backwards(g, "CumulativeLogsumexp", terms), g->x[0]));
}

static void logsumexp_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "Sub", positive_share(g, g->dy[0]),
                       positive_share(g, ro_emit(g, "Neg", g->dy[0])));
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
    {
        .name = "CumulativeLogsumexp",
        .summary = "Gives the logarithms of the running sums of exp(x) along an axis.",
        .inputs = "x: T; axis: Tidx",
        .outputs = "out: T",
        .attrs = "exclusive: bool = false; reverse: bool = false; " RO_T_FLOAT
                 "; Tidx: {int32, int64} = DT_INT32",
        .shape = scan_rule,
        .kernel = scan_logarithms,
        .gradient = logsumexp_gradient,
    },
    {0},
};
