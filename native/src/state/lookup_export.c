/*
 * A table's keys and values as TensorFlow exports them. For a dense table those are its buckets,
 * which TensorFlow takes over as they are. So each key must go where TensorFlow would look for it.
 */
#include "core/memory.h"
#include "core/text.h"
#include "kernels/fingerprint.h"
#include "state/lookup.h"

/* ---- Exporting ------------------------------------------------------------------------------ */

static ro_status export_rows(const ro_tensor *array, int64_t count, const ro_dims *row,
                             ro_tensor **exported, ro_dtype dtype) {
    ro_dims shape = {.rank = 1, .dims = {count}};

    RO_TRY(ro_dims_extend(&shape, ro_shape_of(row)));
    if (!(*exported = ro_tensor_alloc(dtype, ro_shape_of(&shape))))
        return ro_failure();
    if (count > 0)
        ro_copy_elements(*exported, 0, array, 0, (*exported)->size);
    return RO_OK;
}

static uint64_t tensorflows_hash(const ro_lookup *table, int64_t row) {
    const ro_tensor *keys = table->keys;
    uint64_t hash = 0;

    for (int64_t i = row * table->key_width; i < (row + 1) * table->key_width; i++) {
        uint64_t one = keys->dtype == RO_STRING ? ro_murmur_hash(ro_text_at(keys, i))
                                                : (uint64_t)ro_int_at(keys, i);
        if (table->key_width == 1)
            return one;
        hash ^= one + UINT64_C(0x9e3779b97f4a7800) + (hash << 10) + (hash >> 4);
    }
    return hash;
}

static int64_t count_buckets(const ro_lookup *table) {
    int64_t buckets = table->settings.least_buckets;

    while (buckets < INT64_C(1) << 61 &&
           (double)table->count > (double)buckets * table->settings.most_load)
        buckets *= 2;
    return buckets;
}

typedef struct bucket {
    int64_t
        probes; /* How far the keys that start here have got, so that none goes that way again. */
    bool is_taken;
} bucket;

/* Each probe goes one bucket further than the last did. */
static uint64_t take_bucket(bucket *buckets, uint64_t mask, uint64_t hash) {
    for (bucket *first = &buckets[hash & mask];;) {
        uint64_t probe = first->probes++, place = (hash + probe * (probe + 1) / 2) & mask;

        if (!buckets[place].is_taken) {
            buckets[place].is_taken = true;
            return place;
        }
    }
}

static ro_status export_buckets(const ro_lookup *table, ro_tensor **exported) {
    const ro_lookup_settings *settings = &table->settings;
    const int64_t count = count_buckets(table), key_width = table->key_width;
    const int64_t value_width = table->value_width;

    ro_tensor *keys = exported[0] =
        ro_tensor_alloc(settings->key_dtype, RO_MATRIX(count, key_width));
    ro_tensor *values = exported[1] =
        ro_tensor_alloc(settings->value_dtype, RO_MATRIX(count, value_width));
    bucket *buckets = keys && values ? ro_calloc(count, sizeof *buckets) : NULL;
    if (!buckets)
        return ro_failure();

    memset(values->data, 0, ro_tensor_bytes(values));
    for (int64_t i = 0; i < count; i++)
        ro_copy_elements(keys, i * key_width, settings->reserved[0], 0, key_width);

    for (int64_t row = 0; row < table->count; row++) {
        int64_t place = (int64_t)take_bucket(buckets, count - 1, tensorflows_hash(table, row));

        ro_copy_elements(keys, place * key_width, table->keys, row * key_width, key_width);
        ro_copy_elements(values, place * value_width, table->values, row * value_width,
                         value_width);
    }
    ro_free(buckets);
    return RO_OK;
}

ro_status ro_lookup_export(const ro_tensor *value, ro_tensor **exported) {
    const ro_lookup *table = ro_tensor_unwrap(value);
    const ro_lookup_settings *settings = &table->settings;

    if (settings->style == RO_LOOKUP_DENSE)
        return export_buckets(table, exported);

    RO_TRY(export_rows(table->keys, table->count, &settings->key_shape, &exported[0],
                       settings->key_dtype));
    return export_rows(table->values, table->count, &settings->value_shape, &exported[1],
                       settings->value_dtype);
}

/* ---- Importing ------------------------------------------------------------------------------ */

/* Buckets are matrices, even where a key or a value is a scalar. */
static ro_status check_import(const ro_lookup *table, const ro_tensor *keys,
                              const ro_tensor *values) {
    const ro_lookup_settings *settings = &table->settings;
    int64_t count = keys->shape.rank > 0 ? keys->shape.dims[0] : 0;

    if (settings->style == RO_LOOKUP_DENSE && keys->dtype == settings->key_dtype &&
        values->dtype == settings->value_dtype &&
        ro_shape_equal(keys->shape, RO_MATRIX(count, table->key_width)) &&
        ro_shape_equal(values->shape, RO_MATRIX(count, table->value_width)))
        return RO_OK;
    return ro_lookup_check_pairs(table, keys, values);
}

static ro_status refuse_repeat(const ro_tensor *keys, int64_t i) {
    if (keys->dtype == RO_STRING)
        return ro_fail(RO_FAILED_PRECONDITION, "the key '%.*s' comes twice, with different values",
                       RO_BYTES_ARGS(ro_text_at(keys, i)));
    return ro_fail(RO_FAILED_PRECONDITION, "the key %" PRId64 " comes twice, with different values",
                   ro_int_at(keys, i));
}

static ro_status fill(ro_lookup *table, const ro_tensor *keys, const ro_tensor *values) {
    const int64_t count = keys->size / table->key_width, width = table->value_width;
    int64_t used = 0;

    RO_TRY(check_import(table, keys, values));
    for (int64_t i = 0; i < count; i++)
        used += ro_lookup_reserved(table, keys, i) < 0;
    RO_TRY(ro_lookup_reserve(table, used));

    for (int64_t i = 0; i < count; i++) {
        if (ro_lookup_reserved(table, keys, i) >= 0)
            continue;

        int64_t known = table->count, row = ro_lookup_place(table, keys, i);
        if (row < known && table->settings.style == RO_LOOKUP_STATIC &&
            !ro_rows_equal(table->values, row, values, i, width))
            return refuse_repeat(keys, i);
        ro_copy_elements(table->values, row * width, values, i * width, width);
    }

    table->is_filled = true;
    return RO_OK;
}

ro_tensor *ro_lookup_import(const ro_tensor *like, ro_tensor *const *imported) {
    const ro_lookup *old = ro_tensor_unwrap(like);
    ro_tensor *value = ro_lookup_new(&old->settings);
    if (!value)
        return NULL;

    return ro_unless_failed(value, fill(ro_tensor_unwrap(value), imported[0], imported[1]));
}
