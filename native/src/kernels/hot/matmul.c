/* The build lets this file fuse multiplications with additions. */
#include "kernels/hot/matmul.h"

#include <string.h>

#include "kernels/loop.h"

#define LANES ((int64_t)(RO_VECTOR_BYTES / sizeof(T)))
#define TILE_COLUMNS (2 * LANES)
#define UNROLLED _Pragma("GCC unroll 8")

/* Other dtypes are converted to these four. */
#undef RO_COMMON_DTYPES_ONLY
#define RO_COMMON_DTYPES_ONLY
#define RO_TEMPLATE "kernels/hot/matmul.inc"
#include "kernels/each_number.inc"

const ro_multiplier_table RO_HOT(ro_multiplier_table) = {{
    RO_FOR_DTYPE(RO_FLOAT32, &multiplier),
    RO_FOR_DTYPE(RO_FLOAT64, &multiplier),
    RO_FOR_DTYPE(RO_INT32, &multiplier),
    RO_FOR_DTYPE(RO_INT64, &multiplier),
}};
