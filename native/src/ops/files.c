#include "ops/files.h"

#include "io/file.h"

static ro_status read_whole(ro_tensor *contents, const char *path) {
    ro_source file;
    RO_TRY(ro_source_open(&file, path));

    char *room = ro_make_text(contents, 0, file.size);
    ro_status status = room ? ro_source_read(&file, 0, room, file.size, NULL, 1) : ro_failure();
    ro_source_close(&file);
    return status;
}

ro_status ro_read_file(ro_tensor *contents, ro_bytes name) {
    const char *path = (const char *)name.data;

    if (memchr(path, 0, name.size))
        return ro_invalid("filename must not hold a NUL, but one follows '%s'", path);
    return read_whole(contents, path) ? ro_error_prepend("cannot read '%s': ", path) : RO_OK;
}
