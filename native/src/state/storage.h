/*
 * Where a resource keeps its value, and what it takes to undo changes to that. Transactions decide
 * who may change a resource and when; a storage decides how. Each function is called with the
 * resource locked.
 *
 * A change is made at a depth, which is the number of transactions around it that could still
 * fail. So one at depth 0 is final, and leaves no undo record.
 */
#ifndef RO_STATE_STORAGE_H
#define RO_STATE_STORAGE_H

#include "state/access.h"

/* Spent records go on a list, since dropping a value under a lock could destroy another lock. */
typedef struct ro_undo ro_undo;

void ro_undo_free(ro_undo *list);

typedef struct ro_storage {
    /* Makes the value one that no reader holds, so that `part` of it, or all, may be written. */
    ro_status (*edit)(ro_resource *resource, const ro_part *part, int32_t depth, int32_t threads);

    /* As ro_extend. An abort need not shorten the value again. */
    ro_status (*extend)(ro_resource *resource, int64_t bytes, int32_t depth);

    /* As ro_assign. */
    ro_status (*replace)(ro_resource *resource, ro_tensor **value, int32_t depth, int32_t threads);

    /* Hands the changes at `depth` to the depth around it, or gives them up. It cannot fail. */
    void (*end)(ro_resource *resource, int32_t depth, bool commits, ro_undo **spent);

    /* Finishes undoing what was given up. If it fails, the value is not to be used yet. */
    ro_status (*recover)(ro_resource *resource, ro_undo **spent);

    /*
     * Gives the value as it was before every change at any depth, borrowed, and true. If that
     * would take a copy, it gives false and a value that has only the right shape.
     */
    bool (*committed)(const ro_resource *resource, const ro_tensor **value);

    /* Makes that copy. */
    ro_status (*copy_committed)(ro_resource *resource);
} ro_storage;

extern const ro_storage ro_heap_storage;

#endif
