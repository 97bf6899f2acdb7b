"""Python's operators on tensors and variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._binding import dtypes as _dtypes
from .._binding import mode as _mode
from .._binding.library import checked, context, lib
from .._graphs.graph import graph_for
from .convert import operands, scalar
from .dispatch import execute, run
from .operand import Operand, TensorLike
from .tensor import NO_ORIGIN, EagerTensor, Tensor, element_dtype
from .values import NUMBERS

_Binary = Callable[[TensorLike, TensorLike], Tensor]

_operate = lib.ro_operate


def _op(op_name: str, name: str | None) -> _Binary:
    def apply(x: TensorLike, y: TensorLike) -> Tensor:
        result: Tensor = run(op_name, operands(x, y), (), name)
        return result

    return apply


def _method(general: _Binary, op_name: str, reflected: bool = False) -> _Binary:
    """An operator that first tries `op_name` in one C call. `general` handles all the rest."""
    call = checked(lib.ro_call_new(op_name.encode()))

    def method(self: Operand, other: TensorLike) -> Tensor:
        given = other
        if type(other) is not EagerTensor:
            if type(other) in NUMBERS and self._eager is not None:
                try:
                    given = scalar(other, self.dtype)
                except TypeError:
                    return general(other, self) if reflected else general(self, other)
            elif not isinstance(other, Operand):
                return general(other, self) if reflected else general(self, other)

        if _mode.interceptors:
            x, y = self._shortcut(), given._shortcut()
        else:
            x, y = self._eager, given._eager
        if x is not None and y is not None:
            pointer = _operate(context, call, y, x) if reflected else _operate(context, call, x, y)
            if pointer:
                result = EagerTensor()  # As in `adopt`, a call of which would add a tenth.
                result._eager = pointer
                result._origin = NO_ORIGIN
                return result

        x, y = _read_if_handle(self), _read_if_handle(other)
        return general(y, x) if reflected else general(x, y)

    return method


def _read_if_handle(value: TensorLike) -> TensorLike:
    """In the one C call a variable's handle stands for its value, so it has to in the others."""
    is_handle = type(value) is EagerTensor and value.dtype is _dtypes.resource
    if is_handle and (dtype := element_dtype(value)):
        return execute("ReadVariableOp", [value], dtype=dtype)
    return value


def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Divide as Python 3 does. Integers become float32, or float64 if wider than 16 bits."""
    x, y = operands(x, y)
    if x.dtype is not y.dtype:
        raise TypeError(
            f"x and y must have one dtype, but they are {x.dtype.name} and {y.dtype.name}"
        )
    if x.dtype.is_integer:
        wide = _dtypes.float32 if x.dtype.size <= 2 else _dtypes.float64
        x, y = (execute("Cast", [value], DstT=wide) for value in (x, y))

    result: Tensor = run("RealDiv", (x, y), (), name or "truediv")
    return result


def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x + y, which for strings joins them."""
    x, y = operands(x, y)
    result: Tensor = run("Add" if x.dtype is _dtypes.string else "AddV2", (x, y), (), name or "Add")
    return result


def _matmul(x: TensorLike, y: TensorLike) -> Tensor:
    x, y = operands(x, y)
    ranks = (x.shape.rank, y.shape.rank)
    is_plain = None not in ranks and max(ranks) <= 2
    result: Tensor = execute("MatMul" if is_plain else "BatchMatMulV2", [x, y], name="matmul")
    return result


def _by_kind(name: str, logical: str, bitwise: str) -> _Binary:
    def apply(x: TensorLike, y: TensorLike) -> Tensor:
        x, y = operands(x, y)
        result: Tensor = execute(logical if x.dtype.is_bool else bitwise, [x, y], name=name)
        return result

    return apply


def _invert(self: Operand) -> Tensor:
    result: Tensor = execute("LogicalNot" if self.dtype.is_bool else "Invert", [self])
    return result


def _equality(op_name: str) -> Callable[[TensorLike, TensorLike], Any]:
    """As in TensorFlow, shapes that do not broadcast are unequal. So is what is no array."""

    def apply(x: Operand, y: TensorLike) -> Any:
        if y is None or isinstance(y, dict) or callable(y) or type(y) is object:
            return NotImplemented
        if isinstance(y, str | bytes) and x.dtype is not _dtypes.string:
            return NotImplemented
        graph = graph_for([x._as_handle()]) if x._eager is None else None
        if graph is None or graph._keeps_effects:
            return execute(op_name, operands(x, y), incompatible_shape_error=False)

        # Programs look for a session's tensors in lists, where TensorFlow compares identities.
        by_identity = (x is y) == (op_name == "Equal")
        try:
            result = execute(op_name, operands(x, y))
        except (TypeError, ValueError, RuntimeError):
            return by_identity
        if isinstance(y, Operand):
            result._truth = by_identity
        return result

    return apply


def _install(name: str, op_name: str, general: _Binary | None = None) -> None:
    """In a graph, arithmetic names its node after the operator, and a comparison after the op."""
    is_comparison = name in ("lt", "le", "gt", "ge", "eq", "ne")
    general = general or _op(op_name, None if is_comparison else name)
    setattr(Operand, f"__{name}__", _method(general, op_name))
    if not is_comparison:
        setattr(Operand, f"__r{name}__", _method(general, op_name, reflected=True))


def _divide_method(reflected: bool) -> _Binary:
    """RealDiv takes integers too, so the fast path must not see them."""
    fast = _method(truediv, "RealDiv", reflected)

    def method(self: Operand, other: TensorLike) -> Tensor:
        if self.dtype.is_floating:
            return fast(self, other)
        return truediv(other, self) if reflected else truediv(self, other)

    return method


_install("add", "AddV2", lambda x, y: add(x, y, "add"))
_install("sub", "Sub")
_install("mul", "Mul")
_install("floordiv", "FloorDiv")
_install("mod", "FloorMod")
_install("pow", "Pow")
_install("matmul", "MatMul", _matmul)
_install("lt", "Less")
_install("le", "LessEqual")
_install("gt", "Greater")
_install("ge", "GreaterEqual")
_install("eq", "Equal", _equality("Equal"))
_install("ne", "NotEqual", _equality("NotEqual"))
_install("and", "LogicalAnd", _by_kind("and", "LogicalAnd", "BitwiseAnd"))
_install("or", "LogicalOr", _by_kind("or", "LogicalOr", "BitwiseOr"))
_install("xor", "BitwiseXor", _by_kind("xor", "NotEqual", "BitwiseXor"))

for _name, _function in {
    "__truediv__": _divide_method(reflected=False),
    "__rtruediv__": _divide_method(reflected=True),
    "__neg__": lambda self: run("Neg", (self,), ()),
    "__abs__": lambda self: run("Abs", (self,), ()),
    "__invert__": _invert,
    "__pos__": lambda self: self._as_tensor(),
}.items():
    setattr(Operand, _name, _function)
