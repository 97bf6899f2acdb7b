"""Decompositions of the matrices in the last two dimensions. NumPy's LAPACK computes them."""

from __future__ import annotations

from typing import Any

import numpy as np

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, operands

from .._graphs.control_flow import cond
from ..dtypes import float64, int32
from .matrices import cholesky, cholesky_solve, diag_part, set_diag
from .products import matmul


def qr(input: TensorLike, full_matrices: bool = False, name: str | None = None) -> Any:
    """An orthonormal `q` and an upper triangular `r` whose product is the input."""
    return rawops.qr(input, full_matrices=full_matrices, name=name)


def svd(
    tensor: TensorLike,
    full_matrices: bool = False,
    compute_uv: bool = True,
    name: str | None = None,
) -> Any:
    """s, u and v with `u @ diag(s) @ adjoint(v) == tensor`, or s alone. The largest comes first."""
    s, u, v = rawops.svd(tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name)
    return (s, u, v) if compute_uv else s


def eigh(tensor: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a symmetric matrix, least first, and its eigenvectors as columns.

    Only the lower triangle is read.
    """
    values, vectors = rawops.self_adjoint_eig_v2(tensor, name=name)
    return values, vectors


def eigvalsh(tensor: TensorLike, name: str | None = None) -> Tensor:
    """The eigenvalues that `eigh` gives."""
    values: Tensor = rawops.self_adjoint_eig_v2(tensor, compute_v=False, name=name).e
    return values


def _solve_gram(a: Tensor, of_columns: bool, rhs: Tensor, ridge: Tensor) -> Tensor:
    gram = matmul(a, a, transpose_a=of_columns, transpose_b=not of_columns)
    return cholesky_solve(cholesky(set_diag(gram, diag_part(gram) + ridge)), rhs)


def lstsq(
    matrix: TensorLike,
    rhs: TensorLike,
    l2_regularizer: TensorLike = 0.0,
    fast: bool = True,
    name: str | None = None,
) -> Tensor:
    """The shortest x that makes `|matrix @ x - rhs|² + l2_regularizer * |x|²` least.

    The fast way solves the normal equations, and needs full rank or a regularizer. The other takes
    any rank, but has no gradient, and as in TensorFlow no regularizer.
    """
    a, b = operands(matrix, rhs)
    if not fast:
        return rawops.matrix_solve_ls(a, b, convert(l2_regularizer, float64), fast=False, name=name)

    ridge = convert(l2_regularizer, a.dtype)

    def tall() -> Tensor:
        return _solve_gram(a, True, matmul(a, b, transpose_a=True), ridge)

    def wide() -> Tensor:
        return matmul(a, _solve_gram(a, False, b, ridge), transpose_a=True)

    rows, columns = _sides(a)
    return rawops.identity(cond(rows >= columns, tall, wide), name=name)


def _sides(a: Tensor) -> tuple[Any, Any]:
    """The numbers of rows and columns, as tensors only if they have to be."""
    if a.shape.rank in (0, 1):
        raise ValueError(f"expected matrices, but the shape is {a.shape}")

    sides: Any = a.shape if a.shape[-2:].is_fully_defined() else rawops.shape(a)
    return sides[-2], sides[-1]


def _rounding(a: Tensor) -> Tensor:
    """About the relative error of the singular values."""
    if not a.dtype.is_floating:
        raise TypeError(f"a must hold floats, but it holds {a.dtype.name}")

    longer = rawops.cast(rawops.maximum(*_sides(a)), DstT=a.dtype)
    return longer * float(np.finfo(a.dtype.as_numpy_dtype).eps)


def pinv(
    a: TensorLike, rcond: TensorLike = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The pseudo-inverse. Singular values up to `rcond` times the largest count as 0.

    The arguments are validated in any case.
    """
    a = convert(a)
    rounding = _rounding(a)
    s, u, v = svd(a)

    limit = (10 * rounding if rcond is None else convert(rcond, a.dtype)) * rawops.max(s, -1)
    kept = rawops.select_v2(s > limit[..., None], s, convert(np.inf, a.dtype))
    return matmul(v / kept[..., None, :], u, transpose_b=True, name=name)


def matrix_rank(
    a: TensorLike, tol: TensorLike = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The number of singular values above `tol`. The arguments are validated in any case."""
    a = convert(a)
    rounding = _rounding(a)
    s = svd(a, compute_uv=False)

    limit = rounding * rawops.max(s, -1, keep_dims=True) if tol is None else tol
    return rawops.sum(rawops.cast(s > limit, DstT=int32), -1, name=name)
