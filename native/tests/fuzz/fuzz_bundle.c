/*
 * A tensor bundle. The input is the length of the data file in a byte, that file, and the index.
 * The data file is also read as an object graph, which is all that some samples hold.
 */
#include "checkpoints.h"
#include "core/memory.h"
#include "io/bundle.h"
#include "io/crc32c.h"
#include "io/sorted_table.h"
#include "mutate.h"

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

static ro_bytes object_graph(void) {
    static const char *const names[] = {"v", "m", "flags"};
    static const int32_t links[] = {0, 1, -1, 0, 1, 1, 1, -1, -1};
    const ro_tensor *graph = keep(ro_object_graph_encode(names, links, RO_COUNT(names)));
    ro_bytes bytes;

    bytes.data = (const uint8_t *)ro_tensor_string(graph, 0, &bytes.size);
    return bytes;
}

static void add_string(ro_table_builder *index, ro_writer *data, ro_bytes key, ro_bytes text) {
    ro_writer value = {0};

    ro_put_varint(&value, text.size);
    ro_put_fixed(&value, 4, ro_crc32c_mask(0));
    ro_put(&value, text.data, text.size);
    add_entry(index, data, key, RO_STRING, BYTES(""), ro_written(&value), BYTES(""));
    ro_free(value.data);
}

static void put_files(ro_writer *input, ro_bytes data, ro_bytes index) {
    ro_put_fixed(input, 1, data.size);
    ro_put(input, data.data, data.size);
    ro_put(input, index.data, index.size);
}

static bool take_data(ro_bytes *input, ro_bytes *data) {
    uint64_t length;
    return ro_take_fixed(input, 1, &length) && ro_take(input, length, data);
}

static void put_built(ro_writer *input, ro_bytes data, ro_table_builder *builder) {
    ro_writer index = ro_sorted_table_finish(builder);

    put_files(input, data, ro_written(&index));
    ro_free(index.data);
}

/* `w` is a vector in halves. `m` is a matrix of two columns, in which an empty part may lie. */
void write_sample(ro_writer *sample) {
    const ro_bytes none = BYTES(""), two = BYTES("\x12\2\x08\2"), four = BYTES("\x12\2\x08\4");
    const ro_bytes column = BYTES("\x12\2\x08\2\x12\2\x08\1"), empty = BYTES("\x12\2\x08\2\x12\0");
    const ro_bytes halves = BYTES("\x3a\4\x0a\2\x10\2\x3a\6\x0a\4\x08\2\x10\2");
    const ro_bytes columns = BYTES("\x3a\6\x0a\0\x0a\2\x10\1\x3a\x08\x0a\0\x0a\4\x08\1\x10\1"
                                   "\x3a\6\x0a\0\x0a\2\x10\0");
    ro_table_builder index = {0};
    ro_writer data = {0};

    if (one_in(8)) {
        put_files(sample, object_graph(), none);
        return;
    }

    ro_sorted_table_add(&index, none, BYTES("\x08\1\x10\0\x1a\4\x08\1\x10\0"), one_in(4));
    add_entry(&index, &data, BYTES("\0m\0\1\1\2\x80\x7f\x80\x80"), RO_INT8, empty, none, none);
    add_entry(&index, &data, BYTES("\0m\0\1\1\2\x80\x7f\x80\x81"), RO_INT8, column, BYTES("ab"),
              none);
    add_entry(&index, &data, BYTES("\0m\0\1\1\2\x80\x7f\x81\x81"), RO_INT8, column, BYTES("cd"),
              none);
    add_entry(&index, &data, BYTES("\0w\0\1\1\1\x80\x82"), RO_INT8, two, BYTES("ab"), none);
    add_entry(&index, &data, BYTES("\0w\0\1\1\1\x82\x82"), RO_INT8, two, BYTES("cd"), none);
    add_string(&index, &data, BYTES("_CHECKPOINTABLE_OBJECT_GRAPH"), object_graph());
    add_entry(&index, &data, BYTES("flags"), RO_BOOL, four, BYTES("\1\0\0\2"), none);
    add_entry(&index, &data, BYTES("m"), RO_INT8, BYTES("\x12\2\x08\2\x12\2\x08\2"), none, columns);
    add_entry(&index, &data, BYTES("w"), RO_INT8, four, none, halves);

    put_built(sample, ro_written(&data), &index);
    ro_free(data.data);
}

/* Writing an index again, with a change to one key or entry. */
typedef struct editor {
    ro_table_builder index;
    int32_t left, target; /* These count entries from the end. */
} editor;

static ro_status count_entry(void *user, ro_bytes key, ro_bytes value) {
    (void)key;
    (void)value;
    ((editor *)user)->left++;
    return RO_OK;
}

static ro_status edit_entry(void *user, ro_bytes key, ro_bytes value) {
    editor *self = user;
    ro_writer changed = {0};

    if (--self->left == self->target) {
        ro_bytes *part = one_in(8) ? &key : &value;

        mutate_message(&changed, *part, "\x08\1|\x10\3|\x0a\2\x10\1|\x12\2\x08\1|\x18\1|\xff");
        *part = ro_written(&changed);
    }
    ro_sorted_table_add(&self->index, key, value, self->left == 0);
    ro_free(changed.data);
    return RO_OK;
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    ro_bytes index = input, data;
    ro_writer changed = {0};
    editor self = {0};
    ro_arena *memory = NULL;

    if (one_in(4) || !take_data(&index, &data)) {
        mutate_bytes(mutant, input);
    } else if (one_in(8) || ro_sorted_table_visit(index, &memory, count_entry, &self) ||
               self.left == 0) {
        mutate_message(&changed, data, "\x08\1|\x0a\2\x08\7|\x1a\2\x18\1");
        put_files(mutant, ro_written(&changed), index);
        ro_free(changed.data);
    } else {
        self.target = draw(self.left);
        ro_sorted_table_visit(index, &memory, edit_entry, &self);
        put_built(mutant, data, &self.index);
    }
    ro_arena_free(memory);
}

void fuzz_one(ro_bytes input) {
    ro_bytes data;

    if (take_data(&input, &data)) {
        read_checkpoint(RO_TENSOR_BUNDLE, input, data);
        read_object_graph(keep(ro_tensor_from_string((const char *)data.data, data.size)));
    }
}
