/* Normalizing each channel over a batch, and each element by the channels around it. */
#include "ops/windows.h"

static ro_tensor *in_float(ro_backward *g, int32_t input) {
    return ro_emit_cast(g, g->x[input], RO_FLOAT32);
}

/* ---- Batch normalization --------------------------------------------------------------------- */

enum { X, SCALE, OFFSET, MEAN, VARIANCE };                  /* The inputs. */
enum { Y, NEW_MEAN, NEW_VARIANCE, OWN_MEAN, OWN_VARIANCE }; /* The outputs. */
enum { DY, GRAD_X, GRAD_SCALE, GRAD_MEAN, GRAD_VARIANCE };  /* The inputs of the gradient ops. */

static ro_layout layout_of(const ro_run *run) {
    return ro_layout_of(run, (int32_t)strlen(ro_attr_string(run, "data_format")));
}

/* Checks the images, which come first, and then the vectors up to `end`. */
static ro_status check_channels(ro_run *run, int32_t images, int32_t end) {
    ro_layout layout = layout_of(run);

    for (int32_t i = 0; i < images; i++) {
        RO_TRY(ro_expect_image(run, i, layout));
        RO_TRY(ro_expect_shape(run, i, run->in[0]->shape));
    }

    int64_t channels = ro_split_axes(layout, run->in[0]->shape).channels;
    for (int32_t i = images; i < end; i++)
        RO_TRY(ro_expect_shape(run, i, RO_VECTOR(channels)));
    return RO_OK;
}

/* Training needs the old statistics only to average them in, and otherwise they may be empty. */
static bool uses_old_statistics(const ro_run *run) {
    return !ro_attr_bool(run, "is_training") || ro_attr_float(run, "exponential_avg_factor") != 1;
}

static ro_status batch_norm_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, MEAN, 1));
    RO_TRY(ro_expect_rank(run, VARIANCE, 1));
    return check_channels(run, 1, uses_old_statistics(run) ? VARIANCE + 1 : MEAN);
}

static ro_status batch_norm_grad_rule(ro_run *run) {
    return check_channels(run, 2, GRAD_VARIANCE + 1);
}

/* A vector in the shape that lays it along the channels of an image. */
static ro_tensor *along_channels(ro_backward *g, ro_tensor *vector) {
    static const int64_t dims[] = {-1, 1, 1, 1};
    ro_layout layout = layout_of(&g->forward);

    if (!layout.channels_first)
        return vector;
    return ro_emit(g, "Reshape", vector, ro_emit_ints(g, dims, layout.rank - 1));
}

/* Sum or Mean over all but the channels. */
static ro_tensor *over_pixels(ro_backward *g, const char *op_name, ro_tensor *images) {
    static const int64_t axes[2][4] = {{0, 1, 2, 3}, {0, 2, 3, 4}};
    ro_layout layout = layout_of(&g->forward);

    return ro_emit(g, op_name, images,
                   ro_emit_ints(g, axes[layout.channels_first], layout.rank - 1));
}

static ro_tensor *count_pixels(ro_backward *g, ro_tensor *images, ro_tensor *vector) {
    const ro_setting *wide = RO_WITH({"out_type", {RO_INT64}});
    ro_tensor *all = ro_emit_cast(g, ro_emit_with(g, "Size", wide, images), RO_FLOAT64);
    ro_tensor *channels = ro_emit_cast(g, ro_emit_with(g, "Size", wide, vector), RO_FLOAT64);

    return ro_emit_cast(g, ro_emit(g, "RealDiv", all, channels), RO_FLOAT32);
}

static ro_tensor *inverse_deviation(ro_backward *g, ro_tensor *variance) {
    return ro_emit(g, "Rsqrt", ro_emit_plus(g, variance, ro_attr_float(&g->forward, "epsilon")));
}

static ro_tensor *times_channels(ro_backward *g, ro_tensor *images, ro_tensor *vector) {
    return ro_emit(g, "Mul", images, along_channels(g, vector));
}

