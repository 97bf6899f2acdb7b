/* Laying out a block, and making room in it. */
#include "state/keyed/block.h"

#include "core/memory.h"

enum { LINE = 64, AHEAD = 16 };

/* Where the parts start, in bytes. */
typedef struct layout {
    int64_t initial, counts, rows, records, index, text, end;
} layout;

static int64_t whole_lines(int64_t bytes) {
    return ro_round_up(bytes, LINE);
}

static int64_t row_bytes_of(const ro_keyed_settings *settings) {
    return ro_shape_size(ro_shape_of(&settings->row)) * ro_sizeof(settings->dtype);
}

static int64_t record_bytes_of(const ro_keyed_settings *settings) {
    return settings->max_rows ? sizeof(ro_keyed_record) : offsetof(ro_keyed_record, older);
}

static layout lay_out(const ro_keyed_header *head) {
    const int64_t row_bytes = row_bytes_of(&head->settings);
    layout at;

    at.initial = whole_lines(sizeof *head);
    at.counts = at.initial + whole_lines(row_bytes);
    at.rows = at.counts + ro_counts_bytes(&head->settings);
    at.records = at.rows + whole_lines(head->capacity * (1 + head->num_slots) * row_bytes);

    /* The index's slots start at a line, so that none lies across two. */
    at.index = at.records + whole_lines(head->capacity * record_bytes_of(&head->settings)) + LINE -
               (int64_t)offsetof(ro_index, slots);
    at.text = at.index + (int64_t)ro_index_bytes(head->capacity);
    at.end = at.text + head->text_room;
    return at;
}

int64_t ro_keyed_bytes(const ro_keyed_header *head) {
    return lay_out(head).end;
}

static void point_into(ro_keyed *table, char *block) {
    ro_keyed_header *head = (ro_keyed_header *)block;
    const layout at = lay_out(head);

    table->head = head;
    table->tally = &head->tally;
    table->settings = &head->settings;
    table->initial = block + at.initial;
    table->counts = (uint32_t *)(block + at.counts);
    table->rows = block + at.rows;
    table->records = block + at.records;
    table->index = (ro_index *)(block + at.index);
    table->text = block + at.text;

    table->width = ro_shape_size(ro_shape_of(&head->settings.row));
    table->row_bytes = row_bytes_of(&head->settings);
    table->planes = 1 + head->num_slots;
    table->record_bytes = record_bytes_of(&head->settings);
    table->counts_bytes = at.rows - at.counts;
    table->has_strings = head->settings.key_dtype == RO_STRING;
}

ro_keyed ro_keyed_view(const ro_tensor *value) {
    ro_keyed table = {0};

    point_into(&table, value->data);
    return table;
}

ro_status ro_keyed_open(ro_access *access, ro_keyed *table) {
    ro_byte_span tally = {offsetof(ro_keyed_header, tally), sizeof(ro_keyed_tally), false};
    const ro_tensor *value = ro_edit(access, 0, &(ro_part){.span = &tally}, 1);
    if (!value)
        return ro_failure();

    *table = ro_keyed_view(value);
    table->access = access;
    table->announces = ro_records_edits(access, 0);
    return RO_OK;
}

void ro_keyed_fill(const ro_keyed *table, char *row, uint64_t element) {
    const int64_t size = ro_sizeof(table->settings->dtype);
    uint64_t word = element;

    for (int64_t at = size; at < (int64_t)sizeof word; at += size)
        memcpy((char *)&word + at, &element, size);

    int64_t done = 0;
    for (; done + (int64_t)sizeof word <= table->row_bytes; done += sizeof word)
        memcpy(row + done, &word, sizeof word);
    memcpy(row + done, &word, table->row_bytes - done);
}

/* ---- Making --------------------------------------------------------------------------------- */

ro_tensor *ro_keyed_block(const ro_keyed_header *head) {
    const layout at = lay_out(head);
    ro_tensor *value = ro_tensor_alloc(RO_UINT8, RO_VECTOR(at.end));
    if (!value)
        return NULL;

    ro_keyed_header *own = memcpy(memset(value->data, 0, at.rows), head, sizeof *head);
    own->version = RO_KEYED_VERSION;
    own->tally =
        (ro_keyed_tally){.first_free = RO_NO_ROW, .oldest = RO_NO_ROW, .newest = RO_NO_ROW};
    ro_index_init((char *)value->data + at.index, head->capacity, NULL);
    return value;
}

