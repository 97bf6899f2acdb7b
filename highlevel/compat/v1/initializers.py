"""TensorFlow 1's initializers, which take their dtype when they are made."""

from __future__ import annotations

import typing as _typing

import highlevel as _highlevel
from highlevel import initializers as _modern
from highlevel.initializers import *

from . import _spellings, _variables

if _typing.TYPE_CHECKING:
    from typing import Any

    from rawops import Tensor
    from rawops._runtime import DTypeLike, ShapeLike, TensorLike


class _Typed(_modern.Initializer):
    def __init__(self, dtype: DTypeLike = _highlevel.float32) -> None:
        self.dtype = dtype

    def __call__(
        self, shape: ShapeLike, dtype: DTypeLike = None, partition_info: Any = None
    ) -> Tensor:
        """A tensor of the shape and the dtype, which is the initializer's by default."""
        return super().__call__(shape, self.dtype if dtype is None else dtype)


class _Zeros(_Typed, _modern.Zeros):
    """Gives zeros."""


class _Ones(_Typed, _modern.Ones):
    """Gives ones."""


class _Constant(_Typed, _modern.Constant):
    """Gives one value everywhere, or else the given values in row-major order."""

    def __init__(
        self,
        value: TensorLike = 0,
        dtype: DTypeLike = _highlevel.float32,
        verify_shape: bool = False,
    ) -> None:
        self.value, self.dtype, self.verify_shape = value, dtype, verify_shape

    def _make(self, shape: ShapeLike, dtype: _highlevel.DType) -> Tensor:
        return _spellings.constant(self.value, dtype, shape, verify_shape=self.verify_shape)


class _RandomUniform(_Typed, _modern.RandomUniform):
    """Draws evenly from `[minval, maxval)`. For floats, `maxval` is 1 by default."""

    def __init__(
        self,
        minval: TensorLike = 0,
        maxval: TensorLike = None,
        seed: int | None = None,
        dtype: DTypeLike = _highlevel.float32,
    ) -> None:
        self.minval, self.maxval, self.seed, self.dtype = minval, maxval, seed, dtype


class _RandomNormal(_Typed, _modern.RandomNormal):
    """Draws from a normal distribution."""

    def __init__(
        self,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        seed: int | None = None,
        dtype: DTypeLike = _highlevel.float32,
    ) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, dtype


class _TruncatedNormal(_RandomNormal, _modern.TruncatedNormal):
    """Draws from a normal distribution, within twice `stddev` of the mean."""


class _GlorotUniform(_Typed, _modern.GlorotUniform):
    """Draws evenly within `sqrt(6 / (fan_in + fan_out))` of 0."""

    def __init__(self, seed: int | None = None, dtype: DTypeLike = _highlevel.float32) -> None:
        self.seed, self.dtype = seed, dtype


zeros, ones, constant = _Zeros, _Ones, _Constant  # type: ignore[assignment]
random_uniform, random_normal = _RandomUniform, _RandomNormal
truncated_normal, glorot_uniform = _TruncatedNormal, _GlorotUniform  # type: ignore[assignment]

variables = _highlevel.variables_initializer
global_variables = _highlevel.global_variables_initializer
local_variables = _variables.local_variables_initializer
