#include "state/store/workspace.h"

#include "core/bytes.h"
#include "core/lock.h"
#include "core/memory.h"
#include "os/process.h"
#include "state/store/store.h"

/* Each user of the file locks this byte. Pins lock theirs, and sessions far later ones. */
enum { USERS_BYTE = 0 };

static const uint64_t FIRST_SESSION = UINT64_C(1) << 61;

enum { GROWTH_UNIT = 32 << 10, LEAST_MAPPING = 64 << 20 };

static ro_mutex mutex; /* Guards the list, and what the struct says of each. */
static ro_workspace *workspaces;

/* ---- Sessions ------------------------------------------------------------------------------- */

/* Opens a descriptor that has the locks of a new session, with all the present pins. */
static ro_os_error open_session(const ro_workspace *self, int *locks, uint64_t *session) {
    *session = FIRST_SESSION + ro_entropy() % FIRST_SESSION;

    ro_os_error error = ro_file_reopen(self->descriptor, locks);
    if (!error)
        error = ro_byte_lock(*locks, (int64_t)*session);
    if (!error && self->users > 0)
        error = ro_byte_lock(*locks, USERS_BYTE);
    for (const ro_pin *pin = self->pins; pin && !error; pin = pin->next)
        error = ro_byte_lock(*locks, pin->extent);

    if (error)
        *session = 0;
    return error;
}

bool ro_session_lives(const ro_workspace *self, uint64_t session) {
    return session / FIRST_SESSION == 1 &&
           (session == self->session || ro_byte_is_locked(self->descriptor, (int64_t)session));
}

/* A child gets its locks before it exists, so its snapshots are never without their pins. */
static void before_fork(void) {
    for (ro_workspace *one = workspaces; one; one = one->next)
        open_session(one, &one->child_locks, &one->child_session);
}

static void after_fork(bool is_child) {
    for (ro_workspace *one = workspaces; one; one = one->next) {
        ro_file_close(is_child ? one->locks : one->child_locks);
        if (is_child) {
            one->locks = one->child_locks;
            one->session = one->child_session;
        }
    }
}

RO_ON_LOAD static void start_up(void) {
    ro_mutex_init(&mutex, RO_RANK_WORKSPACES);
    ro_at_fork_while_locked(before_fork, after_fork);
}

/* ---- Pins ----------------------------------------------------------------------------------- */

static bool has_pin(const ro_workspace *self, int64_t extent) {
    const ro_pin *pin = self->pins;

    while (pin && pin->extent != extent)
        pin = pin->next;
    return pin != NULL;
}

/* The reader already has the elements, so if the system has no lock to give, they stay for good. */
void ro_pin_extent(ro_workspace *self, ro_pin *pin, int64_t extent) {
    ro_block *block = ro_at(self, extent);

    ro_lock(&mutex);
    bool is_locked = has_pin(self, extent) || !ro_byte_lock(self->locks, extent);
    *pin = (ro_pin){self->pins, extent};
    self->pins = pin;
    ro_unlock(&mutex);

    block->pins = ro_max(block->pins, is_locked ? RO_MAY_BE_PINNED : RO_PINNED_FOR_GOOD);
}

void ro_unpin(ro_workspace *self, ro_pin *pin) {
    ro_lock(&mutex);
    ro_pin **link = &self->pins;
    while (*link != pin)
        link = &(*link)->next;

    *link = pin->next;
    if (!has_pin(self, pin->extent))
        ro_byte_unlock(self->locks, pin->extent);
    ro_unlock(&mutex);
}

/* ---- The mapping ---------------------------------------------------------------------------- */

static ro_status map_at_least(ro_workspace *self, int64_t size) {
    int32_t count = self->num_mappings;
    void *start;

    if (count == 0 || size > self->mappings[count - 1].size) {
        int64_t mapped = ro_max(2 * size, LEAST_MAPPING);
        RO_TRY(ro_tried_to("map the working file", ro_file_map(self->descriptor, mapped, &start)));

        self->mappings[count].start = start;
        self->mappings[count].size = mapped;
        self->base = start;
        self->num_mappings++;
    }
    self->size = size;
    return RO_OK;
}

static ro_status check_length(int descriptor, int64_t size) {
    ro_file_info info;
    RO_TRY(ro_tried_to("read the working file", ro_file_get_info(descriptor, &info)));

    if (size < RO_FIRST_BLOCK || size > info.size)
        return ro_refuse_working_file("it is cut short");
    return RO_OK;
}

/* If the file was copied it may have holes, which get their room now. */
ro_status ro_workspace_follow(ro_workspace *self, int64_t size) {
    RO_TRY(check_length(self->descriptor, size));
    if (size <= self->size)
        return RO_OK;

    RO_TRY(ro_tried_to("find room for the working file",
                       ro_file_allocate(self->descriptor, self->size, size - self->size)));
    return map_at_least(self, size);
}

