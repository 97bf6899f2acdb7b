"""Initializers: objects that make a variable's first value, given its shape and dtype.

One that has a `seed` gives the same value each time. One without follows `random.set_seed`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rawops import DType, Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, dtypes

from . import random
from ._ops import making, tensors
from ._unsupported import refuse

__all__ = ["Initializer", "Zeros", "Ones", "Constant", "RandomUniform", "RandomNormal"]
__all__ += ["TruncatedNormal", "GlorotUniform", "zeros", "ones", "constant", "random_uniform"]
__all__ += ["random_normal", "truncated_normal", "glorot_uniform"]
__dir__ = __all__.copy


class Initializer:
    """The base of initializers. One of your own overrides `__call__`."""

    def __call__(self, shape: ShapeLike, dtype: DTypeLike = None) -> Tensor:
        """A tensor of the shape and the dtype, which is float32 by default."""
        return self._make(shape, dtypes.float32 if dtype is None else as_dtype(dtype))

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")

    def get_config(self) -> dict[str, Any]:
        """The arguments that make an equal initializer."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Initializer:
        """The initializer that `get_config` describes."""
        return cls(**config)


class Zeros(Initializer):
    """Gives zeros."""

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return making.zeros(shape, dtype)


class Ones(Initializer):
    """Gives ones."""

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return making.ones(shape, dtype)


class Constant(Initializer):
    """Gives one value everywhere, or else the given values in row-major order."""

    def __init__(self, value: TensorLike = 0, support_partition: bool = False) -> None:
        self.value = value

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return tensors.constant(self.value, dtype, shape)


def _draw(
    stateful: Callable[..., Tensor],
    stateless: Callable[..., Tensor],
    shape: ShapeLike,
    seed: int | None,
    *arguments: Any,
) -> Tensor:
    return stateful(shape, *arguments) if seed is None else stateless(shape, [seed, 0], *arguments)


def _floating(dtype: DType) -> DType:
    if not dtype.is_floating:
        raise ValueError(f"this initializer makes floats, but dtype is {dtype.name}")
    return dtype


class RandomUniform(Initializer):
    """Draws evenly from `[minval, maxval)`."""

    def __init__(
        self, minval: TensorLike = -0.05, maxval: TensorLike = 0.05, seed: int | None = None
    ) -> None:
        self.minval = minval
        self.maxval = maxval
        self.seed = seed

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        arguments = (self.minval, self.maxval, dtype)
        return _draw(random.uniform, random.stateless_uniform, shape, self.seed, *arguments)


class RandomNormal(Initializer):
    """Draws from a normal distribution."""

    _functions = (random.normal, random.stateless_normal)

    def __init__(
        self, mean: TensorLike = 0.0, stddev: TensorLike = 0.05, seed: int | None = None
    ) -> None:
        self.mean = mean
        self.stddev = stddev
        self.seed = seed

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return _draw(*self._functions, shape, self.seed, self.mean, self.stddev, _floating(dtype))


class TruncatedNormal(RandomNormal):
    """Draws from a normal distribution, within twice `stddev` of the mean."""

    _functions = (random.truncated_normal, random.stateless_truncated_normal)


class GlorotUniform(Initializer):
    """Draws evenly within `sqrt(6 / (fan_in + fan_out))` of 0.

    The fans are the last two dimensions, each multiplied by all those before them.
    """

    def __init__(
        self, seed: int | None = None, input_axes: None = None, output_axes: None = None
    ) -> None:
        refuse(input_axes=input_axes, output_axes=output_axes)
        self.seed = seed

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return self._as_uniform(shape, dtype)(shape, dtype)

    def _as_uniform(self, shape: ShapeLike, dtype: DType) -> RandomUniform:
        _floating(dtype)
        static = TensorShape(shape)
        static.assert_is_fully_defined()

        dims = static.as_list()
        fans = 2 * math.prod(dims) if len(dims) < 2 else sum(dims[-2:]) * math.prod(dims[:-2])
        limit = math.sqrt(6 / max(fans, 2))
        return RandomUniform(-limit, limit, self.seed)


zeros, ones, constant = Zeros, Ones, Constant
random_uniform, random_normal, truncated_normal = RandomUniform, RandomNormal, TruncatedNormal
glorot_uniform = GlorotUniform
