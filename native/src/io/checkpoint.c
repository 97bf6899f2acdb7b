/* Opening, listing, reading and restoring a checkpoint of either format. */
#include "io/checkpoint.h"

#include <sys/stat.h>

#include "core/memory.h"
#include "io/tensor_proto.h"
#include "state/variable.h"

static void destroy_checkpoint(void *object) {
    ro_checkpoint *checkpoint = object;

    for (int64_t i = 0; i < checkpoint->by_name.capacity; i++)
        ro_free(checkpoint->by_name.entries[i].value);
    for (int32_t i = 0; checkpoint->shards && i < checkpoint->num_shards; i++)
        ro_source_close(&checkpoint->shards[i]);

    ro_table_clear(&checkpoint->by_name);
    ro_free(checkpoint->listing);
    ro_free(checkpoint->shards);
    ro_free(checkpoint->index);
    ro_free(checkpoint->path);
    ro_free(checkpoint);
}

static const ro_class checkpoint_class = {.name = "a checkpoint", .destroy = destroy_checkpoint};

/* ---- Records -------------------------------------------------------------------------------- */

ro_status ro_add_record(ro_checkpoint *checkpoint, ro_bytes name, ro_shape shape, bool is_listed,
                        ro_record **record) {
    if (is_listed && memchr(name.data, '\0', name.size))
        return ro_corrupt("its name holds a NUL character");
    if (ro_table_get(&checkpoint->by_name, name.data, name.size))
        return ro_corrupt("it comes twice");
    if (!ro_shape_known(shape))
        return ro_corrupt("its shape is %s", ro_shape_text(shape));

    RO_TRY(ro_shape_check(shape));
    RO_TRY(ro_table_reserve(&checkpoint->by_name, 1));
    RO_TRY(ro_reserve(&checkpoint->listing, &checkpoint->capacity, checkpoint->count + 1LL,
                      sizeof(ro_record *)));

    size_t dims_bytes = shape.rank * sizeof(int64_t);
    ro_record *added = ro_calloc(1, sizeof *added + dims_bytes + name.size + 1);
    if (!added)
        return RO_RESOURCE_EXHAUSTED;

    char *tail = (char *)(added + 1);
    added->shape = (ro_shape){shape.rank, memcpy(tail, shape.dims, dims_bytes)};
    added->name = (ro_bytes){memcpy(tail + dims_bytes, name.data, name.size), name.size};
    added->index = is_listed ? checkpoint->count++ : -1;
    if (is_listed)
        checkpoint->listing[added->index] = added;

    *record = added;
    return ro_table_put(&checkpoint->by_name, added->name.data, name.size, added);
}

ro_status ro_check_record_size(const ro_record *record) {
    if (!ro_dtype_in(record->dtype, RO_PLAIN))
        return RO_OK;

    int64_t needed = ro_shape_size(record->shape) * ro_sizeof(record->dtype);
    if (record->size != needed)
        return ro_corrupt("%s elements of shape %s take %" PRId64 " bytes, but it has %" PRId64,
                          record->dtype_name, ro_shape_text(record->shape), needed, record->size);
    return RO_OK;
}

ro_status ro_check_crc(const ro_record *record, uint32_t crc) {
    if (record->has_crc && crc != record->crc)
        return ro_corrupt("its data is corrupt: the checksum is %08x, but %08x was stored", crc,
                          record->crc);
    return RO_OK;
}

ro_status ro_read_record(const ro_checkpoint *checkpoint, const ro_record *record, void *data,
                         int32_t threads) {
    uint32_t crc = 0;
    RO_TRY(ro_source_read(&checkpoint->shards[record->shard], record->offset, data, record->size,
                          record->has_crc ? &crc : NULL, threads));
    if (ro_check_crc(record, crc) == RO_OK)
        return RO_OK;

    ro_explain_foreign(&checkpoint->shards[record->shard]);
    return ro_failure();
}

/* ---- Opening -------------------------------------------------------------------------------- */

void ro_explain_foreign(const ro_source *file) {
    static const struct {
        const char *start, *what;
    } known[] = {
        {"version https://git-lfs", "a Git LFS pointer: fetch the real file with `git lfs pull`"},
        {"\x89HDF\r\n", "an HDF5 file, such as Keras writes"},
        {"\x80\x02", "a Python pickle"},
        {"\x80\x03", "a Python pickle"},
        {"\x80\x04\x95", "a Python pickle"},
        {"\x80\x05\x95", "a Python pickle"},
        {"PK\x03\x04", "a zip archive, such as PyTorch's pickle, a .keras or an .npz file"},
        {"\x93NUMPY", "a NumPy .npy file"},
        {"GGUF", "a GGUF file"},
        {"\x1f\x8b\x08", "a gzip file"},
        {"<!DOCTYPE", "a web page"},
        {"<!doctype", "a web page"},
        {"model_checkpoint_path", "a list of checkpoints: give one of the prefixes in it"},
    };
    uint8_t head[32] = {0};
    ro_bytes start = {head, ro_min(file->size, sizeof head)};

    /* The length at the start of a safetensors file can look like anything. */
    if (ro_source_read(file, 0, head, start.size, NULL, 1) || (head[7] == 0 && head[8] == '{'))
        return;

    for (int32_t i = 0; i < RO_COUNT(known); i++) {
        if (ro_take_prefix(&start, known[i].start)) {
            ro_error_format(RO_DATA_LOSS, "it is not a checkpoint but %s", known[i].what);
            return;
        }
    }
}

