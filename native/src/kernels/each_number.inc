/*
 * Includes the file RO_TEMPLATE once for each numeric dtype. one_number.inc lists what the
 * template can use. Beyond the baseline, only the four common dtypes are built.
 */
#include "core/half.h"
#include "kernels/isa.h"

#define DTYPE RO_FLOAT32
#define T float
#define IS_FLOAT 1
#include "kernels/one_number.inc"

#define DTYPE RO_FLOAT64
#define T double
#define IS_FLOAT 1
#include "kernels/one_number.inc"

#define DTYPE RO_INT32
#define T int32_t
#define IS_SIGNED 1
#include "kernels/one_number.inc"

#define DTYPE RO_INT64
#define T int64_t
#define IS_SIGNED 1
#include "kernels/one_number.inc"

#ifndef RO_COMMON_DTYPES_ONLY

#define DTYPE RO_FLOAT16
#define T uint16_t
#define IS_FLOAT 1
#define W float
#define LOAD ro_float16_to_float
#define STORE ro_float_to_float16
#include "kernels/one_number.inc"

#define DTYPE RO_BFLOAT16
#define T uint16_t
#define IS_FLOAT 1
#define W float
#define LOAD ro_bfloat16_to_float
#define STORE ro_float_to_bfloat16
#include "kernels/one_number.inc"

#define DTYPE RO_INT8
#define T int8_t
#define IS_SIGNED 1
#include "kernels/one_number.inc"

#define DTYPE RO_INT16
#define T int16_t
#define IS_SIGNED 1
#include "kernels/one_number.inc"

#define DTYPE RO_UINT8
#define T uint8_t
#include "kernels/one_number.inc"

#define DTYPE RO_UINT16
#define T uint16_t
#include "kernels/one_number.inc"

#define DTYPE RO_UINT32
#define T uint32_t
#include "kernels/one_number.inc"

#define DTYPE RO_UINT64
#define T uint64_t
#include "kernels/one_number.inc"

#endif

#undef RO_TEMPLATE
