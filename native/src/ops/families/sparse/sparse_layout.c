/* Ops that move the values of sparse tensors. */
#include <stdlib.h>

#include "core/memory.h"
#include "core/text.h"
#include "kernels/move.h"
#include "ops/lowering.h"
#include "ops/sparse.h"

/* The inputs that most of them start with. */
enum { INDICES, VALUES, SHAPE };

/* ---- To a dense tensor ---------------------------------------------------------------------- */

static ro_status to_dense_rule(ro_run *run) {
    ro_shape indices = run->in[0]->shape;
    int64_t count = indices.rank == 0 ? 1 : ro_dim(indices, 0);
    ro_dims shape;

    RO_TRY(ro_expect_ranks(run, 0, 0, 2));
    RO_TRY(ro_expect_shape(run, 1,
                           RO_VECTOR(indices.rank == 2            ? indices.dims[1]
                                     : indices.rank == RO_UNKNOWN ? RO_UNKNOWN
                                                                  : 1)));
    RO_TRY(run->in[2]->shape.rank != 0 ? ro_expect_shape(run, 2, RO_VECTOR(count)) : RO_OK);
    RO_TRY(ro_expect_rank(run, 3, 0));
    RO_TRY(ro_input_shape(run, 1, &shape));
    RO_TRY(ro_check_sparse_bounds(run->in[0], run->in[1]));
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status to_dense(ro_run *run) {
    const ro_tensor *indices = run->in[0], *values = run->in[2];
    ro_tensor *dense = run->out[0];
    bool must_rise = ro_attr_bool(run, "validate_indices");
    int64_t count = indices->shape.rank == 0 ? 1 : indices->shape.dims[0];

    /* Indices with no axes take no memory, so there may be any number, all alike. */
    if (dense->shape.rank == 0 && values->shape.rank == 0)
        count = ro_min(count, 2);

    ro_fill(dense, run->in[3]->data, run->threads);
    for (int64_t i = 0, previous = -1; i < count; i++) {
        int64_t place = 0;

        for (int32_t axis = 0, rank = dense->shape.rank; axis < rank; axis++)
            place = place * dense->shape.dims[axis] + ro_int_at(indices, i * rank + axis);
        if (must_rise && place <= previous)
            return ro_invalid("indices[%" PRId64 "] is %s", i,
                              place < previous ? "out of order: sparse.reorder sorts them"
                                               : "the same as the one before");

        ro_copy_elements(dense, place, values, values->shape.rank == 0 ? 0 : i, 1);
        previous = place;
    }
    return RO_OK;
}

static void to_dense_gradient(ro_backward *g) {
    ro_tensor *shape =
        ro_emit_concat(g, (ro_tensor *[]){RO_EMIT_INTS(g, -1), ro_emit(g, "Shape", g->x[1])}, 2,
                       ro_emit_int(g, 0));
    ro_tensor *taken = ro_emit(g, "GatherNd", g->dy[0], ro_emit(g, "Reshape", g->x[0], shape));

    g->dx[2] = ro_emit_unbroadcast(g, taken, g->x[2]);
    if (g->wants[3])
        g->dx[3] = ro_emit(g, "Sub", ro_emit_unbroadcast(g, g->dy[0], g->x[3]),
                           ro_emit_unbroadcast(g, taken, g->x[3]));
}

/* ---- Reshaping ------------------------------------------------------------------------------ */

static ro_status reshape_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 2));
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(ro_dim(run->in[0]->shape, 1))));
    RO_TRY(ro_expect_rank(run, 2, 1));

    RO_TRY(ro_output(run, 0, RO_MATRIX(ro_dim(run->in[0]->shape, 0), run->in[2]->size)));
    return ro_output(run, 1, RO_VECTOR(run->in[2]->size));
}

static ro_status find_new_shape(const ro_run *run, ro_shape old, ro_dims *shape) {
    int64_t size = ro_shape_size(old), *open = NULL;

    RO_TRY(ro_input_ints(run, 2, shape));
    for (int64_t *dim = shape->dims; dim < shape->dims + shape->rank; dim++) {
        if (*dim < -1 || (*dim == -1 && open))
            return ro_invalid("new_shape may have one -1, and nothing else that is negative");
        if (*dim == -1)
            *(open = dim) = 1;
    }
    RO_TRY(ro_shape_check(ro_shape_of(shape)));

    int64_t given = ro_shape_size(ro_shape_of(shape));
    if (open)
        *open = given > 0 && size % given == 0 ? size / given : RO_UNKNOWN;
    if (open ? *open == RO_UNKNOWN : given != size)
        return ro_invalid("a sparse tensor of shape %s cannot take the shape %s",
                          ro_shape_text(old), ro_shape_text(ro_shape_of(shape)));
    return RO_OK;
}

