/* The greatest or the mean of each window of an image. Padding counts for neither. */
#include <math.h>

#include "kernels/convert.h"
#include "kernels/sliding.h"
#include "ops/windows.h"

/* An op's variant: the pooling, its gradient, and that one's gradient, which runs forward. */
enum { FORWARD, BACK, BACK_TWICE, STAGES };

typedef struct kind {
    int32_t rank;
    bool is_max;
    const char *ops[STAGES];
} kind;

static const kind max_2d = {4, true, {"MaxPool", "MaxPoolGrad", "MaxPoolGradGrad"}};
static const kind max_v2 = {4, true, {"MaxPoolV2", "MaxPoolGradV2", "MaxPoolGradGradV2"}};
static const kind max_3d = {5, true, {"MaxPool3D", "MaxPool3DGrad", "MaxPool3DGradGrad"}};
static const kind mean_2d = {4, false, {"AvgPool", "AvgPoolGrad"}};
static const kind mean_3d = {5, false, {"AvgPool3D", "AvgPool3DGrad"}};

typedef struct problem {
    const kind *kind;
    ro_layout layout;
    ro_dims input, output;
    ro_window window;
    int64_t channels;
} problem;

/* ---- Shapes ---------------------------------------------------------------------------------- */

static bool is_one_pixel(ro_image_dims dims) {
    return dims.space[0] <= 1 && dims.space[1] <= 1 && dims.space[2] <= 1;
}

/* To pool runs of channels, each pixel is taken for an image of one row and one channel. */
static ro_status pool_channels(problem *p, ro_image_dims size, ro_image_dims strides,
                               ro_image_dims *output) {
    int64_t channels = p->channels, taps = size.channels;

    if (!p->kind->is_max || p->kind->rank != 4)
        return ro_fail(RO_UNIMPLEMENTED, "ksize and strides must be 1 for the channels");

    output->channels = RO_UNKNOWN;
    if (channels == RO_UNKNOWN || taps == RO_UNKNOWN || strides.channels == RO_UNKNOWN)
        return RO_OK;
    if (!is_one_pixel(size) || !is_one_pixel(strides) || taps != strides.channels ||
        channels % taps != 0)
        return ro_fail(RO_UNIMPLEMENTED,
                       "to pool channels, ksize and strides must be equal, must divide the %" PRId64
                       " channels, and must be 1 for the other axes",
                       channels);

    ro_window_axis single = {1, 1, 1, 1, 1, 0};
    output->channels = channels / taps;
    p->window = (ro_window){ro_input_positions(&p->window),
                            {single, single, {channels, channels / taps, taps, taps, 1, 0}}};
    p->channels = 1;
    return RO_OK;
}

static ro_status expect_no_empty_window(const ro_window_axis *axis) {
    int64_t last_start = (axis->output - 1) * axis->stride - axis->before;

    if (axis->output > 0 && axis->taps != RO_UNKNOWN &&
        (axis->before >= axis->taps || last_start >= axis->input || axis->input == 0))
        return ro_invalid("a window would hold nothing but padding: explicit_paddings must be "
                          "less than ksize, and the input must not be empty");
    return RO_OK;
}

static ro_status read_input_shape(const ro_run *run, problem *p) {
    if (p->kind->is_max || run->op->spec.variant == FORWARD) {
        RO_TRY(ro_expect_image(run, 0, p->layout));
        ro_dims_set(&p->input, run->in[0]->shape);
        return RO_OK;
    }
    RO_TRY(ro_expect_shape(run, 0, RO_VECTOR(p->layout.rank)));
    return ro_input_shape(run, 0, &p->input);
}

