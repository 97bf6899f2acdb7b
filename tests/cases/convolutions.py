import numpy as np
from case_table import FLOATS, Case, Random, refusal
from windows import Order, Window

WIDE = ("float32", "float64")
NOT_ON_CPU = "TensorFlow has no kernel for this on a CPU"
OPS = {
    "2d": ("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"),
    "3d": ("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"),
    "depthwise": tuple(
        f"DepthwiseConv2dNative{end}" for end in ("", "BackpropInput", "BackpropFilter")
    ),
}


def small(*shape):
    return Random(shape, -1, 1)


def trio(label, kind, shape, channels, window, first=False, dtypes=WIDE, **options):
    """A convolution and the ops of its two gradients. `channels` are the filter's last two axes."""
    forward, to_input, to_filter = OPS[kind]
    order, attrs = Order(len(shape), first), window.attrs(first)
    stored = (*window.taps, *channels)
    grouped = (*window.taps, 1, channels[0] * channels[1]) if kind == "depthwise" else stored
    result = (shape[0], *window.output_lengths(shape[1:-1]), grouped[-1])
    options = {"dtypes": dtypes, "slack": 10, **options}
    backward = options | {"differs": options.get("differs") or options.get("gradient_differs")}

    def op(tf, name, **inputs):
        return getattr(tf.raw_ops, name)(**inputs, **attrs)

    yield Case(
        f"{forward}-{label}",
        lambda tf, x, w: order.out_of(tf, op(tf, forward, input=order.into(tf, x), filter=w)),
        (small(*shape), small(*stored)),
        lambda x, w: window.convolve(x, w.reshape(grouped)),
        **options,
    )
    yield Case(
        f"{to_input}-{label}",
        lambda tf, w, dy: order.out_of(
            tf,
            op(
                tf,
                to_input,
                input_sizes=order.shape(shape),
                filter=w,
                out_backprop=order.into(tf, dy),
            ),
        ),
        (small(*stored), small(*result)),
        lambda w, dy: window.to_input(shape, w.reshape(grouped), dy),
        **backward,
    )
    yield Case(
        f"{to_filter}-{label}",
        lambda tf, x, dy: op(
            tf,
            to_filter,
            input=order.into(tf, x),
            filter_sizes=stored,
            out_backprop=order.into(tf, dy),
        ),
        (small(*shape), small(*result)),
        lambda x, dy: window.to_filter(x, grouped, dy).reshape(stored),
        **backward,
    )


SAME, HALVING = Window((3, 3), (1, 1)), Window((3, 3), (2, 2))
VALID = Window((2, 3), (1, 1), "VALID")
EXPLICIT = Window((2, 3), (2, 2), ((3, 0), (1, 2)))
DILATED = Window((3, 2), (1, 1), "SAME", (2, 3))
SOLID = Window((2, 3, 2), (2, 1, 2))
OURS = {"differs": NOT_ON_CPU}
FORWARD_ONLY = {"gradient_differs": NOT_ON_CPU}

