"""Moving averages of variables and tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes

from .._graphs.collecting import (
    add_to_collection,
    get_collection,
    global_variables,
    trainable_variables,
)
from .._graphs.context import GraphKeys
from .._graphs.graph import group
from .._state.slots import as_scalar, beside, descend, new_slot, plain_name
from .._state.trackable import unwrapped
from .._state.variable import Variable


def _our_class_of(value: Any) -> Callable[..., Variable]:
    """The `Variable` of the API that a value was made with. A user's subclass may need more."""
    ours = (kind for kind in type(value).__mro__ if kind.__module__.startswith("highlevel."))
    return next((kind for kind in ours if issubclass(kind, Variable)), Variable)


class ExponentialMovingAverage:
    """Keeps `average = decay * average + (1 - decay) * value` for variables and a graph's tensors.

    Args:
        decay: How much of an average stays at each update.
        num_updates: With this count, the decay is at most `(1 + count) / (10 + count)`.
        zero_debias: A tensor's average starts at 0. This makes up for that.
        name: The last part of the averages' names.
    """

    _variable_class: Callable[..., Variable] | None = None

    def __init__(
        self,
        decay: TensorLike,
        num_updates: TensorLike = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay = decay
        self._num_updates = num_updates
        self._zero_debias = zero_debias
        self.name = name
        self._averages: dict[Any, Variable] = {}
        self._biases: dict[Any, tuple[Variable, Variable]] = {}

    def apply(self, var_list: Iterable[Any] | None = None) -> Any:
        """Update the averages of these, or of the trainable variables. In a graph, give the op."""
        values = trainable_variables() if var_list is None else list(map(unwrapped, var_list))
        for value in values:
            if not value.dtype.is_floating:
                raise TypeError(f"only floats can be averaged, but this is {value!r:.80}")
            if not isinstance(value, Variable) and value._eager is not None:
                raise TypeError("in eager mode only variables can be averaged, and not tensors")

        for value in values:
            if value.ref() not in self._averages:
                self._start(value)

        gain = 1 - self._current_decay()
        updates = [self._update(value, as_scalar(gain, value.dtype)) for value in values]
        return group(updates, name=self.name)

    def _current_decay(self) -> Tensor:
        decay = convert(self._decay, dtypes.float32)
        if self._num_updates is None:
            return decay

        count = as_scalar(self._num_updates, decay.dtype)
        return rawops.minimum(decay, (1 + count) / (10 + count))

    def _start(self, value: Any) -> None:
        name, kind = self.average_name(value), self._variable_class or _our_class_of(value)
        is_variable = isinstance(value, Variable)
        average = new_slot(value, name, None if is_variable else 0, kind)
        self._averages[value.ref()] = average

        with beside(value):
            if is_variable:
                add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, value)
            elif self._zero_debias:
                name = self._scoped(plain_name(average))
                biased = new_slot(value, f"{name}/biased", 0, kind)
                steps = new_slot(
                    rawops.zeros_like(as_scalar(0, value.dtype)), f"{name}/local_step", 0, kind
                )
                self._biases[value.ref()] = biased, steps

    def _update(self, value: Any, gain: Tensor) -> Any:
        average = self._averages[value.ref()]
        if value.ref() not in self._biases:
            return descend(average - value, average, gain)

        biased, steps = self._biases[value.ref()]
        total = biased.assign_sub((biased - value) * gain)
        return average.assign(total / (1 - (1 - gain) ** steps.assign_add(1)), read_value=False)

    def _scoped(self, name: str) -> str:
        return name

    def average(self, var: Any) -> Variable | None:
        """The variable that holds the average of `var`, if `apply` has made one."""
        return self._averages.get(unwrapped(var).ref())

    def average_name(self, var: Any) -> str:
        """The name that the average of `var` has, or would have."""
        average = self.average(var)
        if average is not None:
            return plain_name(average)
        return self._scoped(f"{plain_name(var)}/{self.name}")

    def variables_to_restore(
        self, moving_avg_variables: Iterable[Variable] | None = None
    ) -> dict[str, Variable]:
        """For a `Saver`: the global variables by name, but these under their averages' names.

        By default they are the trainable variables and those that have averages.
        """
        if moving_avg_variables is None:
            averaged = get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES)
            moving_avg_variables = trainable_variables() + averaged

        names = {self.average_name(variable): variable for variable in moving_avg_variables}
        replaced = set(map(id, names.values()))
        for variable in global_variables():
            if id(variable) not in replaced:
                names.setdefault(plain_name(variable), variable)
        return names
