/*
 * What is derived from weights alone, such as their packed form, is kept until they change.
 *
 * A variable's value that has been read a few times without a change is *settled*, and so is a
 * graph's constant. It then has a version that no other tensor ever had. Every write in place first
 * asks ro_tensor_is_writable, which takes the version away and frees what was derived. So nothing
 * here can be stale, and nothing holds the weights, which would make their next update a copy.
 *
 * Elements that belong to another, such as the host or a store, never settle.
 */
#ifndef RO_CORE_DERIVED_H
#define RO_CORE_DERIVED_H

#include "core/pool.h"
#include "core/tensor.h"

/* Below this, a tensor's `version` counts its reads. A training step seldom makes as many. */
enum { RO_SETTLING_READS = 3 };

/* The version, or 0 if the tensor has none. */
static inline uint64_t ro_version_of(const ro_tensor *tensor) {
    uint64_t version = atomic_load_explicit(&((ro_tensor *)tensor)->version, memory_order_relaxed);
    return version >= RO_SETTLING_READS ? version : 0;
}

/* Whether its elements are those of a tensor that has one. */
static inline bool ro_is_settled(const ro_tensor *tensor) {
    return !ro_tensor_is_lent(tensor) && ro_version_of(tensor->base ? tensor->base : tensor);
}

void ro_settle(const ro_tensor *tensor);

/* For the value of a variable. Its lock orders the counting, and a miscount would do no harm. */
void ro_count_read(const ro_tensor *value);

/* A stack view of all of a tensor, which is settled if that is. */
static inline void ro_reshaped_view(ro_tensor *room, const ro_tensor *tensor, ro_shape shape) {
    ro_stack_view(room, tensor->dtype, shape, tensor->size, tensor->data);
    if (ro_is_settled(tensor))
        room->base = tensor->base ? tensor->base : (void *)tensor;
}

/* ---- The process's allowance ---------------------------------------------------------------- */

/* Takes it from RAWOPS_PACKED_MB. Making a context calls this, and until then there is no room. */
ro_status ro_read_allowance(void);

/* Settles a tensor and charges its bytes, if there is room for them. It takes no count. */
bool ro_keep(const ro_tensor *tensor);

/* Drops a count of a tensor that was kept, and gives the room back. It accepts NULL. */
void ro_let_go(const ro_tensor *kept);

/* ---- Other forms of a tensor's elements ----------------------------------------------------- */

/* How to make a matrix with a row for each item. The task's argument is an ro_derivation. */
typedef struct ro_recipe {
    ro_task *task;
    ro_dtype dtype;
    int64_t items, item_size;
    int64_t terms[4]; /* All else that the task goes by. */
} ro_recipe;

typedef struct ro_derivation {
    const ro_recipe *recipe;
    const ro_tensor *source;
    ro_tensor *result;
} ro_derivation;

ro_tensor *ro_derive(const ro_tensor *source, const ro_recipe *recipe, int32_t threads);

/*
 * The same, but kept with the source's elements, and borrowed for as long as the caller holds
 * those. It gives NULL, which is no failure, if they are not settled or there is no room.
 */
const ro_tensor *ro_derived(const ro_tensor *source, const ro_recipe *recipe, int32_t threads);

#endif
