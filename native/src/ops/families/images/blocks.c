/* Moving the pixels of each block of an image into the batch or the channels, and back. */
#include "ops/windows.h"

enum { FROM_SPACE, TO_SPACE };

/* A run splits and merges axes by their real lengths. In a graph, the op's other rules serve. */
static bool is_running(ro_backward *g) {
    return ro_emit_needs(g, !ro_is_building(&g->forward), "the input");
}

static ro_tensor *reshaped(ro_backward *g, ro_tensor *x, ro_shape shape) {
    return ro_emit(g, "Reshape", x, ro_emit_ints(g, shape.dims, shape.rank));
}

static void inverse_gradient(ro_backward *g) {
    ro_tensor *inputs[3];

    memcpy(inputs, g->x, g->forward.num_inputs * sizeof(ro_tensor *));
    inputs[0] = g->dy[0];
    g->dx[0] =
        ro_emit_first(g, g->forward.op->spec.details, ro_same_attrs, inputs, g->forward.num_inputs);
}

/* Multiplies a length by a block's, or divides it. `what` names the length. */
static ro_status rescale(int64_t *length, int64_t block, bool divides, const char *what) {
    if (*length == RO_UNKNOWN || block == RO_UNKNOWN)
        *length = RO_UNKNOWN;
    else if (divides && *length % block != 0)
        return ro_invalid("%s must be a multiple of %" PRId64 ", but it is %" PRId64, what, block,
                          *length);
    else if (divides)
        *length /= block;
    else if (__builtin_mul_overflow(*length, block, length))
        return ro_invalid("%s overflows 63 bits", what);
    return RO_OK;
}

/* ---- Space and depth ------------------------------------------------------------------------- */

static ro_status find_depth_shape(const ro_run *run, ro_dims *shape) {
    bool to_space = run->op->spec.variant == TO_SPACE;
    int64_t block = ro_attr_int(run, "block_size"), area = block;
    ro_layout layout = ro_layout_of(run, 4);

    RO_TRY(ro_expect_image(run, 0, layout));
    ro_image_dims dims = ro_split_axes(layout, run->in[0]->shape);

    RO_TRY(rescale(&area, block, false, "the size of a block"));
    RO_TRY(rescale(&dims.space[1], block, !to_space, "the height"));
    RO_TRY(rescale(&dims.space[2], block, !to_space, "the width"));
    RO_TRY(rescale(&dims.channels, area, to_space, "the number of channels"));
    ro_join_axes(layout, dims, shape);
    return RO_OK;
}

static ro_status depth_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(find_depth_shape(run, &shape));
    return ro_output(run, 0, ro_shape_of(&shape));
}

static void lower_depth(ro_backward *g, ro_tensor **outputs) {
    static const int64_t orders[2][2][6] = {
        [FROM_SPACE] = {{0, 1, 3, 2, 4, 5}, {0, 3, 5, 1, 2, 4}},
        [TO_SPACE] = {{0, 1, 3, 2, 4, 5}, {0, 3, 4, 1, 5, 2}},
    };
    int32_t way = g->forward.op->spec.variant;
    ro_layout layout = ro_layout_of(&g->forward, 4);
    ro_dims result = {0};

    if (!is_running(g) || !ro_emit_check(g, find_depth_shape(&g->forward, &result)))
        return;

    ro_image_dims from = ro_split_axes(layout, g->x[0]->shape);
    ro_image_dims to = ro_split_axes(layout, ro_shape_of(&result));
    int64_t n = from.batch, b = ro_attr_int(&g->forward, "block_size");
    int64_t h = ro_min(from.space[1], to.space[1]), w = ro_min(from.space[2], to.space[2]);
    int64_t c = ro_min(from.channels, to.channels);
    const int64_t splits[2][2][6] = {
        [FROM_SPACE] = {{n, h, b, w, b, c}, {n, c, h, b, w, b}},
        [TO_SPACE] = {{n, h, w, b, b, c}, {n, b, b, c, h, w}},
    };

    ro_tensor *split = reshaped(g, g->x[0], (ro_shape){6, splits[way][layout.channels_first]});
    ro_tensor *order = ro_emit_ints(g, orders[way][layout.channels_first], 6);
    outputs[0] = reshaped(g, ro_emit(g, "Transpose", split, order), ro_shape_of(&result));
}

/* ---- Space and the batch --------------------------------------------------------------------- */

/* A split has a pair of axes for each blocked one, the batch, and one for all the rest. */
enum { MOST_BLOCKED_AXES = (RO_MAX_RANK - 2) / 2 };

