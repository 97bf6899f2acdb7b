#include "graphdef/order.h"

#include "core/memory.h"

/* An item's progress is one of these, or else 1 more than the sources that it has looked at. */
enum { UNSEEN = 0, PLACED = -1 };

ro_status ro_sorter_init(ro_sorter *sorter, int32_t num_items) {
    if (!(sorter->order = ro_calloc(3LL * num_items, sizeof(int32_t))))
        return ro_failure();

    sorter->stack = sorter->order + num_items;
    sorter->progress = sorter->stack + num_items;
    sorter->count = 0;
    return RO_OK;
}

void ro_sorter_clear(ro_sorter *sorter) {
    ro_free(sorter->order);
    sorter->order = NULL;
}

bool ro_sorter_place(ro_sorter *sorter, int32_t item) {
    int32_t *progress = sorter->progress, height = 0;

    do {
        if (item < 0) {
            item = sorter->stack[--height];
            progress[item] = PLACED;
            sorter->order[sorter->count++] = item;
        } else if (progress[item] == UNSEEN) {
            progress[item] = 1;
            sorter->stack[height++] = item;
        } else if (progress[item] != PLACED) {
            sorter->cycle = item;
            return false;
        }

        if (height > 0) {
            int32_t top = sorter->stack[height - 1];
            item = sorter->source(sorter->graph, top, progress[top]++ - 1);
        }
    } while (height > 0);
    return true;
}
