"""The methods of resizing that have no op: each new pixel is a weighted mean of the old near it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import rawops
from rawops import Tensor

from .._ops.elementwise import cast
from .._ops.indexing import where
from .._ops.making import range
from .._ops.products import einsum
from ..dtypes import float32, int32

_CUBIC_STEPS = 1024  # TensorFlow's plain bicubic reads its weights from a table of so many.


def _keys_cubic(x: Tensor) -> Tensor:
    return where(x < 1, (1.5 * x - 2.5) * x * x + 1, -0.5 * (x - 1) * (x - 2) ** 2)


def _mitchell_cubic(x: Tensor) -> Tensor:
    return where(x < 1, (21 * x - 36) * x * x + 16, (8 - 7 * x) * (x - 2) ** 2) / 18


def _lanczos(lobes: int, x: Tensor) -> Tensor:
    angle = math.pi * rawops.maximum(x, 1e-6)
    return lobes * rawops.sin(angle) * rawops.sin(angle / lobes) / (angle * angle)


# For each method, how far it reaches, and the weight of a pixel at a distance below that.
_KERNELS: dict[str, tuple[float, Callable[[Tensor], Tensor]]] = {
    "bilinear": (1, lambda x: 1 - x),
    "bicubic": (2, _keys_cubic),
    "mitchellcubic": (2, _mitchell_cubic),
    "gaussian": (1.5, lambda x: rawops.exp(-2 * x * x)),
    "lanczos3": (3, partial(_lanczos, 3)),
    "lanczos5": (5, partial(_lanczos, 5)),
}
METHODS = (*_KERNELS, "area")


def pixel_weights(method: str, distances: Tensor) -> Tensor:
    """What old pixels count for at these distances from a new one, for any method but area."""
    reach, kernel = _KERNELS[method]
    return where(distances < reach, kernel(distances), 0)


def _taps(old: Tensor, new: Tensor, method: str, antialias: bool) -> tuple[Tensor, Tensor]:
    """For each new pixel along an axis, a row of old pixels and a row of their weights."""
    ratio = cast(old, float32) / cast(new, float32)
    centres = ((cast(range(new), float32) + 0.5) * ratio - 0.5)[:, None]
    if method == "bicubic" and not antialias:
        centres = rawops.round(centres * _CUBIC_STEPS) / _CUBIC_STEPS

    stretch = rawops.maximum(ratio, 1) if antialias else rawops.ones_like(ratio)
    reach = (ratio + 1) / 2 if method == "area" else _KERNELS[method][0] * stretch
    sources = cast(rawops.ceil(centres - reach), int32) + range(cast(2 * reach, int32) + 1)
    distances = abs(cast(sources, float32) - centres)

    if method == "area":
        weights = rawops.minimum(reach - distances, rawops.minimum(ratio, 1))
    else:
        weights = _KERNELS[method][1](distances / stretch)
    weights = where((distances < reach) & (sources >= 0) & (sources < old), weights, 0)
    weights /= rawops.sum(weights, 1, keep_dims=True)
    return rawops.clip_by_value(sources, 0, old - 1), weights


def resample(
    batch: Tensor, size: Tensor, method: str, antialias: bool, name: str | None = None
) -> Tensor:
    """A batch in float32 at a new size. Antialiasing widens the kernel where an axis shrinks."""
    x, old = cast(batch, float32), rawops.shape(batch)
    for axis, equation in ((1, "bhtwc,ht->bhwc"), (2, "bhwtc,wt->bhwc")):
        sources, weights = _taps(old[axis], size[axis - 1], method, antialias)
        x = einsum(equation, rawops.gather_v2(x, sources, axis), weights)
    return rawops.reshape(x, [old[0], size[0], size[1], old[3]], name=name)
