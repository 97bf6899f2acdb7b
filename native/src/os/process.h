/* What the system gives the process: CPUs, memory, entropy and libraries. */
#ifndef RO_OS_PROCESS_H
#define RO_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int64_t ro_process_id(void);

/* How many CPUs the process can keep busy, given its affinity and its control groups. */
int64_t ro_usable_cpus(void);

/* Whether this is an Arm CPU with the optional CRC32 instructions. */
bool ro_has_arm_crc32(void);

/* Unpredictable bits, or failing that, bits that differ between processes and moments. */
uint64_t ro_entropy(void);

enum { RO_HUGE_PAGE = 2 << 20 };

/* Zeroed pages of the process's own, or NULL. */
void *ro_map_pages(size_t bytes);
void ro_unmap(void *start, size_t bytes);

/* Gives back the huge pages that lie wholly inside some mapped bytes, which stay usable. */
void ro_discard_pages(void *start, size_t bytes);

/* The same pages and more, perhaps at another address. NULL if the system cannot do that. */
void *ro_remap_pages(void *start, size_t bytes, size_t new_bytes);

/* A failure gives NULL, and a message that lasts until the thread's next call. */
void *ro_shared_library_open(const char *path, const char **message);
void *ro_shared_library_symbol(void *library, const char *name);
void ro_shared_library_close(void *library);

/*
 * Between these two, this thread reads and writes numbers with a decimal point, whatever the host's
 * locale is. The first gives what the second takes, or NULL if memory runs out.
 */
void *ro_use_plain_locale(void);
void ro_restore_locale(void *previous);

#endif
