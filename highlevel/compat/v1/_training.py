"""The global step, rates that follow it, and moving averages under TensorFlow 1's names."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import highlevel
from highlevel import GraphKeys
from highlevel.optimizers import schedules
from rawops._runtime import TensorLike

from ._scopes import get_variable, get_variable_scope
from ._variables import Variable

__all__ = [
    "ExponentialMovingAverage",
    "cosine_decay",
    "create_global_step",
    "exponential_decay",
    "get_global_step",
    "get_or_create_global_step",
    "global_step",
    "piecewise_constant",
    "piecewise_constant_decay",
    "polynomial_decay",
]

# Eager collections keep no variable alive, but programs look the global step up each time.
_eager_step: list[Variable] = []


class ExponentialMovingAverage(highlevel.train.ExponentialMovingAverage):
    """Moving averages, whose names start with that of the variable scope."""

    _variable_class = Variable

    def _scoped(self, name: str) -> str:
        return get_variable_scope()._full_name(name)


def get_global_step(graph: Any = None) -> Any:
    """The variable that counts training steps, or None if there is none."""
    collection = graph.get_collection if graph else highlevel.get_collection
    steps = collection(GraphKeys.GLOBAL_STEP) or collection(
        GraphKeys.GLOBAL_VARIABLES, "global_step:0"
    )
    return steps[0] if len(steps) == 1 else None


def create_global_step(graph: Any = None) -> Any:
    """Make the variable that counts training steps."""
    if graph is not None:
        with graph.as_default():
            return create_global_step()

    if get_global_step() is not None:
        raise ValueError("the global step already exists")
    step = get_variable(
        GraphKeys.GLOBAL_STEP,
        shape=[],
        dtype=highlevel.int64,
        initializer=highlevel.zeros_initializer(),
        trainable=False,
        collections=[GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP],
    )
    if step._eager is not None:
        _eager_step.append(step)
    return step


def get_or_create_global_step(graph: Any = None) -> Any:
    """The variable that counts training steps, which is made if it is missing."""
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """The value of the global step."""
    return int(global_step_tensor if sess is None else sess.run(global_step_tensor))


def _following(schedule: schedules.LearningRateSchedule, step: TensorLike) -> Any:
    if step is None:
        raise ValueError("a decaying learning rate needs a global step")
    return functools.partial(schedule, step) if highlevel.executing_eagerly() else schedule(step)


def exponential_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    """`learning_rate * decay_rate ** (global_step / decay_steps)`; in eager mode, as a function."""
    schedule = schedules.ExponentialDecay(learning_rate, decay_steps, decay_rate, staircase, name)
    return _following(schedule, global_step)


def polynomial_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    end_learning_rate: TensorLike = 0.0001,
    power: TensorLike = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Any:
    """The rate that `schedules.PolynomialDecay` gives; in eager mode, as a function."""
    arguments = (learning_rate, decay_steps, end_learning_rate, power, cycle, name)
    return _following(schedules.PolynomialDecay(*arguments), global_step)


def cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Any:
    """The rate that `schedules.CosineDecay` gives; in eager mode, as a function."""
    return _following(schedules.CosineDecay(learning_rate, decay_steps, alpha, name), global_step)


def piecewise_constant(
    x: TensorLike,
    boundaries: Sequence[TensorLike],
    values: Sequence[TensorLike],
    name: str | None = None,
) -> Any:
    """`values[i]` while `x <= boundaries[i]`, and then the last; in eager mode, as a function."""
    return _following(schedules.PiecewiseConstantDecay(boundaries, values, name), x)


piecewise_constant_decay = piecewise_constant
