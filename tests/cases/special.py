"""The rarer functions, and sorted segments. Most expected values are integrals or plain sums."""

import math

import numpy as np
from case_table import FLOATS, NUMBERS, REFUSED, Case, Random, values

WIDE = ("float32", "float64")
NODES, WEIGHTS = np.polynomial.legendre.leggauss(200)


def raw(name, keywords="x", **fixed):
    """A raw op. Arrays among `fixed` become constants of the first input's dtype."""

    def run(tf, *inputs):
        constants = {
            key: tf.constant(value, inputs[0].dtype) if isinstance(value, list) else value
            for key, value in fixed.items()
        }
        given = dict(zip(keywords.split(), inputs, strict=True))
        return getattr(tf.raw_ops, name)(**given, **constants)

    return run


def each(scalar_function):
    return lambda *arrays: np.vectorize(scalar_function)(*(np.asarray(x, float) for x in arrays))


def integral(function, end):
    """From 0 to `end`. Substituting u ** 4 smooths a power of the variable at 0."""
    u = (NODES + 1) / 2
    return np.sum(WEIGHTS * 2 * end * u**3 * function(end * u**4))


@each
def bessel(order, x):
    return integral(lambda t: np.exp(x * np.cos(t) - abs(x)) * np.cos(order * t), np.pi) / np.pi


@each
def zeta(x, q):
    terms = q + np.arange(20000)
    end = terms[-1] + 0.5
    return math.fsum(terms**-x) + end ** (1 - x) / (x - 1) - x / 24 * end ** (-x - 1)


@each
def digamma(x):
    terms = x + np.arange(20000)
    end = terms[-1] + 0.5
    return math.log(end) + 1 / (24 * end**2) - math.fsum(1 / terms)


@each
def igamma(a, x):
    return integral(lambda t: t ** (a - 1) * np.exp(-t), x) / math.gamma(a)


@each
def igamma_slope(a, x):
    weighted = integral(lambda t: np.log(t) * t ** (a - 1) * np.exp(-t), x) / math.gamma(a)
    return weighted - digamma(a) * igamma(a, x)


@each
def betainc(a, b, x):
    beta = math.gamma(a) * math.gamma(b) / math.gamma(a + b)
    return integral(lambda t: t ** (a - 1) * (1 - t) ** (b - 1), x) / beta


def slope_on_a_tape(name):
    def run(tf, a, x):
        with tf.GradientTape() as tape:
            tape.watch(a)
            y = getattr(tf.raw_ops, name)(a=a, x=x)
        return tape.gradient(y, a)

    return run


OF_ONE = {
    "Tan": (np.tan, -1.3, 1.3),
    "Asin": (np.arcsin, -0.9, 0.9),
    "Acos": (np.arccos, -0.9, 0.9),
    "Atan": (np.arctan, -4, 4),
    "Sinh": (np.sinh, -4, 4),
    "Cosh": (np.cosh, -4, 4),
    "Asinh": (np.arcsinh, -4, 4),
    "Acosh": (np.arccosh, 1.2, 9),
    "Atanh": (np.arctanh, -0.9, 0.9),
    "Lgamma": (each(math.lgamma), 0.2, 30),
    "Digamma": (digamma, 0.2, 30),
    "BesselI0e": (lambda x: bessel(0, x), -40, 40),
    "BesselI1e": (lambda x: bessel(1, x), -40, 40),
}

CASES = [
    Case(name, raw(name), [Random((3, 7), low, high)], numpy, FLOATS, slack=4, tf_dtypes=WIDE)
    for name, (numpy, low, high) in OF_ONE.items()
]

ORDERS = [[2.0], [3.0], [7.0]]
SHAPES = [[1.5], [3.0], [9.25]]
POSITIVE = Random((3, 6), 0.3, 14)
AT_ZERO = "It is cut off where x is 0"
LAST_SLOPE = "IgammaGradA has no rule, as in TensorFlow"


def of_several(name, run, inputs, numpy, dtypes=WIDE, **options):
    return Case(name, run, inputs, numpy, dtypes, slack=10, tf_dtypes=WIDE, **options)


