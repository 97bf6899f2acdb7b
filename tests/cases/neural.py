import math

import numpy as np
from case_table import FLOATS, LENGTHS, NUMBERS, REFUSED, Case, Random, refusal

LABELS = "its rule for backprop disagrees with finite differences"
RULE_FAILS = "its rule fails on it"
WIDE = ("float32", "float64")
EDGES = (0.0, -0.0, 1e-20, -1e-20, 6, 30, -30, 200, -200, 1e4, -1e4, np.inf, -np.inf, np.nan)
SELU_SCALE, SELU_DEPTH = 1.0507009873554805, 1.7580993408473768


def nn(name, *args, **options):
    return lambda tf, *tensors: getattr(tf.nn, name)(*tensors, *args, **options)


def softplus(x):
    return np.logaddexp(x, 0)


def sigmoid(x):
    return np.exp(-softplus(-x))


def log_softmax(x, axis=-1):
    shifted = x.astype(np.float64) - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(x, axis=-1):
    return np.exp(log_softmax(x, axis))


def leaky(value, x, alpha):
    return np.where(x > 0, value, value * np.float32(alpha))


ACTIVATIONS = {
    "relu": (lambda x: np.maximum(x, 0), NUMBERS),
    "relu6": (lambda x: np.clip(x, 0, 6), NUMBERS),
    "leaky_relu": (lambda x: leaky(x, x, 0.2), FLOATS),
    "elu": (lambda x: np.where(x < 0, np.expm1(x), x), FLOATS),
    "selu": (lambda x: np.where(x < 0, SELU_DEPTH * np.expm1(x), SELU_SCALE * x), FLOATS),
    "softplus": (softplus, FLOATS),
    "softsign": (lambda x: x / (1 + abs(x)), FLOATS),
}

TWINS = {
    "ReluGrad": ("features", lambda g, x: g * (x > 0), NUMBERS),
    "Relu6Grad": ("features", lambda g, x: g * ((x > 0) & (x < 6)), NUMBERS),
    "LeakyReluGrad": ("features", lambda g, x: leaky(g, x, 0.2), FLOATS),
    "EluGrad": ("outputs", lambda g, y: g * np.where(y < 0, y + 1, 1), FLOATS),
    "SeluGrad": ("outputs", lambda g, y: g * np.where(y < 0, y + SELU_DEPTH, SELU_SCALE), FLOATS),
    "SoftplusGrad": ("features", lambda g, x: g * sigmoid(x), FLOATS),
    "SoftsignGrad": ("features", lambda g, x: g / (1 + abs(x)) ** 2, FLOATS),
}


def activations():
    for name, (model, dtypes) in ACTIVATIONS.items():
        yield Case(name, nn(name), (Random((3, 23), -8, 8),), model, dtypes)
        yield Case(f"{name}-edges", nn(name), (lambda dtype: np.array(EDGES, dtype),), model, WIDE)
    for length in LENGTHS:
        values = (Random((length,)),)
        yield Case(f"leak-{length}", nn("leaky_relu", 2.0), values, lambda x: leaky(x, x, 2))

    for name, (second, model, dtypes) in TWINS.items():

        def twin(tf, g, x, name=name, second=second):
            return getattr(tf.raw_ops, name)(gradients=g, **{second: x})

        yield Case(name, twin, (Random((3, 7)), Random((3, 7), -8, 8)), model, dtypes, slack=2)
        yield Case(f"{name}-shapes", twin, (Random((1,)), Random((3,))), raises=REFUSED)


def classes(shape, count, dtype="int64"):
    return (np.arange(math.prod(shape)).reshape(shape) * 7 % count).astype(dtype)


def dense_loss(axis=-1):
    """The gradient holds for labels that sum to 1, so these are made to."""

    def run(tf, labels, logits):
        return tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(labels, axis), logits, axis)

    return run, lambda y, x: -(softmax(y, axis) * log_softmax(x, axis)).sum(axis)


def sparse_loss(labels, logits):
    return -np.take_along_axis(log_softmax(logits), labels[..., None], -1)[..., 0]


def softmaxes(shape, dtypes):
    logits, (run, model) = Random(shape), dense_loss()
    yield Case(f"softmax{shape}", nn("softmax"), (logits,), softmax, dtypes)
    yield Case(f"log_softmax{shape}", nn("log_softmax"), (logits,), log_softmax, dtypes, slack=2)
    yield Case(
        f"dense-loss{shape}", run, (logits, logits), model, dtypes, slack=4, second_differs=LABELS
    )
    yield Case(
        f"sparse-loss{shape}",
        nn("sparse_softmax_cross_entropy_with_logits"),
        (classes(shape[:-1], shape[-1]), logits),
        sparse_loss,
        dtypes,
        slack=2,
    )


