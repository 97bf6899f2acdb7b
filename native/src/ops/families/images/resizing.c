/* Resizing images. All but the bilinear op itself take one axis after the other. */
#include "kernels/convert.h"
#include "kernels/resize.h"
#include "ops/windows.h"

enum { NEAREST, BILINEAR };
enum { HEIGHT = 1, WIDTH = 2 };

/* The ro_sample of each pixel along a resized axis, as three vectors. */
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
    return ro_output(run, 0, (ro_shape){4, dims});
}

/* ---- Sampling -------------------------------------------------------------------------------- */

static ro_resizing resizing_of(const ro_run *run) {
    return (ro_resizing){run->op->spec.variant == NEAREST, ro_attr_bool(run, "align_corners"),
                         ro_attr_bool(run, "half_pixel_centers")};
}

static ro_status resize_bilinearly(ro_run *run) {
    ro_tensor *images = ro_converted(run->in[0], RO_FLOAT32, run->threads);
    if (!images)
        return ro_failure();

    ro_status status = ro_resize_bilinearly(resizing_of(run), run->out[0], images, run->threads);
    ro_unref(images);
    return status;
}

static samples find_samples(ro_backward *g, int64_t original, int64_t resized) {
    ro_resizing how = resizing_of(&g->forward);
    samples s = {
        ro_emit_constant(g, ro_tensor_alloc(RO_INT64, RO_VECTOR(resized))),
        ro_emit_constant(g, ro_tensor_alloc(RO_INT64, RO_VECTOR(resized))),
        ro_emit_constant(g, ro_tensor_alloc(RO_FLOAT32, RO_VECTOR(resized))),
    };

    for (int64_t i = 0; s.below && s.above && s.weights && i < resized; i++) {
        ro_sample sample = ro_sample_at(how, original, resized, i);

        ((int64_t *)s.below->data)[i] = sample.below;
        ((int64_t *)s.above->data)[i] = sample.above;
        ((float *)s.weights->data)[i] = sample.weight;
    }
    return s;
}

/* The samples are worked out in the run. In a graph, the op's other rules serve. */
static bool find_dims(ro_backward *g, int64_t *dims) {
    return ro_emit_needs(g, !ro_is_building(&g->forward), "the images") &&
           ro_emit_check(g, resized_dims(&g->forward, dims));
}

static void lower_nearest(ro_backward *g, ro_tensor **outputs) {
    int64_t dims[4] = {0};
    if (!find_dims(g, dims))
        return;

    outputs[0] = g->x[0];
    for (int32_t axis = WIDTH; axis >= HEIGHT; axis--) {
        samples s = find_samples(g, g->x[0]->shape.dims[axis], dims[axis]);
        outputs[0] = ro_emit_gather(g, outputs[0], s.below, axis);
    }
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
        ro_tensor *weights = ro_emit(g, "Reshape", s.weights, RO_EMIT_INTS(g, -1, 1, 1, 1));
        ro_tensor *upper = ro_emit(g, "Mul", rows, weights);
        ro_tensor *lower = ro_emit(g, "Sub", rows, upper);

        sums = ro_emit(g, "AddV2", ro_emit(g, "UnsortedSegmentSum", lower, s.below, count),
                       ro_emit(g, "UnsortedSegmentSum", upper, s.above, count));
    }
    return ro_emit(g, "Transpose", sums, swap);
}

static void lower_resize_grad(ro_backward *g, ro_tensor **outputs) {
    int64_t dims[4] = {0};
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

#define RESIZE(method, reverse)                                                                    \
    .shape = resize_rule, .gradient = resize_gradient, .variant = (method), .details = (reverse)

#define PIXELS "T: {int8, uint8, int16, uint16, int32, int64, half, bfloat16, float, double}"
#define ALIGNMENT "; align_corners: bool = false; half_pixel_centers: bool = false"

const ro_op_spec ro_resizing_ops[] = {
    {
        .name = "ResizeBilinear",
        .summary = "Resizes images by interpolating between the four nearest pixels.",
        .inputs = "images: T; size: int32",
        .outputs = "resized_images: float",
        .attrs = PIXELS ALIGNMENT,
        RESIZE(BILINEAR, "ResizeBilinearGrad"),
        .kernel = resize_bilinearly,
    },
    {
        .name = "ResizeBilinearGrad",
        .summary = "The gradient of ResizeBilinear's images.",
        .inputs = "grads: float; original_image: T",
        .outputs = "output: T",
        .attrs = "T: {float, bfloat16, half, double}" ALIGNMENT,
        RESIZE(BILINEAR, "ResizeBilinear"),
        .lower = lower_resize_grad,
    },
    {
        .name = "ResizeNearestNeighbor",
        .summary = "Resizes images by taking the nearest pixel.",
        .inputs = "images: T; size: int32",
        .outputs = "resized_images: T",
        .attrs = PIXELS ALIGNMENT,
        RESIZE(NEAREST, "ResizeNearestNeighborGrad"),
        .lower = lower_nearest,
    },
    {
        .name = "ResizeNearestNeighborGrad",
        .summary = "The gradient of ResizeNearestNeighbor's images, given their size.",
        .inputs = "grads: T; size: int32",
        .outputs = "output: T",
        .attrs = "T: {uint8, int8, int32, half, float, double, bfloat16}" ALIGNMENT,
        RESIZE(NEAREST, "ResizeNearestNeighbor"),
        .lower = lower_resize_grad,
    },
    {0},
};
