"""Which rows each shard holds, and which variables."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype, errors
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert_near, dtypes


class Part(NamedTuple):
    """Names one of the variables on each shard: the table itself, or a slot that starts full."""

    name: str
    fill: float | None = None

    def __str__(self) -> str:
        return self.name if self.fill is None else f"{self.name}={self.fill}"


TABLE = Part("table")


class Layout(NamedTuple):
    """A table that is cut into runs of rows, whose lengths differ by at most one."""

    dims: tuple[int, ...]
    dtype: DType
    num_shards: int

    @staticmethod
    def of(shape: ShapeLike, dtype: DTypeLike, num_shards: int) -> Layout:
        """The layout that a user or a file asks for, if there can be one."""
        known, dtype, count = TensorShape(shape), as_dtype(dtype), operator.index(num_shards)
        if not known.is_fully_defined() or not known.rank:
            raise ValueError(f"shape must be fully known, and not a scalar's, but it is {known}")
        if not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
            raise TypeError(f"a table holds numbers or booleans, but dtype is {dtype.name}")

        dims = tuple(known.as_list())
        if not 1 <= count <= dims[0]:
            raise ValueError(
                f"num_shards must be from 1 to the number of rows, {dims[0]}, but it is {count}"
            )
        if max(math.prod(dims) * dtype.size, dims[0] * count) >= 2**63:
            raise ValueError(f"a table of shape {known} in {count} shards overflows 63 bits")
        return Layout(dims, dtype, count)

    def rows(self, shard: int) -> range:
        """The rows of a shard."""
        start, stop = (-(-i * self.dims[0] // self.num_shards) for i in (shard, shard + 1))
        return range(start, stop)

    def shard_dims(self, shard: int) -> list[int]:
        """The shape of a shard."""
        return [len(self.rows(shard)), *self.dims[1:]]

    def checked(self, indices: TensorLike) -> Tensor:
        """Indices as a tensor of int64, each of which is a row of the table."""
        given = convert_near(indices, dtypes.int64)
        if not given.dtype.is_integer:
            raise errors.InvalidArgumentError(
                f"indices must be integers, but they are {given.dtype.name}"
            )

        if given.shape.num_elements():
            flat = rawops.reshape(given, [-1])
            for extreme in (int(rawops.min(flat, 0)), int(rawops.max(flat, 0))):
                if not 0 <= extreme < self.dims[0]:
                    raise errors.InvalidArgumentError(
                        f"indices hold {extreme}, which is not in [0, {self.dims[0]})"
                    )
        return rawops.cast(given, DstT=dtypes.int64)

    def deal(self, indices: Tensor, values: Tensor) -> list[tuple[Tensor, Tensor]]:
        """For each shard, its indices and their values, in order. A scalar value goes to all."""
        flat, count = rawops.reshape(indices, [-1]), self.num_shards
        if values.shape.rank:
            inner = values.shape.as_list()[len(indices.shape) :]
            values = rawops.reshape(values, [flat.shape[0], *inner])
        if count == 1:
            return [(flat, values)]

        owners = rawops.cast(flat * count // self.dims[0], DstT=dtypes.int32)
        picks = rawops.dynamic_partition(flat, owners, num_partitions=count)
        if not values.shape.rank:
            return [(own, values) for own in picks]

        rows = rawops.dynamic_partition(values, owners, num_partitions=count)
        return list(zip(picks, rows, strict=True))
