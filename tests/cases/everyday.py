"""The rest of everyday math: rarer functions, counts, bits, repeats and sequences."""

import math
from statistics import NormalDist

import numpy as np
from case_table import FLOATS, INTEGERS, Case, Random, refusal, values

WIDE = ("float32", "float64")
ANY, INSIDE, POSITIVE = Random((2, 3)), Random((2, 3), -0.9, 0.9), Random((2, 3), 1.1, 3)

quantile = np.vectorize(NormalDist().inv_cdf)
lgamma = np.vectorize(math.lgamma)


def call(path, *args, **kwargs):
    def run(tf, *inputs):
        function = tf
        for name in path.split("."):
            function = getattr(function, name)
        return function(*inputs, *args, **kwargs)

    return run


CASES = [
    Case(name, call(f"math.{name}"), inputs, model, WIDE, slack=10)
    for name, inputs, model in [
        ("tan", (INSIDE,), np.tan),
        ("asin", (INSIDE,), np.arcsin),
        ("acos", (INSIDE,), np.arccos),
        ("atan", (ANY,), np.arctan),
        ("sinh", (ANY,), np.sinh),
        ("cosh", (ANY,), np.cosh),
        ("asinh", (ANY,), np.arcsinh),
        ("acosh", (POSITIVE,), np.arccosh),
        ("atanh", (INSIDE,), np.arctanh),
        ("lgamma", (POSITIVE,), lgamma),
        ("digamma", (values([1, 2]),), lambda x: x - 1 - np.euler_gamma),
        ("polygamma", (np.float32(1), np.float32([1])), lambda a, x: x * np.pi**2 / 6),
        ("erfinv", (INSIDE,), lambda x: quantile((x.astype(float) + 1) / 2) / 2**0.5),
        ("erfcinv", (Random((5,), 0.05, 1.9),), lambda x: -quantile(x / 2.0) / 2**0.5),
        ("ndtri", (Random((9,), 0.02, 0.98),), quantile),
        ("atan2", (ANY, Random((3,))), np.arctan2),
        ("xdivy", (ANY, POSITIVE), np.divide),
        ("xlogy", (ANY, POSITIVE), lambda x, y: x * np.log(y)),
        ("xlog1py", (ANY, Random((3,), -0.5, 2)), lambda x, y: x * np.log1p(y)),
        ("nextafter", (ANY, Random((3,))), np.nextafter),
        ("reciprocal_no_nan", (POSITIVE,), np.reciprocal),
        ("lbeta", (POSITIVE,), lambda x: lgamma(x).sum(-1) - lgamma(x.sum(-1))),
        ("real", (ANY,), np.real),
        ("conj", (ANY,), np.conj),
        ("imag", (ANY,), np.imag),
        ("angle", (ANY,), np.angle),
        ("reduce_euclidean_norm", (ANY,), np.linalg.norm),
    ]
]


def running(x, axis, exclusive, reverse):
    x = np.flip(x, axis) if reverse else x
    totals = np.logaddexp.accumulate(x, axis)
    if exclusive:
        totals = np.delete(np.insert(totals, 0, -np.inf, axis), -1, axis)
    return np.flip(totals, axis) if reverse else totals


CASES += [
    Case(
        f"cumulative_logsumexp-{options}",
        lambda tf, x, o=options: tf.maximum(tf.math.cumulative_logsumexp(x, *o), -500),
        (Random((3, 4, 2), -3, 3),),
        lambda x, o=options: np.maximum(running(x, *o), -500),
        FLOATS,
        tf_dtypes=WIDE,
        slack=4,
    )
    for options in [(0, False, False), (1, True, False), (-1, False, True), (1, True, True)]
]

IDS = np.int32([0, 0, 2, 2, 2])


def by_segment(reduce, empty):
    return lambda x, ids: np.stack(
        [reduce(x[ids == i], 0) if i in ids else np.full(x.shape[1:], empty) for i in range(3)]
    )


