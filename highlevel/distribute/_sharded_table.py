"""What the tables on Ray share: dealing work out to the shards, training, and checkpoints."""

from __future__ import annotations

import contextlib
import itertools
import math
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import rawops
from rawops import Tensor, errors
from rawops._runtime import PathLike, TensorLike, dtypes, mode
from rawops._runtime.objects import WeakValues
from rawops._runtime.tensors import Bits, bits_of, from_array, lent

from .. import initializers
from .._autodiff.tape import GradientTape
from .._ops.tensors import IndexedSlices
from .._state.remote import RemoteTable
from .._state.row_tables import substituted
from .._state.slots import cast_gradient
from .._state.variable import Variable
from .._state.variable_cast import cast_for_update
from .._state.variable_scatter import indices_and_values
from ._actors import Actors
from ._checkpoints import new_token, read_manifest, refuse_graphs, saving
from ._layout import TABLE, Layout, Part, sent

if TYPE_CHECKING:
    from typing_extensions import Self

# Ray puts a reply of up to this size in its message. It pickles all but bytes, which costs more.
_MOST_INLINE_BYTES = 100_000

# Tapes and optimizers know a table by identity, so a process has one object for each.
_known = WeakValues()


class ShardedTable(RemoteTable):
    """The base of `ShardedVariable` and `ShardedKeyedVariable`."""

    _scatters = "ResourceScatter"  # How the names of the shards' ops start.

    def _attach(self, actors: Actors, layout: Layout, part: Part, name: str) -> None:
        self._actors, self._layout, self._part = actors, layout, part
        self.name, self.shape, self.dtype = name, layout.shape, layout.dtype
        self.trainable = part == TABLE and layout.dtype.is_floating
        self._restoring = threading.Lock()  # A commit ends the restores that overlap it.
        _known[actors.id, part] = self

    @classmethod
    def _attached(cls, actors: Actors, layout: Layout, part: Part, name: str) -> Self:
        table: Self | None = _known.get((actors.id, part))
        if table is None:
            table = object.__new__(cls)
            table._attach(actors, layout, part, name)
        return table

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

        if self.num_shards == 1:
            return self._gather_from_one(indices)

        dealt = self._layout.deal(indices, rawops.range(0, len(indices), 1))
        touched = {shard: pair for shard, pair in enumerate(dealt) if len(pair[0])}
        messages = {shard: (self._part, sent(own)) for shard, (own, _) in touched.items()}
        replies = self._actors.call("gather", messages)

        # Either way the rows are copied, so a tensor that is kept pins nothing in Ray's store.
        if len(replies) == 1:
            return from_array(replies[0], self.dtype)
        places = [places for _, places in touched.values()]
        return rawops.dynamic_stitch(places, [lent(reply, self.dtype) for reply in replies])

    def _gather_from_one(self, indices: Tensor) -> Tensor:
        dims = [len(indices), *self._layout.dims[1:]]
        is_small = math.prod(dims) * self.dtype.size <= _MOST_INLINE_BYTES

        if is_small and self._part == TABLE and indices.dtype is dtypes.int64:
            (data,) = self._actors.call("gather_bytes", {0: [bits_of(indices).tobytes()]})
            return from_array(np.frombuffer(data, f"u{self.dtype.size}").reshape(dims), self.dtype)

        (rows,) = self._actors.call("gather", {0: (self._part, sent(indices))})
        return from_array(rows, self.dtype)

    # Updating.

    def scatter_add(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Self:
        """Add to rows. Repeats accumulate. The arguments are as for a `Variable`."""
        return self._scatter("Add", indices, values)

    def scatter_sub(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Self:
        """Subtract from rows. Repeats accumulate. The arguments are as for a `Variable`."""
        return self._scatter("Sub", indices, values)

    def scatter_update(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Self:
        """Replace rows. The last repeat wins. The arguments are as for a `Variable`."""
        return self._scatter("Update", indices, values)

    def _scatter(self, verb: str, first: TensorLike, second: TensorLike) -> Self:
        refuse_graphs()
        indices, values = indices_and_values(first, second)
        shares = self._shares(indices, cast_for_update(values, self.dtype))
        self._actors.update(
            "scatter", {i: (self._part, self._scatters + verb, *s) for i, s in shares.items()}
        )
        return self

    def _runs(self, value: Tensor) -> dict[int, Bits]:
        """For each shard, its rows of a whole value."""
        raise TypeError(
            f"the gradient of {self.name!r} must be IndexedSlices, with keys as indices"
        )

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
            shard: (sent(own), bits_of(rows))
            for shard, (own, rows) in enumerate(self._layout.deal(indices, values))
            if everywhere or len(own) or self._layout.key_dtype  # There each update ages all rows.
        }

    # Training.

    def _new_slot(self, name: str, fill: float, others: Sequence[Any]) -> Self:
        # The name is all that tells slots apart, so the optimizers of several workers share them.
        taken = {other._part for other in others if self._is_beside(other)}
        names = (f"{name}_{number}" if number else name for number in itertools.count())
        part = next(part for each in names if (part := Part(each, float(fill))) not in taken)
        return self._attached(self._actors, self._layout, part, f"{self.name}/{part.name}")

    def _is_beside(self, other: Any) -> bool:
        return isinstance(other, ShardedTable) and other._actors.id == self._actors.id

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

    def restore(self, folder: PathLike) -> Self:
        """Read what `save` wrote, from any number of shards, and return the table.

        Lost shards come back. No shard changes until all have read their files.
        """
        self._whole_layout()
        manifest, token = read_manifest(folder), new_token()
        manifest.check_fit(self)

        with self._restoring:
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

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), self._actors, self._layout, self._part, self.name)

    def __repr__(self) -> str:
        kind = f"shape={self.shape} dtype={self.dtype.name}"
        return f"<{type(self).__name__} {self.name!r} {kind} num_shards={self.num_shards}>"


def _unpickled(kind: type[ShardedTable], *parts: Any) -> ShardedTable:
    """Ray pickles a class's method with its globals, but a function by its name."""
    return kind._attached(*parts)
