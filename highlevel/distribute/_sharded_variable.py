"""`ShardedVariable`: a table whose rows are spread over Ray actors."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import rawops
from rawops import Tensor, TensorShape, errors
from rawops._runtime import DTypeLike, PathLike, ShapeLike, TensorLike, mode
from rawops._runtime.objects import WeakValues
from rawops._runtime.tensors import Bits, bits_of, from_array, lent

from .. import initializers
from .._autodiff.tape import GradientTape
from .._ops.tensors import IndexedSlices
from .._state.remote import RemoteTable
from .._state.row_tables import RowTable, substituted
from .._state.slots import cast_gradient
from .._state.variable import Variable
from .._state.variable_cast import cast_for_update
from .._state.variable_scatter import indices_and_values
from ._actors import Actors
from ._checkpoints import new_token, read_manifest, refuse_graphs, saving
from ._initial import first_rows
from ._layout import TABLE, Layout, Part

# Tapes and optimizers know a table by identity, so a process has one object for each.
_known = WeakValues()


class ShardedVariable(RemoteTable):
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

    def _attach(self, actors: Actors, layout: Layout, part: Part, name: str) -> None:
        self._actors, self._layout, self._part = actors, layout, part
        self.name, self.shape, self.dtype = name, TensorShape(layout.dims), layout.dtype
        self.trainable = part == TABLE and layout.dtype.is_floating
        _known[actors.id, part] = self

    @property
    def num_shards(self) -> int:
        """The number of shards."""
        return self._layout.num_shards

    # Reading.

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """A snapshot of the rows that `indices` pick. A tape gives them a sparse gradient."""
        refuse_graphs()
        tapes = mode.thread.listeners
        if self.trainable and not all(isinstance(tape, GradientTape) for tape in tapes):
            raise NotImplementedError(
                "a sharded table is not supported in `custom_gradient`: read its rows outside, and "
                "pass them in"
            )

        indices = self._layout.checked(indices)
        rows = self._gather(rawops.reshape(indices, [-1]))
        for tape in tapes if self.trainable else ():
            tape._saw_rows(self, indices, rows)
        return rawops.reshape(rows, [*indices.shape, *self._layout.dims[1:]])

    def _gather(self, indices: Tensor) -> Tensor:
        if not len(indices):
            return initializers.Zeros()([0, *self._layout.dims[1:]], self.dtype)

        dealt = self._layout.deal(indices, rawops.range(0, len(indices), 1))
        touched = {shard: pair for shard, pair in enumerate(dealt) if len(pair[0])}
        messages = {shard: (self._part, bits_of(own)) for shard, (own, _) in touched.items()}
        replies = self._actors.call("gather", messages)

        # Either way the rows are copied, so a tensor that is kept pins nothing in Ray's store.
        if len(replies) == 1:
            return from_array(replies[0], self.dtype)
        places = [places for _, places in touched.values()]
        return rawops.dynamic_stitch(places, [lent(reply, self.dtype) for reply in replies])

    def numpy(self) -> Any:
        """A copy of the whole table, which has to fit in this process."""
        refuse_graphs()
        replies = self._actors.call_all("read", self._part)
        pieces = [lent(reply, self.dtype) for reply in replies]
        return (rawops.concat_v2(pieces, 0) if len(pieces) > 1 else pieces[0]).numpy()

    # Updating.

    def assign(self, value: TensorLike, name: str | None = None) -> ShardedVariable:
        """Replace every row, and return the table."""
        refuse_graphs()
        runs = self._runs(cast_for_update(value, self.dtype))
        self._actors.update("assign", {shard: (self._part, run) for shard, run in runs.items()})
        return self

    def scatter_add(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> ShardedVariable:
        """Add to rows. Repeats accumulate. The arguments are as for a `Variable`."""
        return self._scatter("ResourceScatterAdd", indices, values)

    def scatter_sub(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> ShardedVariable:
        """Subtract from rows. Repeats accumulate. The arguments are as for a `Variable`."""
        return self._scatter("ResourceScatterSub", indices, values)

    def scatter_update(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> ShardedVariable:
        """Replace rows. The last repeat wins. The arguments are as for a `Variable`."""
        return self._scatter("ResourceScatterUpdate", indices, values)

    def _scatter(self, op_name: str, first: TensorLike, second: TensorLike) -> ShardedVariable:
        refuse_graphs()
        indices, values = indices_and_values(first, second)
        shares = self._shares(indices, cast_for_update(values, self.dtype))
        self._actors.update("scatter", {i: (self._part, op_name, *s) for i, s in shares.items()})
        return self

    def _runs(self, value: Tensor) -> dict[int, Bits]:
        """For each shard, its rows of a whole value."""
        if value.shape != self.shape:
            raise ValueError(
                f"the table's shape is {self.shape}, but the value has the shape {value.shape}"
            )
        bits, runs = bits_of(value), map(self._layout.rows, range(self.num_shards))
        return {shard: bits[run.start : run.stop] for shard, run in enumerate(runs)}

    def _shares(
        self, indices: TensorLike, values: Tensor, everywhere: bool = False
    ) -> dict[int, tuple[Bits, Bits]]:
        """The indices and values of a sparse update, for each shard that it touches or for all."""
        indices = self._layout.checked(indices)
        expected = indices.shape.concatenate(self.shape[1:])
        if values.shape.rank and values.shape != expected:
            raise errors.InvalidArgumentError(
                f"the values must be a scalar or have the shape {expected}, a row for each index, "
                f"but their shape is {values.shape}"
            )

        return {
            shard: (bits_of(own), bits_of(rows))
            for shard, (own, rows) in enumerate(self._layout.deal(indices, values))
            if everywhere or len(own)
        }

    # Training.

    def _new_slot(self, name: str, fill: float, others: Sequence[Any]) -> ShardedVariable:
        # The name is all that tells slots apart, so the optimizers of several workers share them.
        taken = {other._part for other in others if self._is_beside(other)}
        names = (f"{name}_{number}" if number else name for number in itertools.count())
        part = next(part for each in names if (part := Part(each, float(fill))) not in taken)
        return _attached(self._actors, self._layout, part, f"{self.name}/{part.name}")

    def _is_beside(self, other: Any) -> bool:
        return isinstance(other, ShardedVariable) and other._actors.id == self._actors.id

    def _step(self, optimizer: Any, gradient: Any, rate: Tensor) -> None:
        refuse_graphs()
        if not self.trainable:
            raise ValueError(f"{self.name!r} is a slot, which cannot be trained")

        state = substituted(optimizer._state_for_step(self, rate), self._for_shards)
        gradient = cast_gradient(gradient, self)

        shares: dict[int, tuple[Bits | None, Bits]] = {}
        if isinstance(gradient, IndexedSlices):
            everywhere = optimizer._visits_all_rows() or state["weight_decay"] is not None
            shares |= self._shares(gradient.indices, gradient.values, everywhere)
        else:
            shares |= {shard: (None, run) for shard, run in self._runs(gradient).items()}
        self._actors.update("step", {i: (type(optimizer), state, *s) for i, s in shares.items()})

    def _for_shards(self, value: Any) -> Any:
        """What a shard is told of something in an optimizer. Other weights stay here."""
        if self._is_beside(value):
            return value._part
        return None if isinstance(value, Variable | RemoteTable) and value.shape != () else value

    # Checkpoints.

    def save(self, folder: PathLike) -> None:
        """Write the table and its slots to a folder that all the nodes share.

        A save that is cut short leaves the previous one whole.
        """
        with saving(folder, self._whole_layout()) as manifest:
            messages = {shard: [manifest.path(shard)] for shard in range(self.num_shards)}
            try:
                written = self._actors.call("save", messages)
            except BaseException:
                manifest.abandon()
                raise
            manifest._replace(parts=list(dict.fromkeys(itertools.chain(*written)))).commit()

    def restore(self, folder: PathLike) -> ShardedVariable:
        """Read what `save` wrote, from any number of shards, and return the table.

        Lost shards come back. No shard changes until all have read their files.
        """
        self._whole_layout()
        manifest, token = read_manifest(folder), new_token()
        manifest.check_fit(self)

        try:
            self._actors.call_all("stage", token, manifest, revive=True)
        except BaseException:
            with contextlib.suppress(errors.UnavailableError):
                self._actors.call_all("discard", token)
            raise

        self._actors.update("commit", dict.fromkeys(range(self.num_shards), [token]))
        return self

    def _whole_layout(self) -> Layout:
        refuse_graphs()
        if self._part != TABLE:
            raise ValueError(f"{self.name!r} is a slot, which is saved and restored with its table")
        return self._layout

    # Python's habits.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise TypeError(
            f"{self.name!r} is sharded, so it does not become a tensor or an array by itself: use "
            "`sparse_read` for some rows, `numpy` for all, or its own `save`"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _attached, (self._actors, self._layout, self._part, self.name)

    def __repr__(self) -> str:
        kind = f"shape={self.shape} dtype={self.dtype.name}"
        return f"<ShardedVariable {self.name!r} {kind} num_shards={self.num_shards}>"


def _attached(actors: Actors, layout: Layout, part: Part, name: str) -> ShardedVariable:
    table: ShardedVariable | None = _known.get((actors.id, part))
    if table is None:
        table = object.__new__(ShardedVariable)
        table._attach(actors, layout, part, name)
    return table
