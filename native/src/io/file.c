#include "io/file.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "core/memory.h"
#include "core/pool.h"
#include "io/crc32c.h"
#include "io/fence.h"
#include "os/process.h"

/*
 * A chunk is summed while it is still in the cache. Chunks end at multiples of their size in the
 * file, so that the system can cache it in large pages. A thread's share is whole huge pages.
 */
enum { READ_BYTES = 256 << 10, WRITE_BYTES = 2 << 20, SHARE_BYTES = 4 << 20 };

ro_status ro_path(char *path, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(path, RO_PATH_BYTES, format, arguments);
    va_end(arguments);

    if (length < 0 || length >= RO_PATH_BYTES)
        return ro_invalid("a path must be shorter than %d bytes", RO_PATH_BYTES);
    return RO_OK;
}

int ro_folder_length(const char *path) {
    int length = (int)strlen(path), root = ro_root_length(path);

    while (length > root && !strchr(RO_SEPARATORS, path[length - 1]))
        length--;
    return length;
}

bool ro_is_file(const char *path) {
    ro_file_info info;
    return !ro_path_info(path, &info) && info.is_regular;
}

bool ro_is_folder(const char *path) {
    ro_file_info info;
    return !ro_path_info(path, &info) && info.is_folder;
}

/* ---- Moving bytes, in either direction ------------------------------------------------------ */

typedef struct transfer {
    int descriptor;
    bool writes, sums;
    uint8_t *data;
    int64_t offset, size;
    atomic_uint crc;
    atomic_int error;
} transfer;

static void move_range(void *argument, int64_t begin, int64_t end) {
    transfer *job = argument;
    uint32_t crc = 0;
    int64_t chunk = job->writes ? WRITE_BYTES : READ_BYTES;

    for (int64_t at = begin, size; at < end && !job->error; at += size) {
        size = ro_min(chunk - (job->offset + at) % chunk, end - at);
        ro_os_error error =
            job->writes ? ro_file_write(job->descriptor, job->offset + at, job->data + at, size)
                        : ro_file_read(job->descriptor, job->offset + at, job->data + at, size);

        if (error)
            job->error = error;
        else if (job->sums)
            crc = ro_crc32c(crc, job->data + at, size);
    }
    job->crc ^= ro_crc32c_shift(crc, job->size - end);
}