static ro_status read_problem(const ro_run *run, problem *p) {
    ro_image_dims size, strides;

    p->kind = run->op->spec.details;
    p->layout = ro_layout_of(run, p->kind->rank);
    RO_TRY(read_input_shape(run, p));
    RO_TRY(ro_read_steps(run, p->layout, "ksize", &size));
    RO_TRY(ro_read_steps(run, p->layout, "strides", &strides));
    if (size.batch > 1 || strides.batch > 1)
        return ro_fail(RO_UNIMPLEMENTED, "ksize and strides must be 1 for the batch");

    ro_image_dims image = ro_split_axes(p->layout, ro_shape_of(&p->input));
    ro_window_axis *axes = p->window.axes;

    p->window.batch = image.batch;
    p->channels = image.channels;
    for (int32_t i = 0; i < RO_WINDOW_AXES; i++)
        axes[i] = (ro_window_axis){image.space[i], 0, size.space[i], strides.space[i], 1, 0};
    RO_TRY(ro_place_windows(run, p->layout, &p->window));

    for (int32_t i = 0; i < RO_WINDOW_AXES; i++) {
        RO_TRY(expect_no_empty_window(&axes[i]));
        image.space[i] = axes[i].output;
    }
    if (size.channels != 1 || strides.channels != 1)
        RO_TRY(pool_channels(p, size, strides, &image));
    ro_join_axes(p->layout, image, &p->output);
    return RO_OK;
}

static ro_status pooling_rule(ro_run *run) {
    int32_t stage = run->op->spec.variant;
    problem p;

    RO_TRY(read_problem(run, &p));
    if (run->in[0]->dtype == RO_UINT64)
        return ro_fail(RO_UNIMPLEMENTED, "uint64 cannot be pooled");

    ro_shape input = ro_shape_of(&p.input), output = ro_shape_of(&p.output);
    if (stage != FORWARD)
        RO_TRY(ro_expect_shape(run, 1, output));
    if (stage != FORWARD && p.kind->is_max)
        RO_TRY(ro_expect_shape(run, 2, stage == BACK ? output : input));

    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, stage == BACK ? input : output));
    return RO_OK;
}

/* ---- Running --------------------------------------------------------------------------------- */

static ro_dtype loop_dtype(ro_dtype dtype) {
    if (ro_dtype_in(dtype, RO_FLOATS))
        return ro_working_dtype(dtype);
    return dtype == RO_INT64 || dtype == RO_UINT32 ? RO_INT64 : RO_INT32;
}

static ro_status slide(const ro_run *run, const problem *p, ro_window_work work,
                       const ro_tensor *source, const ro_tensor *winners) {
    bool is_moved = p->layout.channels_first;
    ro_dtype dtype = loop_dtype(source->dtype);
    ro_tensor *from = ro_image_converted(source, is_moved, dtype, run->threads);
    ro_tensor *to = from ? ro_image_stand_in(run->out[0], is_moved, dtype) : NULL;

    if (to)
        ro_slide(work, &p->window, p->channels, to, from, winners, NULL, run->threads);
    ro_unref(from);
    return ro_image_hand_back(to ? RO_OK : ro_failure(), run->out[0], is_moved, to, run->threads);
}

static ro_tensor *find_winners(const ro_run *run, const problem *p) {
    ro_tensor *x = ro_image_converted(run->in[0], p->layout.channels_first,
                                      loop_dtype(run->in[0]->dtype), run->threads);
    ro_tensor *winners = x ? ro_tensor_alloc(RO_INT64, ro_shape_of(&p->output)) : NULL;

    if (winners)
        ro_slide(RO_WINDOW_WINNERS, &p->window, p->channels, winners, x, NULL, NULL, run->threads);
    ro_unref(x);
    return winners;
}

static ro_status pool(ro_run *run) {
    int32_t stage = run->op->spec.variant;
    problem p;

    RO_TRY(read_problem(run, &p));
    if (stage == FORWARD)
        return slide(run, &p, p.kind->is_max ? RO_WINDOW_MAX : RO_WINDOW_MEAN, run->in[0], NULL);
    if (!p.kind->is_max)
        return slide(run, &p, RO_WINDOW_SHARE, run->in[1], NULL);

    ro_window_work work = stage == BACK ? RO_WINDOW_SCATTER : RO_WINDOW_GATHER;
    ro_tensor *winners = find_winners(run, &p);
    ro_status status = winners ? slide(run, &p, work, run->in[2], winners) : ro_failure();

    ro_unref(winners);
    return status;
}

