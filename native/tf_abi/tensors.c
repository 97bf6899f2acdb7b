/*
 * A TF_Tensor is memory that its caller may write, of any of TensorFlow's dtypes. So a value that
 * is made from one is only lent the memory, and one that is made from a value never shares it.
 */
#include <inttypes.h>

#include "base.h"

struct TF_Tensor {
    TF_DataType dtype;
    int32_t rank;
    int64_t dims[RO_MAX_RANK];
    int64_t size;
    void *data;
    size_t bytes;
    ro_tensor *keeper; /* It keeps `data` alive. */
    bool is_opaque;    /* A resource or a variant: `keeper` is the value, and there are no bytes. */
};

size_t TF_DataTypeSize(TF_DataType dtype) {
    /* By number. The ones that rawops lacks are complex, quantized and 8-bit float types. */
    static const uint8_t sizes[] = {0, 4, 8,  4, 1, 2, 1, 0, 8, 8, 1, 1, 1, 4, 2, 2,
                                    2, 2, 16, 2, 0, 0, 4, 8, 1, 1, 1, 1, 1, 1, 1};
    return dtype >= 0 && (size_t)dtype < sizeof sizes ? sizes[dtype] : 0;
}

static ro_status describe(TF_Tensor *tensor, TF_DataType dtype, const int64_t *dims, int rank) {
    TF_TRY(tf_need_array(dims, rank, "dims"));
    if (rank > RO_MAX_RANK)
        return tf_invalid("the rank must be at most %d, but it is %d", RO_MAX_RANK, rank);

    *tensor = (TF_Tensor){.dtype = dtype, .rank = rank, .size = 1};
    for (int i = 0; i < rank; i++) {
        tensor->dims[i] = dims[i];
        if (dims[i] < 0 || __builtin_mul_overflow(tensor->size, dims[i], &tensor->size))
            return tf_invalid("dimension %d is negative or too large: %" PRId64, i, dims[i]);
    }
    return RO_OK;
}

static TF_Tensor *new_tensor(TF_DataType dtype, const int64_t *dims, int rank, size_t bytes) {
    size_t item_bytes = TF_DataTypeSize(dtype);
    TF_Tensor described;

    if (describe(&described, dtype, dims, rank))
        return NULL;
    if (item_bytes > 0 && bytes / item_bytes < (uint64_t)described.size) {
        tf_record(RO_INVALID_ARGUMENT, "%zu bytes are too few for the tensor", bytes);
        return NULL;
    }

    TF_Tensor *tensor = tf_alloc(1, sizeof *tensor);
    if (tensor) {
        *tensor = described;
        tensor->bytes = bytes;
    }
    return tensor;
}

void TF_DeleteTensor(TF_Tensor *tensor) {
    if (tensor)
        ro_release(tensor->keeper);
    tf_free(tensor);
}

/* Completes a tensor with its memory. Either argument may be NULL from a failure. */
static TF_Tensor *kept_by(TF_Tensor *tensor, ro_tensor *keeper) {
    if (!tensor || !keeper) {
        tf_free(tensor);
        ro_release(keeper);
        return NULL;
    }

    tensor->keeper = keeper;
    tensor->data = tensor->is_opaque ? tensor->dims : (void *)ro_tensor_data(keeper);
    return tensor;
}

TF_Tensor *TF_AllocateTensor(TF_DataType dtype, const int64_t *dims, int rank, size_t bytes) {
    TF_Tensor *tensor = new_tensor(dtype, dims, rank, bytes);
    int64_t length = (int64_t)bytes;

    return tensor ? kept_by(tensor, ro_tensor_new(RO_UINT8, &length, 1)) : NULL;
}

/* ---- The caller's memory -------------------------------------------------------------------- */

typedef struct loan {
    void (*deallocator)(void *data, size_t bytes, void *argument);
    size_t bytes;
    void *argument;
} loan;

static void repay(void *user, void *data) {
    loan *terms = user;

    if (terms->deallocator)
        terms->deallocator(data, terms->bytes, terms->argument);
    tf_free(terms);
}

