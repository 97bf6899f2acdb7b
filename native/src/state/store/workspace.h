/* A process's hold on a working file: its mapping, its session, its pins, and the latch. */
#ifndef RO_STATE_STORE_WORKSPACE_H
#define RO_STATE_STORE_WORKSPACE_H

#include "core/object.h"
#include "state/store/layout.h"

typedef struct ro_workspace ro_workspace;

/* It keeps writers in every process off an extent, until it ends or its process dies. */
typedef struct ro_pin {
    struct ro_pin *next;
    int64_t extent; /* It is 0 unless the pin is held. */
} ro_pin;

enum { RO_MOST_MAPPINGS = 32 };

struct ro_workspace {
    ro_object object;
    ro_work_header *header;
    uint64_t session;
    int descriptor;

    /* The latch guards these. A file that grows is mapped again, and the old pointers stay good. */
    uint8_t *_Atomic base;
    int64_t size;
    struct {
        void *start;
        int64_t size;
    } mappings[RO_MOST_MAPPINGS];
    int32_t num_mappings;

    _Atomic uint64_t thread; /* The one that holds the latch, and how many times. */
    int32_t times;

    /* The process's lock guards these. Byte locks are on `locks`, and seen by `descriptor`. */
    ro_workspace *next;
    ro_file_info file;
    int locks, child_locks;
    uint64_t child_session;
    int32_t users;
    ro_pin *pins;
};

/* What is at an offset, which recovery has checked. */
static inline void *ro_at(const ro_workspace *workspace, int64_t offset) {
    return atomic_load_explicit(&((ro_workspace *)workspace)->base, memory_order_relaxed) + offset;
}

/* ---- Opening -------------------------------------------------------------------------------- */

/* Fails for a damaged working file, and says what can be done. */
#define ro_refuse_working_file(why)                                                                \
    ro_fail(RO_DATA_LOSS,                                                                          \
            "the store's file 'work' is damaged: %s. Once no process uses the store, remove "      \
            "that file to go back to the last sync",                                               \
            (why))

/*
 * Takes over the descriptor, and gives a count of the process's one workspace for that file. The
 * caller uses the file until it quits.
 */
ro_workspace *ro_workspace_join(int descriptor);
void ro_workspace_quit(ro_workspace *workspace);

bool ro_session_lives(const ro_workspace *workspace, uint64_t session);

/* ---- Holding and waiting, in latch.c -------------------------------------------------------- */

/* Becomes the holder, unless a session that lives is. */
bool ro_try_to_hold(ro_workspace *workspace, ro_holder *holder, bool *was_dead);

/* Wakes those who sleep on a bell, after a holder has left. */
void ro_ring(ro_bell *bell);

/* Sleeps until the holder may have left, but not for so long that its death would go unnoticed. */
void ro_sleep_on(ro_holder *holder, ro_bell *bell, bool is_passed_over, int64_t nanoseconds);

/*
 * Takes the latch if it is free, and finishes what a dead holder did not. A thread may take it many
 * times. After a failure it is not taken.
 */
ro_status ro_try_latch(ro_workspace *workspace, bool *is_taken);
void ro_unlatch(ro_workspace *workspace);

/* ---- With the latch ------------------------------------------------------------------------- */

/* Makes the file at least this long. */
ro_status ro_workspace_grow(ro_workspace *workspace, int64_t size);

/* Maps the file up to the size that another process has given it. */
ro_status ro_workspace_follow(ro_workspace *workspace, int64_t size);

void ro_pin_extent(ro_workspace *workspace, ro_pin *pin, int64_t extent);

/* This alone needs no latch. */
void ro_unpin(ro_workspace *workspace, ro_pin *pin);

static inline bool ro_is_pinned(const ro_workspace *workspace, int64_t offset) {
    ro_block *block = ro_at(workspace, offset);

    if (block->pins == RO_MAY_BE_PINNED && !ro_byte_is_locked(workspace->descriptor, offset))
        block->pins = RO_UNPINNED;
    return block->pins != RO_UNPINNED;
}

/* In recovery.c. Checks every offset in the file, and frees the blocks that nothing leads to. */
ro_status ro_recover(ro_workspace *workspace);

#endif
