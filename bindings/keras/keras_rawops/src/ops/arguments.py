"""Axes, shapes and options, from the forms that Keras allows to the ones that ops take."""

from __future__ import annotations

import operator
from collections.abc import Collection
from typing import Any

from keras.src.backend.common.backend_utils import canonicalize_axis

import highlevel as hl
from highlevel import Tensor

from ..tensors import convert_to_tensor


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse an option that is not among the choices."""
    if value not in choices:
        raise ValueError(
            f"Invalid value for argument `{name}`: it is {value!r}, not one of {list(choices)}"
        )


def rank(x: Tensor) -> int:
    """The number of axes, which Keras needs to know even while it traces."""
    if x.shape.rank is None:
        raise ValueError(f"Keras needs to know the rank of {x}: declare it with `ensure_shape`")
    return x.shape.rank


def is_sequence(value: Any) -> bool:
    """Whether an argument holds several values, as opposed to being one."""
    has_axes = bool(getattr(value, "ndim", None))
    return has_axes or isinstance(value, list | tuple | range | hl.TensorShape)


def listed(value: Any) -> list[Any]:
    """The items of a sequence or a vector, or else the one value."""
    return list(value) if is_sequence(value) else [value]


def axis_of(x: Tensor, axis: Any) -> int:
    """An axis of x, counted from the front."""
    return int(canonicalize_axis(axis, rank(x)))


def axes_of(x: Tensor, axis: Any) -> list[int]:
    """One axis of x or several, counted from the front. None stands for all."""
    return list(range(rank(x))) if axis is None else [axis_of(x, each) for each in listed(axis)]


def per_axis(value: Any, count: int) -> list[int]:
    """A number for each of `count` axes, from one for all or from one for each."""
    values = [operator.index(each) for each in listed(value)]
    if len(values) not in (1, count):
        raise ValueError(f"expected one number or {count}, but got {value}")
    return values * (count // len(values))


def as_length(value: Any) -> Any:
    """An integer where its value is known, and otherwise an int32 tensor."""
    if type(value) is int:
        return value

    tensor = convert_to_tensor(value, hl.int32)
    known = hl.get_static_value(tensor)
    return tensor if known is None else int(known)


def as_shape(dims: Any) -> Any:
    """A shape from one length or several, any of which may be a tensor."""
    if isinstance(dims, Tensor) and dims.shape.rank != 0:
        return hl.cast(dims, hl.int32)
    return [as_length(length) for length in listed(dims)] or hl.zeros([0], hl.int32)


def length(x: Tensor, axis: int) -> Any:
    """The length of one axis: an integer where it is known, and otherwise a tensor."""
    known = x.shape[axis]
    return hl.shape(x)[axis] if known is None else known


def known_length(x: Tensor, axis: int, user: str) -> int:
    """The length of one axis, for a function whose graph depends on it."""
    known: int | None = x.shape[axis]
    if known is None:
        raise ValueError(f"{user} needs to know the length of axis {axis} of the shape {x.shape}")
    return known


def flat_unless(x: Tensor, axis: Any) -> tuple[Tensor, int]:
    """x and one of its axes. With no axis, as in NumPy, x is flattened."""
    if axis is None or x.shape.rank == 0:
        return hl.reshape(x, [-1]), 0
    return x, axis_of(x, axis)


def along(vector: Tensor, x: Tensor, axis: int) -> Tensor:
    """A vector, shaped to broadcast along one axis of x."""
    following = rank(x) - 1 - axis_of(x, axis)
    return hl.reshape(vector, [-1] + [1] * following) if following else vector


def sliced(x: Tensor, axis: int, start: Any = None, stop: Any = None) -> Tensor:
    """`x[start:stop]`, along any axis."""
    return x[(slice(None),) * axis_of(x, axis) + (slice(start, stop),)]