CASES += [
    of_several("Atan2", raw("Atan2", "y x"), [Random((3, 1)), Random((5,))], np.arctan2, FLOATS),
    of_several("Xdivy", raw("Xdivy", "x y"), [Random((3, 1)), POSITIVE], np.divide, FLOATS),
    of_several(
        "Xlogy", raw("Xlogy", "x y"), [Random((6,)), POSITIVE], lambda x, y: x * np.log(y), FLOATS
    ),
    *[
        of_several(
            f"{name}_of_zero",
            raw(name, "y", x=[0.0]),
            [values([0, 2, np.nan])],
            np.zeros_like,
            second_differs=AT_ZERO,
        )
        for name in ("Xdivy", "Xlogy")
    ],
    of_several("Digamma_of_negatives", raw("Digamma"), [values([-0.25, -3.6, -20.5])], digamma),
    of_several("Zeta", raw("Zeta", "q", x=SHAPES), [POSITIVE], lambda q: zeta(SHAPES, q)),
    of_several(
        "Zeta_of_negatives",
        raw("Zeta", "q", x=ORDERS),
        [values([-0.3, -4.75])],
        lambda q: zeta(ORDERS, q),
    ),
    of_several(
        "Polygamma",
        raw("Polygamma", a=[[1.0], [2.0], [3.0]]),
        [POSITIVE],
        lambda x: [[1], [-2], [6]] * zeta([[2], [3], [4]], x),
    ),
    of_several("Igamma", raw("Igamma", a=SHAPES), [POSITIVE], lambda x: igamma(SHAPES, x), FLOATS),
    of_several("Igammac", raw("Igammac", a=SHAPES), [POSITIVE], lambda x: 1 - igamma(SHAPES, x)),
    of_several(
        "Igamma_by_a",
        slope_on_a_tape("Igamma"),
        [Random((3, 6), 2, 9), POSITIVE],
        igamma_slope,
        no_gradient=LAST_SLOPE,
    ),
    of_several(
        "Igammac_by_a",
        slope_on_a_tape("Igammac"),
        [values([2, 3, 5]), values([9, 4.5, 1])],
        lambda a, x: -igamma_slope(a, x),
        no_gradient=LAST_SLOPE,
    ),
    of_several(
        "Betainc",
        raw("Betainc", a=[1.5, 4.0, 9.0, 2.0], b=[2.5, 1.0, 7.5, 12.0]),
        [Random((4,), 0.1, 0.9)],
        lambda x: betainc([1.5, 4, 9, 2], [2.5, 1, 7.5, 12], x),
    ),
]

IDS = np.array([1, 1, 1, 2, 4, 4], np.int32)
SCORES = np.random.default_rng(0).random((6, 5), np.float32)
FOLDS = {"Sum": np.sum, "Prod": np.prod, "Mean": np.mean, "Max": np.max, "Min": np.min}


def by_segment(fold):
    def reduce(data, ids):
        empty = np.full(data.shape[1:], fold is np.prod)
        rows = [fold(data[ids == i], axis=0) if i in ids else empty for i in range(ids[-1] + 1)]
        return np.array(rows).astype(data.dtype)

    return reduce


def segments(name):
    return raw(f"Segment{name}", "data segment_ids")


CASES += [
    Case(
        f"Segment{name}",
        segments(name),
        [Random((6, 2, 3)), IDS],
        by_segment(fold),
        NUMBERS,
        slack=4,
        tf_dtypes=(*WIDE, "int32", "int64"),
    )
    for name, fold in FOLDS.items()
]

CASES += [
    Case("segments_of_nothing", segments("Sum"), [Random((0, 2)), IDS[:0]], lambda data, _: data),
    Case("unsorted_ids", segments("Sum"), [Random((6,)), IDS[::-1]], raises=REFUSED, match="sort"),
    Case("negative_ids", segments("Max"), [Random((6,)), IDS - 2], raises=REFUSED, match="-1"),
    Case("too_few_ids", segments("Min"), [Random((7,)), IDS], raises=REFUSED, match="segment_ids"),
    Case(
        "InTopK",
        lambda tf, targets: tf.raw_ops.InTopK(predictions=SCORES, targets=targets, k=2),
        [IDS],
        lambda targets: (SCORES[range(6), targets][:, None] < SCORES).sum(axis=1) < 2,
    ),
    Case(
        "Timestamp",
        lambda tf: tf.raw_ops.Timestamp() > 1.7e9,
        numpy=lambda: np.True_,
    ),
]

NAN, INF = np.nan, np.inf


def at_edges(name, keywords, *rows):
    """Each row is the arguments and then the result."""
    *columns, results = zip(*rows, strict=True)
    return Case(
        f"{name}_at_the_edges_of_its_domain",
        raw(name, keywords),
        [values(column) for column in columns],
        lambda *_: np.array(results),
        WIDE,
        slack=4,
        no_gradient="nothing is finite around these points",
    )


CASES += [
    at_edges("Digamma", "x", (-1, NAN), (-4, NAN)),
    at_edges(
        "Zeta", "x q", (1, 2, INF), (0.5, 2, NAN), (2, -1, INF), (3, -1, NAN), (2.5, -0.5, NAN)
    ),
    at_edges("Polygamma", "a x", (-1, 2, NAN), (0.5, 2, NAN), (0, 1, -np.euler_gamma)),
    at_edges("Igamma", "a x", (-1, 2, NAN), (2, -1, NAN), (2, 0, 0), (2, INF, 1)),
    at_edges(
        "Betainc",
        "a b x",
        (-1, 1, 0.5, NAN),
        (0, 0, 0.5, NAN),
        (1, 1, 2, NAN),
        (0, 2, 0, 1),
        (2, 0, 1, 0),
        (2, INF, 1, 1),
    ),
]
