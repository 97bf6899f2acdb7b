/*
 * A hash index from keys to the numbers of their rows. It is one block with no pointer in it, so it
 * can be copied or mapped as it is. It keeps only hashes: the keys stay with the rows.
 */
#ifndef RO_STATE_INDEX_H
#define RO_STATE_INDEX_H

#include "core/status.h"

typedef struct ro_index_slot {
    uint64_t hash;
    int64_t row_plus_one; /* So that zeros are free slots. */
} ro_index_slot;

typedef struct ro_index {
    int64_t bits; /* There are 2^bits slots, and the top bits of a hash pick the first to try. */
    ro_index_slot slots[];
} ro_index;

enum { RO_NOT_INDEXED = -1 };

/* The memory traffic of a search, for sharing work: a slot is a cache line away from the last. */
enum { RO_INDEX_BYTES_A_KEY = 64 };

/* No two integers have the same hash, so for those a match needs no look at the key. */
static inline uint64_t ro_hash_integer(uint64_t key) {
    key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
    key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return key ^ key >> 32;
}

/* The size of an index with room for at least `rows`. */
uint64_t ro_index_bytes(int64_t rows);

/* How many rows that has room for. */
int64_t ro_index_room(int64_t rows);

/* Makes a block of that size an index that holds what `old` does, or nothing if that is NULL. */
ro_index *ro_index_init(void *block, int64_t rows, const ro_index *old);

/* How many rows it has room for. */
static inline int64_t ro_index_capacity(const ro_index *index) {
    return (INT64_C(3) << index->bits) / 4;
}

/* Where a search for a hash starts. */
static inline uint64_t ro_index_start(const ro_index *index, uint64_t hash) {
    return hash >> (64 - index->bits);
}

static inline void ro_index_prefetch(const ro_index *index, uint64_t hash) {
    __builtin_prefetch(&index->slots[ro_index_start(index, hash)]);
}

/* The next row from `*cursor` on that has this hash, or RO_NOT_INDEXED. */
static inline int64_t ro_index_next(const ro_index *index, uint64_t hash, uint64_t *cursor) {
    const uint64_t mask = (UINT64_C(1) << index->bits) - 1;

    for (;;) {
        ro_index_slot slot = index->slots[(*cursor)++ & mask];
        if (slot.hash == hash || !slot.row_plus_one)
            return slot.row_plus_one - 1;
    }
}

/* How many slots there are from a hash's first up to a free one. A change writes no others. */
int64_t ro_index_run(const ro_index *index, uint64_t hash);

/* Whether a block of the size for `rows` is an index, with `count` slots in use. */
bool ro_index_holds(const ro_index *index, int64_t rows, int64_t count);

/* There must be room. */
void ro_index_add(ro_index *index, uint64_t hash, int64_t row);

/* The row must be there, under that hash. */
void ro_index_remove(ro_index *index, uint64_t hash, int64_t row);
void ro_index_renumber(ro_index *index, uint64_t hash, int64_t row, int64_t new_row);

#endif