/* The variance of a whole population, as estimated from that of `count` of its members. */
static ro_tensor *unbiased(ro_backward *g, ro_tensor *variance, ro_tensor *count) {
    ro_tensor *fewer =
        ro_emit(g, "Maximum", ro_emit_plus(g, count, -1), ro_emit_number(g, count, 1));
    return ro_emit(g, "Mul", variance, ro_emit(g, "RealDiv", count, fewer));
}

static ro_tensor *averaged_in(ro_backward *g, int32_t old, ro_tensor *value) {
    double factor = ro_attr_float(&g->forward, "exponential_avg_factor");

    if (!uses_old_statistics(&g->forward))
        return value;
    return ro_emit(g, "AddV2", ro_emit_scaled(g, in_float(g, old), 1 - factor),
                   ro_emit_scaled(g, value, factor));
}

static void lower_batch_norm(ro_backward *g, ro_tensor **outputs) {
    bool trains = ro_attr_bool(&g->forward, "is_training");
    ro_tensor *x = in_float(g, X);
    ro_tensor *mean = trains ? over_pixels(g, "Mean", x) : in_float(g, MEAN);
    ro_tensor *centered = ro_emit(g, "Sub", x, along_channels(g, mean));
    ro_tensor *variance =
        trains ? over_pixels(g, "Mean", ro_emit(g, "Square", centered)) : in_float(g, VARIANCE);
    ro_tensor *gain = ro_emit(g, "Mul", in_float(g, SCALE), inverse_deviation(g, variance));

    outputs[Y] = ro_emit(g, "AddV2", times_channels(g, centered, gain),
                         along_channels(g, in_float(g, OFFSET)));
    outputs[NEW_MEAN] = trains ? averaged_in(g, MEAN, mean) : mean;
    outputs[NEW_VARIANCE] =
        trains ? averaged_in(g, VARIANCE, unbiased(g, variance, count_pixels(g, x, mean)))
               : variance;
    outputs[OWN_MEAN] = mean;
    outputs[OWN_VARIANCE] = variance;

    for (int32_t i = 0; i < g->forward.num_outputs; i++)
        outputs[i] = ro_emit_cast(g, i > OWN_VARIANCE ? ro_emit_int(g, 0) : outputs[i],
                                  ro_output_dtype(&g->forward, i));
}

static void lower_batch_norm_grad(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *dy = in_float(g, DY), *inverse = inverse_deviation(g, g->x[GRAD_VARIANCE]);
    ro_tensor *centered =
        ro_emit(g, "Sub", in_float(g, GRAD_X), along_channels(g, g->x[GRAD_MEAN]));
    ro_tensor *doffset = over_pixels(g, "Sum", dy);
    ro_tensor *dscale =
        ro_emit(g, "Mul", over_pixels(g, "Sum", ro_emit(g, "Mul", dy, centered)), inverse);

    /* In training, each element also moves the mean and the variance. */
    if (ro_attr_bool(&g->forward, "is_training")) {
        ro_tensor *count = count_pixels(g, dy, doffset);
        ro_tensor *slope = ro_emit(g, "RealDiv", ro_emit(g, "Mul", dscale, inverse), count);

        dy = ro_emit(g, "Sub", dy, along_channels(g, ro_emit(g, "RealDiv", doffset, count)));
        dy = ro_emit(g, "Sub", dy, times_channels(g, centered, slope));
    }

    ro_tensor *dx = times_channels(g, dy, ro_emit(g, "Mul", g->x[GRAD_SCALE], inverse));
    outputs[0] = ro_emit_cast(g, dx, g->x[DY]->dtype);
    outputs[1] = dscale;
    outputs[2] = doffset;
    outputs[3] = outputs[4] = ro_emit_cast(g, ro_emit_ints(g, NULL, 0), RO_FLOAT32);
}

