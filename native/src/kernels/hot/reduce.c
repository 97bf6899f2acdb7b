#include "kernels/hot/reduce.h"

#include <math.h>
#include <string.h>

/* Goes before a loop over the lanes of one vector, which must be vectorised and not unrolled. */
#if defined(__clang__)
#define EACH_LANE
#else
#define EACH_LANE _Pragma("GCC unroll 1")
#endif

/* Fewer lanes than fit in 32 bytes would make each one's sum long enough to drift. */
#if RO_VECTOR_BYTES < 32
#define LANES ((int64_t)(32 / sizeof(W)))
#else
#define LANES ((int64_t)(RO_VECTOR_BYTES / sizeof(W)))
#endif

#define RO_TEMPLATE "kernels/hot/reduce.inc"
#include "kernels/each_number.inc"

const ro_reducer_table RO_HOT(ro_reducer_table) = {{RO_EACH_NUMBER(&reducers)}};
