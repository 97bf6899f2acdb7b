/* Attaching resources to a store's variables, which are made if they are absent. */
#include "core/memory.h"
#include "core/table.h"
#include "os/process.h"
#include "state/store/private.h"

typedef struct request {
    ro_resource *resource;
    ro_attachment *attachment; /* The new one, and afterwards the one that it replaced. */
    ro_tensor *old_value;
    bool takes_any_shape, is_made, is_owned;
} request;

typedef struct attaching {
    ro_store *store;
    request *requests;
    ro_resource **locked;
    int32_t count;
} attaching;

static ro_status check_free(const request *one, const ro_store *store) {
    const ro_attachment *old = one->resource->attachment;
    const char *name = one->attachment->name;

    if (one->resource->undo || one->resource->deferred || (old && old->claimed_in))
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' cannot be attached inside a transaction that has changed it", name);
    if (!old || old->store->is_closed)
        return RO_OK;

    bool is_here = old->store->workspace == store->workspace;
    if (is_here && (strcmp(old->name, name) == 0 || !ro_attachment_holds(old)))
        return RO_OK;
    return ro_fail(RO_FAILED_PRECONDITION, "'%s' is already in the open store '%s', as '%s'", name,
                   old->store->path, old->name);
}

/* A block has offsets of its own, which are checked here, before any op trusts them. */
static ro_status check_block(const request *one, ro_catalog_entry *entry) {
    const ro_resource_kind *kind = ro_kind_of(one->resource);
    const ro_store *store = one->attachment->store;
    ro_tensor block;
    bool is_anothers;

    RO_TRY(ro_entry_recover(store->workspace, entry, &is_anothers));
    const ro_extent *extent = ro_at(store->workspace, entry->extent);
    if (!entry->extent)
        return ro_refuse_working_file("a variable has no value");

    ro_stack_view(&block, RO_UINT8, ro_extent_shape(extent), extent->bytes, ro_extent_data(extent));
    if (kind->check(&block) || kind->check_fit(&block, one->resource->dtype, one->resource->value))
        return ro_error_prepend("'%s' in the store '%s': ", entry->name, store->path);
    return RO_OK;
}

static ro_status check_fit(const request *one, const ro_store *store, ro_catalog_entry *entry) {
    const ro_resource *resource = one->resource;
    const ro_resource_kind *kind = ro_stored_kind(entry->kind);
    const char *name = one->attachment->name;

    if (kind != ro_kind_of(resource))
        return ro_invalid("'%s' is %s, but the store '%s' has %s of that name", name,
                          resource->object.type->name, store->path,
                          kind ? kind->type.name : "something unknown");

    const ro_tensor *value = resource->value;
    if (kind->check)
        return check_block(one, entry);
    if (!value && resource->attachment)
        value = resource->attachment->window;

    ro_shape stored = ro_extent_shape(ro_committed_extent(store->workspace, entry));
    ro_shape own = value && !one->takes_any_shape ? value->shape : stored;
    if (entry->dtype != resource->dtype || !ro_shape_equal(own, stored))
        return ro_invalid("'%s' is %s of shape %s, but in the store '%s' it is %s of shape %s",
                          name, ro_dtype_name(resource->dtype), ro_shape_text(own), store->path,
                          ro_dtype_name(entry->dtype), ro_shape_text(stored));
    return RO_OK;
}

static ro_status check_request(const request *one, const ro_store *store) {
    const char *name = one->attachment->name;
    ro_catalog_entry *entry = ro_find_stored(store->workspace, name);

    RO_TRY(check_free(one, store));
    if (entry)
        return check_fit(one, store, entry);
    if (one->resource->value && !store->is_read_only)
        return RO_OK;

    ro_refuse_absent(store, name);
    return ro_error_append(store->is_read_only ? ", and is open for reading only"
                                               : ", and there is no value to give it");
}

static int32_t number_of(const ro_resource_kind *kind) {
    int32_t number = 0;

    while (ro_stored_kind(number) && ro_stored_kind(number) != kind)
        number++;
    return number;
}

static ro_status find_or_make(request *one, ro_workspace *workspace) {
    ro_attachment *attachment = one->attachment;
    const ro_tensor *value = one->resource->value;
    bool is_anothers;

    if (!(attachment->entry = ro_catalog_enter(workspace, attachment->name)))
        return ro_failure();

    ro_catalog_entry *entry = ro_entry_of(attachment);
    if (!ro_committed_extent(workspace, entry)) {
        RO_TRY(ro_entry_recover(workspace, entry, &is_anothers));
        entry->id = ro_entropy() | 1;
        entry->kind = number_of(ro_kind_of(one->resource));
        entry->dtype = one->resource->dtype;

        int64_t extent = ro_extent_new(workspace, value->dtype, value->shape);
        if (!extent)
            return ro_failure();

        memcpy(ro_extent_data(ro_at(workspace, extent)), value->data, ro_tensor_bytes(value));
        RO_TRY(ro_entry_replace(workspace, entry, extent, 0));
        one->is_made = true;
    }
    attachment->id = entry->id;
    attachment->value_dtype = ro_value_dtype(entry->kind, entry->dtype);
    return RO_OK;
}

static void bind(request *one) {
    ro_resource *resource = one->resource;
    ro_attachment *old = resource->attachment;

    one->old_value = resource->value;
    one->is_owned = ro_owner_of(resource) == ro_thread_id();
    resource->value = NULL;
    resource->is_new = false;
    resource->storage = &ro_store_storage;
    resource->attachment = one->attachment;
    one->attachment = old;
}

