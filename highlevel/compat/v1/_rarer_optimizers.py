"""TensorFlow 1's Adadelta, and its optimizers that have L1 and L2 penalties."""

from __future__ import annotations

from typing import Any

from highlevel.optimizers._rules import check_ftrl
from rawops import Tensor

from ._optimizers import Optimizer, _apply, _check_accumulator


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
