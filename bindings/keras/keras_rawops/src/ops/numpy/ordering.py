"""Sorting, and what is built on it: searches, quantiles and unique elements."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor, shape
from ..arguments import as_length, axes_of, check_choice, flat_unless, length, rank, sliced
from ..promotion import floats, numbers, operand, promoted, widened
from .shapes import merged_last, moveaxis, pad, ravel, reshape

# For each method, the places of the two elements between which a quantile lies.
_NEIGHBOURS = {
    "linear": (hl.floor, hl.math.ceil),
    "midpoint": (hl.floor, hl.math.ceil),
    "lower": (hl.floor, hl.floor),
    "higher": (hl.math.ceil, hl.math.ceil),
    "nearest": (hl.round, hl.round),
}


def sort(x: Any, axis: int | None = -1) -> Tensor:
    """The elements in rising order along an axis."""
    x = operand(x)
    return hl.cast(hl.sort(*flat_unless(numbers(x), axis)), x.dtype)


def argsort(x: Any, axis: int | None = -1) -> Tensor:
    """The indices that sort x. Equal elements keep their order."""
    return hl.argsort(*flat_unless(numbers(convert_to_tensor(x)), axis), stable=True)


def searchsorted(sorted_sequence: Any, values: Any, side: str = "left") -> Tensor:
    """Where each value would go in a sorted vector."""
    ordered, values = promoted(sorted_sequence, values)
    if rank(ordered) != 1:
        raise ValueError(f"searchsorted only supports 1-D sorted sequences, not {ordered.shape}")
    return reshape(hl.searchsorted(ordered, ravel(values), side), shape(values))


def digitize(x: Any, bins: Any) -> Tensor:
    """The bin of each value, among edges that rise or fall."""
    edges = numbers(operand(bins))
    below = searchsorted(hl.sort(edges), x, "right")
    falls = hl.reduce_any(edges[:1] > edges[-1:])
    return hl.where(falls, length(edges, 0) - below, below)


def isin(x1: Any, x2: Any, assume_unique: bool = False, invert: bool = False) -> Tensor:
    """Whether each element of x1 is among those of x2. `assume_unique` is only a hint."""
    x, members = map(numbers, promoted(x1, x2))
    members = ravel(members)
    members = hl.sort(members[hl.equal(members, members)])  # NaN equals nothing.
    found = searchsorted(members, x, "left") < searchsorted(members, x, "right")
    found &= hl.equal(x, x)
    return ~found if invert else found


def quantile(
    x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False
) -> Tensor:
    """The values below which the fractions q of the elements lie. The axes of q come first."""
    check_choice("method", method, _NEIGHBOURS)
    x, q = floats(x), convert_to_tensor(q, hl.float64)
    axes = axes_of(x, axis)
    ordered = hl.sort(widened(merged_last(x, axes)))

    place = hl.reshape(q, [-1]) * hl.cast(length(ordered, -1) - 1, hl.float64)
    low, high = (
        hl.gather(ordered, hl.cast(rounded(place), hl.int32), axis=-1)
        for rounded in _NEIGHBOURS[method]
    )
    share = 0.5 if method == "midpoint" else hl.cast(place % 1, low.dtype)
    found = hl.where(hl.equal(low, high), low, low + (high - low) * share)

    last = ordered[..., -1:]  # A NaN is sorted to the end, and spoils every quantile.
    found = hl.cast(hl.where(hl.math.is_nan(last), last, found), x.dtype)
    dims = [1 if each in axes else count for each, count in enumerate(shape(x))]
    dims = [count for each, count in enumerate(dims) if keepdims or each not in axes]
    return reshape(moveaxis(found, -1, 0), [*shape(q), *dims])


def percentile(
    x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False
) -> Tensor:
    """`quantile`, with q in percent."""
    return quantile(x, convert_to_tensor(q, hl.float64) / 100, axis, method, keepdims)


def median(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The middle value along axes, by default all."""
    return quantile(x, 0.5, axis, keepdims=keepdims)


def _dictionary_order(rows: Tensor) -> Tensor:
    """The indices that sort the rows of a matrix: by each column in turn, from the last."""

    def by_column(column: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        keys = hl.gather(rows[:, column], order)
        return column - 1, hl.reshape(hl.gather(order, argsort(keys)), hl.shape(order))

    start = (hl.convert_to_tensor(length(rows, 1) - 1), hl.range(length(rows, 0)))
    order: Tensor = hl.while_loop(lambda column, _: column >= 0, by_column, start)[1]
    return order


def _with_length(x: Tensor, axis: int, count: Any, filler: Any) -> Tensor:
    """x cut or padded along an axis."""
    widths = [[0, count if each == axis else 0] for each in range(rank(x))]
    fitted = sliced(pad(x, widths, constant_values=filler), axis, 0, count)
    known = count if isinstance(count, int) else None
    return hl.ensure_shape(fitted, [*x.shape[:axis], known, *x.shape[axis + 1 :]])


def unique(
    x: Any,
    sorted: bool = True,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    size: Any = None,
    fill_value: Any = None,
) -> Any:
    """The distinct elements or slices, and what is asked for about them."""
    x = operand(x)
    items, along = flat_unless(x, axis)
    values, inverse, counts = hl.raw_ops.UniqueWithCountsV2(x=items, axis=[along])
    first = hl.math.unsorted_segment_min(hl.range(hl.size(inverse)), inverse, hl.size(counts))

    if sorted:
        others = [each for each in range(rank(values)) if each != along]
        order = _dictionary_order(merged_last(values, others))
        values = hl.gather(values, order, axis=along)
        first, counts = hl.gather(first, order), hl.gather(counts, order)
        inverse = hl.gather(hl.math.invert_permutation(order), inverse)

    if size is not None:
        size = as_length(size)
        values = _with_length(values, along, size, fill_value)
        first, counts = _with_length(first, 0, size, 1), _with_length(counts, 0, size, 0)

    inverse = reshape(inverse, shape(x)) if axis is None else inverse
    extras = ((first, return_index), (inverse, return_inverse), (counts, return_counts))
    asked = [extra for extra, is_asked in extras if is_asked]
    return (values, *asked) if asked else values
