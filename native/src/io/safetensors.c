/* The safetensors format: the length of a JSON header, the header, and the tensors' bytes. */
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "io/checkpoint.h"
#include "io/json.h"

#define METADATA "__metadata__"
#define VERSION_KEY "rawops.version"
#define VERSION "1"
#define CRC_KEY "rawops.crc32c." /* A tensor's name follows. */

enum { LENGTH_BYTES = 8, CRC_DIGITS = 8, DATA_ALIGNMENT = 64, MOST_HEADER_BYTES = 100000000 };

static const char *const dtype_names[RO_DTYPE_LIMIT] = {
    [RO_BOOL] = "BOOL",     [RO_INT8] = "I8",     [RO_INT16] = "I16",   [RO_INT32] = "I32",
    [RO_INT64] = "I64",     [RO_UINT8] = "U8",    [RO_UINT16] = "U16",  [RO_UINT32] = "U32",
    [RO_UINT64] = "U64",    [RO_FLOAT16] = "F16", [RO_FLOAT32] = "F32", [RO_FLOAT64] = "F64",
    [RO_BFLOAT16] = "BF16",
};

/* ---- Writing -------------------------------------------------------------------------------- */

/* Wide elements come first, so that every tensor is aligned without a gap. */
static void lay_out(const ro_saving *saving) {
    int64_t offset = 0;

    for (int64_t width = sizeof(int64_t); width > 0; width /= 2) {
        for (ro_item *item = saving->items; item < saving->items + saving->count; item++) {
            if (ro_sizeof(item->value->dtype) != width)
                continue;

            item->offset = offset;
            item->size = ro_tensor_bytes(item->value);
            offset += item->size;
        }
    }
}

static void put_entry(ro_writer *header, const ro_item *item) {
    ro_put_json_string(header, "", item->name);
    ro_put_text(header, ":{\"dtype\":");
    ro_put_json_string(header, "", dtype_names[item->value->dtype]);
    ro_put_text(header, ",\"shape\":");
    ro_put_json_counts(header, item->value->shape.dims, item->value->shape.rank);
    ro_put_text(header, ",\"data_offsets\":");
    ro_put_json_counts(header, (const int64_t[]){item->offset, item->offset + item->size}, 2);
    ro_put_text(header, "}");
}

/* Its length does not depend on the values of the checksums. */
static ro_status make_header(const ro_saving *saving, ro_writer *header) {
    header->size = 0;
    ro_put_fixed(header, LENGTH_BYTES, 0);
    ro_put_text(header, "{\"" METADATA "\":{\"" VERSION_KEY "\":\"" VERSION "\"");

    for (int32_t i = 0; saving->sums && i < saving->count; i++) {
        char value[16];
        ro_put_text(header, ",");
        ro_put_json_string(header, CRC_KEY, saving->items[i].name);
        ro_put(header, value, snprintf(value, sizeof value, ":\"%08x\"", saving->items[i].crc));
    }
    ro_put_text(header, "}");

    for (int32_t i = 0; i < saving->count; i++) {
        ro_put_text(header, ",");
        put_entry(header, &saving->items[i]);
    }
    ro_put_text(header, "}");

    /* Tensors are aligned like this in memory. AMD's CPUs copy slowly when just a little off. */
    while (header->status == RO_OK && header->size % DATA_ALIGNMENT != 0)
        ro_put_text(header, " ");
    RO_TRY(header->status);

    int64_t length = header->size - LENGTH_BYTES;
    if (length > MOST_HEADER_BYTES)
        return ro_invalid("the names and shapes take more than the 100 MB that the format allows");

    memcpy(header->data, &length, LENGTH_BYTES);
    return RO_OK;
}

static ro_status write_file(const ro_saving *saving, ro_draft *draft, ro_writer *header) {
    RO_TRY(ro_draft_open(draft, saving->path, saving->syncs));
    RO_TRY(make_header(saving, header));

    for (ro_item *item = saving->items; item < saving->items + saving->count; item++) {
        ro_bytes bytes = {item->value->data, item->size};
        RO_TRY(ro_draft_write(draft, header->size + item->offset, bytes,
                              saving->sums ? &item->crc : NULL));
    }

    RO_TRY(make_header(saving, header));
    RO_TRY(ro_draft_write(draft, 0, ro_written(header), NULL));
    return ro_draft_commit(draft, saving->path);
}

