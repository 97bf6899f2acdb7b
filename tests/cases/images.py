import numpy as np
from case_table import ALL, FLOATS, Case, Random, refusal
from windows import Order

NOT_ON_CPU = "TensorFlow has no kernel for this on a CPU"
NO_GRADIENT = "TensorFlow has no gradient for it"
NO_SECOND = "Its gradient op has no gradient there"
FLOAT32 = {"lacks_float64": True, "slack": 10}
SHORT = FLOAT32 | {"dtypes": ("float32", "float16")}

X, CHANNELS, SPREADS = Random((2, 4, 6, 3)), Random((3,)), Random((3,), 0.5, 2)

# ---- Normalization ----

EPSILON = 0.01


def batch_norm(x, scale, offset, mean, variance, trains=True, factor=1):
    if not trains:
        return (x - mean) * scale / np.sqrt(variance + EPSILON) + offset, mean, variance

    pixels = x.reshape(-1, x.shape[-1])
    y = batch_norm(x, scale, offset, pixels.mean(0), pixels.var(0), trains=False)[0]
    new = pixels.mean(0), pixels.var(0, ddof=1)
    return y, *(old + factor * (own - old) for old, own in zip((mean, variance), new, strict=True))


def fused(version, trains, factor=1, shape=X.shape, first=False):
    order, spatial = Order(len(shape), first), "DHW"[5 - len(shape) :]

    def run(tf, x, *vectors):
        vectors = [tf.cast(vector, tf.float32) for vector in vectors]
        y, mean, variance, *_ = getattr(tf.raw_ops, f"FusedBatchNorm{version}")(
            x=order.into(tf, x),
            **dict(zip(["scale", "offset", "mean", "variance"], vectors, strict=True)),
            epsilon=EPSILON,
            exponential_avg_factor=factor,
            data_format=f"NC{spatial}" if first else f"N{spatial}C",
            is_training=trains,
        )
        return order.out_of(tf, y), mean, variance

    return Case(
        f"FusedBatchNorm{version}-{trains}-{factor}-{spatial}-{first}",
        run,
        (Random(shape), CHANNELS, CHANNELS, CHANNELS, SPREADS),
        lambda *inputs: batch_norm(*inputs, trains, factor),
        no_differences="As in TensorFlow, the statistics get no gradient",
        **(SHORT if version else FLOAT32),
    )


def normalized(trains):
    """Only the part that has a gradient."""
    statistics = [0.5, -1.0, 0.0], [2.0, 0.5, 1.0]
    return Case(
        f"fused_batch_norm-{trains}",
        lambda tf, *inputs: tf.compat.v1.nn.fused_batch_norm(
            *inputs, *statistics, EPSILON, is_training=trains
        )[0],
        (X, CHANNELS, CHANNELS),
        lambda *inputs: batch_norm(*inputs, *np.array(statistics), trains)[0],
        **FLOAT32,
    )


def fused_grad(version, trains):
    def run(tf, dy, x, scale, mean, variance):
        reserves = {"reserve_space_1": mean, "reserve_space_2": variance}
        reserves |= {"reserve_space_3": 0.0} if version == "V3" else {}
        op = getattr(tf.raw_ops, f"FusedBatchNormGrad{version}")
        return op(y_backprop=dy, x=x, scale=scale, **reserves, epsilon=EPSILON, is_training=trains)[
            :3
        ]

    def numpy(dy, x, scale, mean, variance):
        inverse, axes = 1 / np.sqrt(variance + EPSILON), (0, 1, 2)
        unit = (x - mean) * inverse
        shared = dy.mean(axes) + unit * (dy * unit).mean(axes) if trains else 0
        return (dy - shared) * scale * inverse, (dy * unit).sum(axes), dy.sum(axes)

    return Case(
        f"FusedBatchNormGrad{version}-{trains}",
        run,
        (X, X, CHANNELS, CHANNELS, SPREADS),
        numpy,
        gradient_differs="TensorFlow takes the statistics for those of x",
        **FLOAT32,
    )


def energy(x, radius):
    places = np.arange(x.shape[-1])
    return 2 + 0.3 * (x * x) @ (abs(places - places[:, None]) <= radius)


