"""Moving and merging axes, for functions that take any on top of ops that take only some."""

from __future__ import annotations

import operator
from typing import Any

import rawops
from rawops import Tensor, errors
from rawops._runtime import TensorLike, convert, dtypes

from .tensors import get_static_value


def order_ending_with(x: Tensor, axis: TensorLike) -> Any:
    """The permutation that moves one of x's axes to the end, or None if it is known to be there."""
    known = -1 if axis is None else get_static_value(axis)
    if known == -1:
        return None

    rank = x.shape.rank
    if known is None or rank is None:
        count, index = rawops.rank(x), rawops.cast(convert(axis), DstT=dtypes.int32)
        index = rawops.select_v2(index < 0, index + count, index)
        others = rawops.range(0, count - 1, 1)
        return rawops.concat_v2([rawops.select_v2(others < index, others, others + 1), [index]], 0)

    if not -rank <= operator.index(known) < rank:
        raise errors.InvalidArgumentError(f"axis must be in [{-rank}, {rank}), but it is {known}")
    last = int(known) % rank
    return None if last == rank - 1 else [*range(last), *range(last + 1, rank), last]


def permuted(x: Tensor, order: Any) -> Tensor:
    """x under a result of `order_ending_with`."""
    return x if order is None else rawops.transpose(x, order)


def restored(x: Tensor, order: Any, name: str | None = None) -> Tensor:
    """The reverse of `permuted`."""
    if order is None:
        return x
    if isinstance(order, list):
        return rawops.transpose(x, [order.index(axis) for axis in range(len(order))], name=name)
    return rawops.transpose(x, rawops.invert_permutation(order), name=name)


def last_length(x: Tensor) -> TensorLike:
    """The length of the last axis: a number where that is known, and otherwise a tensor."""
    shape = x.shape
    if shape.rank == 0:
        raise errors.InvalidArgumentError("expected at least one axis, but got a scalar")
    return rawops.shape(x)[-1] if shape[-1] is None else shape[-1]


def as_rows(x: Tensor) -> Tensor:
    """A matrix whose rows lie along x's last axis."""
    if x.shape.rank == 2:
        return x

    length, rows = last_length(x), x.shape[:-1].num_elements()
    count = rawops.prod(rawops.shape(x)[:-1], 0) if rows is None else rows
    return rawops.reshape(x, [count, length])


def as_column(vector: Tensor, like: Tensor) -> Tensor:
    """A vector reshaped to broadcast over the rows of another tensor."""
    ones = rawops.ones_like(rawops.shape(like)[1:])
    return rawops.reshape(vector, rawops.concat_v2([rawops.shape(vector), ones], 0))