/* What reaches x through the batch's own statistics, as it does in a second derivative. */
static ro_tensor *through_statistics(ro_backward *g) {
    ro_tensor *x = in_float(g, X), *mean = ro_emit_cast(g, g->y[OWN_MEAN], RO_FLOAT32);
    ro_tensor *dmean = ro_emit_cast(g, ro_dy_or_zeros(g, OWN_MEAN), RO_FLOAT32);
    ro_tensor *dvariance = ro_emit_cast(g, ro_dy_or_zeros(g, OWN_VARIANCE), RO_FLOAT32);
    ro_tensor *centered = ro_emit(g, "Sub", x, along_channels(g, mean));
    ro_tensor *sum =
        ro_emit(g, "AddV2", times_channels(g, centered, ro_emit_scaled(g, dvariance, 2)),
                along_channels(g, dmean));

    return ro_emit_cast(g, ro_emit(g, "RealDiv", sum, count_pixels(g, x, mean)), g->x[X]->dtype);
}

/* As in TensorFlow, none flows from the new statistics, or to the old ones. */
static void batch_norm_gradient(ro_backward *g) {
    bool trains = ro_attr_bool(&g->forward, "is_training");
    ro_tensor *mean = trains ? g->y[OWN_MEAN] : ro_emit(g, "StopGradient", g->x[MEAN]);
    ro_tensor *variance = trains ? g->y[OWN_VARIANCE] : ro_emit(g, "StopGradient", g->x[VARIANCE]);
    ro_tensor *spare = g->y[g->forward.num_outputs - 1]; /* Only the third version passes it on. */
    ro_tensor *inputs[] = {ro_dy_or_zeros(g, Y), g->x[X], g->x[SCALE], mean, variance, spare};

    for (int32_t i = GRAD_SCALE; i < g->forward.num_outputs; i++)
        inputs[i] = ro_emit_cast(g, inputs[i], RO_FLOAT32);

    ro_tensor **found =
        ro_emit_list(g, g->forward.op->spec.details, ro_same_attrs, inputs, g->forward.num_outputs);
    for (int32_t i = X; i <= OFFSET; i++)
        g->dx[i] = ro_emit_cast(g, ro_pick(found, i), g->x[i]->dtype);
    if (trains && (g->dy[OWN_MEAN] || g->dy[OWN_VARIANCE]))
        g->dx[X] = ro_emit(g, "AddV2", g->dx[X], through_statistics(g));
}

static ro_status global_norm_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 4));
    for (int32_t i = 1; i < run->num_inputs; i++)
        RO_TRY(ro_expect_shape(run, i, RO_VECTOR(ro_dim(run->in[0]->shape, 3))));
    return RO_OK;
}

static void lower_global_norm(ro_backward *g, ro_tensor **outputs) {
    double epsilon = ro_attr_float(&g->forward, "variance_epsilon");
    ro_tensor *gain = ro_emit(g, "Rsqrt", ro_emit_plus(g, g->x[2], epsilon));

    if (ro_attr_bool(&g->forward, "scale_after_normalization"))
        gain = ro_emit(g, "Mul", gain, g->x[4]);
    outputs[0] =
        ro_emit(g, "AddV2", ro_emit(g, "Mul", ro_emit(g, "Sub", g->x[0], g->x[1]), gain), g->x[3]);
}

/* ---- Local response normalization ------------------------------------------------------------ */

static ro_status lrn_rule(ro_run *run) {
    int64_t radius = ro_attr_int(run, "depth_radius");

    if (radius < 0 || radius > INT32_MAX / 2)
        return ro_invalid("depth_radius must be from 0 to %d, but it is %" PRId64, INT32_MAX / 2,
                          radius);
    for (int32_t i = 0; i < run->num_inputs; i++) {
        RO_TRY(ro_expect_rank(run, i, 4));
        RO_TRY(ro_expect_shape(run, i, run->in[0]->shape));
    }
    return ro_output(run, 0, run->in[0]->shape);
}

