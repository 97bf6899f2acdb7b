"""Initial values from a checkpoint."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import highlevel
from highlevel._checkpoints.by_name import entries_for, entry_for, values_for
from highlevel._checkpoints.saving import stored_key
from highlevel._state.slots import beside
from rawops import errors
from rawops._runtime import PathLike, files

from ._scopes import current_state
from ._variables import local_variables


def init_from_checkpoint(
    ckpt_dir_or_file: PathLike, assignment_map: Mapping[str, Any] | Iterable[tuple[str, Any]]
) -> None:
    """Make stored tensors the initial values of variables, or in eager mode assign them.

    The map takes a tensor's name to a variable or its name, or a scope such as "old/" to another,
    all of whose variables the checkpoint must have. "/" is the top scope. It does all or nothing.
    """
    reader = files.Reader(ckpt_dir_or_file)
    changes: list[tuple[Any, Any]] = []
    for key, entry in _pairs(dict(assignment_map)):
        variables = entry if isinstance(entry, list) else [entry]
        if stored_key(reader, key, variables[0]) not in reader:
            raise ValueError(f"{reader.path!r} has no tensor {key!r} for {variables[0].name}")
        try:
            changes += zip(variables, values_for(reader, key, variables), strict=True)
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None

    for variable, value in changes:
        with beside(variable):
            highlevel.Variable.value.fset(variable, highlevel.constant(value.numpy(), value.dtype))  # type: ignore[attr-defined]


def _pairs(assignments: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    named = _by_name()
    for key, target in assignments.items():
        if not isinstance(target, str):
            yield key, entry_for(target)
        elif target in named and not key.endswith("/"):
            yield key, named[target]
        elif not key.endswith("/"):
            raise ValueError(f"no variable is named {target!r}, and {key!r} is no scope")
        else:
            scope = target[: target.rfind("/") + 1].lstrip("/")
            inside = (name for name in named if name.startswith(scope))
            yield from ((key.lstrip("/") + name[len(scope) :], named[name]) for name in inside)


def _by_name() -> dict[str, Any]:
    """The variables that `get_variable` made, and their slots. In eager mode, all."""
    store = current_state().store
    if store is None:
        return entries_for({v.name: v for v in highlevel.global_variables()}.values())

    named = entries_for(highlevel.global_variables() + local_variables())
    return {k: v for k, v in named.items() if k in store or k.rpartition("/")[0] in store}