RAW = [
    trio("same", "2d", (2, 5, 6, 3), (3, 4), SAME, dtypes=FLOATS),
    trio("halving", "2d", (2, 6, 7, 2), (2, 5), HALVING),
    trio("valid", "2d", (1, 6, 8, 2), (2, 3), Window((2, 3), (3, 2), "VALID")),
    trio("explicit", "2d", (2, 4, 5, 2), (2, 3), EXPLICIT),
    trio("dilated", "2d", (1, 6, 7, 2), (2, 3), DILATED, **FORWARD_ONLY),
    trio(
        "both", "2d", (1, 9, 9, 2), (2, 2), Window((3, 3), (2, 3), "SAME", (2, 2)), **FORWARD_ONLY
    ),
    trio("pixel", "2d", (2, 3, 4, 5), (5, 3), Window((1, 1), (1, 1))),
    trio("skipping", "2d", (2, 5, 4, 3), (3, 2), Window((1, 1), (2, 2))),
    trio("overhanging", "2d", (1, 2, 3, 2), (2, 2), Window((5, 6), (1, 1))),
    trio("groups", "2d", (2, 4, 4, 6), (2, 9), SAME, **FORWARD_ONLY),
    trio("a-group-each", "2d", (2, 4, 4, 3), (1, 6), HALVING, **FORWARD_ONLY),
    trio("channels-first", "2d", (2, 4, 5, 3), (3, 2), EXPLICIT, first=True, **OURS),
    trio("no-batch", "2d", (0, 4, 4, 2), (2, 3), SAME),
    trio("deep", "2d", (1, 5, 5, 70), (70, 37), HALVING),
    trio("thin", "2d", (1, 7, 9, 40), (40, 2), SAME),
    trio("wide", "2d", (1, 3, 3, 3), (3, 300), VALID),
    trio("many-pixels", "2d", (3, 20, 21, 2), (2, 3), SAME, slack=40),
    trio("same", "3d", (1, 4, 3, 5, 2), (2, 3), SOLID, dtypes=FLOATS),
    trio("valid", "3d", (2, 3, 4, 3, 1), (1, 2), Window((2, 2, 3), (1, 2, 1), "VALID")),
    trio("dilated", "3d", (1, 4, 4, 4, 2), (1, 4), SOLID._replace(dilations=(2, 1, 3)), **OURS),
    trio("channels-first", "3d", (2, 3, 3, 3, 2), (2, 3), SOLID, first=True, **OURS),
    trio("same", "depthwise", (2, 4, 5, 3), (3, 1), SAME, dtypes=FLOATS),
    trio("multiplied", "depthwise", (1, 5, 6, 3), (3, 2), HALVING),
    trio("explicit", "depthwise", (2, 4, 5, 2), (2, 1), EXPLICIT),
    trio("one-channel", "depthwise", (1, 4, 4, 1), (1, 3), VALID),
    trio("dilated", "depthwise", (1, 6, 7, 2), (2, 2), DILATED, **OURS),
    trio("channels-first", "depthwise", (2, 4, 5, 3), (3, 2), HALVING, first=True, **OURS),
    trio("vectors", "depthwise", (1, 5, 6, 85), (85, 1), HALVING),
    trio("many-pixels", "depthwise", (3, 20, 21, 9), (9, 1), SAME, slack=40),
]

X, W, Y = small(2, 5, 6, 2), small(2, 3, 2, 3), small(2, 4, 4, 3)
X1, W1, Y1 = small(2, 7, 2), small(3, 2, 3), small(2, 4, 3)
X3, W3, Y3 = small(1, 4, 3, 5, 2), small(2, 3, 2, 2, 3), small(1, 2, 3, 3, 3)
LINE = Window((3,), (2,))
SPREAD = Window((2, 3), (1, 1), "SAME", (2, 2))


def function(name, run, inputs, numpy, **options):
    return Case(name, run, inputs, numpy, slack=10, **options)


def depthwise(window):
    return lambda x, w: window.convolve(x, w.reshape(*window.taps, 1, -1))


def like(name, window, x, w, dy, sought, **extra):
    """The ops that are given all three operands."""
    attrs = {"strides": window.attrs()["strides"], "padding": window.padding}
    return function(
        name,
        lambda tf, x, w, dy: getattr(tf.raw_ops, name)(input=x, filter=w, out_backprop=dy, **attrs),
        (x, w, dy),
        lambda x, w, dy: (
            window.to_input(x.shape, w, dy)
            if sought == "input"
            else window.to_filter(x, w.shape, dy)
        ),
        gradient_differs="TensorFlow has no gradient for it",
        **extra,
    )


