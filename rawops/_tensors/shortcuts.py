"""A variable's reads and updates as one C call each, for use while no graph is being built."""

from __future__ import annotations

from .._binding.dtypes import DType, int64
from .._binding.library import Pointer, c_text, check, checked, context, ffi, last_error, lib
from .._binding.registry import op_def
from .._binding.scopes import acquire
from .._binding.shapes import TensorShape
from .forms import unpacked_form
from .tensor import EagerTensor, Tensor, adopt

ASSIGN, ADD, SUB = lib.RO_UPDATE_ASSIGN, lib.RO_UPDATE_ADD, lib.RO_UPDATE_SUB
MUL, DIV = lib.RO_UPDATE_MUL, lib.RO_UPDATE_DIV

# The functions of rawops.h, most of which first take `context`. They take and give C tensors.
# A failed one has changed nothing, so the caller can run the op, which explains.
read = lib.ro_variable_read
read_row = lib.ro_variable_read_row
assign = lib.assign_again  # It keeps the shape of the current value.
assign_add = lib.ro_variable_assign_add
assign_sub = lib.ro_variable_assign_sub
update = lib.ro_variable_update
update_row = lib.ro_variable_update_row


def failed() -> bool:
    """True, after one of them has failed. A timeout is raised, since the op would wait again."""
    if lib.ro_error_code() == lib.RO_DEADLINE_EXCEEDED:
        raise last_error()
    return True


def scatter(op_name: str, handle: Pointer, indices: Pointer, values: Pointer) -> int:
    """The same for one of the scatters that have no attrs to set."""
    inputs = [handle, indices, values]
    status: int = lib.ro_execute(context, op_def(op_name).call(()), inputs, 3, ffi.NULL, 0)
    return status and failed()


def new_variable(dtype: DType, shared_name: str | None, value: Tensor | None) -> EagerTensor:
    """The handle of an eager variable, which gets the value if there is one."""
    name = c_text(shared_name or "", "shared_name")
    handle = adopt(lib.ro_variable_new(context, dtype.as_datatype_enum, name))
    if value is not None:
        check(lib.ro_variable_assign(context, handle._eager, value._eager, 0))
    return handle


def value_of(handle: Tensor) -> EagerTensor:
    """The value behind an eager handle."""
    return adopt(read(handle._eager))


def resource_id(handle: Tensor) -> int:
    """A number that all the eager handles of one resource share, or 0 for any other tensor."""
    return int(lib.ro_resource_id(handle._eager))


def shape_of(handle: Pointer) -> TensorShape | None:
    """The shape of a variable's value, if it has one."""
    packed = lib.ro_variable_form(handle)
    if packed < 0 and failed():
        return None
    if packed > 0:
        form = unpacked_form(packed)
        return None if form is None else form.shape

    sizes = lib.ro_apply(context, op_def("VariableShape").call((int64,)), [handle], 1)
    return TensorShape(adopt(sizes).numpy()) if sizes else None


def begin_transaction(handles: list[Pointer], timeout: float = -1, grows: bool = False) -> Pointer:
    """Begin one as a scope is entered. Leaving that aborts it, unless it has been committed."""
    arguments = handles, len(handles), timeout, grows * lib.RO_TRANSACTION_GROWS
    return checked(acquire(lib.ro_transaction_begin, arguments, lib.ro_transaction_abort))


def commit_transaction(transaction: Pointer) -> None:
    """Keep its updates."""
    if lib.ro_transaction_commit(transaction):
        raise last_error()
