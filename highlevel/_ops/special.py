"""The rarer functions of each element."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import rawops
from rawops import Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, convert_near, operands


def tan(x: TensorLike, name: str | None = None) -> Tensor:
    """The tangent of x, in radians."""
    return rawops.tan(x, name=name)


def asin(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse sine of x."""
    return rawops.asin(x, name=name)


def acos(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse cosine of x."""
    return rawops.acos(x, name=name)


def atan(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse tangent of x."""
    return rawops.atan(x, name=name)


def sinh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic sine of x."""
    return rawops.sinh(x, name=name)


def cosh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic cosine of x."""
    return rawops.cosh(x, name=name)


def asinh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic sine of x."""
    return rawops.asinh(x, name=name)


def acosh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic cosine of x."""
    return rawops.acosh(x, name=name)


def atanh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic tangent of x."""
    return rawops.atanh(x, name=name)


def lgamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the absolute value of the gamma function."""
    return rawops.lgamma(x, name=name)


def digamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The derivative of `lgamma`."""
    return rawops.digamma(x, name=name)


def erfinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erf`."""
    return rawops.erfinv(x, name=name)


def ndtri(x: TensorLike, name: str | None = None) -> Tensor:
    """The number that a standard normal one stays below with the probability x."""
    return rawops.ndtri(x, name=name)


def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), from -pi to pi."""
    return rawops.atan2(*operands(y, x), name=name)


def xdivy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, but 0 wherever x is 0."""
    return rawops.xdivy(*operands(x, y), name=name)


def xlogy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * log(y), but 0 wherever x is 0."""
    return rawops.xlogy(*operands(x, y), name=name)


def xlog1py(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * log1p(y), but 0 wherever x is 0."""
    return rawops.xlog1py(*operands(x, y), name=name)


def polygamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Derivative number `a` of `digamma`."""
    return rawops.polygamma(*operands(a, x), name=name)


def nextafter(x1: TensorLike, x2: TensorLike, name: str | None = None) -> Tensor:
    """The float that is next to x1, in the direction of x2."""
    return rawops.next_after(*operands(x1, x2), name=name)


def erfcinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erfc`."""
    quantile = rawops.ndtri(convert(x) * 0.5)
    return rawops.mul(quantile, convert(-math.sqrt(0.5), quantile.dtype), name=name)


def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / x, but 0 wherever x is 0."""
    x = convert(x)
    return rawops.div_no_nan(convert(1, x.dtype), x, name=name)


def lbeta(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the absolute value of the beta function of the last axis."""
    x = convert(x)
    return rawops.sub(rawops.sum(lgamma(x), -1), lgamma(rawops.sum(x, -1)), name=name)


def polyval(coeffs: Sequence[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    """A polynomial in x, from a list of its coefficients with that of the highest power first."""
    if not isinstance(coeffs, list):
        raise ValueError(f"coeffs must be a list, but it is {type(coeffs).__name__}")

    x = convert(x)
    terms = [convert_near(term, x.dtype) for term in coeffs] or [rawops.zeros_like(x)]
    return rawops.identity(functools.reduce(lambda total, term: total * x + term, terms), name=name)


def accumulate_n(
    inputs: Sequence[TensorLike],
    shape: ShapeLike = None,
    tensor_dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """The sum of a list of tensors, which must all have `shape` and `tensor_dtype` if given."""
    if not isinstance(inputs, list | tuple) or not inputs:
        raise ValueError(f"inputs must be a list of at least one tensor, but it is {inputs!r:.80}")

    terms = operands(*inputs)
    if tensor_dtype is not None and as_dtype(tensor_dtype) is not terms[0].dtype:
        raise TypeError(f"tensor_dtype is {tensor_dtype}, but the inputs are {terms[0].dtype.name}")
    for term in terms:
        shape = TensorShape(shape).merge_with(term.shape)
    return rawops.accumulate_nv2(terms, shape=shape, name=name)


def real(input: TensorLike, name: str | None = None) -> Tensor:
    """The input, since every number here is real."""
    return rawops.identity(input, name=name)


def conj(x: TensorLike, name: str | None = None) -> Tensor:
    """x, since every number here is real."""
    return rawops.identity(x, name=name)


def imag(input: TensorLike, name: str | None = None) -> Tensor:
    """Zeros, since every number here is real."""
    return rawops.zeros_like(input, name=name)


def angle(input: TensorLike, name: str | None = None) -> Tensor:
    """Pi where the input is negative, and 0 elsewhere."""
    x = convert(input)
    return rawops.select_v2(x < 0, convert(math.pi, x.dtype), convert(0, x.dtype), name=name)


def realdiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, in the dtype that they have."""
    return rawops.real_div(*operands(x, y), name=name)


def truncatediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, rounded toward 0."""
    return rawops.truncate_div(*operands(x, y), name=name)


def truncatemod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The remainder of `truncatediv`, which has the sign of x."""
    return rawops.truncate_mod(*operands(x, y), name=name)
