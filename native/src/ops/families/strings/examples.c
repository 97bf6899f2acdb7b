/* Ops that read features out of serialized Example messages. */
#include "core/memory.h"
#include "core/proto.h"
#include "core/table.h"
#include "kernels/move.h"
#include "ops/sparse.h"
#include "ops/texts.h"

/* The fields of Example, of Features, of Feature, and of each kind of list. */
enum { EXAMPLE_FEATURES = 1, FEATURES_MAP = 1, BYTES_LIST = 1, INT64_LIST = 3, LIST_VALUE = 1 };

static const ro_dtype dtype_of_list[] = {RO_NO_DTYPE, RO_STRING, RO_FLOAT32, RO_INT64};

/* The three ops differ in where they take the keys from. */
enum { KEYS_IN_LISTS, KEYS_IN_VECTORS, KEYS_IN_ATTRS };

/* The features that an op asks for are numbered with the sparse ones first, and the ragged last. */
typedef struct request {
    int32_t sparse, dense, ragged;
} request;

static int32_t count_of(const ro_run *run, const char *list) {
    return ro_has_attr(run, list) ? ro_attr_named(run, list).list->count : 0;
}

static request request_of(const ro_run *run) {
    return (request){count_of(run, "sparse_types"), count_of(run, "Tdense"),
                     count_of(run, "ragged_value_types")};
}

static ro_shape dense_shape(const ro_run *run, int32_t index) {
    return ro_attr_as_shape(ro_attr_named(run, "dense_shapes").list->items[index]);
}

static int32_t default_input(const ro_run *run, int32_t index) {
    return run->num_inputs - count_of(run, "Tdense") + index;
}

static ro_bytes key_of(const ro_run *run, request asked, int32_t feature) {
    int32_t group = (feature >= asked.sparse) + (feature >= asked.sparse + asked.dense);
    int32_t index = feature - (group > 0 ? asked.sparse : 0) - (group > 1 ? asked.dense : 0);

    if (run->op->spec.variant == KEYS_IN_LISTS)
        return ro_text_at(run->in[2 + feature], 0);
    if (run->op->spec.variant == KEYS_IN_VECTORS)
        return ro_text_at(run->in[2 + group], index);

    const ro_list *keys = ro_attr_named(run, group == 0 ? "sparse_keys" : "dense_keys").list;
    return ro_string_bytes(keys->items[index].string);
}

/* ---- Checks and shapes ---------------------------------------------------------------------- */

static ro_status expect_count(const char *what, int64_t count, int32_t expected) {
    if (count != RO_UNKNOWN && count != expected)
        return ro_invalid("%s counts %" PRId64 " features, but there are dtypes for %d", what,
                          count, expected);
    return RO_OK;
}

static ro_status check_keys(const ro_run *run, request asked) {
    if (run->op->spec.variant == KEYS_IN_LISTS) {
        RO_TRY(expect_count("Nsparse", ro_attr_int(run, "Nsparse"), asked.sparse));
        RO_TRY(expect_count("Ndense", ro_attr_int(run, "Ndense"), asked.dense));
        for (int32_t i = 0; i < asked.sparse + asked.dense; i++)
            RO_TRY(ro_expect_rank(run, 2 + i, 0));
        return ro_expect_rank(run, 0, 1);
    }

    RO_TRY(expect_count("num_sparse", ro_attr_int(run, "num_sparse"), asked.sparse));
    if (run->op->spec.variant == KEYS_IN_ATTRS) {
        RO_TRY(expect_count("sparse_keys", count_of(run, "sparse_keys"), asked.sparse));
        RO_TRY(expect_count("dense_keys", count_of(run, "dense_keys"), asked.dense));
        return ro_expect_rank(run, 0, 0);
    }

    RO_TRY(expect_count("sparse_keys", run->in[2]->size, asked.sparse));
    RO_TRY(expect_count("dense_keys", run->in[3]->size, asked.dense));
    RO_TRY(expect_count("ragged_keys", run->in[4]->size, asked.ragged));
    RO_TRY(expect_count("ragged_split_types", count_of(run, "ragged_split_types"), asked.ragged));
    return ro_expect_ranks(run, 0, 0, 1);
}

static bool is_sequence(ro_shape shape) {
    return shape.rank > 0 && shape.dims[0] == RO_UNKNOWN;
}

/* The elements in the whole feature, or in one step of a sequence. */
static int64_t step_size(ro_shape shape) {
    return ro_shape_size(ro_subshape(shape, is_sequence(shape), shape.rank));
}

