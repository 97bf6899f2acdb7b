"""`x[key]`: from Python's subscripts to StridedSlice, or to a boolean mask."""

from __future__ import annotations

import functools
import operator
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import rawops

from .._binding import dtypes as _dtypes
from .._binding import mode as _mode
from .._binding.dtypes import DType
from .._binding.library import context, ffi, lib
from .convert import convert
from .dispatch import run
from .forms import packed_form, pointer_type
from .operand import Operand, TensorLike
from .tensor import NO_ORIGIN, EagerTensor, Tensor, adopt, from_bytes

# The masks, in the order of StridedSlice's attrs.
_OPEN_BEGIN, _OPEN_END, _ELLIPSIS, _NEW_AXIS, _SHRINK = _MASKS = range(5)

FARTHEST = 2**62  # Beyond every dimension, so an index past it means the same as this.
_MOST_ITEMS = 63
_PLAIN = frozenset({int, type(None)})

# By the dtype's number, which is also the packed form of a scalar.
_INDEX_POINTERS = {
    dtype.as_datatype_enum: pointer_type(dtype)
    for dtype in (_dtypes.int16, _dtypes.int32, _dtypes.int64)
}

_data_of = lib.ro_tensor_data
_read_row = lib.ro_tensor_read_row


class SliceSpec(NamedTuple):
    """A key as StridedSlice takes it."""

    bounds: tuple[TensorLike, ...]  # begin, end and strides
    masks: tuple[int, ...]


def known_index(key: Any) -> Any:
    """A NumPy integer or an eager integer scalar as Python's own. Other keys stay as they are."""
    if type(key) is EagerTensor:
        pointer = _INDEX_POINTERS.get(packed_form(key._eager))
        return key if pointer is None else ffi.cast(pointer, _data_of(key._eager))[0]
    return int(key) if isinstance(key, np.integer) else key


def slice_spec(key: Any) -> SliceSpec | None:
    """Encode a key. None means that it is a boolean mask."""
    items = key if isinstance(key, tuple) else (key,)

    hashable = _hashable(items)
    if hashable is None:
        if _is_mask(key):
            return None

        items = tuple(map(_plain_item, key if isinstance(key, list) else items))
        hashable = _hashable(items)
    return _encode(items) if hashable is None else _recent_spec(hashable)


