#include <stdlib.h>

#include "core/memory.h"
#include "state/private.h"

/* ---- Locking -------------------------------------------------------------------------------- */

static int by_serial(const void *a, const void *b) {
    uint64_t first = (*(ro_resource *const *)a)->mutex.serial;
    uint64_t second = (*(ro_resource *const *)b)->mutex.serial;
    return (first > second) - (first < second);
}

int32_t ro_sort_for_locking(ro_resource **resources, int32_t count) {
    int32_t kept = 1;

    while (kept < count && by_serial(&resources[kept - 1], &resources[kept]) < 0)
        kept++;
    if (kept >= count)
        return count;

    qsort(resources, count, sizeof(ro_resource *), by_serial);
    kept = 1;
    for (int32_t i = 1; i < count; i++) {
        if (resources[i] != resources[kept - 1])
            resources[kept++] = resources[i];
    }
    return kept;
}

static void lock_all(const ro_access *access) {
    for (int32_t i = 0; i < access->num_locked; i++)
        ro_lock(&access->locked[i]->mutex);
}

void ro_leave_stores(const ro_access *access) {
    for (int32_t i = 0; i < access->num_locked; i++) {
        if (access->locked[i]->attachment)
            ro_stored_leave(access->locked[i]);
    }
}

static void unlock_all_but(const ro_access *access, const ro_resource *kept) {
    ro_leave_stores(access);
    for (int32_t i = 0; i < access->num_locked; i++) {
        if (access->locked[i] != kept)
            ro_unlock(&access->locked[i]->mutex);
    }
}

void ro_unlock_all(const ro_access *access) {
    unlock_all_but(access, NULL);
}

static void free_access(ro_access *access) {
    ro_undo_free(access->spent);
    if (access->resources != access->few)
        ro_free(access->resources);
}

/* ---- Beginning ------------------------------------------------------------------------------ */

/* Finishes what a thread that fork left behind, or an abort that lacked memory, did not. */
static ro_status recover(ro_access *access, ro_resource *resource) {
    if (ro_owner_of(resource) && !ro_thread_lives(ro_owner_of(resource))) {
        resource->storage->end(resource, 1, false, &access->spent);
        resource->deferred = NULL;
        atomic_store(&resource->owner, 0);
        if (resource->attachment)
            ro_forget_claim(resource);
    }
    return resource->undo ? resource->storage->recover(resource, &access->spent) : RO_OK;
}

/* Whether another thread's transaction is in the way: of any write, or of a read with no copy. */
static bool is_blocked(const ro_access *access, ro_resource *resource) {
    if (!ro_is_anothers(resource))
        return false;
    if (access->mode & RO_WRITES)
        return true;
    return !resource->storage->committed(resource, &resource->seen) &&
           !(access->mode & RO_READS_SHAPES);
}

static bool uses_store(const ro_access *access, const ro_resource *resource) {
    return resource->attachment && !(access->mode & RO_ATTACHES);
}

static ro_status enter(ro_access *access, ro_resource *resource, bool may_copy, bool *must_wait) {
    RO_TRY(recover(access, resource));
    if (uses_store(access, resource))
        return ro_stored_enter(resource, access->mode, may_copy, must_wait);

    if (may_copy && is_blocked(access, resource))
        RO_TRY(resource->storage->copy_committed(resource));
    *must_wait = is_blocked(access, resource);
    return RO_OK;
}

/* Sets `*blocked` to a resource to wait for, if there is one. */
static ro_status find_blocked(ro_access *access, bool may_copy, ro_resource **blocked) {
    *blocked = NULL;

    for (int32_t i = 0; i < access->num_locked && !*blocked; i++) {
        bool must_wait;

        RO_TRY(enter(access, access->locked[i], may_copy, &must_wait));
        *blocked = must_wait ? access->locked[i] : NULL;
    }
    return RO_OK;
}

