/*
 * A V1 checkpoint. The input is a message whose fields are the entries, the listing first. The
 * table and its keys are made from those, so that changes get past them.
 */
#include "checkpoints.h"
#include "core/memory.h"
#include "io/parts.h"
#include "io/sorted_table.h"
#include "io/tensor_proto.h"
#include "mutate.h"

enum { ENTRY = 1, LISTING = 1, PART = 2, NAME = 1, PART_BOX = 2, PART_ELEMENTS = 3 };

static void put_listing(ro_writer *sample, ro_dtype dtype) {
    int32_t entry = ro_begin_field(sample, ENTRY), listing = ro_begin_field(sample, LISTING);
    int32_t tensor = ro_begin_field(sample, 1);

    ro_put_text_field(sample, NAME, "v");
    ro_put_shape_field(sample, 2, (ro_shape){2, (const int64_t[]){2, 4}});
    ro_put_int_field(sample, 3, dtype);
    ro_end_field(sample, tensor);
    ro_end_field(sample, listing);
    ro_end_field(sample, entry);
}

static void put_columns(ro_writer *sample, ro_dtype dtype, int64_t first, int64_t count) {
    int32_t entry = ro_begin_field(sample, ENTRY), part = ro_begin_field(sample, PART);

    ro_put_text_field(sample, NAME, "v");
    ro_put_box_field(sample, PART_BOX, &(ro_box){2, {0, first}, {RO_WHOLE_AXIS, count}});

    int32_t elements = ro_begin_field(sample, PART_ELEMENTS);
    ro_tensor *value = keep(ro_tensor_alloc(dtype, (ro_shape){2, (const int64_t[]){2, count}}));
    memset(value->data, dtype == RO_STRING ? 0 : draw(256), ro_tensor_bytes(value));
    ro_put_elements(sample, value);
    ro_end_field(sample, elements);
    ro_end_field(sample, part);
    ro_end_field(sample, entry);
}

void write_sample(ro_writer *sample) {
    static const ro_dtype dtypes[] = {RO_FLOAT32, RO_FLOAT64, RO_INT8, RO_BOOL, RO_STRING};
    ro_dtype dtype = DRAW_FROM(dtypes);

    put_listing(sample, dtype);
    for (int32_t first = 0, count; first < 4; first += count) {
        count = 1 + draw(4 - first);
        put_columns(sample, dtype, first, count);
    }
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_message(mutant, input, "\x08\1|\x10\3|\x0a\2\x10\1|\x12\2\x08\1|\x18\1|\x18\x08|w|\xff");
}

static void put_key(ro_writer *key, ro_message entry) {
    ro_field part, name, extents;
    ro_box box;

    if (!ro_last_field(entry, PART, &part) && part.number &&
        !ro_last_field(part.body, NAME, &name) && !ro_last_field(part.body, PART_BOX, &extents) &&
        !ro_parse_box(extents.body, &box))
        ro_part_key(key, name.body.bytes, &box);
}

void fuzz_one(ro_bytes input) {
    ro_message entries = {.bytes = input};
    ro_table_builder table = {0};

    for (ro_field entry; ro_next_field(&entries, &entry);) {
        put_key(&table.key, entry.body);
        ro_put(&table.value, entry.body.bytes.data, entry.body.bytes.size);
        ro_sorted_table_push(&table, true);
    }

    ro_writer file = ro_sorted_table_finish(&table);
    read_checkpoint(RO_V1_CHECKPOINT, ro_written(&file), (ro_bytes){0});
    ro_free(file.data);
}