static ro_status pool_with_argmax(ro_run *run) {
    const ro_tensor *x = run->in[0];
    int64_t period = x->size / (ro_attr_bool(run, "include_batch_in_index") ? 1 : x->shape.dims[0]);
    ro_tensor *argmax = run->out[1];
    problem p;

    RO_TRY(read_problem(run, &p));
    RO_TRY(slide(run, &p, RO_WINDOW_MAX, x, NULL));

    ro_tensor *winners = find_winners(run, &p);
    ro_status status = winners ? RO_OK : ro_failure();
    for (int64_t i = 0; status == RO_OK && i < argmax->size; i++)
        status = ro_store_int(argmax->dtype, argmax->data, i, ro_int_at(winners, i) % period);
    ro_unref(winners);
    return status;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static void mean_gradient(ro_backward *g) {
    const kind *k = g->forward.op->spec.details;

    if (g->forward.op->spec.variant == FORWARD)
        g->dx[0] =
            ro_emit_with(g, k->ops[BACK], ro_same_attrs, ro_emit_shape(g, g->x[0]), g->dy[0]);
    else
        g->dx[1] = ro_emit_with(g, k->ops[FORWARD], ro_same_attrs, g->dy[0]);
}

/* MaxPoolGradGrad takes no explicit padding, so the images are padded for it. */
static ro_tensor *gather_from_padded(ro_backward *g) {
    ro_tensor *paddings = ro_emit_explicit_paddings(g);
    ro_tensor *x = ro_emit(g, "PadV2", g->x[0], paddings, ro_emit_number(g, g->x[0], -INFINITY));
    ro_tensor *inputs[] = {x, g->x[1], ro_emit(g, "Pad", g->dy[0], paddings)};

    return ro_emit_pooling(g, "MaxPoolGradGrad", ro_layout_of(&g->forward, 4),
                           ro_attr_shape(&g->forward, "ksize"),
                           ro_attr_shape(&g->forward, "strides"), inputs, RO_COUNT(inputs));
}

static void max_gradient(ro_backward *g) {
    const kind *k = g->forward.op->spec.details;
    int32_t stage = g->forward.op->spec.variant, count = g->forward.num_inputs;
    int32_t moved = stage == FORWARD ? 0 : 2; /* The input whose elements reach the output. */
    ro_tensor *inputs[5] = {g->x[0], stage == FORWARD ? g->y[0] : g->x[1], g->dy[0]};

    for (int32_t i = 0; i < moved; i++)
        g->dx[i] = g->wants[i] ? ro_emit_zeros(g, g->x[i]) : NULL;
    if (k == &max_v2)
        memcpy(inputs + 3, g->x + count - 2, 2 * sizeof(ro_tensor *));

    if (stage == BACK && strcmp(ro_attr_string(&g->forward, "padding"), "EXPLICIT") == 0)
        g->dx[moved] = gather_from_padded(g);
    else
        g->dx[moved] = ro_emit_first(g, k->ops[stage == BACK ? BACK_TWICE : BACK], ro_same_attrs,
                                     inputs, k == &max_v2 ? 5 : 3);
}

/* ---- With the places of the greatest --------------------------------------------------------- */

static void argmax_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_with(g, "MaxPoolGradWithArgmax", ro_same_attrs, g->x[0], g->dy[0], g->y[1]);
}

static ro_status by_argmax_rule(ro_run *run) {
    bool goes_back = run->op->spec.variant == BACK;
    problem p;

    RO_TRY(read_problem(run, &p));
    RO_TRY(ro_expect_shape(run, 1, ro_shape_of(goes_back ? &p.output : &p.input)));
    RO_TRY(ro_expect_shape(run, 2, ro_shape_of(&p.output)));
    return ro_output(run, 0, ro_shape_of(goes_back ? &p.input : &p.output));
}

