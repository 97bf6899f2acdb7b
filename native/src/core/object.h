/* Counted objects. Every handle of the public API starts with an ro_object. */
#ifndef RO_CORE_OBJECT_H
#define RO_CORE_OBJECT_H

#include <stdatomic.h>

#include "core/status.h"

typedef struct ro_object ro_object;

typedef struct ro_class {
    const char *name; /* With its article, for messages: "a tensor". */

    /* Frees the object. */
    void (*destroy)(void *object);

    /* For a part that lives and dies with a larger object: that object, which keeps the count. */
    void *(*owner)(const void *object);

    /* It starts with an ro_tensor, though it has no elements. */
    bool is_symbol;
} ro_class;

struct ro_object {
    const ro_class *type;
    atomic_intptr_t refs;
};

static inline void ro_object_init(ro_object *object, const ro_class *type) {
    object->type = type;
    atomic_init(&object->refs, 1);
}

/* A zeroed object of `bytes` bytes, with one owner. */
void *ro_object_new(const ro_class *type, uint64_t bytes);

static inline bool ro_is(const void *object, const ro_class *type) {
    return object && ((const ro_object *)object)->type == type;
}

__attribute__((cold)) void ro_refuse_handle(const void *handle, const ro_class *type,
                                            const char *name);

/* Checks a handle that came through the public API as the argument `name`. */
static inline ro_status ro_expect(const void *handle, const ro_class *type, const char *name) {
    if (ro_is(handle, type))
        return RO_OK;

    ro_refuse_handle(handle, type, name);
    return RO_INVALID_ARGUMENT;
}

/* The same for an array and its count, but not for its items. */
static inline ro_status ro_expect_array(const void *items, int32_t count, const char *name) {
    if (count < 0 || (!items && count > 0))
        return ro_invalid("%s must be an array, with a count of 0 or more", name);
    return RO_OK;
}

/* Whether the caller is the only owner, and may therefore change the object. */
static inline bool ro_is_unique(const void *object) {
    return atomic_load_explicit(&((ro_object *)object)->refs, memory_order_acquire) == 1;
}

static inline ro_object *ro_counted(const void *handle) {
    ro_object *object = (ro_object *)handle;
    return object->type->owner ? object->type->owner(object) : object;
}

/* ro_retain and ro_release, for use inside the library. Both accept NULL. */
static inline void *ro_ref(const void *handle) {
    if (handle)
        atomic_fetch_add_explicit(&ro_counted(handle)->refs, 1, memory_order_relaxed);
    return (void *)handle;
}

static inline void ro_unref(const void *handle) {
    if (!handle)
        return;

    ro_object *object = ro_counted(handle);
    if (ro_is_unique(object) ||
        atomic_fetch_sub_explicit(&object->refs, 1, memory_order_acq_rel) == 1)
        object->type->destroy(object);
}

/* Gives an object that was being made; or if that failed, drops it and gives NULL. */
void *ro_unless_failed(void *object, ro_status status);

/* Immutable bytes: a string attr, or an element of a string tensor. */
typedef struct ro_string {
    ro_object object;
    int64_t bytes;
    char text[]; /* Followed by a NUL. */
} ro_string;

ro_string *ro_string_new(const char *text, int64_t bytes);

/* The same, for the caller to write before anyone else sees it. */
ro_string *ro_string_alloc(int64_t bytes);

#endif
