"""The statistics of a batch, and normalizing by them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ..arguments import along, axes_of
from ..promotion import floats, widened


def moments(
    x: Any, axes: Any, keepdims: bool = False, synchronized: bool = False
) -> tuple[Tensor, ...]:
    """The mean and the variance. There is one replica, so they are `synchronized` in any case."""
    x = floats(x)
    found: Sequence[Tensor] = hl.nn.moments(widened(x), axes_of(x, axes), keepdims=keepdims)
    if x.dtype is hl.float16:
        found = [hl.clip_by_value(each, x.dtype.min, x.dtype.max) for each in found]
    return tuple(hl.cast(each, x.dtype) for each in found)


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    axis: int,
    offset: Any = None,
    scale: Any = None,
    epsilon: float = 1e-3,
) -> Tensor:
    """`(x - mean) / sqrt(variance + epsilon) * scale + offset`, for vectors along an axis."""
    x, variance = floats(x), floats(variance)
    mean, variance, offset, scale = (
        None if vector is None else along(hl.cast(floats(vector), variance.dtype), x, axis)
        for vector in (mean, variance, offset, scale)
    )
    return hl.nn.batch_normalization(x, mean, variance, offset, scale, epsilon)
