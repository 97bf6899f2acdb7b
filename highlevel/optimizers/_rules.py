"""The optimizers. Each steps a variable and its slots with one atomic op."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike

from .._ops.tensors import IndexedSlices
from .._state.slots import as_scalar, densified, descend
from .._state.variable import Variable
from ._optimizer import Optimizer


def _check_fraction(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, but it is {value}")


def _check_not_negative(**values: float) -> None:
    for name, value in values.items():
        if value < 0:
            raise ValueError(f"{name} must not be negative: it is {value}")


class SGD(Optimizer):
    """Gradient descent, with momentum if that is not 0. `Optimizer` has the other arguments."""

    def __init__(
        self,
        learning_rate: Any = 0.01,
        momentum: float = 0.0,
        nesterov: bool = False,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        _check_fraction("momentum", momentum)
        super().__init__(
            learning_rate, weight_decay, clipnorm, clipvalue, global_clipnorm, **options
        )
        self.momentum = momentum
        self.nesterov = nesterov

    def _make_slots(self) -> None:
        self.momentums = self._slots_for_all("momentum") if self.momentum != 0 else []

    def _visits_all_rows(self) -> bool:
        return self.momentum != 0 or type(self).update_step is not SGD.update_step

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        if self.momentum == 0:
            return descend(gradient, variable, learning_rate)

        velocity = self.momentums[self._get_variable_index(variable)]
        inputs = [variable, velocity, learning_rate, densified(gradient, variable), self.momentum]
        return rawops.resource_apply_keras_momentum(*inputs, use_nesterov=bool(self.nesterov))


class Adagrad(Optimizer):
    """Steps that shrink as an element's squared gradients add up. `Optimizer` has the rest."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float = 1e-7,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        _check_not_negative(initial_accumulator_value=initial_accumulator_value)
        super().__init__(
            learning_rate, weight_decay, clipnorm, clipvalue, global_clipnorm, **options
        )
        self.initial_accumulator_value = initial_accumulator_value
        self.epsilon = epsilon

    def _make_slots(self) -> None:
        self._accumulators = self._slots_for_all(
            "accumulator", float(self.initial_accumulator_value)
        )

    def _visits_all_rows(self) -> bool:
        return type(self).update_step is not Adagrad.update_step

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        accumulator = self._accumulators[self._get_variable_index(variable)]
        inputs = [variable, accumulator, learning_rate, float(self.epsilon)]

        if isinstance(gradient, IndexedSlices):
            inputs += [gradient.values, gradient.indices]
            return rawops.resource_sparse_apply_keras_adagrad(*inputs)
        inputs.append(gradient)
        return rawops.resource_apply_keras_adagrad(*inputs)


class RMSprop(Optimizer):
    """Steps divided by the recent size of an element's gradients. `Optimizer` has the rest."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-7,
        centered: bool = False,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        _check_fraction("rho", rho)
        _check_fraction("momentum", momentum)
        if epsilon <= 0:
            raise ValueError(f"epsilon must be positive, but it is {epsilon}")
        super().__init__(
            learning_rate, weight_decay, clipnorm, clipvalue, global_clipnorm, **options
        )
        self.rho = rho
        self.momentum = momentum
        self.epsilon = epsilon
        self.centered = centered

    def _make_slots(self) -> None:
        self._velocities = self._slots_for_all("velocity")
        self._momentums = self._slots_for_all("momentum") if self.momentum > 0 else []
        self._average_gradients = self._slots_for_all("average_gradient") if self.centered else []

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        place = self._get_variable_index(variable)
        attrs: dict[str, Any] = {
            "centered": bool(self.centered),
            "use_momentum": bool(self.momentum > 0),
        }
        mean = self._average_gradients[place] if attrs["centered"] else variable
        velocity = self._momentums[place] if attrs["use_momentum"] else variable

        inputs: list[Any] = [variable, mean, self._velocities[place], velocity, learning_rate]
        inputs += map(float, (self.rho, self.momentum, self.epsilon))
        if isinstance(gradient, IndexedSlices):
            inputs += [gradient.values, gradient.indices]
            return rawops.resource_sparse_apply_keras_rms_prop(*inputs, **attrs)
        inputs.append(gradient)
        return rawops.resource_apply_keras_rms_prop(*inputs, **attrs)


class Adam(Optimizer):
    """Steps along the gradients' recent mean, over their recent size. `Optimizer` has the rest."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            learning_rate, weight_decay, clipnorm, clipvalue, global_clipnorm, **options
        )
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon
        self.amsgrad = amsgrad

    def _make_slots(self) -> None:
        self._momentums: list[Variable] = []
        self._velocities: list[Variable] = []

        # Checkpoints number the slots, so they are made in Keras's order.
        for variable in self._trainable_variables:
            self._momentums.append(self.add_variable_from_reference(variable, "momentum"))
            self._velocities.append(self.add_variable_from_reference(variable, "velocity"))
        if self.amsgrad:
            self._velocity_hats = self._slots_for_all("velocity_hat")

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        place, amsgrad = self._get_variable_index(variable), bool(self.amsgrad)
        peak = self._velocity_hats[place] if amsgrad else variable

        inputs: list[Any] = [variable, self._momentums[place], self._velocities[place], peak]
        inputs += [self._iterations, learning_rate]
        inputs += map(float, (self.beta_1, self.beta_2, self.epsilon))
        if isinstance(gradient, IndexedSlices):
            inputs += [gradient.values, gradient.indices]
            return rawops.resource_sparse_apply_keras_adam(*inputs, amsgrad=amsgrad)
        inputs.append(gradient)
        return rawops.resource_apply_keras_adam(*inputs, amsgrad=amsgrad)