ro_status ro_lock_when_free(ro_access *access, ro_wait *wait) {
    for (int64_t copy_at = 0;;) {
        ro_resource *blocked;

        lock_all(access);
        ro_status status = find_blocked(access, copy_at && ro_nanoseconds() >= copy_at, &blocked);
        if (status == RO_OK && !blocked)
            return RO_OK;

        unlock_all_but(access, blocked);
        RO_TRY(status);
        if (uses_store(access, blocked)) {
            RO_TRY(ro_stored_wait(blocked, access->mode, wait, &copy_at));
        } else if (access->mode & RO_WRITES) {
            RO_TRY(ro_wait_for(blocked, wait));
        } else {
            if (!copy_at)
                copy_at = ro_nanoseconds() + ro_patience_for(ro_tensor_bytes(blocked->seen));
            ro_doze(blocked, copy_at);
        }
    }
}

/* What this thread's transaction asks of an access, before it takes any lock. */
static ro_status enter_transaction(const ro_access *access) {
    bool may_join = access->mode & RO_JOINS || ro_transaction_grows();

    for (int32_t i = 0; i < access->num_locked; i++) {
        ro_resource *resource = access->locked[i];

        if (ro_owner_of(resource) != ro_thread_id()) {
            if (access->mode & RO_WRITES && !may_join)
                return ro_fail(RO_FAILED_PRECONDITION,
                               "%s is not part of the transaction: list it when that begins",
                               ro_resource_text(resource));
        } else if (resource->deferred && !(access->mode & (RO_READS_SHAPES | RO_JOINS))) {
            RO_TRY(ro_deferred_catch_up(resource->deferred));
        }
    }
    return RO_OK;
}

static ro_status admit(const ro_access *access) {
    for (int32_t i = 0; i < access->count && !(access->mode & RO_MAY_BE_EMPTY); i++) {
        if (!ro_read(access, i))
            return ro_refuse_cleared(access->resources[i], RO_FAILED_PRECONDITION);
    }
    if (access->mode & RO_WRITES && access->num_locked > 1)
        RO_TRY(ro_check_one_store(access->locked, access->num_locked));

    for (int32_t i = 0; i < access->num_locked && access->depth > 0; i++) {
        RO_TRY(ro_transaction_touch(access->locked[i]));
        if (access->locked[i]->attachment)
            ro_stored_claim(access->locked[i]);
    }
    return RO_OK;
}

static ro_status acquire(ro_access *access, ro_wait *wait) {
    bool is_transient = access->count == 1 && ro_kind_of(access->resources[0])->is_transient;

    if (ro_in_transaction() && !is_transient)
        RO_TRY(enter_transaction(access));
    RO_TRY(ro_lock_when_free(access, wait ? wait : &(ro_wait){0}));

    if (access->mode & RO_WRITES && ro_in_transaction() && !is_transient)
        access->depth = ro_transaction_depth();

    ro_status status = admit(access);
    if (status != RO_OK)
        ro_unlock_all(access);
    if (access->mode & RO_EDITS_SPANS && access->depth > 0)
        access->mode |= RO_UNDOES;
    access->depth += (access->mode & RO_UNDOES) != 0;
    return status;
}

static ro_status find_resources(ro_access *access, ro_tensor *const *handles,
                                const ro_resource_kind *kind) {
    int32_t count = access->count;

    if (count > RO_FEW_RESOURCES && !(access->resources = ro_calloc(count, 2 * sizeof(void *))))
        return ro_failure();

    access->locked = access->resources + count;
    for (int32_t i = 0; i < count; i++) {
        RO_TRY(ro_resource_in(handles[i], kind, &access->resources[i]));
        access->locked[i] = access->resources[i];

        if (!kind && ro_kind_of(access->resources[i])->is_transient)
            return ro_invalid("expected the handle of a variable, a table or a queue, but got "
                              "that of %s",
                              access->resources[i]->object.type->name);
    }
    access->num_locked = ro_sort_for_locking(access->locked, count);
    return RO_OK;
}

