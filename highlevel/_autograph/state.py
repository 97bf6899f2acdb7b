"""What converted code changes in Python, so that a staged statement can carry it or undo it."""

from __future__ import annotations

import contextlib
import gc
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from types import CellType
from typing import Any, NoReturn

import numpy as np

from rawops._runtime import GraphTensor, Operand, mode
from rawops._runtime.graphs import GraphCore

from .. import nest
from .._graphs.bodies import note_staging
from .._graphs.tracing import PythonControlFlow
from .aliases import Aliases
from .jumps import RESULT
from .source import is_library

CONTAINERS = (list, dict, set, deque, np.ndarray)


class Unsettled:
    """Stands in a variable that has no plain value. Converted code looks for it at each read."""


class Unbound(Unsettled):
    """There is no value."""

    def __init__(self, name: str) -> None:
        self.name = name


class Unconvertible(PythonControlFlow):
    """Ends a trace whose control flow cannot become a graph."""

    def __str__(self) -> str:
        return f"Python's control flow on a tensor at {self.file}:{self.line} {self.use}"


class Failure(PythonControlFlow):
    """Ends a trace for an error, which may be one that only a graph has."""

    def __init__(self, error: Exception) -> None:
        super().__init__(f"{type(error).__name__}: {error}")
        self.__cause__ = error
        for frame, line in traceback.walk_tb(error.__traceback__):
            if not is_library(frame.f_globals):
                self.file, self.line = frame.f_code.co_filename, line

    def __str__(self) -> str:
        return f"the code at {self.file}:{self.line} fails in a graph ({self.use})"


# Places


class Place:
    """Somewhere that Python keeps a value."""

    def __init__(self, owner: Any, key: Any = None) -> None:
        self.owner, self.key = owner, key

    def __hash__(self) -> int:
        return hash(self._identity())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self._identity() == other._identity()

    def _identity(self) -> tuple[Any, ...]:
        return type(self), id(self.owner), self.key

    def __str__(self) -> str:
        return f"`{self.key}`"

    def get(self) -> Any:
        """The value, which may be `Unbound`."""
        raise NotImplementedError

    def set(self, value: Any) -> None:
        """Replace the value."""
        raise NotImplementedError


class Cell(Place):
    """A function's variable."""

    def __str__(self) -> str:
        if self.key == RESULT:
            return "the result"
        return super().__str__() if self.key.isidentifier() else str(self.key)

    def get(self) -> Any:
        try:
            return self.owner.cell_contents
        except ValueError:
            return Unbound(self.key)

    def set(self, value: Any) -> None:
        self.owner.cell_contents = value


class Attribute(Place):
    """An object's attribute."""

    def get(self) -> Any:
        return getattr(self.owner, self.key, Unbound(self.key))

    def set(self, value: Any) -> None:
        if not isinstance(value, Unbound):
            setattr(self.owner, self.key, value)
        elif hasattr(self.owner, self.key):
            delattr(self.owner, self.key)


class Item(Place):
    """An entry of a dict, a global, or an item of a list."""

    def __str__(self) -> str:
        return f"the item {self.key!r} of a {type(self.owner).__name__}"

    def _exists(self) -> bool:
        return self.key in (range(len(self.owner)) if isinstance(self.owner, list) else self.owner)

    def get(self) -> Any:
        return self.owner[self.key] if self._exists() else Unbound(self.key)

    def set(self, value: Any) -> None:
        if not isinstance(value, Unbound):
            self.owner[self.key] = value
        elif self._exists():
            del self.owner[self.key]


