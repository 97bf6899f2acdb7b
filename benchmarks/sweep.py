"""Common ops over many sizes, shapes and dtypes, to find cliffs beside the headline rows.

No case should be slower than TensorFlow. From 10,000 elements up, none should take over 1.5 times
as long as the better of NumPy and PyTorch. Their views are copied, as a tensor is never a view.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .row import MakeArray, Row, indices

LIBRARIES = ["rawops", "tensorflow", "numpy", "torch"]

LEAST_SIZE = 10_000
MATMUL_GOALS = (0.85, 0.85)
TOLERANCE = 1e-3  # Some peers sum a million floats one by one.

DTYPES = ("float32", "float64", "int32")
SIZES = (1, 100, 10_000, 250_000, 1_000_000, 16_000_000)
SQUARE, NARROW = (1000, 1000), (100_000, 3)
MATRICES = ((1, 1), (10, 10), (100, 100), SQUARE, NARROW, (3, 100_000), (10_000, 32), (4000, 4000))

Shape = tuple[int, ...]


def numbers(shape: Shape, dtype: str) -> MakeArray:
    """Random floats from 0 to 1, or integers below 100."""
    if dtype == "int32":
        return lambda random: random.integers(100, size=shape, dtype=np.int32)
    return lambda random: random.random(shape, np.dtype(dtype))


def goals_for(size: int) -> tuple[float, float | None]:
    """The ratios to reach in a case with this many elements."""
    return 1, 1 / 1.5 if size >= LEAST_SIZE else None


def case(name: str, code: tuple[str, ...], dtype: str = "float32", **shapes: Shape) -> Row:
    """One case. `code` is an expression each for TensorFlow, NumPy and PyTorch, or one for all."""
    tf, numpy, torch = (f"out = {each}" for each in (code * 3 if len(code) == 1 else code))
    sizes = ", ".join("x".join(map(str, shape)) for shape in shapes.values())

    return Row(
        f"{name}, {sizes}, {dtype}",
        goals_for(max(map(math.prod, shapes.values()))),
        code={"tf": tf, "numpy": numpy, "torch": torch},
        inputs={key: numbers(shape, dtype) for key, shape in shapes.items()},
        expected=numpy,
        tolerance=TOLERANCE,
    )


def matrices() -> Iterator[tuple[Shape, str]]:
    """Every shape in float32, and a square and a narrow one in the other dtypes."""
    yield from ((shape, "float32") for shape in MATRICES)
    yield from ((shape, dtype) for shape in (SQUARE, NARROW) for dtype in DTYPES[1:])


def elementwise() -> Iterator[Row]:
    """Whole arrays, and the two kinds of broadcast."""
    for size in SIZES:
        for dtype in DTYPES:
            yield case("multiply", ("a * b",), dtype, a=(size,), b=(size,))

    for size in SIZES:
        yield case("add a number", ("a + 2",), a=(size,))
        yield case("less", ("a < b",), a=(size,), b=(size,))
        for name in ("exp", "tanh", "sqrt"):
            yield case(name, (f"tf.{name}(a)", f"np.{name}(a)", f"a.{name}()"), a=(size,))

    for (rows, columns), dtype in matrices():
        yield case("broadcast", ("a + b",), dtype, a=(rows, columns), b=(columns,))
        yield case("broadcast", ("a + b",), dtype, a=(rows, columns), b=(rows, 1))
    yield case("broadcast", ("a + b",), a=(1000, 1), b=(1000,))


def reduction(name: str, axis: int | None, shape: Shape, dtype: str) -> Row:
    """A sum, mean, max, argmax or cumsum. Integers keep their width, as they do in TensorFlow."""
    width = ", dtype=a.dtype" if name.endswith("sum") else ""
    code = (
        f"tf.{'reduce_' if name in ('sum', 'mean', 'max') else ''}{name}(a, {axis})",
        f"a.{name}({axis}{width})",
        f"a.{'amax' if name == 'max' else name}({axis}{width})",
    )
    return case(name if axis is None else f"{name} over axis {axis}", code, dtype, a=shape)


def reductions() -> Iterator[Row]:
    """Folds, searches and scans, over everything and along each axis."""
    for name in ("sum", "max"):
        yield from (reduction(name, None, (size,), "float32") for size in SIZES)
        yield from (reduction(name, None, (1_000_000,), dtype) for dtype in DTYPES[1:])
        for dtype in DTYPES:
            yield from (reduction(name, axis, (64, 128, 64), dtype) for axis in range(3))

    for name in ("sum", "max", "argmax", "cumsum"):
        for shape, dtype in matrices():
            yield from (reduction(name, axis, shape, dtype) for axis in range(2))
    for shape in (SQUARE, NARROW):
        yield from (reduction("mean", axis, shape, "float32") for axis in range(2))


def softmaxes() -> Iterator[Row]:
    """Over long and short rows, and over columns."""

    def softmax(axis: int, shape: Shape, dtype: str = "float32") -> Row:
        numpy = f"(e := np.exp(a - a.max({axis}, keepdims=True))) / e.sum({axis}, keepdims=True)"
        code = (f"tf.nn.softmax(a, {axis})", numpy, f"a.softmax({axis})")
        return case(f"softmax over axis {axis}", code, dtype, a=shape)

    yield from (softmax(1, shape, dtype) for shape, dtype in matrices() if dtype != "int32")
    yield from (softmax(0, shape) for shape in (SQUARE, NARROW))


def sorts() -> Iterator[Row]:
    """Whole vectors."""
    code = ("tf.sort(a)", "np.sort(a)", "a.sort().values")
    for size in (100, 10_000, 1_000_000):
        yield from (case("sort", code, dtype, a=(size,)) for dtype in DTYPES)


def transpose(axes: Shape, shape: Shape, dtype: str = "float32") -> Row:
    """A permutation of the axes."""
    code = (
        f"tf.transpose(a, {axes})",
        f"a.transpose({axes}).copy()",
        f"a.permute({axes}).contiguous()",
    )
    return case(f"transpose {axes}", code, dtype, a=shape)


def movements() -> Iterator[Row]:
    """Ops that only copy."""
    yield from (transpose((1, 0), shape, dtype) for shape, dtype in matrices())
    yield transpose((1, 0), (1024, 1024))
    yield from (transpose((0, 2, 1, 3), shape) for shape in ((8, 128, 8, 64), (32, 64, 16, 8)))
    yield from (transpose(axes, (8, 64, 64, 16)) for axes in ((0, 3, 1, 2), (3, 2, 1, 0)))

    pad = (
        "tf.pad(a, [[1, 1], [2, 2]])",
        "np.pad(a, [[1], [2]])",
        "torch.constant_pad_nd(a, (2, 2, 1, 1))",
    )
    concat = ("tf.concat([a, a], 1)", "np.concatenate([a, a], 1)", "torch.cat([a, a], 1)")
    stepped = ("a[::-1, ::2]", "a[::-1, ::2].copy()", "a[:, ::2].flip(0)")
    cropped = ("a[1:, 1:]", "a[1:, 1:].copy()", "a[1:, 1:].contiguous()")
    for shape in MATRICES[1:]:
        yield case("pad", pad, a=shape)
        yield case("concat", concat, a=shape)
        yield case("slice [::-1, ::2]", stepped, a=shape)
        yield case("slice [1:, 1:]", cropped, a=shape)


def gathers() -> Iterator[Row]:
    """Single elements, and short and long rows."""
    code = ("tf.gather(a, i)", "a.take(i, 0)", "a.index_select(0, i)")
    for shape in ((1000,), (1_000_000,), (10_000, 3), (10_000, 64)):
        for count in (10_000, 250_000):
            row = case(f"gather {count}", code, a=shape)
            inputs = {**row.inputs, "i": indices(count, shape[0])}
            yield replace(row, inputs=inputs, goals=goals_for(count))


def scatters() -> Iterator[Row]:
    """Most indices repeat, since they fall on a few rows."""
    code = {
        "rawops": "v.scatter_add(i, t)",
        "tensorflow": "v.scatter_add(tf.IndexedSlices(t, i))",
        "numpy": "np.add.at(v, i, t)",
        "torch": "v.index_add_(0, i, t)",
    }
    short = ((1,), (100,), (100_000,), (100_000, 4))
    for count, *width in (*short, (10_000, 64), (500, 1024), (250_000, 64)):
        for dtype in DTYPES:
            row = case("scatter_add on 16 rows", ("",), dtype, v=(1000, *width), t=(count, *width))
            inputs = {**row.inputs, "i": indices(count, 16)}
            yield replace(row, code=code, inputs=inputs, expected=code["numpy"])


def matmul(rows: int, depth: int, columns: int, flips: str = "", dtype: str = "float32") -> Row:
    """A product, in which the operands that `flips` names are transposed."""
    options = "".join(f", transpose_{name}=True" for name in flips)
    product = " @ ".join(f"{name}.T" if name in flips else name for name in "ab")
    a = (depth, rows) if "a" in flips else (rows, depth)
    b = (columns, depth) if "b" in flips else (depth, columns)

    row = case(
        f"matmul {product}", (f"tf.matmul(a, b{options})", product, product), dtype, a=a, b=b
    )
    return replace(row, goals=MATMUL_GOALS) if row.goals[1] else row


def matmuls() -> Iterator[Row]:
    """Square, skinny, transposed and batched."""
    for flips in ("", "a", "b", "ab"):
        yield from (matmul(side, side, side, flips) for side in (128, 512))
    for flips in ("", "a", "b"):
        yield matmul(1000, 1000, 1, flips)
        yield matmul(1, 1000, 1000, flips)
        yield matmul(8, 1000, 1000, flips)
        yield matmul(1000, 1000, 8, flips)
        yield matmul(64, 784, 128, flips)
        yield matmul(10_000, 16, 16, flips)
        yield matmul(16, 10_000, 16, flips)
        yield matmul(1000, 8, 1000, flips)
        yield matmul(512, 512, 512, flips, "float64")

    yield from (matmul(side, side, side) for side in (1, 10, 1024))
    yield matmul(1000, 1000, 1, dtype="float64")
    yield matmul(128, 128, 128, dtype="int32")
    for shape in ((64, 64, 64), (2000, 8, 8)):
        yield replace(case("matmul a @ b", ("a @ b",), a=shape, b=shape), goals=MATMUL_GOALS)


GROUPS = (elementwise, reductions, softmaxes, sorts, movements, gathers, scatters, matmuls)
ROWS = [row for group in GROUPS for row in group()]
