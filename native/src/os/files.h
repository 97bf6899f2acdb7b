/* Files and folders. A function that can fail gives an error number, which is 0 for success. */
#ifndef RO_OS_FILES_H
#define RO_OS_FILES_H

#include <stdbool.h>

#include "rawops.h"

enum { RO_PATH_BYTES = 4096 };

typedef int ro_os_error;

/* These stand among the system's numbers, for a file that ends too soon and a missing feature. */
enum { RO_FILE_ENDED = -1, RO_UNSUPPORTED = -2 };

ro_status ro_os_error_code(ro_os_error error);
const char *ro_os_error_text(ro_os_error error);

typedef struct ro_file_info {
    bool is_regular, is_folder;
    int64_t size;
    uint32_t permissions;
    uint64_t device, inode; /* Together they tell one file from another. */
} ro_file_info;

static inline bool ro_is_same_file(const ro_file_info *a, const ro_file_info *b) {
    return a->device == b->device && a->inode == b->inode;
}

/* ---- By path -------------------------------------------------------------------------------- */

/* Paths are UTF-8. Any of these bytes ends the name of a folder. */
#ifdef _WIN32
#define RO_SEPARATORS "/\\"
#else
#define RO_SEPARATORS "/"
#endif

/* How many bytes of a path name a drive or a network share. */
int ro_root_length(const char *path);

ro_os_error ro_path_info(const char *path, ro_file_info *info);

/* The same, but for a link itself. */
ro_os_error ro_path_own_info(const char *path, ro_file_info *info);

/* The absolute path with no links and only forward slashes, in a buffer of RO_PATH_BYTES. */
ro_os_error ro_path_resolve(const char *path, char *resolved);

ro_os_error ro_path_make_folder(const char *path);
ro_os_error ro_path_remove_empty_folder(const char *path);
ro_os_error ro_path_link(const char *existing, const char *path);
ro_os_error ro_path_symlink(const char *target, const char *path);
ro_os_error ro_path_rename(const char *path, const char *new_path);
ro_os_error ro_path_remove(const char *path);

/* Visits each entry but "." and "..", until `visit` gives false. */
ro_os_error ro_path_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user);

/* ---- By descriptor -------------------------------------------------------------------------- */

typedef enum ro_open_mode {
    RO_OPEN_READ,   /* It does not wait, even for a pipe. */
    RO_OPEN_FOLDER, /* For syncing and locking. */
    RO_OPEN_UPDATE, /* For reading and writing. */
    RO_OPEN_NEW     /* The same, but the path must not exist. */
} ro_open_mode;

/* A failure leaves the descriptor at -1. */
ro_os_error ro_file_open(const char *path, ro_open_mode mode, int *descriptor);
ro_os_error ro_file_close(int descriptor);

ro_os_error ro_file_get_info(int descriptor, ro_file_info *info);
ro_os_error ro_file_set_permissions(int descriptor, uint32_t permissions);

/* These move all of the bytes, or fail. */
ro_os_error ro_file_read(int descriptor, int64_t offset, void *data, int64_t size);
ro_os_error ro_file_write(int descriptor, int64_t offset, const void *data, int64_t size);

/* Finds room for bytes at once, where the system can. If the disk is full, writing will say so. */
void ro_file_reserve(int descriptor, int64_t offset, int64_t size);

/* Puts a file or a folder on the disk, unless its file system has no such thing. */
ro_os_error ro_file_sync(int descriptor);

/* An advisory lock. It is false if the wait ran out, or if the file system has no locks. */
bool ro_file_lock(int descriptor, int32_t most_milliseconds);
bool ro_file_lock_shared(int descriptor, int32_t most_milliseconds);
void ro_file_unlock(int descriptor);

#endif
