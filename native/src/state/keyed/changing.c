/* Making, updating and dropping rows. All the memory is found before the first write. */
#include "core/memory.h"
#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "state/keyed/block.h"

enum { AHEAD = 16 };

/* ---- The order of the last updates ---------------------------------------------------------- */

/* Makes two rows neighbours in the list. RO_NO_ROW stands for its end. */
static ro_status join(ro_keyed *table, int64_t older, int64_t newer) {
    if (older == RO_NO_ROW) {
        table->tally->oldest = newer;
    } else {
        RO_TRY(ro_announce(table, &ro_record_at(table, older)->newer, sizeof(int32_t)));
        ro_record_at(table, older)->newer = (int32_t)newer;
    }

    if (newer == RO_NO_ROW) {
        table->tally->newest = older;
    } else {
        RO_TRY(ro_announce(table, &ro_record_at(table, newer)->older, sizeof(int32_t)));
        ro_record_at(table, newer)->older = (int32_t)older;
    }
    return RO_OK;
}

/* Announces a record, takes it out of the list if it is there, and leaves it without a stamp. */
RO_INLINE ro_status take_out(ro_keyed *table, ro_keyed_record *record) {
    RO_TRY(ro_announce(table, record, table->record_bytes));

    if (table->settings->max_rows && record->stamp)
        RO_TRY(join(table, record->older, record->newer));
    record->stamp = 0;
    return RO_OK;
}

RO_INLINE ro_status touch(ro_keyed *table, int64_t row) {
    ro_keyed_record *record = ro_record_at(table, row);

    RO_TRY(take_out(table, record));
    record->stamp = table->tally->clock;
    if (!table->settings->max_rows)
        return RO_OK;

    RO_TRY(join(table, table->tally->newest, row));
    record->newer = RO_NO_ROW;
    table->tally->newest = row;
    return RO_OK;
}

/* ---- Adding and dropping -------------------------------------------------------------------- */

/* Announces the slots that adding or removing a hash can write, which may wrap around. */
static ro_status announce_run(const ro_keyed *table, uint64_t hash) {
    const ro_index *index = table->index;
    if (!table->announces)
        return RO_OK;

    const int64_t first = (int64_t)ro_index_start(index, hash), count = ro_index_run(index, hash);
    const int64_t wrapped = ro_max(first + count - (INT64_C(1) << index->bits), 0);
    const int64_t size = sizeof(ro_index_slot);

    RO_TRY(ro_announce(table, &index->slots[first], (count - wrapped) * size));
    return wrapped ? ro_announce(table, index->slots, wrapped * size) : RO_OK;
}

static ro_status add_text(ro_keyed *table, int64_t row, ro_bytes text) {
    ro_keyed_entry *entry = (ro_keyed_entry *)(table->text + table->tally->text_used);
    RO_TRY(ro_announce(table, entry, ro_entry_bytes(text.size)));

    *entry = (ro_keyed_entry){(int32_t)row, (int32_t)text.size};
    memcpy(entry + 1, text.data, text.size);
    ro_record_at(table, row)->key = table->tally->text_used;
    table->tally->text_used += ro_entry_bytes(text.size);
    return RO_OK;
}

ro_status ro_keyed_add(ro_keyed *table, const ro_tensor *keys, int64_t i, int64_t *row) {
    const uint64_t hash = ro_hash_of_key(keys, i);
    ro_keyed_tally *tally = table->tally;
    const bool reuses = tally->first_free != RO_NO_ROW;

    *row = reuses ? tally->first_free : tally->used++;
    ro_keyed_record *record = ro_record_at(table, *row);
    RO_TRY(ro_announce(table, record, table->record_bytes));
    RO_TRY(announce_run(table, hash));

    if (reuses)
        tally->first_free = record->key;
    if (table->has_strings)
        RO_TRY(add_text(table, *row, ro_text_at(keys, i)));
    else
        record->key = ((const int64_t *)keys->data)[i];

    ro_index_add(table->index, hash, *row);
    tally->count++;
    record->stamp = 0;
    return touch(table, *row);
}

static ro_status drop(ro_keyed *table, int64_t row) {
    const uint64_t hash = ro_hash_of_row(table, row);
    ro_keyed_record *record = ro_record_at(table, row);
    ro_keyed_tally *tally = table->tally;

    RO_TRY(announce_run(table, hash));
    RO_TRY(take_out(table, record));
    ro_index_remove(table->index, hash, row);

    if (table->has_strings)
        tally->text_dead += ro_entry_bytes(ro_key_text(table, row).size);
    record->key = tally->first_free;
    tally->first_free = row;
    tally->count--;
    return RO_OK;
}

