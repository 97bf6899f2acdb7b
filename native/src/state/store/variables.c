/* A store's variables by name: finding, listing and removing them. */
#include <stdlib.h>

#include "core/text.h"
#include "state/store/private.h"
#include "state/variable.h"

ro_status ro_check_stored_name(const char *name) {
    if (!name || !*name || strlen(name) > RO_MOST_NAME_BYTES)
        return ro_invalid("a name in a store must have from 1 to %d bytes", RO_MOST_NAME_BYTES);
    return RO_OK;
}

const ro_extent *ro_committed_extent(const ro_workspace *workspace, const ro_catalog_entry *entry) {
    int64_t parts, extent = entry ? ro_entry_committed(workspace, entry, &parts) : 0;
    return extent ? ro_at(workspace, extent) : NULL;
}

ro_catalog_entry *ro_find_stored(const ro_workspace *workspace, const char *name) {
    int64_t offset = ro_catalog_find(workspace, name);
    ro_catalog_entry *entry = offset ? ro_at(workspace, offset) : NULL;

    return ro_committed_extent(workspace, entry) ? entry : NULL;
}

ro_status ro_refuse_absent(const ro_store *store, const char *name) {
    return ro_fail(RO_NOT_FOUND, "the store '%s' has no variable '%s'", store->path, name);
}

/* ---- The public functions ------------------------------------------------------------------- */

/* A resource that suits what the store has under a name. */
static ro_resource *resource_for(ro_store *store, const char *name) {
    if (ro_store_lock(store))
        return NULL;

    const ro_catalog_entry *entry = ro_find_stored(store->workspace, name);
    const ro_resource_kind *kind = entry ? ro_stored_kind(entry->kind) : NULL;
    ro_dtype dtype = entry ? entry->dtype : RO_NO_DTYPE;
    ro_store_unlock(store);

    if (kind)
        return ro_resource_new(kind, dtype, NULL);
    ro_refuse_absent(store, name);
    return NULL;
}

ro_tensor *ro_store_variable(ro_store *store, const char *name, ro_tensor *initial) {
    if (ro_expect_store(store, false) || ro_check_stored_name(name) ||
        (initial && ro_expect_tensor(initial, "initial")))
        return NULL;

    ro_resource *resource = initial ? ro_resource_new(&ro_variable_kind, initial->dtype, initial)
                                    : resource_for(store, name);
    ro_tensor *handle = ro_tensor_wrap(RO_RESOURCE, resource);

    return handle ? ro_unless_failed(handle, ro_attach_fresh(store, name, handle)) : NULL;
}

/* Gives the holder to wait for, if there is one. */
static ro_status try_to_remove(ro_store *store, const char *name, ro_holder **owner) {
    ro_catalog_entry *entry = ro_find_stored(store->workspace, name);
    bool is_anothers;

    *owner = NULL;
    if (!entry)
        return ro_refuse_absent(store, name);

    RO_TRY(ro_entry_recover(store->workspace, entry, &is_anothers));
    if (is_anothers) {
        *owner = &entry->owner;
        return RO_OK;
    }

    RO_TRY(ro_entry_replace(store->workspace, entry, 0, 0));
    ro_entry_commit(store->workspace, entry);
    return RO_OK;
}

ro_status ro_store_remove(ro_store *store, const char *name) {
    RO_TRY(ro_expect_store(store, false));
    RO_TRY(ro_check_stored_name(name));

    if (store->is_read_only)
        return ro_refuse_read_only(store, name);
    if (ro_in_transaction())
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' cannot be removed inside a transaction, which could not undo that",
                       name);

    for (ro_wait wait = {0};;) {
        ro_holder *owner;

        RO_TRY(ro_store_lock(store));
        ro_status status = try_to_remove(store, name, &owner);
        ro_store_unlock(store);

        if (status != RO_OK || !owner)
            return status;
        RO_TRY(ro_store_wait(store, owner, &store->workspace->header->owner_bell, &wait));
    }
}

/* Counts the variables, and writes their names if there is somewhere to. */
static ro_status list_names(const ro_workspace *workspace, ro_tensor *names, int64_t *count) {
    ro_catalog_cursor cursor = {0};

    *count = 0;
    for (const ro_catalog_entry *entry; (entry = ro_catalog_next(workspace, &cursor));) {
        if (ro_committed_extent(workspace, entry) && names)
            RO_TRY(ro_set_text(names, *count, ro_bytes_of(entry->name)));
        *count += ro_committed_extent(workspace, entry) != NULL;
    }
    return RO_OK;
}

static int by_text(const void *a, const void *b) {
    return ro_bytes_compare(ro_string_bytes(*(ro_string *const *)a),
                            ro_string_bytes(*(ro_string *const *)b));
}

ro_tensor *ro_store_names(ro_store *store) {
    int64_t count;

    if (ro_expect_store(store, false) || ro_store_lock(store))
        return NULL;

    list_names(store->workspace, NULL, &count);
    ro_tensor *names = ro_tensor_alloc(RO_STRING, RO_VECTOR(count));
    if (names && list_names(store->workspace, names, &count)) {
        ro_unref(names);
        names = NULL;
    }
    ro_store_unlock(store);

    if (names)
        qsort(names->data, count, sizeof(ro_string *), by_text);
    return names;
}
