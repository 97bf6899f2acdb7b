"""DLPack, by copy in both directions.

NumPy makes and consumes the capsules. It has no bfloat16, so those elements pass through it as
uint16, and the capsule's label is changed on the way.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from .._binding import dtypes as _dtypes
from .._binding.library import check, ffi, lib
from .tensor import EagerTensor, Tensor, from_array

_UINT, _BFLOAT = 1, 4  # DLDataTypeCode.
_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)

_VERSIONED = b"dltensor_versioned"
_FLAGS_OFFSET, _IS_COPIED = 8 + 2 * _POINTER_BYTES, 2

# Where the DLTensor starts in each kind of capsule, and where in that its dtype does.
_TENSOR_OFFSETS = {b"dltensor": 0, _VERSIONED: 16 + 2 * _POINTER_BYTES}
_DTYPE_OFFSET = _POINTER_BYTES + 12

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _start_of(capsule: Any) -> tuple[bytes, Any]:
    """A capsule's kind, and its bytes if we know their layout."""
    name = _capsule_name(capsule)
    if name not in _TENSOR_OFFSETS:
        return name, None

    start = ffi.cast("uint8_t *", _capsule_pointer(capsule, name))
    is_known = name != _VERSIONED or ffi.cast("uint32_t *", start)[0] == 1
    return name, start if is_known else None


def _relabel(capsule: Any, old: int, new: int) -> bool:
    """Change the type code of 16-bit elements, and say whether it was `old`."""
    name, start = _start_of(capsule)
    if start is None:
        return False

    dtype = start + _TENSOR_OFFSETS[name] + _DTYPE_OFFSET
    if (dtype[0], dtype[1]) != (old, 16):
        return False
    dtype[0] = new
    return True


def to_capsule(tensor: Tensor, **options: Any) -> Any:
    """A capsule over a copy of the elements."""
    if tensor.dtype is not _dtypes.bfloat16 or not isinstance(tensor, EagerTensor):
        capsule = tensor._to_array().__dlpack__(**options)
    else:
        bits = np.empty(tensor.shape.as_list(), np.uint16)
        check(lib.ro_tensor_copy_to(tensor.to_ptr(), ffi.from_buffer(bits), bits.nbytes))
        capsule = bits.__dlpack__(**options)
        _relabel(capsule, _UINT, _BFLOAT)

    name, start = _start_of(capsule)
    if name == _VERSIONED and start is not None:
        ffi.cast("uint64_t *", start + _FLAGS_OFFSET)[0] |= _IS_COPIED
    return capsule


class _Producer:
    """Another library's array, which shows NumPy any bfloat16 as uint16."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self.is_bfloat16 = False

    def __dlpack_device__(self) -> Any:
        return self._source.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._source.__dlpack__(**options)
        self.is_bfloat16 = _relabel(capsule, _BFLOAT, _UINT)
        return capsule


def from_dlpack(source: Any) -> Tensor:
    """Copy any CPU array that speaks DLPack, such as NumPy's or PyTorch's."""
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"from_dlpack needs an array with `__dlpack__`, but got {source!r:.80}")

    producer = _Producer(source)
    array = np.from_dlpack(producer)
    dtype = _dtypes.bfloat16 if producer.is_bfloat16 else _dtypes.as_dtype(array.dtype)
    return from_array(array, dtype)
