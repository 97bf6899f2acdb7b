#include "state/context.h"

#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/isa.h"

static atomic_int live_contexts;

static void destroy_context(void *object) {
    ro_context *context = object;

    for (int64_t i = 0; i < context->variables.capacity; i++)
        ro_unref(context->variables.entries[i].value);
    ro_table_clear(&context->variables);
    ro_streams_clear(&context->streams);
    ro_mutex_destroy(&context->mutex);
    ro_free(context);
    atomic_fetch_sub(&live_contexts, 1);
}

const ro_class ro_context_class = {.name = "a context", .destroy = destroy_context};

ro_context *ro_context_new(void) {
    int32_t threads;
    if (ro_check_isa_setting() || ro_default_threads(&threads))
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
    if (threads == 0)
        RO_TRY(ro_default_threads(&threads));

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

/* A name outlives its value only while a handle could revive it, so the table stays bounded. */
static void sweep(ro_context *context) {
    for (int64_t i = 0; i < context->variables.capacity; i++) {
        ro_variable *variable = context->variables.entries[i].value;

        if (variable && ro_is_unique(variable) && !ro_variable_has_value(variable)) {
            ro_table_remove(&context->variables, variable->name, variable->name_bytes);
            ro_unref(variable);
            i--;
        }
    }
    context->sweep_at = 2 * context->variables.count + 16;
}

/* Sets `*found` to the variable that has the name of `fresh`, which may be `fresh` itself. */
static ro_status find_or_add(ro_context *context, ro_variable *fresh, ro_variable **found,
                             ro_variable **displaced) {
    if (context->variables.count >= context->sweep_at)
        sweep(context);

    ro_variable *known = ro_table_get(&context->variables, fresh->name, fresh->name_bytes);
    if (known && known->dtype == fresh->dtype) {
        *found = ro_ref(known);
        return RO_OK;
    }
    if (known && ro_variable_has_value(known))
        return ro_invalid("a variable of this shared_name already holds %s, not %s",
                          ro_dtype_name(known->dtype), ro_dtype_name(fresh->dtype));

    RO_TRY(ro_table_put(&context->variables, fresh->name, fresh->name_bytes, fresh));
    ro_ref(fresh);
    *found = ro_ref(fresh);
    *displaced = known;
    return RO_OK;
}

ro_tensor *ro_context_variable(ro_context *context, ro_dtype dtype, const char *container,
                               const char *shared_name) {
    ro_variable *fresh = ro_variable_create(dtype, container, shared_name);
    if (!fresh || fresh->name_bytes == 0)
        return ro_tensor_wrap(RO_RESOURCE, fresh);

    ro_variable *found = NULL, *displaced = NULL;
    ro_lock(&context->mutex);
    find_or_add(context, fresh, &found, &displaced);
    ro_unlock(&context->mutex);

    ro_unref(displaced);
    ro_unref(fresh);
    return ro_tensor_wrap(RO_RESOURCE, found);
}

void ro_context_clear(ro_context *context) {
    ro_lock(&context->mutex);
    for (int64_t i = 0; i < context->variables.capacity; i++) {
        if (context->variables.entries[i].value)
            ro_variable_clear(context->variables.entries[i].value);
    }
    ro_unlock(&context->mutex);
}
