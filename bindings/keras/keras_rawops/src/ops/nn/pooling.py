"""The greatest or the mean of each window."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ..arguments import along, length, per_axis, rank
from ..channels import channels_back, channels_last
from ..promotion import floats, operand
from .convolutions import padding_name


def _pooling(op: Callable[..., Tensor], convert: Callable[[Any], Tensor]) -> Callable[..., Tensor]:
    def pool(
        inputs: Any,
        pool_size: Any,
        strides: Any = None,
        padding: str = "valid",
        data_format: str | None = None,
    ) -> Tensor:
        x = channels_last(convert(inputs), data_format)
        window = per_axis(pool_size, rank(x) - 2)
        steps = window if strides is None else per_axis(strides, rank(x) - 2)
        return channels_back(op(x, window, steps, padding_name(padding)), data_format)

    return pool


def _windows(x: Tensor, axis: int, count: int) -> tuple[Tensor, Tensor]:
    """`count` windows that cover an axis, along a new one after it, and where they are inside.

    A window that is shorter than the others repeats its last element.
    """
    side, numbers = length(x, axis), hl.range(count)[:, None]
    starts, stops = numbers * side // count, ((numbers + 1) * side + count - 1) // count
    places = starts + hl.range(hl.reduce_max(stops - starts))
    return hl.gather(x, hl.minimum(places, stops - 1), axis=axis), places < stops


def _greatest(x: Tensor, axis: int, count: int) -> Tensor:
    return hl.reduce_max(_windows(x, axis, count)[0], axis + 1)


def _mean(x: Tensor, axis: int, count: int) -> Tensor:
    windows, inside = _windows(x, axis, count)
    kept = inside[(..., *[None] * (rank(x) - axis - 1))]
    sums = hl.reduce_sum(hl.where(kept, windows, 0), axis + 1)
    return sums / along(hl.reduce_sum(hl.cast(inside, x.dtype), 1), x, axis)


def _adaptive(reduce: Callable[[Tensor, int, int], Tensor]) -> Callable[..., Tensor]:
    def pool(inputs: Any, output_size: Any, data_format: str | None = None) -> Tensor:
        x = channels_last(floats(inputs), data_format)
        if rank(x) not in (3, 4, 5):
            raise ValueError(f"inputs must have 1, 2 or 3 spatial axes, not the shape {x.shape}")

        for axis, count in enumerate(per_axis(output_size, rank(x) - 2), 1):
            x = reduce(x, axis, count)
        return channels_back(x, data_format)

    return pool


max_pool = _pooling(hl.nn.max_pool, operand)
average_pool = _pooling(hl.nn.avg_pool, floats)
adaptive_max_pool = _adaptive(_greatest)
adaptive_average_pool = _adaptive(_mean)