FUNCTIONS = [
    like("Conv2DBackpropInputV2", VALID, X, W, Y, "input", differs=NOT_ON_CPU),
    like("Conv2DBackpropFilterV2", VALID, X, W, Y, "filter", differs=NOT_ON_CPU),
    like("Conv3DBackpropInput", SOLID, X3, W3, Y3, "input", differs="TensorFlow has removed it"),
    like("Conv3DBackpropFilter", SOLID, X3, W3, Y3, "filter", differs="TensorFlow has removed it"),
    function(
        "conv2d",
        lambda tf, x, w: tf.nn.conv2d(x, w, 1, "VALID"),
        (X, W),
        VALID.convolve,
        dtypes=(*WIDE, "int32"),
    ),
    function(
        "conv2d-explicit",
        lambda tf, x, w: tf.nn.conv2d(x, w, [2, 2], [[0, 0], [3, 0], [1, 2], [0, 0]]),
        (X, W),
        EXPLICIT.convolve,
    ),
    function(
        "conv2d-batches",
        lambda tf, x, w: tf.nn.conv2d(tf.ensure_shape(x, [None] * 5), w, 1, "VALID"),
        (small(2, 3, 3, 4, 2), W),
        lambda x, w: np.stack([VALID.convolve(part, w) for part in x]),
    ),
    function(
        "conv2d-no-filters",
        lambda tf, x, w: tf.nn.conv2d(x, w, 1, "SAME"),
        (X, small(1, 1, 2, 0)),
        lambda x, w: x[..., :0],
        gradient_differs="It is refused there",
    ),
    function("conv1d", lambda tf, x, w: tf.nn.conv1d(x, w, 2, "SAME"), (X1, W1), LINE.convolve),
    function(
        "conv1d-channels-first",
        lambda tf, x, w: tf.nn.conv1d(
            tf.transpose(x, [0, 2, 1]), w, 1, [[0, 0], [0, 0], [4, 0]], "NCW", 2
        ),
        (X1, W1),
        lambda x, w: Window((3,), (1,), ((4, 0),), (2,)).convolve(x, w).swapaxes(1, 2),
        **OURS,
    ),
    function(
        "conv3d",
        lambda tf, x, w: tf.nn.conv3d(x, w, [1, 2, 1, 2, 1], "SAME"),
        (X3, W3),
        SOLID.convolve,
    ),
    function(
        "conv3d-explicit",
        lambda tf, x, w: tf.nn.conv3d(x, w, [2, 1, 2], [[0, 0], [1, 0], [0, 2], [1, 1], [0, 0]]),
        (X3, W3),
        SOLID._replace(padding=((1, 0), (0, 2), (1, 1))).convolve,
        **OURS,
    ),
    function(
        "convolution-any_rank-line",
        lambda tf, x, w: tf.nn.convolution(x, w, 2, "SAME"),
        (X1, W1),
        LINE.convolve,
    ),
    function(
        "convolution-dilated",
        lambda tf, x, w: tf.nn.convolution(x, w, None, "SAME", "NHWC", 2),
        (X, W),
        SPREAD.convolve,
    ),
    function(
        "atrous_conv2d",
        lambda tf, x, w: tf.nn.atrous_conv2d(x, w, 2, "SAME"),
        (X, W),
        SPREAD.convolve,
    ),
    function(
        "atrous_conv2d_transpose",
        lambda tf, w, y: tf.nn.atrous_conv2d_transpose(y, w, [2, 4, 4, 2], 2, "SAME"),
        (W, Y),
        lambda w, y: SPREAD.to_input((2, 4, 4, 2), w, y),
    ),
    function(
        "conv1d_transpose",
        lambda tf, w, y: tf.nn.conv1d_transpose(y, w, [2, 8, 2], 2),
        (W1, Y1),
        lambda w, y: LINE.to_input((2, 8, 2), w, y),
    ),
    function(
        "conv2d_transpose",
        lambda tf, w, y: tf.nn.conv2d_transpose(y, w, [tf.shape(y)[0], 5, 6, 2], 1, "VALID"),
        (W, Y),
        lambda w, y: VALID.to_input(X.shape, w, y),
    ),
    function(
        "conv3d_transpose",
        lambda tf, w, y: tf.nn.conv3d_transpose(y, w, X3.shape, [2, 1, 2]),
        (W3, Y3),
        lambda w, y: SOLID.to_input(X3.shape, w, y),
    ),
    function(
        "conv_transpose",
        lambda tf, w, y: tf.nn.conv_transpose(y, w, [2, 7, 2], 2),
        (W1, Y1),
        lambda w, y: LINE.to_input(X1.shape, w, y),
    ),
    function(
        "depthwise_conv2d",
        lambda tf, x, w: tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME", dilations=[2, 2]),
        (X, W),
        depthwise(SPREAD),
    ),
    function(
        "separable_conv2d",
        lambda tf, x, w, mix: tf.nn.separable_conv2d(x, w, mix, [1, 1, 1, 1], "VALID"),
        (X, W, small(1, 1, 6, 2)),
        lambda x, w, mix: depthwise(VALID)(x, w) @ mix[0, 0],
    ),
]

