#include "kernels/rows.h"

#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "core/text.h"
#include "kernels/items.h"

/* ---- Checking indices ----------------------------------------------------------------------- */

/* An index is in [0, limit) unless it, or its distance from the last row, has the sign bit. */
static bool all_below(const ro_picks *picks, int64_t limit) {
    if (picks->wide) {
        const int64_t *rows = picks->rows;
        int64_t signs = 0;
        for (int64_t i = 0; i < picks->count; i++)
            signs |= rows[i] | (limit - 1 - rows[i]);
        return signs >= 0;
    }

    const int32_t *rows = picks->rows;
    int32_t signs = 0, last = (int32_t)ro_min(limit - 1, INT32_MAX);
    for (int64_t i = 0; i < picks->count; i++)
        signs |= rows[i] | (last - rows[i]);
    return signs >= 0;
}

static ro_status refuse_index(const ro_tensor *indices, int64_t place, int64_t limit) {
    ro_dims position = {.rank = indices->shape.rank};
    int64_t index = ro_int_at(indices, place);

    for (int32_t axis = position.rank - 1; axis >= 0; axis--) {
        position.dims[axis] = place % indices->shape.dims[axis];
        place /= indices->shape.dims[axis];
    }
    return ro_invalid("indices%s = %" PRId64 " is not in [0, %" PRId64 ")",
                      position.rank > 0 ? ro_shape_text(ro_shape_of(&position)) : "", index, limit);
}

static ro_status number_rows(int64_t *rows, const ro_tensor *indices, int64_t count,
                             ro_shape bounds, bool ignore_bad) {
    for (int64_t i = 0; i < count; i++) {
        int64_t row = 0;

        for (int32_t axis = 0; axis < bounds.rank && row != RO_NO_ROW; axis++) {
            int64_t place = i * bounds.rank + axis, index = ro_int_at(indices, place);

            if (index >= 0 && index < bounds.dims[axis])
                row = row * bounds.dims[axis] + index;
            else if (ignore_bad)
                row = RO_NO_ROW;
            else
                return refuse_index(indices, place, bounds.dims[axis]);
        }
        rows[i] = row;
    }
    return RO_OK;
}

ro_status ro_picks_init(ro_picks *picks, const ro_tensor *indices, int64_t count, ro_shape bounds,
                        bool ignore_bad) {
    *picks = (ro_picks){.count = count, .rows = indices->data, .wide = indices->dtype == RO_INT64};

    bool are_rows = bounds.rank == 1 && (picks->wide || indices->dtype == RO_INT32);
    if (count == 0 || (are_rows && all_below(picks, bounds.dims[0])))
        return RO_OK;

    picks->wide = true;
    picks->rows = picks->owned = ro_buffer_alloc(count * sizeof(int64_t));
    if (!picks->owned)
        return ro_failure();

    ro_status status = number_rows(picks->owned, indices, count, bounds, ignore_bad);
    if (status != RO_OK)
        ro_picks_free(picks);
    return status;
}

void ro_picks_free(ro_picks *picks) {
    if (picks->owned)
        ro_buffer_free(picks->owned, picks->count * sizeof(int64_t));
}

/* ---- Gathering ------------------------------------------------------------------------------ */

typedef struct gather_job {
    char *result;
    const char *source;
    ro_gather_layout layout;
    ro_picks picks;
    int64_t share;
} gather_job;

/* Picks `begin` up to `end`, from one table. */
typedef struct gather_part {
    char *to;
    const char *table;
    ro_picks picks;
    int64_t begin, end;
} gather_part;

RO_INLINE void copy_rows(int64_t word, int64_t bytes, bool wide, gather_part part) {
    part.picks.wide = wide; /* As a constant, it leaves the loop. */

#pragma GCC unroll 4
    for (int64_t i = part.begin; i < part.end; i++, part.to += bytes) {
        int64_t row = ro_picked_row(&part.picks, i);

        if (word > 16 && i + RO_ROWS_AHEAD < part.end) {
            int64_t later = ro_max(ro_picked_row(&part.picks, i + RO_ROWS_AHEAD), 0);
            ro_prefetch_row(part.table + later * bytes, bytes);
        }
        if (__builtin_expect(row == RO_NO_ROW, 0))
            memset(part.to, 0, bytes);
        else
            ro_copy_item(word, bytes, part.to, part.table + row * bytes);
    }
}

RO_INLINE void copy_part(int64_t word, int64_t bytes, const void *argument) {
    const gather_part *part = argument;

    if (part->picks.wide)
        copy_rows(word, bytes, true, *part);
    else
        copy_rows(word, bytes, false, *part);
}

/* Fills rows `begin` up to `end` of the result. */
static void gather_range(void *argument, int64_t begin, int64_t end) {
    const gather_job *job = argument;
    const ro_gather_layout *layout = &job->layout;
    int64_t table = begin > 0 ? begin / job->share : 0;

    for (; begin < end; table++) {
        int64_t batch = layout->batches > 1 ? table / layout->tables : 0;
        int64_t skipped = begin - table * job->share, first = batch * job->share + skipped;
        int64_t count = ro_min(job->share - skipped, end - begin);
        gather_part part = {job->result + begin * layout->row_bytes,
                            job->source + table * layout->height * layout->row_bytes, job->picks,
                            first, first + count};

        ro_with_word_for(layout->row_bytes, copy_part, &part);
        begin += count;
    }
}