/* The sums over the channels around each. For pooling, each pixel becomes an image of one row. */
static ro_tensor *sum_neighbours(ro_backward *g, ro_tensor *x) {
    int64_t radius = ro_attr_int(&g->forward, "depth_radius");
    int64_t channels = ro_dim(g->x[0]->shape, 3);
    ro_tensor *one = ro_emit_int(g, 1);
    ro_tensor *shape = ro_emit(g, "Pack", ro_emit_size(g, ro_emit_subshape(g, x, 0, 3)), one,
                               ro_emit_length(g, x, 3), one);

    radius = channels == RO_UNKNOWN ? radius : ro_min(radius, channels);
    ro_tensor *paddings = ro_emit(g, "Reshape", RO_EMIT_INTS(g, 0, 0, 0, 0, radius, radius, 0, 0),
                                  RO_EMIT_INTS(g, 4, 2));
    ro_tensor *rows = ro_emit(g, "Pad", ro_emit(g, "Reshape", x, shape), paddings);

    int64_t ksize[] = {1, 1, 2 * radius + 1, 1}, strides[] = {1, 1, 1, 1};
    ro_tensor *means = ro_emit_pooling(g, "AvgPool", (ro_layout){4, false}, (ro_shape){4, ksize},
                                       (ro_shape){4, strides}, &rows, 1);
    return ro_emit_scaled(g, ro_emit_reshape_like(g, means, x), (double)ksize[2]);
}

static ro_tensor *local_energy(ro_backward *g, ro_tensor *x) {
    ro_tensor *squares = sum_neighbours(g, ro_emit(g, "Square", x));

    return ro_emit_plus(g, ro_emit_scaled(g, squares, ro_attr_float(&g->forward, "alpha")),
                        ro_attr_float(&g->forward, "bias"));
}

static ro_tensor *damped(ro_backward *g, ro_tensor *x, ro_tensor *energy) {
    ro_tensor *exponent = ro_emit_number(g, energy, -ro_attr_float(&g->forward, "beta"));
    return ro_emit(g, "Mul", x, ro_emit(g, "Pow", energy, exponent));
}

static void lower_lrn(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *x = in_float(g, 0);
    outputs[0] = ro_emit_cast(g, damped(g, x, local_energy(g, x)), g->x[0]->dtype);
}

static void lower_lrn_grad(ro_backward *g, ro_tensor **outputs) {
    double factor = -2 * ro_attr_float(&g->forward, "alpha") * ro_attr_float(&g->forward, "beta");
    ro_tensor *dy = in_float(g, 0), *x = in_float(g, 1), *energy = local_energy(g, x);
    ro_tensor *pull = ro_emit(g, "RealDiv", ro_emit(g, "Mul", dy, in_float(g, 2)), energy);
    ro_tensor *by_energy = ro_emit(g, "Mul", ro_emit_scaled(g, x, factor), sum_neighbours(g, pull));

    outputs[0] =
        ro_emit_cast(g, ro_emit(g, "AddV2", damped(g, dy, energy), by_energy), g->x[0]->dtype);
}

static void lrn_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "LRNGrad", ro_same_attrs, g->dy[0], g->x[0], g->y[0]);
}

#define BATCH_NORM(gradient_op)                                                                    \
    .flags = RO_OP_NORMALIZES, .shape = batch_norm_rule, .lower = lower_batch_norm,                \
    .gradient = batch_norm_gradient, .details = (gradient_op)

#define BATCH_NORM_GRAD .shape = batch_norm_grad_rule, .lower = lower_batch_norm_grad

#define MIXED "T: {half, bfloat16, float}; U: {float}; "
#define EPSILON "epsilon: float = 0.0001; "
#define AVERAGING EPSILON "exponential_avg_factor: float = 1; "
#define TRAINING "; is_training: bool = true"
#define ANY_FORMAT "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'"

#define MIXED_INPUTS "x: T; scale: U; offset: U; mean: U; variance: U"
#define MIXED_OUTPUTS                                                                              \
    "y: T; batch_mean: U; batch_variance: U; reserve_space_1: U; reserve_space_2: U"
#define MIXED_GRAD_INPUTS                                                                          \
    "y_backprop: T; x: T; scale: float; reserve_space_1: U; reserve_space_2: U"
#define MIXED_GRADIENTS "x_backprop: T; scale_backprop: U; offset_backprop: U; "

