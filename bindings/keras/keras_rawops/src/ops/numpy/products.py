"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import shape
from ..arguments import known_length, rank
from ..promotion import operand, promoted, widened
from .elementwise import multiply
from .shapes import expand_dims, moveaxis, pad, ravel, reshape


def _contracted(op: Callable[..., Tensor], *values: Any, widens_int8: bool = False) -> Tensor:
    """`op` on promoted operands. Small integers have no kernels, so they are widened for it."""
    tensors = [operand(value) for value in values]
    stays_wide = widens_int8 and all(x.dtype is hl.int8 for x in tensors)

    tensors = promoted(*tensors)
    if tensors[0].dtype.is_floating:
        return op(*tensors)

    result = op(*map(widened, tensors))
    return result if stays_wide else hl.cast(result, tensors[0].dtype)


def _matrix_product(x: Tensor, y: Tensor) -> Tensor:
    if y.shape.rank == 1:
        return hl.squeeze(_matrix_product(x, y[:, None]), [-1])
    if x.shape.rank == 1:
        return hl.squeeze(hl.matmul(x[None], y), [-2])
    return hl.matmul(x, y)


def matmul(x1: Any, x2: Any) -> Tensor:
    """The matrix product. That of two int8 tensors is int32."""
    return _contracted(_matrix_product, x1, x2, widens_int8=True)


def einsum(subscripts: str, *operands: Any, **kwargs: Any) -> Tensor:
    """Sums of products, in Einstein's notation. Those of int8 tensors are int32."""
    return _contracted(
        lambda *xs: hl.einsum(subscripts, *xs, **kwargs), *operands, widens_int8=True
    )


def tensordot(x1: Any, x2: Any, axes: Any = 2) -> Tensor:
    """Sums of products over pairs of axes."""
    return _contracted(lambda x, y: hl.tensordot(x, y, axes), x1, x2)


def _over_last(x1: Any, x2: Any, axis: int) -> Tensor:
    x, y = operand(x1), operand(x2)
    if rank(x) == 0 or rank(y) == 0:
        return multiply(x, y)
    return tensordot(x, y, [[-1], [max(axis, -rank(y))]])


def dot(x1: Any, x2: Any) -> Tensor:
    """Sums of products over the last axis of x1 and the last but one of x2."""
    return _over_last(x1, x2, -2)


def inner(x1: Any, x2: Any) -> Tensor:
    """Sums of products over the last axes."""
    return _over_last(x1, x2, -1)


def vdot(x1: Any, x2: Any) -> Tensor:
    """The dot product of the flattened tensors."""
    return inner(ravel(x1), ravel(x2))


def outer(x1: Any, x2: Any) -> Tensor:
    """The matrix of each element of x1 times each of x2."""
    return multiply(ravel(x1)[:, None], ravel(x2))


def kron(x1: Any, x2: Any) -> Tensor:
    """The Kronecker product: a copy of x2 for each element of x1, scaled by it."""
    x, y = promoted(x1, x2)
    count = max(rank(x), rank(y))
    x, y = (expand_dims(each, range(count - rank(each))) for each in (x, y))

    blocks = multiply(
        expand_dims(x, range(1, 2 * count, 2)), expand_dims(y, range(0, 2 * count, 2))
    )
    return reshape(blocks, [a * b for a, b in zip(shape(x), shape(y), strict=True)])


def cross(
    x1: Any, x2: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Tensor:
    """The cross products of vectors of 3 elements, or of 2 with a third that is zero."""
    if axis is not None:
        axisa = axisb = axisc = axis

    x, y = promoted(moveaxis(x1, axisa, -1), moveaxis(x2, axisb, -1))
    lengths = [known_length(each, -1, "cross") for each in (x, y)]
    if not set(lengths) <= {2, 3}:
        raise ValueError(f"cross takes 2 or 3-dimensional vectors, but their lengths are {lengths}")

    x, y = (pad(v, [[0, 0]] * (rank(v) - 1) + [[0, 3 - v.shape[-1]]]) for v in (x, y))
    product = hl.linalg.cross(x + hl.zeros_like(y), y + hl.zeros_like(x))
    return product[..., 2] if lengths == [2, 2] else moveaxis(product, -1, axisc)
