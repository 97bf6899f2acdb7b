/* Ops that combine the rows of a tensor that belong to one segment. */
#include <float.h>

#include "kernels/arithmetic.h"
#include "kernels/convert.h"
#include "kernels/move.h"
#include "kernels/rows.h"
#include "ops/gradient.h"

/* ---- Unsorted segments ---------------------------------------------------------------------- */

static ro_status check_ids(const ro_tensor *ids, int64_t count) {
    for (int64_t i = 0; i < ids->size; i++) {
        int64_t id = ids->dtype == RO_INT64 ? ((const int64_t *)ids->data)[i] : ro_int_at(ids, i);
        if (id >= count)
            return ro_invalid("segment_ids must be less than num_segments, but its element "
                              "%" PRId64 " is %" PRId64,
                              i, id);
    }
    return RO_OK;
}

static ro_status segment_rule(ro_run *run) {
    ro_shape data = run->in[0]->shape, ids = run->in[1]->shape;
    int64_t count;
    ro_dims shape;

    RO_TRY(ro_input_count(run, 2, 0, &count));
    if (data.rank == RO_UNKNOWN || ids.rank == RO_UNKNOWN)
        return ro_output(run, 0, RO_ANY_SHAPE);
    if (ids.rank > data.rank || !ro_shape_compatible(ro_subshape(data, 0, ids.rank), ids))
        return ro_invalid("the shape of data must start with that of segment_ids, but they are %s "
                          "and %s",
                          ro_shape_text(data), ro_shape_text(ids));
    if (!ro_is_building(run)) /* Here, because an empty output skips the kernel. */
        RO_TRY(check_ids(run->in[1], count));

    ro_dims_set(&shape, RO_VECTOR(count));
    RO_TRY(ro_dims_extend(&shape, ro_subshape(data, ids.rank, data.rank)));
    return ro_output(run, 0, ro_shape_of(&shape));
}

/* Stores the greatest or the least finite value of a dtype. */
static ro_status store_limit(ro_dtype dtype, void *element, bool greatest) {
    static const double largest[RO_DTYPE_LIMIT] = {
        [RO_FLOAT16] = 0x1.ffcp15,
        [RO_BFLOAT16] = 0x1.fep127,
        [RO_FLOAT32] = FLT_MAX,
        [RO_FLOAT64] = DBL_MAX,
    };

    if (ro_dtype_in(dtype, RO_FLOATS))
        return ro_store_float(dtype, element, 0, greatest ? largest[dtype] : -largest[dtype]);
    if (ro_dtype_in(dtype, RO_UNSIGNED)) {
        memset(element, greatest ? 0xff : 0, ro_sizeof(dtype));
        return RO_OK;
    }

    int64_t most = INT64_MAX >> (64 - 8 * ro_sizeof(dtype));
    return ro_store_int(dtype, element, 0, greatest ? most : -most - 1);
}

static ro_status combine_segments(ro_run *run) {
    ro_update update = run->op->spec.variant;
    const ro_tensor *data = run->in[0], *ids = run->in[1];
    ro_tensor *output = run->out[0];
    int64_t count = output->shape.dims[0];
    uint64_t start;
    ro_loop *loop;
    ro_picks picks;

    if (update == RO_UPDATE_MIN || update == RO_UPDATE_MAX)
        RO_TRY(store_limit(data->dtype, &start, update == RO_UPDATE_MIN));
    else
        RO_TRY(ro_store_int(data->dtype, &start, 0, update == RO_UPDATE_MUL));
    RO_TRY(ro_update_loop(update, data, &loop));
    RO_TRY(ro_picks_init(&picks, ids, ids->size, RO_VECTOR(count), true));

    ro_fill(output, &start, run->threads);
    ro_scatter_rows(output->data, output->size / count, &picks, update, loop, data, run->threads);
    ro_picks_free(&picks);
    return RO_OK;
}

/* ---- Sorted segments ------------------------------------------------------------------------ */

/* A mean is a sum that is then divided. */
enum { MEAN = RO_UPDATE_DIV };

