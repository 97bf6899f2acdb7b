/*
 * An access is one op's transaction, and the only way to the value of a resource:
 *
 *     ro_begin      locks the resources, in the fixed order
 *     ro_read       gives a value
 *     ro_edit       makes one writable in place, and ro_assign sets another
 *     ro_end        commits, or aborts if it is given a failure; and unlocks
 *
 * An op that checks everything before its first edit has nothing to abort, and pays for no undo
 * record. Any other passes RO_UNDOES. Inside a transaction of the host's, every change is recorded
 * and becomes part of that, and other threads go on reading the values from before it.
 */
#ifndef RO_STATE_ACCESS_H
#define RO_STATE_ACCESS_H

#include "kernels/region.h"
#include "kernels/rows.h"
#include "state/resource.h"
#include "state/wait.h"

/* What an access is for. */
enum {
    RO_READS = 0,
    RO_WRITES = 1 << 0,
    RO_UNDOES = 1 << 1,       /* It may fail after a change. */
    RO_READS_SHAPES = 1 << 2, /* It looks at no element. */
    RO_MAY_BE_EMPTY = 1 << 3, /* Without this, a resource that has no value is refused. */
    RO_JOINS = 1 << 4,        /* The resources become part of the thread's transaction. */
    RO_EDITS_SPANS = 1 << 5   /* It edits as it goes, and after a change only an edit may fail. */
};

enum { RO_FEW_RESOURCES = 6 };

/* It lives on its caller's stack, and only `src/state` looks inside. */
typedef struct ro_access {
    bool is_plain; /* It is to one resource, which nothing else concerns. */
    int32_t mode, depth, count, num_locked;
    ro_resource **resources, **locked; /* As given; and in the order of locking, once each. */
    struct ro_undo *spent;
    ro_resource *few[2 * RO_FEW_RESOURCES];
} ro_access;

/* A run of bytes in a value that is a block of them. */
typedef struct ro_byte_span {
    int64_t first, count;
    bool is_unused; /* They have never meant anything, so an abort need not put them back. */
} ro_byte_span;

/* Some elements of a value: a region, a span, or else picked rows of `width` elements. */
typedef struct ro_part {
    const ro_region *region;
    const ro_byte_span *span;
    ro_picks picks;
    int64_t width;
} ro_part;

/*
 * The handles must be of `kind`, unless that is NULL, and one may come twice. A write waits for
 * another thread's transaction to end, as `wait` allows; NULL sets no limit. After a failure there
 * is nothing to end.
 */
ro_status ro_begin(ro_access *access, ro_tensor *const *handles, int32_t count,
                   const ro_resource_kind *kind, int32_t mode, ro_wait *wait);

/* The value, or NULL if there is none. It is borrowed until the next change or the end. */
const ro_tensor *ro_read(const ro_access *access, int32_t index);

/*
 * The value, for writing `part` of it; NULL is all. Later edits of the same resource give the same
 * tensor. It gives NULL if memory runs out.
 */
ro_tensor *ro_edit(ro_access *access, int32_t index, const ro_part *part, int32_t threads);

/* Whether edits must name all that they write. If not, the first one opens the whole value. */
bool ro_records_edits(const ro_access *access, int32_t index);

/* Lengthens a uint8 vector that has been edited. It may move, and its new bytes are garbage. */
ro_tensor *ro_extend(ro_access *access, int32_t index, int64_t bytes);

/*
 * Takes over `*value`, which may be NULL. Success or not, it leaves there NULL or a tensor for the
 * caller to drop after the end, since dropping one may destroy another resource.
 */
ro_status ro_assign(ro_access *access, int32_t index, ro_tensor **value, int32_t threads);

/*
 * The same for a restore or a table's initializer, which nobody would run again. If the transaction
 * has only just made the resource, this counts as its first value, and an abort leaves it.
 */
ro_status ro_assign_first(ro_access *access, int32_t index, ro_tensor **value);

/* Gives `status` back. */
ro_status ro_end(ro_access *access, ro_status status);

/* Ends an access to one resource that has changed nothing, and sleeps until another may have. */
ro_status ro_end_and_wait(ro_access *access, ro_wait *wait);

/* An edit of every resource of an access, which has been checked and cannot fail. */
typedef struct ro_change {
    size_t bytes; /* Of the struct that starts with this one, which may be moved. */
    void (*apply)(struct ro_change *change, ro_tensor *const *values, int32_t threads);
    void (*release)(struct ro_change *change);
    bool is_partial;
    ro_part part; /* Picked rows. */
} ro_change;

/*
 * Takes over a change and makes it. In a transaction that waits for the commit, unless one of the
 * resources is used before then. So it needs no undo record, which would be a copy of them all.
 */
ro_status ro_submit(ro_access *access, ro_change *change, int32_t threads);

/* Drops the value of any kind of resource, and tells whether there was one. */
ro_status ro_clear(ro_tensor *handle, bool *had_value);

#endif
