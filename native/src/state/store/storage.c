/* The storage whose values lie in a store's working file. */
#include "state/store/storage.h"

#include "core/memory.h"
#include "core/pool.h"
#include "state/store/private.h"

/* Copying a value this small costs a reader less than pinning it. */
enum { COPY_UP_TO_BYTES = 16 << 10 };

/* The entries that this thread's transaction owns, which are all in one store. */
static _Thread_local ro_attachment *claims;

static ro_workspace *workspace_of(const ro_attachment *self) {
    return self->store->workspace;
}

/* ---- Windows -------------------------------------------------------------------------------- */

/* What owns the elements of a tensor that lies in the file. */
typedef struct lease {
    ro_object object;
    ro_workspace *workspace;
    int64_t extent;
    ro_pin pin;
} lease;

static void end_lease(void *object) {
    lease *self = object;

    if (self->pin.extent)
        ro_unpin(self->workspace, &self->pin);
    ro_unref(self->workspace);
    ro_free(self);
}

static const ro_class lease_class = {.name = "a stored value", .destroy = end_lease};

/* If an op has kept the window, it is a snapshot from now on, and belongs to its holders. */
static void pin_if_kept(ro_attachment *self) {
    if (!self->window || (ro_is_unique(self->window) && ro_is_unique(self->window->base)))
        return;

    lease *held = self->window->base;
    ro_pin_extent(held->workspace, &held->pin, held->extent);
    ro_unref(self->window);
    self->window = NULL;
}

static ro_tensor *new_window(ro_workspace *workspace, ro_dtype dtype, ro_shape shape) {
    lease *fresh = ro_object_new(&lease_class, sizeof *fresh);
    ro_tensor model;
    if (!fresh)
        return NULL;

    fresh->workspace = ro_ref(workspace);
    ro_stack_view(&model, dtype, shape, ro_shape_size(shape), NULL);
    model.base = fresh;

    ro_tensor *window = ro_tensor_view(&model, shape);
    ro_unref(fresh);
    return window;
}

/* Makes an extent the resource's value. The window is used again if it has the right shape. */
static ro_status show(ro_resource *resource, int64_t offset) {
    ro_attachment *self = resource->attachment;
    const ro_extent *extent = ro_at(workspace_of(self), offset);

    if (!self->window || !ro_shape_equal(self->window->shape, ro_extent_shape(extent))) {
        ro_tensor *window =
            new_window(workspace_of(self), self->value_dtype, ro_extent_shape(extent));
        if (!window)
            return ro_failure();

        ro_unref(self->window);
        self->window = window;
    }

    ((lease *)self->window->base)->extent = offset;
    self->window->data = ro_extent_data(extent);
    resource->seen = resource->value = self->window;
    return RO_OK;
}

/* ---- Changing ------------------------------------------------------------------------------- */

/* What a transaction does as it commits is still part of it. */
static int32_t depth_for(const ro_attachment *self, int32_t depth) {
    return depth == 0 && self->claimed_in ? 1 : depth;
}

static ro_status edit(ro_resource *resource, const ro_part *part, int32_t depth, int32_t threads) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);

    pin_if_kept(self);
    RO_TRY(show(resource, entry->extent));
    RO_TRY(ro_entry_edit(workspace_of(self), entry, part, depth_for(self, depth), threads));
    return ((lease *)self->window->base)->extent == entry->extent ? RO_OK
                                                                  : show(resource, entry->extent);
}

/* Gives the variable a new extent, which starts with these bytes. */
static ro_status set_extent(ro_resource *resource, ro_shape shape, ro_bytes bytes, int32_t depth,
                            int32_t threads) {
    ro_attachment *self = resource->attachment;
    ro_workspace *workspace = workspace_of(self);

    int64_t extent = ro_extent_new(workspace, self->value_dtype, shape);
    if (!extent)
        return ro_failure();

    ro_parallel_copy(threads, ro_extent_data(ro_at(workspace, extent)), bytes.data, bytes.size);
    pin_if_kept(self);
    if (show(resource, extent) == RO_OK)
        return ro_entry_replace(workspace, ro_entry_of(self), extent, depth_for(self, depth));

    ro_block_free(workspace, extent);
    return ro_failure();
}

static ro_status replace(ro_resource *resource, ro_tensor **value, int32_t depth, int32_t threads) {
    const ro_tensor *given = *value;

    if (!given)
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' is in a store, so it cannot be destroyed: remove it from the store",
                       resource->attachment->name);
    return set_extent(resource, given->shape, (ro_bytes){given->data, ro_tensor_bytes(given)},
                      depth, threads);
}