ro_status ro_keyed_evict(ro_keyed *table) {
    const int64_t extra =
        table->settings->max_rows ? table->tally->count - table->settings->max_rows : 0;

    for (int64_t i = 0, later = table->tally->oldest; extra > 0 && i < extra + AHEAD; i++) {
        if (i < extra) {
            ro_index_prefetch(table->index, ro_hash_of_row(table, later));
            later = ro_record_at(table, later)->newer;
        }
        if (i >= AHEAD)
            RO_TRY(drop(table, table->tally->oldest));
    }
    return RO_OK;
}

ro_status ro_keyed_remove(ro_access *access, const ro_tensor *keys) {
    enum { BATCH = 256 };
    int64_t rows[BATCH];
    ro_keyed table;

    RO_TRY(ro_keyed_open(access, &table));
    for (int64_t begin = 0; begin < keys->size; begin += BATCH) {
        int64_t count = ro_min(keys->size - begin, BATCH);

        ro_keyed_find(&table, keys, begin, begin + count, rows);
        for (int64_t i = 0; i < count; i++) {
            if (rows[i] != RO_NO_ROW && ro_record_at(&table, rows[i])->stamp)
                RO_TRY(drop(&table, rows[i]));
        }
    }
    return RO_OK;
}

ro_status ro_keyed_expire(ro_access *access, int64_t age, int64_t *dropped) {
    ro_keyed table;
    RO_TRY(ro_keyed_open(access, &table));

    const int64_t before = table.tally->count;
    for (int64_t row = 0; row < table.tally->used; row++) {
        int64_t stamp = ro_record_at(&table, row)->stamp;
        if (stamp && table.tally->clock - stamp >= age)
            RO_TRY(drop(&table, row));
    }
    *dropped = before - table.tally->count;
    return RO_OK;
}

/* ---- Planning an update --------------------------------------------------------------------- */

/* A distinct key of an update that has no row. */
typedef struct arrival {
    int64_t first; /* Its first place among the keys. */
    uint64_t hash;
    int64_t count; /* With this update. */
    int64_t row;   /* RO_NO_ROW unless it has been admitted. */
} arrival;

typedef struct plan {
    const ro_keyed_change *change;
    ro_keyed table;
    int64_t *rows; /* By key. One of an arrival holds what `mark_of` gives for its number. */

    arrival *arrivals; /* In one buffer with an index of them. */
    uint64_t arrivals_bytes;
    int64_t num_arrivals, num_admitted, text_bytes;
} plan;

/* It is its own inverse. */
static int64_t mark_of(int64_t number) {
    return RO_NO_ROW - 1 - number;
}

static void find_range(void *argument, int64_t begin, int64_t end) {
    const plan *self = argument;
    ro_keyed_find(&self->table, self->change->keys, begin, end, self->rows + begin);
}

static bool is_admitted(const plan *self, const arrival *key) {
    return key->count >= self->table.settings->min_count;
}

static ro_status note_arrival(plan *self, ro_index *seen, int64_t i) {
    const ro_tensor *keys = self->change->keys;
    const uint64_t hash = ro_hash_of_key(keys, i);
    uint64_t cursor = ro_index_start(seen, hash);
    int64_t number;

    do
        number = ro_index_next(seen, hash, &cursor);
    while (number >= 0 && self->table.has_strings &&
           ro_bytes_compare(ro_text_at(keys, i), ro_text_at(keys, self->arrivals[number].first)));

    self->rows[i] = mark_of(number >= 0 ? number : self->num_arrivals);
    if (number >= 0)
        return RO_OK;

    arrival *key = &self->arrivals[self->num_arrivals];
    *key = (arrival){i, hash, ro_count_of(&self->table, hash) + 1, RO_NO_ROW};
    ro_index_add(seen, hash, self->num_arrivals++);
    self->num_admitted += is_admitted(self, key);
    if (!self->table.has_strings || !is_admitted(self, key))
        return RO_OK;

    self->text_bytes += ro_entry_bytes(ro_text_at(keys, i).size);
    return ro_text_at(keys, i).size > INT32_MAX ? ro_invalid("a key must be under 2 GB") : RO_OK;
}

static ro_status find_arrivals(plan *self) {
    const int64_t count = self->change->keys->size;
    int64_t missing = 0;

    for (int64_t i = 0; i < count; i++)
        missing += self->rows[i] == RO_NO_ROW;
    if (missing == 0)
        return RO_OK;

    self->arrivals_bytes = missing * sizeof(arrival) + ro_index_bytes(2 * missing);
    if (!(self->arrivals = ro_buffer_alloc(self->arrivals_bytes)))
        return ro_failure();

    ro_index *seen = ro_index_init(self->arrivals + missing, 2 * missing, NULL);
    for (int64_t i = 0; i < count; i++) {
        if (self->rows[i] == RO_NO_ROW)
            RO_TRY(note_arrival(self, seen, i));
    }
    return RO_OK;
}

/* ---- Making it ------------------------------------------------------------------------------ */

