/*
 * A resource is what a handle points to: a kind, a name, a lock and a value. The value of a
 * variable is its tensor, and that of any other kind is a scalar that wraps an object. So reading,
 * undoing and saving work alike for all of them. See access.h for how to get at a value.
 */
#ifndef RO_STATE_RESOURCE_H
#define RO_STATE_RESOURCE_H

#include "core/tensor.h"

typedef struct ro_resource ro_resource;

enum { RO_MOST_SAVED = 9 };

typedef struct ro_resource_kind {
    ro_class type; /* Make it with RO_RESOURCE_CLASS. */

    /* It ends the message for a use after the value is cleared. With NULL, it never is. */
    const char *when_cleared;

    /* It is part of one computation, as a lock or scratch space is, so transactions leave it be. */
    bool is_transient;

    /* A value like this one that shares nothing that an edit could change. */
    ro_tensor *(*copy)(const ro_tensor *value, int32_t threads);

    /* For another kind that gradients take as a variable of the resource's dtype: its shape. */
    void (*shape)(const ro_tensor *value, ro_dims *shape);

    /*
     * A store can hold another kind if its value is a block of bytes with no pointer in it. The
     * first of these fails unless a block from a file is sound. The second fails unless a sound one
     * can replace the `own` value, which may be NULL, of a resource of this dtype.
     */
    ro_status (*check)(const ro_tensor *block);
    ro_status (*check_fit)(const ro_tensor *block, ro_dtype dtype, const ro_tensor *own);

    /* A checkpoint has a tensor for each of these, under the resource's name with it appended. */
    const char *suffixes[RO_MOST_SAVED];
    int32_t num_saved;

    /* Gives those tensors, which the caller drops even after a failure. */
    ro_status (*save)(const ro_tensor *value, ro_tensor **saved);

    /* The value that they stand for, with the settings of `current`. NULL is the first as it is. */
    ro_tensor *(*restore)(const ro_tensor *current, ro_tensor *const *saved);
} ro_resource_kind;

void ro_resource_destroy(void *resource);

#define RO_RESOURCE_CLASS(text)                                                                    \
    { .name = (text), .destroy = ro_resource_destroy }

/*
 * The handle of the resource of this kind and name, made if need be. An empty `shared_name` gives
 * a new one, and needs no context. `dtype` is that of the values that it will take. `initial` is
 * borrowed, and is the value of a new one, or NULL.
 */
ro_tensor *ro_resource_handle(ro_context *context, const ro_resource_kind *kind, ro_dtype dtype,
                              const char *container, const char *shared_name, ro_tensor *initial);

/* The same for one that must exist. */
ro_tensor *ro_resource_find(ro_context *context, const ro_resource_kind *kind,
                            const char *container, const char *shared_name);

/* The resource in a handle, borrowed. It must be of `kind`; NULL accepts any. */
ro_status ro_resource_from(const ro_tensor *handle, const ro_resource_kind *kind,
                           ro_resource **resource);

/* The kind of the resource in a handle, or NULL if the tensor is anything else. */
const ro_resource_kind *ro_kind_in(const ro_tensor *handle);

ro_dtype ro_resource_dtype(const ro_resource *resource);

/* Fails with `code`, for a resource that has no value. */
ro_status ro_refuse_cleared(const ro_resource *resource, ro_status code);

#endif
