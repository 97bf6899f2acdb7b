/* Work that treats each channel of an image alone: pooling, and depthwise convolution. */
#ifndef RO_KERNELS_SLIDING_H
#define RO_KERNELS_SLIDING_H

#include "kernels/epilogue.h"
#include "kernels/hot/window.h"

/*
 * Fills `to` by one of the loops of hot/window.h, which start from zeros if they add. For
 * RO_DEPTHWISE_FILTER, `to` is a matrix: each row gets the sums of an equal part of the outputs.
 * Only work that fills the outputs may have an epilogue.
 */
void ro_slide(ro_window_work work, const ro_window *window, int64_t channels, ro_tensor *to,
              const ro_tensor *from, const ro_tensor *other, const ro_epilogue *epilogue,
              int32_t threads);

#endif