#define LRN_ATTRS                                                                                  \
    "depth_radius: int = 5; bias: float = 1; alpha: float = 1; beta: float = 0.5; "                \
    "T: {half, bfloat16, float} = DT_FLOAT"

const ro_op_spec ro_normalization_ops[] = {
    {
        .name = "FusedBatchNorm",
        .summary = "Normalizes each channel, in training by the batch's own mean and variance.",
        .inputs = "x: T; scale: T; offset: T; mean: T; variance: T",
        .outputs = "y: T; batch_mean: T; batch_variance: T; reserve_space_1: T; reserve_space_2: T",
        .attrs = "T: {float}; " AVERAGING RO_FORMAT_2D TRAINING,
        BATCH_NORM("FusedBatchNormGrad"),
    },
    {
        .name = "FusedBatchNormV2",
        .summary = "FusedBatchNorm, also for images of 16-bit floats.",
        .inputs = MIXED_INPUTS,
        .outputs = MIXED_OUTPUTS,
        .attrs = MIXED AVERAGING RO_FORMAT_2D TRAINING,
        BATCH_NORM("FusedBatchNormGradV2"),
    },
    {
        .name = "FusedBatchNormV3",
        .summary = "FusedBatchNormV2, also for volumes.",
        .inputs = MIXED_INPUTS,
        .outputs = MIXED_OUTPUTS "; reserve_space_3: U",
        .attrs = "T: {half, bfloat16, float}; U: {bfloat16, float}; " AVERAGING ANY_FORMAT TRAINING,
        BATCH_NORM("FusedBatchNormGradV3"),
    },
    {
        .name = "FusedBatchNormGrad",
        .summary = "The gradients of FusedBatchNorm, given the mean and variance that it used.",
        .inputs = "y_backprop: T; x: T; scale: T; reserve_space_1: T; reserve_space_2: T",
        .outputs = "x_backprop: T; scale_backprop: T; offset_backprop: T; reserve_space_3: T; "
                   "reserve_space_4: T",
        .attrs = "T: {float}; " EPSILON RO_FORMAT_2D TRAINING,
        BATCH_NORM_GRAD,
    },
    {
        .name = "FusedBatchNormGradV2",
        .summary = "The gradients of FusedBatchNormV2.",
        .inputs = MIXED_GRAD_INPUTS,
        .outputs = MIXED_GRADIENTS "reserve_space_3: U; reserve_space_4: U",
        .attrs = MIXED EPSILON RO_FORMAT_2D TRAINING,
        BATCH_NORM_GRAD,
    },
    {
        .name = "FusedBatchNormGradV3",
        .summary = "The gradients of FusedBatchNormV3.",
        .inputs = MIXED_GRAD_INPUTS "; reserve_space_3: U",
        .outputs = MIXED_GRADIENTS "reserve_space_4: U; reserve_space_5: U",
        .attrs = MIXED EPSILON ANY_FORMAT TRAINING,
        BATCH_NORM_GRAD,
    },
    {
        .name = "BatchNormWithGlobalNormalization",
        .summary = "Normalizes each channel by a given mean and variance, in the oldest graphs.",
        .inputs = "t: T; m: T; v: T; beta: T; gamma: T",
        .outputs = "result: T",
        .attrs = "T: numbertype; variance_epsilon: float; scale_after_normalization: bool",
        .shape = global_norm_rule,
        .lower = lower_global_norm,
    },
    {
        .name = "LRN",
        .summary = "Divides by (bias + alpha * the sum of squares of the channels around) ** beta.",
        .inputs = "input: T",
        .outputs = "output: T",
        .attrs = LRN_ATTRS,
        .shape = lrn_rule,
        .lower = lower_lrn,
        .gradient = lrn_gradient,
    },
    {
        .name = "LRNGrad",
        .summary = "The gradient of LRN's input.",
        .inputs = "input_grads: T; input_image: T; output_image: T",
        .outputs = "output: T",
        .attrs = LRN_ATTRS,
        .shape = lrn_rule,
        .lower = lower_lrn_grad,
    },
    {0},
};
