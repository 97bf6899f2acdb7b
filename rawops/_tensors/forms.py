"""A tensor's form: its dtype and its shape, which one C call gives."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from .._binding.dtypes import BY_CODE, DType, float16
from .._binding.library import Pointer, ffi, lib
from .._binding.shapes import TensorShape

packed_form = lib.ro_tensor_form

_C_NAMES = {"bool": "_Bool", "float32": "float", "float64": "double"}


@functools.cache
def pointer_type(dtype: DType) -> Any:
    """The C type that reads a dtype's elements, or None if there is none."""
    if dtype._numpy is None or dtype is float16:
        return None
    return ffi.typeof(_C_NAMES.get(dtype.name, f"{dtype.name}_t") + " *")


class Form:
    """A dtype and a shape, with what follows from them."""

    __slots__ = ("dims", "dtype", "item_type", "nbytes", "shape")

    def __init__(self, dtype: DType, dims: Sequence[int]) -> None:
        size = math.prod(dims)
        self.dtype = dtype
        self.dims = tuple(dims)
        self.shape = TensorShape.__new__(TensorShape)
        self.shape._dims = self.dims
        self.nbytes = size * dtype.size
        self.item_type = pointer_type(dtype) if size == 1 else None  # Reads the only element.


@functools.lru_cache(maxsize=4096)
def unpacked_form(packed: int) -> Form | None:
    """What `ro_tensor_form` or `ro_variable_form` said, unless it had no answer."""
    if packed <= 0:
        return None

    rank = packed >> 5 & 7
    bits = 55 // (rank or 1)
    dims = [packed >> 8 + axis * bits & (1 << bits) - 1 for axis in range(rank)]
    return Form(BY_CODE[packed & 31], dims)


def form_of(tensor: Pointer) -> Form:
    """The form of a C tensor that has a value."""
    return unpacked_form(packed_form(tensor)) or Form(
        BY_CODE[lib.ro_tensor_dtype(tensor)],
        ffi.unpack(lib.ro_tensor_dims(tensor), lib.ro_tensor_rank(tensor)),
    )
