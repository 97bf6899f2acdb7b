/*
 * Lookup tables. Keys and values lie in rows with no gaps, and an index finds the row of a key. A
 * function here that fails has changed nothing. Callers check dtypes and shapes.
 */
#ifndef RO_STATE_LOOKUP_H
#define RO_STATE_LOOKUP_H

#include "state/index.h"
#include "state/resource.h"

extern const ro_resource_kind ro_lookup_kind;

typedef struct ro_lookup_settings {
    enum {
        RO_LOOKUP_STATIC, /* It is filled once. */
        RO_LOOKUP_MUTABLE,
        RO_LOOKUP_DENSE /* Mutable too, and it is exported as TensorFlow's buckets. */
    } style;
    ro_dtype key_dtype, value_dtype;
    ro_dims key_shape, value_shape; /* Each is a scalar's or a vector's. */

    /* For a dense table: the keys that mark buckets, the second of which may be NULL. */
    const ro_tensor *reserved[2];
    int64_t least_buckets;
    double most_load;
} ro_lookup_settings;

typedef struct ro_lookup {
    ro_object object;
    ro_lookup_settings settings;
    int64_t key_width, value_width; /* In elements. */
    bool is_filled;                 /* It was made by ro_lookup_import. */

    int64_t count, capacity;
    ro_tensor *keys, *values; /* With room for `capacity` rows. */
    ro_index *index;
} ro_lookup;

/* The value of a new, empty table. */
ro_tensor *ro_lookup_new(const ro_lookup_settings *settings);

/* Fails if any of the keys marks a dense table's buckets. */
ro_status ro_lookup_check_keys(const ro_lookup *table, const ro_tensor *keys);

/* `defaults` has one value, or one for each key. */
ro_status ro_lookup_find(const ro_lookup *table, const ro_tensor *keys, const ro_tensor *defaults,
                         ro_tensor *values, int32_t threads);

/* Among repeated keys, the last wins. */
ro_status ro_lookup_insert(ro_lookup *table, const ro_tensor *keys, const ro_tensor *values);

void ro_lookup_remove(ro_lookup *table, const ro_tensor *keys);

/* Checks the dtype and the shape of some keys, and gives the shape of their values. */
ro_status ro_lookup_values_shape(const ro_lookup *table, const ro_tensor *keys, ro_dims *shape);

/* Checks the dtypes and the shapes of keys and of their values. */
ro_status ro_lookup_check_pairs(const ro_lookup *table, const ro_tensor *keys,
                                const ro_tensor *values);

/* ---- As checkpoints hold them. These are the `save` and the `restore` of the kind. ----------- */

ro_status ro_lookup_export(const ro_tensor *table, ro_tensor **keys_and_values);

/* It checks what it is given. */
ro_tensor *ro_lookup_import(const ro_tensor *like, ro_tensor *const *keys_and_values);

/* Whether row `i` of `a` and row `k` of `b`, each of `width` elements, are the same. */
bool ro_rows_equal(const ro_tensor *a, int64_t i, const ro_tensor *b, int64_t k, int64_t width);

/* Makes room for `extra` more rows. */
ro_status ro_lookup_reserve(ro_lookup *table, int64_t extra);

/* The row of key `i`, which is added if need be. There must be room. */
int64_t ro_lookup_place(ro_lookup *table, const ro_tensor *keys, int64_t i);

/* Which of the reserved keys key `i` is, or -1. */
int32_t ro_lookup_reserved(const ro_lookup *table, const ro_tensor *keys, int64_t i);

#endif
