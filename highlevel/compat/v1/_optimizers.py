"""TensorFlow 1's optimizers, each of which follows a raw op."""

from __future__ import annotations

from typing import Any

import rawops
from highlevel import IndexedSlices
from highlevel._state.slots import as_scalar, beside, densified, descend
from highlevel.optimizers._rules import check_ftrl
from rawops import Tensor

from ._optimizer import Optimizer, graph_of
from ._variables import Variable

__all__ = [
    "AdadeltaOptimizer",
    "AdagradOptimizer",
    "AdamOptimizer",
    "FtrlOptimizer",
    "GradientDescentOptimizer",
    "MomentumOptimizer",
    "Optimizer",
    "ProximalAdagradOptimizer",
    "ProximalGradientDescentOptimizer",
    "RMSPropOptimizer",
]


def _apply(rule: str, before: list[Any], gradient: Any, *after: Any, **attrs: Any) -> Any:
    """Run a raw step, dense or sparse. The gradients of a repeated row are added up first."""
    if not isinstance(gradient, IndexedSlices):
        return rawops.execute(f"ResourceApply{rule}", [*before, gradient, *after], **attrs)

    rows, places = rawops.unique(gradient.indices)
    sums = rawops.unsorted_segment_sum(gradient.values, places, rawops.size(rows))
    return rawops.execute(f"ResourceSparseApply{rule}", [*before, sums, rows, *after], **attrs)


def _check_accumulator(value: float) -> None:
    if value <= 0:
        raise ValueError(f"initial_accumulator_value must be positive, but it is {value}")


class GradientDescentOptimizer(Optimizer):
    """Steps of `learning_rate` times the gradient."""

    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate]

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        return descend(gradient, variable, *scalars)


class MomentumOptimizer(Optimizer):
    """Steps along a decaying sum of gradients. Its slot is "momentum"."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate, momentum]
        self._slot_fills = {"momentum": 0}
        self._use_nesterov = bool(use_nesterov)

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        rate, momentum = scalars
        inputs = [variable, *slots, rate]
        return _apply("Momentum", inputs, gradient, momentum, use_nesterov=self._use_nesterov)


class AdagradOptimizer(Optimizer):
    """Steps that shrink as an element's squared gradients add up. Its slot is "accumulator"."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        _check_accumulator(initial_accumulator_value)
        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate]
        self._slot_fills = {"accumulator": initial_accumulator_value}

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        return _apply("Adagrad", [variable, *slots, *scalars], gradient)


class RMSPropOptimizer(Optimizer):
    """Steps divided by the recent size of the gradients. Its slots are "rms", "mg", "momentum"."""

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate, decay, momentum, epsilon]
        self._slot_fills = {"rms": 1, **({"mg": 0} if centered else {}), "momentum": 0}

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        square, *mean, velocity = slots
        inputs = [variable, *mean, square, velocity, *scalars]
        return _apply("CenteredRMSProp" if mean else "RMSProp", inputs, gradient)


class AdamOptimizer(Optimizer):
    """Steps along the gradients' recent mean, over their recent size. Its slots are "m" and "v"."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
        use_own_namescope_for_non_slot_vars: bool = False,
    ) -> None:
        super().__init__(use_locking, name, use_own_namescope_for_non_slot_vars)
        self._hyperparameters = [learning_rate, beta1, beta2, epsilon]
        self._betas = {"beta1_power": beta1, "beta2_power": beta2}
        self._slot_fills = {"m": 0, "v": 0}

    def _prepare_state(self, variable: Any) -> None:
        if graph_of(variable) not in self._own_state:
            with beside(variable):
                self._own_state[graph_of(variable)] = {
                    name: Variable(beta, False, name=name) for name, beta in self._betas.items()
                }
        super()._prepare_state(variable)

    def _powers(self, variable: Any) -> list[Variable]:
        return list(self._own_state[graph_of(variable)].values())

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        powers = [as_scalar(power, variable.dtype) for power in self._powers(variable)]
        return _apply("Adam", [variable, *slots, *powers, *scalars], densified(gradient, variable))

    def _finish(self, variable: Any, hyperparameters: list[Any]) -> list[Any]:
        return [
            rawops.assign_mul_variable_op(power, as_scalar(beta, power.dtype))
            for power, beta in zip(self._powers(variable), hyperparameters[1:3], strict=True)
        ]


class AdadeltaOptimizer(Optimizer):
    """Steps that keep their recent size. Its slots are "accum" and "accum_update"."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate, rho, epsilon]
        self._slot_fills = {"accum": 0, "accum_update": 0}

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        return _apply("Adadelta", [variable, *slots, *scalars], gradient)


class ProximalGradientDescentOptimizer(Optimizer):
    """Gradient descent, where the penalties shrink the weights after each step."""

    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(use_locking, name)
        penalties = l1_regularization_strength, l2_regularization_strength
        self._hyperparameters = [learning_rate, *penalties]

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        return _apply("ProximalGradientDescent", [variable, *slots, *scalars], gradient)


class ProximalAdagradOptimizer(Optimizer):
    """Adagrad, with penalties that shrink the weights after each step.

    Its slot is "accumulator".
    """

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        _check_accumulator(initial_accumulator_value)
        super().__init__(use_locking, name)
        penalties = l1_regularization_strength, l2_regularization_strength
        self._hyperparameters = [learning_rate, *penalties]
        self._slot_fills = {"accumulator": initial_accumulator_value}

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        return _apply("ProximalAdagrad", [variable, *slots, *scalars], gradient)


class FtrlOptimizer(Optimizer):
    """Follows the regularized leader. Its slots are "accum" and "linear"."""

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float | None = None,
    ) -> None:
        penalties = {
            "l1_regularization_strength": l1_regularization_strength,
            "l2_regularization_strength": l2_regularization_strength,
            "l2_shrinkage_regularization_strength": l2_shrinkage_regularization_strength,
        }
        check_ftrl(learning_rate_power, initial_accumulator_value, **penalties)

        super().__init__(use_locking, name)
        self._hyperparameters = [learning_rate, *penalties.values(), learning_rate_power]
        self._beta = beta or 0.0
        self._slot_fills = {"accum": initial_accumulator_value, "linear": 0}
        self._slot_labels = {"accum": accum_name, "linear": linear_name}

    def _step(self, gradient: Any, variable: Any, slots: list[Any], scalars: list[Tensor]) -> Any:
        rate, l1, l2, *rest = scalars
        if self._beta:
            l2 += self._beta / (2 * rate)
        return _apply("FtrlV2", [variable, *slots], gradient, rate, l1, l2, *rest)
