/* Reading a tensor bundle. */
#include "core/memory.h"
#include "io/bundle.h"
#include "io/crc32c.h"
#include "io/sorted_table.h"

/* ---- The index ------------------------------------------------------------------------------ */

static ro_status check_version(ro_message message) {
    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == RO_VERSION_MIN_CONSUMER && field.value > RO_BUNDLE_VERSION)
            return ro_fail(RO_UNIMPLEMENTED, "bundle version %" PRIu64 " needs a newer rawops",
                           field.value);
    }
    return message.status;
}

static ro_status parse_header(ro_message message, int32_t *num_shards) {
    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == RO_HEADER_SHARDS && field.value > RO_MOST_SHARDS)
            return ro_corrupt("the index claims %" PRIu64 " data files", field.value);
        if (field.number == RO_HEADER_ENDIANNESS && field.value)
            return ro_fail(RO_UNIMPLEMENTED, "a big-endian checkpoint is not supported");

        if (field.number == RO_HEADER_SHARDS)
            *num_shards = (int32_t)field.value;
        else if (field.number == RO_HEADER_VERSION)
            RO_TRY(check_version(field.body));
    }
    return message.status;
}

static ro_status parse_entry(ro_checkpoint *checkpoint, ro_bytes key, ro_bytes entry) {
    ro_message message = {.bytes = entry};
    uint64_t values[RO_ENTRY_SLICES] = {0};
    bool is_partitioned = false;
    ro_dims dims = {0};

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == RO_ENTRY_SHAPE)
            RO_TRY(ro_parse_shape(field.body, &dims));
        else if (field.number < RO_ENTRY_SLICES)
            values[field.number] = field.value;
        else if (field.number == RO_ENTRY_SLICES)
            is_partitioned = true;
    }
    RO_TRY(message.status);

    /* The key of a part starts with a NUL. */
    ro_record *record;
    RO_TRY(ro_add_record(checkpoint, key, ro_shape_of(&dims), key.data[0] != '\0', &record));

    ro_set_data_type(record, values[RO_ENTRY_DTYPE]);

    if (is_partitioned) {
        record->is_partitioned = true;
        ro_put(&record->boxes, entry.data, entry.size);
        return record->boxes.status;
    }
    if (values[RO_ENTRY_SHARD] >= (uint64_t)checkpoint->num_shards)
        return ro_corrupt("it is in data file %" PRIu64 ", but there are %d",
                          values[RO_ENTRY_SHARD], checkpoint->num_shards);

    record->shard = (int32_t)values[RO_ENTRY_SHARD];
    record->offset = (int64_t)values[RO_ENTRY_OFFSET];
    record->size = (int64_t)values[RO_ENTRY_SIZE];
    record->crc = ro_crc32c_unmask((uint32_t)values[RO_ENTRY_CRC]);
    record->has_crc = true;
    return ro_check_record_size(record);
}

static ro_status visit_header(void *num_shards, ro_bytes key, ro_bytes value) {
    return key.size == 0 ? parse_header((ro_message){.bytes = value}, num_shards) : RO_OK;
}

static ro_status visit_entry(void *user, ro_bytes key, ro_bytes value) {
    ro_checkpoint *checkpoint = user;

    if (key.size == 0)
        return visit_header(&checkpoint->num_shards, key, value);
    if (parse_entry(checkpoint, key, value))
        return ro_error_prepend("tensor '%.*s': ", RO_BYTES_ARGS(key));
    return RO_OK;
}

static ro_status visit_index(const ro_source *index, ro_visit_fn *visit, void *user) {
    ro_arena *memory = NULL;
    ro_status status = ro_sorted_table_read(index, &memory, visit, user);

    ro_arena_free(memory);
    return status;
}

ro_status ro_bundle_parse(ro_checkpoint *checkpoint, const ro_source *index) {
    RO_TRY(visit_index(index, visit_entry, checkpoint));
    if (checkpoint->num_shards == 0)
        return ro_corrupt("the index has no header");

    checkpoint->shards = ro_calloc(checkpoint->num_shards, sizeof(ro_source));
    return checkpoint->shards ? RO_OK : RO_RESOURCE_EXHAUSTED;
}

