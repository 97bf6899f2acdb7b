#include "core/tensor.h"

#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "core/profile.h"
#include "core/text.h"

/* Padding would hide a small overrun from a sanitizer. */
#ifdef RO_SANITIZED
enum { CACHE_LINE = 64, ALIGNED_FROM_BYTES = 1 << 20 };
#else
enum { CACHE_LINE = 64, ALIGNED_FROM_BYTES = 256 };
#endif

/* A block is the struct, the dimensions, and then any elements. Only large ones get aligned. */
static uint64_t block_bytes(int32_t rank, int64_t data_bytes) {
    size_t padding = data_bytes >= ALIGNED_FROM_BYTES ? CACHE_LINE : 0;
    return sizeof(ro_tensor) + rank * sizeof(int64_t) + padding + data_bytes;
}

static void destroy_tensor(void *object) {
    ro_tensor *tensor = object;

    if (tensor->base) {
        ro_unref(tensor->base);
        ro_buffer_free(tensor, block_bytes(tensor->shape.rank, 0));
        return;
    }

    ro_unsettle(tensor);
    if (ro_dtype_in(tensor->dtype, RO_OBJECTS)) {
        for (int64_t i = 0; i < tensor->size; i++)
            ro_unref(((void **)tensor->data)[i]);
    }
    ro_buffer_free(tensor, block_bytes(tensor->shape.rank, ro_tensor_bytes(tensor)));
}

const ro_class ro_tensor_class = {.name = "a tensor", .destroy = destroy_tensor};

static ro_tensor *new_block(ro_dtype dtype, ro_shape shape, int64_t size, int64_t data_bytes) {
    ro_tensor *tensor = ro_buffer_alloc(block_bytes(shape.rank, data_bytes));
    if (!tensor)
        return NULL;

    int64_t *dims = (int64_t *)(tensor + 1);
    for (int32_t i = 0; i < shape.rank; i++)
        dims[i] = shape.dims[i];

    char *data = (char *)(dims + shape.rank);
    if (data_bytes >= ALIGNED_FROM_BYTES)
        data += -(uintptr_t)data % CACHE_LINE;

    ro_object_init(&tensor->object, &ro_tensor_class);
    tensor->shape = (ro_shape){shape.rank, dims};
    tensor->size = size;
    tensor->data = data;
    tensor->base = NULL;
    tensor->dtype = dtype;
    atomic_init(&tensor->version, 0);
    atomic_init(&tensor->forms, NULL);
    return tensor;
}

static ro_status check_known(ro_shape shape, int64_t *size) {
    RO_TRY(ro_shape_check(shape));

    *size = ro_shape_size(shape);
    if (*size == RO_UNKNOWN)
        return ro_invalid("a tensor needs every dimension, but its shape is %s",
                          ro_shape_text(shape));
    return RO_OK;
}

ro_tensor *ro_tensor_alloc(ro_dtype dtype, ro_shape shape) {
    int64_t size = 1;
    if (shape.rank != 0 && check_known(shape, &size))
        return NULL;

    ro_tensor *tensor = new_block(dtype, shape, size, size * ro_sizeof(dtype));
    if (tensor && ro_is_profiling())
        ro_profile_allocation(ro_tensor_bytes(tensor));
    if (tensor && ro_dtype_in(dtype, RO_OBJECTS))
        memset(tensor->data, 0, ro_tensor_bytes(tensor));
    return tensor;
}

ro_tensor *ro_tensor_view(const ro_tensor *tensor, ro_shape shape) {
    ro_tensor *view = new_block(tensor->dtype, shape, tensor->size, 0);
    if (view) {
        view->data = tensor->data;
        view->base = ro_ref(tensor->base ? tensor->base : tensor);
    }
    return view;
}

ro_tensor *ro_tensor_clone(const ro_tensor *tensor, int32_t threads) {
    ro_tensor *clone = ro_tensor_alloc(tensor->dtype, tensor->shape);
    if (!clone)
        return NULL;

    ro_parallel_copy(threads, clone->data, tensor->data, ro_tensor_bytes(tensor));
    ro_count_objects(clone);
    return clone;
}

ro_status ro_tensor_extend(ro_tensor **vector, int64_t size) {
    ro_tensor *old = *vector, *longer = NULL;

    if (!old->base) {
        ptrdiff_t start = (char *)old->data - (char *)old;

        if ((longer = ro_buffer_extend(old, block_bytes(1, old->size), block_bytes(1, size)))) {
            int64_t *dims = (int64_t *)(longer + 1);

            longer->size = dims[0] = size;
            longer->shape.dims = dims;
            longer->data = (char *)longer + start;
        }
    }
    if (!longer) {
        if (!(longer = ro_tensor_alloc(RO_UINT8, RO_VECTOR(size))))
            return ro_failure();
        memcpy(longer->data, old->data, old->size);
        ro_unref(old);
    }
    *vector = longer;
    return RO_OK;
}

