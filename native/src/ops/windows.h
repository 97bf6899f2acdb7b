/* What the ops on images share: the two orders of their axes, and the attrs that place windows. */
#ifndef RO_OPS_WINDOWS_H
#define RO_OPS_WINDOWS_H

#include "kernels/window.h"
#include "ops/lowering.h"

typedef struct ro_layout {
    int32_t rank;
    bool channels_first;
} ro_layout;

/* A number for each axis of an image, in either layout. Any of them may be RO_UNKNOWN. */
typedef struct ro_image_dims {
    int64_t batch;
    int64_t space[RO_WINDOW_AXES]; /* An axis that the layout lacks comes first, and has 1. */
    int64_t channels;
} ro_image_dims;

#define RO_FORMAT_2D "data_format: {'NHWC', 'NCHW'} = 'NHWC'"
#define RO_FORMAT_3D "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'"
#define RO_FORMAT_VECTORS "data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'"
#define RO_PADDING "padding: {'SAME', 'VALID'}"
#define RO_ANY_PADDING "padding: {'SAME', 'VALID', 'EXPLICIT'}; explicit_paddings: list(int) = []"

/* Reads the attr data_format, if the op has it. */
ro_layout ro_layout_of(const ro_run *run, int32_t rank);

/* Refuses the layout NCHW_VECT_C, and an input that does not have the layout's rank. */
ro_status ro_expect_image(const ro_run *run, int32_t index, ro_layout layout);

/* `values` has the layout's rank, or an unknown one. */
ro_image_dims ro_split_axes(ro_layout layout, ro_shape values);

/* The inverse. The shape lives in `room`. */
ro_shape ro_join_axes(ro_layout layout, ro_image_dims dims, ro_dims *room);

/* Reads a positive number for each axis from a list attr, or else from the input of that name. */
ro_status ro_read_steps(const ro_run *run, ro_layout layout, const char *name,
                        ro_image_dims *steps);

/* Completes a window, whose axes have their inputs, taps, strides and dilations, by the padding. */
ro_status ro_place_windows(const ro_run *run, ro_layout layout, ro_window *window);

/* The padding of an op, as a matrix for Pad. It must be EXPLICIT. */
ro_tensor *ro_emit_explicit_paddings(ro_backward *g);

/* A pooling op with VALID padding. The attrs ksize and strides are given as shapes. */
ro_tensor *ro_emit_pooling(ro_backward *g, const char *op_name, ro_layout layout, ro_shape ksize,
                           ro_shape strides, ro_tensor *const *inputs, int32_t num_inputs);

#endif
