"""Reducing the rows that share an id."""

from __future__ import annotations

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert

from ..dtypes import float32, float64, int64
from .axes import as_column


def segment_sum(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Row `i` is the sum of the rows of `data` whose id is `i`. The ids must not decrease."""
    return rawops.segment_sum(data, segment_ids, name=name)


def segment_mean(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Each segment's mean, as in `segment_sum`. An empty one gives 0."""
    return rawops.segment_mean(data, segment_ids, name=name)


def segment_prod(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Each segment's product, as in `segment_sum`. An empty one gives 1."""
    return rawops.segment_prod(data, segment_ids, name=name)


def segment_max(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Each segment's maximum, as in `segment_sum`. An empty one gives 0."""
    return rawops.segment_max(data, segment_ids, name=name)


def segment_min(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """Each segment's minimum, as in `segment_sum`. An empty one gives 0."""
    return rawops.segment_min(data, segment_ids, name=name)


def unsorted_segment_sum(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Row `i` is the sum of the rows of `data` whose id is `i`. A negative id drops its row."""
    return rawops.unsorted_segment_sum(data, segment_ids, num_segments, name=name)


def unsorted_segment_prod(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's product, as in `unsorted_segment_sum`. An empty one gives 1."""
    return rawops.unsorted_segment_prod(data, segment_ids, num_segments, name=name)


def unsorted_segment_max(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's maximum, as in `unsorted_segment_sum`. An empty one gives `dtype.min`."""
    return rawops.unsorted_segment_max(data, segment_ids, num_segments, name=name)


def unsorted_segment_min(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's minimum, as in `unsorted_segment_sum`. An empty one gives `dtype.max`."""
    return rawops.unsorted_segment_min(data, segment_ids, num_segments, name=name)


def _sizes(sums: Tensor, segment_ids: TensorLike, num_segments: TensorLike) -> Tensor:
    """Each segment's rows, but at least 1, as a column with as many dimensions as their sums."""
    ones = rawops.fill(rawops.shape(segment_ids), convert(1, int64))
    counts = rawops.maximum(unsorted_segment_sum(ones, segment_ids, num_segments), 1)
    return as_column(counts, sums)


def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's mean, as in `unsorted_segment_sum`. An empty one gives 0."""
    sums = unsorted_segment_sum(data, segment_ids, num_segments)
    counts = _sizes(sums, segment_ids, num_segments)
    if sums.dtype.is_integer:
        quotient_dtype = float32 if sums.dtype.size <= 2 else float64
        sums = rawops.cast(sums, DstT=quotient_dtype)
    return rawops.real_div(sums, rawops.cast(counts, DstT=sums.dtype), name=name)


def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's sum, as in `unsorted_segment_sum`, divided by the square root of its size."""
    sums = rawops.unsorted_segment_sum(data, segment_ids, num_segments)
    sizes = rawops.cast(_sizes(sums, segment_ids, num_segments), DstT=sums.dtype)
    return rawops.real_div(sums, rawops.sqrt(sizes), name=name)
