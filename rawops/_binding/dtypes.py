"""Element types."""

from __future__ import annotations

import builtins
import functools
from typing import Any, TypeAlias

import numpy as np

from .library import lib, text

DTypeLike: TypeAlias = Any

TEXT_KINDS = "SUT"  # NumPy's dtypes of bytes, of str, and of str with any length.


class DType:
    """The type of a tensor's elements. There is one object for each, so `is` compares them."""

    is_complex = False
    is_quantized = False

    def __init__(self, code: int, kind: str) -> None:
        self.as_datatype_enum = code
        self.name = text(lib.ro_dtype_name(code))
        self.size: int = lib.ro_dtype_size(code)
        self.is_bool = kind == "b"
        self.is_floating = kind == "f"
        self.is_integer = kind in "iu"
        self.is_unsigned = kind == "u"
        self.is_numeric = kind in "iuf"
        self.is_numpy_compatible = kind != "O"
        self.base_dtype = self.real_dtype = self
        self._kind = kind
        self._literals: dict[Any, Any] = {}  # See `_tensors/convert.py`.

        # NumPy has no bfloat16 of its own, and ml_dtypes is imported only when it is needed.
        has_twin = kind not in "OS" and code != lib.RO_BFLOAT16
        self._numpy: np.dtype[Any] | None = np.dtype(self.name) if has_twin else None

        BY_CODE[code] = self
        _by_alias[code] = _by_alias[self.name] = self
        if self._numpy is not None:
            BY_NUMPY[self._numpy] = _by_alias[self._numpy.type] = self

    @property
    def as_numpy_dtype(self) -> Any:
        """NumPy's scalar type."""
        return numpy_dtype(self).type if self.is_numpy_compatible else np.object_

    @property
    def min(self) -> Any:
        """The least finite value."""
        return self._limits[0]

    @property
    def max(self) -> Any:
        """The greatest finite value."""
        return self._limits[1]

    @functools.cached_property
    def _limits(self) -> tuple[Any, Any]:
        if not self.is_numeric:
            raise TypeError(f"{self.name} has no least or greatest value")
        if self is bfloat16:
            return -float.fromhex("0x1.fep127"), float.fromhex("0x1.fep127")

        limits = np.finfo(self.name) if self.is_floating else np.iinfo(self.name)
        return limits.min, limits.max

    def is_compatible_with(self, other: DTypeLike) -> builtins.bool:
        """Whether `other` names this dtype."""
        return self is as_dtype(other)

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return self is other or self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)


BY_CODE: dict[int, DType] = {}
BY_NUMPY: dict[np.dtype[Any], DType] = {}
_by_alias: dict[object, DType] = {}

bool = DType(lib.RO_BOOL, "b")
int8 = DType(lib.RO_INT8, "i")
int16 = DType(lib.RO_INT16, "i")
int32 = DType(lib.RO_INT32, "i")
int64 = DType(lib.RO_INT64, "i")
uint8 = DType(lib.RO_UINT8, "u")
uint16 = DType(lib.RO_UINT16, "u")
uint32 = DType(lib.RO_UINT32, "u")
uint64 = DType(lib.RO_UINT64, "u")
float16 = DType(lib.RO_FLOAT16, "f")
bfloat16 = DType(lib.RO_BFLOAT16, "f")
float32 = DType(lib.RO_FLOAT32, "f")
float64 = DType(lib.RO_FLOAT64, "f")
string = DType(lib.RO_STRING, "S")
resource = DType(lib.RO_RESOURCE, "O")
variant = DType(lib.RO_VARIANT, "O")

# As in TensorFlow, "float" and Python's float are 32 bits wide.
_by_alias.update({"half": float16, "float": float32, "double": float64, float: float32})
_by_alias["object"] = string


def as_dtype(type_value: DTypeLike) -> DType:
    """The dtype for a DType, a name, a NumPy dtype, a Python type or TensorFlow's number."""
    if type(type_value) is DType:
        return type_value
    if type(type_value) in (str, int, type) and type_value in _by_alias:
        return _by_alias[type_value]
    if isinstance(type_value, np.dtype) and type_value in BY_NUMPY:
        return BY_NUMPY[type_value]

    try:
        name = "None" if type_value is None else _numpy_name(type_value)
    except (TypeError, ValueError):
        name = getattr(type_value, "name", None) or repr(type_value)
    if name not in _by_alias:
        raise TypeError(f"the dtype {name} is not supported")
    return _by_alias[name]


def _numpy_name(type_value: DTypeLike) -> str:
    twin = np.dtype(type_value)
    if twin.kind == "O" and isinstance(type_value, type) and type_value not in (object, np.object_):
        return type_value.__name__  # NumPy takes any class for "object".
    return "string" if twin.kind in TEXT_KINDS else str(twin.name)


def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    """NumPy's twin of a dtype. Strings are `bytes` objects there."""
    if dtype._numpy is not None:
        return dtype._numpy
    if dtype is string:
        return np.dtype(object)
    if dtype is not bfloat16:
        raise TypeError(f"a tensor of dtype {dtype.name} has no NumPy value")

    try:
        import ml_dtypes
    except ImportError:
        raise TypeError(
            "NumPy has no bfloat16: run `pip install ml_dtypes`, or cast to float32 first"
        ) from None
    twin: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return twin


def casts_within_kind(source: DType, target: DType) -> builtins.bool:
    """NumPy's `same_kind` rule, which bfloat16 follows as any other float."""
    order = "buif"
    if source._kind not in order or target._kind not in order:
        return source is target
    return order.index(source._kind) <= order.index(target._kind)
