/* Ops that read and update slices of a tensor or a variable. */
#include "kernels/arithmetic.h"
#include "ops/gradient.h"
#include "ops/slicing.h"
#include "ops/whole.h"

static const ro_attr *masks_of(const ro_run *run) {
    const char *first_mask = "begin_mask";
    return run->attrs + ro_op_attr_index(run->op, first_mask, strlen(first_mask));
}

/* The region that inputs 1 to 3 and the masks select. */
static ro_status find_region(const ro_run *run, ro_shape shape, ro_region *part) {
    ro_region whole;

    ro_region_init(&whole, shape);
    return ro_slice_region(&whole, run->in + 1, masks_of(run), part);
}

static ro_status read_region(ro_run *run, const ro_whole *whole, const ro_region *region) {
    if (ro_is_building(run))
        return ro_output(run, 0, ro_shape_of(&region->shape));
    return ro_output_take(run, 0, ro_region_read(region, whole->value, run->threads));
}

static ro_status update_region(ro_run *run, ro_whole *whole, const ro_region *region,
                               ro_update update) {
    const ro_tensor *value = run->in[run->num_inputs - 1];
    ro_loop *loop;
    void *data;

    RO_TRY(ro_region_accepts(region, value->shape));
    if (ro_is_building(run))
        return ro_whole_declare(run, whole);

    RO_TRY(ro_update_loop(update, value, &loop));
    RO_TRY(ro_whole_writable(run, whole, &(ro_part){.region = region}, &data));
    ro_region_update(region, data, loop, value, run->threads);
    return RO_OK;
}

/* A size of -1 reaches to the end. */
static ro_status narrow(ro_region *region, int32_t axis, int64_t begin, int64_t size) {
    int64_t dim = region->shape.dims[axis], most = dim == RO_UNKNOWN ? INT64_MAX : dim;
    int64_t start = begin == RO_UNKNOWN_INT ? 0 : begin;

    if (start < 0 || start > most)
        return ro_invalid("begin[%d] must be in [0, %" PRId64 "], but it is %" PRId64, axis, most,
                          begin);
    if (size != RO_UNKNOWN_INT && (size < -1 || size > most - start))
        return ro_invalid("size[%d] must be -1 or in [0, %" PRId64 "], but it is %" PRId64, axis,
                          most - start, size);

    if (size == -1 && dim != RO_UNKNOWN && begin != RO_UNKNOWN_INT)
        size = dim - begin;
    region->shape.dims[axis] = size < 0 ? RO_UNKNOWN : size;
    region->offset += start * region->strides[axis];
    return RO_OK;
}

static ro_status slice(ro_run *run, ro_whole *whole) {
    const ro_tensor *begin = run->in[1], *size = run->in[2];
    ro_shape shape = whole->shape;
    ro_dims unknown;
    ro_region region;

    if (shape.rank == RO_UNKNOWN) {
        RO_TRY(ro_dims_unknown(&unknown, ro_max(begin->size, size->size)));
        shape = ro_shape_of(&unknown);
    }
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(shape.rank)));
    RO_TRY(ro_expect_shape(run, 2, RO_VECTOR(shape.rank)));

    ro_region_init(&region, shape);
    for (int32_t axis = 0; axis < shape.rank; axis++)
        RO_TRY(narrow(&region, axis, ro_known_int(begin, axis), ro_known_int(size, axis)));
    return read_region(run, whole, &region);
}

static ro_status strided_slice(ro_run *run, ro_whole *whole) {
    ro_region region;

    RO_TRY(find_region(run, whole->shape, &region));
    return read_region(run, whole, &region);
}

static ro_status update_slice(ro_run *run, ro_whole *whole) {
    ro_region region;

    RO_TRY(find_region(run, whole->shape, &region));
    return update_region(run, whole, &region, run->op->spec.variant);
}

