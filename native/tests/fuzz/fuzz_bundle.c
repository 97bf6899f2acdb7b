/* A tensor bundle. The input is the length of the data file in a byte, that file, and the index. */
#include "core/memory.h"
#include "io/bundle.h"
#include "io/crc32c.h"
#include "io/sorted_table.h"
#include "samples.h"

#define BYTES(literal) ((ro_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Adds the entry of a vector whose bytes are `value`, or else that is made of these `parts`. */
static void add_entry(ro_table_builder *index, ro_writer *data, ro_bytes key, ro_dtype dtype,
                      ro_bytes shape, ro_bytes value, ro_bytes parts) {
    ro_writer entry = {0};

    ro_put_int_field(&entry, RO_ENTRY_DTYPE, dtype);
    ro_put_bytes_field(&entry, RO_ENTRY_SHAPE, shape);
    ro_put_int_field(&entry, RO_ENTRY_OFFSET, data->size);
    ro_put_int_field(&entry, RO_ENTRY_SIZE, value.size);
    ro_put_int_field(&entry, RO_ENTRY_CRC, ro_crc32c_mask(0));
    ro_put(&entry, parts.data, parts.size);
    ro_put(data, value.data, value.size);

    ro_sorted_table_add(index, key, ro_written(&entry), parts.size > 0);
    ro_free(entry.data);
}

static void add_object_graph(ro_table_builder *index, ro_writer *data) {
    static const char *const names[] = {"v", "m", "flags"};
    static const int32_t links[] = {0, 1, -1, 0, 1, 1, 1, -1, -1};
    ro_writer value = {0};
    int64_t size;
    const char *text = ro_tensor_string(keep(ro_object_graph_encode(names, links, 3)), 0, &size);

    ro_put_varint(&value, size);
    ro_put_fixed(&value, 4, ro_crc32c_mask(0));
    ro_put(&value, text, size);
    add_entry(index, data, BYTES("_CHECKPOINTABLE_OBJECT_GRAPH"), RO_STRING, BYTES(""),
              ro_written(&value), BYTES(""));
    ro_free(value.data);
}

void write_sample(ro_writer *sample) {
    const ro_bytes none = BYTES(""), two = BYTES("\x12\2\x08\2"), four = BYTES("\x12\2\x08\4");
    const ro_bytes halves = BYTES("\x3a\4\x0a\2\x10\2\x3a\6\x0a\4\x08\2\x10\2");
    ro_table_builder builder = {0};
    ro_writer data = {0};

    ro_sorted_table_add(&builder, none, BYTES("\x08\1\x1a\2\x08\1"), false);
    add_entry(&builder, &data, BYTES("\0w\0\1\1\1\x80\x82"), RO_INT8, two, BYTES("ab"), none);
    add_entry(&builder, &data, BYTES("\0w\0\1\1\1\x82\x82"), RO_INT8, two, BYTES("cd"), none);
    if (draw(2))
        add_object_graph(&builder, &data);
    add_entry(&builder, &data, BYTES("flags"), RO_BOOL, four, BYTES("\1\0\0\1"), none);
    add_entry(&builder, &data, BYTES("w"), RO_INT8, four, none, halves);

    ro_writer index = ro_sorted_table_finish(&builder);
    ro_put_fixed(sample, 1, data.size);
    ro_put(sample, data.data, data.size);
    ro_put(sample, index.data, index.size);
    ro_free(index.data);
    ro_free(data.data);
}

void fuzz_one(const uint8_t *data, size_t size) {
    ro_bytes index = {data, (int64_t)size}, shard;
    uint64_t length;

    if (ro_take_fixed(&index, 1, &length) && ro_take(&index, length, &shard))
        read_checkpoint(ro_checkpoint_parse(RO_TENSOR_BUNDLE, index, shard));
}
