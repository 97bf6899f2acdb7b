/* An optional is some tensors or none. Gradient graphs use them for what a branch did not make. */
#include "ops/lists.h"

static ro_status from_value(ro_run *run) {
    ro_tensor_list *optional = ro_tensor_list_new(RO_NO_DTYPE, RO_ANY_SHAPE, run->num_inputs);
    RO_TRY(ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, optional)));

    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(ro_tensor_list_set(optional, i, run->in[i], false));
    return RO_OK;
}

static ro_status input_optional(const ro_run *run, const ro_tensor_list **optional) {
    *optional = ro_tensor_unwrap(run->in[0]);

    if (!ro_is(*optional, &ro_tensor_list_class) || (*optional)->dtype != RO_NO_DTYPE)
        return ro_invalid("optional must be a scalar that holds an optional");
    return RO_OK;
}

static ro_status has_value(ro_run *run) {
    const ro_tensor_list *optional;
    RO_TRY(input_optional(run, &optional));

    *(uint8_t *)run->out[0]->data = optional->length > 0;
    return RO_OK;
}

static ro_status declared_shape(const ro_run *run, int32_t index, ro_shape *shape) {
    const ro_list *shapes = ro_attr_named(run, "output_shapes").list;

    if (shapes->count != run->num_outputs)
        return ro_invalid("there are %d output_shapes for %d output_types", shapes->count,
                          run->num_outputs);
    *shape = ro_attr_as_shape(shapes->items[index]);
    return RO_OK;
}

static ro_status get_value_rule(ro_run *run) {
    ro_shape shape;

    for (int32_t i = 0; i < run->num_outputs; i++) {
        RO_TRY(declared_shape(run, i, &shape));
        RO_TRY(ro_output(run, i, shape));
    }
    return RO_OK;
}

static ro_status get_value(ro_run *run) {
    const ro_tensor_list *optional;
    ro_shape shape;

    RO_TRY(input_optional(run, &optional));
    if (optional->length != run->num_outputs)
        return ro_invalid("the optional holds %" PRId64 " tensors, not %d", optional->length,
                          run->num_outputs);

    for (int32_t i = 0; i < run->num_outputs; i++) {
        ro_tensor room;
        const ro_tensor *item = ro_items_peek(&optional->items, i, &room);

        RO_TRY(declared_shape(run, i, &shape));
        if (item->dtype != ro_output_dtype(run, i) || !ro_shape_compatible(item->shape, shape))
            return ro_invalid("component %d is %s of shape %s, not %s of shape %s", i,
                              ro_dtype_name(item->dtype), ro_shape_text(item->shape),
                              ro_dtype_name(ro_output_dtype(run, i)), ro_shape_text(shape));
        RO_TRY(ro_tensor_list_get(optional, i, RO_ANY_SHAPE, &run->out[i]));
    }
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void from_value_gradient(ro_backward *g) {
    ro_call *call = ro_builder_hold(g->builder, ro_call_new("OptionalGetValue"));

    for (int32_t i = 0; call && i < g->forward.num_inputs; i++) {
        ro_attr shape = {0};

        ro_emit_check(g, ro_attr_from_shape(g->x[i]->shape, &shape));
        ro_emit_check(g, ro_call_set(call, "output_shapes", RO_ATTR_SHAPE, shape));
        ro_emit_check(g,
                      ro_call_set(call, "output_types", RO_ATTR_TYPE, (ro_attr){g->x[i]->dtype}));
        ro_unref(shape.list);
    }

    ro_tensor **components = ro_emit_call(g, call, g->dy, 1);
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        g->dx[i] = ro_pick(components, i);
}

static void get_value_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_first(g, "OptionalFromValue", NULL, ro_every_dy(g), g->forward.num_outputs);
}

const ro_op_spec ro_optional_ops[] = {
    {
        .name = "OptionalFromValue",
        .summary = "Makes an optional that holds the components.",
        .inputs = "components: Toutput_types",
        .outputs = "optional: variant",
        .attrs = "Toutput_types: list(type) >= 1",
        .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .shape = ro_scalar_rule,
        .kernel = from_value,
        .gradient = from_value_gradient,
    },
    {
        .name = "OptionalNone",
        .summary = "Makes an optional that holds nothing.",
        .outputs = "optional: variant",
        .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .shape = ro_scalar_rule,
        .kernel = from_value,
    },
    {
        .name = "OptionalHasValue",
        .summary = "Tells whether an optional holds anything.",
        .inputs = "optional: variant",
        .outputs = "has_value: bool",
        .shape = ro_scalar_rule,
        .kernel = has_value,
    },
    {
        .name = "OptionalGetValue",
        .summary = "Gives the components that an optional holds.",
        .inputs = "optional: variant",
        .outputs = "components: output_types",
        .attrs = "output_types: list(type) >= 1; output_shapes: list(shape) >= 1",
        .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .shape = get_value_rule,
        .kernel = get_value,
        .gradient = get_value_gradient,
    },
    {0},
};
