/* Crosses of features: every combination of one value from each, as a sparse tensor of rows. */
#include "core/memory.h"
#include "kernels/fingerprint.h"
#include "kernels/numerals.h"
#include "ops/sparse.h"
#include "ops/texts.h"

/* A feature's values, and those of them that are in the row at hand. */
typedef struct feature {
    const ro_tensor *indices, *values; /* A dense one has no indices. */
    int64_t first, count;
} feature;

typedef struct crossing {
    const ro_run *run;
    feature *features;
    int32_t count;
    int64_t num_rows;
    ro_writer text;
} crossing;

static ro_status check_features(const ro_run *run, int64_t *num_rows) {
    int32_t sparse = (int32_t)ro_attr_int(run, "N");
    bool is_hashed = ro_attr_bool(run, "hashed_output");

    if (ro_attr_named(run, "sparse_types").list->count != sparse)
        return ro_invalid("indices, values and shapes must be lists of one length");
    if (is_hashed != (ro_attr_dtype(run, "out_type") == RO_INT64))
        return ro_invalid("out_type must be int64 with hashed_output, and string without");

    *num_rows = run->num_inputs > 0 ? RO_UNKNOWN : 0;
    for (int32_t i = 2 * sparse; i < run->num_inputs; i++) {
        int64_t rows = RO_UNKNOWN;

        if (i < 3 * sparse) {
            RO_TRY(ro_expect_rank(run, i - sparse, 1));
            RO_TRY(ro_expect_shape(run, i - 2 * sparse, RO_MATRIX(run->in[i - sparse]->size, 2)));
            RO_TRY(ro_expect_shape(run, i, RO_VECTOR(2)));

            ro_dims shape;
            RO_TRY(ro_input_shape(run, i, &shape));
            RO_TRY(ro_check_sparse_bounds(run->in[i - 2 * sparse], run->in[i]));
            rows = ro_dim(ro_shape_of(&shape), 0);
        } else {
            RO_TRY(ro_expect_rank(run, i, 2));
            rows = ro_dim(run->in[i]->shape, 0);
        }
        if (!ro_dim_compatible(rows, *num_rows))
            return ro_invalid("the features must have one number of rows, but they have %" PRId64
                              " and %" PRId64,
                              *num_rows, rows);
        *num_rows = ro_max(*num_rows, rows);
    }
    return RO_OK;
}

static ro_status cross_rule(ro_run *run) {
    RO_TRY(check_features(run, &(int64_t){0}));
    return ro_output_rows(run, 0, 1, RO_VECTOR(RO_UNKNOWN), RO_UNKNOWN, NULL);
}

/* Moves every feature on to a row, and counts the row's combinations. */
static ro_status enter_row(crossing *self, int64_t row, int64_t *combinations) {
    *combinations = 1;
    for (feature *each = self->features; each < self->features + self->count; each++) {
        each->first = row == 0 ? 0 : each->first + each->count;
        each->count = each->indices ? 0 : each->values->shape.dims[1];

        while (each->indices && each->first + each->count < each->values->size &&
               ro_int_at(each->indices, 2 * (each->first + each->count)) == row)
            each->count++;
        if (__builtin_mul_overflow(*combinations, each->count, combinations) ||
            *combinations > INT32_MAX)
            return ro_invalid("row %" PRId64 " has more than 2^31 combinations", row);
    }
    return RO_OK;
}

/* The last feature varies fastest. */
static ro_status store_cross(crossing *self, int64_t number, int64_t combinations,
                             ro_tensor *output, int64_t place) {
    uint64_t hash = ro_attr_int(self->run, "hash_key");

    self->text.size = 0;
    for (feature *each = self->features; each < self->features + self->count; each++) {
        const ro_tensor *values = each->values;
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with a count of 0 there is no cross.
        int64_t index = each->first + number / (combinations /= each->count) % each->count;

        if (output->dtype == RO_INT64) {
            hash = ro_fingerprint_pair(hash, values->dtype == RO_STRING
                                                 ? ro_fingerprint(ro_text_at(values, index))
                                                 : (uint64_t)ro_int_at(values, index));
            continue;
        }

        ro_put_text(&self->text, each > self->features ? "_X_" : "");
        if (values->dtype == RO_STRING)
            ro_put_bytes(&self->text, ro_text_at(values, index));
        else
            ro_put_format(&self->text, "%" PRId64, ro_int_at(values, index));
    }

    RO_TRY(self->text.status);
    if (output->dtype == RO_STRING)
        return ro_set_text(output, place, ro_written(&self->text));

    uint64_t num_buckets = ro_attr_int(self->run, "num_buckets");
    ((uint64_t *)output->data)[place] = hash % (num_buckets > 0 ? num_buckets : INT64_MAX);
    return RO_OK;
}

static ro_status cross_rows(ro_run *run, crossing *self) {
    int64_t total = 0, combinations;
    ro_sparse_rows rows;

    for (int64_t row = 0; row < self->num_rows; row++, total += combinations)
        RO_TRY(enter_row(self, row, &combinations));
    for (feature *each = self->features; each < self->features + self->count; each++) {
        if (each->first + each->count < each->values->size)
            return ro_invalid("the indices of a sparse feature must be sorted by row");
    }

    RO_TRY(ro_output_rows(run, 0, 1, RO_VECTOR(self->num_rows), total, &rows));
    for (int64_t row = 0; row < self->num_rows; row++) {
        RO_TRY(enter_row(self, row, &combinations));
        for (int64_t i = 0; i < combinations; i++)
            RO_TRY(store_cross(self, i, combinations, rows.values, ro_add_to_row(&rows, row, i)));
    }
    return RO_OK;
}

static ro_status cross(ro_run *run) {
    int32_t sparse = (int32_t)ro_attr_int(run, "N");
    crossing self = {.run = run, .count = run->num_inputs - 2 * sparse};

    RO_TRY(check_features(run, &self.num_rows));
    if (self.num_rows > INT32_MAX)
        return ro_invalid("the features have more than 2^31 rows");
    if (!(self.features = ro_calloc(self.count, sizeof(feature))))
        return ro_failure();

    for (int32_t i = 0; i < self.count; i++) {
        self.features[i].indices = i < sparse ? run->in[i] : NULL;
        self.features[i].values = run->in[i + (i < sparse ? 1 : 2) * sparse];
    }

    ro_status status = cross_rows(run, &self);
    ro_free(self.features);
    ro_free(self.text.data);
    return status;
}

const ro_op_spec ro_sparse_cross_ops[] = {
    {
        .name = "SparseCross",
        .summary = "Joins or hashes every combination of one value from each feature, row by row.",
        .inputs = "indices: N * int64; values: sparse_types; shapes: N * int64; "
                  "dense_inputs: dense_types",
        .outputs = "output_indices: int64; output_values: out_type; output_shape: int64",
        .attrs =
            "N: int >= 0; hashed_output: bool; num_buckets: int >= 0; hash_key: int; "
            "sparse_types: list({int64, string}) >= 0; dense_types: list({int64, string}) >= 0; "
            "out_type: {int64, string}; internal_type: {int64, string}",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = cross_rule,
        .kernel = cross,
    },
    {0},
};
