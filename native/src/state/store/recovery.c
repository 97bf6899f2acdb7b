/*
 * Putting a working file in order, when a process opens it and when one has died with the latch.
 * All other code trusts the offsets in the file because this has checked them.
 */
#include <stdlib.h>
#include <string.h>

#include "core/dtype.h"
#include "core/memory.h"
#include "state/store/private.h"

typedef struct known_block {
    int64_t offset;
    bool is_reached;
} known_block;

typedef struct survey {
    ro_workspace *workspace;
    known_block *blocks; /* In order. */
    int32_t count, capacity;
} survey;

static ro_status list_blocks(survey *self) {
    int64_t end = self->workspace->header->end, offset = RO_FIRST_BLOCK;

    if (end % RO_BLOCK_UNIT != 0 || end > self->workspace->size)
        return ro_refuse_working_file("its header is wrong");

    while (offset < end) {
        const ro_block *block = ro_at(self->workspace, offset);
        if (block->size_class >= RO_SIZE_CLASSES)
            break;

        RO_TRY(ro_reserve(&self->blocks, &self->capacity, self->count + 1LL, sizeof(known_block)));
        self->blocks[self->count++] = (known_block){.offset = offset};
        offset += ro_block_bytes(block);
    }
    return offset == end ? RO_OK : ro_refuse_working_file("a block has a wrong size");
}

static int by_offset(const void *a, const void *b) {
    int64_t first = ((const known_block *)a)->offset, second = ((const known_block *)b)->offset;
    return (first > second) - (first < second);
}

/* The block that starts at an offset, unless there is none or something else has led to it. */
static void *reach(const survey *self, int64_t offset) {
    known_block key = {.offset = offset};
    known_block *found =
        self->count ? bsearch(&key, self->blocks, self->count, sizeof key, by_offset) : NULL;

    if (!found || found->is_reached)
        return NULL;
    found->is_reached = true;
    return ro_at(self->workspace, offset);
}

/* ---- Checking ------------------------------------------------------------------------------- */

static bool reach_extent(const survey *self, const ro_catalog_entry *entry, int64_t offset) {
    if (!offset)
        return true;

    const ro_extent *extent = reach(self, offset);
    if (!extent || !ro_stored_kind(entry->kind) || !ro_dtype_in(entry->dtype, RO_PLAIN) ||
        extent->rank < 0 || extent->rank > RO_MAX_RANK)
        return false;

    int64_t room = ro_block_bytes(&extent->block);
    ro_shape shape = ro_extent_shape(extent);
    return extent->bytes >= 0 && extent->bytes <= room &&
           ro_bytes_before_elements(extent->rank, extent->bytes) + extent->bytes <= room &&
           ro_shape_check(shape) == RO_OK &&
           ro_shape_size(shape) * ro_sizeof(ro_value_dtype(entry->kind, entry->dtype)) ==
               extent->bytes;
}

static bool has_sound_runs(const ro_log *log, const ro_extent *extent) {
    int64_t end = log->used;

    if (log->extent || end < 0 || end % 8 != 0 ||
        end > ro_block_bytes(&log->block) - (int64_t)sizeof *log)
        return false;

    while (end >= (int64_t)sizeof(ro_old_run)) {
        ro_old_run run = ((const ro_old_run *)(log->runs + end))[-1];
        if (run.size < 0 || run.size > end || run.offset < 0 ||
            run.offset > extent->bytes - run.size)
            return false;
        end -= ro_run_cost(run.size);
    }
    return end == 0;
}

static bool reach_logs(const survey *self, const ro_catalog_entry *entry) {
    int64_t extent = entry->extent, cost = self->workspace->size;

    for (int64_t offset = entry->log; offset;) {
        const ro_log *log = reach(self, offset);
        if (!log || log->depth < 0 || log->cost < 0 || log->cost > cost)
            return false;

        if (log->is_whole) {
            /* A kill may have come between the two steps of a replacement, or of undoing one. */
            bool is_current = offset == entry->log && log->extent == entry->extent;
            if (!is_current && !reach_extent(self, entry, log->extent))
                return false;
            extent = log->extent;
        } else if (!extent || !has_sound_runs(log, ro_at(self->workspace, extent))) {
            return false;
        }
        offset = log->block.next;
    }
    return true;
}

/* ---- Mending -------------------------------------------------------------------------------- */

/* An op that was killed has either begun to commit, or it has not. */
static void settle(const ro_workspace *workspace, ro_catalog_entry *entry) {
    ro_log *newest = entry->log ? ro_at(workspace, entry->log) : NULL;

    entry->before = 0;
    if (newest && newest->depth == 0 && workspace->header->is_committing)
        ro_publish(&entry->log, 0);
    else if (newest && newest->depth == 0)
        newest->depth = RO_LOG_GIVEN_UP;
}

static bool reach_entry(const survey *self, int64_t offset) {
    const ro_catalog_entry *entry = reach(self, offset);
    int64_t name_room = entry ? ro_block_bytes(&entry->block) - (int64_t)sizeof *entry : 0;

    return name_room > 0 && memchr(entry->name, 0, ro_min(name_room, RO_MOST_NAME_BYTES + 1)) &&
           reach_extent(self, entry, entry->extent) && reach_logs(self, entry);
}

static ro_status reach_all(const survey *self) {
    for (int32_t i = 0; i < self->count; i++)
        self->blocks[i].is_reached = false;

    for (int32_t bucket = 0; bucket < RO_BUCKETS; bucket++) {
        for (int64_t offset = self->workspace->header->buckets[bucket]; offset;) {
            if (!reach_entry(self, offset))
                return ro_refuse_working_file("a variable's description is wrong");
            offset = ((const ro_block *)ro_at(self->workspace, offset))->next;
        }
    }
    return RO_OK;
}

static ro_status recover(survey *self) {
    ro_workspace *workspace = self->workspace;
    ro_catalog_cursor cursor = {0};

    RO_TRY(list_blocks(self));
    RO_TRY(reach_all(self));
    for (ro_catalog_entry *entry; (entry = ro_catalog_next(workspace, &cursor));)
        settle(workspace, entry);

    /* Settling has let go of some. */
    RO_TRY(reach_all(self));
    memset(workspace->header->free_blocks, 0, sizeof workspace->header->free_blocks);
    for (int32_t i = self->count - 1; i >= 0; i--) {
        if (!self->blocks[i].is_reached)
            ro_block_free(workspace, self->blocks[i].offset);
    }

    ro_publish(&workspace->header->is_committing, false);
    ro_publish(&workspace->header->needs_recovery, false);
    return RO_OK;
}

ro_status ro_recover(ro_workspace *workspace) {
    survey self = {.workspace = workspace};
    ro_status status = recover(&self);

    ro_free(self.blocks);
    return status;
}
