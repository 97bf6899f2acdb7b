/* Changing a stored value so that any process can undo it, and so that a sync finds the change. */
#include <string.h>

#include "core/pool.h"
#include "state/private.h"
#include "state/store/catalog.h"

/* A new log has room for about as much again as has been kept, within these limits. */
enum { LEAST_LOG_BYTES = 1 << 10, MOST_SPARE_LOG_BYTES = 256 << 10 };

static ro_log *newest_log(const ro_workspace *workspace, const ro_catalog_entry *entry) {
    return entry->log ? ro_at(workspace, entry->log) : NULL;
}

static int32_t depth_of(ro_log *log) {
    return atomic_load_explicit(&log->depth, memory_order_relaxed);
}

static void set_depth(ro_log *log, int32_t depth) {
    atomic_store_explicit(&log->depth, depth, memory_order_relaxed);
}

/* Once a depth has kept the whole value, its later changes need no log. */
static bool is_covered(ro_log *newest, int32_t depth) {
    return newest && newest->is_whole && depth_of(newest) == depth;
}

/* An empty log, which the entry does not have yet. */
static int64_t new_log(ro_workspace *workspace, const ro_catalog_entry *entry, int32_t depth,
                       int64_t bytes) {
    int64_t offset = ro_block_new(workspace, bytes);
    if (!offset)
        return 0;

    ro_log *log = ro_at(workspace, offset), *older = newest_log(workspace, entry);
    log->block.next = entry->log;
    set_depth(log, depth);
    log->is_whole = false;
    log->extent = log->used = 0;
    log->cost = older && !older->is_whole ? older->cost + older->used : 0;
    return offset;
}

/* ---- Parts as runs of bytes ----------------------------------------------------------------- */

typedef struct runs {
    const ro_part *part;
    int64_t count, size, element_bytes;
    int32_t outer_axes; /* Those of a region that do not lie within one run. */
} runs;

static runs runs_of(const ro_part *part, int64_t element_bytes) {
    if (part->span)
        return (runs){part, .count = 1, .size = part->span->count};
    if (!part->region)
        return (runs){part, .count = part->picks.count, .size = part->width * element_bytes};

    ro_shape shape = ro_shape_of(&part->region->shape);
    int32_t axes = shape.rank;
    int64_t length = 1;

    while (axes > 0 && (shape.dims[axes - 1] == 1 || part->region->strides[axes - 1] == length))
        length *= shape.dims[--axes];
    return (runs){part, ro_shape_size(ro_subshape(shape, 0, axes)), length * element_bytes,
                  element_bytes, axes};
}

/* It is negative for a row that is ignored. */
RO_INLINE int64_t run_offset(const runs *all, int64_t index) {
    const ro_region *region = all->part->region;

    if (all->part->span)
        return all->part->span->first;
    if (!region)
        return ro_picked_row(&all->part->picks, index) * all->size;

    int64_t offset = region->offset;
    for (int32_t axis = all->outer_axes - 1; axis >= 0; axis--) {
        offset += index % region->shape.dims[axis] * region->strides[axis];
        index /= region->shape.dims[axis];
    }
    return offset * all->element_bytes;
}

static int64_t cost_of(const runs *all) {
    int64_t cost;
    return __builtin_mul_overflow(all->count, ro_run_cost(all->size), &cost) ? INT64_MAX : cost;
}

static void mark(ro_extent *extent, const runs *all) {
    uint64_t *marks = ro_extent_marks(extent);

    if (extent->changed == RO_ALL_CHANGED)
        return;

    extent->changed = RO_CHANGED_WHERE_MARKED;
    for (int64_t i = 0; i < all->count; i++) {
        int64_t offset = run_offset(all, i);
        if (offset < 0)
            continue;

        uint64_t last = (uint64_t)(offset + all->size - 1) / RO_MARK_BYTES;
        for (uint64_t piece = (uint64_t)offset / RO_MARK_BYTES; piece <= last; piece++)
            marks[piece / 64] |= UINT64_C(1) << piece % 64;
    }
}

static void append_runs(ro_log *log, const uint8_t *data, const runs *all) {
    const int64_t size = all->size, cost = ro_run_cost(size);
    uint8_t *end = log->runs + log->used;

    for (int64_t i = 0; i < all->count; i++) {
        int64_t offset = run_offset(all, i);
        if (offset < 0)
            continue;

        if (!all->part->region && i + RO_ROWS_AHEAD < all->count)
            ro_prefetch_row((const char *)data + run_offset(all, i + RO_ROWS_AHEAD), size);
        memcpy(end, data + offset, size);
        end += cost;
        ((ro_old_run *)end)[-1] = (ro_old_run){offset, size};
    }
    ro_publish(&log->used, end - log->runs);
}

