"""Optimizer steps on a keyed variable.

The rows that a gradient has are read into scratch variables, with their slots. The optimizer steps
those as it would any variable, and one update writes them back. All of it is in its transaction.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert

from .._graphs.graph import control_dependencies
from .._ops.tensors import IndexedSlices
from .row_tables import RowTable, substituted
from .variable import Variable

if TYPE_CHECKING:
    from .keyed import KeyedVariable


class KeyedSlot(RowTable):
    """What an optimizer keeps beside each row of a keyed variable, which stores and saves it."""

    def __init__(self, table: KeyedVariable, label: str, fill: float) -> None:
        self._table, self._label, self._fill = table, label, fill
        self.name, self.shape, self.dtype = f"{table.name}/{label}", table.shape, table.dtype
        self.trainable = False

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The slot's rows for these keys."""
        return _gather(self._table, self._table._keys(indices), [self])[1]


class _Scratch(Variable):
    """A variable that lasts for one step. Tapes and traces need not know of it."""

    def __init__(self, value: Tensor, table: KeyedVariable) -> None:
        self._table, name = table, table.name
        self._handle = rawops.scratch_variable(value)
        self._eager, self._dtype, self._name = self._handle._eager, value.dtype, name
        self._trainable, self._constraint = False, None
        self._set_shape(value.shape)

    @property
    def graph(self) -> Any:
        """That of the table, where an optimizer keeps the rest of its state."""
        return self._table.graph if self._table._eager is None else None

    def _as_handle(self) -> Tensor:
        handle: Tensor = self._handle
        return handle


def _fills(table: KeyedVariable, slots: Sequence[KeyedSlot]) -> Tensor:
    return convert([slot._fill for slot in slots], table.dtype)


def _gather(table: KeyedVariable, keys: Tensor, slots: Sequence[KeyedSlot]) -> Sequence[Tensor]:
    labels, fills = [slot._label for slot in slots], _fills(table, slots)
    return rawops.keyed_gather_slots(table.handle, keys, fills, slots=labels, N=len(slots) + 1)


def step_rows(
    table: KeyedVariable,
    gradient: Any,
    slots: Sequence[KeyedSlot],
    step: Callable[[IndexedSlices, Variable, Sequence[Variable]], list[Any]],
) -> Any:
    """Call `step(gradient, rows, slots)`, which gives its ops. In a graph, give the last op."""
    if not isinstance(gradient, IndexedSlices):
        raise TypeError(
            f"the gradient of {table.name!r} must be IndexedSlices, with keys as indices"
        )

    keys, places = rawops.unique(table._keys(gradient.indices))
    values = _gather(table, keys, slots)
    rows, *rest = (_Scratch(value, table) for value in values)
    updates = step(IndexedSlices(gradient.values, places, rawops.shape(values[0])), rows, rest)

    with control_dependencies([update for update in updates if update is not None]):
        results = [each.read_value() for each in (rows, *rest)]
    labels = [slot._label for slot in slots]
    return rawops.keyed_scatter_slots(
        table.handle, keys, _fills(table, slots), results, slots=labels
    )


def step_with(optimizer: Any, table: KeyedVariable, gradient: Any, rate: Tensor) -> Any:
    """The step of one of `highlevel.optimizers`, by a copy that holds the scratch variables."""
    state, slots = optimizer._state_for_step(table, rate), {}

    def note(value: Any) -> None:
        if isinstance(value, KeyedSlot) and value._table is table:
            slots[id(value)] = value

    def step(gradient: IndexedSlices, rows: Variable, rest: Sequence[Variable]) -> Any:
        stand_ins = dict(zip([id(table), *slots], [rows, *rest], strict=True))
        copy = object.__new__(type(optimizer))
        vars(copy).update(substituted(state, lambda value: stand_ins.get(id(value), value)))
        return copy._step(gradient, rows, rate)

    substituted(state, note)
    return step_rows(table, gradient, list(slots.values()), step)