ro_tensor *ro_tensor_wrap(ro_dtype dtype, void *object) {
    ro_tensor *tensor = object ? ro_tensor_alloc(dtype, RO_SCALAR) : NULL;
    if (tensor)
        *(void **)tensor->data = object;
    else
        ro_unref(object);
    return tensor;
}

void ro_normalize_bools(ro_tensor *tensor) {
    if (tensor->dtype != RO_BOOL)
        return;

    uint8_t *bytes = tensor->data;
    for (int64_t i = 0, size = tensor->size; i < size; i++)
        bytes[i] = bytes[i] != 0;
}

/* ---- Making tensors through the public API -------------------------------------------------- */

static ro_status check_plain(ro_dtype dtype) {
    if (!ro_dtype_in(dtype, RO_PLAIN))
        return ro_invalid("expected a numeric or boolean dtype, but got %s (%d)",
                          ro_dtype_name(dtype), dtype);
    return RO_OK;
}

static ro_status check_buffer(ro_dtype dtype, ro_shape shape, const void *data, int64_t bytes) {
    int64_t size;
    RO_TRY(check_plain(dtype));
    RO_TRY(check_known(shape, &size));

    if (bytes != size * ro_sizeof(dtype))
        return ro_invalid(
            "%s elements of shape %s take %" PRId64 " bytes, but the buffer has %" PRId64,
            ro_dtype_name(dtype), ro_shape_text(shape), size * ro_sizeof(dtype), bytes);
    if (!data && bytes > 0)
        return ro_invalid("the buffer is NULL");
    return RO_OK;
}

ro_tensor *ro_tensor_new(ro_dtype dtype, const int64_t *dims, int32_t rank) {
    ro_tensor *tensor = check_plain(dtype) ? NULL : ro_tensor_alloc(dtype, (ro_shape){rank, dims});
    if (tensor)
        memset(tensor->data, 0, ro_tensor_bytes(tensor));
    return tensor;
}

ro_tensor *ro_tensor_from_data(ro_dtype dtype, const int64_t *dims, int32_t rank, const void *data,
                               int64_t bytes) {
    ro_shape shape = {rank, dims};
    if (check_buffer(dtype, shape, data, bytes))
        return NULL;

    ro_tensor *tensor = ro_tensor_alloc(dtype, shape);
    if (!tensor || bytes == 0)
        return tensor;

    memcpy(tensor->data, data, bytes);
    ro_normalize_bools(tensor);
    return tensor;
}

typedef struct loan {
    ro_object object;
    void *data;
    ro_free_fn release;
    void *user;
} loan;

static void end_loan(void *object) {
    loan *lent = object;

    if (lent->release)
        lent->release(lent->user, lent->data);
    ro_free(lent);
}

static const ro_class loan_class = {.name = "a loan", .destroy = end_loan};

/* Kernels read a lent buffer as it is. */
static ro_status check_loan(ro_dtype dtype, const uint8_t *data, int64_t bytes) {
    if ((uintptr_t)data % ro_sizeof(dtype) != 0)
        return ro_invalid("the buffer is not aligned for %s", ro_dtype_name(dtype));

    for (int64_t i = 0; dtype == RO_BOOL && i < bytes; i++) {
        if (data[i] > 1)
            return ro_invalid("a lent bool must be 0 or 1, but element %" PRId64 " is %d", i,
                              data[i]);
    }
    return RO_OK;
}

ro_tensor *ro_tensor_borrow(ro_dtype dtype, const int64_t *dims, int32_t rank, void *data,
                            int64_t bytes, ro_free_fn release, void *user) {
    ro_shape shape = {rank, dims};
    if (check_buffer(dtype, shape, data, bytes) || check_loan(dtype, data, bytes))
        return NULL;

    loan *lent = ro_object_new(&loan_class, sizeof *lent);
    ro_tensor *tensor = lent ? new_block(dtype, shape, ro_shape_size(shape), 0) : NULL;
    if (!tensor) {
        ro_unref(lent);
        return NULL;
    }

    lent->data = data;
    lent->release = release;
    lent->user = user;
    tensor->base = lent;
    if (data)
        tensor->data = data;
    return tensor;
}

