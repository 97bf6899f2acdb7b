"""`v[key]`: a snapshot of part of a variable, which can also update that part."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import (
    ADD,
    ASSIGN,
    SUB,
    SliceSpec,
    TensorLike,
    VariableCore,
    boolean_mask,
    known_index,
    mode,
    slice_spec,
    slice_variable,
)

_OP_NAMES = {
    ASSIGN: "ResourceStridedSliceAssign",
    ADD: "ResourceStridedSliceAdd",
    SUB: "ResourceStridedSliceSub",
}
_NESTED_UPDATES = {ASSIGN: "assign", ADD: "add", SUB: "sub"}


class VariableSlice:
    """Where in a variable a tensor came from. The tensor's `assign` and its kin are these.

    The keys are applied under the variable's lock, to the shape that it has then. So a slice of a
    slice needs no arithmetic here, whatever is unknown about its bounds.
    """

    __slots__ = ("_key", "_outer", "_variable")

    def __init__(
        self, variable: VariableCore, key: int | SliceSpec, outer: VariableSlice | None = None
    ) -> None:
        self._variable = variable
        self._key = key
        self._outer = outer

    def narrowed(self, key: int | SliceSpec) -> VariableSlice:
        """A slice of this slice."""
        return VariableSlice(self._variable, key, self)

    def assign(self, val: TensorLike, name: str | None = None) -> Any:
        """Replace the slice with a value, which is broadcast, and return the whole variable."""
        return self._update(ASSIGN, val, name)

    def assign_add(self, delta: TensorLike, name: str | None = None) -> Any:
        """Add a value, which is broadcast, to the slice, and return the whole variable."""
        return self._update(ADD, delta, name)

    def assign_sub(self, delta: TensorLike, name: str | None = None) -> Any:
        """Subtract a value, which is broadcast, from the slice, and return the whole variable."""
        return self._update(SUB, delta, name)

    def store(self, key: Any, value: TensorLike) -> None:
        """`v[...][key] = value`."""
        self._variable._check_statement("`v[key] = x`", "`v[key].assign(x)`")
        spec = slice_spec(key)
        if spec is None:
            raise TypeError("a boolean mask can assign to a whole variable, but not to a slice")
        self.narrowed(spec).assign(value)

    def _update(self, how: int, value: TensorLike, name: str | None) -> Any:
        variable, key = self._variable, self._key
        if type(key) is int and self._outer is None and variable._update_row(key, how, value):
            return variable

        value, specs = variable._operand(value), self._specs()
        if len(specs) == 1:
            if variable._update_slice(_OP_NAMES[how], specs[0], value):
                return variable

            inputs = [variable, *specs[0].bounds, value]
            update = rawops.execute(_OP_NAMES[how], inputs, name=name, **specs[0].attrs)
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


class Slicing(VariableCore):
    """A variable's subscripts."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Tensor:
        """A snapshot of a slice, with its own `assign`, `assign_add` and `assign_sub`."""
        if type(key) is not int:
            key = known_index(key)

        result = self._read_row(key) if type(key) is int else None
        if result is None:
            spec = slice_spec(key)
            if spec is None:
                return boolean_mask(self, key)
            key, result = spec, slice_variable(self, spec)

        result._origin = VariableSlice(self, key)
        return result

    def __setitem__(self, key: Any, value: TensorLike) -> None:
        """Replace a slice, or the parts that a boolean mask picks. The value is broadcast."""
        if self._eager is None or mode.detours:
            self._check_statement("`v[key] = x`", "`v[key].assign(x)`")

        key = known_index(key)
        part = key if type(key) is int else slice_spec(key)
        if part is not None:
            VariableSlice(self, part).assign(value)
            return

        mask = rawops.convert_to_tensor(key)
        updates = rawops.broadcast_to(self._cast(value), rawops.shape(boolean_mask(self, mask)))
        self._after(rawops.resource_scatter_nd_update(self, rawops.where(mask), updates))
