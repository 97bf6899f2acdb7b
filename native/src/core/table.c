#include "core/table.h"

#include <string.h>

#include "core/memory.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint64_t ro_hash(const void *key, size_t key_bytes) {
    const unsigned char *bytes = key;
    uint64_t hash = key_bytes, word = 0;

    for (; key_bytes >= sizeof word; key_bytes -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; key_bytes > 0; key_bytes--)
        word = word << 8 | *bytes++;
    return mix(mix(hash, word), 0);
}

/* The entry that holds the key, or the free one where it belongs. */
static ro_entry *probe(const ro_table *table, const void *key, size_t key_bytes, uint64_t hash) {
    for (uint64_t i = hash;; i++) {
        ro_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->key_bytes == key_bytes &&
                            memcmp(entry->key, key, key_bytes) == 0))
            return entry;
    }
}

void *ro_table_get(const ro_table *table, const void *key, size_t key_bytes) {
    return table->count ? probe(table, key, key_bytes, ro_hash(key, key_bytes))->value : NULL;
}

ro_status ro_table_reserve(ro_table *table, int64_t extra) {
    ro_table grown = {.capacity = ro_max(table->capacity, 8), .count = table->count};
    while (grown.capacity < 2 * (table->count + extra))
        grown.capacity *= 2;
    if (grown.capacity == table->capacity)
        return RO_OK;

    grown.entries = ro_calloc(grown.capacity, sizeof(ro_entry));
    if (!grown.entries)
        return RO_RESOURCE_EXHAUSTED;

    for (int64_t i = 0; i < table->capacity; i++) {
        const ro_entry *entry = &table->entries[i];
        if (entry->key)
            *probe(&grown, entry->key, entry->key_bytes, entry->hash) = *entry;
    }
    ro_free(table->entries);
    *table = grown;
    return RO_OK;
}

ro_status ro_table_put(ro_table *table, const void *key, size_t key_bytes, void *value) {
    RO_TRY(ro_table_reserve(table, 1));

    uint64_t hash = ro_hash(key, key_bytes);
    ro_entry *entry = probe(table, key, key_bytes, hash);
    table->count += !entry->key;
    *entry = (ro_entry){key, key_bytes, hash, value};
    return RO_OK;
}

void ro_table_remove(ro_table *table, const void *key, size_t key_bytes) {
    ro_entry *entry = table->count ? probe(table, key, key_bytes, ro_hash(key, key_bytes)) : NULL;
    if (!entry || !entry->key)
        return;

    /* Close the gap, so that no probe stops short of its key. */
    uint64_t mask = table->capacity - 1, gap = entry - table->entries;
    for (uint64_t i = (gap + 1) & mask; table->entries[i].key; i = (i + 1) & mask) {
        if (((i - table->entries[i].hash) & mask) >= ((i - gap) & mask)) {
            table->entries[gap] = table->entries[i];
            gap = i;
        }
    }
    table->entries[gap] = (ro_entry){0};
    table->count--;
}

void ro_table_clear(ro_table *table) {
    ro_free(table->entries);
    *table = (ro_table){0};
}