static void put_back(const ro_log *log, const ro_extent *extent) {
    uint8_t *data = ro_extent_data(extent);

    for (int64_t end = log->used; end > 0;) {
        ro_old_run run = ro_run_before(log, &end);
        memcpy(data + run.offset, log->runs + end, run.size);
    }
}

/* ---- Changing ------------------------------------------------------------------------------- */

static int64_t copy_of(ro_workspace *workspace, int64_t offset, int32_t threads) {
    const ro_extent *extent = ro_at(workspace, offset);
    int64_t bytes = ro_bytes_before_elements(extent->rank, extent->bytes) + extent->bytes;
    int64_t copy = ro_block_new(workspace, bytes);

    if (copy)
        ro_parallel_copy(threads, (ro_block *)ro_at(workspace, copy) + 1, &extent->block + 1,
                         bytes - (int64_t)sizeof(ro_block));
    return copy;
}

static ro_status keep_whole(ro_workspace *workspace, ro_catalog_entry *entry, int64_t extent,
                            int32_t depth) {
    int64_t offset = new_log(workspace, entry, depth, sizeof(ro_log));
    if (!offset)
        return ro_failure();

    ro_log *log = ro_at(workspace, offset);
    log->is_whole = true;
    log->extent = extent;
    ro_publish(&entry->log, offset);
    return RO_OK;
}

static void swap_extent(ro_workspace *workspace, ro_catalog_entry *entry, int64_t extent) {
    int64_t old = entry->extent;

    ro_publish(&entry->extent, extent);
    if (old != extent)
        ro_block_free(workspace, old);
}

ro_status ro_entry_replace(ro_workspace *workspace, ro_catalog_entry *entry, int64_t extent,
                           int32_t depth) {
    if (is_covered(newest_log(workspace, entry), depth)) {
        swap_extent(workspace, entry, extent);
    } else if (keep_whole(workspace, entry, entry->extent, depth) == RO_OK) {
        ro_publish(&entry->extent, extent);
    } else {
        ro_block_free(workspace, extent);
        return ro_failure();
    }
    return RO_OK;
}

static ro_status keep_copy(ro_workspace *workspace, ro_catalog_entry *entry, int32_t depth,
                           int32_t threads) {
    int64_t copy = copy_of(workspace, entry->extent, threads);

    if (copy && keep_whole(workspace, entry, copy, depth) == RO_OK)
        return RO_OK;
    ro_block_free(workspace, copy);
    return ro_failure();
}

/* Parts are kept until they would cost more than the whole. */
static ro_status keep_runs(ro_workspace *workspace, ro_catalog_entry *entry, const runs *all,
                           int32_t depth, int32_t threads) {
    const ro_extent *extent = ro_at(workspace, entry->extent);
    ro_log *log = newest_log(workspace, entry);
    int64_t kept = log && !log->is_whole ? log->cost + log->used : 0, cost = cost_of(all);

    if (cost > extent->bytes - kept)
        return keep_copy(workspace, entry, depth, threads);

    int64_t needed = (int64_t)sizeof *log + cost;
    if (!log || depth_of(log) != depth || log->used + needed > ro_block_bytes(&log->block)) {
        /* Few sizes of log leave few free blocks. */
        int64_t wanted = needed + ro_min(kept, MOST_SPARE_LOG_BYTES), bytes = LEAST_LOG_BYTES;
        while (bytes < wanted)
            bytes *= 2;

        int64_t offset = new_log(workspace, entry, depth, bytes);
        if (!offset)
            return ro_failure();

        ro_publish(&entry->log, offset);
        log = ro_at(workspace, offset);
    }
    append_runs(log, ro_extent_data(extent), all);
    return RO_OK;
}

ro_status ro_entry_edit(ro_workspace *workspace, ro_catalog_entry *entry, const ro_part *part,
                        int32_t depth, int32_t threads) {
    runs all =
        part ? runs_of(part, ro_sizeof(ro_value_dtype(entry->kind, entry->dtype))) : (runs){0};
    if (part && (all.count == 0 || all.size == 0) && !part->span)
        return RO_OK;

    if (ro_is_pinned(workspace, entry->extent)) {
        int64_t copy = copy_of(workspace, entry->extent, threads);
        RO_TRY(copy ? ro_entry_replace(workspace, entry, copy, depth) : ro_failure());
    } else if (!is_covered(newest_log(workspace, entry), depth)) {
        if (!part)
            RO_TRY(keep_copy(workspace, entry, depth, threads));
        else if (!part->span || !part->span->is_unused)
            RO_TRY(keep_runs(workspace, entry, &all, depth, threads));
    }

    ro_extent *extent = ro_at(workspace, entry->extent);
    if (!part || cost_of(&all) > extent->bytes)
        extent->changed = RO_ALL_CHANGED;
    else if (all.size > 0)
        mark(extent, &all);
    return RO_OK;
}

