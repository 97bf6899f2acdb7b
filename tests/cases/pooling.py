import numpy as np
from case_table import FLOATS, SIGNED, Case, Random, refusal, values
from windows import Order, Window

WIDE, SHORT = ("float32", "float64"), ("float32", "float16", "bfloat16")
NOT_ON_CPU = "TensorFlow has no kernel for this on a CPU"
NO_SECOND = "Its gradient op has no gradient there"
FLOAT32 = {"lacks_float64": True}
NO_GRADIENT = "TensorFlow has no gradient for it"


def shapes_of(shape, window):
    return Random(shape), Random((shape[0], *window.output_lengths(shape[1:-1]), shape[-1]))


def maxima(label, shape, window, first=False, version="", dtypes=WIDE, **options):
    """Max pooling, its gradient op, and the gradient op of that."""
    order, (x, y) = Order(len(shape), first), shapes_of(shape, window)
    attrs = window.attrs(first) | {"ksize": window.ksize(first)}
    stem = "MaxPool3D" if len(shape) == 5 else "MaxPool"
    options = {"dtypes": dtypes, "slack": 4, **options}

    def forward(tf, x):
        return getattr(tf.raw_ops, stem + version)(input=order.into(tf, x), **attrs)

    def back(end):
        def run(tf, x, grad):
            op = getattr(tf.raw_ops, stem + end + version)
            images = {"orig_input": order.into(tf, x), "grad": order.into(tf, grad)}
            return order.out_of(tf, op(**images, orig_output=forward(tf, x), **attrs))

        return run

    name = f"{stem}{version}-{label}"
    yield Case(name, lambda tf, x: order.out_of(tf, forward(tf, x)), (x,), window.max, **options)

    options["gradient_differs"] = options.get("first_only")
    yield Case(f"{name}-Grad", back("Grad"), (x, y), window.max_back, **options)
    if isinstance(window.padding, str):
        yield Case(
            f"{name}-GradGrad",
            back("GradGrad"),
            (x, x),
            lambda x, grad: grad.ravel()[window.winners(x)],
            **options,
        )


def means(label, shape, window, first=False, dtypes=WIDE, **options):
    order, (x, y) = Order(len(shape), first), shapes_of(shape, window)
    attrs = window.attrs(first) | {"ksize": window.ksize(first)}
    name, argument = ("AvgPool3D", "input") if len(shape) == 5 else ("AvgPool", "value")
    options = {"dtypes": dtypes, "slack": 4, **options}

    def op(tf, end, **inputs):
        return order.out_of(tf, getattr(tf.raw_ops, name + end)(**inputs, **attrs))

    yield Case(
        f"{name}-{label}",
        lambda tf, x: op(tf, "", **{argument: order.into(tf, x)}),
        (x,),
        window.mean,
        **options,
    )
    yield Case(
        f"{name}Grad-{label}",
        lambda tf, dy: op(tf, "Grad", orig_input_shape=order.shape(shape), grad=order.into(tf, dy)),
        (y,),
        lambda dy: window.mean_back(shape, dy),
        **options,
    )


SHAPE, VOLUME = (2, 5, 6, 3), (2, 3, 4, 5, 2)
HALVING, OVERLAPPING = Window((2, 2), (2, 2), "VALID"), Window((3, 3), (2, 2))
DENSE, SPARSE = Window((2, 3), (1, 1)), Window((1, 2), (3, 3))
EXPLICIT = Window((3, 2), (2, 1), ((2, 1), (0, 1)))
SOLID, LINE = Window((2, 3, 2), (1, 2, 2)), Window((3,), (2,))

RAW = [
    maxima(
        "halving",
        SHAPE,
        HALVING,
        dtypes=(*FLOATS, *SIGNED, "uint8", "uint16"),
        tf_dtypes=(*WIDE, "int32"),
    ),
    maxima("overlapping", SHAPE, OVERLAPPING),
    maxima("dense", SHAPE, DENSE),
    maxima("sparse", SHAPE, SPARSE),
    maxima("explicit", SHAPE, EXPLICIT, first_only=NO_SECOND),
    maxima("many-channels", (1, 3, 3, 300), OVERLAPPING),
    maxima("no-batch", (0, 4, 4, 2), HALVING, differs="TensorFlow refuses its gradients"),
    maxima("channels-first", SHAPE, OVERLAPPING, first=True, differs=NOT_ON_CPU),
    maxima("explicit-first", SHAPE, EXPLICIT, first=True, differs=NOT_ON_CPU),
    maxima("overlapping", SHAPE, OVERLAPPING, version="V2", first_only=NO_SECOND),
    maxima("same", VOLUME, SOLID, dtypes=SHORT, tf_dtypes=("float32",), **FLOAT32),
    maxima("channels-first", VOLUME, SOLID, True, dtypes=SHORT, differs=NOT_ON_CPU, **FLOAT32),
    means("halving", SHAPE, HALVING, dtypes=FLOATS),
    means("overlapping", SHAPE, OVERLAPPING),
    means("dense", SHAPE, DENSE),
    means("sparse", SHAPE, SPARSE),
    means("overhanging", (1, 2, 3, 19), Window((7, 8), (1, 1))),
    means("channels-first", SHAPE, OVERLAPPING, first=True, differs=NOT_ON_CPU),
    means("same", VOLUME, SOLID, tf_dtypes=("float32",)),
    means("channels-first", VOLUME, SOLID, first=True, differs=NOT_ON_CPU),
]

