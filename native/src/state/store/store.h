/*
 * A store's variables, as the processes of one running system share them. What outlasts the system
 * is a matter of files, and is in io/store.c. That uses this header, and no other of this folder.
 */
#ifndef RO_STATE_STORE_STORE_H
#define RO_STATE_STORE_STORE_H

#include "core/bytes.h"
#include "core/shape.h"
#include "state/wait.h"

/* ---- The working file ----------------------------------------------------------------------- */

/* Gives an empty file the header of a working file, and puts that on the disk. */
ro_status ro_working_file_format(int descriptor);

/* Whether any process has a store open on it. */
bool ro_working_file_is_used(int descriptor);

/* Tells whether it is left from before the system started, when it means nothing. */
ro_status ro_working_file_is_stale(int descriptor, bool *is_stale);

/* ---- A store -------------------------------------------------------------------------------- */

/* Takes over the descriptor of a working file, and checks that file. */
ro_store *ro_store_new(int descriptor, const char *path, bool is_read_only, double timeout);

/* Checks a handle that came through the public API. Unless `may_be_closed`, it must be open. */
ro_status ro_expect_store(const ro_store *store, bool may_be_closed);

const char *ro_store_path(const ro_store *store);
bool ro_store_is_read_only(const ro_store *store);

/* Takes the latch, which keeps every op of every process out, within the store's timeout. */
ro_status ro_store_lock(ro_store *store);
void ro_store_unlock(ro_store *store);

/* The same for the right to the image. It comes before the latch, and keeps no op out. */
ro_status ro_store_lock_image(ro_store *store);
void ro_store_unlock_image(ro_store *store);

/* Checks every offset in the working file again. */
ro_status ro_store_check(ro_store *store);

/* Closes it, and tells whether it was open. */
bool ro_store_shut(ro_store *store);

/* For one that is shut: whether this is its working file, which is unused and has no changes. */
bool ro_store_is_idle(ro_store *store, const ro_file_info *file);

/* ---- Changes since the last sync ------------------------------------------------------------ */

/* It names the image from which the changes count. With 0 there is none. */
uint64_t ro_store_stamp(const ro_store *store);
void ro_store_set_stamp(ro_store *store, uint64_t stamp);

enum { RO_STORE_SETS = 1, RO_STORE_PATCHES = 2, RO_STORE_REMOVES = 3 };

typedef struct ro_store_change {
    int32_t action;
    const char *name;
    int32_t kind, dtype; /* With the shape, for setting. */
    ro_shape shape;
    int64_t offset; /* For patching. */
    ro_bytes bytes;
} ro_store_change;

typedef void ro_change_visitor(void *user, const ro_store_change *change);

/*
 * These three need the latch. The first shows what leads from that image, or else from nothing, to
 * the committed values. The second then makes the changes count from those, and clears the stamp.
 */
void ro_store_visit_changes(ro_store *store, bool from_nothing, ro_change_visitor *visit,
                            void *user);
void ro_store_forget_changes(ro_store *store);

/* Makes a change from a file, which it checks, but leaves its bytes for the caller to write. */
ro_status ro_store_replay(ro_store *store, const ro_store_change *change, void **destination);

#endif
