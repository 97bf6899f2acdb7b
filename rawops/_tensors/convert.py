"""From any value to a tensor: which dtype it takes, and whether it is a graph's constant."""

from __future__ import annotations

import marshal
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

import rawops

from .._binding import dtypes as _dtypes
from .._binding import mode as _mode
from .._binding.dimensions import Dimension
from .._binding.dtypes import BY_NUMPY, DType, DTypeLike, as_dtype, casts_within_kind
from .._binding.shapes import TensorShape
from .._binding.twofold import twofold
from ..errors import InvalidArgumentError
from .forms import form_of
from .operand import Operand, TensorLike
from .tensor import EagerTensor, Tensor, from_array
from .values import (
    FEW_ELEMENTS,
    LISTS,
    NUMBERS,
    as_array,
    from_foreign,
    from_nest,
    from_number,
    from_python,
    leaf_types,
    short_nest,
)

_SEQUENCES = (*LISTS, range, TensorShape)
_UNTYPED = (*_SEQUENCES, Dimension)
_ARRAYS = frozenset({np.ndarray, *(dtype.type for dtype in BY_NUMPY)})
_MOST_LITERALS = 1024


def is_python_value(value: TensorLike) -> bool:
    """Whether a value has no dtype of its own, so that it takes the one that an op needs."""
    return type(value) in NUMBERS or isinstance(value, _UNTYPED)


def convert(value: TensorLike, dtype: DType | None = None, casts_items: bool = False) -> Tensor:
    """A value as a tensor, without adding a constant to any graph.

    Python and NumPy values take `dtype`. A tensor or a variable keeps its own, whatever it is.
    So does a list of them, unless `casts_items`.
    """
    kind = type(value)
    if kind is EagerTensor:
        return value  # type: ignore[no-any-return]

    tensor: Tensor
    if kind in _ARRAYS:
        own = BY_NUMPY.get(value.dtype)
        is_exact = dtype is None or dtype is own
        tensor = from_array(value, own) if own and is_exact else from_foreign(value, dtype)
    elif kind in NUMBERS:
        tensor = from_number(value, dtype)
    elif isinstance(value, Operand):
        return value._as_tensor()
    elif hasattr(value, "_as_dense_tensor"):
        return value._as_dense_tensor()  # type: ignore[no-any-return]
    else:
        tensor = _from_container(value, dtype, casts_items)

    if _mode.graphs and type(tensor) is EagerTensor and _mode.current_graph():
        tensor._is_literal = True
    return tensor


def _from_container(value: TensorLike, dtype: DType | None, casts_items: bool) -> Tensor:
    if isinstance(value, LISTS):
        return _from_lists(value, dtype, dtype if casts_items else None)
    if isinstance(value, Dimension):
        return from_number(operator.index(value), dtype)  # type: ignore[arg-type]
    if isinstance(value, _SEQUENCES):
        if isinstance(value, TensorShape):
            value.assert_is_fully_defined()
        return _from_lists(list(value), dtype or (None if len(value) else _dtypes.int32), None)
    return from_foreign(value, dtype)


def _from_lists(value: Any, dtype: DType | None, cast_to: DType | None) -> Tensor:
    if nest := short_nest(value):
        dims, leaves, types = nest
        if (tensor := from_nest(nest, dtype)) is not None:
            return tensor
        if types == {EagerTensor} and not _mode.graphs:
            return _packed_now(
                [_cast(leaf, cast_to) for leaf in leaves] if cast_to else leaves, dims
            )

    types = leaf_types(value)
    for kind in types - NUMBERS:
        if issubclass(kind, Operand) or hasattr(kind, "_as_dense_tensor"):
            return _packed(value, cast_to)
    return from_python(value, dtype, types)


def _cast(tensor: Tensor, dtype: DType) -> Tensor:
    return tensor if tensor.dtype is dtype else rawops.cast(tensor, DstT=dtype)


def _packed(items: Any, cast_to: DType | None) -> Tensor:
    """Lists that hold tensors, and are known not to be nested too deep."""
    dtype, parts = cast_to or _first_dtype(items), []
    for item in items:
        holds_tensors = isinstance(item, LISTS) and _first_dtype(item)
        part = _packed(item, cast_to) if holds_tensors else convert(item, dtype)
        parts.append(_cast(part, cast_to) if cast_to else part)
    return rawops.pack(parts)


def _packed_now(leaves: Sequence[Tensor], dims: list[int]) -> Tensor:
    """The same for eager tensors alone, in two ops at most."""
    packed = rawops.pack(leaves)
    if len(dims) == 1:
        return packed
    return rawops.reshape(packed, [*dims, *form_of(leaves[0]._eager).dims])


def _first_dtype(items: Iterable[Any]) -> DType | None:
    for item in items:
        if isinstance(item, Operand):
            return item.dtype
        if isinstance(item, LISTS) and (found := _first_dtype(item)):
            return found
    return None


def placed(tensor: Tensor, name: str | None = None) -> Tensor:
    """A tensor for the user. While a graph is built, a converted value becomes a constant in it."""
    graph = _mode.current_graph() if _mode.graphs and hasattr(tensor, "_is_literal") else None
    return tensor if graph is None else graph._constant(tensor, name or "Const")


