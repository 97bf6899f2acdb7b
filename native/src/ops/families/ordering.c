/* Ops that rank elements, or search among sorted ones. */
#include <math.h>

#include "core/pool.h"
#include "kernels/order.h"
#include "kernels/sort.h"
#include "ops/gradient.h"

/* ---- TopKV2 --------------------------------------------------------------------------------- */

static ro_status top_k_rule(ro_run *run) {
    ro_dims shape;
    int64_t k;

    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    RO_TRY(ro_input_count(run, 1, 0, &k));

    ro_dims_set(&shape, run->in[0]->shape);
    if (shape.rank != RO_UNKNOWN) {
        int64_t *length = &shape.dims[shape.rank - 1];

        if (*length != RO_UNKNOWN && k > *length)
            return ro_invalid("k must be at most %" PRId64 ", the length of input's last axis, but "
                              "it is %" PRId64,
                              *length, k);
        RO_TRY(ro_expect_room(run, "index_type", *length - 1));
        *length = k;
    }

    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    return ro_output(run, 1, ro_shape_of(&shape));
}

static ro_status top_k(ro_run *run) {
    return ro_top_k(run->out[0], run->out[1], run->in[0], run->threads);
}

/* Takes k gradients of each row back to their places in the flattened input, whatever the rank. */
static ro_tensor *emit_taken_back(ro_backward *g, ro_tensor *dy, ro_tensor *columns, ro_tensor *k) {
    const ro_setting *as_int64 = RO_WITH({"out_type", {RO_INT64}});
    ro_tensor *input = g->x[0], *flat = ro_emit_ints(g, (const int64_t[]){-1}, 1);
    ro_tensor *zero = ro_emit_cast(g, ro_emit_int(g, 0), RO_INT64);
    ro_tensor *one = ro_emit_cast(g, ro_emit_int(g, 1), RO_INT64);

    ro_tensor *shape = ro_emit_with(g, "Shape", as_int64, input);
    ro_tensor *last_axis = ro_emit(g, "Sub", ro_emit(g, "Rank", input), ro_emit_int(g, 1));
    ro_tensor *length = ro_emit(g, "GatherV2", shape, last_axis, zero);

    ro_tensor *indices = ro_emit_cast(g, ro_emit(g, "Reshape", columns, flat), RO_INT64);
    ro_tensor *numbers = ro_emit(g, "Range", zero, ro_emit_with(g, "Size", as_int64, indices), one);
    ro_tensor *rows = ro_emit(g, "FloorDiv", numbers, ro_emit_cast(g, k, RO_INT64));
    ro_tensor *places = ro_emit(g, "AddV2", ro_emit(g, "Mul", rows, length), indices);

    ro_tensor *spread = ro_emit(g, "UnsortedSegmentSum", ro_emit(g, "Reshape", dy, flat), places,
                                ro_emit_with(g, "Size", as_int64, input));
    return ro_emit(g, "Reshape", spread, shape);
}

static void top_k_gradient(ro_backward *g) {
    g->dx[0] = emit_taken_back(g, g->dy[0], g->y[1], g->x[1]);
}

/* ---- Sort ----------------------------------------------------------------------------------- */

static ro_status sort_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;

    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    if (shape.rank != RO_UNKNOWN && shape.dims[shape.rank - 1] > INT32_MAX)
        return ro_invalid("input's last axis must have at most %d elements, but its shape is %s",
                          INT32_MAX, ro_shape_text(shape));
    return ro_output(run, 0, shape);
}

static ro_status sort(ro_run *run) {
    return ro_sort(run->out[0], run->in[0], ro_attr_bool(run, "descending"), run->threads);
}

/* A rising order is a falling one of the reversed rows, reversed. That keeps ties in order too. */
static ro_tensor *emit_turned(ro_backward *g, ro_tensor *rows) {
    if (ro_attr_bool(&g->forward, "descending"))
        return rows;
    return ro_emit(g, "ReverseV2", rows, RO_EMIT_INTS(g, -1));
}

static ro_tensor *emit_row_length(ro_backward *g) {
    ro_tensor *last_axis = ro_emit(g, "Sub", ro_emit(g, "Rank", g->x[0]), ro_emit_int(g, 1));
    return ro_emit_gather(g, ro_emit(g, "Shape", g->x[0]), last_axis, 0);
}

static void sort_gradient(ro_backward *g) {
    ro_tensor *length = emit_row_length(g);
    ro_tensor *columns =
        ro_pick(ro_emit_all(g, "TopKV2", NULL, emit_turned(g, g->x[0]), length), 1);

    g->dx[0] = emit_turned(g, emit_taken_back(g, emit_turned(g, g->dy[0]), columns, length));
}

static void lower_sort(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *length = emit_row_length(g);
    outputs[0] = emit_turned(g, ro_emit(g, "TopKV2", emit_turned(g, g->x[0]), length));
}

/* ---- InTopKV2 ------------------------------------------------------------------------------- */

