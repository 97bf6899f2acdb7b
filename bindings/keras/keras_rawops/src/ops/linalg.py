"""The functions of `keras.ops.linalg`, for the matrices in the last two axes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from keras.src import tree

import highlevel as hl
from highlevel import Tensor

from ..tensors import convert_to_tensor, shape
from .arguments import axes_of, check_choice, length, rank
from .numpy import expand_dims, eye, matmul, moveaxis, on_floats
from .promotion import floats, operand, promoted

_transposed = hl.linalg.matrix_transpose

det = on_floats(hl.linalg.det)
inv = on_floats(hl.linalg.inv)


def cholesky(a: Any, upper: bool = False) -> Tensor:
    """The triangular factor of a positive definite matrix."""
    lower = hl.linalg.cholesky(floats(a))
    lower = hl.debugging.check_numerics(lower, "Cholesky needs a positive definite matrix")
    return _transposed(lower) if upper else lower


def cholesky_inverse(a: Any, upper: bool = False) -> Tensor:
    """The inverse of the matrix that has this Cholesky factor."""
    lower = _transposed(floats(a)) if upper else floats(a)
    return hl.linalg.cholesky_solve(lower, eye(length(lower, -1), dtype=lower.dtype))


def eig(x: Any) -> NoReturn:
    """Refuse, since eigenvalues are complex in general."""
    raise NotImplementedError(
        "eig gives complex tensors, which the rawops backend lacks: a symmetric matrix has `eigh`"
    )


def eigh(x: Any) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a symmetric matrix, and its eigenvectors as columns."""
    return hl.linalg.eigh(floats(x))


def qr(x: Any, mode: str = "reduced") -> tuple[Tensor, ...]:
    """An orthonormal and an upper triangular matrix whose product is x."""
    check_choice("mode", mode, ("reduced", "complete"))
    return tuple(hl.linalg.qr(floats(x), full_matrices=mode == "complete"))