/* With the latch and every resource locked. */
static ro_status attach_all(const attaching *self) {
    ro_workspace *workspace = self->store->workspace;
    ro_status status = RO_OK;

    for (int32_t i = 0; i < self->count; i++)
        RO_TRY(check_request(&self->requests[i], self->store));
    for (int32_t i = 0; i < self->count && status == RO_OK; i++)
        status = find_or_make(&self->requests[i], workspace);

    for (request *one = self->requests; one < self->requests + self->count; one++) {
        if (one->is_made && status == RO_OK)
            ro_entry_commit(workspace, ro_entry_of(one->attachment));
        else if (one->is_made)
            ro_entry_end(workspace, ro_entry_of(one->attachment), 0, false);
        if (status == RO_OK)
            bind(one);
    }
    return status;
}

static ro_status lock_and_attach(const attaching *self, ro_access *access) {
    ro_work_header *header = self->store->workspace->header;

    for (ro_wait wait = ro_wait_within(NULL, self->store->timeout);;) {
        bool has_latch;

        RO_TRY(ro_lock_when_free(access, &wait));

        ro_status status = ro_store_try_lock(self->store, &has_latch);
        if (status == RO_OK && has_latch) {
            status = attach_all(self);
            ro_store_unlock(self->store);
        }
        ro_unlock_all(access);

        if (status != RO_OK || has_latch)
            return status;
        RO_TRY(ro_store_wait(self->store, &header->latch, &header->latch_bell, &wait));
    }
}

static ro_status prepare(request *one, ro_store *store, const char *name, const ro_tensor *handle,
                         ro_table *seen) {
    RO_TRY(ro_check_stored_name(name));
    RO_TRY(ro_expect_tensor(handle, "a handle"));
    RO_TRY(ro_resource_from(handle, NULL, &one->resource));

    const ro_resource_kind *kind = ro_kind_of(one->resource);
    if (!ro_stored_kind(number_of(kind)))
        return ro_invalid("'%s' is %s, which a store cannot hold", name, kind->type.name);
    if (!ro_dtype_in(one->resource->dtype, RO_PLAIN))
        return ro_invalid("'%s' holds %s, but a store holds only numbers and booleans", name,
                          ro_dtype_name(one->resource->dtype));
    if (ro_table_get(seen, name, strlen(name)))
        return ro_invalid("two variables are named '%s'", name);
    RO_TRY(ro_table_put(seen, name, strlen(name), one));

    if (!(one->attachment = ro_calloc(1, sizeof *one->attachment + strlen(name) + 1)))
        return ro_failure();
    one->attachment->store = ro_ref(store);
    memcpy(one->attachment->name, name, strlen(name) + 1);
    return RO_OK;
}

static ro_status prepare_all(const attaching *self, const char *const *names,
                             ro_tensor *const *handles) {
    ro_table seen = {0};
    ro_status status = RO_OK;

    for (int32_t i = 0; i < self->count && status == RO_OK; i++) {
        status = prepare(&self->requests[i], self->store, names[i], handles[i], &seen);
        self->locked[i] = self->requests[i].resource;
    }
    ro_table_clear(&seen);

    if (status == RO_OK && ro_sort_for_locking(self->locked, self->count) < self->count)
        return ro_invalid("a variable can have only one name in a store");
    return status;
}

/* A variable that the thread's transaction has, or has made, must be its own in the store too. */
static ro_status attach(const attaching *self, const char *const *names, ro_tensor *const *handles,
                        bool is_fresh) {
    ro_access access = {
        .mode = RO_WRITES | RO_ATTACHES, .num_locked = self->count, .locked = self->locked};

    ro_status status = prepare_all(self, names, handles);
    if (status == RO_OK)
        status = lock_and_attach(self, &access);
    ro_undo_free(access.spent);

    for (int32_t i = 0; i < self->count; i++) {
        const request *one = &self->requests[i];
        bool joins = is_fresh ? one->is_made && ro_in_transaction() : one->is_owned;

        if (status == RO_OK && joins && !self->store->is_read_only)
            status = ro_join_transaction(handles[i]);
        ro_attachment_free(one->attachment);
        ro_unref(one->old_value);
    }
    return status;
}

ro_status ro_store_attach(ro_store *store, const char *const *names, ro_tensor *const *handles,
                          const uint8_t *takes_any_shape, int32_t count) {
    RO_TRY(ro_expect_store(store, false));
    RO_TRY(ro_expect_array(names, count, "names"));
    RO_TRY(ro_expect_array(handles, count, "handles"));

    attaching self = {store, ro_calloc(count, sizeof(request)),
                      ro_calloc(count, sizeof(ro_resource *)), count};
    for (int32_t i = 0; self.requests && takes_any_shape && i < count; i++)
        self.requests[i].takes_any_shape = takes_any_shape[i];

    ro_status status =
        self.requests && self.locked ? attach(&self, names, handles, false) : ro_failure();
    ro_free(self.requests);
    ro_free(self.locked);
    return status;
}

ro_status ro_attach_fresh(ro_store *store, const char *name, ro_tensor *handle) {
    ro_resource *locked;
    return attach(&(attaching){store, &(request){0}, &locked, 1}, &name, &handle, true);
}
