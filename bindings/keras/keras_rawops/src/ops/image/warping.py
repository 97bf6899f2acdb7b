"""Reading images at places between their pixels."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ... import random
from ...tensors import convert_to_tensor, shape
from ..arguments import check_choice, rank
from ..borders import FILL_MODES, folded
from ..promotion import floats, operand, widened
from .batches import as_batch
from .filters import gaussian_blur

_ORDERS = {"nearest": 0, "bilinear": 1}


def _neighbours(place: Tensor, order: int) -> list[tuple[Tensor, Tensor]]:
    """The indices around places along one axis, each with its weight."""
    if order == 0:
        nearest = hl.sign(place) * hl.floor(hl.abs(place) + 0.5)
        return [(hl.cast(nearest, hl.int32), hl.ones([], place.dtype))]

    below = hl.floor(place)
    index, share = hl.cast(below, hl.int32), place - below
    return [(index, 1 - share), (index + 1, share)]


def _sampled(
    batch: Tensor, places: Sequence[Tensor], order: int, fill_mode: str, fill_value: Any
) -> Tensor:
    """All channels of each image at its places, which have a tensor for each spatial axis."""
    check_choice("fill_mode", fill_mode, FILL_MODES)
    x = widened(floats(batch))
    count, *sides, channels = shape(x)
    pixels = hl.reshape(x, [-1, channels])
    images = hl.reshape(hl.range(count), [-1] + [1] * (rank(places[0]) - 1))

    terms = []
    for corner in itertools.product(*(_neighbours(place, order) for place in places)):
        row, inside = images, hl.constant(True)
        for (index, _), side in zip(corner, sides, strict=True):
            row = row * side + folded(index, side, fill_mode)
            if fill_mode == "constant":
                inside &= (index >= 0) & (index < side)

        values = hl.gather(pixels, row)
        if fill_mode == "constant":
            values = hl.where(inside[..., None], values, convert_to_tensor(fill_value, x.dtype))
        weight = functools.reduce(operator.mul, (weight for _, weight in corner))
        terms.append(values * hl.cast(weight, x.dtype)[..., None])

    total = hl.add_n(terms)
    return hl.cast(total if batch.dtype.is_floating else hl.round(total), batch.dtype)


def map_coordinates(
    inputs: Any, coordinates: Any, order: int, fill_mode: str = "constant", fill_value: Any = 0.0
) -> Tensor:
    """The inputs at places whose coordinates lie along the first axis."""
    check_choice("order", order, _ORDERS.values())
    x, places = operand(inputs), widened(floats(coordinates))
    if rank(places) < 2:
        raise ValueError(f"Invalid coordinates rank: expected at least rank 2, not {places.shape}")
    if places.shape[0] not in (rank(x), None):
        raise ValueError(
            f"First dim of `coordinates` must be the rank of `inputs`, {rank(x)}, but their shape "
            f"is {places.shape}"
        )

    per_axis = hl.unstack(places[:, None], rank(x))
    return _sampled(x[None, ..., None], per_axis, order, fill_mode, fill_value)[0, ..., 0]


def _grid(batch: Tensor) -> tuple[Tensor, Tensor]:
    """The row and the column of each pixel, which broadcast together."""
    rows, columns = (hl.cast(hl.range(side), hl.float32) for side in shape(batch)[1:3])
    return rows[:, None], columns


def affine_transform(
    images: Any,
    transform: Any,
    interpolation: str = "bilinear",
    fill_mode: str = "constant",
    fill_value: Any = 0,
    data_format: str | None = None,
) -> Tensor:
    """The images under projections, whose 8 numbers map each new pixel to a place in the old."""
    check_choice("interpolation", interpolation, _ORDERS)
    batch, restore = as_batch(images, data_format)
    transform = convert_to_tensor(transform, hl.float32)
    if rank(transform) not in (1, 2):
        raise ValueError(f"Invalid transform rank: expected rank 1 or 2, not {transform.shape}")
    if transform.shape[-1] not in (8, None):
        raise ValueError(f"Invalid transform shape: expected 8 numbers, not {transform.shape}")

    y, x = _grid(batch)
    a0, a1, a2, b0, b1, b2, c0, c1 = hl.unstack(hl.reshape(transform, [-1, 1, 1, 8]), axis=-1)
    depth = c0 * x + c1 * y + 1
    places = [(b0 * x + b1 * y + b2) / depth, (a0 * x + a1 * y + a2) / depth]
    return restore(_sampled(batch, places, _ORDERS[interpolation], fill_mode, fill_value))


def compute_homography_matrix(start_points: Any, end_points: Any) -> Tensor:
    """The 8 numbers of the projection that maps four end points to four start points."""
    start, end = (convert_to_tensor(each, hl.float64) for each in (start_points, end_points))
    (u, v), (x, y) = hl.unstack(start, 2, -1), hl.unstack(end, 2, -1)
    one, zero = hl.ones_like(x), hl.zeros_like(x)

    for_u = hl.stack([x, y, one, zero, zero, zero, -u * x, -u * y], -1)
    for_v = hl.stack([zero, zero, zero, x, y, one, -v * x, -v * y], -1)
    numbers = hl.linalg.solve(hl.concat([for_u, for_v], -2), hl.concat([u, v], -1)[..., None])
    return hl.cast(numbers[..., 0], hl.float32)


def perspective_transform(
    images: Any,
    start_points: Any,
    end_points: Any,
    interpolation: str = "bilinear",
    fill_value: Any = 0,
    data_format: str | None = None,
) -> Tensor:
    """The images under the projections that move four start points to four end points."""
    start, end = operand(start_points), operand(end_points)
    for name, points in (("start_points", start), ("end_points", end)):
        if rank(points) not in (2, 3) or not points.shape[-2:].is_compatible_with([4, 2]):
            raise ValueError(f"Invalid {name} shape: expected (4,2) or (N,4,2), not {points.shape}")
    if not start.shape.is_compatible_with(end.shape):
        raise ValueError(
            f"start_points and end_points must have the same shape, not {start.shape} and "
            f"{end.shape}"
        )

    transform = compute_homography_matrix(start, end)
    return affine_transform(images, transform, interpolation, "constant", fill_value, data_format)


def elastic_transform(
    images: Any,
    alpha: Any = 20.0,
    sigma: Any = 5.0,
    interpolation: str = "bilinear",
    fill_mode: str = "reflect",
    fill_value: Any = 0.0,
    seed: Any = None,
    data_format: str | None = None,
) -> Tensor:
    """The images with each pixel displaced by noise, which `sigma` smooths and `alpha` scales."""
    check_choice("interpolation", interpolation, _ORDERS)
    batch, restore = as_batch(images, data_format)

    noise = random.normal([*shape(batch)[:3], 2], 0.0, sigma, hl.float32, seed)
    shifts = gaussian_blur(noise, int(6 * sigma) | 1, sigma, "channels_last")
    down, across = hl.unstack(shifts * convert_to_tensor(alpha, hl.float32), axis=-1)

    y, x = _grid(batch)
    places = [y + down, x + across]
    return restore(_sampled(batch, places, _ORDERS[interpolation], fill_mode, fill_value))
