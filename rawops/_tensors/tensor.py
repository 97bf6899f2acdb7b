"""Tensors, and how their elements cross to and from NumPy."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

import rawops

from .._binding import dtypes as _dtypes
from .._binding.dtypes import BY_CODE, DType, numpy_dtype
from .._binding.library import Pointer, check, checked, ffi, last_error, lib, retained
from .._binding.shapes import ShapeLike, TensorShape
from .forms import form_of
from .operand import Operand

# An array of unsigned integers with the bits of a tensor's elements, whose dtype NumPy may lack.
Bits: TypeAlias = "np.ndarray[Any, Any]"

# Up to this size, NumPy copies an array's bytes sooner than it lends them.
_FEW_BYTES = 2048

_SCATTERS = (
    "scatter_update scatter_add scatter_sub scatter_mul scatter_div scatter_min scatter_max "
    "scatter_nd_update scatter_nd_add scatter_nd_sub scatter_nd_min scatter_nd_max"
)

_dtype_of = lib.ro_tensor_dtype
_rank_of = lib.ro_tensor_rank
_data_of = lib.ro_tensor_data
_copy_to = lib.ro_tensor_copy_to
_from_data = lib.ro_tensor_from_data


class ReadOnlyError(AttributeError, TypeError):
    """An update of a plain tensor. It is each of the errors that Python code expects there."""


class _NoOrigin:
    """The origin of a tensor that is no slice of a variable. It refuses every update."""

    def __getattr__(self, name: str) -> NoReturn:
        what = "tensor[key] = value" if name == "store" else name
        raise ReadOnlyError(
            f"tensors are read-only, so `{what}` does not work on this one. Make a variable with "
            "`v = Variable(tensor)`, and update `v` or a slice such as `v[1:3]`"
        )


NO_ORIGIN = _NoOrigin()


class Tensor(Operand):
    """An immutable array: a value in eager mode, or the output of a node in a graph."""

    # The origin of a slice of a variable does its updates. Any other tensor has NO_ORIGIN.
    # Only a value that was converted for a graph's use is a literal, which becomes a constant.
    # The path of an asset never does, since it changes when a model moves.
    __slots__ = ("_is_asset", "_is_literal", "_origin")
    _is_asset: bool
    _is_literal: bool
    _origin: Any

    def _as_tensor(self) -> Tensor:
        return self

    def _to_array(self) -> np.ndarray[Any, Any]:
        raise NotImplementedError

    def to_ptr(self) -> Pointer:
        """The `ro_tensor *`, borrowed from this object, as a cffi pointer."""
        return self._eager

    def numpy(self) -> Any:
        """A copy of the value, as a NumPy array or scalar."""
        array = self._to_array()
        return array if array.ndim else array[()]

    if TYPE_CHECKING:  # A slice of a variable has these.

        def assign(self, value: Any, name: str | None = None) -> Any: ...
        def assign_add(self, delta: Any, name: str | None = None) -> Any: ...
        def assign_sub(self, delta: Any, name: str | None = None) -> Any: ...

    def set_shape(self, shape: ShapeLike) -> None:
        """Declare the shape, which must be compatible with what is known of it."""
        self.shape.assert_is_compatible_with(shape)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._origin.store(key, value)


def _refuse_scatter(name: str, tensor: Tensor) -> Any:
    if tensor._origin is NO_ORIGIN:
        return getattr(NO_ORIGIN, name)
    raise AttributeError(
        f"a slice has `assign`, `assign_add` and `assign_sub`; `{name}` needs the whole variable"
    )


for _name in ("assign", "assign_add", "assign_sub"):
    _doc = "Tensors are read-only, but a variable's slice can assign to it."
    setattr(Tensor, _name, property(operator.attrgetter(f"_origin.{_name}"), doc=_doc))
for _name in _SCATTERS.split():
    setattr(Tensor, _name, property(functools.partial(_refuse_scatter, _name), doc="Refused."))


class EagerTensor(Tensor):
    """A tensor that has a value. Its C tensor is `_eager`."""

    __slots__ = ()

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return BY_CODE[_dtype_of(self._eager)]

    @property
    def shape(self) -> TensorShape:
        """The shape."""
        return form_of(self._eager).shape

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        rank: int = _rank_of(self._eager)
        return rank

    def _to_array(self) -> np.ndarray[Any, Any]:
        form = form_of(self._eager)
        array = np.empty(form.dims, numpy_dtype(form.dtype))
        if form.dtype is _dtypes.string:
            array.reshape(-1)[:] = strings_of(self)
        elif _copy_to(self._eager, _bytes_of(array), form.nbytes):
            raise last_error()
        return array

    def _item(self, use: str) -> Any:
        form = form_of(self._eager)
        if form.item_type is not None:
            return ffi.cast(form.item_type, _data_of(self._eager))[0]
        if form.dtype is _dtypes.bfloat16:  # NumPy may lack the dtype.
            return rawops._tensors.values.cast_now(self, _dtypes.float32)._item(use)

        array = self._to_array()
        if array.size != 1:
            error = ValueError if use == "bool" else TypeError
            raise error(f"{use}() needs exactly one element, but the shape is {array.shape}")
        return array.item()

    def _text(self) -> str:
        if self.dtype is _dtypes.bfloat16:
            return str(rawops._tensors.values.cast_now(self, _dtypes.float32).numpy())
        return str(self.numpy()) if self.dtype.is_numpy_compatible else f"<{self.dtype.name}>"

    def __repr__(self) -> str:
        value = self._text()
        gap = "\n" if "\n" in value else " "
        return f"<Tensor shape={self.shape} dtype={self.dtype.name}:{gap}{value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.dtype is _dtypes.string:
            return _unpickle_strings, (self.shape.as_list(), strings_of(self))

        # Bytes, since NumPy may lack the dtype.
        data = bytes(ffi.buffer(checked(_data_of(self._eager)), form_of(self._eager).nbytes))
        return _unpickle, (self.dtype.name, self.shape.as_list(), data, np.little_endian)


def _unpickle(dtype_name: str, dims: list[int], data: bytes, little_endian: bool) -> EagerTensor:
    dtype = _dtypes.as_dtype(dtype_name)
    bits = np.frombuffer(data, f"{'<' if little_endian else '>'}u{dtype.size}")
    return from_array(bits.astype(f"=u{dtype.size}", copy=False).reshape(dims), dtype)


def _unpickle_strings(dims: list[int], strings: list[bytes]) -> EagerTensor:
    return from_strings(strings, dims)


def _bytes_of(array: np.ndarray[Any, Any]) -> Pointer:
    try:
        return ffi.from_buffer(array)
    except ValueError:  # The buffer protocol has no bfloat16.
        return ffi.from_buffer(array.view(f"u{array.itemsize}"))


def address_of(tensor: Tensor) -> int:
    """A number that is the same for all the objects around one C tensor."""
    return int(ffi.cast("intptr_t", tensor.to_ptr()))


def adopt(pointer: Pointer) -> EagerTensor:
    """A tensor for a handle from the C library. NULL raises the failure that it reports."""
    if not pointer:
        raise last_error()

    tensor = EagerTensor()
    tensor._eager = pointer
    tensor._origin = NO_ORIGIN
    return tensor


def retain(pointer: Pointer) -> EagerTensor:
    """A tensor for a handle that is only borrowed."""
    return adopt(retained(pointer))


def from_array(array: np.ndarray[Any, Any], dtype: DType) -> EagerTensor:
    """Copy an array whose elements already have the bits of `dtype`."""
    size = array.nbytes
    data = array.tobytes() if size <= _FEW_BYTES else _bytes_of(np.ascontiguousarray(array))
    return adopt(_from_data(dtype.as_datatype_enum, array.shape, array.ndim, data, size))


def from_bytes(data: bytes, dtype: DType, dims: Sequence[int]) -> EagerTensor:
    """Copy elements that are packed in row-major order."""
    return adopt(_from_data(dtype.as_datatype_enum, dims, len(dims), data, len(data)))


def buffer_of(tensor: Pointer, data: Pointer, size: int) -> Any:
    """A buffer over the elements of a C tensor, which it keeps alive."""
    holder = functools.partial(operator.is_, tensor)  # A destructor that runs no Python code.
    return ffi.buffer(ffi.gc(data, holder), size)


def bits_of(tensor: Tensor) -> Bits:
    """A read-only view of an eager tensor, which it keeps alive. Users must never get one."""
    form = form_of(tensor._eager)
    view = memoryview(buffer_of(tensor._eager, checked(_data_of(tensor._eager)), form.nbytes))
    view = view.toreadonly()
    return np.frombuffer(view, f"u{form.dtype.size}").reshape(form.dims)


def lent(array: Bits, dtype: DType) -> EagerTensor:
    """As `from_array`, without the copy. The array must outlive all that shares the elements."""
    if not (array.size and array.flags.c_contiguous and array.flags.aligned):
        return from_array(array, dtype)

    layout = dtype.as_datatype_enum, array.shape, array.ndim
    return adopt(lib.ro_tensor_borrow(*layout, _bytes_of(array), array.nbytes, ffi.NULL, ffi.NULL))


def from_strings(strings: Sequence[bytes], dims: Sequence[int]) -> EagerTensor:
    """Copy strings that are in row-major order."""
    lengths, text = list(map(len, strings)), b"".join(strings)
    return adopt(lib.ro_tensor_from_strings(dims, len(dims), lengths, text, len(text)))


def strings_of(tensor: Tensor) -> list[bytes]:
    """The elements of an eager string tensor, in row-major order."""
    count = lib.ro_tensor_size(tensor._eager)
    lengths = ffi.new("int64_t[]", count)
    total = lib.ro_tensor_string_lengths(tensor._eager, lengths)
    room = ffi.new("char[]", max(total, 0))
    check(lib.ro_tensor_copy_strings(tensor._eager, room, total))

    text = ffi.unpack(room, total)
    bounds = itertools.accumulate(ffi.unpack(lengths, count), initial=0)
    return [text[start:end] for start, end in itertools.pairwise(bounds)]


def texts_of(tensor: Tensor) -> list[str]:
    """The same for names, which are text."""
    return [string.decode(errors="replace") for string in strings_of(tensor)]


def element_dtype(handle: Tensor) -> DType | None:
    """The dtype of what the variable or list behind a tensor holds, if that is known."""
    return BY_CODE.get(lib.ro_tensor_element_dtype(handle.to_ptr()))
