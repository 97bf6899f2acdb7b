/* Files: reading within their size, and replacing them so that a crash loses nothing. */
#ifndef RO_IO_FILE_H
#define RO_IO_FILE_H

#include "core/bytes.h"
#include "os/files.h"

/* Formats a path into a buffer of RO_PATH_BYTES. */
ro_status ro_path(char *path, const char *format, ...) RO_PRINTF(2);

/* How many bytes of a path are its folder, with the slash. */
int ro_folder_length(const char *path);

/* These follow links. */
bool ro_is_file(const char *path);
bool ro_is_folder(const char *path);

/* ---- Reading -------------------------------------------------------------------------------- */

/* An open file, or bytes that stand in for one. A zeroed source is closed. */
typedef struct ro_source {
    bool is_open;
    int descriptor;
    const uint8_t *memory;
    int64_t size;
} ro_source;

ro_status ro_source_open(ro_source *source, const char *path);
void ro_source_close(ro_source *source);

static inline ro_source ro_source_of(ro_bytes bytes) {
    return (ro_source){.memory = bytes.data, .size = bytes.size};
}

/* Whether `path` still names the open file. */
bool ro_source_is_at(const ro_source *source, const char *path);

/* Fails unless the source has these bytes. */
ro_status ro_source_check(const ro_source *source, uint64_t offset, uint64_t size);

/* Reads bytes, and gives their checksum if `crc` is not NULL. */
ro_status ro_source_read(const ro_source *source, int64_t offset, void *data, int64_t size,
                         uint32_t *crc, int32_t threads);

/* Reads bytes into a new block, for ro_free. */
ro_status ro_source_load(const ro_source *source, uint64_t offset, uint64_t size, uint8_t **data);

/* ---- Replacing ------------------------------------------------------------------------------ */

/* A file under a temporary name, in the folder where it will take effect. */
typedef struct ro_draft {
    int descriptor, folder;
    bool syncs, is_locked;
    char path[RO_PATH_BYTES]; /* Empty once it is committed. */
} ro_draft;

/* Starts a file that will replace `path`. Close it afterwards, even if this fails. */
ro_status ro_draft_open(ro_draft *draft, const char *path, bool syncs);

/* The same, but the draft is a second name for `existing`. Not every file system can do this. */
ro_status ro_draft_link(ro_draft *draft, const char *path, bool syncs, const char *existing);

/* Writes bytes, and gives their checksum if `crc` is not NULL. */
ro_status ro_draft_write(const ro_draft *draft, int64_t offset, ro_bytes bytes, uint32_t *crc);

/* Puts what was written on the disk. Committing does so too. */
ro_status ro_draft_finish(ro_draft *draft);

/* Until this draft is closed, others who lock the same folder wait. */
void ro_draft_lock_folder(ro_draft *draft);

/* Renames the draft to `path`, and syncs the folder. */
ro_status ro_draft_commit(ro_draft *draft, const char *path);

/* Removes the draft, unless it was committed. */
void ro_draft_close(ro_draft *draft);

/* All of these steps, for a small file. */
ro_status ro_replace(const char *path, ro_bytes bytes, bool syncs);

#endif
