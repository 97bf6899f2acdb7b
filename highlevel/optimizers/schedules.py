"""Learning rates that depend on the number of steps taken."""

from __future__ import annotations

from collections.abc import Sequence

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, operands

from .._state.slots import as_scalar

__all__ = ["ExponentialDecay", "LearningRateSchedule", "PiecewiseConstantDecay"]
__dir__ = __all__.copy


class LearningRateSchedule:
    """A learning rate that an optimizer calls with its `iterations`. Subclass it for your own."""

    def __call__(self, step: TensorLike) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__(self, step)")


class ExponentialDecay(LearningRateSchedule):
    """`initial_learning_rate * decay_rate ** (step / decay_steps)`.

    With `staircase` the exponent is rounded down.
    """

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        decay_rate: TensorLike,
        staircase: bool = False,
        name: str | None = "ExponentialDecay",
    ) -> None:
        if isinstance(decay_steps, int | float) and decay_steps <= 0:
            raise ValueError(f"decay_steps must be positive, but it is {decay_steps}")

        self.initial_learning_rate = initial_learning_rate
        self.decay_steps = decay_steps
        self.decay_rate = decay_rate
        self.staircase = staircase
        self.name = name

    def __call__(self, step: TensorLike) -> Tensor:
        rate = convert(self.initial_learning_rate)
        periods = as_scalar(step, rate.dtype) / as_scalar(self.decay_steps, rate.dtype)
        if self.staircase:
            periods = rawops.floor(periods)
        return rawops.mul(rate, as_scalar(self.decay_rate, rate.dtype) ** periods, name=self.name)


class PiecewiseConstantDecay(LearningRateSchedule):
    """`values[i]` up to and including step `boundaries[i]`, and the last value after them all."""

    def __init__(
        self,
        boundaries: Sequence[TensorLike],
        values: Sequence[TensorLike],
        name: str | None = "PiecewiseConstant",
    ) -> None:
        if len(values) != len(boundaries) + 1:
            raise ValueError(
                f"{len(boundaries)} boundaries need {len(boundaries) + 1} values, "
                f"but there are {len(values)}"
            )
        self.boundaries = boundaries
        self.values = values
        self.name = name

    def __call__(self, step: TensorLike) -> Tensor:
        step = convert(step)
        *earlier, rate = operands(*self.values)

        for boundary, value in reversed(list(zip(self.boundaries, earlier, strict=True))):
            rate = rawops.select_v2(step <= as_scalar(boundary, step.dtype), value, rate)
        return rawops.identity(rate, name=self.name)
