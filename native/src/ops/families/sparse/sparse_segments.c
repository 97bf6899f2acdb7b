/* Ops that gather rows and combine those of each segment, as a bag of embeddings does. */
#include "ops/lowering.h"

enum { DATA, INDICES, IDS, COUNT };

/* What a segment's sum is divided by: nothing, its number of rows, or the root of that. */
enum { SUM, MEAN, SQRT_N };

static ro_status check_lists(const ro_run *run) {
    RO_TRY(ro_expect_ranks(run, DATA, 1, RO_MAX_RANK));
    RO_TRY(ro_expect_rank(run, INDICES, 1));
    RO_TRY(ro_expect_shape(run, IDS, RO_VECTOR(run->in[INDICES]->size)));
    return run->num_inputs > COUNT ? ro_expect_rank(run, COUNT, 0) : RO_OK;
}

static ro_status segments_rule(ro_run *run) {
    const ro_tensor *ids = run->in[IDS];

    RO_TRY(check_lists(run));
    for (int64_t i = 0, least = 0; ids->data && i < ids->size; least = ro_int_at(ids, i++)) {
        if (ro_int_at(ids, i) < least)
            return ro_invalid("segment_ids must be sorted and not negative, but item %" PRId64
                              " is %" PRId64,
                              i, ro_int_at(ids, i));
    }
    return RO_OK;
}

/* Divides a tensor that has a row for each of `count` segments. */
static ro_tensor *averaged(ro_backward *g, ro_tensor *x, ro_tensor *count) {
    int32_t how = g->forward.op->spec.variant;
    if (how == SUM || !x)
        return x;

    ro_tensor *ids = g->x[IDS], *one = ro_emit_number(g, ids, 1);
    ro_tensor *sizes = ro_emit(g, "UnsortedSegmentSum", ro_emit(g, "OnesLike", ids), ids, count);
    ro_tensor *divisors = ro_emit_cast(g, ro_emit(g, "Maximum", sizes, one), x->dtype);
    ro_tensor *ones = ro_emit(g, "OnesLike", ro_emit_subshape(g, x, 1, RO_MAX_RANK));
    ro_tensor *column = ro_emit(g, "ConcatV2", RO_EMIT_INTS(g, -1), ones, ro_emit_int(g, 0));

    divisors = how == SQRT_N ? ro_emit(g, "Sqrt", divisors) : divisors;
    return ro_emit(g, "RealDiv", x, ro_emit(g, "Reshape", divisors, column));
}

static ro_tensor *segment_count(ro_backward *g) {
    if (g->forward.num_inputs > COUNT)
        return g->x[COUNT];

    ro_tensor *ids = ro_emit_cast(g, g->x[IDS], RO_INT64);
    ro_tensor *last = ro_emit(g, "Max", ids, ro_emit_int(g, 0));
    return ro_emit_plus(g, ro_emit(g, "Maximum", last, ro_emit_number(g, ids, -1)), 1);
}

static void lower_segments(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *count = segment_count(g);
    ro_tensor *rows = ro_emit_widened(g, ro_emit_gather(g, g->x[DATA], g->x[INDICES], 0));
    ro_tensor *sums = ro_emit(g, "UnsortedSegmentSum", rows, g->x[IDS], count);

    outputs[0] = ro_emit_cast(g, averaged(g, sums, count), g->x[DATA]->dtype);
}

/* ---- Gradients ------------------------------------------------------------------------------ */

static void segments_gradient(ro_backward *g) {
    static const char *const ops[][2] = {
        [SUM] = {"SparseSegmentSumGrad", "SparseSegmentSumGradV2"},
        [MEAN] = {"SparseSegmentMeanGrad", "SparseSegmentMeanGradV2"},
        [SQRT_N] = {"SparseSegmentSqrtNGrad", "SparseSegmentSqrtNGradV2"},
    };
    bool is_sparse = ro_attr_bool(&g->forward, "sparse_gradient");
    ro_tensor *rows = ro_emit_length(g, g->x[DATA], 0);
    ro_tensor **parts = ro_emit_all(g, ops[g->forward.op->spec.variant][is_sparse], NULL, g->dy[0],
                                    g->x[INDICES], g->x[IDS], rows);

    if (is_sparse)
        g->sparse_dx[DATA] =
            ro_sparse_gradient(ro_pick(parts, 0), ro_pick(parts, 1), ro_emit_shape(g, g->x[DATA]));
    else
        g->dx[DATA] = ro_pick(parts, 0);
}

static ro_status grad_rule(ro_run *run) {
    RO_TRY(check_lists(run));
    return ro_expect_indices(run, INDICES, ro_known_int(run->in[COUNT], 0));
}

