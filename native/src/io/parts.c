#include "io/parts.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/text.h"

enum { BOX_EXTENT = 1, EXTENT_START = 1, EXTENT_LENGTH = 2 };

/* ---- Boxes ---------------------------------------------------------------------------------- */

void ro_whole_box(ro_box *box, int32_t rank) {
    box->rank = rank;
    for (int32_t axis = 0; axis < rank; axis++) {
        box->start[axis] = 0;
        box->length[axis] = RO_WHOLE_AXIS;
    }
}

ro_status ro_measure_box(const ro_box *box, ro_shape whole, ro_dims *dims) {
    if (box->rank != whole.rank)
        return ro_corrupt("a part has too %s dimensions", box->rank > whole.rank ? "many" : "few");

    for (dims->rank = 0; dims->rank < whole.rank; dims->rank++) {
        int64_t start = box->start[dims->rank], length = box->length[dims->rank];
        int64_t dim = whole.dims[dims->rank];

        length = length == RO_WHOLE_AXIS ? dim : length;
        if (start < 0 || length < 0 || length > dim - start)
            return ro_corrupt("a part lies outside its shape");
        dims->dims[dims->rank] = length;
    }
    return RO_OK;
}

ro_status ro_parse_box(ro_message message, ro_box *box) {
    box->rank = 0;

    for (ro_field extent, start, length; ro_next_field_of(&message, BOX_EXTENT, &extent);) {
        if (box->rank == RO_MAX_RANK)
            return ro_corrupt("a part has too many dimensions");

        RO_TRY(ro_last_field(extent.body, EXTENT_START, &start));
        RO_TRY(ro_last_field(extent.body, EXTENT_LENGTH, &length));
        box->start[box->rank] = (int64_t)start.value;
        box->length[box->rank++] = length.number ? (int64_t)length.value : RO_WHOLE_AXIS;
    }
    return message.status;
}

void ro_put_box_field(ro_writer *writer, int32_t number, const ro_box *box) {
    int32_t begun = ro_begin_field(writer, number);

    for (int32_t axis = 0; axis < box->rank; axis++) {
        int32_t extent = ro_begin_field(writer, BOX_EXTENT);
        if (box->length[axis] != RO_WHOLE_AXIS) {
            ro_put_int_field(writer, EXTENT_START, box->start[axis]);
            ro_put_int_field(writer, EXTENT_LENGTH, box->length[axis]);
        }
        ro_end_field(writer, extent);
    }
    ro_end_field(writer, begun);
}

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

void ro_part_key(ro_writer *key, ro_bytes name, const ro_box *box) {
    key->size = 0;
    ro_put_fixed(key, 1, 0);
    for (int64_t i = 0; i < name.size; i++) /* The byte 0xff is followed by a NUL. */
        ro_put_fixed(key, name.data[i] == 0xff ? 2 : 1, name.data[i]);
    ro_put(key, "\0\1", 2);

    ro_put_fixed(key, 1, box->rank > 0);
    ro_put_fixed(key, box->rank > 0, box->rank);
    for (int32_t axis = 0; axis < box->rank; axis++) {
        put_ordered(key, box->start[axis]);
        put_ordered(key, box->length[axis]);
    }
}

/* ---- Finding the parts ---------------------------------------------------------------------- */

static ro_status find_part(const ro_checkpoint *checkpoint, const ro_record *whole,
                           const ro_box *box, const ro_record **part) {
    ro_writer key = {0};
    ro_dims dims;
    RO_TRY(ro_measure_box(box, whole->shape, &dims));

    ro_part_key(&key, whole->name, box);
    *part = key.status ? NULL : ro_table_get(&checkpoint->by_name, key.data, key.size);
    ro_free(key.data);
    RO_TRY(key.status);

    if (!*part || (*part)->dtype != whole->dtype || (*part)->is_partitioned ||
        !ro_shape_equal((*part)->shape, ro_shape_of(&dims)))
        return ro_corrupt("a part is missing, or has the wrong dtype or shape");
    return RO_OK;
}

