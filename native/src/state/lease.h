/*
 * A lease keeps variables locked across many ops, for a loop that works on their elements in place.
 * To other threads, those ops all happen at one moment. Whoever has one must end it before running
 * an op, dropping an object or calling the host, and often enough that nobody waits for long.
 */
#ifndef RO_STATE_LEASE_H
#define RO_STATE_LEASE_H

#include "state/resource.h"

enum { RO_MOST_LEASED = 16 };

/* A zeroed one is empty. */
typedef struct ro_lease {
    int32_t num_locked, num_views;
    ro_resource *locked[RO_MOST_LEASED]; /* In the order of locking. */
    void **views[RO_MOST_LEASED];
} ro_lease;

/*
 * Points `*view` at the elements of a variable of this dtype and shape. It may set the earlier
 * views to NULL. It gives false if it takes an op to get at the variable, as in a transaction.
 */
bool ro_lease_view(ro_lease *lease, void **view, const ro_tensor *handle, ro_dtype dtype,
                   ro_shape shape, bool writes);

/* Unlocks the variables, and sets the views to NULL. */
void ro_lease_end(ro_lease *lease);

/* The same, and then lets the threads that were waiting for the variables go first. */
void ro_lease_yield(ro_lease *lease);

#endif
