/* A fence keeps the files that one thread opens inside a folder, while a model's own ops run. */
#ifndef RO_IO_FENCE_H
#define RO_IO_FENCE_H

#include "core/status.h"

/* Its paths are absolute and have no links. */
typedef struct ro_fence {
    const char *folder;
    const char *store; /* NULL, or where a cache keeps the files that links in the folder name. */
    bool allows_writes;
} ro_fence;

/* Sets this thread's fence, or with NULL none, and gives the one from before. */
const ro_fence *ro_swap_fence(const ro_fence *fence);

/* These follow links. Without a fence, they allow anything. */
ro_status ro_may_read(const char *path);
ro_status ro_may_write(const char *path);

#endif
