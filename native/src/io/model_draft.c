/*
 * Replacing the several files of a model at one moment, inside a folder that may hold other things,
 * be a mount point or be somebody's working directory. A hidden folder in there has the new files
 * in `new`, second names for the old ones in `old`, and a link `now`, which first names `old`.
 *
 * 1. Each file of the model is replaced by a link through `now`, so it reads as before.
 * 2. One rename makes `now` name `new`. That is the moment.
 * 3. Each link is replaced by the new file itself.
 *
 * So whenever the process dies, any reader finds one whole model. With no old model, the third step
 * is enough, as saved_model.pb comes last.
 *
 * Without links, as on Windows, the moment is when `new` is renamed to `due`. If the third step is
 * then cut short, our next load or save finishes it. Until then other readers find a mixture.
 */
#include <stdatomic.h>

#include "core/memory.h"
#include "core/object.h"
#include "io/model_folder.h"
#include "os/process.h"

#define HIDDEN ".rawops-model-"

enum { MOST_WAIT_MILLISECONDS = 10000 };

struct ro_model_draft {
    ro_object object;
    int folder_lock; /* Drafts of one folder take turns to begin and to commit. */
    int own_lock;    /* It tells a draft from one whose process has died. */
    bool made_folder;
    bool is_needed; /* The model has files in the hidden folder, which must therefore stay. */
    bool is_over;
    ro_writer files; /* The paths in `new`, with the model's main file last. */
    char folder[RO_PATH_BYTES], hidden[RO_PATH_BYTES], fresh[RO_PATH_BYTES];
};

/* ---- Beginning and ending ------------------------------------------------------------------- */

static void destroy_draft(void *object) {
    ro_model_draft *draft = object;
    char message[RO_PATH_BYTES];
    ro_status code = ro_error_code();

    ro_path(message, "%s", ro_error_message());
    if (draft->own_lock >= 0) /* Windows may keep a folder for as long as it is open. */
        ro_file_close(draft->own_lock);
    if (*draft->hidden && !draft->is_needed)
        ro_remove_tree(draft->hidden);
    if (draft->made_folder)
        ro_path_remove_empty_folder(draft->folder);
    ro_error_set(code, message);

    if (draft->folder_lock >= 0)
        ro_file_close(draft->folder_lock);
    ro_free(draft->files.data);
    ro_free(draft);
}

static const ro_class draft_class = {.name = "a model draft", .destroy = destroy_draft};

static ro_status make_hidden_folder(ro_model_draft *draft) {
    static atomic_uint serial;
    char path[RO_PATH_BYTES];
    ro_os_error error;

    do {
        RO_TRY(
            ro_path(path, "%s/" HIDDEN "%" PRId64 "-%u", draft->folder, ro_process_id(), serial++));
    } while (ro_os_error_code(error = ro_path_make_folder(path)) == RO_ALREADY_EXISTS);
    RO_TRY(ro_tried_to("make a folder in it", error));
    RO_TRY(ro_path(draft->hidden, "%s", path));

    RO_TRY(ro_tried_to("open it", ro_file_open(path, RO_OPEN_FOLDER, &draft->own_lock)));
    ro_file_lock(draft->own_lock, 0);
    RO_TRY(ro_path(draft->fresh, "%s/new", path));
    return ro_make_folders(draft->fresh, true);
}

static ro_status in_turn(ro_model_draft *draft, ro_status (*step)(ro_model_draft *draft)) {
    ro_file_lock(draft->folder_lock, MOST_WAIT_MILLISECONDS);
    ro_status status = step(draft);
    ro_file_unlock(draft->folder_lock);
    return status;
}

static ro_status begin(ro_model_draft *draft, const char *path) {
    bool is_new = !ro_is_folder(path);

    RO_TRY(ro_make_folders(path, true));
    RO_TRY(ro_tried_to("open it", ro_path_resolve(path, draft->folder)));
    draft->made_folder = is_new;

    RO_TRY(ro_tried_to("open it", ro_file_open(path, RO_OPEN_FOLDER, &draft->folder_lock)));
    return in_turn(draft, make_hidden_folder);
}

