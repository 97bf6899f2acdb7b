"""`ShardedKeyedVariable`: a keyed variable whose rows are spread over Ray actors."""

from __future__ import annotations

import operator
from typing import Any

import rawops
from rawops import DType, Tensor, errors
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, dtypes
from rawops._runtime.tensors import from_array

from .._state.keyed import checked_options
from ._actors import Actors
from ._checkpoints import refuse_graphs
from ._keyed_shard import KeyedShard
from ._layout import TABLE, Layout, received, sent
from ._sharded_table import ShardedTable


class ShardedKeyedVariable(ShardedTable):
    """A `KeyedVariable` that is spread over a Ray cluster by its keys' hashes.

    It has the promises of `ShardedVariable`, and the other arguments of `KeyedVariable`. Each of
    the `num_shards` actors evicts by itself, from an equal share of `max_rows`.
    """

    _scatters = "KeyedScatter"

    def __init__(
        self,
        shape: ShapeLike,
        key_dtype: DTypeLike = dtypes.int64,
        dtype: DTypeLike = dtypes.float32,
        initializer: Any = None,
        max_rows: int | None = None,
        min_count: int = 1,
        *,
        num_shards: int,
        name: str | None = None,
    ) -> None:
        refuse_graphs()
        layout = Layout.by_keys(shape, dtype, num_shards, key_dtype)
        if max_rows is not None and operator.index(max_rows) < layout.num_shards:
            raise ValueError(f"max_rows must be at least num_shards, but it is {max_rows}")

        share = max_rows and max_rows // layout.num_shards
        options = checked_options(shape, key_dtype, dtype, initializer, share, min_count)
        name = name or "ShardedKeyedVariable"
        self._attach(Actors(layout, name, KeyedShard, options), layout, TABLE, name)
        self._actors.call_all("start")

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys."""
        assert self._layout.key_dtype
        return self._layout.key_dtype

    def size(self) -> Tensor:
        """The number of rows."""
        refuse_graphs()
        return convert(sum(self._actors.call_all("size")), dtypes.int64)

    def contains(self, keys: TensorLike) -> Tensor:
        """Whether each key has a row."""
        refuse_graphs()
        keys = self._layout.checked(keys)
        flat = rawops.reshape(keys, [-1])

        shares, places = zip(*self._layout.deal(flat, rawops.range(0, len(flat), 1)), strict=True)
        replies = self._actors.call("contains", {i: [sent(own)] for i, own in enumerate(shares)})
        found = rawops.dynamic_stitch(places, [from_array(x, dtypes.bool) for x in replies])
        return rawops.reshape(found, keys.shape)

    def items(self) -> tuple[Tensor, Tensor]:
        """All the keys that have rows, and those rows, which have to fit in this process."""
        refuse_graphs()
        replies = self._actors.call_all("items", self._part)
        keys = [received(keys) for keys, _ in replies]
        rows = [from_array(rows, self.dtype) for _, rows in replies]
        return rawops.concat_v2([keys[0][:0], *keys], 0), rawops.concat_v2([rows[0][:0], *rows], 0)

    def remove(self, keys: TensorLike) -> ShardedKeyedVariable:
        """Drop the rows of those of the keys that have one, and return the table."""
        self._refuse_slot()
        dealt = self._layout.deal(self._layout.checked(keys), convert(0))
        self._actors.update(
            "remove", {i: [sent(own)] for i, (own, _) in enumerate(dealt) if len(own)}
        )
        return self

    def expire(self, age: int) -> Tensor:
        """Drop the rows that the last `age` updates did not touch, and give their number."""
        self._refuse_slot()
        shards = range(self.num_shards)
        if (age := operator.index(age)) < 0:
            raise errors.InvalidArgumentError(f"age must be 0 or more, but it is {age}")
        return convert(
            sum(self._actors.update("expire", dict.fromkeys(shards, [age]))), dtypes.int64
        )

    def _scatter(self, verb: str, first: TensorLike, second: TensorLike) -> ShardedKeyedVariable:
        self._refuse_slot()
        return super()._scatter(verb, first, second)

    def _refuse_slot(self) -> None:
        refuse_graphs()
        if self._part != TABLE:
            raise ValueError(f"{self.name!r} is a slot, which only its optimizer changes")
