/* The files that a model needs besides its main one. */
#include "core/memory.h"
#include "graphdef/model/model.h"
#include "io/bundle.h"

enum { ASSET_TENSOR = 1, ASSET_FILE_NAME = 2, TENSOR_NAME = 1, ANY_VALUE = 2 };

/* ---- Reading behind the fence --------------------------------------------------------------- */

ro_status ro_model_may_read(const ro_model *model, const char *path) {
    const ro_fence *outer = ro_swap_fence(&model->fence);
    ro_status status = ro_may_read(path);

    ro_swap_fence(outer);
    return status;
}

ro_checkpoint *ro_model_checkpoint(const ro_model *model, const char *prefix) {
    const ro_fence *outer = ro_swap_fence(&model->fence);
    ro_checkpoint *checkpoint = ro_checkpoint_open(prefix);

    ro_swap_fence(outer);
    return checkpoint;
}

/* ---- Assets --------------------------------------------------------------------------------- */

/* An asset comes without its path. */
typedef ro_status asset_fn(void *user, ro_asset asset);

static ro_status visit_asset(ro_message def, asset_fn *visit, void *user) {
    ro_field tensor = ro_field_of(ro_field_of(def, ASSET_TENSOR).body, TENSOR_NAME), file_name;

    RO_TRY(ro_last_field(def, ASSET_FILE_NAME, &file_name));
    return visit(user, (ro_asset){tensor.body.bytes, file_name.body.bytes, NULL});
}

/* Old models list them only in a collection. */
static ro_status visit_assets(const ro_model *model, asset_fn *visit, void *user) {
    ro_message meta_graph = model->meta_graph;
    ro_message listed = ro_model_collection(model, "saved_model_assets", COLLECTION_MESSAGES);
    int32_t count = 0;

    for (ro_field def; ro_next_field_of(&meta_graph, META_ASSET, &def); count++)
        RO_TRY(visit_asset(def.body, visit, user));
    if (count > 0)
        return RO_OK;

    for (ro_field any; ro_next_field_of(&listed, LIST_ITEM, &any);)
        RO_TRY(visit_asset(ro_field_of(any.body, ANY_VALUE).body, visit, user));
    return listed.status;
}

static bool stays_inside(const char *name) {
    for (const char *part = name; *part; part += strspn(part, RO_SEPARATORS)) {
        size_t length = strcspn(part, RO_SEPARATORS);
        if (length == 2 && strncmp(part, "..", 2) == 0)
            return false;
        part += length;
    }
    return strspn(name, RO_SEPARATORS) == 0;
}

static ro_status locate_asset(const ro_model *model, ro_asset *asset) {
    char path[RO_PATH_BYTES];
    ro_bytes name = asset->file_name;

    RO_TRY(ro_path(path, "%s/" RO_MODEL_ASSETS "/%.*s", model->fence.folder, (int)name.size,
                   (const char *)name.data));
    if (memchr(name.data, 0, name.size) || !stays_inside(path + strlen(path) - name.size))
        return ro_fail(RO_PERMISSION_DENIED, "its path leaves the model's folder");

    /* One that is missing fails only what reads it. */
    if (ro_model_may_read(model, path) == RO_PERMISSION_DENIED)
        return RO_PERMISSION_DENIED;

    asset->path = ro_tensor_from_string(path, (int64_t)strlen(path));
    return asset->path ? RO_OK : ro_failure();
}

static ro_status add_asset(void *user, ro_asset listed) {
    ro_model *model = user;

    RO_TRY(ro_reserve(&model->assets, &model->asset_capacity, model->num_assets + 1LL,
                      sizeof(ro_asset)));

    ro_asset *asset = &model->assets[model->num_assets++];
    *asset = listed;
    if (locate_asset(model, asset))
        return ro_error_prepend("the asset '%.*s': ", RO_BYTES_ARGS(asset->file_name));
    return RO_OK;
}

ro_status ro_find_assets(ro_model *model) {
    return visit_assets(model, add_asset, model);
}

/* ---- Listing -------------------------------------------------------------------------------- */

typedef struct listing {
    ro_writer text, lengths;
} listing;

static ro_status add_path(listing *self, const char *start, ro_bytes rest) {
    int64_t length = (int64_t)strlen(start);

    ro_put(&self->text, start, length);
    ro_put(&self->text, rest.data, rest.size);
    ro_put_fixed(&self->lengths, sizeof length, length + rest.size);
    return self->text.status ? self->text.status : self->lengths.status;
}

static ro_status list_asset(void *self, ro_asset asset) {
    return add_path(self, RO_MODEL_ASSETS "/", asset.file_name);
}

static ro_status list_variables(listing *self, const ro_model *model) {
    char path[RO_PATH_BYTES];
    int32_t num_shards;

    if (ro_saver_name(model, SAVER_RESTORE).size == 0)
        return RO_OK;

    RO_TRY(add_path(self, RO_MODEL_VARIABLES, ro_bytes_of(".index")));
    RO_TRY(ro_path(path, "%s/" RO_MODEL_VARIABLES ".index", model->fence.folder));

    const ro_fence *outer = ro_swap_fence(&model->fence);
    ro_status status = ro_bundle_count_shards(path, &num_shards);
    ro_swap_fence(outer);
    RO_TRY(status);

    for (int32_t shard = 0; shard < num_shards; shard++) {
        RO_TRY(ro_shard_path(path, "", shard, num_shards));
        RO_TRY(add_path(self, RO_MODEL_VARIABLES, ro_bytes_of(path)));
    }
    return RO_OK;
}

ro_tensor *ro_model_files(const ro_model *model) {
    listing self = {0};
    ro_tensor *paths = NULL;

    if (!ro_expect(model, &ro_model_class, "model") && !list_variables(&self, model) &&
        !visit_assets(model, list_asset, &self)) {
        int64_t count = self.lengths.size / (int64_t)sizeof count;

        paths = ro_tensor_from_strings(&count, 1, (const int64_t *)self.lengths.data,
                                       (const char *)self.text.data, self.text.size);
    }
    ro_free(self.text.data);
    ro_free(self.lengths.data);
    return paths;
}
