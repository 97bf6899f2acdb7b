"""Reading and replacing parts of a tensor."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from .tensors import convert_to_tensor

__all__ = ["scatter", "scatter_update", "slice", "slice_update", "unstack"]


def _indices(values: Any) -> Tensor:
    if isinstance(values, list | tuple) and any(isinstance(item, Tensor) for item in values):
        return hl.stack([convert_to_tensor(item, "int32") for item in values])
    return convert_to_tensor(values, "int32")


def scatter(indices: Any, values: Any, shape: Any) -> Tensor:
    """Zeros of `shape`, with `values` added at `indices`."""
    return hl.scatter_nd(_indices(indices), convert_to_tensor(values), _indices(shape))


def _scatter_mul(inputs: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    depth = indices.shape[-1]
    rows = hl.reshape(indices, [-1, 1, depth])
    factors = hl.reshape(updates, hl.concat([[-1, 1], hl.shape(inputs)[depth:]], 0))

    def multiplied(result: Tensor, item: tuple[Tensor, Tensor]) -> Tensor:
        at, factor = item
        return hl.tensor_scatter_nd_update(result, at, hl.gather_nd(result, at) * factor)

    return hl.foldl(multiplied, (rows, factors), inputs)  # type: ignore[no-any-return]


_SCATTERS: dict[str | None, Callable[..., Tensor]] = {
    None: hl.tensor_scatter_nd_update,
    "add": hl.tensor_scatter_nd_add,
    "max": hl.tensor_scatter_nd_max,
    "min": hl.tensor_scatter_nd_min,
    "mul": _scatter_mul,
}


def scatter_update(inputs: Any, indices: Any, updates: Any, reduction: str | None = None) -> Tensor:
    """`inputs`, with `updates` put at `indices` or combined with what is there."""
    if reduction not in _SCATTERS:
        raise ValueError(f"Unsupported reduction: {reduction}")

    inputs = convert_to_tensor(inputs)
    return _SCATTERS[reduction](inputs, _indices(indices), convert_to_tensor(updates, inputs.dtype))


def slice(inputs: Any, start_indices: Any, shape: Any) -> Tensor:
    """The block of `shape` that starts at `start_indices`."""
    return hl.slice(convert_to_tensor(inputs), _indices(start_indices), _indices(shape))


def slice_update(inputs: Any, start_indices: Any, updates: Any) -> Tensor:
    """`inputs`, with a block replaced. As in XLA, a block that would stick out is moved in."""
    inputs = convert_to_tensor(inputs)
    updates = convert_to_tensor(updates, inputs.dtype)

    room = hl.shape(inputs) - hl.shape(updates)
    before = hl.clip_by_value(_indices(start_indices), 0, room)
    margins = hl.stack([before, room - before], axis=1)

    is_inside = hl.pad(hl.ones_like(updates, hl.bool), margins)
    return hl.ensure_shape(hl.where(is_inside, hl.pad(updates, margins), inputs), inputs.shape)


def unstack(x: Any, num: int | None = None, axis: int = 0) -> list[Tensor]:
    """The slices along an axis."""
    return hl.unstack(convert_to_tensor(x), num, axis)
