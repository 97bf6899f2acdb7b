"""What the two versions of `image.resize` share."""

from __future__ import annotations

from collections.abc import Callable

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes

from .._ops.elementwise import cast

OPS = {"bilinear": rawops.resize_bilinear, "nearest": rawops.resize_nearest_neighbor}


def new_size(images: Tensor, size: TensorLike, preserve_aspect_ratio: bool) -> Tensor:
    """The height and width to resize to, as a tensor."""
    if images.shape.rank not in (3, 4):
        raise ValueError(
            f"images must be known to have 3 or 4 axes, but its shape is {images.shape}"
        )

    wanted = convert(size)
    if not wanted.dtype.is_integer or not wanted.shape.is_compatible_with([2]):
        raise ValueError(
            f"size must be two int32 numbers, a height and a width, but it is {size!r:.80}"
        )
    if not preserve_aspect_ratio:
        return cast(wanted, dtypes.int32)

    known = images.shape[-3:-1]
    old = known.as_list() if known.is_fully_defined() else rawops.shape(images)[-3:-1]
    old, box = (rawops.cast(lengths, DstT=dtypes.float32) for lengths in (old, wanted))
    fitted = rawops.round(rawops.min(box / old, 0) * old)
    return rawops.maximum(rawops.cast(fitted, DstT=dtypes.int32), 1)


def resized(op: Callable[..., Tensor], images: Tensor, size: Tensor, **attrs: object) -> Tensor:
    """Apply an op, which takes a batch, to a batch or to one image."""
    if images.shape.rank == 4:
        return op(images, size, **attrs)
    return rawops.squeeze(op(rawops.expand_dims(images, 0), size, **attrs), axis=[0])
