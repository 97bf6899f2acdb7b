/* Element types: their sizes, their families, and single values. */
#ifndef RO_CORE_DTYPE_H
#define RO_CORE_DTYPE_H

#include "core/status.h"

enum { RO_DTYPE_LIMIT = 24 }; /* One more than the greatest dtype. */

/* Sets of dtypes, as bits. */
enum {
    RO_FLOATS = 1 << RO_FLOAT16 | 1 << RO_BFLOAT16 | 1 << RO_FLOAT32 | 1 << RO_FLOAT64,
    RO_SIGNED = 1 << RO_INT8 | 1 << RO_INT16 | 1 << RO_INT32 | 1 << RO_INT64,
    RO_UNSIGNED = 1 << RO_UINT8 | 1 << RO_UINT16 | 1 << RO_UINT32 | 1 << RO_UINT64,
    RO_INTEGERS = RO_SIGNED | RO_UNSIGNED,
    RO_NUMBERS = RO_FLOATS | RO_INTEGERS,
    RO_PLAIN = RO_NUMBERS | 1 << RO_BOOL,
    RO_DATA = RO_PLAIN | 1 << RO_STRING, /* What a variable or a file can hold. */

    /* An element of these is a pointer to a counted object, or NULL. */
    RO_OBJECTS = 1 << RO_STRING | 1 << RO_RESOURCE | 1 << RO_VARIANT,
    RO_ALL_DTYPES = RO_PLAIN | RO_OBJECTS
};

static inline bool ro_dtype_in(int64_t dtype, uint32_t set) {
    return (uint64_t)dtype < RO_DTYPE_LIMIT && (set >> dtype & 1);
}

extern const uint8_t ro_dtype_sizes[RO_DTYPE_LIMIT];

/* ro_dtype_size for a dtype that is known to be valid. */
static inline int64_t ro_sizeof(ro_dtype dtype) {
    return ro_dtype_sizes[dtype];
}

/* The integer dtype that can stand in for any other of this size where only the bits matter. */
static inline ro_dtype ro_signed_of_size(int64_t size) {
    return size == 1 ? RO_INT8 : size == 2 ? RO_INT16 : size == 4 ? RO_INT32 : RO_INT64;
}

/* Finds a dtype by our name or TensorFlow's ("float32", "float", "DT_FLOAT"), or RO_NO_DTYPE. */
ro_dtype ro_dtype_find(const char *name, size_t length);

/* Element `index` of an array of a plain dtype. As an integer, a uint64 past 2^63 saturates. */
double ro_load_float(ro_dtype dtype, const void *data, int64_t index);
int64_t ro_load_int(ro_dtype dtype, const void *data, int64_t index);

/* Store into an array of a plain dtype. They refuse what an integer or a bool cannot hold. */
ro_status ro_store_float(ro_dtype dtype, void *data, int64_t index, double value);
ro_status ro_store_int(ro_dtype dtype, void *data, int64_t index, int64_t value);

#endif
