/* A copy of a context, in which a graph can read a snapshot at leisure. It copies no elements. */
#include <string.h>

#include "core/memory.h"
#include "state/context.h"
#include "state/private.h"

static bool lasts(const ro_resource *resource) {
    return resource && !ro_kind_of(resource)->is_transient;
}

ro_tensor *ro_context_handles(ro_context *context) {
    const ro_table *resources = &context->resources;
    int64_t count = 0;

    ro_lock(&context->mutex);
    for (int64_t i = 0; i < resources->capacity; i++)
        count += lasts(resources->entries[i].value);

    ro_tensor *handles = ro_tensor_alloc(RO_RESOURCE, RO_VECTOR(count));
    for (int64_t i = 0; handles && i < resources->capacity; i++) {
        if (lasts(resources->entries[i].value))
            ((void **)handles->data)[--count] = ro_ref(resources->entries[i].value);
    }
    ro_unlock(&context->mutex);
    return handles;
}

static ro_status add_twin(ro_context *context, const ro_resource *original, ro_tensor *value) {
    const char *container = original->name + strlen(original->name) + 1;
    ro_tensor *handle = ro_resource_handle(context, ro_kind_of(original), original->dtype,
                                           container, container + strlen(container) + 1, value);
    ro_unref(handle);
    return handle ? RO_OK : ro_failure();
}

static ro_status copy(ro_context *to, ro_resource *const *resources, int32_t count,
                      ro_tensor **handles, ro_tensor **values) {
    ro_access access;

    for (int32_t i = 0; i < count; i++) {
        if (!(handles[i] = ro_tensor_wrap(RO_RESOURCE, ro_retain(resources[i]))))
            return ro_failure();
    }

    RO_TRY(ro_begin(&access, handles, count, NULL, RO_MAY_BE_EMPTY, NULL));
    for (int32_t i = 0; i < count; i++)
        values[i] = ro_ref(ro_read(&access, i));
    ro_end(&access, RO_OK);

    for (int32_t i = 0; i < count; i++)
        RO_TRY(add_twin(to, resources[i], values[i]));
    return RO_OK;
}

ro_status ro_context_copy(ro_context *from, ro_context *to) {
    ro_tensor *all = ro_context_handles(from);
    int32_t count = all ? (int32_t)all->size : 0;
    ro_tensor **room = all ? ro_calloc(2LL * count, sizeof(ro_tensor *)) : NULL;
    ro_status status = room ? copy(to, all->data, count, room, room + count) : ro_failure();

    for (int64_t i = 0; room && i < 2LL * count; i++)
        ro_unref(room[i]);
    ro_free(room);
    ro_unref(all);
    return status;
}
