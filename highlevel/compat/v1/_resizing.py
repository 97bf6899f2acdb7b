"""TensorFlow 1's resizing, which lines up the corners of the first pixels and not their centres."""

from __future__ import annotations

import rawops
from highlevel import get_static_value
from highlevel._images import resizing
from rawops import Tensor
from rawops._runtime import TensorLike, convert

_METHODS: dict[object, str] = {0: "bilinear", 1: "nearest", 2: "bicubic", 3: "area"}


class ResizeMethod:
    """The methods of `resize`. Those besides the first two are left out, and refused."""

    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


def resize(
    images: TensorLike,
    size: TensorLike,
    method: int | str = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """One image or a batch at a new height and width. If it has those, it keeps its dtype too."""
    method = _METHODS.get(method, method)
    if method in ("bicubic", "area"):
        raise NotImplementedError(f"rawops leaves out the method {method}: use bilinear or nearest")
    if method not in resizing.OPS:
        raise ValueError(f"method must be bilinear or nearest, but it is {method!r}")
    op, x = resizing.OPS[str(method)], convert(images)
    size = resizing.new_size(x, size, preserve_aspect_ratio)

    known = get_static_value(size)
    if known is not None and list(known) == x.shape[-3:-1].as_list():
        return x
    return resizing.resized(op, x, size, align_corners=align_corners, name=name)


def resize_bilinear(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """A batch of images in float32, interpolated between the four nearest pixels."""
    return rawops.resize_bilinear(
        images, size, align_corners=align_corners, half_pixel_centers=half_pixel_centers, name=name
    )


def resize_nearest_neighbor(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """A batch of images, resized by taking the nearest pixel."""
    return rawops.resize_nearest_neighbor(
        images, size, align_corners=align_corners, half_pixel_centers=half_pixel_centers, name=name
    )
