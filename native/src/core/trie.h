/*
 * A sparse array of counted objects, as a tree of small nodes that copies share. Copying one takes
 * constant time, and a change copies only the shared nodes on its path: at most 8 for 32-bit
 * indices. A zeroed trie is empty.
 */
#ifndef RO_CORE_TRIE_H
#define RO_CORE_TRIE_H

#include "core/object.h"

enum { RO_TRIE_BITS = 4, RO_TRIE_WIDTH = 1 << RO_TRIE_BITS };

typedef struct ro_trie_node {
    ro_object object;
    void *children[RO_TRIE_WIDTH];
} ro_trie_node;

typedef struct ro_trie {
    void *root;   /* Counted. With no levels, it is the object at index 0. */
    int32_t bits; /* Of an index that the levels cover. */
} ro_trie;

/* The object at an index, borrowed, or NULL. */
static inline void *ro_trie_get(const ro_trie *trie, int64_t index) {
    void *found = (uint64_t)index >> trie->bits ? NULL : trie->root;

    for (int32_t bits = trie->bits; found && bits > 0;) {
        bits -= RO_TRIE_BITS;
        found = ((ro_trie_node *)found)->children[index >> bits & (RO_TRIE_WIDTH - 1)];
    }
    return found;
}

/* The place for an index below INT32_MAX, which no copy shares. NULL is a failure. */
void **ro_trie_open(ro_trie *trie, int64_t index);

/* Stores an object or NULL there. It takes the count, even on failure. */
ro_status ro_trie_put(ro_trie *trie, int64_t index, void *object);

/* The least index from `first` on that has an object, or -1. */
int64_t ro_trie_next(const ro_trie *trie, int64_t first);

/* Drops the objects from `first` on. */
ro_status ro_trie_truncate(ro_trie *trie, int64_t first);

#endif
