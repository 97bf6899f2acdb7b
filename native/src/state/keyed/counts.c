/*
 * Counting the keys that have no row yet, in a count-min sketch. A key has a few counters, which it
 * shares with others, and its count is the least of them. So a count may be high, but never low.
 */
#include "state/keyed/block.h"

enum { COUNTERS_A_KEY = 3, WORD_BITS = 32 };
enum { LEAST_BYTES = 1 << 20, USUAL_BYTES = 4 << 20, MOST_BYTES = 1 << 28, BYTES_A_ROW = 8 };

typedef struct counters {
    uint32_t *words;
    int64_t bits, count; /* Both are powers of 2. */
} counters;

int64_t ro_counts_bytes(const ro_keyed_settings *settings) {
    int64_t bytes = settings->max_rows ? LEAST_BYTES : USUAL_BYTES;

    while (bytes < MOST_BYTES && bytes < BYTES_A_ROW * settings->max_rows)
        bytes *= 2;
    return settings->min_count > 1 ? bytes : 0;
}

/* A counter is only as wide as min_count needs. */
int64_t ro_counter_bits(const ro_keyed_settings *settings) {
    int64_t bits = 1;

    while ((settings->min_count - 1) >> bits)
        bits *= 2;
    return bits;
}

static counters counters_of(const ro_keyed *table) {
    int64_t bits = ro_counter_bits(table->settings);
    return (counters){table->counts, bits, table->counts_bytes * 8 / bits};
}

/* The top bits pick it, so a key lies as far along in sketches of any size. */
static int64_t place_of(counters all, uint64_t hash, uint64_t which) {
    return (int64_t)((__uint128_t)ro_hash_integer(hash + which) * all.count >> 64);
}

static uint32_t *word_of(counters all, int64_t place) {
    return &all.words[place * all.bits / WORD_BITS];
}

static int64_t count_at(counters all, int64_t place) {
    return *word_of(all, place) >> place * all.bits % WORD_BITS & ((1U << all.bits) - 1);
}

static void raise_to(counters all, int64_t place, int64_t count) {
    int64_t gain = ro_max(count - count_at(all, place), 0);
    *word_of(all, place) += (uint32_t)gain << place * all.bits % WORD_BITS;
}

int64_t ro_count_of(const ro_keyed *table, uint64_t hash) {
    const counters all = counters_of(table);
    int64_t count = table->settings->min_count - 1;

    for (uint64_t which = 0; all.count > 0 && which < COUNTERS_A_KEY; which++)
        count = ro_min(count, count_at(all, place_of(all, hash, which)));
    return count;
}

ro_status ro_count_raise(const ro_keyed *table, uint64_t hash, int64_t count) {
    const counters all = counters_of(table);

    for (uint64_t which = 0; which < COUNTERS_A_KEY; which++) {
        int64_t place = place_of(all, hash, which);

        RO_TRY(ro_announce(table, word_of(all, place), sizeof *all.words));
        raise_to(all, place, count);
    }
    return RO_OK;
}

void ro_counts_merge(const ro_keyed *table, const ro_tensor *words, int64_t bits) {
    const counters to = counters_of(table),
                   from = {words->data, bits, words->size * WORD_BITS / bits};
    if (to.count == 0 || from.count == 0)
        return;
    if (to.count == from.count && to.bits == from.bits) {
        memcpy(to.words, from.words, table->counts_bytes);
        return;
    }

    const int64_t steps = ro_max(to.count, from.count);
    const int32_t to_shift = __builtin_ctzll(steps / to.count);
    const int32_t from_shift = __builtin_ctzll(steps / from.count);

    for (int64_t i = 0; i < steps; i++)
        raise_to(to, i >> to_shift,
                 ro_min(count_at(from, i >> from_shift), table->settings->min_count - 1));
}
