"""Making updates and reads of several variables one."""

from __future__ import annotations

import numbers
import threading
from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import convert, dtypes, graph_for, scopes, shortcuts

from .. import nest
from .._checkpoints.object_graph import children, has_slots
from .._checkpoints.saving import by_paths
from .remote import RemoteTable
from .resources import Resource, SavedResource
from .trackable import unwrapped
from .variable import Variable


class _Innermost(threading.local):
    """The `transaction` that a thread entered last, and what C or the graph gave for it."""

    entry: tuple[Any, Any] = None, None


_innermost = _Innermost()


def checked_timeout(timeout: float | None) -> float:
    """A timeout as C takes it, where a negative one is no limit."""
    if timeout is not None and not isinstance(timeout, numbers.Real):
        raise TypeError(f"timeout must be a number of seconds or None, not {timeout!r:.80}")
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"timeout must be 0 or more, but it is {timeout}")
    return -1.0 if timeout is None else float(timeout)


class transaction(scopes.Scope):
    """A context whose updates other threads see all at once, and that an exception undoes.

    It works in eager mode and in `function`. Only the listed variables can be updated in it, with
    those that are made in it and those of a transaction around it.

    Args:
        variables: Variables, and lists, dicts, modules or optimizers that hold them.
        timeout: The most seconds to wait for other threads' transactions, before a
            `DeadlineExceededError`. None is no limit.
    """

    def __init__(self, *variables: Any, timeout: float | None = None) -> None:
        self._listed = variables
        self._timeout = checked_timeout(timeout)

    def _enter(self) -> None:
        handles = [getattr(item, "_handle", item) for item in _resources(self._listed)]
        graph = graph_for(handles)

        if graph is None:
            token = shortcuts.begin_transaction([h._eager for h in handles], self._timeout)
        elif graph._keeps_effects:
            token = rawops.begin_transaction(handles, timeout=self._timeout)
        else:
            raise RuntimeError(
                "in a session's graph nothing would run the updates of a transaction: put it in a "
                "`function`, and run what that returns"
            )
        scopes.assign(_innermost, "entry", (self, token))

    def _exit(self, has_failed: bool) -> None:
        owner, token = _innermost.entry
        if owner is not self:
            raise RuntimeError("a transaction must end on its own thread, after those inside it")

        if isinstance(token, Tensor):  # The traced function may go on to catch the exception.
            (rawops.abort_transaction if has_failed else rawops.commit_transaction)(token)
        elif not has_failed:
            shortcuts.commit_transaction(token)


def _resources(listed: Sequence[Any]) -> list[Any]:
    """The variables and other resources in what a transaction lists."""
    waiting = list(map(unwrapped, nest.flatten(listed)))
    for item in waiting:
        is_handle = isinstance(item, Tensor) and item.dtype is dtypes.resource
        if not (is_handle or hasattr(item, "_handle") or _has_state(item)):
            raise _not_a_variable(item)

    found, seen = [], set()
    for item in waiting:
        if id(item) in seen:
            continue

        seen.add(id(item))
        if isinstance(item, RemoteTable):
            raise _not_a_variable(item)
        if isinstance(item, Variable | Resource) or not (_has_state(item) or nest.is_nested(item)):
            found.append(item)
        else:
            waiting += children(item).values()
            waiting += item.variables() if has_slots(item) else ()
            waiting += map(unwrapped, getattr(item, "_unsaved_variables", ()))
    return found


def _has_state(value: Any) -> bool:
    return hasattr(type(value), "_checkpoint_children")


def _not_a_variable(value: Any) -> TypeError:
    if isinstance(value, RemoteTable):
        return TypeError(f"the sharded table {value.name!r} is atomic only shard by shard")
    return TypeError(f"expected variables, or what holds them, but got {value!r:.80}")


def snapshot(variables: Any) -> Any:
    """The values that variables have at one moment, as tensors in the same structure.

    It copies no variable. A `Module` or an optimizer gives a dict by the paths that `save` would
    use, a table that can change gives its keys and its values, and a tensor stays as it is.
    """
    leaves = list(map(unwrapped, nest.flatten(variables)))
    if any(map(_holds_others, leaves)):
        opened = [dict(by_paths(leaf)) if _holds_others(leaf) else leaf for leaf in leaves]
        return snapshot(nest.pack_sequence_as(variables, opened))

    for leaf in leaves:
        if not isinstance(leaf, Variable | SavedResource | Tensor):
            raise _not_a_variable(leaf)

    if any(isinstance(leaf, SavedResource) for leaf in leaves):
        with transaction([leaf for leaf in leaves if not isinstance(leaf, Tensor)]):
            return nest.pack_sequence_as(variables, list(map(_contents, leaves)))

    read = [leaf for leaf in leaves if isinstance(leaf, Variable)]
    held = tuple(variable.dtype for variable in read)
    values = iter(rawops.snapshot_variables(read, dtypes=held) if read else ())
    leaves = [next(values) if isinstance(leaf, Variable) else leaf for leaf in leaves]
    return nest.pack_sequence_as(variables, leaves)


def _holds_others(value: Any) -> bool:
    return _has_state(value) and not isinstance(value, Resource)


def _contents(leaf: Any) -> Any:
    return leaf._contents() if isinstance(leaf, SavedResource) else convert(leaf)
