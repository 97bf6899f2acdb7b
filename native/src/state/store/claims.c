/* The entries of a store that a thread's transaction owns, and waiting for those of another. */
#include "state/store/private.h"

/* The entries that this thread's transaction owns, which are all in one store. */
static _Thread_local ro_attachment *claims;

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
        if (one && ro_workspace_of(one) != ro_workspace_of(first))
            return refuse_two_stores(first, one);
    }
    return RO_OK;
}

ro_status ro_check_stored_write(const ro_attachment *self) {
    if (self->store->is_read_only)
        return ro_refuse_read_only(self->store, self->name);
    if (self->claimed_in && self->claimed_in != ro_workspace_of(self)->session)
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' is in a store, and its transaction belongs to the process that forked "
                       "this one",
                       self->name);
    if (claims && ro_workspace_of(claims) != ro_workspace_of(self))
        return refuse_two_stores(claims, self);
    return RO_OK;
}

void ro_stored_claim(ro_resource *resource) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);
    if (self->claimed_in)
        return;

    self->claimed_in = ro_workspace_of(self)->session;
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
    ro_work_header *header = claims ? ro_workspace_of(claims)->header : NULL;

    for (; claims; claims = claims->next_claim) {
        ro_catalog_entry *entry = ro_entry_of(claims);

        /* Two resources may have one entry, which is anybody's once the first has let go. */
        if (claims->is_first_claim && claims->claimed_in == ro_workspace_of(claims)->session)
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
        if (one->claimed_in == ro_workspace_of(one)->session)
            ro_entry_of(one)->awaited = entry;
    }
}

void ro_show_wait(ro_far_wait far) {
    say_awaited(claims && far.workspace == ro_workspace_of(claims) ? far.entry : 0);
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

ro_status ro_prepare_to_wait(const ro_attachment *self) {
    if (claims && closes_cycle(ro_workspace_of(self), self->entry))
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
