/* Every element maps to an unsigned key of the same order, so one body serves all the dtypes. */
#include "kernels/order.h"

#include <stdatomic.h>
#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/text.h"

/* ---- Keys ----------------------------------------------------------------------------------- */

enum { CHUNK = 256 }; /* How many keys are made at a time. */

#define NAN_KEY UINT64_MAX

typedef struct format {
    int64_t size;
    uint64_t sign;     /* The sign bit, or 0. */
    uint64_t infinity; /* Its bits, or 0 for integers. */
} format;

static format format_of(ro_dtype dtype) {
    static const uint64_t infinities[RO_DTYPE_LIMIT] = {
        [RO_FLOAT16] = 0x7c00,
        [RO_BFLOAT16] = 0x7f80,
        [RO_FLOAT32] = 0x7f800000,
        [RO_FLOAT64] = 0x7ff0000000000000,
    };
    uint64_t has_sign = ro_dtype_in(dtype, RO_FLOATS | RO_SIGNED);

    return (format){ro_sizeof(dtype), has_sign << (8 * ro_sizeof(dtype) - 1), infinities[dtype]};
}

RO_INLINE uint64_t load(const void *data, int64_t size, int64_t i) {
    switch (size) {
    case 1: return ((const uint8_t *)data)[i];
    case 2: return ((const uint16_t *)data)[i];
    case 4: return ((const uint32_t *)data)[i];
    default: return ((const uint64_t *)data)[i];
    }
}

RO_INLINE void store(void *data, int64_t size, int64_t i, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)data)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[i] = bits; break;
    }
}

/* It has no branch on the bits, so that it vectorises and is never mispredicted. */
RO_INLINE uint64_t float_key(format f, uint64_t bits) {
    uint64_t magnitude = bits & (f.sign - 1), negative = 0 - (bits >> (8 * f.size - 1));
    uint64_t is_nan = 0 - ((f.infinity - magnitude) >> 63);

    return (f.sign + ((magnitude ^ negative) - negative)) | is_nan;
}

/* Turns the bits of elements into their keys. */
static void to_keys(format f, uint64_t *bits, int64_t count) {
    if (f.infinity) {
        for (int64_t i = 0; i < count; i++)
            bits[i] = float_key(f, bits[i]);
    } else {
        for (int64_t i = 0; i < count; i++)
            bits[i] ^= f.sign;
    }
}

RO_INLINE void load_run(uint64_t *bits, const void *data, int64_t size, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bits[i] = load(data, size, i);
}

static void load_keys(format f, uint64_t *keys, const ro_tensor *tensor, int64_t first,
                      int64_t count) {
    const char *data = (const char *)tensor->data + first * f.size;

    switch (f.size) {
    case 1: load_run(keys, data, 1, count); break;
    case 2: load_run(keys, data, 2, count); break;
    case 4: load_run(keys, data, 4, count); break;
    default: load_run(keys, data, 8, count); break;
    }
    to_keys(f, keys, count);
}

static int64_t row_length(const ro_tensor *tensor) {
    return tensor->shape.dims[tensor->shape.rank - 1];
}

/* ---- Sorting -------------------------------------------------------------------------------- */

enum { FEW = 24, MOST_DIGIT_BITS = 9 };

typedef struct entry {
    uint64_t key;
    int64_t index;
} entry;

/* Moves the `wanted` greatest entries to the start of `to`, in order. It may be `from` itself. */
static void insertion_sort(entry *to, const entry *from, int64_t count, int64_t wanted) {
    for (int64_t i = 0; i < count; i++) {
        entry next = from[i];
        int64_t place = ro_min(i, wanted);

        for (; place > 0 && to[place - 1].key < next.key; place--)
            to[place] = to[place - 1];
        to[place] = next;
    }
}

/*
 * Puts the `wanted` greatest entries first, in order, and leaves garbage after them. They are dealt
 * into buckets that divide the range of their keys, and only the buckets that matter are sorted.
 * Each level narrows the range by five bits or more, which bounds the depth.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort(entry *entries, entry *spare, int64_t count, int64_t wanted) {
    int64_t ends[1 << MOST_DIGIT_BITS];
    uint64_t least = UINT64_MAX, most = 0;

    if (count <= FEW) {
        insertion_sort(entries, entries, count, wanted);
        return;
    }

    for (int64_t i = 0; i < count; i++) {
        least = entries[i].key < least ? entries[i].key : least;
        most = entries[i].key > most ? entries[i].key : most;
    }
    if (least == most)
        return;

    int64_t digit_bits = ro_min(ro_bit_length(count), MOST_DIGIT_BITS);
    int64_t shift = ro_max(ro_bit_length(most - least) - digit_bits, 0);
    int64_t buckets = (int64_t)((most - least) >> shift) + 1;

    memset(ends, 0, buckets * sizeof ends[0]);
    for (int64_t i = 0; i < count; i++)
        ends[(most - entries[i].key) >> shift]++;
    for (int64_t bucket = 0, start = 0; bucket < buckets; bucket++) {
        start += ends[bucket];
        ends[bucket] = start - ends[bucket];
    }
    for (int64_t i = 0; i < count; i++)
        spare[ends[(most - entries[i].key) >> shift]++] = entries[i];

    /* The small buckets are left to one pass of insertion, which also brings the entries back. */
    int64_t start = 0;
    for (int64_t bucket = 0; bucket < buckets && start < wanted; start = ends[bucket++]) {
        int64_t length = ends[bucket] - start;

        if (length > FEW) {
            sort(spare + start, entries + start, length, ro_min(wanted - start, length));
            ends[bucket] = ro_min(ends[bucket], wanted);
        }
    }
    insertion_sort(entries, spare, start, wanted);
}

