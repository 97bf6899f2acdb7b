#include "ops/files.h"

#include "os/files.h"

static ro_status refuse_file(const char *path, ro_os_error error) {
    return ro_fail(ro_os_error_code(error), "cannot read '%s': %s", path, ro_os_error_text(error));
}

static ro_status read_open_file(ro_tensor *contents, const char *path, int descriptor) {
    ro_file_info info;
    ro_os_error error = ro_file_get_info(descriptor, &info);

    if (error)
        return refuse_file(path, error);
    if (!info.is_regular)
        return ro_fail(RO_FAILED_PRECONDITION, "cannot read '%s': it is %s", path,
                       info.is_folder ? "a folder" : "not a regular file");

    char *room = ro_make_text(contents, 0, info.size);
    if (!room)
        return ro_failure();

    error = ro_file_read(descriptor, 0, room, info.size);
    return error ? refuse_file(path, error) : RO_OK;
}

ro_status ro_read_file(ro_tensor *contents, ro_bytes name) {
    const char *path = (const char *)name.data;
    int descriptor;

    if (memchr(path, 0, name.size))
        return ro_invalid("filename must not hold a NUL, but one follows '%s'", path);

    ro_os_error error = ro_file_open(path, RO_OPEN_READ, &descriptor);
    if (error)
        return refuse_file(path, error);

    ro_status status = read_open_file(contents, path, descriptor);
    ro_file_close(descriptor);
    return status;
}
