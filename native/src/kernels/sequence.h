/* Evenly spaced numbers. */
#ifndef RO_KERNELS_SEQUENCE_H
#define RO_KERNELS_SEQUENCE_H

#include "core/tensor.h"

/* Sets element i of a numeric tensor to start + i * step. Both point to an element of its dtype. */
void ro_fill_sequence(ro_tensor *tensor, const void *start, const void *step, int32_t threads);

#endif
