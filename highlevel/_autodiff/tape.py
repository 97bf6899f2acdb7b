"""`GradientTape`: gradients and Jacobians of what it recorded."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, mode, scopes
from rawops._runtime.gradients import TapeCore

from .. import nest
from .._graphs.functional import map_fn
from .._ops.making import zeros
from .._ops.shapes import concat, ensure_shape
from .._ops.tensors import IndexedSlices
from .._state.remote import RemoteTable
from .._state.trackable import unwrapped
from .._state.variable import Variable
from .gradients import (
    UnconnectedGradients,
    finished_gradient,
    holds_one_seed,
    is_keyed,
    seeds_for,
    source_tensor,
)


def _of_table(
    table: RemoteTable, lookups: list[IndexedSlices], found: Iterator[Any], unconnected: Any
) -> IndexedSlices | None:
    """A table's gradient, from the next one in `found` for each of its lookups."""
    pairs = zip(lookups, found, strict=False)
    parts = [(convert(rows), lookup.indices) for lookup, rows in pairs if rows is not None]
    if not parts:
        if UnconnectedGradients(unconnected) is UnconnectedGradients.NONE:
            return None
        no_keys = zeros([0], getattr(table, "key_dtype", "int64"))
        parts = [(zeros([0, *table.shape[1:]], table.dtype), no_keys)]

    values, indices = (concat(column, 0) for column in zip(*parts, strict=True))
    return IndexedSlices(values, indices, convert(table.shape) if table.shape[0] else None)


def _flat(sources: Any) -> list[Any]:
    return list(map(unwrapped, nest.flatten(sources)))


def _leaves(seeds: Any, targets: Sequence[Tensor]) -> list[Any]:
    """The seeds in a nest. In a list with one for each target, any inner list is a seed."""
    if isinstance(seeds, list | tuple) and len(seeds) == len(targets):
        leaves = nest.flatten(seeds)
        return leaves if len(leaves) == len(targets) else list(seeds)
    return nest.flatten(seeds)


