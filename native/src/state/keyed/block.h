/*
 * The block of a keyed variable, for the files of this folder. Its parts come in this order:
 *
 *     header, initial row, counts    These never change size.
 *     rows                           Each is followed by its slots.
 *     records, index, text           These move up as the rows grow, so that no row does.
 *
 * A row keeps its number for life, and a dropped one is used again.
 */
#ifndef RO_STATE_KEYED_BLOCK_H
#define RO_STATE_KEYED_BLOCK_H

#include "core/text.h"
#include "kernels/fingerprint.h"
#include "state/index.h"
#include "state/keyed.h"

enum { RO_KEYED_VERSION = 1, RO_MOST_ROWS = INT32_MAX };

/* The part of the header that every change writes. Each row number may be RO_NO_ROW. */
typedef struct ro_keyed_tally {
    int64_t clock;          /* The number of the last update. */
    int64_t count, used;    /* The rows that have a key, and those that ever had one. */
    int64_t first_free;     /* Of the others below `used`. */
    int64_t oldest, newest; /* With max_rows, the ends of the list of rows by their last update. */
    int64_t text_used, text_dead;
} ro_keyed_tally;

typedef struct ro_keyed_header {
    int64_t version;
    ro_keyed_tally tally;
    int64_t capacity, text_room, num_slots;
    ro_keyed_settings settings;
    ro_slot slots[RO_MOST_SLOTS];
} ro_keyed_header;

typedef struct ro_keyed_record {
    int64_t key;          /* For a string, the offset of its entry. In a free row, the next one. */
    int64_t stamp;        /* The clock at its last update, or 0 if the row is free. */
    int32_t older, newer; /* Without max_rows, a record ends before these. */
} ro_keyed_record;

/* A string key in the text. Its bytes follow, and then padding for the next entry. */
typedef struct ro_keyed_entry {
    int32_t row, bytes;
} ro_keyed_entry;

/* A block as one call sees it. Making room lays it out again. */
typedef struct ro_keyed {
    ro_keyed_header *head;
    ro_keyed_tally *tally;
    const ro_keyed_settings *settings;
    char *initial, *rows, *records, *text;
    uint32_t *counts;
    ro_index *index;

    int64_t width, row_bytes, planes; /* A row and its slots are the planes of a place. */
    int64_t record_bytes, counts_bytes;
    bool has_strings;

    ro_access *access; /* NULL for reading, and for a block that is still being made. */
    bool announces;
} ro_keyed;

/* ---- block.c -------------------------------------------------------------------------------- */

ro_keyed ro_keyed_view(const ro_tensor *value);

/* A view for changing, whose tally has been announced. */
ro_status ro_keyed_open(ro_access *access, ro_keyed *table);

/* An empty block with the settings, the slots and the room that `head` gives. */
ro_tensor *ro_keyed_block(const ro_keyed_header *head);

/* Makes room for more rows and more text, and adds those of the slots that are new. */
ro_status ro_keyed_reserve(ro_keyed *table, int64_t rows, int64_t text, const ro_slot *slots,
                           int32_t num_slots);

/* The plane of a slot, from 1; or 0 if the table lacks it. */
int64_t ro_keyed_plane(const ro_keyed_header *head, ro_slot slot);

void ro_keyed_fill(const ro_keyed *table, char *row, uint64_t element);

/* It comes before every write. */
static inline ro_status ro_announce(const ro_keyed *table, const void *start, int64_t bytes) {
    if (!table->announces)
        return RO_OK;

    ro_byte_span span = {(const char *)start - (char *)table->head, bytes, false};
    return ro_edit(table->access, 0, &(ro_part){.span = &span}, 1) ? RO_OK : ro_failure();
}

static inline char *ro_row_at(const ro_keyed *table, int64_t row, int64_t plane) {
    return table->rows + (row * table->planes + plane) * table->row_bytes;
}

static inline ro_keyed_record *ro_record_at(const ro_keyed *table, int64_t row) {
    return (ro_keyed_record *)(table->records + row * table->record_bytes);
}

static inline int64_t ro_entry_bytes(int64_t key_bytes) {
    return (int64_t)sizeof(ro_keyed_entry) + (key_bytes + 3) / 4 * 4;
}

static inline ro_bytes ro_key_text(const ro_keyed *table, int64_t row) {
    const ro_keyed_entry *entry = (ro_keyed_entry *)(table->text + ro_record_at(table, row)->key);
    return (ro_bytes){(const uint8_t *)(entry + 1), entry->bytes};
}

/* Initial rows and files depend on these hashes, so they can never change. */
static inline uint64_t ro_hash_of_key(const ro_tensor *keys, int64_t i) {
    return ro_hash_integer(keys->dtype == RO_STRING ? ro_fingerprint(ro_text_at(keys, i))
                                                    : ((const uint64_t *)keys->data)[i]);
}

static inline uint64_t ro_hash_of_row(const ro_keyed *table, int64_t row) {
    return ro_hash_integer(table->has_strings ? ro_fingerprint(ro_key_text(table, row))
                                              : (uint64_t)ro_record_at(table, row)->key);
}

/* ---- reading.c ------------------------------------------------------------------------------ */

/* The rows of keys `begin` up to `end`, from `rows[0]` on. RO_NO_ROW is for a key with none. */
void ro_keyed_find(const ro_keyed *table, const ro_tensor *keys, int64_t begin, int64_t end,
                   int64_t *rows);

void ro_keyed_initial_row(const ro_keyed *table, uint64_t hash, char *row);

/* ---- changing.c ----------------------------------------------------------------------------- */

/* Gives key `i`, which has none, the newest row. There must be room. Its planes are garbage. */
ro_status ro_keyed_add(ro_keyed *table, const ro_tensor *keys, int64_t i, int64_t *row);

/* Drops the oldest rows, down to max_rows. */
ro_status ro_keyed_evict(ro_keyed *table);

/* ---- counts.c ------------------------------------------------------------------------------- */

int64_t ro_counts_bytes(const ro_keyed_settings *settings);
int64_t ro_counter_bits(const ro_keyed_settings *settings);

/* At least as many as the updates that a key without a row has come in, up to min_count - 1. */
int64_t ro_count_of(const ro_keyed *table, uint64_t hash);

ro_status ro_count_raise(const ro_keyed *table, uint64_t hash, int64_t count);

/* Raises the counts to those in a vector of the words of another size or width of counter. */
void ro_counts_merge(const ro_keyed *table, const ro_tensor *words, int64_t bits);

/* ---- saving.c and checking.c: the functions of the kind ------------------------------------- */

ro_status ro_keyed_save(const ro_tensor *value, ro_tensor **saved);
ro_tensor *ro_keyed_restore(const ro_tensor *current, ro_tensor *const *saved);
ro_status ro_keyed_check(const ro_tensor *value);
ro_status ro_keyed_check_fit(const ro_tensor *block, ro_dtype dtype, const ro_tensor *own);

ro_status ro_keyed_check_settings(const ro_keyed_settings *settings);

/* The size of the block that a header describes, whose numbers must be in range. */
int64_t ro_keyed_bytes(const ro_keyed_header *head);

#endif
