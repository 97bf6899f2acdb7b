/*
 * Keyed variables: a row for any int64 or string. The value is one block of bytes with no pointer
 * in it, which grows at its end and announces each write. So any storage can hold it, undo it and
 * map it. Callers check dtypes and shapes, and a function that fails has changed nothing once its
 * access has ended.
 */
#ifndef RO_STATE_KEYED_H
#define RO_STATE_KEYED_H

#include "core/bytes.h"
#include "state/access.h"

extern const ro_resource_kind ro_keyed_kind;

enum { RO_NOT_RANDOM = -1, RO_MOST_SLOTS = 32, RO_MOST_MIN_COUNT = 1 << 16 };

/* It lies in the block, so its layout is part of a store's format. */
typedef struct ro_keyed_settings {
    int32_t dtype, key_dtype;
    int64_t max_rows; /* 0 for no limit. */
    int64_t min_count;

    /* A key's initial row is a constant one, plus `scale` times numbers of an ro_distribution. */
    int64_t distribution;
    uint64_t seed, scale; /* `scale` starts with an element of `dtype`. */
    ro_dims row;
} ro_keyed_settings;

/* What an optimizer keeps beside each row. It takes room from its first update on. */
typedef struct ro_slot {
    uint64_t id, fill; /* `fill` starts with the element that new rows are full of. */
} ro_slot;

/* The slot of this name that starts as element `index` of `fills`. */
ro_slot ro_slot_named(ro_bytes name, const ro_tensor *fills, int64_t index);

/* The value of an empty variable. `initial` is a row or a scalar. */
ro_tensor *ro_keyed_new(const ro_keyed_settings *settings, const ro_tensor *initial);

const ro_keyed_settings *ro_keyed_settings_of(const ro_tensor *value);

int64_t ro_keyed_size(const ro_tensor *value);

/* Fills `rows` with those of the keys, or of a slot unless that is NULL. */
void ro_keyed_gather(const ro_tensor *value, const ro_tensor *keys, const ro_slot *slot,
                     ro_tensor *rows, int32_t threads);

void ro_keyed_contains(const ro_tensor *value, const ro_tensor *keys, ro_tensor *answers);

/* Gives a vector of all the keys, and their rows. The caller drops them even after a failure. */
ro_status ro_keyed_items(const ro_tensor *value, ro_tensor **keys_and_rows);

/* ---- Changing. The access is to one variable, with RO_WRITES | RO_EDITS_SPANS. --------------- */

typedef struct ro_keyed_change {
    const ro_tensor *keys;
    ro_update update;
    ro_tensor *const
        *values; /* For the rows, then for each slot: a scalar, or a row for each key. */
    const ro_slot *slots;
    int32_t num_slots;
} ro_keyed_change;

/* One update: it admits keys, changes their rows in order, and then evicts down to `max_rows`. */
ro_status ro_keyed_update(ro_access *access, const ro_keyed_change *change, int32_t threads);

ro_status ro_keyed_remove(ro_access *access, const ro_tensor *keys);

/* Drops the rows that the last `age` updates did not touch, and counts them. */
ro_status ro_keyed_expire(ro_access *access, int64_t age, int64_t *dropped);

#endif