ONES = [1, 1, 1, 1]
WIDE_Y = small(2, 4, 4, 6)


def old(name, inputs, numpy, arguments):
    """A function of TensorFlow 1. `arguments` gives its keywords for the inputs."""
    return function(
        f"v1-{name}",
        lambda tf, *xs: getattr(tf.compat.v1.nn, name)(**arguments(*xs)),
        inputs,
        numpy,
    )


PLAIN = {"strides": ONES, "padding": "VALID"}
DEEP = {"strides": [1, 2, 1, 2, 1], "padding": "SAME"}

OLD = [
    old(
        "conv1d",
        (X1, W1),
        LINE.convolve,
        lambda x, w: dict(value=x, filters=w, stride=2, padding="SAME"),
    ),
    old("conv2d", (X, W), VALID.convolve, lambda x, w: dict(input=x, filter=w, **PLAIN)),
    old("conv3d", (X3, W3), SOLID.convolve, lambda x, w: dict(input=x, filter=w, **DEEP)),
    old(
        "convolution",
        (X, W),
        SPREAD.convolve,
        lambda x, w: dict(
            input=x, filter=w, padding="SAME", dilation_rate=[2, 2], data_format="NHWC"
        ),
    ),
    old(
        "depthwise_conv2d",
        (X, W),
        depthwise(SPREAD),
        lambda x, w: dict(input=x, filter=w, strides=ONES, padding="SAME", rate=[2, 2]),
    ),
    old(
        "separable_conv2d",
        (X, W, small(1, 1, 6, 2)),
        lambda x, w, mix: depthwise(VALID)(x, w) @ mix[0, 0],
        lambda x, w, mix: dict(input=x, depthwise_filter=w, pointwise_filter=mix, **PLAIN),
    ),
    old(
        "conv2d_transpose",
        (W, Y),
        lambda w, y: VALID.to_input(X.shape, w, y),
        lambda w, y: dict(value=y, filter=w, output_shape=X.shape, **PLAIN),
    ),
    old(
        "conv3d_transpose",
        (W3, Y3),
        lambda w, y: SOLID.to_input(X3.shape, w, y),
        lambda w, y: dict(value=y, filter=w, output_shape=X3.shape, **DEEP),
    ),
    old(
        "conv2d_backprop_input",
        (W, Y),
        lambda w, y: VALID.to_input(X.shape, w, y),
        lambda w, y: dict(input_sizes=[5, 6], filter=w, out_backprop=y, **PLAIN),
    ),
    old(
        "conv2d_backprop_filter",
        (X, Y),
        lambda x, y: VALID.to_filter(x, W.shape, y),
        lambda x, y: dict(input=x, filter_sizes=W.shape, out_backprop=y, **PLAIN),
    ),
    old(
        "conv3d_backprop_filter",
        (X3, Y3),
        lambda x, y: SOLID.to_filter(x, W3.shape, y),
        lambda x, y: dict(input=x, filter_sizes=W3.shape, out_backprop=y, **DEEP),
    ),
    old(
        "depthwise_conv2d_native_backprop_input",
        (W, WIDE_Y),
        lambda w, y: VALID.to_input(X.shape, w.reshape(2, 3, 1, 6), y),
        lambda w, y: dict(input_sizes=X.shape, filter=w, out_backprop=y, **PLAIN),
    ),
    old(
        "depthwise_conv2d_native_backprop_filter",
        (X, WIDE_Y),
        lambda x, y: VALID.to_filter(x, (2, 3, 1, 6), y).reshape(W.shape),
        lambda x, y: dict(input=x, filter_sizes=W.shape, out_backprop=y, **PLAIN),
    ),
]


