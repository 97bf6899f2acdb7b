"""Where a staged statement gives a copy, and Python would give the object itself.

A variable comes out of a node as its value, and a list, a dict or an array as a new one. That is
right for as long as neither the copy nor what it may stand for changes.
"""

from __future__ import annotations

import bisect
import collections
import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rawops._runtime import GraphTensor, Operand, mode

from .. import nest
from .._graphs.tracing import PythonControlFlow

_CALLS = ("PartitionedCall", "StatefulPartitionedCall")
_WITH_BODIES = ("Case", "If", "While", *_CALLS)


def _inside(value: Any) -> list[Any]:
    if not nest.is_nested(value):
        return []
    return nest._children(value, nest._kind(type(value), False))  # type: ignore[no-any-return]


def parts_of(value: Any) -> Iterator[Any]:
    """A value and all that is nested in it, in one order for all values of its structure."""
    yield value
    for part in _inside(value):
        yield from parts_of(part)


def _references(parts: list[Any]) -> list[int]:
    return list(map(sys.getrefcount, parts))


_ONE_OWNER = _references([[]])[0] + 1


def unshared(held: list[Any]) -> set[int]:
    """The ids of the parts that can be reached only through the one owner of each value."""
    found: set[int] = set()
    for i, count in enumerate(_references(held)):
        if count <= _ONE_OWNER:
            found |= {id(held[i])} | unshared(list(_inside(held[i])))
    return found


def _is_variable(part: Any) -> bool:
    return isinstance(part, Operand) and hasattr(part, "_root")


def _is_container(part: Any) -> bool:
    return isinstance(part, np.ndarray) or (nest.is_nested(part) and not isinstance(part, tuple))


class _Read(NamedTuple):
    """A tensor that stands for some variables, and what ends the trace if it is out of date."""

    tensor: GraphTensor
    handles: dict[GraphTensor, Any]
    reason: PythonControlFlow


class Aliases:
    """The copies that one conversion has made, and their originals."""

    def __init__(self) -> None:
        self._fixed: dict[int, tuple[Any, str]] = {}
        self._reads: dict[int, _Read] = {}
        self._tapes: dict[Any, list[int]] = collections.defaultdict(list)

        # The bodies that may have captured a read, and what each of their captures is outside.
        self._bodies: list[Any] = []
        self._outside: dict[int, Any] = {}

    def kind_of(self, value: Any) -> str | None:
        """What a message calls a value that must not change in place, and None for any other."""
        return self._fixed.get(id(value), (None, None))[1]

    def variables_of(self, value: Any) -> list[Any]:
        """The variables that a value is, or may stand for."""
        if id(value) in self._reads:
            return list(self._reads[id(value)].handles.values())
        return [value._root()] if _is_variable(value) else []

    def shared(self, values: Iterable[Any], own: set[int]) -> set[int]:
        """The ids of the parts that could be changed by another name.

        No name but those of the `values` leads to the containers in `own`.
        """
        parts = [part for value in values for part in parts_of(value)]
        counts = collections.Counter(map(id, parts))
        return {
            id(part)
            for part in parts
            if _is_variable(part)
            or id(part) in self._fixed
            or (_is_container(part) and (id(part) not in own or counts[id(part)] > 1))
        }

    def add(self, copy: Any, originals: Iterable[Any], reason: PythonControlFlow) -> None:
        """In some runs, Python would have one of the originals in the place of the copy."""
        variables = []
        for part in originals:
            if found := self.variables_of(part):
                variables += found
            else:
                kind = self.kind_of(part) or f"a Python {type(part).__name__}"
                self._fixed |= {id(each): (each, kind) for each in (copy, part)}

        if variables and isinstance(copy, GraphTensor):
            handles = {copy.graph._capture(variable._handle): variable for variable in variables}
            self._fixed[id(copy)] = copy, "a variable"
            self._reads[id(copy)] = _Read(copy, handles, reason)

    def note_tape(self) -> None:
        """A tape starts here, and will not see the reads that came before."""
        graph = mode.current_graph()
        for around in graph._enclosing() if graph and self._reads else ():
            self._tapes[around].append(len(around.get_operations()))

    def note_body(self, body: Any) -> None:
        """A staged statement's body has been built."""
        if self._reads:
            self._bodies.append(body)
            self._outside |= {id(inner): outer for inner, outer in body._captures().items()}

    def _passed(self, graphs: set[Any]) -> Iterator[int]:
        """The ids of the tensors that another `function` gets, which may apply `+=` to them.

        That seldom happens, so with no call to run eagerly it is let by.
        """
        for graph in graphs.union(self._bodies):
            is_called = any(getattr(around, "_is_called", False) for around in graph._enclosing())
            for node in graph.get_operations() if is_called else ():
                for tensor in node.inputs if node.type in _CALLS else ():
                    while id(tensor) in self._outside:
                        tensor = self._outside[id(tensor)]
                    yield id(tensor)

    def out_of_date(self, result: Any) -> PythonControlFlow | None:
        """The reason of a copy that is used where only its variable would do."""
        graphs = {read.tensor.graph for read in self._reads.values()}
        timelines = {graph: _Timeline(graph, nest.flatten(result)) for graph in graphs}
        passed = set(self._passed(graphs))

        for tensor, handles, reason in self._reads.values():
            timeline = timelines[tensor.graph]
            events = [timeline.updates[handle] for handle in handles]
            if any(variable.trainable for variable in handles.values()):
                events.append([count - 0.5 for count in self._tapes[tensor.graph]])

            if id(tensor) in passed or any(timeline.is_used_after(tensor, x) for x in events):
                return reason
        return None


class _Timeline:
    """When a graph uses each tensor for the last time, and when it may update each variable."""

    def __init__(self, graph: Any, returned: list[Any]) -> None:
        self.updates: dict[GraphTensor, list[float]] = collections.defaultdict(list)
        self._last_use: dict[int, float] = {}

        for node in graph.get_operations():
            inputs = node.inputs
            self._last_use |= dict.fromkeys(map(id, inputs), node._id)
            may_update = node._has_effects() and node.type != "VariableGuardShape"
            for tensor in inputs if may_update else ():
                # An op takes its inputs before it updates, but a body may do so afterwards.
                self.updates[tensor].append(node._id - 0.5 * (node.type in _WITH_BODIES))

        results = graph._results() if graph.building_function else []
        self._last_use |= dict.fromkeys(map(id, results + returned), math.inf)

    def is_used_after(self, tensor: GraphTensor, times: list[float]) -> bool:
        """Whether one of these ascending times lies between a tensor's node and a use of it."""
        first = bisect.bisect_right(times, tensor.op._id)
        return first < len(times) and times[first] < self._last_use.get(id(tensor), -1)
