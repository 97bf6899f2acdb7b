/* A keyed variable as plain tensors. docs/guides/keyed-variables.md describes them. */
#include <stdlib.h>

#include "core/memory.h"
#include "state/keyed/block.h"

/* In the order of the kind's suffixes. */
enum { KEYS, KEY_ENDS, VALUES, AGES, SLOTS, SLOT_IDS, SLOT_FILLS, COUNTS, FORMAT, NUM_SAVED };

/* The numbers in FORMAT. */
enum { VERSION, SEED, COUNTER_BITS, NUM_FORMAT };

enum { SAVED_VERSION = 1 };

/* ---- Saving --------------------------------------------------------------------------------- */

/* The row after `row`, which starts as RO_NO_ROW. With max_rows, the oldest comes first. */
static int64_t next_row(const ro_keyed *table, int64_t row) {
    if (table->settings->max_rows)
        return row == RO_NO_ROW ? table->tally->oldest : ro_record_at(table, row)->newer;

    do
        row++;
    while (!ro_record_at(table, row)->stamp);
    return row;
}

static ro_status shape_of_rows(const ro_keyed *table, ro_shape leading, ro_dims *shape) {
    ro_dims_set(shape, leading);
    return ro_dims_extend(shape, ro_shape_of(&table->settings->row));
}

static ro_tensor *new_rows(const ro_keyed *table, ro_shape leading) {
    ro_dims shape;
    return shape_of_rows(table, leading, &shape)
               ? NULL
               : ro_tensor_alloc(table->settings->dtype, ro_shape_of(&shape));
}

static void copy_planes(const ro_keyed *table, int64_t row, int64_t plane, int64_t count,
                        ro_tensor *to, int64_t place) {
    const int64_t bytes = count * table->row_bytes;
    memcpy((char *)to->data + place * bytes, ro_row_at(table, row, plane), bytes);
}

ro_status ro_keyed_items(const ro_tensor *value, ro_tensor **items) {
    const ro_keyed table = ro_keyed_view(value);
    const int64_t count = table.tally->count;

    if (!(items[0] = ro_tensor_alloc(table.settings->key_dtype, RO_VECTOR(count))) ||
        !(items[1] = new_rows(&table, RO_VECTOR(count))))
        return ro_failure();

    for (int64_t i = 0, row = RO_NO_ROW; i < count; i++) {
        row = next_row(&table, row);
        copy_planes(&table, row, 0, 1, items[1], i);
        if (table.has_strings)
            RO_TRY(ro_set_text(items[0], i, ro_key_text(&table, row)));
        else
            ((int64_t *)items[0]->data)[i] = ro_record_at(&table, row)->key;
    }
    return RO_OK;
}

static ro_status allocate_saved(const ro_keyed *table, ro_tensor **saved) {
    const int64_t count = table->tally->count, num_slots = table->head->num_slots;
    int64_t text_bytes = 0;

    for (int64_t i = 0, row = RO_NO_ROW; table->has_strings && i < count; i++)
        text_bytes += ro_key_text(table, row = next_row(table, row)).size;

    saved[KEYS] = table->has_strings ? ro_tensor_alloc(RO_UINT8, RO_VECTOR(text_bytes))
                                     : ro_tensor_alloc(RO_INT64, RO_VECTOR(count));
    saved[KEY_ENDS] = ro_tensor_alloc(RO_INT64, RO_VECTOR(table->has_strings ? count : 0));
    saved[VALUES] = new_rows(table, RO_VECTOR(count));
    saved[AGES] = ro_tensor_alloc(RO_INT64, RO_VECTOR(count));
    saved[SLOTS] = new_rows(table, RO_MATRIX(count, num_slots));
    saved[SLOT_IDS] = ro_tensor_alloc(RO_INT64, RO_VECTOR(num_slots));
    saved[SLOT_FILLS] = ro_tensor_alloc(table->settings->dtype, RO_VECTOR(num_slots));
    saved[COUNTS] = ro_tensor_alloc(RO_INT32, RO_VECTOR(table->counts_bytes / 4));
    saved[FORMAT] = ro_tensor_alloc(RO_INT64, RO_VECTOR(NUM_FORMAT));

    for (int32_t i = 0; i < NUM_SAVED; i++) {
        if (!saved[i])
            return ro_failure();
    }
    return RO_OK;
}

static void save_rows(const ro_keyed *table, ro_tensor **saved) {
    for (int64_t i = 0, row = RO_NO_ROW, text_end = 0; i < table->tally->count; i++) {
        row = next_row(table, row);
        copy_planes(table, row, 0, 1, saved[VALUES], i);
        copy_planes(table, row, 1, table->head->num_slots, saved[SLOTS], i);
        ((int64_t *)saved[AGES]->data)[i] = table->tally->clock - ro_record_at(table, row)->stamp;

        if (table->has_strings) {
            ro_bytes text = ro_key_text(table, row);
            memcpy((char *)saved[KEYS]->data + text_end, text.data, text.size);
            ((int64_t *)saved[KEY_ENDS]->data)[i] = text_end += text.size;
        } else {
            ((int64_t *)saved[KEYS]->data)[i] = ro_record_at(table, row)->key;
        }
    }
}