static ro_update nested_update(const ro_run *run) {
    const char *how = ro_attr_string(run, "update");

    if (strcmp(how, "assign") == 0)
        return RO_UPDATE_ASSIGN;
    return strcmp(how, "add") == 0 ? RO_UPDATE_ADD : RO_UPDATE_SUB;
}

static ro_status update_nested_slice(ro_run *run, ro_whole *whole) {
    const ro_list *masks = ro_attr_named(run, "masks").list;
    int32_t num_bounds = run->num_inputs - 2;
    int64_t depth = num_bounds / RO_SLICE_BOUNDS;
    ro_region region, part;

    if (num_bounds % RO_SLICE_BOUNDS != 0 || masks->count != depth * RO_SLICE_MASKS)
        return ro_invalid("each slice needs %d bounds and %d masks, but there are %d and %d",
                          RO_SLICE_BOUNDS, RO_SLICE_MASKS, num_bounds, masks->count);

    ro_region_init(&region, whole->shape);
    for (int64_t i = 0; i < depth; i++) {
        RO_TRY(ro_slice_region(&region, run->in + 1 + i * RO_SLICE_BOUNDS,
                               masks->items + i * RO_SLICE_MASKS, &part));
        region = part;
    }

    return update_region(run, whole, &region, nested_update(run));
}

