"""Functions of each element. Those of several tensors broadcast them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

import rawops
from rawops import Tensor, as_dtype
from rawops._runtime import DTypeLike, TensorLike, convert, operands
from rawops._runtime.tensors import add, truediv

from .tensors import IndexedSlices, Sparse, values_of, with_values

# The names that `math` has too.
__all__ = ["abs", "add", "add_n", "ceil", "cos", "divide", "divide_no_nan", "equal", "erf"]
__all__ += ["erfc", "exp", "expm1", "floor", "floordiv", "floormod", "greater", "greater_equal"]
__all__ += ["is_finite", "is_inf", "is_nan", "less", "less_equal", "log", "log1p", "logical_and"]
__all__ += ["logical_not", "logical_or", "logical_xor", "maximum", "minimum", "mod", "multiply"]
__all__ += ["multiply_no_nan", "negative", "not_equal", "pow", "reciprocal", "rint", "round"]
__all__ += ["rsqrt", "scalar_mul", "sigmoid", "sign", "sin", "sqrt", "square"]
__all__ += ["squared_difference", "subtract", "tanh", "truediv"]


def cast(x: TensorLike, dtype: DTypeLike, name: str | None = None) -> Tensor:
    """x as another dtype. A float becomes the nearest integer toward 0 that fits, and NaN is 0."""
    if isinstance(x, Sparse):
        return with_values(x, cast(x.values, dtype, name))  # type: ignore[no-any-return]

    tensor, dtype = convert(x), as_dtype(dtype)
    return tensor if tensor.dtype is dtype else rawops.cast(tensor, DstT=dtype, name=name)


def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x - y."""
    return rawops.sub(*operands(x, y), name=name)


def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * y."""
    return rawops.mul(*operands(x, y), name=name)


def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Any:
    """scalar * x, which keeps `IndexedSlices` sparse."""
    values, factor = operands(values_of(x), scalar)
    if factor.shape.rank:
        raise ValueError(f"scalar must have rank 0, but its shape is {factor.shape}")
    return with_values(x, rawops.mul(factor, values, name=name))


def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * y, but 0 wherever y is 0, even if x is NaN or infinite."""
    return rawops.mul_no_nan(*operands(x, y), name=name)


def divide_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y for floats, but 0 wherever y is 0."""
    return rawops.div_no_nan(*operands(x, y), name=name)


def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, rounded down."""
    return rawops.floor_div(*operands(x, y), name=name)


def floormod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The remainder of `floordiv`, which has the sign of y."""
    return rawops.floor_mod(*operands(x, y), name=name)


def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x to the power y. Among integers, y must not be negative."""
    return rawops.pow(*operands(x, y), name=name)


def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The greater of x and y, or NaN if either is NaN."""
    return rawops.maximum(*operands(x, y), name=name)


def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The lesser of x and y, or NaN if either is NaN."""
    return rawops.minimum(*operands(x, y), name=name)