def refused(name, match, x=X, w=W, op="Conv2D", raises="InvalidArgumentError", **attrs):
    def run(tf, x, w):
        return getattr(tf.raw_ops, op)(input=x, filter=w, **PLAIN | attrs)

    return refusal(name, run, x, w, match=match, raises=raises)


def misused(name, match, run, **options):
    return refusal(name, run, X, W, match=match, raises="ValueError", **options)


def explicit(*widths):
    return {"padding": "EXPLICIT", "explicit_paddings": widths}


REFUSALS = [
    refused("large-window", "larger than the input: along axis 1", w=small(7, 1, 2, 1)),
    refused("zero-stride", r"strides\[1\] must be positive", strides=[1, 0, 1, 1]),
    refused("zero-dilation", r"dilations\[2\] must be positive", dilations=[1, 1, 0, 1]),
    refused("few-strides", "strides must have 4 entries", strides=[1, 1]),
    refused("batch-stride", "1 for the batch", raises="UnimplementedError", strides=[2, 1, 1, 1]),
    refused("channels", "2 channels, which is no multiple", w=small(1, 1, 3, 1)),
    refused("groups", "2 groups", w=small(1, 1, 1, 3)),
    refused("empty-filter", "filter must not be empty", w=small(1, 1, 0, 3)),
    refused("input-rank", "input must have rank 4", x=X1),
    refused("filter-rank", "filter must have rank 4", w=W1),
    refused("few-paddings", "must have 8 entries", **explicit(1, 1)),
    refused("negative-padding", "must not be negative", **explicit(0, 0, -1, 0, 0, 0, 0, 0)),
    refused("batch-padding", "0 for the batch", **explicit(1, 0, 0, 0, 0, 0, 0, 0)),
    refused("stray-padding", "must be empty unless", explicit_paddings=[0] * 8),
    refused(
        "depthwise-channels", "filter is for 1", w=small(1, 1, 1, 2), op="DepthwiseConv2dNative"
    ),
    refusal(
        "output_shape",
        lambda tf, w, y: tf.nn.conv2d_transpose(y, w, [2, 9, 6, 2], 1, "VALID"),
        W,
        Y,
        match=r"out_backprop must have the shape \[2,8,4,3\]",
    ),
    misused(
        "strides-length", "1, 2 or 4 entries", lambda tf, x, w: tf.nn.conv2d(x, w, [1] * 3, "SAME")
    ),
    misused(
        "padding-pairs", "pair of widths", lambda tf, x, w: tf.nn.conv2d(x, w, 1, [[0, 0]] * 3)
    ),
    misused(
        "bare-explicit",
        "pair of widths",
        lambda tf, x, w: tf.nn.conv2d(x, w, 1, "EXPLICIT"),
        differs="Its op refuses it",
    ),
    misused(
        "data_format", "NWC or NCW", lambda tf, x, w: tf.nn.conv1d(x[0], w[0], 1, "SAME", "WNC")
    ),
    misused(
        "pointwise_filter",
        "one pixel",
        lambda tf, x, w: tf.nn.separable_conv2d(x, w, tf.ones([2, 2, 6, 1]), ONES, "SAME"),
    ),
]

CASES = [*(case for cases in RAW for case in cases), *FUNCTIONS, *OLD, *REFUSALS]
