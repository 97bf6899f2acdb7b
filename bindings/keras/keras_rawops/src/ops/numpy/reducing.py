"""Sums, extremes, statistics and counts, along axes."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import as_dtype, convert_to_tensor, shape
from ..arguments import along, as_length, axes_of, flat_unless, rank, sliced
from ..promotion import as_indices, as_mask, floats, numbers, operand, promoted, widened
from .elementwise import maximum, minimum, subtract

_Op = Callable[..., Tensor]


def reduced(op: _Op, x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    """A reduction, but no op at all where there is no axis to reduce."""
    if x.shape.rank is None:
        return op(x, axis, keepdims)

    axes = axes_of(x, axis)
    return op(x, axes, keepdims) if axes else x


def _summable(x: Any) -> Tensor:
    tensor = operand(x)
    return tensor if tensor.dtype.is_floating else widened(tensor)


def sum(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The sum along axes, by default all."""
    return reduced(hl.reduce_sum, _summable(x), axis, keepdims)


def prod(x: Any, axis: Any = None, keepdims: bool = False, dtype: Any = None) -> Tensor:
    """The product along axes, by default all."""
    x = _summable(x) if dtype is None else convert_to_tensor(x, dtype)
    return hl.cast(reduced(hl.reduce_prod, numbers(x), axis, keepdims), x.dtype)


def all(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """Whether no element along axes is zero."""
    return reduced(hl.reduce_all, as_mask(x), axis, keepdims)


def any(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """Whether some element along axes is not zero."""
    return reduced(hl.reduce_any, as_mask(x), axis, keepdims)


def count_nonzero(x: Any, axis: Any = None) -> Tensor:
    """How many elements along axes are not zero."""
    return sum(as_mask(x), axis)


def _extreme(op: _Op, pick: _Op, x: Tensor, axis: Any, keepdims: bool, initial: Any) -> Tensor:
    is_empty = x.shape.rank and builtins.any(x.shape[each] == 0 for each in axes_of(x, axis))
    if is_empty and initial is None:
        raise ValueError(f"an empty tensor, of shape {x.shape}, has no extreme: give `initial`")

    found = reduced(op, x, axis, keepdims)
    return found if initial is None else pick(found, convert_to_tensor(initial, x.dtype))


def max(x: Any, axis: Any = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    """The greatest element along axes, and at least `initial`."""
    x = operand(x)
    op = hl.reduce_any if x.dtype.is_bool else hl.reduce_max
    return _extreme(op, maximum, x, axis, keepdims, initial)


def min(x: Any, axis: Any = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    """The least element along axes, and at most `initial`."""
    x = operand(x)
    op = hl.reduce_all if x.dtype.is_bool else hl.reduce_min
    return _extreme(op, minimum, x, axis, keepdims, initial)


def ptp(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The greatest element less the least."""
    return subtract(max(x, axis, keepdims), min(x, axis, keepdims))


def _place_of(op: _Op, x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    places = op(*flat_unless(x, axis), output_type=hl.int32)
    if not keepdims:
        return places
    return hl.reshape(places, [1] * rank(x)) if axis is None else hl.expand_dims(places, axis)


def argmax(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The index of the first greatest element."""
    return _place_of(hl.argmax, convert_to_tensor(x), axis, keepdims)


def argmin(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The index of the first least element."""
    return _place_of(hl.argmin, convert_to_tensor(x), axis, keepdims)


def mean(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The mean along axes, by default all."""
    return reduced(hl.reduce_mean, floats(x), axis, keepdims)


def _wide_variance(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    axes = axis if x.shape.rank is None else axes_of(x, axis)
    return hl.math.reduce_variance(widened(x), axes, keepdims)


def var(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The variance along axes, by default all."""
    x = floats(x)
    return hl.cast(_wide_variance(x, axis, keepdims), x.dtype)


def std(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The standard deviation along axes, by default all."""
    x = floats(x)
    return hl.cast(hl.sqrt(_wide_variance(x, axis, keepdims)), x.dtype)


def average(x: Any, axis: Any = None, weights: Any = None) -> Tensor:
    """The weighted mean. `weights` has the shape of x, or is a vector along the axis."""
    if weights is None:
        return mean(x, axis)

    x, weights = promoted(x, weights, floating=True)
    if rank(weights) != rank(x):
        axes = axes_of(x, axis)
        if len(axes) != 1 or not weights.shape.is_compatible_with([x.shape[axes[0]]]):
            raise ValueError(f"weights of shape {weights.shape} fit no axis {axis} of {x.shape}")
        weights = hl.broadcast_to(along(weights, x, axes[0]), shape(x))
    return sum(x * weights, axis) / sum(weights, axis)


def _running(op: _Op, x: Any, axis: int | None, dtype: Any) -> Tensor:
    x = operand(x) if dtype is None else convert_to_tensor(x, dtype)
    return op(*flat_unless(numbers(x), axis))


def cumsum(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    """The running sums along an axis."""
    return _running(hl.cumsum, x, axis, dtype)


def cumprod(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    """The running products along an axis."""
    return _running(hl.math.cumprod, x, axis, dtype)


def diff(a: Any, n: int = 1, axis: int = -1) -> Tensor:
    """The differences of neighbours, taken n times over."""
    if n < 0:
        raise ValueError(f"the order `n` must be non-negative, but it is {n}")

    x = operand(a)
    difference = hl.not_equal if x.dtype.is_bool else hl.subtract
    for _ in range(n):
        x = difference(sliced(x, axis, 1), sliced(x, axis, None, -1))
    return x


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Tensor:
    """The area under the lines that join the values y, which lie at x or `dx` apart."""
    y = floats(y)
    if x is None:
        widths = convert_to_tensor(dx, y.dtype)
    else:
        y, x = promoted(y, x)
        widths = along(diff(x), y, axis) if rank(x) == 1 else diff(x, axis=axis)
    return hl.reduce_sum(widths * (sliced(y, axis, 1) + sliced(y, axis, None, -1)), axis) / 2


def bincount(x: Any, weights: Any = None, minlength: Any = 0, sparse: bool = False) -> Tensor:
    """How often each integer occurs in a vector, or in each row of a matrix."""
    x = convert_to_tensor(x, sparse=sparse)
    dtype = hl.int32 if weights is None else promoted(x, weights)[0].dtype
    if weights is not None:
        weights = convert_to_tensor(weights, hl.float64 if dtype.is_floating else hl.int64)

    values = hl.cast(as_indices(x), hl.int32)
    counts = hl.math.bincount(values, weights, as_length(minlength or 0), axis=-1)
    return hl.cast(counts, as_dtype(dtype))
