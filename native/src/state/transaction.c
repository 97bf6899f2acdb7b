/*
 * The host's transactions, which last for many ops. A thread owns the resources that it has listed
 * until its outermost transaction ends, but holds their locks only during each op. So readers and
 * fork never wait for the host. A transaction inside another is a savepoint.
 */
#include "state/transaction.h"

#include <math.h>

#include "core/memory.h"
#include "state/private.h"

/* What the host holds. It only names a level, so any thread may drop it at any time. */
struct ro_transaction {
    ro_object object;
    uint64_t thread, serial;
    int32_t depth;
};

typedef struct level {
    uint64_t serial;
    int32_t first_touch;
    bool grows;
} level;

typedef struct touch {
    ro_resource *resource;
    int32_t touched_before; /* What its `touched_at` was. */
} touch;

/* A thread's open transactions. */
typedef struct stack {
    level *levels;
    ro_resource **owned; /* With a count of each. */
    touch *touches;      /* Level by level, what each may have changed. */
    int32_t depth, num_owned, num_touches;
    int32_t levels_capacity, owned_capacity, touches_capacity;
} stack;

atomic_int ro_transacting_threads;
static _Atomic uint64_t last_serial;
static _Thread_local stack current;
static ro_thread_exit_hook exit_hook;

int32_t ro_transaction_depth(void) {
    return current.depth;
}

bool ro_transaction_grows(void) {
    return current.levels[current.depth - 1].grows;
}

ro_status ro_transaction_touch(ro_resource *resource) {
    stack *self = &current;
    bool is_owned = ro_owner_of(resource) != 0;

    if (is_owned && resource->touched_at == self->depth)
        return RO_OK;
    RO_TRY(ro_reserve(&self->touches, &self->touches_capacity, self->num_touches + 1LL,
                      sizeof(touch)));

    if (!is_owned) {
        RO_TRY(ro_reserve(&self->owned, &self->owned_capacity, self->num_owned + 1LL,
                          sizeof(ro_resource *)));
        self->owned[self->num_owned++] = ro_ref(resource);
        resource->touched_at = 0;
        atomic_store(&resource->owner, ro_thread_id());
    }

    self->touches[self->num_touches++] = (touch){resource, resource->touched_at};
    resource->touched_at = self->depth;
    return RO_OK;
}

/* ---- Ending --------------------------------------------------------------------------------- */

/* Ends a level for a locked resource. An abort that lacks memory is finished by the next access. */
static void settle(ro_resource *resource, int32_t depth, bool commits, ro_undo **spent) {
    ro_deferred *deferred = resource->deferred;

    if (deferred && deferred->depth >= depth && commits) {
        deferred->depth = depth - 1;
    } else if (deferred && deferred->depth >= depth) {
        resource->deferred = NULL;
        ro_unref(deferred);
    }

    resource->storage->end(resource, depth, commits, spent);
    if (!commits)
        resource->storage->recover(resource, spent);
}

/* Other threads see nothing of this, so it locks one resource at a time. */
static void end_inner(stack *self, bool commits) {
    int32_t depth = self->depth--, kept = self->levels[depth - 1].first_touch;
    ro_undo *spent = NULL;

    for (int32_t i = kept; i < self->num_touches; i++) {
        touch one = self->touches[i];

        ro_lock(&one.resource->mutex);
        settle(one.resource, depth, commits, &spent);
        one.resource->touched_at = commits ? depth - 1 : one.touched_before;
        ro_unlock(&one.resource->mutex);

        if (commits && one.touched_before != depth - 1)
            self->touches[kept++] = one;
    }
    self->num_touches = kept;
    ro_undo_free(spent);
}

/* All that can fail comes before the first change. */
static ro_status apply_deferred(ro_resource *const *owned, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        const ro_deferred *deferred = owned[i]->deferred;
        if (deferred)
            RO_TRY(owned[i]->storage->edit(owned[i], ro_part_changed(&deferred->change), 0,
                                           deferred->threads));
    }
    for (int32_t i = 0; i < count; i++) {
        if (owned[i]->deferred)
            ro_deferred_apply(owned[i]->deferred);
    }
    return RO_OK;
}

/* Only a commit to a store has anything to wait for. If that fails, it locks for an abort. */
static ro_status lock_owned(ro_access *access, bool commits) {
    ro_status status = RO_OK;

    if (commits && ro_has_claims() && (status = ro_lock_when_free(access, &(ro_wait){0})) == RO_OK)
        return RO_OK;
    for (int32_t i = 0; i < access->num_locked; i++)
        ro_lock(&access->locked[i]->mutex);
    return status;
}

/* It holds every lock at once, so a snapshot or a fork comes before it or after it. */
static ro_status end_outermost(bool commits) {
    stack ended = current;
    ro_access access = {.mode = RO_WRITES | RO_COMMITS, .locked = ended.owned};
    bool should_give_way = false;

    current = (stack){0};
    access.num_locked = ro_sort_for_locking(ended.owned, ended.num_owned);

    ro_status status = lock_owned(&access, commits);
    if (status == RO_OK && commits)
        status = apply_deferred(ended.owned, ended.num_owned);

    for (int32_t i = 0; i < ended.num_owned; i++) {
        ro_resource *resource = ended.owned[i];

        settle(resource, 1, commits && status == RO_OK, &access.spent);
        resource->is_new = false;
        atomic_store(&resource->owner, 0);
        should_give_way |= ro_wake(resource);
    }

    ro_leave_stores(&access);
    ro_drop_claims();
    ro_unlock_all(&access);
    atomic_fetch_sub(&ro_transacting_threads, 1);

    ro_undo_free(access.spent);
    for (int32_t i = 0; i < ended.num_owned; i++)
        ro_unref(ended.owned[i]);
    ro_free(ended.levels);
    ro_free(ended.owned);
    ro_free(ended.touches);

    if (should_give_way)
        ro_give_way();
    return status;
}