def softmaxes_along(axis):
    logits, (run, model) = Random((2, 3, 4)), dense_loss(axis)
    yield Case(f"softmax-{axis}", nn("softmax", axis), (logits,), lambda x: softmax(x, axis), WIDE)
    yield Case(
        f"log_softmax-{axis}", nn("log_softmax", axis), (logits,), lambda x: log_softmax(x, axis)
    )
    yield Case(
        f"dense-loss-{axis}",
        run,
        (logits, logits),
        model,
        WIDE,
        slack=2,
        second_differs=LABELS,
        gradient_differs=RULE_FAILS if axis == -2 else None,
    )


def biases(shape, layout):
    axis = 1 if layout == "NCHW" else len(shape) - 1
    others = tuple(i for i in range(len(shape)) if i != axis)
    yield Case(
        f"bias_add{shape}-{layout}",
        nn("bias_add", layout),
        (Random(shape), Random((shape[axis],))),
        lambda x, b: x + np.expand_dims(b, others),
        NUMBERS,
    )
    yield Case(
        f"BiasAddGrad{shape}-{layout}",
        lambda tf, x: tf.raw_ops.BiasAddGrad(out_backprop=x, data_format=layout),
        (Random(shape),),
        lambda x: x.sum(others),
        (*WIDE, "int32"),
        slack=10,
    )


def moments(axes, keepdims):
    return Case(
        f"moments{axes}-{keepdims}",
        nn("moments", axes, keepdims=keepdims),
        (Random((2, 3, 4)),),
        lambda x: [f(x, tuple(axes), keepdims=keepdims) for f in (np.mean, np.var)],
        (*WIDE, "float16"),
    )


def raw_dense_loss(tf, labels, logits):
    labels = tf.nn.softmax(labels)
    return tf.raw_ops.SoftmaxCrossEntropyWithLogits(features=logits, labels=labels)


def raw_dense_model(y, x):
    return -(softmax(y) * log_softmax(x)).sum(-1), softmax(x) - softmax(y)


def binary_loss(z, x, weight=1):
    return weight * z * softplus(-x) + (1 - z) * softplus(x)


MATRIX, ROW = Random((3, 4)), Random((4,))
SPARSE = nn("sparse_softmax_cross_entropy_with_logits")