static ro_status reshape(ro_run *run) {
    const int64_t *from = run->in[0]->data;
    ro_dims old, shape;

    RO_TRY(reshape_rule(run));
    RO_TRY(ro_input_shape(run, 1, &old));
    RO_TRY(find_new_shape(run, ro_shape_of(&old), &shape));
    RO_TRY(ro_check_sparse_bounds(run->in[0], run->in[1]));
    memcpy(run->out[1]->data, shape.dims, ro_tensor_bytes(run->out[1]));

    for (int64_t *to = run->out[0]->data, *end = to + run->out[0]->size; to < end;
         to += shape.rank) {
        int64_t place = 0;

        for (int32_t axis = 0; axis < old.rank; axis++)
            place = place * old.dims[axis] + *from++;
        for (int32_t axis = shape.rank - 1; axis >= 0; place /= shape.dims[axis--])
            to[axis] = place % shape.dims[axis];
    }
    return RO_OK;
}

/* ---- Sorting -------------------------------------------------------------------------------- */

static ro_status reorder_rule(ro_run *run) {
    int64_t count, rank;

    RO_TRY(ro_expect_sparse(run, INDICES, &count, &rank));
    RO_TRY(ro_output(run, 0, RO_MATRIX(count, rank)));
    return ro_output(run, 1, RO_VECTOR(count));
}

typedef struct entry {
    const int64_t *index;
    int64_t rank, place;
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;

    for (int64_t axis = 0; axis < a->rank; axis++) {
        if (a->index[axis] != b->index[axis])
            return a->index[axis] < b->index[axis] ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static ro_status reorder(ro_run *run) {
    int64_t count = run->in[VALUES]->size, rank = run->in[SHAPE]->size;
    entry *entries = ro_calloc(count, sizeof *entries);
    if (!entries)
        return ro_failure();

    for (int64_t i = 0; i < count; i++)
        entries[i] = (entry){(const int64_t *)run->in[INDICES]->data + i * rank, rank, i};
    qsort(entries, count, sizeof *entries, compare_entries);

    for (int64_t i = 0; i < count; i++) {
        ro_copy_elements(run->out[0], i * rank, run->in[INDICES], entries[i].place * rank, rank);
        ro_copy_elements(run->out[1], i, run->in[VALUES], entries[i].place, 1);
    }
    ro_free(entries);
    return RO_OK;
}

static void reorder_gradient(ro_backward *g) {
    ro_tensor *shape = ro_emit_shape(g, g->x[VALUES]), *places = ro_emit_positions(g, shape);
    ro_tensor **moved = ro_emit_all(g, "SparseReorder", NULL, g->x[INDICES], places, g->x[SHAPE]);

    g->dx[VALUES] =
        ro_emit(g, "UnsortedSegmentSum", g->dy[1], ro_pick(moved, 1), ro_emit_size(g, shape));
}

/* ---- Filling empty rows --------------------------------------------------------------------- */

static ro_status output_filled(ro_run *run, int64_t count, int64_t rank) {
    RO_TRY(ro_output(run, 0, RO_MATRIX(count, rank)));
    return ro_output(run, 1, RO_VECTOR(count));
}

static ro_status fill_rows_rule(ro_run *run) {
    int64_t count, rank;

    RO_TRY(ro_expect_sparse(run, INDICES, &count, &rank));
    RO_TRY(ro_expect_rank(run, 3, 0));
    if (rank == 0)
        return ro_invalid("dense_shape must have a dimension for the rows, but it is empty");

    int64_t rows = ro_known_int(run->in[SHAPE], 0);
    if (rows < 0 && rows != RO_UNKNOWN_INT)
        return ro_invalid("dense_shape[0] must not be negative, but it is %" PRId64, rows);

    RO_TRY(ro_is_building(run) ? output_filled(run, RO_UNKNOWN, rank) : RO_OK);
    RO_TRY(ro_output(run, 2, RO_VECTOR(rows < 0 ? RO_UNKNOWN : rows)));
    return ro_output(run, 3, RO_VECTOR(count));
}

/* A counting sort by rows. `next` starts as a zero for each row. */
static ro_status deal_into_rows(ro_run *run, int64_t *next) {
    const int64_t *indices = run->in[INDICES]->data;
    int64_t count = run->in[VALUES]->size, rank = run->in[SHAPE]->size, rows = run->out[2]->size;
    int64_t *places = run->out[3]->data, total = 0;
    uint8_t *is_empty = run->out[2]->data;

    for (int64_t i = 0; i < count; i++) {
        if (indices[i * rank] < 0 || indices[i * rank] >= rows)
            return ro_invalid("indices[%" PRId64 ",0] must be in [0, %" PRId64
                              "), but it is %" PRId64,
                              i, rows, indices[i * rank]);
        next[indices[i * rank]]++;
    }
    for (int64_t row = 0; row < rows; row++) {
        int64_t length = next[row];

        is_empty[row] = length == 0;
        next[row] = total;
        total += ro_max(length, 1);
    }

    RO_TRY(output_filled(run, total, rank));
    ro_fill(run->out[0], NULL, 1);
    ro_fill(run->out[1], run->in[3]->data, 1);
    for (int64_t row = 0; row < rows; row++)
        ((int64_t *)run->out[0]->data)[next[row] * rank] = row;

    for (int64_t i = 0; i < count; i++) {
        places[i] = next[indices[i * rank]]++;
        ro_copy_elements(run->out[0], places[i] * rank, run->in[INDICES], i * rank, rank);
        ro_copy_elements(run->out[1], places[i], run->in[VALUES], i, 1);
    }
    return RO_OK;
}

static ro_status fill_rows(ro_run *run) {
    RO_TRY(fill_rows_rule(run));

    int64_t *next = ro_calloc(run->out[2]->size, sizeof *next);
    ro_status status = next ? deal_into_rows(run, next) : ro_failure();
    ro_free(next);
    return status;
}

static void fill_rows_gradient(ro_backward *g) {
    ro_tensor **parts = ro_emit_all(g, "SparseFillEmptyRowsGrad", NULL, g->y[3], g->dy[1]);

    g->dx[VALUES] = ro_pick(parts, 0);
    g->dx[3] = ro_pick(parts, 1);
}

static ro_status two_vectors_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 1));
    return ro_expect_rank(run, 1, 1);
}

