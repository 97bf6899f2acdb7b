"""The nodes with which an exported graph saves and restores its own state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import rawops
from rawops import DType, Tensor
from rawops._runtime import convert, dtypes, messages

from .._graphs.graph import control_dependencies, group, placeholder_with_default
from .._ops.tensors import constant
from .._state.resources import SavedResource


class Stored(NamedTuple):
    """A variable of the graph, and its key. `part` is like "4 2 0,2:-" for a slice of a tensor."""

    key: str
    handle: Tensor
    dtype: DType
    part: str = ""
    reshape: Sequence[int] | None = None


class StoredTable(NamedTuple):
    """A table or a keyed variable, with its key and its handle in the graph."""

    key: str
    handle: Tensor
    table: SavedResource

    def export(self) -> Sequence[Tensor]:
        """A tensor for each of the table's suffixes."""
        return self.table._export(self.handle)


def _entries(
    variables: Sequence[Stored], tables: Sequence[StoredTable]
) -> list[tuple[str, str, DType]]:
    entries = [(variable.key, variable.part, variable.dtype) for variable in variables]
    for key, _, table in tables:
        pairs = zip(table._suffixes, table._saved_dtypes(), strict=True)
        entries += [(key + suffix, "", dtype) for suffix, dtype in pairs]
    return entries


def _texts(texts: Sequence[str], name: str) -> Tensor:
    return constant(list(texts), dtypes.string, name=name)


def _save(path: Tensor, variables: Any, tables: Any, fixed: dict[str, Tensor]) -> Any:
    entries = _entries(variables, tables) + [(key, "", dtypes.string) for key in fixed]
    keys, parts, types = zip(*entries, strict=True)

    handles, held = [variable.handle for variable in variables], types[: len(variables)]
    values = list(rawops.snapshot_variables(handles, dtypes=held)) if handles else []
    values += [tensor for table in tables for tensor in table.export()]
    names = _texts(keys, "SaveV2/tensor_names"), _texts(parts, "SaveV2/shape_and_slices")
    return rawops.save_v2(path, *names, [*values, *map(convert, fixed.values())])


def _restore(path: Tensor, variables: Any, tables: Any) -> list[Any]:
    """One op reads everything, so a file that lacks a tensor changes nothing."""
    keys, parts, types = zip(*_entries(variables, tables), strict=True)
    names = _texts(keys, "RestoreV2/tensor_names"), _texts(parts, "RestoreV2/shape_and_slices")
    values = iter(rawops.restore_v2(path, *names, dtypes=types))

    updates = []
    for variable, value in zip(variables, values, strict=False):
        value = value if variable.reshape is None else rawops.reshape(value, variable.reshape)
        updates.append(rawops.assign_variable_op(variable.handle, value))
    for _, handle, table in tables:
        updates.append(table._import(handle, [next(values) for _ in table._suffixes]))
    return updates


def add_saver(
    variables: Sequence[Stored],
    tables: Sequence[StoredTable] = (),
    fixed: dict[str, Tensor] | None = None,
) -> Any:
    """Add the nodes to the current graph, and give their SaverDef. `fixed` is only ever saved."""
    path: Any = placeholder_with_default(constant("model", name="filename"), [], name="Const")
    has_state = bool(variables or tables)

    saves = [_save(path, variables, tables, fixed or {})] if has_state or fixed else []
    with control_dependencies(saves):
        saved: Any = rawops.identity(path, name="control_dependency")
    restored = group(_restore(path, variables, tables) if has_state else [], name="restore_all")

    return messages.SaverDef(
        filename_tensor_name=path.name,
        save_tensor_name=saved.name,
        restore_op_name=restored.name,
        version="V2",
    )
