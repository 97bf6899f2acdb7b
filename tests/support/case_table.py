"""The one table of cases that drives every op. Each file in cases/ adds a list named CASES.

A case is a function of `tf` and some inputs, so that it runs on rawops and on TensorFlow alike.
"""

import re
import runpy
import zlib
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes  # noqa: F401  It teaches NumPy the name "bfloat16".
import numpy as np

FLOATS = ("float32", "float64", "float16", "bfloat16")
SIGNED = ("int32", "int64", "int8", "int16")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
NUMBERS = FLOATS + INTEGERS
ALL = (*NUMBERS, "bool")
WORDS = (b"", b"a", b"tensor", b"a\0", b"\xff\0\xfe", "na\xefve".encode(), b"long " * 9)

# Just below, at and just above the vector widths, and long enough for an unrolled loop.
LENGTHS = (0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 33, 63, 65, 259)

TOLERANCE = {"float64": 1e-12, "float32": 2e-6, "float16": 2e-3, "bfloat16": 2e-2}

REFUSED = "InvalidArgumentError"

# A case that `differs` for this reason still runs there, as the GraphDef that we write for it.
OWN_OP = "TensorFlow has no such op"

# How much of each input's shape a graph is told.
KNOWLEDGE = {
    "shapes": lambda array: array.shape,
    "ranks": lambda array: [None] * array.ndim,
    "nothing": lambda array: None,
}

# What has to know more than that while it is built, and says so.
NEEDS_SHAPES = re.compile(r"-(unstack.*None|zeros$|sized-)")
NEEDS_RANKS = re.compile(r"image.resize|any_rank|mask|batch_scatter|tensordot|einsum.*\.\.\.")


@dataclass(frozen=True)
class Random:
    """Seeded values of a shape, in the case's dtype. Integers are whole, and never 0 if low > 0."""

    shape: tuple
    low: float = -4
    high: float = 4

    def make(self, rng, dtype):
        if dtype == "bool":
            return np.asarray(rng.random(self.shape) < 0.5)
        if dtype == "string":
            return np.array(WORDS, object)[rng.integers(len(WORDS), size=self.shape), ...]
        if dtype in FLOATS:
            return np.asarray(rng.uniform(self.low, self.high, self.shape)).astype(dtype)

        low = int(np.ceil(max(self.low, 0) if dtype in UNSIGNED else self.low))
        return np.asarray(rng.integers(low, max(int(self.high), low) + 1, self.shape, dtype))


@dataclass(frozen=True)
class Case:
    name: str
    run: object  # (tf, *tensors) gives a tensor, or a list or tuple of them.
    inputs: tuple = ()  # Each is a Random, a function of the dtype's name, or a fixed array.
    numpy: object = None  # (*arrays) gives the right values. It sees 16-bit floats as float32.
    dtypes: tuple = ("float32",)
    raises: str = None  # The exception's class name, if the case is a refusal.
    match: str = ""  # What our message must hold.
    slack: float = 1  # Multiplies the tolerance, for long sums.
    tf_dtypes: tuple = None  # Those that TensorFlow has kernels for, if it lacks some.
    differs: str = None  # Why TensorFlow is no oracle for this case.
    gradient_differs: str = None  # Why it is none for the derivatives alone.
    second_differs: str = None  # Why it is none for the second derivative alone.
    first_only: str = None  # Why TensorFlow cannot differentiate its gradient at all.
    no_gradient: str = None  # Why asking for a gradient is an error.
    no_differences: str = None  # Why finite differences are none.
    lacks_float64: bool = False  # Then the differences are those of `numpy`.

    def arrays(self, dtype):
        rng = np.random.default_rng(zlib.crc32(self.name.encode()))
        return [_make(spec, rng, dtype) for spec in self.inputs]

    def check(self, got, expected, exact_dtype=True):
        got, expected = as_arrays(got), as_arrays(expected)
        assert len(got) == len(expected)

        for have, want in zip(got, expected, strict=True):
            assert have.shape == want.shape
            assert have.dtype == want.dtype or not exact_dtype
            if have.dtype.name in FLOATS:
                tolerance = TOLERANCE[have.dtype.name] * self.slack
                want = want.astype(have.dtype).astype(np.float64)
                np.testing.assert_allclose(have.astype(np.float64), want, tolerance, tolerance)
            else:
                np.testing.assert_array_equal(have, want)


def refusal(name, run, *inputs, raises=REFUSED, **options):
    """A case that must fail."""
    return Case(f"refuses-{name}", run, inputs, raises=raises, **options)


def values(items):
    """An input of these values, in the case's dtype."""
    return lambda dtype: np.array(items).astype(dtype)


def _make(spec, rng, dtype):
    if isinstance(spec, Random):
        return spec.make(rng, dtype)
    return np.asarray(spec(dtype) if callable(spec) else spec)


def as_list(result):
    return list(result) if isinstance(result, list | tuple) else [result]


def as_arrays(result):
    values = [x.numpy() if hasattr(x, "numpy") else x for x in as_list(result)]
    return [np.asarray(x, object if isinstance(x, bytes) else None) for x in values]


def contents(value):
    """Something that is equal only for the very same elements."""
    array = np.asarray(value)
    return array.tolist() if array.dtype == object else array.tobytes()


def strings(items):
    """An array of these bytes, as a tensor of strings gives it."""
    return np.array(items, object)


def widened(array):
    return array.astype(np.float32) if array.dtype.name in ("float16", "bfloat16") else array


def needs_more_knowledge(name, known, error):
    """Whether a case was right to refuse a graph that knows only this much."""
    lacks_shapes = known != "shapes" and NEEDS_SHAPES.search(name)
    lacks_ranks = known == "nothing" and NEEDS_RANKS.search(name)
    return (lacks_shapes or lacks_ranks) and re.search("know|defined", str(error))


def all_cases():
    files = sorted((Path(__file__).parents[1] / "cases").glob("*.py"))
    return {
        f"{path.stem}-{case.name}": case
        for path in files
        for case in _distinct(runpy.run_path(str(path))["CASES"])
    }


def _distinct(cases):
    names = [case.name for case in cases]
    assert len(set(names)) == len(names), {name for name in names if names.count(name) > 1}
    return cases
