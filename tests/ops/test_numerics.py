"""The promises of docs/reference/numerics.md."""

import math

import numpy as np
import pytest
from case_table import FLOATS, INTEGERS, widened

import highlevel as tf
import rawops

WIDER = {"float32": np.float64, "float64": np.longdouble}


def erf(x):
    """In x's own precision, from a series whose terms are all positive."""
    a, places = np.unique(np.minimum(np.abs(x), 7), return_inverse=True)
    term, total = np.ones_like(a), np.ones_like(a)
    for n in range(1, 160):
        term *= 2 * a * a / (2 * n + 1)
        total += term
    values = a * total * np.exp(-a * a) / np.sqrt(np.arctan(x.dtype.type(1)))
    return np.copysign(values[places], x)


# A reference, and the bounds in ulps for float32 and float64.
FUNCTIONS = {
    "exp": (np.exp, 1.1, 1.1),
    "expm1": (np.expm1, 2, 2.5),
    "log": (np.log, 1, 1),
    "log1p": (np.log1p, 1.5, 1.5),
    "tanh": (np.tanh, 3, 3),
    "sigmoid": (lambda x: 1 / (1 + np.exp(-x)), 3, 3),
    "sin": (np.sin, 1, 2.5),
    "cos": (np.cos, 1, 2.5),
    "erf": (erf, 1.5, 2),
}


def samples(dtype, count=20_000):
    """Values of every magnitude, more where functions bend, and those beside each threshold."""
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    any_bits = np.frombuffer(rng.bytes(count * info.bits // 8), dtype)
    ranges = [rng.uniform(0, most, count) for most in (0.5, 4, 25, 110, 750)]
    ends = np.array([info.smallest_subnormal, info.tiny, info.max / 2], np.float64)
    marks = [0, 1, 4, 20, 40, 1e6, info.max, np.inf, np.nan, *ends, *np.log(ends * 2)]
    edges = np.concatenate([marks, np.arange(1, 2000) * np.pi / 2]).astype(dtype)

    with np.errstate(all="ignore"):
        near = [edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)]
    x = np.concatenate([*ranges, *near, any_bits[~np.isnan(any_bits)]], dtype=dtype)
    return np.concatenate([x, -x])


def worst_ulps(got, exact):
    """NaNs, infinities and the signs of zeros must be right, and the rest is measured."""
    with np.errstate(all="ignore"):
        rounded = exact.astype(got.dtype)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(got[~finite], rounded[~finite])
    np.testing.assert_array_equal(np.signbit(got[finite]), np.signbit(rounded[finite]))

    info = np.finfo(got.dtype)
    _, exponents = np.frexp(np.maximum(np.abs(exact[finite]), info.tiny))
    return np.ldexp(np.abs(got[finite] - exact[finite]), info.nmant + 1 - exponents).max()


@pytest.mark.parametrize("dtype", WIDER)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_error_bound(name, dtype):
    reference, *bounds = FUNCTIONS[name]
    x = samples(dtype)
    with np.errstate(all="ignore"):
        exact = reference(x.astype(WIDER[dtype]))

    assert worst_ulps(getattr(tf.math, name)(x).numpy(), exact) <= bounds[dtype == "float64"]


def test_error_bound_of_pow():
    x = samples("float32", 2000)[:, None]
    y = np.float32([0, -0.0, 0.5, -1, 2, 3, -7.3, 41, 2**24 - 1, 2**24, np.inf, -np.inf, np.nan])
    with np.errstate(all="ignore"):
        exact = np.power(x.astype(np.float64), y)
    assert worst_ulps(tf.pow(x, y).numpy(), exact) <= 1


@pytest.mark.parametrize("dtype", WIDER)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_result_does_not_depend_on_its_neighbours(name, dtype):
    function = getattr(tf.math, name)
    x = np.linspace(0.1, 9, 101, dtype=dtype)
    together = function(x).numpy()

    np.testing.assert_array_equal([function(value).numpy() for value in x], together)
    np.testing.assert_array_equal(function(np.append(x, x[:1] * 1e30)).numpy()[:-1], together)


@pytest.mark.parametrize("source", FLOATS)
@pytest.mark.parametrize("dtype", INTEGERS)
def test_casting_floats_saturates(source, dtype):
    info = np.iinfo(dtype)
    bounds = np.array([info.min, info.max], float)[:, None] * [0.5, 1 - 2**-24, 1 - 2**-53, 1, 2]
    with np.errstate(over="ignore"):
        x = np.array([np.nan, np.inf, -np.inf, -0.9, -1, 1.9, *bounds.flat] * 5).astype(source)

    expected = [
        0 if math.isnan(value) else int(min(max(value, info.min), info.max))
        for value in widened(x).tolist()
    ]
    assert tf.cast(x, dtype).numpy().tolist() == expected


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bit_floats_convert_exactly_and_round_to_even(dtype):
    with np.errstate(all="ignore"):
        every = np.arange(2**16, dtype=np.uint16).view(dtype)
        wide = every.astype(np.float32)
        ties = wide[1:] / 2 + wide[:-1] / 2
        x = np.concatenate([wide, ties, np.nextafter(ties, 0), samples("float32", 2000)])
        expected = x.astype(dtype).astype(np.float32)

    np.testing.assert_array_equal(tf.cast(every, "float32").numpy(), wide)
    np.testing.assert_array_equal(tf.cast(tf.cast(x, dtype), "float32").numpy(), expected)


@pytest.mark.parametrize("a", [1e5, 1e7, 2.0**40])
@pytest.mark.parametrize("deviations", [-6, -1, 0, 0.5, 4])
def test_the_incomplete_gamma_function_of_a_large_shape(a, deviations):
    a, x = np.float64(a), a + np.round(deviations * np.sqrt(a))
    lower = [float(rawops.igamma(a + step, x)) for step in (-1, 0, 1)]

    # P(a, x) - P(a + 1, x) is a Poisson probability, here by Stirling's series.
    exponent = a * np.log1p((x - a) / a) - (x - a) - 1 / (12 * a)
    assert lower[1] - lower[2] == pytest.approx(np.exp(exponent) / np.sqrt(2 * np.pi * a), rel=1e-5)
    assert lower[1] + float(rawops.igammac(a, x)) == pytest.approx(1, abs=1e-15)
    assert float(rawops.igamma_grad_a(a, x)) == pytest.approx((lower[2] - lower[0]) / 2, rel=1e-4)


def test_erfc_keeps_its_precision_in_the_tail():
    x = samples("float32")
    exact = np.vectorize(math.erfc)(x.astype(np.float64))
    assert worst_ulps(rawops.erfc(x).numpy(), exact) <= 1
