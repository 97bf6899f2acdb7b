/* For kernels that compute in another dtype than they are given, or than they must give. */
#ifndef RO_KERNELS_CONVERT_H
#define RO_KERNELS_CONVERT_H

#include "core/tensor.h"

/* The dtype that sums of this one are kept in: float32 for the 16-bit floats. */
static inline ro_dtype ro_working_dtype(ro_dtype dtype) {
    return dtype == RO_FLOAT16 || dtype == RO_BFLOAT16 ? RO_FLOAT32 : dtype;
}

/* The tensor's elements in a plain dtype, as a new count. It is the tensor itself if it can be. */
ro_tensor *ro_converted(const ro_tensor *tensor, ro_dtype dtype, int32_t threads);

/* A tensor of `dtype` to fill in place of `output`. It is the output itself if it can be. */
ro_tensor *ro_stand_in(ro_tensor *output, ro_dtype dtype);

/* Converts a stand-in into the output if `status` is RO_OK. Either way, drops it and gives that. */
ro_status ro_hand_back(ro_status status, ro_tensor *output, ro_tensor *stand_in, int32_t threads);

#endif