ro_tensor *ro_tensor_from_int(ro_dtype dtype, int64_t value) {
    ro_tensor *tensor = ro_tensor_new(dtype, NULL, 0);
    return tensor ? ro_unless_failed(tensor, ro_store_int(dtype, tensor->data, 0, value)) : NULL;
}

ro_tensor *ro_tensor_from_float(ro_dtype dtype, double value) {
    ro_tensor *tensor = ro_tensor_new(dtype, NULL, 0);
    return tensor ? ro_unless_failed(tensor, ro_store_float(dtype, tensor->data, 0, value)) : NULL;
}

ro_tensor *ro_tensor_from_string(const char *text, int64_t bytes) {
    return ro_tensor_wrap(RO_STRING, ro_string_new(text, bytes));
}

/* ---- Reading tensors through the public API ------------------------------------------------- */

ro_dtype ro_tensor_dtype(const ro_tensor *tensor) {
    if (tensor && tensor->object.type->is_symbol)
        return tensor->dtype;
    return ro_expect_tensor(tensor, "tensor") ? RO_NO_DTYPE : tensor->dtype;
}

int32_t ro_tensor_rank(const ro_tensor *tensor) {
    return ro_expect_tensor(tensor, "tensor") ? -1 : tensor->shape.rank;
}

const int64_t *ro_tensor_dims(const ro_tensor *tensor) {
    return ro_expect_tensor(tensor, "tensor") ? NULL : tensor->shape.dims;
}

int64_t ro_tensor_size(const ro_tensor *tensor) {
    return ro_expect_tensor(tensor, "tensor") ? -1 : tensor->size;
}

const void *ro_tensor_data(const ro_tensor *tensor) {
    return ro_expect_tensor(tensor, "tensor") || check_plain(tensor->dtype) ? NULL : tensor->data;
}

void *ro_tensor_mutable_data(ro_tensor *tensor) {
    if (!ro_tensor_data(tensor))
        return NULL;
    if (!ro_tensor_is_writable(tensor)) {
        ro_error_format(RO_FAILED_PRECONDITION, "a shared or lent buffer cannot be written");
        return NULL;
    }
    return tensor->data;
}

ro_status ro_tensor_copy_to(const ro_tensor *tensor, void *destination, int64_t bytes) {
    RO_TRY(ro_expect_tensor(tensor, "tensor"));
    RO_TRY(check_buffer(tensor->dtype, tensor->shape, destination, bytes));

    if (bytes > 0)
        memcpy(destination, tensor->data, bytes);
    return RO_OK;
}

static ro_status check_element(const ro_tensor *tensor, int64_t index, const void *value) {
    RO_TRY(ro_expect_tensor(tensor, "tensor"));
    RO_TRY(check_plain(tensor->dtype));

    if (index < 0 || index >= tensor->size)
        return ro_fail(RO_OUT_OF_RANGE, "a tensor of shape %s has no element %" PRId64,
                       ro_shape_text(tensor->shape), index);
    return value ? RO_OK : ro_invalid("value must not be NULL");
}

ro_status ro_tensor_get_int(const ro_tensor *tensor, int64_t index, int64_t *value) {
    RO_TRY(check_element(tensor, index, value));
    if (ro_dtype_in(tensor->dtype, RO_FLOATS))
        return ro_invalid("expected integers or bools, but got %s", ro_dtype_name(tensor->dtype));
    if (tensor->dtype == RO_UINT64 && ((const uint64_t *)tensor->data)[index] > INT64_MAX)
        return ro_fail(RO_OUT_OF_RANGE, "element %" PRId64 " does not fit in an int64", index);

    *value = ro_int_at(tensor, index);
    return RO_OK;
}

ro_status ro_tensor_get_float(const ro_tensor *tensor, int64_t index, double *value) {
    RO_TRY(check_element(tensor, index, value));

    *value = ro_load_float(tensor->dtype, tensor->data, index);
    return RO_OK;
}

const char *ro_tensor_string(const ro_tensor *tensor, int64_t index, int64_t *bytes) {
    if (ro_expect_tensor(tensor, "tensor"))
        return NULL;
    if (tensor->dtype != RO_STRING || index < 0 || index >= tensor->size) {
        ro_error_format(RO_INVALID_ARGUMENT, "a %s tensor of shape %s has no string %" PRId64,
                        ro_dtype_name(tensor->dtype), ro_shape_text(tensor->shape), index);
        return NULL;
    }

    const ro_string *string = ((ro_string **)tensor->data)[index];
    if (bytes)
        *bytes = string ? string->bytes : 0;
    return string ? string->text : "";
}
