"""Keras's twins of our optimizers, schedules and initializers, which programs mix with its own."""

from __future__ import annotations

import inspect
from types import ModuleType
from typing import Any, cast

from keras.src import initializers, optimizers
from keras.src.optimizers.schedules import learning_rate_schedule as schedules

import highlevel as hl


def _twin_class(value: Any, ours: ModuleType, theirs: ModuleType) -> Any:
    """Keras's class of the same name, or None for a user's class."""
    name = type(value).__name__
    return getattr(theirs, name) if type(value) is getattr(ours, name, None) else None


def _settings(value: Any, kind: type) -> dict[str, Any]:
    taken = inspect.signature(kind).parameters
    return {key: setting for key, setting in vars(value).items() if key in taken}


class Schedule(schedules.LearningRateSchedule):
    """A user's subclass of our `LearningRateSchedule`."""

    def __init__(self, ours: Any) -> None:
        self.ours = ours

    def __call__(self, step: Any) -> Any:
        return self.ours(hl.convert_to_tensor(step))

    def get_config(self) -> dict[str, Any]:
        """The optimizer's own puts the user's class in place of this one."""
        return {}


def as_keras_rate(rate: Any) -> Any:
    """A learning rate that Keras understands."""
    if not isinstance(rate, hl.optimizers.schedules.LearningRateSchedule):
        return rate

    kind = _twin_class(rate, hl.optimizers.schedules, schedules)
    return kind(**_settings(rate, kind)) if kind else Schedule(rate)


def as_keras_initializer(ours: Any) -> Any:
    """An initializer that a `.keras` file can name, where there is one."""
    kind = _twin_class(ours, hl.initializers, initializers)
    return kind(**_settings(ours, kind)) if kind else ours


def as_keras_optimizer(ours: Any) -> Any:
    """Turn one of ours into Keras's, in place, so that the program keeps hold of it."""
    if not isinstance(ours, hl.optimizers.Optimizer):
        return ours

    kind = _twin_class(ours, hl.optimizers, optimizers)
    if kind is None or ours.built or ours._is_exempt:
        raise ValueError(
            f"Keras cannot take over this {type(ours).__name__}, which is a subclass or has been "
            "set up or used: compile the model with one of `keras.optimizers`"
        )

    settings, rate, iterations = _settings(ours, kind), ours._learning_rate, ours.iterations
    twin, listener = cast(Any, ours), ours._on_new_state

    vars(twin).clear()
    twin.__class__ = kind
    twin.__init__(rate if callable(rate) else 0.0, **settings)

    twin._on_new_state, twin._iterations._value = listener, iterations
    if not callable(rate):
        twin._learning_rate._value = rate
    return twin
