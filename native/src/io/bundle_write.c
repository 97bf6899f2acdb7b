/*
 * Writing a tensor bundle, so that the prefix names a whole checkpoint at every moment.
 *
 * Renaming the index is what commits, and no file is replaced before that. The name of the data
 * file includes the number of shards, which the index states. So if the usual name is taken, the
 * new data is committed as the only file of more shards. Then it is linked to the usual name and
 * committed again.
 */
#include <stdio.h>

#include "core/memory.h"
#include "io/bundle.h"
#include "io/crc32c.h"
#include "io/sorted_table.h"

enum { USUAL_SHARDS = 1 };

typedef struct paths {
    char index[RO_PATH_BYTES], usual[RO_PATH_BYTES], vacant[RO_PATH_BYTES];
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

static void put_whole(ro_writer *value, const ro_item *part, const ro_item *end) {
    ro_put_int_field(value, RO_ENTRY_DTYPE, part->value->dtype);
    ro_put_shape_field(value, RO_ENTRY_SHAPE, part->whole);
    for (; part < end; part++)
        ro_put_box_field(value, RO_ENTRY_SLICES, part->box);
}

static ro_status commit_index(const ro_saving *saving, const char *path, int32_t num_shards) {
    const ro_item *end = saving->items + saving->count;
    ro_table_builder table = {0};

    put_header(&table.value, num_shards);
    ro_sorted_table_push(&table, saving->count == 0);

    /* The keys of parts sort before all names. */
    for (const ro_item *item = saving->items; item < end; item++) {
        if (item->box) {
            ro_part_key(&table.key, ro_bytes_of(item->name), item->box);
            put_entry(&table.value, item);
            ro_sorted_table_push(&table, false);
        }
    }

    for (const ro_item *item = saving->items, *next; item < end; item = next) {
        next = ro_end_of_name(saving, item);
        ro_put_text(&table.key, item->name);
        if (item->box)
            put_whole(&table.value, item, next);
        else
            put_entry(&table.value, item);
        ro_sorted_table_push(&table, next == end);
    }
    return ro_sorted_table_save(&table, path, saving->syncs);
}

/* ---- Committing ----------------------------------------------------------------------------- */

static ro_status move_to_usual_name(const ro_saving *saving, const paths *names) {
    ro_draft twin;

    ro_status status = ro_draft_link(&twin, names->usual, saving->syncs, names->vacant);
    if (status) {
        ro_draft_close(&twin);
        status = write_data(saving, names->usual, &twin);
    }
    if (!status)
        status = ro_draft_commit(&twin, names->usual);

    ro_draft_close(&twin);
    return status ? status : commit_index(saving, names->index, USUAL_SHARDS);
}

/* Puts the data under the vacant name. Then it makes the index name it. */
static ro_status commit_as(const ro_saving *saving, const paths *names, ro_draft *data,
                           int32_t num_shards) {
    ro_status status = ro_draft_commit(data, names->vacant);
    if (!status)
        status = commit_index(saving, names->index, num_shards);
    if (!status)
        return RO_OK;

    /* Now the data only takes up room, unless the failure came after the index was renamed. */
    char message[RO_PATH_BYTES];
    int32_t named;
    (void)snprintf(message, sizeof message, "%s", ro_error_message());
    if (ro_bundle_count_shards(names->index, &named) == RO_OK && named != num_shards)
        ro_path_remove(names->vacant);
    return ro_error_set(status, message);
}

/* An index that we cannot parse may need any file that is there. */
static ro_status find_vacancy(const ro_saving *saving, paths *names, int32_t old_shards,
                              int32_t *num_shards) {
    ro_file_info info;

    for (*num_shards = USUAL_SHARDS; *num_shards <= RO_MOST_SHARDS; ++*num_shards) {
        RO_TRY(ro_shard_path(names->vacant, saving->path, 0, *num_shards));
        if (*num_shards != old_shards && ro_path_info(names->vacant, &info))
            return RO_OK;
    }
    return ro_fail(RO_ALREADY_EXISTS, "every name for a data file is taken");
}

static void remove_shard(const char *prefix, int32_t shard, int32_t num_shards) {
    char path[RO_PATH_BYTES];
    if (ro_shard_path(path, prefix, shard, num_shards) == RO_OK)
        ro_path_remove(path);
}

static ro_status commit(const ro_saving *saving, paths *names, ro_draft *data) {
    int32_t old_shards, num_shards;

    ro_draft_lock_folder(data);
    RO_TRY(ro_bundle_count_shards(names->index, &old_shards));
    RO_TRY(find_vacancy(saving, names, old_shards, &num_shards));
    RO_TRY(commit_as(saving, names, data, num_shards));

    /* The save has taken effect, and is whole under either name. */
    for (int32_t shard = 0; old_shards > USUAL_SHARDS && shard < old_shards; shard++)
        remove_shard(saving->path, shard, old_shards);
    if (num_shards > USUAL_SHARDS && move_to_usual_name(saving, names) == RO_OK) {
        for (; num_shards > USUAL_SHARDS; num_shards--)
            remove_shard(saving->path, 0, num_shards);
    }
    return RO_OK;
}

void ro_bundle_remove(const ro_checkpoint *checkpoint) {
    char index[RO_PATH_BYTES];
    if (ro_path(index, "%s.index", checkpoint->path) || ro_path_remove(index))
        return;

    for (int32_t shard = 0; shard < checkpoint->num_shards; shard++)
        remove_shard(checkpoint->path, shard, checkpoint->num_shards);
}

ro_status ro_bundle_save(const ro_saving *saving) {
    paths names;
    RO_TRY(ro_path(names.index, "%s.index", saving->path));
    RO_TRY(ro_shard_path(names.usual, saving->path, 0, USUAL_SHARDS));
    RO_TRY(ro_sort_items(saving));

    ro_draft data;
    ro_status status = write_data(saving, names.usual, &data);
    if (!status)
        status = commit(saving, &names, &data);

    ro_draft_close(&data);
    return status;
}
