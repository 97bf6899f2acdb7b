"""Which rows each shard holds, and which variables."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype, errors
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, convert_near, dtypes
from rawops._runtime.tensors import Bits, bits_of, from_array

from .._state.keyed import checked_keys


def sent(indices: Tensor) -> Bits:
    """Indices or keys as they travel."""
    return indices.numpy() if indices.dtype is dtypes.string else bits_of(indices)


def received(indices: Bits) -> Tensor:
    """What `sent` gave, as a tensor again. It is a copy, since a step may outlast the array."""
    return (
        convert(indices, dtypes.string)
        if indices.dtype == object
        else from_array(indices, dtypes.int64)
    )


class Part(NamedTuple):
    """Names one of the variables on each shard: the table itself, or a slot that starts full."""

    name: str
    fill: float | None = None

    def __str__(self) -> str:
        return self.name if self.fill is None else f"{self.name}={self.fill}"


TABLE = Part("table")


_HASH_BITS = 31
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64


class Layout(NamedTuple):
    """A table that is cut into runs of rows, whose lengths differ by at most one.

    With a `key_dtype`, a key's hash stands for the number of its row.
    """

    dims: tuple[int, ...]
    dtype: DType
    num_shards: int
    key_dtype: DType | None = None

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

    @staticmethod
    def by_keys(row: ShapeLike, dtype: DTypeLike, num_shards: int, key_dtype: DTypeLike) -> Layout:
        """The same for a keyed table."""
        plain = Layout.of(TensorShape([2**_HASH_BITS]).concatenate(row), dtype, num_shards)
        return plain._replace(key_dtype=as_dtype(key_dtype))

    @property
    def shape(self) -> TensorShape:
        """The shape of the whole."""
        return TensorShape([None if self.key_dtype else self.dims[0], *self.dims[1:]])

    def rows(self, shard: int) -> range:
        """The rows of a shard."""
        start, stop = (-(-i * self.dims[0] // self.num_shards) for i in (shard, shard + 1))
        return range(start, stop)

    def shard_dims(self, shard: int) -> list[int]:
        """The shape of a shard."""
        return [len(self.rows(shard)), *self.dims[1:]]

    def checked(self, indices: TensorLike) -> Tensor:
        """Indices as a tensor of int64, each of which is a row of the table; or else keys."""
        if self.key_dtype:
            return checked_keys(indices, self.key_dtype)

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

    def owners(self, indices: Tensor) -> Tensor:
        """The shard of each index or key. Checkpoints depend on this, so it can never change."""
        if self.key_dtype is dtypes.string:
            indices = rawops.string_to_hash_bucket_fast(indices, num_buckets=2**_HASH_BITS)
        elif self.key_dtype:
            top = rawops.right_shift(indices * _GOLDEN, 64 - _HASH_BITS)
            indices = rawops.bitwise_and(top, 2**_HASH_BITS - 1)
        return rawops.cast(indices * self.num_shards // self.dims[0], DstT=dtypes.int32)

    def deal(self, indices: Tensor, values: Tensor) -> list[tuple[Tensor, Tensor]]:
        """For each shard, its indices and their values, in order. A scalar value goes to all."""
        flat, count = rawops.reshape(indices, [-1]), self.num_shards
        if values.shape.rank:
            inner = values.shape.as_list()[len(indices.shape) :]
            values = rawops.reshape(values, [flat.shape[0], *inner])
        if count == 1:
            return [(flat, values)]

        owners = self.owners(flat)
        picks = rawops.dynamic_partition(flat, owners, num_partitions=count)
        if not values.shape.rank:
            return [(own, values) for own in picks]

        rows = rawops.dynamic_partition(values, owners, num_partitions=count)
        return list(zip(picks, rows, strict=True))
