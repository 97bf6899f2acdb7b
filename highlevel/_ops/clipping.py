"""Scaling gradients down to a norm."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, operands

from .reducing import reduce_sum
from .tensors import values_of, with_values

__all__ = ["clip_by_global_norm", "clip_by_norm", "global_norm"]


def _listed(t_list: Sequence[Any]) -> list[Any]:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"t_list must be a list of tensors, but it is {t_list!r:.80}")
    return list(t_list)


def clip_by_norm(
    t: TensorLike, clip_norm: TensorLike, axes: TensorLike = None, name: str | None = None
) -> Any:
    """`t`, scaled down if its Euclidean norm over `axes` exceeds `clip_norm`."""
    values, limit = operands(values_of(t), clip_norm)
    squares = reduce_sum(rawops.square(values), axes, keepdims=True)

    # The root of 0 has no gradient, so it is never taken.
    is_positive = squares > 0
    norm = rawops.sqrt(rawops.select_v2(is_positive, squares, 1))
    norm = rawops.select_v2(is_positive, norm, squares)

    scaled = values * limit
    if not values.shape.is_compatible_with(scaled.shape):
        raise ValueError(f"clip_norm must broadcast to {values.shape}, but it is {limit.shape}")
    return with_values(t, rawops.real_div(scaled, rawops.maximum(norm, limit), name=name))


def global_norm(t_list: Sequence[Any], name: str | None = None) -> Tensor:
    """The Euclidean norm of all the elements of these tensors. None is passed over."""
    squares = [reduce_sum(rawops.square(values_of(t))) for t in _listed(t_list) if t is not None]
    return rawops.sqrt(rawops.add_n(squares) if squares else 0.0, name=name)


def clip_by_global_norm(
    t_list: Sequence[Any],
    clip_norm: TensorLike,
    use_norm: TensorLike = None,
    name: str | None = None,
) -> tuple[list[Any], Any]:
    """The tensors, all scaled by one factor so that their global norm is at most `clip_norm`.

    The second result is the norm before that, which `use_norm` can supply. If it is not finite,
    every element becomes NaN.
    """
    t_list = _listed(t_list)
    if use_norm is None:
        use_norm = global_norm(t_list)

    norm, limit = operands(use_norm, clip_norm)
    scale = rawops.minimum(limit / norm, 1) + (norm - norm)
    clipped = [
        None if t is None else with_values(t, rawops.mul(values_of(t), scale, name=name))
        for t in t_list
    ]
    return clipped, use_norm
