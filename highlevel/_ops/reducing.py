"""Reductions along axes, running totals and norms."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert, mode
from rawops._runtime.graphs import certain_rank

from ..dtypes import int32, int64

__all__ = [
    "argmax",
    "argmin",
    "cumsum",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]


@functools.cache
def _first_axes(count: int) -> Tensor:
    return convert(range(count), int32)


def reduce_with(
    op: Callable[..., Tensor],
    value: TensorLike,
    axis: TensorLike,
    keepdims: bool | None,
    name: str | None = None,
) -> Tensor:
    """Apply a reducing op along some axes, or for None along all."""
    tensor = convert(value)
    if axis is None:
        rank = certain_rank(tensor)
        axis = rawops.range(0, rawops.rank(tensor), 1) if rank is None else _first_axes(rank)
    return op(tensor, axis, keep_dims=bool(keepdims), name=name)


def reduce_sum(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The sum along one axis, several, or by default all. `keepdims` leaves each with length 1."""
    return reduce_with(rawops.sum, input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean along axes, as in `reduce_sum`. A mean of integers is truncated."""
    return reduce_with(rawops.mean, input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product along axes, as in `reduce_sum`."""
    return reduce_with(rawops.prod, input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The greatest element along axes, as in `reduce_sum`. A NaN wins."""
    return reduce_with(rawops.max, input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The least element along axes, as in `reduce_sum`. A NaN wins."""
    return reduce_with(rawops.min, input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether every element is true along axes, as in `reduce_sum`."""
    return reduce_with(rawops.all, input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether some element is true along axes, as in `reduce_sum`."""
    return reduce_with(rawops.any, input_tensor, axis, keepdims, name)


def reduce_variance(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean squared distance from the mean along axes, as in `reduce_sum`."""
    x = convert(input_tensor)
    if not x.dtype.is_floating:
        raise TypeError(f"input_tensor must hold floats, but it is {x.dtype.name}: use `cast`")

    squares = rawops.squared_difference(x, reduce_mean(x, axis, keepdims=True))
    return reduce_mean(squares, axis, keepdims, name)


def reduce_std(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of `reduce_variance`."""
    return rawops.sqrt(reduce_variance(input_tensor, axis, keepdims), name=name)


def reduce_logsumexp(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """`log(reduce_sum(exp(x)))`, without overflow or underflow."""
    x = convert(input_tensor)
    peak = reduce_max(x, axis, keepdims=True)

    # The result does not depend on the shift, so no gradient need flow through it.
    shift = rawops.stop_gradient(rawops.select_v2(rawops.is_finite(peak), peak, 0))
    logs = rawops.log(reduce_sum(rawops.exp(x - shift), axis, keepdims))
    if not keepdims:
        shift = reduce_sum(shift, axis)  # Drops the axes of length 1, whatever the rank.
    return rawops.add_v2(logs, shift, name=name)


def reduce_euclidean_norm(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of the sum of the squares along axes, as in `reduce_sum`."""
    return reduce_with(rawops.euclidean_norm, input_tensor, axis, keepdims, name)


def count_nonzero(
    input: TensorLike,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """How many elements are not zero along axes, as in `reduce_sum`."""
    x = convert(input)
    flags = x if x.dtype.is_bool else rawops.not_equal(x, 0)
    counts = reduce_with(rawops.sum, rawops.cast(flags, DstT=int64), axis, keepdims)
    return rawops.cast(counts, DstT=dtype, name=name)


def argmax(
    input: TensorLike,
    axis: TensorLike = None,
    output_type: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """The index of the first greatest element along an axis, by default 0. NaNs are skipped."""
    return rawops.arg_max(input, 0 if axis is None else axis, output_type=output_type, name=name)


def argmin(
    input: TensorLike,
    axis: TensorLike = None,
    output_type: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """The index of the first least element along an axis, by default 0. NaNs are skipped."""
    return rawops.arg_min(input, 0 if axis is None else axis, output_type=output_type, name=name)


def cumsum(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The running sums along an axis. With `exclusive`, each leaves out its own element."""
    return rawops.cumsum(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The running products along an axis. With `exclusive`, each leaves out its own element."""
    return rawops.cumprod(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumulative_logsumexp(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """`log(cumsum(exp(x)))`, without overflow."""
    return rawops.cumulative_logsumexp(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def norm(
    tensor: TensorLike,
    ord: str | float = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """The norm of all the elements, of the vectors along an axis, or of the matrices along two.

    For vectors, `ord` is "euclidean" or a positive number up to infinity. For matrices it is
    "euclidean", "fro", 1, 2 or infinity.
    """
    x = convert(tensor)
    if isinstance(axis, list | tuple):
        return _matrix_norm(x, ord, axis, keepdims, name)

    if ord in ("euclidean", 2):
        return _length(x, axis, keepdims, name)
    if isinstance(ord, str) or not ord > 0:
        raise ValueError(f"for vectors, ord must be 'euclidean' or positive, but it is {ord!r}")
    if ord in (1, math.inf):
        return reduce_with(rawops.sum if ord == 1 else rawops.max, abs(x), axis, keepdims, name)
    return rawops.pow(reduce_with(rawops.sum, abs(x) ** ord, axis, keepdims), 1 / ord, name=name)


def _length(x: Tensor, axes: Any, keepdims: bool | None, name: str | None) -> Tensor:
    """The Euclidean norm. The root never sees a zero, so the gradients there are 0."""
    squares = reduce_with(rawops.sum, x * x, axes, keepdims)
    if squares._eager is not None and not mode.interceptors:  # Nothing can ask for a gradient.
        return rawops.sqrt(squares, name=name)

    is_zero = rawops.equal(squares, 0)
    root = rawops.sqrt(rawops.select_v2(is_zero, 1, squares))
    return rawops.select_v2(is_zero, 0, root, name=name)


def _matrix_norm(
    x: Tensor, ord: str | float, axes: Any, keepdims: bool | None, name: str | None
) -> Tensor:
    if len(axes) != 2 or axes[0] == axes[1]:
        raise ValueError(f"axis must be None, an integer or two different ones, but it is {axes}")

    if ord in ("euclidean", "fro"):
        return _length(x, axes, keepdims, name)
    if ord == 2:
        return _largest_singular_value(x, axes, keepdims, name)
    if ord not in (1, math.inf):
        raise ValueError(f"for matrices, ord must be 'euclidean', 'fro', 1, 2 or inf, not {ord!r}")

    sums = reduce_sum(abs(x), axes[0 if ord == 1 else 1], keepdims=True)
    return reduce_with(rawops.max, sums, axes, keepdims, name)


def _largest_singular_value(
    x: Tensor, axes: Any, keepdims: bool | None, name: str | None
) -> Tensor:
    rank = x.shape.rank
    if rank is None:
        raise ValueError("a matrix's 2-norm needs a tensor whose rank is known")

    last = sorted(range(rank)[axis] for axis in axes)
    matrices = rawops.transpose(x, [*(i for i in range(rank) if i not in last), *last])
    largest = rawops.max(rawops.svd(matrices, compute_uv=False).s, -1)
    for axis in last if keepdims else ():
        largest = rawops.expand_dims(largest, axis)
    return rawops.identity(largest, name=name)
