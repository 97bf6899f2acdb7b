/* A topological order that departs from the given one only where it must. It does not recurse. */
#ifndef RO_GRAPHDEF_ORDER_H
#define RO_GRAPHDEF_ORDER_H

#include "core/status.h"

/* Items are numbered from 0. `source` gives each one that an item needs, and -1 past the last. */
typedef struct ro_sorter {
    int32_t (*source)(const void *graph, int32_t item, int32_t index);
    const void *graph;
    int32_t *order, count; /* What has been placed. */
    int32_t cycle;         /* After a failure, an item that needs itself. */
    int32_t *stack, *progress;
} ro_sorter;

ro_status ro_sorter_init(ro_sorter *sorter, int32_t num_items);
void ro_sorter_clear(ro_sorter *sorter);

/* Places an item, after all that it needs, unless it has a place. False if there is a cycle. */
bool ro_sorter_place(ro_sorter *sorter, int32_t item);

#endif
