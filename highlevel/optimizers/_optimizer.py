"""All of an optimizer but its rule: the rate, the slots, clipping, weight decay and constraints."""

from __future__ import annotations

import numbers
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rawops import Tensor
from rawops._runtime import Operand, TensorLike, system

from .._graphs.graph import name_scope
from .._ops.clipping import clip_by_global_norm, clip_by_norm
from .._ops.elementwise import clip_by_value
from .._state.row_tables import RowTable
from .._state.slots import (
    Step,
    as_scalar,
    cast_gradient,
    checked_gradient,
    constrain,
    descend,
    new_slot,
    report_new_state,
)
from .._state.trackable import unwrapped
from .._state.variable import Variable
from ..dtypes import float32, int64
from .schedules import LearningRateSchedule

# Keras's other arguments, with the values that turn them off.
_LEFT_OUT = {
    "use_ema": False,
    "ema_momentum": 0.99,
    "ema_overwrite_frequency": None,
    "loss_scale_factor": None,
    "gradient_accumulation_steps": None,
}

# Threads that take their first steps together must end up with one set of slots.
building = threading.RLock()
system.at_fork(
    before=building.acquire, after_in_parent=building.release, after_in_child=building.release
)


def _is_schedule(rate: Any) -> bool:
    """Keras's class of the same name counts too."""
    return any(kind.__name__ == LearningRateSchedule.__name__ for kind in type(rate).__mro__)