static ro_status move(transfer *job, uint32_t *crc, int32_t threads) {
    job->sums = crc != NULL;
    ro_parallel_for(threads, job->size, SHARE_BYTES, move_range, job);
    RO_TRY(ro_tried_to(job->writes ? "write" : "read", job->error));

    if (crc)
        *crc = job->crc;
    return RO_OK;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status check_regular(const ro_file_info *info) {
    if (info->is_regular)
        return RO_OK;
    return ro_fail(RO_FAILED_PRECONDITION, "expected a file, but it is %s",
                   info->is_folder ? "a folder" : "a device or a pipe");
}

ro_status ro_source_open(ro_source *source, const char *path) {
    ro_file_info info;
    int descriptor;
    RO_TRY(ro_may_read(path));
    RO_TRY(ro_tried_to("open it", ro_file_open(path, RO_OPEN_READ, &descriptor)));

    if (ro_tried_to("read", ro_file_get_info(descriptor, &info)) || check_regular(&info)) {
        ro_file_close(descriptor);
        return ro_failure();
    }
    *source = (ro_source){.is_open = true, .descriptor = descriptor, .size = info.size};
    return RO_OK;
}

void ro_source_close(ro_source *source) {
    if (source->is_open)
        ro_file_close(source->descriptor);
    *source = (ro_source){0};
}

bool ro_source_is_at(const ro_source *source, const char *path) {
    ro_file_info opened, named;
    return !ro_file_get_info(source->descriptor, &opened) && !ro_path_info(path, &named) &&
           ro_is_same_file(&opened, &named);
}

ro_status ro_source_check(const ro_source *source, uint64_t offset, uint64_t size) {
    if (offset <= (uint64_t)source->size && size <= source->size - offset)
        return RO_OK;
    return ro_corrupt("the file is cut short or corrupt: it has %" PRId64 " bytes, but %" PRIu64
                      " should follow byte %" PRIu64,
                      source->size, size, offset);
}

ro_status ro_source_read(const ro_source *source, int64_t offset, void *data, int64_t size,
                         uint32_t *crc, int32_t threads) {
    RO_TRY(ro_source_check(source, offset, size));

    if (source->is_open) {
        transfer job = {source->descriptor, .data = data, .offset = offset, .size = size};
        return move(&job, crc, threads);
    }

    if (size > 0)
        memcpy(data, source->memory + offset, size);
    if (crc)
        *crc = ro_crc32c(0, data, size);
    return RO_OK;
}

ro_status ro_source_load(const ro_source *source, uint64_t offset, uint64_t size, uint8_t **data) {
    RO_TRY(ro_source_check(source, offset, size));

    uint8_t *block = ro_alloc(size);
    if (!block)
        return RO_RESOURCE_EXHAUSTED;

    ro_status status = ro_source_read(source, (int64_t)offset, block, (int64_t)size, NULL, 1);
    if (status)
        ro_free(block);
    else
        *data = block;
    return status;
}

/* ---- Replacing ------------------------------------------------------------------------------ */

/* Opens the folder of `path`, and makes an empty file or a link there under an unused name. */
static ro_status start(ro_draft *draft, const char *path, bool syncs, const char *existing) {
    static atomic_uint serial;
    int folder_bytes = ro_folder_length(path);
    char name[RO_PATH_BYTES];

    *draft = (ro_draft){.descriptor = -1, .folder = -1, .syncs = syncs};
    RO_TRY(ro_may_write(path));
    RO_TRY(ro_path(name, "%.*s.", folder_bytes, path));
    RO_TRY(ro_tried_to("open its folder", ro_file_open(name, RO_OPEN_FOLDER, &draft->folder)));

    ro_os_error error;
    do {
        RO_TRY(ro_path(name, "%.*s.rawops-%" PRId64 "-%u.tmp", folder_bytes, path, ro_process_id(),
                       serial++));
        error = existing ? ro_path_link(existing, name)
                         : ro_file_open(name, RO_OPEN_NEW, &draft->descriptor);
    } while (ro_os_error_code(error) == RO_ALREADY_EXISTS);

    RO_TRY(ro_tried_to("make a file in its folder", error));
    return ro_path(draft->path, "%s", name);
}

ro_status ro_draft_open(ro_draft *draft, const char *path, bool syncs) {
    ro_file_info old;
    RO_TRY(start(draft, path, syncs, NULL));

    if (ro_path_info(path, &old))
        return RO_OK;

    /* A private file stays private, on file systems that have permissions. */
    (void)ro_file_set_permissions(draft->descriptor, old.permissions);
    return check_regular(&old);
}

ro_status ro_draft_link(ro_draft *draft, const char *path, bool syncs, const char *existing) {
    return start(draft, path, syncs, existing);
}

ro_status ro_draft_write(const ro_draft *draft, int64_t offset, ro_bytes bytes, uint32_t *crc) {
    transfer job = {draft->descriptor, .writes = true, .data = (uint8_t *)bytes.data,
                    .offset = offset, .size = bytes.size};

    if (bytes.size >= WRITE_BYTES)
        ro_file_reserve(draft->descriptor, offset, bytes.size);
    return move(&job, crc, 1); /* Writes to one file take turns anyway. */
}

static ro_status sync_to_disk(const ro_draft *draft, int descriptor) {
    return draft->syncs ? ro_tried_to("sync", ro_file_sync(descriptor)) : RO_OK;
}

ro_status ro_draft_finish(ro_draft *draft) {
    int descriptor = draft->descriptor;
    if (descriptor < 0)
        return RO_OK;
    RO_TRY(sync_to_disk(draft, descriptor));

    draft->descriptor = -1;
    return ro_tried_to("write", ro_file_close(descriptor));
}

/* Another program may hold the lock for ever, so the wait is limited to about ten seconds. */
void ro_draft_lock_folder(ro_draft *draft) {
    draft->is_locked = ro_file_lock(draft->folder, 10000);
}

ro_status ro_draft_commit(ro_draft *draft, const char *path) {
    RO_TRY(ro_draft_finish(draft));
    RO_TRY(ro_tried_to("rename the new file", ro_path_rename(draft->path, path)));

    draft->path[0] = '\0';
    return sync_to_disk(draft, draft->folder);
}

void ro_draft_close(ro_draft *draft) {
    if (draft->descriptor >= 0)
        ro_file_close(draft->descriptor);
    if (draft->path[0])
        ro_path_remove(draft->path);

    if (draft->is_locked) /* Closing would leave the lock with any child of fork. */
        ro_file_unlock(draft->folder);
    if (draft->folder >= 0)
        ro_file_close(draft->folder);
}

ro_status ro_replace(const char *path, ro_bytes bytes, bool syncs) {
    ro_draft draft;

    ro_status status = ro_draft_open(&draft, path, syncs);
    if (!status)
        status = ro_draft_write(&draft, 0, bytes, NULL);
    if (!status)
        status = ro_draft_commit(&draft, path);

    ro_draft_close(&draft);
    return status;
}

ro_status ro_replace_file(const char *path, const void *data, int64_t bytes) {
    if (!path || bytes < 0 || (!data && bytes > 0))
        return ro_invalid("ro_replace_file needs a path and bytes");
    if (ro_replace(path, (ro_bytes){data, bytes}, true))
        return ro_error_prepend("cannot write '%s': ", path);
    return RO_OK;
}
