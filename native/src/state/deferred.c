/* Changes that wait for their transaction to commit, and so need no undo record. */
#include <string.h>

#include "core/memory.h"
#include "state/private.h"

static void destroy_deferred(void *object) {
    ro_deferred *deferred = object;

    deferred->change.release(&deferred->change);
    ro_free(deferred);
}

static const ro_class deferred_class = {.name = "a change", .destroy = destroy_deferred};

static ro_status prepare(const ro_change *change, ro_resource *const *resources, int32_t count,
                         int32_t depth, int32_t threads) {
    for (int32_t i = 0; i < count; i++) {
        if (depth > 0 || !ro_tensor_is_writable(resources[i]->value))
            RO_TRY(
                resources[i]->storage->edit(resources[i], ro_part_changed(change), depth, threads));
    }
    return RO_OK;
}

static void apply(ro_change *change, ro_resource *const *resources, int32_t count,
                  int32_t threads) {
    ro_tensor *values[RO_MOST_DEFERRED];

    for (int32_t i = 0; i < count; i++)
        values[i] = resources[i]->value;
    change->apply(change, values, threads);
}

void ro_deferred_apply(ro_deferred *deferred) {
    apply(&deferred->change, deferred->resources, deferred->count, deferred->threads);

    ro_ref(deferred);
    for (int32_t i = 0; i < deferred->count; i++) {
        ro_unref(deferred->resources[i]->deferred);
        deferred->resources[i]->deferred = NULL;
    }
    ro_unref(deferred);
}

ro_status ro_deferred_catch_up(ro_deferred *deferred) {
    ro_resource *locked[RO_MOST_DEFERRED];

    memcpy(locked, deferred->resources, sizeof locked);
    ro_access access = {.mode = RO_WRITES, .locked = locked};
    access.num_locked = ro_sort_for_locking(locked, deferred->count);

    ro_status status = ro_lock_when_free(&access, &(ro_wait){0});
    if (status == RO_OK) {
        status = prepare(&deferred->change, deferred->resources, deferred->count, deferred->depth,
                         deferred->threads);
        if (status == RO_OK)
            ro_deferred_apply(deferred);
        ro_unlock_all(&access);
    }
    ro_undo_free(access.spent);
    return status;
}

static ro_status defer(const ro_access *access, const ro_change *change, int32_t threads) {
    ro_deferred *deferred =
        ro_object_new(&deferred_class, offsetof(ro_deferred, change) + change->bytes);
    if (!deferred)
        return ro_failure();

    memcpy((char *)deferred + offsetof(ro_deferred, change), change, change->bytes);
    memcpy(deferred->resources, access->resources, access->count * sizeof(ro_resource *));
    deferred->count = access->count;
    deferred->depth = access->depth;
    deferred->threads = threads;

    for (int32_t i = 0; i < access->num_locked; i++)
        access->locked[i]->deferred = ro_ref(deferred);
    ro_unref(deferred);
    return RO_OK;
}

ro_status ro_submit(ro_access *access, ro_change *change, int32_t threads) {
    ro_status status = RO_OK;

    if (access->count > RO_MOST_DEFERRED)
        status = ro_fail(RO_INTERNAL, "a change has at most %d resources", RO_MOST_DEFERRED);
    else if (access->depth > 0 && (status = defer(access, change, threads)) == RO_OK)
        return RO_OK;

    if (status == RO_OK)
        status = prepare(change, access->resources, access->count, 0, threads);
    if (status == RO_OK)
        apply(change, access->resources, access->count, threads);
    change->release(change);
    return status;
}
