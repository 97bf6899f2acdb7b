/*
 * The items of a list: a sparse array of tensors, whose copies share their parts.
 *
 * Small items of one shape are copied into pages, and any others are held as they are. So a loop
 * that records a small value neither allocates one for each turn nor loses the right to overwrite
 * it. Zeroed items are empty. After a change fails, they are fit only to be dropped.
 */
#ifndef RO_STATE_ITEMS_H
#define RO_STATE_ITEMS_H

#include "core/tensor.h"
#include "core/trie.h"

typedef struct ro_items {
    ro_trie held, pages;
    ro_tensor *model; /* Has the dtype and shape of all that is in pages. */
    int64_t puts;     /* At least as many as there are items. */
} ro_items;

/* Takes constant time. */
ro_items ro_items_copy(const ro_items *items);
void ro_items_drop(ro_items *items);

/*
 * A borrowed item, or NULL. One from a page is described in `room`, as a stack view (see
 * tensor.h) that lasts until the items change.
 */
const ro_tensor *ro_items_peek(const ro_items *items, int64_t index, ro_tensor *room);

/* For an item in a page: how many, from that one on, have their elements end to end there. */
int64_t ro_items_adjacent(const ro_items *items, int64_t index);

/* Stores a tensor or a stack view, at an index below INT32_MAX. */
ro_status ro_items_put(ro_items *items, int64_t index, const ro_tensor *item);

/* The least index from `first` on that has an item, or -1. */
int64_t ro_items_next(const ro_items *items, int64_t first);

/* Drops the items from `first` on. */
ro_status ro_items_truncate(ro_items *items, int64_t first);

#endif
