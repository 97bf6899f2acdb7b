/* Where values enter a graph. */
#include "ops/gradient.h"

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
    {0},
};