class Contents(Place):
    """All that is in a container. No graph carries this, but a change can be undone."""

    def __str__(self) -> str:
        return f"a Python {type(self.owner).__name__}"

    def get(self) -> list[Any]:
        if isinstance(self.owner, np.ndarray):
            return [self.owner.copy()]
        return [*self.owner, *(self.owner.values() if isinstance(self.owner, dict) else ())]

    def set(self, value: list[Any]) -> None:
        if isinstance(self.owner, np.ndarray):
            self.owner[...] = value[0]
            return

        self.owner.clear()
        if isinstance(self.owner, dict):
            self.owner.update(dict(zip(value, value[len(value) // 2 :], strict=False)))
        else:
            (self.owner.update if isinstance(self.owner, set) else self.owner.extend)(value)

    def holds(self, value: list[Any]) -> bool:
        """Whether the container is as it was when `get` gave this."""
        if isinstance(self.owner, np.ndarray):
            return bool(self.owner.tobytes() == value[0].tobytes())
        return list(map(id, self.get())) == list(map(id, value))


def cells(mention: Callable[[], Any]) -> list[Place]:
    """The variables that a lambda of converted code mentions."""
    code = mention.__code__
    found: list[Place] = list(map(Cell, mention.__closure__ or (), code.co_freevars))
    return found + [Item(mention.__globals__, name) for name in code.co_names]


def scratch(value: Any, name: str = "the state of the loop") -> Place:
    """A variable for the conversion's own use."""
    return Cell(CellType(value), name)


def has_graph_tensor(value: Any) -> bool:
    """Whether a value is good only inside the graph that is being built."""
    if isinstance(value, Unsettled):
        return not isinstance(value, Unbound)
    if nest.is_nested(value):
        return any(map(has_graph_tensor, value.values() if hasattr(value, "keys") else value))
    return isinstance(value, GraphTensor) or hasattr(value, "_components")


# Journals


class Journal:
    """The earlier values of the places that were written since some moment.

    Objects that were made since then are left out: a body may do as it likes with its own lists.
    """

    def __init__(self) -> None:
        self.before: dict[Place, Any] = {}
        self.new: set[int] = set()  # An id that is used again is that of a newer object still.

    def note(self, place: Place) -> None:
        """A place is about to be written."""
        if id(place.owner) not in self.new and place not in self.before:
            self.before[place] = place.get()

    def undo(self, graph: Any) -> dict[Place, Any]:
        """Restore the places, and give the values that they had.

        If the graph made variables, what holds no tensor stays: that is a model building itself,
        which a later trace must find done.
        """
        after = {place: place.get() for place in self.before}
        if getattr(graph, "_has_new_variables", False):
            after = {place: value for place, value in after.items() if has_graph_tensor(value)}

        for place in reversed(after):
            if isinstance(place, Contents) and place.holds(self.before[place]):
                continue
            place.set(self.before[place])
        return after


class Conversion:
    """The state of converted code while it builds one graph."""

    def __init__(self) -> None:
        self.journals: list[Journal] = []  # One for each staged body that is open.
        self.since_staging: Journal | None = None
        self.ended_by: PythonControlFlow | None = None

        # What was made in this trace, and whether each other place was first read or first written.
        self.new: set[int] = set()
        self.is_read_first: dict[Place, bool] = {}
        self.carried: dict[Place, PythonControlFlow] = {}
        self.aliases = Aliases()

    def note(self, place: Place, reads: bool = True) -> None:
        """A place is about to be written, with a value that may depend on its old one."""
        self.check_original(place.owner)
        if id(place.owner) not in self.new:
            self.is_read_first.setdefault(place, reads or bool(self.journals))
            if self.since_staging:
                self.since_staging.note(place)
        for journal in self.journals:
            journal.note(place)

    def check_original(self, value: Any, use: str = "changed") -> None:
        """Refuse such a use of what is one object in Python and several in the graph."""
        if kind := self.aliases.kind_of(value):
            self.refuse(f"chooses {kind}, which is then {use}")

    def note_copy(self, copy: Any, originals: list[Any]) -> None:
        """A staged statement gives `copy` where Python might give one of the `originals`."""
        problem = "chooses a variable, which is used after an update, on a new tape or in a call"
        self.aliases.add(copy, originals, Unconvertible(problem))

    def note_new(self, value: Any) -> None:
        """An object has just been made, and so have those that only it refers to."""
        for holder in (self, *self.journals):
            holder.new.add(id(value))  # type: ignore[attr-defined]
        for part, count in _counted(gc.get_referents(value)):
            if count <= _ONE_OWNER and is_changeable(part):
                self.note_new(part)

    def note_structure(self, value: Any) -> None:
        """The containers of a nest have just been made."""
        if nest.is_nested(value):
            self.note_new(value)
            for part in value.values() if hasattr(value, "keys") else value:
                self.note_structure(part)

    def note_carried(self, place: Place) -> None:
        """A place holds a staged statement's result, which must not outlast the trace."""
        if self.is_read_first.get(place):
            problem = f"changes {place}, which outlasts the call"
            self.carried.setdefault(place, Unconvertible(problem))

    @contextlib.contextmanager
    def staging(self, body: GraphCore) -> Iterator[Journal]:
        """A context that builds a body. An error ends the trace, whatever handlers are around."""
        note_staging()
        self.since_staging = self.since_staging or Journal()
        self.journals.append(Journal())
        try:
            with body.as_default():
                yield self.journals[-1]
            self.aliases.note_body(body)
        except Exception as error:
            self.abandon(Failure(error))
        finally:
            self.journals.pop()

    def refuse(self, problem: str) -> NoReturn:
        """End the trace, since the statement at hand cannot become a graph."""
        self.abandon(Unconvertible(problem))

    def abandon(self, reason: PythonControlFlow) -> NoReturn:
        """End the trace, even if a bare `except` catches the exception."""
        self.ended_by = self.ended_by or reason
        raise self.ended_by


def is_changeable(value: Any) -> bool:
    """Whether a value may be, or hold, the owner of a place."""
    return not isinstance(value, Operand | str | int | float | type)


def _counted(values: list[Any]) -> Iterator[tuple[Any, int]]:
    return ((value, sys.getrefcount(value)) for value in values)


_ONE_OWNER = next(_counted(gc.get_referents([[]])))[1] + 1


def current() -> Conversion | None:
    """The conversion that is under way, or None where code must act as plain Python."""
    graph = mode.current_graph()
    for around in graph._enclosing() if graph else ():
        if "_conversion" in vars(around):
            conversion: Conversion | None = vars(around)["_conversion"]
            return conversion
    return None


@contextlib.contextmanager
def using(conversion: Conversion | None) -> Iterator[None]:
    """A context in which `current` gives this, while the current graph is built."""
    graph = mode.current_graph()
    attributes = vars(graph) if graph else {}
    earlier = {name: attributes[name] for name in attributes.keys() & {"_conversion"}}
    attributes["_conversion"] = conversion
    try:
        yield
    finally:
        del attributes["_conversion"]
        attributes.update(earlier)