CASES += [
    Case(name, call(f"math.{name}", *args), (Random((5, 2)), IDS), by_segment(reduce, empty))
    for name, args, reduce, empty in [
        ("segment_sum", (), np.sum, 0),
        ("segment_mean", (), np.mean, 0),
        ("segment_max", (), np.max, 0),
        ("segment_min", (), np.min, 0),
        ("unsorted_segment_sqrt_n", (3,), lambda x, axis: x.sum(axis) / len(x) ** 0.5, 0),
    ]
]


def shifted(shift):
    return lambda x, y: shift(x, np.clip(y, 0, 8 * x.itemsize - 1))


CASES += [
    Case(name, call(f"bitwise.{name}"), inputs, model, INTEGERS)
    for name, inputs, model in [
        ("bitwise_and", (ANY, ANY), np.bitwise_and),
        ("bitwise_or", (ANY, ANY), np.bitwise_or),
        ("bitwise_xor", (ANY, ANY), np.bitwise_xor),
        ("invert", (ANY,), np.invert),
        ("left_shift", (Random((2, 40), -99, 99), Random((40,), -3, 70)), shifted(np.left_shift)),
        ("right_shift", (Random((2, 40), -99, 99), Random((40,), -3, 9)), shifted(np.right_shift)),
    ]
]


def reversed_starts(x, lengths):
    x = x.copy()
    for i, length in enumerate(lengths):
        x[:length, :, i] = x[:length, :, i][::-1]
    return x


def confusion(labels, predictions, weights):
    counts = np.zeros((4, 4), weights.dtype)
    np.add.at(counts, (labels, predictions), weights)
    return counts


LABELS, GUESSES = np.int64([0, 2, 2, 1]), np.int32([1, 2, 2, 0])
BOUNDARIES = [-1.0, 0.0, 0.0, 2.5]
FLAT = "it is flat wherever it is smooth"

CASES += [
    Case(
        "segment_prod",
        call("math.segment_prod"),
        (Random((5, 2), 1, 3), IDS),
        by_segment(np.prod, 1),
    ),
    Case(
        "polyval",
        lambda tf, x, c: (tf.math.polyval([c, 2 * c, -c], x), tf.math.polyval([], x)),
        (ANY, Random((3,))),
        lambda x, c: (c * (x * x + 2 * x - 1), 0 * x),
        slack=4,
    ),
    Case(
        "euclidean norm of integers",
        call("math.reduce_euclidean_norm", 1, True),
        (np.int32([[3, 4], [1, 2]]),),
        lambda x: np.int32([[5], [2]]),
    ),
    Case(
        "accumulate_n",
        lambda tf, x, y: tf.math.accumulate_n([x, y, x], [2, 3], x.dtype),
        (ANY, ANY),
        lambda x, y: x + y + x,
    ),
    Case(
        "zero_fraction",
        call("math.zero_fraction"),
        (np.int32([[0, 1], [0, 0]]),),
        lambda x: np.float32(0.75),
    ),
    Case(
        "order",
        lambda tf, x: [
            test(part)
            for test in (tf.math.is_non_decreasing, tf.math.is_strictly_increasing)
            for part in (x, x[1], x[::-1], x[:0])
        ],
        (np.int32([[1, 1], [2, 3]]),),
        lambda x: [True, True, False, True, False, True, False, True],
    ),
    Case("invert_permutation", call("math.invert_permutation"), (np.int32([2, 0, 1]),), np.argsort),
    Case(
        "confusion_matrix",
        call("math.confusion_matrix"),
        (LABELS, GUESSES),
        lambda a, b: confusion(a, b, np.ones(4, "int32"))[:3, :3],
    ),
    Case(
        "confusion_matrix with weights",
        lambda tf, a, b, w: tf.math.confusion_matrix(a, b, 4, w, w.dtype),
        (LABELS, GUESSES, Random((4,))),
        confusion,
    ),
    Case(
        "approximate top",
        lambda tf, x: (*tf.math.approx_max_k(x, 2), *tf.math.approx_min_k(x, 1, 0)),
        (ANY,),
        lambda x: (-np.sort(-x)[:, :2], np.argsort(-x)[:, :2], x.min(0)[None], x.argmin(0)[None]),
        differs="TensorFlow needs XLA for all but the last axis",
    ),
    Case(
        "ApproximateEqual",
        lambda tf, x, y: tf.raw_ops.ApproximateEqual(x=x, y=y, tolerance=2.0),
        (Random((20,)), Random((20,))),
        lambda x, y: abs(x.astype(float) - y) < 2,
        (*WIDE, "uint8"),
        tf_dtypes=WIDE,
    ),
    Case(
        "Bucketize",
        lambda tf, x: tf.raw_ops.Bucketize(input=x, boundaries=BOUNDARIES),
        (values([[-2, -1, 0], [1, 2.5, 3]]),),
        lambda x: np.searchsorted(BOUNDARIES, x, "right"),
        (*WIDE, "int32", "int64"),
    ),
    Case(
        "ListDiff",
        lambda tf, x, y: tf.raw_ops.ListDiff(x=x, y=y, out_idx=tf.int64),
        (np.int32([5, 1, 5, 2, 7]), np.int32([2, 1, 1, 9])),
        lambda x, y: ([5, 5, 7], [0, 2, 4]),
    ),
    Case(
        "reverse_sequence",
        call("reverse_sequence", 0, 2),
        (Random((4, 2, 3)), np.int64([4, 0, 2])),
        reversed_starts,
        ("float32", "int32", "bool"),
    ),
    Case("meshgrid", call("meshgrid"), (Random((2,)), Random((3,)), Random((4,))), np.meshgrid),
    Case(
        "meshgrid of indices",
        call("meshgrid", indexing="ij"),
        (Random((2,)), Random((3,))),
        lambda *vectors: np.meshgrid(*vectors, indexing="ij"),
    ),
    Case(
        "repeat by a tensor",
        call("repeat", axis=1),
        (ANY, np.int32([2, 0, 1])),
        lambda x, counts: np.repeat(x, counts, 1),
    ),
]

