"""Repeating elements, and reversing parts of sequences."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor, errors
from rawops._runtime import TensorLike, convert, twofold

from ..dtypes import int64
from .tensors import get_static_value


def repeat(
    input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None
) -> Tensor:
    """Each slice along `axis`, as often as `repeats` says: one count for all, or one for each.

    With no axis, the input is flattened first.
    """
    x, counts = convert(input), rawops.cast(repeats, DstT=int64)
    if axis is None or x.shape.rank == 0:
        x = rawops.reshape(x, [-1])
    if counts.shape.rank not in (None, 0, 1):
        raise ValueError(f"repeats must be a scalar or a vector, but its shape is {counts.shape}")

    axis = axis or 0
    length, known = x.shape[axis], get_static_value(convert(repeats))
    if known is not None and (known < 0).any():
        raise errors.InvalidArgumentError(f"repeats must not be negative, but it is {known}")
    if length is not None and counts.shape.num_elements() not in (None, 1, length):
        message = f"repeats must have 1 or {length} entries, but its shape is {counts.shape}"
        raise twofold(ValueError, errors.InvalidArgumentError, message)

    if counts.shape.num_elements() == 1 and x.shape.rank is not None:
        return _repeat_each(x, rawops.reshape(counts, []), axis, name)

    places = rawops.shape(x)[axis] if length is None else length
    ends = rawops.cumsum(rawops.broadcast_to(counts, [places]), 0)
    total = rawops.sum(ends[-1:], 0)
    steps = rawops.range(convert(0, int64), total, convert(1, int64))
    sources = rawops.upper_bound(ends[None], steps[None])[0]

    if known is not None and (known.size != 1 or length is not None):
        sources.set_shape([known.sum() * (length if known.size == 1 else 1)])
    return rawops.gather_v2(x, sources, axis, name=name)


def _repeat_each(x: Tensor, count: Tensor, axis: int, name: str | None) -> Tensor:
    """One count for all needs no indices, and its gradient is dense."""
    axis = range(len(x.shape))[axis]
    shape, known = rawops.shape(x, out_type=int64), get_static_value(count)
    sizes = [shape[i] if size is None else convert(size, int64) for i, size in enumerate(x.shape)]
    before, after = sizes[:axis], sizes[axis + 1 :]

    copies = rawops.expand_dims(x, axis + 1)
    copies = rawops.broadcast_to(copies, rawops.pack([*before, sizes[axis], count, *after]))
    result = rawops.reshape(copies, rawops.pack([*before, sizes[axis] * count, *after]), name=name)

    length = x.shape[axis]
    if known is not None and length is not None:
        result.set_shape([*x.shape[:axis], int(known) * length, *x.shape[axis + 1 :]])
    return result


def meshgrid(*args: TensorLike, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    """For n vectors, the n coordinates of each point of their grid.

    With "xy" the first two axes are swapped, as in a picture. With "ij" they are not.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', but it is {indexing!r}")

    axes = list(range(len(args)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])

    lines = [
        rawops.reshape(vector, [-1 if other == axis else 1 for other in range(len(args))])
        for vector, axis in zip(args, axes, strict=True)
    ]
    shape: Any = [lines[axes[axis]].shape[axis] for axis in range(len(args))]
    shape = [rawops.size(lines[axes[axis]]) if n is None else n for axis, n in enumerate(shape)]
    return [rawops.broadcast_to(line, shape, name=name) for line in lines]


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps along `seq_axis`, for each i along `batch_axis`."""
    if seq_axis is None:
        raise TypeError("seq_axis must be an integer, but it is None")
    return rawops.reverse_sequence(
        input, seq_lengths, seq_dim=seq_axis, batch_dim=batch_axis or 0, name=name
    )
