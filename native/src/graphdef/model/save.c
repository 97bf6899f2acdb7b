/* Saving a model again. Its graph and its assets are as they were, and its own saver runs. */
#include "core/memory.h"
#include "graphdef/model/model.h"
#include "state/context.h"

static ro_status copy_from_folder(const ro_model *model, const char *file, const char *draft) {
    char from[RO_PATH_BYTES], to[RO_PATH_BYTES];

    RO_TRY(ro_path(from, "%s/%s", model->fence.folder, file));
    RO_TRY(ro_path(to, "%s/%s", draft, file));
    RO_TRY(ro_model_may_read(model, from));
    return ro_copy_file(from, to);
}

static ro_status copy_companions(const ro_model *model, const char *draft) {
    static const char *const companions[] = {RO_MODEL_ASSETS, "assets.extra", "keras_metadata.pb"};
    ro_writer files = {0};
    ro_status status = RO_OK;

    for (int32_t i = 0; i < model->num_assets; i++) {
        const char *path = ro_tensor_string(model->assets[i].path, 0, NULL);
        if (!ro_is_file(path) && !ro_is_folder(path))
            return ro_fail(RO_NOT_FOUND, "its asset '%s' is gone", path);
    }

    for (int32_t i = 0; !status && i < RO_COUNT(companions); i++)
        status = ro_list_tree(model->fence.folder, companions[i], &files);
    for (const char *file = NULL; !status && (file = ro_next_name(&files, file));)
        status = copy_from_folder(model, file, draft);
    ro_free(files.data);
    return status;
}

/* The saver reads one variable after another, so it runs in a session that has a snapshot. */
static ro_status save_variables(const ro_model *model, const char *draft) {
    char prefix[RO_PATH_BYTES];
    ro_bytes name = ro_saver_name(model, SAVER_SAVE);
    if (name.size == 0)
        return RO_OK;

    RO_TRY(ro_path(prefix, "%s/" RO_MODEL_VARIABLES, draft));
    RO_TRY(ro_make_folders_for(prefix));

    ro_node *op = ro_model_node_at(model, name);
    ro_session *session = op ? ro_session_new(ro_session_graph(model->session)) : NULL;
    if (!session)
        return ro_failure();

    ro_context *own = ro_session_context(model->session), *copy = ro_session_context(session);
    ro_fence fence = {.folder = draft, .allows_writes = true};
    ro_context_set_threads(copy, ro_threads_of(own));

    ro_status status = ro_context_copy(own, copy);
    if (!status)
        status = ro_model_run(model, session, &fence, op, prefix);
    ro_unref(session);
    return status;
}

static ro_status fill(const ro_model *model, const char *draft) {
    char file[RO_PATH_BYTES];

    RO_TRY(save_variables(model, draft));
    RO_TRY(copy_companions(model, draft));
    RO_TRY(ro_path(file, "%s/" RO_MODEL_FILE, draft));
    return ro_replace(file, model->file, false);
}

ro_status ro_model_save(const ro_model *model, const char *path) {
    RO_TRY(ro_expect_started(model));

    ro_model_draft *draft = ro_model_draft_new(path);
    if (!draft)
        return ro_failure();

    ro_status status = fill(model, ro_model_draft_path(draft))
                           ? ro_error_prepend("cannot save '%s': ", path)
                           : ro_model_draft_commit(draft);
    ro_unref(draft);
    return status;
}
