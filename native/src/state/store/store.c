/* A store's handle, and the locks that are taken through it. */
#include "core/memory.h"
#include "state/keyed.h"
#include "state/store/private.h"
#include "state/variable.h"

static void destroy_store(void *object) {
    ro_store *self = object;

    ro_store_shut(self);
    ro_unref(self->workspace);
    ro_free(self);
}

static const ro_class store_class = {.name = "a store", .destroy = destroy_store};

ro_store *ro_store_new(int descriptor, const char *path, bool is_read_only, double timeout) {
    ro_workspace *workspace = ro_workspace_join(descriptor);
    if (!workspace)
        return NULL;

    ro_store *self = ro_object_new(&store_class, sizeof *self + strlen(path) + 1);
    if (!self) {
        ro_workspace_quit(workspace);
        ro_unref(workspace);
        return NULL;
    }

    self->workspace = workspace;
    self->timeout = timeout;
    self->is_read_only = is_read_only;
    memcpy(self->path, path, strlen(path) + 1);
    return ro_unless_failed(self, ro_store_check(self));
}

static ro_status check_open(const ro_store *self) {
    if (atomic_load_explicit(&((ro_store *)self)->is_closed, memory_order_relaxed))
        return ro_fail(RO_FAILED_PRECONDITION, "the store '%s' is closed", self->path);
    return RO_OK;
}

ro_status ro_expect_store(const ro_store *self, bool may_be_closed) {
    RO_TRY(ro_expect(self, &store_class, "store"));
    return may_be_closed ? RO_OK : check_open(self);
}

ro_status ro_refuse_read_only(const ro_store *self, const char *name) {
    return ro_fail(RO_PERMISSION_DENIED,
                   "cannot change '%s': the store '%s' is open for reading only", name, self->path);
}

const char *ro_store_path(const ro_store *self) {
    return self->path;
}

bool ro_store_is_read_only(const ro_store *self) {
    return self->is_read_only;
}

bool ro_store_shut(ro_store *self) {
    bool was_open = !atomic_exchange(&self->is_closed, true);

    if (was_open)
        ro_workspace_quit(self->workspace);
    return was_open;
}

/* The order is part of the format, so a new kind goes last. */
const ro_resource_kind *ro_stored_kind(int64_t number) {
    static const ro_resource_kind *const kinds[] = {&ro_variable_kind, &ro_keyed_kind};
    return number >= 0 && number < RO_COUNT(kinds) ? kinds[number] : NULL;
}

/* ---- Locking -------------------------------------------------------------------------------- */

typedef struct sleeping {
    ro_holder *holder;
    ro_bell *bell;
    const ro_wait *wait;
    int64_t nanoseconds;
} sleeping;

static ro_status plan_sleep(const ro_store *self, ro_wait *wait, sleeping *next) {
    RO_TRY(check_open(self));
    ro_wait_at_most(wait, self->timeout);

    next->wait = wait;
    if (ro_wait_step(wait, "another user of the store", &next->nanoseconds))
        return ro_error_append(" (the store is '%s')", self->path);
    return RO_OK;
}

static void sleep_once(void *argument) {
    const sleeping *self = argument;
    ro_sleep_on(self->holder, self->bell, ro_is_passed_over(self->wait->began), self->nanoseconds);
}

ro_status ro_store_wait(const ro_store *self, ro_holder *holder, ro_bell *bell, ro_wait *wait) {
    sleeping next = {.holder = holder, .bell = bell};

    RO_TRY(plan_sleep(self, wait, &next));
    sleep_once(&next);
    return RO_OK;
}

ro_status ro_store_wait_for_owner(const ro_store *self, int64_t offset, ro_wait *wait) {
    ro_catalog_entry *entry = ro_at(self->workspace, offset);
    sleeping next = {.holder = &entry->owner, .bell = &self->workspace->header->owner_bell};

    RO_TRY(plan_sleep(self, wait, &next));
    ro_sleep_far((ro_far_wait){self->workspace, offset}, sleep_once, &next);
    return RO_OK;
}

/* Asking once it has the latch means that no op runs on a store that has been found idle. */
ro_status ro_store_try_lock(ro_store *self, bool *is_taken) {
    RO_TRY(ro_try_latch(self->workspace, is_taken));

    ro_status status = check_open(self);
    if (status != RO_OK && *is_taken) {
        ro_unlatch(self->workspace);
        *is_taken = false;
    }
    return status;
}

ro_status ro_store_lock(ro_store *self) {
    ro_work_header *header = self->workspace->header;
    bool is_taken;

    for (ro_wait wait = {0};;) {
        RO_TRY(ro_store_try_lock(self, &is_taken));
        if (is_taken)
            return RO_OK;
        RO_TRY(ro_store_wait(self, &header->latch, &header->latch_bell, &wait));
    }
}

void ro_store_unlock(ro_store *self) {
    ro_unlatch(self->workspace);
}

/* A sync that died has cleared the stamp if it had to, so there is nothing to finish. */
ro_status ro_store_lock_image(ro_store *self) {
    ro_work_header *header = self->workspace->header;
    bool was_dead;

    for (ro_wait wait = {0}; !ro_try_to_hold(self->workspace, &header->syncer, &was_dead);)
        RO_TRY(ro_store_wait(self, &header->syncer, &header->owner_bell, &wait));
    return RO_OK;
}

void ro_store_unlock_image(ro_store *self) {
    self->workspace->header->syncer = 0;
    ro_ring(&self->workspace->header->owner_bell);
}

ro_status ro_store_check(ro_store *self) {
    RO_TRY(ro_store_lock(self));
    ro_publish(&self->workspace->header->needs_recovery, true);

    ro_status status = ro_recover(self->workspace);
    ro_store_unlock(self);
    return status;
}