def convert_near(value: TensorLike, hint: DType | None) -> Tensor:
    """As `convert`, but a value that would lose its kind as `hint` keeps its own dtype."""
    if hint is None or isinstance(value, Operand) or hasattr(value, "_as_dense_tensor"):
        return convert(value)

    if type(value) in _ARRAYS and BY_NUMPY.get(value.dtype) is hint:
        return convert(value)

    if not is_python_value(value):
        value = as_array(value)
        own = None if value.dtype.kind == "O" else as_dtype(value.dtype)
        if own and not casts_within_kind(own, hint) and not (own.is_integer and hint.is_integer):
            hint = None
    try:
        return convert(value, hint, casts_items=hint is not None and hint.is_floating)
    except (TypeError, ValueError):
        return convert(value)


def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike = None,
    dtype_hint: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """Turn a number, a nested list, an array or a variable into a tensor.

    Python floats become float32 and integers int32, unless `dtype` says otherwise. `dtype_hint`
    is used where the value allows it. A tensor of another dtype than `dtype` is refused, but one
    inside a list is cast.
    """
    if dtype is None:
        tensor = convert_near(value, None if dtype_hint is None else as_dtype(dtype_hint))
    else:
        dtype = as_dtype(dtype)
        tensor = convert(value, dtype, casts_items=True)
        if tensor.dtype is not dtype:
            raise ValueError(
                f"the tensor is {tensor.dtype.name}, but {dtype.name} is needed: use `cast`"
            )
    return placed(tensor, name)


# Loops give ops the same numbers, shapes and axes again and again, so each dtype keeps the recent
# ones as tensors. They are shared, and users must never get one.


def scalar(value: bool | int | float, dtype: DType) -> EagerTensor:
    """A Python number as an op's input."""
    # Equal numbers share a key, but -0.0 is not 0.0, and an integer dtype refuses 1.0.
    key = value if type(value) is int or (value and dtype.is_floating) else repr(value)
    try:
        return dtype._literals[key]  # type: ignore[no-any-return]
    except KeyError:
        pass
    return _kept(from_number(value, dtype), dtype, key)


def literal(value: TensorLike, dtype: DType, casts_items: bool = False) -> Tensor:
    """A value without a dtype of its own, as an op's input."""
    if type(value) in NUMBERS:
        return scalar(value, dtype)

    # A first item that is long, or is an array, shows that no key is worth making.
    first: Any = value[0] if type(value) in LISTS and value else 0
    is_short = type(first) in NUMBERS or (type(first) in LISTS and len(first) <= FEW_ELEMENTS)
    if not is_short or len(value) > FEW_ELEMENTS:
        return convert(value, dtype, casts_items)

    try:
        key = marshal.dumps(value, 2)  # Unlike a tuple, this tells 1 from 1.0 at any depth.
    except ValueError:
        return convert(value, dtype, casts_items)

    tensor: EagerTensor | None = dtype._literals.get(key)
    if tensor is not None:
        return tensor

    nest = short_nest(value)
    tensor = from_nest(nest, dtype) if nest else None
    return convert(value, dtype, casts_items) if tensor is None else _kept(tensor, dtype, key)


def _kept(tensor: EagerTensor, dtype: DType, key: Any) -> EagerTensor:
    if len(dtype._literals) >= _MOST_LITERALS:
        dtype._literals.clear()

    tensor._is_literal = True
    dtype._literals[key] = tensor
    return tensor


def operands(*values: TensorLike) -> list[Tensor]:
    """The inputs of an op that needs them in one dtype.

    Raw ops never cast an array. As in TensorFlow, the functions above them do: lists, numbers and
    arrays take the dtype of the first tensor among them, or else of the first array.
    """
    for value in values:
        if type(value) is not EagerTensor:
            break
    else:
        return list(values)
    if len(values) == 1:  # It might come back to the user as it is, so it must be no literal.
        return [convert(values[0])]

    dtype = _leading_dtype(values)
    if dtype is None:
        leader = next((value for value in values if not is_python_value(value)), values[0])
        dtype = own_dtype(leader)

    tensors = []
    for value in values:
        if isinstance(value, Operand):
            tensors.append(value._as_tensor())
        elif is_python_value(value):
            try:
                tensors.append(literal(value, dtype, casts_items=True))
            except TypeError as error:  # In eager mode TensorFlow may leave this to the kernel.
                raise twofold(TypeError, InvalidArgumentError, str(error)) from None
        else:
            tensors.append(convert_near(value, dtype))
    return tensors


def _leading_dtype(values: Sequence[TensorLike]) -> DType | None:
    """That of the first tensor, or else of the first one inside a list."""
    for value in values:
        if isinstance(value, Operand):
            return value.dtype
        if hasattr(value, "_as_variable"):
            return as_dtype(value.dtype)
    return _first_dtype(values)


def own_dtype(value: TensorLike) -> DType:
    """The dtype that a value takes when nothing asks for another."""
    if isinstance(value, Operand):
        return value.dtype
    return (type(value) in _ARRAYS and BY_NUMPY.get(value.dtype)) or convert(value).dtype
