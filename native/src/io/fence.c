#include "io/fence.h"

#include "io/file.h"

static _Thread_local const ro_fence *current;

const ro_fence *ro_swap_fence(const ro_fence *fence) {
    const ro_fence *before = current;

    current = fence;
    return before;
}

/* What follows a folder in a path that is it or is inside it, or NULL. */
static const char *past(const char *folder, const char *path) {
    size_t length = strlen(folder);

    length -= length > 0 && folder[length - 1] == '/'; /* A root ends with its slash. */
    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length;
}

static bool is_in_store(const char *path) {
    const char *name = current->store ? past(current->store, path) : NULL;
    return name && strrchr(name, '/') == name;
}

static ro_status refuse(const char *action, const char *path) {
    return ro_fail(RO_PERMISSION_DENIED, "a model may not %s '%s', which is outside '%s'", action,
                   path, current->folder);
}

ro_status ro_may_read(const char *path) {
    char real[RO_PATH_BYTES];
    if (!current)
        return RO_OK;

    RO_TRY(ro_tried_to("open it", ro_path_resolve(path, real)));
    return past(current->folder, real) || is_in_store(real) ? RO_OK : refuse("read", real);
}

ro_status ro_may_write(const char *path) {
    char parent[RO_PATH_BYTES], real[RO_PATH_BYTES];
    if (!current)
        return RO_OK;
    if (!current->allows_writes)
        return ro_fail(RO_PERMISSION_DENIED, "a model may not write a file while it loads");

    RO_TRY(ro_path(parent, "%.*s.", ro_folder_length(path), path));
    RO_TRY(ro_tried_to("open its folder", ro_path_resolve(parent, real)));
    return past(current->folder, real) ? RO_OK : refuse("write", path);
}
