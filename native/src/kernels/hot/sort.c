/* A radix sort of unsigned keys, which the elements turn into and come back from. */
#include "kernels/hot/sort.h"

#include <string.h>

#include "kernels/order.h"

enum {
    SHORT_RUN = 6,         /* Up to this many keys are sorted by insertion, */
    RANKED_VECTORS = 16,   /* and up to this many vectors of them by their ranks. */
    CACHED_BYTES = 1 << 18 /* More than this are first cut into parts that fit in the cache. */
};

#define SIZED(name) RO_PASTE(name, KEY)

#define KEY uint32_t
#define INFINITY_BITS 0x7f800000U
#include "kernels/hot/sort.inc"

#define KEY uint64_t
#define INFINITY_BITS 0x7ff0000000000000U
#include "kernels/hot/sort.inc"

const ro_sorters RO_HOT(ro_sorters) = {sort_row_uint32_t, sort_row_uint64_t};
