"""Changing the number of pixels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import highlevel as hl
from highlevel import Tensor
from highlevel._for_keras import pixel_weights

from ...tensors import convert_to_tensor, shape
from ..arguments import as_length, axis_of, check_choice, length
from ..numpy import moveaxis
from ..promotion import floats, widened
from .batches import as_batch

_INTERPOLATIONS = ("bilinear", "nearest", "lanczos3", "lanczos5", "bicubic", "area")
# The method of `highlevel.image.resize` that each name of `scale_and_translate` stands for.
_METHODS = {
    **dict.fromkeys(("linear", "bilinear", "trilinear"), "bilinear"),
    **dict.fromkeys(("cubic", "bicubic", "tricubic"), "bicubic"),
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
}


def _sides_in_ratio(batch: Tensor, size: list[Any]) -> tuple[Tensor, Tensor]:
    """The height and the width, and what each would be if the other set the ratio of `size`."""
    height, width = shape(batch)[1:3]
    matching = [width * size[0] // size[1], height * size[1] // size[0]]
    return hl.convert_to_tensor([height, width]), hl.convert_to_tensor(matching)


def resize(
    images: Any,
    size: Sequence[Any],
    interpolation: str = "bilinear",
    antialias: bool = False,
    crop_to_aspect_ratio: bool = False,
    pad_to_aspect_ratio: bool = False,
    fill_mode: str = "constant",
    fill_value: Any = 0.0,
    data_format: str | None = None,
) -> Tensor:
    """The images at another height and width."""
    check_choice("interpolation", interpolation, _INTERPOLATIONS)
    check_choice("fill_mode", fill_mode, ["constant"])
    if crop_to_aspect_ratio and pad_to_aspect_ratio:
        raise ValueError("Only one of `pad_to_aspect_ratio` and `crop_to_aspect_ratio` can be set")
    if len(size) != 2:
        raise ValueError(f"`size` must be a tuple of two elements, but it is {size}")

    x, restore = as_batch(images, data_format)
    size = [as_length(side) for side in size]
    if crop_to_aspect_ratio:
        sides, matching = _sides_in_ratio(x, size)
        kept = hl.clip_by_value(matching, 1, sides)
        start = (sides - kept) // 2
        x = x[:, start[0] : start[0] + kept[0], start[1] : start[1] + kept[1]]
    if pad_to_aspect_ratio:
        sides, matching = _sides_in_ratio(x, size)
        top, left = hl.unstack(hl.maximum(matching - sides, 0) // 2)
        widths = [[0, 0], [top, top], [left, left], [0, 0]]
        x = hl.pad(x, widths, constant_values=convert_to_tensor(fill_value, x.dtype))

    resized = hl.image.resize(x, size, interpolation, antialias=antialias)
    return restore(hl.cast(resized, x.dtype) if x.dtype.is_floating else resized)


def scale_and_translate(
    images: Any,
    output_shape: Sequence[int],
    scale: Any,
    translation: Any,
    spatial_dims: Sequence[int],
    method: str,
    antialias: bool = True,
) -> Tensor:
    """The images, stretched and then moved along some axes, with zeros where they do not reach."""
    check_choice("method", method, _METHODS)
    given = floats(images)
    x = widened(given)
    scale, translation = convert_to_tensor(scale, x.dtype), convert_to_tensor(translation, x.dtype)

    for number, axis in enumerate(axis_of(x, each) for each in spatial_dims):
        old, new = (
            hl.cast(hl.range(n), x.dtype) + 0.5 for n in (length(x, axis), output_shape[axis])
        )
        sources = (new - translation[number]) / scale[number]
        sharpness = hl.minimum(scale[number], 1) if antialias else 1

        weights = pixel_weights(_METHODS[method], hl.abs(old[:, None] - sources) * sharpness)
        weights = hl.math.divide_no_nan(weights, hl.reduce_sum(weights, 0))
        weights = hl.where((sources >= 0) & (sources <= old[-1] + 0.5), weights, 0)
        x = moveaxis(hl.tensordot(x, weights, [[axis], [0]]), -1, axis)
    return hl.cast(x, given.dtype)
