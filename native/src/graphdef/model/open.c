/* Reading a SavedModel, and picking one of its MetaGraphs by its tags. */
#include <stdlib.h>

#include "core/memory.h"
#include "graphdef/model/model.h"
#include "io/foreign.h"

enum { MODEL_SCHEMA = 1, MODEL_META_GRAPH = 2, INFO_VERSION = 1, INFO_TAG = 4 };
enum { MOST_META_GRAPHS = 1000, MOST_TAGS = 100 };

/* The format of the models that rawops writes, which they state as "rawops 1". */
enum { FORMAT_VERSION = 1 };

static void destroy_model(void *object) {
    ro_model *model = object;

    ro_clear_signatures(model);
    for (int32_t i = 0; i < model->num_assets; i++)
        ro_unref(model->assets[i].path);
    ro_free(model->assets);

    ro_table_clear(&model->by_name);
    ro_table_clear(&model->by_object);
    ro_free(model->variables.items);
    ro_free(model->keys.items);
    ro_free(model->objects);
    ro_free(model->nodes);
    ro_unref(model->session);

    ro_library_close(&model->library);
    ro_mutex_destroy(&model->mutex);
    ro_unref(model->def);
    ro_free(model->tag_sets);
    ro_source_close(&model->source);
    ro_arena_free(model->memory);
    ro_free(model);
}

const ro_class ro_model_class = {.name = "a model", .destroy = destroy_model};

const char *ro_model_keep(ro_model *model, ro_bytes text, const char *suffix) {
    uint8_t *copy = ro_arena_alloc(&model->memory, text.size + (int64_t)strlen(suffix) + 1);

    if (copy) {
        memcpy(copy, text.data, text.size);
        memcpy(copy + text.size, suffix, strlen(suffix) + 1);
    }
    return (const char *)copy;
}

/* ---- Tags ----------------------------------------------------------------------------------- */

typedef struct tag_set {
    ro_bytes tags[MOST_TAGS]; /* In order, once each. */
    int32_t count;
} tag_set;

static ro_status add_tag(tag_set *set, ro_bytes tag) {
    int32_t place = 0;

    while (place < set->count && ro_bytes_compare(set->tags[place], tag) < 0)
        place++;
    if (tag.size == 0 || (place < set->count && ro_bytes_compare(set->tags[place], tag) == 0))
        return RO_OK;
    if (set->count == MOST_TAGS)
        return ro_invalid("a MetaGraph has at most %d tags", MOST_TAGS);

    memmove(set->tags + place + 1, set->tags + place, (set->count++ - place) * sizeof tag);
    set->tags[place] = tag;
    return RO_OK;
}

/* Equal sets get equal spellings. */
static ro_status spell(ro_model *model, const tag_set *set, const char **spelling) {
    ro_writer text = {0};

    for (int32_t i = 0; i < set->count; i++) {
        ro_put_text(&text, i ? "," : "");
        ro_put(&text, set->tags[i].data, set->tags[i].size);
    }
    *spelling = text.status ? NULL : ro_model_keep(model, ro_written(&text), "");
    ro_free(text.data);
    return *spelling ? RO_OK : ro_failure();
}

static ro_status spell_wanted(ro_model *model, const char *tags, const char **spelling) {
    tag_set set = {0};

    for (size_t length; *tags; tags += length + (tags[length] == ',')) {
        length = strcspn(tags, ",");
        RO_TRY(add_tag(&set, (ro_bytes){(const uint8_t *)tags, (int64_t)length}));
    }
    return spell(model, &set, spelling);
}

static ro_status add_tag_set(ro_model *model, ro_message meta_graph) {
    tag_set set = {0};
    ro_field info;

    if (model->num_tag_sets == MOST_META_GRAPHS)
        return ro_invalid("a SavedModel has at most %d MetaGraphs", MOST_META_GRAPHS);
    RO_TRY(ro_reserve(&model->tag_sets, &model->tag_set_capacity, model->num_tag_sets + 1LL,
                      sizeof(char *)));

    RO_TRY(ro_last_field(meta_graph, META_INFO, &info));
    for (ro_field tag; ro_next_field_of(&info.body, INFO_TAG, &tag);)
        RO_TRY(add_tag(&set, tag.body.bytes));
    RO_TRY(info.body.status);
    return spell(model, &set, &model->tag_sets[model->num_tag_sets++]);
}

static ro_status list_tag_sets(ro_model *model) {
    ro_message file = {.bytes = model->file};

    for (ro_field field; ro_next_field(&file, &field);) {
        if ((field.number == MODEL_SCHEMA && field.wire != RO_WIRE_VARINT) ||
            (field.number == MODEL_META_GRAPH && field.wire != RO_WIRE_BYTES))
            return ro_corrupt("it is not a SavedModel");
        if (field.number == MODEL_META_GRAPH)
            RO_TRY(add_tag_set(model, field.body));
    }
    RO_TRY(file.status);
    return model->num_tag_sets > 0 ? RO_OK : ro_corrupt("it is empty, or not a SavedModel");
}

static ro_status pick_meta_graph(ro_model *model, const char *tags) {
    const char **sets = model->tag_sets, *wanted = model->num_tag_sets == 1 ? sets[0] : "serve";
    ro_message file = {.bytes = model->file};
    ro_field field;

    if ((tags && spell_wanted(model, tags, &wanted)) || !wanted)
        return ro_failure();

    for (int32_t i = 0; ro_next_field_of(&file, MODEL_META_GRAPH, &field); i++) {
        if (strcmp(sets[i], wanted) == 0) {
            memmove(sets + 1, sets, i * sizeof *sets);
            sets[0] = wanted;
            model->meta_graph = field.body;
            return RO_OK;
        }
    }

    ro_error_format(RO_NOT_FOUND, "it has no MetaGraph with the tags {%s}, but only ", wanted);
    for (int32_t i = 0; i < model->num_tag_sets; i++)
        ro_error_append("%s{%s}", i ? " and " : "", sets[i]);
    return RO_NOT_FOUND;
}

