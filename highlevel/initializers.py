"""Initializers: objects that make a variable's first value, given its shape and dtype.

One that has a `seed` gives the same value each time. One without follows `random.set_seed`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, dtypes

from . import random
from ._ops import making, tensors
from ._unsupported import refuse

__all__ = ["Initializer", "Zeros", "Ones", "Constant", "RandomUniform", "RandomNormal"]
__all__ += ["TruncatedNormal", "GlorotUniform", "zeros", "ones", "constant", "random_uniform"]
__all__ += ["random_normal", "truncated_normal", "glorot_uniform", "GlorotNormal"]
__all__ += ["Orthogonal", "VarianceScaling", "glorot_normal", "orthogonal", "variance_scaling"]
__dir__ = __all__.copy

_DISTRIBUTIONS = ("truncated_normal", "normal", "untruncated_normal", "uniform")
_TRUNCATED_STDDEV = 0.8796256610342398  # Of a standard normal distribution, cut off at 2.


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


def _known_dims(shape: ShapeLike, dtype: DType) -> list[int]:
    """The shape for an initializer of floats that depend on it."""
    _floating(dtype)
    static = TensorShape(shape)
    static.assert_is_fully_defined()
    return list(static)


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


class _ByFans(Initializer):
    """Draws with a variance of `scale` over a number of connections, which the shape gives.

    The fans are the last two dimensions, each multiplied by all those before them.
    """

    seed: int | None

    def _rule(self) -> tuple[float, str, str]:
        """The scale, the mode and the distribution."""
        raise NotImplementedError

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return self._for_shape(shape, dtype)(shape, dtype)

    def _for_shape(self, shape: ShapeLike, dtype: DType) -> Initializer:
        """The plain initializer that this one amounts to."""
        dims = _known_dims(shape, dtype)
        *window, inputs, outputs = dims if len(dims) > 1 else [math.prod(dims)] * 2
        fan_in, fan_out = math.prod(window) * inputs, math.prod(window) * outputs
        scale, mode, distribution = self._rule()

        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        count = max(fans[mode], 1)
        if distribution == "uniform":
            limit = math.sqrt(3 * scale / count)
            return RandomUniform(-limit, limit, self.seed)
        if distribution == "untruncated_normal":
            return RandomNormal(0.0, math.sqrt(scale / count), self.seed)
        return TruncatedNormal(0.0, math.sqrt(scale / count) / _TRUNCATED_STDDEV, self.seed)


class VarianceScaling(_ByFans):
    """Draws with a variance of `scale` over the "fan_in", the "fan_out" or their "fan_avg".

    `distribution` is "truncated_normal" (also called "normal"), "untruncated_normal" or "uniform".
    """

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        input_axes: None = None,
        output_axes: None = None,
    ) -> None:
        refuse(input_axes=input_axes, output_axes=output_axes)
        if scale <= 0:
            raise ValueError(f"scale must be positive, but it is {scale}")
        if mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(f"mode must be fan_in, fan_out or fan_avg, but it is {mode!r}")
        if distribution.lower() not in _DISTRIBUTIONS:
            raise ValueError(
                f"distribution must be one of {', '.join(_DISTRIBUTIONS)}, "
                f"but it is {distribution!r}"
            )
        self.scale = scale
        self.mode = mode
        self.distribution = distribution.lower()
        self.seed = seed

    def _rule(self) -> tuple[float, str, str]:
        return self.scale, self.mode, self.distribution


class _Glorot(_ByFans):
    def __init__(
        self, seed: int | None = None, input_axes: None = None, output_axes: None = None
    ) -> None:
        refuse(input_axes=input_axes, output_axes=output_axes)
        self.seed = seed


class GlorotUniform(_Glorot):
    """Draws evenly within `sqrt(6 / (fan_in + fan_out))` of 0."""

    def _rule(self) -> tuple[float, str, str]:
        return 1, "fan_avg", "uniform"


class GlorotNormal(_Glorot):
    """Draws from a truncated normal distribution with a variance of `2 / (fan_in + fan_out)`."""

    def _rule(self) -> tuple[float, str, str]:
        return 1, "fan_avg", "truncated_normal"


class Orthogonal(Initializer):
    """Gives `gain` times an orthonormal matrix, whose columns are the last axis."""

    def __init__(self, gain: TensorLike = 1.0, seed: int | None = None) -> None:
        self.gain = gain
        self.seed = seed

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        dims = _known_dims(shape, dtype)
        if len(dims) < 2:
            raise ValueError(f"an orthogonal matrix needs rank 2 or more, but the shape is {dims}")

        rows, columns = math.prod(dims[:-1]), dims[-1]
        wide = dtype if dtype is dtypes.float64 else dtypes.float32
        tall = RandomNormal(0, 1, self.seed)([max(rows, columns), min(rows, columns)], wide)
        q, r = rawops.qr(tall)

        q *= rawops.sign(rawops.matrix_diag_part(r))  # Makes every such matrix equally likely.
        q = rawops.transpose(q, [1, 0]) if rows < columns else q
        return rawops.cast(rawops.reshape(q * self.gain, dims), DstT=dtype)


zeros, ones, constant = Zeros, Ones, Constant
random_uniform, random_normal, truncated_normal = RandomUniform, RandomNormal, TruncatedNormal
glorot_uniform, glorot_normal = GlorotUniform, GlorotNormal
variance_scaling, orthogonal = VarianceScaling, Orthogonal
