/* Where values enter a graph, and what stands for an op that we lack. */
#include "ops/lowering.h"

static ro_status placeholder_rule(ro_run *run) {
    return ro_output(run, 0, ro_attr_shape(run, "shape"));
}

static ro_status placeholder(ro_run *run) {
    (void)run;
    return ro_invalid("a placeholder has no value of its own: use it in a graph, and feed it");
}

/* While a graph is built, the default says nothing of a value that may be fed. */
static ro_status with_default_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 0, ro_attr_shape(run, "shape")));
    return ro_is_building(run) ? placeholder_rule(run) : ro_identity_rule(run);
}

static ro_status missing(ro_run *run) {
    return ro_fail(RO_NOT_FOUND, "an op is not supported: %s", ro_attr_string(run, "what"));
}

static void missing_gradient(ro_backward *g) {
    ro_emit_check(g, missing(&g->forward));
}

/* A placeholder that nobody feeds also fails just the runs that need it. */
static void lower_missing(ro_backward *g, ro_tensor **outputs) {
    for (int32_t i = 0; i < g->forward.num_outputs; i++) {
        const ro_setting *settings = RO_WITH({"dtype", {ro_output_dtype(&g->forward, i)}});
        outputs[i] = ro_emit_first(g, "Placeholder", settings, NULL, 0);
    }
}

const ro_op_spec ro_placeholder_ops[] = {
    {
        .name = "Placeholder",
        .summary = "Stands for a value that is fed.",
        .outputs = "output: dtype",
        .attrs = "dtype: type; shape: shape = { unknown_rank: true }",
        .flags = RO_OP_PLACEHOLDER | RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .shape = placeholder_rule,
        .kernel = placeholder,
    },
    {
        .name = "PlaceholderWithDefault",
        .summary = "Gives its input, unless another value is fed.",
        .inputs = "input: dtype",
        .outputs = "output: dtype",
        .attrs = "dtype: type; shape: shape",
        .flags = RO_OP_OBJECTS,
        .shape = with_default_rule,
        .gradient = ro_identity_gradient,
    },
    {
        .name = "MissingOp",
        .summary = "Stands for an imported op that is not supported. A run that needs it fails.",
        .inputs = "input: Tin",
        .outputs = "output: Tout",
        .attrs = "Tin: list(type) >= 0; Tout: list(type) >= 1; what: string; "
                 "node_def: string = ''; output_names: list(string) = []",
        .flags = RO_OP_MISSING | RO_OP_OWN | RO_OP_STATEFUL | RO_OP_OBJECTS,
        .kernel = missing,
        .gradient = missing_gradient,
        .lower = lower_missing,
    },
    {0},
};
