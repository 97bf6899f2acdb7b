"""The functions of `keras.ops.math`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from .arguments import along, as_length, rank
from .fourier import extract_sequences, fft, fft2, ifft2, irfft, istft, rfft, stft  # noqa: F401
from .numpy import on_floats, reduced, slogdet, take_along_axis
from .promotion import as_indices, floats, numbers, operand, promoted

rsqrt = on_floats(hl.math.rsqrt)
erf = on_floats(hl.math.erf)
erfc = on_floats(hl.math.erfc)
erfinv = on_floats(hl.math.erfinv)
lgamma = on_floats(hl.math.lgamma)
gammainc = on_floats(lambda a, x: hl.raw_ops.Igamma(a=a, x=x))


def _by_segment(op: Callable[..., Tensor], empty: float | None = None) -> Callable[..., Tensor]:
    def reduce(data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False) -> Any:
        """`sorted` is a hint that these ops have no use for."""
        ids = as_indices(segment_ids)
        count = hl.maximum(hl.reduce_max(ids) + 1, 0) if num_segments is None else num_segments
        result = op(operand(data), ids, as_length(count))
        if empty is None or not result.dtype.is_floating:
            return result

        sizes = hl.math.unsorted_segment_sum(hl.ones_like(ids), ids, as_length(count))
        return hl.where(along(sizes, result, 0) > 0, result, empty)

    return reduce


segment_sum = _by_segment(hl.math.unsorted_segment_sum)
segment_prod = _by_segment(hl.math.unsorted_segment_prod)
segment_max = _by_segment(hl.math.unsorted_segment_max, -math.inf)
segment_min = _by_segment(hl.math.unsorted_segment_min, math.inf)


def top_k(x: Any, k: Any, sorted: bool = True, is_stable: bool = True) -> tuple[Tensor, Tensor]:
    """The k greatest along the last axis, and their indices. Ties are stable in any case."""
    x = operand(x)
    values, indices = hl.math.top_k(numbers(x), as_length(k), sorted)
    return hl.cast(values, x.dtype), indices


def in_top_k(targets: Any, predictions: Any, k: Any) -> Tensor:
    """Whether fewer than k predictions are above that of each target."""
    scores = floats(predictions)
    own = take_along_axis(scores, as_indices(targets)[..., None], -1)
    above = hl.reduce_sum(hl.cast(scores > own, hl.int32), -1)
    return hl.less(above, as_length(k)) & ~hl.math.is_nan(own[..., 0])


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """log(sum(exp(x))), without overflow."""
    return reduced(hl.reduce_logsumexp, floats(x), axis, keepdims)


def logdet(x: Any) -> Tensor:
    """The logarithm of the determinant."""
    return slogdet(x)[1]


def cdist(x: Any, y: Any) -> Tensor:
    """The distance from each row of x to each row of y."""
    x, y = promoted(x, y, floating=True)
    if min(rank(x), rank(y)) < 2 or not x.shape[-1:].is_compatible_with(y.shape[-1:]):
        raise ValueError(
            f"cdist takes tensors of rank >= 2 whose last dimensions match, not {x.shape} and "
            f"{y.shape}"
        )

    squares = hl.math.squared_difference(hl.expand_dims(x, -2), hl.expand_dims(y, -3))
    return hl.sqrt(hl.reduce_sum(squares, -1))