static ro_tensor *borrow_bytes(void *data, loan terms) {
    int64_t length = (int64_t)terms.bytes;
    loan *kept = tf_alloc(1, sizeof *kept);
    if (!kept)
        return NULL;

    *kept = terms;
    ro_tensor *keeper = ro_tensor_borrow(RO_UINT8, &length, 1, data, length, repay, kept);
    if (!keeper)
        tf_free(kept);
    return keeper;
}

/* TensorFlow copies memory that is not aligned for it, and some bindings count on that. */
TF_Tensor *TF_NewTensor(TF_DataType dtype, const int64_t *dims, int rank, void *data, size_t bytes,
                        void (*deallocator)(void *data, size_t bytes, void *argument),
                        void *argument) {
    enum { ALIGNMENT = 64 };
    bool copies = TF_DataTypeSize(dtype) > 0 && (uintptr_t)data % ALIGNMENT != 0;
    int64_t length = (int64_t)bytes;
    TF_Tensor *tensor = new_tensor(dtype, dims, rank, bytes);

    if (tensor && copies)
        tensor = kept_by(tensor, ro_tensor_from_data(RO_UINT8, &length, 1, data, length));
    else if (tensor)
        tensor = kept_by(tensor, borrow_bytes(data, (loan){deallocator, bytes, argument}));

    if ((copies || !tensor) && deallocator)
        deallocator(data, bytes, argument);
    return tensor;
}

/* ---- Reading -------------------------------------------------------------------------------- */

TF_DataType TF_TensorType(const TF_Tensor *tensor) {
    return tensor ? tensor->dtype : RO_NO_DTYPE;
}

int TF_NumDims(const TF_Tensor *tensor) {
    return tensor ? tensor->rank : -1;
}

int64_t TF_Dim(const TF_Tensor *tensor, int index) {
    return tensor && index >= 0 && index < tensor->rank ? tensor->dims[index] : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor *tensor) {
    return tensor ? tensor->size : -1;
}

size_t TF_TensorByteSize(const TF_Tensor *tensor) {
    return tensor ? tensor->bytes : 0;
}

void *TF_TensorData(const TF_Tensor *tensor) {
    return tensor ? tensor->data : NULL;
}

static ro_status bitcast(const TF_Tensor *from, TF_DataType dtype, TF_Tensor *to,
                         const int64_t *dims, int rank) {
    TF_Tensor cast;
    size_t bytes;

    TF_TRY(tf_need(from, "from"));
    TF_TRY(tf_need(to, "to"));
    TF_TRY(describe(&cast, dtype, dims, rank));
    if (!TF_DataTypeSize(dtype) || !TF_DataTypeSize(from->dtype))
        return tf_invalid("only dtypes of a fixed size can be bitcast");
    if (__builtin_mul_overflow(cast.size, TF_DataTypeSize(dtype), &bytes) ||
        bytes != from->size * TF_DataTypeSize(from->dtype))
        return tf_invalid("a bitcast must keep the number of bytes");

    cast.data = from->data;
    cast.bytes = from->bytes;
    cast.keeper = ro_retain(from->keeper);
    ro_release(to->keeper);
    *to = cast;
    return RO_OK;
}

void TF_TensorBitcastFrom(const TF_Tensor *from, TF_DataType dtype, TF_Tensor *to,
                          const int64_t *dims, int rank, TF_Status *status) {
    tf_report(status, bitcast(from, dtype, to, dims, rank));
}

/* ---- To values ------------------------------------------------------------------------------ */

static ro_status check_convertible(const TF_Tensor *tensor) {
    TF_TRY(tf_need(tensor, "a tensor"));

    if (ro_dtype_size(tensor->dtype) == 0)
        return tf_fail(RO_UNIMPLEMENTED, "rawops does not support dtype %d", tensor->dtype);
    if (tensor->dtype == RO_STRING && tensor->bytes / sizeof(TF_TString) != (size_t)tensor->size)
        return tf_invalid("each string must be one TF_TString, but the tensor has %zu bytes",
                          tensor->bytes);
    if ((tensor->dtype == RO_RESOURCE || tensor->dtype == RO_VARIANT) && !tensor->is_opaque)
        return tf_unsupported("making a resource or a variant from bytes");
    return RO_OK;
}