/* The input argmax, as places in the whole batch. */
static ro_tensor *emit_winners(ro_backward *g) {
    ro_tensor *places = ro_emit_cast(g, g->x[2], RO_INT64);
    if (ro_attr_bool(&g->forward, "include_batch_in_index"))
        return places;

    ro_tensor *images = ro_emit_positions(g, ro_emit_subshape(g, g->x[0], 0, 1));
    ro_tensor *size = ro_emit_size(g, ro_emit_subshape(g, g->x[0], 1, 4));
    ro_tensor *starts =
        ro_emit(g, "Mul", ro_emit_cast(g, images, RO_INT64), ro_emit_cast(g, size, RO_INT64));

    return ro_emit(g, "AddV2", places, ro_emit(g, "Reshape", starts, RO_EMIT_INTS(g, -1, 1, 1, 1)));
}

static void lower_scatter_by_argmax(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *places = ro_emit_expanded(g, emit_winners(g), -1);
    ro_tensor *size = ro_emit_shape(g, ro_emit(g, "Reshape", g->x[0], RO_EMIT_INTS(g, -1)));
    ro_tensor *flat = ro_emit(g, "ScatterNd", places, g->x[1], ro_emit_cast(g, size, RO_INT64));

    outputs[0] = ro_emit_reshape_like(g, flat, g->x[0]);
}

static void lower_gather_by_argmax(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *flat = ro_emit(g, "Reshape", g->x[1], RO_EMIT_INTS(g, -1));
    outputs[0] = ro_emit_gather(g, flat, emit_winners(g), 0);
}

#define POOLING(of_kind, stage, rule)                                                              \
    .outputs = "output: T", .shape = pooling_rule, .kernel = pool, .gradient = (rule),             \
    .details = &(of_kind), .variant = (stage)

#define BY_ARGMAX(stage, rule)                                                                     \
    .inputs = "input: T; grad: T; argmax: Targmax", .outputs = "output: T",                        \
    .attrs = WINDOW_2D RO_PADDING "; include_batch_in_index: bool = false; "                       \
                                  "Targmax: {int32, int64}; T: realnumbertype",                    \
    .shape = by_argmax_rule, .lower = (rule), .details = &max_2d, .variant = (stage)

#define WINDOW_2D "ksize: list(int) >= 4; strides: list(int) >= 4; "
#define PLACING_2D WINDOW_2D RO_PADDING "; " RO_FORMAT_2D
#define PLACING_3D "ksize: list(int) >= 5; strides: list(int) >= 5; " RO_PADDING "; " RO_FORMAT_3D
#define FLOATS "; T: {half, bfloat16, float, double}"
#define SHORT_FLOATS "{half, bfloat16, float}"
#define MAX_DTYPES                                                                                 \
    "T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16} = DT_FLOAT; "

#define OF_MAX "orig_input: T; orig_output: T; grad: T"
#define OF_MEAN "orig_input_shape: int32; grad: T"
#define WINDOW_INPUTS "; ksize: int32; strides: int32"

