/*
 * A keyed variable's block. Any changes leave it sound, and a damaged one that still passes the
 * check is safe to use.
 */
#include "core/text.h"
#include "draw.h"
#include "mutate.h"
#include "state/keyed.h"

static ro_tensor *draw_keys(ro_dtype dtype) {
    ro_tensor *keys = keep(ro_tensor_alloc(dtype, RO_VECTOR(draw(12))));

    for (int64_t i = 0; keys && i < keys->size; i++) {
        if (dtype == RO_STRING)
            ro_set_text(keys, i, ro_bytes_of(&"the quick brown fox jumps over it"[draw(34)]));
        else
            ((int64_t *)keys->data)[i] = (int64_t)draw(40) << 57;
    }
    return keys;
}

static ro_status change(ro_access *access, ro_tensor *keys, ro_tensor *one) {
    const ro_slot slot = {.id = draw(3)};

    if (one_in(6))
        return ro_keyed_remove(access, keys);
    if (one_in(8))
        return ro_keyed_expire(access, draw(6), &(int64_t){0});
    return ro_keyed_update(
        access,
        &(ro_keyed_change){keys, RO_UPDATE_ADD, (ro_tensor *[]){one, one}, &slot, one_in(4)}, 1);
}

/* One change, which may be undone, and then a trip through the saved tensors. */
static void use(ro_tensor *handle, bool is_trusted) {
    ro_transaction *undone = one_in(4) ? ro_transaction_begin(&handle, 1, -1, 0) : NULL;
    ro_tensor *saved[RO_MOST_SAVED] = {NULL};
    ro_access access;

    if (ro_begin(&access, &handle, 1, &ro_keyed_kind, RO_WRITES | RO_EDITS_SPANS, NULL) == RO_OK) {
        const ro_keyed_settings *settings = ro_keyed_settings_of(ro_read(&access, 0));
        ro_tensor *keys = draw_keys(settings->key_dtype);
        ro_tensor *one = keep(ro_tensor_from_int(settings->dtype, 1));
        ro_end(&access, keys && one ? change(&access, keys, one) : RO_OK);
    }
    ro_release(undone);

    if (ro_begin(&access, &handle, 1, &ro_keyed_kind, RO_READS, NULL))
        return;

    const ro_tensor *value = ro_read(&access, 0);
    EXPECT(!is_trusted || ro_keyed_kind.check(value) == RO_OK);
    if (one_in(4) && ro_keyed_kind.save(value, saved) == RO_OK) {
        const ro_tensor *restored = keep(ro_keyed_kind.restore(value, saved));
        EXPECT(!restored || !is_trusted || ro_keyed_size(restored) == ro_keyed_size(value));
    }
    for (int32_t i = 0; i < RO_MOST_SAVED; i++)
        ro_unref(saved[i]);
    ro_end(&access, RO_OK);
}

static ro_tensor *handle_of(ro_tensor *value) {
    return keep(value ? ro_resource_handle(NULL, &ro_keyed_kind, RO_FLOAT32, "", "", value) : NULL);
}

static ro_tensor *damaged_copy(ro_tensor *handle) {
    ro_access access;
    if (ro_begin(&access, &handle, 1, &ro_keyed_kind, RO_READS, NULL))
        return NULL;

    ro_tensor *copy = keep(ro_tensor_clone(ro_read(&access, 0), 1));
    ro_end(&access, RO_OK);

    for (int32_t i = draw(3); copy && i >= 0; i--)
        ((uint8_t *)copy->data)[draw(one_in(2) ? 200 : 65536) % copy->size] += 1 + draw(255);
    return copy && ro_keyed_kind.check(copy) == RO_OK ? copy : NULL;
}

void write_sample(ro_writer *sample) {
    write_choices(sample, 256);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_bytes(mutant, input);
}

void fuzz_one(ro_bytes input) {
    const ro_keyed_settings settings = {
        .dtype = RO_FLOAT32,
        .key_dtype = one_in(2) ? RO_STRING : RO_INT64,
        .max_rows = draw(2) * draw(30),
        .min_count = 1,
        .distribution = draw(4) + RO_NOT_RANDOM,
        .row = {1, {draw(3)}},
    };
    ro_tensor *handle =
        handle_of(keep(ro_keyed_new(&settings, keep(ro_tensor_from_int(RO_FLOAT32, 0)))));

    (void)input;
    for (int32_t i = draw(16); i > 0; i--) {
        if (one_in(16))
            fail_allocation(1 + draw(8));
        use(handle, true);
    }

    handle = handle_of(damaged_copy(handle));
    for (int32_t i = 0; handle && i < 6; i++)
        use(handle, false);
}
