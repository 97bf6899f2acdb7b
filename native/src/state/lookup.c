#include "state/lookup.h"

#include "core/memory.h"
#include "core/pool.h"
#include "core/table.h"
#include "core/text.h"
#include "kernels/rows.h"

/* How many keys are hashed, and their slots fetched, before the first is looked for. */
enum { BATCH = 32 };

_Static_assert((int)RO_NOT_INDEXED == (int)RO_NO_ROW, "a gather skips the keys that are missing");

static void destroy_lookup(void *object) {
    ro_lookup *table = object;

    if (table->index)
        ro_buffer_free(table->index, ro_index_bytes(table->capacity));
    ro_unref(table->keys);
    ro_unref(table->values);
    ro_unref(table->settings.reserved[0]);
    ro_unref(table->settings.reserved[1]);
    ro_free(table);
}

static const ro_class lookup_class = {.name = "the rows of a table", .destroy = destroy_lookup};

/* ---- Room ----------------------------------------------------------------------------------- */

/* Gives `table` new arrays for at least `rows`, which hold what those of `source` do. */
static ro_status copy_rows(ro_lookup *table, const ro_lookup *source, int64_t rows) {
    ro_index *block = ro_buffer_alloc(ro_index_bytes(rows));
    if (!block)
        return ro_failure();

    ro_lookup old = *table;
    ro_index *index = ro_index_init(block, rows, source->index);
    int64_t capacity = ro_index_capacity(index);
    ro_tensor *keys = ro_tensor_alloc(old.settings.key_dtype, RO_MATRIX(capacity, old.key_width));
    ro_tensor *values =
        ro_tensor_alloc(old.settings.value_dtype, RO_MATRIX(capacity, old.value_width));

    if (!keys || !values) {
        ro_buffer_free(index, ro_index_bytes(rows));
        ro_unref(keys);
        ro_unref(values);
        return ro_failure();
    }
    if (source->count > 0) {
        ro_copy_elements(keys, 0, source->keys, 0, source->count * old.key_width);
        ro_copy_elements(values, 0, source->values, 0, source->count * old.value_width);
    }

    table->count = source->count;
    table->capacity = capacity;
    table->keys = keys;
    table->values = values;
    table->index = index;

    if (old.index)
        ro_buffer_free(old.index, ro_index_bytes(old.capacity));
    ro_unref(old.keys);
    ro_unref(old.values);
    return RO_OK;
}

ro_status ro_lookup_reserve(ro_lookup *table, int64_t extra) {
    int64_t needed = table->count + extra;
    return needed <= table->capacity ? RO_OK : copy_rows(table, table, needed);
}

ro_tensor *ro_lookup_new(const ro_lookup_settings *settings) {
    ro_lookup *table = ro_object_new(&lookup_class, sizeof *table);
    if (!table)
        return NULL;

    table->settings = *settings;
    table->key_width = ro_shape_size(ro_shape_of(&settings->key_shape));
    table->value_width = ro_shape_size(ro_shape_of(&settings->value_shape));
    ro_ref(settings->reserved[0]);
    ro_ref(settings->reserved[1]);
    return ro_tensor_wrap(RO_VARIANT, table);
}

static ro_tensor *copy_lookup(const ro_tensor *value, int32_t threads) {
    const ro_lookup *source = ro_tensor_unwrap(value);
    ro_tensor *copy = ro_lookup_new(&source->settings);

    (void)threads;
    if (copy && source->count > 0 && copy_rows(ro_tensor_unwrap(copy), source, source->capacity)) {
        ro_unref(copy);
        return NULL;
    }
    return copy;
}

const ro_resource_kind ro_lookup_kind = {
    .type = RO_RESOURCE_CLASS("a table"),
    .when_cleared = "has been destroyed",
    .copy = copy_lookup,
    .suffixes = {"-keys", "-values"},
    .num_saved = 2,
    .save = ro_lookup_export,
    .restore = ro_lookup_import,
};

/* ---- Keys ----------------------------------------------------------------------------------- */

bool ro_rows_equal(const ro_tensor *a, int64_t i, const ro_tensor *b, int64_t k, int64_t width) {
    if (a->dtype != RO_STRING) {
        int64_t bytes = width * ro_sizeof(a->dtype);
        return memcmp((char *)a->data + i * bytes, (char *)b->data + k * bytes, bytes) == 0;
    }

    for (int64_t column = 0; column < width; column++) {
        if (ro_bytes_compare(ro_text_at(a, i * width + column), ro_text_at(b, k * width + column)))
            return false;
    }
    return true;
}

