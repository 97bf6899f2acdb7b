/*
 * A store's working file, which every process that uses the store maps: a header, and then blocks.
 * It holds offsets and never pointers. docs/internals/store-format.md has the whole picture.
 *
 * A process may be killed at any instruction. So a change is first built where nothing leads to
 * it, and then takes effect through one word, which ro_publish writes.
 */
#ifndef RO_STATE_STORE_LAYOUT_H
#define RO_STATE_STORE_LAYOUT_H

#include "core/shape.h"
#include "os/sharing.h"

#define RO_WORK_MAGIC "RAWOPSWK"

enum {
    RO_WORK_VERSION = 1,
    RO_BLOCK_UNIT = 64,    /* Blocks and elements start at multiples of this. */
    RO_SIZE_CLASSES = 304, /* The largest has 2^46 bytes. */
    RO_BUCKETS = 2048,
    RO_MARK_BYTES = 512, /* One mark stands for this much of a value. */
    RO_MOST_NAME_BYTES = 4096
};

/* The part of the header that never changes, and is on the disk before the file has its name. */
typedef struct ro_work_label {
    char magic[8];
    char boot_id[2][RO_BOOT_ID_BYTES]; /* Twice, so that damage does not pass for a new boot. */
    int64_t version;
} ro_work_label;

/* A session is one process's random number. It lives while the byte of that number is locked. */
typedef _Atomic uint64_t ro_holder;

/* Those who wait for a holder to leave sleep on one of these. */
typedef _Atomic uint32_t ro_bell;

typedef struct ro_work_header {
    ro_work_label label;

    ro_holder latch;  /* An op holds it while it runs. It guards all that is not atomic. */
    ro_holder syncer; /* It guards the image and the stamp. */
    ro_bell latch_bell, owner_bell;

    _Atomic uint64_t stamp; /* That of the image from which the marks count, or 0. */
    int64_t is_committing;  /* Every log of depth 0 is to be dropped, and none undone. */
    int64_t needs_recovery;

    int64_t size, end; /* Of the file, and of its last block. */
    int64_t free_blocks[RO_SIZE_CLASSES];
    int64_t buckets[RO_BUCKETS]; /* The catalog's entries, by the hash of their names. */
} ro_work_header;

enum { RO_FIRST_BLOCK = (sizeof(ro_work_header) / RO_BLOCK_UNIT + 1) * RO_BLOCK_UNIT };

enum { RO_UNPINNED, RO_MAY_BE_PINNED, RO_PINNED_FOR_GOOD };

/* A block keeps its place and its size for as long as the file lives. */
typedef struct ro_block {
    int64_t next; /* In the list that it is on. */
    uint32_t size_class, pins;
} ro_block;

enum { RO_PLAIN_VARIABLE }; /* The first of the kinds that ro_stored_kind numbers. */

/* A variable. Its next is in the same bucket. */
typedef struct ro_catalog_entry {
    ro_block block;
    uint64_t id;    /* Tells it from an earlier variable of this name, or in this block. */
    int64_t extent; /* The value. It is 0 from a removal until the sync that drops the entry. */
    int64_t log;    /* The newest. */
    int64_t before; /* A copy of the committed value, once a reader has needed one. */

    ro_holder owner; /* With the thread, the transaction that holds it across ops. */
    uint64_t owner_thread;
    _Atomic int64_t awaited; /* The entry that the owner is waiting for. */

    int32_t kind, dtype;
    char name[];
} ro_catalog_entry;

/* How a value differs from the image. */
enum { RO_UNCHANGED, RO_CHANGED_WHERE_MARKED, RO_ALL_CHANGED };

/* A value: its shape, then a bit to mark each changed piece, then its elements. */
typedef struct ro_extent {
    ro_block block;
    int64_t bytes;
    int32_t changed, rank;
    int64_t dims[];
} ro_extent;

/* The depths of logs that are yet to be dropped, and to be undone. */
enum { RO_LOG_SPENT = INT32_MAX - 1, RO_LOG_GIVEN_UP = INT32_MAX };

/* What undoes changes at one depth: a whole extent, or runs of old bytes. Its next is older. */
typedef struct ro_log {
    ro_block block;
    _Atomic int32_t depth;
    int32_t is_whole;
    int64_t extent; /* It is 0 if the variable did not exist. */
    int64_t used;   /* Bytes of runs. */
    int64_t cost;   /* That of the older logs, back to a whole one. */
    uint8_t runs[];
} ro_log;

/* It follows its bytes, which are padded to a multiple of 8, since runs are read newest first. */
typedef struct ro_old_run {
    int64_t offset, size;
} ro_old_run;

/* A kill loses no store that has run, so only the compiler could put them out of order. */
static inline void ro_publish(int64_t *word, int64_t value) {
    atomic_signal_fence(memory_order_seq_cst);
    *(volatile int64_t *)word = value;
    atomic_signal_fence(memory_order_seq_cst);
}

/* There are eight sizes to each doubling. */
static inline int64_t ro_block_bytes(const ro_block *block) {
    int64_t number = block->size_class;
    return (number < 8 ? number + 1 : (9 + number % 8) << (number / 8 - 1)) * RO_BLOCK_UNIT;
}

/* Any other kind has a dtype too, such as that of its rows, but its value is a block of bytes. */
static inline ro_dtype ro_value_dtype(int32_t kind, ro_dtype dtype) {
    return kind == RO_PLAIN_VARIABLE ? dtype : RO_UINT8;
}

static inline int64_t ro_mark_words(int64_t bytes) {
    return (int64_t)(((uint64_t)bytes + 64 * RO_MARK_BYTES - 1) / (64 * RO_MARK_BYTES));
}

static inline int64_t ro_bytes_before_elements(int32_t rank, int64_t bytes) {
    int64_t words = rank + ro_mark_words(bytes);
    return ro_round_up((int64_t)sizeof(ro_extent) + 8 * words, RO_BLOCK_UNIT);
}

static inline ro_shape ro_extent_shape(const ro_extent *extent) {
    return (ro_shape){extent->rank, extent->dims};
}

static inline uint64_t *ro_extent_marks(const ro_extent *extent) {
    return (uint64_t *)(extent->dims + extent->rank);
}

static inline uint8_t *ro_extent_data(const ro_extent *extent) {
    return (uint8_t *)extent + ro_bytes_before_elements(extent->rank, extent->bytes);
}

static inline int64_t ro_run_cost(int64_t size) {
    return ro_round_up(size, 8) + (int64_t)sizeof(ro_old_run);
}

/* The run that ends at `*end`, which moves to the start of its bytes. */
static inline ro_old_run ro_run_before(const ro_log *log, int64_t *end) {
    ro_old_run run = ((const ro_old_run *)(log->runs + *end))[-1];

    *end -= ro_run_cost(run.size);
    return run;
}

#endif
