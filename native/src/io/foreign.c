#include "io/foreign.h"

#include "io/crc32c.h"
#include "io/sorted_table.h"

enum { HEAD_BYTES = 1024 };

static const struct {
    const char *name, *reader;
} kinds[] = {
    [RO_CHECKPOINT_FILE] = {"a checkpoint", "`load` or `train.load_checkpoint`"},
    [RO_GRAPH_FILE] = {"a GraphDef", "`GraphDef.FromString` and `import_graph_def`"},
    [RO_META_GRAPH_FILE] = {"a MetaGraph", "`compat.v1.train.import_meta_graph`"},
    [RO_SAVED_MODEL_FILE] = {"a SavedModel", "`saved_model.load`"},
};

bool ro_is_safetensors(const ro_source *file) {
    uint8_t head[9];
    return file->size >= (int64_t)sizeof head &&
           !ro_source_read(file, 0, head, sizeof head, NULL, 1) && head[7] == 0 && head[8] == '{';
}

static bool has_at(ro_bytes head, int64_t offset, const char *text) {
    ro_bytes before;
    return ro_take(&head, offset, &before) && ro_take_prefix(&head, text);
}

/* Steps into a field of text or a message, of which the head may have only the start. */
static bool enter(ro_bytes *rest, const char *tag, uint64_t *size) {
    return ro_take_prefix(rest, tag) && ro_take_varint(rest, size);
}

/*
 * A graph starts with a node, whose first fields are its name and its op. A MetaGraph starts with
 * facts, whose first field is a version, a list of ops or a tag, or else with its graph.
 */
static ro_file_kind kind_of_message(ro_bytes head) {
    ro_bytes name;
    uint64_t size;

    if (has_at(head, 0, "\x08\x01\x12") || has_at(head, 0, "saved_model_schema_version") ||
        has_at(head, 0, "meta_graphs {"))
        return RO_SAVED_MODEL_FILE;
    if (has_at(head, 0, "meta_info_def {"))
        return RO_META_GRAPH_FILE;
    if (has_at(head, 0, "node {"))
        return RO_GRAPH_FILE;
    if (!enter(&head, "\x0a", &size))
        return RO_OTHER_FILE;

    bool has_name = enter(&head, "\x0a", &size) && ro_take(&head, size, &name);
    if (!enter(&head, "\x12", &size) || head.size == 0)
        return RO_OTHER_FILE;
    if (head.data[0] == '\x0a')
        return RO_META_GRAPH_FILE;
    return has_name && head.data[0] >= 'A' ? RO_GRAPH_FILE : RO_OTHER_FILE;
}

/* Each record starts with its length and a checksum of that. */
static bool is_tfrecord(ro_bytes head) {
    ro_bytes length;
    uint64_t crc;

    return ro_take(&head, 8, &length) && ro_take_fixed(&head, 4, &crc) &&
           crc == ro_crc32c_mask(ro_crc32c(0, length.data, length.size));
}

static const char *describe_other(ro_bytes head) {
    static const struct {
        int32_t offset;
        const char *mark, *what;
    } known[] = {
        {0, "version https://git-lfs",
         "a Git LFS pointer: fetch the real file with `git lfs pull`"},
        {0, "\x89HDF\r\n", "an HDF5 file, such as Keras writes"},
        {0, "\x80\x02", "a Python pickle"},
        {0, "\x80\x03", "a Python pickle"},
        {0, "\x80\x04\x95", "a Python pickle"},
        {0, "\x80\x05\x95", "a Python pickle"},
        {0, "PK\x03\x04", "a zip archive, such as PyTorch's pickle, a .keras or an .npz file"},
        {0, "\x93NUMPY", "a NumPy .npy file"},
        {0, "GGUF", "a GGUF file"},
        {4, "TFL3", "a TensorFlow Lite model, which needs LiteRT"},
        {0, "\x1f\x8b\x08", "a gzip file"},
        {0, "<!DOCTYPE", "a web page"},
        {0, "<!doctype", "a web page"},
        {0, "model_checkpoint_path", "a list of checkpoints: give one of the prefixes in it"},
        {23, "brain.Event:", "a log of events: read it with `compat.v1.train.summary_iterator`"},
    };

    for (int32_t i = 0; i < RO_COUNT(known); i++) {
        if (has_at(head, known[i].offset, known[i].mark))
            return known[i].what;
    }
    return is_tfrecord(head) ? "a TFRecord file: read it with `data.TFRecordDataset`" : NULL;
}

void ro_explain_foreign(const ro_source *file, ro_file_kind expected) {
    uint8_t bytes[HEAD_BYTES];
    ro_bytes head = {bytes, ro_min(file->size, HEAD_BYTES)};
    if (ro_source_read(file, 0, bytes, head.size, NULL, 1))
        return;

    /* The length at the start of a safetensors file can look like anything. */
    bool is_checkpoint = ro_is_safetensors(file) || ro_is_sorted_table(file);
    ro_file_kind kind = is_checkpoint ? RO_CHECKPOINT_FILE : kind_of_message(head);
    const char *other = kind == RO_OTHER_FILE ? describe_other(head) : NULL;

    if (other)
        ro_error_format(ro_failure(), "it is not %s but %s", kinds[expected].name, other);
    else if (kind != expected && kind != RO_OTHER_FILE)
        ro_error_format(ro_failure(), "it is not %s but %s: read it with %s", kinds[expected].name,
                        kinds[kind].name, kinds[kind].reader);
}
