/* Putting a partitioned tensor together. Its entry lists boxes, and each of those has a record. */
#include "core/memory.h"
#include "io/bundle.h"

enum { SLICE_EXTENT = 1, EXTENT_START = 1, EXTENT_LENGTH = 2, WHOLE_AXIS = -1 };

typedef struct part {
    const ro_record *record;
    int64_t start[RO_MAX_RANK];
} part;

typedef struct part_list {
    ro_writer parts;
    ro_writer key; /* Of the part that is being looked for. */
    ro_table seen;
} part_list;

/* A signed number in a code that sorts as bytes: n leading ones say that it takes n bytes. */
static void put_ordered(ro_writer *key, int64_t value) {
    int32_t size = 1;
    while (size < 10 && (value < 0 ? ~value : value) >> (7 * size - 1) != 0)
        size++;

    uint32_t ones = 0xffff0000 >> size;
    for (int32_t i = 0; i < size; i++) {
        uint64_t byte = value >> ro_min(8 * (size - 1 - i), 63);
        ro_put_fixed(key, 1, byte ^ (i < 2 ? ones >> (8 - 8 * i) : 0));
    }
}

static void start_key(ro_writer *key, const ro_record *whole) {
    key->size = 0;
    ro_put_fixed(key, 1, 0);
    for (int64_t i = 0; i < whole->name.size; i++) /* The byte 0xff is followed by a NUL. */
        ro_put_fixed(key, whole->name.data[i] == 0xff ? 2 : 1, whole->name.data[i]);
    ro_put(key, "\0\1", 2);

    ro_put_fixed(key, 1, whole->shape.rank > 0);
    ro_put_fixed(key, whole->shape.rank > 0, whole->shape.rank);
}

static ro_status parse_extent(ro_message message, int64_t *start, int64_t *length) {
    *start = 0;
    *length = WHOLE_AXIS;

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == EXTENT_START)
            *start = (int64_t)field.value;
        else if (field.number == EXTENT_LENGTH)
            *length = (int64_t)field.value;
    }
    return message.status;
}

static ro_status find_part(const ro_checkpoint *checkpoint, const ro_record *whole,
                           ro_message slice, ro_writer *key, part *found) {
    ro_dims box = {0};
    start_key(key, whole);

    for (ro_field field; ro_next_field_of(&slice, SLICE_EXTENT, &field);) {
        if (box.rank == whole->shape.rank)
            return ro_corrupt("a part has too many dimensions");

        int64_t start, length, dim = whole->shape.dims[box.rank];
        RO_TRY(parse_extent(field.body, &start, &length));
        put_ordered(key, start);
        put_ordered(key, length);

        length = length == WHOLE_AXIS ? dim : length;
        if (start < 0 || length < 0 || length > dim - start)
            return ro_corrupt("a part lies outside its shape");

        found->start[box.rank] = start;
        box.dims[box.rank++] = length;
    }
    RO_TRY(slice.status);
    RO_TRY(key->status);

    const ro_record *record = ro_table_get(&checkpoint->by_name, key->data, key->size);
    if (!record || record->dtype != whole->dtype || record->partitioned.size > 0 ||
        box.rank != whole->shape.rank || !ro_shape_equal(record->shape, ro_shape_of(&box)))
        return ro_corrupt("a part is missing, or has the wrong dtype or shape");

    found->record = record;
    return RO_OK;
}

/* A repeat takes two bytes of the index, but finding it takes as long as the tensor's name is. */
static ro_status add_part(part_list *list, const part *found) {
    ro_bytes key = found->record->name;

    if (ro_table_get(&list->seen, key.data, key.size))
        return ro_corrupt("it lists a part twice");

    ro_put(&list->parts, found, sizeof *found);
    RO_TRY(list->parts.status);
    return ro_table_put(&list->seen, key.data, key.size, list);
}

/* Lists the parts, and checks that their sizes add up, before the whole is allocated. */
static ro_status list_parts(const ro_checkpoint *checkpoint, const ro_record *whole,
                            part_list *list) {
    ro_message entry = {.bytes = whole->partitioned};
    int64_t missing = ro_shape_size(whole->shape) * ro_sizeof(whole->dtype), stored = 0;

    for (int32_t i = 0; i < checkpoint->num_shards; i++)
        stored += checkpoint->shards[i].size;
    if (missing > stored)
        return ro_corrupt("it is larger than the data files");

    for (ro_field field; missing >= 0 && ro_next_field_of(&entry, RO_ENTRY_SLICES, &field);) {
        part found = {0};

        RO_TRY(find_part(checkpoint, whole, field.body, &list->key, &found));
        RO_TRY(add_part(list, &found));
        missing -= found.record->size;
    }
    RO_TRY(entry.status);
    return missing == 0 ? RO_OK : ro_corrupt("its parts do not add up to its shape");
}

/* `filled` has a bit for each element. With sizes that add up, no overlap means no gap. */
static ro_status place_rows(const part *piece, const char *data, ro_tensor *tensor,
                            uint8_t *filled) {
    ro_shape box = piece->record->shape;
    int64_t item_bytes = ro_sizeof(tensor->dtype), size = ro_shape_size(box);
    int64_t row = box.rank > 0 ? box.dims[box.rank - 1] : 1, strides[RO_MAX_RANK];
    ro_shape_strides(tensor->shape, strides);

    for (int64_t from = 0; from < size; from += row) {
        int64_t to = 0, rest = from;
        for (int32_t axis = box.rank - 1; axis >= 0; axis--) {
            to += (piece->start[axis] + rest % box.dims[axis]) * strides[axis];
            rest /= box.dims[axis];
        }

        for (int64_t i = to; i < to + row; i++) {
            if (filled[i >> 3] >> (i & 7) & 1)
                return ro_corrupt("its parts overlap");
            filled[i >> 3] |= 1 << (i & 7);
        }
        memcpy((char *)tensor->data + to * item_bytes, data + from * item_bytes, row * item_bytes);
    }
    return RO_OK;
}

static ro_status read_parts(const ro_checkpoint *checkpoint, const part *parts, size_t count,
                            int32_t threads, ro_tensor *tensor) {
    uint8_t *filled = ro_calloc(ro_ceil_div(tensor->size, 8), 1);
    ro_status status = filled ? RO_OK : RO_RESOURCE_EXHAUSTED;

    for (size_t i = 0; i < count && !status; i++) {
        const ro_record *record = parts[i].record;
        char *data = ro_buffer_alloc(record->size);

        status = data ? ro_read_record(checkpoint, record, data, threads) : RO_RESOURCE_EXHAUSTED;
        if (!status)
            status = place_rows(&parts[i], data, tensor, filled);
        ro_buffer_free(data, record->size);
    }
    ro_free(filled);
    return status;
}

ro_status ro_bundle_assemble(const ro_checkpoint *checkpoint, const ro_record *record,
                             int32_t threads, ro_tensor **tensor) {
    if (record->dtype == RO_STRING)
        return ro_fail(RO_UNIMPLEMENTED, "partitioned strings are not supported");

    part_list list = {0};
    ro_status status = list_parts(checkpoint, record, &list);

    if (!status) {
        *tensor = ro_tensor_alloc(record->dtype, record->shape);
        status = *tensor ? read_parts(checkpoint, (const part *)list.parts.data,
                                      list.parts.size / sizeof(part), threads, *tensor)
                         : ro_failure();
    }
    ro_free(list.parts.data);
    ro_free(list.key.data);
    ro_table_clear(&list.seen);
    return status;
}
