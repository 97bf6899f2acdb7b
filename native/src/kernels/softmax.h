/*
 * Softmax and its kin, along the last axis of float32 or float64 tensors that have one shape.
 * A row's greatest element is taken off first, so nothing overflows.
 */
#ifndef RO_KERNELS_SOFTMAX_H
#define RO_KERNELS_SOFTMAX_H

#include "core/tensor.h"

/* `output` may be `logits` itself. */
void ro_softmax(ro_tensor *output, const ro_tensor *logits, int32_t threads);

void ro_log_softmax(ro_tensor *output, const ro_tensor *logits, int32_t threads);

/*
 * Gives each row's loss, and the softmax less the labels. Those are either like the logits, or one
 * integer for each row that is known to be in range.
 */
void ro_cross_entropy(ro_tensor *losses, ro_tensor *backprop, const ro_tensor *logits,
                      const ro_tensor *labels, int32_t threads);

#endif