/* ---- Ending --------------------------------------------------------------------------------- */

static ro_log *older_log(const ro_workspace *workspace, const ro_log *log) {
    return log->block.next ? ro_at(workspace, log->block.next) : NULL;
}

/* It only relabels logs, and no other thread looks at the labels while this one is the owner. */
void ro_entry_end(const ro_workspace *workspace, ro_catalog_entry *entry, int32_t depth,
                  bool commits) {
    ro_log *log = newest_log(workspace, entry);

    while (log && depth_of(log) >= RO_LOG_SPENT && commits)
        log = older_log(workspace, log);

    ro_log *outer = log;
    while (outer && depth_of(outer) >= depth)
        outer = older_log(workspace, outer);

    int32_t label = !commits                       ? RO_LOG_GIVEN_UP
                    : is_covered(outer, depth - 1) ? RO_LOG_SPENT
                                                   : depth - 1;
    for (; log != outer; log = older_log(workspace, log))
        set_depth(log, label);
}

static void forget_before(ro_workspace *workspace, ro_catalog_entry *entry) {
    ro_block_free(workspace, entry->before);
    entry->before = 0;
}

/* Frees a log that the entry no longer has, and gives the next. */
static int64_t free_log(ro_workspace *workspace, int64_t offset, bool with_extent) {
    const ro_log *log = ro_at(workspace, offset);
    int64_t older = log->block.next;

    if (with_extent)
        ro_block_free(workspace, log->extent);
    ro_block_free(workspace, offset);
    return older;
}

void ro_entry_commit(ro_workspace *workspace, ro_catalog_entry *entry) {
    int64_t log = entry->log;
    if (!log || depth_of(ro_at(workspace, log)) != 0)
        return;

    ro_publish(&workspace->header->is_committing, true);
    ro_publish(&entry->log, 0);
    while (log)
        log = free_log(workspace, log, true);
    forget_before(workspace, entry);
}

/* Doing it twice does no harm, so it may be cut short. */
static ro_status undo(ro_workspace *workspace, ro_catalog_entry *entry, const ro_log *log) {
    if (log->is_whole) {
        swap_extent(workspace, entry, log->extent);
        return RO_OK;
    }

    if (ro_is_pinned(workspace, entry->extent)) {
        int64_t copy = copy_of(workspace, entry->extent, 1);
        if (!copy)
            return ro_failure();
        swap_extent(workspace, entry, copy);
    }
    put_back(log, ro_at(workspace, entry->extent));
    return RO_OK;
}

ro_status ro_entry_recover(ro_workspace *workspace, ro_catalog_entry *entry, bool *is_anothers) {
    uint64_t owner = entry->owner;
    bool is_mine = owner == workspace->session && entry->owner_thread == ro_thread_id();

    *is_anothers = owner && !is_mine && ro_session_lives(workspace, owner);
    if (*is_anothers || (!owner && !entry->log))
        return RO_OK;

    if (!is_mine) {
        entry->owner = 0;
        ro_entry_end(workspace, entry, 0, false);
    }

    for (ro_log *log; (log = newest_log(workspace, entry)) && depth_of(log) >= RO_LOG_SPENT;) {
        int64_t offset = entry->log;
        bool is_spent = depth_of(log) == RO_LOG_SPENT;

        if (!is_spent)
            RO_TRY(undo(workspace, entry, log));
        ro_publish(&entry->log, log->block.next);
        free_log(workspace, offset, is_spent);
    }

    if (!entry->log)
        forget_before(workspace, entry);
    return RO_OK;
}

/* ---- What others read ----------------------------------------------------------------------- */

int64_t ro_entry_committed(const ro_workspace *workspace, const ro_catalog_entry *entry,
                           int64_t *parts) {
    int64_t extent = entry->extent;

    *parts = entry->log;
    for (const ro_log *log = newest_log(workspace, entry); log; log = older_log(workspace, log)) {
        if (log->is_whole) {
            extent = log->extent;
            *parts = log->block.next;
        }
    }
    return extent;
}

ro_status ro_entry_copy_committed(ro_workspace *workspace, ro_catalog_entry *entry) {
    int64_t parts, copy = copy_of(workspace, ro_entry_committed(workspace, entry, &parts), 1);
    if (!copy)
        return ro_failure();

    for (const ro_log *log = ro_at(workspace, parts); log; log = older_log(workspace, log))
        put_back(log, ro_at(workspace, copy));
    entry->before = copy;
    return RO_OK;
}
