/* The variables in a working file, and the blocks that they are made of. All need the latch. */
#ifndef RO_STATE_STORE_CATALOG_H
#define RO_STATE_STORE_CATALOG_H

#include "state/access.h"
#include "state/store/workspace.h"

/* ---- catalog.c ------------------------------------------------------------------------------ */

/* These give an offset, or 0 after a failure. A kill leaves the block to recovery. */
int64_t ro_block_new(ro_workspace *workspace, int64_t bytes);

/* Its elements are garbage. */
int64_t ro_extent_new(ro_workspace *workspace, ro_dtype dtype, ro_shape shape);

/* Does nothing for 0. A block that is pinned is not used again until that ends. */
void ro_block_free(ro_workspace *workspace, int64_t block);

/* The entry of this name, or 0. It may be that of a variable that was removed. */
int64_t ro_catalog_find(const ro_workspace *workspace, const char *name);

/* The same, made with no value if need be. */
int64_t ro_catalog_enter(ro_workspace *workspace, const char *name);

/* For an entry that has neither a value nor a log. */
void ro_catalog_drop(ro_workspace *workspace, int64_t entry);

/* To visit every entry, start with a zeroed cursor. The one that it gave may be dropped. */
typedef struct ro_catalog_cursor {
    int32_t bucket;
    int64_t offset, next;
} ro_catalog_cursor;

ro_catalog_entry *ro_catalog_next(const ro_workspace *workspace, ro_catalog_cursor *cursor);

/* ---- logs.c --------------------------------------------------------------------------------- */

/*
 * Depths are those of storage.h, except that a change at depth 0 has a log too, since its process
 * may be killed. That one lasts until ro_entry_commit.
 */

/* Makes `part` of the value, or all, ready for writing. The value moves only if it is pinned. */
ro_status ro_entry_edit(ro_workspace *workspace, ro_catalog_entry *entry, const ro_part *part,
                        int32_t depth, int32_t threads);

/* Takes over an extent, even if it fails. With 0 the variable is removed. */
ro_status ro_entry_replace(ro_workspace *workspace, ro_catalog_entry *entry, int64_t extent,
                           int32_t depth);

/* Hands the changes at `depth` outwards, or gives them up. The entry's owner needs no latch. */
void ro_entry_end(const ro_workspace *workspace, ro_catalog_entry *entry, int32_t depth,
                  bool commits);

/* The first call commits every entry's changes at depth 0. Call it for each before unlatching. */
void ro_entry_commit(ro_workspace *workspace, ro_catalog_entry *entry);

/*
 * Undoes what was given up, and all that a dead owner did. If a transaction of another thread owns
 * the entry, it only says so. It needs room only if a reader holds the changed value.
 */
ro_status ro_entry_recover(ro_workspace *workspace, ro_catalog_entry *entry, bool *is_anothers);

/* The value before every open change is this extent, after undoing `*log` and those older. */
int64_t ro_entry_committed(const ro_workspace *workspace, const ro_catalog_entry *entry,
                           int64_t *log);

/* Works that value out, as the entry's `before`. */
ro_status ro_entry_copy_committed(ro_workspace *workspace, ro_catalog_entry *entry);

#endif
