"""From Python and NumPy values to tensors."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

import rawops

from . import _dtypes, _mode
from ._dlpack import from_dlpack
from ._dtypes import BY_NUMPY, DType, DTypeLike, as_dtype, casts_within_kind, numpy_dtype
from ._library import lib
from ._operand import Operand, TensorLike
from ._shapes import Dimension, TensorShape
from ._tensor import EagerTensor, Tensor, adopt, from_array

_NUMBERS = frozenset({bool, int, float})
_INTEGERS = (int, np.integer)
_SEQUENCES = (list, tuple, range, TensorShape)
_MOST_SCALARS = 1024

# Scalars that ops got lately, by value, Python type and dtype. Users never see these tensors.
_scalars: dict[tuple[Any, type, int], EagerTensor] = {}


def scalar(value: bool | int | float, dtype: DType) -> EagerTensor:
    """A Python number as an op's input."""
    key = (value, type(value), dtype.as_datatype_enum)
    if value == 0 and math.copysign(1, value) < 0:  # It equals 0.0, so it cannot share its key.
        return _literal(_new_scalar(value, dtype))

    tensor = _scalars.get(key)
    if tensor is None:
        if len(_scalars) >= _MOST_SCALARS:
            _scalars.clear()
        tensor = _scalars[key] = _literal(_new_scalar(value, dtype))
    return tensor


def _literal(tensor: EagerTensor) -> EagerTensor:
    tensor._is_literal = True
    return tensor


def _new_scalar(value: bool | int | float, dtype: DType) -> EagerTensor:
    code = dtype.as_datatype_enum
    if type(value) is float and dtype.is_floating:
        return adopt(lib.ro_tensor_from_float(code, value))

    pointer = (
        type(value) is int and -(2**63) <= value < 2**63 and lib.ro_tensor_from_int(code, value)
    )
    return adopt(pointer) if pointer else _from_python(value, dtype)


def index_list(value: TensorLike, hint: DType) -> Tensor:
    """A shape, axes or paddings as an op's input. Loops pass the same ones again and again."""
    if isinstance(value, _SEQUENCES) and len(value) <= lib.RO_MAX_RANK:
        types = set(map(type, value))
        if types <= {int}:
            return _recent_index_list(tuple(value), hint)
        if types <= {list, tuple} and all(map(_is_int_pair, value)):
            pairs: Any = value
            return _recent_index_list(tuple(map(tuple, pairs)), hint)
    return convert_near(value, hint)


def _is_int_pair(items: Any) -> bool:
    return len(items) == 2 and type(items[0]) is int and type(items[1]) is int


@functools.lru_cache(maxsize=256)
def _recent_index_list(values: tuple[Any, ...], hint: DType) -> Tensor:
    return convert_near(values, hint)


def is_python_value(value: TensorLike) -> bool:
    """Whether a value has no dtype of its own, so that it takes the one that an op needs."""
    return type(value) in _NUMBERS or isinstance(value, _SEQUENCES)


def _leaf_types(value: Any) -> set[type]:
    """The types of what a nested list holds."""
    found: set[type] = set()
    level = [value]
    for _ in range(lib.RO_MAX_RANK + 1):
        types = set(map(type, level))
        nested = {kind for kind in types if issubclass(kind, list | tuple)}
        found |= types - nested
        if not nested:
            return found

        lists = {id(item): item for item in level if type(item) in nested}
        level = [item for items in lists.values() for item in items]
    raise ValueError(f"lists are nested more than {lib.RO_MAX_RANK} deep")


