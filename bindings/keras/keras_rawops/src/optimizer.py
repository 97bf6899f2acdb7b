"""Keras's optimizers on the runtime: atomic steps, and one op for each of the common rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from keras.src import optimizers
from keras.src.backend.common import in_stateless_scope
from keras.src.backend.common.name_scope import name_scope
from keras.src.optimizers.base_optimizer import BaseOptimizer
from keras.src.saving.serialization_lib import serialize_keras_object

import highlevel as hl
from highlevel._for_keras import Step, building, report_new_state, unwrapped

from .layer import attributes_with_state
from .tensors import cast
from .twins import Schedule, as_keras_rate

# Our optimizers keep their settings and slots under Keras's names, so their rules fit Keras's.
_RULES: dict[Any, Callable[..., Any]] = {
    getattr(optimizers, name).update_step: getattr(hl.optimizers, name).update_step
    for name in ("SGD", "Adagrad", "Adam", "RMSprop")
}
_SETTINGS = ("beta_1", "beta_2", "epsilon", "momentum", "rho")


class Optimizer(BaseOptimizer):
    """The base of every Keras optimizer."""

    built: bool
    _on_new_state: Callable[[], None] | None = None
    _is_ready = False

    def __init__(self, learning_rate: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(as_keras_rate(learning_rate), *args, **kwargs)

    def get_config(self) -> Any:
        """The settings, as a `.keras` file has them."""
        config = super().get_config()
        if isinstance(self._learning_rate, Schedule):
            config["learning_rate"] = serialize_keras_object(self._learning_rate.ours)
        return config

    def _checkpoint_children(self) -> dict[str, object]:
        return attributes_with_state(self)

    def _var_key(self, variable: Any) -> int:
        return id(unwrapped(variable))

    def add_optimizer_variables(self, *args: Any, **kwargs: Any) -> Any:
        """Make slots, which a store attaches and a waiting restore fills."""
        slots = super().add_optimizer_variables(*args, **kwargs)
        report_new_state(self)
        return slots

    def apply(self, grads: Sequence[Any], trainable_variables: Iterable[Any] | None = None) -> None:
        """Take a step, atomically."""
        variables = None if trainable_variables is None else list(trainable_variables)
        if in_stateless_scope() or len(grads) == 0:
            super().apply(grads, variables)
            return

        if not self._is_ready:
            self._build_once(variables)
        with Step(map(unwrapped, [self._iterations, *(variables or ())])) as step:
            super().apply(grads, variables)
            step.commit([])

    def _build_once(self, variables: list[Any] | None) -> None:
        with building:
            if variables and not self.built:
                with name_scope(self.name, caller=self):
                    self.build(variables)
                self.built = True
            report_new_state(self)  # A subclass may have made slots in another way.
            self._is_ready = self.built

    def _backend_update_step(
        self, grads: Sequence[Any], variables: Sequence[Any], learning_rate: Any
    ) -> None:
        rule = self._rule()
        for gradient, variable in zip(grads, variables, strict=True):
            plain = unwrapped(variable)
            if rule and plain.dtype in (hl.float32, hl.float64):
                rate = cast(learning_rate, plain.dtype)
                rule(self, _cast_gradient(gradient, plain.dtype), plain, rate)
            else:
                self.update_step(gradient, variable, learning_rate)

    def _rule(self) -> Callable[..., Any] | None:
        """Ours, if it will do. Its op writes at once, takes numbers, and counts every step."""
        are_numbers = all(isinstance(getattr(self, name, 0), int | float) for name in _SETTINGS)
        if in_stateless_scope() or self.gradient_accumulation_steps or not are_numbers:
            return None
        return _RULES.get(getattr(self.update_step, "__func__", None))


def _cast_gradient(gradient: Any, dtype: hl.DType) -> Any:
    if not isinstance(gradient, hl.IndexedSlices):
        return cast(gradient, dtype)
    return hl.IndexedSlices(cast(gradient.values, dtype), gradient.indices, gradient.dense_shape)
