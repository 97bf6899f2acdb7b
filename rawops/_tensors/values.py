"""The elements of Python and NumPy values, copied into new eager tensors."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

import rawops

from .._binding import dtypes as _dtypes
from .._binding.dtypes import BY_NUMPY, TEXT_KINDS, DType, as_dtype, numpy_dtype
from .._binding.library import context, ffi, lib
from .._binding.twofold import twofold
from .dlpack import from_dlpack
from .tensor import EagerTensor, Tensor, adopt, from_array, from_bytes, from_strings

NUMBERS = frozenset({bool, int, float})
LISTS = (list, tuple)
FEW_ELEMENTS = 256
_MOST_DEPTH = lib.RO_MAX_RANK

# The dimensions of nested lists, their leaves in row-major order, and the types of those.
Nest: TypeAlias = tuple[list[int], Sequence[Any], set[type]]

_TEXT = (str, bytes)
_INTEGERS = (int, np.integer)
_LIST_TYPES = frozenset(LISTS)

_RAGGED = (
    "the lists are ragged: those at one depth must all have one length. "
    "Ragged tensors are not supported"
)

_from_float = lib.ro_tensor_from_float
_from_int = lib.ro_tensor_from_int


def from_number(value: bool | int | float, dtype: DType | None) -> EagerTensor:
    """A Python number."""
    if type(value) is float and (dtype is None or dtype.is_floating):
        return adopt(_from_float((dtype or _dtypes.float32).as_datatype_enum, value))

    usual = _dtypes.bool if type(value) is bool else _dtypes.int32
    fits = type(value) is not float and -(2**63) <= value < 2**63
    pointer = fits and _from_int((dtype or usual).as_datatype_enum, value)
    return adopt(pointer) if pointer else from_python(value, dtype)


def short_nest(value: Any) -> Nest | None:
    """Nested lists taken apart, unless they are ragged or hold more than a few leaves."""
    dims, items = [len(value)], value
    if dims[0] > FEW_ELEMENTS:
        return None

    while (types := set(map(type, items))) <= _LIST_TYPES and items:
        length, *others = set(map(len, items))
        if others or length * len(items) > FEW_ELEMENTS or len(dims) == _MOST_DEPTH:
            return None
        dims.append(length)
        items = [*itertools.chain(*items)]
    return dims, items, types


def from_nest(nest: Nest, dtype: DType | None) -> EagerTensor | None:
    """Python's numbers, without NumPy. Anything unusual gives None."""
    dims, items, types = nest
    if not types <= NUMBERS:
        return None

    if dtype is None:
        dtype = _dtypes.int32 if int in types and float not in types else _dtypes.float32
        dtype = _dtypes.bool if types == {bool} else dtype
    return None if dtype.is_bool and types - {bool} else _from_items(items, dtype, dims)


def _from_items(items: Sequence[Any], dtype: DType, dims: Sequence[int]) -> EagerTensor | None:
    """Python's numbers in row-major order, or None if one does not fit."""
    if dtype._numpy is None or dtype is _dtypes.float16:  # That one is rounded through float32.
        return None
    try:
        return from_bytes(struct.pack(f"{len(items)}{dtype._numpy.char}", *items), dtype, dims)
    except (struct.error, OverflowError):
        return None


def leaf_types(value: Any) -> set[type]:
    """The types of what a nested list holds."""
    found: set[type] = set()
    level = [value]
    for _ in range(_MOST_DEPTH + 1):
        nested: set[type] = set()
        for kind in set(map(type, level)):
            (nested if issubclass(kind, LISTS) else found).add(kind)
            if kind is not np.ndarray and issubclass(kind, np.ndarray):
                for item in level:
                    _refuse_masked(item)
        if not nested:
            return found

        lists = {id(item): item for item in level if type(item) in nested}
        level = [item for items in lists.values() for item in items]
    raise ValueError(f"lists are nested more than {_MOST_DEPTH} deep")


def _refuse_masked(value: Any) -> None:
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        raise ValueError("a tensor has no masked elements: use the array's `filled` first")