class GradientTape(scopes.Scope):
    """Records ops inside `with`, so that their gradients can be computed.

    It watches the trainable variables that are used, unless `watch_accessed_variables` is False,
    and whatever `watch` is given. Unless it is `persistent`, it gives one gradient and then frees
    what it holds. Tapes nest, for higher derivatives.
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = persistent
        self._watches_accessed = watch_accessed_variables
        self._core: TapeCore | None = None
        self._variables: dict[int, Any] = {}
        self._lookups: dict[RemoteTable, list[IndexedSlices]] = {}
        self._is_recording = False
        self._is_spent = False

    def _enter(self) -> GradientTape:
        if self._is_recording:
            raise ValueError("the tape is already recording")
        if self._core is None:
            self._core, self._is_spent = TapeCore(mode.current_graph()), False
            self._variables.clear()

        self._core.begin()
        scopes.assign(self, "_is_recording", True)
        scopes.include(mode.listening(self))
        return self

    def _exit(self, has_failed: bool) -> None:
        if self._is_recording and self._core is not None:
            self._core.end()  # It refuses any thread but the one that began.

    def _open_core(self) -> TapeCore:
        if self._is_spent:
            raise RuntimeError("this tape has given its gradient: for more, use persistent=True")
        if self._core is None:
            raise RuntimeError("the tape has recorded nothing: use it in a `with` statement")
        return self._core

    def _saw(self, variable: Variable) -> None:
        """A variable is being used on this thread."""
        if self._watches_accessed and variable.trainable and id(variable) not in self._variables:
            assert self._core
            if self._core.graph is not None or variable._eager is not None:
                self._variables[id(variable)] = variable
                self._core.watch(variable._handle)

    def _saw_rows(self, table: RemoteTable, indices: Tensor, rows: Tensor) -> None:
        """A list of rows has come from other processes. They stand for the table on the tape."""
        if self._watches_accessed or id(table) in self._variables:
            self.watch([table, rows])
            lookup = IndexedSlices(rows, rawops.reshape(indices, [-1]))
            self._lookups.setdefault(table, []).append(lookup)

    def _sources_of_step(self, pointers: list[Any]) -> tuple[int, ...] | None:
        """Which of a call's C tensors it watches; or None if it may want a second derivative."""
        assert self._core
        is_first_order = not self._persistent and self._core.graph is None
        return self._core.watched_among(pointers) if is_first_order else None

    def _watches(self, variable: Variable) -> bool:
        is_automatic = self._watches_accessed and variable.trainable
        return (is_automatic and variable.dtype.is_floating) or id(variable) in self._variables

    def watch(self, tensor: Any) -> None:
        """Record what depends on these tensors or variables, from now on."""
        core = self._open_core()

        for item in _flat(tensor):
            if isinstance(item, RemoteTable):
                self._variables[id(item)] = item
                continue
            if isinstance(item, Variable) or is_keyed(item):
                self._variables[id(item._root())] = item._root()
            elif not isinstance(item, Tensor) and not hasattr(item, "_components"):
                raise ValueError(f"only tensors and variables can be watched, not {item!r:.80}")

            for part in item._components() if hasattr(item, "_components") else [item]:
                core.watch(source_tensor(part))

    def watched_variables(self) -> tuple[Variable, ...]:
        """The variables that are watched, in the order that they were made, and then any tables."""
        return tuple(
            sorted(self._variables.values(), key=lambda v: getattr(v, "_serial", math.inf))
        )

    @scopes.scope
    def stop_recording(self) -> None:
        """A context whose ops this tape does not record."""
        if not self._is_recording:
            raise RuntimeError("the tape is not recording")

        scopes.on_exit(lambda: self._is_recording or self.__enter__())
        self.__exit__()

    def reset(self) -> None:
        """Forget what was watched and recorded."""
        self._open_core().reset()
        self._variables.clear()
        self._lookups.clear()

    def _answer(self, compute: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
        """`compute(*arguments)`, which is the last use of a tape that is not persistent."""
        self._open_core()
        if self._persistent:
            return compute(*arguments)

        self.__exit__()
        try:
            return compute(*arguments)
        finally:
            self._core, self._is_spent = None, True
            self._lookups.clear()

    def _gradient(
        self, targets: Sequence[Tensor], seeds: Any, sources: Sequence[Any], unconnected: Any
    ) -> list[Any]:
        tensors = []
        for source in sources:
            if isinstance(source, RemoteTable):
                return self._gradient_with_tables(targets, seeds, sources, unconnected)
            tensors.append(source_tensor(source))

        found = self._open_core().gradient(targets, seeds_for(seeds, targets), tensors)
        return [finished_gradient(raw, sources[i], unconnected) for i, raw in enumerate(found)]

    def _gradient_with_tables(
        self, targets: Sequence[Tensor], seeds: Any, sources: Sequence[Any], unconnected: Any
    ) -> list[Any]:
        groups = [
            [lookup.values for lookup in self._lookups.get(source, ())]
            if isinstance(source, RemoteTable)
            else [source]
            for source in sources
        ]
        flat = [member for group in groups for member in group]
        found = iter(self._gradient(targets, seeds, flat, unconnected))

        return [
            _of_table(source, self._lookups.get(source, []), found, unconnected)
            if isinstance(source, RemoteTable)
            else next(found)
            for source in sources
        ]

    def _target(self, target: Any) -> Tensor:
        if target is None:
            raise TypeError("a target must be a tensor, but it is None")
        if isinstance(unwrapped(target), Variable) and not self._is_recording:
            with self:  # Its read has to be on the tape.
                return convert(target)
        return convert(target)

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        """The gradient of the sum of the targets for each source, in the structure of `sources`.

        `output_gradients` weights the targets. A source that only had rows gathered from it gets
        `IndexedSlices`, and one that no target depends on gets None.
        """
        unconnected = unconnected_gradients
        if type(unconnected) is not UnconnectedGradients:
            unconnected = UnconnectedGradients(unconnected)
        self._open_core()

        targets = list(map(self._target, nest.flatten(target)))
        if output_gradients is not None:
            is_list = nest.is_nested(target) or holds_one_seed(output_gradients, targets[0])
            output_gradients = _leaves(output_gradients, targets) if is_list else [output_gradients]

        flat = _flat(sources)
        found = self._answer(self._gradient, targets, output_gradients, flat, unconnected)
        return nest.pack_sequence_as(sources, found)

    def _rows(
        self, target: Tensor, seed_shape: Tensor, sources: Sequence[Any], unconnected: Any
    ) -> list[Tensor | None]:
        """For each source, its gradients stacked: one for each one-hot seed of `seed_shape`."""
        count, shape = rawops.prod(seed_shape, 0), rawops.shape(target)
        one, zero = convert(1, target.dtype), convert(0, target.dtype)
        found: list[Any] = []

        def row(index: Tensor) -> list[Tensor]:
            hot = rawops.reshape(rawops.one_hot(index, count, one, zero), seed_shape)
            seed = rawops.broadcast_to(hot, shape)
            found[:] = self._gradient([target], [seed], sources, unconnected)

            pairs = zip(found, sources, strict=True)
            return [convert(0 if part is None else part, source.dtype) for part, source in pairs]

        # An empty target takes one gradient too, which shows the shapes.
        indices = rawops.range(0, rawops.maximum(count, 1), 1)
        stacks = map_fn(row, indices, [source.dtype for source in sources], name="jacobian")
        pairs = zip(found, stacks, strict=True)
        return [None if part is None else stack[:count] for part, stack in pairs]

    def jacobian(
        self,
        target: TensorLike,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """The derivative of each element of `target`, of shape `target.shape + source.shape`.

        It takes one gradient for each element. In a graph, a loop does that.
        """
        target, flat = self._target(target), _flat(sources)
        stacks = self._answer(self._rows, target, rawops.shape(target), flat, unconnected_gradients)

        results = [
            None if rows is None else _unflattened(rows, target, source, 0)
            for rows, source in zip(stacks, flat, strict=True)
        ]
        return nest.pack_sequence_as(sources, results)

    def batch_jacobian(
        self,
        target: TensorLike,
        source: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor:
        """The Jacobian of each `target[i]` for `source[i]`, where those depend on no other rows."""
        target, source = self._target(target), unwrapped(source)
        for shape in (target.shape, source.shape):
            shape.with_rank_at_least(2)
        target.shape[:1].assert_is_compatible_with(source.shape[:1])

        (rows,) = self._answer(self._rows, target, rawops.shape(target)[1:], [source], "zero")

        order = rawops.concat_v2([[1, 0], rawops.range(2, rawops.rank(rows), 1)], 0)
        return _unflattened(rawops.transpose(rows, order), target, source, 1)


def _unflattened(rows: Tensor, target: Tensor, source: Any, batch_axes: int) -> Tensor:
    """A Jacobian with the axes of the target, and then those of the source after its batch."""
    dims = rawops.concat_v2([rawops.shape(target), rawops.shape(rows)[1 + batch_axes :]], 0)
    shape = target.shape.concatenate(source.shape[batch_axes:])
    return ensure_shape(rawops.reshape(rows, dims), shape)
