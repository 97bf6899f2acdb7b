/* What the files of this folder share about stores and their resources. */
#ifndef RO_STATE_STORE_PRIVATE_H
#define RO_STATE_STORE_PRIVATE_H

#include "state/private.h"
#include "state/store/catalog.h"
#include "state/store/store.h"

struct ro_store {
    ro_object object;
    ro_workspace *workspace;
    double timeout;
    bool is_read_only;
    atomic_bool is_closed;
    char path[];
};

/* What ties a resource to an entry. The resource's mutex guards it. */
struct ro_attachment {
    ro_store *store;
    int64_t entry;
    uint64_t id;
    ro_dtype value_dtype;

    /* Outside an access, the resource has no value. Inside, it borrows one of these. */
    ro_tensor *window; /* Onto the file. */
    ro_tensor *copy;
    bool has_latch;

    /* What kept the last access out: the latch, or else a transaction. */
    bool is_latch_busy;
    int64_t patience;

    /* While the resource's owner owns the entry too: in which session, and its next such entry. */
    uint64_t claimed_in;
    ro_attachment *next_claim;
    bool is_first_claim;

    char name[];
};

extern const ro_storage ro_store_storage;

static inline ro_workspace *ro_workspace_of(const ro_attachment *attachment) {
    return attachment->store->workspace;
}

static inline ro_catalog_entry *ro_entry_of(const ro_attachment *attachment) {
    return ro_at(ro_workspace_of(attachment), attachment->entry);
}

/* Fails unless this thread may write through it, given the claims that it has. */
ro_status ro_check_stored_write(const ro_attachment *attachment);

/* Says that this thread will wait for the entry's owner, or fails if that would close a cycle. */
ro_status ro_prepare_to_wait(const ro_attachment *attachment);

/* With the latch: whether its variable is still the one in the entry. */
bool ro_attachment_holds(const ro_attachment *attachment);

/* ro_try_latch, for a store that must be open. */
ro_status ro_store_try_lock(ro_store *store, bool *is_taken);

/* One sleep of a wait that the store's timeout limits, unless the wait has a limit of its own. */
ro_status ro_store_wait(const ro_store *store, ro_holder *holder, ro_bell *bell, ro_wait *wait);

/* The same for the transaction that owns an entry. */
ro_status ro_store_wait_for_owner(const ro_store *store, int64_t entry, ro_wait *wait);

ro_status ro_refuse_read_only(const ro_store *store, const char *name);

/* The kinds of resource that a store can hold, by their numbers in its files. NULL is none. */
const ro_resource_kind *ro_stored_kind(int64_t number);

ro_status ro_check_stored_name(const char *name);
ro_status ro_refuse_absent(const ro_store *store, const char *name);

/* With the latch: an entry's committed value, good for its shape. Either may be NULL. */
const ro_extent *ro_committed_extent(const ro_workspace *workspace, const ro_catalog_entry *entry);

/* With the latch: the entry of a variable that exists, or NULL. */
ro_catalog_entry *ro_find_stored(const ro_workspace *workspace, const char *name);

/* Attaches a resource that nobody else has yet. A variable that it makes joins a transaction. */
ro_status ro_attach_fresh(ro_store *store, const char *name, ro_tensor *handle);

#endif