X, Y = shapes_of(SHAPE, OVERLAPPING)
X1, X3 = Random((2, 7, 3)), Random(VOLUME)
DILATED = Window((2, 3), (1, 1), "VALID", (3, 2))
PLACING = {"ksize": [1, 3, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
SOLID_MAX = {"dtypes": SHORT[:2], "tf_dtypes": SHORT[:1], **FLOAT32}


def by_argmax(name, in_batch, grad, numpy):
    def run(tf, x, grad):
        attrs = PLACING | {"include_batch_in_index": in_batch}
        argmax = tf.raw_ops.MaxPoolWithArgmax(input=x, **attrs)[1]
        return getattr(tf.raw_ops, name)(input=x, grad=grad, argmax=argmax, **attrs)

    differs = NOT_ON_CPU if "GradGrad" in name else None
    return Case(
        f"{name}-{in_batch}", run, (X, grad), numpy, differs=differs, gradient_differs=NO_GRADIENT
    )


FUNCTIONS = [
    *(by_argmax("MaxPoolGradWithArgmax", flag, Y, OVERLAPPING.max_back) for flag in (False, True)),
    by_argmax(
        "MaxPoolGradGradWithArgmax", False, X, lambda x, g: g.ravel()[OVERLAPPING.winners(x)]
    ),
    Case(
        "max_pool_with_argmax",
        lambda tf, x: tuple(tf.nn.max_pool_with_argmax(x, 3, 2, "SAME")),
        (X,),
        lambda x: (OVERLAPPING.max(x), OVERLAPPING.winners(x) % x[0].size),
        first_only=NO_SECOND,
    ),
    Case(
        "v1-max_pool_with_argmax",
        lambda tf, x: tf.compat.v1.nn.max_pool_with_argmax(
            x, **PLACING, Targmax=tf.int32, include_batch_in_index=True
        )[1],
        (X,),
        OVERLAPPING.winners,
    ),
    Case(
        "max_pool2d-ties",
        lambda tf, x: tf.nn.max_pool2d(x, 2, 1, "SAME"),
        (values(np.ones((1, 3, 3, 1))),),
        lambda x: x,
        no_differences="Each step breaks the ties",
    ),
    Case(
        "max_pool2d-nan",
        lambda tf, x: tf.nn.max_pool2d(x, 2, 1, "VALID"),
        (values([[[[1], [np.nan]], [[2], [0]]]]),),
        lambda x: np.full((1, 1, 1, 1), 2),
    ),
    Case(
        "max_pool2d-channels",
        lambda tf, x: tf.nn.max_pool2d(x, [1, 1, 1, 3], [1, 1, 1, 3], "VALID"),
        (Random((2, 2, 3, 6)),),
        lambda x: x.reshape(2, 2, 3, 2, 3).max(-1),
        gradient_differs=NO_GRADIENT,
    ),
    Case(
        "max_pool2d-explicit",
        lambda tf, x: tf.nn.max_pool2d(x, [3, 2], [2, 1], [[0, 0], [2, 1], [0, 1], [0, 0]]),
        (X,),
        EXPLICIT.max,
        first_only=NO_SECOND,
    ),
    Case("max_pool1d", lambda tf, x: tf.nn.max_pool1d(x, 3, 2, "SAME"), (X1,), LINE.max),
    Case(
        "max_pool3d",
        lambda tf, x: tf.nn.max_pool3d(x, SOLID.taps, SOLID.strides, "SAME"),
        (X3,),
        SOLID.max,
        **SOLID_MAX,
    ),
    Case(
        "max_pool-any_rank",
        lambda tf, x: tf.nn.max_pool(x, [3], [1, 2, 1], "SAME"),
        (X1,),
        LINE.max,
    ),
    Case("avg_pool1d", lambda tf, x: tf.nn.avg_pool1d(x, 3, 2, "SAME"), (X1,), LINE.mean),
    Case("avg_pool2d", lambda tf, x: tf.nn.avg_pool2d(x, 2, 2, "VALID"), (X,), HALVING.mean),
    Case(
        "avg_pool3d",
        lambda tf, x: tf.nn.avg_pool3d(x, SOLID.taps, SOLID.strides, "SAME"),
        (X3,),
        SOLID.mean,
        tf_dtypes=SHORT[:1],
    ),
    Case("avg_pool", lambda tf, x: tf.nn.avg_pool(x, 3, 2, "SAME", "NHWC"), (X,), OVERLAPPING.mean),
    Case(
        "pool", lambda tf, x: tf.nn.pool(x, [3, 3], "AVG", [2, 2], "SAME"), (X,), OVERLAPPING.mean
    ),
    Case(
        "pool-dilated",
        lambda tf, x: tf.nn.pool(x, [2, 3], "MAX", dilations=[3, 2]),
        (X,),
        DILATED.max,
    ),
    Case(
        "pool-dilated-channels-first",
        lambda tf, x: tf.nn.pool(
            tf.transpose(x, [0, 3, 1, 2]), [2, 3], "AVG", None, "VALID", "NCHW", [3, 2]
        ),
        (X,),
        lambda x: np.moveaxis(DILATED.mean(x), -1, 1),
        differs=NOT_ON_CPU,
    ),
    Case(
        "v1-max_pool",
        lambda tf, x: tf.compat.v1.nn.max_pool(value=x, **PLACING),
        (X,),
        OVERLAPPING.max,
    ),
    Case(
        "v1-avg_pool",
        lambda tf, x: tf.compat.v1.nn.avg_pool(value=x, **PLACING),
        (X,),
        OVERLAPPING.mean,
    ),
    Case(
        "v1-pool",
        lambda tf, x: tf.compat.v1.nn.pool(x, [2, 3], "AVG", "VALID", [3, 2]),
        (X,),
        DILATED.mean,
    ),
]


def refused(name, match, function, *arguments, x=X, **options):
    return refusal(
        name, lambda tf, x: getattr(tf.nn, function)(x, *arguments), x, match=match, **options
    )


LACKING, MISUSED = {"raises": "UnimplementedError"}, {"raises": "ValueError"}
PADS = [[0, 0], [2, 0], [0, 0], [0, 0]]

REFUSALS = [
    refused("large-window", "larger than the input", "max_pool2d", 8, 1, "VALID"),
    refused("empty-window", r"ksize\[1\] must be positive", "avg_pool2d", 0, 1, "VALID"),
    refused("zero-stride", r"strides\[1\] must be positive", "max_pool2d", 1, 0, "VALID"),
    refused("only-padding", "nothing but padding", "max_pool2d", 2, 1, PADS),
    refused("rank", "must have rank 4", "max_pool2d", 2, 1, "SAME", x=X1),
    refused("batch", "1 for the batch", "max_pool2d", [2, 1, 1, 1], 1, "VALID", **LACKING),
    refused(
        "mean-of-channels", "1 for the channels", "avg_pool2d", [1, 1, 1, 3], 1, "VALID", **LACKING
    ),
    refused(
        "overlapping-channels", "must be equal", "max_pool2d", [1, 1, 1, 3], 1, "VALID", **LACKING
    ),
    refused(
        "explicit-mean",
        "only for max",
        "avg_pool2d",
        3,
        1,
        PADS,
        **MISUSED,
        differs="Its op refuses it",
    ),
    refused("type", "MAX or AVG", "pool", [2, 2], "MIN", **MISUSED),
    refused(
        "dilated-same",
        "VALID padding",
        "pool",
        [2, 2],
        "MAX",
        None,
        "SAME",
        None,
        [2, 2],
        **MISUSED,
    ),
    refused(
        "dilations-length",
        "1 or 2 entries",
        "pool",
        [2, 2],
        "MAX",
        None,
        "VALID",
        None,
        [2] * 3,
        **MISUSED,
    ),
    refused("four-axes", "1, 2 or 3 spatial", "pool", [1] * 4, "MAX", **MISUSED),
    refused(
        "argmax-format", "must be NHWC", "max_pool_with_argmax", 2, 2, "SAME", "NCHW", **MISUSED
    ),
    refusal(
        "vector-format",
        lambda tf, x: tf.raw_ops.MaxPool(input=x, **PLACING, data_format="NCHW_VECT_C"),
        X,
        match="quantized",
        **LACKING,
        differs="It asks for a quantized dtype",
    ),
    refusal(
        "gradient-shape",
        lambda tf, dy: tf.raw_ops.AvgPoolGrad(orig_input_shape=SHAPE, grad=dy, **PLACING),
        X,
        match=r"grad must have the shape \[2,3,3,3\]",
    ),
]

CASES = [*(case for cases in RAW for case in cases), *FUNCTIONS, *REFUSALS]
