"""Checkpoints that go by names, where a key need not stand for just one variable as it is.

A variable with a `_part` holds a slice of the stored tensor. One that `get_variable` made in a
body has `_renamed`: its name, and the longer one that release 0.1 stored it under.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import rawops
from rawops import Tensor, TensorShape, errors
from rawops._runtime import files, mode, shortcuts

from .._ops.shapes import concat
from .._state.variable import Variable
from .saving import by_own_names, handles, restore, stored_key


class Part(NamedTuple):
    """Where a variable lies in a partitioned one, which has this name and shape."""

    name: str
    shape: TensorShape
    axis: int
    start: int

    @property
    def offsets(self) -> list[int]:
        """Where it starts along each axis."""
        return [self.start if axis == self.axis else 0 for axis in range(len(self.shape))]


def _unpacked(item: Any) -> Sequence[Any]:
    return item if isinstance(item, list | tuple) else getattr(item, "_parts", [item])


def entry_for(item: Any) -> Variable | list[Variable]:
    """What goes under one key: a variable, or parts of a partitioned one."""
    variables: list[Variable] = list(by_own_names(_unpacked(item)).values())
    if len(variables) == 1 and not variables[0]._part:
        return variables[0]

    if len({v._part.name if v._part else id(v) for v in variables}) != 1:
        raise ValueError(f"expected a variable or the parts of one, but got {item!r:.80}")
    return sorted(variables, key=lambda variable: variable._part.start)


def entries_for(items: Iterable[Any]) -> dict[str, Any]:
    """Variables under their own names, and parts together under the name of the whole."""
    groups: dict[str, list[Variable]] = {}
    for name, variable in by_own_names(v for item in items for v in _unpacked(item)).items():
        groups.setdefault(variable._part.name if variable._part else name, []).append(variable)
    return {name: entry_for(group) for name, group in groups.items()}


def joined(entries: Mapping[str, Any], session: Any) -> dict[str, Any]:
    """The entries, with one tensor in the place of each list of parts."""
    return {k: _whole(k, v, session) if isinstance(v, list) else v for k, v in entries.items()}


def _whole(name: str, parts: list[Variable], session: Any) -> Tensor:
    values = list(map(shortcuts.value_of, handles(parts, session)))
    with mode.building(None):
        whole = concat(values, parts[0]._part.axis)

    if whole.shape != parts[0]._part.shape:
        raise ValueError(f"{name!r} can be saved only with all of its parts")
    return whole


def values_for(
    reader: files.Reader, key: str, variables: Sequence[Variable], reshape: bool = False
) -> list[Tensor]:
    """What a stored tensor holds for a variable, or for each of some parts."""
    first = variables[0]
    shape = first._part.shape if first._part else first.shape
    whole: Tensor = reader.read(stored_key(reader, key, first))

    with mode.building(None):
        if reshape and whole.shape.num_elements() == shape.num_elements():
            whole = rawops.reshape(whole, shape)
        if whole.dtype is not first.dtype or not shape.is_compatible_with(whole.shape):
            raise errors.InvalidArgumentError(
                f"cannot restore '{key}' from '{reader.path}': it is {whole.dtype.name} of shape "
                f"{whole.shape}, which is incompatible with the variable's {first.dtype.name} of "
                f"shape {shape}"
            )
        return [part_of(whole, v._part, v.shape) if v._part else whole for v in variables]


def part_of(whole: Tensor, part: Part, shape: TensorShape) -> Tensor:
    """The slice of a tensor that belongs to a part of this shape."""
    return rawops.slice(whole, part.offsets, shape.as_list())


def restore_entries(
    reader: files.Reader, entries: Mapping[str, Any], session: Any, reshape: bool
) -> None:
    """Restore them all or none. Values that need cutting or reshaping are read beforehand."""
    variables: list[Variable] = []
    plain, values = [], []
    for key, entry in entries.items():
        if isinstance(entry, list) or (reshape and isinstance(entry, Variable)):
            variables += _unpacked(entry)
            values += values_for(reader, key, _unpacked(entry), reshape)
        else:
            plain.append((key, entry))

    targets = handles(variables, session)
    restore(reader, plain, session, errors.InvalidArgumentError)
    with mode.building(None):
        for target, value in zip(targets, values, strict=True):
            rawops.assign_variable_op(target, value)
