"""Making tensors from a shape and a few numbers."""

from __future__ import annotations

import operator

import rawops
from rawops import DType, Tensor, as_dtype
from rawops._runtime import DTypeLike, Operand, TensorLike, convert, dtypes, operands

from .._unsupported import refuse
from . import shapes

__all__ = ["zeros", "ones", "zeros_like", "ones_like", "fill", "range", "linspace", "eye"]
__all__ += ["one_hot", "sequence_mask"]

# Where the arguments of `range` differ, the one furthest along decides.
_RANGE_DTYPES = ("int32", "int64", "float16", "bfloat16", "float32", "float64")


def _as(tensor: Tensor, dtype: DType) -> Tensor:
    return tensor if tensor.dtype is dtype else rawops.cast(tensor, DstT=dtype)


def fill(
    dims: TensorLike, value: TensorLike, name: str | None = None, layout: None = None
) -> Tensor:
    """A tensor of the shape `dims`, with the scalar `value` everywhere."""
    refuse(layout=layout)
    return rawops.fill(dims, value, name=name)


def _filled(shape: TensorLike, value: int, dtype: DTypeLike, name: str) -> Tensor:
    shape = [shape] if isinstance(shape, int) else shape  # TensorFlow's graphs need a vector.
    dtype = as_dtype(dtype)
    is_empty_text = dtype is dtypes.string and value == 0
    return rawops.fill(shape, convert("" if is_empty_text else value, dtype), name=name)


def zeros(
    shape: TensorLike,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    layout: None = None,
) -> Tensor:
    """A tensor of zeros."""
    refuse(layout=layout)
    return _filled(shape, 0, dtype, name or "zeros")


def ones(
    shape: TensorLike,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    layout: None = None,
) -> Tensor:
    """A tensor of ones."""
    refuse(layout=layout)
    return _filled(shape, 1, dtype, name or "ones")


def zeros_like(
    input: TensorLike, dtype: DTypeLike = None, name: str | None = None, layout: None = None
) -> Tensor:
    """Zeros with the shape of `input`, and by default its dtype."""
    refuse(layout=layout)
    if dtype is None:
        return rawops.zeros_like(input, name=name or "zeros_like")
    return _filled(shapes.shape(input, dtypes.int64), 0, dtype, name or "zeros_like")


def ones_like(
    input: TensorLike, dtype: DTypeLike = None, name: str | None = None, layout: None = None
) -> Tensor:
    """Ones with the shape of `input`, and by default its dtype."""
    refuse(layout=layout)
    if dtype is None:
        return rawops.ones_like(input, name=name or "ones_like")
    return _filled(shapes.shape(input, dtypes.int64), 1, dtype, name or "ones_like")


def _range_order(dtype: DType) -> int:
    return _RANGE_DTYPES.index(dtype.name) if dtype.name in _RANGE_DTYPES else -1


def range(
    start: TensorLike,
    limit: TensorLike = None,
    delta: TensorLike = 1,
    dtype: DTypeLike = None,
    name: str | None = "range",
) -> Tensor:
    """The numbers from `start`, by `delta`, that come before `limit`. `range(n)` starts at 0."""
    if limit is None:
        start, limit = 0, start

    dtype = None if dtype is None else as_dtype(dtype)
    bounds = [convert(value, dtype) for value in (start, limit, delta)]
    dtype = dtype or max((bound.dtype for bound in bounds), key=_range_order)
    return rawops.range(*[_as(bound, dtype) for bound in bounds], name=name)


def linspace(
    start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None, axis: int = 0
) -> Tensor:
    """`num` evenly spaced values from `start` to `stop`, along a new axis. Integers give floats."""
    start, stop = operands(start, stop)
    if start.dtype.is_integer:
        dtype = dtypes.float64 if start.dtype.size > 2 else dtypes.float32
        start, stop = _as(start, dtype), _as(stop, dtype)

    scalars = start.shape.rank == stop.shape.rank == 0
    if scalars and axis in (0, -1) and type(num) is int and num > 0:
        return rawops.lin_space(start, stop, num, name=name or "linspace")

    both = rawops.broadcast_args(shapes.shape(start), shapes.shape(stop))
    start, stop = (shapes.expand_dims(shapes.broadcast_to(x, both), axis) for x in (start, stop))
    num = _as(convert(num), dtypes.int32)
    last = rawops.maximum(num - 1, 1)

    # The step numbers lie along the new axis, with a length of 1 on all the others.
    axes = shapes.rank(start)
    places = shapes.reshape(range(num), one_hot(axis % axes, axes, -1, 1))
    values = start + (stop - start) / _as(last, start.dtype) * _as(places, start.dtype)
    return rawops.select_v2(rawops.equal(places, last), stop, values, name=name or "linspace")


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike = None,
    batch_shape: TensorLike = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or with `batch_shape` many of them."""
    rows = _length(num_rows)
    columns = rows if num_columns is None else _length(num_columns)
    dims = shapes.stack([rawops.minimum(rows, columns)])
    if batch_shape is not None:
        dims = shapes.concat([_as(convert(batch_shape, dtypes.int32), dtypes.int32), dims], 0)

    diagonal, zero = ones(dims, dtype), convert(0, as_dtype(dtype))
    return rawops.matrix_diag_v3(diagonal, 0, rows, columns, zero, name=name or "eye")


def _length(value: TensorLike) -> Tensor:
    value = value if isinstance(value, Operand) else operator.index(value)
    return _as(convert(value, dtypes.int32), dtypes.int32)


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike = None,
    off_value: TensorLike = None,
    axis: int | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`on_value` (1) at each index along a new axis of length `depth`, `off_value` (0) elsewhere.

    The new axis is the last by default. An index out of range gives `off_value` throughout.
    """
    dtype = None if dtype is None else as_dtype(dtype)
    on, off = (None if x is None else convert(x, dtype) for x in (on_value, off_value))
    given = [value.dtype for value in (on, off) if value is not None]

    dtype = dtype or (given[0] if given else dtypes.float32)
    if any(other is not dtype for other in given):
        raise TypeError(f"on_value and off_value must be {dtype.name}, but got {given}")

    on = convert(1, dtype) if on is None else on
    off = convert(0, dtype) if off is None else off
    axis = -1 if axis is None else axis
    return rawops.one_hot(indices, _length(depth), on, off, axis=axis, name=name or "one_hot")


def sequence_mask(
    lengths: TensorLike,
    maxlen: TensorLike = None,
    dtype: DTypeLike = dtypes.bool,
    name: str | None = None,
) -> Tensor:
    """For each length, a row of `maxlen` that is true for so many places. By default, the most."""
    lengths = convert(lengths)
    if maxlen is None:
        maxlen = rawops.maximum(rawops.max(shapes.reshape(lengths, [-1]), 0), 0)

    maxlen = convert(maxlen)
    if maxlen.shape.rank:
        raise ValueError(f"maxlen must be a scalar, but its shape is {maxlen.shape}")

    places = range(maxlen)
    limits = _as(shapes.expand_dims(lengths, -1), places.dtype)
    return _as(rawops.less(places, limits, name=name), as_dtype(dtype))