typedef struct selection {
    ro_tensor *values, *indices;
    const ro_tensor *input;
    format format;
    int64_t length, k, capacity;
    atomic_bool lacks_memory;
} selection;

/* Gathers candidates. Whenever they fill the room, the best k stay and set the bar for the rest. */
static void select_row(const selection *s, int64_t row, entry *entries) {
    entry *spare = entries + s->capacity;
    int64_t count = 0, k = s->k, capacity = s->capacity;
    uint64_t keys[CHUNK], bar = 0;

    for (int64_t first = 0; first < s->length; first += CHUNK) {
        int64_t length = ro_min(CHUNK, s->length - first);

        load_keys(s->format, keys, s->input, row * s->length + first, length);
        for (int64_t i = 0; i < length; i++) {
            if (keys[i] < bar)
                continue;

            if (count == capacity) {
                sort(entries, spare, count, k);
                count = k;
                bar = entries[k - 1].key + (entries[k - 1].key < UINT64_MAX);
            }
            entries[count++] = (entry){keys[i], first + i};
        }
    }
    sort(entries, spare, count, k);
}

static void select_rows(void *argument, int64_t begin, int64_t end) {
    selection *s = argument;
    int64_t size = s->format.size, index_size = ro_sizeof(s->indices->dtype);
    uint64_t bytes = 2 * s->capacity * sizeof(entry);
    entry *entries = ro_buffer_alloc(bytes);

    if (!entries) {
        atomic_store(&s->lacks_memory, true);
        return;
    }

    for (int64_t row = begin; row < end; row++) {
        select_row(s, row, entries);
        for (int64_t i = 0; i < s->k; i++) {
            uint64_t bits = load(s->input->data, size, row * s->length + entries[i].index);
            store(s->values->data, size, row * s->k + i, bits);
            store(s->indices->data, index_size, row * s->k + i, entries[i].index);
        }
    }
    ro_buffer_free(entries, bytes);
}

ro_status ro_top_k(ro_tensor *values, ro_tensor *indices, const ro_tensor *input, int32_t threads) {
    int64_t length = row_length(input), k = row_length(values);
    int64_t capacity = ro_min(length, 2 * k + 4);
    selection s = {values, indices, input, format_of(input->dtype), length, k, capacity, false};

    ro_parallel_for(threads, input->size / length, ro_grain(16 * length + 128 * k), select_rows,
                    &s);
    if (atomic_load(&s.lacks_memory))
        return ro_fail(RO_RESOURCE_EXHAUSTED, "out of memory for sorting %" PRId64 " elements",
                       capacity);
    return RO_OK;
}

/* ---- Searching ------------------------------------------------------------------------------ */

typedef struct search {
    ro_tensor *counts;
    const ro_tensor *sorted, *values;
    bool past_equal;
} search;

RO_INLINE void load_probes(uint64_t *bits, const char *data, int64_t size, const int64_t *places,
                           int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bits[i] = load(data, size, places[i]);
}

/* The searches go in step, so that their misses of the cache overlap. */
static void search_chunk(const search *s, int64_t row, int64_t first, int64_t count) {
    format f = format_of(s->values->dtype);
    int64_t length = row_length(s->sorted), places[CHUNK];
    const char *sorted = (const char *)s->sorted->data + row * length * f.size;
    uint64_t keys[CHUNK], probes[CHUNK], flip = s->past_equal ? UINT64_MAX : 0;

    load_keys(f, keys, s->values, first, count);
    memset(places, 0, count * sizeof places[0]);

    /* Each answer lies from its place to `length` after it. */
    for (; length > 0; length /= 2) {
        const char *middle = sorted + length / 2 * f.size;
        int64_t stride = length - length / 2;

        switch (f.size) {
        case 1: load_probes(probes, middle, 1, places, count); break;
        case 2: load_probes(probes, middle, 2, places, count); break;
        case 4: load_probes(probes, middle, 4, places, count); break;
        default: load_probes(probes, middle, 8, places, count); break;
        }
        to_keys(f, probes, count);

        /* Flipping both keys reverses their order, and "not greater" is what is wanted then. */
        for (int64_t i = 0; i < count; i++) {
            uint64_t is_less = (probes[i] ^ flip) < (keys[i] ^ flip);
            places[i] += stride & (int64_t)((0 - is_less) ^ flip);
        }
    }

    for (int64_t i = 0; i < count; i++)
        store(s->counts->data, ro_sizeof(s->counts->dtype), first + i, places[i]);
}

