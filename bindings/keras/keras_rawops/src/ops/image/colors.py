"""Conversions between colour spaces."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ..promotion import floats
from .batches import as_batch

_BRIGHTNESS = [0.2989, 0.587, 0.114]  # Of red, green and blue.


def rgb_to_grayscale(images: Any, data_format: str | None = None) -> Tensor:
    """The brightness of each pixel, in one channel."""
    x, restore = as_batch(images, data_format)
    if x.shape[-1] not in (1, 3, None):
        raise ValueError(f"Invalid channel size: expected 3 or 1, but there are {x.shape[-1]}")
    if x.shape[-1] == 1:
        return restore(x)
    return restore(hl.cast(hl.reduce_sum(floats(x) * _BRIGHTNESS, -1, keepdims=True), x.dtype))


def _planes(x: Tensor) -> list[Tensor]:
    if not x.dtype.is_floating:
        raise ValueError(f"Invalid images dtype: expected float dtype, but it is {x.dtype.name}")
    return list(hl.split(x, 3, -1))


def rgb_to_hsv(images: Any, data_format: str | None = None) -> Tensor:
    """Hue, saturation and value, from red, green and blue."""
    x, restore = as_batch(images, data_format)
    red, green, blue = _planes(x)
    value = hl.reduce_max(x, -1, keepdims=True)
    spread = value - hl.reduce_min(x, -1, keepdims=True)

    def sector(centre: int, lead: Tensor) -> Tensor:
        return centre + hl.math.divide_no_nan(lead, spread)

    sixths = hl.where(hl.equal(value, green), sector(2, blue - red), sector(4, red - green))
    sixths = hl.where(hl.equal(value, red), sector(0, green - blue), sixths)
    saturation = hl.where(value > 0, hl.math.divide_no_nan(spread, value), 0)
    return restore(hl.concat([sixths / 6 % 1, saturation, value], -1))


def hsv_to_rgb(images: Any, data_format: str | None = None) -> Tensor:
    """The reverse of `rgb_to_hsv`."""
    x, restore = as_batch(images, data_format)
    hue, saturation, value = _planes(x)

    # A colour is full within a sixth of a turn from its own hue, and gone at two sixths.
    distances = hl.abs((6 * hue + [3, 1, 5]) % 6 - 3)
    return restore(value * (1 - saturation * hl.clip_by_value(distances - 1, 0, 1)))
