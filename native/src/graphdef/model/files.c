/* The files that a model needs besides its main one. */
#include "core/memory.h"
#include "graphdef/model/model.h"
#include "io/bundle.h"

enum { ASSET_TENSOR = 1, ASSET_FILE_NAME = 2, TENSOR_NAME = 1, ANY_VALUE = 2 };

static ro_status visit_asset(ro_message def, ro_asset_fn *visit, void *user) {
    ro_field tensor = ro_field_of(ro_field_of(def, ASSET_TENSOR).body, TENSOR_NAME), file_name;

    RO_TRY(ro_last_field(def, ASSET_FILE_NAME, &file_name));
    return visit(user, (ro_asset){tensor.body.bytes, file_name.body.bytes, NULL});
}

/* Old models list them only in a collection. */
ro_status ro_visit_assets(const ro_model *model, ro_asset_fn *visit, void *user) {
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

static ro_status add_asset(void *self, ro_asset asset) {
    return add_path(self, RO_MODEL_ASSETS "/", asset.file_name);
}

static ro_status add_variables(listing *self, const ro_model *model) {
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

    if (!ro_expect(model, &ro_model_class, "model") && !add_variables(&self, model) &&
        !ro_visit_assets(model, add_asset, &self)) {
        int64_t count = self.lengths.size / (int64_t)sizeof count;

        paths = ro_tensor_from_strings(&count, 1, (const int64_t *)self.lengths.data,
                                       (const char *)self.text.data, self.text.size);
    }
    ro_free(self.text.data);
    ro_free(self.lengths.data);
    return paths;
}
