/*
 * A file is data blocks, an index block and a footer. The footer points at the index, whose values
 * point at the data blocks. A block is entries, the offsets of those whose key shares nothing with
 * the one before (the restarts), and their count. A compression type and a checksum follow it.
 */
#include "io/sorted_table.h"

#include "core/memory.h"
#include "io/crc32c.h"
#include "io/snappy.h"

static const uint64_t magic = 0xdb4775248b80fb57;

enum { FOOTER_BYTES = 48, MAGIC_BYTES = 8, BLOCK_BYTES = 256 << 10 };
enum { UNCOMPRESSED = 0, SNAPPY = 1 };

/* Shared prefixes let keys outgrow their blocks, but TensorFlow's by no more than 16 times. */
enum { MOST_KEY_GROWTH = 64 };

/* ---- Reading -------------------------------------------------------------------------------- */

typedef struct reader {
    ro_bytes file;
    ro_arena **arena;
    int64_t blocks_end, key_budget;
    ro_writer key, index_key;
    ro_visit_fn *visit;
    void *user;
} reader;

static ro_status corrupt(void) {
    return ro_corrupt("the index is cut short or corrupt");
}

/* Follows the pointer at the front of `handle`, and gives that block as it is stored. */
static ro_status find_block(const reader *table, ro_bytes *handle, ro_bytes *block) {
    ro_bytes rest = table->file, before;
    uint64_t offset, size, compression, crc;

    if (!ro_take_varint(handle, &offset) || !ro_take_varint(handle, &size) ||
        !ro_take(&rest, offset, &before) || !ro_take(&rest, size, block) ||
        !ro_take_fixed(&rest, 1, &compression) || !ro_take_fixed(&rest, 4, &crc))
        return corrupt();
    if (crc != ro_crc32c_mask(ro_crc32c(0, block->data, block->size + 1)))
        return ro_corrupt("the index is corrupt: a block fails its checksum");
    return RO_OK;
}

static ro_status open_block(reader *table, ro_bytes block, ro_bytes *entries) {
    uint8_t compression = block.data[block.size];
    uint32_t restarts;

    if (compression == SNAPPY)
        RO_TRY(ro_snappy_expand(block, table->arena, &block));
    else if (compression != UNCOMPRESSED)
        return ro_fail(RO_UNIMPLEMENTED, "the index is compressed by the unknown method %d",
                       compression);

    if (block.size < 4)
        return corrupt();
    memcpy(&restarts, block.data + block.size - 4, 4);
    if (restarts >= block.size / 4)
        return corrupt();

    table->key_budget += MOST_KEY_GROWTH * block.size;
    *entries = (ro_bytes){block.data, block.size - 4 * (restarts + 1LL)};
    return RO_OK;
}

static ro_status visit_entries(reader *table, ro_bytes entries, ro_writer *key, ro_visit_fn *visit,
                               void *user) {
    while (entries.size > 0) {
        uint64_t shared, added, value_size;
        ro_bytes old_end = ro_written(key), kept, new_end, value;

        if (!ro_take_varint(&entries, &shared) || !ro_take_varint(&entries, &added) ||
            !ro_take_varint(&entries, &value_size) || !ro_take(&entries, added, &new_end) ||
            !ro_take(&entries, value_size, &value) || !ro_take(&old_end, shared, &kept))
            return corrupt();

        table->key_budget -= kept.size + new_end.size;
        if (table->key_budget < 0 || (key->size > 0 && ro_bytes_compare(old_end, new_end) >= 0))
            return corrupt();

        key->size = (int32_t)kept.size;
        ro_put(key, new_end.data, new_end.size);
        RO_TRY(key->status);
        RO_TRY(visit(user, ro_written(key), value));
    }
    return RO_OK;
}

static ro_status visit_block(void *user, ro_bytes last_key, ro_bytes handle) {
    reader *table = user;
    ro_bytes block, entries;
    (void)last_key;

    /* Blocks follow one another, so no byte is read twice. */
    RO_TRY(find_block(table, &handle, &block));
    if (block.data - table->file.data < table->blocks_end)
        return corrupt();
    table->blocks_end = block.data + block.size - table->file.data;

    RO_TRY(open_block(table, block, &entries));
    if (entries.size == 0)
        return corrupt();
    return visit_entries(table, entries, &table->key, table->visit, table->user);
}

bool ro_is_sorted_table(const ro_source *file) {
    uint64_t end;
    return file->size >= FOOTER_BYTES &&
           !ro_source_read(file, file->size - MAGIC_BYTES, &end, MAGIC_BYTES, NULL, 1) &&
           end == magic;
}

