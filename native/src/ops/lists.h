/* What the ops on tensor lists share. Their list is the first input, and the first output. */
#ifndef RO_OPS_LISTS_H
#define RO_OPS_LISTS_H

#include "ops/gradient.h"
#include "resources/tensor_list.h"

/* The list in an input, borrowed. It must hold `dtype`; RO_NO_DTYPE accepts any. */
ro_status ro_input_list(const ro_run *run, int32_t index, ro_dtype dtype,
                        const ro_tensor_list **list);

/* Outputs the input's list for the kernel to change: itself if nobody else can see it, or a copy.
 */
ro_status ro_output_changed_list(ro_run *run, ro_dtype dtype, ro_tensor_list **list);

/* The shape rule of an op that gives a list like the one that it takes. */
ro_status ro_same_list_rule(ro_run *run);

/* Declares an output that stacks `count` items. */
ro_status ro_output_stacked(ro_run *run, int64_t count, ro_dims *item);

/* Declares the outputs of joining items: the whole, and their lengths. */
ro_status ro_output_joined(ro_run *run, ro_dims *item);

/* The length of an input that must be a vector, or RO_UNKNOWN. */
ro_status ro_input_length(const ro_run *run, int32_t index, int64_t *length);

/*
 * The gradient of a list is a list of the same length. Its unset items are zeros, so the rule that
 * reads one says its shape, and a step of a loop costs the same whatever the length.
 */

/* Brings a gradient to the length of the list in the first input. */
ro_tensor *ro_emit_resized(ro_backward *g, ro_tensor *gradient);

#endif
