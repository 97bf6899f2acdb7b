/* Resizing images, one axis after the other. Places are worked out in float32, as TensorFlow's are.
 */
#include <math.h>

#include "ops/windows.h"

enum { NEAREST, BILINEAR };
enum { HEIGHT = 1, WIDTH = 2 };

/* For each pixel along a resized axis: the pixels on either side of it, and the latter's weight. */
typedef struct samples {
    ro_tensor *below, *above, *weights;
} samples;

/* ---- Shapes ---------------------------------------------------------------------------------- */

/* The second input gives the result's height and width, or is an image that has them. */
static ro_status read_size(const ro_run *run, int64_t *dims) {
    const ro_tensor *given = run->in[1];

    if (given->dtype != RO_INT32) {
        RO_TRY(ro_expect_shape(
            run, 1, (ro_shape){4, (int64_t[]){dims[0], RO_UNKNOWN, RO_UNKNOWN, dims[3]}}));
        dims[HEIGHT] = ro_dim(given->shape, HEIGHT);
        dims[WIDTH] = ro_dim(given->shape, WIDTH);
        return RO_OK;
    }

    ro_dims size;
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(2)));
    RO_TRY(ro_input_shape(run, 1, &size));
    dims[HEIGHT] = ro_dim(ro_shape_of(&size), 0);
    dims[WIDTH] = ro_dim(ro_shape_of(&size), 1);
    return RO_OK;
}

static ro_status expect_pixels(const ro_run *run, int32_t input, const int64_t *dims) {
    if (dims[HEIGHT] == 0 || dims[WIDTH] == 0 || ro_max(dims[HEIGHT], dims[WIDTH]) > INT32_MAX)
        return ro_invalid("%s must have a positive height and width that fit in int32, but they "
                          "are %s",
                          ro_input_name(run, input), ro_shape_text(((ro_shape){2, dims + HEIGHT})));
    return RO_OK;
}

static ro_status resized_dims(const ro_run *run, int64_t *dims) {
    if (ro_attr_bool(run, "align_corners") && ro_attr_bool(run, "half_pixel_centers"))
        return ro_invalid("align_corners and half_pixel_centers cannot both be true");

    RO_TRY(ro_expect_rank(run, 0, 4));
    for (int32_t i = 0; i < 4; i++)
        dims[i] = ro_dim(run->in[0]->shape, i);
    RO_TRY(expect_pixels(run, 0, dims));
    if (dims[3] == 0)
        return ro_invalid("%s must have at least one channel", ro_input_name(run, 0));

    RO_TRY(read_size(run, dims));
    return expect_pixels(run, 1, dims);
}

static ro_status resize_rule(ro_run *run) {
    int64_t dims[4];

    RO_TRY(resized_dims(run, dims));
    return ro_foresee(run, 0, (ro_shape){4, dims});
}

/* ---- Sampling -------------------------------------------------------------------------------- */

static samples find_samples(ro_backward *g, int64_t original, int64_t resized) {
    bool is_nearest = g->forward.op->spec.variant == NEAREST;
    bool aligns = ro_attr_bool(&g->forward, "align_corners");
    float shift = ro_attr_bool(&g->forward, "half_pixel_centers") ? 0.5f : 0;
    int64_t ends = aligns && resized > 1;
    float scale = (float)(original - ends) / (float)(resized - ends);

    samples s = {
        ro_emit_constant(g, ro_tensor_alloc(RO_INT64, RO_VECTOR(resized))),
        ro_emit_constant(g, ro_tensor_alloc(RO_INT64, RO_VECTOR(resized))),
        ro_emit_constant(g, ro_tensor_alloc(RO_FLOAT32, RO_VECTOR(resized))),
    };
    for (int64_t i = 0; s.below && s.above && s.weights && i < resized; i++) {
        float place = ((float)i + shift) * scale - (is_nearest ? 0 : shift);
        float below = is_nearest && aligns ? roundf(place) : floorf(place);

        ((int64_t *)s.below->data)[i] = ro_min(ro_max((int64_t)below, 0), original - 1);
        ((int64_t *)s.above->data)[i] = ro_min((int64_t)ceilf(place), original - 1);
        ((float *)s.weights->data)[i] = place - below;
    }
    return s;
}

/* The weights, for an axis that has `later` axes after it. */
static ro_tensor *weights_before(ro_backward *g, samples s, int32_t later) {
    return ro_emit(g, "Reshape", s.weights, ro_emit_ints(g, (int64_t[]){-1, 1, 1, 1}, 1 + later));
}

static ro_tensor *resize_axis(ro_backward *g, ro_tensor *x, int32_t axis, int64_t length) {
    samples s = find_samples(g, g->x[0]->shape.dims[axis], length);
    ro_tensor *below = ro_emit(g, "GatherV2", x, s.below, ro_emit_int(g, axis));
    if (g->forward.op->spec.variant == NEAREST)
        return below;

    ro_tensor *above = ro_emit(g, "GatherV2", x, s.above, ro_emit_int(g, axis));
    below = ro_emit_cast(g, below, RO_FLOAT32);
    ro_tensor *rise = ro_emit(g, "Sub", ro_emit_cast(g, above, RO_FLOAT32), below);
    return ro_emit(g, "AddV2", below, ro_emit(g, "Mul", rise, weights_before(g, s, 3 - axis)));
}

