/* Starting a model: importing its graph, restoring its variables and running its init op. */
#include "core/memory.h"
#include "graphdef/model/model.h"
#include "run/program.h"

/* ---- Names ---------------------------------------------------------------------------------- */

static ro_node *node_of(const ro_model *model, ro_bytes name, ro_reference *reference) {
    if (ro_parse_reference(name, reference))
        return NULL;

    int32_t index = ro_node_defs_find(&model->def->nodes, reference->node);
    if (index < 0)
        ro_error_format(RO_NOT_FOUND, "the graph has no '%.*s'", RO_BYTES_ARGS(name));
    else if (!model->nodes[index])
        ro_error_format(RO_INVALID_ARGUMENT, "'%.*s' is inside a loop", RO_BYTES_ARGS(name));
    return index < 0 ? NULL : model->nodes[index];
}

ro_node *ro_model_node_at(const ro_model *model, ro_bytes name) {
    return node_of(model, name, &(ro_reference){0});
}

ro_tensor *ro_model_tensor_at(const ro_model *model, ro_bytes name) {
    ro_reference reference;
    const ro_node *node = node_of(model, name, &reference);
    ro_tensor *tensor = node ? ro_node_output(node, reference.index) : NULL;

    if (node && !tensor)
        ro_error_format(RO_NOT_FOUND, "the graph has no tensor '%.*s'", RO_BYTES_ARGS(name));
    return tensor;
}

ro_message ro_model_collection(const ro_model *model, const char *name, int32_t kind) {
    ro_message meta_graph = model->meta_graph;

    for (ro_field key, value; ro_next_entry(&meta_graph, META_COLLECTION, &key, &value);) {
        if (ro_bytes_equal(key.body.bytes, name))
            return ro_field_of(value.body, kind).body;
    }
    return (ro_message){.bytes = ro_bytes_of("")};
}

/* ---- Running the model's own ops ------------------------------------------------------------ */

typedef struct feeding {
    ro_tensors feeds, values;
    ro_table fed;
    ro_tensor *file_name;
    ro_plan *plan;
} feeding;

static ro_status add_feed(feeding *self, ro_tensor *feed, ro_tensor *value) {
    const int32_t *id = &ro_edge_of(feed)->id;
    if (ro_table_get(&self->fed, id, sizeof *id))
        return RO_OK;

    RO_TRY(ro_table_put(&self->fed, id, sizeof *id, feed));
    RO_TRY(ro_tensors_push(&self->feeds, feed));
    return ro_tensors_push(&self->values, value);
}

static ro_status prepare(feeding *self, const ro_model *model, ro_session *session,
                         const ro_nodes *targets, const char *file_name) {
    if (file_name) {
        ro_tensor *feed = ro_model_tensor_at(model, ro_saver_name(model, SAVER_FILE_NAME));

        self->file_name = ro_tensor_from_string(file_name, (int64_t)strlen(file_name));
        RO_TRY(feed && self->file_name ? add_feed(self, feed, self->file_name) : ro_failure());
    }

    /* Whoever pruned the graph may have left an asset without its tensor. */
    for (const ro_asset *asset = model->assets; asset < model->assets + model->num_assets;
         asset++) {
        ro_tensor *feed = ro_model_tensor_at(model, asset->tensor_name);
        RO_TRY(feed ? add_feed(self, feed, asset->path) : RO_OK);
    }

    self->plan = ro_session_plan(session, self->feeds.items, self->feeds.count, NULL, 0,
                                 targets->items, targets->count);
    return self->plan ? RO_OK : ro_failure();
}

/* `lacks_ops` tells whether the run failed for that reason, before it began. */
static ro_status run_fenced(const ro_model *model, ro_session *session, const ro_fence *fence,
                            const ro_nodes *targets, const char *file_name, bool *lacks_ops) {
    feeding self = {0};
    ro_status status = prepare(&self, model, session, targets, file_name);

    *lacks_ops = !status && ro_plan_program(self.plan)->cannot_run;
    if (!status) {
        const ro_fence *outer = ro_swap_fence(fence);
        status = ro_plan_run(self.plan, self.values.items, NULL);
        ro_swap_fence(outer);
    }

    ro_unref(self.plan);
    ro_unref(self.file_name);
    ro_table_clear(&self.fed);
    ro_free(self.feeds.items);
    ro_free(self.values.items);
    return status;
}