CASES = [
    *activations(),
    *softmaxes((5, 4), FLOATS),
    *(
        case
        for shape in [(1,), (6,), (0, 3), (2, 3, 5), (700, 3), (33, 63), (17, 64), (41, 1000)]
        for case in softmaxes(shape, WIDE)
    ),
    *softmaxes((2, 5000), ("float64",)),
    *(case for axis in (0, 1, 2, -1) for case in softmaxes_along(axis)),
    Case(
        "softmax-extremes",
        nn("softmax"),
        (np.array([[-np.inf, 0], [1e30, -1e30], [-np.inf, -np.inf], [np.nan, 1]], "float32"),),
        softmax,
    ),
    Case(
        "softmax-no-classes", nn("softmax"), (Random((2, 0)),), softmax, gradient_differs=RULE_FAILS
    ),
    Case(
        "dense-loss-no-classes",
        dense_loss()[0],
        (Random((2, 0)),) * 2,
        dense_loss()[1],
        gradient_differs=RULE_FAILS,
    ),
    Case(
        "raw-dense-loss",
        raw_dense_loss,
        (MATRIX, MATRIX),
        raw_dense_model,
        WIDE,
        gradient_differs=LABELS,
    ),
    Case(
        "raw-dense-loss-broadcast",
        raw_dense_loss,
        (Random((1, 4)), MATRIX),
        raw_dense_model,
        gradient_differs=RULE_FAILS,
    ),
    Case(
        "raw-sparse-loss",
        lambda tf, y, x: tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=x, labels=y),
        (classes((3,), 4, "int32"), MATRIX),
        lambda y, x: (sparse_loss(y, x), softmax(x) - np.eye(4)[y]),
        WIDE,
    ),
    Case(
        "sigmoid-loss",
        nn("sigmoid_cross_entropy_with_logits"),
        (Random((3, 5), 0, 1), Random((3, 5), -9, 9)),
        binary_loss,
        WIDE,
    ),
    Case(
        "weighted-loss",
        nn("weighted_cross_entropy_with_logits"),
        (Random((3, 4), 0, 1), MATRIX, Random((4,), 1, 3)),
        binary_loss,
        WIDE,
    ),
    *(
        case
        for shape in [(3, 4), (0, 4), (2, 3, 4), (2, 3, 2, 5)]
        for layout in ("NHWC", "NCHW")
        for case in biases(shape, layout)
    ),
    Case(
        "xw_plus_b",
        nn("xw_plus_b"),
        (Random((2, 3)), MATRIX, ROW),
        lambda x, w, b: x @ w + b,
        WIDE,
        slack=4,
        differs="TensorFlow has it in compat.v1 alone",
    ),
    *(
        Case(f"l2_loss{shape}", nn("l2_loss"), (Random(shape),), lambda x: (x * x).sum() / 2, kinds)
        for shape, kinds in [((), WIDE), ((0,), WIDE), ((3, 4), FLOATS), ((3, 999), WIDE)]
    ),
    *(
        Case(
            f"l2_normalize-{axis}",
            nn("l2_normalize", axis),
            (MATRIX,),
            lambda x, axis=axis: x / np.sqrt((x * x).sum(axis, keepdims=True)),
            WIDE,
        )
        for axis in (None, 0, -1)
    ),
    *(moments(axes, keepdims) for axes in ([0], [0, -1]) for keepdims in (False, True)),
    Case(
        "batch_normalization",
        nn("batch_normalization", 1e-3),
        (MATRIX, ROW, Random((4,), 1, 2), ROW, ROW),
        lambda x, mean, var, offset, scale: (x - mean) / np.sqrt(var + 1e-3) * scale + offset,
        WIDE,
        slack=4,
    ),
    Case(
        "batch_normalization-bare",
        nn("batch_normalization", None, None, 1e-3),
        (MATRIX, ROW, Random((4,), 1, 2)),
        lambda x, mean, var: (x - mean) / np.sqrt(var + 1e-3),
        WIDE,
    ),
    Case(
        "gelu",
        nn("gelu"),
        (MATRIX,),
        lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
        FLOATS,
        tf_dtypes=("float32", "float16", "bfloat16"),  # It takes sqrt(2) as a float32.
    ),
    Case(
        "gelu-approximate",
        nn("gelu", True),
        (MATRIX,),
        lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
        tf_dtypes=("float32",),  # It takes its constants as float32.
    ),
    Case("silu", nn("silu"), (MATRIX,), lambda x: x * sigmoid(x), FLOATS),
    Case("swish", nn("swish", 1.5), (MATRIX,), lambda x: x * sigmoid(1.5 * x), WIDE),
    Case("log_sigmoid", lambda tf, x: tf.math.log_sigmoid(x), (MATRIX,), lambda x: -softplus(-x)),
    Case("leaky_relu-integers", nn("leaky_relu"), (ROW,), lambda x: leaky(x, x, 0.2), ("int32",)),
    Case("dropout-nothing", nn("dropout", 0.0), (MATRIX,), lambda x: x),
    refusal("softmax-scalar", nn("softmax"), Random(()), match="at least 1"),
    refusal("softmax-axis", nn("softmax", 2), MATRIX, match="axis"),
    refusal("bias-length", nn("bias_add"), MATRIX, Random((1,)), match="bias"),
    refusal("bias-vector", nn("bias_add"), ROW, ROW, match="at least 2"),
    refusal("bias-format", nn("bias_add", "CHWN"), MATRIX, ROW, raises="ValueError"),
    refusal("label-high", SPARSE, np.array([0, 4, 1]), MATRIX, match=r"labels\[1\]"),
    refusal("label-negative", SPARSE, np.array([0, 1, -1]), MATRIX, match=r"labels\[2\]"),
    refusal("label-count", SPARSE, np.array([0, 1]), MATRIX, raises="ValueError"),
    refusal("dense-shapes", dense_loss()[0], Random((3, 5)), MATRIX),
    refusal(
        "sigmoid-shapes",
        nn("sigmoid_cross_entropy_with_logits"),
        ROW,
        Random((3,)),
        raises="ValueError",
    ),
    refusal("dropout-rate", nn("dropout", 1.0), ROW, raises="ValueError", match="rate"),
    refusal("dropout-integers", nn("dropout", 0.5), np.arange(3), raises="ValueError"),
]