ro_status ro_sorted_table_visit(ro_bytes file, ro_arena **arena, ro_visit_fn *visit, void *user) {
    reader table = {file, arena, .visit = visit, .user = user};
    ro_source source = ro_source_of(file);
    if (!ro_is_sorted_table(&source))
        return corrupt();

    ro_bytes footer = {file.data + file.size - FOOTER_BYTES, FOOTER_BYTES}, filters, index;
    RO_TRY(find_block(&table, &footer, &filters));
    RO_TRY(find_block(&table, &footer, &index));
    RO_TRY(open_block(&table, index, &index));

    ro_status status = visit_entries(&table, index, &table.index_key, visit_block, &table);
    ro_free(table.key.data);
    ro_free(table.index_key.data);
    return status;
}

ro_status ro_sorted_table_read(const ro_source *file, ro_arena **arena, ro_visit_fn *visit,
                               void *user) {
    uint8_t *bytes = ro_arena_alloc(arena, file->size);
    if (!bytes)
        return ro_failure();

    RO_TRY(ro_source_read(file, 0, bytes, file->size, NULL, 1));
    return ro_sorted_table_visit((ro_bytes){bytes, file->size}, arena, visit, user);
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* Every entry is a restart. That costs a few bytes, beside tensors that take far more. */
static void put_entry(ro_writer *block, int32_t block_start, ro_writer *restarts, ro_bytes key,
                      ro_bytes value) {
    ro_put_fixed(restarts, 4, block->size - block_start);
    ro_put_varint(block, 0);
    ro_put_varint(block, key.size);
    ro_put_varint(block, value.size);
    ro_put(block, key.data, key.size);
    ro_put(block, value.data, value.size);
}

/* Moves the bytes of `part`, or its failure, to the end of `whole`. */
static void drain(ro_writer *whole, ro_writer *part) {
    if (whole->status == RO_OK)
        whole->status = part->status;

    ro_put(whole, part->data, part->size);
    ro_free(part->data);
    *part = (ro_writer){0};
}

/* Ends the block at the end of the file, and writes a pointer to it into `handle`. */
static void end_block(ro_table_builder *builder, ro_writer *restarts, ro_writer *handle) {
    ro_writer *file = &builder->file;
    int32_t start = builder->block_start, count = restarts->size / 4;

    drain(file, restarts);
    ro_put_fixed(file, 4, count);
    ro_put_varint(handle, start);
    ro_put_varint(handle, file->size - start);

    ro_put_fixed(file, 1, UNCOMPRESSED);
    if (file->status == RO_OK)
        ro_put_fixed(file, 4, ro_crc32c_mask(ro_crc32c(0, file->data + start, file->size - start)));
    builder->block_start = file->size;
}

void ro_sorted_table_add(ro_table_builder *builder, ro_bytes key, ro_bytes value, bool is_last) {
    put_entry(&builder->file, builder->block_start, &builder->restarts, key, value);
    if (!is_last && builder->file.size - builder->block_start < BLOCK_BYTES)
        return;

    ro_writer handle = {0};
    end_block(builder, &builder->restarts, &handle);
    put_entry(&builder->index, 0, &builder->index_restarts, key, ro_written(&handle));

    handle.size = 0; /* Only a failure is left to pass on. */
    drain(&builder->index, &handle);
}

void ro_sorted_table_push(ro_table_builder *builder, bool is_last) {
    ro_sorted_table_add(builder, ro_written(&builder->key), ro_written(&builder->value), is_last);
    builder->key.size = builder->value.size = 0;
}

ro_writer ro_sorted_table_finish(ro_table_builder *builder) {
    static const uint8_t padding[FOOTER_BYTES];
    ro_writer footer = {0};

    drain(&builder->file, &builder->key);
    drain(&builder->file, &builder->value);

    ro_put_fixed(&builder->restarts, 4, 0); /* An empty block of filters. */
    end_block(builder, &builder->restarts, &footer);

    drain(&builder->file, &builder->index);
    end_block(builder, &builder->index_restarts, &footer);

    ro_put(&footer, padding, FOOTER_BYTES - MAGIC_BYTES - footer.size);
    ro_put_fixed(&footer, MAGIC_BYTES, magic);
    drain(&builder->file, &footer);
    return builder->file;
}

ro_status ro_sorted_table_save(ro_table_builder *builder, const char *path, bool syncs) {
    ro_writer file = ro_sorted_table_finish(builder);
    ro_status status = file.status ? file.status : ro_replace(path, ro_written(&file), syncs);

    ro_free(file.data);
    return status;
}
