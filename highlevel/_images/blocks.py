"""Moving the pixels of each block of an image into the batch or the channels, and back."""

from __future__ import annotations

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes


def space_to_batch(
    input: TensorLike, block_shape: TensorLike, paddings: TensorLike, name: str | None = None
) -> Tensor:
    """Pad the axes after the batch, and make an image of the pixels at each place in a block."""
    return rawops.space_to_batch_nd(input, block_shape, paddings, name=name)


space_to_batch_nd = space_to_batch


def batch_to_space(
    input: TensorLike, block_shape: TensorLike, crops: TensorLike, name: str | None = None
) -> Tensor:
    """The reverse of `space_to_batch`. One number stands for a square block."""
    block = [block_shape] * 2 if isinstance(block_shape, int) else block_shape
    return rawops.batch_to_space_nd(input, block, crops, name=name)


def required_space_to_batch_paddings(
    input_shape: TensorLike,
    block_shape: TensorLike,
    base_paddings: TensorLike = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Paddings that make each length a whole number of blocks, and crops for what they added."""
    lengths, block = convert(input_shape, dtypes.int32), convert(block_shape, dtypes.int32)
    zeros = rawops.zeros_like(block)
    if base_paddings is None:
        base = rawops.pack([zeros, zeros], axis=1)
    else:
        base = convert(base_paddings, dtypes.int32)

    crops = rawops.pack([zeros, -(lengths + rawops.sum(base, 1)) % block], axis=1)
    return rawops.add_v2(base, crops, name=name), crops


def space_to_depth(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Turn each square of pixels into the channels of one."""
    return rawops.space_to_depth(input, block_size=block_size, data_format=data_format, name=name)


def depth_to_space(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Spread the channels of each pixel over a square of pixels."""
    return rawops.depth_to_space(input, block_size=block_size, data_format=data_format, name=name)