static ro_status admit(plan *self, arrival *key) {
    ro_keyed *table = &self->table;

    RO_TRY(ro_keyed_add(table, self->change->keys, key->first, &key->row));
    RO_TRY(ro_announce(table, ro_row_at(table, key->row, 0), table->planes * table->row_bytes));

    if (self->change->update != RO_UPDATE_ASSIGN && table->width > 0)
        ro_keyed_initial_row(table, key->hash, ro_row_at(table, key->row, 0));
    for (int64_t plane = 1; plane < table->planes; plane++)
        ro_keyed_fill(table, ro_row_at(table, key->row, plane), table->head->slots[plane - 1].fill);
    return RO_OK;
}

static ro_status settle_arrivals(plan *self) {
    for (int64_t i = 0; i < self->num_arrivals; i++) {
        arrival *key = &self->arrivals[i];

        if (i + AHEAD < self->num_arrivals)
            ro_index_prefetch(self->table.index, key[AHEAD].hash);
        RO_TRY(is_admitted(self, key) ? admit(self, key)
                                      : ro_count_raise(&self->table, key->hash, key->count));
    }
    return RO_OK;
}

RO_INLINE void prefetch_records(const ro_keyed *table, const int64_t *rows, int64_t left) {
    if (left > AHEAD && rows[AHEAD] >= 0)
        __builtin_prefetch(ro_record_at(table, rows[AHEAD]), 1);

    if (table->settings->max_rows && left > AHEAD / 2 && rows[AHEAD / 2] >= 0) {
        const ro_keyed_record *record = ro_record_at(table, rows[AHEAD / 2]);
        __builtin_prefetch(ro_record_at(table, record->older), 1);
        __builtin_prefetch(ro_record_at(table, record->newer), 1);
    }
}

/* What touch_rows comes to where there is no list, no arrival and nothing to announce. */
static void stamp_rows(const ro_keyed table, int64_t *restrict rows, int64_t count) {
    const int64_t clock = table.tally->clock;

    for (int64_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(ro_record_at(&table, rows[i + AHEAD]), 1);
        ro_record_at(&table, rows[i])->stamp = clock;
        rows[i] *= table.planes;
    }
}

/* Stamps and announces the rows, and leaves in their place the picks of their first planes. */
static ro_status touch_rows(plan *self) {
    ro_keyed *table = &self->table;
    const int64_t count = self->change->keys->size;
    const int64_t bytes = (self->change->num_slots ? table->planes : 1) * table->row_bytes;

    for (int64_t i = 0; i < count; i++) {
        const int64_t found = self->rows[i];
        const int64_t row = found >= 0 ? found : self->arrivals[mark_of(found)].row;

        prefetch_records(table, self->rows + i, count - i);
        self->rows[i] = row == RO_NO_ROW ? RO_NO_ROW : row * table->planes;
        if (row != RO_NO_ROW)
            RO_TRY(touch(table, row));
        if (found >= 0)
            RO_TRY(ro_announce(table, ro_row_at(table, row, 0), bytes));
    }
    return RO_OK;
}

static ro_status update(plan *self, ro_access *access, int32_t threads) {
    const ro_keyed_change *change = self->change;
    const ro_picks picks = {change->keys->size, self->rows, .wide = true};
    ro_keyed *table = &self->table;
    ro_loop *loop;

    RO_TRY(ro_update_loop(change->update, change->values[0], &loop));
    RO_TRY(ro_keyed_open(access, table));
    ro_parallel_for(threads, picks.count, ro_grain(RO_INDEX_BYTES_A_KEY), find_range, self);
    RO_TRY(find_arrivals(self));
    RO_TRY(ro_keyed_reserve(table, self->num_admitted, self->text_bytes, change->slots,
                            change->num_slots));

    table->tally->clock++;
    RO_TRY(settle_arrivals(self));
    if (self->num_arrivals > 0 || table->announces || table->settings->max_rows)
        RO_TRY(touch_rows(self));
    else
        stamp_rows(*table, self->rows, picks.count);

    for (int32_t i = 0; i <= change->num_slots; i++) {
        int64_t plane = i == 0 ? 0 : ro_keyed_plane(table->head, change->slots[i - 1]);
        ro_scatter_rows(ro_row_at(table, 0, plane), table->width, &picks, change->update, loop,
                        change->values[i], threads);
    }
    return ro_keyed_evict(table);
}

ro_status ro_keyed_update(ro_access *access, const ro_keyed_change *change, int32_t threads) {
    const uint64_t rows_bytes = change->keys->size * sizeof(int64_t);
    plan self = {.change = change, .rows = ro_buffer_alloc(rows_bytes)};
    ro_status status = self.rows ? update(&self, access, threads) : ro_failure();

    ro_buffer_free(self.arrivals, self.arrivals_bytes);
    ro_buffer_free(self.rows, rows_bytes);
    return status;
}