def _hashable(items: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """The items with a tuple for each slice, if they are made of integers that are known."""
    hashable = []
    for item in items:
        if type(item) is slice:
            item = start, stop, step = item.start, item.stop, item.step
            if not (type(start) in _PLAIN and type(stop) in _PLAIN and type(step) in _PLAIN):
                return None
        elif type(item) not in _PLAIN and item is not Ellipsis:
            item = known_index(item)
            if type(item) is not int:
                return None
        hashable.append(item)
    return tuple(hashable)


@functools.lru_cache(maxsize=1024)
def _recent_spec(hashable: tuple[Any, ...]) -> SliceSpec:
    return _encode([slice(*item) if type(item) is tuple else item for item in hashable])


def _is_mask(key: Any) -> bool:
    if isinstance(key, Operand):
        return key.dtype.is_bool
    if isinstance(key, list):
        return bool(key) and _is_mask(key[0])
    return isinstance(key, bool | np.bool_) or (isinstance(key, np.ndarray) and key.dtype == bool)


def _plain_item(item: Any) -> Any:
    if type(item) is slice:
        return slice(_plain_index(item.start), _plain_index(item.stop), _plain_index(item.step))
    return item if item is Ellipsis else _plain_index(item)


def _plain_index(index: Any) -> int | Tensor | None:
    """A Python integer, unless the value comes only when a graph runs."""
    index = known_index(index)
    if index is None:
        return None

    try:
        if not isinstance(index, Operand):
            return operator.index(index)
        if index.dtype.as_datatype_enum in _INDEX_POINTERS and not index.shape.rank:
            value: int | Tensor = known_index(index._as_tensor())
            return value
    except TypeError:
        pass
    raise TypeError(
        "an index must be an integer, a slice, an ellipsis, None or an integer scalar tensor, "
        f"but it is {index!r:.80}. To pick by a list of indices, use `gather`"
    )


def _encode(items: Sequence[Any]) -> SliceSpec:
    if len(items) > _MOST_ITEMS:
        raise IndexError(f"a key has at most {_MOST_ITEMS} items, but this one has {len(items)}")

    masks = [0] * len(_MASKS)
    begin, end, strides = [0] * len(items), [0] * len(items), [1] * len(items)

    for i, item in enumerate(items):
        if item is Ellipsis:
            masks[_ELLIPSIS] |= 1 << i
        elif item is None:
            masks[_NEW_AXIS] |= 1 << i
        elif type(item) is slice:
            masks[_OPEN_BEGIN] |= (item.start is None) << i
            masks[_OPEN_END] |= (item.stop is None) << i
            begin[i] = 0 if item.start is None else item.start
            end[i] = 0 if item.stop is None else item.stop
            strides[i] = 1 if item.step is None else item.step
        else:
            if type(item) is int and abs(item) >= FARTHEST:
                raise rawops.errors.InvalidArgumentError(f"the index {item} is out of bounds")

            masks[_SHRINK] |= 1 << i
            begin[i] = item
            end[i] = item + 1 if type(item) is int else 0

    dtype = _dtypes.int64 if any(map(_is_wide, begin + end + strides)) else _dtypes.int32
    bounds = _vector(begin, dtype), _vector(end, dtype), _vector(strides, dtype)
    return SliceSpec(bounds, tuple(masks))


def _is_wide(index: int | Tensor) -> bool:
    return abs(index) >= 2**31 if isinstance(index, int) else index.dtype is _dtypes.int64


def _vector(indices: list[Any], dtype: DType) -> Tensor:
    if not {int}.issuperset(map(type, indices)):
        return rawops.pack([_scalar(index, dtype) for index in indices])

    if dtype is _dtypes.int64:
        indices = [max(-FARTHEST, min(index, FARTHEST)) for index in indices]
    data = struct.pack(f"{len(indices)}{'q' if dtype is _dtypes.int64 else 'i'}", *indices)
    return from_bytes(data, dtype, [len(indices)])


def _scalar(index: int | Tensor, dtype: DType) -> Tensor:
    if isinstance(index, int):
        return convert(max(-FARTHEST, min(index, FARTHEST)), dtype)
    return index if index.dtype is dtype else rawops.cast(index, DstT=dtype)


def boolean_mask(
    tensor: TensorLike, mask: TensorLike, axis: int | None = None, name: str | None = "boolean_mask"
) -> Tensor:
    """The parts of `tensor` where `mask` is true, along one axis in place of the mask's.

    The mask's shape matches that of the tensor from `axis` on, which is 0 by default.
    """
    tensor, mask = convert(tensor), convert(mask)
    shape, depth = tensor.shape, mask.shape.rank
    first = 0 if axis is None else operator.index(axis)

    if not depth:
        raise ValueError(f"mask must have a known rank of 1 or more, but its shape is {mask.shape}")
    if first < 0:
        raise ValueError(f"axis must not be negative, but it is {first}")
    if not shape[first : first + depth].is_compatible_with(mask.shape):
        raise ValueError(
            f"a mask of shape {mask.shape} does not match the shape {shape} at axis {first}"
        )

    # This reshape also keeps the gradient dense, and in a graph it checks the lengths.
    if depth == 1 and tensor._eager is not None and mask._eager is not None:
        tensor = rawops.reshape(tensor, shape.as_list())
    else:
        dims, length = rawops.shape(tensor), rawops.pack([rawops.size(mask)])
        merged = rawops.concat_v2([dims[:first], length, dims[first + depth :]], 0)
        tensor, mask = rawops.reshape(tensor, merged), rawops.reshape(mask, [-1])
    return rawops.gather_v2(tensor, rawops.reshape(rawops.where(mask), [-1]), first, name=name)


def _getitem(self: Tensor, key: Any) -> Tensor:
    if type(key) is not int and type(key) is not tuple:
        key = known_index(key)

    is_eager = self._eager is not None and not _mode.graphs
    if is_eager and type(key) is int and -FARTHEST < key < FARTHEST:
        result: Tensor = adopt(_read_row(context, self._eager, key))
    elif (spec := slice_spec(key)) is None:
        return boolean_mask(self, key)
    else:
        key, result = spec, run("StridedSlice", (self, *spec.bounds), spec.masks, "strided_slice")

    if self._origin is not NO_ORIGIN:
        result._origin = self._origin.narrowed(key)
    return result


Tensor.__getitem__ = _getitem  # type: ignore[assignment, method-assign]
