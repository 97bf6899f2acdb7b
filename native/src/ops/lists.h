/* What the ops on tensor lists share. Their list is the first input, and the first output. */
#ifndef RO_OPS_LISTS_H
#define RO_OPS_LISTS_H

#include "ops/gradient.h"
#include "state/tensor_list.h"

/* The list in an input, borrowed. It must hold `dtype`; RO_NO_DTYPE accepts any. */
ro_status ro_input_list(const ro_run *run, int32_t index, ro_dtype dtype,
                        const ro_tensor_list **list);

/* Outputs the input's list to be changed: itself if nobody else can see it, or else a copy. */
ro_status ro_output_changed_list(ro_run *run, ro_dtype dtype, ro_tensor_list **list);

static inline ro_dtype ro_item_dtype(const ro_run *run) {
    return ro_attr_dtype(run, "element_dtype");
}

/* An input that gives a shape: -1 for an unknown rank, or a vector with -1 for what is unknown. */
ro_status ro_input_item_shape(const ro_run *run, int32_t index, ro_dims *shape);

/* While a graph is built: adds what the list's symbol knows of its items. */
ro_status ro_add_known_item_shape(const ro_run *run, ro_dims *shape);

/* Both of those in turn. */
ro_status ro_known_item_shape(const ro_run *run, int32_t index, ro_dims *shape);

/* For an op that makes a list. Its variant is the place of its input element_shape. */
ro_status ro_new_list_rule(ro_run *run);
ro_status ro_output_new_list(ro_run *run, int64_t length, ro_tensor_list **list);

/* The shape rule of an op that gives a list like the one that it takes. */
ro_status ro_same_list_rule(ro_run *run);

/* Declares an output that stacks `count` items. */
ro_status ro_output_stacked(ro_run *run, int64_t count, ro_dims *item);

/* Declares the outputs of joining items: the whole, and their lengths. */
ro_status ro_output_joined(ro_run *run, ro_dims *item);

/* The length of an input that must be a vector, or RO_UNKNOWN. */
ro_status ro_input_length(const ro_run *run, int32_t index, int64_t *length);

#define RO_LIST_OP(rule, function)                                                                 \
    .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES, .shape = (rule), .kernel = (function)

/*
 * The gradient of a list is a list of the same length. Its unset items are zeros, so the rule that
 * reads one says its shape, and a step of a loop costs the same whatever the length.
 */

/* Runs an op that reads dy, with the forward op's element_dtype. */
#define ro_read_dy(g, op_name, ...)                                                                \
    ro_emit_all(g, op_name, RO_WITH({"element_dtype", {ro_item_dtype(&(g)->forward)}}),            \
                (g)->dy[0], __VA_ARGS__)

/* Brings a gradient to the length of the list in the first input. */
ro_tensor *ro_emit_resized(ro_backward *g, ro_tensor *gradient);

#endif
