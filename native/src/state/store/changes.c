/* What has changed in a store since its last sync, and making such changes again. */
#include "core/dtype.h"
#include "os/process.h"
#include "state/store/private.h"

uint64_t ro_store_stamp(const ro_store *self) {
    return self->workspace->header->stamp;
}

void ro_store_set_stamp(ro_store *self, uint64_t stamp) {
    self->workspace->header->stamp = stamp;
}

/* ---- Visiting ------------------------------------------------------------------------------- */

typedef struct visiting {
    ro_workspace *workspace;
    ro_change_visitor *visit;
    void *user;
    const char *name;
} visiting;

static void patch(const visiting *self, int64_t offset, const uint8_t *data, int64_t size) {
    self->visit(self->user, &(ro_store_change){RO_STORE_PATCHES, self->name, .offset = offset,
                                               .bytes = {data, size}});
}

/* The first piece from `piece` on whose mark is as wanted, or else `end`. */
static int64_t find_mark(const uint64_t *marks, int64_t piece, int64_t end, bool is_set) {
    for (; piece < end; piece = (piece / 64 + 1) * 64) {
        uint64_t rest = (is_set ? marks[piece / 64] : ~marks[piece / 64]) >> piece % 64;
        if (rest)
            return ro_min(piece + __builtin_ctzll(rest), end);
    }
    return end;
}

static void patch_marked(const visiting *self, const ro_extent *extent) {
    const uint64_t *marks = ro_extent_marks(extent);
    int64_t pieces = ro_ceil_div(extent->bytes, RO_MARK_BYTES);

    for (int64_t first, end = 0; (first = find_mark(marks, end, pieces, true)) < pieces;) {
        end = find_mark(marks, first, pieces, false);

        int64_t offset = first * RO_MARK_BYTES;
        patch(self, offset, ro_extent_data(extent) + offset,
              ro_min(end * RO_MARK_BYTES, extent->bytes) - offset);
    }
}

/* What an open transaction has written in place is patched over with the old bytes. */
static void patch_from_logs(const visiting *self, int64_t offset) {
    while (offset) {
        const ro_log *log = ro_at(self->workspace, offset);

        for (int64_t end = log->used; end > 0;) {
            ro_old_run run = ro_run_before(log, &end);
            patch(self, run.offset, log->runs + end, run.size);
        }
        offset = log->block.next;
    }
}

static void visit_entry(const visiting *self, const ro_catalog_entry *entry, bool from_nothing) {
    int64_t parts, offset = ro_entry_committed(self->workspace, entry, &parts);
    const ro_extent *extent = ro_at(self->workspace, offset);

    if (!offset) {
        if (!from_nothing)
            self->visit(self->user, &(ro_store_change){RO_STORE_REMOVES, .name = entry->name});
        return;
    }

    if (from_nothing || extent->changed == RO_ALL_CHANGED)
        self->visit(self->user,
                    &(ro_store_change){RO_STORE_SETS, entry->name, entry->kind, entry->dtype,
                                       ro_extent_shape(extent),
                                       .bytes = {ro_extent_data(extent), extent->bytes}});
    else if (extent->changed != RO_UNCHANGED)
        patch_marked(self, extent);
    patch_from_logs(self, parts);
}

void ro_store_visit_changes(ro_store *store, bool from_nothing, ro_change_visitor *visit,
                            void *user) {
    ro_catalog_cursor cursor = {0};

    for (const ro_catalog_entry *entry; (entry = ro_catalog_next(store->workspace, &cursor));)
        visit_entry(&(visiting){store->workspace, visit, user, entry->name}, entry, from_nothing);
}

/* ---- Forgetting ----------------------------------------------------------------------------- */

static void clear_marks(ro_extent *extent) {
    if (extent->changed != RO_UNCHANGED)
        memset(ro_extent_marks(extent), 0, ro_mark_words(extent->bytes) * sizeof(uint64_t));
    extent->changed = RO_UNCHANGED;
}

/* An entry with an open change keeps its marks, since the image has only what came before that. */
void ro_store_forget_changes(ro_store *store) {
    ro_workspace *workspace = store->workspace;
    ro_catalog_cursor cursor = {0};
    bool is_anothers;

    ro_store_set_stamp(store, 0);
    for (ro_catalog_entry *entry; (entry = ro_catalog_next(workspace, &cursor));) {
        if (ro_entry_recover(workspace, entry, &is_anothers) || entry->log)
            continue;

        if (entry->extent)
            clear_marks(ro_at(workspace, entry->extent));
        else
            ro_catalog_drop(workspace, cursor.offset);
    }
}

static void note_change(void *has_changed, const ro_store_change *change) {
    (void)change;
    *(bool *)has_changed = true;
}

bool ro_store_is_idle(ro_store *self, const ro_file_info *file) {
    bool has_latch, has_changed = false;

    if (!ro_is_same_file(file, &self->workspace->file) ||
        ro_working_file_is_used(self->workspace->descriptor) ||
        ro_try_latch(self->workspace, &has_latch) || !has_latch)
        return false;

    ro_store_visit_changes(self, false, note_change, &has_changed);
    ro_unlatch(self->workspace);
    return !has_changed;
}

/* ---- Replaying ------------------------------------------------------------------------------ */

static ro_status check_setting(const ro_store_change *change) {
    if (!ro_stored_kind(change->kind) || !ro_dtype_in(change->dtype, RO_PLAIN))
        return ro_corrupt("'%s' has an unknown kind or dtype", change->name);

    ro_dtype dtype = ro_value_dtype(change->kind, change->dtype);
    if (ro_shape_check(change->shape) ||
        ro_shape_size(change->shape) * ro_sizeof(dtype) != change->bytes.size)
        return ro_corrupt("the shape of '%s' does not fit its size", change->name);
    return RO_OK;
}

/* Nobody else has the file yet, and a kill would make it void, so this needs no log. */
ro_status ro_store_replay(ro_store *store, const ro_store_change *change, void **destination) {
    ro_workspace *workspace = store->workspace;
    int64_t offset = ro_catalog_enter(workspace, change->name);
    if (!offset)
        return ro_failure();

    ro_catalog_entry *entry = ro_at(workspace, offset);
    if (change->action != RO_STORE_PATCHES) {
        ro_block_free(workspace, entry->extent);
        entry->extent = 0;
    }
    if (change->action == RO_STORE_REMOVES)
        return change->bytes.size ? ro_corrupt("the removal of '%s' has bytes", change->name)
                                  : RO_OK;

    if (change->action == RO_STORE_SETS) {
        RO_TRY(check_setting(change));
        entry->id = ro_entropy() | 1;
        entry->kind = change->kind;
        entry->dtype = change->dtype;
        entry->extent =
            ro_extent_new(workspace, ro_value_dtype(entry->kind, entry->dtype), change->shape);
        if (!entry->extent)
            return ro_failure();
    }

    const ro_extent *extent = ro_at(workspace, entry->extent);
    if (!entry->extent || change->offset < 0 || change->offset > extent->bytes - change->bytes.size)
        return ro_corrupt("a change lies outside '%s'", change->name);

    *destination = ro_extent_data(extent) + change->offset;
    return RO_OK;
}
