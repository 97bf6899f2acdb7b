"""The collections of the current context, and initializing the variables in them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._state.initial_order import ordered_initializers
from .context import ExecutionContext, GraphKeys
from .graph import group, init_scope

__all__ = [
    "add_to_collection",
    "add_to_collections",
    "get_collection",
    "get_collection_ref",
    "global_variables",
    "global_variables_initializer",
    "trainable_variables",
    "variables_initializer",
]


def _collections() -> ExecutionContext:
    with init_scope():
        return ExecutionContext.current()


def add_to_collection(name: str, value: Any) -> None:
    """Add a value to a collection of the current context."""
    _collections().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    """Add a value to each of several collections of the current context."""
    _collections().add_to_collections(names, value)


def get_collection(key: str, scope: str | None = None) -> list[Any]:
    """A copy of a collection. With `scope`, only the items whose names start with a match."""
    return _collections().get_collection(key, scope)


def get_collection_ref(key: str) -> list[Any]:
    """The list behind a collection of the current context, which may be changed.

    In eager mode that collection keeps its variables alive from then on, as any list does.
    """
    return _collections().get_collection_ref(key)


def global_variables(scope: str | None = None) -> list[Any]:
    """The variables in `GraphKeys.GLOBAL_VARIABLES`."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """The variables in `GraphKeys.TRAINABLE_VARIABLES`."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Any], name: str | None = "init") -> Any:
    """An op that initializes these variables, each after those that its initial value reads."""
    variables = [variable for variable in var_list if variable.initializer is not None]
    if any(variable.graph._has_late_initializers for variable in variables):
        return group(ordered_initializers(variables), name=name)
    return group([variable.initializer for variable in variables], name=name)


def global_variables_initializer() -> Any:
    """An op that initializes all the global variables."""
    return variables_initializer(global_variables())