/* The samples are worked out in the run. In a graph, the rules of the op stand in for this. */
static bool find_dims(ro_backward *g, int64_t *dims) {
    return ro_emit_needs(g, !ro_is_building(&g->forward), "the images") &&
           ro_emit_check(g, resized_dims(&g->forward, dims));
}

static void lower_resize(ro_backward *g, ro_tensor **outputs) {
    int64_t dims[4];

    if (find_dims(g, dims))
        outputs[0] =
            resize_axis(g, resize_axis(g, g->x[0], WIDTH, dims[WIDTH]), HEIGHT, dims[HEIGHT]);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* Adds each gradient to the pixels that were sampled for it. Segments lie along the first axis. */
static ro_tensor *spread_axis(ro_backward *g, ro_tensor *dy, int32_t axis, int64_t length) {
    samples s = find_samples(g, length, g->x[0]->shape.dims[axis]);
    ro_tensor *swap = axis == HEIGHT ? RO_EMIT_INTS(g, 1, 0, 2, 3) : RO_EMIT_INTS(g, 2, 1, 0, 3);
    ro_tensor *rows = ro_emit(g, "Transpose", dy, swap), *count = ro_emit_int(g, length), *sums;

    if (g->forward.op->spec.variant == NEAREST) {
        sums = ro_emit(g, "UnsortedSegmentSum", rows, s.below, count);
    } else {
        ro_tensor *upper = ro_emit(g, "Mul", rows, weights_before(g, s, 3));
        ro_tensor *lower = ro_emit(g, "Sub", rows, upper);

        sums = ro_emit(g, "AddV2", ro_emit(g, "UnsortedSegmentSum", lower, s.below, count),
                       ro_emit(g, "UnsortedSegmentSum", upper, s.above, count));
    }
    return ro_emit(g, "Transpose", sums, swap);
}

static void lower_resize_grad(ro_backward *g, ro_tensor **outputs) {
    int64_t dims[4];
    if (!find_dims(g, dims))
        return;

    ro_tensor *dx =
        spread_axis(g, spread_axis(g, g->x[0], HEIGHT, dims[HEIGHT]), WIDTH, dims[WIDTH]);
    outputs[0] = ro_emit_cast(g, dx, ro_output_dtype(&g->forward, 0));
}

/* Resizing is linear, so each op and its gradient op undo one another's change of size. */
static void resize_gradient(ro_backward *g) {
    const char *reverse = g->forward.op->spec.details;
    bool takes_image = strcmp(reverse, "ResizeBilinearGrad") == 0;
    ro_tensor *size = takes_image ? g->x[0] : ro_emit_subshape(g, g->x[0], HEIGHT, WIDTH + 1);

    g->dx[0] = ro_emit_with(g, reverse, ro_same_attrs, g->dy[0], size);
}

#define RESIZE(method, rule, reverse)                                                              \
    .shape = resize_rule, .lower = (rule), .gradient = resize_gradient, .variant = (method),       \
    .details = (reverse)

#define PIXELS "T: {int8, uint8, int16, uint16, int32, int64, half, bfloat16, float, double}"
#define ALIGNMENT "; align_corners: bool = false; half_pixel_centers: bool = false"

const ro_op_spec ro_resizing_ops[] = {
    {
        .name = "ResizeBilinear",
        .summary = "Resizes images by interpolating between the four nearest pixels.",
        .inputs = "images: T; size: int32",
        .outputs = "resized_images: float",
        .attrs = PIXELS ALIGNMENT,
        RESIZE(BILINEAR, lower_resize, "ResizeBilinearGrad"),
    },
    {
        .name = "ResizeBilinearGrad",
        .summary = "The gradient of ResizeBilinear's images.",
        .inputs = "grads: float; original_image: T",
        .outputs = "output: T",
        .attrs = "T: {float, bfloat16, half, double}" ALIGNMENT,
        RESIZE(BILINEAR, lower_resize_grad, "ResizeBilinear"),
    },
    {
        .name = "ResizeNearestNeighbor",
        .summary = "Resizes images by taking the nearest pixel.",
        .inputs = "images: T; size: int32",
        .outputs = "resized_images: T",
        .attrs = PIXELS ALIGNMENT,
        RESIZE(NEAREST, lower_resize, "ResizeNearestNeighborGrad"),
    },
    {
        .name = "ResizeNearestNeighborGrad",
        .summary = "The gradient of ResizeNearestNeighbor's images, given their size.",
        .inputs = "grads: T; size: int32",
        .outputs = "output: T",
        .attrs = "T: {uint8, int8, int32, half, float, double, bfloat16}" ALIGNMENT,
        RESIZE(NEAREST, lower_resize_grad, "ResizeNearestNeighbor"),
    },
    {0},
};
