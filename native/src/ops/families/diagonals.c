/* Ops that move a band of diagonals into matrices, or out of them. */
#include "core/text.h"
#include "kernels/move.h"
#include "ops/lowering.h"
#include "ops/matrices.h"

/* Diagonals `lowest` to `highest`, where 0 is the main one, each stored in `length` elements. */
typedef struct band {
    int64_t lowest, highest, length;
} band;

static ro_status read_band(const ro_run *run, int32_t k_input, ro_shape stored, band *result) {
    ro_dims k;

    RO_TRY(ro_input_ints(run, k_input, &k));
    if (k.rank == 0 || k.rank > 2)
        return ro_invalid("k must have one or two entries, but it has %d", k.rank);

    result->lowest = k.rank == RO_UNKNOWN ? RO_UNKNOWN_INT : k.dims[0];
    result->highest = k.rank == RO_UNKNOWN ? RO_UNKNOWN_INT : k.dims[k.rank - 1];
    result->length = ro_dim(stored, stored.rank - 1);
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
    RO_TRY(read_band(run, 1, shape, &given));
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

/* Copies to whichever of the two is the output. k is input `k_input`. */
static ro_status copy_band(ro_run *run, int32_t k_input, ro_tensor *matrices,
                           ro_tensor *diagonals) {
    int64_t rows = matrices->shape.dims[matrices->shape.rank - 2];
    int64_t columns = matrices->shape.dims[matrices->shape.rank - 1], stored = 0;
    const char *align = ro_attr_string(run, "align");
    bool upper_left = align[0] == 'L', lower_left = strchr(align, '_')[1] == 'L';
    band given;

    RO_TRY(read_band(run, k_input, diagonals->shape, &given));

    for (int64_t matrix = 0; stored < diagonals->size; matrix += rows * columns) {
        for (int64_t k = given.highest; k >= given.lowest; k--, stored += given.length) {
            int64_t row = ro_max(-k, 0), column = ro_max(k, 0);
            int64_t length = ro_min(rows - row, columns - column);
            bool left = (k >= 0 && upper_left) || (k <= 0 && lower_left);
            int64_t first = left ? stored : stored + given.length - length;

            for (int64_t i = 0; i < length; i++) {
                int64_t place = matrix + (row + i) * columns + column + i;

                if (matrices == run->out[0])
                    ro_copy_elements(matrices, place, diagonals, first + i, 1);
                else
                    ro_copy_elements(diagonals, first + i, matrices, place, 1);
            }
        }
    }
    return RO_OK;
}

static ro_status matrix_diag(ro_run *run) {
    ro_fill(run->out[0], run->in[4]->data, run->threads);
    return copy_band(run, 1, run->out[0], run->in[0]);
}

/* The shape in which the diagonals of input 0 are stored. k is input `k_input`. */
static ro_status stored_shape(const ro_run *run, int32_t k_input, ro_dims *dims) {
    ro_matrices whole;
    band given;

    RO_TRY(ro_input_matrices(run, 0, &whole));
    RO_TRY(read_band(run, k_input, RO_ANY_SHAPE, &given));
    if (ro_min(given.lowest, given.highest) == RO_UNKNOWN_INT)
        return ro_dims_unknown(dims, RO_UNKNOWN);

    bool is_sized = ro_min(whole.rows, whole.columns) != RO_UNKNOWN;
    if (given.lowest > given.highest || (is_sized && (given.lowest <= -ro_max(whole.rows, 1) ||
                                                      given.highest >= ro_max(whole.columns, 1))))
        return ro_invalid("k must be a range of diagonals of %s, but it is [%" PRId64 ",%" PRId64
                          "]",
                          ro_shape_text(run->in[0]->shape), given.lowest, given.highest);

    int64_t length =
        ro_min(whole.rows + ro_min(given.highest, 0), whole.columns - ro_max(given.lowest, 0));
    ro_dims_set(dims, whole.batch);
    if (given.highest > given.lowest)
        RO_TRY(ro_dims_push(dims, given.highest - given.lowest + 1));
    return ro_dims_push(dims, is_sized ? length : RO_UNKNOWN);
}

static ro_status diag_part_rule(ro_run *run) {
    ro_dims dims;

    RO_TRY(ro_expect_rank(run, 2, 0));
    RO_TRY(stored_shape(run, 1, &dims));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status diag_part(ro_run *run) {
    ro_fill(run->out[0], run->in[2]->data, run->threads);
    return copy_band(run, 1, run->in[0], run->out[0]);
}

static ro_status set_diag_rule(ro_run *run) {
    ro_dims expected;

    RO_TRY(ro_expect_ranks(run, 1, 1, RO_MAX_RANK));
    RO_TRY(stored_shape(run, 2, &expected));
    RO_TRY(ro_expect_shape(run, 1, ro_shape_of(&expected)));
    return ro_output(run, 0, run->in[0]->shape);
}

static ro_status set_diag(ro_run *run) {
    ro_copy_elements(run->out[0], 0, run->in[0], 0, run->out[0]->size);
    return copy_band(run, 2, run->out[0], run->in[1]);
}

static ro_status check_band_width(const ro_run *run, int32_t input, int64_t most) {
    int64_t width;

    RO_TRY(ro_input_int(run, input, &width));
    if (most != RO_UNKNOWN && width > most)
        return ro_invalid("%s must be at most %" PRId64 ", but it is %" PRId64,
                          ro_input_name(run, input), most, width);
    return RO_OK;
}

static ro_status band_part_rule(ro_run *run) {
    ro_matrices whole;

    RO_TRY(ro_input_matrices(run, 0, &whole));
    RO_TRY(check_band_width(run, 1, whole.rows));
    RO_TRY(check_band_width(run, 2, whole.columns));
    return ro_output(run, 0, run->in[0]->shape);
}

static ro_status band_part(ro_run *run) {
    int64_t below = ro_int_at(run->in[1], 0), above = ro_int_at(run->in[2], 0);
    ro_matrices whole;

    RO_TRY(ro_input_matrices(run, 0, &whole));
    ro_fill(run->out[0], NULL, run->threads);

    for (int64_t start = 0, i = 0; start < run->in[0]->size; start += whole.columns) {
        int64_t first = below < 0 ? 0 : ro_max(i - below, 0);
        int64_t end = above < 0 ? whole.columns : ro_min(i + above + 1, whole.columns);

        if (first < end)
            ro_copy_elements(run->out[0], start + first, run->in[0], start + first, end - first);
        i = i + 1 < whole.rows ? i + 1 : 0;
    }
    return RO_OK;
}

/* ---- Older forms ---------------------------------------------------------------------------- */

static ro_tensor *zero_like(ro_backward *g, const ro_tensor *x) {
    return ro_emit_constant(g, ro_tensor_new(x->dtype, NULL, 0));
}

static void lower_matrix_diag(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *any = ro_emit_int(g, -1);
    outputs[0] =
        ro_emit(g, "MatrixDiagV3", g->x[0], ro_emit_int(g, 0), any, any, zero_like(g, g->x[0]));
}

static void lower_matrix_diag_part(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit(g, "MatrixDiagPartV3", g->x[0], ro_emit_int(g, 0), zero_like(g, g->x[0]));
}

static void lower_matrix_set_diag(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit(g, "MatrixSetDiagV3", g->x[0], g->x[1], ro_emit_int(g, 0));
}

/* The details are the name of the third version. */
static void lower_second_version(ro_backward *g, ro_tensor **outputs) {
    const ro_setting *settings = RO_WITH({"align", ro_emit_text(g, "LEFT_LEFT")});

    outputs[0] =
        ro_emit_first(g, g->forward.op->spec.details, settings, g->x, g->forward.num_inputs);
}

static ro_status diag_rule(ro_run *run) {
    return ro_expect_ranks(run, 0, 1, RO_MAX_RANK / 2);
}

static void lower_diag(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *shape = ro_emit_shape(g, g->x[0]);
    ro_tensor *square =
        ro_emit(g, "MatrixDiag", ro_emit(g, "Reshape", g->x[0], RO_EMIT_INTS(g, -1)));

    outputs[0] =
        ro_emit(g, "Reshape", square, ro_emit(g, "ConcatV2", shape, shape, ro_emit_int(g, 0)));
}

static ro_status whole_diag_part_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int32_t half = shape.rank / 2;

    if (shape.rank != RO_UNKNOWN &&
        (half == 0 ||
         !ro_shape_compatible(ro_subshape(shape, 0, half), ro_subshape(shape, half, shape.rank))))
        return ro_invalid("the shape of input must have two equal halves, but it is %s",
                          ro_shape_text(shape));
    return RO_OK;
}

static void lower_diag_part(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *halves = ro_emit(g, "Reshape", ro_emit_shape(g, g->x[0]), RO_EMIT_INTS(g, 2, -1));
    ro_tensor *square =
        ro_emit(g, "Reshape", g->x[0], ro_emit(g, "Prod", halves, ro_emit_int(g, 1)));
    ro_tensor *shape = ro_emit_with(g, "Unpack", RO_WITH({"num", {2}}), halves);

    outputs[0] = ro_emit(g, "Reshape", ro_emit(g, "MatrixDiagPart", square), shape);
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/* As in TensorFlow, the padding value gets none. */
static void matrix_diag_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "MatrixDiagPartV3", ro_same_attrs, g->dy[0], g->x[1],
                            zero_like(g, g->x[0]));
}

