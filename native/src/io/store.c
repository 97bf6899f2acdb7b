/* A store's folder: opening, syncing and closing. Its variables are in state/store. */
#include <math.h>

#include "io/folder.h"
#include "io/store_image.h"
#include "os/clock.h"
#include "os/sharing.h"

/*
 * A working file this small goes when its last user closes it. Building it again is quick, and
 * checks every byte. A larger one stays, so that opening a large store costs nothing, unless much
 * of it is free blocks.
 */
enum { MOST_REMOVED_BYTES = 64 << 20 };

/* ---- The folder's lock, which keeps others from opening and closing ------------------------- */

static ro_status lock_folder(int descriptor, double timeout) {
    ro_wait wait = ro_wait_within(NULL, timeout);
    int64_t nanoseconds;
    bool is_taken;

    for (;;) {
        RO_TRY(ro_tried_to("lock the folder", ro_file_try_lock(descriptor, &is_taken)));
        if (is_taken)
            return RO_OK;
        RO_TRY(ro_wait_step(&wait, "another process to open it", &nanoseconds));
        ro_sleep(ro_min(nanoseconds, RO_MILLISECOND));
    }
}

/* Closing alone would leave the lock with any child of fork. */
static void unlock_folder(int descriptor) {
    ro_file_unlock(descriptor);
    ro_file_close(descriptor);
}

/* ---- Opening -------------------------------------------------------------------------------- */

typedef struct opening {
    char folder[RO_PATH_BYTES], work[RO_PATH_BYTES];
    bool is_read_only;
    double timeout;
    ro_store *store;
} opening;

static ro_status start_on(opening *self, int descriptor) {
    self->store = ro_store_new(descriptor, self->folder, self->is_read_only, self->timeout);
    return self->store ? RO_OK : ro_failure();
}

static ro_status build_working_file(opening *self) {
    int descriptor;

    RO_TRY(ro_store_file_draft(self->folder, "work", &descriptor));
    if (ro_working_file_format(descriptor)) {
        ro_file_close(descriptor);
        return ro_failure();
    }

    RO_TRY(start_on(self, descriptor));
    RO_TRY(ro_image_replay(self->folder, self->store));
    return ro_store_file_commit(self->folder, "work");
}

static ro_status rebuild(opening *self) {
    RO_TRY(ro_image_check(self->folder, false));
    ro_path_remove(self->work);

    ro_status status = build_working_file(self);
    if (status != RO_OK)
        ro_store_file_discard(self->folder, "work");
    return status;
}

static ro_status open_without_working_file(opening *self) {
    char image[RO_PATH_BYTES];
    ro_file_info info;

    RO_TRY(ro_path(image, "%s/image", self->folder));
    if (ro_os_error_code(ro_path_info(image, &info)) == RO_NOT_FOUND)
        RO_TRY(self->is_read_only ? ro_fail(RO_NOT_FOUND, "the folder has no store")
                                  : ro_image_create(self->folder));
    return rebuild(self);
}

static ro_status open_locked(opening *self) {
    int descriptor;
    bool is_stale;

    ro_os_error error = ro_file_open(self->work, RO_OPEN_UPDATE, &descriptor);
    if (ro_os_error_code(error) == RO_NOT_FOUND)
        return open_without_working_file(self);
    RO_TRY(ro_tried_to("open its file 'work' for writing, as readers must too", error));

    /* While others use the store, one of them may be writing the image. */
    ro_status status = ro_working_file_is_stale(descriptor, &is_stale);
    if (status == RO_OK && !ro_working_file_is_used(descriptor))
        status = ro_image_check(self->folder, false);
    if (status == RO_OK && !is_stale)
        return start_on(self, descriptor);

    ro_file_close(descriptor);
    return status ? status : rebuild(self);
}