ro_status ro_keyed_save(const ro_tensor *value, ro_tensor **saved) {
    const ro_keyed table = ro_keyed_view(value);
    const int64_t size = ro_sizeof(table.settings->dtype);

    RO_TRY(allocate_saved(&table, saved));
    save_rows(&table, saved);
    for (int64_t i = 0; i < table.head->num_slots; i++) {
        ((uint64_t *)saved[SLOT_IDS]->data)[i] = table.head->slots[i].id;
        memcpy((char *)saved[SLOT_FILLS]->data + i * size, &table.head->slots[i].fill, size);
    }
    memcpy(saved[COUNTS]->data, table.counts, table.counts_bytes);

    int64_t *format = saved[FORMAT]->data;
    format[VERSION] = SAVED_VERSION;
    format[SEED] = (int64_t)table.settings->seed;
    format[COUNTER_BITS] = ro_counter_bits(table.settings);
    return RO_OK;
}

/* ---- Checking what comes back --------------------------------------------------------------- */

static ro_status expect(ro_tensor *const *saved, int32_t which, ro_dtype dtype, ro_shape shape) {
    if (saved[which]->dtype == dtype && ro_shape_compatible(saved[which]->shape, shape))
        return RO_OK;
    return ro_invalid("its %s must be %s of shape %s, but they are %s of shape %s",
                      ro_keyed_kind.suffixes[which] + 1, ro_dtype_name(dtype), ro_shape_text(shape),
                      ro_dtype_name(saved[which]->dtype), ro_shape_text(saved[which]->shape));
}

static ro_status expect_rows(const ro_keyed *table, ro_tensor *const *saved, int32_t which,
                             ro_shape leading) {
    ro_dims shape;
    RO_TRY(shape_of_rows(table, leading, &shape));

    return expect(saved, which, table->settings->dtype, ro_shape_of(&shape));
}

