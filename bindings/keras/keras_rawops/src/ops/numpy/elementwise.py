"""Functions of each element. Those of several tensors broadcast them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor
from ..promotion import as_mask, floats, numbers, operand, promoted, widened

_Op = Callable[..., Tensor]

_INTEGERS_OF_SIZE = {2: hl.int16, 4: hl.int32, 8: hl.int64}


def on_floats(op: _Op) -> _Op:
    """`op`, on operands that are promoted to a dtype of floats."""
    return lambda *values: op(*promoted(*values, floating=True))


def _on_numbers(op: _Op, for_booleans: _Op | None = None) -> _Op:
    """`op`, on promoted operands. Booleans count as int32 unless they have their own op."""

    def function(*values: Any) -> Tensor:
        tensors = promoted(*values)
        if not tensors[0].dtype.is_bool:
            return op(*tensors)
        return for_booleans(*tensors) if for_booleans else op(*map(numbers, tensors))

    return function


def _on_masks(op: _Op) -> _Op:
    return lambda *values: op(*map(as_mask, values))


def _by_kind(op: _Op, for_others: _Op, applies: Callable[[hl.DType], bool]) -> _Op:
    def function(x: Any) -> Tensor:
        x = operand(x)
        return op(x) if applies(x.dtype) else for_others(x)

    return function


def _if_floats(op: _Op, for_others: _Op) -> _Op:
    return _by_kind(op, for_others, lambda dtype: dtype.is_floating)


def _if_signed(op: _Op, for_others: _Op) -> _Op:
    return _by_kind(op, for_others, lambda dtype: not (dtype.is_unsigned or dtype.is_bool))


def _never(x: Tensor) -> Tensor:
    return hl.zeros_like(x, hl.bool)


def _always(x: Tensor) -> Tensor:
    return hl.ones_like(x, hl.bool)


def _bits(x: Tensor) -> Tensor:
    return hl.bitcast(x, _INTEGERS_OF_SIZE[x.dtype.size])


def _power(x: Tensor, y: Tensor) -> Tensor:
    if not x.dtype.is_unsigned:
        return hl.pow(x, y)
    return hl.cast(hl.pow(hl.cast(x, hl.int64), hl.cast(y, hl.int64)), x.dtype)


def _log_of_sum(x: Tensor, y: Tensor) -> Tensor:
    # Each branch of a `where` has its own gradient, so that of a tie is a half for each.
    larger, smaller = hl.where(x > y, x, y), hl.where(x > y, y, x)
    gap = hl.where(hl.math.is_inf(larger) & hl.equal(x, y), 0, smaller - larger)
    return larger + hl.math.log1p(hl.exp(gap))


def _next_after(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.size > 2:
        return hl.math.nextafter(x, y)

    # The 16-bit floats have no kernel, but neighbours differ by one in their bits.
    step = hl.where(hl.equal(x < y, x > 0), hl.ones_like(_bits(x)), -1)
    least = hl.sign(y) * hl.bitcast(hl.constant(1, hl.int16), x.dtype)
    moved = hl.where(hl.equal(x, 0), least, hl.bitcast(_bits(x) + step, x.dtype))
    return hl.where((x < y) | (x > y), moved, hl.where(hl.math.is_nan(x), x, y))


def _sinc(x: Tensor) -> Tensor:
    is_zero = hl.equal(x, 0)
    angle = hl.where(is_zero, 1, x * math.pi)
    return hl.where(is_zero, 1, hl.sin(angle) / angle)


def _least_common_multiple(x: Tensor, y: Tensor) -> Tensor:
    if not x.dtype.is_integer:
        raise TypeError(f"lcm takes integers, but the dtype is {x.dtype.name}")

    def step(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        return hl.where(b > 0, b, a), hl.where(b > 0, a % hl.maximum(b, 1), b)

    x, y = absolute(x), absolute(y)
    start = (x + hl.zeros_like(y), y + hl.zeros_like(x))
    divisor, _ = hl.while_loop(lambda _, b: hl.reduce_any(b > 0), step, start)
    return x // hl.maximum(divisor, 1) * y


add = _on_numbers(hl.add, hl.logical_or)
subtract = _on_numbers(hl.subtract)
multiply = _on_numbers(hl.multiply, hl.logical_and)
floor_divide = _on_numbers(hl.math.floordiv)
mod = _on_numbers(hl.math.floormod)
power = _on_numbers(_power)
square = _on_numbers(hl.square)
maximum = _on_numbers(hl.maximum, hl.logical_or)
minimum = _on_numbers(hl.minimum, hl.logical_and)
lcm = _on_numbers(_least_common_multiple)

equal = _on_numbers(hl.equal, hl.equal)
not_equal = _on_numbers(hl.not_equal, hl.not_equal)
less = _on_numbers(hl.less)
less_equal = _on_numbers(hl.less_equal)
greater = _on_numbers(hl.greater)
greater_equal = _on_numbers(hl.greater_equal)

bitwise_and = _on_numbers(hl.bitwise.bitwise_and, hl.logical_and)
bitwise_or = _on_numbers(hl.bitwise.bitwise_or, hl.logical_or)
bitwise_xor = _on_numbers(hl.bitwise.bitwise_xor, hl.math.logical_xor)
bitwise_invert = bitwise_not = _on_numbers(hl.bitwise.invert, hl.logical_not)
bitwise_left_shift = left_shift = _on_numbers(hl.bitwise.left_shift)
bitwise_right_shift = right_shift = _on_numbers(hl.bitwise.right_shift)

logical_and = _on_masks(hl.logical_and)
logical_or = _on_masks(hl.logical_or)
logical_xor = _on_masks(hl.math.logical_xor)
logical_not = _on_masks(hl.logical_not)

divide = true_divide = on_floats(hl.divide)
divide_no_nan = on_floats(hl.math.divide_no_nan)
reciprocal = on_floats(hl.math.reciprocal)
sqrt = on_floats(hl.sqrt)
ceil = on_floats(hl.math.ceil)
floor = on_floats(hl.floor)
nextafter = on_floats(_next_after)
heaviside = on_floats(lambda x, at_zero: hl.where(hl.equal(x, 0), at_zero, hl.nn.relu(hl.sign(x))))

exp = on_floats(hl.exp)
exp2 = on_floats(lambda x: 2**x)
expm1 = on_floats(hl.math.expm1)
log = on_floats(hl.math.log)
log1p = on_floats(hl.math.log1p)
log2 = on_floats(lambda x: hl.math.log(x) / math.log(2))
log10 = on_floats(lambda x: hl.math.log(x) / math.log(10))
logaddexp = on_floats(_log_of_sum)
logaddexp2 = on_floats(lambda x, y: _log_of_sum(x * math.log(2), y * math.log(2)) / math.log(2))
i0 = on_floats(lambda x: hl.raw_ops.BesselI0e(x=x) * hl.exp(hl.abs(x)))

sin = on_floats(hl.sin)
cos = on_floats(hl.cos)
tan = on_floats(hl.tan)
sinc = on_floats(_sinc)
sinh = on_floats(hl.sinh)
cosh = on_floats(hl.cosh)
tanh = on_floats(hl.tanh)
arcsin = on_floats(hl.asin)
arccos = on_floats(hl.acos)
arctan = on_floats(hl.atan)
arctan2 = on_floats(hl.atan2)
arcsinh = on_floats(hl.asinh)
arccosh = on_floats(hl.acosh)
arctanh = on_floats(hl.atanh)

absolute = abs = _if_signed(hl.abs, operand)
negative = _if_signed(hl.negative, lambda x: 0 - x)
sign = _if_signed(hl.sign, lambda x: hl.cast(as_mask(x), x.dtype))
signbit = _if_floats(lambda x: _bits(x) < 0, lambda x: numbers(x) < 0)
trunc = _if_floats(lambda x: hl.where(x < 0, hl.math.ceil(x), hl.floor(x)), operand)

isnan = _if_floats(hl.math.is_nan, _never)
isinf = _if_floats(hl.math.is_inf, _never)
isposinf = _if_floats(lambda x: hl.equal(x, math.inf), _never)
isneginf = _if_floats(lambda x: hl.equal(x, -math.inf), _never)
isfinite = _if_floats(hl.math.is_finite, _always)

# Every number here is real.
real = conj = conjugate = operand


def imag(x: Any) -> Tensor:
    """Zeros."""
    return hl.zeros_like(operand(x))


def isreal(x: Any) -> Tensor:
    """True everywhere."""
    return _always(operand(x))


def clip(x: Any, x_min: Any, x_max: Any) -> Tensor:
    """x, limited to a range. None leaves a side open."""
    x = numbers(operand(x))
    x = x if x_min is None else maximum(x, x_min)
    return x if x_max is None else minimum(x, x_max)


def round(x: Any, decimals: int = 0) -> Tensor:
    """x to so many decimals, with halves going to the even neighbour."""
    x = operand(x)
    if decimals >= 0 and not x.dtype.is_floating:
        return x  # type: ignore[no-any-return]
    if decimals == 0:
        return hl.round(x)

    wide = widened(x) if x.dtype.is_floating else hl.cast(x, hl.float64)
    if decimals > 0:
        return hl.cast(hl.round(wide * 10.0**decimals) / 10.0**decimals, x.dtype)
    return hl.cast(hl.round(wide / 10.0**-decimals) * 10.0**-decimals, x.dtype)


def ldexp(x1: Any, x2: Any) -> Tensor:
    """x1 times 2 to the power x2."""
    x, exponent = floats(x1), convert_to_tensor(x2)
    if not exponent.dtype.is_integer:
        raise TypeError(f"ldexp's exponent must be an integer, but it is {exponent.dtype.name}")

    # The whole power may overflow where the result does not.
    exponent = hl.cast(exponent, hl.float64)
    half = hl.floor(exponent / 2)
    return hl.cast(hl.cast(x, hl.float64) * 2**half * 2 ** (exponent - half), x.dtype)


def isclose(
    x1: Any, x2: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Where x1 is within `atol + rtol * abs(x2)` of x2."""
    x, y = promoted(x1, x2)
    if not x.dtype.is_floating:
        x, y = hl.cast(x, hl.float64), hl.cast(y, hl.float64)

    close = hl.equal(x, y) | (hl.math.is_finite(y) & (hl.abs(x - y) <= atol + rtol * hl.abs(y)))
    return close | (hl.math.is_nan(x) & hl.math.is_nan(y)) if equal_nan else close


def nan_to_num(x: Any, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Tensor:
    """x with finite numbers for the others: by default 0 and the extremes of its dtype."""
    y = operand(x)
    if not y.dtype.is_floating:
        return y

    highest = y.dtype.max if posinf is None else posinf
    lowest = y.dtype.min if neginf is None else neginf
    for found, value in ((isnan(y), nan), (isposinf(y), highest), (isneginf(y), lowest)):
        y = hl.where(found, convert_to_tensor(value, y.dtype), y)
    return y
