"""A tensor as a plain message, with the usual fields of TensorFlow's `TensorProto`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rawops import DType, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert
from rawops._runtime.objects import publish

__all__ = ["make_ndarray", "make_tensor_proto"]

_Array = np.ndarray[Any, Any]

_FIELDS = {
    "float32": "float_val",
    "float64": "double_val",
    "float16": "half_val",
    "bfloat16": "half_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "bool": "bool_val",
    "string": "string_val",
}


class _Dim(NamedTuple):
    size: int


class TensorShapeProto(NamedTuple):
    """A shape, in which `dim[i].size` is a dimension."""

    dim: list[_Dim]
    unknown_rank: bool = False


@dataclass
class TensorProto:
    """The elements are in `tensor_content`, or else in the list for the dtype, whose last repeats.

    `half_val` holds the bits of 16-bit floats, and `int_val` the integers that have no other list.
    """

    dtype: int
    tensor_shape: TensorShapeProto
    tensor_content: bytes = b""
    float_val: list[float] = field(default_factory=list)
    double_val: list[float] = field(default_factory=list)
    half_val: list[int] = field(default_factory=list)
    int_val: list[int] = field(default_factory=list)
    int64_val: list[int] = field(default_factory=list)
    uint32_val: list[int] = field(default_factory=list)
    uint64_val: list[int] = field(default_factory=list)
    bool_val: list[bool] = field(default_factory=list)
    string_val: list[bytes] = field(default_factory=list)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> _Array:
        if copy is False:
            raise ValueError("a TensorProto crosses to NumPy by copy, so copy=False fails")
        return np.asarray(make_ndarray(self), dtype)

    def SerializeToString(self) -> bytes:
        """The bytes of TensorFlow's message."""
        from rawops._runtime import messages

        shape = {"dim": [dim._asdict() for dim in self.tensor_shape.dim]}
        message = messages.TensorProto(**vars(self) | {"tensor_shape": shape})
        return message.SerializeToString()  # type: ignore[no-any-return]


def _listing(dtype: DType) -> tuple[str, Any]:
    """The field that lists elements of a dtype, and the NumPy type of its items."""
    name = _FIELDS.get(dtype.name, "int_val")
    return name, np.uint16 if name == "half_val" else dtype.as_numpy_dtype


def make_tensor_proto(
    values: TensorLike,
    dtype: DTypeLike = None,
    shape: ShapeLike = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> TensorProto:
    """A value as a message, which converts back wherever an array does.

    Where `shape` has room for more values, the last one repeats. `verify_shape` asks for values of
    that very shape, and `allow_broadcast` for one value or all.
    """
    if isinstance(values, TensorProto):
        return values
    if verify_shape and allow_broadcast:
        raise ValueError("verify_shape and allow_broadcast cannot both be true")

    tensor = convert(values, None if dtype is None else as_dtype(dtype))
    if dtype is not None and tensor.dtype != dtype:
        raise TypeError(f"the values are {tensor.dtype.name}, not {as_dtype(dtype).name}")

    array = np.asarray(tensor).reshape(-1)
    shape = tensor.shape if shape is None else TensorShape(shape)
    shape.assert_is_fully_defined()
    size = shape.num_elements()
    if (verify_shape and shape != tensor.shape) or (
        allow_broadcast and array.size not in (1, size)
    ):
        raise TypeError(f"the values must have the shape {shape}, but theirs is {tensor.shape}")
    if array.size > size and not allow_broadcast:
        raise ValueError(f"the shape {shape} has no room for {array.size} values")

    proto = TensorProto(tensor.dtype.as_datatype_enum, TensorShapeProto(list(map(_Dim, shape))))
    if array.size == size > 1 and tensor.dtype.is_numeric:
        proto.tensor_content = array.tobytes()
    else:
        name, item_type = _listing(tensor.dtype)
        setattr(proto, name, array.view(item_type).tolist())
    return proto


def make_ndarray(tensor: TensorProto) -> _Array:
    """The value in a `TensorProto`, ours or TensorFlow's, as a new array."""
    dtype, dims = as_dtype(tensor.dtype), [dim.size for dim in tensor.tensor_shape.dim]
    if not dtype.is_numpy_compatible:
        raise TypeError(f"a TensorProto of dtype {dtype.name} is not supported")
    if tensor.tensor_content:
        return np.frombuffer(tensor.tensor_content, dtype.as_numpy_dtype).reshape(dims).copy()

    name, item_type = _listing(dtype)
    listed = list(getattr(tensor, name))
    array = np.empty(dims, item_type)
    array.fill(listed[-1] if listed else b"" if dtype == "string" else 0)
    array.reshape(-1)[: len(listed)] = listed
    return np.asarray(array.view(dtype.as_numpy_dtype))


# These are made before anybody has asked for them by name.
publish("highlevel.pickled", [(c.__name__, c) for c in (TensorProto, TensorShapeProto, _Dim)])
