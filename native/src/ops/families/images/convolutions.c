/*
 * Convolutions. An input, a filter and an output determine one another in the same way in every op
 * here: each op is given two of them, and finds the third, or its gradient.
 */
#include "kernels/convert.h"
#include "kernels/convolution.h"
#include "kernels/move.h"
#include "ops/windows.h"

/* An op's variant is the operand that it finds. Each is also the number of its input. */
enum { INPUT, FILTER, OUTPUT, OPERANDS };

typedef struct kind {
    int32_t rank;
    bool is_depthwise;
    const char *finders[OPERANDS];
} kind;

static const kind planar = {4, false, {"Conv2DBackpropInput", "Conv2DBackpropFilter", "Conv2D"}};
static const kind solid = {5, false, {"Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", "Conv3D"}};
static const kind depthwise = {
    4,
    true,
    {"DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter",
     "DepthwiseConv2dNative"},
};

typedef struct problem {
    const kind *kind;
    ro_layout layout;
    ro_dims shapes[OPERANDS];
    ro_convolution conv;
} problem;

/* ---- Shapes ---------------------------------------------------------------------------------- */

/* The operand that is to be found comes as its sizes, or in a few ops as a tensor of that shape. */
static ro_status read_shape(const ro_run *run, int32_t operand, problem *p) {
    ro_dims *shape = &p->shapes[operand];
    int32_t rank = p->kind->rank;

    if (!strstr(ro_input_name(run, operand), "_sizes")) {
        RO_TRY(ro_expect_rank(run, operand, rank));
        ro_dims_set(shape, run->in[operand]->shape);
        return RO_OK;
    }

    RO_TRY(ro_expect_rank(run, operand, 1));
    RO_TRY(ro_input_shape(run, operand, shape));
    if (p->kind == &planar && operand == INPUT && shape->rank == 2) { /* Only height and width. */
        ro_image_dims dims = {
            .batch = ro_dim(run->in[OUTPUT]->shape, 0),
            .space = {1, shape->dims[0], shape->dims[1]},
            .channels = ro_dim(ro_shape_of(&p->shapes[FILTER]), 2),
        };
        ro_join_axes(p->layout, dims, shape);
        return RO_OK;
    }
    return ro_expect_shape(run, operand, RO_VECTOR(rank));
}

static ro_status read_steps(const ro_run *run, const problem *p, const char *name,
                            ro_image_dims *steps) {
    bool is_conv_2d = p->kind == &planar && run->op->spec.variant == OUTPUT;

    RO_TRY(ro_read_steps(run, p->layout, name, steps));
    if (steps->batch != 1 || steps->channels != 1)
        return ro_fail(is_conv_2d ? RO_UNIMPLEMENTED : RO_INVALID_ARGUMENT,
                       "%s must be 1 for the batch and the channels, but it is %s", name,
                       ro_shape_text(ro_attr_shape(run, name)));
    return RO_OK;
}

/* Finds the groups, and gives the channels of the output. */
static ro_status divide_channels(problem *p, int64_t channels, int64_t *output_channels) {
    ro_shape filter = ro_shape_of(&p->shapes[FILTER]);
    int64_t inputs = ro_dim(filter, p->kind->rank - 2), outputs = ro_dim(filter, p->kind->rank - 1);
    ro_convolution *conv = &p->conv;

    if (p->kind->is_depthwise) {
        if (!ro_dim_compatible(channels, inputs))
            return ro_invalid("the input has %" PRId64 " channels, but the filter is for %" PRId64
                              ": its shape is %s",
                              channels, inputs, ro_shape_text(filter));
        *conv = (ro_convolution){.groups = inputs, .inputs = 1, .outputs = outputs};
        *output_channels = ro_min(inputs, outputs) == RO_UNKNOWN ? RO_UNKNOWN : inputs * outputs;
        return RO_OK;
    }

    *output_channels = outputs;
    if (channels == RO_UNKNOWN || inputs == RO_UNKNOWN)
        return RO_OK;
    if (channels == 0 || channels % inputs != 0)
        return ro_invalid("the input has %" PRId64 " channels, which is no multiple of the %" PRId64
                          " that the filter is for: its shape is %s",
                          channels, inputs, ro_shape_text(filter));

    int64_t groups = channels / inputs;
    if (outputs != RO_UNKNOWN && outputs % groups != 0)
        return ro_invalid("the input's channels form %" PRId64 " groups, but the filter's %" PRId64
                          " output channels cannot be divided among them",
                          groups, outputs);
    *conv = (ro_convolution){.groups = groups, .inputs = inputs, .outputs = outputs / groups};
    return RO_OK;
}