ro_status ro_model_run(const ro_model *model, ro_session *session, const ro_fence *fence,
                       ro_node *target, const char *file_name) {
    return run_fenced(model, session, fence, &(ro_nodes){&target, 1, 1}, file_name, &(bool){0});
}

/* ---- Restoring ------------------------------------------------------------------------------ */

static ro_status assign_keys(const ro_model *model, const ro_checkpoint *checkpoint) {
    for (int32_t i = 0; i < model->keys.count; i++) {
        const ro_holder *key = &model->keys.items[i];
        ro_tensor *handle = ro_model_evaluate(model, key->handle);
        ro_status status = handle ? ro_checkpoint_restore(ro_session_context(model->session),
                                                          checkpoint, &key->name, &handle, 1, false)
                                  : ro_failure();
        ro_unref(handle);
        RO_TRY(status);
    }
    return RO_OK;
}

/* What else such a saver would restore, such as an iterator, only ops that we lack could use. */
static ro_status restore_without_saver(const ro_model *model, const char *prefix) {
    for (int32_t i = 0; i < model->keys.count; i++) {
        if (!model->keys.items[i].is_whole)
            return ro_failure();
    }
    if (model->keys.count == 0 && model->variables.count > 0)
        return ro_failure();

    ro_checkpoint *checkpoint = ro_model_checkpoint(model, prefix);
    ro_status status = checkpoint ? assign_keys(model, checkpoint) : ro_failure();
    ro_unref(checkpoint);
    return status;
}

static ro_status restore(ro_model *model) {
    char prefix[RO_PATH_BYTES], index[RO_PATH_BYTES];
    ro_bytes name = ro_saver_name(model, SAVER_RESTORE);
    bool lacks_ops;

    RO_TRY(ro_path(prefix, "%s/" RO_MODEL_VARIABLES, model->fence.folder));
    RO_TRY(ro_path(index, "%s.index", prefix));

    bool has_checkpoint = ro_is_file(index) || ro_is_file(prefix);
    RO_TRY(ro_read_objects(model, has_checkpoint ? prefix : NULL));
    if (name.size == 0 || (!has_checkpoint && model->keys.count == 0))
        return RO_OK;
    if (!has_checkpoint)
        return ro_fail(RO_NOT_FOUND, "it has variables, but its folder has no " RO_MODEL_VARIABLES
                                     ".index with their values");

    ro_node *op = ro_model_node_at(model, name);
    if (!op)
        return ro_failure();

    ro_status status = run_fenced(model, model->session, &model->fence, &(ro_nodes){&op, 1, 1},
                                  prefix, &lacks_ops);
    return lacks_ops ? restore_without_saver(model, prefix) : status;
}

/* ---- Initializing --------------------------------------------------------------------------- */

static ro_status add_op(const ro_model *model, ro_bytes name, ro_nodes *ops) {
    ro_node *op = ro_model_node_at(model, name);
    return op ? ro_nodes_push(ops, op) : ro_failure();
}

static ro_status add_collected(const ro_model *model, const char *name, ro_nodes *ops) {
    ro_message names = ro_model_collection(model, name, COLLECTION_NODES);
    if (ops->count > 0)
        return RO_OK;

    for (ro_field item; ro_next_field_of(&names, LIST_ITEM, &item);)
        RO_TRY(add_op(model, item.body.bytes, ops));
    return names.status;
}

