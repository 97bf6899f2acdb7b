/* A hash table from byte strings to pointers. A zeroed table is empty. It does no locking. */
#ifndef RO_CORE_TABLE_H
#define RO_CORE_TABLE_H

#include "core/status.h"

typedef struct ro_entry {
    const void *key; /* Borrowed, and usually part of the value. NULL in a free entry. */
    size_t key_bytes;
    uint64_t hash;
    void *value;
} ro_entry;

/* To visit every item, go through `entries` up to `capacity`. */
typedef struct ro_table {
    ro_entry *entries;
    int64_t capacity, count;
} ro_table;

uint64_t ro_hash(const void *key, size_t key_bytes);

/* NULL if the key is absent. */
void *ro_table_get(const ro_table *table, const void *key, size_t key_bytes);

/* Makes sure that the next `extra` puts succeed. */
ro_status ro_table_reserve(ro_table *table, int64_t extra);

/* Adds an item, or replaces the key and the value of an equal one. */
ro_status ro_table_put(ro_table *table, const void *key, size_t key_bytes, void *value);

/* A later entry may move into the freed one. */
void ro_table_remove(ro_table *table, const void *key, size_t key_bytes);

/* Frees the table's own memory, and leaves it empty. */
void ro_table_clear(ro_table *table);

#endif