static ro_status check_dense(const ro_run *run, int32_t index) {
    ro_shape shape = dense_shape(run, index);
    int32_t input = default_input(run, index);
    int64_t size = run->in[input]->size;

    if (shape.rank == RO_UNKNOWN || step_size(shape) < 1)
        return ro_invalid("dense_shapes[%d] must have positive dimensions, of which only the first "
                          "may be unknown, but it is %s",
                          index, ro_shape_text(shape));
    if (is_sequence(shape) && size != RO_UNKNOWN && size != 1)
        return ro_invalid("dense_defaults[%d] pads a sequence, so it must have one element", index);
    return is_sequence(shape) || size == 0 || size == RO_UNKNOWN
               ? RO_OK
               : ro_expect_shape(run, input, shape);
}

static ro_status check_request(const ro_run *run, request asked) {
    RO_TRY(check_keys(run, asked));
    RO_TRY(expect_count("dense_shapes", count_of(run, "dense_shapes"), asked.dense));
    for (int32_t i = 0; i < asked.dense; i++)
        RO_TRY(check_dense(run, i));

    if (run->op->spec.variant == KEYS_IN_ATTRS || run->in[1]->size < 1)
        return RO_OK;
    return ro_expect_shape(run, 1, run->in[0]->shape);
}

static ro_status output_dense(ro_run *run, int32_t output, ro_shape batch, ro_shape shape,
                              int64_t steps) {
    ro_dims dims;

    ro_dims_set(&dims, batch);
    RO_TRY(is_sequence(shape) ? ro_dims_push(&dims, steps) : RO_OK);
    RO_TRY(ro_dims_extend(&dims, ro_subshape(shape, is_sequence(shape), shape.rank)));
    return ro_output(run, output, ro_shape_of(&dims));
}

static ro_status parse_rule(ro_run *run) {
    const int64_t unknown = RO_UNKNOWN;
    request asked = request_of(run);
    ro_shape batch = run->in[0]->shape;
    int32_t output = 3 * asked.sparse;

    RO_TRY(check_request(run, asked));
    if (batch.rank == RO_UNKNOWN && run->op->spec.variant != KEYS_IN_VECTORS)
        batch = (ro_shape){run->op->spec.variant == KEYS_IN_LISTS, &unknown};

    for (int32_t i = 0; i < asked.sparse; i++)
        RO_TRY(ro_output_rows(run, i, asked.sparse, batch, RO_UNKNOWN, NULL));
    for (int32_t i = 0; i < asked.dense; i++)
        RO_TRY(output_dense(run, output++, batch, dense_shape(run, i), RO_UNKNOWN));
    while (output < run->num_outputs)
        RO_TRY(ro_output(run, output++, RO_VECTOR(RO_UNKNOWN)));
    return RO_OK;
}

/* ---- Reading the messages ------------------------------------------------------------------- */

/* One feature of one example. It is absent while its dtype is RO_NO_DTYPE. */
typedef struct cell {
    ro_dtype dtype;
    ro_bytes list;
    int64_t count;
} cell;

/* A feature in every example. */
typedef struct column {
    cell *cells;
    int64_t total, longest;
} column;

static ro_status broken(void) {
    return ro_invalid("it is not a serialized Example, or it is cut short");
}

/* Counts the values of a list. With a tensor, it also stores them there from `first` on. */
static ro_status read_list(cell *found, ro_tensor *values, int64_t first) {
    ro_message list = {.bytes = found->list};
    ro_wire wire = found->dtype == RO_FLOAT32 ? RO_WIRE_FIXED32 : RO_WIRE_VARINT;
    int64_t place = first, size = ro_sizeof(found->dtype);

    for (ro_field field; ro_next_field_of(&list, LIST_VALUE, &field);) {
        if (field.wire != RO_WIRE_BYTES && (field.wire != wire || found->dtype == RO_STRING))
            return broken();

        if (found->dtype == RO_STRING) {
            RO_TRY(values ? ro_set_text(values, place, field.body.bytes) : RO_OK);
            place++;
            continue;
        }
        for (uint64_t bits; ro_next_number(&list, &field, wire, &bits); place++) {
            if (values)
                memcpy((char *)values->data + place * size, &bits, size);
        }
    }
    found->count = place - first;
    return list.status ? broken() : RO_OK;
}

