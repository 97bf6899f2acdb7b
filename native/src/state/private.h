/* What the files of this folder share, and no other includes. */
#ifndef RO_STATE_PRIVATE_H
#define RO_STATE_PRIVATE_H

#include "core/lock.h"
#include "os/clock.h"
#include "state/access.h"
#include "state/storage.h"
#include "state/store/storage.h"

struct ro_resource {
    ro_object object;
    ro_dtype dtype;

    /* An op holds the mutex while it runs. It guards the storage, and what follows. */
    ro_mutex mutex;
    ro_tensor *value; /* NULL while there is none. */
    ro_undo *undo;    /* Newest first. */
    bool has_waiters;

    /* The thread that holds it across ops, in a transaction or as a mutex; or 0. */
    _Atomic uint64_t owner;

    const ro_storage *storage;
    ro_attachment *attachment; /* To a store, or NULL. */
    ro_tensor *before;         /* The storage's copy of the committed value, once one was needed. */
    const ro_tensor *seen; /* What the thread that holds the mutex reads, if it is not the owner. */

    /* For the owner's transaction. */
    struct ro_deferred *deferred;
    int32_t touched_at; /* The innermost depth that has set out to change it. */
    bool is_new;        /* It was made in the transaction, and has been assigned once at most. */

    int64_t name_bytes;
    char name[]; /* The kind's name, the container and the shared name, each with a NUL; or none. */
};

static inline const ro_resource_kind *ro_kind_of(const ro_resource *resource) {
    return (const ro_resource_kind *)resource->object.type;
}

static inline uint64_t ro_owner_of(const ro_resource *resource) {
    return atomic_load_explicit(&((ro_resource *)resource)->owner, memory_order_relaxed);
}

/* Whether the thread's transaction made it, and has no change of it to undo. */
static inline bool ro_is_as_made(const ro_resource *resource) {
    return resource->is_new && !resource->undo && !resource->attachment;
}

/* One with no name, which joins no transaction. `initial` is borrowed, and may be NULL. */
ro_resource *ro_resource_new(const ro_resource_kind *kind, ro_dtype dtype, ro_tensor *initial);

/* Makes a resource part of the thread's transaction. */
ro_status ro_join_transaction(ro_tensor *handle);

/* Such as "the variable 'weights'". The text lasts until the thread's next call. */
const char *ro_resource_text(const ro_resource *resource);

/* ---- context.c ------------------------------------------------------------------------------ */

/* Gives a count of the resource that has the name of `fresh`, which may be `fresh` itself. */
ro_resource *ro_context_share(ro_context *context, ro_resource *fresh);

/* Gives a count of the resource that has the name of `like`, or NULL. */
ro_resource *ro_context_find(ro_context *context, const ro_resource *like);

/* ---- wait.c --------------------------------------------------------------------------------- */

/* A number for this thread. In a child of fork, every number from before it is dead. */
uint64_t ro_thread_id(void);
bool ro_thread_lives(uint64_t id);

static inline bool ro_is_anothers(const ro_resource *resource) {
    uint64_t owner = ro_owner_of(resource);
    return owner && owner != ro_thread_id();
}

/* What a child of fork calls before anything else here. */
void ro_forget_threads(void);

/*
 * Unlocks a locked resource and sleeps until it may have changed. It fails instead if the wait is
 * over, or if the owner is itself waiting, however indirectly, for this thread.
 */
ro_status ro_wait_for(ro_resource *resource, ro_wait *wait);

/* The same for a wait that cannot fail, since it ends by `deadline` whatever happens. */
void ro_doze(ro_resource *resource, int64_t deadline);

/* Wakes those who wait for a locked resource, and tells whether one has been passed over. */
bool ro_wake(ro_resource *resource);

/* Whether a wait that began then has been. */
bool ro_is_passed_over(int64_t began);

/* Gives such a waiter time to go first. Call it after unlocking. */
void ro_give_way(void);

/* ---- transaction.c -------------------------------------------------------------------------- */

/* The threads that are in a transaction. It is cheaper to read than a thread's own variable. */
extern atomic_int ro_transacting_threads;

static inline bool ro_in_transaction(void) {
    return atomic_load_explicit(&ro_transacting_threads, memory_order_relaxed) > 0 &&
           ro_transaction_depth() > 0;
}

/* Checks an array of tensors that came through the public API. */
ro_status ro_check_handles(ro_tensor *const *handles, int32_t count);

/* Whether the innermost one takes in whatever is updated. */
bool ro_transaction_grows(void);

/* Notes that the innermost one sets out to change a locked resource, which no other thread owns. */
ro_status ro_transaction_touch(ro_resource *resource);

/* ---- deferred.c ----------------------------------------------------------------------------- */

enum { RO_MOST_DEFERRED = 8 };

/* A change that waits for its transaction to commit. Each of its resources has a count of it. */
typedef struct ro_deferred {
    ro_object object;
    int32_t depth, threads, count;
    ro_resource *resources[RO_MOST_DEFERRED];
    ro_change change; /* With the rest of what its maker gave. */
} ro_deferred;

static inline const ro_part *ro_part_changed(const ro_change *change) {
    return change->is_partial ? &change->part : NULL;
}

/* Applies a change whose resources are locked and writable, and detaches it from them. */
void ro_deferred_apply(ro_deferred *deferred);

/* Locks the resources and applies it early, since the transaction is about to see one of them. */
ro_status ro_deferred_catch_up(ro_deferred *deferred);

/* ---- access.c ------------------------------------------------------------------------------- */

/* Modes for locking resources that are in a store. */
enum {
    RO_COMMITS = 1 << 16, /* Only those that the transaction has claimed need the store. */
    RO_ATTACHES = 1 << 17 /* None does. */
};

/*
 * Locks the `locked` of an access once nothing is in the way of its mode. It holds nothing while
 * it waits, so it keeps nobody else waiting, and nothing after a failure.
 */
ro_status ro_lock_when_free(ro_access *access, ro_wait *wait);

/* Unlocking comes in two steps, of which the first commits in a store. */
void ro_leave_stores(const ro_access *access);
void ro_unlock_all(const ro_access *access);

/* A reader waits for about as long as a copy would take, at a byte a nanosecond. Then it copies. */
static inline int64_t ro_patience_for(int64_t bytes) {
    return ro_min(bytes, RO_SECOND / 2);
}

/* Sorts resources into the order of locking, drops the repeats, and gives how many are left. */
int32_t ro_sort_for_locking(ro_resource **resources, int32_t count);

RO_INLINE void ro_access_init(ro_access *access, int32_t count, int32_t mode) {
    access->is_plain = false;
    access->mode = mode;
    access->depth = 0;
    access->count = count;
    access->resources = access->few;
    access->spent = NULL;
}

/*
 * The common case, for inlining: locks a resource that has a value and that no transaction or
 * waiter concerns. If it gives false, nothing is locked.
 */
RO_INLINE bool ro_lock_if_plain(ro_resource *resource) {
    ro_lock(&resource->mutex);
    if (resource->value && !resource->undo && !resource->has_waiters && !ro_owner_of(resource) &&
        !ro_in_transaction())
        return true;

    ro_unlock(&resource->mutex);
    return false;
}

RO_INLINE ro_status ro_resource_in(const ro_tensor *handle, const ro_resource_kind *kind,
                                   ro_resource **resource) {
    *resource = handle->dtype == RO_RESOURCE ? ro_tensor_unwrap(handle) : NULL;
    return kind && ro_is(*resource, &kind->type) ? RO_OK : ro_resource_from(handle, kind, resource);
}

#endif
