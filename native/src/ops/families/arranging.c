/* Ops that reorder or repeat the elements of one tensor. Each is a choice of strides. */
#include "kernels/move.h"
#include "ops/gradient.h"

/* Fills the output, seen under `shape`, from strided elements that start at `first`. */
static ro_status gather_strided(ro_run *run, ro_shape shape, int64_t first,
                                const int64_t *strides) {
    const ro_tensor *input = run->in[0];
    int64_t dense[RO_MAX_RANK];

    ro_shape_strides(shape, dense);
    ro_copy_strided(input->dtype, shape, run->out[0]->data, dense,
                    (char *)input->data + first * ro_sizeof(input->dtype), strides, run->threads);
    return RO_OK;
}

/* Reads input 1, a vector with an entry for each axis of input 0. Both then have the same rank. */
static ro_status read_per_axis(const ro_run *run, ro_dims *shape, ro_dims *entries) {
    ro_dims_set(shape, run->in[0]->shape);
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(shape->rank)));
    RO_TRY(ro_input_ints(run, 1, entries));

    if (shape->rank == RO_UNKNOWN)
        return ro_dims_unknown(shape, entries->rank);

    if (entries->rank == RO_UNKNOWN) {
        for (entries->rank = 0; entries->rank < shape->rank; entries->rank++)
            entries->dims[entries->rank] = RO_UNKNOWN_INT;
    }
    return RO_OK;
}

/* ---- Transposing ---------------------------------------------------------------------------- */

static ro_status transpose_rule(ro_run *run) {
    ro_dims shape, perm, result;
    uint32_t seen = 0;

    RO_TRY(read_per_axis(run, &shape, &perm));
    RO_TRY(ro_dims_unknown(&result, shape.rank));
    for (int32_t i = 0; i < shape.rank; i++) {
        int32_t axis;
        if (perm.dims[i] == RO_UNKNOWN_INT)
            continue;

        RO_TRY(ro_axis("each entry of perm", perm.dims[i], shape.rank, &axis));
        if (seen >> axis & 1)
            return ro_invalid("perm must name each axis once, but it has %d twice", axis);
        seen |= 1U << axis;
        result.dims[i] = shape.dims[axis];
    }
    return ro_output(run, 0, ro_shape_of(&result));
}

/* Entry `index` of a vector of checked axes. */
static int32_t axis_at(const ro_tensor *axes, int64_t index, int32_t rank) {
    int64_t axis = ro_int_at(axes, index);
    return (int32_t)(axis < 0 ? axis + rank : axis);
}

static ro_status transpose(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int64_t strides[RO_MAX_RANK], permuted[RO_MAX_RANK];

    ro_shape_strides(shape, strides);
    for (int32_t i = 0; i < shape.rank; i++)
        permuted[i] = strides[axis_at(run->in[1], i, shape.rank)];
    return gather_strided(run, run->out[0]->shape, 0, permuted);
}

static ro_status invert_permutation_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 1));
    return ro_output(run, 0, RO_VECTOR(run->in[0]->size));
}

static ro_status invert_permutation(ro_run *run) {
    ro_tensor *inverse = run->out[0];

    RO_TRY(ro_expect_indices(run, 0, inverse->size));
    memset(inverse->data, -1, ro_tensor_bytes(inverse));
    for (int64_t i = 0; i < inverse->size; i++) {
        int64_t place = ro_int_at(run->in[0], i);

        if (ro_int_at(inverse, place) != -1)
            return ro_invalid("x must be a permutation, but it has %" PRId64 " twice", place);
        RO_TRY(ro_store_int(inverse->dtype, inverse->data, place, i));
    }
    return RO_OK;
}

/* ---- Repeating ------------------------------------------------------------------------------ */

static ro_status broadcast_to_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    ro_dims target;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(ro_input_shape(run, 1, &target));
    if (!ro_shape_broadcasts_to(shape, ro_shape_of(&target)))
        return ro_invalid("the shape %s cannot be broadcast to %s", ro_shape_text(shape),
                          ro_shape_text(ro_shape_of(&target)));

    for (int32_t back = 1; back <= shape.rank && back <= target.rank; back++) {
        if (shape.dims[shape.rank - back] > 1)
            target.dims[target.rank - back] = shape.dims[shape.rank - back];
    }
    return ro_output(run, 0, ro_shape_of(&target));
}

static ro_status broadcast_to(ro_run *run) {
    ro_shape shape = run->in[0]->shape, target = run->out[0]->shape;
    int32_t added = target.rank - shape.rank;
    int64_t strides[RO_MAX_RANK];

    ro_shape_strides(shape, strides + added);
    for (int32_t axis = 0; axis < target.rank; axis++) {
        if (axis < added || shape.dims[axis - added] == 1)
            strides[axis] = 0;
    }
    return gather_strided(run, target, 0, strides);
}

