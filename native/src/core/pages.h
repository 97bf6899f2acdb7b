/* Large blocks, mapped from the system and kept for reuse. Only memory.c calls this. */
#ifndef RO_CORE_PAGES_H
#define RO_CORE_PAGES_H

#include <stddef.h>

enum { RO_PAGES_MIN_BYTES = 64 << 10 };

void *ro_pages_alloc(size_t bytes);
void *ro_pages_extend(void *block, size_t bytes, size_t new_bytes);
void ro_pages_free(void *block, size_t bytes);

#endif