def _needs_dlpack(value: Any) -> bool:
    """Whether only DLPack gives the elements. PyTorch's `__array__` refuses bfloat16."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return False
    return not hasattr(value, "__array__") or "bfloat16" in str(getattr(value, "dtype", ""))


def as_array(value: Any) -> np.ndarray[Any, Any]:
    """What NumPy makes of a value, unless no tensor could hold that."""
    if type(value) is np.ndarray and value.dtype in BY_NUMPY:
        return value

    if isinstance(value, _TEXT):
        return np.array(value, object)  # NumPy's own text would drop NULs at the end.

    try:
        if _needs_dlpack(value):
            return from_dlpack(value)._to_array()
        array = np.asarray(value)
    except ValueError as error:
        if "inhomogeneous" not in str(error):
            raise
        raise ValueError(_RAGGED) from None

    if array.dtype.kind == "c":
        raise TypeError("complex numbers are not supported")
    _refuse_masked(value)
    return np.array(value, object) if array.dtype.kind in TEXT_KINDS else array


def _holds_text(array: np.ndarray[Any, Any]) -> bool:
    return array.dtype.kind == "O" and any(isinstance(item, _TEXT) for item in array.flat)


def _from_text(array: np.ndarray[Any, Any], dtype: DType | None) -> EagerTensor:
    """An array that should hold only `str` and `bytes`. The former are encoded in UTF-8."""
    strings = [x if type(x) is bytes else _encoded(x, dtype) for x in array.ravel().tolist()]
    if dtype not in (None, _dtypes.string):
        raise TypeError(f"text cannot become {dtype!r}: {array.tolist()!r:.80}")
    return from_strings(strings, array.shape)


def _encoded(item: Any, dtype: DType | None) -> bytes:
    if isinstance(item, _TEXT):
        return item.encode() if isinstance(item, str) else bytes(item)
    if isinstance(item, (*LISTS, np.ndarray)):
        raise ValueError(_RAGGED)

    error = TypeError if dtype is _dtypes.string else ValueError
    raise error(f"a tensor of strings cannot hold {item!r:.80}, of type {type(item).__name__}")


def _refuse_objects(array: np.ndarray[Any, Any]) -> None:
    for item in array.flat:
        if item is None:
            raise ValueError("None cannot become a tensor")
        if not isinstance(item, int | float | np.number | np.bool_):
            message = f"{item!r:.80}, of type {type(item).__name__}, cannot become a tensor"
            raise twofold(ValueError, TypeError, message)


def _check_fit(array: np.ndarray[Any, Any], dtype: DType) -> None:
    if array.size:
        least, most = (0, 1) if dtype.is_bool else (dtype.min, dtype.max)
        for extreme in (int(array.min()), int(array.max())):
            if not least <= extreme <= most:
                raise ValueError(f"{extreme} does not fit in {dtype.name}")


def _store(array: np.ndarray[Any, Any], dtype: DType) -> EagerTensor:
    """Copy an array in, as `dtype`."""
    if dtype is _dtypes.bfloat16 and array.dtype.name != "bfloat16":
        return cast_now(_store(array, _dtypes.float32), dtype)

    target = numpy_dtype(dtype)
    if array.dtype != target:
        with np.errstate(over="ignore", invalid="ignore"):
            array = array.astype(target, order="C")
    return from_array(array, dtype)


def cast_now(tensor: Tensor, dtype: DType) -> EagerTensor:
    """Cast at once, even while a graph is built."""
    call = rawops._binding.registry.op_def("Cast").call((dtype, False))
    return adopt(lib.ro_operate(context, call, tensor._eager, ffi.NULL))


def from_python(value: Any, dtype: DType | None, types: set[type] | None = None) -> EagerTensor:
    """A scalar, or nested lists with leaves of these `types`. It explains what it refuses."""
    types = types or {type(value)}
    is_text = dtype is _dtypes.string or any(issubclass(kind, _TEXT) for kind in types)
    array = np.array(value, object) if is_text else as_array(value)
    if is_text or _holds_text(array):
        return _from_text(array, dtype)

    integral = not any(issubclass(kind, float | np.floating) for kind in types)

    if array.dtype.kind == "O":
        _refuse_objects(array)
    elif array.dtype.kind == "f" and array.size and all(issubclass(t, _INTEGERS) for t in types):
        array = np.array(value, object)  # NumPy gives up on integers that span both 64-bit types.
    else:
        integral = array.dtype.kind in "biu"

    if dtype is None:
        dtype = _default_dtype(array, types, integral)
    if array.size and not dtype.is_floating and dtype.is_numpy_compatible:
        if not integral:
            raise TypeError(f"{value!r:.80} is floating-point, but {dtype.name} is needed")
        _check_fit(array, dtype)

    # As in TensorFlow, a Python number goes through float64, and then float32 to anything shorter.
    if dtype.is_floating and types <= NUMBERS:
        array = array.astype(np.float64, copy=False)
        if dtype is _dtypes.float16:
            return cast_now(_store(array, _dtypes.float32), dtype)
    return _store(array, dtype)


def _default_dtype(array: np.ndarray[Any, Any], types: set[type], integral: bool) -> DType:
    """TensorFlow's choice: 32 bits, unless NumPy values or a large integer ask for more."""
    if array.dtype.kind != "O" and any(issubclass(t, np.ndarray | np.generic) for t in types):
        if array.dtype == np.float64 and types & {int, float} and np.float32 in types:
            return _dtypes.float32
        return as_dtype(array.dtype)
    if array.dtype.kind == "b":
        return _dtypes.bool
    if not integral:
        return _dtypes.float32

    least, most = int(array.min()), int(array.max())
    if least >= -(2**31) and most < 2**31:
        return _dtypes.int32
    return _dtypes.int64 if most < 2**63 else _dtypes.uint64


def from_foreign(value: Any, dtype: DType | None) -> EagerTensor:
    """An array, or something that NumPy can make one of."""
    array = as_array(value)
    is_empty_text = array.dtype.kind == "O" and not array.size and dtype is None
    if dtype is _dtypes.string or is_empty_text or _holds_text(array):
        return _from_text(array, dtype)
    if array.dtype.kind == "O":
        _refuse_objects(array)
        items = array.tolist()
        return from_python(items, dtype, leaf_types(items))

    own = BY_NUMPY.get(array.dtype) or as_dtype(array.dtype)
    if dtype is not None and dtype is not own and dtype.is_integer and own.is_integer:
        if array.size <= FEW_ELEMENTS:
            tensor = _from_items(array.ravel().tolist(), dtype, array.shape)
            if tensor is not None:
                return tensor
        _check_fit(array, dtype)
    elif dtype is not None and dtype.is_integer and own.is_floating:
        return cast_now(_store(array, own), dtype)  # What NumPy makes of NaN depends on the CPU.
    return _store(array, dtype or own)