ro_tensor *ro_keyed_new(const ro_keyed_settings *settings, const ro_tensor *initial) {
    ro_tensor *value = ro_keyed_check_settings(settings)
                           ? NULL
                           : ro_keyed_block(&(ro_keyed_header){.settings = *settings});
    if (!value)
        return NULL;

    const ro_keyed table = ro_keyed_view(value);
    for (int64_t at = 0; at < table.row_bytes; at += ro_tensor_bytes(initial))
        memcpy(table.initial + at, initial->data, ro_tensor_bytes(initial));
    return value;
}

const ro_keyed_settings *ro_keyed_settings_of(const ro_tensor *value) {
    return &((const ro_keyed_header *)value->data)->settings;
}

int64_t ro_keyed_size(const ro_tensor *value) {
    return ((const ro_keyed_header *)value->data)->tally.count;
}

/* No row has a number, so a dense gradient has none. */
static void matrix_shape(const ro_tensor *value, ro_dims *shape) {
    *shape = (ro_dims){.rank = 1, .dims = {0}};
    ro_dims_extend(shape, ro_shape_of(&ro_keyed_settings_of(value)->row));
}

const ro_resource_kind ro_keyed_kind = {
    .type = RO_RESOURCE_CLASS("a keyed variable"),
    .when_cleared = "has been destroyed",
    .copy = ro_tensor_clone,
    .shape = matrix_shape,
    .check = ro_keyed_check,
    .check_fit = ro_keyed_check_fit,
    .suffixes = {"-keys", "-key_ends", "-values", "-ages", "-slots", "-slot_ids", "-slot_fills",
                 "-counts", "-format"},
    .num_saved = 9,
    .save = ro_keyed_save,
    .restore = ro_keyed_restore,
};

/* ---- Slots ---------------------------------------------------------------------------------- */

ro_slot ro_slot_named(ro_bytes name, const ro_tensor *fills, int64_t index) {
    const int64_t size = ro_sizeof(fills->dtype);
    ro_slot slot = {.id = ro_fingerprint(name)};

    memcpy(&slot.fill, (char *)fills->data + index * size, size);
    return slot;
}

int64_t ro_keyed_plane(const ro_keyed_header *head, ro_slot slot) {
    for (int64_t i = 0; i < head->num_slots; i++) {
        if (head->slots[i].id == slot.id && head->slots[i].fill == slot.fill)
            return i + 1;
    }
    return 0;
}

/* Spreads the rows out, from the last down, and fills the planes that they gain. */
static void add_planes(const ro_keyed *table, int64_t old_planes) {
    for (int64_t row = table->tally->used - 1; row >= 0; row--) {
        memmove(ro_row_at(table, row, 0), table->rows + row * old_planes * table->row_bytes,
                old_planes * table->row_bytes);
        for (int64_t plane = old_planes; plane < table->planes; plane++)
            ro_keyed_fill(table, ro_row_at(table, row, plane), table->head->slots[plane - 1].fill);
    }
}

/* ---- Growing -------------------------------------------------------------------------------- */

static void rebuild_index(const ro_keyed *table) {
    const int64_t used = table->tally->used;
    uint64_t hashes[AHEAD];

    ro_index_init(table->index, table->head->capacity, NULL);
    for (int64_t row = 0; row < used + AHEAD; row++) {
        if (row >= AHEAD && ro_record_at(table, row - AHEAD)->stamp)
            ro_index_add(table->index, hashes[row % AHEAD], row - AHEAD);
        if (row < used && ro_record_at(table, row)->stamp)
            ro_index_prefetch(table->index, hashes[row % AHEAD] = ro_hash_of_row(table, row));
    }
}

/* Gives back the pages of bytes that nothing will read, not even an abort. */
static void discard(const ro_keyed *table, int64_t first, int64_t end) {
    if (!table->announces && first < end)
        ro_buffer_discard((char *)table->head + first, end - first);
}

