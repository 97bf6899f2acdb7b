"""Diagonals and triangles."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import as_dtype, shape
from ..arguments import as_length, length, rank
from ..promotion import floats, numbers, operand, widened
from .reducing import sum
from .shapes import moveaxis


def _diagonal_numbers(rows: Any, columns: Any) -> Tensor:
    """For each element of a matrix, how far above the main diagonal it is."""
    columns = rows if columns is None else columns
    for count in (rows, columns):
        if isinstance(count, float) or (
            hasattr(count, "dtype") and operand(count).dtype.is_floating
        ):
            raise TypeError(f"the sides of a matrix must be integers, but one is {count}")
    return hl.range(as_length(columns)) - hl.range(as_length(rows))[:, None]


def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:
    """A matrix with ones on diagonal k."""
    return hl.cast(hl.equal(_diagonal_numbers(N, M), as_length(k)), as_dtype(dtype))


def identity(n: Any, dtype: Any = None) -> Tensor:
    """The identity matrix."""
    return eye(n, dtype=dtype)


def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:
    """A matrix with ones on diagonal k and below."""
    return hl.cast(_diagonal_numbers(N, M) <= as_length(k), as_dtype(dtype))


def _triangle(x: Tensor, k: Any, keeps: Any) -> Tensor:
    kept = keeps(_diagonal_numbers(length(x, max(-2, -rank(x))), length(x, -1)), as_length(k))
    return hl.where(kept, x, hl.zeros([], x.dtype))


def tril(x: Any, k: Any = 0) -> Tensor:
    """x with zeros above diagonal k."""
    return _triangle(operand(x), k, hl.less_equal)


def triu(x: Any, k: Any = 0) -> Tensor:
    """x with zeros below diagonal k."""
    return _triangle(operand(x), k, hl.greater_equal)


def diagonal(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """A diagonal of the matrices in two axes, as the last axis."""
    matrices, offset = moveaxis(x, [axis1, axis2], [-2, -1]), as_length(offset)
    *batch, rows, columns = shape(matrices)
    side = columns if offset > 0 else rows
    if isinstance(side, int) and abs(offset) >= side:
        return hl.zeros([*batch, 0], matrices.dtype)
    return hl.linalg.diag_part(matrices, k=offset)


def diag(x: Any, k: int = 0) -> Tensor:
    """The matrix with a vector on diagonal k, or that diagonal of a matrix."""
    x = operand(x)
    if rank(x) not in (1, 2):
        raise ValueError(f"`x` must be 1d or 2d, but its shape is {x.shape}")
    return hl.linalg.diag(x, k=as_length(k)) if rank(x) == 1 else diagonal(x, k)


def trace(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The sum of `diagonal`."""
    return sum(diagonal(x, offset, axis1, axis2), -1)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Tensor:
    """The first N powers of a vector's elements, as columns."""
    x = numbers(operand(x))
    factors = hl.tile(x[:, None], [1, length(x, 0) if N is None else N])
    return hl.math.cumprod(factors, 1, exclusive=True, reverse=not increasing)


def slogdet(x: Any) -> tuple[Tensor, ...]:
    """The determinant's sign, and the logarithm of its magnitude."""
    x = floats(x)
    return tuple(hl.cast(part, x.dtype) for part in hl.linalg.slogdet(widened(x)))
