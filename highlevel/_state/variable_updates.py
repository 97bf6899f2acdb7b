"""The methods of `Variable` that update its whole value.

Each tries a shortcut first. Whatever that leaves undone goes to the op, which builds a node or
explains the failure.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, EagerTensor, TensorLike, mode, shortcuts
from rawops._runtime.tensors import NUMBERS, scalar

if TYPE_CHECKING:
    from .variable import Variable

Self = TypeVar("Self", bound="Variable")

_context, _assign, _update = shortcuts.context, shortcuts.assign, shortcuts.update
_assign_add, _assign_sub, _failed = shortcuts.assign_add, shortcuts.assign_sub, shortcuts.failed


def assign(
    self: Self,
    value: TensorLike,
    use_locking: bool | None = None,
    name: str | None = None,
    read_value: bool = True,
    validate_shape: bool | None = None,
) -> Self:
    """Replace the value, atomically, and return the variable.

    With `validate_shape=False` the value may have any shape. Every update locks, whatever
    `use_locking` says. With `read_value=False` the result is None, or in a graph the op.
    """
    handle = self._shortcut() if mode.interceptors else self._eager
    if handle is not None and self._has_fixed_shape and read_value and validate_shape is None:
        if type(value) is not EagerTensor:
            value = self._operand(value)
        if value._eager is not None and not (_assign(_context, handle, value._eager) and _failed()):
            return self

    update = store(self, self._cast(value), validate_shape, name)
    return self._after(update, read_value)  # type: ignore[no-any-return]


def store(self: Variable, value: Tensor, validate_shape: bool | None, name: str | None) -> Any:
    """Assign by the op, and keep track of the shape. In a graph, the result is that op."""
    validates = validate_shape is None or validate_shape
    shape = self.shape
    if validates:
        self._check_shape(shape, value, "the value")

    # What the static shapes leave open, the kernel checks against the current value.
    is_open = shape.is_fully_defined() and not value.shape.is_fully_defined()
    update = rawops.assign_variable_op(
        self, value, validate_shape=bool(validates and is_open), name=name
    )

    if self._shape is None:
        self._reshape_to(value.shape)
    elif not validates and not value.shape.is_subtype_of(self._shape):
        # A node may run at any time, so from now on the variable can have either shape.
        either = self._shape.most_specific_compatible_shape(value.shape)
        self._reshape_to(value.shape if update is None else either)

    # The shortcut checks against the current value, which only now is known to fit the shape.
    if update is None:
        self._has_fixed_shape = self._shared_name is None and self.shape.is_fully_defined()
    return update


def assign_add(
    self: Self,
    delta: TensorLike,
    dtype: DTypeLike = None,
    name: str | None = None,
    read_value: bool = True,
    use_locking: bool | None = None,
) -> Self:
    """Add a value of the variable's shape, atomically, and return the variable.

    `delta` is first made a tensor of `dtype`, if that is given. The rest is as in `assign`.
    """
    if dtype is not None and not isinstance(dtype, bool):  # TensorFlow has use_locking there.
        delta = rawops.convert_to_tensor(delta, dtype)

    handle = self._shortcut() if mode.interceptors else self._eager
    if handle is not None and read_value:
        if type(delta) is not EagerTensor:
            is_number = type(delta) in NUMBERS  # `_operand`, without its call.
            delta = scalar(delta, self._dtype) if is_number else self._cast(delta)
        if delta._eager is not None and not (
            _assign_add(_context, handle, delta._eager) and _failed()
        ):
            return self

    update = rawops.assign_add_variable_op(self, self._cast(delta), name=name)
    return self._after(update, read_value)  # type: ignore[no-any-return]


def assign_sub(
    self: Self,
    delta: TensorLike,
    use_locking: bool | None = None,
    name: str | None = None,
    read_value: bool = True,
) -> Self:
    """Subtract a value of the variable's shape, atomically, and return the variable."""
    handle = self._shortcut() if mode.interceptors else self._eager
    if handle is not None and read_value:
        if type(delta) is not EagerTensor:
            delta = self._operand(delta)
        if delta._eager is not None and not (
            _assign_sub(_context, handle, delta._eager) and _failed()
        ):
            return self

    update = rawops.assign_sub_variable_op(self, self._cast(delta), name=name)
    return self._after(update, read_value)  # type: ignore[no-any-return]


def _in_place(sign: str, how: int, op_name: str, *bounds: Any) -> Callable[..., Any]:
    """An augmented assignment, which is one atomic update and broadcasts."""

    def update(self: Variable, value: TensorLike) -> Variable:
        if sign == "/" and not self._dtype.is_floating:
            raise TypeError(f"`/=` gives floats, but the variable holds {self._dtype.name}")

        value = self._operand(value)
        if mode.interceptors and any(tape._watches(self._root()) for tape in mode.thread.listeners):
            raise RuntimeError(
                f"a tape watches this variable, and no gradient flows through `v {sign}= x`: to "
                f"update it use `v.assign_add(x)` and its kin, and to compute use `v = v {sign} x`"
            )

        handle = self._shortcut() if mode.interceptors else self._eager
        if (
            handle is None
            or value._eager is None
            or (_update(_context, handle, how, value._eager) and _failed())
        ):
            instead = f"`v.assign_add(x)` and its kin, or `v = v {sign} x`"
            self._check_statement(f"`v {sign}= x`", instead)
            rawops.execute(op_name, [self, *bounds, value])
        return self

    return update


add_in_place = _in_place("+", shortcuts.ADD, "ResourceStridedSliceAdd", [], [], [])
subtract_in_place = _in_place("-", shortcuts.SUB, "ResourceStridedSliceSub", [], [], [])
multiply_in_place = _in_place("*", shortcuts.MUL, "AssignMulVariableOp")
divide_in_place = _in_place("/", shortcuts.DIV, "AssignDivVariableOp")


def refuse_power_in_place(self: Variable, value: TensorLike) -> NoReturn:
    """No op raises a variable to a power atomically."""
    raise RuntimeError(
        "`v **= x` is not supported: to update the variable use `v.assign(v ** x)`, and to "
        "compute use `v = v ** x`"
    )