/* Of several lists under one key, the last counts. */
static ro_status find_features(ro_bytes serialized, const ro_table *columns, int64_t example) {
    ro_message message = {.bytes = serialized};

    for (ro_field features; ro_next_field_of(&message, EXAMPLE_FEATURES, &features);) {
        for (ro_field key, value; ro_next_entry(&features.body, FEATURES_MAP, &key, &value);) {
            cell *cells = ro_table_get(columns, key.body.bytes.data, key.body.bytes.size);

            for (ro_field list; cells && ro_next_field(&value.body, &list);) {
                if (list.number >= BYTES_LIST && list.number <= INT64_LIST)
                    cells[example] = (cell){dtype_of_list[list.number], list.body.bytes, 0};
            }
            RO_TRY(value.body.status ? broken() : RO_OK);
        }
        RO_TRY(features.body.status ? broken() : RO_OK);
    }
    return message.status ? broken() : RO_OK;
}

static ro_status blame_example(const ro_run *run, int64_t example) {
    if (run->op->spec.variant == KEYS_IN_ATTRS || run->in[1]->size == 0)
        return ro_error_prepend("example %" PRId64 ": ", example);

    ro_bytes name = ro_text_at(run->in[1], example);
    return ro_error_prepend("example '%.*s': ", RO_BYTES_ARGS(name));
}

static ro_status count_cell(cell *found, ro_dtype dtype) {
    if (found->dtype == RO_NO_DTYPE)
        return RO_OK;
    if (found->dtype != dtype)
        return ro_invalid("it holds %s, but %s was asked for", ro_dtype_name(found->dtype),
                          ro_dtype_name(dtype));
    return read_list(found, NULL, 0);
}

/* ---- Making the outputs --------------------------------------------------------------------- */

static ro_status store_cell(cell *found, ro_tensor *values, int64_t first) {
    return found->dtype == RO_NO_DTYPE ? RO_OK : read_list(found, values, first);
}

static ro_status store_sparse(ro_run *run, column found, int32_t output, int32_t stride) {
    ro_sparse_rows rows;

    RO_TRY(ro_output_rows(run, output, stride, run->in[0]->shape, found.total, &rows));
    for (int64_t i = 0; i < run->in[0]->size; i++) {
        RO_TRY(store_cell(&found.cells[i], rows.values, rows.count));
        for (int64_t item = 0; item < found.cells[i].count; item++)
            ro_add_to_row(&rows, i, item);
    }
    return RO_OK;
}

static ro_status store_ragged(ro_run *run, column found, int32_t output, int32_t stride) {
    RO_TRY(ro_output(run, output, RO_VECTOR(found.total)));
    RO_TRY(ro_output(run, output + stride, RO_VECTOR(run->in[0]->size + 1)));

    ro_tensor *splits = run->out[output + stride];
    for (int64_t i = 0, first = 0; i < run->in[0]->size; first += found.cells[i++].count) {
        RO_TRY(store_cell(&found.cells[i], run->out[output], first));
        RO_TRY(ro_store_int(splits->dtype, splits->data, i, first));
    }
    return ro_store_int(splits->dtype, splits->data, splits->size - 1, found.total);
}

static ro_status check_fit(const cell *found, ro_shape shape, const ro_tensor *fallback) {
    if (found->dtype == RO_NO_DTYPE)
        return fallback->size > 0 ? RO_OK : ro_invalid("it is missing, and has no default");
    if (is_sequence(shape) ? found->count % step_size(shape) : found->count - step_size(shape))
        return ro_invalid("its %" PRId64 " values do not fit the shape %s", found->count,
                          ro_shape_text(shape));
    return RO_OK;
}

static ro_status store_dense(ro_run *run, column found, int32_t output, int32_t index) {
    const ro_tensor *fallback = run->in[default_input(run, index)];
    ro_shape shape = dense_shape(run, index);
    int64_t width = is_sequence(shape) ? found.longest : step_size(shape);

    for (int64_t i = 0; i < run->in[0]->size; i++) {
        if (check_fit(&found.cells[i], shape, fallback))
            return blame_example(run, i);
    }

    RO_TRY(output_dense(run, output, run->in[0]->shape, shape, width / step_size(shape)));
    if (is_sequence(shape))
        ro_fill(run->out[output], fallback->data, 1);

    for (int64_t i = 0; i < run->in[0]->size; i++) {
        if (found.cells[i].dtype == RO_NO_DTYPE && !is_sequence(shape))
            ro_copy_elements(run->out[output], i * width, fallback, 0, width);
        RO_TRY(store_cell(&found.cells[i], run->out[output], i * width));
    }
    return RO_OK;
}