ro_status ro_workspace_grow(ro_workspace *self, int64_t size) {
    size = ro_round_up(size, GROWTH_UNIT);

    RO_TRY(ro_tried_to("enlarge the store",
                       ro_file_allocate(self->descriptor, self->size, size - self->size)));
    RO_TRY(map_at_least(self, size));
    ro_publish(&self->header->size, size);
    return RO_OK;
}

/* ---- Opening -------------------------------------------------------------------------------- */

static ro_status label_for_now(ro_work_label *label) {
    *label = (ro_work_label){.version = RO_WORK_VERSION};
    RO_TRY(ro_tried_to("read the system's boot id", ro_boot_id(label->boot_id[0])));

    memcpy(label->magic, RO_WORK_MAGIC, sizeof label->magic);
    memcpy(label->boot_id[1], label->boot_id[0], RO_BOOT_ID_BYTES);
    return RO_OK;
}

ro_status ro_working_file_format(int descriptor) {
    const int64_t size_and_end[] = {GROWTH_UNIT, RO_FIRST_BLOCK};
    ro_work_label label;
    RO_TRY(label_for_now(&label));

    ro_os_error error = ro_file_allocate(descriptor, 0, GROWTH_UNIT);
    if (!error)
        error = ro_file_write(descriptor, 0, &label, sizeof label);
    if (!error)
        error = ro_file_write(descriptor, offsetof(ro_work_header, size), size_and_end,
                              sizeof size_and_end);
    return ro_tried_to("make the working file", error ? error : ro_file_sync(descriptor));
}

bool ro_working_file_is_used(int descriptor) {
    return ro_byte_is_locked(descriptor, USERS_BYTE);
}

/* Some containers have boot ids of their own, but a file that is in use is never stale. */
ro_status ro_working_file_is_stale(int descriptor, bool *is_stale) {
    ro_work_label now, found;

    RO_TRY(label_for_now(&now));
    if (ro_file_read(descriptor, 0, &found, sizeof found) ||
        memcmp(found.magic, now.magic, sizeof now.magic) != 0 ||
        memcmp(found.boot_id[0], found.boot_id[1], RO_BOOT_ID_BYTES) != 0)
        return ro_refuse_working_file("its header is wrong");

    *is_stale = memcmp(found.boot_id, now.boot_id, RO_BOOT_ID_BYTES) != 0 &&
                !ro_working_file_is_used(descriptor);
    if (!*is_stale && found.version != RO_WORK_VERSION)
        return ro_fail(RO_UNIMPLEMENTED,
                       "its working file has version %" PRId64 ", and this rawops knows only %d",
                       found.version, RO_WORK_VERSION);
    return RO_OK;
}

static void destroy_workspace(void *object) {
    ro_workspace *self = object, **link = &workspaces;

    ro_lock(&mutex);
    while (*link && *link != self)
        link = &(*link)->next;
    if (*link)
        *link = self->next;
    ro_file_close(self->locks);
    ro_unlock(&mutex);

    for (int32_t i = 0; i < self->num_mappings; i++)
        ro_unmap(self->mappings[i].start, self->mappings[i].size);
    ro_file_close(self->descriptor);
    ro_free(self);
}

static const ro_class workspace_class = {.name = "a workspace", .destroy = destroy_workspace};

static ro_workspace *find_used(const ro_file_info *file) {
    ro_workspace *one = workspaces;

    while (one && !(one->users && ro_is_same_file(&one->file, file)))
        one = one->next;
    return one;
}

static ro_workspace *join(ro_workspace *fresh) {
    ro_workspace *found = find_used(&fresh->file);
    if (found) {
        found->users++;
        return ro_ref(found);
    }

    fresh->users = 1;
    if (ro_tried_to("lock the working file", open_session(fresh, &fresh->locks, &fresh->session)))
        return NULL;

    fresh->next = workspaces;
    workspaces = fresh;
    return ro_ref(fresh);
}

ro_workspace *ro_workspace_join(int descriptor) {
    ro_workspace *fresh = ro_object_new(&workspace_class, sizeof *fresh), *joined = NULL;
    if (!fresh) {
        ro_file_close(descriptor);
        return NULL;
    }

    fresh->descriptor = descriptor;
    fresh->locks = -1;
    if (!ro_workspace_follow(fresh, RO_FIRST_BLOCK) &&
        !ro_file_get_info(descriptor, &fresh->file)) {
        fresh->header = ro_at(fresh, 0);

        ro_lock(&mutex);
        joined = join(fresh);
        ro_unlock(&mutex);
    }
    ro_unref(fresh);
    return joined;
}

void ro_workspace_quit(ro_workspace *self) {
    ro_lock(&mutex);
    if (--self->users == 0)
        ro_byte_unlock(self->locks, USERS_BYTE);
    ro_unlock(&mutex);
}