def _needs_dlpack(value: Any) -> bool:
    """Whether only DLPack gives the elements. PyTorch's `__array__` refuses bfloat16."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return False
    return not hasattr(value, "__array__") or "bfloat16" in str(getattr(value, "dtype", ""))


def _as_array(value: Any) -> np.ndarray[Any, Any]:
    try:
        if _needs_dlpack(value):
            return from_dlpack(value)._to_array()
        array = np.asarray(value)
    except ValueError as error:
        if "inhomogeneous" not in str(error):
            raise
        raise ValueError(
            "the lists are ragged: those at one depth must all have one length. "
            "Ragged tensors are not supported"
        ) from None

    if array.dtype.kind in "US":
        raise TypeError(f"text cannot become a tensor, only numbers and booleans: {value!r:.80}")
    if array.dtype.kind == "c":
        raise TypeError("complex numbers are not supported")
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise ValueError("a tensor has no masked elements: use the array's `filled` first")
    return array


def _refuse_objects(array: np.ndarray[Any, Any]) -> None:
    for item in array.flat:
        if item is None:
            raise ValueError("None cannot become a tensor")
        if not isinstance(item, int | float | np.number | np.bool_):
            raise TypeError(f"{item!r:.80}, of type {type(item).__name__}, cannot become a tensor")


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
    call = rawops._registry.op_def("Cast").call((dtype, False))
    return adopt(
        lib.ro_operate(rawops._library.context, call, tensor._eager, rawops._library.ffi.NULL)
    )


def _from_python(value: Any, dtype: DType | None, types: set[type] | None = None) -> EagerTensor:
    types = types or {type(value)}
    array = _as_array(value)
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


def _from_foreign(value: Any, dtype: DType | None) -> EagerTensor:
    """An array, or something that NumPy can make one of."""
    array = value if type(value) is np.ndarray and value.dtype in BY_NUMPY else _as_array(value)
    if array.dtype.kind == "O":
        _refuse_objects(array)
        return _from_sequence(array.tolist(), dtype)  # type: ignore[return-value]

    own = BY_NUMPY.get(array.dtype) or as_dtype(array.dtype)
    if dtype is not None and dtype is not own and dtype.is_integer and own.is_integer:
        _check_fit(array, dtype)
    elif dtype is not None and dtype.is_integer and own.is_floating:
        return cast_now(_store(array, own), dtype)  # What NumPy makes of NaN depends on the CPU.
    return _store(array, dtype or own)


def _from_sequence(value: Any, dtype: DType | None) -> Tensor:
    types = _leaf_types(value)
    if not any(issubclass(kind, Operand) or hasattr(kind, "_as_dense_tensor") for kind in types):
        if Dimension in set(map(type, value if isinstance(value, list | tuple) else ())):
            value = list(map(int, value))
        return _from_python(value, dtype, types)

    dtype = _first_dtype(value)
    return rawops.pack([convert(item, dtype) for item in value])


def _first_dtype(items: Iterable[Any]) -> DType | None:
    for item in items:
        if isinstance(item, Operand):
            return item.dtype
        if isinstance(item, list | tuple) and (found := _first_dtype(item)):
            return found
    return None


def _from_value(value: TensorLike, dtype: DType | None) -> Tensor:
    if type(value) in _NUMBERS:
        if dtype is None and type(value) is float:
            dtype = _dtypes.float32
        elif dtype is None and type(value) is int and -(2**31) <= value < 2**31:
            dtype = _dtypes.int32
        return _from_python(value, None) if dtype is None else _new_scalar(value, dtype)

    if isinstance(value, TensorShape | range):
        if isinstance(value, TensorShape):
            value.assert_is_fully_defined()
        return _from_python(list(value), dtype or (None if len(value) else _dtypes.int32), {int})
    if isinstance(value, list | tuple):
        return _from_sequence(value, dtype)
    if hasattr(value, "_as_dense_tensor"):
        return value._as_dense_tensor()  # type: ignore[no-any-return]
    return _from_foreign(value, dtype)


def convert(value: TensorLike, dtype: DType | None = None) -> Tensor:
    """A value as a tensor, without adding a constant to any graph.

    Python and NumPy values take `dtype`. A tensor or a variable keeps its own, whatever it is.
    """
    if isinstance(value, Operand):
        return value._as_tensor()

    own = BY_NUMPY.get(value.dtype) if type(value) is np.ndarray else None
    is_exact = dtype is None or dtype is own
    tensor = from_array(value, own) if own and is_exact else _from_value(value, dtype)
    if _mode.graphs and type(tensor) is EagerTensor and _mode.current_graph():
        return _literal(tensor)
    return tensor


def placed(tensor: Tensor, name: str | None = None) -> Tensor:
    """A tensor for the user. While a graph is built, a converted value becomes a constant in it."""
    graph = _mode.current_graph() if hasattr(tensor, "_is_literal") else None
    return tensor if graph is None else graph._constant(tensor, name or "Const")


def convert_near(value: TensorLike, hint: DType | None) -> Tensor:
    """As `convert`, but a value that would lose its kind as `hint` keeps its own dtype."""
    if hint is None or isinstance(value, Operand) or hasattr(value, "_as_dense_tensor"):
        return convert(value)

    if not is_python_value(value):
        value = _as_array(value)
        own = None if value.dtype.kind == "O" else as_dtype(value.dtype)
        if own and not casts_within_kind(own, hint) and not (own.is_integer and hint.is_integer):
            hint = None
    try:
        return convert(value, hint)
    except (TypeError, ValueError):
        return convert(value)


def operands(*values: TensorLike) -> list[Tensor]:
    """The inputs of an op that needs them in one dtype.

    Raw ops never cast an array. As in TensorFlow, the functions above them do: Python and NumPy
    values take the dtype of the first tensor among them, or else of the first array.
    """
    for value in values:
        if type(value) is not EagerTensor:
            break
    else:
        return list(values)

    dtype = _first_dtype(values)
    if dtype is None and values:
        leader = next((value for value in values if not is_python_value(value)), values[0])
        dtype = convert(leader).dtype if is_python_value(leader) else dtype_of_array(leader)

    return [
        convert(value, dtype) if is_python_value(value) else convert_near(value, dtype)
        for value in values
    ]


def dtype_of_array(value: Any) -> DType:
    """The dtype that an array, or something like one, has of itself."""
    own = getattr(value, "dtype", None)
    return isinstance(own, np.dtype) and BY_NUMPY.get(own) or convert(value).dtype


def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike = None,
    dtype_hint: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """Turn a number, a nested list, an array or a variable into a tensor.

    Python floats become float32 and integers int32, unless `dtype` says otherwise. `dtype_hint`
    is used where the value allows it. A tensor of another dtype than `dtype` is refused.
    """
    if dtype is None:
        tensor = convert_near(value, None if dtype_hint is None else as_dtype(dtype_hint))
    else:
        dtype = as_dtype(dtype)
        tensor = convert(value, dtype)
        if tensor.dtype is not dtype:
            raise ValueError(
                f"the tensor is {tensor.dtype.name}, but {dtype.name} is needed: use `cast`"
            )
    return placed(tensor, name)
