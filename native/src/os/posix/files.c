#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"

_Static_assert(RO_PATH_BYTES >= PATH_MAX, "realpath fills up to PATH_MAX bytes");

static ro_os_error error_of(int result) {
    return result < 0 ? errno : 0;
}

static ro_os_error describe(int result, const struct stat *facts, ro_file_info *info) {
    *info = (ro_file_info){0};
    if (result == 0)
        *info = (ro_file_info){
            .is_regular = S_ISREG(facts->st_mode),
            .is_folder = S_ISDIR(facts->st_mode),
            .size = facts->st_size,
            .permissions = facts->st_mode & 0777,
            .device = facts->st_dev,
            .inode = facts->st_ino,
        };
    return error_of(result);
}

/* ---- By path -------------------------------------------------------------------------------- */

int ro_root_length(const char *path) {
    (void)path;
    return 0;
}

ro_os_error ro_path_info(const char *path, ro_file_info *info) {
    struct stat facts;
    return describe(stat(path, &facts), &facts, info);
}

ro_os_error ro_path_own_info(const char *path, ro_file_info *info) {
    struct stat facts;
    return describe(lstat(path, &facts), &facts, info);
}

ro_os_error ro_path_resolve(const char *path, char *resolved) {
    return realpath(path, resolved) ? 0 : errno;
}

ro_os_error ro_path_make_folder(const char *path) {
    return error_of(mkdir(path, 0777));
}

ro_os_error ro_path_remove_empty_folder(const char *path) {
    return error_of(rmdir(path));
}

ro_os_error ro_path_link(const char *existing, const char *path) {
    return error_of(link(existing, path));
}

ro_os_error ro_path_symlink(const char *target, const char *path) {
    return error_of(symlink(target, path));
}

ro_os_error ro_path_rename(const char *path, const char *new_path) {
    return error_of(rename(path, new_path));
}

ro_os_error ro_path_remove(const char *path) {
    return error_of(unlink(path));
}

ro_os_error ro_path_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user) {
    DIR *entries = opendir(folder);
    if (!entries)
        return errno;

    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(entries);
    } while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
                       visit(user, entry->d_name)));

    ro_os_error error = entry ? 0 : errno;
    closedir(entries);
    return error;
}

/* ---- By descriptor -------------------------------------------------------------------------- */

ro_os_error ro_file_open(const char *path, ro_open_mode mode, int *descriptor) {
    static const int flags[] = {
        [RO_OPEN_READ] = O_RDONLY | O_NONBLOCK,
        [RO_OPEN_FOLDER] = O_RDONLY | O_DIRECTORY,
        [RO_OPEN_UPDATE] = O_RDWR | O_NONBLOCK,
        [RO_OPEN_NEW] = O_RDWR | O_CREAT | O_EXCL,
    };

    *descriptor = open(path, flags[mode] | O_CLOEXEC, 0666);
    return error_of(*descriptor);
}

ro_os_error ro_file_close(int descriptor) {
    return close(descriptor) == 0 || errno == EINTR ? 0 : errno;
}

ro_os_error ro_file_get_info(int descriptor, ro_file_info *info) {
    struct stat facts;
    return describe(fstat(descriptor, &facts), &facts, info);
}

ro_os_error ro_file_set_permissions(int descriptor, uint32_t permissions) {
    return error_of(fchmod(descriptor, permissions));
}

static ro_os_error transfer(int descriptor, bool writes, int64_t offset, char *data, int64_t size) {
    for (int64_t at = 0; at < size;) {
        ssize_t moved = writes ? pwrite(descriptor, data + at, size - at, offset + at)
                               : pread(descriptor, data + at, size - at, offset + at);
        if (moved > 0)
            at += moved;
        else if (moved == 0)
            return writes ? ENOSPC : RO_FILE_ENDED;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

ro_os_error ro_file_read(int descriptor, int64_t offset, void *data, int64_t size) {
    return transfer(descriptor, false, offset, data, size);
}

ro_os_error ro_file_write(int descriptor, int64_t offset, const void *data, int64_t size) {
    return transfer(descriptor, true, offset, (char *)data, size);
}

void ro_file_reserve(int descriptor, int64_t offset, int64_t size) {
#ifdef __linux__
    (void)fallocate(descriptor, 0, offset, size);
#else
    (void)descriptor, (void)offset, (void)size;
#endif
}

ro_os_error ro_file_sync(int descriptor) {
#ifdef F_FULLFSYNC /* On macOS, fsync stops at the drive's cache. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return 0;
#endif
    while (fsync(descriptor) != 0) {
        if (errno != EINTR)
            return errno == EINVAL || errno == ENOTSUP ? 0 : errno;
    }
    return 0;
}

static bool lock(int descriptor, int kind, int32_t most_milliseconds) {
    for (int32_t waited = 0; flock(descriptor, kind | LOCK_NB) != 0; waited++) {
        if (errno != EWOULDBLOCK || waited >= most_milliseconds)
            return false;
        ro_sleep(RO_MILLISECOND);
    }
    return true;
}

bool ro_file_lock(int descriptor, int32_t most_milliseconds) {
    return lock(descriptor, LOCK_EX, most_milliseconds);
}

bool ro_file_lock_shared(int descriptor, int32_t most_milliseconds) {
    return lock(descriptor, LOCK_SH, most_milliseconds);
}

void ro_file_unlock(int descriptor) {
    flock(descriptor, LOCK_UN);
}