static ro_status parse(ro_checkpoint *checkpoint, ro_source *file, const ro_bytes *data) {
    if (checkpoint->format == RO_TENSOR_BUNDLE) {
        RO_TRY(ro_bundle_parse(checkpoint, file));
        return ro_bundle_open_shards(checkpoint, data);
    }

    checkpoint->shards = ro_calloc(1, sizeof(ro_source));
    if (!checkpoint->shards)
        return RO_RESOURCE_EXHAUSTED;

    checkpoint->shards[checkpoint->num_shards++] = *file;
    ro_status status = ro_safetensors_parse(checkpoint);
    *(status ? checkpoint->shards : file) = (ro_source){0}; /* Only one of them closes it. */
    return status;
}

static ro_checkpoint *new_checkpoint(int32_t format, const char *path, ro_source *file,
                                     const ro_bytes *data) {
    ro_checkpoint *checkpoint = ro_object_new(&checkpoint_class, sizeof *checkpoint);
    if (!checkpoint)
        return NULL;

    checkpoint->format = format;
    checkpoint->path = ro_copy_text(path, strlen(path));
    if (checkpoint->path && parse(checkpoint, file, data) == RO_OK)
        return checkpoint;

    if (ro_error_code() == RO_DATA_LOSS)
        ro_explain_foreign(file);
    ro_unref(checkpoint);
    return NULL;
}

ro_checkpoint *ro_checkpoint_parse(int32_t format, ro_bytes file, ro_bytes data) {
    ro_source source = ro_source_of(file);
    return new_checkpoint(format, "memory", &source, &data);
}

static ro_checkpoint *open_safetensors(const char *path) {
    ro_source file;
    if (ro_source_open(&file, path))
        return NULL;

    ro_checkpoint *checkpoint = new_checkpoint(RO_SAFETENSORS, path, &file, NULL);
    ro_source_close(&file);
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

        ro_checkpoint *checkpoint = new_checkpoint(RO_TENSOR_BUNDLE, prefix, &index, NULL);
        bool is_current = ro_source_is_at(&index, path);
        ro_source_close(&index);

        if (is_current || tries_left == 0)
            return checkpoint;
        ro_unref(checkpoint);
    }
}

/* Whether `text` ends as `pattern` does, where # is any digit. If so, that end is cut off. */
static bool cut_suffix(char *text, const char *pattern) {
    size_t length = strlen(text), suffix_length = strlen(pattern);
    if (length < suffix_length)
        return false;

    char *suffix = text + length - suffix_length;
    for (size_t i = 0; i < suffix_length; i++) {
        if (pattern[i] == '#' ? suffix[i] < '0' || suffix[i] > '9' : suffix[i] != pattern[i])
            return false;
    }
    *suffix = '\0';
    return true;
}

static bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static ro_checkpoint *open_either(const char *path) {
    char prefix[RO_PATH_BYTES], index[RO_PATH_BYTES];
    if (ro_path(prefix, "%s", path) || ro_path(index, "%s.index", path))
        return NULL;

    if (!is_file(path) && is_file(index))
        return open_bundle(path);
    if (cut_suffix(prefix, ".index") || cut_suffix(prefix, ".data-#####-of-#####"))
        return open_bundle(prefix);
    return open_safetensors(path);
}

ro_checkpoint *ro_checkpoint_open(const char *path) {
    if (!path) {
        ro_error_format(RO_INVALID_ARGUMENT, "the path is NULL");
        return NULL;
    }

    ro_checkpoint *checkpoint = open_either(path);
    if (!checkpoint)
        ro_error_prepend("cannot read '%s': ", path);
    return checkpoint;
}

/* ---- Listing -------------------------------------------------------------------------------- */

int32_t ro_checkpoint_format(const ro_checkpoint *checkpoint) {
    return ro_expect(checkpoint, &checkpoint_class, "checkpoint") ? -1 : checkpoint->format;
}

int32_t ro_checkpoint_count(const ro_checkpoint *checkpoint) {
    return ro_expect(checkpoint, &checkpoint_class, "checkpoint") ? -1 : checkpoint->count;
}

