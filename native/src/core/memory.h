/*
 * All of the library's memory comes from here. A NULL result has recorded its failure.
 *
 * Compute the size of a new block in 64 bits, since a size_t may have only 32 and would wrap
 * around.
 */
#ifndef RO_CORE_MEMORY_H
#define RO_CORE_MEMORY_H

#include "core/status.h"

void *ro_alloc(uint64_t bytes);

/* An array of zeros. */
void *ro_calloc(int64_t count, uint64_t item_bytes);

void ro_free(void *block);

/* A NUL-terminated copy of the first `bytes` of `text`. */
char *ro_copy_text(const char *text, size_t bytes);

/* Makes room for `needed` items in the array that `*array_pointer` points to, doubling it. */
ro_status ro_reserve(void *array_pointer, int32_t *capacity, int64_t needed, size_t item_bytes);

/*
 * Blocks for elements and scratch space. Large ones are recycled, so that a result does not fault
 * in fresh pages. The caller passes the same size to both functions.
 */
void *ro_buffer_alloc(uint64_t bytes);
void ro_buffer_free(void *block, size_t bytes);

/* Lets the system take back the pages inside part of a block, which then holds garbage. */
void ro_buffer_discard(void *part, size_t bytes);

/* Lengthens a block without copying it, or gives NULL and records nothing. It may move. */
void *ro_buffer_extend(void *block, size_t bytes, uint64_t new_bytes);

#endif
