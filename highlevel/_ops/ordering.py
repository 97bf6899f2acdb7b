"""Sorting, ranking and searching. NaN counts as the greatest value, and ties keep their order."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert, operands

from ..dtypes import float32, int32, int64
from .axes import as_rows, last_length, order_ending_with, permuted, restored
from .reducing import reduce_all

__all__ = ["argsort", "searchsorted", "sort", "unique", "unique_with_counts"]


def top_k(
    input: TensorLike,
    k: TensorLike = 1,
    sorted: bool = True,
    index_type: DTypeLike = int32,
    name: str | None = None,
) -> Any:
    """The `k` greatest `values` along the last axis, greatest first, and their `indices`."""
    return rawops.top_kv2(input, k, sorted=sorted, index_type=index_type, name=name)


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


def in_top_k(
    targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    """Whether fewer than `k` of each row's predictions exceed that of its target class.

    It is false for a target out of range, and for a row that is not all finite.
    """
    return rawops.in_top_kv2(convert(predictions, float32), convert(targets), k, name=name)


def _is_ascending(direction: str) -> bool:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', but it is {direction!r}")
    return direction == "ASCENDING"


def sort(
    values: TensorLike, axis: TensorLike = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """The values in "ASCENDING" or "DESCENDING" order along an axis."""
    descending, x = not _is_ascending(direction), convert(values)
    order, name = order_ending_with(x, axis), name or "sort"
    if order is None:
        return rawops.sort(x, descending=descending, name=name)
    return restored(rawops.sort(permuted(x, order), descending=descending), order, name)


def argsort(
    values: TensorLike,
    axis: TensorLike = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The int32 indices along an axis that `sort` takes its values from. It is always stable."""
    is_ascending, x = _is_ascending(direction), convert(values)
    order = order_ending_with(x, axis)
    rows = permuted(x, order)
    length = last_length(rows)

    # Reversing before as well as after keeps ties in their order.
    places = top_k(rawops.reverse_v2(rows, [-1]) if is_ascending else rows, length).indices
    if is_ascending:
        places = rawops.reverse_v2(length - 1 - places, [-1])
    return rawops.identity(restored(places, order), name=name or "argsort")


def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: DTypeLike = int32,
    name: str | None = None,
) -> Tensor:
    """Where each value would go in its row of a sequence that rises along the last axis.

    `side` says whether that is to the "left" or the "right" of the elements that equal it.
    """
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', but it is {side!r}")

    sequence, values = operands(sorted_sequence, values)
    search = rawops.lower_bound if side == "left" else rawops.upper_bound
    places = search(as_rows(sequence), as_rows(values), out_type=out_type)
    return rawops.reshape(places, rawops.shape(values, out_type=int64), name=name)


def unique(x: TensorLike, out_idx: DTypeLike = int32, name: str | None = None) -> Any:
    """A vector's distinct elements `y` as they first come, and `idx`, for which `y[idx]` is x."""
    return rawops.unique(x, out_idx=out_idx, name=name)


def unique_with_counts(x: TensorLike, out_idx: DTypeLike = int32, name: str | None = None) -> Any:
    """`y` and `idx` as in `unique`, and the `count` of each element of `y`."""
    return rawops.unique_with_counts(x, out_idx=out_idx, name=name)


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
