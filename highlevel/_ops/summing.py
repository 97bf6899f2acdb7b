"""The rarer reductions: sorted segments, counts and tests of order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, operands

from ..dtypes import float32, int32, int64
from .axes import order_ending_with, permuted, restored
from .reducing import reduce_all, reduce_max, reduce_mean, reduce_with, segment_sizes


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


def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Each segment's sum, as in `unsorted_segment_sum`, divided by the square root of its size."""
    sums = rawops.unsorted_segment_sum(data, segment_ids, num_segments)
    sizes = rawops.cast(segment_sizes(sums, segment_ids, num_segments), DstT=sums.dtype)
    return rawops.real_div(sums, rawops.sqrt(sizes), name=name)


def reduce_euclidean_norm(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of the sum of the squares along axes, as in `reduce_sum`."""
    return reduce_with(rawops.euclidean_norm, input_tensor, axis, keepdims, name)


def cumulative_logsumexp(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """`log(cumsum(exp(x)))`, without overflow."""
    return rawops.cumulative_logsumexp(x, axis, exclusive=exclusive, reverse=reverse, name=name)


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


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """The share of the elements that are zero, as float32. It is NaN if there are none."""
    x = convert(value)
    return reduce_mean(rawops.cast(rawops.equal(x, rawops.zeros_like(x)), DstT=float32), name=name)


def is_non_decreasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether no element is less than the one before it, in row-major order."""
    flat = rawops.reshape(x, [-1])
    return reduce_all(flat[:-1] <= flat[1:], name=name)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether each element is greater than the one before it, in row-major order."""
    flat = rawops.reshape(x, [-1])
    return reduce_all(flat[:-1] < flat[1:], name=name)


def invert_permutation(x: TensorLike, name: str | None = None) -> Tensor:
    """The vector y for which `y[x[i]]` is i."""
    return rawops.invert_permutation(x, name=name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    weights: TensorLike = None,
    dtype: DTypeLike = int32,
    name: str | None = None,
) -> Tensor:
    """Element (i, j) counts the examples of class i that were taken for j, or their weights."""
    sides = [rawops.reshape(rawops.cast(side, DstT=int64), [-1]) for side in (labels, predictions)]
    pairs = rawops.pack(sides, axis=1)
    size = rawops.maximum(reduce_max(pairs), -1) + 1 if num_classes is None else num_classes
    size = rawops.cast(size, DstT=int64)

    amounts = rawops.ones_like(sides[0]) if weights is None else rawops.reshape(weights, [-1])
    return rawops.scatter_nd(pairs, rawops.cast(amounts, DstT=dtype), [size, size], name=name)


def approx_max_k(
    operand: TensorLike,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Any:
    """`top_k` along any axis. The result is exact, and so meets every `recall_target`."""
    if not aggregate_to_topk or reduction_input_size_override > 0:
        raise NotImplementedError("only exactly k results, from one whole operand, are supported")
    if not 0 < recall_target <= 1:
        raise ValueError(f"recall_target must be in (0, 1], but it is {recall_target}")

    x = convert(operand)
    order = order_ending_with(x, reduction_dimension)
    top = rawops.top_kv2(permuted(x, order), k, name=name)
    return type(top)(*(restored(part, order) for part in top))


def approx_min_k(
    operand: TensorLike,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Any:
    """The least values and their indices, as `approx_max_k` gives the greatest."""
    options = reduction_dimension, recall_target, reduction_input_size_override, aggregate_to_topk
    top = approx_max_k(-convert(operand), k, *options, name)
    return top._replace(values=-top.values)
