/* Ops that read the parts of a tensor or a variable that indices pick. */
#include "core/pool.h"
#include "core/text.h"
#include "kernels/rows.h"
#include "ops/gradient.h"
#include "ops/whole.h"

static int64_t size_of(ro_shape shape, int32_t first, int32_t end) {
    int64_t size = 1;

    for (int32_t axis = first; axis < end; axis++)
        size *= shape.dims[axis];
    return size;
}

/* Fills the output with `count` picks from axes `axis` up to `end`. */
static ro_status copy_picks(ro_run *run, const ro_whole *whole, int32_t batch_dims, int32_t axis,
                            int32_t end, int64_t count, bool ignore_bad) {
    ro_shape shape = whole->shape;
    ro_picks picks;
    ro_gather_layout layout = {
        .batches = size_of(shape, 0, batch_dims),
        .tables = size_of(shape, batch_dims, axis),
        .height = size_of(shape, axis, end),
        .row_bytes = size_of(shape, end, shape.rank) * ro_sizeof(whole->value->dtype),
    };

    /* Empty lists of coordinates cost nothing to pass, so there may be any number of them. */
    if (run->in[1]->size == 0 && run->out[0]->size == 0)
        return RO_OK;

    RO_TRY(ro_picks_init(&picks, run->in[1], count, ro_subshape(shape, axis, end), ignore_bad));
    ro_gather_rows(run->out[0], whole->value->data, layout, &picks, run->threads);
    ro_picks_free(&picks);
    return RO_OK;
}

static ro_status gathered_shape(ro_shape params, ro_shape indices, int32_t batch_dims, int32_t axis,
                                ro_dims *shape) {
    if (batch_dims > axis)
        return ro_invalid("batch_dims must be at most the axis, %d, but it is %d", axis,
                          batch_dims);

    ro_dims_set(shape, ro_subshape(params, 0, batch_dims));
    if (batch_dims > 0 && !ro_dims_merge(shape, ro_subshape(indices, 0, batch_dims)))
        return ro_invalid("params and indices must agree in their first %d dimensions, but their "
                          "shapes are %s and %s",
                          batch_dims, ro_shape_text(params), ro_shape_text(indices));

    RO_TRY(ro_dims_extend(shape, ro_subshape(params, batch_dims, axis)));
    RO_TRY(ro_dims_extend(shape, ro_subshape(indices, batch_dims, indices.rank)));
    return ro_dims_extend(shape, ro_subshape(params, axis + 1, params.rank));
}

/* It is the first attr of those ops that have it. */
static int64_t batch_dims_of(const ro_run *run) {
    return run->op->attrs[0].kind == RO_ATTR_INT ? run->attrs[0].i : 0;
}

/* A loop picks one short row in each step. Any doubt leaves the case to the general way. */
static bool picks_one_row(const ro_run *run, const ro_whole *whole, int64_t *row) {
    const ro_tensor *indices = run->in[1], *axis = run->num_inputs > 2 ? run->in[2] : NULL;

    if (!whole->value || indices->shape.rank != 0 || whole->shape.rank == 0 ||
        (axis && (axis->shape.rank != 0 || ro_int_at(axis, 0) != 0)))
        return false;

    *row = ro_int_at(indices, 0);
    return *row >= 0 && *row < whole->shape.dims[0];
}

static ro_status copy_row(ro_run *run, const ro_whole *whole, int64_t row) {
    RO_TRY(ro_output(run, 0, ro_subshape(whole->shape, 1, whole->shape.rank)));

    int64_t bytes = ro_tensor_bytes(run->out[0]);
    ro_parallel_copy(run->threads, run->out[0]->data, (char *)whole->value->data + row * bytes,
                     bytes);
    ro_count_objects(run->out[0]);
    return RO_OK;
}

/* Without an input for it, the axis is the first after the batch dimensions. */
static ro_status gather(ro_run *run, ro_whole *whole) {
    ro_shape params = whole->shape, indices = run->in[1]->shape;
    int64_t batch_dims = batch_dims_of(run), given_axis = 0, row;
    int32_t axis;
    ro_dims shape;

    if (batch_dims == 0 && picks_one_row(run, whole, &row))
        return copy_row(run, whole, row);
    if (run->num_inputs > 2)
        RO_TRY(ro_input_int(run, 2, &given_axis));
    if (params.rank == 0)
        return ro_invalid("params must have rank at least 1, but it is a scalar");
    if (params.rank == RO_UNKNOWN || indices.rank == RO_UNKNOWN)
        return ro_output(run, 0, RO_ANY_SHAPE);

    if (batch_dims < -indices.rank || batch_dims > indices.rank)
        return ro_invalid("batch_dims must be in [%d, %d], but it is %" PRId64, -indices.rank,
                          indices.rank, batch_dims);
    if (batch_dims < 0)
        batch_dims += indices.rank;

    if (given_axis == RO_UNKNOWN_INT) {
        RO_TRY(ro_dims_unknown(&shape, params.rank - 1 + indices.rank - batch_dims));
        return ro_output(run, 0, ro_shape_of(&shape));
    }

    RO_TRY(ro_axis("axis", run->num_inputs > 2 ? given_axis : batch_dims, params.rank, &axis));
    RO_TRY(gathered_shape(params, indices, (int32_t)batch_dims, axis, &shape));
    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    if (ro_is_building(run))
        return RO_OK;
    return copy_picks(run, whole, (int32_t)batch_dims, axis, axis + 1, run->in[1]->size, false);
}