/* k is an input, except in the older op, where it is an attr. */
static ro_status find_k(const ro_run *run, int64_t *k) {
    if (run->num_inputs > 2)
        return ro_input_int(run, 2, k);

    *k = ro_attr_int(run, "k");
    return RO_OK;
}

static ro_status in_top_k_rule(ro_run *run) {
    int64_t k;

    RO_TRY(ro_expect_rank(run, 0, 2));
    RO_TRY(find_k(run, &k));

    int64_t rows = ro_dim(run->in[0]->shape, 0);
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(rows)));
    return ro_output(run, 0, RO_VECTOR(ro_max(rows, ro_dim(run->in[1]->shape, 0))));
}

static bool is_among_best(const float *scores, int64_t classes, int64_t target, int64_t k) {
    int64_t better = 0;
    int32_t all_finite = 1;

    if (target < 0 || target >= classes)
        return false;

    for (int64_t i = 0; i < classes; i++) {
        better += scores[i] > scores[target];
        all_finite &= fabsf(scores[i]) < INFINITY;
    }
    return all_finite && better < k;
}

static void rank_targets(void *argument, int64_t begin, int64_t end) {
    const ro_run *run = argument;
    const float *scores = run->in[0]->data;
    int64_t classes = run->in[0]->shape.dims[1], k = 0;
    uint8_t *results = run->out[0]->data;

    find_k(run, &k);
    for (int64_t row = begin; row < end; row++)
        results[row] =
            is_among_best(scores + row * classes, classes, ro_int_at(run->in[1], row), k);
}

/* A lowering needs a mask as large as the scores, and takes five times as long. */
static ro_status in_top_k(ro_run *run) {
    int64_t row_bytes = run->in[0]->shape.dims[1] * (int64_t)sizeof(float);

    ro_parallel_for(run->threads, run->out[0]->size, ro_grain(row_bytes), rank_targets, run);
    return RO_OK;
}

/* ---- LowerBound and UpperBound -------------------------------------------------------------- */

enum { BEFORE_EQUAL, PAST_EQUAL };

static ro_status bound_rule(ro_run *run) {
    ro_shape sorted = run->in[0]->shape, values = run->in[1]->shape;

    RO_TRY(ro_expect_rank(run, 0, 2));
    RO_TRY(ro_expect_shape(run, 1, RO_MATRIX(ro_dim(sorted, 0), RO_UNKNOWN)));
    RO_TRY(ro_expect_room(run, "out_type", ro_dim(sorted, 1)));

    int64_t rows = ro_max(ro_dim(sorted, 0), ro_dim(values, 0));
    return ro_output(run, 0, RO_MATRIX(rows, ro_dim(values, 1)));
}

static ro_status bound(ro_run *run) {
    bool past_equal = run->op->spec.variant == PAST_EQUAL;

    ro_search_sorted(run->out[0], run->in[0], run->in[1], past_equal, run->threads);
    return RO_OK;
}

#define BOUND                                                                                      \
    .inputs = "sorted_inputs: T; values: T", .outputs = "output: out_type",                        \
    .attrs = "T: type; out_type: {int32, int64} = DT_INT32", .shape = bound_rule, .kernel = bound

const ro_op_spec ro_ordering_ops[] = {
    {
        .name = "TopKV2",
        .summary = "Gives the k greatest elements along the last axis, in order, and their places.",
        .inputs = "input: T; k: Tk",
        .outputs = "values: T; indices: index_type",
        .attrs = "sorted: bool = true; T: numbertype; Tk: {int16, int32, int64} = DT_INT32; "
                 "index_type: {int16, int32, int64} = DT_INT32",
        .shape = top_k_rule,
        .kernel = top_k,
        .gradient = top_k_gradient,
    },
    {
        .name = "Sort",
        .summary = "Sorts along the last axis. NaN is the greatest, and ties keep their order.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = "descending: bool = false; T: numbertype",
        .flags = RO_OP_OWN,
        .shape = sort_rule,
        .kernel = sort,
        .gradient = sort_gradient,
        .lower = lower_sort,
    },
    {
        .name = "InTopK",
        .summary = "Does what InTopKV2 does, with k as an attr.",
        .inputs = "predictions: float; targets: T",
        .outputs = "precision: bool",
        .attrs = "k: int; T: {int32, int64} = DT_INT32",
        .shape = in_top_k_rule,
        .kernel = in_top_k,
    },
    {
        .name = "InTopKV2",
        .summary = "Tells whether each row is finite, and fewer than k of it beat its target.",
        .inputs = "predictions: float; targets: T; k: T",
        .outputs = "precision: bool",
        .attrs = "T: {int32, int64} = DT_INT32",
        .shape = in_top_k_rule,
        .kernel = in_top_k,
    },
    {
        .name = "LowerBound",
        .summary = "Gives the first place in its sorted row where each value could be inserted.",
        BOUND,
        .variant = BEFORE_EQUAL,
    },
    {
        .name = "UpperBound",
        .summary = "Gives the last place in its sorted row where each value could be inserted.",
        BOUND,
        .variant = PAST_EQUAL,
    },
    {0},
};