static ro_status tile_rule(ro_run *run) {
    ro_dims shape, multiples;

    RO_TRY(read_per_axis(run, &shape, &multiples));
    for (int32_t i = 0; i < shape.rank; i++) {
        int64_t times = multiples.dims[i], *dim = &shape.dims[i];

        if (times < 0 && times != RO_UNKNOWN_INT)
            return ro_invalid("multiples[%d] must not be negative, but it is %" PRId64, i, times);

        if (times == 0 || *dim == 0)
            *dim = 0;
        else if (times == RO_UNKNOWN_INT || *dim == RO_UNKNOWN)
            *dim = RO_UNKNOWN;
        else if (__builtin_mul_overflow(*dim, times, dim))
            return ro_invalid("multiples[%d] is too large: the size overflows 63 bits", i);
    }
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status add_axis(ro_dims *shape, int64_t *strides, int64_t dim, int64_t stride) {
    if (dim > 1) {
        RO_TRY(ro_dims_push(shape, dim));
        strides[shape->rank - 1] = stride;
    }
    return RO_OK;
}

/* Tiling is broadcasting along a new axis before each of the input's. */
static ro_status tile(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int64_t strides[RO_MAX_RANK], tiled_strides[RO_MAX_RANK];
    ro_dims tiled;

    tiled.rank = 0;
    ro_shape_strides(shape, strides);
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        RO_TRY(add_axis(&tiled, tiled_strides, ro_int_at(run->in[1], axis), 0));
        RO_TRY(add_axis(&tiled, tiled_strides, shape.dims[axis], strides[axis]));
    }
    return gather_strided(run, ro_shape_of(&tiled), 0, tiled_strides);
}

/* ---- Reversing and rolling ------------------------------------------------------------------ */

static ro_status reverse_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    uint32_t seen = 0;

    RO_TRY(ro_expect_rank(run, 1, 1));
    for (int64_t i = 0; shape.rank > 0 && i < run->in[1]->size; i++) {
        int64_t given = ro_known_int(run->in[1], i);
        int32_t axis;
        if (given == RO_UNKNOWN_INT)
            continue;

        RO_TRY(ro_axis("axis", given, shape.rank, &axis));
        if (seen >> axis & 1)
            return ro_invalid("axis has %d twice", axis);
        seen |= 1U << axis;
    }
    return ro_output(run, 0, shape);
}

static ro_status reverse(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    int64_t strides[RO_MAX_RANK], first = 0;

    ro_shape_strides(shape, strides);
    for (int64_t i = 0; shape.rank > 0 && i < run->in[1]->size; i++) {
        int32_t axis = axis_at(run->in[1], i, shape.rank);

        first += (shape.dims[axis] - 1) * strides[axis];
        strides[axis] = -strides[axis];
    }
    return gather_strided(run, shape, first, strides);
}

static ro_status roll_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;

    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    RO_TRY(ro_expect_ranks(run, 1, 0, 1));
    RO_TRY(ro_expect_shape(run, 2, run->in[1]->shape));
    for (int64_t i = 0; shape.rank != RO_UNKNOWN && i < run->in[2]->size; i++) {
        int64_t given = ro_known_int(run->in[2], i);
        int32_t axis;

        if (given != RO_UNKNOWN_INT)
            RO_TRY(ro_axis("axis", given, shape.rank, &axis));
    }
    return ro_output(run, 0, shape);
}

typedef struct rolling {
    const ro_run *run;
    int64_t shifts[RO_MAX_RANK], strides[RO_MAX_RANK];
    ro_dims box;
} rolling;

/* Each shifted axis, from `axis` on, cuts the box in two parts that change places. */
static void roll_box(rolling *job, int32_t axis, int64_t to, int64_t from) {
    const ro_tensor *input = job->run->in[0];

    while (axis < job->box.rank && job->shifts[axis] == 0)
        axis++;

    if (axis == job->box.rank) {
        int64_t size = ro_sizeof(input->dtype);
        ro_copy_strided(input->dtype, ro_shape_of(&job->box),
                        (char *)job->run->out[0]->data + to * size, job->strides,
                        (char *)input->data + from * size, job->strides, job->run->threads);
        return;
    }

    int64_t shift = job->shifts[axis], rest = input->shape.dims[axis] - shift;
    job->box.dims[axis] = rest;
    roll_box(job, axis + 1, to + shift * job->strides[axis], from);
    job->box.dims[axis] = shift;
    roll_box(job, axis + 1, to, from + rest * job->strides[axis]);
}

static ro_status roll(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    rolling job = {.run = run};

    for (int64_t i = 0; i < run->in[1]->size; i++) {
        int32_t axis = axis_at(run->in[2], i, shape.rank);
        int64_t dim = shape.dims[axis];

        job.shifts[axis] = (job.shifts[axis] + ro_int_at(run->in[1], i) % dim + dim) % dim;
    }
    ro_dims_set(&job.box, shape);
    ro_shape_strides(shape, job.strides);
    roll_box(&job, 0, 0, 0);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void transpose_gradient(ro_backward *g) {
    int64_t inverse[RO_MAX_RANK];
    ro_dims perm;

    if (ro_static_ints(g->x[1], &perm)) {
        for (int32_t i = 0; i < perm.rank; i++)
            inverse[perm.dims[i] + (perm.dims[i] < 0 ? perm.rank : 0)] = i;
        g->dx[0] = ro_emit(g, "Transpose", g->dy[0], ro_emit_ints(g, inverse, perm.rank));
    } else {
        ro_tensor *axes = ro_emit_axes(g, g->x[1], g->x[1]);
        g->dx[0] = ro_emit(g, "Transpose", g->dy[0], ro_emit(g, "InvertPermutation", axes));
    }
}

static void broadcast_to_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_unbroadcast(g, g->dy[0], g->x[0]);
}