class Optimizer:
    """The base of the optimizers. A subclass defines `update_step`, and `build` if it has slots.

    Args:
        learning_rate: A number, a variable, a `LearningRateSchedule`, or a function of nothing.
        weight_decay: Before each step, a variable shrinks by this times the learning rate.
        clipnorm: The greatest norm of each gradient.
        clipvalue: The greatest magnitude of each element of a gradient.
        global_clipnorm: The greatest norm of all the gradients together.
    """

    _on_new_state: Callable[[], None] | None = None

    def __init__(
        self,
        learning_rate: Any,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        *,
        name: str | None = None,
        **options: Any,
    ) -> None:
        for option, value in options.items():
            if option not in _LEFT_OUT:
                raise ValueError(f"{type(self).__name__} has no argument {option!r}")
            if value != _LEFT_OUT[option]:
                raise NotImplementedError(f"{option}={value!r} is not supported")
        if sum(limit is not None for limit in (clipnorm, clipvalue, global_clipnorm)) > 1:
            raise ValueError("only one of clipnorm, clipvalue and global_clipnorm can be given")
        is_scalar = isinstance(learning_rate, Operand) and learning_rate.shape.rank == 0
        if not (callable(learning_rate) or isinstance(learning_rate, numbers.Real) or is_scalar):
            raise ValueError(
                "learning_rate must be a number, a scalar variable, a LearningRateSchedule or a "
                f"function, but it is {learning_rate!r:.80}"
            )

        self.name = name or type(self).__name__.lower()
        self.weight_decay = weight_decay
        self.clipnorm = clipnorm
        self.clipvalue = clipvalue
        self.global_clipnorm = global_clipnorm
        self.built = False

        with name_scope(self.name):
            self._iterations = Variable(0, False, dtype=int64, name="iteration")
            self._variables = [self._iterations]
            if not callable(learning_rate) and not isinstance(learning_rate, Variable):
                start = as_scalar(learning_rate, float32)
                learning_rate = Variable(start, False, name="learning_rate")
        if isinstance(learning_rate, Variable):
            self._variables.append(learning_rate)
        self._learning_rate: Any = learning_rate

        self._trainable_variables: list[Variable] = []
        self._places: dict[Variable, int] = {}
        self._is_exempt: Callable[[Variable], bool] | None = None
        self._is_ready = False

    # State.

    @property
    def iterations(self) -> Variable:
        """The number of steps taken."""
        return self._iterations

    @property
    def learning_rate(self) -> Any:
        """The rate of the next step. One given as a number is a variable, and can be set."""
        rate = self._learning_rate
        if _is_schedule(rate):
            return rate(self._iterations)
        return rate() if callable(rate) else rate

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        if callable(rate):
            self._variables[:] = [v for v in self._variables if v is not self._learning_rate]
            self._learning_rate = rate
        elif callable(self._learning_rate):
            raise TypeError("the learning rate is a schedule or a function, so it cannot be set")
        else:
            self._learning_rate._check_statement("this", "`optimizer.learning_rate.assign(x)`")
            self._learning_rate.assign(as_scalar(rate, self._learning_rate.dtype))

    @property
    def variables(self) -> list[Variable]:
        """`iterations`, the learning rate if it is a variable, and the slots."""
        return list(self._variables)

    def build(self, variables: Sequence[Variable]) -> None:
        """Make the slots. The first step does this, and later ones can train no other variables."""
        if self.built:
            return

        self._trainable_variables[:] = map(unwrapped, variables)
        self._places = {variable: i for i, variable in enumerate(self._trainable_variables)}
        self._make_slots()
        self.built = True
        report_new_state(self)

    def _make_slots(self) -> None:
        pass

    @property
    def _has_all_slots(self) -> bool:
        """A subclass's `build` may make more after ours returns."""
        return self.built and type(self).build is Optimizer.build

    def add_variable_from_reference(
        self, reference_variable: Variable, name: str | None = None, initializer: Any = "zeros"
    ) -> Variable:
        """Make a slot like a variable. `initializer` is "zeros", "ones" or a number."""
        fill = {"zeros": 0, "ones": 1}.get(initializer, initializer)
        if not isinstance(fill, int | float):
            raise ValueError(f'initializer must be "zeros", "ones" or a number, not {fill!r}')

        slot: Variable
        name, reference_variable = name or "var", unwrapped(reference_variable)
        if isinstance(reference_variable, RowTable):
            slot = reference_variable._new_slot(f"{self.name}/{name}", fill, self._variables)
        else:
            label = re.sub("[/:]", "_", reference_variable.name)
            slot = new_slot(reference_variable, f"{self.name}/{label}_{name}", fill)
        self._variables.append(slot)
        return slot

    def _slots_for_all(self, name: str, fill: float = 0) -> list[Variable]:
        return [self.add_variable_from_reference(v, name, fill) for v in self._trainable_variables]

    def _get_variable_index(self, variable: Variable) -> int:
        return self._places[variable]

    def _checkpoint_children(self) -> dict[str, object]:
        children: dict[str, object] = {
            "_variables": self._variables,
            "_trainable_variables": self._trainable_variables,
            "_iterations": self._iterations,
        }
        if isinstance(self._learning_rate, Variable):
            children["_learning_rate"] = self._learning_rate

        # A subclass keeps its slots in lists, which Keras saves under their attributes' names.
        for name, value in vars(self).items():
            if isinstance(value, list) and all(
                isinstance(item, Variable | RowTable) for item in value
            ):
                children.setdefault(name, value)
        return children

    def exclude_from_weight_decay(
        self, var_list: Iterable[Variable] | None = None, var_names: Iterable[str] | None = None
    ) -> None:
        """Spare these variables, and those whose names hold a match for one of these patterns."""
        if self.built:
            raise ValueError(
                "variables can be excluded from weight decay only before the first step"
            )

        spared, patterns = list(map(unwrapped, var_list or ())), list(var_names or ())
        self._is_exempt = lambda variable: (
            any(variable is other for other in spared)
            or any(re.search(pattern, variable.name) for pattern in patterns)
        )

    # Stepping.

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        raise NotImplementedError(f"{type(self).__name__} must define update_step")

    def apply_gradients(self, grads_and_vars: Iterable[tuple[Any, Any]]) -> Variable:
        """Take a step, atomically, and return `iterations`. In a session, fetch that to step."""
        pairs = [(gradient, unwrapped(variable)) for gradient, variable in grads_and_vars]
        if not pairs:
            raise ValueError("there are no gradients to apply")

        if not self._is_ready:
            self._build_once([variable for _, variable in pairs])
        gradients, variables = self._usable(pairs)
        gradients = self._clipped(gradients)

        with Step([self._iterations, *variables]) as step:
            rate: TensorLike = self.learning_rate
            if isinstance(rate, Variable):
                rate = rate.read_value()

            updates = []
            for gradient, variable in zip(gradients, variables, strict=True):
                updates += self._step(gradient, variable, as_scalar(rate, variable.dtype))

            updates.append(self._iterations.assign_add(1))
            return self._iterations._after(step.commit(updates))  # type: ignore[no-any-return]

    def apply(self, grads: Sequence[Any], trainable_variables: Sequence[Any] | None = None) -> Any:
        """As `apply_gradients`, from two lists. By default the variables are those of `build`."""
        if len(grads) == 0:
            return None

        variables = (
            self._trainable_variables if trainable_variables is None else trainable_variables
        )
        if len(variables) != len(grads):
            raise ValueError(f"there are {len(grads)} gradients, but {len(variables)} variables")

        iterations = self.apply_gradients(zip(grads, variables, strict=True))
        return iterations if iterations._updated else None

    def _build_once(self, variables: list[Variable]) -> None:
        for variable in variables:
            if not isinstance(variable, Variable | RowTable):
                raise TypeError(f"expected (gradient, variable) pairs, but got {variable!r:.80}")

        with building:
            if not self.built:
                self.build(variables)
            report_new_state(self)  # A subclass's `build` may make slots after ours returns.
            self.built = self._is_ready = True

    def _usable(self, pairs: list[tuple[Any, Variable]]) -> tuple[list[Any], list[Variable]]:
        """Check every pair before any variable changes, and leave out those with no gradient."""
        gradients, variables, missing = [], [], []

        for gradient, variable in pairs:
            if variable not in self._places:
                raise ValueError(
                    f"this optimizer was built for other variables than {variable!r:.80}: call "
                    "`build` with all of them before the first step, or make another optimizer"
                )
            if gradient is None:
                missing.append(variable.name)
            else:
                gradients.append(checked_gradient(gradient, variable))
                variables.append(variable)

        if not gradients:
            raise ValueError(f"No gradients provided for any variable: {missing}")
        if missing:
            warnings.warn(f"these variables have no gradient: {missing}", stacklevel=3)
        return gradients, variables

    def _clipped(self, gradients: list[Any]) -> list[Any]:
        if self.clipnorm and self.clipnorm > 0:
            return [clip_by_norm(gradient, self.clipnorm) for gradient in gradients]
        if self.global_clipnorm and self.global_clipnorm > 0:
            return clip_by_global_norm(gradients, self.global_clipnorm)[0]
        if (limit := self.clipvalue) and limit > 0:
            return [clip_by_value(gradient, -limit, limit) for gradient in gradients]
        return gradients

    def _step(self, gradient: Any, variable: Variable, rate: Tensor) -> list[Any]:
        """All that happens to one variable. In a graph, the result has the ops."""
        if isinstance(variable, RowTable):
            return [variable._step(self, gradient, rate)]

        decay = None
        if (share := self._weight_decay_of(variable)) is not None:
            decay = descend(variable * as_scalar(share, variable.dtype), variable, rate)

        step = self.update_step(cast_gradient(gradient, variable), variable, rate)
        return [decay, step, constrain(variable)]

    def _weight_decay_of(self, variable: Variable) -> float | None:
        return None if self._is_exempt and self._is_exempt(variable) else self.weight_decay

    def _visits_all_rows(self) -> bool:
        """Whether `update_step` can change rows that a sparse gradient does not have."""
        return True

    def _state_for_step(self, variable: Variable, rate: Tensor) -> dict[str, Any]:
        """The attributes of an optimizer that takes one variable's next step on other storage."""
        settled = {"_learning_rate": rate, "weight_decay": self._weight_decay_of(variable)}
        return vars(self) | settled | {"_is_exempt": None, "_on_new_state": None, "_variables": []}
