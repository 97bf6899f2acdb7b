"""Tensors, and how their elements cross to and from NumPy."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import rawops

from . import _dtypes
from ._dtypes import BY_CODE, DType, numpy_dtype
from ._library import Pointer, check, checked, ffi, last_error, lib
from ._operand import Operand, refuse_update
from ._shapes import ShapeLike, TensorShape, shape_from_c

# An array of unsigned integers with the bits of a tensor's elements, whose dtype NumPy may lack.
Bits: TypeAlias = "np.ndarray[Any, Any]"

_UPDATES = (
    "assign assign_add assign_sub scatter_update scatter_add scatter_sub scatter_mul scatter_div "
    "scatter_min scatter_max scatter_nd_update scatter_nd_add scatter_nd_sub scatter_nd_min "
    "scatter_nd_max"
)


class Tensor(Operand):
    """An immutable array: a value in eager mode, or the output of a node in a graph."""

    # Only a slice of a variable has an origin, which does its updates.
    # Only a value that was converted for a graph's use is a literal, which becomes a constant.
    __slots__ = ("_is_literal", "_origin")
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
        if not hasattr(self, "_origin"):
            refuse_update("`tensor[key] = value`")
        self._origin.store(key, value)


def _update_method(name: str) -> property:
    of_origin = operator.attrgetter(f"_origin.{name}")

    def find(self: Tensor) -> Any:
        try:
            return of_origin(self)
        except AttributeError:
            if hasattr(self, "_origin"):
                raise AttributeError(
                    f"a slice has `assign`, `assign_add` and `assign_sub`; `{name}` needs the "
                    "whole variable"
                ) from None
        refuse_update(f"`{name}`")

    return property(find, doc="Tensors are read-only, but a variable's slice can assign to it.")


for _name in _UPDATES.split():
    setattr(Tensor, _name, _update_method(_name))


class EagerTensor(Tensor):
    """A tensor that has a value. It owns the C tensor in `_eager`."""

    __slots__ = ()

    def __del__(self, release: Any = lib.ro_release) -> None:
        try:  # noqa: SIM105
            release(self._eager)
        except AttributeError:  # Ctrl-C came between making this object and filling it.
            pass

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return BY_CODE[lib.ro_tensor_dtype(self._eager)]

    @property
    def shape(self) -> TensorShape:
        """The shape."""
        rank = lib.ro_tensor_rank(self._eager)
        return shape_from_c(rank and lib.ro_tensor_dims(self._eager), rank)

    def _to_array(self) -> np.ndarray[Any, Any]:
        pointer = self._eager
        rank = lib.ro_tensor_rank(pointer)
        dims = ffi.unpack(lib.ro_tensor_dims(pointer), rank) if rank else ()

        array = np.empty(dims, numpy_dtype(self.dtype))
        check(lib.ro_tensor_copy_to(pointer, _bytes_of(array), array.nbytes))
        return array

    def _text(self) -> str:
        if self.dtype is _dtypes.bfloat16:
            return str(rawops.cast(self, DstT=_dtypes.float32).numpy())
        return str(self.numpy()) if self.dtype.is_numpy_compatible else f"<{self.dtype.name}>"

    def __repr__(self) -> str:
        value = self._text()
        gap = "\n" if "\n" in value else " "
        return f"<Tensor shape={self.shape} dtype={self.dtype.name}:{gap}{value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Bytes, since NumPy may lack the dtype.
        size = lib.ro_tensor_size(self._eager) * self.dtype.size
        data = bytes(ffi.buffer(checked(lib.ro_tensor_data(self._eager)), size))
        return _unpickle, (self.dtype.name, self.shape.as_list(), data, np.little_endian)


def _unpickle(dtype_name: str, dims: list[int], data: bytes, little_endian: bool) -> EagerTensor:
    dtype = _dtypes.as_dtype(dtype_name)
    bits = np.frombuffer(data, f"{'<' if little_endian else '>'}u{dtype.size}")
    return from_array(bits.astype(f"=u{dtype.size}", copy=False).reshape(dims), dtype)


def _bytes_of(array: np.ndarray[Any, Any]) -> Pointer:
    try:
        return ffi.from_buffer(array)
    except ValueError:  # The buffer protocol has no bfloat16.
        return ffi.from_buffer(array.view(f"u{array.itemsize}"))


def adopt(pointer: Pointer) -> EagerTensor:
    """Take over a tensor from the C library, or raise the failure that NULL reports."""
    if not pointer:
        raise last_error()

    tensor = EagerTensor()
    tensor._eager = pointer
    return tensor


def from_array(array: np.ndarray[Any, Any], dtype: DType) -> EagerTensor:
    """Copy an array whose elements already have the bits of `dtype`."""
    if not array.flags.c_contiguous:
        array = array.copy(order="C")

    code, data = dtype.as_datatype_enum, _bytes_of(array)
    return adopt(lib.ro_tensor_from_data(code, array.shape, array.ndim, data, array.nbytes))


def bits_of(tensor: Tensor) -> Bits:
    """A read-only view of an eager tensor, which it keeps alive. Users must never get one."""
    pointer, width = tensor._eager, tensor.dtype.size
    data = ffi.gc(checked(lib.ro_tensor_data(pointer)), lambda _: tensor)
    view = memoryview(ffi.buffer(data, lib.ro_tensor_size(pointer) * width)).toreadonly()
    return np.frombuffer(view, f"u{width}").reshape(tensor.shape.as_list())


def lent(array: Bits, dtype: DType) -> EagerTensor:
    """As `from_array`, without the copy. The array must outlive all that shares the elements."""
    if not (array.size and array.flags.c_contiguous and array.flags.aligned):
        return from_array(array, dtype)

    layout = dtype.as_datatype_enum, array.shape, array.ndim
    return adopt(lib.ro_tensor_borrow(*layout, _bytes_of(array), array.nbytes, ffi.NULL, ffi.NULL))


def from_text(value: str | bytes) -> EagerTensor:
    """A string scalar, for the few ops that take one."""
    data = value.encode() if isinstance(value, str) else value
    return adopt(lib.ro_tensor_from_string(data, len(data)))


def element_dtype(handle: Tensor) -> DType | None:
    """The dtype of what the variable or list behind a tensor holds, if that is known."""
    return BY_CODE.get(lib.ro_tensor_element_dtype(handle.to_ptr()))


def signature_of(tensor: EagerTensor) -> tuple[int, ...]:
    """The dtype's number and then the dimensions: a quick key."""
    pointer = tensor._eager
    rank = lib.ro_tensor_rank(pointer)
    if rank == 0:
        return (lib.ro_tensor_dtype(pointer),)
    return (lib.ro_tensor_dtype(pointer), *ffi.unpack(lib.ro_tensor_dims(pointer), rank))


def signatures_of(values: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """A quick key for the dtypes and shapes of some values, if they are all eager tensors."""
    key = []
    for value in values:
        if type(value) is not EagerTensor:
            return None
        key.append(signature_of(value))
    return tuple(key)
