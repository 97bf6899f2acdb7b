#include "state/context.h"

#include <string.h>

#include "core/derived.h"
#include "core/memory.h"
#include "core/pool.h"
#include "kernels/isa.h"
#include "state/private.h"

static atomic_int live_contexts;

static void destroy_context(void *object) {
    ro_context *context = object;

    for (int64_t i = 0; i < context->resources.capacity; i++)
        ro_unref(context->resources.entries[i].value);
    ro_table_clear(&context->resources);
    ro_streams_clear(&context->streams);
    ro_mutex_destroy(&context->mutex);
    ro_free(context);
    atomic_fetch_sub(&live_contexts, 1);
}

const ro_class ro_context_class = {.name = "a context", .destroy = destroy_context};

ro_context *ro_context_new(void) {
    int32_t threads;
    if (ro_check_isa_setting() || ro_read_allowance() || ro_default_threads(&threads))
        return NULL;

    ro_context *context = ro_object_new(&ro_context_class, sizeof *context);
    if (!context)
        return NULL;

    atomic_init(&context->threads, threads);
    ro_mutex_init(&context->mutex, RO_RANK_CONTEXT);
    atomic_fetch_add(&live_contexts, 1);
    return context;
}

ro_context *ro_stateless_context(void) {
    static ro_context stand_in = {.object.type = &ro_context_class, .threads = 1};
    return &stand_in;
}

bool ro_contexts_alive(void) {
    return atomic_load(&live_contexts) > 0;
}

ro_status ro_context_set_threads(ro_context *context, int32_t threads) {
    RO_TRY(ro_expect(context, &ro_context_class, "context"));
    if (threads < 0)
        return ro_invalid("threads must be 0 or more, but it is %d", threads);
    RO_TRY(threads == 0 ? ro_default_threads(&threads) : ro_check_threads(threads));

    atomic_store(&context->threads, (int32_t)ro_min(threads, RO_MAX_THREADS));
    return RO_OK;
}

int32_t ro_context_threads(const ro_context *context) {
    return ro_expect(context, &ro_context_class, "context") ? -1 : ro_threads_of(context);
}

ro_status ro_context_draw(ro_context *context, int64_t seed, int64_t seed2, const char *reader,
                          ro_draw *draw) {
    if (seed == 0 && seed2 == 0) {
        *draw = ro_fresh_draw();
        return RO_OK;
    }

    ro_stream_key key = {seed, seed2, reader ? ro_hash(reader, strlen(reader)) : 0};

    ro_lock(&context->mutex);
    ro_status status = ro_streams_next(&context->streams, key, draw);
    ro_unlock(&context->mutex);
    return status;
}

ro_status ro_context_reset_random(ro_context *context) {
    RO_TRY(ro_expect(context, &ro_context_class, "context"));

    ro_lock(&context->mutex);
    ro_streams_clear(&context->streams);
    ro_unlock(&context->mutex);
    return RO_OK;
}

static bool has_value(ro_resource *resource) {
    ro_lock(&resource->mutex);
    bool has_one = resource->value || resource->undo;
    ro_unlock(&resource->mutex);
    return has_one;
}

/* A name outlives its value only while a handle could revive it, so the table stays bounded. */
static void sweep(ro_context *context) {
    for (int64_t i = 0; i < context->resources.capacity; i++) {
        ro_resource *resource = context->resources.entries[i].value;

        if (resource && ro_is_unique(resource) && !has_value(resource)) {
            ro_table_remove(&context->resources, resource->name, resource->name_bytes);
            ro_unref(resource);
            i--;
        }
    }
    context->sweep_at = 2 * context->resources.count + 16;
}

/* One that was cleared gives way to one of another dtype, or to one that comes with a value. */
static ro_status find_or_add(ro_context *context, ro_resource *fresh, ro_resource **found,
                             ro_resource **displaced) {
    if (context->resources.count >= context->sweep_at)
        sweep(context);

    ro_resource *known = ro_table_get(&context->resources, fresh->name, fresh->name_bytes);
    if (known && known->dtype == fresh->dtype && (!fresh->value || has_value(known))) {
        *found = ro_ref(known);
        return RO_OK;
    }
    if (known && has_value(known))
        return ro_invalid("%s of this shared_name already holds %s, not %s",
                          known->object.type->name, ro_dtype_name(known->dtype),
                          ro_dtype_name(fresh->dtype));

    RO_TRY(ro_table_put(&context->resources, fresh->name, fresh->name_bytes, fresh));
    ro_ref(fresh);
    *found = ro_ref(fresh);
    *displaced = known;
    return RO_OK;
}

ro_resource *ro_context_share(ro_context *context, ro_resource *fresh) {
    ro_resource *found = NULL, *displaced = NULL;

    ro_lock(&context->mutex);
    find_or_add(context, fresh, &found, &displaced);
    ro_unlock(&context->mutex);

    ro_unref(displaced);
    return found;
}

ro_resource *ro_context_find(ro_context *context, const ro_resource *like) {
    ro_lock(&context->mutex);
    ro_resource *found = ro_ref(ro_table_get(&context->resources, like->name, like->name_bytes));
    ro_unlock(&context->mutex);
    return found;
}

static void clear_unless_owned(ro_resource *resource) {
    ro_tensor *value = NULL;

    ro_lock(&resource->mutex);
    if (!ro_owner_of(resource) && !resource->undo)
        resource->storage->replace(resource, &value, 0, 1);
    ro_wake(resource);
    ro_unlock(&resource->mutex);
    ro_unref(value);
}

void ro_context_close(ro_context *context) {
    atomic_store(&context->is_closed, true);

    ro_lock(&context->mutex);
    for (int64_t i = 0; i < context->resources.capacity; i++) {
        if (context->resources.entries[i].value)
            clear_unless_owned(context->resources.entries[i].value);
    }
    ro_unlock(&context->mutex);
}