static bool is_power_of_2(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

static ro_status check_format(ro_tensor *const *saved) {
    const ro_tensor *format = saved[FORMAT];

    if (format->dtype == RO_INT64 && format->size > 0 && ro_int_at(format, VERSION) > SAVED_VERSION)
        return ro_fail(RO_UNIMPLEMENTED,
                       "it is a keyed variable of version %" PRId64
                       ", and this release reads up to %d",
                       ro_int_at(format, VERSION), SAVED_VERSION);

    RO_TRY(expect(saved, FORMAT, RO_INT64, RO_VECTOR(NUM_FORMAT)));
    RO_TRY(expect(saved, COUNTS, RO_INT32, RO_VECTOR(RO_UNKNOWN)));

    int64_t bits = ro_int_at(format, COUNTER_BITS), words = saved[COUNTS]->size;
    if (!is_power_of_2(bits) || bits > 16 || (words > 0 && !is_power_of_2(words)))
        return ro_invalid("its counts are not those of a keyed variable");
    return RO_OK;
}

static ro_status check_saved(const ro_keyed *table, ro_tensor *const *saved) {
    const int64_t count = saved[AGES]->size, num_slots = saved[SLOT_IDS]->size;

    RO_TRY(check_format(saved));
    if ((saved[KEYS]->dtype == RO_UINT8) != table->has_strings)
        return ro_invalid("its keys are not %s", ro_dtype_name(table->settings->key_dtype));
    if (count > RO_MOST_ROWS || num_slots > RO_MOST_SLOTS)
        return ro_invalid("a keyed variable has at most %d rows and %d slots", RO_MOST_ROWS,
                          RO_MOST_SLOTS);

    RO_TRY(table->has_strings ? expect(saved, KEYS, RO_UINT8, RO_VECTOR(RO_UNKNOWN))
                              : expect(saved, KEYS, RO_INT64, RO_VECTOR(count)));
    RO_TRY(expect(saved, KEY_ENDS, RO_INT64, RO_VECTOR(table->has_strings ? count : 0)));
    RO_TRY(expect_rows(table, saved, VALUES, RO_VECTOR(count)));
    RO_TRY(expect(saved, AGES, RO_INT64, RO_VECTOR(count)));
    RO_TRY(expect_rows(table, saved, SLOTS, RO_MATRIX(count, num_slots)));
    RO_TRY(expect(saved, SLOT_IDS, RO_INT64, RO_VECTOR(num_slots)));
    return expect(saved, SLOT_FILLS, table->settings->dtype, RO_VECTOR(num_slots));
}

/* ---- Restoring ------------------------------------------------------------------------------ */

typedef struct aged {
    int64_t age, place;
} aged;

static int oldest_first(const void *a, const void *b) {
    const aged *one = a, *other = b;

    if (one->age != other->age)
        return one->age > other->age ? -1 : 1;
    return (one->place > other->place) - (one->place < other->place);
}

/* The places of the keys, in the order to add them. It also gives the greatest age. */
static ro_status put_in_order(const ro_tensor *ages, bool sorts, aged *order, int64_t *greatest) {
    bool is_sorted = true;

    *greatest = 0;
    for (int64_t i = 0; i < ages->size; i++) {
        order[i] = (aged){ro_int_at(ages, i), i};
        if (order[i].age < 0 || order[i].age > INT64_MAX / 2)
            return ro_invalid("one of its ages is %" PRId64, order[i].age);

        is_sorted &= i == 0 || order[i].age <= order[i - 1].age;
        *greatest = ro_max(*greatest, order[i].age);
    }
    if (sorts && !is_sorted)
        qsort(order, ages->size, sizeof *order, oldest_first);
    return RO_OK;
}

/* The keys as ops take them, and the room that they need in the text. */
static ro_status unpack_keys(ro_tensor *const *saved, ro_tensor **keys, int64_t *text_bytes) {
    const ro_tensor *bytes = saved[KEYS], *ends = saved[KEY_ENDS];

    if (!(*keys =
              bytes->dtype == RO_UINT8 ? ro_tensor_alloc(RO_STRING, ends->shape) : ro_ref(bytes)))
        return ro_failure();

    for (int64_t i = 0, start = 0; i < ends->size; start = ro_int_at(ends, i++)) {
        int64_t end = ro_int_at(ends, i);
        if (end < start || end > bytes->size || end - start > INT32_MAX)
            return ro_invalid("the end of its key %" PRId64 " is out of place", i);

        RO_TRY(ro_set_text(*keys, i, (ro_bytes){(uint8_t *)bytes->data + start, end - start}));
        *text_bytes += ro_entry_bytes(end - start);
    }
    return RO_OK;
}

static ro_status add_rows(ro_keyed *table, ro_tensor *const *saved, const ro_tensor *keys,
                          aged *order) {
    enum { AHEAD = 16 };
    const int64_t row_bytes = table->row_bytes, slot_bytes = table->head->num_slots * row_bytes;
    int64_t oldest_age;

    RO_TRY(put_in_order(saved[AGES], table->settings->max_rows, order, &oldest_age));
    for (int64_t i = 0; i < keys->size; i++) {
        int64_t place = order[i].place, row;

        if (i + AHEAD < keys->size)
            ro_index_prefetch(table->index, ro_hash_of_key(keys, order[i + AHEAD].place));
        ro_keyed_find(table, keys, place, place + 1, &row);
        if (row != RO_NO_ROW)
            return ro_invalid("its key %" PRId64 " is the same as another", place);

        table->tally->clock = oldest_age + 1 - order[i].age;
        RO_TRY(ro_keyed_add(table, keys, place, &row));
        memcpy(ro_row_at(table, row, 0), (char *)saved[VALUES]->data + place * row_bytes,
               row_bytes);
        memcpy(ro_row_at(table, row, 1), (char *)saved[SLOTS]->data + place * slot_bytes,
               slot_bytes);
    }
    table->tally->clock = oldest_age + 1;
    return ro_keyed_evict(table);
}

static ro_tensor *block_for(const ro_keyed *old, ro_tensor *const *saved, int64_t text_bytes) {
    ro_keyed_header head = {
        .capacity = saved[AGES]->size,
        .text_room = text_bytes,
        .num_slots = saved[SLOT_IDS]->size,
        .settings = *old->settings,
    };

    head.settings.seed = ro_int_at(saved[FORMAT], SEED);
    for (int64_t i = 0; i < head.num_slots; i++) {
        head.slots[i] = ro_slot_named(ro_bytes_of(""), saved[SLOT_FILLS], i);
        head.slots[i].id = ro_int_at(saved[SLOT_IDS], i);
    }

    ro_tensor *value = ro_keyed_block(&head);
    if (value) {
        const ro_keyed table = ro_keyed_view(value);
        memcpy(table.initial, old->initial, table.row_bytes);
        ro_counts_merge(&table, saved[COUNTS], ro_int_at(saved[FORMAT], COUNTER_BITS));
    }
    return value;
}

ro_tensor *ro_keyed_restore(const ro_tensor *current, ro_tensor *const *saved) {
    ro_keyed table = ro_keyed_view(current);
    ro_tensor *keys = NULL, *value = NULL;
    int64_t text_bytes = 0;
    aged *order = NULL;

    if (check_saved(&table, saved) == RO_OK && unpack_keys(saved, &keys, &text_bytes) == RO_OK &&
        (order = ro_calloc(keys->size, sizeof *order)) &&
        (value = block_for(&table, saved, text_bytes))) {
        table = ro_keyed_view(value);
        if (add_rows(&table, saved, keys, order)) {
            ro_unref(value);
            value = NULL;
        }
    }
    ro_free(order);
    ro_unref(keys);
    return value;
}