static ro_status gather_nd(ro_run *run, ro_whole *whole) {
    ro_shape indices = run->in[1]->shape;
    bool ignore_bad;
    int32_t depth;
    ro_dims shape;

    RO_TRY(ro_ignores_bad_indices(run, &ignore_bad));
    RO_TRY(ro_expect_ranks(run, 1, 1, RO_MAX_RANK));
    if (whole->shape.rank == 0)
        return ro_invalid("params must have rank at least 1, but it is a scalar");

    RO_TRY(ro_split_coordinates(indices, whole->shape, &depth, &shape));
    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    if (ro_is_building(run))
        return RO_OK;
    return copy_picks(run, whole, 0, 0, depth, size_of(indices, 0, indices.rank - 1), ignore_bad);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void gather_gradient(ro_backward *g) {
    const ro_run *run = &g->forward;
    int64_t batch_dims = batch_dims_of(run);
    ro_tensor *indices = g->x[1], *axis = run->num_inputs > 2 ? g->x[2] : NULL;
    int64_t known_axis = axis ? ro_known_int(axis, 0) : batch_dims;

    if (batch_dims == 0 && known_axis == 0) {
        ro_give_rows(g, indices, indices->shape.rank == 1);
        return;
    }

    if (!axis) {
        axis = ro_emit_int(g, batch_dims);
        if (batch_dims < 0)
            axis = ro_emit(g, "AddV2", axis, ro_emit(g, "Rank", indices));
    }

    /* What lies past the axis moves as a whole, so it needs no positions of its own. */
    ro_tensor *shape =
        known_axis < 0
            ? ro_emit_shape(g, g->x[0])
            : ro_emit_subshape(g, g->x[0], 0, (int32_t)ro_min(known_axis, RO_MAX_RANK) + 1);
    ro_tensor *sources =
        ro_emit_with(g, "GatherV2", ro_same_attrs, ro_emit_positions(g, shape), indices, axis);
    g->dx[0] = ro_emit_moved_back(g, g->x[0], sources, shape);
}

static void gather_nd_gradient(ro_backward *g) {
    ro_tensor *indices = g->x[1];
    bool ignore_bad;

    if (!ro_emit_check(g, ro_ignores_bad_indices(&g->forward, &ignore_bad)))
        return;

    if (indices->shape.rank == 2 && indices->shape.dims[1] == 1 && !ignore_bad) {
        ro_give_rows(g, ro_emit(g, "Reshape", indices, RO_EMIT_INTS(g, -1)), true);
        return;
    }

    /* ScatterNd needs a list of coordinates, and this may be a single one. */
    ro_tensor *dy = g->dy[0];
    if (indices->shape.rank < 2) {
        indices = ro_emit_expanded(g, indices, 0);
        dy = ro_emit_expanded(g, dy, 0);
    }

    ro_dtype dtype = g->x[1]->dtype == RO_INT64 ? RO_INT64 : RO_INT32;
    g->dx[0] = ro_emit_with(g, "ScatterNd", ro_same_attrs, ro_emit_cast(g, indices, dtype), dy,
                            ro_emit_cast(g, ro_emit_shape(g, g->x[0]), dtype));
}

const ro_op_spec ro_gather_ops[] = {
    {
        .name = "Gather",
        .summary = "Gives the rows of a tensor that indices pick.",
        .inputs = "params: Tparams; indices: Tindices",
        .outputs = "output: Tparams",
        .attrs = "validate_indices: bool = true; Tparams: type; Tindices: {int32, int64}",
        RO_PART_OP(gather, RO_OP_REARRANGES),
        .gradient = gather_gradient,
    },
    {
        .name = "GatherV2",
        .summary = "Gives the slices along an axis that indices pick, batch by batch.",
        .inputs = "params: Tparams; indices: Tindices; axis: Taxis",
        .outputs = "output: Tparams",
        .attrs = "batch_dims: int = 0; Tparams: type; Tindices: {int16, int32, int64}; "
                 "Taxis: {int32, int64}",
        RO_PART_OP(gather, RO_OP_REARRANGES),
        .gradient = gather_gradient,
    },
    {
        .name = "ResourceGather",
        .summary = "Gives the rows of a variable that indices pick, and copies no others.",
        .inputs = "resource: resource; indices: Tindices",
        .outputs = "output: dtype",
        .attrs = "batch_dims: int = 0; validate_indices: bool = true; dtype: type; "
                 "Tindices: {int32, int64}",
        RO_PART_OP(gather, 0),
        .gradient = gather_gradient,
    },
    {
        .name = "GatherNd",
        .summary = "Gives the elements or slices of a tensor at a list of coordinates.",
        .inputs = "params: Tparams; indices: Tindices",
        .outputs = "output: Tparams",
        .attrs = "Tparams: type; Tindices: {int16, int32, int64}; bad_indices_policy: string = ''",
        RO_PART_OP(gather_nd, 0),
        .gradient = gather_nd_gradient,
    },
    {
        .name = "ResourceGatherNd",
        .summary = "Gives the elements or slices of a variable at a list of coordinates.",
        .inputs = "resource: resource; indices: Tindices",
        .outputs = "output: dtype",
        .attrs = "dtype: type; Tindices: {int32, int64}",
        RO_PART_OP(gather_nd, 0),
        .gradient = gather_nd_gradient,
    },
    {0},
};
