/* Hugging Face's layout for a large model: a JSON index says which file has each tensor. */
#include "core/memory.h"
#include "core/utf8.h"
#include "io/checkpoint.h"
#include "io/json.h"

typedef struct gathering {
    ro_checkpoint *whole;
    const ro_bytes *data;
    ro_table files; /* Each is a checkpoint of its own, until the whole takes over its one shard. */
    int32_t capacity;
} gathering;

static ro_checkpoint *open_shard(const gathering *self, ro_bytes name) {
    const char *index = self->whole->path;
    char path[RO_PATH_BYTES];

    if (ro_path(path, "%.*s", (int)name.size, name.data))
        return NULL;
    if (ro_folder_length(path) > 0 || memchr(name.data, '\0', name.size)) {
        ro_error_format(RO_DATA_LOSS, "'%.*s' is not a file beside the index", RO_BYTES_ARGS(name));
        return NULL;
    }
    if (self->data)
        return ro_checkpoint_parse(RO_SAFETENSORS, *self->data, *self->data);
    if (ro_path(path, "%.*s%.*s", ro_folder_length(index), index, (int)name.size, name.data))
        return NULL;
    return ro_safetensors_open(path);
}

static ro_status find_file(gathering *self, ro_bytes name, ro_checkpoint **file) {
    ro_checkpoint *whole = self->whole;
    if ((*file = ro_table_get(&self->files, name.data, name.size)))
        return RO_OK;

    RO_TRY(ro_table_reserve(&self->files, 1));
    RO_TRY(ro_reserve(&whole->shards, &self->capacity, whole->num_shards + 1LL, sizeof(ro_source)));
    if (!(*file = open_shard(self, name)))
        return ro_failure();

    for (int32_t i = 0; i < (*file)->count; i++)
        (*file)->listing[i]->shard = whole->num_shards;

    whole->stored_bytes += (*file)->stored_bytes;
    whole->shards[whole->num_shards++] = (*file)->shards[0];
    (*file)->shards[0] = (ro_source){0};
    return ro_table_put(&self->files, name.data, name.size, *file);
}

static ro_status add_tensor(gathering *self, ro_bytes name, ro_bytes file_name) {
    ro_checkpoint *file;
    RO_TRY(find_file(self, file_name, &file));

    const ro_record *found = ro_table_get(&file->by_name, name.data, name.size);
    if (!found)
        return ro_corrupt("the index puts it in '%.*s', which lacks it", RO_BYTES_ARGS(file_name));

    ro_record *record;
    RO_TRY(ro_add_record(self->whole, name, found->shape, true, &record));

    ro_record own = *record;
    *record = *found;
    record->name = own.name;
    record->shape = own.shape;
    record->index = own.index;
    return RO_OK;
}

static ro_status parse_weight_map(gathering *self, ro_json *json) {
    ro_bytes name;

    for (int64_t i = 0; ro_json_next_member(json, i, &name); i++) {
        ro_bytes file_name = ro_json_string(json);
        RO_TRY(json->status);
        if (add_tensor(self, name, file_name))
            return ro_error_prepend("tensor '%.*s': ", RO_BYTES_ARGS(name));
    }
    return json->status;
}

static ro_status parse_index(gathering *self, ro_json *json) {
    bool has_map = false;
    ro_bytes key;

    RO_TRY(ro_take_byte_order_mark(&json->rest, RO_DATA_LOSS));
    for (int64_t i = 0; ro_json_next_member(json, i, &key); i++) {
        if (ro_bytes_equal(key, "weight_map")) {
            RO_TRY(parse_weight_map(self, json));
            has_map = true;
        } else {
            ro_json_skip(json);
        }
    }
    RO_TRY(ro_json_end(json));
    return has_map ? RO_OK
                   : ro_corrupt("it is JSON, but has no \"weight_map\" of safetensors files");
}

ro_status ro_safetensors_parse_index(ro_checkpoint *checkpoint, const ro_source *index,
                                     const ro_bytes *data) {
    gathering self = {.whole = checkpoint, .data = data};
    uint8_t *text;
    RO_TRY(ro_source_load(index, 0, index->size, &text));

    ro_status status = parse_index(&self, &(ro_json){.rest = {text, index->size}});
    if (status == RO_DATA_LOSS)
        ro_explain_foreign(index, RO_CHECKPOINT_FILE);

    for (int64_t i = 0; i < self.files.capacity; i++)
        ro_unref(self.files.entries[i].value);
    ro_table_clear(&self.files);
    ro_free(text);
    return status;
}
