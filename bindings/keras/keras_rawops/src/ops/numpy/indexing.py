"""Choosing elements, by position or by condition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from keras.src.backend.common import KerasVariable

import highlevel as hl
from highlevel import Tensor

from ...tensors import shape
from ..arguments import along, flat_unless, length, listed, rank
from ..promotion import as_indices, as_mask, operand, promoted


def _from_front(indices: Any, x: Tensor, axis: int) -> Tensor:
    places = as_indices(indices)
    return hl.where(places < 0, places + hl.cast(length(x, axis), places.dtype), places)


def take(x: Any, indices: Any, axis: int | None = None) -> Tensor:
    """The slices along an axis that `indices` pick."""
    table = x.value if isinstance(x, KerasVariable) else x

    # Rows that come straight from a variable have a sparse gradient.
    if not (isinstance(table, hl.Variable) and axis == 0):
        table, axis = flat_unless(operand(table), axis)
    return operand(hl.gather(table, _from_front(indices, table, axis), axis=axis))


def take_along_axis(x: Any, indices: Any, axis: int | None = None) -> Tensor:
    """One element along an axis for each index. The other axes are matched, and broadcast."""
    x, axis = flat_unless(operand(x), axis)
    picked = _from_front(indices, x, axis)
    if rank(picked) != rank(x):
        raise ValueError(
            f"x and indices must have the same rank, but their shapes are {x.shape} and "
            f"{picked.shape}"
        )

    places = [
        picked if each == axis else along(hl.range(count, dtype=picked.dtype), x, each)
        for each, count in enumerate(shape(x))
    ]
    zeros = sum(map(hl.zeros_like, places))
    return hl.gather_nd(x, hl.stack([place + zeros for place in places], -1))


def nonzero(x: Any) -> tuple[Tensor, ...]:
    """For each axis, the indices of the elements that are not zero."""
    mask = as_mask(x)
    mask = mask if rank(mask) else mask[None]
    return tuple(hl.unstack(hl.cast(hl.where(mask), hl.int32), rank(mask), axis=1))


def where(condition: Any, x1: Any = None, x2: Any = None) -> Any:
    """x1 where the condition holds and x2 elsewhere. With neither, `nonzero`."""
    if x1 is None and x2 is None:
        return nonzero(condition)
    if x1 is None or x2 is None:
        raise ValueError("`x1` and `x2` either both should be `None`, or neither")

    x, y = promoted(x1, x2)
    return hl.where(as_mask(condition), x, y)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Tensor:
    """At each place, the choice of the first condition that holds."""
    result, *choices = promoted(default, *choicelist)
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        result = hl.where(as_mask(condition), choice, result)
    return result


def unravel_index(indices: Any, shape: Any) -> tuple[Tensor, ...]:
    """For each axis of a shape, the indices that match these in the flattened tensor."""
    if any(count is None for count in listed(shape)):
        raise ValueError(f"`shape` must have no unknown length, but it is {shape}")

    given = operand(indices)
    rest, places = as_indices(given), []
    for count in reversed(listed(shape)):
        count = hl.cast(count, rest.dtype)
        places.append(hl.cast(rest % count, given.dtype))
        rest //= count
    return tuple(reversed(places))
