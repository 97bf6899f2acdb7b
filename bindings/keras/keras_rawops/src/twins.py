"""Keras's twins of our optimizers, schedules and initializers, which programs mix with its own."""

from __future__ import annotations

import inspect
from types import ModuleType
from typing import Any

import numpy as np
from keras.src import initializers, optimizers
from keras.src.optimizers.schedules import learning_rate_schedule as schedules

import highlevel as hl


def _same_kind(value: Any, ours: ModuleType, theirs: ModuleType, **changes: Any) -> Any:
    """An object of Keras's class with the same name and settings, or None for a user's class."""
    name = type(value).__name__
    if type(value) is not getattr(ours, name, None):
        return None

    kind, settings = getattr(theirs, name), vars(value) | changes
    taken = inspect.signature(kind).parameters
    return kind(**{key: setting for key, setting in settings.items() if key in taken})


class _Schedule(schedules.LearningRateSchedule):
    """A user's subclass of our `LearningRateSchedule`."""

    def __init__(self, ours: Any) -> None:
        self._ours = ours

    def __call__(self, step: Any) -> Any:
        return self._ours(hl.convert_to_tensor(step))


def as_keras_rate(rate: Any) -> Any:
    """A learning rate that Keras understands."""
    if not isinstance(rate, hl.optimizers.schedules.LearningRateSchedule):
        return rate
    return _same_kind(rate, hl.optimizers.schedules, schedules) or _Schedule(rate)


def as_keras_initializer(ours: Any) -> Any:
    """An initializer that a `.keras` file can name, where there is one."""
    if np.ndim(getattr(ours, "value", 0)):  # Keras would broadcast what we reshape.
        return ours
    return _same_kind(ours, hl.initializers, initializers) or ours


def as_keras_optimizer(ours: Any) -> Any:
    """An optimizer that `compile` takes. The two share the count of steps and the rate."""
    if not isinstance(ours, hl.optimizers.Optimizer):
        return ours

    rate = ours._learning_rate
    twin = _same_kind(
        ours, hl.optimizers, optimizers, learning_rate=rate if callable(rate) else 0.0
    )
    if twin is None or ours.built or ours._is_exempt:
        raise ValueError(
            f"Keras cannot take over this {type(ours).__name__}, which is a subclass or has been "
            "set up or used: compile the model with one of `keras.optimizers`"
        )

    twin._iterations._value = ours.iterations
    if not callable(rate):
        twin._learning_rate._value = rate
    return twin