typedef struct blocking {
    ro_dims block;
    int64_t padded[MOST_BLOCKED_AXES]; /* The lengths in space, with the padding or the crops. */
    ro_dims result;
} blocking;

static ro_status read_block(const ro_run *run, ro_dims *block) {
    if (ro_has_attr(run, "block_size")) {
        int64_t size = ro_attr_int(run, "block_size");

        ro_dims_set(block, RO_MATRIX(size, size));
        return ro_expect_rank(run, 0, 4);
    }

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(ro_input_shape(run, 1, block));
    if (block->rank > MOST_BLOCKED_AXES)
        return ro_invalid("block_shape may have at most %d entries", MOST_BLOCKED_AXES);
    for (int32_t i = 0; i < block->rank; i++) {
        if (block->dims[i] == 0)
            return ro_invalid("block_shape[%d] must be positive, but it is 0", i);
    }
    return ro_expect_ranks(run, 0, 1 + (int32_t)ro_max(block->rank, 0), RO_MAX_RANK);
}

/* Adds the paddings of a blocked axis to its length, or takes off its crops. */
static ro_status apply_margins(const ro_run *run, int32_t axis, int64_t *length) {
    int32_t input = run->num_inputs - 1;
    bool crops = run->op->spec.variant == TO_SPACE;

    for (int32_t side = 0; side < 2; side++) {
        int64_t width = ro_known_int(run->in[input], 2 * axis + side);

        if (width < 0 && width != RO_UNKNOWN_INT)
            return ro_invalid("%s must not be negative, but one is %" PRId64,
                              ro_input_name(run, input), width);
        if (width == RO_UNKNOWN_INT || *length == RO_UNKNOWN)
            *length = RO_UNKNOWN;
        else if (__builtin_add_overflow(*length, crops ? -width : width, length) || *length < 0)
            return ro_invalid("%s[%d] is too large", ro_input_name(run, input), axis);
    }
    return RO_OK;
}

static ro_status find_blocking(const ro_run *run, blocking *b) {
    bool to_space = run->op->spec.variant == TO_SPACE;
    int64_t *dims = b->result.dims;

    RO_TRY(read_block(run, &b->block));
    RO_TRY(ro_expect_shape(run, run->num_inputs - 1, RO_MATRIX(b->block.rank, 2)));
    ro_dims_set(&b->result, run->in[0]->shape);
    if (b->block.rank == RO_UNKNOWN || b->result.rank == RO_UNKNOWN)
        return ro_dims_unknown(&b->result, b->result.rank);

    int64_t volume = 1;
    for (int32_t i = 0; i < b->block.rank; i++) {
        int64_t *length = &dims[1 + i], block = b->block.dims[i];

        RO_TRY(rescale(&volume, block, false, "the size of a block"));
        RO_TRY(to_space ? rescale(length, block, false, "a length")
                        : apply_margins(run, i, length));
        b->padded[i] = *length;
        RO_TRY(to_space ? apply_margins(run, i, length)
                        : rescale(length, block, true, "each padded length"));
    }
    return rescale(&dims[0], volume, to_space, "the size of the batch");
}

static ro_status batch_rule(ro_run *run) {
    blocking b;

    RO_TRY(find_blocking(run, &b));
    return ro_output(run, 0, ro_shape_of(&b.result));
}

/*
 * In space, the axes split into [batch, blocks, block, blocks, block, ..., rest]. In the batch they
 * are [block, block, ..., batch, blocks, blocks, ..., rest]. This goes from one to the other.
 */
static ro_tensor *move_blocks(ro_backward *g, const blocking *b, ro_tensor *x, int64_t batch) {
    bool to_space = g->forward.op->spec.variant == TO_SPACE;
    int32_t count = b->block.rank, rank = 2 * count + 2;
    int64_t in_space[RO_MAX_RANK], in_batch[RO_MAX_RANK], order[RO_MAX_RANK], inverse[RO_MAX_RANK];

    in_space[0] = batch;
    in_space[rank - 1] = ro_shape_size(ro_subshape(g->x[0]->shape, 1 + count, b->result.rank));
    order[count] = 0;
    order[rank - 1] = rank - 1;
    for (int32_t i = 0; i < count; i++) {
        in_space[1 + 2 * i] = b->padded[i] / b->block.dims[i];
        in_space[2 + 2 * i] = b->block.dims[i];
        order[count + 1 + i] = 1 + 2 * i;
        order[i] = 2 + 2 * i;
    }
    for (int32_t i = 0; i < rank; i++) {
        in_batch[i] = in_space[order[i]];
        inverse[order[i]] = i;
    }

    return ro_emit(g, "Transpose", reshaped(g, x, (ro_shape){rank, to_space ? in_batch : in_space}),
                   ro_emit_ints(g, to_space ? inverse : order, rank));
}

