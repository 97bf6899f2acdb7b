"""The dtypes that functions compute in. Keras has the rules, and these apply them to operands."""

from __future__ import annotations

import functools
from typing import Any

from keras.src.backend import config
from keras.src.backend.common import dtypes

import highlevel as hl
from highlevel import DType, Tensor

from ..tensors import as_dtype, convert_to_tensor


@functools.cache
def _result_type(kinds: tuple[Any, ...], floating: bool, *_settings: str) -> DType:
    name = dtypes.result_type(*kinds)
    return as_dtype(dtypes.promote_to_float_dtype(name) if floating else name)


def promoted(*values: Any, floating: bool = False) -> list[Tensor]:
    """The values as tensors of their common dtype. A Python number adapts to the others."""
    items: list[Any] = [x if type(x) in (int, float) else convert_to_tensor(x) for x in values]
    kinds: tuple[Any, ...] = tuple(
        x.dtype.name if isinstance(x, Tensor) else type(x) for x in items
    )
    dtype = _result_type(kinds, floating, config.floatx(), config.x64_mode())
    return [
        hl.cast(x, dtype) if isinstance(x, Tensor) else convert_to_tensor(x, dtype) for x in items
    ]


def operand(x: Any) -> Tensor:
    """One value as a tensor, of 32 bits at most if Keras's `x64_mode` is off."""
    return promoted(x)[0]


def floats(x: Any) -> Tensor:
    """One value as a tensor of floats."""
    return promoted(x, floating=True)[0]


def numbers(x: Tensor) -> Tensor:
    """Booleans as int32, since few ops take them. Any other tensor stays as it is."""
    return hl.cast(x, hl.int32) if x.dtype.is_bool else x


def widened(x: Tensor) -> Tensor:
    """At least 32 bits to an element, in which sums stay accurate and every op has a kernel."""
    if x.dtype.size >= 4:
        return x
    if x.dtype.is_floating:
        return hl.cast(x, hl.float32)
    return hl.cast(x, hl.uint32 if x.dtype.is_unsigned else hl.int32)


def as_indices(x: Any) -> Tensor:
    """Positions or counts, in one of the two dtypes that ops take for them."""
    tensor = convert_to_tensor(x)
    return tensor if tensor.dtype is hl.int64 else hl.cast(tensor, hl.int32)


def as_mask(x: Any) -> Tensor:
    """Where a value is not zero."""
    return convert_to_tensor(x, hl.bool)