ro_status ro_safetensors_save(const ro_saving *saving) {
    for (int32_t i = 0; i < saving->count; i++) {
        if (strcmp(saving->items[i].name, METADATA) == 0)
            return ro_invalid("the format keeps the name '" METADATA "' for itself");
    }
    lay_out(saving);

    ro_draft draft;
    ro_writer header = {0};
    ro_status status = write_file(saving, &draft, &header);

    ro_draft_close(&draft);
    ro_free(header.data);
    return status;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status parse_counts(ro_json *json, ro_dims *counts) {
    counts->rank = 0;
    for (int64_t i = 0; ro_json_next_item(json, i); i++)
        RO_TRY(ro_dims_push(counts, ro_json_count(json)));
    return json->status;
}

static void set_dtype(ro_record *record, ro_bytes name) {
    for (ro_dtype dtype = 0; dtype < RO_DTYPE_LIMIT; dtype++) {
        if (dtype_names[dtype] && ro_bytes_equal(name, dtype_names[dtype]))
            record->dtype = dtype;
    }

    if (record->dtype != RO_NO_DTYPE)
        name = ro_bytes_of(ro_dtype_name(record->dtype));
    memcpy(record->dtype_name, name.data, ro_min(name.size, sizeof record->dtype_name - 1));
}

static ro_status parse_entry(ro_checkpoint *checkpoint, ro_json *json, ro_bytes name,
                             int64_t data_start) {
    ro_dims shape = {.rank = RO_UNKNOWN}, offsets = {0};
    ro_bytes key, dtype = {0};

    for (int64_t i = 0; ro_json_next_member(json, i, &key); i++) {
        if (ro_bytes_equal(key, "dtype"))
            dtype = ro_json_string(json);
        else if (ro_bytes_equal(key, "shape"))
            RO_TRY(parse_counts(json, &shape));
        else if (ro_bytes_equal(key, "data_offsets"))
            RO_TRY(parse_counts(json, &offsets));
        else
            ro_json_skip(json);
    }
    RO_TRY(json->status);

    if (!dtype.size || shape.rank < 0 || offsets.rank != 2 || offsets.dims[1] < offsets.dims[0])
        return ro_corrupt("it needs a dtype, a shape and two rising data_offsets");
    RO_TRY(ro_source_check(checkpoint->shards, data_start, offsets.dims[1]));

    ro_record *record;
    RO_TRY(ro_add_record(checkpoint, name, ro_shape_of(&shape), true, &record));
    set_dtype(record, dtype);
    record->offset = data_start + offsets.dims[0];
    record->size = offsets.dims[1] - offsets.dims[0];
    return ro_check_record_size(record);
}

typedef struct checksum {
    ro_bytes name;
    uint32_t crc;
} checksum;

/* The metadata may come before the tensors that it describes, so its checksums wait in a list. */
static ro_status parse_metadata(ro_json *json, ro_writer *checksums) {
    ro_bytes key;
    if (ro_json_accept(json, "null"))
        return RO_OK;

    for (int64_t i = 0; ro_json_next_member(json, i, &key); i++) {
        ro_bytes value = ro_json_string(json);
        RO_TRY(json->status);

        if (ro_bytes_equal(key, VERSION_KEY) && !ro_bytes_equal(value, VERSION))
            return ro_fail(RO_UNIMPLEMENTED, "it has format version %.*s, and needs a newer rawops",
                           RO_BYTES_ARGS(value));
        if (!ro_take_prefix(&key, CRC_KEY))
            continue;

        char digits[CRC_DIGITS + 1] = {0};
        if (value.size == CRC_DIGITS)
            memcpy(digits, value.data, CRC_DIGITS);
        if (strspn(digits, "0123456789abcdef") != CRC_DIGITS)
            return ro_corrupt("the checksum of '%.*s' is corrupt", RO_BYTES_ARGS(key));

        checksum found = {key, (uint32_t)strtoul(digits, NULL, 16)};
        ro_put(checksums, &found, sizeof found);
    }
    return json->status ? json->status : checksums->status;
}

static ro_status parse_header(ro_checkpoint *checkpoint, ro_bytes text, ro_writer *checksums) {
    ro_json json = {.rest = text};
    ro_bytes key;

    for (int64_t i = 0; ro_json_next_member(&json, i, &key); i++) {
        if (ro_bytes_equal(key, METADATA))
            RO_TRY(parse_metadata(&json, checksums));
        else if (parse_entry(checkpoint, &json, key, LENGTH_BYTES + text.size))
            return ro_error_prepend("tensor '%.*s': ", RO_BYTES_ARGS(key));
    }

    const checksum *list = (const checksum *)checksums->data;
    for (size_t i = 0; i < checksums->size / sizeof *list; i++) {
        ro_record *record =
            ro_table_get(&checkpoint->by_name, list[i].name.data, list[i].name.size);
        if (record) {
            record->has_crc = true;
            record->crc = list[i].crc;
        }
    }
    return ro_json_end(&json);
}

static int by_place(const void *left, const void *right) {
    const ro_record *a = *(ro_record *const *)left, *b = *(ro_record *const *)right;

    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

/* The format wants each byte after the header in exactly one tensor. */
static ro_status check_tiling(const ro_checkpoint *checkpoint, int64_t offset) {
    ro_record **records = ro_calloc(checkpoint->count, sizeof(ro_record *));
    if (!records)
        return RO_RESOURCE_EXHAUSTED;

    for (int32_t i = 0; i < checkpoint->count; i++)
        records[i] = checkpoint->listing[i];
    qsort(records, checkpoint->count, sizeof(ro_record *), by_place);

    int32_t placed = 0;
    while (placed < checkpoint->count && records[placed]->offset == offset)
        offset += records[placed++]->size;
    ro_free(records);

    if (placed < checkpoint->count || offset != checkpoint->shards->size)
        return ro_corrupt("its tensors overlap or leave a gap at byte %" PRId64, offset);
    return RO_OK;
}

ro_status ro_safetensors_parse(ro_checkpoint *checkpoint) {
    const ro_source *file = checkpoint->shards;
    uint64_t length;
    uint8_t *text;

    RO_TRY(ro_source_read(file, 0, &length, LENGTH_BYTES, NULL, 1));
    if (length > MOST_HEADER_BYTES)
        return ro_corrupt("it is neither a safetensors file, with a header of at most 100 MB, "
                          "nor part of a TensorFlow checkpoint");
    RO_TRY(ro_source_load(file, LENGTH_BYTES, length, &text));

    ro_writer checksums = {0};
    ro_status status = parse_header(checkpoint, (ro_bytes){text, (int64_t)length}, &checksums);
    ro_free(checksums.data);
    ro_free(text);
    return status ? status : check_tiling(checkpoint, LENGTH_BYTES + (int64_t)length);
}