class AdamW(Adam):
    """`Adam` with a weight decay, which is apart from the gradients' averages."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        weight_decay: float = 0.004,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        if weight_decay is None:
            raise ValueError("weight_decay must be a number, but it is None: use Adam for that")

        limits = clipnorm, clipvalue, global_clipnorm
        super().__init__(
            learning_rate, beta_1, beta_2, epsilon, amsgrad, weight_decay, *limits, **options
        )


def check_ftrl(power: float, initial_accumulator_value: float, **penalties: float) -> None:
    """Refuse the settings with which Ftrl has no meaning."""
    if power > 0:
        raise ValueError(f"learning_rate_power must not be positive: it is {power}")
    _check_not_negative(initial_accumulator_value=initial_accumulator_value, **penalties)


class Ftrl(Optimizer):
    """Follows the regularized leader, whose L1 penalty makes weights exactly 0.

    `Optimizer` has the arguments from `weight_decay` on.
    """

    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float = 0.0,
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        **options: Any,
    ) -> None:
        check_ftrl(
            learning_rate_power,
            initial_accumulator_value,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
            l2_shrinkage_regularization_strength=l2_shrinkage_regularization_strength,
        )
        super().__init__(
            learning_rate, weight_decay, clipnorm, clipvalue, global_clipnorm, **options
        )
        self.learning_rate_power = learning_rate_power
        self.initial_accumulator_value = initial_accumulator_value
        self.l1_regularization_strength = l1_regularization_strength
        self.l2_regularization_strength = l2_regularization_strength
        self.l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength
        self.beta = beta

    def _make_slots(self) -> None:
        self._accumulators: list[Variable] = []
        self._linears: list[Variable] = []

        start, new = float(self.initial_accumulator_value), self.add_variable_from_reference
        for variable in self._trainable_variables:
            self._accumulators.append(new(variable, "accumulator", start))
            self._linears.append(new(variable, "linear"))

    def update_step(self, gradient: Any, variable: Variable, learning_rate: Tensor) -> Any:
        """Step one variable. In a graph, return the op that does."""
        place = self._get_variable_index(variable)
        l2: TensorLike = self.l2_regularization_strength
        if self.beta:
            l2 = self.beta / (2 * learning_rate) + l2

        settings = [learning_rate, self.l1_regularization_strength, l2]
        settings += [self.l2_shrinkage_regularization_strength, self.learning_rate_power]
        scalars = [as_scalar(value, variable.dtype) for value in settings]

        inputs: list[Any] = [variable, self._accumulators[place], self._linears[place]]
        if isinstance(gradient, IndexedSlices):
            inputs += [gradient.values, gradient.indices, *scalars]
            return rawops.resource_sparse_apply_keras_ftrl(*inputs)
        inputs += [gradient, *scalars]
        return rawops.resource_apply_ftrl_v2(*inputs)
