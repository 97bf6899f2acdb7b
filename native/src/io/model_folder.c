/* Finding the SavedModel that a path means, or saying what is there instead. */
#include "io/model_folder.h"

#include "core/memory.h"
#include "io/foreign.h"

static ro_status join(char *path, const char *folder, const char *name) {
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return ro_path(path, "%s%s%s", folder, has_slash ? "" : "/", name);
}

bool ro_holds_model(const char *folder, char *file) {
    return (!join(file, folder, RO_MODEL_FILE) && ro_is_file(file)) ||
           (!join(file, folder, RO_MODEL_TEXT_FILE) && ro_is_file(file));
}

/* Compares two runs of digits as numbers. */
static bool is_later(const char *version, const char *other) {
    version += strspn(version, "0");
    other += strspn(other, "0");
    return strlen(version) == strlen(other) ? strcmp(version, other) > 0
                                            : strlen(version) > strlen(other);
}

static bool entry_holds_model(const char *folder, const char *name, char *file) {
    char path[RO_PATH_BYTES];
    return !join(path, folder, name) && ro_holds_model(path, file);
}

static bool find_latest_version(const char *folder, const ro_writer *names, char *file) {
    const char *latest = NULL;

    for (const char *name = NULL; (name = ro_next_name(names, name));) {
        if (!name[strspn(name, "0123456789")] && (!latest || is_later(name, latest)) &&
            entry_holds_model(folder, name, file))
            latest = name;
    }
    return latest && entry_holds_model(folder, latest, file);
}

/* Records what a file is, if it is of some other known kind. */
static bool is_foreign(const char *path) {
    ro_source file;
    if (ro_source_open(&file, path))
        return false;

    ro_error_set(RO_NOT_FOUND, "");
    ro_explain_foreign(&file, RO_SAVED_MODEL_FILE);
    ro_source_close(&file);
    return *ro_error_message();
}

static ro_status refuse_folder(const char *folder, const ro_writer *names) {
    enum { MOST_LOOKED_AT = 100 };
    char path[RO_PATH_BYTES];
    int32_t count = 0;

    for (const char *name = NULL; (name = ro_next_name(names, name)) && count++ < MOST_LOOKED_AT;) {
        if (entry_holds_model(folder, name, path))
            return ro_fail(RO_NOT_FOUND, "it has no " RO_MODEL_FILE ", but its folder '%s' has",
                           name);
        if (!join(path, folder, name) && is_foreign(path))
            return ro_error_prepend("it has no " RO_MODEL_FILE ". As for its '%s', ", name);
    }
    return ro_fail(RO_NOT_FOUND, "it has no " RO_MODEL_FILE ", and no numbered version with one");
}

static ro_status find(const char *path, char *file) {
    ro_file_info info;
    ro_os_error error = ro_path_info(path, &info);

    if (error && !ro_path(file, "%s.index", path) && is_foreign(file))
        return ro_failure();
    RO_TRY(ro_tried_to("open it", error));
    if (!info.is_folder)
        return ro_path(file, "%s", path);
    if (ro_holds_model(path, file))
        return RO_OK;

    ro_writer names = {0};
    ro_status status = ro_list_folder(path, &names);
    if (!status && !find_latest_version(path, &names, file))
        status = refuse_folder(path, &names);
    ro_free(names.data);
    return status;
}

ro_status ro_find_model_file(const char *path, char *file) {
    if (!path)
        return ro_invalid("the path is NULL");
    return find(path, file) ? ro_error_prepend("cannot load '%s': ", path) : RO_OK;
}

ro_tensor *ro_model_find(const char *path) {
    char file[RO_PATH_BYTES];
    return ro_find_model_file(path, file) ? NULL
                                          : ro_tensor_from_string(file, (int64_t)strlen(file));
}
