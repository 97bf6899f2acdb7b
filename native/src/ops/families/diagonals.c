/* Ops that write a band of diagonals into matrices. */
#include "core/text.h"
#include "kernels/move.h"
#include "ops/gradient.h"

/* Diagonals `lowest` to `highest`, where 0 is the main one, each stored in `length` elements. */
typedef struct band {
    int64_t lowest, highest, length;
} band;

/* The diagonals are the input `first`, and k is the next. */
static ro_status read_band(const ro_run *run, int32_t first, band *result) {
    ro_shape shape = run->in[first]->shape;
    ro_dims k;

    RO_TRY(ro_input_ints(run, first + 1, &k));
    if (k.rank == 0 || k.rank > 2)
        return ro_invalid("k must have one or two entries, but it has %d", k.rank);

    result->lowest = k.rank == RO_UNKNOWN ? RO_UNKNOWN_INT : k.dims[0];
    result->highest = k.rank == RO_UNKNOWN ? RO_UNKNOWN_INT : k.dims[k.rank - 1];
    result->length = ro_dim(shape, shape.rank - 1);
    return RO_OK;
}

/* Works out a number of rows or columns that is -1, and checks that the band fits. */
static ro_status size_matrix(band given, int64_t *rows, int64_t *columns) {
    int64_t least_rows = given.length - ro_min(given.highest, 0);
    int64_t least_columns = given.length + ro_max(given.lowest, 0);

    if (*rows == -1 && *columns == -1)
        *rows = *columns = ro_max(least_rows, least_columns);
    *rows = *rows == -1 ? least_rows : *rows;
    *columns = *columns == -1 ? least_columns : *columns;

    if (*rows < least_rows || *columns < least_columns ||
        (*rows > least_rows && *columns > least_columns))
        return ro_invalid("the diagonals need %" PRId64 " rows and %" PRId64 " columns, with more "
                          "of one at most, but the matrix would be %" PRId64 " by %" PRId64,
                          least_rows, least_columns, *rows, *columns);
    return RO_OK;
}

static ro_status matrix_diag_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int64_t rows, columns;
    ro_dims dims;
    band given;

    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    RO_TRY(read_band(run, 0, &given));
    RO_TRY(ro_input_int(run, 2, &rows));
    RO_TRY(ro_input_int(run, 3, &columns));
    RO_TRY(ro_expect_rank(run, 4, 0));
    if (shape.rank == RO_UNKNOWN || ro_min(given.lowest, given.highest) == RO_UNKNOWN_INT)
        return ro_output(run, 0, RO_ANY_SHAPE);

    int64_t count = given.highest - given.lowest + 1;
    if (count < 1)
        return ro_invalid("k must not decrease, but it is [%" PRId64 ",%" PRId64 "]", given.lowest,
                          given.highest);
    if (count > 1 && (shape.rank < 2 || !ro_dim_compatible(shape.dims[shape.rank - 2], count)))
        return ro_invalid("k asks for %" PRId64 " diagonals, but the shape of diagonal is %s",
                          count, ro_shape_text(shape));

    if (given.length != RO_UNKNOWN && ro_min(rows, columns) != RO_UNKNOWN_INT)
        RO_TRY(size_matrix(given, &rows, &columns));

    ro_dims_set(&dims, ro_subshape(shape, 0, shape.rank - (count > 1 ? 2 : 1)));
    RO_TRY(ro_dims_extend(&dims, RO_MATRIX(ro_max(rows, RO_UNKNOWN), ro_max(columns, RO_UNKNOWN))));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status put_band(ro_run *run, int32_t input) {
    const ro_tensor *diagonals = run->in[input];
    ro_tensor *output = run->out[0];
    int64_t rows = output->shape.dims[output->shape.rank - 2];
    int64_t columns = output->shape.dims[output->shape.rank - 1], stored = 0;
    const char *align = ro_attr_string(run, "align");
    bool upper_left = align[0] == 'L', lower_left = strchr(align, '_')[1] == 'L';
    band given;

    RO_TRY(read_band(run, input, &given));

    for (int64_t matrix = 0; stored < diagonals->size; matrix += rows * columns) {
        for (int64_t k = given.highest; k >= given.lowest; k--, stored += given.length) {
            int64_t row = ro_max(-k, 0), column = ro_max(k, 0);
            int64_t length = ro_min(rows - row, columns - column);
            bool left = (k >= 0 && upper_left) || (k <= 0 && lower_left);
            int64_t first = left ? stored : stored + given.length - length;

            for (int64_t i = 0; i < length; i++)
                ro_copy_elements(output, matrix + (row + i) * columns + column + i, diagonals,
                                 first + i, 1);
        }
    }
    return RO_OK;
}

