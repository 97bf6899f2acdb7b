import itertools

import ml_dtypes
import numpy as np
from case_table import ALL, FLOATS, INTEGERS, LENGTHS, NUMBERS, Case, Random, refusal

NO_RULE = "it has no rule, as in TensorFlow"
WIDE = ("float32", "float64")
COMMON = (*WIDE, "int32", "int64")
NAN, INF = np.nan, np.inf


def call(name, *args, **options):
    return lambda tf, *tensors: getattr(tf.math, name)(*tensors, *args, **options)


def floats(*values):
    return lambda dtype: np.array(values, dtype)


def limits(dtype):
    return np.iinfo(dtype) if np.dtype(dtype).kind in "iu" else ml_dtypes.finfo(dtype)


def mean(x, axis, keepdims):
    return np.mean(x, axis, np.float64, keepdims=keepdims).astype(x.dtype)


def in_own_dtype(function):
    return lambda x, axis, keepdims: function(x, axis, x.dtype, keepdims=keepdims)


def reductions(shape, axis, dtypes, keepdims=False):
    for name, model, values in [
        ("reduce_sum", in_own_dtype(np.sum), Random(shape, -1, 2)),
        ("reduce_mean", mean, Random(shape, -90, 120)),
        ("reduce_max", np.max, Random(shape, -100, 100)),
        ("reduce_min", np.min, Random(shape, -100, 100)),
    ]:
        yield Case(
            f"{name}{shape}-{axis}-{keepdims}",
            call(name, axis, keepdims),
            (values,),
            lambda x, model=model: model(x, axis, keepdims=keepdims),
            dtypes,
            slack=10,
        )


def searches(shape, axis, dtypes):
    for name in ("argmax", "argmin"):
        yield Case(
            f"{name}{shape}-{axis}",
            call(name, axis),
            (Random(shape, -100, 100),),
            lambda x, name=name: getattr(np, name)(x, axis),
            dtypes,
        )


def scanned(function, identity, axis, exclusive, reverse):
    def model(x):
        x = np.moveaxis(np.flip(x, axis) if reverse else x, axis, 0)
        if exclusive:
            x = np.concatenate([np.full_like(x[:1], identity), x[:-1]])
        totals = np.moveaxis(function(x, 0, x.dtype), 0, axis)
        return np.flip(totals, axis) if reverse else totals

    return model


def segmented(name, count):
    def model(data, ids):
        start, function = {
            "sum": (0, np.add),
            "prod": (1, np.multiply),
            "max": (limits(data.dtype).min, np.maximum),
            "min": (limits(data.dtype).max, np.minimum),
        }[name]
        result = np.full((count, *data.shape[ids.ndim :]), start, data.dtype)
        function.at(result, ids[ids >= 0], data[ids >= 0])
        return result

    return model


def segment_mean(data, ids):
    counts = segmented("sum", 4)(np.ones(data.shape), ids)
    return segmented("sum", 4)(data, ids) / np.maximum(counts, 1)


SUBSETS = [axes for count in range(5) for axes in itertools.combinations(range(4), count)]

# Several blocks, several strips, narrow rows, and enough for threads.
LARGE = [((70001,), 0), ((3, 9000), 1), ((300, 1100), 0), ((5000, 3), 0), ((3, 700, 33), 1)]
IDS = np.array([[2, 0, -1], [2, 1, 2]], np.int32)
COUNTED = np.array([[1, 5, 1], [0, 3, 3]], np.int32)