static void diag_part_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "MatrixSetDiagV3", ro_same_attrs, ro_emit_zeros(g, g->x[0]),
                            g->dy[0], g->x[1]);
}

static void set_diag_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "MatrixSetDiagV3", ro_same_attrs, g->dy[0],
                            ro_emit_zeros(g, g->x[1]), g->x[2]);
    g->dx[1] = ro_emit_with(g, "MatrixDiagPartV3", ro_same_attrs, g->dy[0], g->x[2],
                            zero_like(g, g->x[0]));
}

static void band_part_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "MatrixBandPart", g->dy[0], g->x[1], g->x[2]);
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
    {
        .name = "MatrixDiagPartV3",
        .summary = "Takes some diagonals of matrices, and pads the shorter ones.",
        .inputs = "input: T; k: int32; padding_value: T",
        .outputs = "diagonal: T",
        .attrs = BAND_ATTRS,
        .flags = RO_OP_STRINGS,
        .shape = diag_part_rule,
        .kernel = diag_part,
        .gradient = diag_part_gradient,
    },
    {
        .name = "MatrixBandPart",
        .summary = "Keeps so many diagonals below the main one and above it, or all if negative.",
        .inputs = "input: T; num_lower: Tindex; num_upper: Tindex",
        .outputs = "band: T",
        .attrs = "T: type; Tindex: {int32, int64} = DT_INT64",
        .flags = RO_OP_STRINGS,
        .shape = band_part_rule,
        .kernel = band_part,
        .gradient = band_part_gradient,
    },
    {
        .name = "MatrixDiag",
        .summary = "Makes square matrices that have the given diagonals.",
        .inputs = "diagonal: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_matrix_diag,
    },
    {
        .name = "MatrixDiagPart",
        .summary = "Takes the main diagonals of matrices.",
        .inputs = "input: T",
        .outputs = "diagonal: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_matrix_diag_part,
    },
    {
        .name = "MatrixSetDiag",
        .summary = "Replaces the main diagonals of a copy of matrices.",
        .inputs = "input: T; diagonal: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_matrix_set_diag,
    },
    {
        .name = "MatrixDiagV2",
        .summary = "Is MatrixDiagV3 with every diagonal aligned to the left.",
        .inputs = "diagonal: T; k: int32; num_rows: int32; num_cols: int32; padding_value: T",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_second_version,
        .details = "MatrixDiagV3",
    },
    {
        .name = "MatrixDiagPartV2",
        .summary = "Is MatrixDiagPartV3 with every diagonal aligned to the left.",
        .inputs = "input: T; k: int32; padding_value: T",
        .outputs = "diagonal: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_second_version,
        .details = "MatrixDiagPartV3",
    },
    {
        .name = "MatrixSetDiagV2",
        .summary = "Is MatrixSetDiagV3 with every diagonal aligned to the left.",
        .inputs = "input: T; diagonal: T; k: int32",
        .outputs = "output: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .lower = lower_second_version,
        .details = "MatrixSetDiagV3",
    },
    {
        .name = "Diag",
        .summary = "Makes a tensor of twice the rank, with the input where both indices are equal.",
        .inputs = "diagonal: T",
        .outputs = "output: T",
        .attrs = "T: {bfloat16, half, float, double, int32, int64}",
        .shape = diag_rule,
        .lower = lower_diag,
    },
    {
        .name = "DiagPart",
        .summary = "Takes the elements whose index has two equal halves.",
        .inputs = "input: T",
        .outputs = "diagonal: T",
        .attrs = "T: {bfloat16, half, float, double, int32, int64}",
        .shape = whole_diag_part_rule,
        .lower = lower_diag_part,
    },
    {0},
};
