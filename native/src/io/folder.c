#include "io/folder.h"

#include "core/memory.h"
#include "io/fence.h"

/* A new entry lasts only once the folder that holds it is synced. */
static ro_status make_folder(const char *path, bool syncs) {
    char parent[RO_PATH_BYTES];
    int descriptor;
    RO_TRY(ro_may_write(path));

    ro_os_error error = ro_path_make_folder(path);
    if (!ro_is_folder(path)) /* It is no failure that another thread was first. */
        return ro_tried_to("make it", error);

    RO_TRY(ro_path(parent, "%s/..", path));
    if (!syncs || ro_file_open(parent, RO_OPEN_FOLDER, &descriptor)) /* It may be write-only. */
        return RO_OK;

    error = ro_file_sync(descriptor);
    ro_file_close(descriptor);
    return ro_tried_to("sync", error);
}

ro_status ro_make_folders(const char *path, int32_t syncs) {
    char start[RO_PATH_BYTES];
    if (!path)
        return ro_invalid("the path is NULL");
    if (ro_is_folder(path))
        return RO_OK;

    for (size_t length = ro_root_length(path); path[length];) {
        length += 1 + strcspn(path + length + 1, RO_SEPARATORS);
        RO_TRY(ro_path(start, "%.*s", (int)length, path));
        if (!ro_is_folder(start) && make_folder(start, syncs))
            return ro_error_prepend("the folder '%s': ", start);
    }
    return RO_OK;
}

ro_status ro_make_folders_for(const char *path) {
    char folder[RO_PATH_BYTES];

    RO_TRY(ro_path(folder, "%.*s", ro_folder_length(path), path));
    return ro_make_folders(folder, true);
}

const char *ro_next_name(const ro_writer *names, const char *name) {
    const char *first = (const char *)names->data;
    int64_t offset = name ? name - first + (int64_t)strlen(name) + 1 : 0;

    return offset < names->size ? first + offset : NULL;
}

static bool put_name(void *user, const char *name) {
    ro_writer *names = user;

    ro_put(names, name, (int64_t)strlen(name) + 1);
    return names->status == RO_OK;
}

ro_status ro_list_folder(const char *folder, ro_writer *names) {
    if (ro_tried_to("list it", ro_path_list(folder, put_name, names)))
        return ro_error_prepend("the folder '%s': ", folder);
    return names->status;
}

/* ---- Trees ---------------------------------------------------------------------------------- */

/* One buffer holds the path of each entry in turn, so that a level takes little of the stack. */
typedef struct walk {
    char path[RO_PATH_BYTES];
    int32_t depth;
    ro_status (*visit)(struct walk *self);
    size_t root_bytes;
    ro_writer *found;
} walk;

static ro_status visit_entries(walk *self) {
    size_t length = strlen(self->path);
    ro_writer names = {0};
    ro_status status = ++self->depth > RO_MAX_NESTING
                           ? ro_invalid("folders nest at most %d deep", RO_MAX_NESTING)
                           : ro_list_folder(self->path, &names);

    for (const char *name = NULL; !status && (name = ro_next_name(&names, name));) {
        if (length + strlen(name) + 1 >= RO_PATH_BYTES) {
            status = ro_invalid("a path must be shorter than %d bytes", RO_PATH_BYTES);
            break;
        }
        self->path[length] = '/';
        memcpy(self->path + length + 1, name, strlen(name) + 1);
        status = self->visit(self);
    }

    self->depth--;
    self->path[length] = '\0';
    ro_free(names.data);
    return status;
}

static ro_status note_files(walk *self) {
    if (ro_is_folder(self->path))
        return visit_entries(self);
    if (ro_is_file(self->path))
        put_name(self->found, self->path + self->root_bytes);
    return self->found->status;
}

ro_status ro_list_tree(const char *root, const char *path, ro_writer *paths) {
    walk self = {.visit = note_files, .root_bytes = strlen(root) + 1, .found = paths};

    RO_TRY(ro_path(self.path, "%s%s%s", root, *path ? "/" : "", path));
    return note_files(&self);
}

static ro_status note_own_files(walk *self) {
    ro_file_info info;

    RO_TRY(ro_tried_to("list it", ro_path_own_info(self->path, &info)));
    if (info.is_folder)
        return visit_entries(self);
    put_name(self->found, self->path + self->root_bytes);
    return self->found->status;
}

ro_status ro_list_own_tree(const char *root, ro_writer *paths) {
    walk self = {.visit = note_own_files, .root_bytes = strlen(root) + 1, .found = paths};

    RO_TRY(ro_path(self.path, "%s", root));
    return visit_entries(&self);
}

/* Only a real folder refuses to be removed as a file is. */
static ro_status remove_all(walk *self) {
    ro_file_info info;

    if (ro_path_remove(self->path) && !ro_path_own_info(self->path, &info) && info.is_folder) {
        visit_entries(self);
        ro_path_remove_empty_folder(self->path);
    }
    return RO_OK;
}

void ro_remove_tree(const char *path) {
    walk self = {.visit = remove_all};

    if (ro_path(self.path, "%s", path) == RO_OK)
        remove_all(&self);
}

/* ---- Files ---------------------------------------------------------------------------------- */

static ro_status pour(const ro_source *source, const ro_draft *draft) {
    enum { CHUNK_BYTES = 2 << 20 };
    uint8_t *chunk = ro_alloc(ro_min(source->size, CHUNK_BYTES));
    ro_status status = chunk ? RO_OK : ro_failure();

    for (int64_t at = 0; !status && at < source->size; at += CHUNK_BYTES) {
        ro_bytes bytes = {chunk, ro_min(source->size - at, CHUNK_BYTES)};

        status = ro_source_read(source, at, chunk, bytes.size, NULL, 1);
        if (!status)
            status = ro_draft_write(draft, at, bytes, NULL);
    }
    ro_free(chunk);
    return status;
}

static ro_status write_copy(const ro_source *source, const char *to) {
    ro_draft draft;
    RO_TRY(ro_make_folders_for(to));

    ro_status status = ro_draft_open(&draft, to, false);
    if (!status)
        status = pour(source, &draft);
    if (!status)
        status = ro_draft_commit(&draft, to);

    ro_draft_close(&draft);
    return status;
}

ro_status ro_copy_file(const char *from, const char *to) {
    ro_source source;
    if (ro_source_open(&source, from))
        return ro_error_prepend("'%s': ", from);

    ro_status status = write_copy(&source, to);
    ro_source_close(&source);
    return status;
}

ro_status ro_sync_path(const char *path) {
    int descriptor;
    RO_TRY(ro_tried_to("open it", ro_file_open(path, RO_OPEN_READ, &descriptor)));

    ro_os_error error = ro_file_sync(descriptor);
    ro_file_close(descriptor);
    return ro_tried_to("sync", error);
}
