"""Moving patches of images into the channels, and back."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import shape
from ..arguments import per_axis
from ..channels import channels_back, channels_last
from ..promotion import operand


def _patch_places(sides: list[Any], kernel_size: Any, dilation: Any, stride: Any) -> Tensor:
    """The indices into a flattened image, with a row for each tap and a column for each patch."""
    places = []
    for side, taps, gap, step in zip(
        sides, per_axis(kernel_size, 2), per_axis(dilation, 2), per_axis(stride, 2), strict=True
    ):
        places.append(gap * hl.range(taps)[:, None] + hl.range(0, side - gap * (taps - 1), step))

    rows, columns = places
    table = rows[:, None, :, None] * sides[1] + columns[None, :, None, :]
    down, across, *counts = shape(table)
    return hl.reshape(table, [down * across, counts[0] * counts[1]])


def unfold(
    input: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    """Each patch of images with channels first, as a column."""
    x = hl.pad(operand(input), [[0, 0], [0, 0], *([width] * 2 for width in per_axis(padding, 2))])
    batch, channels, height, width = shape(x)
    places = _patch_places([height, width], kernel_size, dilation, stride)

    taps, count = shape(places)
    patches = hl.gather(hl.reshape(x, [batch, channels, height * width]), places, axis=2)
    return hl.reshape(patches, [batch, channels * taps, count])


def fold(
    x: Any, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    """The images that the columns of `unfold` add up to."""
    x = operand(x)
    (height, width), (top, left) = per_axis(output_size, 2), per_axis(padding, 2)
    sides = [height + 2 * top, width + 2 * left]
    places = _patch_places(sides, kernel_size, dilation, stride)

    (batch, rows, _), (taps, count) = shape(x), shape(places)
    patches = hl.transpose(hl.reshape(x, [batch, rows // taps, taps, count]), [2, 3, 0, 1])
    pixels = hl.math.unsorted_segment_sum(patches, places, sides[0] * sides[1])
    images = hl.reshape(hl.transpose(pixels, [1, 2, 0]), [batch, rows // taps, *sides])
    return images[:, :, top : top + height, left : left + width]


def depth_to_space(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    """Images whose channels are spread over square blocks of pixels."""
    spread = hl.nn.depth_to_space(channels_last(operand(x), data_format), block_size)
    return channels_back(spread, data_format)


def space_to_depth(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    """The reverse of `depth_to_space`."""
    stacked = hl.nn.space_to_depth(channels_last(operand(x), data_format), block_size)
    return channels_back(stacked, data_format)
