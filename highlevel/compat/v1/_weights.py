"""Lining up labels, predictions and weights, for losses and metrics."""

from __future__ import annotations

import highlevel
from rawops import Tensor
from rawops._runtime import TensorLike, convert


def squeezed_to(value: TensorLike, rank: int | None) -> Tensor:
    """A value without its last dimension, if that can be 1 and is one more than `rank` needs."""
    tensor = convert(value)
    if rank is not None and tensor.shape.rank == rank + 1 and tensor.shape[-1] in (1, None):
        return highlevel.squeeze(tensor, [-1])
    return tensor


def broadcast_weights(weights: TensorLike, values: Tensor) -> Tensor:
    """Weights as float32 in the shape of the values. They are a scalar, or have the same rank."""
    weights = highlevel.cast(weights, highlevel.float32)
    ours, theirs = weights.shape, values.shape

    if ours.rank and theirs.rank is not None:
        sizes = zip(ours, theirs, strict=False)
        if ours.rank != theirs.rank or any(
            a not in (1, None, b) and b is not None for a, b in sizes
        ):
            raise ValueError(
                f"weights must be a scalar, or broadcast to {theirs} and have that rank, but their "
                f"shape is {ours}"
            )
    return highlevel.broadcast_to(weights, highlevel.shape(values))