static ro_status extend(ro_resource *resource, int64_t bytes, int32_t depth) {
    const ro_tensor *old = resource->value;
    return set_extent(resource, RO_VECTOR(bytes), (ro_bytes){old->data, old->size}, depth, 1);
}

/* After a fork, the entries of the transaction are still the parent's. */
static void end(ro_resource *resource, int32_t depth, bool commits, ro_undo **spent) {
    const ro_attachment *self = resource->attachment;
    (void)spent;

    if (self->claimed_in ? self->claimed_in == workspace_of(self)->session
                         : resource->value != NULL)
        ro_entry_end(workspace_of(self), ro_entry_of(self), depth, commits);
}

/* Entering does it, since that has the latch. */
static ro_status recover(ro_resource *resource, ro_undo **spent) {
    (void)resource, (void)spent;
    return RO_OK;
}

/* Entering also works out what another thread's transaction lets this one see. */
const ro_storage ro_store_storage = {
    .edit = edit,
    .extend = extend,
    .replace = replace,
    .end = end,
    .recover = recover,
};

/* ---- Claims --------------------------------------------------------------------------------- */

static ro_status refuse_two_stores(const ro_attachment *one, const ro_attachment *other) {
    return ro_fail(RO_FAILED_PRECONDITION,
                   "'%s' is in the store '%s' and '%s' in '%s', but one update or transaction can "
                   "change only one store",
                   one->name, one->store->path, other->name, other->store->path);
}

ro_status ro_check_one_store(ro_resource *const *resources, int32_t count) {
    const ro_attachment *first = NULL;

    for (int32_t i = 0; i < count; i++) {
        const ro_attachment *one = resources[i]->attachment;

        first = first ? first : one;
        if (one && workspace_of(one) != workspace_of(first))
            return refuse_two_stores(first, one);
    }
    return RO_OK;
}

void ro_stored_claim(ro_resource *resource) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);
    if (self->claimed_in)
        return;

    self->claimed_in = workspace_of(self)->session;
    self->is_first_claim = !entry->owner;
    self->next_claim = claims;
    claims = self;

    entry->owner_thread = ro_thread_id();
    entry->awaited = 0;
    entry->owner = self->claimed_in;
}

bool ro_has_claims(void) {
    return claims != NULL;
}

void ro_drop_claims(void) {
    ro_work_header *header = claims ? workspace_of(claims)->header : NULL;

    for (; claims; claims = claims->next_claim) {
        ro_catalog_entry *entry = ro_entry_of(claims);

        /* Two resources may have one entry, which is anybody's once the first has let go. */
        if (claims->is_first_claim && claims->claimed_in == workspace_of(claims)->session)
            entry->owner = 0;
        claims->claimed_in = 0;
    }
    if (header)
        ro_ring(&header->owner_bell);
}

void ro_forget_claim(ro_resource *resource) {
    resource->attachment->claimed_in = 0;
}

/* ---- Waiting -------------------------------------------------------------------------------- */

static void say_awaited(int64_t entry) {
    for (const ro_attachment *one = claims; one; one = one->next_claim) {
        if (one->claimed_in == workspace_of(one)->session)
            ro_entry_of(one)->awaited = entry;
    }
}

void ro_show_wait(ro_far_wait far) {
    say_awaited(claims && far.workspace == workspace_of(claims) ? far.entry : 0);
}

/* Only a thread that starts to wait can close a cycle, but a dead one leaves a stale link. */
static bool closes_cycle(const ro_workspace *workspace, int64_t offset) {
    for (int32_t hops = 0; offset && hops < RO_BUCKETS; hops++) {
        const ro_catalog_entry *entry = ro_at(workspace, offset);
        uint64_t owner = entry->owner;

        if (owner == workspace->session && entry->owner_thread == ro_thread_id())
            return true;
        offset = ro_session_lives(workspace, owner) ? entry->awaited : 0;
    }
    return false;
}

static ro_status prepare_to_wait(const ro_attachment *self) {
    if (claims && closes_cycle(workspace_of(self), self->entry))
        return ro_fail(RO_ABORTED,
                       "'%s' is held by a transaction that is waiting for this one: list all that "
                       "a transaction needs when it begins, or try again",
                       self->name);

    say_awaited(self->entry);
    return RO_OK;
}

