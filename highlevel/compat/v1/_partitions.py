"""Variables that are cut along one axis into parts, and the rules for how many."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import highlevel
from highlevel import DType, Tensor, TensorShape
from highlevel._checkpoints.by_name import Part, part_of
from rawops._runtime import TensorLike

_Partitioner = Callable[..., list[int]]


class PartitionedVariable:
    """What `get_variable` gives under a partitioner. It iterates over its parts.

    Ops take it for the whole tensor, and `embedding_lookup` reads only the rows that it needs.
    """

    def __init__(self, parts: Sequence[Any]) -> None:
        self._parts = list(parts)
        self.name, self.shape, self._axis, _ = parts[0]._part
        self.dtype = parts[0].dtype

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        shape: TensorShape = self.shape
        return shape

    def as_tensor(self) -> Tensor:
        """The values of the parts, joined."""
        return highlevel.concat(self._parts, self._axis)

    _as_dense_tensor = as_tensor

    def _tables(self) -> list[Any]:
        return self._parts if self._axis == 0 else [self.as_tensor()]

    def _update(self, how: str, value: TensorLike, name: str | None, read_value: bool) -> list[Any]:
        whole = highlevel.ensure_shape(self._parts[0]._cast(value), self.shape)
        return [
            getattr(v, how)(part_of(whole, v._part, v.shape), name=name, read_value=read_value)
            for v in self._parts
        ]

    def assign(
        self,
        value: TensorLike,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> list[Any]:
        """Give each part its slice of a value, and list the results."""
        return self._update("assign", value, name, read_value)

    def assign_add(
        self,
        value: TensorLike,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> list[Any]:
        """Add to each part its slice of a value, and list the results."""
        return self._update("assign_add", value, name, read_value)

    def assign_sub(
        self,
        value: TensorLike,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> list[Any]:
        """Subtract from each part its slice of a value, and list the results."""
        return self._update("assign_sub", value, name, read_value)


def partitioned(
    name: str, whole: Tensor, partitioner: _Partitioner, make: Callable[[str, Tensor], Any]
) -> PartitionedVariable:
    """Cut an initial value as evenly as can be, the longer parts first, and `make` each part."""
    shape = TensorShape(whole.shape)
    if not shape.is_fully_defined():
        raise ValueError(f"{name} is partitioned, so its shape must be fully defined, not {shape}")

    counts = list(partitioner(shape=shape, dtype=whole.dtype))
    axes = [axis for axis, count in enumerate(counts) if count != 1] or [0]
    if len(counts) != len(shape) or len(axes) > 1 or not 0 < counts[axes[0]] <= shape[axes[0]]:
        raise ValueError(
            f"a partitioner must give a count for each axis of {shape}, all but one of them 1 and "
            f"none above its dimension, but for {name} it gave {counts}"
        )

    (axis,), dims = axes, shape.as_list()
    short, longer = divmod(shape[axis], counts[axis])
    parts = []
    for i in range(counts[axis]):
        part = Part(name, shape, axis, i * short + min(i, longer))
        dims[axis] = short + (i < longer)
        parts.append(make(f"{name}/part_{i}", part_of(whole, part, TensorShape(dims))))
        parts[-1]._part = part
    return PartitionedVariable(parts)


def _along(axis: int, count: Callable[[int, int], int], string_bytes: int = 0) -> _Partitioner:
    """`count` takes the length of the axis and the bytes of the whole."""

    def partitioner(shape: TensorShape, dtype: DType = highlevel.float32) -> list[int]:
        dims = TensorShape(shape).as_list()
        if not -len(dims) <= axis < len(dims):
            raise ValueError(f"cannot partition the shape {shape} along the axis {axis}")

        size = math.prod(dims) * (string_bytes if dtype is highlevel.string else dtype.size)
        counts = [1] * len(dims)
        counts[axis] = max(1, min(dims[axis], count(dims[axis], size))) if size else 1
        return counts

    return partitioner


def fixed_size_partitioner(num_shards: int, axis: int = 0) -> _Partitioner:
    """A partitioner that makes this many parts, if the axis is that long."""
    return _along(axis, lambda *_: num_shards, string_bytes=1)


def variable_axis_size_partitioner(
    max_shard_bytes: int,
    axis: int = 0,
    bytes_per_string_element: int = 16,
    max_shards: int | None = None,
) -> _Partitioner:
    """A partitioner that keeps parts within `max_shard_bytes`, as far as `max_shards` can."""
    if max_shard_bytes < 1 or (max_shards is not None and max_shards < 1):
        raise ValueError("max_shard_bytes and max_shards must be positive")

    def count(length: int, size: int) -> int:
        slices_in_each = max(1, max_shard_bytes * length // size)
        return min(math.ceil(length / slices_in_each), max_shards or length)

    return _along(axis, count, bytes_per_string_element)


def min_max_variable_partitioner(
    max_partitions: int = 1,
    axis: int = 0,
    min_slice_size: int = 256 << 10,
    bytes_per_string_element: int = 16,
) -> _Partitioner:
    """A partitioner that makes a part for each `min_slice_size` bytes, up to `max_partitions`."""

    def count(_: int, size: int) -> int:
        return min(max_partitions, math.ceil(size / min_slice_size))

    return _along(axis, count, bytes_per_string_element)
