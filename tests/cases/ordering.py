import numpy as np
from case_table import ALL, FLOATS, INTEGERS, NUMBERS, Case, Random, refusal

COMMON = ("float32", "float64", "int32", "int64")
NO_RULE = "it has no rule, as in TensorFlow"
NAN_ORDER = "TensorFlow's order is undefined once there is a NaN"
ODD = np.array([1, np.nan, -0.0, 0.0, -np.inf, np.inf, -np.nan, -1, 1e-40], "float32")


def falling(x, axis=-1):
    """The stable order from the greatest down."""
    rising = np.argsort(np.flip(x, axis), axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(rising, axis)


def top_k(name, values, k, dtypes, **options):
    def model(x):
        indices = falling(x)[..., :k]
        return np.take_along_axis(x, indices, -1), indices

    return Case(
        f"top_k-{name}-{k}", lambda tf, x: tf.math.top_k(x, k), (values,), model, dtypes, **options
    )


def sorts(name, values, axis, dtypes, **options):
    orders = {
        "ASCENDING": lambda x: np.argsort(x, axis, kind="stable"),
        "DESCENDING": lambda x: falling(x, axis),
    }
    for direction, order in orders.items():
        yield Case(
            f"sort-{name}-{axis}-{direction}",
            lambda tf, x, way=direction: (tf.sort(x, axis, way), tf.argsort(x, axis, way, True)),
            (values,),
            lambda x, order=order: (np.take_along_axis(x, order(x), axis), order(x)),
            dtypes,
            **options,
        )


def extremes(dtype):
    limits = np.iinfo(dtype)
    return np.array([1, limits.max, limits.min, 0, limits.max - 1, limits.min + 1] * 9, dtype)


def scales(dtype):
    """Clusters within clusters, which take the sort through all its levels."""
    return np.random.default_rng(0).permutation(np.repeat(2 ** np.arange(62), 3)).astype(dtype)


def searches(batch, length, dtypes):
    def sequence(dtype):
        steps = np.arange(np.prod(batch, dtype=int) * length).reshape(*batch, length)
        return np.sort(steps * 7 % 9).astype(dtype)

    def values(dtype):
        return np.broadcast_to(np.arange(300) % 11, (*batch, 300)).astype(dtype)

    for side, before in (("left", np.less), ("right", np.less_equal)):
        yield Case(
            f"searchsorted{batch}-{length}-{side}",
            lambda tf, x, v, side=side: tf.searchsorted(x, v, side),
            (sequence, values),
            lambda x, v, before=before: before(x[..., None, :], v[..., None]).sum(-1),
            dtypes,
            tf_dtypes=dtypes if length else (),
        )


def distinct(x, axis=None):
    _, firsts, inverse, counts = np.unique(x, True, True, True, axis, equal_nan=False)
    order = np.argsort(firsts)
    return x.take(firsts[order], axis), np.argsort(order)[inverse.ravel()], counts[order]


def distinct_slices(axis):
    return Case(
        f"UniqueWithCountsV2-axis{axis}",
        lambda tf, x: tf.raw_ops.UniqueWithCountsV2(x=x, axis=[axis]),
        (lambda t: (np.indices((5, 4, 3)) % 2).prod(0).astype(t),),
        lambda x: distinct(x, axis),
        ("int32", "float32"),
    )


def uniques(name, values, dtypes):
    yield Case(
        f"unique-{name}",
        lambda tf, x: tf.unique(x),
        (values,),
        lambda x: distinct(x)[:2],
        dtypes,
        no_gradient=NO_RULE,
    )
    yield Case(
        f"unique_with_counts-{name}",
        lambda tf, x: tf.unique_with_counts(x, tf.int64),
        (values,),
        distinct,
        dtypes,
        no_gradient=NO_RULE,
    )


def in_top_k(k):
    def model(targets, scores):
        own = np.take_along_axis(scores, targets[:, None] % 4, 1)
        is_valid = (targets >= 0) & (targets < 4) & np.isfinite(scores).all(1)
        return is_valid & ((scores > own).sum(1) < k)

    scores = [[1, 1, 1, 1], [4, 3, 2, 1], [1, 2, 3, 4], [0, 9, 0, np.nan], [1, np.inf, 0, 0]] * 2
    inputs = (lambda t: np.array([3, 1, 0, 1, 1, 4, -1, 3, 0, 0], t), np.array(scores, "float32"))
    return Case(
        f"in_top_k-{k}", lambda tf, t, x: tf.nn.in_top_k(t, x, k), inputs, model, ("int32", "int64")
    )


MATRIX, VECTOR, REPEATS = Random((3, 4)), Random((5,)), np.array([3, 1, 3, 0, 1, 3])

CASES = [
    *(top_k("small", Random((2, 3, 7)), k, NUMBERS) for k in (0, 1, 3, 7)),
    *(top_k("long", Random((3, 1100), -99, 99), k, COMMON) for k in (1, 5, 40, 600, 1100)),
    *(top_k("scales", scales, k, ("int64",)) for k in (20, 100, 186)),
    top_k("rising", np.arange(900), 30, ("int64",)),
    top_k("no-rows", Random((0, 4)), 2, COMMON),
    top_k("extremes", extremes, 11, INTEGERS),
    top_k("nan", ODD, 4, ("float32",), differs=NAN_ORDER),
    Case(
        "top_k-index_type",
        lambda tf, x: tf.math.top_k(x, 2, index_type=tf.int16).indices,
        (MATRIX,),
        lambda x: falling(x)[:, :2],
    ),
    *sorts("vector", Random((70,), -50, 50), -1, NUMBERS, tf_dtypes=(*COMMON, "float16", "uint8")),
    *(case for axis in (0, 1, -1) for case in sorts("cube", Random((3, 4, 5)), axis, COMMON)),
    *sorts("empty", Random((0,)), 0, ("float32",), gradient_differs="its rule fails on it"),
    *sorts("extremes", extremes, 0, INTEGERS, tf_dtypes=("int32", "int64")),
    *sorts("nan", ODD, 0, ("float32",), differs=NAN_ORDER),
    *searches((), 13, NUMBERS),
    *(case for length in (0, 1, 2, 16) for case in searches((2, 3), length, COMMON)),
    Case(
        "searchsorted-nan",
        lambda tf, x, v: tf.searchsorted(x, v, out_type=tf.int64),
        (np.sort(ODD), ODD),
        np.searchsorted,
        differs=NAN_ORDER,
    ),
    *uniques("small", REPEATS, ("int64",)),
    *uniques("each-dtype", Random((40,)), tuple(t for t in ALL if t not in FLOATS)),
    *uniques("floats", lambda t: np.array([2, 0.5, 2, -1, 0.5], t), FLOATS),
    *uniques("zeros-and-nan", np.array([2, -0.0, 0.0, np.nan, np.nan]), ("float64",)),
    *uniques("many", Random((5000,), -2000, 2000), ("int32", "int64")),
    *uniques("empty", Random((0,)), ("int32",)),
    Case(
        "UniqueV2",
        lambda tf, x: tf.raw_ops.UniqueV2(x=x, axis=[0]),
        (REPEATS,),
        lambda x: distinct(x)[:2],
    ),
    Case(
        "UniqueWithCountsV2",
        lambda tf, x: tf.raw_ops.UniqueWithCountsV2(x=x, axis=[-1]),
        (REPEATS,),
        distinct,
    ),
    *map(distinct_slices, (0, 1, -1)),
    *(in_top_k(k) for k in (0, 1, 2, 9)),
    Case(
        "in_top_k-no-classes",
        lambda tf, t, x: tf.nn.in_top_k(t, x, 1),
        (np.array([0, 1]), np.zeros((2, 0), "float32")),
        lambda t, x: np.zeros(2, bool),
    ),
    refusal("k-large", lambda tf, x: tf.math.top_k(x, 6), VECTOR, match="at most 5"),
    refusal("k-negative", lambda tf, x: tf.math.top_k(x, -1), VECTOR, match="negative"),
    refusal("top_k-scalar", lambda tf, x: tf.math.top_k(x), Random(())),
    refusal(
        "narrow-indices",
        lambda tf, x: tf.math.top_k(x, index_type=tf.int16),
        Random((40000,)),
        match="index_type",
        differs="TensorFlow lets the indices wrap around",
    ),
    refusal("sort-scalar", lambda tf, x: tf.sort(x), Random(())),
    refusal("sort-axis", lambda tf, x: tf.sort(x, 2), MATRIX, match="axis"),
    refusal("direction", lambda tf, x: tf.sort(x, direction="UP"), VECTOR, raises="ValueError"),
    refusal("side", lambda tf, x: tf.searchsorted(x, x, "top"), VECTOR, raises="ValueError"),
    refusal("search-rows", lambda tf, x, v: tf.searchsorted(x, v), MATRIX, Random((2, 4))),
    refusal("targets", lambda tf, t, x: tf.nn.in_top_k(t, x, 1), REPEATS, MATRIX, match="targets"),
    refusal("unique-matrix", lambda tf, x: tf.unique(x), MATRIX, match="rank 1"),
]