ro_model_draft *ro_model_draft_new(const char *path) {
    if (!path || !*path) {
        ro_error_format(RO_INVALID_ARGUMENT, "cannot save: the path is empty");
        return NULL;
    }

    ro_model_draft *draft = ro_object_new(&draft_class, sizeof *draft);
    if (!draft)
        return NULL;

    draft->folder_lock = draft->own_lock = -1;
    if (begin(draft, path) == RO_OK)
        return draft;

    ro_error_prepend("cannot save '%s': ", path);
    ro_unref(draft);
    return NULL;
}

const char *ro_model_draft_path(const ro_model_draft *draft) {
    return ro_expect(draft, &draft_class, "draft") ? NULL : draft->fresh;
}

/* ---- The three steps ------------------------------------------------------------------------ */

typedef ro_status (*file_step)(const ro_model_draft *draft, const char *file);

static ro_status for_each_file(const ro_model_draft *draft, file_step step) {
    for (const char *file = NULL; (file = ro_next_name(&draft->files, file));)
        RO_TRY(step(draft, file));
    return RO_OK;
}

static ro_status sync_folder_of(const char *path) {
    char folder[RO_PATH_BYTES];

    RO_TRY(ro_path(folder, "%.*s", ro_folder_length(path), path));
    return ro_sync_path(folder);
}

static ro_status rename_and_sync(const char *from, const char *to) {
    RO_TRY(ro_tried_to("rename a new file", ro_path_rename(from, to)));
    return sync_folder_of(to);
}

static ro_status put_link(const ro_model_draft *draft, const char *path, const char *target) {
    char link[RO_PATH_BYTES];

    RO_TRY(ro_path(link, "%s/link", draft->hidden));
    RO_TRY(ro_tried_to("make a link", ro_path_symlink(target, link)));
    return rename_and_sync(link, path);
}

static ro_status point_now_at(const ro_model_draft *draft, const char *target) {
    char now[RO_PATH_BYTES];

    RO_TRY(ro_path(now, "%s/now", draft->hidden));
    return put_link(draft, now, target);
}

static ro_status prepare(const ro_model_draft *draft, const char *file) {
    char path[RO_PATH_BYTES];

    RO_TRY(ro_path(path, "%s/%s", draft->fresh, file));
    RO_TRY(ro_sync_path(path));
    RO_TRY(sync_folder_of(path));

    RO_TRY(ro_path(path, "%s/%s", draft->folder, file));
    if (ro_is_folder(path))
        return ro_fail(RO_FAILED_PRECONDITION, "'%s' should be a file, but it is a folder", file);
    return ro_make_folders_for(path);
}

/* Whether the folder of a file, below a resolved root, is reached through no link. */
static bool has_plain_folder(const char *root, const char *file) {
    char path[RO_PATH_BYTES], real[RO_PATH_BYTES];

    return !ro_path(path, "%s/%.*s.", root, ro_folder_length(file), file) &&
           !ro_path_resolve(path, real) && strncmp(path, real, strlen(real)) == 0 &&
           strlen(real) == strlen(path) - strlen("/.");
}

static ro_status check_stays_inside(const ro_model_draft *draft, const char *file) {
    if (has_plain_folder(draft->fresh, file) && has_plain_folder(draft->folder, file))
        return RO_OK;
    return ro_fail(RO_PERMISSION_DENIED, "'%s' is behind a link", file);
}