static ro_status matrix_diag(ro_run *run) {
    ro_fill(run->out[0], run->in[4]->data, run->threads);
    return put_band(run, 0);
}

static ro_status set_diag_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    ro_dims expected;
    band given;

    RO_TRY(ro_expect_ranks(run, 0, 2, RO_MAX_RANK));
    RO_TRY(ro_expect_ranks(run, 1, 1, RO_MAX_RANK));
    RO_TRY(read_band(run, 1, &given));
    if (!ro_shape_known(shape) || ro_min(given.lowest, given.highest) == RO_UNKNOWN_INT)
        return ro_output(run, 0, shape);

    int64_t rows = shape.dims[shape.rank - 2], columns = shape.dims[shape.rank - 1];
    if (given.lowest > given.highest || given.lowest <= -ro_max(rows, 1) ||
        given.highest >= ro_max(columns, 1))
        return ro_invalid("k must be a range of diagonals of %s, but it is [%" PRId64 ",%" PRId64
                          "]",
                          ro_shape_text(shape), given.lowest, given.highest);

    ro_dims_set(&expected, ro_subshape(shape, 0, shape.rank - 2));
    if (given.highest > given.lowest)
        RO_TRY(ro_dims_push(&expected, given.highest - given.lowest + 1));
    RO_TRY(ro_dims_push(
        &expected, ro_min(rows + ro_min(given.highest, 0), columns - ro_max(given.lowest, 0))));
    RO_TRY(ro_expect_shape(run, 1, ro_shape_of(&expected)));
    return ro_output(run, 0, shape);
}

static ro_status set_diag(ro_run *run) {
    ro_copy_elements(run->out[0], 0, run->in[0], 0, run->out[0]->size);
    return put_band(run, 1);
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/* As in TensorFlow, the padding value gets none. */
static void matrix_diag_gradient(ro_backward *g) {
    ro_tensor *shape = ro_emit_shape(g, g->x[0]), *positions = ro_emit_positions(g, shape);
    ro_tensor *sources = ro_emit_with(g, "MatrixDiagV3", ro_same_attrs, positions, g->x[1], g->x[2],
                                      g->x[3], ro_emit_number(g, positions, -1));

    g->dx[0] = ro_emit_moved_back(g, g->x[0], sources, shape);
}

static void set_diag_gradient(ro_backward *g) {
    ro_tensor *shape = ro_emit_shape(g, g->x[1]), *positions = ro_emit_positions(g, shape);
    ro_tensor *none =
        ro_emit(g, "Fill", ro_emit_shape(g, g->dy[0]), ro_emit_number(g, positions, -1));
    ro_tensor *sources =
        ro_emit_with(g, "MatrixSetDiagV3", ro_same_attrs, none, positions, g->x[2]);

    g->dx[0] = ro_emit_where(g, ro_emit(g, "Equal", sources, none), g->dy[0]);
    g->dx[1] = ro_emit_moved_back(g, g->x[1], sources, shape);
}

#define BAND_ATTRS                                                                                 \
    "T: type; align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'"

const ro_op_spec ro_diagonal_ops[] = {
    {
        .name = "MatrixDiagV3",
        .summary = "Makes matrices that have the given diagonals, and padding_value elsewhere.",
        .inputs = "diagonal: T; k: int32; num_rows: int32; num_cols: int32; padding_value: T",
        .outputs = "output: T",
        .attrs = BAND_ATTRS,
        .flags = RO_OP_REARRANGES,
        .shape = matrix_diag_rule,
        .kernel = matrix_diag,
        .gradient = matrix_diag_gradient,
    },
    {
        .name = "MatrixSetDiagV3",
        .summary = "Replaces some diagonals of a copy of matrices.",
        .inputs = "input: T; diagonal: T; k: int32",
        .outputs = "output: T",
        .attrs = BAND_ATTRS,
        .shape = set_diag_rule,
        .kernel = set_diag,
        .gradient = set_diag_gradient,
    },
    {0},
};