static ro_status end_innermost(bool commits) {
    if (current.depth == 1)
        return end_outermost(commits);

    end_inner(&current, commits);
    return RO_OK;
}

static void abort_from(int32_t depth) {
    while (current.depth >= depth)
        end_innermost(false);
}

static bool is_open_here(const ro_transaction *transaction) {
    return current.depth >= transaction->depth &&
           current.levels[transaction->depth - 1].serial == transaction->serial;
}

static void destroy_transaction(void *object) {
    if (is_open_here(object))
        abort_from(((ro_transaction *)object)->depth);
    ro_free(object);
}

static const ro_class transaction_class = {.name = "a transaction", .destroy = destroy_transaction};

static ro_status check_thread(const ro_transaction *transaction) {
    RO_TRY(ro_expect(transaction, &transaction_class, "transaction"));

    if (ro_thread_lives(transaction->thread) && transaction->thread != ro_thread_id())
        return ro_fail(RO_FAILED_PRECONDITION,
                       "only the thread that began a transaction can end it");
    return RO_OK;
}

ro_status ro_transaction_abort(ro_transaction *transaction) {
    RO_TRY(check_thread(transaction));

    if (is_open_here(transaction))
        abort_from(transaction->depth);
    return RO_OK;
}

ro_status ro_transaction_unwind(int32_t depth) {
    if (depth < 0)
        return ro_invalid("depth must not be negative, but it is %d", depth);

    while (current.depth > depth)
        end_innermost(false);
    return RO_OK;
}

ro_status ro_transaction_commit(ro_transaction *transaction) {
    RO_TRY(check_thread(transaction));

    if (!is_open_here(transaction))
        return ro_fail(RO_FAILED_PRECONDITION, "the transaction has already ended");
    if (current.depth == transaction->depth)
        return end_innermost(true);

    abort_from(transaction->depth);
    return ro_fail(RO_FAILED_PRECONDITION,
                   "a transaction inside this one was still open, so both were undone");
}

/* ---- Threads that end, and fork ------------------------------------------------------------- */

static void abort_all(void *unused) {
    (void)unused;
    abort_from(1);
}

/* The thread that forked keeps its transaction. Each of the others is undone where it is met. */
static void enter_child(void) {
    ro_forget_threads();
    atomic_store(&ro_transacting_threads, current.depth > 0);
    for (int32_t i = 0; i < current.num_owned; i++)
        atomic_store(&current.owned[i]->owner, ro_thread_id());
}

RO_ON_LOAD static void start_up(void) {
    ro_thread_exit_hook_init(&exit_hook, abort_all);
    ro_at_fork(NULL, NULL, enter_child);
}

RO_ON_UNLOAD static void shut_down(void) {
    ro_thread_exit_hook_destroy(&exit_hook);
}

/* ---- Beginning ------------------------------------------------------------------------------ */

ro_status ro_check_handles(ro_tensor *const *handles, int32_t count) {
    RO_TRY(ro_expect_array(handles, count, "handles"));
    for (int32_t i = 0; i < count; i++)
        RO_TRY(ro_expect_tensor(handles[i], "a handle"));
    return RO_OK;
}

static ro_status open_level(ro_transaction *transaction, bool grows) {
    stack *self = &current;
    RO_TRY(ro_reserve(&self->levels, &self->levels_capacity, self->depth + 1LL, sizeof(level)));

    if (self->depth == 0) {
        ro_thread_exit_hook_arm(&exit_hook);
        atomic_fetch_add(&ro_transacting_threads, 1);
    }
    self->levels[self->depth++] = (level){transaction->serial, self->num_touches, grows};
    return RO_OK;
}

ro_transaction *ro_transaction_open(ro_tensor *const *handles, int32_t count, bool grows,
                                    ro_wait *wait) {
    ro_transaction *transaction = ro_object_new(&transaction_class, sizeof *transaction);
    ro_access access;

    if (!transaction)
        return NULL;

    transaction->thread = ro_thread_id();
    transaction->serial = atomic_fetch_add(&last_serial, 1) + 1;
    transaction->depth = current.depth + 1;

    if (open_level(transaction, grows) ||
        ro_begin(&access, handles, count, NULL, RO_WRITES | RO_JOINS | RO_MAY_BE_EMPTY, wait)) {
        ro_unref(transaction);
        return NULL;
    }
    ro_end(&access, RO_OK);
    return transaction;
}

ro_transaction *ro_transaction_begin(ro_tensor *const *handles, int32_t count, double timeout,
                                     int32_t flags) {
    if (ro_check_handles(handles, count))
        return NULL;
    if (isnan(timeout) || flags & ~RO_TRANSACTION_GROWS) {
        ro_error_format(RO_INVALID_ARGUMENT,
                        "timeout must be a number, and flags 0 or RO_TRANSACTION_GROWS");
        return NULL;
    }

    ro_wait wait = ro_wait_within(NULL, timeout);
    return ro_transaction_open(handles, count, flags, &wait);
}