static void lower_fill_rows_grad(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *places = ro_emit_expanded(g, g->x[0], 1);

    outputs[0] = ro_emit(g, "GatherNd", g->x[1], places);
    outputs[1] = ro_emit(
        g, "Sum",
        ro_emit(g, "TensorScatterUpdate", g->x[1], places, ro_emit(g, "ZerosLike", outputs[0])),
        ro_emit_int(g, 0));
}

/* ---- Slicing -------------------------------------------------------------------------------- */

static ro_status slice_rule(ro_run *run) {
    int64_t count, rank;

    RO_TRY(ro_expect_sparse(run, INDICES, &count, &rank));
    RO_TRY(ro_expect_shape(run, 3, RO_VECTOR(rank)));
    return ro_expect_shape(run, 4, RO_VECTOR(rank));
}

static void lower_slice(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *start = g->x[3], *size = g->x[4], *zero = ro_emit_number(g, start, 0);
    ro_tensor *moved = ro_emit(g, "Sub", g->x[INDICES], start);
    ro_tensor *is_inside = ro_emit(g, "LogicalAnd", ro_emit(g, "GreaterEqual", moved, zero),
                                   ro_emit(g, "Less", moved, size));
    ro_tensor *kept = ro_emit_true_places(g, ro_emit(g, "All", is_inside, ro_emit_int(g, 1)));
    ro_tensor *room = ro_emit(g, "Sub", g->x[SHAPE], start);

    outputs[0] = ro_emit_gather(g, moved, kept, 0);
    outputs[1] = ro_emit_gather(g, g->x[VALUES], kept, 0);
    outputs[2] = ro_emit(g, "Maximum", ro_emit(g, "Minimum", room, size), zero);
}

const ro_op_spec ro_sparse_layout_ops[] = {
    {
        .name = "SparseToDense",
        .summary = "Puts values at their indices in a tensor that is full of a default.",
        .inputs = "sparse_indices: Tindices; output_shape: Tindices; sparse_values: T; "
                  "default_value: T",
        .outputs = "dense: T",
        .attrs = "validate_indices: bool = true; T: type; Tindices: {int32, int64}",
        .flags = RO_OP_STRINGS,
        .shape = to_dense_rule,
        .kernel = to_dense,
        .gradient = to_dense_gradient,
    },
    {
        .name = "SparseReshape",
        .summary = "Gives the indices that a sparse tensor's values have under another shape.",
        .inputs = "input_indices: int64; input_shape: int64; new_shape: int64",
        .outputs = "output_indices: int64; output_shape: int64",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = reshape_rule,
        .kernel = reshape,
    },
    {
        .name = "SparseReorder",
        .summary = "Sorts the entries of a sparse tensor into row-major order.",
        .inputs = "input_indices: int64; input_values: T; input_shape: int64",
        .outputs = "output_indices: int64; output_values: T",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .shape = reorder_rule,
        .kernel = reorder,
        .gradient = reorder_gradient,
    },
    {
        .name = "SparseFillEmptyRows",
        .summary = "Puts a default at the start of each row of a sparse tensor that has no entry.",
        .inputs = "indices: int64; values: T; dense_shape: int64; default_value: T",
        .outputs = "output_indices: int64; output_values: T; empty_row_indicator: bool; "
                   "reverse_index_map: int64",
        .attrs = "T: type",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = fill_rows_rule,
        .kernel = fill_rows,
        .gradient = fill_rows_gradient,
    },
    {
        .name = "SparseFillEmptyRowsGrad",
        .summary = "Gives the gradients of SparseFillEmptyRows.",
        .inputs = "reverse_index_map: int64; grad_values: T",
        .outputs = "d_values: T; d_default_value: T",
        .attrs = "T: type",
        .shape = two_vectors_rule,
        .lower = lower_fill_rows_grad,
    },
    {
        .name = "SparseSlice",
        .summary = "Gives the part of a sparse tensor that lies in a box.",
        .inputs = "indices: int64; values: T; shape: int64; start: int64; size: int64",
        .outputs = "output_indices: int64; output_values: T; output_shape: int64",
        .attrs = "T: type",
        .flags = RO_OP_STRINGS,
        .shape = slice_rule,
        .lower = lower_slice,
    },
    {0},
};
