/* Ops on lookup tables. */
#include "ops/families/tables/vocabulary.h"
#include "ops/files.h"
#include "ops/gradient.h"
#include "ops/handles.h"
#include "state/access.h"
#include "state/lookup.h"

/* ---- Making --------------------------------------------------------------------------------- */

static ro_status describe_buckets(const ro_run *run, ro_lookup_settings *settings) {
    const ro_tensor *empty = run->in[0], *deleted = run->num_inputs > 1 ? run->in[1] : NULL;
    int64_t buckets = settings->least_buckets = ro_attr_int(run, "initial_num_buckets");

    settings->most_load = (float)ro_attr_float(run, "max_load_factor");
    if (!(settings->most_load > 0 && settings->most_load < 1))
        return ro_invalid("max_load_factor must be between 0 and 1, but it is %g",
                          settings->most_load);
    if (buckets < 4 || buckets & (buckets - 1))
        return ro_invalid(
            "initial_num_buckets must be a power of 2, and at least 4, but it is %" PRId64,
            buckets);

    RO_TRY(ro_expect_ranks(run, 0, 0, 1));
    if (empty->size == 0)
        return ro_invalid("empty_key must have at least one element");
    if (deleted)
        RO_TRY(ro_expect_shape(run, 1, empty->shape));
    if (deleted && ro_rows_equal(empty, 0, deleted, 0, empty->size))
        return ro_invalid("empty_key and deleted_key must differ");

    ro_dims_set(&settings->key_shape, empty->shape);
    settings->reserved[0] = empty;
    settings->reserved[1] = deleted;
    return RO_OK;
}

static bool is_alike(const ro_tensor *value, const ro_tensor *initial) {
    const ro_lookup *one = ro_tensor_unwrap(value), *other = ro_tensor_unwrap(initial);
    const ro_lookup_settings *a = &one->settings, *b = &other->settings;

    return a->style == b->style && a->key_dtype == b->key_dtype &&
           a->value_dtype == b->value_dtype &&
           ro_shape_equal(ro_shape_of(&a->key_shape), ro_shape_of(&b->key_shape)) &&
           ro_shape_equal(ro_shape_of(&a->value_shape), ro_shape_of(&b->value_shape));
}