def squared_difference(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The square of x - y."""
    return rawops.squared_difference(*operands(x, y), name=name)


def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y. Integers become float32, or float64 if they are wider than 16 bits."""
    return truediv(x, y, name)


mod = floormod


def add_n(inputs: Iterable[TensorLike], name: str | None = None) -> Tensor:
    """The sum of tensors of one shape and dtype."""
    terms = operands(*inputs)
    if not terms:
        raise ValueError("inputs must hold at least one tensor, but it is empty")
    return rawops.add_n(terms, name=name)


def clip_by_value(
    t: TensorLike, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None
) -> Tensor:
    """t limited to a range. The bounds are broadcast to t's shape, and the lower one wins."""
    if isinstance(t, IndexedSlices):
        values = clip_by_value(t.values, clip_value_min, clip_value_max, name)
        return with_values(t, values)  # type: ignore[no-any-return]

    t = convert(t)
    _, least, most = operands(t, clip_value_min, clip_value_max)
    if least.ndim == most.ndim == 0:
        return rawops.clip_by_value(t, least, most, name=name)

    clipped = rawops.maximum(rawops.minimum(t, most), least)
    if not clipped.shape.is_compatible_with(t.shape):
        raise ValueError(
            f"the bounds must broadcast to t's shape {t.shape}, "
            f"but their shapes are {least.shape} and {most.shape}"
        )
    if clipped._eager is None:  # The same check, for a run.
        return rawops.broadcast_to(clipped, rawops.shape(t), name=name)
    return clipped


def negative(x: TensorLike, name: str | None = None) -> Tensor:
    """The negation of x."""
    return rawops.neg(x, name=name)


def abs(x: TensorLike, name: str | None = None) -> Tensor:
    """The absolute value of x."""
    return rawops.abs(x, name=name)


def sign(x: TensorLike, name: str | None = None) -> Tensor:
    """The sign of x as -1, 0 or 1, and NaN for NaN."""
    return rawops.sign(x, name=name)


def square(x: TensorLike, name: str | None = None) -> Tensor:
    """x * x."""
    return rawops.square(x, name=name)


def sqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """The square root of x."""
    return rawops.sqrt(x, name=name)


def rsqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / sqrt(x)."""
    return rawops.rsqrt(x, name=name)


def reciprocal(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / x."""
    return rawops.reciprocal(x, name=name)


def floor(x: TensorLike, name: str | None = None) -> Tensor:
    """x rounded down."""
    return rawops.floor(x, name=name)


def ceil(x: TensorLike, name: str | None = None) -> Tensor:
    """x rounded up."""
    return rawops.ceil(x, name=name)


def rint(x: TensorLike, name: str | None = None) -> Tensor:
    """A float rounded to the nearest integer, with ties to the even one."""
    return rawops.rint(x, name=name)


def round(x: TensorLike, name: str | None = None) -> Tensor:
    """x rounded to the nearest integer, with ties to the even one."""
    tensor = convert(x)
    return tensor if tensor.dtype.is_integer else rawops.round(tensor, name=name)


def exp(x: TensorLike, name: str | None = None) -> Tensor:
    """e to the power x."""
    return rawops.exp(x, name=name)


def expm1(x: TensorLike, name: str | None = None) -> Tensor:
    """exp(x) - 1, accurate near 0."""
    return rawops.expm1(x, name=name)


def log(x: TensorLike, name: str | None = None) -> Tensor:
    """The natural logarithm of x."""
    return rawops.log(x, name=name)


def log1p(x: TensorLike, name: str | None = None) -> Tensor:
    """log(1 + x), accurate near 0."""
    return rawops.log1p(x, name=name)


def sin(x: TensorLike, name: str | None = None) -> Tensor:
    """The sine of x, in radians."""
    return rawops.sin(x, name=name)


def cos(x: TensorLike, name: str | None = None) -> Tensor:
    """The cosine of x, in radians."""
    return rawops.cos(x, name=name)


def tanh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic tangent of x."""
    return rawops.tanh(x, name=name)


def sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / (1 + exp(-x))."""
    return rawops.sigmoid(x, name=name)


def erf(x: TensorLike, name: str | None = None) -> Tensor:
    """The error function of x."""
    return rawops.erf(x, name=name)


def erfc(x: TensorLike, name: str | None = None) -> Tensor:
    """1 - erf(x), accurate for large x."""
    return rawops.erfc(x, name=name)


def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x == y. Unlike the operator, it refuses shapes that do not broadcast."""
    return rawops.equal(*operands(x, y), name=name)


def not_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x != y. Unlike the operator, it refuses shapes that do not broadcast."""
    return rawops.not_equal(*operands(x, y), name=name)


def less(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x < y."""
    return rawops.less(*operands(x, y), name=name)


def less_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x <= y."""
    return rawops.less_equal(*operands(x, y), name=name)


def greater(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x > y."""
    return rawops.greater(*operands(x, y), name=name)


def greater_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x >= y."""
    return rawops.greater_equal(*operands(x, y), name=name)


def as_condition(value: TensorLike) -> TensorLike:
    """An input that an op needs as booleans. As in TensorFlow, an array of numbers is cast."""
    return value.astype(bool) if isinstance(value, np.ndarray | np.generic) else value


def logical_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where both x and y are true."""
    return rawops.logical_and(as_condition(x), as_condition(y), name=name)


def logical_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Where x or y is true."""
    return rawops.logical_or(as_condition(x), as_condition(y), name=name)


def logical_xor(x: TensorLike, y: TensorLike, name: str | None = "LogicalXor") -> Tensor:
    """Where just one of x and y is true."""
    x, y = (logical_not(value) for value in (x, y))  # It refuses all but bools.
    return rawops.not_equal(x, y, name=name)


def logical_not(x: TensorLike, name: str | None = None) -> Tensor:
    """Where x is false."""
    return rawops.logical_not(as_condition(x), name=name)


def is_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Where x is NaN."""
    return rawops.is_nan(x, name=name)


def is_inf(x: TensorLike, name: str | None = None) -> Tensor:
    """Where x is infinite."""
    return rawops.is_inf(x, name=name)


def is_finite(x: TensorLike, name: str | None = None) -> Tensor:
    """Where x is neither infinite nor NaN."""
    return rawops.is_finite(x, name=name)