static void search_range(void *argument, int64_t begin, int64_t end) {
    const search *s = argument;
    int64_t width = row_length(s->values);

    for (int64_t count; begin < end; begin += count) {
        count = ro_min(ro_min(CHUNK, end - begin), width - begin % width);
        search_chunk(s, begin / width, begin, count);
    }
}

void ro_search_sorted(ro_tensor *counts, const ro_tensor *sorted, const ro_tensor *values,
                      bool past_equal, int32_t threads) {
    search s = {counts, sorted, values, past_equal};
    int64_t steps = ro_bit_length(row_length(sorted)) + 1;

    ro_parallel_for(threads, values->size, ro_grain(16 * steps), search_range, &s);
}

/* ---- Distinct elements ---------------------------------------------------------------------- */

/* A hash table with open addressing. An entry's index is 1 more than its number, or 0 if empty. */
typedef struct numbering {
    entry *slots;
    int32_t bits;
} numbering;

static uint64_t home_of(numbering table, uint64_t key) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t mixed = key * golden;

    return (mixed ^ mixed >> 32) * golden >> (64 - table.bits);
}

static entry *find_slot(numbering table, uint64_t key) {
    uint64_t mask = ((uint64_t)1 << table.bits) - 1, at = home_of(table, key);

    while (table.slots[at].index != 0 && table.slots[at].key != key)
        at = (at + 1) & mask;
    return &table.slots[at];
}

static void free_table(numbering table) {
    if (table.slots)
        ro_buffer_free(table.slots, sizeof(entry) << table.bits);
}

/* Keeps the table at most half full with `count` keys. After a failure, it is freed. */
static ro_status make_room(numbering *table, int64_t count) {
    numbering old = *table;
    int32_t bits = ro_bit_length(count) + 1;
    if (old.slots && bits <= old.bits)
        return RO_OK;

    *table = (numbering){ro_buffer_alloc((uint64_t)sizeof(entry) << bits), bits};
    if (table->slots) {
        memset(table->slots, 0, sizeof(entry) << bits);
        for (int64_t i = 0; old.slots && i < (int64_t)1 << old.bits; i++) {
            if (old.slots[i].index != 0)
                *find_slot(*table, old.slots[i].key) = old.slots[i];
        }
    }
    free_table(old);
    return table->slots ? RO_OK : ro_failure();
}

ro_status ro_number_distinct(ro_tensor *numbers, const ro_tensor *input, int64_t *count) {
    if (input->dtype == RO_STRING)
        return ro_number_distinct_strings(numbers, input, count);

    format f = format_of(input->dtype);
    numbering table = {0};
    uint64_t keys[CHUNK];
    int64_t seen = 0, number_size = ro_sizeof(numbers->dtype);

    for (int64_t first = 0; first < input->size; first += CHUNK) {
        int64_t length = ro_min(CHUNK, input->size - first);

        RO_TRY(make_room(&table, seen + length));
        load_keys(f, keys, input, first, length);
        for (int64_t i = 0; i < length; i++)
            __builtin_prefetch(&table.slots[home_of(table, keys[i])]);

        for (int64_t i = 0; i < length; i++) {
            entry *slot = find_slot(table, keys[i]);

            if (slot->index == 0 || (f.infinity && keys[i] == NAN_KEY))
                *slot = (entry){keys[i], ++seen};
            store(numbers->data, number_size, first + i, slot->index - 1);
        }
    }

    free_table(table);
    *count = seen;
    return RO_OK;
}

void ro_collect_distinct(ro_tensor *values, ro_tensor *counts, const ro_tensor *input,
                         const ro_tensor *numbers) {
    int64_t size = ro_sizeof(input->dtype), number_size = ro_sizeof(numbers->dtype);

    for (int64_t i = 0, next = 0; next < values->size; i++) {
        if ((int64_t)load(numbers->data, number_size, i) == next)
            store(values->data, size, next++, load(input->data, size, i));
    }
    ro_count_objects(values);
    if (!counts)
        return;

    memset(counts->data, 0, ro_tensor_bytes(counts));
    for (int64_t i = 0; i < input->size; i++) {
        int64_t number = (int64_t)load(numbers->data, number_size, i);
        store(counts->data, number_size, number, load(counts->data, number_size, number) + 1);
    }
}
