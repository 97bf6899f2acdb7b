"""`Module`: an object that owns variables."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from .._graphs import graph as _graph
from .row_tables import RowTable
from .trackable import Trackable, unwrapped
from .variable import Variable

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", name).lower()


def _members(value: Any, seen: set[int]) -> Iterator[Variable | Module]:
    """The variables and modules in a value and its containers that have not been seen."""
    if hasattr(type(value), "_module_members"):  # A Keras layer finds its own.
        for member in value._module_members():
            yield from _members(member, seen)
        return

    is_member = isinstance(unwrapped(value), Variable | RowTable | Module)
    if not (is_member or isinstance(value, Mapping | list | tuple)) or id(value) in seen:
        return
    seen.add(id(value))

    if is_member:
        yield value
        return

    if isinstance(value, Mapping):
        try:
            value = [value[key] for key in sorted(value)]
        except TypeError:  # Keys that have no order keep the one that they came in.
            value = list(value.values())
    for item in value:
        yield from _members(item, seen)


class Module(Trackable):
    """A named object that finds the variables and modules among its attributes.

    It looks inside lists, tuples and dicts. Its own come first, in the order of the attributes'
    names, and then those of each submodule.
    """

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = _snake_case(type(self).__name__)
        elif not isinstance(name, str) or not (name.isascii() and name.isidentifier()):
            raise ValueError(f"a module's name must be a Python identifier, but it is {name!r}")

        self._name = name
        with _graph.name_scope(name) as scope:
            self._scope_name = scope

    @property
    def name(self) -> str:
        """The name, without that of any enclosing scope."""
        return self._name

    @property
    def name_scope(self) -> _graph.name_scope:
        """A context that puts the module's name before those of new variables and nodes."""
        return _graph.name_scope(self._scope_name)

    @classmethod
    def with_name_scope(cls, method: _Method) -> _Method:
        """A decorator that runs a method in its module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, /, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped  # type: ignore[return-value]

    def _descendants(self, seen: set[int]) -> Iterator[Variable | Module]:
        members = list(_members(vars(self), seen))
        yield from members
        for member in members:
            if isinstance(member, Module):
                yield from member._descendants(seen)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables of this module and its submodules."""
        return tuple(v for v in self._descendants({id(self)}) if not isinstance(v, Module))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        """Those of `variables` that are trainable."""
        return tuple(v for v in self.variables if v.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Variable, ...]:
        """Those of `variables` that are not trainable."""
        return tuple(v for v in self.variables if not v.trainable)

    @property
    def submodules(self) -> tuple[Module, ...]:
        """The modules among the attributes, and theirs in turn."""
        return tuple(m for m in self._descendants({id(self)}) if isinstance(m, Module))