CASES = [
    *(case for n in LENGTHS[1:] for case in reductions((n,), None, NUMBERS)),
    *(case for n in LENGTHS[1:] for case in reductions((6, n), 0, NUMBERS)),
    *(case for axes in SUBSETS for case in reductions((2, 3, 4, 5), axes, COMMON, len(axes) == 2)),
    *(case for shape, axis in LARGE for case in reductions(shape, axis, ("float64", "int32"))),
    *reductions((), None, NUMBERS),
    *reductions((3, 1, 4), (-1, 0), COMMON),
    *reductions((0, 3), 1, COMMON),
    *(
        Case(
            f"prod{axis}",
            call("reduce_prod", axis),
            (Random((3, 35), 0.8, 1.2),),
            lambda x, axis=axis: np.prod(x, axis, x.dtype),
            FLOATS,
            slack=5,
        )
        for axis in (0, 1, None)
    ),
    Case(
        "prod-wraps",
        call("reduce_prod", 1),
        (Random((3, 70), 1, 3),),
        lambda x: np.prod(x, 1, x.dtype),
        INTEGERS,
    ),
    *(
        Case(
            f"{name}-of-nothing",
            call(name, 0),
            (Random((0, 2)),),
            lambda x, value=value: np.full(2, value),
            dtypes,
        )
        for name, value, dtypes in [
            ("reduce_sum", 0, NUMBERS),
            ("reduce_prod", 1, NUMBERS),
            ("reduce_mean", NAN, FLOATS),
            ("reduce_max", -INF, FLOATS),
            ("reduce_min", INF, FLOATS),
            ("reduce_all", True, ("bool",)),
            ("reduce_any", False, ("bool",)),
        ]
    ),
    Case(
        "max-of-no-integers",
        call("reduce_max"),
        (Random((0,)),),
        lambda x: limits(x.dtype).min,
        INTEGERS,
    ),
    *(
        Case(
            f"{name}-nan-{axis}",
            call(f"reduce_{name}", axis),
            (lambda dtype: np.where(np.eye(70, 75, 3), NAN, 1).astype(dtype),),
            lambda x, axis=axis: np.max(x, axis),
            FLOATS,
        )
        for name in ("max", "min")
        for axis in (0, 1)
    ),
    *(
        Case(
            f"{name}-{axis}",
            call(f"reduce_{name}", axis),
            (np.where(np.eye(70, 75, 9), name == "any", name == "all"),),
            lambda x, name=name, axis=axis: getattr(np, name)(x, axis),
        )
        for name in ("all", "any")
        for axis in (0, 1, None)
    ),
    *(
        Case(
            f"sum-is-accurate{shape}",
            call("reduce_sum", 0),
            (np.full(shape, 0.1, np.float32),),
            lambda x: x.sum(0, np.float64),
            differs="its sums drift further",
        )
        for shape in [(1 << 20,), (1 << 18, 3), (1 << 14, 40)]
    ),
    Case("mean-does-not-overflow", call("reduce_mean"), (np.full(3, 2**31 - 1, np.int32),), np.max),
    refusal("axis-out-of-range", call("reduce_sum", 2), Random((2, 3)), match=r"\[-2, 2\)"),
    refusal("axis-twice", call("reduce_sum", [1, -1]), Random((2, 3)), match="twice"),
    refusal("axis-of-scalar", call("reduce_max", 0), Random(()), match="reduction_indices"),
    refusal(
        "variance-of-integers", call("reduce_variance"), COUNTED, raises="TypeError", match="floats"
    ),
    *(
        Case(
            f"{name}-{axis}-{keepdims}",
            call(name, axis, keepdims),
            (Random((3, 4, 5)),),
            lambda x, model=model, axis=axis, keepdims=keepdims: model(x, axis, keepdims=keepdims),
            FLOATS,
            slack=2,
        )
        for name, model in [
            ("reduce_std", np.std),
            ("reduce_variance", np.var),
            ("reduce_logsumexp", np.logaddexp.reduce),
            ("count_nonzero", np.count_nonzero),
        ]
        for axis, keepdims in [(None, False), (1, False), ((0, 2), True)]
    ),
    Case(
        "logsumexp-extremes",
        call("reduce_logsumexp", 1),
        (floats([1000, 1000], [-INF, -INF], [INF, 0]),),
        lambda x: np.logaddexp.reduce(x, 1),
        WIDE,
    ),
    Case(
        "count_nonzero",
        call("count_nonzero", 0, dtype="int32"),
        (Random((9, 4), -1, 1),),
        lambda x: np.count_nonzero(x, 0),
        (*COMMON, "bool"),
    ),
    *(case for n in LENGTHS[1:] for axis in (0, 1) for case in searches((5, n), axis, ALL)),
    *(case for shape, axis in LARGE for case in searches(shape, axis, COMMON)),
    Case(
        "argmax-defaults",
        call("argmax", output_type="int32"),
        (Random((4, 3)),),
        lambda x: x.argmax(0),
    ),
    *(
        Case(
            f"argmax-skips-nan-{axis}",
            call("argmax", axis),
            (
                lambda dtype: np.where(
                    np.tri(90, 90, -1) + np.tri(90, 90, -2).T, NAN, np.eye(90)
                ).astype(dtype),
            ),
            lambda x: np.arange(90),
            WIDE,
        )
        for axis in (0, 1)
    ),
    refusal("argmax-of-nothing", call("argmax", 0), Random((0, 2)), match="empty"),
    refusal("argmin-axis", call("argmin", -3), Random((2, 2)), match="dimension"),
    refusal(
        "argmax-narrow",
        call("argmax", output_type="int16"),
        Random((40000,)),
        match="cannot count",
        differs="it wraps around",
    ),
    *(
        Case(
            f"{name}{shape}-{axis}-{exclusive}-{reverse}",
            call(name, axis, exclusive, reverse),
            (Random(shape, 0.5, 2),),
            scanned(getattr(np, name), identity, axis, exclusive, reverse),
            NUMBERS,
            slack=2,
        )
        for name, identity in [("cumsum", 0), ("cumprod", 1)]
        for shape, axis in [((7,), 0), ((2, 5, 3), 1), ((2, 4, 600), -2), ((0, 2), 0)]
        for exclusive, reverse in itertools.product((False, True), repeat=2)
    ),
    refusal("cumsum-axis", call("cumsum", 1), Random((3,)), match="axis"),
    *(
        Case(
            f"norm-{order}-{axis}",
            lambda tf, x, order=order, axis=axis: tf.norm(x, order, axis, keepdims=axis == 1),
            (Random((3, 4, 5)),),
            lambda x, order=order, axis=axis: np.linalg.norm(
                x.ravel() if axis is None else x, order, axis, axis == 1
            ),
            WIDE,
        )
        for order, axis in [
            *itertools.product((1, 2, 2.5, INF), (None, 1)),
            *itertools.product((1, "fro", INF), ((0, 2), (-1, 1))),
        ]
    ),
    refusal(
        "norm-order",
        lambda tf, x: tf.linalg.norm(x, "fro"),
        Random((3,)),
        raises="ValueError",
        match="ord",
    ),
    Case(
        "sized-spectral-norm",
        lambda tf, x: (tf.norm(x, 2, (-1, 0)), tf.norm(x, 2, (1, 2), keepdims=True)),
        (Random((3, 4, 2)),),
        lambda x: (np.linalg.norm(x, 2, (2, 0)), np.linalg.norm(x, 2, (1, 2), True)),
        ("float32", "float64"),
        slack=4,
    ),
    *(
        Case(
            f"segment_{name}{row}",
            call(f"unsorted_segment_{name}", 3),
            (Random((2, 3, *row), 1, 4), IDS),
            segmented(name, 3),
            NUMBERS,
        )
        for name in ("sum", "prod", "max", "min")
        for row in [(), (0,), (19,)]
    ),
    *(
        Case(
            f"segment_{name}-empty",
            call(f"unsorted_segment_{name}", 5),
            (Random((2, 3)), IDS.astype(np.int64)),
            segmented(name, 5),
            (*WIDE, *INTEGERS),
        )
        for name in ("sum", "prod", "max", "min")
    ),
    Case(
        "segment_mean",
        call("unsorted_segment_mean", 4),
        (Random((2, 3, 2, 2)), IDS),
        segment_mean,
        COMMON,
    ),
    refusal(
        "segment-id", call("unsorted_segment_sum", 2), Random((2, 3)), IDS, match="element 0 is 2"
    ),
    refusal(
        "segment-count", call("unsorted_segment_sum", -1), Random((2, 3)), IDS, match="num_segments"
    ),
    refusal(
        "segment-shape", call("unsorted_segment_max", 3), Random((3, 3)), IDS, match="start with"
    ),
    Case("bincount", call("bincount"), (COUNTED,), lambda x: np.bincount(x.ravel())),
    Case("bincount-of-nothing", call("bincount"), (COUNTED[0, :0],), np.bincount),
    Case(
        "bincount-weights",
        call("bincount", minlength=8),
        (COUNTED, Random((2, 3))),
        lambda x, weights: np.bincount(x.ravel(), weights.ravel(), 8),
        COMMON,
        no_gradient=NO_RULE,
    ),
    Case(
        "bincount-rows",
        call("bincount", axis=-1, maxlength=4),
        (COUNTED.astype(np.int64), floats([1, 2, 3], [4, 5, 6])),
        lambda *_: np.array([[0, 4, 0, 0], [4, 0, 0, 11]]),
        COMMON,
        no_gradient=NO_RULE,
    ),
    Case(
        "bincount-binary",
        call("bincount", axis=-1, binary_output=True, dtype="float32"),
        (COUNTED,),
        lambda x: np.eye(6)[x].max(1),
    ),
    Case(
        "Bincount",
        lambda tf, x, weights: tf.raw_ops.Bincount(arr=x, size=4, weights=weights),
        (COUNTED, Random((0,))),
        lambda *_: np.array([1, 2, 0, 2]),
        COMMON,
        no_gradient=NO_RULE,
    ),
    refusal("bincount-negative", call("bincount"), IDS, match="negative"),
    refusal("bincount-weights-shape", call("bincount"), COUNTED, Random((4,)), match="weights"),
    Case(
        "histogram",
        lambda tf, x: tf.histogram_fixed_width(x, [-3, 5], 4),
        (Random((200,), -6, 8),),
        lambda x: np.histogram(np.clip(x, -3, 5), 4, (-3, 5))[0],
        COMMON,
    ),
    Case(
        "histogram-edges",
        lambda tf, x: tf.histogram_fixed_width(x, [0, 1], 10, "int64"),
        (np.float32([-INF, *np.arange(11) / 10, INF]),),
        lambda _: np.array([2, 1, 1, 1, 1, 1, 2, 0, 2, 2]),
    ),
    *(
        refusal(
            f"histogram-{match}",
            lambda tf, x, args=args: tf.histogram_fixed_width(x, *args),
            floats(1, value),
            match=match,
        )
        for value, args, match in [
            (NAN, ([0, 1], 2), "NaN"),
            (0, ([1, 1], 2), "rising"),
            (0, ([0, INF], 2), "finite"),
            (0, ([0, 1], 0), "nbins"),
        ]
    ),
]
