/* What processes need to share a file: mappings, locks that end with their holder, and sleeping. */
#ifndef RO_OS_SHARING_H
#define RO_OS_SHARING_H

#include <stdatomic.h>

#include "os/files.h"

/* Takes room on the disk for these bytes, so that no later write to them can lack it. */
ro_os_error ro_file_allocate(int descriptor, int64_t offset, int64_t size);

/* Maps a file for reading and writing. It may be shorter, so long as nobody touches the rest. */
ro_os_error ro_file_map(int descriptor, int64_t size, void **start);

/* Opens the same file anew, so that the two descriptors have separate locks. */
ro_os_error ro_file_reopen(int descriptor, int *another);

/* The lock of ro_file_lock, for a caller that must know whether there is such a thing. */
ro_os_error ro_file_try_lock(int descriptor, bool *is_taken);

/*
 * Shared locks on single bytes, which may lie past the end. They belong to the open file, so the
 * system drops them when its last descriptor closes, and they need no process ids.
 */
ro_os_error ro_byte_lock(int descriptor, int64_t offset);
void ro_byte_unlock(int descriptor, int64_t offset);

/* Whether any other open file has such a lock. If the system cannot tell, it is true. */
bool ro_byte_is_locked(int descriptor, int64_t offset);

/* Sleeps if the word still has this value, until it is woken or the time is over, or for less. */
void ro_futex_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds);
void ro_futex_wake_all(_Atomic uint32_t *word);

enum { RO_BOOT_ID_BYTES = 36 };

/* Text that changes whenever the system starts. */
ro_os_error ro_boot_id(char id[RO_BOOT_ID_BYTES]);

#endif
