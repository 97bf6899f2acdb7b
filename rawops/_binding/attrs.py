"""Attr values, between Python and a C call."""

from __future__ import annotations

import numbers
import operator
from typing import Any, NamedTuple

import numpy as np

from .._tensors.convert import convert
from .._tensors.operand import Operand
from .._tensors.tensor import Tensor, adopt
from .dtypes import BY_CODE, DType, as_dtype
from .library import Pointer, check, checked, ffi, lib
from .shapes import shape_by, shape_to_c


class AttrDef(NamedTuple):
    """One attr of an op's signature."""

    name: str
    text: str
    kind: int
    is_list: bool
    dtypes: tuple[DType, ...]  # Those that a type attr allows; empty for any.


def set_attr(call: Pointer, attr: AttrDef, value: Any) -> None:
    """Set an attr from a Python value."""
    name = attr.name.encode()
    try:
        if not attr.is_list:
            check(_set_item(call, name, attr.kind, value))
            return

        if isinstance(value, str | bytes):
            raise TypeError(f"expected a list, but got {value!r}")
        check(lib.ro_call_set_list(call, name))
        for item in value:
            check(_set_item(call, name, attr.kind, item))
    except (TypeError, ValueError, OverflowError) as error:
        op_name = ffi.string(lib.ro_op_name(lib.ro_call_op(call))).decode()
        error_class = TypeError if isinstance(error, TypeError) else ValueError
        raise error_class(f'{op_name}: the attr "{attr.text}": {error}') from None


def _set_item(call: Pointer, name: bytes, kind: int, value: Any) -> Any:
    match kind:
        case lib.RO_ATTR_INT:
            return lib.ro_call_set_int(call, name, _as_integer(value))
        case lib.RO_ATTR_BOOL if isinstance(value, numbers.Number | np.bool_) and value in (0, 1):
            return lib.ro_call_set_int(call, name, bool(value))
        case lib.RO_ATTR_TYPE:
            return lib.ro_call_set_int(call, name, as_dtype(value).as_datatype_enum)
        case lib.RO_ATTR_FLOAT if not isinstance(value, str | bytes):
            return lib.ro_call_set_float(call, name, float(value))
        case lib.RO_ATTR_STRING if isinstance(value, str | bytes):
            data = value.encode() if isinstance(value, str) else value
            return lib.ro_call_set_string(call, name, data, len(data))
        case lib.RO_ATTR_SHAPE:
            if type(value) is tuple:
                value = [_as_integer(n) if isinstance(n, numbers.Real) else n for n in value]
            return lib.ro_call_set_shape(call, name, *shape_to_c(value))
        case lib.RO_ATTR_TENSOR:
            tensor = _value_now(value)
            if tensor._eager is None:
                raise TypeError("a graph tensor has no value yet: make it an input of the op")
            return lib.ro_call_set_tensor(call, name, tensor.to_ptr())
        case lib.RO_ATTR_FUNCTION if isinstance(value, _graph_module().GraphCore):
            return lib.ro_call_set_function(call, name, value._pointer)
    raise TypeError(f"it cannot be {value!r:.80}")


def _graph_module() -> Any:
    """Graphs are made of calls, so that module can be imported only after this one."""
    from .._graphs import graph

    return graph


def _as_integer(value: Any) -> int:
    """Calls are cached by their attrs, where 1.0 is 1. So it has to be without the cache too."""
    if isinstance(value, numbers.Real | np.bool_) and value % 1 == 0:
        return int(value)  # type: ignore[arg-type]
    return operator.index(value)


def _value_now(value: Any) -> Tensor:
    """An eager variable is read at once, even while ops are going into a graph."""
    if isinstance(value, Operand) and not isinstance(value, Tensor) and value._eager is not None:
        return adopt(lib.ro_variable_read(value._eager))
    return convert(value)


def has_value(call: Pointer, attr: AttrDef) -> bool:
    """Whether an attr was set or has a default."""
    return bool(lib.ro_call_attr_length(call, attr.name.encode()) >= 0)


def get_attr(call: Pointer, attr: AttrDef) -> Any:
    """The Python value of an attr that has one. Strings come as bytes."""
    name = attr.name.encode()
    if not attr.is_list:
        return _get_item(call, name, attr.kind, 0)
    return [_get_item(call, name, attr.kind, i) for i in range(lib.ro_call_attr_length(call, name))]


def _get_item(call: Pointer, name: bytes, kind: int, item: int) -> Any:
    integer = ffi.new("int64_t *")
    match kind:
        case lib.RO_ATTR_FLOAT:
            number = ffi.new("double *")
            check(lib.ro_call_get_float(call, name, item, number))
            return number[0]
        case lib.RO_ATTR_STRING:
            characters = checked(lib.ro_call_get_string(call, name, item, integer))
            return ffi.unpack(characters, integer[0])
        case lib.RO_ATTR_SHAPE:
            return shape_by(lib.ro_call_get_shape, call, name, item)
        case lib.RO_ATTR_TENSOR:
            return adopt(lib.ro_call_get_tensor(call, name, item))
        case lib.RO_ATTR_FUNCTION:
            return _graph_module().FunctionView(lib.ro_call_get_function(call, name, item))

    check(lib.ro_call_get_int(call, name, item, integer))
    if kind == lib.RO_ATTR_TYPE:
        return BY_CODE[integer[0]]
    return bool(integer[0]) if kind == lib.RO_ATTR_BOOL else integer[0]