/* With a second output, the first has only the rows that are in use, in order. */
static void lower_grad(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *rows = g->x[INDICES], *count = g->x[COUNT];
    ro_tensor *segments = ro_emit_length(g, g->x[DATA], 0);
    ro_tensor *shares =
        ro_emit_gather(g, averaged(g, ro_emit_widened(g, g->x[DATA]), segments), g->x[IDS], 0);

    if (g->forward.num_outputs > 1) {
        ro_tensor **top = ro_emit_all(g, "TopKV2", NULL, rows, ro_emit(g, "Size", rows));
        ro_tensor *used =
            ro_emit(g, "Unique", ro_emit(g, "ReverseV2", ro_pick(top, 0), RO_EMIT_INTS(g, 0)));
        ro_tensor *places =
            ro_emit(g, "LowerBound", ro_emit_expanded(g, used, 0), ro_emit_expanded(g, rows, 0));

        outputs[1] = used;
        rows = ro_emit(g, "Reshape", places, RO_EMIT_INTS(g, -1));
        count = ro_emit(g, "Size", used);
    }
    outputs[0] =
        ro_emit_cast(g, ro_emit(g, "UnsortedSegmentSum", shares, rows, count), g->x[DATA]->dtype);
}

#define FLOATS "T: {bfloat16, half, float, double}; "
#define INDEX ": {int32, int64} = DT_INT32"
#define LISTS "indices: Tidx; segment_ids: Tsegmentids"

#define SEGMENTS_OP(how, dtypes, count_input, count_attr)                                          \
    .inputs = "data: T; " LISTS count_input, .outputs = "output: T",                               \
    .attrs =                                                                                       \
        dtypes "Tidx" INDEX count_attr "; Tsegmentids" INDEX "; sparse_gradient: bool = false",    \
    .shape = segments_rule, .lower = lower_segments, .gradient = segments_gradient,                \
    .variant = (how)

#define GRAD_OP(how, count_input, more_outputs)                                                    \
    .inputs = "grad: T; " LISTS "; " count_input ": int32", .outputs = "output: T" more_outputs,   \
    .attrs = FLOATS "Tidx" INDEX "; Tsegmentids" INDEX, .shape = grad_rule, .lower = lower_grad,   \
    .variant = (how)

#define OPEN_OP(how, dtypes) SEGMENTS_OP(how, dtypes, "", "")
#define COUNTED_OP(how, dtypes)                                                                    \
    SEGMENTS_OP(how, dtypes, "; num_segments: Tnumsegments", "; Tnumsegments" INDEX)
#define DENSE_GRAD_OP(how) GRAD_OP(how, "output_dim0", "")
#define SPARSE_GRAD_OP(how) GRAD_OP(how, "dense_output_dim0", "; sorted_unique_indices: Tidx")

const ro_op_spec ro_sparse_segment_ops[] = {
    {
        .name = "SparseSegmentSum",
        .summary = "Adds up the rows that indices pick, by their sorted segment_ids.",
        OPEN_OP(SUM, "T: realnumbertype; "),
    },
    {
        .name = "SparseSegmentSumWithNumSegments",
        .summary = "Is SparseSegmentSum with a given number of segments.",
        COUNTED_OP(SUM, "T: realnumbertype; "),
    },
    {
        .name = "SparseSegmentSumGrad",
        .summary = "Gives the gradient of SparseSegmentSum.",
        DENSE_GRAD_OP(SUM),
    },
    {
        .name = "SparseSegmentSumGradV2",
        .summary = "Gives the gradient of SparseSegmentSum for the rows in use.",
        SPARSE_GRAD_OP(SUM),
    },
    {
        .name = "SparseSegmentMean",
        .summary = "Averages the rows that indices pick, by their sorted segment_ids.",
        OPEN_OP(MEAN, FLOATS),
    },
    {
        .name = "SparseSegmentMeanWithNumSegments",
        .summary = "Is SparseSegmentMean with a given number of segments.",
        COUNTED_OP(MEAN, FLOATS),
    },
    {
        .name = "SparseSegmentMeanGrad",
        .summary = "Gives the gradient of SparseSegmentMean.",
        DENSE_GRAD_OP(MEAN),
    },
    {
        .name = "SparseSegmentMeanGradV2",
        .summary = "Gives the gradient of SparseSegmentMean for the rows in use.",
        SPARSE_GRAD_OP(MEAN),
    },
    {
        .name = "SparseSegmentSqrtN",
        .summary = "Divides SparseSegmentSum by the root of each segment's size.",
        OPEN_OP(SQRT_N, FLOATS),
    },
    {
        .name = "SparseSegmentSqrtNWithNumSegments",
        .summary = "Is SparseSegmentSqrtN with a given number of segments.",
        COUNTED_OP(SQRT_N, FLOATS),
    },
    {
        .name = "SparseSegmentSqrtNGrad",
        .summary = "Gives the gradient of SparseSegmentSqrtN.",
        DENSE_GRAD_OP(SQRT_N),
    },
    {
        .name = "SparseSegmentSqrtNGradV2",
        .summary = "Gives the gradient of SparseSegmentSqrtN for the rows in use.",
        SPARSE_GRAD_OP(SQRT_N),
    },
    {0},
};
