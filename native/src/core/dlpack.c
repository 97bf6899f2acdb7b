/* DLPack 1, by copy in both directions, because its consumers write through a read-only flag. */
#include <string.h>

#include "core/memory.h"
#include "core/tensor.h"

enum { MAJOR_VERSION = 1, CPU = 1, IS_COPIED = 1 << 1, ALIGNMENT = 256 };
enum { SIGNED = 0, UNSIGNED = 1, FLOAT = 2, BFLOAT = 4, BOOL = 6 };

/* The layout that DLPack fixes, with its inner structs spelled out. */
typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;

    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *dims;
    int64_t *strides; /* In elements. NULL is row-major order. */
    uint64_t byte_offset;
} managed;

static uint8_t code_of(ro_dtype dtype) {
    switch (dtype) {
    case RO_BOOL: return BOOL;
    case RO_BFLOAT16: return BFLOAT;
    default: break;
    }
    return ro_dtype_in(dtype, RO_FLOATS)   ? FLOAT
           : ro_dtype_in(dtype, RO_SIGNED) ? SIGNED
                                           : UNSIGNED;
}

/* ---- Out ------------------------------------------------------------------------------------ */

static void delete_managed(managed *self) {
    ro_free(self);
}

managed *ro_tensor_to_dlpack(const ro_tensor *tensor) {
    const void *elements = ro_tensor_data(tensor);
    if (!elements)
        return NULL;

    /* One block holds the struct, the dimensions, the strides and the elements. */
    int32_t rank = tensor->shape.rank;
    size_t bytes = ro_tensor_bytes(tensor);
    managed *out = ro_alloc(sizeof *out + 2 * sizeof(int64_t) * rank + ALIGNMENT + bytes);
    if (!out)
        return NULL;

    int64_t *dims = (int64_t *)(out + 1), *strides = dims + rank, stride = 1;
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        dims[axis] = tensor->shape.dims[axis];
        strides[axis] = stride;
        stride *= dims[axis];
    }

    char *data = (char *)(strides + rank);
    *out = (managed){
        .major = MAJOR_VERSION,
        .deleter = delete_managed,
        .flags = IS_COPIED,
        .data = memcpy(data + -(uintptr_t)data % ALIGNMENT, elements, bytes),
        .device_type = CPU,
        .rank = rank,
        .code = code_of(tensor->dtype),
        .bits = (uint8_t)(8 * ro_sizeof(tensor->dtype)),
        .lanes = 1,
        .dims = dims,
        .strides = strides,
    };
    return out;
}

/* ---- In ------------------------------------------------------------------------------------- */

static ro_status find_dtype(const managed *source, ro_dtype *dtype) {
    if (!source)
        return ro_invalid("source must not be NULL");
    if (source->major != MAJOR_VERSION)
        return ro_fail(RO_UNIMPLEMENTED, "expected version 1 of DLPack, but got version %" PRIu32,
                       source->major);
    if (source->device_type != CPU)
        return ro_fail(RO_UNIMPLEMENTED, "expected a tensor on the CPU, but its device type is %d",
                       source->device_type);

    for (*dtype = 0; *dtype < RO_DTYPE_LIMIT && source->lanes == 1; ++*dtype) {
        if (ro_dtype_in(*dtype, RO_PLAIN) && source->code == code_of(*dtype) &&
            source->bits == 8 * ro_sizeof(*dtype))
            return RO_OK;
    }
    return ro_fail(RO_UNIMPLEMENTED, "no dtype has DLPack's code %d, with %d bits and %d lanes",
                   source->code, source->bits, source->lanes);
}

/* Copies a run at a time: as many of the last dimensions as lie side by side in the source. */
static void gather(ro_tensor *tensor, const char *start, const int64_t *strides) {
    const int64_t *dims = tensor->shape.dims;
    int64_t item = ro_sizeof(tensor->dtype), run = 1;
    int32_t outer = tensor->shape.rank;

    while (outer > 0 && (!strides || strides[outer - 1] == run || dims[outer - 1] == 1))
        run *= dims[--outer];

    for (int64_t i = 0; i < tensor->size / run; i++) {
        int64_t offset = 0, rest = i;
        for (int32_t axis = outer - 1; axis >= 0; axis--) {
            offset += rest % dims[axis] * strides[axis];
            rest /= dims[axis];
        }
        memcpy((char *)tensor->data + i * run * item, start + offset * item, run * item);
    }
}

ro_tensor *ro_tensor_from_dlpack(const managed *source) {
    ro_dtype dtype;
    if (find_dtype(source, &dtype))
        return NULL;

    ro_tensor *tensor = ro_tensor_alloc(dtype, (ro_shape){source->rank, source->dims});
    if (!tensor || tensor->size == 0)
        return tensor;
    if (!source->data) {
        ro_unref(tensor);
        ro_error_format(RO_INVALID_ARGUMENT, "the data of source must not be NULL");
        return NULL;
    }

    gather(tensor, (const char *)source->data + source->byte_offset, source->strides);
    ro_normalize_bools(tensor);
    return tensor;
}