/* ---- The file ------------------------------------------------------------------------------- */

static ro_status keep_path(ro_model *model, const char *path, const char **kept) {
    return (*kept = ro_model_keep(model, ro_bytes_of(path), "")) ? RO_OK : ro_failure();
}

/* A cache, such as Hugging Face's, fills a model's folder with links into one other folder. */
static ro_status open_file(ro_model *model) {
    char real[RO_PATH_BYTES];

    RO_TRY(ro_source_open(&model->source, model->path));
    RO_TRY(ro_tried_to("open it", ro_path_resolve(model->path, real)));
    real[ro_folder_length(real) - 1] = '\0';
    return keep_path(model, real, &model->fence.store);
}

static ro_status locate(ro_model *model, const char *file) {
    char path[RO_PATH_BYTES], folder[RO_PATH_BYTES];

    RO_TRY(ro_path(path, "%.*s.", ro_folder_length(file), file));
    RO_TRY(ro_tried_to("open it", ro_path_resolve(path, folder)));
    RO_TRY(keep_path(model, folder, &model->fence.folder));
    RO_TRY(ro_path(path, "%s/%s", folder, file + ro_folder_length(file)));
    RO_TRY(keep_path(model, path, &model->path));

    int hold;
    ro_status status = ro_hold_model_folder(folder, &hold);
    if (!status)
        status = open_file(model);
    ro_release_model_folder(hold);
    return status;
}

static ro_status read_whole(ro_model *model, const ro_source *source) {
    if (source->size > INT32_MAX)
        return ro_invalid("a protocol buffer has at most 2 GB, but this file has more");

    uint8_t *data = ro_arena_alloc(&model->memory, source->size);
    model->file = (ro_bytes){data, source->size};
    return data ? ro_source_read(source, 0, data, source->size, NULL, 1) : ro_failure();
}

static ro_status read_file(ro_model *model, const void *data, int64_t bytes) {
    const char *extension = strrchr(model->path, '.');
    ro_source source = model->source;
    ro_message given;

    if (data) {
        RO_TRY(ro_message_from(data, bytes, &given));
        source = ro_source_of(given.bytes);
    }

    if (!data && extension && strcmp(extension, ".pbtxt") == 0)
        ro_error_format(RO_UNIMPLEMENTED, "it is in the text format, which only Python reads");
    else if (read_whole(model, &source) == RO_OK && list_tag_sets(model) == RO_OK)
        return RO_OK;

    ro_explain_foreign(&source, RO_SAVED_MODEL_FILE);
    return ro_failure();
}

static ro_status check_version(const ro_model *model) {
    ro_bytes version =
        ro_field_of(ro_field_of(model->meta_graph, META_INFO).body, INFO_VERSION).body.bytes;
    char digits[10] = "";

    if (ro_take_prefix(&version, "rawops "))
        memcpy(digits, version.data, ro_min(version.size, sizeof digits - 1));
    if (strtol(digits, NULL, 10) > FORMAT_VERSION)
        return ro_fail(RO_UNIMPLEMENTED,
                       "a later rawops wrote it in format %s, and this one reads up to format %d",
                       digits, FORMAT_VERSION);
    return RO_OK;
}

static ro_status open_model(ro_model *model, const char *file, const char *tags, const void *data,
                            int64_t bytes) {
    RO_TRY(locate(model, file));
    RO_TRY(read_file(model, data, bytes));
    RO_TRY(pick_meta_graph(model, tags));
    RO_TRY(check_version(model));

    if (!(model->def = ro_graph_def_over(ro_field_of(model->meta_graph, META_GRAPH).body)))
        return ro_failure();
    RO_TRY(ro_library_open(&model->library, model->def));
    return ro_read_signatures(model);
}

ro_model *ro_model_open(const char *path, const char *tags, const void *data, int64_t bytes) {
    char file[RO_PATH_BYTES];
    ro_model *model =
        ro_find_model_file(path, file) ? NULL : ro_object_new(&ro_model_class, sizeof *model);
    if (!model)
        return NULL;

    ro_mutex_init(&model->mutex, RO_RANK_SESSION);
    if (open_model(model, file, tags, data, bytes) == RO_OK)
        return model;

    ro_error_prepend("cannot load '%s': ", file);
    ro_unref(model);
    return NULL;
}

/* ---- Looking inside ------------------------------------------------------------------------- */

const char *ro_model_folder(const ro_model *model) {
    return ro_expect(model, &ro_model_class, "model") ? NULL : model->fence.folder;
}

const char *ro_model_tags(const ro_model *model, int32_t index) {
    if (ro_expect(model, &ro_model_class, "model"))
        return NULL;
    if (index >= 0 && index < model->num_tag_sets)
        return model->tag_sets[index];

    ro_error_format(RO_OUT_OF_RANGE, "the model has no set of tags number %d", index);
    return NULL;
}

const void *ro_model_meta_graph(const ro_model *model, int64_t *bytes) {
    if (ro_expect(model, &ro_model_class, "model") || ro_expect_array(bytes, 1, "bytes"))
        return NULL;

    *bytes = model->meta_graph.bytes.size;
    return model->meta_graph.bytes.data;
}