static ro_status count_sorted(const ro_tensor *ids, int64_t *count) {
    int64_t last = 0;

    for (int64_t i = 0; i < ids->size; last = ro_int_at(ids, i++)) {
        if (ro_int_at(ids, i) < last || ro_int_at(ids, i) == INT64_MAX)
            return ro_invalid("segment_ids must be sorted and not negative, but its element "
                              "%" PRId64 " is %" PRId64,
                              i, ro_int_at(ids, i));
    }
    *count = ids->size > 0 ? last + 1 : 0;
    return RO_OK;
}

static ro_status sorted_rule(ro_run *run) {
    int64_t count = RO_UNKNOWN;
    ro_dims shape;

    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(ro_dim(run->in[0]->shape, 0))));
    if (!ro_is_building(run))
        RO_TRY(count_sorted(run->in[1], &count));

    ro_dims_set(&shape, run->in[0]->shape);
    shape.dims[0] = count;
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status fold_sorted(ro_tensor *output, const ro_tensor *data, const ro_tensor *ids,
                             int32_t how) {
    int64_t width = output->size / output->shape.dims[0], bytes = ro_sizeof(data->dtype);
    uint64_t number;
    ro_loop *fold;

    RO_TRY(ro_update_loop(how == MEAN ? RO_UPDATE_ADD : how, data, &fold));
    RO_TRY(ro_store_int(data->dtype, &number, 0, how == RO_UPDATE_MUL));
    ro_fill(output, &number, 1);

    for (int64_t first = 0, end; first < ids->size; first = end) {
        int64_t id = ro_int_at(ids, first);
        char *row = (char *)output->data + id * width * bytes, *rows = data->data;

        memcpy(row, rows + first * width * bytes, width * bytes);
        for (end = first + 1; end < ids->size && ro_int_at(ids, end) == id; end++)
            fold((char *[]){row, row, rows + end * width * bytes}, (int64_t[]){bytes, bytes, bytes},
                 width);

        if (how == MEAN) {
            RO_TRY(ro_store_int(data->dtype, &number, 0, end - first));
            ro_loop_for(&ro_div_loops, data->dtype)((char *[]){row, row, (char *)&number},
                                                    (int64_t[]){bytes, bytes, 0}, width);
        }
    }
    return RO_OK;
}