static int64_t element_bytes(const TF_Tensor *tensor) {
    return tensor->size * (int64_t)TF_DataTypeSize(tensor->dtype);
}

/* One block holds the lengths, and after them the text. */
static ro_tensor *snapshot_strings(const TF_Tensor *tensor) {
    const TF_TString *strings = tensor->data;
    size_t total = 0;

    for (int64_t i = 0; i < tensor->size; i++)
        total += TF_StringGetSize(&strings[i]);

    int64_t *lengths = tf_alloc(tensor->size + total / sizeof *lengths + 1, sizeof *lengths);
    if (!lengths)
        return NULL;

    char *text = (char *)(lengths + tensor->size), *next = text;
    for (int64_t i = 0; i < tensor->size; next += lengths[i++]) {
        lengths[i] = (int64_t)TF_StringGetSize(&strings[i]);
        if (lengths[i] > 0)
            memcpy(next, TF_StringGetDataPointer(&strings[i]), lengths[i]);
    }

    ro_tensor *value =
        ro_tensor_from_strings(tensor->dims, tensor->rank, lengths, text, (int64_t)total);
    tf_free(lengths);
    return value;
}

ro_tensor *tf_snapshot(const TF_Tensor *tensor) {
    if (check_convertible(tensor))
        return NULL;
    if (tensor->is_opaque)
        return ro_retain(tensor->keeper);
    if (tensor->dtype == RO_STRING)
        return snapshot_strings(tensor);
    return ro_tensor_from_data(tensor->dtype, tensor->dims, tensor->rank, tensor->data,
                               element_bytes(tensor));
}

static void release_keeper(void *keeper, void *data) {
    (void)data;
    ro_release(keeper);
}

ro_tensor *tf_lend(const TF_Tensor *tensor) {
    if (check_convertible(tensor))
        return NULL;

    /* A copy makes each bool 0 or 1. */
    if (TF_DataTypeSize(tensor->dtype) == 0 || tensor->dtype == RO_BOOL)
        return tf_snapshot(tensor);

    ro_tensor *value = ro_tensor_borrow(tensor->dtype, tensor->dims, tensor->rank, tensor->data,
                                        element_bytes(tensor), release_keeper, tensor->keeper);
    if (value)
        ro_retain(tensor->keeper);
    return value;
}

/* ---- From values ---------------------------------------------------------------------------- */

/* One block holds the elements, and after them the text that they refer to. */
static TF_Tensor *copy_strings(const ro_tensor *value) {
    int64_t count = ro_tensor_size(value), bytes = 0;
    size_t total = count * sizeof(TF_TString);

    for (int64_t i = 0; i < count && ro_tensor_string(value, i, &bytes); i++)
        total += bytes + 1;

    TF_Tensor *tensor =
        TF_AllocateTensor(RO_STRING, ro_tensor_dims(value), ro_tensor_rank(value), total);
    if (!tensor)
        return NULL;

    TF_TString *strings = tensor->data;
    char *next = (char *)(strings + count);
    for (int64_t i = 0; i < count; i++) {
        const char *text = ro_tensor_string(value, i, &bytes);
        tf_string_view(&strings[i], memcpy(next, text, bytes), bytes);
        next += bytes + 1;
    }
    tensor->bytes = count * sizeof(TF_TString);
    return tensor;
}

TF_Tensor *tf_tensor_of(ro_tensor *value) {
    if (!value)
        return NULL;

    ro_dtype dtype = ro_tensor_dtype(value);
    const int64_t *dims = ro_tensor_dims(value);
    int32_t rank = ro_tensor_rank(value);
    int64_t bytes = ro_tensor_size(value) * (int64_t)TF_DataTypeSize(dtype);
    TF_Tensor *tensor;

    if (dtype == RO_STRING) {
        tensor = copy_strings(value);
    } else if ((tensor = new_tensor(dtype, dims, rank, bytes))) {
        tensor->is_opaque = TF_DataTypeSize(dtype) == 0;
        tensor = kept_by(
            tensor, tensor->is_opaque || ro_tensor_mutable_data(value)
                        ? ro_retain(value)
                        : ro_tensor_from_data(dtype, dims, rank, ro_tensor_data(value), bytes));
    }
    ro_release(value);
    return tensor;
}
