/* The loops behind kernels/sort.h. */
#ifndef RO_KERNELS_HOT_SORT_H
#define RO_KERNELS_HOT_SORT_H

#include "core/dtype.h"
#include "kernels/isa.h"

enum { RO_SORT_DIGITS = 3, RO_SORT_DIGIT_BITS = 11 };

typedef struct ro_sort_scratch {
    uint32_t tallies[RO_SORT_DIGITS][1 << RO_SORT_DIGIT_BITS];
    uint64_t spare[]; /* Room for a row. */
} ro_sort_scratch;

typedef void ro_sort_loop(void *out, const void *in, int64_t count, ro_dtype dtype, bool descending,
                          ro_sort_scratch *scratch);

/* Each sorts one row of any dtype of its width. */
typedef struct ro_sorters {
    ro_sort_loop *of_4_bytes, *of_8_bytes;
} ro_sorters;

RO_DECLARE_HOT(ro_sorters, ro_sorters);

#endif