/* It gives the copies an axis of their own before each of the input's, and sums over those. */
static void tile_gradient(ro_backward *g) {
    int64_t axes[RO_MAX_RANK], dims[RO_MAX_RANK], rank = g->x[1]->size;
    ro_tensor *shape = ro_emit_shape(g, g->x[0]), *apart;
    ro_dims multiples;

    if (rank == RO_UNKNOWN || 2 * rank > RO_MAX_RANK) {
        ro_tensor *sources = ro_emit(g, "Tile", ro_emit_positions(g, shape), g->x[1]);
        g->dx[0] = ro_emit_moved_back(g, g->x[0], sources, shape);
        return;
    }

    for (int64_t i = 0; i < rank; i++)
        axes[i] = 2 * i;

    if (g->x[0]->size != RO_UNKNOWN && ro_static_ints(g->x[1], &multiples)) {
        for (int64_t i = 0; i < rank; i++) {
            dims[2 * i] = multiples.dims[i];
            dims[2 * i + 1] = g->x[0]->shape.dims[i];
        }
        apart = ro_emit_ints(g, dims, (int32_t)(2 * rank));
    } else {
        apart = ro_emit_with(g, "Pack", RO_WITH({"axis", {1}}), g->x[1],
                             ro_emit_cast(g, shape, g->x[1]->dtype));
        apart = ro_emit(g, "Reshape", apart, RO_EMIT_INTS(g, 2 * rank));
    }
    g->dx[0] = ro_emit(g, "Sum", ro_emit(g, "Reshape", g->dy[0], apart),
                       ro_emit_ints(g, axes, (int32_t)rank));
}

static void reverse_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "ReverseV2", g->dy[0], g->x[1]);
}

static void roll_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "Roll", g->dy[0], ro_emit(g, "Neg", g->x[1]), g->x[2]);
}

const ro_op_spec ro_arranging_ops[] = {
    {
        .name = "Transpose",
        .summary = "Permutes axes: axis i of the result is axis perm[i] of x.",
        .inputs = "x: T; perm: Tperm",
        .outputs = "y: T",
        .attrs = "T: type; Tperm: {int32, int64} = DT_INT32",
        .flags = RO_OP_REARRANGES,
        .shape = transpose_rule,
        .kernel = transpose,
        .gradient = transpose_gradient,
    },
    {
        .name = "InvertPermutation",
        .summary = "Gives the permutation that undoes x.",
        .inputs = "x: T",
        .outputs = "y: T",
        .attrs = "T: {int32, int64} = DT_INT32",
        .shape = invert_permutation_rule,
        .kernel = invert_permutation,
    },
    {
        .name = "BroadcastTo",
        .summary = "Repeats a tensor to fill a shape, by NumPy's rules.",
        .inputs = "input: T; shape: Tidx",
        .outputs = "output: T",
        .attrs = "T: type; Tidx: {int32, int64} = DT_INT32",
        .flags = RO_OP_REARRANGES,
        .shape = broadcast_to_rule,
        .kernel = broadcast_to,
        .gradient = broadcast_to_gradient,
    },
    {
        .name = "Tile",
        .summary = "Repeats a tensor a number of times along each axis.",
        .inputs = "input: T; multiples: Tmultiples",
        .outputs = "output: T",
        .attrs = "T: type; Tmultiples: {int32, int64} = DT_INT32",
        .flags = RO_OP_REARRANGES,
        .shape = tile_rule,
        .kernel = tile,
        .gradient = tile_gradient,
    },
    {
        .name = "ReverseV2",
        .summary = "Reverses a tensor along the given axes.",
        .inputs = "tensor: T; axis: Tidx",
        .outputs = "output: T",
        .attrs = "Tidx: {int32, int64} = DT_INT32; T: {numbertype, bool, string}",
        .flags = RO_OP_REARRANGES,
        .shape = reverse_rule,
        .kernel = reverse,
        .gradient = reverse_gradient,
    },
    {
        .name = "Roll",
        .summary = "Shifts elements along axes. Those that pass the end come back at the start.",
        .inputs = "input: T; shift: Tshift; axis: Taxis",
        .outputs = "output: T",
        .attrs = "T: type; Tshift: {int32, int64}; Taxis: {int32, int64}",
        .flags = RO_OP_REARRANGES,
        .shape = roll_rule,
        .kernel = roll,
        .gradient = roll_gradient,
    },
    {0},
};
