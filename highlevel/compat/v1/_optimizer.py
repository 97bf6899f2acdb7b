"""The base of TensorFlow 1's optimizers: gradients, atomic steps, and its names for slots."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import highlevel
from highlevel import group, name_scope, nest
from highlevel._graphs.graph import outermost_graph
from highlevel._ops.tensors import values_of
from highlevel._state.remote import RemoteTable
from highlevel._state.row_tables import RowTable
from highlevel._state.slots import (
    Step,
    as_scalar,
    beside,
    checked_gradient,
    constrain,
    new_slot,
    plain_name,
    report_new_state,
)
from highlevel._state.trackable import unwrapped
from rawops import Tensor
from rawops._runtime import ShapeLike, TensorLike

from ._scopes import get_variable_scope
from ._variables import Variable


class Optimizer:
    """The base of the optimizers. Every step locks, whatever `use_locking` says.

    A hyperparameter is a number, a tensor, or a function that gives one.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)

    _on_new_state: Callable[[], None] | None = None

    # What some slots' names end with in place of the optimizer's name.
    _slot_labels: Mapping[str, str | None] = {}

    def __init__(
        self, use_locking: bool, name: str, use_own_namescope_for_non_slot_vars: bool = False
    ) -> None:
        if use_own_namescope_for_non_slot_vars:
            raise NotImplementedError("use_own_namescope_for_non_slot_vars=True is not supported")
        if not name:
            raise ValueError("an optimizer needs a name")

        self._name = name
        self._hyperparameters: list[Any] = []  # In the order that the raw op takes them.
        self._slot_fills: dict[str, float] = {}  # The slots' first values, in TensorFlow's order.
        self._slots: dict[str, dict[Any, highlevel.Variable]] = {}
        self._own_state: dict[Any, dict[str, Variable]] = {}  # By graph, with None for eager mode.

    def get_name(self) -> str:
        """The name, which the slots' names end with."""
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike = None,
    ) -> Any:
        """`compute_gradients`, and then `apply_gradients`."""
        pairs = self.compute_gradients(
            loss, var_list=var_list, gate_gradients=gate_gradients, grad_loss=grad_loss
        )
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: TensorLike = None,
    ) -> list[tuple[Any, Any]]:
        """(gradient, variable) pairs, by default for the trainable variables.

        In eager mode `loss` is a function of no arguments. Gating changes nothing, since a
        gradient is always taken at the values that the loss saw.
        """
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            raise ValueError(f"gate_gradients must be a GATE_ constant, not {gate_gradients!r}")
        variables = None if var_list is None else nest.flatten(var_list)

        if callable(loss):
            with highlevel.GradientTape() as tape:
                tape.watch(variables or [])
                value = loss()
            variables = list(tape.watched_variables()) if variables is None else variables
            return list(zip(tape.gradient(value, variables, grad_loss), variables, strict=True))

        if getattr(loss, "_eager", True) is not None:
            raise RuntimeError("in eager mode, loss must be a function that computes the loss")
        with loss.graph.as_default():
            variables = highlevel.trainable_variables() if variables is None else variables
            if not variables:
                raise ValueError("there are no variables to optimize")
            gradients = highlevel.gradients(loss, variables, grad_loss)
        return list(zip(gradients, variables, strict=True))

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Any]],
        global_step: Any = None,
        name: str | None = None,
        skip_gradients_aggregation: bool = False,
    ) -> Any:
        """Take a step and add 1 to `global_step`, atomically. In a graph, give the op that does."""
        pairs = _usable(list(grads_and_vars))
        variables = [variable for _, variable in pairs]
        for variable in variables:
            self._prepare_state(variable)
        report_new_state(self)

        own = self._own_state.get(graph_of(variables[0]), {}).values()
        atomically = Step([*variables, *own, global_step])
        with name_scope(name, self._name, [variables[0]._handle]) as scope, atomically:
            given = [value() if callable(value) else value for value in self._hyperparameters]
            updates = []
            for gradient, variable in pairs:
                slots = [self._slots[slot][variable.ref()] for slot in self._slot_fills]
                scalars = [as_scalar(value, variable.dtype) for value in given]
                updates += self._steps(gradient, variable, slots, scalars)
            updates += self._finish(variables[0], given)

            if global_step is not None:
                updates.append(global_step.assign_add(1, read_value=False))
            step = group(atomically.commit(updates), name=scope)

        if step is not None and not step.graph.building_function:
            step.graph.add_to_collection(highlevel.GraphKeys.TRAIN_OP, step)
        return step

    def _steps(self, gradient: Any, variable: Any, slots: Any, scalars: list[Tensor]) -> list[Any]:
        """All that happens to one variable. In a graph, the result has the ops."""
        if isinstance(variable, highlevel.Variable):
            return [self._step(gradient, variable, slots, scalars), constrain(variable)]

        step = functools.partial(self._steps, scalars=scalars)
        return [variable._step_rows(gradient, slots, step)]

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        """Step one variable, given its slots and the hyperparameters. In a graph, give the op."""
        raise NotImplementedError(f"{type(self).__name__} must define apply_gradients")

    def _finish(self, variable: Any, hyperparameters: list[Any]) -> list[Any]:
        """Update the state that belongs to no one variable, and give the ops."""
        return []

    # State.

    def _prepare_state(self, variable: Any) -> None:
        for name in self._slot_fills:
            if self.get_slot(variable, name) is None:
                self._create_slot_for_restore(variable, name, variable.shape)

    def _create_slot_for_restore(
        self, variable: Any, name: str, shape: ShapeLike
    ) -> highlevel.Variable:
        if name not in self._slot_fills:
            raise ValueError(f"{type(self).__name__} has no slot named {name!r}")

        slots = self._slots.setdefault(name, {})
        key = variable.ref()
        if key not in slots and isinstance(variable, RowTable):
            fill = self._slot_fills[name]
            slots[key] = variable._new_slot(f"{self._name}/{name}", fill, ())
        elif key not in slots:
            # A graph numbers the names that repeat. Eager mode does not.
            ends = [self._slot_labels.get(slot) or self._name for slot in self._slot_fills]
            place = list(self._slot_fills).index(name)
            number = 0 if variable._eager is None else ends[:place].count(ends[place])
            label = f"{plain_name(variable)}/{ends[place]}" + (f"_{number}" if number else "")
            with beside(variable):
                label = get_variable_scope()._full_name(label)
            slots[key] = new_slot(variable, label, self._slot_fills[name], Variable)
        return slots[key]

    def _checkpoint_children(self) -> dict[str, object]:
        return dict(self._own_state.get(outermost_graph(), {}))

    def get_slot(self, var: Any, name: str) -> highlevel.Variable | None:
        """The slot of this name for a variable, if there is one."""
        return self._slots.get(name, {}).get(unwrapped(var).ref())

    def get_slot_names(self) -> list[str]:
        """The names of the slots that have been made."""
        return sorted(self._slots)

    def variables(self) -> list[Any]:
        """The optimizer's state in the current graph, or in eager mode, in order of name."""
        graph = outermost_graph()
        state = [slot for slots in self._slots.values() for slot in slots.values()]
        state = [slot for slot in state if isinstance(slot, highlevel.Variable)]
        state += self._own_state.get(graph, {}).values()
        return sorted((v for v in state if graph_of(v) is graph), key=lambda v: v.name)


def graph_of(variable: Any) -> Any:
    """The graph that a variable belongs to, or None for an eager one."""
    return variable.graph if variable._eager is None else None


def _usable(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """Check every pair before any variable changes, and leave out those with no gradient."""
    usable = []
    for gradient, given in pairs:
        variable = unwrapped(given)
        if isinstance(variable, RemoteTable):
            raise NotImplementedError(
                f"TensorFlow 1's optimizers cannot train the sharded table {variable.name!r}: use "
                "one of `highlevel.optimizers`"
            )
        if not isinstance(variable, highlevel.Variable | RowTable):
            raise TypeError(f"expected (gradient, variable) pairs, but got {variable!r:.80}")
        if gradient is None:
            continue

        gradient = checked_gradient(gradient, variable)  # type: ignore[arg-type]
        if (dtype := values_of(gradient).dtype) is not variable.dtype:
            raise TypeError(
                f"{variable.name} is {variable.dtype.name}, but its gradient is {dtype.name}"
            )
        usable.append((gradient, variable))

    if not usable:
        raise ValueError(f"No gradients provided for any variable: {[v.name for _, v in pairs]}")
    return usable