ro_status ro_bundle_count_shards(const char *path, int32_t *num_shards) {
    ro_source index = {0};

    *num_shards = 0;
    ro_status status = ro_source_open(&index, path);
    if (!status)
        status = visit_index(&index, visit_header, num_shards);

    ro_source_close(&index);
    return status == RO_NOT_FOUND || status == RO_DATA_LOSS || status == RO_UNIMPLEMENTED ? RO_OK
                                                                                          : status;
}

/* ---- The data ------------------------------------------------------------------------------- */

static bool is_there(const ro_source *shard) {
    return shard->is_open || shard->memory;
}

/* An index can be listed without its data, so a missing file fails only the reads that need it. */
ro_status ro_bundle_open_shards(ro_checkpoint *checkpoint, const ro_bytes *data) {
    char path[RO_PATH_BYTES];

    for (int64_t i = 0; i < checkpoint->by_name.capacity; i++) {
        const ro_record *record = checkpoint->by_name.entries[i].value;
        if (!record || record->is_partitioned || is_there(&checkpoint->shards[record->shard]))
            continue;

        ro_source *shard = &checkpoint->shards[record->shard];
        RO_TRY(ro_shard_path(path, checkpoint->path, record->shard, checkpoint->num_shards));

        if (data)
            *shard = ro_source_of(*data);
        else if (ro_source_open(shard, path) && ro_error_code() != RO_NOT_FOUND)
            return ro_error_prepend("'%s': ", path);
        checkpoint->stored_bytes += shard->size;
    }
    return RO_OK;
}

ro_status ro_bundle_check_place(const ro_checkpoint *checkpoint, const ro_record *record) {
    const ro_source *shard = &checkpoint->shards[record->shard];
    char path[RO_PATH_BYTES];

    if (is_there(shard) && ro_source_check(shard, record->offset, record->size) == RO_OK)
        return RO_OK;

    RO_TRY(ro_shard_path(path, checkpoint->path, record->shard, checkpoint->num_shards));
    if (!is_there(shard))
        return ro_fail(RO_NOT_FOUND, "its data file '%s' is missing", path);

    ro_explain_foreign(shard, RO_CHECKPOINT_FILE);
    return ro_error_prepend("'%s': ", path);
}

/* The lengths come first, then a checksum of them as fixed-width numbers, and then the text. */
static ro_status parse_strings(const ro_record *record, ro_bytes lengths, ro_tensor *tensor) {
    ro_string **strings = tensor->data;
    ro_bytes texts = lengths, text;
    uint64_t length, stored;
    uint32_t crc = 0;

    for (int64_t i = 0; i < tensor->size; i++) {
        if (!ro_take_varint(&texts, &length))
            return ro_corrupt("its strings are corrupt");
        crc = ro_crc32c(crc, &length, length > UINT32_MAX ? 8 : 4);
    }

    RO_TRY(ro_check_crc(record, ro_crc32c(crc, texts.data, texts.size)));
    if (!ro_take_fixed(&texts, 4, &stored) || stored != ro_crc32c_mask(crc))
        return ro_corrupt("its strings are corrupt");

    for (int64_t i = 0; i < tensor->size; i++) {
        if (!ro_take_varint(&lengths, &length) || !ro_take(&texts, length, &text))
            return ro_corrupt("its strings are corrupt");

        strings[i] = ro_string_new((const char *)text.data, text.size);
        if (!strings[i])
            return ro_failure();
    }
    return RO_OK;
}

ro_status ro_bundle_read_strings(const ro_checkpoint *checkpoint, const ro_record *record,
                                 ro_tensor **tensor) {
    if (ro_shape_size(record->shape) > record->size)
        return ro_corrupt("it has more strings than bytes");

    uint8_t *bytes;
    RO_TRY(
        ro_source_load(&checkpoint->shards[record->shard], record->offset, record->size, &bytes));

    *tensor = ro_tensor_alloc(RO_STRING, record->shape);
    ro_status status =
        *tensor ? parse_strings(record, (ro_bytes){bytes, record->size}, *tensor) : ro_failure();
    ro_free(bytes);
    return status;
}