ro_status ro_stored_wait(ro_resource *resource, int32_t mode, ro_wait *wait, int64_t *copy_at) {
    const ro_attachment *self = resource->attachment;
    ro_store *store = ro_ref(self->store);
    ro_work_header *header = store->workspace->header;
    ro_holder *owner = &ro_entry_of(self)->owner;
    ro_status status = RO_OK;

    if (self->is_latch_busy) {
        ro_unlock(&resource->mutex);
        status = ro_store_wait(store, &header->latch, &header->latch_bell, wait);
    } else if (!(mode & RO_WRITES)) {
        *copy_at = *copy_at ? *copy_at : ro_nanoseconds() + self->patience;
        ro_unlock(&resource->mutex);
        ro_sleep_on(owner, &header->owner_bell, false, ro_max(*copy_at - ro_nanoseconds(), 0));
    } else if (ro_is_anothers(resource)) {
        /* A wait within the process finds the cycles that go through its other variables too. */
        ro_wait_at_most(wait, store->timeout);
        status = ro_wait_for(resource, wait);
    } else {
        int64_t entry = self->entry;
        ro_unlock(&resource->mutex);
        status = ro_store_wait_for_owner(store, entry, wait);
    }

    say_awaited(0);
    ro_unref(store);
    return status;
}

/* ---- Entering and leaving ------------------------------------------------------------------- */

bool ro_attachment_holds(const ro_attachment *self) {
    const ro_catalog_entry *entry = ro_entry_of(self);
    int64_t parts;

    return entry->id == self->id && ro_entry_committed(workspace_of(self), entry, &parts);
}

static ro_status check_write(const ro_attachment *self) {
    if (self->store->is_read_only)
        return ro_refuse_read_only(self->store, self->name);
    if (self->claimed_in && self->claimed_in != workspace_of(self)->session)
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' is in a store, and its transaction belongs to the process that forked "
                       "this one",
                       self->name);
    if (claims && workspace_of(claims) != workspace_of(self))
        return refuse_two_stores(claims, self);
    return RO_OK;
}

/* The extent from before another thread's transaction, or 0 if that would take a copy. */
static ro_status find_committed(ro_attachment *self, int32_t mode, bool may_copy, int64_t *extent) {
    ro_catalog_entry *entry = ro_entry_of(self);
    int64_t parts;

    *extent = ro_entry_committed(workspace_of(self), entry, &parts);
    if (!parts || mode & RO_READS_SHAPES)
        return RO_OK;

    self->patience =
        ro_patience_for(((const ro_extent *)ro_at(workspace_of(self), *extent))->bytes);
    if (!entry->before && may_copy)
        RO_TRY(ro_entry_copy_committed(workspace_of(self), entry));
    *extent = entry->before;
    return RO_OK;
}

static ro_status enter_entry(ro_resource *resource, int32_t mode, bool may_copy, bool *is_blocked) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);
    bool is_anothers = false;

    if (entry->id == self->id)
        RO_TRY(ro_entry_recover(workspace_of(self), entry, &is_anothers));
    if (entry->id != self->id || !entry->extent)
        return ro_fail(RO_FAILED_PRECONDITION, "'%s' was removed from the store '%s'", self->name,
                       self->store->path);

    int64_t extent = entry->extent;
    if (is_anothers && !(mode & RO_WRITES))
        RO_TRY(find_committed(self, mode, may_copy, &extent));

    *is_blocked = mode & RO_WRITES ? is_anothers || ro_is_anothers(resource) : !extent;
    if (*is_blocked)
        return mode & RO_WRITES ? prepare_to_wait(self) : RO_OK;

    RO_TRY(show(resource, extent));
    if (mode & (RO_WRITES | RO_READS_SHAPES) || ro_tensor_bytes(self->window) > COPY_UP_TO_BYTES)
        return RO_OK;

    resource->seen = resource->value = self->copy = ro_tensor_clone(self->window, 1);
    return self->copy ? RO_OK : ro_failure();
}

ro_status ro_stored_enter(ro_resource *resource, int32_t mode, bool may_copy, bool *is_blocked) {
    ro_attachment *self = resource->attachment;

    *is_blocked = false;
    if (mode & RO_COMMITS && !self->claimed_in)
        return RO_OK;
    if (mode & RO_WRITES)
        RO_TRY(check_write(self));

    RO_TRY(ro_store_try_lock(self->store, &self->has_latch));
    *is_blocked = self->is_latch_busy = !self->has_latch;
    return *is_blocked ? RO_OK : enter_entry(resource, mode, may_copy, is_blocked);
}

void ro_stored_leave(ro_resource *resource) {
    ro_attachment *self = resource->attachment;
    if (!self->has_latch)
        return;

    if (resource->value)
        ro_entry_commit(workspace_of(self), ro_entry_of(self));
    pin_if_kept(self);
    ro_unlatch(workspace_of(self));

    ro_unref(self->copy);
    resource->seen = resource->value = self->copy = NULL;
    self->has_latch = false;
}

void ro_attachment_free(ro_attachment *self) {
    if (self) {
        ro_unref(self->window);
        ro_unref(self->store);
        ro_free(self);
    }
}