static ro_status store_feature(ro_run *run, request asked, int32_t feature, cell *cells) {
    bool is_sparse = feature < asked.sparse;
    int32_t values = feature + (is_sparse ? 1 : 2) * asked.sparse;
    ro_dtype dtype = ro_output_dtype(run, values);
    column found = {.cells = cells};

    for (int64_t i = 0; i < run->in[0]->size; i++) {
        if (count_cell(&cells[i], dtype))
            return blame_example(run, i);
        found.total += cells[i].count;
        found.longest = ro_max(found.longest, cells[i].count);
    }

    if (is_sparse)
        return store_sparse(run, found, feature, asked.sparse);
    if (feature < asked.sparse + asked.dense)
        return store_dense(run, found, values, feature - asked.sparse);
    return store_ragged(run, found, values, asked.ragged);
}

/* `columns` leads from a key to its cells, so features of one key share them. */
static ro_status parse_into(ro_run *run, request asked, cell *cells, ro_table *columns) {
    int32_t count = asked.sparse + asked.dense + asked.ragged;

    for (int32_t feature = 0; feature < count; feature++) {
        ro_bytes key = key_of(run, asked, feature);
        RO_TRY(ro_table_put(columns, key.data, key.size, cells + feature * run->in[0]->size));
    }
    for (int64_t i = 0; i < run->in[0]->size; i++) {
        if (find_features(ro_text_at(run->in[0], i), columns, i))
            return blame_example(run, i);
    }
    for (int32_t feature = 0; feature < count; feature++) {
        ro_bytes key = key_of(run, asked, feature);
        if (store_feature(run, asked, feature, ro_table_get(columns, key.data, key.size)))
            return ro_error_prepend("feature '%.*s': ", RO_BYTES_ARGS(key));
    }
    return RO_OK;
}

static ro_status parse(ro_run *run) {
    request asked = request_of(run);
    ro_table columns = {0};
    RO_TRY(check_request(run, asked));

    cell *cells = ro_calloc(run->in[0]->size * run->num_outputs + 1, sizeof *cells);
    ro_status status = cells ? parse_into(run, asked, cells, &columns) : ro_failure();

    ro_table_clear(&columns);
    ro_free(cells);
    return status;
}

#define DTYPES(name) name ": list({float, int64, string}) >= 0; "
#define DENSE_SHAPES "dense_shapes: list(shape) >= 0"

#define FEATURES(count)                                                                            \
    "sparse_indices: " count " * int64; sparse_values: sparse_types; "                             \
    "sparse_shapes: " count " * int64; dense_values: Tdense"

#define PARSE_OP(keys)                                                                             \
    .flags = RO_OP_KERNEL_SHAPES, .shape = parse_rule, .kernel = parse, .variant = (keys)

const ro_op_spec ro_example_ops[] = {
    {
        .name = "ParseExampleV2",
        .summary = "Reads features from one serialized Example or a vector of them.",
        .inputs = "serialized: string; names: string; sparse_keys: string; dense_keys: string; "
                  "ragged_keys: string; dense_defaults: Tdense",
        .outputs = FEATURES("num_sparse") "; ragged_values: ragged_value_types; "
                                          "ragged_row_splits: ragged_split_types",
        .attrs = DTYPES("Tdense") "num_sparse: int >= 0; " DTYPES("sparse_types") DTYPES(
            "ragged_value_types") "ragged_split_types: list({int32, int64}) >= 0; " DENSE_SHAPES,
        PARSE_OP(KEYS_IN_VECTORS),
    },
    {
        .name = "ParseExample",
        .summary = "Reads features from a vector of serialized Examples.",
        .inputs = "serialized: string; names: string; sparse_keys: Nsparse * string; "
                  "dense_keys: Ndense * string; dense_defaults: Tdense",
        .outputs = FEATURES("Nsparse"),
        .attrs = "Nsparse: int >= 0; Ndense: int >= 0; " DTYPES("sparse_types") DTYPES("Tdense")
            DENSE_SHAPES,
        PARSE_OP(KEYS_IN_LISTS),
    },
    {
        .name = "ParseSingleExample",
        .summary = "Reads features from one serialized Example.",
        .inputs = "serialized: string; dense_defaults: Tdense",
        .outputs = FEATURES("num_sparse"),
        .attrs =
            "num_sparse: int >= 0; sparse_keys: list(string) >= 0; "
            "dense_keys: list(string) >= 0; " DTYPES("sparse_types") DTYPES("Tdense") DENSE_SHAPES,
        PARSE_OP(KEYS_IN_ATTRS),
    },
    {0},
};