/* RO_UNIMPLEMENTED says that links cannot serve here. */
static ro_status keep_old(const ro_model_draft *draft, const char *file) {
    char path[RO_PATH_BYTES], real[RO_PATH_BYTES];

    RO_TRY(ro_path(path, "%s/%s", draft->folder, file));
    if (ro_path_resolve(path, real))
        return RO_OK;

    RO_TRY(ro_path(path, "%s/old/%s", draft->hidden, file));
    RO_TRY(ro_make_folders_for(path));
    return ro_path_link(real, path) ? RO_UNIMPLEMENTED : sync_folder_of(path);
}

static ro_status lead_through_now(const ro_model_draft *draft, const char *file) {
    char path[RO_PATH_BYTES], target[RO_PATH_BYTES];

    RO_TRY(ro_path(target, "%s/now/%s", strrchr(draft->hidden, '/') + 1, file));
    for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
        RO_TRY(ro_path(path, "../%s", target));
        RO_TRY(ro_path(target, "%s", path));
    }

    RO_TRY(ro_path(path, "%s/%s", draft->folder, file));
    return put_link(draft, path, target);
}

static ro_status settle(const ro_model_draft *draft, const char *file) {
    char from[RO_PATH_BYTES], to[RO_PATH_BYTES];

    RO_TRY(ro_path(from, "%s/%s", draft->fresh, file));
    RO_TRY(ro_path(to, "%s/%s", draft->folder, file));
    return rename_and_sync(from, to);
}

static ro_status switch_without_links(ro_model_draft *draft) {
    char due[RO_PATH_BYTES];

    RO_TRY(ro_path(due, "%s/due", draft->hidden));
    RO_TRY(ro_tried_to("rename the new files", ro_path_rename(draft->fresh, due)));
    draft->is_needed = true;
    RO_TRY(ro_path(draft->fresh, "%s", due));
    return sync_folder_of(due);
}

