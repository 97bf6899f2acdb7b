"""From the arguments of an op's function to its flat list of input tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import errors
from .._binding import dtypes as _dtypes
from .._binding.dtypes import DType
from .._binding.registry import ArgDef, OpDef
from .convert import convert, is_python_value, literal, own_dtype
from .operand import Operand
from .tensor import Tensor, element_dtype
from .values import LISTS, NUMBERS

_UNTYPED = NUMBERS.union(LISTS)


def flatten(op: OpDef, inputs: Sequence[Any]) -> tuple[list[ArgDef], list[Any], dict[str, int]]:
    """Each value with the input that it belongs to, and the length of each list by its attr."""
    args: list[ArgDef] = []
    values: list[Any] = []
    lengths: dict[str, int] = {}

    for i, arg in enumerate(op.inputs):
        given = inputs[i]
        if arg.length_attr is None:
            args.append(arg)
            values.append(given)
            continue

        if not isinstance(given, LISTS):
            raise TypeError(f"{op.name}: {arg.name} must be a list, but it is {given!r:.80}")
        if lengths.setdefault(arg.length_attr.name, len(given)) != len(given):
            raise errors.InvalidArgumentError(
                f"{op.name}: {arg.name} must have {lengths[arg.length_attr.name]} items, "
                f"as the list before it has, but it has {len(given)}"
            )
        args += [arg] * len(given)
        values += given
    return args, values, lengths


def input_tensor(op: OpDef, args: Sequence[ArgDef], values: list[Any], place: int) -> Tensor:
    """Convert a value, after those before it. Python's own take the dtype that the op needs."""
    arg, value = args[place], values[place]
    is_untyped = type(value) in _UNTYPED
    if not is_untyped:
        if isinstance(value, Operand):
            return value._as_handle() if arg.dtype is _dtypes.resource else value._as_tensor()
        if arg.dtype is _dtypes.resource and hasattr(value, "_as_variable"):
            return value._as_variable()._as_handle()  # type: ignore[no-any-return]
        is_untyped = is_python_value(value)

    if is_untyped and arg.dtype is _dtypes.resource:
        raise TypeError(
            f"{op.name}: {arg.name} must be a variable or another handle, but it is {value!r:.80}"
        )

    try:
        if not is_untyped:
            return convert(value)

        dtype = _dtype_of_peers(arg, args, values) if arg.has_peers else arg.dtype
        if dtype is None and arg.index_dtype is not None:
            try:
                return literal(value, arg.index_dtype)
            except (TypeError, ValueError):
                return convert(value)

        if dtype is None and place > 0 and args[0].dtype is _dtypes.resource and not _is_mixed(arg):
            dtype = element_dtype(values[0])
        return convert(value) if dtype is None else literal(value, dtype)
    except (TypeError, ValueError) as error:
        if type(error) not in (TypeError, ValueError):
            raise
        raise type(error)(f"{op.name}: {arg.name}: {error}") from None


def _is_mixed(arg: ArgDef) -> bool:
    return arg.type_attr is not None and arg.type_attr.is_list


def _dtype_of_peers(arg: ArgDef, args: Sequence[ArgDef], values: list[Any]) -> DType | None:
    for i, other in enumerate(args):
        if other.type_attr is arg.type_attr and not is_python_value(values[i]):
            try:
                return own_dtype(values[i])
            except (TypeError, ValueError):  # Its own turn will explain.
                continue
    return None
