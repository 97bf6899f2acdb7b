/*
 * Writing a tensor bundle, so that the prefix names a whole checkpoint at every moment.
 *
 * Renaming the index is what commits. The name of the data file includes the number of shards,
 * which the index states. So while the old index needs the usual name, the new data is committed
 * as the only file of two shards. Then it is linked to the usual name and committed again.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/bundle.h"
#include "io/crc32c.h"
#include "io/sorted_table.h"

enum { USUAL_SHARDS = 1, INTERIM_SHARDS = 2 };

typedef struct paths {
    char index[RO_PATH_BYTES], usual[RO_PATH_BYTES], interim[RO_PATH_BYTES];
} paths;

/* ---- The data ------------------------------------------------------------------------------- */

static ro_status write_strings(const ro_draft *draft, ro_item *item) {
    ro_writer bytes = {0};
    uint32_t crc = 0;
    int64_t length;

    for (int64_t i = 0; i < item->value->size; i++) {
        ro_tensor_string(item->value, i, &length);
        ro_put_varint(&bytes, length);
        crc = ro_crc32c(crc, &length, 4);
    }

    int32_t lengths_end = bytes.size;
    ro_put_fixed(&bytes, 4, ro_crc32c_mask(crc));
    for (int64_t i = 0; i < item->value->size; i++) {
        const char *text = ro_tensor_string(item->value, i, &length);
        ro_put(&bytes, text, length);
    }

    ro_status status = bytes.status;
    if (!status) {
        item->size = bytes.size;
        item->crc = ro_crc32c(crc, bytes.data + lengths_end, bytes.size - lengths_end);
        status = ro_draft_write(draft, item->offset, ro_written(&bytes), NULL);
    }
    ro_free(bytes.data);
    return status;
}

static ro_status write_data(const ro_saving *saving, const char *path, ro_draft *draft) {
    int64_t offset = 0;
    RO_TRY(ro_draft_open(draft, path, saving->syncs));

    for (ro_item *item = saving->items; item < saving->items + saving->count; item++) {
        ro_bytes bytes = {item->value->data, ro_tensor_bytes(item->value)};
        item->offset = offset;
        item->size = bytes.size;

        if (item->value->dtype == RO_STRING)
            RO_TRY(write_strings(draft, item));
        else
            RO_TRY(ro_draft_write(draft, offset, bytes, &item->crc));
        offset += item->size;
    }
    return ro_draft_finish(draft);
}

/* ---- The index ------------------------------------------------------------------------------ */

static void put_header(ro_writer *value, int32_t num_shards) {
    ro_put_int_field(value, RO_HEADER_SHARDS, num_shards);

    int32_t version = ro_begin_field(value, RO_HEADER_VERSION);
    ro_put_int_field(value, RO_VERSION_PRODUCER, RO_BUNDLE_VERSION);
    ro_end_field(value, version);
}

static void put_entry(ro_writer *value, const ro_item *item) {
    ro_put_int_field(value, RO_ENTRY_DTYPE, item->value->dtype);
    ro_put_shape_field(value, RO_ENTRY_SHAPE, item->value->shape);
    ro_put_int_field(value, RO_ENTRY_OFFSET, item->offset);
    ro_put_int_field(value, RO_ENTRY_SIZE, item->size);
    ro_put_number_field(value, RO_ENTRY_CRC, RO_WIRE_FIXED32, ro_crc32c_mask(item->crc));
}

static ro_status commit_index(const ro_saving *saving, const char *path, int32_t num_shards) {
    ro_table_builder builder = {0};
    ro_writer value = {0};

    put_header(&value, num_shards);
    ro_sorted_table_add(&builder, ro_bytes_of(""), ro_written(&value), saving->count == 0);

    for (int32_t i = 0; i < saving->count; i++) {
        value.size = 0;
        put_entry(&value, &saving->items[i]);
        ro_sorted_table_add(&builder, ro_bytes_of(saving->items[i].name), ro_written(&value),
                            i == saving->count - 1);
    }

    ro_writer file = ro_sorted_table_finish(&builder);
    ro_status status = value.status ? value.status : file.status;
    if (!status)
        status = ro_replace(path, ro_written(&file), saving->syncs);

    ro_free(value.data);
    ro_free(file.data);
    return status;
}

/* ---- Committing ----------------------------------------------------------------------------- */

static ro_status move_to_usual_name(const ro_saving *saving, const paths *names) {
    ro_draft twin;

    ro_status status = ro_draft_link(&twin, names->usual, saving->syncs, names->interim);
    if (status) {
        ro_draft_close(&twin);
        status = write_data(saving, names->usual, &twin);
    }
    if (!status)
        status = ro_draft_commit(&twin, names->usual);

    ro_draft_close(&twin);
    return status ? status : commit_index(saving, names->index, USUAL_SHARDS);
}

/* Puts the data under `path`, which the index does not name. Then it makes the index name it. */
static ro_status commit_as(const ro_saving *saving, const paths *names, ro_draft *data,
                           const char *path, int32_t num_shards) {
    ro_status status = ro_draft_commit(data, path);
    if (!status)
        status = commit_index(saving, names->index, num_shards);
    if (!status)
        return RO_OK;

    /* Now the data only takes up room, unless the failure came after the index was renamed. */
    char message[RO_PATH_BYTES];
    int32_t named;
    (void)snprintf(message, sizeof message, "%s", ro_error_message());
    if (ro_bundle_count_shards(names->index, &named) == RO_OK && named != num_shards)
        unlink(path);
    return ro_error_set(status, message);
}

static ro_status commit(const ro_saving *saving, const paths *names, ro_draft *data) {
    int32_t old_shards;
    ro_draft_lock_folder(data);
    RO_TRY(ro_bundle_count_shards(names->index, &old_shards));

    if (old_shards == USUAL_SHARDS) {
        RO_TRY(commit_as(saving, names, data, names->interim, INTERIM_SHARDS));

        /* The save has taken effect, and is whole under either name. */
        if (move_to_usual_name(saving, names) == RO_OK)
            unlink(names->interim);
        return RO_OK;
    }

    RO_TRY(commit_as(saving, names, data, names->usual, USUAL_SHARDS));
    for (int32_t shard = 0; shard < old_shards; shard++) {
        char path[RO_PATH_BYTES];
        if (ro_shard_path(path, saving->path, shard, old_shards) == RO_OK)
            unlink(path);
    }
    return RO_OK;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const ro_item *)a)->name, ((const ro_item *)b)->name);
}

ro_status ro_bundle_save(const ro_saving *saving) {
    paths names;
    RO_TRY(ro_path(names.index, "%s.index", saving->path));
    RO_TRY(ro_shard_path(names.usual, saving->path, 0, USUAL_SHARDS));
    RO_TRY(ro_shard_path(names.interim, saving->path, 0, INTERIM_SHARDS));
    qsort(saving->items, saving->count, sizeof(ro_item), by_name);

    ro_draft data;
    ro_status status = write_data(saving, names.usual, &data);
    if (!status)
        status = commit(saving, &names, &data);

    ro_draft_close(&data);
    return status;
}