static ro_status strided_slice_grad(ro_run *run) {
    const ro_tensor *dy = run->in[4];
    ro_region region;
    ro_dims shape;
    ro_loop *loop;

    RO_TRY(ro_expect_rank(run, 0, 1));
    RO_TRY(ro_input_shape(run, 0, &shape));
    RO_TRY(find_region(run, ro_shape_of(&shape), &region));
    RO_TRY(ro_expect_shape(run, 4, ro_shape_of(&region.shape)));
    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    if (ro_is_building(run))
        return RO_OK;

    RO_TRY(ro_update_loop(RO_UPDATE_ASSIGN, dy, &loop));
    memset(run->out[0]->data, 0, ro_tensor_bytes(run->out[0]));
    ro_region_update(&region, run->out[0]->data, loop, dy, run->threads);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void slice_gradient(ro_backward *g) {
    ro_tensor *begin = g->x[1];
    ro_tensor *size = ro_emit_cast(g, ro_emit_shape(g, g->dy[0]), begin->dtype);
    ro_tensor *shape = ro_emit_cast(g, ro_emit_shape(g, g->x[0]), begin->dtype);

    g->dx[0] = ro_emit(g, "StridedSliceGrad", shape, begin, ro_emit(g, "AddV2", begin, size),
                       ro_emit(g, "OnesLike", begin), g->dy[0]);
}

static void strided_slice_gradient(ro_backward *g) {
    ro_dtype dtype = g->x[1]->dtype == RO_INT64 ? RO_INT64 : RO_INT32;

    g->dx[0] = ro_emit_with(g, "StridedSliceGrad", ro_same_attrs,
                            ro_emit_cast(g, ro_emit_shape(g, g->x[0]), dtype),
                            ro_emit_cast(g, g->x[1], dtype), ro_emit_cast(g, g->x[2], dtype),
                            ro_emit_cast(g, g->x[3], dtype), g->dy[0]);
}

static ro_tensor *slice_of_dy(ro_backward *g) {
    return ro_emit_with(g, "StridedSlice", ro_same_attrs, g->dy[0], g->x[1], g->x[2], g->x[3]);
}

static void strided_slice_grad_gradient(ro_backward *g) {
    g->dx[4] = slice_of_dy(g);
}

static void update_slice_gradient(ro_backward *g) {
    if (g->wants[0])
        g->dx[0] = ro_emit_with(g, "TensorStridedSliceUpdate", ro_same_attrs, g->dy[0], g->x[1],
                                g->x[2], g->x[3], ro_emit_number(g, g->dy[0], 0));
    if (g->wants[4])
        g->dx[4] = ro_emit_unbroadcast(g, slice_of_dy(g), g->x[4]);
}

/* ---- Lowering ------------------------------------------------------------------------------- */

/* An op on slice number `level` of an update. It takes `first`, the bounds, and `last` if given. */
static ro_tensor **emit_on_slice(ro_backward *g, const char *op_name, const ro_attr *masks,
                                 int64_t level, ro_tensor *first, ro_tensor *last) {
    ro_tensor *inputs[RO_SLICE_BOUNDS + 2] = {first, [RO_SLICE_BOUNDS + 1] = last};

    for (int32_t i = 1; i <= RO_SLICE_BOUNDS; i++)
        inputs[i] = ro_emit_cast(g, g->x[level * RO_SLICE_BOUNDS + i], RO_INT64);

    masks += level * RO_SLICE_MASKS;
    const ro_setting *settings =
        RO_WITH({"begin_mask", masks[0]}, {"end_mask", masks[1]}, {"ellipsis_mask", masks[2]},
                {"new_axis_mask", masks[3]}, {"shrink_axis_mask", masks[4]});
    return ro_emit_list(g, op_name, settings, inputs, RO_COUNT(inputs) - !last);
}

static ro_tensor *emit_long_shape(ro_backward *g, ro_tensor *x) {
    return ro_emit_with(g, "Shape", RO_WITH({"out_type", {RO_INT64}}), x);
}

/* Adding a whole variable's worth of mostly zeros costs more than a store, but stays atomic. */
static void emit_update(ro_backward *g, ro_update update, const ro_attr *masks) {
    int32_t depth = (g->forward.num_inputs - 2) / RO_SLICE_BOUNDS;
    ro_tensor *handle = g->x[0], *value = g->x[g->forward.num_inputs - 1];
    ro_tensor **parts = ro_emit_scratch(g, depth + 1LL, sizeof(ro_tensor *));
    if (!parts)
        return;

    parts[0] = ro_emit_read(g, handle, value->dtype);
    for (int32_t i = 0; i < depth; i++)
        parts[i + 1] = ro_pick(emit_on_slice(g, "StridedSlice", masks, i, parts[i], NULL), 0);
    value = ro_emit(g, "BroadcastTo", value, emit_long_shape(g, parts[depth]));

    if (update != RO_UPDATE_ASSIGN) {
        for (int32_t i = depth - 1; i >= 0; i--) {
            ro_tensor *shape = emit_long_shape(g, parts[i]);
            value = ro_pick(emit_on_slice(g, "StridedSliceGrad", masks, i, shape, value), 0);
        }
        ro_emit_all(g, update == RO_UPDATE_ADD ? "AssignAddVariableOp" : "AssignSubVariableOp",
                    NULL, handle, value);
    } else if (depth > 0) {
        for (int32_t i = depth - 1; i > 0; i--)
            value =
                ro_pick(emit_on_slice(g, "TensorStridedSliceUpdate", masks, i, parts[i], value), 0);
        emit_on_slice(g, "ResourceStridedSliceAssign", masks, 0, handle, value);
    } else {
        ro_emit_all(g, "AssignVariableOp", NULL, handle, value);
    }
}

static void lower_update(ro_backward *g, ro_tensor **outputs) {
    (void)outputs;
    emit_update(g, g->forward.op->spec.variant, masks_of(&g->forward));
}

static void lower_nested_update(ro_backward *g, ro_tensor **outputs) {
    (void)outputs;
    emit_update(g, nested_update(&g->forward), ro_attr_named(&g->forward, "masks").list->items);
}

static void lower_read(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *whole = ro_emit_read(g, g->x[0], ro_attr_dtype(&g->forward, "T"));
    outputs[0] = ro_emit_with(g, "StridedSlice", ro_same_attrs, whole, g->x[1], g->x[2], g->x[3]);
}

#define BOUNDS "begin: Index; end: Index; strides: Index"
#define SLICE_ATTRS(dtypes) "T: " dtypes "; Index: {int32, int64}; " RO_SLICE_MASK_ATTRS

#define UPDATE_OP(how, dtypes, extra_flags)                                                        \
    .inputs = "ref: resource; " BOUNDS "; value: T", .attrs = SLICE_ATTRS(dtypes),                 \
    .variant = (how), RO_PART_OP(update_slice, RO_OP_WRITES | (extra_flags))

const ro_op_spec ro_slice_ops[] = {
    {
        .name = "Slice",
        .summary = "Gives a block of a tensor. A size of -1 reaches to the end.",
        .inputs = "input: T; begin: Index; size: Index",
        .outputs = "output: T",
        .attrs = "T: type; Index: {int32, int64}",
        RO_PART_OP(slice, RO_OP_REARRANGES),
        .gradient = slice_gradient,
    },
    {
        .name = "StridedSlice",
        .summary = "Gives `input[key]`, for a key of indices, ranges, new axes and an ellipsis.",
        .inputs = "input: T; " BOUNDS,
        .outputs = "output: T",
        .attrs = "T: type; Index: {int16, int32, int64}; " RO_SLICE_MASK_ATTRS,
        RO_PART_OP(strided_slice, RO_OP_REARRANGES),
        .gradient = strided_slice_gradient,
    },
    {
        .name = "ResourceStridedSlice",
        .summary = "Gives a snapshot of a slice of a variable, and copies nothing else.",
        .inputs = "ref: resource; " BOUNDS,
        .outputs = "output: T",
        .attrs = SLICE_ATTRS("type"),
        RO_PART_OP(strided_slice, RO_OP_OWN),
        .gradient = strided_slice_gradient,
        .lower = lower_read,
    },
    {
        .name = "StridedSliceGrad",
        .summary = "Gives zeros of a shape, with `dy` in a slice of them.",
        .inputs = "shape: Index; " BOUNDS "; dy: T",
        .outputs = "output: T",
        .attrs = SLICE_ATTRS("type"),
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = strided_slice_grad,
        .kernel = strided_slice_grad,
        .gradient = strided_slice_grad_gradient,
    },
    {
        .name = "TensorStridedSliceUpdate",
        .summary = "Replaces a slice of a tensor's copy with a value, which is broadcast.",
        .inputs = "input: T; " BOUNDS "; value: T",
        .outputs = "output: T",
        .attrs = SLICE_ATTRS("type"),
        .variant = RO_UPDATE_ASSIGN,
        RO_PART_OP(update_slice, 0),
        .gradient = update_slice_gradient,
    },
    {
        .name = "ResourceStridedSliceAssign",
        .summary = "Replaces a slice of a variable with a value, which is broadcast.",
        UPDATE_OP(RO_UPDATE_ASSIGN, "type", 0),
    },
    {
        .name = "ResourceStridedSliceAdd",
        .summary = "Adds a value, which is broadcast, to a slice of a variable.",
        UPDATE_OP(RO_UPDATE_ADD, "numbertype", RO_OP_OWN),
        .lower = lower_update,
    },
    {
        .name = "ResourceStridedSliceSub",
        .summary = "Subtracts a value, which is broadcast, from a slice of a variable.",
        UPDATE_OP(RO_UPDATE_SUB, "numbertype", RO_OP_OWN),
        .lower = lower_update,
    },
    {
        .name = "ResourceNestedSliceUpdate",
        .summary = "Updates a slice of a slice, to any depth. Each has StridedSlice's 3 bounds and "
                   "5 masks.",
        .inputs = "ref: resource; bounds: Tbounds; value: T",
        .attrs = "update: {'assign', 'add', 'sub'}; masks: list(int); T: type; "
                 "Tbounds: list({int32, int64})",
        RO_PART_OP(update_nested_slice, RO_OP_WRITES | RO_OP_OWN),
        .lower = lower_nested_update,
    },
    {0},
};