static ro_status read_problem(const ro_run *run, problem *p) {
    ro_image_dims strides, dilations, output;

    p->kind = run->op->spec.details;
    p->layout = ro_layout_of(run, p->kind->rank);
    if (run->num_inputs > OUTPUT)
        RO_TRY(ro_expect_rank(run, OUTPUT, p->kind->rank));
    RO_TRY(read_shape(run, FILTER, p));
    RO_TRY(read_shape(run, INPUT, p));
    RO_TRY(read_steps(run, p, "strides", &strides));
    RO_TRY(read_steps(run, p, "dilations", &dilations));

    ro_shape filter = ro_shape_of(&p->shapes[FILTER]);
    for (int32_t i = 0; i < filter.rank - 1; i++) {
        if (filter.dims[i] == 0)
            return ro_invalid("filter must not be empty, but its shape is %s",
                              ro_shape_text(filter));
    }

    ro_image_dims input = ro_split_axes(p->layout, ro_shape_of(&p->shapes[INPUT]));
    ro_window *window = &p->conv.window;
    RO_TRY(divide_channels(p, input.channels, &output.channels));

    output.batch = window->batch = input.batch;
    for (int32_t i = 0; i < RO_WINDOW_AXES; i++) {
        int32_t filter_axis = i - RO_WINDOW_AXES + p->kind->rank - 2;

        window->axes[i] = (ro_window_axis){
            .input = input.space[i],
            .taps = filter_axis < 0 ? 1 : ro_dim(filter, filter_axis),
            .stride = strides.space[i],
            .dilation = dilations.space[i],
        };
    }
    RO_TRY(ro_place_windows(run, p->layout, window));

    for (int32_t i = 0; i < RO_WINDOW_AXES; i++)
        output.space[i] = window->axes[i].output;
    ro_join_axes(p->layout, output, &p->shapes[OUTPUT]);
    return RO_OK;
}

static ro_status convolution_rule(ro_run *run) {
    problem p;

    RO_TRY(read_problem(run, &p));
    if (run->num_inputs > OUTPUT)
        RO_TRY(ro_expect_shape(run, OUTPUT, ro_shape_of(&p.shapes[OUTPUT])));
    return ro_output(run, 0, ro_shape_of(&p.shapes[run->op->spec.variant]));
}

/* ---- Running --------------------------------------------------------------------------------- */

static ro_status convolve(ro_run *run) {
    static ro_status (*const kernels[OPERANDS])(const ro_convolution *, ro_tensor *,
                                                const ro_tensor *, const ro_tensor *) = {
        ro_convolve_to_input, ro_convolve_to_filter, ro_convolve};
    int32_t sought = run->op->spec.variant;
    int32_t first = sought == INPUT ? FILTER : INPUT, second = sought == OUTPUT ? FILTER : OUTPUT;
    ro_dtype dtype = ro_working_dtype(run->out[0]->dtype);
    problem p;

    RO_TRY(read_problem(run, &p));
    if (run->in[first]->size == 0 || run->in[second]->size == 0) {
        ro_fill(run->out[0], NULL, run->threads);
        return RO_OK;
    }

    bool is_moved[OPERANDS] = {
        [INPUT] = p.layout.channels_first, [OUTPUT] = p.layout.channels_first};
    ro_tensor *a = ro_image_converted(run->in[first], is_moved[first], dtype, run->threads);
    ro_tensor *b =
        a ? ro_image_converted(run->in[second], is_moved[second], dtype, run->threads) : NULL;
    ro_tensor *result = b ? ro_image_stand_in(run->out[0], is_moved[sought], dtype) : NULL;

    p.conv.threads = run->threads;
    p.conv.epilogue = run->epilogue;
    ro_status status = result ? kernels[sought](&p.conv, result, a, b) : ro_failure();
    ro_unref(a);
    ro_unref(b);
    return ro_image_hand_back(status, run->out[0], is_moved[sought], result, run->threads);
}

/* The op is linear in each operand, so its own gradient takes the place of what it found. */
static void convolution_gradient(ro_backward *g) {
    const kind *k = g->forward.op->spec.details;
    int32_t found = g->forward.op->spec.variant;

    for (int32_t sought = 0; sought < g->forward.num_inputs; sought++) {
        ro_tensor *operands[OPERANDS];

        if (sought == found || !g->wants[sought])
            continue;

        memcpy(operands, g->x, g->forward.num_inputs * sizeof(ro_tensor *));
        operands[found] = g->dy[0];
        if (sought != OUTPUT)
            operands[sought] = ro_emit_shape(g, g->x[sought]);
        g->dx[sought] =
            ro_emit_first(g, k->finders[sought], ro_same_attrs, operands, sought == OUTPUT ? 2 : 3);
    }
}

#define CONVOLUTION(of_kind, sought)                                                               \
    .outputs = "output: T", .flags = RO_OP_PRODUCT, .shape = convolution_rule, .kernel = convolve, \
    .gradient = convolution_gradient, .details = &(of_kind), .variant = (sought)

