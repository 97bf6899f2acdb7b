"""Filters that treat each channel alike."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor
from ..arguments import length, per_axis
from ..promotion import floats
from .batches import as_batch


def _filtered(batch: Tensor, down: Any, across: Any) -> Tensor:
    """The batch after one filter along its columns and another along its rows."""
    for taps, dims in ((down, [-1, 1, 1, 1]), (across, [1, -1, 1, 1])):
        kernel = hl.reshape(convert_to_tensor(taps, batch.dtype), dims)
        kernel = hl.tile(kernel, [1, 1, length(batch, -1), 1])
        batch = hl.nn.depthwise_conv2d(batch, kernel, 1, "SAME")
    return batch


def gaussian_blur(
    images: Any, kernel_size: Any = (3, 3), sigma: Any = (1.0, 1.0), data_format: str | None = None
) -> Tensor:
    """The images, blurred as if zeros lay around them."""
    given, restore = as_batch(images, data_format)
    x = floats(given)
    widths = hl.unstack(hl.broadcast_to(convert_to_tensor(sigma, x.dtype), [2]))

    bells = []
    for count, width in zip(per_axis(kernel_size, 2), widths, strict=True):
        offsets = hl.cast(hl.range(count), x.dtype) - (count - 1) / 2
        bells.append(hl.nn.softmax(-hl.square(offsets / width) / 2))
    return restore(hl.cast(_filtered(x, *bells), given.dtype))


def sobel_edges(images: Any, data_format: str | None = None) -> Tensor:
    """The slopes down and across each channel, along a new last axis."""
    x, restore = as_batch(floats(images), data_format)
    slope, smooth = [-1, 0, 1], [1, 2, 1]
    edges = (_filtered(x, slope, smooth), _filtered(x, smooth, slope))
    return hl.stack([restore(each) for each in edges], -1)
