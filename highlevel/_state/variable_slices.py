"""`v[key]`: a snapshot of part of a variable, which can also update that part."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import rawops
from rawops import Tensor
from rawops._runtime import EagerTensor, TensorLike, mode, shortcuts
from rawops._runtime.tensors import FARTHEST, SliceSpec, boolean_mask, known_index, run, slice_spec

if TYPE_CHECKING:
    from .variable import Variable

_ASSIGN, _ADD, _SUB = shortcuts.ASSIGN, shortcuts.ADD, shortcuts.SUB
_context, _read_row, _update_row = shortcuts.context, shortcuts.read_row, shortcuts.update_row

_OP_NAMES = {
    _ASSIGN: "ResourceStridedSliceAssign",
    _ADD: "ResourceStridedSliceAdd",
    _SUB: "ResourceStridedSliceSub",
}
_NESTED_UPDATES = {_ASSIGN: "assign", _ADD: "add", _SUB: "sub"}


class VariableSlice:
    """Where in a variable a tensor came from. The tensor's `assign` and its kin are these.

    The keys are applied under the variable's lock, to the shape that it has then. So a slice of a
    slice needs no arithmetic here, whatever is unknown about its bounds.
    """

    __slots__ = ("_key", "_outer", "_variable")
    _variable: Variable
    _key: int | SliceSpec
    _outer: VariableSlice | None

    def narrowed(self, key: int | SliceSpec) -> VariableSlice:
        """A slice of this slice."""
        return slice_of(self._variable, key, self)

    def assign(self, val: TensorLike, name: str | None = None) -> Any:
        """Replace the slice with a value, which is broadcast, and return the whole variable."""
        return self._update(_ASSIGN, val, name)

    def assign_add(self, delta: TensorLike, name: str | None = None) -> Any:
        """Add a value, which is broadcast, to the slice, and return the whole variable."""
        return self._update(_ADD, delta, name)

    def assign_sub(self, delta: TensorLike, name: str | None = None) -> Any:
        """Subtract a value, which is broadcast, from the slice, and return the whole variable."""
        return self._update(_SUB, delta, name)

    def store(self, key: Any, value: TensorLike) -> None:
        """`v[...][key] = value`."""
        self._variable._check_statement("`v[key] = x`", "`v[key].assign(x)`")
        spec = slice_spec(key)
        if spec is None:
            raise TypeError("a boolean mask can assign to a whole variable, but not to a slice")
        self.narrowed(spec).assign(value)

    def _update(self, how: int, value: TensorLike, name: str | None) -> Any:
        variable, key = self._variable, self._key
        if type(value) is not EagerTensor:
            value = variable._operand(value)

        handle = variable._shortcut() if mode.interceptors else variable._eager
        if (
            handle is not None
            and type(key) is int
            and self._outer is None
            and value._eager is not None
            and not (_update_row(_context, handle, key, how, value._eager) and shortcuts.failed())
        ):
            return variable

        value, specs = variable._cast(value), self._specs()
        if len(specs) == 1:
            update = run(_OP_NAMES[how], (variable, *specs[0].bounds, value), specs[0].masks, name)
        else:
            bounds = [bound for spec in specs for bound in spec.bounds]
            masks = tuple(mask for spec in specs for mask in spec.masks)
            update = rawops.resource_nested_slice_update(
                variable, bounds, value, update=_NESTED_UPDATES[how], masks=masks, name=name
            )
        return variable._after(update)

    def _specs(self) -> list[SliceSpec]:
        """The keys, from the outermost slice to this one."""
        specs: list[Any] = []
        part: VariableSlice | None = self
        while part is not None:
            specs.append(slice_spec(part._key) if isinstance(part._key, int) else part._key)
            part = part._outer
        return specs[::-1]


def slice_of(
    variable: Variable, key: int | SliceSpec, outer: VariableSlice | None = None
) -> VariableSlice:
    """A slice of a variable, or of its slice `outer`. An integer key is within `FARTHEST`."""
    part = VariableSlice()
    part._variable, part._key, part._outer = variable, key, outer
    return part


def get_item(self: Variable, key: Any) -> Tensor:
    """A snapshot of a slice, with its own `assign`, `assign_add` and `assign_sub`."""
    if type(key) is not int:
        key = known_index(key)

    handle = self._shortcut() if mode.interceptors else self._eager
    if (
        handle is not None
        and type(key) is int
        and -FARTHEST < key < FARTHEST
        and ((pointer := _read_row(_context, handle, key)) or not shortcuts.failed())
    ):
        # As in `adopt` and `slice_of`, whose calls would add a fifth.
        row = EagerTensor()
        row._eager = pointer
        row._origin = part = VariableSlice()
        part._variable, part._key, part._outer = self, key, None
        return row

    spec = slice_spec(key)
    if spec is None:
        return boolean_mask(self, key)

    inputs, attrs = (self, *spec.bounds), (self._dtype, *spec.masks)
    result: Tensor = run("ResourceStridedSlice", inputs, attrs, "strided_slice")
    result._origin = slice_of(self, spec)
    return result


def set_item(self: Variable, key: Any, value: TensorLike) -> None:
    """Replace a slice, or the parts that a boolean mask picks. The value is broadcast."""
    if self._eager is None or mode.interceptors:
        self._check_statement("`v[key] = x`", "`v[key].assign(x)`")

    key = known_index(key)
    part = key if type(key) is int and -FARTHEST < key < FARTHEST else slice_spec(key)
    if part is not None:
        slice_of(self, part).assign(value)
        return

    mask = rawops.convert_to_tensor(key)
    updates = rawops.broadcast_to(self._cast(value), rawops.shape(boolean_mask(self, mask)))
    self._after(rawops.resource_scatter_nd_update(self, rawops.where(mask), updates))
