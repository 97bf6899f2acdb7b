"""Nested arguments and results of functions, to and from the message `StructuredValue`."""

from __future__ import annotations

import collections
import functools
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from rawops import DType, TensorShape, TensorSpec, as_dtype, errors
from rawops._runtime import EagerTensor, convert, messages

from .._graphs.input_signature import VariableSpec
from .._ops.protos import make_ndarray, make_tensor_proto
from .._sparse.tensor import SparseTensorSpec

MAX_NESTING = 100
_SPARSE, _VARIABLE = 1, 9  # Values of `type_spec_class`.
_FIRST_REFERENCE = 100  # TensorFlow 1 adds this to a dtype's number.


class Lacking:
    """Stands for a spec or a value of a kind that rawops lacks, such as a ragged tensor."""

    def __init__(self, kind: str, proto: Any) -> None:
        self.kind = kind
        self.encoded: bytes = proto.SerializeToString()

    def __repr__(self) -> str:
        return f"<{self.kind}, which rawops lacks>"


def dtype_of(number: int) -> DType:
    """The dtype for a message's number. Raises TypeError for one that rawops lacks."""
    try:
        return as_dtype(number % _FIRST_REFERENCE)
    except TypeError:
        names = {value: name for name, value in messages.schema.ENUMS["DataType"].items()}
        raise TypeError(f"the dtype {names.get(number, number)} is not supported") from None


def shape_proto(shape: Any) -> Any:
    """A shape as a `TensorShapeProto`."""
    shape = TensorShape(shape)
    if shape.rank is None:
        return messages.TensorShapeProto(unknown_rank=True)
    dims = [{"size": -1 if size is None else size} for size in shape.as_list()]
    return messages.TensorShapeProto(dim=dims)


def shape_of(proto: Any) -> TensorShape:
    """The shape in a `TensorShapeProto`."""
    dims = [None if dim.size < 0 else dim.size for dim in proto.dim]
    return TensorShape(None if proto.unknown_rank else dims)


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise errors.InvalidArgumentError(f"a structure is nested more than {MAX_NESTING} deep")


def encode(value: Any, depth: int = 0) -> Any:
    """The message for a structure of specs and constants. Raises TypeError for anything else."""
    _check_depth(depth)
    if isinstance(value, Lacking):
        return messages.StructuredValue.FromString(value.encoded)

    field, content = _encoded(value, functools.partial(encode, depth=depth + 1))
    return messages.StructuredValue(**{field: content})


def _encoded(value: Any, inner: Any) -> tuple[str, Any]:
    if value is None:
        return "none_value", {}
    if isinstance(value, bool):
        return "bool_value", value
    if isinstance(value, numbers.Integral):
        return "int64_value", value
    if isinstance(value, float):
        return "float64_value", value
    if isinstance(value, str):
        return "string_value", value
    if isinstance(value, DType):
        return "tensor_dtype_value", value
    if isinstance(value, TensorShape):
        return "tensor_shape_value", shape_proto(value)
    if isinstance(value, EagerTensor):
        return "tensor_value", make_tensor_proto(value)
    if isinstance(value, np.ndarray | np.generic):
        return "numpy_value", make_tensor_proto(value)

    if isinstance(value, TensorSpec):
        shape = shape_proto(value.shape)
        return "tensor_spec_value", {"name": value.name, "shape": shape, "dtype": value.dtype}
    if isinstance(value, SparseTensorSpec):
        return _type_spec(_SPARSE, "SparseTensorSpec", 3, inner((value.shape, value.dtype)))
    if isinstance(value, VariableSpec):
        state = value.shape, value.dtype, value.trainable, value.alias_id
        return _type_spec(_VARIABLE, "VariableSpec", 1, inner(state))

    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return "dict_value", {"fields": {key: inner(item) for key, item in value.items()}}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        pairs = [{"key": key, "value": inner(getattr(value, key))} for key in value._fields]
        return "named_tuple_value", {"name": type(value).__name__, "values": pairs}
    if isinstance(value, list | tuple):
        field = "list_value" if isinstance(value, list) else "tuple_value"
        return field, {"values": list(map(inner, value))}
    raise TypeError(f"a SavedModel cannot describe {value!r:.80}")


def _type_spec(number: int, name: str, count: int, state: Any) -> tuple[str, Any]:
    fields = {"type_spec_class": number, "type_spec_class_name": name, "type_state": state}
    return "type_spec_value", fields | {"num_flat_components": count}


@functools.lru_cache(maxsize=256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name if name.isidentifier() else "Tuple", fields, rename=True)


def decode(proto: Any, depth: int = 0) -> Any:
    """The structure in a message. What rawops cannot represent becomes a `Lacking`."""
    _check_depth(depth)
    inner = functools.partial(decode, depth=depth + 1)
    field = proto.WhichOneof("kind") or "none_value"
    content = getattr(proto, field)

    if field == "dict_value":
        return {key: inner(item) for key, item in sorted(content.fields.items())}
    if field == "named_tuple_value":
        kind = _named_tuple(content.name, tuple(pair.key for pair in content.values))
        return kind(*(inner(pair.value) for pair in content.values))
    if field in ("list_value", "tuple_value"):
        return (list if field == "list_value" else tuple)(map(inner, content.values))

    try:
        return _decoded_leaf(field, content, inner)
    except TypeError as error:
        return Lacking(str(error).removesuffix(" is not supported"), proto)


def _decoded_leaf(field: str, content: Any, inner: Any) -> Any:
    if field == "none_value":
        return None
    if field == "tensor_dtype_value":
        return dtype_of(content)
    if field == "tensor_shape_value":
        return shape_of(content)
    if field == "tensor_value":
        return convert(make_ndarray(content))
    if field == "numpy_value":
        return make_ndarray(content)
    if field in ("tensor_spec_value", "bounded_tensor_spec_value"):
        return TensorSpec(shape_of(content.shape), dtype_of(content.dtype), content.name or None)
    if field != "type_spec_value":
        return content

    if content.type_spec_class == _SPARSE:
        return SparseTensorSpec(*inner(content.type_state))
    if content.type_spec_class == _VARIABLE:
        state: list[Any] = [*inner(content.type_state), True, None]
        shape, dtype, trainable, alias_id = state[:4]
        return VariableSpec(TensorShape(shape), as_dtype(dtype), trainable, alias_id)
    raise TypeError(content.type_spec_class_name or "a composite tensor")