RO_INLINE uint64_t hash_element(const ro_tensor *keys, int64_t place) {
    if (keys->dtype == RO_INT64)
        return ((const uint64_t *)keys->data)[place];
    if (keys->dtype == RO_INT32)
        return ((const uint32_t *)keys->data)[place];

    ro_bytes text = ro_text_at(keys, place);
    return ro_hash(text.data, text.size);
}

RO_INLINE uint64_t hash_key(const ro_lookup *table, const ro_tensor *keys, int64_t i) {
    uint64_t hash = 0;

    for (int64_t column = 0; column < table->key_width; column++)
        hash = ro_hash_integer(hash ^ hash_element(keys, i * table->key_width + column));
    return hash;
}

RO_INLINE int64_t row_of(const ro_lookup *table, const ro_tensor *keys, int64_t i, uint64_t hash) {
    bool hash_tells = table->key_width == 1 && keys->dtype != RO_STRING;
    uint64_t cursor = ro_index_start(table->index, hash);
    int64_t row;

    do
        row = ro_index_next(table->index, hash, &cursor);
    while (row >= 0 && !hash_tells && !ro_rows_equal(table->keys, row, keys, i, table->key_width));
    return row;
}

int32_t ro_lookup_reserved(const ro_lookup *table, const ro_tensor *keys, int64_t i) {
    for (int32_t which = 0; which < 2 && table->settings.reserved[which]; which++) {
        if (ro_rows_equal(keys, i, table->settings.reserved[which], 0, table->key_width))
            return which;
    }
    return -1;
}

ro_status ro_lookup_check_keys(const ro_lookup *table, const ro_tensor *keys) {
    for (int64_t i = 0; table->settings.reserved[0] && i < keys->size / table->key_width; i++) {
        int32_t which = ro_lookup_reserved(table, keys, i);
        if (which >= 0)
            return ro_invalid("key %" PRId64 " is the table's %s, which cannot be used as a key", i,
                              which ? "deleted_key" : "empty_key");
    }
    return RO_OK;
}

ro_status ro_lookup_values_shape(const ro_lookup *table, const ro_tensor *keys, ro_dims *shape) {
    ro_shape one = ro_shape_of(&table->settings.key_shape), all = keys->shape;

    if (keys->dtype != table->settings.key_dtype)
        return ro_invalid("the table's keys are %s, not %s",
                          ro_dtype_name(table->settings.key_dtype), ro_dtype_name(keys->dtype));

    bool ends_in_key = all.rank >= one.rank;
    for (int32_t i = 0; ends_in_key && i < one.rank; i++)
        ends_in_key = all.dims[all.rank - one.rank + i] == one.dims[i];
    if (!ends_in_key)
        return ro_invalid("the shape of keys must end in that of one key, %s, but it is %s",
                          ro_shape_text(one), ro_shape_text(all));

    ro_dims_set(shape, ro_subshape(all, 0, all.rank - one.rank));
    return ro_dims_extend(shape, ro_shape_of(&table->settings.value_shape));
}

ro_status ro_lookup_check_pairs(const ro_lookup *table, const ro_tensor *keys,
                                const ro_tensor *values) {
    ro_dims shape;
    RO_TRY(ro_lookup_values_shape(table, keys, &shape));

    if (values->dtype != table->settings.value_dtype)
        return ro_invalid("the table's values are %s, not %s",
                          ro_dtype_name(table->settings.value_dtype), ro_dtype_name(values->dtype));
    if (!ro_shape_equal(values->shape, ro_shape_of(&shape)))
        return ro_invalid(
            "values must have the shape %s, for keys of shape %s, but its shape is %s",
            ro_shape_text(ro_shape_of(&shape)), ro_shape_text(keys->shape),
            ro_shape_text(values->shape));
    return RO_OK;
}

/* ---- Finding -------------------------------------------------------------------------------- */

typedef struct search {
    const ro_lookup *table;
    const ro_tensor *keys;
    int64_t *rows;
} search;