bool ro_next_part(const ro_checkpoint *checkpoint, const ro_record *whole, ro_message *boxes,
                  ro_box *box, const ro_record **part) {
    ro_field field;

    return ro_next_field_of(boxes, RO_BOXES_FIELD, &field) &&
           (boxes->status = ro_parse_box(field.body, box)) == RO_OK &&
           (boxes->status = find_part(checkpoint, whole, box, part)) == RO_OK;
}

/* ---- Assembling ----------------------------------------------------------------------------- */

/* Where a part meets the box that is wanted: a shape, and its corner in each of the two. */
typedef struct overlap {
    const ro_record *part;
    ro_dims shape;
    int64_t in_part[RO_MAX_RANK], in_box[RO_MAX_RANK];
} overlap;

typedef struct assembly {
    const ro_checkpoint *checkpoint;
    ro_box box;
    ro_dims shape;
    int64_t missing; /* How many of the box's elements no overlap has yet. */
    overlap *overlaps;
    int32_t count, capacity;
    ro_table seen;
} assembly;

static ro_status add_part(assembly *self, const ro_record *part, const ro_box *box) {
    overlap met = {part, .shape.rank = box->rank};

    /* A repeat takes two bytes of the index, but finding it takes as long as the name is. */
    if (ro_table_get(&self->seen, part->name.data, part->name.size))
        return ro_corrupt("it lists a part twice");
    RO_TRY(ro_table_put(&self->seen, part->name.data, part->name.size, self));

    for (int32_t axis = 0; axis < box->rank; axis++) {
        int64_t ours = self->box.start[axis], its = box->start[axis], start = ro_max(ours, its);
        int64_t end = ro_min(ours + self->shape.dims[axis], its + part->shape.dims[axis]);
        if (end <= start)
            return RO_OK;

        met.shape.dims[axis] = end - start;
        met.in_part[axis] = start - its;
        met.in_box[axis] = start - ours;
    }

    if (self->checkpoint->format == RO_TENSOR_BUNDLE)
        RO_TRY(ro_bundle_check_place(self->checkpoint, part));
    RO_TRY(ro_reserve(&self->overlaps, &self->capacity, self->count + 1LL, sizeof met));

    self->overlaps[self->count++] = met;
    self->missing -= ro_shape_size(ro_shape_of(&met.shape));
    return RO_OK;
}

/* The sizes must add up before anything is allocated. */
static ro_status list_overlaps(assembly *self, const ro_record *whole) {
    ro_message boxes = {.bytes = ro_written(&whole->boxes)};
    int64_t size = self->missing = ro_shape_size(ro_shape_of(&self->shape));
    const ro_record *part;
    ro_box box;

    ro_whole_box(&box, whole->shape.rank);
    if (!whole->is_partitioned)
        RO_TRY(add_part(self, whole, &box));
    while (self->missing >= 0 && ro_next_part(self->checkpoint, whole, &boxes, &box, &part))
        RO_TRY(add_part(self, part, &box));
    RO_TRY(boxes.status);

    if (size > self->checkpoint->stored_bytes)
        return ro_corrupt("it is larger than the data files");
    return self->missing == 0 ? RO_OK : ro_corrupt("its parts do not add up to its shape");
}