CASES += [
    Case(
        f"repeat-{shape}-{counts}-{axis}",
        call("repeat", counts, axis),
        (Random(shape),),
        lambda x, given=(counts, axis): np.repeat(x, *given),
        ("float32", "int64"),
    )
    for shape, counts, axis in [
        ((2, 3), 2, None),
        ((2, 3), [1, 0, 3], -1),
        ((2, 3), [2], 0),
        ((0, 3), 2, 0),
        ((), 3, None),
    ]
]


def raw_einsum(equation):
    return lambda tf, *inputs: tf.raw_ops.Einsum(inputs=list(inputs), equation=equation)


CASES += [
    Case("onto a diagonal", raw_einsum("i->ii"), (Random((3,)),), np.diag),
    Case(
        "products onto a diagonal",
        raw_einsum("ij,j->jij"),
        (ANY, Random((3,))),
        lambda x, y: np.einsum("ij,j,jk->jik", x, y, np.eye(3)),
    ),
]

CASES += [
    refusal(name, run, *inputs, match=match)
    for name, run, inputs, match in [
        ("unsorted segments", call("math.segment_sum", [1, 0]), [ANY], "segment"),
        ("long sequence", call("reverse_sequence", [1, 4], 1), [ANY], r"seq_lengths\[1\]"),
        ("few lengths", call("reverse_sequence", [1], 1), [ANY], "seq_lengths"),
        ("one axis twice", call("reverse_sequence", [1, 1], 0), [ANY], "two axes"),
        ("negative repeats", call("repeat", -1), [ANY], "negative"),
        ("negative label", call("math.confusion_matrix", [0, 0]), [np.int32([1, -1])], "-1"),
        ("large label", call("math.confusion_matrix", [0, 0], 2), [np.int32([1, 3])], "3"),
        ("no arrow", raw_einsum("ij"), [ANY], "equation"),
        ("three inputs", raw_einsum("ij,ij,ij->i"), [ANY] * 3, "equation"),
        (
            "unsorted boundaries",
            lambda tf, x: tf.raw_ops.Bucketize(input=x, boundaries=[1.0, 0.0]),
            [ANY],
            "sorted",
        ),
    ]
]
CASES.append(
    refusal("new letter", raw_einsum("ij->k"), ANY, match="letter", differs="it sums everything")
)
