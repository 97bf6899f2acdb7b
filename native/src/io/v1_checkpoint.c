/*
 * TensorFlow's checkpoint from before the bundle: a sorted table that holds the values themselves.
 * Under the empty key it lists the tensors. Every other entry is a part of one, or all of one.
 */
#include "core/memory.h"
#include "io/parts.h"
#include "io/sorted_table.h"
#include "io/tensor_proto.h"

/* The fields of SavedTensorSlices, SavedTensorSliceMeta, SavedSliceMeta and SavedSlice. */
enum { ENTRY_LISTING = 1, ENTRY_PART = 2 };
enum { LISTING_TENSOR = 1, LISTING_VERSIONS = 2, VERSION_PRODUCER = 1, VERSION = 1 };
enum { TENSOR_NAME = 1, TENSOR_SHAPE = 2, TENSOR_DTYPE = 3, TENSOR_BOX = 4 };
enum { PART_NAME = 1, PART_BOX = 2, PART_ELEMENTS = 3 };

/* ---- Reading -------------------------------------------------------------------------------- */

/* Each file that has a part of a tensor lists it. */
static ro_status parse_tensor(ro_checkpoint *checkpoint, ro_bytes name, ro_message message) {
    ro_field shape, data_type;
    ro_dims dims;

    RO_TRY(ro_last_field(message, TENSOR_SHAPE, &shape));
    RO_TRY(ro_last_field(message, TENSOR_DTYPE, &data_type));
    RO_TRY(ro_parse_shape(shape.body, &dims));

    ro_record *record = ro_table_get(&checkpoint->by_name, name.data, name.size);
    if (record) {
        bool agrees = ro_shape_equal(record->shape, ro_shape_of(&dims)) &&
                      strcmp(record->dtype_name, ro_data_type_name(data_type.value)) == 0;
        return agrees ? RO_OK : ro_corrupt("it comes twice, with another dtype or shape");
    }

    RO_TRY(ro_add_record(checkpoint, name, ro_shape_of(&dims), true, &record));
    ro_set_data_type(record, data_type.value);
    record->is_partitioned = true;
    return RO_OK;
}

static ro_status parse_listing(ro_checkpoint *checkpoint, ro_message entry) {
    ro_field listing;

    RO_TRY(ro_last_field(entry, ENTRY_LISTING, &listing));
    if (listing.number && listing.wire != RO_WIRE_BYTES)
        return ro_corrupt("it is the index of a tensor bundle, whose name must end in .index");

    for (ro_field tensor, name; ro_next_field_of(&listing.body, LISTING_TENSOR, &tensor);) {
        RO_TRY(ro_last_field(tensor.body, TENSOR_NAME, &name));
        if (parse_tensor(checkpoint, name.body.bytes, tensor.body))
            return ro_error_prepend("tensor '%.*s': ", RO_BYTES_ARGS(name.body.bytes));
    }
    return listing.body.status;
}

static ro_status parse_part(ro_checkpoint *checkpoint, ro_bytes key, ro_bytes name,
                            ro_message message) {
    ro_record *whole = ro_table_get(&checkpoint->by_name, name.data, name.size), *part;
    ro_field extents, elements;
    ro_dims dims;
    ro_box box;

    if (!whole || !whole->is_partitioned)
        return ro_corrupt("it has a value, but is not listed");

    RO_TRY(ro_last_field(message, PART_BOX, &extents));
    RO_TRY(ro_last_field(message, PART_ELEMENTS, &elements));
    RO_TRY(ro_parse_box(extents.body, &box));
    RO_TRY(ro_measure_box(&box, whole->shape, &dims));
    RO_TRY(ro_add_record(checkpoint, key, ro_shape_of(&dims), false, &part));

    part->dtype = whole->dtype;
    part->elements = elements.body.bytes;
    checkpoint->stored_bytes += part->elements.size;

    ro_put_bytes_field(&whole->boxes, RO_BOXES_FIELD, extents.body.bytes);
    return whole->boxes.status;
}

static ro_status visit_entry(void *checkpoint, ro_bytes key, ro_bytes value) {
    ro_message entry = {.bytes = value};
    ro_field part, name;

    if (key.size == 0)
        return parse_listing(checkpoint, entry);
    if (key.data[0] != '\0')
        return ro_corrupt("it is a sorted table, but not of tensors");

    RO_TRY(ro_last_field(entry, ENTRY_PART, &part));
    RO_TRY(ro_last_field(part.body, PART_NAME, &name));
    if (parse_part(checkpoint, key, name.body.bytes, part.body))
        return ro_error_prepend("tensor '%.*s': ", RO_BYTES_ARGS(name.body.bytes));
    return RO_OK;
}

ro_status ro_v1_parse(ro_checkpoint *checkpoint, const ro_source *file) {
    return ro_sorted_table_read(file, &checkpoint->memory, visit_entry, checkpoint);
}

ro_status ro_v1_read(const ro_record *record, ro_tensor **tensor) {
    int64_t size = ro_shape_size(record->shape), count = 0;

    if (size <= record->elements.size) {
        if (!(*tensor = ro_tensor_alloc(record->dtype, record->shape)))
            return ro_failure();
        RO_TRY(ro_parse_elements((ro_message){.bytes = record->elements}, *tensor, &count));
    }
    return count == size ? RO_OK : ro_corrupt("it has fewer elements than its shape calls for");
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void put_listing(ro_writer *entry, const ro_saving *saving) {
    int32_t listing = ro_begin_field(entry, ENTRY_LISTING);

    for (const ro_item *item = saving->items; item < saving->items + saving->count;) {
        int32_t tensor = ro_begin_field(entry, LISTING_TENSOR);

        ro_put_text_field(entry, TENSOR_NAME, item->name);
        ro_put_shape_field(entry, TENSOR_SHAPE, item->whole);
        ro_put_int_field(entry, TENSOR_DTYPE, item->value->dtype);
        for (const ro_item *end = ro_end_of_name(saving, item); item < end; item++)
            ro_put_box_field(entry, TENSOR_BOX, item->box);
        ro_end_field(entry, tensor);
    }

    int32_t versions = ro_begin_field(entry, LISTING_VERSIONS);
    ro_put_int_field(entry, VERSION_PRODUCER, VERSION);
    ro_end_field(entry, versions);
    ro_end_field(entry, listing);
}

static void put_part(ro_writer *entry, const ro_item *item) {
    int32_t part = ro_begin_field(entry, ENTRY_PART);
    ro_put_text_field(entry, PART_NAME, item->name);
    ro_put_box_field(entry, PART_BOX, item->box);

    int32_t elements = ro_begin_field(entry, PART_ELEMENTS);
    ro_put_elements(entry, item->value);
    ro_end_field(entry, elements);
    ro_end_field(entry, part);
}

ro_status ro_v1_save(const ro_saving *saving) {
    ro_table_builder table = {0};
    RO_TRY(ro_sort_items(saving));

    put_listing(&table.value, saving);
    ro_sorted_table_push(&table, saving->count == 0);

    for (int32_t i = 0; i < saving->count; i++) {
        ro_part_key(&table.key, ro_bytes_of(saving->items[i].name), saving->items[i].box);
        put_part(&table.value, &saving->items[i]);
        ro_sorted_table_push(&table, i == saving->count - 1);
    }
    return ro_sorted_table_save(&table, saving->path, saving->syncs);
}