const ro_op_spec ro_pooling_ops[] = {
    {
        .name = "MaxPool",
        .summary = "Gives the greatest element of each window of images. NaNs are passed over.",
        .inputs = "input: T",
        .attrs = MAX_DTYPES WINDOW_2D RO_ANY_PADDING "; " RO_FORMAT_VECTORS,
        POOLING(max_2d, FORWARD, max_gradient),
    },
    {
        .name = "MaxPoolGrad",
        .summary = "Adds each gradient to the first greatest element of its window.",
        .inputs = OF_MAX,
        .attrs = WINDOW_2D RO_ANY_PADDING "; " RO_FORMAT_2D "; T: realnumbertype = DT_FLOAT",
        POOLING(max_2d, BACK, max_gradient),
    },
    {
        .name = "MaxPoolGradGrad",
        .summary = "Picks from grad at the first greatest element of each window.",
        .inputs = OF_MAX,
        .attrs = PLACING_2D "; T: realnumbertype",
        POOLING(max_2d, BACK_TWICE, max_gradient),
    },
    {
        .name = "MaxPoolV2",
        .summary = "MaxPool, with ksize and strides as inputs.",
        .inputs = "input: T" WINDOW_INPUTS,
        .attrs = MAX_DTYPES RO_PADDING "; " RO_FORMAT_VECTORS,
        POOLING(max_v2, FORWARD, max_gradient),
    },
    {
        .name = "MaxPoolGradV2",
        .summary = "MaxPoolGrad, with ksize and strides as inputs.",
        .inputs = OF_MAX WINDOW_INPUTS,
        .attrs = RO_PADDING "; " RO_FORMAT_2D "; T: realnumbertype = DT_FLOAT",
        POOLING(max_v2, BACK, max_gradient),
    },
    {
        .name = "MaxPoolGradGradV2",
        .summary = "MaxPoolGradGrad, with ksize and strides as inputs.",
        .inputs = OF_MAX WINDOW_INPUTS,
        .attrs = RO_PADDING "; " RO_FORMAT_2D "; T: realnumbertype",
        POOLING(max_v2, BACK_TWICE, max_gradient),
    },
    {
        .name = "MaxPool3D",
        .summary = "MaxPool for volumes.",
        .inputs = "input: T",
        .attrs = PLACING_3D "; T: " SHORT_FLOATS,
        POOLING(max_3d, FORWARD, max_gradient),
    },
    {
        .name = "MaxPool3DGrad",
        .summary = "MaxPoolGrad for volumes.",
        .inputs = "orig_input: TInput; orig_output: TInput; grad: T",
        .attrs = PLACING_3D "; T: " SHORT_FLOATS " = DT_FLOAT; TInput: " SHORT_FLOATS " = DT_FLOAT",
        POOLING(max_3d, BACK, max_gradient),
    },
    {
        .name = "MaxPool3DGradGrad",
        .summary = "MaxPoolGradGrad for volumes.",
        .inputs = OF_MAX,
        .attrs = PLACING_3D "; T: realnumbertype",
        POOLING(max_3d, BACK_TWICE, max_gradient),
    },
    {
        .name = "AvgPool",
        .summary = "Gives the mean of each window of images, not counting the padding.",
        .inputs = "value: T",
        .attrs = PLACING_2D FLOATS,
        POOLING(mean_2d, FORWARD, mean_gradient),
    },
    {
        .name = "AvgPoolGrad",
        .summary = "Shares each gradient equally among the elements of its window.",
        .inputs = OF_MEAN,
        .attrs = PLACING_2D FLOATS,
        POOLING(mean_2d, BACK, mean_gradient),
    },
    {
        .name = "AvgPool3D",
        .summary = "AvgPool for volumes.",
        .inputs = "input: T",
        .attrs = PLACING_3D FLOATS,
        POOLING(mean_3d, FORWARD, mean_gradient),
    },
    {
        .name = "AvgPool3DGrad",
        .summary = "AvgPoolGrad for volumes.",
        .inputs = OF_MEAN,
        .attrs = PLACING_3D FLOATS,
        POOLING(mean_3d, BACK, mean_gradient),
    },
    {
        .name = "MaxPoolWithArgmax",
        .summary = "MaxPool, which also gives the place of each greatest in the flattened image.",
        .inputs = "input: T",
        .outputs = "output: T; argmax: Targmax",
        .attrs = WINDOW_2D "Targmax: {int32, int64} = DT_INT64; " RO_PADDING
                           "; include_batch_in_index: bool = false; T: realnumbertype",
        .shape = pooling_rule,
        .kernel = pool_with_argmax,
        .gradient = argmax_gradient,
        .details = &max_2d,
    },
    {
        .name = "MaxPoolGradWithArgmax",
        .summary = "Adds each gradient to the place that MaxPoolWithArgmax gave.",
        BY_ARGMAX(BACK, lower_scatter_by_argmax),
    },
    {
        .name = "MaxPoolGradGradWithArgmax",
        .summary = "Picks from grad at the places that MaxPoolWithArgmax gave.",
        BY_ARGMAX(BACK_TWICE, lower_gather_by_argmax),
    },
    {0},
};
