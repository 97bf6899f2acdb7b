"""Diagonals, linear systems and determinants, for the matrices in the last two dimensions."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, operands

from .axes import order_ending_with
from .making import zeros
from .reducing import norm


def _padding(value: TensorLike, like: Tensor) -> Tensor:
    """The default, 0, stands for the zero of any dtype."""
    if type(value) is int and value == 0:
        return zeros([], like.dtype)
    return convert(value, like.dtype)


def diag(
    diagonal: TensorLike,
    name: str | None = "diag",
    k: TensorLike = 0,
    num_rows: TensorLike = -1,
    num_cols: TensorLike = -1,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices with these diagonals. `k` is one diagonal or a pair, and 0 is the main one.

    `align` says how the shorter diagonals above the main one, and those below, lie in their rows.
    """
    x = convert(diagonal)
    padding = _padding(padding_value, x)
    return rawops.matrix_diag_v3(x, k, num_rows, num_cols, padding, align=align, name=name)


def diag_part(
    input: TensorLike,
    name: str | None = "diag_part",
    k: TensorLike = 0,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """The diagonals that `k` names, laid out as `diag` takes them."""
    x = convert(input)
    return rawops.matrix_diag_part_v3(x, k, _padding(padding_value, x), align=align, name=name)


def set_diag(
    input: TensorLike,
    diagonal: TensorLike,
    name: str | None = "set_diag",
    k: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """The matrices with the diagonals that `k` names replaced, laid out as `diag` takes them."""
    input, diagonal = operands(input, diagonal)
    return rawops.matrix_set_diag_v3(input, diagonal, k, align=align, name=name)


def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    """The cross products of the vectors of three elements along the last axis."""
    return rawops.cross(*operands(a, b), name=name)


def tensor_diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    """A tensor of twice the rank, whose element `[*i, *i]` is `diagonal[*i]`. The rest are 0."""
    return rawops.diag(diagonal, name=name)


def tensor_diag_part(input: TensorLike, name: str | None = None) -> Tensor:
    """The reverse of `tensor_diag`."""
    return rawops.diag_part(input, name=name)


def band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    """Zeros outside so many diagonals below the main one and above it. -1 keeps all on its side."""
    return rawops.matrix_band_part(input, *operands(num_lower, num_upper), name=name)


def trace(x: TensorLike, name: str | None = None) -> Tensor:
    """The sum of the main diagonal."""
    return rawops.sum(diag_part(x), -1, name=name)


def matrix_transpose(
    a: TensorLike, name: str | None = "matrix_transpose", conjugate: bool = False
) -> Tensor:
    """The last two axes swapped. A real number is its own conjugate."""
    x = convert(a)
    if x.shape.rank in (0, 1):
        raise ValueError(f"a must have rank 2 or more, but its shape is {x.shape}")
    return rawops.transpose(x, order_ending_with(x, -2), name=name)


def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The transpose, since every number here is real."""
    return matrix_transpose(matrix, name)


def cholesky(input: TensorLike, name: str | None = None) -> Tensor:
    """The lower triangle L with `L @ adjoint(L) == input`. Only the lower triangle is read.

    As in TensorFlow, it is NaN for a matrix that is not positive definite.
    """
    return rawops.cholesky(input, name=name)


def triangular_solve(
    matrix: TensorLike,
    rhs: TensorLike,
    lower: bool = True,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """x with `matrix @ x == rhs`, reading only one triangle. The batches are broadcast."""
    matrix, rhs = operands(matrix, rhs)
    return rawops.matrix_triangular_solve(matrix, rhs, lower=lower, adjoint=adjoint, name=name)


def cholesky_solve(chol: TensorLike, rhs: TensorLike, name: str | None = None) -> Tensor:
    """x with `a @ x == rhs`, from `cholesky(a)`."""
    return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True, name=name)


def solve(
    matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """x with `matrix @ x == rhs`. A matrix that is found to be singular is an error."""
    return rawops.matrix_solve(*operands(matrix, rhs), adjoint=adjoint, name=name)


def inv(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse. A matrix that is found to be singular is an error."""
    return rawops.matrix_inverse(input, adjoint=adjoint, name=name)


def det(input: TensorLike, name: str | None = None) -> Tensor:
    """The determinant."""
    return rawops.matrix_determinant(input, name=name)


def slogdet(input: TensorLike, name: str | None = None) -> Any:
    """The determinant's `sign`, and its `log_abs_determinant`."""
    return rawops.log_matrix_determinant(input, name=name)


def logdet(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the determinant of a symmetric, positive definite matrix."""
    half = rawops.sum(rawops.log(diag_part(cholesky(matrix))), -1)
    return rawops.add_v2(half, half, name=name)


def normalize(
    tensor: TensorLike, ord: str | float = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The tensor divided by its `norm`, and that norm, which keeps the tensor's rank."""
    x = convert(tensor)
    norms = norm(x, ord, axis, keepdims=True)
    return rawops.real_div(x, norms, name=name), norms
