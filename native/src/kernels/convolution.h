/*
 * A convolution and its two gradients. Images are as window.h has them, and a filter's axes are the
 * taps, the input channels of one group, and all the output channels. The tensors have one dtype:
 * float32, float64 or int32. Their shapes are not looked at, and none of them is empty.
 */
#ifndef RO_KERNELS_CONVOLUTION_H
#define RO_KERNELS_CONVOLUTION_H

#include "kernels/epilogue.h"
#include "kernels/window.h"

typedef struct ro_convolution {
    ro_window window;
    int64_t groups, inputs, outputs; /* The last two count the channels of one group. */
    int32_t threads;
    ro_epilogue *epilogue; /* Or NULL. */
} ro_convolution;

/* Each of these fills its first tensor. */
ro_status ro_convolve(const ro_convolution *conv, ro_tensor *y, const ro_tensor *x,
                      const ro_tensor *filter);
ro_status ro_convolve_to_input(const ro_convolution *conv, ro_tensor *dx, const ro_tensor *filter,
                               const ro_tensor *dy);
ro_status ro_convolve_to_filter(const ro_convolution *conv, ro_tensor *dfilter, const ro_tensor *x,
                                const ro_tensor *dy);

#endif