def svd(x: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """u, s and vh with `u @ diag(s) @ vh == x`, or s alone."""
    if not compute_uv:
        return hl.linalg.svd(floats(x), compute_uv=False)

    s, u, v = hl.linalg.svd(floats(x), full_matrices)
    return u, s, _transposed(v)


def lu_factor(x: Any) -> tuple[Tensor, Tensor]:
    """Both triangles of Gaussian elimination in one matrix, and the pivot row of each step."""
    x = floats(x)
    *batch, height, width = shape(x)
    rows, columns, steps = hl.range(height), hl.range(width), hl.range(hl.minimum(height, width))

    def eliminate(state: tuple[Tensor, Tensor], k: Tensor) -> tuple[Tensor, Tensor]:
        lu, pivots = state
        pivot = hl.argmax(hl.where(rows >= k, hl.abs(lu[..., k]), -1), -1, hl.int32)[..., None]
        order = hl.where(hl.equal(rows, k), pivot, hl.where(hl.equal(rows, pivot), k, rows))
        lu = hl.gather(lu, order, batch_dims=len(batch))

        row, is_below = lu[..., k, None, :], rows[:, None] > k
        factors = hl.math.divide_no_nan(lu[..., k, None], row[..., k, None])
        lu = hl.where(is_below & (columns > k), lu - factors * row, lu)
        lu = hl.where(is_below & hl.equal(columns, k), factors, lu)
        return hl.ensure_shape(lu, x.shape), hl.where(hl.equal(steps, k), pivot, pivots)

    lu, pivots = hl.foldl(eliminate, steps, (x, hl.zeros([*batch, *shape(steps)], hl.int32)))
    return lu, pivots


def _solved(op: Callable[[Tensor, Tensor], Tensor], a: Any, b: Any) -> Tensor:
    """A solver for matrices of right-hand sides, on those or on vectors."""
    a, b = promoted(a, b, floating=True)
    return op(a, b[..., None])[..., 0] if rank(b) == rank(a) - 1 else op(a, b)


def solve(a: Any, b: Any) -> Tensor:
    """x with `a @ x == b`."""
    return _solved(hl.linalg.solve, a, b)


def solve_triangular(a: Any, b: Any, lower: bool = False) -> Tensor:
    """x with `a @ x == b`, reading only one triangle."""
    return _solved(lambda a, b: hl.linalg.triangular_solve(a, b, lower), a, b)


def lstsq(a: Any, b: Any, rcond: Any = None) -> Tensor:
    """The shortest x that brings `a @ x` nearest to b."""

    def solver(a: Tensor, b: Tensor) -> Tensor:
        epsilon = float(np.finfo(a.dtype.name).eps)
        if rcond is None:
            limit = epsilon * hl.cast(hl.maximum(length(a, -2), length(a, -1)), a.dtype)
        else:
            limit = convert_to_tensor(rcond, a.dtype)
        return hl.matmul(hl.linalg.pinv(a, hl.where(limit < 0, epsilon, limit)), b)

    return _solved(solver, a, b)


def pinv(x: Any, rcond: Any = None) -> Tensor:
    """The pseudo-inverse."""
    return hl.linalg.pinv(floats(x), rcond)


def matrix_rank(x: Any, tol: Any = None) -> Tensor:
    """The number of singular values above `tol`."""
    return hl.linalg.matrix_rank(floats(x), tol)


def matrix_power(a: Any, n: int) -> Tensor:
    """The product of n copies of a matrix, or of its inverse if n is negative."""
    x = operand(a)
    if n < 0:
        return matrix_power(inv(x), -n)
    if n == 0:
        return hl.broadcast_to(eye(length(x, -1), dtype=x.dtype), shape(x))
    if n == 1:
        return x

    even = matrix_power(matmul(x, x), n // 2)
    return hl.cast(matmul(even, x) if n % 2 else even, x.dtype)


def _vector_norm(x: Tensor, order: Any, axes: list[int]) -> Tensor:
    if isinstance(order, str):
        raise ValueError(f"Invalid `ord` argument for a vector norm: {order!r}")
    if order in (None, 2):
        return hl.sqrt(hl.reduce_sum(hl.square(x), axes, keepdims=True))
    if order == 0:
        return hl.reduce_sum(hl.cast(hl.not_equal(x, 0), x.dtype), axes, keepdims=True)
    if abs(order) == math.inf:
        return (hl.reduce_max if order > 0 else hl.reduce_min)(hl.abs(x), axes, keepdims=True)
    return hl.pow(hl.reduce_sum(hl.abs(x) ** order, axes, keepdims=True), 1 / order)


def _matrix_norm(x: Tensor, order: Any, axes: list[int]) -> Tensor:
    if order in (None, "fro"):
        return _vector_norm(x, 2, axes)
    if order not in ("nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise ValueError(f"Invalid `ord` argument for a matrix norm: {order!r}")

    pick = hl.reduce_sum if order == "nuc" else hl.reduce_max if order > 0 else hl.reduce_min
    if order in ("nuc", 2, -2):
        return expand_dims(pick(svd(moveaxis(x, axes, [-2, -1]), compute_uv=False), -1), axes)

    summed, other = axes if abs(order) == 1 else reversed(axes)
    return pick(hl.reduce_sum(hl.abs(x), summed, keepdims=True), other, keepdims=True)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The norms of the vectors along one axis, or of the matrices in two."""
    x = floats(x)
    axes = axes_of(x, axis)
    if len(axes) == 1 or (ord is None and axis is None):
        norms = _vector_norm(x, ord, axes)
    elif len(axes) == 2:
        norms = _matrix_norm(x, ord, axes)
    else:
        raise ValueError(f"Invalid axis {axis} of the shape {x.shape}: a norm takes one or two")
    return norms if keepdims else hl.squeeze(norms, axes)


def jvp(
    fun: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """`fun(*primals)`, and its derivative in the direction of `tangents`.

    A gradient is linear in the weights of the outputs, so its own gradient by them is the result.
    """
    inputs = [hl.identity(convert_to_tensor(x)) for x in tree.flatten(primals)]
    directions = [
        convert_to_tensor(tangent, x.dtype)
        for x, tangent in zip(inputs, tree.flatten(tangents), strict=True)
    ]

    with hl.GradientTape() as outer:
        with hl.GradientTape() as inner:
            inner.watch(inputs)
            result = fun(*tree.pack_sequence_as(primals, inputs))
        value, *aux = result if has_aux else (result,)

        outputs = tree.flatten(value)
        weights = [hl.zeros_like(output) for output in outputs]
        outer.watch(weights)
        gradients = inner.gradient(outputs, inputs, weights, unconnected_gradients="zero")

    slopes = outer.gradient(gradients, weights, directions, unconnected_gradients="zero")
    return value, tree.pack_sequence_as(value, slopes), *aux
