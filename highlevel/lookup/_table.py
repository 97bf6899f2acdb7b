"""What all lookup tables share."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, TensorLike, convert, twofold

from .._graphs.graph import init_scope
from .._graphs.lifting import lifted
from .._state.resources import Resource


def checked(value: TensorLike, dtype: DType, what: str) -> Tensor:
    """A tensor of a table's dtype. TensorFlow raises either of two classes for another."""
    tensor = convert(value, dtype)
    if tensor.dtype is not dtype:
        message = f"{what} must be {dtype.name}, but got {tensor.dtype.name}"
        raise twofold(TypeError, ValueError, message)
    return tensor


def setting(value: TensorLike, dtype: DTypeLike, what: str) -> Tensor:
    """A tensor that a table keeps, which must outlive any function that is being traced."""
    with init_scope():
        return lifted(convert(value) if dtype is None else checked(value, as_dtype(dtype), what))


def _shaped(tensor: Tensor, shape: TensorShape) -> Tensor:
    if tensor._eager is None:
        tensor.set_shape(shape)
    return tensor


class Table(Resource):
    """A table from keys of one dtype to values of another."""

    _key_shape = TensorShape([])

    def __init__(self, key_dtype: DTypeLike, value_dtype: DTypeLike, default: TensorLike) -> None:
        self._key_dtype, self._value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        self._default_value = setting(default, self._value_dtype, "default_value")
        if not (shape := self._default_value.shape).is_fully_defined():
            raise ValueError(f"the shape of default_value must be known, but it is {shape}")

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> DType:
        """The dtype of the values."""
        return self._value_dtype

    def _dtypes(self) -> dict[str, Any]:
        return {"key_dtype": self._key_dtype, "value_dtype": self._value_dtype}

    def _keys(self, keys: TensorLike) -> Tensor:
        return checked(keys, self._key_dtype, "keys")

    def _find(self, keys: TensorLike, default: TensorLike, name: str | None) -> Tensor:
        keys = self._keys(keys)
        name = name or f"{self._name}_lookup_table_find"
        values = rawops.lookup_table_find_v2(self._handle, keys, default, name=name)

        batch = keys.shape[:-1] if self._key_shape.rank else keys.shape
        return _shaped(values, batch.concatenate(self._default_value.shape))

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
        """The value of each key, or the default value for one that the table lacks."""
        return self._find(keys, self._default_value, name)

    def __getitem__(self, keys: TensorLike) -> Any:
        return self.lookup(keys)

    def size(self, name: str | None = None) -> Tensor:
        """The number of keys."""
        return rawops.lookup_table_size_v2(self._handle, name=name or f"{self._name}_Size")

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """All the keys and their values, in no promised order."""
        keys, values = rawops.lookup_table_export_v2(
            self._handle, Tkeys=self._key_dtype, Tvalues=self._value_dtype, name=name
        )
        return keys, values
