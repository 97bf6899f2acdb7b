/* Finding out which format a path means, and opening its files. */
#include <stdlib.h>

#include "core/memory.h"
#include "io/checkpoint.h"
#include "io/sorted_table.h"

static ro_status parse_safetensors(ro_checkpoint *checkpoint, ro_source *file) {
    checkpoint->shards = ro_calloc(1, sizeof(ro_source));
    if (!checkpoint->shards)
        return RO_RESOURCE_EXHAUSTED;

    checkpoint->shards[checkpoint->num_shards++] = *file;
    checkpoint->stored_bytes = file->size;

    ro_status status = ro_safetensors_parse(checkpoint);
    *(status ? checkpoint->shards : file) = (ro_source){0}; /* Only one of them closes it. */
    return status;
}

static ro_status parse(ro_checkpoint *checkpoint, ro_source *file, const ro_bytes *data) {
    if (checkpoint->format == RO_SAFETENSORS)
        return parse_safetensors(checkpoint, file);
    if (checkpoint->format == RO_V1_CHECKPOINT)
        return ro_v1_parse(checkpoint, file);

    RO_TRY(ro_bundle_parse(checkpoint, file));
    return ro_bundle_open_shards(checkpoint, data);
}

static ro_checkpoint *parsed(int32_t format, const char *path, ro_source *file,
                             const ro_bytes *data) {
    ro_checkpoint *checkpoint = ro_checkpoint_new(format, path);
    if (!checkpoint || parse(checkpoint, file, data) == RO_OK)
        return checkpoint;

    if (ro_error_code() == RO_DATA_LOSS)
        ro_explain_foreign(file, RO_CHECKPOINT_FILE);
    ro_unref(checkpoint);
    return NULL;
}

ro_checkpoint *ro_checkpoint_parse(int32_t format, ro_bytes file, ro_bytes data) {
    ro_source source = ro_source_of(file);
    return parsed(format, "memory", &source, &data);
}

ro_checkpoint *ro_safetensors_open(const char *path) {
    ro_source file = {0};
    ro_checkpoint *checkpoint =
        ro_source_open(&file, path) ? NULL : parsed(RO_SAFETENSORS, path, &file, NULL);

    ro_source_close(&file);
    if (!checkpoint)
        ro_error_prepend("'%s': ", path);
    return checkpoint;
}

/* A save may come between opening the index and the data. It then has replaced the index. */
static ro_checkpoint *open_bundle(const char *prefix) {
    char path[RO_PATH_BYTES];
    if (ro_path(path, "%s.index", prefix))
        return NULL;

    for (int32_t tries_left = 100;; tries_left--) {
        ro_source index;
        if (ro_source_open(&index, path))
            return NULL;

        ro_checkpoint *checkpoint = parsed(RO_TENSOR_BUNDLE, prefix, &index, NULL);
        bool is_current = ro_source_is_at(&index, path);
        ro_source_close(&index);

        if (is_current || tries_left == 0)
            return checkpoint;
        ro_unref(checkpoint);
    }
}

/* Where the end of `text` that is like `pattern` starts, or -1. In the pattern, # is any digit. */
static int find_suffix(const char *text, const char *pattern) {
    int start = (int)strlen(text) - (int)strlen(pattern);

    for (int i = 0; start >= 0 && pattern[i]; i++) {
        char found = text[start + i];
        if (pattern[i] == '#' ? found < '0' || found > '9' : found != pattern[i])
            return -1;
    }
    return start < 0 ? -1 : start;
}

static ro_status parse_v1_shard(ro_checkpoint *checkpoint, int stem, long shard, long num_shards) {
    char path[RO_PATH_BYTES];
    ro_source file = {0};
    RO_TRY(ro_path(path, "%.*s-%05ld-of-%05ld", stem, checkpoint->path, shard, num_shards));

    ro_status status = ro_source_open(&file, path);
    if (!status)
        status = ro_v1_parse(checkpoint, &file);

    ro_source_close(&file);
    return status ? ro_error_prepend("'%s': ", path) : RO_OK;
}

static ro_checkpoint *open_v1_shards(const char *pattern, int stem) {
    ro_checkpoint *checkpoint = ro_checkpoint_new(RO_V1_CHECKPOINT, pattern);
    long num_shards = strtol(strrchr(pattern, '-') + 1, NULL, 10);

    for (long shard = 0; checkpoint && shard < ro_max(num_shards, 1); shard++) {
        if (parse_v1_shard(checkpoint, stem, shard, num_shards)) {
            ro_unref(checkpoint);
            return NULL;
        }
    }
    return checkpoint;
}

static ro_checkpoint *open_index_of_safetensors(const char *path, const ro_source *index) {
    ro_checkpoint *checkpoint = ro_checkpoint_new(RO_SAFETENSORS, path);
    if (!checkpoint)
        return NULL;

    return ro_unless_failed(checkpoint, ro_safetensors_parse_index(checkpoint, index, NULL));
}

/* A bundle that was saved over a V1 checkpoint lies beside it, and is the later of the two. */
static ro_checkpoint *open_file(const char *path, bool has_bundle) {
    ro_checkpoint *checkpoint;
    ro_source file;
    if (ro_source_open(&file, path))
        return NULL;

    bool is_other = !ro_is_safetensors(&file);
    if (is_other && ro_is_sorted_table(&file))
        checkpoint = has_bundle ? open_bundle(path) : parsed(RO_V1_CHECKPOINT, path, &file, NULL);
    else if (is_other && find_suffix(path, ".json") >= 0)
        checkpoint = open_index_of_safetensors(path, &file);
    else
        checkpoint = parsed(RO_SAFETENSORS, path, &file, NULL);

    ro_source_close(&file);
    return checkpoint;
}

static ro_checkpoint *open_any(const char *path) {
    char other[RO_PATH_BYTES];
    if (ro_path(other, "%s/image", path) == RO_OK && ro_is_file(other))
        return ro_store_as_checkpoint(path);
    if (ro_path(other, "%s.index", path))
        return NULL;

    bool has_bundle = ro_is_file(other);
    if (has_bundle && !ro_is_file(path))
        return open_bundle(path);

    int stem = find_suffix(path, ".index");
    if (stem >= 0 || (stem = find_suffix(path, ".data-#####-of-#####")) >= 0) {
        other[stem] = '\0';
        return open_bundle(other);
    }

    stem = find_suffix(path, "-" RO_ANY_SHARD "-of-#####");
    return stem >= 0 ? open_v1_shards(path, stem) : open_file(path, has_bundle);
}

ro_checkpoint *ro_checkpoint_open(const char *path) {
    if (!path) {
        ro_error_format(RO_INVALID_ARGUMENT, "the path is NULL");
        return NULL;
    }

    ro_checkpoint *checkpoint = open_any(path);
    if (!checkpoint)
        ro_error_prepend("cannot read '%s': ", path);
    return checkpoint;
}
