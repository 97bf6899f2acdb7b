"""`v += x` and its kin."""

from __future__ import annotations

from typing import Any, NoReturn, TypeVar

import rawops
from rawops._runtime import ADD, DIV, MUL, SUB, TensorLike, VariableCore, mode

Self = TypeVar("Self", bound="InPlace")

_IN_PLACE = {
    ADD: ("+", "ResourceStridedSliceAdd"),
    SUB: ("-", "ResourceStridedSliceSub"),
    MUL: ("*", "AssignMulVariableOp"),
    DIV: ("/", "AssignDivVariableOp"),
}


class InPlace(VariableCore):
    """A variable's augmented assignments. Each is one atomic update, and broadcasts."""

    __slots__ = ()

    def _root(self) -> VariableCore:
        raise NotImplementedError

    def _update_in_place(self: Self, how: int, value: TensorLike) -> Self:
        if how == DIV and not self._dtype.is_floating:
            raise TypeError(f"`/=` gives floats, but the variable holds {self._dtype.name}")

        value = self._operand(value)
        if self._eager is not None and value._eager is not None and not mode.detours:
            self._broadcast_update(how, value)
            return self

        sign, op_name = _IN_PLACE[how]
        if any(watcher._watches(self._root()) for watcher in mode.thread.watchers):
            raise RuntimeError(
                f"a tape watches this variable, and no gradient flows through `v {sign}= x`: to "
                f"update it use `v.assign_add(x)` and its kin, and to compute use `v = v {sign} x`"
            )
        self._check_statement(
            f"`v {sign}= x`", f"`v.assign_add(x)` and its kin, or `v = v {sign} x`"
        )
        whole: list[Any] = [[], [], []] if how in (ADD, SUB) else []
        rawops.execute(op_name, [self, *whole, value])
        return self

    def __iadd__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(ADD, value)

    def __isub__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(SUB, value)

    def __imul__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(MUL, value)

    def __itruediv__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(DIV, value)

    def __ipow__(self, value: TensorLike) -> NoReturn:
        raise RuntimeError(
            "`v **= x` is not supported: to update the variable use `v.assign(v ** x)`, and to "
            "compute use `v = v ** x`"
        )
