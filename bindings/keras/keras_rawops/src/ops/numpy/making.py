"""New tensors: constant ones, ranges and windows."""

from __future__ import annotations

import math
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import as_dtype, convert_to_tensor, shape
from ..arguments import as_length, as_shape, rank
from ..promotion import operand, promoted, widened
from .elementwise import i0
from .shapes import moveaxis


def array(x: Any, dtype: Any = None) -> Tensor:
    """x as a tensor."""
    return operand(x) if dtype is None else convert_to_tensor(x, dtype)


def copy(x: Any) -> Tensor:
    """Another tensor with the same value."""
    return hl.identity(operand(x))


def zeros(shape: Any, dtype: Any = None) -> Tensor:
    """A tensor of zeros."""
    return hl.zeros(as_shape(shape), as_dtype(dtype))


empty = zeros


def ones(shape: Any, dtype: Any = None) -> Tensor:
    """A tensor of ones."""
    return hl.ones(as_shape(shape), as_dtype(dtype))


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    """`fill_value`, broadcast to a shape."""
    return hl.broadcast_to(convert_to_tensor(fill_value, as_dtype(dtype)), as_shape(shape))


def zeros_like(x: Any, dtype: Any = None) -> Tensor:
    """Zeros in the shape of x."""
    return hl.zeros_like(operand(x), dtype and as_dtype(dtype))


def ones_like(x: Any, dtype: Any = None) -> Tensor:
    """Ones in the shape of x."""
    return hl.ones_like(operand(x), dtype and as_dtype(dtype))


def full_like(x: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    """`fill_value` in the shape of x."""
    x = operand(x)
    return full(shape(x), fill_value, dtype or x.dtype)


def arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Tensor:
    """The numbers from `start`, by `step`, that come before `stop`."""
    if stop is None:
        start, stop = 0, start

    bounds = (start, stop, 1 if step is None else step)
    natural = promoted(*bounds)[0].dtype
    wanted = natural if dtype is None else as_dtype(dtype)

    # As in NumPy, Python's floats count the steps in double precision.
    counting = hl.float64 if natural.is_floating else hl.int64
    if natural is wanted is hl.int32:
        counting = hl.int32
    elif natural.is_floating and any(hasattr(bound, "dtype") for bound in bounds):
        counting = natural

    first, limit, delta = (convert_to_tensor(bound, counting) for bound in bounds)
    return hl.cast(hl.range(first, limit, delta), wanted)


def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    """`num` evenly spaced values along a new axis, and with `retstep` their distance too."""
    num = as_length(num)
    if isinstance(num, int) and num < 0:
        raise ValueError(f"`num` must be a non-negative integer, but it is {num}")

    natural = promoted(start, stop, floating=True)[0].dtype
    wanted = natural if dtype is None else as_dtype(dtype)
    first, last = convert_to_tensor(start, hl.float64), convert_to_tensor(stop, hl.float64)

    gaps = hl.cast(num - 1 if endpoint else num, hl.float64)
    step = (last - first) / hl.maximum(gaps, 1)
    places = hl.reshape(hl.cast(hl.range(num), hl.float64), [-1] + [1] * rank(step))
    values = hl.where(hl.equal(places, hl.maximum(gaps, 1)), last, first + places * step)

    values = hl.cast(hl.floor(values) if wanted.is_integer else values, wanted)
    values = moveaxis(values, 0, axis) if axis else values
    if not retstep:
        return values
    return values, hl.cast(hl.where(gaps > 0, step, math.nan), natural)


def logspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    base: Any = 10,
    dtype: Any = None,
    axis: int = 0,
) -> Tensor:
    """`base` to the powers that `linspace` gives."""
    wanted = promoted(start, stop, floating=True)[0].dtype if dtype is None else as_dtype(dtype)
    exponents = linspace(start, stop, num, endpoint, dtype=hl.float64)
    values = hl.cast(convert_to_tensor(base, hl.float64) ** exponents, wanted)
    return moveaxis(values, 0, axis) if axis else values


def _window_places(count: Any) -> Tensor:
    """So many points from -1 to 1. A single one is the middle."""
    count = as_length(count)
    last = widened(convert_to_tensor(count - 1, as_dtype(None)))
    return (2 * hl.cast(hl.range(count), last.dtype) - last) / hl.maximum(last, 1)


def bartlett(x: Any) -> Tensor:
    """A triangular window of x points."""
    return hl.cast(1 - hl.abs(_window_places(x)), as_dtype(None))


def kaiser(x: Any, beta: Any) -> Tensor:
    """A Kaiser window of x points."""
    places = _window_places(x)
    beta = convert_to_tensor(beta, places.dtype)
    return hl.cast(i0(beta * hl.sqrt(1 - hl.square(places))) / i0(beta), as_dtype(None))


def meshgrid(*x: Any, indexing: str = "xy") -> list[Tensor]:
    """For each vector, its values at every point of the grid that they span."""
    return hl.meshgrid(*map(operand, x), indexing=indexing)
