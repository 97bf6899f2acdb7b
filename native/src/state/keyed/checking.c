/* Checking settings, and a block from a file. After that, every number in it can be trusted. */
#include "kernels/random.h"
#include "state/keyed/block.h"

enum { MOST_ROW_BYTES = 1 << 24 };

ro_status ro_keyed_check_settings(const ro_keyed_settings *settings) {
    const ro_shape row = ro_shape_of(&settings->row);
    const bool is_random = settings->distribution != RO_NOT_RANDOM;

    if (!ro_dtype_in(settings->key_dtype, 1 << RO_INT64 | 1 << RO_STRING))
        return ro_invalid("key_dtype must be int64 or string");
    if (!ro_dtype_in(settings->dtype, is_random ? RO_FLOATS : RO_NUMBERS))
        return ro_invalid("dtype must be a number's, and for random rows a float's");
    if (settings->distribution < RO_NOT_RANDOM || settings->distribution > RO_TRUNCATED_NORMAL)
        return ro_invalid("there is no distribution %" PRId64, settings->distribution);

    if (row.rank < 0 || row.rank > RO_MAX_RANK - 2)
        return ro_invalid("a row must have a known rank of at most %d", RO_MAX_RANK - 2);
    RO_TRY(ro_shape_check(row));
    if (!ro_shape_known(row) || ro_shape_size(row) > MOST_ROW_BYTES / ro_sizeof(settings->dtype))
        return ro_invalid("a row must have a known shape and at most %d bytes, but its shape is %s",
                          MOST_ROW_BYTES, ro_shape_text(row));

    if (settings->max_rows < 0 || settings->max_rows > RO_MOST_ROWS)
        return ro_invalid("max_rows must be at most %d, but it is %" PRId64, RO_MOST_ROWS,
                          settings->max_rows);
    if (settings->min_count < 1 || settings->min_count > RO_MOST_MIN_COUNT)
        return ro_invalid("min_count must be from 1 to %d, but it is %" PRId64, RO_MOST_MIN_COUNT,
                          settings->min_count);
    return RO_OK;
}

static bool is_within(int64_t number, int64_t least, int64_t most) {
    return number >= least && number <= most;
}

static bool has_sound_header(const ro_tensor *value) {
    const ro_keyed_header *head = value->data;
    const ro_keyed_tally *tally = &head->tally;

    return ro_keyed_check_settings(&head->settings) == RO_OK &&
           is_within(head->capacity, 0, RO_MOST_ROWS) &&
           is_within(head->text_room, 0, value->size) &&
           is_within(head->num_slots, 0, RO_MOST_SLOTS) && ro_keyed_bytes(head) <= value->size &&
           is_within(tally->clock, 0, INT64_MAX / 4 * 3) &&
           is_within(tally->used, 0, head->capacity) && is_within(tally->count, 0, tally->used) &&
           is_within(tally->text_used, 0, head->text_room) &&
           is_within(tally->text_dead, 0, tally->text_used);
}

/* The entries lie end to end, and each row that has a key points at one of its own. */
static bool has_sound_text(const ro_keyed *table) {
    const ro_keyed_tally *tally = table->tally;
    int64_t live = 0;

    for (int64_t at = 0; at < tally->text_used;) {
        const ro_keyed_entry *entry = (ro_keyed_entry *)(table->text + at);

        if (tally->text_used - at < (int64_t)sizeof *entry || entry->bytes < 0 ||
            ro_entry_bytes(entry->bytes) > tally->text_used - at ||
            !is_within(entry->row, 0, tally->used - 1))
            return false;

        live +=
            ro_record_at(table, entry->row)->stamp && ro_record_at(table, entry->row)->key == at;
        at += ro_entry_bytes(entry->bytes);
    }
    return live == (table->has_strings ? tally->count : 0);
}

static bool has_sound_stamps(const ro_keyed *table) {
    int64_t live = 0;

    for (int64_t row = 0; row < table->tally->used; row++) {
        if (!is_within(ro_record_at(table, row)->stamp, 0, table->tally->clock))
            return false;
        live += ro_record_at(table, row)->stamp > 0;
    }
    return live == table->tally->count;
}

static bool has_sound_lists(const ro_keyed *table) {
    const ro_keyed_tally *tally = table->tally;
    int64_t row = tally->first_free, older = RO_NO_ROW;

    for (int64_t i = tally->count; i < tally->used; i++, row = ro_record_at(table, row)->key) {
        if (!is_within(row, 0, tally->used - 1) || ro_record_at(table, row)->stamp)
            return false;
    }
    if (row != RO_NO_ROW || !table->settings->max_rows)
        return row == RO_NO_ROW;

    row = tally->oldest;
    for (int64_t i = 0; i < tally->count; i++, older = row, row = ro_record_at(table, row)->newer) {
        if (!is_within(row, 0, tally->used - 1) || !ro_record_at(table, row)->stamp ||
            ro_record_at(table, row)->older != older)
            return false;
    }
    return row == RO_NO_ROW && tally->newest == older;
}

/* It has a slot for each row and no other, and a search finds that. */
static bool has_sound_index(const ro_keyed *table) {
    if (!ro_index_holds(table->index, table->head->capacity, table->tally->count))
        return false;

    for (int64_t row = 0; row < table->tally->used; row++) {
        if (!ro_record_at(table, row)->stamp)
            continue;

        uint64_t hash = ro_hash_of_row(table, row), cursor = ro_index_start(table->index, hash);
        for (int64_t found; (found = ro_index_next(table->index, hash, &cursor)) != row;) {
            if (found == RO_NOT_INDEXED)
                return false;
        }
    }
    return true;
}

ro_status ro_keyed_check(const ro_tensor *value) {
    const ro_keyed_header *head = value->data;

    if (value->dtype != RO_UINT8 || value->shape.rank != 1 || value->size < (int64_t)sizeof *head)
        return ro_fail(RO_DATA_LOSS, "the keyed variable is cut short");
    if (head->version != RO_KEYED_VERSION)
        return ro_fail(RO_UNIMPLEMENTED,
                       "the keyed variable is of version %" PRId64 ", and this release reads %d",
                       head->version, RO_KEYED_VERSION);

    if (has_sound_header(value)) {
        const ro_keyed table = ro_keyed_view(value);

        if (has_sound_stamps(&table) && has_sound_text(&table) && has_sound_lists(&table) &&
            has_sound_index(&table))
            return RO_OK;
    }
    return ro_fail(RO_DATA_LOSS, "the keyed variable is damaged");
}

ro_status ro_keyed_check_fit(const ro_tensor *block, ro_dtype dtype, const ro_tensor *own) {
    const ro_keyed_settings *stored = ro_keyed_settings_of(block);
    const ro_keyed_settings *wanted = own ? ro_keyed_settings_of(own) : stored;
    const ro_shape stored_row = ro_shape_of(&stored->row), wanted_row = ro_shape_of(&wanted->row);

    if (stored->dtype == dtype && stored->key_dtype == wanted->key_dtype &&
        ro_shape_equal(stored_row, wanted_row))
        return RO_OK;
    return ro_invalid("it has %s keys and %s rows of shape %s, not %s keys and %s rows of shape %s",
                      ro_dtype_name(stored->key_dtype), ro_dtype_name(stored->dtype),
                      ro_shape_text(stored_row), ro_dtype_name(wanted->key_dtype),
                      ro_dtype_name(dtype), ro_shape_text(wanted_row));
}
