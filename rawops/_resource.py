"""The fast paths of a variable: one C call for each read or update."""

from __future__ import annotations

from typing import Any, TypeVar

from . import _mode
from ._convert import scalar
from ._dtypes import DType, DTypeLike, int64
from ._indexing import FARTHEST, SliceSpec
from ._library import c_text, check, context, ffi, lib
from ._operand import Operand, TensorLike
from ._registry import op_def
from ._shapes import TensorShape, shape_from_c
from ._tensor import EagerTensor, Tensor, adopt

Self = TypeVar("Self", bound="VariableCore")

ASSIGN, ADD, SUB = lib.RO_UPDATE_ASSIGN, lib.RO_UPDATE_ADD, lib.RO_UPDATE_SUB
MUL, DIV = lib.RO_UPDATE_MUL, lib.RO_UPDATE_DIV

_assign = lib.ro_variable_assign
_assign_add = lib.ro_variable_assign_add
_assign_sub = lib.ro_variable_assign_sub
_read_row = lib.ro_variable_read_row
_update_row = lib.ro_variable_update_row
_DIMS = ffi.typeof("int64_t *")
_NUMBERS = (float, int)


def new_handle(dtype: DType, shared_name: str | None) -> EagerTensor:
    """The handle of an eager variable, even while a graph is built."""
    name = c_text(shared_name or "", "shared_name")
    return adopt(lib.ro_variable_new(context, dtype.as_datatype_enum, name))


class VariableCore(Operand):
    """What a variable does at once in eager mode.

    A failed update has changed nothing. So whatever a fast path does not finish goes to `_update`,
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

    def _as_tensor(self) -> Tensor:
        if self._eager is None or _mode.detours:
            return self._read()
        return adopt(lib.ro_variable_read(self._eager))

    def _snapshot(self) -> EagerTensor:
        """The value of an eager variable, even while a graph is built."""
        return adopt(lib.ro_variable_read(self._eager))

    def _initialize(self, value: Tensor) -> None:
        """Give an eager variable an eager value of any shape."""
        check(_assign(context, self._eager, value._eager, 0))

    def _current_shape(self) -> TensorShape | None:
        """The shape of an eager variable's value, if it has one."""
        call = op_def("VariableShape").call((int64,))
        sizes = lib.ro_apply(context, call, [self._eager], 1)
        if not sizes:
            return None

        dims = ffi.cast(_DIMS, lib.ro_tensor_data(sizes))
        shape = shape_from_c(dims, lib.ro_tensor_size(sizes))
        lib.ro_release(sizes)
        return shape

    def _broadcast_update(self, how: int, value: Tensor) -> None:
        """Update an eager variable with an eager value of its dtype."""
        check(lib.ro_variable_update(context, self._eager, how, value._eager))

    def _read_row(self, row: int) -> Tensor | None:
        """A snapshot of a row, or None to leave it to the general path."""
        handle = self._eager
        if handle is None or _mode.detours or not -FARTHEST < row < FARTHEST:
            return None
        return adopt(_read_row(context, handle, row))

    def _update_row(self, row: int, how: int, value: TensorLike) -> bool:
        """Whether the row could be updated at once."""
        handle = self._eager
        if handle is None or _mode.detours or not -FARTHEST < row < FARTHEST:
            return False

        given = value if type(value) is EagerTensor else self._operand(value)
        return type(given) is EagerTensor and not _update_row(
            context, handle, row, how, given._eager
        )

    def _update_slice(self, op_name: str, spec: SliceSpec, value: Tensor) -> bool:
        """Whether the slice could be updated at once."""
        if self._eager is None or _mode.detours or not spec.is_constant or value._eager is None:
            return False

        begin, end, strides = spec.bounds
        inputs = [self._eager, begin._eager, end._eager, strides._eager, value._eager]
        return not lib.ro_execute(context, op_def(op_name).call(spec.masks), inputs, 5, ffi.NULL, 0)

    def _scatter(self, op_name: str, indices: TensorLike, values: TensorLike) -> bool:
        """Whether the scatter could be done at once."""
        if self._eager is None or _mode.detours or type(indices) is not EagerTensor:
            return False

        given = values if type(values) is EagerTensor else self._operand(values)
        if type(given) is not EagerTensor:
            return False

        inputs = [self._eager, indices._eager, given._eager]
        return not lib.ro_execute(context, op_def(op_name).plain_call, inputs, 3, ffi.NULL, 0)

    def _operand(self, value: TensorLike) -> Tensor:
        return scalar(value, self._dtype) if type(value) in _NUMBERS else self._cast(value)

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
        if plain and self._eager is not None and not _mode.detours:
            given = scalar(value, self._dtype) if type(value) in _NUMBERS else value
            if type(given) is EagerTensor and not _assign(context, self._eager, given._eager, 1):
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
        if dtype is None and read_value and handle is not None and not _mode.detours:
            if type(delta) is EagerTensor:
                if not _assign_add(context, handle, delta._eager):
                    return self
            elif type(delta) in _NUMBERS:
                number = scalar(delta, self._dtype)
                if not _assign_add(context, handle, number._eager):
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
        if read_value and handle is not None and not _mode.detours:
            given = scalar(delta, self._dtype) if type(delta) in _NUMBERS else delta
            if type(given) is EagerTensor and not _assign_sub(context, handle, given._eager):
                return self

        options = {"name": name, "read_value": read_value}
        return self._update(SUB, delta, **options)  # type: ignore[no-any-return]
