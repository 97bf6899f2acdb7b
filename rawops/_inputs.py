"""From the arguments of an op's function to its flat list of input tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _dtypes, errors
from ._convert import convert, index_list, is_python_value, scalar
from ._dtypes import DType
from ._operand import Operand, TensorLike
from ._registry import ArgDef, OpDef
from ._tensor import Tensor, element_dtype


def flatten(op: OpDef, inputs: Sequence[Any]) -> tuple[list[ArgDef], list[Any], dict[str, int]]:
    """Each value with the input that it belongs to, and the length of each list by its attr."""
    args, values = [], []
    lengths: dict[str, int] = {}

    for arg, given in zip(op.inputs, inputs, strict=True):
        items = [given]
        if arg.length_attr:
            if not isinstance(given, list | tuple):
                raise TypeError(f"{op.name}: {arg.name} must be a list, but it is {given!r:.80}")

            items = list(given)
            if lengths.setdefault(arg.length_attr.name, len(items)) != len(items):
                raise errors.InvalidArgumentError(
                    f"{op.name}: {arg.name} must have {lengths[arg.length_attr.name]} items, "
                    f"as the list before it has, but it has {len(items)}"
                )
        args += [arg] * len(items)
        values += items
    return args, values, lengths


def to_tensors(op: OpDef, args: Sequence[ArgDef], values: Sequence[TensorLike]) -> list[Tensor]:
    """Convert the values. Python numbers and lists take the dtype that the op needs."""
    tensors: list[Any] = list(values)
    untyped = []

    for i, value in enumerate(values):
        if isinstance(value, Tensor):
            continue
        if isinstance(value, Operand):
            is_handle = args[i].dtype is _dtypes.resource
            tensors[i] = value._as_handle() if is_handle else value._as_tensor()
        elif is_python_value(value):
            tensors[i] = None
            untyped.append(i)
        else:
            tensors[i] = _converted(op, args[i], value, None)

    for i in untyped:
        tensors[i] = _converted(op, args[i], values[i], _needed_dtype(args[i], args, tensors))
    return tensors


def _needed_dtype(
    arg: ArgDef, args: Sequence[ArgDef], tensors: list[Tensor | None]
) -> DType | None:
    attr = arg.type_attr
    if attr is None or attr.is_list:
        return arg.dtype

    for i, other in enumerate(args):
        if other.type_attr is attr and (tensor := tensors[i]) is not None:
            return tensor.dtype

    handle = tensors[0]
    if args[0].dtype is _dtypes.resource and handle is not None and arg.index_dtype is None:
        return element_dtype(handle)
    return None


def _converted(op: OpDef, arg: ArgDef, value: TensorLike, dtype: DType | None) -> Tensor:
    if dtype is _dtypes.resource:
        raise TypeError(
            f"{op.name}: {arg.name} must be a variable or another handle, but it is {value!r:.80}"
        )

    try:
        if dtype is not None:
            return scalar(value, dtype) if type(value) in (int, float) else convert(value, dtype)
        if not is_python_value(value):
            return convert(value)

        if preferred := arg.index_dtype:
            small = type(value) is int and -(2**31) <= value < 2**31
            return scalar(value, preferred) if small else index_list(value, preferred)
        return convert(value)
    except (TypeError, ValueError) as error:
        if type(error) not in (TypeError, ValueError):
            raise
        raise type(error)(f"{op.name}: {arg.name}: {error}") from None
