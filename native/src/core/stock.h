/*
 * A stock holds the blocks that one run of a graph has freed, by their exact sizes. The next run
 * asks for the same sizes, so it needs the allocator only for the results that it gives away.
 */
#ifndef RO_CORE_STOCK_H
#define RO_CORE_STOCK_H

#include "core/status.h"

enum { RO_STOCK_SHELVES = 64 };

/* It starts as zeros. */
typedef struct ro_stock {
    struct ro_idle_block *shelves[RO_STOCK_SHELVES];
    uint64_t used_shelves; /* As bits. */
    int64_t count, bytes, charged_bytes;
    uint32_t round;
} ro_stock;

/* Makes it the stock of this thread's ro_buffer_alloc, and gives the one that was. NULL is none. */
ro_stock *ro_stock_begin(ro_stock *stock);

/* Goes back to that one, and frees the blocks that were not used in between. */
void ro_stock_end(ro_stock *stock, ro_stock *outer);

void ro_stock_clear(ro_stock *stock);

/* For memory.c: these give NULL and false if the thread's stock cannot help. */
void *ro_stock_take(uint64_t bytes);
bool ro_stock_put(void *block, uint64_t bytes);

#endif