/* `filled` has a bit for each element. With sizes that add up, no overlap means no gap. */
static ro_status place_rows(const overlap *met, const ro_tensor *part, ro_tensor *tensor,
                            uint8_t *filled) {
    ro_shape shape = ro_shape_of(&met->shape);
    int64_t size = ro_shape_size(shape);
    int64_t row = shape.rank > 0 ? shape.dims[shape.rank - 1] : 1;
    int64_t part_strides[RO_MAX_RANK], strides[RO_MAX_RANK];

    ro_shape_strides(part->shape, part_strides);
    ro_shape_strides(tensor->shape, strides);

    for (int64_t done = 0; done < size; done += row) {
        int64_t from = 0, to = 0, rest = done;
        for (int32_t axis = shape.rank - 1; axis >= 0; axis--) {
            from += (met->in_part[axis] + rest % shape.dims[axis]) * part_strides[axis];
            to += (met->in_box[axis] + rest % shape.dims[axis]) * strides[axis];
            rest /= shape.dims[axis];
        }

        for (int64_t i = to; i < to + row; i++) {
            if (filled[i >> 3] >> (i & 7) & 1)
                return ro_corrupt("its parts overlap");
            filled[i >> 3] |= 1 << (i & 7);
        }
        ro_copy_elements(tensor, to, part, from, row);
    }
    return RO_OK;
}

static ro_status read_overlaps(const assembly *self, ro_dtype dtype, int32_t threads,
                               ro_tensor **tensor) {
    ro_shape shape = ro_shape_of(&self->shape);
    if (self->count == 1 && ro_shape_equal(self->overlaps->part->shape, shape))
        return ro_read_record(self->checkpoint, self->overlaps->part, threads, tensor);

    *tensor = ro_tensor_alloc(dtype, shape);
    uint8_t *filled = *tensor ? ro_calloc(ro_ceil_div((*tensor)->size, 8), 1) : NULL;
    ro_status status = filled ? RO_OK : ro_failure();

    for (int32_t i = 0; i < self->count && !status; i++) {
        ro_tensor *part = NULL;

        status = ro_read_record(self->checkpoint, self->overlaps[i].part, threads, &part);
        if (!status)
            status = place_rows(&self->overlaps[i], part, *tensor, filled);
        ro_unref(part);
    }
    ro_free(filled);
    return status;
}

ro_status ro_assemble(const ro_checkpoint *checkpoint, const ro_record *whole, const ro_box *box,
                      int32_t threads, ro_tensor **tensor) {
    assembly self = {.checkpoint = checkpoint};

    if (box)
        self.box = *box;
    else
        ro_whole_box(&self.box, whole->shape.rank);
    RO_TRY(ro_measure_box(&self.box, whole->shape, &self.shape));

    ro_status status = list_overlaps(&self, whole);
    if (!status)
        status = read_overlaps(&self, whole->dtype, threads, tensor);

    ro_free(self.overlaps);
    ro_table_clear(&self.seen);
    return status;
}

/* ---- Saving --------------------------------------------------------------------------------- */

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int by_key(const void *left, const void *right) {
    const ro_item *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order)
        return order;

    order = compare_numbers(a->box ? a->box->rank : -1, b->box ? b->box->rank : -1);
    for (int32_t axis = 0; !order && a->box && b->box && axis < a->box->rank; axis++) {
        order = compare_numbers(a->box->start[axis], b->box->start[axis]);
        order = order ? order : compare_numbers(a->box->length[axis], b->box->length[axis]);
    }
    return order;
}

ro_status ro_sort_items(const ro_saving *saving) {
    qsort(saving->items, saving->count, sizeof(ro_item), by_key);

    for (int32_t i = 1; i < saving->count; i++) {
        const ro_item *a = &saving->items[i - 1], *b = a + 1;
        if (strcmp(a->name, b->name) != 0)
            continue;

        if (!a->box || !b->box || by_key(a, b) == 0)
            return ro_invalid("the name '%s' comes twice", a->name);
        if (a->value->dtype != b->value->dtype || !ro_shape_equal(a->whole, b->whole))
            return ro_invalid(
                "the parts of '%s' differ in their dtype or in the shape of the whole", a->name);
    }
    return RO_OK;
}

const ro_item *ro_end_of_name(const ro_saving *saving, const ro_item *item) {
    const ro_item *end = item + 1;

    while (end < saving->items + saving->count && strcmp(end->name, item->name) == 0)
        end++;
    return end;
}
