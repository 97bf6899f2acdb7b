"""Moving patches of images into the channels, and back."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import shape
from ..arguments import per_axis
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


# With channels first, Keras keeps a block's pixels together for each channel. The ops do not.


def depth_to_space(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    """Images whose channels are spread over square blocks of pixels."""
    x = operand(x)
    if data_format == "channels_last":
        return hl.nn.depth_to_space(x, block_size)

    batch, channels, height, width = shape(x)
    channels //= block_size**2
    blocks = hl.reshape(x, [batch, channels, block_size, block_size, height, width])
    blocks = hl.transpose(blocks, [0, 1, 4, 2, 5, 3])
    return hl.reshape(blocks, [batch, channels, height * block_size, width * block_size])


def space_to_depth(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    """The reverse of `depth_to_space`."""
    x = operand(x)
    if data_format == "channels_last":
        return hl.nn.space_to_depth(x, block_size)

    batch, channels, height, width = shape(x)
    height, width = height // block_size, width // block_size
    blocks = hl.reshape(x, [batch, channels, height, block_size, width, block_size])
    blocks = hl.transpose(blocks, [0, 1, 3, 5, 2, 4])
    return hl.reshape(blocks, [batch, channels * block_size**2, height, width])
