"""TensorFlow 1's initializers, which take their dtype when they are made."""

from __future__ import annotations

from typing import Any

from highlevel import DType, Tensor, float32, initializers
from highlevel._unsupported import refuse
from rawops._runtime import DTypeLike, ShapeLike, TensorLike

from . import _spellings


class _Typed(initializers.Initializer):
    def __init__(self, dtype: DTypeLike = float32) -> None:
        self.dtype = dtype

    def __call__(
        self, shape: ShapeLike, dtype: DTypeLike = None, partition_info: Any = None
    ) -> Tensor:
        """A tensor of the shape and the dtype, which is the initializer's by default."""
        refuse(partition_info=partition_info)
        return super().__call__(shape, self.dtype if dtype is None else dtype)


class Zeros(_Typed, initializers.Zeros):
    """Gives zeros."""


class Ones(_Typed, initializers.Ones):
    """Gives ones."""


class Constant(_Typed, initializers.Constant):
    """Gives one value everywhere, or else the given values in row-major order."""

    def __init__(
        self,
        value: TensorLike = 0,
        dtype: DTypeLike = float32,
        verify_shape: bool = False,
    ) -> None:
        self.value, self.dtype, self.verify_shape = value, dtype, verify_shape

    def _make(self, shape: ShapeLike, dtype: DType) -> Tensor:
        return _spellings.constant(self.value, dtype, shape, verify_shape=self.verify_shape)


class RandomUniform(_Typed, initializers.RandomUniform):
    """Draws evenly from `[minval, maxval)`. For floats, `maxval` is 1 by default."""

    def __init__(
        self,
        minval: TensorLike = 0,
        maxval: TensorLike = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        self.minval, self.maxval, self.seed, self.dtype = minval, maxval, seed, dtype


class RandomNormal(_Typed, initializers.RandomNormal):
    """Draws from a normal distribution."""

    def __init__(
        self,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        seed: int | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, dtype


class TruncatedNormal(RandomNormal, initializers.TruncatedNormal):
    """Draws from a normal distribution, within twice `stddev` of the mean."""


class GlorotUniform(_Typed, initializers.GlorotUniform):
    """Draws evenly within `sqrt(6 / (fan_in + fan_out))` of 0."""

    def __init__(self, seed: int | None = None, dtype: DTypeLike = float32) -> None:
        self.seed, self.dtype = seed, dtype


class GlorotNormal(_Typed, initializers.GlorotNormal):
    """Draws from a truncated normal distribution with a variance of `2 / (fan_in + fan_out)`."""

    def __init__(self, seed: int | None = None, dtype: DTypeLike = float32) -> None:
        self.seed, self.dtype = seed, dtype


class VarianceScaling(_Typed, initializers.VarianceScaling):
    """Draws with a variance of `scale` over the "fan_in", the "fan_out" or their "fan_avg"."""

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: DTypeLike = float32,
    ) -> None:
        initializers.VarianceScaling.__init__(self, scale, mode, distribution, seed)
        self.dtype = dtype


class Orthogonal(_Typed, initializers.Orthogonal):
    """Gives `gain` times a matrix with orthonormal rows or columns."""

    def __init__(
        self, gain: TensorLike = 1.0, seed: int | None = None, dtype: DTypeLike = float32
    ) -> None:
        self.gain, self.seed, self.dtype = gain, seed, dtype
