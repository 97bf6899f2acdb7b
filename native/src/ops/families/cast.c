/* Conversion between dtypes. */
#include "ops/elementwise.h"
#include "ops/gradient.h"

static bool keeps_dtype(const ro_run *run) {
    return run->in[0]->dtype == ro_output_dtype(run, 0);
}

static ro_status cast_rule(ro_run *run) {
    return keeps_dtype(run) ? ro_identity_rule(run) : ro_same_shape_rule(run);
}

static ro_loop *cast_loop(const ro_run *run) {
    if (keeps_dtype(run))
        return NULL;
    return ro_cast_loop(run->in[0]->dtype, ro_output_dtype(run, 0), ro_attr_bool(run, "Truncate"));
}

static ro_status cast(ro_run *run) {
    return keeps_dtype(run) ? RO_OK : ro_elementwise_kernel(run);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void cast_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_cast(g, g->dy[0], g->x[0]->dtype);
}

const ro_op_spec ro_cast_ops[] = {
    {
        .name = "Cast",
        .summary = "Converts x to DstT. With Truncate, a narrowed float is cut short, not rounded.",
        .inputs = "x: SrcT",
        .outputs = "y: DstT",
        .attrs = "SrcT: type; DstT: type; Truncate: bool = false",
        .shape = cast_rule,
        .kernel = cast,
        RO_ELEMENTWISE_DETAILS(.choose = cast_loop),
        .gradient = cast_gradient,
    },
    {0},
};