static ro_status create(ro_run *run) {
    ro_shape value =
        ro_has_attr(run, "value_shape") ? ro_attr_shape(run, "value_shape") : RO_SCALAR;
    ro_lookup_settings settings = {
        .style = run->op->spec.variant,
        .key_dtype = ro_attr_dtype(run, "key_dtype"),
        .value_dtype = ro_attr_dtype(run, "value_dtype"),
    };

    if (!ro_dtype_in(settings.key_dtype, 1 << RO_INT32 | 1 << RO_INT64 | 1 << RO_STRING))
        return ro_fail(RO_NOT_FOUND, "key_dtype must be int32, int64 or string, but it is %s",
                       ro_dtype_name(settings.key_dtype));
    if (!ro_shape_known(value) || value.rank > 1)
        return ro_invalid("a value must be a scalar or a vector of a known length, but "
                          "value_shape is %s",
                          ro_shape_text(value));

    ro_dims_set(&settings.value_shape, value);
    if (settings.style == RO_LOOKUP_DENSE)
        RO_TRY(describe_buckets(run, &settings));
    return ro_output_handle(run, &ro_lookup_kind, RO_VARIANT, ro_lookup_new(&settings), is_alike);
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status begin(ro_access *access, const ro_run *run, ro_tensor *handle, int32_t mode) {
    return ro_begin(access, &handle, 1, &ro_lookup_kind, mode, &(ro_wait){.context = run->context});
}

static const ro_lookup *table_in(const ro_access *access) {
    return ro_tensor_unwrap(ro_read(access, 0));
}

/* A count of the table as it is now, for work that need not keep others waiting. */
static ro_status take_snapshot(const ro_run *run, ro_tensor *handle, ro_tensor **value) {
    ro_access access;
    RO_TRY(begin(&access, run, handle, RO_READS));

    *value = ro_ref(ro_read(&access, 0));
    return ro_end(&access, RO_OK);
}

static ro_status expect_filled(const ro_lookup *table, ro_status code) {
    if (table->settings.style == RO_LOOKUP_STATIC && !table->is_filled)
        return ro_fail(code, "the table is not initialized: run its initializer, or "
                             "tables_initializer, first");
    return RO_OK;
}

static ro_status find_in(ro_run *run, const ro_lookup *table) {
    const ro_tensor *keys = run->in[1], *defaults = run->in[2];
    ro_shape one = ro_shape_of(&table->settings.value_shape);
    ro_dims all;

    RO_TRY(ro_lookup_values_shape(table, keys, &all));
    if (defaults->dtype != table->settings.value_dtype)
        return ro_invalid("the table's values are %s, not %s",
                          ro_dtype_name(table->settings.value_dtype),
                          ro_dtype_name(defaults->dtype));
    if (!ro_shape_equal(defaults->shape, one) &&
        !ro_shape_equal(defaults->shape, ro_shape_of(&all)))
        return ro_invalid("default_value must have the shape %s or %s, but its shape is %s",
                          ro_shape_text(one), ro_shape_text(ro_shape_of(&all)),
                          ro_shape_text(defaults->shape));

    RO_TRY(expect_filled(table, RO_FAILED_PRECONDITION));
    RO_TRY(ro_lookup_check_keys(table, keys));
    RO_TRY(ro_output(run, 0, ro_shape_of(&all)));
    return ro_lookup_find(table, keys, defaults, run->out[0], run->threads);
}

/* A static table never changes, so threads may search it at the same time. */
static ro_status find(ro_run *run, ro_tensor *handle) {
    ro_access access;
    RO_TRY(begin(&access, run, handle, RO_READS));

    const ro_lookup *table = table_in(&access);
    if (table->settings.style != RO_LOOKUP_STATIC)
        return ro_end(&access, find_in(run, table));

    ro_ref(table);
    ro_end(&access, RO_OK);

    ro_status status = find_in(run, table);
    ro_unref(table);
    return status;
}

static ro_status size(ro_run *run, ro_tensor *handle) {
    ro_access access;
    RO_TRY(ro_scalar_rule(run));
    RO_TRY(begin(&access, run, handle, RO_READS));

    *(int64_t *)run->out[0]->data = table_in(&access)->count;
    return ro_end(&access, RO_OK);
}

static ro_status export_from(ro_run *run, const ro_tensor *value) {
    const ro_lookup *table = ro_tensor_unwrap(value);

    if (ro_output_dtype(run, 0) != table->settings.key_dtype ||
        ro_output_dtype(run, 1) != table->settings.value_dtype)
        return ro_invalid("Tkeys and Tvalues must be the table's %s and %s",
                          ro_dtype_name(table->settings.key_dtype),
                          ro_dtype_name(table->settings.value_dtype));

    RO_TRY(expect_filled(table, RO_ABORTED));
    return ro_lookup_export(value, run->out);
}

static ro_status export_table(ro_run *run, ro_tensor *handle) {
    ro_access access;
    RO_TRY(begin(&access, run, handle, RO_READS));

    return ro_end(&access, export_from(run, ro_read(&access, 0)));
}

/* ---- Changing ------------------------------------------------------------------------------- */

/* Inserts, or with no values removes. */
static ro_status change_rows(ro_access *access, const ro_tensor *keys, const ro_tensor *values) {
    const ro_lookup *table = table_in(access);

    RO_TRY(values ? ro_lookup_check_pairs(table, keys, values)
                  : ro_lookup_values_shape(table, keys, &(ro_dims){0}));
    if (table->settings.style == RO_LOOKUP_STATIC)
        return ro_fail(RO_UNIMPLEMENTED, "a static table cannot be changed");
    RO_TRY(ro_lookup_check_keys(table, keys));

    ro_tensor *edited = ro_edit(access, 0, NULL, 1);
    if (!edited)
        return ro_failure();
    if (values)
        return ro_lookup_insert(ro_tensor_unwrap(edited), keys, values);

    ro_lookup_remove(ro_tensor_unwrap(edited), keys);
    return RO_OK;
}

static ro_status change(ro_run *run, ro_tensor *handle) {
    ro_access access;
    RO_TRY(begin(&access, run, handle, RO_WRITES));

    return ro_end(&access,
                  change_rows(&access, run->in[1], run->num_inputs > 2 ? run->in[2] : NULL));
}

/* ---- Filling -------------------------------------------------------------------------------- */

enum { IMPORTS, FROM_TENSORS, FROM_FILE };

static bool is_settled(const ro_lookup *table) {
    return table->settings.style == RO_LOOKUP_STATIC && table->is_filled;
}

static ro_status import_file(const ro_run *run, const ro_tensor *like, ro_tensor *contents,
                             ro_tensor **filled) {
    const ro_lookup *table = ro_tensor_unwrap(like);
    const ro_string *delimiter = ro_attr_named(run, "delimiter").string;
    ro_tensor *vectors[2] = {NULL};
    ro_vocabulary_format format = {
        .dtypes = {table->settings.key_dtype, table->settings.value_dtype},
        .columns = {ro_attr_int(run, "key_index"), ro_attr_int(run, "value_index")},
        .size = ro_attr_int(run, "vocab_size"),
        .offset = ro_attr_int(run, "offset"),
        .delimiter = delimiter->text[0],
    };

    RO_TRY(ro_expect_rank(run, 1, 0));
    if (delimiter->bytes != 1)
        return ro_invalid("delimiter must be one byte, but it is '%s'", delimiter->text);

    ro_bytes name = ro_text_at(run->in[1], 0);
    RO_TRY(ro_read_file(contents, name));
    if (ro_parse_vocabulary(ro_text_at(contents, 0), &format, vectors) == RO_OK)
        *filled = ro_lookup_import(like, vectors);

    ro_unref(vectors[0]);
    ro_unref(vectors[1]);
    return *filled ? RO_OK : ro_error_prepend("cannot read '%.*s': ", RO_BYTES_ARGS(name));
}

/* Leaves `*filled` NULL if there is nothing to do. As in TensorFlow, the first filling stands. */
static ro_status build(const ro_run *run, const ro_tensor *like, ro_tensor **filled) {
    const ro_lookup *table = ro_tensor_unwrap(like);
    const int32_t source = run->op->spec.variant;
    const bool is_static = table->settings.style == RO_LOOKUP_STATIC;

    if (source != IMPORTS && !is_static)
        return ro_invalid("only a static table is initialized: import into any other");
    if (source != FROM_TENSORS && is_settled(table))
        return RO_OK;

    if (source == FROM_FILE) {
        ro_tensor *contents = ro_tensor_alloc(RO_STRING, RO_SCALAR);
        ro_status status = contents ? import_file(run, like, contents, filled) : ro_failure();
        ro_unref(contents);
        return status;
    }

    if (is_static && run->in[1]->size == 0)
        return ro_invalid("a static table needs at least one key");
    if (!(*filled = ro_lookup_import(like, run->in + 1)))
        return ro_failure();

    if (is_settled(table) && table->count != ((const ro_lookup *)ro_tensor_unwrap(*filled))->count)
        return ro_fail(RO_FAILED_PRECONDITION, "the table is already initialized, with other data");
    return RO_OK;
}

static ro_status install(const ro_run *run, ro_tensor *handle, ro_tensor **filled) {
    ro_access access;
    RO_TRY(begin(&access, run, handle, RO_WRITES));

    return ro_end(&access,
                  is_settled(table_in(&access)) ? RO_OK : ro_assign_first(&access, 0, filled));
}

static ro_status fill(ro_run *run, ro_tensor *handle) {
    ro_tensor *like, *filled = NULL;
    RO_TRY(take_snapshot(run, handle, &like));

    ro_status status = build(run, like, &filled);
    ro_unref(like);
    if (status == RO_OK && filled)
        status = install(run, handle, &filled);
    ro_unref(filled);
    return status;
}

/* ---- Specs ---------------------------------------------------------------------------------- */

#define NAMES                                                                                      \
    "container: string = ''; shared_name: string = ''; use_node_name_sharing: bool = false; "
#define DTYPES "key_dtype: type; value_dtype: type"
#define VECTORS DTYPES "; value_shape: shape = {}"
#define BUCKETS VECTORS "; initial_num_buckets: int = 131072; max_load_factor: float = 0.8"
#define MARKS "empty_key: key_dtype; deleted_key: key_dtype"

#define MAKER(op_name, text, handle, style, op_inputs, op_attrs, effect)                           \
    {                                                                                              \
        .name = (op_name), .summary = (text), .inputs = (op_inputs),                               \
        .outputs = "table_handle: " handle, .attrs = (op_attrs),                                   \
        .flags = (effect) | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS, .shape = ro_handle_rule,          \
        .kernel = create, .gradient = ro_no_gradient, .variant = (style),                          \
    }

/* The old form, the present one, and the one that takes no name. */
#define MAKERS(op_name, what, style, old_inputs, op_inputs, op_attrs)                              \
    MAKER(op_name, "The old form of " op_name "V2.", "Ref(string)", style, old_inputs,             \
          NAMES op_attrs, RO_OP_FINDS_RESOURCE),                                                   \
        MAKER(op_name "V2", "Gives the handle of " what ".", "resource", style, op_inputs,         \
              NAMES op_attrs, RO_OP_FINDS_RESOURCE),                                               \
        MAKER("Anonymous" op_name, "Makes " what ".", "resource", style, op_inputs, op_attrs, 0)

#define BOTH_FORMS(op_name, text, ...) RO_BOTH_FORMS(op_name, text, "table_handle", __VA_ARGS__)
#define ON_TABLE(function, flags) RO_HANDLE_OP(ro_lookup_kind, function, flags)

const ro_op_spec ro_lookup_table_ops[] = {
    MAKERS("HashTable", "a table that is filled once", RO_LOOKUP_STATIC, "", "", DTYPES),
    MAKERS("MutableHashTable", "a table of scalars", RO_LOOKUP_MUTABLE, "", "", DTYPES),
    MAKERS("MutableHashTableOfTensors", "a table of vectors", RO_LOOKUP_MUTABLE, "", "", VECTORS),
    MAKERS("MutableDenseHashTable", "a table that is exported as buckets", RO_LOOKUP_DENSE,
           "empty_key: key_dtype", MARKS, BUCKETS),
    BOTH_FORMS("LookupTableFind", "Gives the value of each key, or the default if it has none.",
               "; keys: Tin; default_value: Tout", .outputs = "values: Tout",
               .attrs = "Tin: type; Tout: type", ON_TABLE(find, 0)),
    BOTH_FORMS("LookupTableSize", "Counts the keys of a table.", "", .outputs = "size: int64",
               .shape = ro_scalar_rule, ON_TABLE(size, 0)),
    BOTH_FORMS("LookupTableExport", "Gives all the keys and values of a table.", "",
               .outputs = "keys: Tkeys; values: Tvalues", .attrs = "Tkeys: type; Tvalues: type",
               ON_TABLE(export_table, 0)),
    BOTH_FORMS("LookupTableInsert", "Sets the values of keys. Among repeated keys, the last wins.",
               "; keys: Tin; values: Tout", .attrs = "Tin: type; Tout: type",
               ON_TABLE(change, RO_OP_WRITES)),
    {
        .name = "LookupTableRemoveV2",
        .summary = "Removes those of the keys that a table has.",
        .inputs = "table_handle: resource; keys: Tin",
        .attrs = "Tin: type",
        ON_TABLE(change, RO_OP_WRITES),
    },
    BOTH_FORMS("LookupTableImport",
               "Replaces all that a table holds, unless it is static and full.",
               "; keys: Tin; values: Tout", .attrs = "Tin: type; Tout: type", .variant = IMPORTS,
               ON_TABLE(fill, RO_OP_WRITES)),
    BOTH_FORMS("InitializeTable", "Fills a static table.", "; keys: Tkey; values: Tval",
               .attrs = "Tkey: type; Tval: type", .variant = FROM_TENSORS,
               ON_TABLE(fill, RO_OP_WRITES)),
    BOTH_FORMS("InitializeTableFromTextFile",
               "Fills a static table from columns, line numbers (-1) or whole lines (-2).",
               "; filename: string",
               .attrs = "key_index: int >= -2; value_index: int >= -2; vocab_size: int >= -1 = -1; "
                        "delimiter: string = '\\t'; offset: int = 0",
               .variant = FROM_FILE, ON_TABLE(fill, RO_OP_WRITES | RO_OP_READS_FILES)),
    {0},
};
