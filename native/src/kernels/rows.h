/* Gathering and scattering: a table is seen as rows of one length, and indices pick among them. */
#ifndef RO_KERNELS_ROWS_H
#define RO_KERNELS_ROWS_H

#include "core/tensor.h"
#include "kernels/loop.h"

/* Stands for an index that was out of range and is ignored. It reads as zeros. */
enum { RO_NO_ROW = -1 };

/* Row numbers that are known to be in range. */
typedef struct ro_picks {
    int64_t count;
    const void *rows; /* int64_t if `wide`, and otherwise int32_t. */
    bool wide;
    int64_t *owned;
} ro_picks;

/*
 * Checks integer indices against `bounds`. Each run of `bounds.rank` indices names one of `count`
 * rows. The picks may borrow from `indices`, and need freeing only after a success.
 */
ro_status ro_picks_init(ro_picks *picks, const ro_tensor *indices, int64_t count, ro_shape bounds,
                        bool ignore_bad);
void ro_picks_free(ro_picks *picks);

static inline int64_t ro_picked_row(const ro_picks *picks, int64_t i) {
    return picks->wide ? ((const int64_t *)picks->rows)[i] : ((const int32_t *)picks->rows)[i];
}

/*
 * The source is [batches, tables, height] rows, and each batch has its own equal share of the
 * picks. The result is [batches, tables, share] rows.
 */
typedef struct ro_gather_layout {
    int64_t batches, tables, height, row_bytes;
} ro_gather_layout;

void ro_gather_rows(ro_tensor *result, const void *source, ro_gather_layout layout,
                    const ro_picks *picks, int32_t threads);

/*
 * Updates the picked rows, of `width` elements, as if one after another. `updates` has a row for
 * each pick, or is a scalar. `loop` is what ro_update_loop gave for them.
 */
void ro_scatter_rows(void *table, int64_t width, const ro_picks *picks, ro_update update,
                     ro_loop *loop, const ro_tensor *updates, int32_t threads);

/* ---- For the loops behind those ------------------------------------------------------------- */

/* How many rows ahead to fetch, and how much of each. The CPU follows a longer row by itself. */
enum { RO_ROWS_AHEAD = 12, RO_PREFETCH_BYTES = 512, RO_SCATTER_BATCH = 512 };

RO_INLINE void ro_prefetch_row(const char *row, int64_t bytes) {
    bytes = ro_min(bytes, RO_PREFETCH_BYTES);
    for (int64_t line = 0; line < bytes; line += 64)
        __builtin_prefetch(row + line);
}

/* Deals rows into `hands` parts for threads. */
static inline int64_t ro_hand_of(int64_t row, int64_t hands) {
    uint32_t hash = (uint32_t)row * UINT32_C(2654435761);
    return hash * hands >> 32;
}

/* Some rows to update, in order. */
typedef struct ro_scatter_batch {
    int64_t count, width;
    char *to[RO_SCATTER_BATCH];
    const char *from[RO_SCATTER_BATCH];
} ro_scatter_batch;

/* Prefetches for a later step of a batch than step `i`. */
RO_INLINE void ro_prefetch_ahead(const ro_scatter_batch *batch, int64_t i, int64_t bytes) {
    if (i + RO_ROWS_AHEAD < batch->count) {
        ro_prefetch_row(batch->to[i + RO_ROWS_AHEAD], bytes);
        ro_prefetch_row(batch->from[i + RO_ROWS_AHEAD], bytes);
    }
}

typedef void ro_scatter_loop(const ro_scatter_batch *batch);

/* For rows of one element, which gain nothing from batches. `stride` is 1, or 0 for a scalar. */
typedef void ro_element_loop(void *table, ro_picks picks, const void *updates, int64_t stride);

/* The busiest updates have loops of their own, which save a call for each row. */
typedef struct ro_scatter_loops {
    ro_scatter_loop *rows[RO_UPDATE_SUB + 1][RO_DTYPE_LIMIT];
    ro_element_loop *elements[RO_UPDATE_SUB + 1][RO_DTYPE_LIMIT];
} ro_scatter_loops;

RO_DECLARE_HOT(ro_scatter_loops, ro_scatter_loops);

#endif