ro_status ro_begin(ro_access *access, ro_tensor *const *handles, int32_t count,
                   const ro_resource_kind *kind, int32_t mode, ro_wait *wait) {
    ro_access_init(access, count, mode);

    if (count == 1 && kind && !(mode & RO_UNDOES)) {
        RO_TRY(ro_resource_in(handles[0], kind, &access->few[0]));
        if ((access->is_plain = ro_lock_if_plain(access->few[0])))
            return RO_OK;
    }

    ro_status status = find_resources(access, handles, kind);
    if (status == RO_OK)
        status = acquire(access, wait);
    if (status != RO_OK)
        free_access(access);
    return status;
}

/* ---- Reading and changing ------------------------------------------------------------------- */

const ro_tensor *ro_read(const ro_access *access, int32_t index) {
    const ro_resource *resource = access->resources[index];
    return ro_is_anothers(resource) ? resource->seen : resource->value;
}

ro_tensor *ro_edit(ro_access *access, int32_t index, const ro_part *part, int32_t threads) {
    ro_resource *resource = access->resources[index];

    if (access->depth == 0 && ro_tensor_is_writable(resource->value))
        return resource->value;
    return resource->storage->edit(resource, part, access->depth, threads) ? NULL : resource->value;
}

bool ro_records_edits(const ro_access *access, int32_t index) {
    return access->depth > 0 || access->resources[index]->storage != &ro_heap_storage;
}

ro_tensor *ro_extend(ro_access *access, int32_t index, int64_t bytes) {
    ro_resource *resource = access->resources[index];
    return resource->storage->extend(resource, bytes, access->depth) ? NULL : resource->value;
}

/* A variable that is made in a transaction outlives an abort, so it keeps its first value. */
ro_status ro_assign(ro_access *access, int32_t index, ro_tensor **value, int32_t threads) {
    ro_resource *resource = access->resources[index];
    bool is_first = resource->is_new && !resource->value && !(access->mode & RO_UNDOES);

    RO_TRY(resource->storage->replace(resource, value, is_first ? 0 : access->depth, threads));
    resource->is_new = is_first;
    return RO_OK;
}

ro_status ro_assign_first(ro_access *access, int32_t index, ro_tensor **value) {
    ro_resource *resource = access->resources[index];

    return ro_is_as_made(resource) ? resource->storage->replace(resource, value, 0, 1)
                                   : ro_assign(access, index, value, 1);
}

/* ---- Ending --------------------------------------------------------------------------------- */

ro_status ro_end(ro_access *access, ro_status status) {
    if (access->is_plain) {
        ro_unlock(&access->few[0]->mutex);
        return status;
    }

    for (int32_t i = 0; i < access->num_locked && access->mode & RO_WRITES; i++) {
        ro_resource *resource = access->locked[i];

        /* A store has logs even at depth 0. */
        if (access->mode & RO_UNDOES || (status != RO_OK && access->depth == 0)) {
            resource->storage->end(resource, access->depth, status == RO_OK, &access->spent);
            resource->storage->recover(resource, &access->spent);
        }
        if (!ro_owner_of(resource))
            ro_wake(resource);
    }
    ro_unlock_all(access);
    free_access(access);
    return status;
}

ro_status ro_end_and_wait(ro_access *access, ro_wait *wait) {
    ro_resource *resource = access->resources[0];

    if (ro_owner_of(resource))
        return ro_end(access, ro_fail(RO_FAILED_PRECONDITION,
                                      "%s is part of this thread's transaction, so the wait for "
                                      "another thread to change it would never end",
                                      ro_resource_text(resource)));

    ro_status status = ro_wait_for(resource, wait);
    free_access(access);
    return status;
}

ro_status ro_clear(ro_tensor *handle, bool *had_value) {
    ro_resource *resource;
    ro_tensor *value = NULL;
    ro_access access;

    RO_TRY(ro_resource_from(handle, NULL, &resource));
    *had_value = false;
    if (!ro_kind_of(resource)->when_cleared)
        return RO_OK;

    RO_TRY(ro_begin(&access, &handle, 1, ro_kind_of(resource), RO_WRITES | RO_MAY_BE_EMPTY, NULL));
    *had_value = ro_read(&access, 0) != NULL;

    ro_status status = ro_end(&access, ro_assign(&access, 0, &value, 1));
    ro_unref(value);
    return status;
}
