"""Learning rates that depend on the number of steps taken."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, operands

from .._state.slots import as_scalar

__all__ = ["ExponentialDecay", "LearningRateSchedule", "PiecewiseConstantDecay"]
__all__ += ["CosineDecay", "PolynomialDecay"]
__dir__ = __all__.copy


def _check_steps(decay_steps: TensorLike) -> None:
    if isinstance(decay_steps, int | float) and decay_steps <= 0:
        raise ValueError(f"decay_steps must be positive, but it is {decay_steps}")


class LearningRateSchedule:
    """A learning rate that an optimizer calls with its `iterations`. Subclass it for your own."""

    def __call__(self, step: TensorLike) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__(self, step)")

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments. Override it unless they are the attributes."""
        return dict(vars(self))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> LearningRateSchedule:
        """A schedule like the one whose `get_config` gave this."""
        return cls(**config)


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
        _check_steps(decay_steps)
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


class PolynomialDecay(LearningRateSchedule):
    """Falls to `end_learning_rate` as `(1 - step / decay_steps) ** power` falls to 0.

    With `cycle` it does not stay there: `decay_steps` grows to its next multiple.
    """

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        end_learning_rate: TensorLike = 0.0001,
        power: TensorLike = 1.0,
        cycle: bool = False,
        name: str | None = "PolynomialDecay",
    ) -> None:
        _check_steps(decay_steps)
        self.initial_learning_rate = initial_learning_rate
        self.decay_steps = decay_steps
        self.end_learning_rate = end_learning_rate
        self.power = power
        self.cycle = cycle
        self.name = name

    def __call__(self, step: TensorLike) -> Tensor:
        rate = convert(self.initial_learning_rate)
        end, power = (as_scalar(x, rate.dtype) for x in (self.end_learning_rate, self.power))
        periods = as_scalar(step, rate.dtype) / as_scalar(self.decay_steps, rate.dtype)

        whole = rawops.maximum(rawops.ceil(periods) if self.cycle else periods, 1)
        return rawops.add_v2((rate - end) * (1 - periods / whole) ** power, end, name=self.name)


class CosineDecay(LearningRateSchedule):
    """Falls along half a cosine wave in `decay_steps`, to `alpha` times the rate.

    With a `warmup_target`, it first goes to that rate in a straight line, in `warmup_steps`.
    """

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        alpha: TensorLike = 0.0,
        name: str | None = "CosineDecay",
        warmup_target: TensorLike = None,
        warmup_steps: TensorLike = 0,
    ) -> None:
        _check_steps(decay_steps)
        self.initial_learning_rate = initial_learning_rate
        self.decay_steps = decay_steps
        self.alpha = alpha
        self.name = name
        self.warmup_target = warmup_target
        self.warmup_steps = warmup_steps

    def __call__(self, step: TensorLike) -> Tensor:
        rate = convert(self.initial_learning_rate)
        step, steps, alpha = (
            as_scalar(x, rate.dtype) for x in (step, self.decay_steps, self.alpha)
        )

        if self.warmup_target is not None:
            target, warmup = (
                as_scalar(x, rate.dtype) for x in (self.warmup_target, self.warmup_steps)
            )
            rising = rate + (target - rate) * rawops.div_no_nan(step, warmup)
            rate = rawops.select_v2(step < warmup, rising, target)
            step = rawops.maximum(step - warmup, 0)

        wave = (1 + rawops.cos(math.pi * rawops.minimum(step / steps, 1))) / 2
        return rawops.mul(rate, (1 - alpha) * wave + alpha, name=self.name)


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
