/* A store's image, the file that outlasts a power cut. See docs/internals/store-format.md. */
#ifndef RO_IO_STORE_IMAGE_H
#define RO_IO_STORE_IMAGE_H

#include "state/store/store.h"

/* Makes the image of a store that has no variables. */
ro_status ro_image_create(const char *folder);

/* Checks its header and its length, and if `is_thorough`, its checksum. */
ro_status ro_image_check(const char *folder, bool is_thorough);

/* Whether it is sound, and is the one from which the store's changes count. */
bool ro_image_is_current(const char *folder, const ro_store *store);

/* Fills a store that is empty, and that nobody else has yet. */
ro_status ro_image_replay(const char *folder, ro_store *store);

/* Brings the image up to date. The caller has the right to it. */
ro_status ro_image_update(const char *folder, ro_store *store);

/*
 * Replacing a file of the folder. Only one process at a time may, so unlike an ro_draft, the new
 * file has a fixed name, and one that a killed process left is soon removed.
 */
ro_status ro_store_file_draft(const char *folder, const char *name, int *descriptor);
ro_status ro_store_file_commit(const char *folder, const char *name);
void ro_store_file_discard(const char *folder, const char *name);

#endif
