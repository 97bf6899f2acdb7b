#include "core/stock.h"

#include <stdatomic.h>

#include "core/memory.h"

/* For one stock, and for all of them between runs. */
enum { MOST_BLOCKS = 512, MOST_BYTES = 64 << 20, MOST_IDLE_BYTES = 256 << 20 };

/* What a block holds while it is idle. */
typedef struct ro_idle_block {
    struct ro_idle_block *next;
    uint32_t bytes, round;
} idle_block;

static _Thread_local ro_stock *current;
static _Atomic int64_t idle_bytes;

static int32_t shelf_for(uint64_t bytes) {
    return (int32_t)(bytes * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

static idle_block *remove_at(ro_stock *stock, idle_block **place) {
    idle_block *block = *place;

    *place = block->next;
    stock->count--;
    stock->bytes -= block->bytes;
    return block;
}

void *ro_stock_take(uint64_t bytes) {
    ro_stock *stock = current;
    if (!stock)
        return NULL;

    for (idle_block **place = &stock->shelves[shelf_for(bytes)]; *place; place = &(*place)->next) {
        if ((*place)->bytes == bytes)
            return remove_at(stock, place);
    }
    return NULL;
}

bool ro_stock_put(void *block, uint64_t bytes) {
    ro_stock *stock = current;
    if (!stock || stock->count == MOST_BLOCKS || bytes < sizeof(idle_block) ||
        bytes > (uint64_t)(MOST_BYTES - stock->bytes))
        return false;

    int32_t shelf = shelf_for(bytes);
    *(idle_block *)block = (idle_block){stock->shelves[shelf], (uint32_t)bytes, stock->round};
    stock->shelves[shelf] = block;
    stock->used_shelves |= UINT64_C(1) << shelf;
    stock->count++;
    stock->bytes += (int64_t)bytes;
    return true;
}

/* Frees the blocks of earlier rounds. Gives whether the stock has grown past what all may hold. */
static bool weed(ro_stock *stock) {
    for (uint64_t used = stock->used_shelves; used; used &= used - 1) {
        for (idle_block **place = &stock->shelves[__builtin_ctzll(used)]; *place;) {
            if ((*place)->round == stock->round)
                place = &(*place)->next;
            else
                ro_free(remove_at(stock, place));
        }
    }

    int64_t growth = stock->bytes - stock->charged_bytes;
    stock->charged_bytes = stock->bytes;
    stock->round++;
    return growth != 0 && atomic_fetch_add(&idle_bytes, growth) + growth > MOST_IDLE_BYTES;
}

ro_stock *ro_stock_begin(ro_stock *stock) {
    ro_stock *outer = current;

    current = stock;
    return outer;
}

void ro_stock_end(ro_stock *stock, ro_stock *outer) {
    current = outer;
    if (stock && weed(stock))
        ro_stock_clear(stock);
}

/* Between runs, every block is of an earlier round. */
void ro_stock_clear(ro_stock *stock) {
    weed(stock);
}