const char *ro_checkpoint_name(const ro_checkpoint *checkpoint, int32_t index) {
    if (ro_expect(checkpoint, &checkpoint_class, "checkpoint"))
        return NULL;
    if (index >= 0 && index < checkpoint->count)
        return (const char *)checkpoint->listing[index]->name.data;

    ro_error_format(RO_OUT_OF_RANGE, "'%s' has %d tensors, and no tensor %d", checkpoint->path,
                    checkpoint->count, index);
    return NULL;
}

static ro_status find(const ro_checkpoint *checkpoint, const char *name, const ro_record **record) {
    RO_TRY(ro_expect(checkpoint, &checkpoint_class, "checkpoint"));
    if (!name)
        return ro_invalid("the name is NULL");

    *record = ro_table_get(&checkpoint->by_name, name, strlen(name));
    if (!*record)
        return ro_fail(RO_NOT_FOUND, "'%s' has no tensor named '%s'", checkpoint->path, name);
    return RO_OK;
}

const char *ro_checkpoint_dtype(const ro_checkpoint *checkpoint, const char *name) {
    const ro_record *record;
    return find(checkpoint, name, &record) ? NULL : record->dtype_name;
}

ro_status ro_checkpoint_shape(const ro_checkpoint *checkpoint, const char *name, int64_t *dims,
                              int32_t *rank) {
    const ro_record *record;
    RO_TRY(find(checkpoint, name, &record));
    if (!dims || !rank)
        return ro_invalid("dims and rank must not be NULL");

    *rank = record->shape.rank;
    memcpy(dims, record->shape.dims, *rank * sizeof *dims);
    return RO_OK;
}

/* ---- Reading and restoring ------------------------------------------------------------------ */

static ro_status read_tensor(const ro_checkpoint *checkpoint, const ro_record *record,
                             int32_t threads, ro_tensor **tensor) {
    if (record->dtype == RO_NO_DTYPE)
        return ro_fail(RO_UNIMPLEMENTED, "its dtype %s is not supported", record->dtype_name);
    if (record->dtype == RO_STRING || record->partitioned.size > 0)
        return ro_bundle_read(checkpoint, record, threads, tensor);

    *tensor = ro_tensor_alloc(record->dtype, record->shape);
    return *tensor ? ro_read_record(checkpoint, record, (*tensor)->data, threads) : ro_failure();
}

ro_tensor *ro_checkpoint_read(ro_context *context, const ro_checkpoint *checkpoint,
                              const char *name) {
    int32_t threads = ro_context_threads(context);
    const ro_record *record;
    if (threads < 0 || find(checkpoint, name, &record))
        return NULL;

    ro_tensor *tensor = NULL;
    if (read_tensor(checkpoint, record, threads, &tensor)) {
        ro_unref(tensor);
        ro_error_prepend("cannot read '%s' from '%s': ", name, checkpoint->path);
        return NULL;
    }

    ro_normalize_bools(tensor);
    return tensor;
}

static ro_status check_fit(const ro_record *record, const ro_tensor *handle, bool validate_shape) {
    ro_dims shape;
    RO_TRY(ro_expect_tensor(handle, "variable"));
    RO_TRY(ro_variable_shape(handle, &shape));

    if (record->dtype != ro_variable_dtype(handle))
        return ro_invalid("it holds %s, but the variable holds %s", record->dtype_name,
                          ro_dtype_name(ro_variable_dtype(handle)));
    if (validate_shape && !ro_shape_compatible(ro_shape_of(&shape), record->shape))
        return ro_invalid("its shape is %s, but the variable's is %s", ro_shape_text(record->shape),
                          ro_shape_text(ro_shape_of(&shape)));
    return RO_OK;
}

ro_status ro_checkpoint_restore(ro_context *context, const ro_checkpoint *checkpoint,
                                const char *const *names, ro_tensor *const *variables,
                                int32_t count, int32_t validate_shape) {
    if (count < 0 || (count > 0 && (!names || !variables)))
        return ro_invalid("expected %d names and variables", count);

    for (int32_t i = 0; i < count; i++) {
        const ro_record *record;
        RO_TRY(find(checkpoint, names[i], &record));
        if (check_fit(record, variables[i], validate_shape))
            return ro_error_prepend("cannot restore '%s' from '%s': ", names[i], checkpoint->path);
    }

    ro_tensor **values = ro_calloc(count, sizeof(ro_tensor *));
    if (!values)
        return RO_RESOURCE_EXHAUSTED;

    int32_t read = 0;
    while (read < count && (values[read] = ro_checkpoint_read(context, checkpoint, names[read])))
        read++;

    ro_status status =
        read == count ? ro_variables_store(variables, values, count, validate_shape) : ro_failure();
    for (int32_t i = 0; i < read; i++)
        ro_unref(values[i]);
    ro_free(values);
    return status;
}
