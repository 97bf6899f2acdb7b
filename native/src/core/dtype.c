#include "core/dtype.h"

#include <string.h>

#include "core/half.h"

const uint8_t ro_dtype_sizes[RO_DTYPE_LIMIT] = {
    [RO_BOOL] = 1,
    [RO_INT8] = 1,
    [RO_UINT8] = 1,
    [RO_INT16] = 2,
    [RO_UINT16] = 2,
    [RO_FLOAT16] = 2,
    [RO_BFLOAT16] = 2,
    [RO_INT32] = 4,
    [RO_UINT32] = 4,
    [RO_FLOAT32] = 4,
    [RO_INT64] = 8,
    [RO_UINT64] = 8,
    [RO_FLOAT64] = 8,
    [RO_STRING] = sizeof(void *),
    [RO_RESOURCE] = sizeof(void *),
    [RO_VARIANT] = sizeof(void *),
};

/* Our name, then TensorFlow's in signatures, then TensorFlow's in text protos. */
static const char *const names[RO_DTYPE_LIMIT][3] = {
    [RO_BOOL] = {"bool", "bool", "DT_BOOL"},
    [RO_INT8] = {"int8", "int8", "DT_INT8"},
    [RO_INT16] = {"int16", "int16", "DT_INT16"},
    [RO_INT32] = {"int32", "int32", "DT_INT32"},
    [RO_INT64] = {"int64", "int64", "DT_INT64"},
    [RO_UINT8] = {"uint8", "uint8", "DT_UINT8"},
    [RO_UINT16] = {"uint16", "uint16", "DT_UINT16"},
    [RO_UINT32] = {"uint32", "uint32", "DT_UINT32"},
    [RO_UINT64] = {"uint64", "uint64", "DT_UINT64"},
    [RO_FLOAT16] = {"float16", "half", "DT_HALF"},
    [RO_BFLOAT16] = {"bfloat16", "bfloat16", "DT_BFLOAT16"},
    [RO_FLOAT32] = {"float32", "float", "DT_FLOAT"},
    [RO_FLOAT64] = {"float64", "double", "DT_DOUBLE"},
    [RO_STRING] = {"string", "string", "DT_STRING"},
    [RO_RESOURCE] = {"resource", "resource", "DT_RESOURCE"},
    [RO_VARIANT] = {"variant", "variant", "DT_VARIANT"},
};

const char *ro_dtype_name(ro_dtype dtype) {
    return ro_dtype_in(dtype, RO_ALL_DTYPES) ? names[dtype][0] : "invalid";
}

int32_t ro_dtype_size(ro_dtype dtype) {
    return ro_dtype_in(dtype, RO_ALL_DTYPES) ? ro_dtype_sizes[dtype] : 0;
}

ro_dtype ro_dtype_find(const char *name, size_t length) {
    for (ro_dtype dtype = 0; dtype < RO_DTYPE_LIMIT; dtype++) {
        for (int32_t i = 0; i < RO_COUNT(names[0]) && names[dtype][i]; i++) {
            if (strlen(names[dtype][i]) == length && memcmp(names[dtype][i], name, length) == 0)
                return dtype;
        }
    }
    return RO_NO_DTYPE;
}

double ro_load_float(ro_dtype dtype, const void *data, int64_t index) {
    switch (dtype) {
    case RO_FLOAT16: return ro_float16_to_float(((const uint16_t *)data)[index]);
    case RO_BFLOAT16: return ro_bfloat16_to_float(((const uint16_t *)data)[index]);
    case RO_FLOAT32: return ((const float *)data)[index];
    case RO_FLOAT64: return ((const double *)data)[index];
    case RO_UINT64: return (double)((const uint64_t *)data)[index];
    default: return (double)ro_load_int(dtype, data, index);
    }
}

int64_t ro_load_int(ro_dtype dtype, const void *data, int64_t index) {
    switch (dtype) {
    case RO_INT32: return ((const int32_t *)data)[index];
    case RO_INT64: return ((const int64_t *)data)[index];
    case RO_INT16: return ((const int16_t *)data)[index];
    case RO_INT8: return ((const int8_t *)data)[index];
    case RO_BOOL:
    case RO_UINT8: return ((const uint8_t *)data)[index];
    case RO_UINT16: return ((const uint16_t *)data)[index];
    case RO_UINT32: return ((const uint32_t *)data)[index];
    case RO_UINT64: {
        uint64_t value = ((const uint64_t *)data)[index];
        return value > INT64_MAX ? INT64_MAX : (int64_t)value;
    }
    default: return 0;
    }
}

ro_status ro_store_float(ro_dtype dtype, void *data, int64_t index, double value) {
    switch (dtype) {
    case RO_FLOAT16: ((uint16_t *)data)[index] = ro_float_to_float16((float)value); return RO_OK;
    case RO_BFLOAT16: ((uint16_t *)data)[index] = ro_float_to_bfloat16((float)value); return RO_OK;
    case RO_FLOAT32: ((float *)data)[index] = (float)value; return RO_OK;
    case RO_FLOAT64: ((double *)data)[index] = value; return RO_OK;
    default: break;
    }

    if (!(value >= -0x1p63 && value < 0x1p63) || (double)(int64_t)value != value)
        return ro_invalid("%g does not fit in %s", value, ro_dtype_name(dtype));
    return ro_store_int(dtype, data, index, (int64_t)value);
}

static bool fits(ro_dtype dtype, int64_t value) {
    if (dtype == RO_BOOL)
        return value == 0 || value == 1;
    if (!ro_dtype_in(dtype, RO_INTEGERS))
        return false;

    int64_t sign_and_beyond = value >> (8 * ro_sizeof(dtype) - 1);
    if (ro_dtype_in(dtype, RO_SIGNED))
        return sign_and_beyond == 0 || sign_and_beyond == -1;
    return sign_and_beyond == 0 || sign_and_beyond == 1;
}

ro_status ro_store_int(ro_dtype dtype, void *data, int64_t index, int64_t value) {
    if (ro_dtype_in(dtype, RO_FLOATS))
        return ro_store_float(dtype, data, index, (double)value);
    if (!fits(dtype, value))
        return ro_invalid("%" PRId64 " does not fit in %s", value, ro_dtype_name(dtype));

    switch (ro_sizeof(dtype)) {
    case 1: ((uint8_t *)data)[index] = (uint8_t)value; break;
    case 2: ((uint16_t *)data)[index] = (uint16_t)value; break;
    case 4: ((uint32_t *)data)[index] = (uint32_t)value; break;
    default: ((int64_t *)data)[index] = value; break;
    }
    return RO_OK;
}
