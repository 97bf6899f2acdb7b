/*
 * What access.c and transaction.c do for a resource that is attached to a store. Its mutex keeps
 * out this process's other users of the resource, and the store's latch everybody else. Both are
 * held only while an op runs. Unless a comment says otherwise, the resource is locked.
 */
#ifndef RO_STATE_STORE_STORAGE_H
#define RO_STATE_STORE_STORAGE_H

#include "state/access.h"

typedef struct ro_attachment ro_attachment;

/*
 * Takes the latch, and gives the resource its value for an access in this mode; or says that it
 * cannot yet. Whatever happens, leave afterwards.
 */
ro_status ro_stored_enter(ro_resource *resource, int32_t mode, bool may_copy, bool *is_blocked);

/* The first to leave commits the changes at depth 0 of all that have entered. */
void ro_stored_leave(ro_resource *resource);

/* After leaving one that was blocked: unlocks it and sleeps. A reader may copy from `*copy_at`. */
ro_status ro_stored_wait(ro_resource *resource, int32_t mode, ro_wait *wait, int64_t *copy_at);

/* A kill could come between the commits of two stores, so a write must have at most one. */
ro_status ro_check_one_store(ro_resource *const *resources, int32_t count);

/* For a write that has entered, in a transaction: the thread comes to own the entry. */
void ro_stored_claim(ro_resource *resource);

/* Whether this thread owns entries. */
bool ro_has_claims(void);

/* A thread's wait for another process, which owns an entry in the workspace of a store. */
typedef struct ro_far_wait {
    const void *workspace;
    int64_t entry;
} ro_far_wait;

/* Shows other processes what holds this thread's claims up, so that they find cycles. */
void ro_show_wait(ro_far_wait far);

/* In wait.c. Lists the thread as in that wait during `sleep`, which may not use the library. */
void ro_sleep_far(ro_far_wait far, void (*sleep)(void *argument), void *argument);

/* Lets go of its claims. It needs no latch: the next access undoes whatever was not committed. */
void ro_drop_claims(void);

/* For a resource whose owner was left behind by fork. */
void ro_forget_claim(ro_resource *resource);

/* It accepts NULL, and needs no lock. */
void ro_attachment_free(ro_attachment *attachment);

#endif
