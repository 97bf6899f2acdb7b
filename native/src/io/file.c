#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/pool.h"
#include "io/crc32c.h"

/*
 * A chunk is summed while it is still in the cache. Chunks end at multiples of their size in the
 * file, so that the system can cache it in large pages. A thread's share is whole huge pages.
 */
enum { READ_BYTES = 256 << 10, WRITE_BYTES = 2 << 20, SHARE_BYTES = 4 << 20 };

/* Stands among the values of errno for a file that ends too soon. */
enum { ENDED = -1 };

static ro_status code_of(int error) {
    switch (error) {
    case ENOENT:
    case ENOTDIR: return RO_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS: return RO_PERMISSION_DENIED;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM: return RO_RESOURCE_EXHAUSTED;
    case ENAMETOOLONG: return RO_INVALID_ARGUMENT;
    default: return RO_UNKNOWN_ERROR;
    }
}

static ro_status failed_to(const char *action, int error) {
    if (error == ENDED)
        return ro_corrupt("the file was cut short while it was open");

    ro_error_format(code_of(error), "could not %s: %s", action, strerror(error));
    return ro_failure();
}

ro_status ro_path(char *path, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(path, RO_PATH_BYTES, format, arguments);
    va_end(arguments);

    if (length < 0 || length >= RO_PATH_BYTES)
        return ro_invalid("a path must be shorter than %d bytes", RO_PATH_BYTES);
    return RO_OK;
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

static int move_chunk(const transfer *job, int64_t at, int64_t end) {
    while (at < end) {
        ssize_t moved = job->writes
                            ? pwrite(job->descriptor, job->data + at, end - at, job->offset + at)
                            : pread(job->descriptor, job->data + at, end - at, job->offset + at);
        if (moved > 0)
            at += moved;
        else if (moved == 0)
            return job->writes ? ENOSPC : ENDED;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static void move_range(void *argument, int64_t begin, int64_t end) {
    transfer *job = argument;
    uint32_t crc = 0;
    int64_t chunk = job->writes ? WRITE_BYTES : READ_BYTES;

    for (int64_t at = begin, size; at < end && !job->error; at += size) {
        size = ro_min(chunk - (job->offset + at) % chunk, end - at);
        int error = move_chunk(job, at, at + size);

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
    if (job->error)
        return failed_to(job->writes ? "write" : "read", job->error);

    if (crc)
        *crc = job->crc;
    return RO_OK;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status check_regular(const struct stat *facts) {
    if (S_ISREG(facts->st_mode))
        return RO_OK;
    return ro_fail(RO_FAILED_PRECONDITION, "expected a file, but it is %s",
                   S_ISDIR(facts->st_mode) ? "a folder" : "a device or a pipe");
}

ro_status ro_source_open(ro_source *source, const char *path) {
    struct stat facts;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A pipe must not hang us. */
    if (descriptor < 0)
        return failed_to("open it", errno);

    ro_status status = fstat(descriptor, &facts) ? failed_to("read", errno) : check_regular(&facts);
    if (status)
        close(descriptor);
    else
        *source = (ro_source){.is_open = true, .descriptor = descriptor, .size = facts.st_size};
    return status;
}

void ro_source_close(ro_source *source) {
    if (source->is_open)
        close(source->descriptor);
    *source = (ro_source){0};
}

bool ro_source_is_at(const ro_source *source, const char *path) {
    struct stat opened, named;
    return fstat(source->descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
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
    const char *slash = strrchr(path, '/');
    int folder_bytes = slash ? (int)(slash - path) + 1 : 0;
    char name[RO_PATH_BYTES];

    *draft = (ro_draft){.descriptor = -1, .folder = -1, .syncs = syncs};
    RO_TRY(ro_path(name, "%.*s.", folder_bytes, path));

    draft->folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (draft->folder < 0)
        return failed_to("open its folder", errno);

    for (;;) {
        RO_TRY(ro_path(name, "%.*s.rawops-%d-%u.tmp", folder_bytes, path, (int)getpid(), serial++));

        if (!existing)
            draft->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (existing ? link(existing, name) == 0 : draft->descriptor >= 0)
            return ro_path(draft->path, "%s", name);
        if (errno != EEXIST)
            return failed_to("make a file in its folder", errno);
    }
}

ro_status ro_draft_open(ro_draft *draft, const char *path, bool syncs) {
    struct stat old;
    RO_TRY(start(draft, path, syncs, NULL));

    if (stat(path, &old) != 0)
        return RO_OK;

    /* A private file stays private, on file systems that have permissions. */
    (void)fchmod(draft->descriptor, old.st_mode & 0777);
    return check_regular(&old);
}

ro_status ro_draft_link(ro_draft *draft, const char *path, bool syncs, const char *existing) {
    return start(draft, path, syncs, existing);
}

ro_status ro_draft_write(const ro_draft *draft, int64_t offset, ro_bytes bytes, uint32_t *crc) {
    transfer job = {draft->descriptor, .writes = true, .data = (uint8_t *)bytes.data,
                    .offset = offset, .size = bytes.size};

#ifdef __linux__
    /* This spares finding room for each page. If the disk is full, the writes will say so. */
    if (bytes.size >= WRITE_BYTES)
        (void)fallocate(draft->descriptor, 0, offset, bytes.size);
#endif
    return move(&job, crc, 1); /* Writes to one file take turns anyway. */
}

static ro_status sync_to_disk(const ro_draft *draft, int descriptor) {
    while (draft->syncs && fsync(descriptor) != 0) {
        if (errno == EINVAL || errno == ENOTSUP) /* The file system has no such thing. */
            break;
        if (errno != EINTR)
            return failed_to("sync", errno);
    }
    return RO_OK;
}

ro_status ro_draft_finish(ro_draft *draft) {
    int descriptor = draft->descriptor;
    if (descriptor < 0)
        return RO_OK;
    RO_TRY(sync_to_disk(draft, descriptor));

    draft->descriptor = -1;
    return close(descriptor) == 0 || errno == EINTR ? RO_OK : failed_to("write", errno);
}

/* Another program may hold the lock for ever, so the wait is limited to about ten seconds. */
void ro_draft_lock_folder(ro_draft *draft) {
    for (int32_t tries = 0; tries < 10000; tries++) {
        draft->is_locked = flock(draft->folder, LOCK_EX | LOCK_NB) == 0;
        if (draft->is_locked || errno != EWOULDBLOCK)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

ro_status ro_draft_commit(ro_draft *draft, const char *path) {
    RO_TRY(ro_draft_finish(draft));
    if (rename(draft->path, path) != 0)
        return failed_to("rename the new file", errno);

    draft->path[0] = '\0';
    return sync_to_disk(draft, draft->folder);
}

void ro_draft_close(ro_draft *draft) {
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (draft->path[0])
        unlink(draft->path);

    if (draft->is_locked) /* Closing would leave the lock with any child of fork. */
        flock(draft->folder, LOCK_UN);
    if (draft->folder >= 0)
        close(draft->folder);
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