static void search_range(void *argument, int64_t begin, int64_t end) {
    const search *job = argument;
    uint64_t hashes[BATCH];

    for (; begin < end; begin += BATCH) {
        int64_t count = ro_min(end - begin, BATCH);

        for (int64_t i = 0; i < count; i++) {
            hashes[i] = hash_key(job->table, job->keys, begin + i);
            ro_index_prefetch(job->table->index, hashes[i]);
        }
        for (int64_t i = 0; i < count; i++)
            job->rows[begin + i] = row_of(job->table, job->keys, begin + i, hashes[i]);
    }
}

/* The row of each of `count` keys, in a buffer for ro_buffer_free. */
static int64_t *find_rows(const ro_lookup *table, const ro_tensor *keys, int64_t count,
                          int32_t threads) {
    int64_t *rows = ro_buffer_alloc(count * sizeof *rows);

    if (rows && table->count > 0)
        ro_parallel_for(threads, count, ro_grain(RO_INDEX_BYTES_A_KEY), search_range,
                        &(search){table, keys, rows});
    for (int64_t i = 0; rows && table->count == 0 && i < count; i++)
        rows[i] = RO_NOT_INDEXED;
    return rows;
}

ro_status ro_lookup_find(const ro_lookup *table, const ro_tensor *keys, const ro_tensor *defaults,
                         ro_tensor *values, int32_t threads) {
    const int64_t count = keys->size / table->key_width, width = table->value_width;
    if (values->size == 0)
        return RO_OK;

    int64_t *rows = find_rows(table, keys, count, threads);
    if (!rows)
        return ro_failure();

    if (table->count > 0)
        ro_gather_rows(values, table->values->data,
                       (ro_gather_layout){1, 1, table->count, width * ro_sizeof(values->dtype)},
                       &(ro_picks){count, rows, .wide = true}, threads);
    for (int64_t i = 0; i < count; i++) {
        if (rows[i] == RO_NOT_INDEXED)
            ro_copy_elements(values, i * width, defaults, defaults->size > width ? i * width : 0,
                             width);
    }
    ro_buffer_free(rows, count * sizeof *rows);
    return RO_OK;
}

/* ---- Changing ------------------------------------------------------------------------------- */

int64_t ro_lookup_place(ro_lookup *table, const ro_tensor *keys, int64_t i) {
    const int64_t width = table->key_width;
    uint64_t hash = hash_key(table, keys, i);
    int64_t row = row_of(table, keys, i, hash);

    if (row == RO_NOT_INDEXED) {
        row = table->count++;
        ro_index_add(table->index, hash, row);
        ro_copy_elements(table->keys, row * width, keys, i * width, width);
    }
    return row;
}

ro_status ro_lookup_insert(ro_lookup *table, const ro_tensor *keys, const ro_tensor *values) {
    const int64_t count = keys->size / table->key_width, width = table->value_width;
    int64_t missing = 0;
    if (count == 0)
        return RO_OK;

    int64_t *rows = find_rows(table, keys, count, 1);
    if (!rows)
        return ro_failure();

    for (int64_t i = 0; i < count; i++)
        missing += rows[i] == RO_NOT_INDEXED;

    ro_status status = ro_lookup_reserve(table, missing);
    for (int64_t i = 0; status == RO_OK && i < count; i++) {
        int64_t row = rows[i] == RO_NOT_INDEXED ? ro_lookup_place(table, keys, i) : rows[i];
        ro_copy_elements(table->values, row * width, values, i * width, width);
    }
    ro_buffer_free(rows, count * sizeof *rows);
    return status;
}

/* Moves the last row of an array into a gap, and drops its strings. */
static void fill_gap(ro_tensor *array, int64_t width, int64_t gap, int64_t last) {
    if (gap != last)
        ro_copy_elements(array, gap * width, array, last * width, width);
    for (int64_t i = 0; array->dtype == RO_STRING && i < width; i++)
        ro_replace_object((void **)array->data + last * width + i, NULL);
}

void ro_lookup_remove(ro_lookup *table, const ro_tensor *keys) {
    for (int64_t i = 0; i < keys->size / table->key_width && table->count > 0; i++) {
        uint64_t hash = hash_key(table, keys, i);
        int64_t row = row_of(table, keys, i, hash);
        if (row == RO_NOT_INDEXED)
            continue;

        int64_t last = --table->count;
        ro_index_remove(table->index, hash, row);
        if (row != last)
            ro_index_renumber(table->index, hash_key(table, table->keys, last), last, row);
        fill_gap(table->keys, table->key_width, row, last);
        fill_gap(table->values, table->value_width, row, last);
    }
}
