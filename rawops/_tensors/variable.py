"""The shortcuts of a variable: one C call for each read or update."""

from __future__ import annotations

from typing import Any, TypeVar

from .._binding import mode as _mode
from .._binding.dtypes import DType, DTypeLike, int64
from .._binding.library import c_text, check, context, ffi, lib
from .._binding.registry import op_def
from .._binding.shapes import TensorShape
from .convert import scalar
from .dispatch import run
from .forms import unpacked_form
from .operand import Operand, TensorLike
from .tensor import EagerTensor, Tensor, adopt
from .values import NUMBERS

Self = TypeVar("Self", bound="VariableCore")

ASSIGN, ADD, SUB = lib.RO_UPDATE_ASSIGN, lib.RO_UPDATE_ADD, lib.RO_UPDATE_SUB
MUL, DIV = lib.RO_UPDATE_MUL, lib.RO_UPDATE_DIV

_assign = lib.ro_variable_assign
_assign_add = lib.ro_variable_assign_add
_assign_sub = lib.ro_variable_assign_sub
_execute = lib.ro_execute
_form = lib.ro_variable_form
_read = lib.ro_variable_read


def new_handle(dtype: DType, shared_name: str | None) -> EagerTensor:
    """The handle of an eager variable, even while a graph is built."""
    name = c_text(shared_name or "", "shared_name")
    return adopt(lib.ro_variable_new(context, dtype.as_datatype_enum, name))


class VariableCore(Operand):
    """What a variable does at once in eager mode.

    A failed update has changed nothing. So whatever a shortcut does not finish goes to `_update`,
    which casts, builds nodes and explains.
    """

    __slots__ = ("_dtype", "_has_fixed_shape")
    _dtype: DType
    _has_fixed_shape: bool

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return self._dtype

    def _read(self) -> Tensor:
        raise NotImplementedError

    def _update(self: Self, how: int, value: TensorLike, **options: Any) -> Any:
        raise NotImplementedError

    def _cast(self, value: TensorLike) -> Tensor:
        raise NotImplementedError

    def _after(self, update: Any, read_value: bool = True) -> Any:
        raise NotImplementedError

    def _check_statement(self, statement: str, instead: str) -> None:
        raise NotImplementedError

    def _allows_shortcut(self) -> bool:
        """A tape sees a shortcut in the C library, once it has heard of the variable."""
        if _mode.is_profiling or (_mode.graphs and _mode.current_graph()):
            return False

        for watcher in _mode.thread.watchers:
            watcher._saw(self)
        return True

    def _as_tensor(self) -> Tensor:
        if self._eager is not None and (not _mode.detours or self._allows_shortcut()):
            return adopt(_read(self._eager))
        return self._read()

    def _snapshot(self) -> EagerTensor:
        """The value of an eager variable, even while a graph is built."""
        return adopt(_read(self._eager))

    def _initialize(self, value: Tensor) -> None:
        """Give an eager variable an eager value of any shape."""
        check(_assign(context, self._eager, value._eager, 0))

    def _current_shape(self) -> TensorShape | None:
        """The shape of an eager variable's value, if it has one."""
        packed = _form(self._eager)
        if packed != 0:
            form = unpacked_form(packed)
            return None if form is None else form.shape

        sizes = lib.ro_apply(context, op_def("VariableShape").call((int64,)), [self._eager], 1)
        return TensorShape(adopt(sizes).numpy()) if sizes else None

    def _broadcast_update(self, how: int, value: Tensor) -> None:
        """Update an eager variable with an eager value of its dtype."""
        check(lib.ro_variable_update(context, self._eager, how, value._eager))

    def _scatter_rows(
        self, op_name: str, indices: TensorLike, values: TensorLike, name: str | None
    ) -> Any:
        """Run one of the scatters that have no attrs to set."""
        is_eager = self._eager is not None and type(indices) is type(values) is EagerTensor
        if is_eager and (not _mode.detours or self._allows_shortcut()):
            inputs = [self._eager, indices._eager, values._eager]
            if not _execute(context, op_def(op_name).call(()), inputs, 3, ffi.NULL, 0):
                return self
        return self._after(run(op_name, (self, indices, self._operand(values)), (), name))

    def _operand(self, value: TensorLike) -> Tensor:
        """An update's argument, as a tensor of the variable's dtype."""
        return scalar(value, self._dtype) if type(value) in NUMBERS else self._cast(value)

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
        plain = read_value and validate_shape is None and self._has_fixed_shape
        if plain and self._eager is not None and (not _mode.detours or self._allows_shortcut()):
            if type(value) is not EagerTensor:
                value = self._operand(value)
            if value._eager is not None and not _assign(context, self._eager, value._eager, 1):
                return self

        options = {"name": name, "read_value": read_value, "validate_shape": validate_shape}
        return self._update(ASSIGN, value, **options)  # type: ignore[no-any-return]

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
        handle = self._eager
        if (
            dtype is None
            and read_value
            and handle is not None
            and (not _mode.detours or self._allows_shortcut())
        ):
            if type(delta) is not EagerTensor:
                is_number = type(delta) in NUMBERS  # `_operand`, without its call.
                delta = scalar(delta, self._dtype) if is_number else self._cast(delta)
            if delta._eager is not None and not _assign_add(context, handle, delta._eager):
                return self

        options = {"dtype": dtype, "name": name, "read_value": read_value}
        return self._update(ADD, delta, **options)  # type: ignore[no-any-return]

    def assign_sub(
        self: Self,
        delta: TensorLike,
        use_locking: bool | None = None,
        name: str | None = None,
        read_value: bool = True,
    ) -> Self:
        """Subtract a value of the variable's shape, atomically, and return the variable."""
        handle = self._eager
        if read_value and handle is not None and (not _mode.detours or self._allows_shortcut()):
            if type(delta) is not EagerTensor:
                delta = self._operand(delta)
            if delta._eager is not None and not _assign_sub(context, handle, delta._eager):
                return self

        options = {"name": name, "read_value": read_value}
        return self._update(SUB, delta, **options)  # type: ignore[no-any-return]
