"""Counting how often values occur."""

from __future__ import annotations

import rawops
from rawops import Tensor, as_dtype, errors
from rawops._runtime import DTypeLike, TensorLike, convert, operands

from ..dtypes import float32, int32, int64
from .reducing import reduce_max, reduce_mean


def bincount(
    arr: TensorLike,
    weights: TensorLike = None,
    minlength: TensorLike = None,
    maxlength: TensorLike = None,
    dtype: DTypeLike = int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """How often each integer from 0 up occurs, or the sum of its `weights`.

    With `axis=-1`, each row of a matrix is counted by itself. `binary_output` gives 1 for any
    integer that occurs. Those from `maxlength` up are left out.
    """
    if weights is not None and binary_output:
        raise ValueError("give either weights or binary_output, not both")
    if axis not in (None, 0, -1):
        raise ValueError(f"axis must be None, 0 or -1, but it is {axis!r}")
    if isinstance(minlength, int) and isinstance(maxlength, int) and maxlength < minlength:
        raise ValueError(f"maxlength must be at least minlength, but {maxlength} < {minlength}")

    values = convert(arr)
    if values.dtype not in (int32, int64):
        values = rawops.cast(values, DstT=int32)

    size = rawops.maximum(reduce_max(values), -1) + 1
    if minlength is not None:
        size = rawops.maximum(size, rawops.cast(minlength, DstT=size.dtype))
    if maxlength is not None:
        size = rawops.minimum(size, rawops.cast(maxlength, DstT=size.dtype))

    amounts = convert([], as_dtype(dtype)) if weights is None else convert(weights)
    if weights is not None and not amounts.shape.is_compatible_with(values.shape):
        raise errors.InvalidArgumentError(
            f"weights must have the shape of arr, {values.shape}, but it has {amounts.shape}"
        )
    if axis != -1:
        values, amounts = rawops.reshape(values, [-1]), rawops.reshape(amounts, [-1])
    return rawops.dense_bincount(values, size, amounts, binary_output=binary_output, name=name)


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DTypeLike = int32,
    name: str | None = None,
) -> Tensor:
    """Counts in `nbins` equal bins over `value_range`. The end bins take what is out of range."""
    values, value_range = operands(values, value_range)
    return rawops.histogram_fixed_width(values, value_range, nbins, dtype=dtype, name=name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    weights: TensorLike = None,
    dtype: DTypeLike = int32,
    name: str | None = None,
) -> Tensor:
    """Element (i, j) counts the examples of class i that were taken for j, or their weights."""
    sides = [rawops.reshape(rawops.cast(side, DstT=int64), [-1]) for side in (labels, predictions)]
    pairs = rawops.pack(sides, axis=1)
    size = rawops.maximum(reduce_max(pairs), -1) + 1 if num_classes is None else num_classes
    size = rawops.cast(size, DstT=int64)

    amounts = rawops.ones_like(sides[0]) if weights is None else rawops.reshape(weights, [-1])
    return rawops.scatter_nd(pairs, rawops.cast(amounts, DstT=dtype), [size, size], name=name)


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """The share of the elements that are zero, as float32. It is NaN if there are none."""
    x = convert(value)
    return reduce_mean(rawops.cast(rawops.equal(x, rawops.zeros_like(x)), DstT=float32), name=name)