/* The first of these that the model has. A host that brings a session sees to its tables. */
static ro_status find_init_ops(const ro_model *model, bool has_own_session, ro_nodes *ops) {
    RO_TRY(model->init_op.size > 0 ? add_op(model, model->init_op, ops) : RO_OK);
    RO_TRY(add_collected(model, "saved_model_main_op", ops));
    RO_TRY(add_collected(model, "legacy_init_op", ops));
    return has_own_session ? add_collected(model, "table_initializer", ops) : RO_OK;
}

static ro_status initialize(const ro_model *model, bool has_own_session) {
    ro_nodes ops = {0};
    ro_status status = find_init_ops(model, has_own_session, &ops);

    if (!status && ops.count > 0)
        status = run_fenced(model, model->session, &model->fence, &ops, NULL, &(bool){0});
    ro_free(ops.items);
    return status ? ro_error_prepend("its init op: ") : RO_OK;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static void find_ports(const ro_model *model, const ro_ports *ports) {
    for (int32_t i = 0; i < ports->count; i++)
        ports->items[i].tensor = ro_model_tensor_at(model, ro_bytes_of(ports->items[i].name));
}

static ro_session *new_session(void) {
    ro_graph *graph = ro_graph_new();
    ro_session *session = graph ? ro_session_new(graph) : NULL;

    ro_unref(graph);
    return session;
}

static ro_status start(ro_model *model, ro_session *session, const char *prefix) {
    int32_t first_id, end_id;

    RO_TRY(ro_find_assets(model));
    if (!(model->session = session ? ro_ref(session) : new_session()) ||
        !(model->nodes = ro_calloc(model->def->nodes.count, sizeof(ro_node *))))
        return ro_failure();

    RO_TRY(ro_library_import(&model->library, ro_session_graph(model->session), prefix,
                             model->nodes, &first_id, &end_id));
    RO_TRY(ro_find_holders(model, first_id, end_id));
    RO_TRY(restore(model));
    return initialize(model, !session);
}

static bool is_replaced(const ro_model *model) {
    return ro_is_file(model->path) && !ro_source_is_at(&model->source, model->path);
}

ro_status ro_model_start(ro_model *model, ro_session *session, const char *prefix) {
    RO_TRY(ro_expect(model, &ro_model_class, "model"));
    if (session && !ro_session_graph(session))
        return ro_failure();
    if (model->was_started)
        return ro_fail(RO_FAILED_PRECONDITION, "a model can be started only once");

    model->was_started = true;
    int hold;
    ro_status status = ro_hold_model_folder(model->fence.folder, &hold);
    if (!status)
        status = is_replaced(model) ? RO_ABORTED : start(model, session, prefix);

    /* A save does not wait for ever, and TensorFlow's does not wait at all. */
    if (status != RO_CANCELLED && is_replaced(model))
        status = ro_fail(RO_ABORTED, "a save replaced it meanwhile, so load it again");
    ro_release_model_folder(hold);
    ro_source_close(&model->source);

    if (status) {
        ro_unref(model->session);
        model->session = NULL;
        return ro_error_prepend("cannot load '%s': ", model->fence.folder);
    }

    for (int32_t i = 0; i < model->num_signatures; i++) {
        find_ports(model, &model->signatures[i].ports[RO_INPUTS]);
        find_ports(model, &model->signatures[i].ports[RO_OUTPUTS]);
    }
    return RO_OK;
}

ro_model *ro_model_load(const char *path, const char *tags) {
    for (int32_t tries_left = 100;; tries_left--) {
        ro_model *model = ro_model_open(path, tags, NULL, 0);
        if (!model || ro_model_start(model, NULL, NULL) == RO_OK)
            return model;

        ro_unref(model);
        if (ro_error_code() != RO_ABORTED || tries_left == 0)
            return NULL;
    }
}

ro_status ro_expect_started(const ro_model *model) {
    RO_TRY(ro_expect(model, &ro_model_class, "model"));
    return model->session ? RO_OK : ro_fail(RO_FAILED_PRECONDITION, "the model has not started");
}

ro_session *ro_model_session(const ro_model *model) {
    return ro_expect_started(model) ? NULL : model->session;
}
