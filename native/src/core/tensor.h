/*
 * A tensor is an immutable identity and shape over a counted buffer. The tensor that allocates a
 * buffer holds it in its own block. Any other tensor over the buffer is a view of all of it.
 */
#ifndef RO_CORE_TENSOR_H
#define RO_CORE_TENSOR_H

#include "core/dtype.h"
#include "core/object.h"
#include "core/shape.h"

struct ro_tensor {
    ro_object object;
    ro_shape shape;
    int64_t size; /* In elements. */
    void *data;
    void *base; /* What owns `data`: another tensor, a loan, or NULL for this one. */
    ro_dtype dtype;

    /* See derived.h. */
    _Atomic uint64_t version;
    _Atomic(void *) forms;
};

extern const ro_class ro_tensor_class;

/* Plain elements start as garbage, and objects as NULL. */
ro_tensor *ro_tensor_alloc(ro_dtype dtype, ro_shape shape);

/* A new identity for the same elements. `shape` must have the tensor's size. */
ro_tensor *ro_tensor_view(const ro_tensor *tensor, ro_shape shape);

/* The same elements in a buffer of their own. */
ro_tensor *ro_tensor_clone(const ro_tensor *tensor, int32_t threads);

/* Lengthens a writable uint8 vector. A large one keeps its pages, so nothing is copied. */
ro_status ro_tensor_extend(ro_tensor **vector, int64_t size);

/* A scalar of an object dtype. It takes over the caller's count of `object`, even on failure. */
ro_tensor *ro_tensor_wrap(ro_dtype dtype, void *object);

/* Makes each byte of a bool tensor that was filled from outside 0 or 1. It leaves others alone. */
void ro_normalize_bools(ro_tensor *tensor);

/*
 * A stack view lets elements that lie inside something else be read as a tensor. It lives in its
 * caller's variable and is not counted, so whoever would keep it must clone it.
 */
static inline void ro_stack_view(ro_tensor *room, ro_dtype dtype, ro_shape shape, int64_t size,
                                 const void *elements) {
    *room = (ro_tensor){.shape = shape, .size = size, .data = (void *)elements, .dtype = dtype};
}

static inline bool ro_is_stack_view(const ro_tensor *tensor) {
    return !tensor->object.type;
}

/* The object in a scalar of an object dtype, or NULL if the tensor is anything else. */
static inline void *ro_tensor_unwrap(const ro_tensor *tensor) {
    bool holds_one = ro_dtype_in(tensor->dtype, RO_OBJECTS) && tensor->size == 1 && tensor->data;
    return holds_one ? *(void **)tensor->data : NULL;
}

static inline int64_t ro_tensor_bytes(const ro_tensor *tensor) {
    return tensor->size * ro_sizeof(tensor->dtype);
}

/* Whether the buffer belongs to the host. */
static inline bool ro_tensor_is_lent(const ro_tensor *tensor) {
    return tensor->base && !ro_is(tensor->base, &ro_tensor_class);
}

void ro_drop_forms(ro_tensor *tensor);

/* Forgets what was derived from the elements of a tensor that no other thread can reach. */
static inline void ro_unsettle(const ro_tensor *tensor) {
    ro_tensor *own = (ro_tensor *)tensor;

    atomic_store_explicit(&own->version, 0, memory_order_relaxed);
    if (atomic_load_explicit(&own->forms, memory_order_relaxed))
        ro_drop_forms(own);
}

/* Whether nobody but the caller can see the elements. If so, they count as written from now on. */
static inline bool ro_tensor_is_writable(const ro_tensor *tensor) {
    if (!ro_is_unique(tensor) || ro_tensor_is_lent(tensor) ||
        (tensor->base && !ro_is_unique(tensor->base)))
        return false;

    if (tensor->base)
        ro_unsettle(tensor->base);
    ro_unsettle(tensor);
    return true;
}

/* Element `index` of a tensor of an integer dtype. */
static inline int64_t ro_int_at(const ro_tensor *tensor, int64_t index) {
    if (tensor->dtype == RO_INT32)
        return ((const int32_t *)tensor->data)[index];
    return ro_load_int(tensor->dtype, tensor->data, index);
}

/* Fails, with the reason, unless `handle` is a tensor that has a value. */
static inline ro_status ro_expect_tensor(const void *handle, const char *name) {
    return ro_expect(handle, &ro_tensor_class, name);
}

#endif
