/*
 * The elements of string tensors. Each is a counted ro_string, or NULL for the empty string, which
 * is what a new tensor is full of. Strings are immutable, so moving one only counts it.
 */
#ifndef RO_CORE_TEXT_H
#define RO_CORE_TEXT_H

#include <string.h>

#include "core/bytes.h"
#include "core/tensor.h"

static inline ro_bytes ro_string_bytes(const ro_string *string) {
    return string ? (ro_bytes){(const uint8_t *)string->text, string->bytes} : ro_bytes_of("");
}

/* An element, borrowed from the tensor. A NUL follows it. */
static inline ro_bytes ro_text_at(const ro_tensor *tensor, int64_t index) {
    return ro_string_bytes(((ro_string *const *)tensor->data)[index]);
}

/* Sets an element of a tensor that nobody else sees yet to a copy of `text`. */
ro_status ro_set_text(ro_tensor *tensor, int64_t index, ro_bytes text);

/* The same, but the caller writes the bytes. NULL is a failure. */
char *ro_make_text(ro_tensor *tensor, int64_t index, int64_t bytes);

/*
 * Counts the objects in a new tensor, after it was filled bit for bit from others. It does nothing
 * for a plain dtype. No failure may come between the filling and this.
 */
static inline void ro_count_objects(const ro_tensor *tensor) {
    if (!ro_dtype_in(tensor->dtype, RO_OBJECTS))
        return;

    for (int64_t i = 0; i < tensor->size; i++)
        ro_ref(((void **)tensor->data)[i]);
}

/* Overwrites an element of an object dtype. */
static inline void ro_replace_object(void *element, const void *object) {
    void *old = *(void **)element;

    *(void **)element = ro_ref(object);
    ro_unref(old);
}

/* memcpy for `count` elements of any dtype, from element `first` of one tensor to another. */
static inline void ro_copy_elements(ro_tensor *to, int64_t place, const ro_tensor *from,
                                    int64_t first, int64_t count) {
    int64_t size = ro_sizeof(to->dtype);

    if (!ro_dtype_in(to->dtype, RO_OBJECTS)) {
        memcpy((char *)to->data + place * size, (char *)from->data + first * size, count * size);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        ro_replace_object((void **)to->data + place + i, ((void **)from->data)[first + i]);
}

#endif