void ro_gather_rows(ro_tensor *result, const void *source, ro_gather_layout layout,
                    const ro_picks *picks, int32_t threads) {
    if (result->size == 0)
        return;

    int64_t rows = picks->count * layout.tables;
    int64_t share = layout.batches > 1 ? picks->count / layout.batches : picks->count;
    gather_job job = {result->data, source, layout, *picks, share};

    if (rows == 1)
        gather_range(&job, 0, 1);
    else
        ro_parallel_for(threads, rows, ro_grain(ro_max(layout.row_bytes, 16)), gather_range, &job);
    ro_count_objects(result);
}

/* ---- Scattering ----------------------------------------------------------------------------- */

/*
 * Threads divide the table, never the picks: each goes through all of them in order and does what
 * falls in its part. So an element meets its updates in the same order for any number of threads.
 * Long rows are divided into columns. Others are dealt out by a hash, which spreads out the busy
 * rows that often sit together.
 */
enum { LONG_ROW_BYTES = 16 << 10, COLUMN_BYTES = 4 << 10, SHORT_ROW_BYTES = 64 };

typedef struct scatter_job {
    char *table;
    const char *updates;
    int64_t width, size;
    int64_t update_step; /* `size`, or 0 for a scalar. */
    const ro_picks *picks;
    ro_scatter_loop *own_loop;
    ro_loop *loop;
    int64_t hands; /* How many parts the rows are dealt into. */
} scatter_job;

static void run_batch(const scatter_job *job, const ro_scatter_batch *batch) {
    const int64_t steps[] = {job->size, job->size, job->update_step};
    int64_t bytes = batch->width * job->size;

    for (int64_t i = 0; i < ro_min(batch->count, RO_ROWS_AHEAD); i++)
        ro_prefetch_row(batch->to[i], bytes);

    if (job->own_loop) {
        job->own_loop(batch);
        return;
    }

    for (int64_t i = 0; i < batch->count; i++) {
        ro_prefetch_ahead(batch, i, bytes);
        job->loop((char *[]){batch->to[i], batch->to[i], (char *)batch->from[i]}, steps,
                  batch->width);
    }
}

/* Updates `width` columns from `column` on, in the rows of hands `first_hand` up to `end_hand`. */
static void scatter_part(const scatter_job *job, int64_t column, int64_t width, int64_t first_hand,
                         int64_t end_hand) {
    const ro_picks picks = *job->picks;
    const int64_t row_bytes = job->width * job->size, update_bytes = job->width * job->update_step;
    const int64_t hands = job->hands;
    const bool takes_all = end_hand - first_hand == hands;
    char *table = job->table + column * job->size;
    const char *updates = job->updates + column * job->update_step;
    ro_scatter_batch batch;

    batch.width = width;
    for (int64_t i = 0; i < picks.count;) {
        int64_t count = 0;

        for (; i < picks.count && count < RO_SCATTER_BATCH; i++) {
            int64_t row = ro_picked_row(&picks, i);
            if (row == RO_NO_ROW)
                continue;

            /* Whose row it is cannot be predicted, so that decides a count and not a branch. */
            batch.to[count] = table + row * row_bytes;
            batch.from[count] = updates + i * update_bytes;
            count += takes_all || (uint64_t)(ro_hand_of(row, hands) - first_hand) <
                                      (uint64_t)(end_hand - first_hand);
        }
        batch.count = count;
        run_batch(job, &batch);
    }
}

static void scatter_columns(void *job, int64_t begin, int64_t end) {
    scatter_part(job, begin, end - begin, 0, 1);
}

static void scatter_hands(void *job, int64_t begin, int64_t end) {
    scatter_part(job, 0, ((const scatter_job *)job)->width, begin, end);
}

void ro_scatter_rows(void *table, int64_t width, const ro_picks *picks, ro_update update,
                     ro_loop *loop, const ro_tensor *updates, int32_t threads) {
    static const ro_scatter_loops *const own_loops[RO_ISA_COUNT] = RO_EACH_ISA(ro_scatter_loops);

    if (width == 0 || picks->count == 0)
        return;

    int64_t size = ro_sizeof(updates->dtype), row_bytes = width * size;
    scatter_job job = {
        .table = table,
        .updates = updates->data,
        .width = width,
        .size = size,
        .update_step = updates->shape.rank == 0 ? 0 : size,
        .picks = picks,
        .loop = loop,
        .hands = 1,
    };

    const ro_scatter_loops *own = own_loops[ro_active_isa];
    if (update <= RO_UPDATE_SUB && own->rows[update][updates->dtype]) {
        if (width == 1) {
            own->elements[update][updates->dtype](table, *picks, updates->data,
                                                  job.update_step != 0);
            return;
        }
        if (job.update_step != 0)
            job.own_loop = own->rows[update][updates->dtype];
    }

    if (row_bytes >= LONG_ROW_BYTES) {
        int64_t grain = ro_max(ro_grain(picks->count * size), COLUMN_BYTES / size);
        ro_parallel_for(threads, width, grain, scatter_columns, &job);
        return;
    }

    /* Threads would fight over the cache lines that short rows share. */
    if (row_bytes >= SHORT_ROW_BYTES)
        job.hands = ro_max(ro_min(threads, picks->count / ro_grain(row_bytes)), 1);
    ro_parallel_for(threads, job.hands, 1, scatter_hands, &job);
}