static void move_up(ro_keyed *table, const layout *from, const layout *to, int64_t old_planes) {
    char *block = (char *)table->head;

    memmove(block + to->text, block + from->text, table->tally->text_used);
    discard(table, from->index, ro_min(from->end, to->text));
    memmove(block + to->records, block + from->records, table->tally->used * table->record_bytes);
    discard(table, from->records, to->records);

    if (table->planes > old_planes)
        add_planes(table, old_planes);
    rebuild_index(table);
}

static ro_status grow(ro_keyed *table, const ro_keyed_header *next) {
    const layout from = lay_out(table->head), to = lay_out(next);
    const int64_t old_planes = table->planes;
    const bool moves = next->capacity > table->head->capacity || next->num_slots >= old_planes;
    const ro_tensor *value = ro_read(table->access, 0);

    if (to.end > value->size && !(value = ro_extend(table->access, 0, to.end)))
        return ro_failure();

    point_into(table, value->data);
    RO_TRY(ro_announce(table, table->head, sizeof *next));
    if (moves) {
        int64_t first = next->num_slots >= old_planes ? from.rows : to.records;
        int64_t unused = ro_max(first, from.end);

        RO_TRY(ro_announce(table, (char *)table->head + first, unused - first));
        if (!ro_edit(table->access, 0,
                     &(ro_part){.span = &(ro_byte_span){unused, to.end - unused, true}}, 1))
            return ro_failure();
    }

    *table->head = *next;
    point_into(table, value->data);
    if (moves)
        move_up(table, &from, &to, old_planes);
    return RO_OK;
}

/* Slides the keys that still have rows together. */
static ro_status compact_text(ro_keyed *table) {
    ro_keyed_tally *tally = table->tally;
    int64_t kept = 0;

    RO_TRY(ro_announce(table, table->text, tally->text_used));
    for (int64_t at = 0, bytes; at < tally->text_used; at += bytes) {
        const ro_keyed_entry *entry = (ro_keyed_entry *)(table->text + at);
        ro_keyed_record *record = ro_record_at(table, entry->row);

        bytes = ro_entry_bytes(entry->bytes);
        if (record->stamp && record->key == at) {
            RO_TRY(ro_announce(table, record, sizeof record->key));
            memmove(table->text + kept, entry, bytes);
            record->key = kept;
            kept += bytes;
        }
    }
    tally->text_used = kept;
    tally->text_dead = 0;
    return RO_OK;
}

/* It fills an index. With max_rows, it stops at what an update of this size needs twice over. */
static int64_t capacity_for(const ro_keyed *table, int64_t extra) {
    const int64_t max_rows = table->settings->max_rows;
    int64_t capacity = ro_index_room(table->tally->count + extra);

    return ro_min(max_rows ? ro_min(capacity, max_rows + 2 * extra) : capacity, RO_MOST_ROWS);
}

ro_status ro_keyed_reserve(ro_keyed *table, int64_t rows, int64_t text, const ro_slot *slots,
                           int32_t num_slots) {
    const ro_keyed_tally *tally = table->tally;

    if (rows > RO_MOST_ROWS - tally->count)
        return ro_fail(RO_RESOURCE_EXHAUSTED, "a keyed variable has at most %d rows", RO_MOST_ROWS);
    if (tally->text_used + text > table->head->text_room && 2 * tally->text_dead > tally->text_used)
        RO_TRY(compact_text(table));

    ro_keyed_header next = *table->head;
    if (tally->count + rows > next.capacity)
        next.capacity = capacity_for(table, rows);
    if (tally->text_used + text > next.text_room)
        next.text_room = 2 * (tally->text_used + text);

    for (int32_t i = 0; i < num_slots; i++) {
        if (ro_keyed_plane(&next, slots[i]))
            continue;
        if (next.num_slots == RO_MOST_SLOTS)
            return ro_invalid("a keyed variable has at most %d slots", RO_MOST_SLOTS);
        next.slots[next.num_slots++] = slots[i];
    }

    bool fits = next.capacity == table->head->capacity &&
                next.text_room == table->head->text_room &&
                next.num_slots == table->head->num_slots;
    return fits ? RO_OK : grow(table, &next);
}