def lrn(radius):
    return Case(
        f"lrn-{'wide' if radius > 9 else radius}",
        lambda tf, x: tf.nn.lrn(x, radius, 2, 0.3, 0.75),
        (Random((2, 2, 3, 7)),),
        lambda x: x / energy(x, radius) ** 0.75,
        first_only=NO_SECOND,
        **SHORT,
    )


def global_norm(x, mean, variance, beta, gamma):
    return batch_norm(x, gamma, beta, mean, variance, trains=False)[0]


GLOBAL = (X, CHANNELS, SPREADS, CHANNELS, CHANNELS)

NORMALIZING = [
    *(fused(version, trains) for version in ("", "V2", "V3") for trains in (True, False)),
    fused("V3", True, factor=0.25),
    fused("V3", True, first=True),
    fused("V3", False, first=True),
    fused("V3", True, shape=(2, 2, 3, 2, 3)),
    fused("V3", True, shape=(2, 2, 3, 2, 3), first=True),
    *(fused_grad(version, trains) for version in ("", "V2", "V3") for trains in (True, False)),
    Case(
        "fused_batch_norm",
        lambda tf, x: tf.compat.v1.nn.fused_batch_norm(
            x, [1.0, 2, 3], [0.0, 1, 0], epsilon=EPSILON
        )[0],
        (X,),
        lambda x: batch_norm(x, [1, 2, 3], [0, 1, 0], 0, 0)[0],
        **SHORT,
    ),
    *map(normalized, (True, False)),
    *map(lrn, (0, 2, 1000)),
    Case(
        "LRNGrad",
        lambda tf, dy, x, y: tf.raw_ops.LRNGrad(
            input_grads=dy,
            input_image=x,
            output_image=y,
            depth_radius=5,
            bias=2,
            alpha=0.3,
            beta=0.75,
        ),
        (X, X, X),
        lambda dy, x, y: (
            dy / energy(x, 5) ** 0.75 - 0.45 * x * (dy * y / energy(x, 5)).sum(-1, keepdims=True)
        ),
        gradient_differs=NO_GRADIENT,
        **SHORT,
    ),
    Case(
        "BatchNormWithGlobalNormalization",
        lambda tf, t, m, v, beta, gamma: tf.raw_ops.BatchNormWithGlobalNormalization(
            t=t,
            m=m,
            v=v,
            beta=beta,
            gamma=gamma,
            variance_epsilon=EPSILON,
            scale_after_normalization=True,
        ),
        GLOBAL,
        global_norm,
        slack=10,
        differs="TensorFlow has removed it",
    ),
    Case(
        "batch_norm_with_global_normalization",
        lambda tf, *xs: tf.compat.v1.nn.batch_norm_with_global_normalization(*xs, EPSILON, True),
        GLOBAL,
        global_norm,
        slack=10,
    ),
]

# ---- Blocks ----


def to_depth(x, b=2):
    return np.concatenate([x[:, i::b, j::b] for i in range(b) for j in range(b)], -1)


def from_depth(x, b=2):
    n, h, w, c = x.shape
    return x.reshape(n, h, w, b, b, -1).swapaxes(2, 3).reshape(n, h * b, w * b, -1)


def to_batch(x, block, pads):
    x = np.pad(x, [(0, 0), *pads] + [(0, 0)] * (x.ndim - 1 - len(block)))
    corners = np.ndindex(*block)
    return np.concatenate([x[(slice(None), *map(slice, at, [None] * 9, block))] for at in corners])