static void lower_space_to_batch(ro_backward *g, ro_tensor **outputs) {
    int64_t margins[2 * RO_MAX_RANK] = {0};
    blocking b;

    if (!is_running(g) || !ro_emit_check(g, find_blocking(&g->forward, &b)))
        return;

    for (int32_t i = 0; i < 2 * b.block.rank; i++)
        margins[2 + i] = ro_int_at(g->x[g->forward.num_inputs - 1], i);

    ro_tensor *paddings =
        reshaped(g, ro_emit_ints(g, margins, 2 * b.result.rank), RO_MATRIX(-1, 2));
    ro_tensor *moved =
        move_blocks(g, &b, ro_emit(g, "Pad", g->x[0], paddings), g->x[0]->shape.dims[0]);
    outputs[0] = reshaped(g, moved, ro_shape_of(&b.result));
}

static void lower_batch_to_space(ro_backward *g, ro_tensor **outputs) {
    int64_t corner[RO_MAX_RANK] = {0};
    blocking b = {0};

    if (!is_running(g) || !ro_emit_check(g, find_blocking(&g->forward, &b)))
        return;

    ro_dims whole = b.result;
    for (int64_t i = 0; i < b.block.rank; i++) {
        whole.dims[1 + i] = b.padded[i];
        corner[1 + i] = ro_int_at(g->x[g->forward.num_inputs - 1], 2 * i);
    }

    ro_tensor *moved = reshaped(g, move_blocks(g, &b, g->x[0], whole.dims[0]), ro_shape_of(&whole));
    outputs[0] = ro_emit(g, "Slice", moved, ro_emit_ints(g, corner, whole.rank),
                         ro_emit_ints(g, b.result.dims, whole.rank));
}

#define BLOCKS(way, shape_rule, lowering, inverse)                                                 \
    .outputs = "output: T", .flags = RO_OP_STRINGS, .shape = (shape_rule), .lower = (lowering),    \
    .gradient = inverse_gradient, .variant = (way), .details = (inverse)

#define INDEX ": {int32, int64} = DT_INT32"

const ro_op_spec ro_block_ops[] = {
    {
        .name = "SpaceToDepth",
        .summary = "Turns each square of pixels into the channels of one.",
        .inputs = "input: T",
        .attrs = "T: type; block_size: int >= 2; " RO_FORMAT_VECTORS,
        BLOCKS(FROM_SPACE, depth_rule, lower_depth, "DepthToSpace"),
    },
    {
        .name = "DepthToSpace",
        .summary = "Spreads the channels of each pixel over a square of pixels.",
        .inputs = "input: T",
        .attrs = "T: type; block_size: int >= 2; " RO_FORMAT_VECTORS,
        BLOCKS(TO_SPACE, depth_rule, lower_depth, "SpaceToDepth"),
    },
    {
        .name = "SpaceToBatchND",
        .summary = "Pads images, and makes an image of the pixels at each place in a block.",
        .inputs = "input: T; block_shape: Tblock_shape; paddings: Tpaddings",
        .attrs = "T: type; Tblock_shape" INDEX "; Tpaddings" INDEX,
        BLOCKS(FROM_SPACE, batch_rule, lower_space_to_batch, "BatchToSpaceND"),
    },
    {
        .name = "BatchToSpaceND",
        .summary = "Interleaves images into blocks, and crops the result.",
        .inputs = "input: T; block_shape: Tblock_shape; crops: Tcrops",
        .attrs = "T: type; Tblock_shape" INDEX "; Tcrops" INDEX,
        BLOCKS(TO_SPACE, batch_rule, lower_batch_to_space, "SpaceToBatchND"),
    },
    {
        .name = "SpaceToBatch",
        .summary = "SpaceToBatchND for square blocks.",
        .inputs = "input: T; paddings: Tpaddings",
        .attrs = "T: type; Tpaddings" INDEX "; block_size: int >= 2",
        BLOCKS(FROM_SPACE, batch_rule, lower_space_to_batch, "BatchToSpace"),
    },
    {
        .name = "BatchToSpace",
        .summary = "BatchToSpaceND for square blocks.",
        .inputs = "input: T; crops: Tidx",
        .attrs = "T: type; block_size: int >= 2; Tidx" INDEX,
        BLOCKS(TO_SPACE, batch_rule, lower_batch_to_space, "SpaceToBatch"),
    },
    {0},
};
