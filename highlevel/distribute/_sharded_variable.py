"""`ShardedVariable`: a table whose rows are spread over Ray actors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from rawops import Tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike
from rawops._runtime.tensors import Bits, bits_of, lent

from .. import initializers
from .._ops.shapes import concat
from .._state.variable_cast import cast_for_update
from ._actors import Actors
from ._checkpoints import refuse_graphs
from ._initial import first_rows
from ._layout import TABLE, Layout
from ._sharded_table import ShardedTable


class ShardedVariable(ShardedTable):
    """A table whose rows are spread over the Ray cluster that this process has joined.

    An update is checked before any shard changes. It is atomic on each shard, but not across them,
    and is never applied twice. A lost shard gives `UnavailableError` until `restore`. A copy that
    is passed to a Ray task or actor refers to the same rows.

    Args:
        shape: The shape of the whole table. Its first dimension is the one that is cut.
        dtype: The type of the elements.
        num_shards: The number of actors. Each holds a run of consecutive rows.
        initializer: A function of a shape and a dtype, which each shard calls for its own rows.
            By default they are zeros.
        name: What errors call the table.
    """

    def __init__(
        self,
        shape: ShapeLike,
        dtype: DTypeLike = "float32",
        *,
        num_shards: int,
        initializer: Callable[..., TensorLike] | None = None,
        name: str | None = None,
    ) -> None:
        refuse_graphs()
        layout, name = Layout.of(shape, dtype, num_shards), name or "ShardedVariable"
        if initializer is None:
            initializer = initializers.Zeros()
        elif isinstance(initializer, type):
            initializer = initializer()
        if not callable(initializer):
            raise TypeError(
                f"initializer must be a function of a shape and a dtype, not {initializer!r:.80}"
            )

        messages = {i: [first_rows(initializer, layout, i)] for i in range(layout.num_shards)}
        self._attach(Actors(layout, name), layout, TABLE, name)
        self._actors.call("initialize", messages)

    def numpy(self) -> Any:
        """A copy of the whole table, which has to fit in this process."""
        refuse_graphs()
        replies = self._actors.call_all("read", self._part)
        return concat([lent(reply, self.dtype) for reply in replies], 0).numpy()

    def assign(self, value: TensorLike, name: str | None = None) -> ShardedVariable:
        """Replace every row, and return the table."""
        refuse_graphs()
        runs = self._runs(cast_for_update(value, self.dtype))
        self._actors.update("assign", {shard: (self._part, run) for shard, run in runs.items()})
        return self

    def _runs(self, value: Tensor) -> dict[int, Bits]:
        """For each shard, its rows of a whole value."""
        if value.shape != self.shape:
            raise ValueError(
                f"the table's shape is {self.shape}, but the value has the shape {value.shape}"
            )
        bits, runs = bits_of(value), map(self._layout.rows, range(self.num_shards))
        return {shard: bits[run.start : run.stop] for shard, run in enumerate(runs)}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise TypeError(
            f"{self.name!r} is sharded, so it does not become a tensor or an array by itself: use "
            "`sparse_read` for some rows, `numpy` for all, or its own `save`"
        )