static ro_status combine_sorted(ro_run *run) {
    ro_dtype working = ro_working_dtype(run->in[0]->dtype);
    ro_tensor *output = ro_stand_in(run->out[0], working);
    if (!output)
        return ro_failure();

    ro_tensor *data = ro_converted(run->in[0], working, run->threads);
    ro_status status =
        data ? fold_sorted(output, data, run->in[1], run->op->spec.variant) : ro_failure();
    ro_unref(data);
    return ro_hand_back(status, run->out[0], output, run->threads);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* The rows of a table that ids pick, and zeros for an id that is out of range. */
static ro_tensor *look_up(ro_backward *g, ro_tensor *table, ro_tensor *ids) {
    const ro_setting *lenient = RO_WITH({"bad_indices_policy", ro_emit_text(g, "IGNORE")});
    return ro_emit_with(g, "GatherNd", lenient, table, ro_emit_expanded(g, ids, -1));
}

static ro_tensor *num_segments(ro_backward *g) {
    if (g->forward.num_inputs > 2)
        return g->x[2];
    return ro_emit_length(g, g->y[0], 0);
}

static ro_tensor *sum_segments(ro_backward *g, ro_tensor *data) {
    return ro_emit(g, "UnsortedSegmentSum", data, g->x[1], num_segments(g));
}

static void segment_mean_gradient(ro_backward *g) {
    ro_tensor *counts = sum_segments(g, ro_emit(g, "OnesLike", g->x[0]));
    g->dx[0] = look_up(g, ro_emit(g, "DivNoNan", g->dy[0], counts), g->x[1]);
}

static void segment_sum_gradient(ro_backward *g) {
    g->dx[0] = look_up(g, g->dy[0], g->x[1]);
}

/* Elements that tie share the gradient equally. */
static void segment_extreme_gradient(ro_backward *g) {
    ro_tensor *winners = ro_emit_matches(g, g->x[0], look_up(g, g->y[0], g->x[1]));
    ro_tensor *shares = ro_emit(g, "DivNoNan", g->dy[0], sum_segments(g, winners));

    g->dx[0] = ro_emit(g, "MulNoNan", look_up(g, shares, g->x[1]), winners);
}

/* The product of a segment's other elements is a quotient, except for an element that is 0. */
static void segment_prod_gradient(ro_backward *g) {
    ro_tensor *x = g->x[0], *ids = g->x[1], *zeros = ro_emit_matches(g, x, ro_emit_number(g, x, 0));
    ro_tensor *nonzero = ro_emit(g, "AddV2", x, zeros);
    ro_tensor *without_zeros = ro_emit(g, "UnsortedSegmentProd", nonzero, ids, num_segments(g));
    ro_tensor *has_one_zero = ro_emit(g, "Equal", sum_segments(g, zeros), ro_emit_number(g, x, 1));

    ro_tensor *at_zero = ro_emit_where(g, has_one_zero, ro_emit(g, "Mul", g->dy[0], without_zeros));
    ro_tensor *elsewhere = look_up(g, ro_emit(g, "Mul", g->dy[0], g->y[0]), ids);

    g->dx[0] = ro_emit(g, "SelectV2", ro_emit_cast(g, zeros, RO_BOOL), look_up(g, at_zero, ids),
                       ro_emit(g, "RealDiv", elsewhere, nonzero));
}

#define SEGMENT_OP(index_dtypes, update)                                                           \
    .inputs = "data: T; segment_ids: Tindices; num_segments: Tnumsegments",                        \
    .outputs = "output: T",                                                                        \
    .attrs = "T: numbertype; Tindices: " index_dtypes "; Tnumsegments: {int32, int64} = DT_INT32", \
    .shape = segment_rule, .kernel = combine_segments, .variant = (update)

#define SORTED_OP(how)                                                                             \
    .inputs = "data: T; segment_ids: Tindices", .outputs = "output: T",                            \
    .attrs = "T: numbertype; Tindices: {int32, int64}", .shape = sorted_rule,                      \
    .kernel = combine_sorted, .variant = (how)

const ro_op_spec ro_segment_ops[] = {
    {
        .name = "SegmentSum",
        .summary = "Adds up the rows of data in each segment. The ids are sorted.",
        SORTED_OP(RO_UPDATE_ADD),
        .gradient = segment_sum_gradient,
    },
    {
        .name = "SegmentProd",
        .summary = "Multiplies the rows of data in each segment. The ids are sorted.",
        SORTED_OP(RO_UPDATE_MUL),
        .gradient = segment_prod_gradient,
    },
    {
        .name = "SegmentMean",
        .summary = "Gives each segment's mean, or 0 if it is empty. The ids are sorted.",
        SORTED_OP(MEAN),
        .gradient = segment_mean_gradient,
    },
    {
        .name = "SegmentMax",
        .summary = "Gives each segment's maximum, or 0 if it is empty. The ids are sorted.",
        SORTED_OP(RO_UPDATE_MAX),
        .gradient = segment_extreme_gradient,
    },
    {
        .name = "SegmentMin",
        .summary = "Gives each segment's minimum, or 0 if it is empty. The ids are sorted.",
        SORTED_OP(RO_UPDATE_MIN),
        .gradient = segment_extreme_gradient,
    },
    {
        .name = "UnsortedSegmentSum",
        .summary = "Adds up the rows of data in each segment. A negative id drops its row.",
        SEGMENT_OP("{int16, int32, int64}", RO_UPDATE_ADD),
        .gradient = segment_sum_gradient,
    },
    {
        .name = "UnsortedSegmentProd",
        .summary = "Multiplies the rows of data in each segment. A negative id drops its row.",
        SEGMENT_OP("{int32, int64}", RO_UPDATE_MUL),
        .gradient = segment_prod_gradient,
    },
    {
        .name = "UnsortedSegmentMax",
        .summary = "Gives each segment's maximum, which is at least the lowest finite value.",
        SEGMENT_OP("{int32, int64}", RO_UPDATE_MAX),
        .gradient = segment_extreme_gradient,
    },
    {
        .name = "UnsortedSegmentMin",
        .summary = "Gives each segment's minimum, which is at most the highest finite value.",
        SEGMENT_OP("{int32, int64}", RO_UPDATE_MIN),
        .gradient = segment_extreme_gradient,
    },
    {0},
};