#define FLOATS "T: {half, bfloat16, float, double}; "
#define FLOATS_AND_INT "T: {half, bfloat16, float, double, int32}; "
#define PLACING_2D RO_ANY_PADDING "; " RO_FORMAT_2D "; dilations: list(int) = [1, 1, 1, 1]"
#define PLANAR "strides: list(int); use_cudnn_on_gpu: bool = true; " PLACING_2D
#define DEPTHWISE FLOATS "strides: list(int); " PLACING_2D
#define STRIDES_3D "strides: list(int) >= 5; " RO_PADDING "; "
#define DILATIONS_3D "dilations: list(int) = [1, 1, 1, 1, 1]"
#define SOLID FLOATS STRIDES_3D RO_FORMAT_3D "; " DILATIONS_3D
#define OLD_SOLID "T: {half, float, double}; " STRIDES_3D DILATIONS_3D

#define TO_INPUT "input_sizes: int32; filter: T; out_backprop: T"
#define TO_FILTER "input: T; filter_sizes: int32; out_backprop: T"
#define ALL_OPERANDS "input: T; filter: T; out_backprop: T"

const ro_op_spec ro_convolution_ops[] = {
    {
        .name = "Conv2D",
        .summary =
            "Slides a filter over images. A filter for fewer channels convolves them in groups.",
        .inputs = "input: T; filter: T",
        .attrs = FLOATS_AND_INT PLANAR,
        CONVOLUTION(planar, OUTPUT),
    },
    {
        .name = "Conv2DBackpropInput",
        .summary = "The gradient of Conv2D's input, which is the transposed convolution.",
        .inputs = TO_INPUT,
        .attrs = FLOATS_AND_INT PLANAR,
        CONVOLUTION(planar, INPUT),
    },
    {
        .name = "Conv2DBackpropInputV2",
        .summary = "Conv2DBackpropInput, given the input for its shape.",
        .inputs = ALL_OPERANDS,
        .attrs = FLOATS_AND_INT PLANAR,
        CONVOLUTION(planar, INPUT),
    },
    {
        .name = "Conv2DBackpropFilter",
        .summary = "The gradient of Conv2D's filter.",
        .inputs = TO_FILTER,
        .attrs = FLOATS PLANAR,
        CONVOLUTION(planar, FILTER),
    },
    {
        .name = "Conv2DBackpropFilterV2",
        .summary = "Conv2DBackpropFilter, given the filter for its shape.",
        .inputs = ALL_OPERANDS,
        .attrs = FLOATS PLANAR,
        CONVOLUTION(planar, FILTER),
    },
    {
        .name = "Conv3D",
        .summary = "Slides a filter over volumes.",
        .inputs = "input: T; filter: T",
        .attrs = SOLID,
        CONVOLUTION(solid, OUTPUT),
    },
    {
        .name = "Conv3DBackpropInputV2",
        .summary = "The gradient of Conv3D's input, which is the transposed convolution.",
        .inputs = "input_sizes: Tshape; filter: T; out_backprop: T",
        .attrs = SOLID "; Tshape: {int32, int64} = DT_INT32",
        CONVOLUTION(solid, INPUT),
    },
    {
        .name = "Conv3DBackpropInput",
        .summary = "Conv3DBackpropInputV2, given the input for its shape.",
        .inputs = ALL_OPERANDS,
        .attrs = OLD_SOLID,
        CONVOLUTION(solid, INPUT),
    },
    {
        .name = "Conv3DBackpropFilterV2",
        .summary = "The gradient of Conv3D's filter.",
        .inputs = TO_FILTER,
        .attrs = SOLID,
        CONVOLUTION(solid, FILTER),
    },
    {
        .name = "Conv3DBackpropFilter",
        .summary = "Conv3DBackpropFilterV2, given the filter for its shape.",
        .inputs = ALL_OPERANDS,
        .attrs = OLD_SOLID,
        CONVOLUTION(solid, FILTER),
    },
    {
        .name = "DepthwiseConv2dNative",
        .summary = "Slides filters of its own over each channel of images.",
        .inputs = "input: T; filter: T",
        .attrs = DEPTHWISE,
        CONVOLUTION(depthwise, OUTPUT),
    },
    {
        .name = "DepthwiseConv2dNativeBackpropInput",
        .summary = "The gradient of DepthwiseConv2dNative's input.",
        .inputs = TO_INPUT,
        .attrs = DEPTHWISE,
        CONVOLUTION(depthwise, INPUT),
    },
    {
        .name = "DepthwiseConv2dNativeBackpropFilter",
        .summary = "The gradient of DepthwiseConv2dNative's filter.",
        .inputs = TO_FILTER,
        .attrs = DEPTHWISE,
        CONVOLUTION(depthwise, FILTER),
    },
    {0},
};
