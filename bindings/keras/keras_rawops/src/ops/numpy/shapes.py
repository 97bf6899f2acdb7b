"""The same elements in another arrangement: reshaped, moved, joined, split, repeated or padded."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from keras.src.backend.common.backend_utils import (
    canonicalize_axis,
    normalize_shift_and_axis,
    vectorize_impl,
)

import highlevel as hl
from highlevel import Tensor

from ...control_flow import vectorized_map
from ...tensors import as_dtype, convert_to_tensor, shape
from ..arguments import (
    as_length,
    as_shape,
    axes_of,
    axis_of,
    check_choice,
    flat_unless,
    is_sequence,
    length,
    listed,
    rank,
    sliced,
)
from ..borders import folded
from ..promotion import as_indices, operand, promoted

_BORDERS = {"edge": "nearest", "wrap": "wrap", "reflect": "mirror", "symmetric": "reflect"}


def ndim(x: Any) -> int:
    """The number of axes."""
    return rank(convert_to_tensor(x))


def size(x: Any) -> Any:
    """The number of elements: an integer where it is known, and otherwise a tensor."""
    tensor = convert_to_tensor(x)
    return tensor.shape.num_elements() if tensor.shape.is_fully_defined() else hl.size(tensor)


def reshape(x: Any, newshape: Any) -> Tensor:
    """The elements under another shape, in which one -1 is worked out."""
    return hl.reshape(operand(x), as_shape(newshape))


def ravel(x: Any) -> Tensor:
    """The elements as a vector."""
    return hl.reshape(operand(x), [-1])


def broadcast_to(x: Any, shape: Any) -> Tensor:
    """x, repeated to fill a shape."""
    return hl.broadcast_to(operand(x), as_shape(shape))


def expand_dims(x: Any, axis: Any) -> Tensor:
    """x with axes of length 1 at these places of the result."""
    y, axes = operand(x), listed(axis)
    if len(axes) > 1:
        axes = sorted(canonicalize_axis(each, rank(y) + len(axes)) for each in axes)
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis has a repeated entry: {axis}")

    for each in axes:
        y = hl.expand_dims(y, each)
    return y


def squeeze(x: Any, axis: Any = None) -> Tensor:
    """x without these axes of length 1, by default all."""
    y = operand(x)
    if axis is None:
        return hl.squeeze(y)

    axes = axes_of(y, axis)
    if any(y.shape[each] not in (1, None) for each in axes):
        raise ValueError(f"Cannot squeeze axis {axis} of the shape {y.shape}: its length is not 1")
    return hl.squeeze(y, axes) if axes else y


def view(x: Any, dtype: Any = None) -> Tensor:
    """The same bytes as another dtype. The last axis changes its length to suit."""
    y = convert_to_tensor(x)
    wanted = y.dtype if dtype is None else as_dtype(dtype)
    if wanted is y.dtype:
        return y

    y = hl.cast(y, hl.uint8) if y.dtype.is_bool else y
    stored = hl.uint8 if wanted.is_bool else wanted
    if stored.size == y.dtype.size:
        return hl.cast(hl.bitcast(y, stored), wanted)

    dims = shape(y)
    if not dims or (isinstance(dims[-1], int) and dims[-1] * y.dtype.size % stored.size):
        raise ValueError(f"the last axis of {y.shape} {y.dtype.name} is no whole number of {dtype}")

    result = [*dims[:-1], dims[-1] * y.dtype.size // stored.size]
    if stored.size > y.dtype.size:
        y = hl.reshape(y, [*result, stored.size // y.dtype.size])
    return hl.cast(hl.reshape(hl.bitcast(y, stored), result), wanted)


def transpose(x: Any, axes: Any = None) -> Tensor:
    """x with its axes in another order, by default the reverse."""
    y = operand(x)
    if axes is None:
        return hl.transpose(y)

    order = axes_of(y, axes)
    return y if order == axes_of(y, None) else hl.transpose(y, order)


def moveaxis(x: Any, source: Any, destination: Any) -> Tensor:
    """x with some axes at new places, and the others in their old order."""
    x = operand(x)
    moved, places = axes_of(x, source), axes_of(x, destination)
    if len(moved) != len(places):
        raise ValueError(f"source {source} and destination {destination} differ in length")

    order = [axis for axis in range(rank(x)) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return transpose(x, order)


def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    """x with two axes exchanged."""
    x = operand(x)
    order, (first, second) = axes_of(x, None), axes_of(x, [axis1, axis2])
    order[first], order[second] = second, first
    return transpose(x, order)


def flip(x: Any, axis: Any = None) -> Tensor:
    """x in reverse along some axes, by default all."""
    y = operand(x)
    axes = axes_of(y, axis)
    return hl.reverse(y, axes) if axes else y


def rot90(array: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """The array after k quarter turns from the first of two axes toward the second."""
    x = operand(array)
    if rank(x) < 2:
        raise ValueError(f"the array must have at least 2 dimensions, but its shape is {x.shape}")
    if len(axes) != 2 or len(set(axes_of(x, axes))) != 2:
        raise ValueError(f"Invalid axes {axes}: a rotation needs two different ones")

    flipped = flip(x, ([], axes[1], axes, axes[0])[k % 4])
    return swapaxes(flipped, *axes) if k % 2 else flipped


def roll(x: Any, shift: Any, axis: Any = None) -> Tensor:
    """x shifted along axes, with what leaves one end entering at the other."""
    x = operand(x)
    if axis is None:
        steps = hl.reduce_sum(as_indices(shift))
        return reshape(hl.roll(ravel(x), steps, 0), shape(x))

    shifts, axes = normalize_shift_and_axis(listed(shift), listed(axis))
    return hl.roll(x, as_shape(shifts), axes_of(x, axes))


def concatenate(xs: Sequence[Any], axis: int | None = 0) -> Tensor:
    """The tensors joined along an axis. With none, they are flattened first."""
    parts = promoted(*xs)
    return hl.concat(list(map(ravel, parts)), 0) if axis is None else hl.concat(parts, axis)


def append(x1: Any, x2: Any, axis: int | None = None) -> Tensor:
    """`concatenate` for two tensors."""
    return concatenate([x1, x2], axis)


def stack(x: Sequence[Any], axis: int = 0) -> Tensor:
    """The tensors joined along a new axis."""
    return hl.stack(promoted(*x), axis)


def _with_rank(x: Any, least: int) -> Tensor:
    x = operand(x)
    return expand_dims(x, range(least - rank(x)))


def hstack(xs: Sequence[Any]) -> Tensor:
    """The tensors joined along their second axis, or vectors along their only one."""
    parts = [_with_rank(x, 1) for x in promoted(*xs)]
    return hl.concat(parts, 0 if rank(parts[0]) == 1 else 1)


def vstack(xs: Sequence[Any]) -> Tensor:
    """The tensors joined along their first axis. A vector counts as a row."""
    return hl.concat([_with_rank(x, 2) for x in promoted(*xs)], 0)


def column_stack(xs: Sequence[Any]) -> Tensor:
    """The tensors joined along their second axis. A vector counts as a column."""
    return hl.concat([hl.reshape(x, [-1, 1]) if rank(x) < 2 else x for x in promoted(*xs)], 1)


def split(x: Any, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """x cut into so many equal parts, or at these indices."""
    x = operand(x)
    axis = axis_of(x, axis)
    if is_sequence(indices_or_sections):
        cuts = [None, *map(as_length, listed(indices_or_sections)), None]
        return [sliced(x, axis, start, stop) for start, stop in itertools.pairwise(cuts)]

    count = int(indices_or_sections)
    if count < 1 or (x.shape[axis] or 0) % count:
        raise ValueError(f"axis {axis} of the shape {x.shape} has no {count} equal parts")
    return list(hl.split(x, count, axis))


def tile(x: Any, repeats: Any) -> Tensor:
    """The whole of x, so many times along each axis."""
    counts = listed(repeats)
    x = _with_rank(x, len(counts))
    return hl.tile(x, as_shape([1] * (rank(x) - len(counts)) + counts))


def repeat(x: Any, repeats: Any, axis: int | None = None) -> Tensor:
    """Each slice along an axis, so many times."""
    x, axis = flat_unless(operand(x), axis)
    return hl.repeat(x, repeats if type(repeats) is int else as_indices(repeats), axis)


def pad(x: Any, pad_width: Any, mode: str = "constant", constant_values: Any = None) -> Tensor:
    """x with more elements before and after each axis."""
    check_choice("mode", mode, ["constant", *_BORDERS])
    if constant_values is not None and mode != "constant":
        raise ValueError(
            "Argument `constant_values` can only be provided when `mode == 'constant'`, but the "
            f"mode is {mode!r}"
        )

    y = operand(x)
    rows = listed(pad_width)
    rows = [listed(row) for row in rows] if is_sequence(rows[0]) else [rows]
    widths = [[as_length(row[0]), as_length(row[-1])] for row in rows]
    widths *= rank(y) if len(widths) == 1 else 1

    if mode == "constant":
        value = 0 if constant_values is None else convert_to_tensor(constant_values, y.dtype)
        return hl.pad(y, widths, constant_values=value)

    # Unlike the ops that mirror, this allows borders that are wider than the tensor.
    for axis, (before, after) in zip(range(rank(y)), widths, strict=True):
        if isinstance(before, Tensor) or isinstance(after, Tensor) or before or after:
            count = length(y, axis)
            places = hl.range(-before, count + after)
            y = hl.gather(y, folded(places, count, _BORDERS[mode]), axis=axis)
    return y


def merged_last(x: Tensor, axes: Sequence[int]) -> Tensor:
    """x with some axes moved to the end and made into one."""
    dims = shape(x)
    others = [axis for axis in range(len(dims)) if axis not in axes]
    merged = math.prod(dims[axis] for axis in axes)
    return reshape(transpose(x, [*others, *axes]), [*(dims[axis] for axis in others), merged])


def vectorize(
    pyfunc: Callable[..., Any], *, excluded: Any = None, signature: str | None = None
) -> Any:
    """`pyfunc`, mapped over the leading axes of its arguments."""

    def mapped(function: Callable[..., Any], in_axes: Sequence[int | None]) -> Any:
        def call(*arguments: Any) -> Any:
            def apply(slices: list[Tensor]) -> Any:
                given = iter(slices)
                return function(*(x if axis is None else next(given) for x, axis in pairs))

            pairs = list(zip(arguments, in_axes, strict=True))
            return vectorized_map(apply, [x for x, axis in pairs if axis is not None])

        return call

    return vectorize_impl(pyfunc, mapped, excluded=excluded, signature=signature)
