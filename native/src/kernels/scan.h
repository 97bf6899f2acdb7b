/* Running sums and products. */
#ifndef RO_KERNELS_SCAN_H
#define RO_KERNELS_SCAN_H

#include "core/tensor.h"

typedef struct ro_scan_options {
    bool multiplies;
    bool exclusive; /* Each result leaves out its own element. */
    bool reverse;
} ro_scan_options;

/* The output has the input's shape and dtype, a buffer of its own, and at least one element. */
void ro_scan(const ro_scan_options *options, ro_tensor *output, const ro_tensor *input,
             int32_t axis, int32_t threads);

#endif