static ro_status switch_models(ro_model_draft *draft) {
    if (for_each_file(draft, check_stays_inside))
        return RO_OK; /* Neither way can follow a folder that is a link. */

    ro_status status = for_each_file(draft, keep_old);
    if (status == RO_UNIMPLEMENTED || (!status && point_now_at(draft, "old")))
        return switch_without_links(draft);
    RO_TRY(status);

    draft->is_needed = true;
    RO_TRY(for_each_file(draft, lead_through_now));
    return point_now_at(draft, "new");
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* ---- A save that was cut short without links ------------------------------------------------ */

static bool is_not_due(void *user, const char *name) {
    ro_model_draft *draft = user;

    draft->is_needed =
        starts_with(name, HIDDEN) && !ro_path(draft->hidden, "%s/%s", draft->folder, name) &&
        !ro_path(draft->fresh, "%s/due", draft->hidden) && ro_is_folder(draft->fresh);
    return !draft->is_needed;
}

static bool find_due_save(const char *folder, ro_model_draft *draft) {
    *draft = (ro_model_draft){0};
    return !ro_path(draft->folder, "%s", folder) && !ro_path_list(folder, is_not_due, draft) &&
           draft->is_needed;
}

/* The caller has the folder's lock. A model may come from anybody, so no link is followed. */
static ro_status finish_due_save(const char *folder) {
    ro_model_draft draft;
    if (!find_due_save(folder, &draft))
        return RO_OK;

    ro_status status = ro_list_own_tree(draft.fresh, &draft.files);
    if (!status)
        status = for_each_file(&draft, check_stays_inside);
    if (!status)
        status = for_each_file(&draft, settle);
    ro_free(draft.files.data);
    if (status)
        return ro_error_prepend("a save was cut short, and finishing it failed: ");

    ro_remove_tree(draft.hidden);
    return RO_OK;
}

static bool has_due_save(const char *folder) {
    ro_model_draft draft;
    return find_due_save(folder, &draft);
}

ro_status ro_hold_model_folder(const char *folder, int *hold) {
    if (ro_file_open(folder, RO_OPEN_FOLDER, hold))
        return RO_OK;

    ro_file_lock_shared(*hold, MOST_WAIT_MILLISECONDS);
    if (!has_due_save(folder))
        return RO_OK;

    ro_file_unlock(*hold);
    ro_file_lock(*hold, MOST_WAIT_MILLISECONDS);
    return finish_due_save(folder);
}

void ro_release_model_folder(int hold) {
    if (hold >= 0) {
        ro_file_unlock(hold);
        ro_file_close(hold);
    }
}

/* ---- Tidying -------------------------------------------------------------------------------- */

static void remove_unless_new(const ro_model_draft *draft, const char *folder, const char *name) {
    char path[RO_PATH_BYTES];
    if (ro_path(path, "%s/%s%s", draft->folder, folder, name))
        return;

    for (const char *file = NULL; (file = ro_next_name(&draft->files, file));) {
        if (strcmp(file, path + strlen(draft->folder) + 1) == 0)
            return;
    }
    ro_path_remove(path);
}

static void remove_if_abandoned(const ro_model_draft *draft, const char *name) {
    char path[RO_PATH_BYTES];
    int lock;

    if (ro_path(path, "%s/%s", draft->folder, name) || ro_file_open(path, RO_OPEN_FOLDER, &lock))
        return;
    if (ro_file_lock(lock, 0))
        ro_remove_tree(path);
    ro_file_close(lock);
}

static void tidy(const ro_model_draft *draft) {
    char variables[RO_PATH_BYTES];
    ro_writer names = {0};

    remove_unless_new(draft, "", RO_MODEL_FILE);
    remove_unless_new(draft, "", RO_MODEL_TEXT_FILE);
    remove_unless_new(draft, "", "fingerprint.pb");

    if (!ro_path(variables, "%s/variables", draft->folder))
        ro_list_folder(variables, &names);
    for (const char *name = NULL; (name = ro_next_name(&names, name));) {
        if (starts_with(name, "variables.data-") || strcmp(name, "variables.index") == 0)
            remove_unless_new(draft, "variables/", name);
    }

    names.size = 0;
    ro_list_folder(draft->folder, &names);
    for (const char *name = NULL; (name = ro_next_name(&names, name));) {
        if (starts_with(name, HIDDEN))
            remove_if_abandoned(draft, name);
    }
    ro_free(names.data);
}

/* ---- Committing ----------------------------------------------------------------------------- */

static ro_status list_files(ro_model_draft *draft) {
    char main[RO_PATH_BYTES];
    if (!ro_holds_model(draft->fresh, main))
        return ro_fail(RO_FAILED_PRECONDITION, "the draft has no " RO_MODEL_FILE);

    const char *last = strrchr(main, '/') + 1;
    ro_writer all = {0};
    ro_status status = ro_list_tree(draft->fresh, "", &all);

    for (const char *file = NULL; (file = ro_next_name(&all, file));) {
        if (strcmp(file, last) != 0)
            ro_put(&draft->files, file, (int64_t)strlen(file) + 1);
    }
    ro_put(&draft->files, last, (int64_t)strlen(last) + 1);
    ro_free(all.data);
    return status ? status : draft->files.status;
}

static ro_status replace(ro_model_draft *draft) {
    char old[RO_PATH_BYTES];

    RO_TRY(finish_due_save(draft->folder));
    RO_TRY(ro_holds_model(draft->folder, old) ? switch_models(draft) : RO_OK);
    RO_TRY(for_each_file(draft, settle));

    draft->is_needed = false;
    ro_remove_tree(draft->hidden);
    tidy(draft);
    return RO_OK;
}

ro_status ro_model_draft_commit(ro_model_draft *draft) {
    RO_TRY(ro_expect(draft, &draft_class, "draft"));
    if (draft->is_over)
        return ro_fail(RO_FAILED_PRECONDITION, "a draft can be committed only once");

    draft->is_over = true;
    if (list_files(draft) || for_each_file(draft, prepare) || in_turn(draft, replace))
        return ro_error_prepend("cannot save '%s': ", draft->folder);
    return RO_OK;
}