static ro_status open_store(opening *self, const char *path) {
    int folder;
    if (!RO_HAS_STORES)
        return ro_fail(RO_UNIMPLEMENTED, "this system has no stores, which need Linux");

    RO_TRY(ro_path(self->work, "%s/work", path));
    if (!self->is_read_only)
        RO_TRY(ro_make_folders_for(self->work));

    RO_TRY(ro_tried_to("find the folder", ro_path_resolve(path, self->folder)));
    RO_TRY(ro_path(self->work, "%s/work", self->folder));
    RO_TRY(ro_tried_to("open the folder", ro_file_open(self->folder, RO_OPEN_FOLDER, &folder)));

    ro_status status = lock_folder(folder, self->timeout);
    if (status == RO_OK)
        status = open_locked(self);
    unlock_folder(folder);
    return status;
}

ro_store *ro_store_open(const char *path, int32_t flags, double timeout) {
    opening self = {.is_read_only = flags & RO_STORE_READ_ONLY, .timeout = timeout};

    if (!path || !*path || flags & ~RO_STORE_READ_ONLY || isnan(timeout)) {
        ro_error_format(RO_INVALID_ARGUMENT, "a store needs a path, flags that are 0 or "
                                             "RO_STORE_READ_ONLY, and a timeout that is a number");
        return NULL;
    }
    if (open_store(&self, path) == RO_OK)
        return self.store;

    ro_release(self.store);
    ro_error_prepend("cannot open the store '%s': ", path);
    return NULL;
}

/* ---- Syncing, verifying and closing --------------------------------------------------------- */

ro_status ro_store_sync(ro_store *store) {
    RO_TRY(ro_expect_store(store, false));
    if (ro_store_is_read_only(store))
        return ro_fail(RO_PERMISSION_DENIED,
                       "cannot sync the store '%s': it is open for reading only",
                       ro_store_path(store));

    RO_TRY(ro_store_lock_image(store));
    ro_status status = ro_image_update(ro_store_path(store), store);
    ro_store_unlock_image(store);
    return status ? ro_error_prepend("cannot sync the store '%s': ", ro_store_path(store)) : RO_OK;
}

ro_status ro_store_verify(ro_store *store) {
    RO_TRY(ro_expect_store(store, false));
    RO_TRY(ro_store_check(store));

    RO_TRY(ro_store_lock_image(store));
    ro_status status = ro_image_check(ro_store_path(store), true);
    ro_store_unlock_image(store);
    return status ? ro_error_prepend("the store '%s' is damaged: ", ro_store_path(store)) : RO_OK;
}

static bool is_worth_keeping(const ro_file_info *work, const char *folder) {
    char path[RO_PATH_BYTES];
    ro_file_info image;

    if (ro_path(path, "%s/image", folder) || ro_path_info(path, &image))
        return true;
    return work->size > MOST_REMOVED_BYTES && work->size < image.size + image.size / 2;
}

/* This is only tidying, so it neither waits nor fails. */
static void remove_working_file(ro_store *store) {
    char path[RO_PATH_BYTES];
    ro_file_info info;
    bool is_locked;
    int folder;

    if (ro_path(path, "%s/work", ro_store_path(store)) ||
        ro_file_open(ro_store_path(store), RO_OPEN_FOLDER, &folder))
        return;

    if (!ro_file_try_lock(folder, &is_locked) && is_locked && !ro_path_info(path, &info) &&
        !is_worth_keeping(&info, ro_store_path(store)) && ro_store_is_idle(store, &info) &&
        ro_image_is_current(ro_store_path(store), store))
        ro_path_remove(path);
    unlock_folder(folder);
}

ro_status ro_store_close(ro_store *store) {
    RO_TRY(ro_expect_store(store, true));
    if (ro_expect_store(store, false))
        return RO_OK;

    ro_status status = ro_store_is_read_only(store) ? RO_OK : ro_store_sync(store);
    if (ro_store_shut(store) && status == RO_OK)
        remove_working_file(store);
    return status;
}