def from_batch(x, block, crops):
    lengths = [n * b for n, b in zip(x.shape[1:], block, strict=False)]
    shape = (len(x) // np.prod(block), *lengths, *x.shape[1 + len(block) :])
    places = to_batch(np.arange(x.size).reshape(shape), block, [(0, 0)] * len(block))
    whole = x.ravel()[np.argsort(places.ravel())].reshape(shape)
    return whole[
        (slice(None), *(slice(a, n - b) for n, (a, b) in zip(lengths, crops, strict=True)))
    ]


def depth(name, x, numpy, first):
    order, data_format = Order(4, first), "NCHW" if first else "NHWC"
    return Case(
        f"{name}-{data_format}",
        lambda tf, x: order.out_of(tf, getattr(tf.nn, name)(order.into(tf, x), 2, data_format)),
        (x,),
        numpy,
        ALL,
        tf_dtypes=("float32", "int32"),
        differs=NOT_ON_CPU if first else None,
    )


DEEP, MANY = Random((2, 2, 3, 8)), Random((12, 3, 2, 2))
BLOCKS = {
    "line": ([3], [[1, 1]]),
    "plane": ([2, 3], [[1, 1], [0, 3]]),
    "flat": ([1, 2, 1], [[0, 0]] * 3),
}
SQUARE = [[1, 1], [2, 0]]

MOVING = [
    *(depth("space_to_depth", X, to_depth, first) for first in (False, True)),
    *(depth("depth_to_space", DEEP, from_depth, first) for first in (False, True)),
    *(
        Case(
            f"{name}-{label}",
            lambda tf, x, n=name, a=a: getattr(tf, n)(x, *a),
            (x,),
            lambda x, f=f, a=a: f(x, *a),
            ("float32", "float64", "int32"),
        )
        for label, a in BLOCKS.items()
        for name, x, f in [("space_to_batch", X, to_batch), ("batch_to_space", MANY, from_batch)]
    ),
    Case(
        "space_to_batch-fed",
        lambda tf, x, block, pads: tf.space_to_batch_nd(x, block, pads),
        (X, np.int64([2, 2]), np.int32(SQUARE)),
        to_batch,
    ),
    Case(
        "batch_to_space-square",
        lambda tf, x: tf.batch_to_space(x, 2, SQUARE),
        (MANY,),
        lambda x: from_batch(x, [2, 2], SQUARE),
    ),
    Case(
        "v1-space_to_batch",
        lambda tf, x: tf.compat.v1.space_to_batch(x, SQUARE, 2),
        (X,),
        lambda x: to_batch(x, [2, 2], SQUARE),
    ),
    Case(
        "v1-batch_to_space",
        lambda tf, x: tf.compat.v1.batch_to_space(x, SQUARE, 2),
        (MANY,),
        lambda x: from_batch(x, [2, 2], SQUARE),
    ),
    Case(
        "v1-space_to_depth", lambda tf, x: tf.compat.v1.space_to_depth(x, 2, "name"), (X,), to_depth
    ),
    Case(
        "v1-depth_to_space",
        lambda tf, x: tf.compat.v1.depth_to_space(x, 2, "name"),
        (DEEP,),
        from_depth,
    ),
    Case(
        "required_space_to_batch_paddings",
        lambda tf, shape: tf.required_space_to_batch_paddings(shape, [3, 4], SQUARE),
        (np.int32([5, 6]),),
        lambda _: (np.int32([[1, 3], [2, 0]]), np.int32([[0, 2], [0, 0]])),
    ),
]

# ---- Resizing ----

ALIGNMENTS = {
    "plain": {},
    "corners": {"align_corners": True},
    "centers": {"half_pixel_centers": True},
}


def sampler(method, alignment, old, new):
    """The matrix that resizes one axis."""
    ends, shift = int(alignment == "corners" and new > 1), 0.5 * (alignment == "centers")
    places = (np.arange(new, dtype="f") + shift) * (np.float32(old - ends) / np.float32(new - ends))
    if method == "NearestNeighbor":
        return np.eye(old)[
            np.minimum((places + 0.5 * (alignment == "corners")).astype(int), old - 1)
        ]
    return np.maximum(1 - abs(np.clip(places - shift, 0, old - 1)[:, None] - np.arange(old)), 0)


def resized(x, size, method="Bilinear", alignment="centers"):
    down, across = (
        sampler(method, alignment, *pair) for pair in zip(x.shape[-3:-1], size, strict=True)
    )
    return np.einsum("ih,jw,...hwc->...ijc", down, across, x)


def resizing(method, alignment, label, size):
    attrs, name = ALIGNMENTS[alignment], f"Resize{method}"
    options = SHORT if method == "Bilinear" else {"dtypes": ("float32", "float64"), "slack": 4}

    def back(tf, dy):
        given = {"original_image": tf.zeros(X.shape)} if method == "Bilinear" else {"size": [4, 6]}
        return getattr(tf.raw_ops, f"{name}Grad")(grads=dy, **given, **attrs)

    def spread(dy):
        down, across = (
            sampler(method, alignment, *pair) for pair in zip((4, 6), size, strict=True)
        )
        return np.einsum("ih,jw,nijc->nhwc", down, across, dy)

    yield Case(
        f"{name}-{alignment}-{label}",
        lambda tf, x: getattr(tf.raw_ops, name)(images=x, size=size, **attrs),
        (X,),
        lambda x: resized(x, size, method, alignment),
        first_only=NO_SECOND,
        **options,
    )
    yield Case(
        f"{name}Grad-{alignment}-{label}",
        back,
        (Random((2, *size, 3)),),
        spread,
        gradient_differs=NO_GRADIENT,
        **(FLOAT32 if method == "Bilinear" else options),
    )


def converting(old, new, items, expected, saturate=False):
    return Case(
        f"convert_image_dtype-{old}-{new}",
        lambda tf, x: tf.image.convert_image_dtype(x, new, saturate),
        (np.array(items, old),),
        lambda _: np.array(expected, new),
        no_differences="Its dtypes are fixed",
    )


def standardized(x):
    axes = (-3, -2, -1)
    deviation = np.maximum(x.std(axes, keepdims=True), np.prod(x.shape[-3:]) ** -0.5)
    return (x - x.mean(axes, keepdims=True)) / deviation


ONE = Random((4, 6, 3))
BILINEAR = SHORT | {"first_only": NO_SECOND}

EDITING = [
    *(
        case
        for method in ("Bilinear", "NearestNeighbor")
        for alignment in ALIGNMENTS
        for label, size in {"mixed": [7, 4], "tall": [9, 1]}.items()
        for case in resizing(method, alignment, label, size)
    ),
    Case(
        "image.resize",
        lambda tf, x: tf.image.resize(x, [8, 5]),
        (X,),
        lambda x: resized(x, [8, 5]),
        **BILINEAR | {"dtypes": ("float32", "uint8", "int64")},
    ),
    Case(
        "image.resize-nearest",
        lambda tf, x, size: tf.image.resize(x, size, "nearest", antialias=True),
        (ONE, np.int32([3, 9])),
        lambda x, size: resized(x, size, "NearestNeighbor"),
        (*FLOATS, "uint8"),
        first_only=NO_SECOND,
    ),
    Case(
        "image.resize-ratio",
        lambda tf, x: tf.image.resize(x, [9, 9], preserve_aspect_ratio=True),
        (X,),
        lambda x: resized(x, [6, 9]),
        **BILINEAR,
    ),
    Case(
        "v1-image.resize_images",
        lambda tf, x: tf.compat.v1.image.resize_images(x, [7, 3], align_corners=True),
        (ONE,),
        lambda x: resized(x, [7, 3], alignment="corners"),
        **BILINEAR,
    ),
    Case(
        "v1-image.resize-same",
        lambda tf, x: tf.compat.v1.image.resize(x, [4, 6]),
        (X,),
        lambda x: x,
        ("uint8",),
    ),
    Case(
        "v1-resize_bilinear",
        lambda tf, x: tf.compat.v1.image.resize_bilinear(x, [5, 5]),
        (X,),
        lambda x: resized(x, [5, 5], alignment="plain"),
        **BILINEAR,
    ),
    Case(
        "v1-resize_nearest_neighbor",
        lambda tf, x: tf.compat.v1.image.resize_nearest_neighbor(x, [5, 5]),
        (X,),
        lambda x: resized(x, [5, 5], "NearestNeighbor", "plain"),
        first_only=NO_SECOND,
    ),
    converting("uint8", "float32", [0, 51, 255], [0, 0.2, 1]),
    converting("float32", "uint8", [-1, 0.5, 1, 2], [0, 127, 255, 255], saturate=True),
    converting("float32", "float64", [0.5], [0.5]),
    converting("uint16", "uint8", [255, 256, 65535], [0, 1, 255]),
    converting("uint8", "int32", [0, 1, 255], [0, 1 << 23, 255 << 23]),
    converting("int16", "uint8", [-300, 128, 32767], [0, 1, 255], saturate=True),
    Case(
        "per_image_standardization",
        lambda tf, x: tf.image.per_image_standardization(x),
        (X,),
        standardized,
        **SHORT | {"dtypes": ("float32", "float64", "uint8")},
    ),
    Case(
        "per_image_standardization-uniform",
        lambda tf, x: tf.image.per_image_standardization(x),
        (np.ones((2, 2, 1), "uint8"),),
        standardized,
    ),
    Case(
        "flip_left_right", lambda tf, x: tf.image.flip_left_right(x), (X,), lambda x: x[:, :, ::-1]
    ),
    Case("flip_up_down", lambda tf, x: tf.image.flip_up_down(x), (ONE,), lambda x: x[::-1]),
]

# ---- Refusals ----


def refused(name, match, run, x=X, **options):
    return refusal(name, run, x, match=match, **options)


MISUSED = {"raises": "ValueError"}
LEFT_OUT = {"raises": "NotImplementedError", "differs": "It is left out"}
THREE = [1.0, 1.0, 1.0]

REFUSALS = [
    refused(
        "scale",
        r"scale must have the shape \[3\]",
        lambda tf, x: tf.compat.v1.nn.fused_batch_norm(x, [1.0], THREE),
    ),
    refused(
        "no-mean",
        "mean and variance are needed",
        lambda tf, x: tf.compat.v1.nn.fused_batch_norm(x, THREE, THREE, is_training=False),
        **MISUSED,
    ),
    refused("depth_radius", "depth_radius must be from 0", lambda tf, x: tf.nn.lrn(x, -1)),
    refused(
        "uneven-blocks", "height must be a multiple of 3", lambda tf, x: tf.nn.space_to_depth(x, 3)
    ),
    refused(
        "few-channels", "channels must be a multiple of 4", lambda tf, x: tf.nn.depth_to_space(x, 2)
    ),
    refused(
        "uneven-padding",
        "padded length must be a multiple of 3",
        lambda tf, x: tf.space_to_batch(x, [3], [[0, 0]]),
    ),
    refused("empty-block", "must be positive", lambda tf, x: tf.space_to_batch(x, [0], [[0, 0]])),
    refused(
        "negative-padding",
        "must not be negative",
        lambda tf, x: tf.space_to_batch(x, [1], [[-1, 0]]),
    ),
    refused(
        "small-batch",
        "batch must be a multiple of 4",
        lambda tf, x: tf.batch_to_space(x, 2, SQUARE),
    ),
    refused(
        "large-crop", r"crops\[0\] is too large", lambda tf, x: tf.batch_to_space(x, [2], [[9, 0]])
    ),
    refused(
        "no-size", "size must have a positive height", lambda tf, x: tf.image.resize(x, [0, 2])
    ),
    refused(
        "no-pixels",
        "images must have a positive height",
        lambda tf, x: tf.image.resize(x, [2, 2]),
        Random((1, 0, 2, 1)),
    ),
    refused(
        "two-alignments",
        "cannot both be true",
        lambda tf, x: tf.compat.v1.image.resize_bilinear(x, [2, 2], True, half_pixel_centers=True),
    ),
    refused(
        "float-size", "two int32 numbers", lambda tf, x: tf.image.resize(x, [2.0, 2.0]), **MISUSED
    ),
    refused("matrix", "3 or 4 axes", lambda tf, x: tf.image.resize(x[0, 0], [2, 2]), **MISUSED),
    refused("method", "one of", lambda tf, x: tf.image.resize(x, [2, 2], "best"), **MISUSED),
    refused(
        "v1-method",
        "bilinear or nearest",
        lambda tf, x: tf.compat.v1.image.resize(x, [2, 2], "best"),
        **MISUSED,
    ),
    refused(
        "v1-bicubic",
        "leaves out the method",
        lambda tf, x: tf.compat.v1.image.resize(x, [2, 2], 2),
        **LEFT_OUT,
    ),
    refused("flip-matrix", "3 or 4 axes", lambda tf, x: tf.image.flip_up_down(x[0, 0]), **MISUSED),
    refused("large-crop-size", "size", lambda tf, x: tf.image.random_crop(x, [2, 5, 6, 3])),
]

CASES = [*NORMALIZING, *MOVING, *EDITING, *REFUSALS]
