"""Resizing, converting, cropping and flipping images whose channels come last."""

from __future__ import annotations

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert

from .. import random
from .._ops.elementwise import cast
from .._ops.reducing import reduce_mean, reduce_std
from ..dtypes import as_dtype, float32, int32
from . import resampling, resizing

__all__ = ["ResizeMethod", "convert_image_dtype", "flip_left_right", "flip_up_down", "random_crop"]
__all__ += ["per_image_standardization", "random_flip_left_right", "random_flip_up_down", "resize"]

_HEIGHT, _WIDTH = -3, -2


class ResizeMethod:
    """The methods of `resize`."""

    BILINEAR = "bilinear"
    NEAREST_NEIGHBOR = "nearest"
    BICUBIC = "bicubic"
    AREA = "area"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    GAUSSIAN = "gaussian"
    MITCHELLCUBIC = "mitchellcubic"


def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """One image or a batch at a new height and width, in float32 unless the method is nearest.

    `antialias` smooths where an axis shrinks. It changes nothing for nearest and area.
    """
    methods = ("nearest", *resampling.METHODS)
    if method not in methods:
        raise ValueError(f"method must be one of {', '.join(methods)}, but it is {method!r}")

    x = convert(images)
    size = resizing.new_size(x, size, preserve_aspect_ratio)
    if method == "nearest" or (method == "bilinear" and not antialias):
        return resizing.resized(resizing.OPS[method], x, size, half_pixel_centers=True, name=name)
    return resizing.resized(
        resampling.resample, x, size, method=method, antialias=antialias, name=name
    )


def convert_image_dtype(
    image: TensorLike, dtype: DTypeLike, saturate: bool = False, name: str | None = None
) -> Tensor:
    """The image in another dtype. Floats run from 0 to 1, and integers to their greatest value."""
    x, wanted = convert(image), as_dtype(dtype)
    if not (wanted.is_floating or wanted.is_integer):
        raise AttributeError(f"dtype must be a float or an integer, but it is {wanted.name}")
    if x.dtype == wanted or (x.dtype.is_floating and wanted.is_floating):
        return rawops.identity(cast(x, wanted), name=name)

    if wanted.is_floating:
        return rawops.mul(cast(x, wanted), 1 / x.dtype.max, name=name)
    if x.dtype.is_floating:
        x *= wanted.max + 0.5
        x = rawops.clip_by_value(x, float(wanted.min), float(wanted.max)) if saturate else x
        return cast(x, wanted, name)

    old, new = int(x.dtype.max) + 1, int(wanted.max) + 1
    x = rawops.maximum(x, 0) if saturate and wanted.is_unsigned else x
    if old > new:
        return cast(x // (old // new), wanted, name)
    return rawops.mul(cast(x, wanted), new // old, name=name)


def _images(image: TensorLike, most_axes: int | None = None) -> Tensor:
    x = convert(image)
    rank = x.shape.rank
    if rank is not None and (rank < 3 or 0 in x.shape[-3:] or rank > (most_axes or rank)):
        axes = "3 or 4" if most_axes else "at least 3"
        raise ValueError(f"image must have {axes} axes and some pixels, but its shape is {x.shape}")
    return x


def per_image_standardization(image: TensorLike) -> Tensor:
    """Each image in float32, with a mean of 0 and, unless it is uniform, a variance of 1."""
    x, axes = cast(_images(image), float32), [-3, -2, -1]
    least = rawops.rsqrt(cast(rawops.prod(rawops.shape(x)[-3:], 0), float32))
    deviation = rawops.maximum(reduce_std(x, axes, keepdims=True), least)
    return (x - reduce_mean(x, axes, keepdims=True)) / deviation


def random_crop(
    value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None
) -> Tensor:
    """A part of the given size from a random place. `size` has an entry for every axis."""
    x, size = convert(value), cast(convert(size), int32)
    places = rawops.maximum(rawops.shape(x) - size + 1, 1)  # The slice refuses too large a size.
    corner = random.uniform(rawops.shape(size), 0, int32.max, int32, seed) % places
    return rawops.slice(x, corner, size, name=name)


def flip_left_right(image: TensorLike) -> Tensor:
    """One image or a batch, reversed along the width."""
    return rawops.reverse_v2(_images(image, 4), [_WIDTH])


def flip_up_down(image: TensorLike) -> Tensor:
    """One image or a batch, reversed along the height."""
    return rawops.reverse_v2(_images(image, 4), [_HEIGHT])


def _flip_some(image: TensorLike, axis: int, seed: int | None) -> Tensor:
    x = _images(image, 4)
    coins = random.uniform(rawops.concat_v2([rawops.shape(x)[:-3], [1, 1, 1]], 0), seed=seed)
    flipped = rawops.select_v2(coins < 0.5, rawops.reverse_v2(x, [axis]), x)
    flipped.set_shape(x.shape)
    return flipped


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, reversed along the width with a chance of one half."""
    return _flip_some(image, _WIDTH, seed)


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, reversed along the height with a chance of one half."""
    return _flip_some(image, _HEIGHT, seed)
