#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "state/private.h"

void ro_resource_destroy(void *object) {
    ro_resource *resource = object;

    ro_mutex_destroy(&resource->mutex);
    ro_attachment_free(resource->attachment);
    ro_undo_free(resource->undo);
    ro_unref(resource->before);
    ro_unref(resource->value);
    ro_free(resource);
}

static ro_resource *new_resource(const ro_resource_kind *kind, ro_dtype dtype,
                                 const char *container, const char *shared_name,
                                 ro_tensor *initial) {
    const char *parts[] = {kind->type.name, container, shared_name};
    int32_t num_parts = *shared_name ? RO_COUNT(parts) : 0;
    size_t name_bytes = 0;

    for (int32_t i = 0; i < num_parts; i++)
        name_bytes += strlen(parts[i]) + 1;

    ro_resource *resource = ro_object_new(&kind->type, sizeof *resource + name_bytes);
    if (!resource)
        return NULL;

    for (int32_t i = 0; i < num_parts; i++) {
        size_t bytes = strlen(parts[i]) + 1;
        memcpy(resource->name + resource->name_bytes, parts[i], bytes);
        resource->name_bytes += (int64_t)bytes;
    }
    resource->dtype = dtype;
    resource->value = ro_ref(initial);
    resource->storage = &ro_heap_storage;
    ro_mutex_init(&resource->mutex, RO_RANK_RESOURCE);
    return resource;
}

ro_resource *ro_resource_new(const ro_resource_kind *kind, ro_dtype dtype, ro_tensor *initial) {
    return new_resource(kind, dtype, "", "", initial);
}

ro_status ro_join_transaction(ro_tensor *handle) {
    ro_access access;
    RO_TRY(ro_begin(&access, &handle, 1, NULL, RO_WRITES | RO_JOINS | RO_MAY_BE_EMPTY, NULL));

    ro_resource *resource = access.resources[0];
    resource->is_new = !resource->attachment || !resource->value; /* A store's value may be old. */
    return ro_end(&access, RO_OK);
}

ro_tensor *ro_resource_handle(ro_context *context, const ro_resource_kind *kind, ro_dtype dtype,
                              const char *container, const char *shared_name, ro_tensor *initial) {
    ro_resource *fresh = new_resource(kind, dtype, container, shared_name, initial);
    if (!fresh)
        return NULL;

    ro_resource *found = *shared_name ? ro_context_share(context, fresh) : ro_ref(fresh);
    bool joins = found == fresh && !kind->is_transient && ro_in_transaction();
    ro_unref(fresh);

    ro_tensor *handle = ro_tensor_wrap(RO_RESOURCE, found);
    if (handle && joins && ro_join_transaction(handle)) {
        ro_unref(handle);
        return NULL;
    }
    return handle;
}

ro_tensor *ro_resource_find(ro_context *context, const ro_resource_kind *kind,
                            const char *container, const char *shared_name) {
    ro_resource *wanted = new_resource(kind, RO_NO_DTYPE, container, shared_name, NULL);
    ro_resource *found = wanted ? ro_context_find(context, wanted) : NULL;

    if (wanted && !found)
        ro_error_format(RO_NOT_FOUND, "%s does not exist", ro_resource_text(wanted));
    ro_unref(wanted);
    return ro_tensor_wrap(RO_RESOURCE, found);
}

const ro_resource_kind *ro_kind_in(const ro_tensor *handle) {
    const ro_resource *resource = handle->dtype == RO_RESOURCE ? ro_tensor_unwrap(handle) : NULL;
    return resource && resource->object.type->destroy == ro_resource_destroy ? ro_kind_of(resource)
                                                                             : NULL;
}

ro_status ro_resource_from(const ro_tensor *handle, const ro_resource_kind *kind,
                           ro_resource **resource) {
    const ro_resource_kind *actual = ro_kind_in(handle);
    const char *wanted = kind ? kind->type.name : "a resource";

    *resource = handle->dtype == RO_RESOURCE ? ro_tensor_unwrap(handle) : NULL;
    if (actual && (!kind || kind == actual))
        return RO_OK;

    if (*resource)
        return ro_invalid("expected the handle of %s, but got that of %s", wanted,
                          (*resource)->object.type->name);
    return ro_invalid("expected the handle of %s, but got a %s tensor of shape %s", wanted,
                      ro_dtype_name(handle->dtype), ro_shape_text(handle->shape));
}

ro_dtype ro_resource_dtype(const ro_resource *resource) {
    return resource->dtype;
}

const char *ro_resource_text(const ro_resource *resource) {
    static _Thread_local char text[256];
    const char *noun = strchr(resource->object.type->name, ' ') + 1, *name = resource->name;

    if (resource->name_bytes == 0) {
        snprintf(text, sizeof text, "the %s", noun);
    } else {
        name += strlen(name) + 1;
        snprintf(text, sizeof text, "the %s '%s'", noun, name + strlen(name) + 1);
    }
    return text;
}

ro_status ro_refuse_cleared(const ro_resource *resource, ro_status code) {
    return ro_fail(code, "%s %s", ro_resource_text(resource), ro_kind_of(resource)->when_cleared);
}
