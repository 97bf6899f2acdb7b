#include "core/derived.h"

#include <string.h>

#include "core/memory.h"
#include "core/setting.h"

enum { USUAL_MEGABYTES = 1024, MOST_FORMS = 4 };

/* A tensor's list of these only grows while it is shared. */
typedef struct form {
    struct form *next;
    ro_recipe recipe;
    ro_tensor *result;
} form;

static _Atomic uint64_t next_version = RO_SETTLING_READS;
static _Atomic int64_t allowance, kept_bytes;

/* ---- Versions ------------------------------------------------------------------------------- */

static void give_version(ro_tensor *tensor) {
    uint64_t seen = atomic_load(&tensor->version);

    if (seen < RO_SETTLING_READS)
        atomic_compare_exchange_strong(&tensor->version, &seen, atomic_fetch_add(&next_version, 1));
}

void ro_settle(const ro_tensor *tensor) {
    if (ro_tensor_is_lent(tensor) || !ro_dtype_in(tensor->dtype, RO_PLAIN))
        return;

    if (tensor->base)
        give_version(tensor->base);
    give_version((ro_tensor *)tensor);
}

void ro_count_read(const ro_tensor *value) {
    _Atomic uint64_t *version = &((ro_tensor *)value)->version;
    uint64_t reads = atomic_load_explicit(version, memory_order_relaxed);

    if (reads + 1 < RO_SETTLING_READS)
        atomic_store_explicit(version, reads + 1, memory_order_relaxed);
    else if (reads < RO_SETTLING_READS)
        ro_settle(value);
}

void ro_drop_forms(ro_tensor *tensor) {
    for (form *one = atomic_exchange(&tensor->forms, NULL), *next; one; one = next) {
        next = one->next;
        ro_let_go(one->result);
        ro_free(one);
    }
}

/* ---- The allowance -------------------------------------------------------------------------- */

ro_status ro_read_allowance(void) {
    int64_t megabytes = USUAL_MEGABYTES;

    RO_TRY(ro_count_setting("RAWOPS_PACKED_MB", &megabytes));
    atomic_store(&allowance, ro_min(megabytes, INT32_MAX) << 20);
    return RO_OK;
}

/* Threads that ask at once may overdraw it by a tensor each. */
static bool has_room(int64_t bytes) {
    return bytes <= atomic_load(&allowance) - atomic_load(&kept_bytes);
}

bool ro_keep(const ro_tensor *tensor) {
    if (!has_room(ro_tensor_bytes(tensor)))
        return false;

    atomic_fetch_add(&kept_bytes, ro_tensor_bytes(tensor));
    ro_settle(tensor);
    return true;
}

void ro_let_go(const ro_tensor *kept) {
    if (kept)
        atomic_fetch_sub(&kept_bytes, ro_tensor_bytes(kept));
    ro_unref(kept);
}

/* ---- Forms ---------------------------------------------------------------------------------- */

ro_tensor *ro_derive(const ro_tensor *source, const ro_recipe *recipe, int32_t threads) {
    ro_derivation job = {
        recipe, source,
        ro_tensor_alloc(recipe->dtype, RO_MATRIX(recipe->items, recipe->item_size))};

    if (job.result)
        ro_parallel_for(threads, recipe->items,
                        ro_grain(recipe->item_size * ro_sizeof(recipe->dtype)), recipe->task, &job);
    return job.result;
}

static bool is_made_by(const form *one, const ro_recipe *recipe) {
    return one->recipe.task == recipe->task && one->recipe.dtype == recipe->dtype &&
           one->recipe.items == recipe->items && one->recipe.item_size == recipe->item_size &&
           memcmp(one->recipe.terms, recipe->terms, sizeof recipe->terms) == 0;
}

const ro_tensor *ro_derived(const ro_tensor *source, const ro_recipe *recipe, int32_t threads) {
    if (!ro_is_settled(source))
        return NULL;

    ro_tensor *owner = source->base ? source->base : (ro_tensor *)source;
    void *first = atomic_load(&owner->forms);
    int32_t count = 0;

    for (const form *one = first; one; one = one->next, count++) {
        if (is_made_by(one, recipe))
            return one->result;
    }
    if (count == MOST_FORMS ||
        !has_room(recipe->items * recipe->item_size * ro_sizeof(recipe->dtype)))
        return NULL;

    ro_tensor *result = ro_derive(source, recipe, threads);
    form *fresh = result ? ro_alloc(sizeof *fresh) : NULL;
    if (!fresh || !ro_keep(result)) {
        ro_free(fresh);
        ro_unref(result);
        return NULL;
    }

    *fresh = (form){first, *recipe, result};
    if (atomic_compare_exchange_strong(&owner->forms, &first, fresh))
        return result;

    /* Another thread has added one meanwhile, which is likely the same. */
    ro_let_go(result);
    ro_free(fresh);
    return NULL;
}
