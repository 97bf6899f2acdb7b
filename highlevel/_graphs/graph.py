"""Graphs, the execution mode, and the scopes that shape what is built."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import (
    DTypeLike,
    GraphTensor,
    Operand,
    Operation,
    ShapeLike,
    TensorLike,
    graph_for,
    mode,
    scopes,
)
from rawops._runtime.graphs import GraphCore, GraphDef, export_graph

from .. import nest
from .._unsupported import refuse
from .context import ExecutionContext
from .devices import device, placement

__all__ = [
    "EAGER_MODE",
    "GRAPH_MODE",
    "Graph",
    "GraphDef",
    "Operation",
    "control_dependencies",
    "device",
    "executing_eagerly",
    "execution_mode",
    "get_default_graph",
    "group",
    "init_scope",
    "inside_function",
    "name_scope",
    "no_op",
    "placeholder",
    "placeholder_with_default",
    "reset_default_graph",
    "set_execution_mode",
]

EAGER_MODE = "eager"
GRAPH_MODE = "graph"


class Graph(GraphCore, ExecutionContext):
    """Ops to be run later, by a `Session`. Build it inside `with graph.as_default():`."""

    # Whether a variable has got an initializer after it was made, and so perhaps after a reader's.
    _has_late_initializers = False

    # An accelerator that one of the nodes was placed on.
    _absent_device: str | None = None

    def __init__(self) -> None:
        GraphCore.__init__(self)
        self.seed: int | None = None
        self._collections: dict[str, list[Any]] = {}

    def _register(self, node: Any) -> Operation:
        self._absent_device = self._absent_device or placement.absent
        return super()._register(node)

    def add_to_collection(self, name: str, value: Any) -> None:
        """Add a value to a collection."""
        if self.finalized:
            raise RuntimeError("the graph is finalized, so it cannot change")
        self.get_collection_ref(name).append(value)

    def get_collection_ref(self, name: str) -> list[Any]:
        """The list behind a collection, which may be changed."""
        return self._collections.setdefault(name, [])

    def _collection(self, name: str) -> list[Any]:
        return list(self._collections.get(name, ()))

    def _count(self, name: str) -> int:
        return len(self._collections.get(name, ()))

    def clear_collection(self, name: str) -> None:
        """Empty a collection."""
        self._collections.pop(name, None)

    def get_all_collection_keys(self) -> list[str]:
        """The names of the collections."""
        return [name for name in self._collections if isinstance(name, str)]

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> contextlib.AbstractContextManager[None]:
        """A context whose nodes run these ops too, before themselves. None clears them all."""
        return self._controlled_by(None if control_inputs is None else _operations(control_inputs))

    def device(self, device_name: str | None) -> contextlib.AbstractContextManager[None]:
        """The same as the function `device`."""
        return device(device_name)

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> GraphDef:
        """The graph in TensorFlow's format and ops, with the functions that it calls."""
        refuse(from_version=from_version, add_shapes=add_shapes or None)
        return export_graph(self)

    def to_dot(self) -> str:
        """The graph as Graphviz's DOT text, which a notebook shows as a picture."""
        from .picture import to_dot  # It imports subprocess, which is slow to load.

        return to_dot(self)

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """The tensor or operation of this graph that `obj` is or names."""
        if isinstance(obj, str):
            obj = self.get_tensor_by_name(obj) if ":" in obj else self.get_operation_by_name(obj)

        allowed = (GraphTensor,) * allow_tensor + (Operation,) * allow_operation
        if not isinstance(obj, allowed):
            raise TypeError(f"{obj!r:.80} is not a tensor or an operation that can be used here")
        if obj.graph is not self:
            node = obj.op if isinstance(obj, GraphTensor) else obj
            raise ValueError(f"this is from another graph: {node._describe()}")
        return obj


def _operations(things: Iterable[Any]) -> list[Operation]:
    """The nodes behind tensors, variables and composite values. What has run already has none."""
    found = []
    for thing in things:
        if isinstance(thing, Operation):
            found.append(thing)
        elif isinstance(thing, Operand):
            found += [thing.op] if thing._eager is None else []  # type: ignore[attr-defined]
        elif hasattr(thing, "_components"):
            found += _operations(thing._components())
        elif thing is not None:
            raise TypeError(f"expected an operation or a tensor, but got {thing!r:.80}")
    return found


# The mode.

_default_graph = Graph()


def execution_mode() -> str:
    """The process's mode: `EAGER_MODE` or `GRAPH_MODE`."""
    return GRAPH_MODE if mode.mode_graph() else EAGER_MODE


def set_execution_mode(execution_mode: str) -> None:
    """Have ops run at once (`EAGER_MODE`), or go to the default graph (`GRAPH_MODE`)."""
    if execution_mode not in (EAGER_MODE, GRAPH_MODE):
        raise ValueError(f"the mode is EAGER_MODE or GRAPH_MODE, not {execution_mode!r}")
    mode.set_mode_graph(_default_graph if execution_mode == GRAPH_MODE else None)


def executing_eagerly() -> bool:
    """Whether this thread's ops run at once."""
    return mode.current_graph() is None


def inside_function() -> bool:
    """Whether a `function` is being traced."""
    graph = mode.current_graph()
    return graph is not None and graph._keeps_effects


def get_default_graph() -> Graph:
    """This thread's innermost open graph, or else the process's default one."""
    graph: Any = mode.current_graph()
    return graph or _default_graph


def reset_default_graph() -> None:
    """Replace the process's default graph with an empty one."""
    global _default_graph
    if mode.thread.graphs:
        raise AssertionError("the default graph cannot be reset inside `with graph.as_default():`")

    _default_graph = Graph()
    set_execution_mode(execution_mode())


def outermost_graph() -> Graph | None:
    """The graph around any open functions and bodies, or None if eager mode is around them."""
    graph: Any = mode.current_graph()
    while graph is not None and graph.building_function:
        graph = graph._outer
    return graph  # type: ignore[no-any-return]


# Scopes.


class _EagerScope(threading.local):
    name = ""


_eager_scope = _EagerScope()


def scoped_name(name: str) -> str:
    """The name of an eager variable in the current name scope."""
    return name[:-1] if name.endswith("/") else _eager_scope.name + name


def _enter_eager_name_scope(name: str | None) -> str:
    scopes.assign(_eager_scope, "name", scoped_name(name) + "/" if name else "")
    return _eager_scope.name


class name_scope(scopes.Scope):
    """A context that puts `name/` before the names of nodes and variables."""

    def __init__(self, name: str | None, default_name: str | None = None, values: Any = None):
        self.name = default_name if name is None else name
        self._values = values or ()

    def _enter(self) -> Any:
        graph = graph_for(self._values)
        if graph is None:
            return _enter_eager_name_scope(self.name)

        if graph is not mode.current_graph():
            scopes.include(graph.as_default())
        return scopes.include(graph.name_scope(self.name))


@scopes.scope
def top_name_scope() -> str:
    """A context with no prefix for variables. Gives the one from around any open bodies."""
    scopes.include(name_scope(None))
    outer = outermost_graph()
    names: Any = outer._scopes if outer else _eager_scope

    prefix: str = names.name
    scopes.assign(names, "name", "")
    return prefix


@scopes.scope
def init_scope() -> None:
    """A context that steps out of functions, branches, loops and control dependencies."""
    inner, outer = mode.current_graph(), outermost_graph()
    if inner is None:
        return

    if outer is None:
        scopes.include(mode.building(None))
        _enter_eager_name_scope(inner._scopes.name or _eager_scope.name)
    else:
        scopes.include(outer.as_default())
        scopes.include(outer.control_dependencies(None))
        scopes.include(outer.name_scope(inner._scopes.name or outer._scopes.name))


def control_dependencies(
    control_inputs: Iterable[Any] | None,
) -> contextlib.AbstractContextManager[None]:
    """A context whose nodes run these ops too, before themselves. None clears them all."""
    operations = None if control_inputs is None else _operations(control_inputs)
    graph = mode.current_graph() or (operations[0].graph if operations else None)
    return graph._controlled_by(operations) if graph else contextlib.nullcontext()


# Nodes that compute nothing.


def no_op(name: str | None = None) -> Any:
    """An op that does nothing. In eager mode, None."""
    return rawops.no_op(name=name)


def group(*inputs: Any, name: str | None = None) -> Any:
    """One op that runs all of these. In eager mode they have run, and it is None."""
    operations = _operations(nest.flatten(inputs))
    graph = mode.current_graph() or (operations[0].graph if operations else None)
    if graph is None:
        return None

    with graph.as_default(), graph._controlled_by(operations):
        return rawops.no_op(name=name or "group_deps")


def placeholder(dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None) -> Tensor:
    """A tensor whose value is fed when a session runs. None is an open dimension or shape."""
    if executing_eagerly():
        raise RuntimeError(
            "a placeholder needs a graph: use `with Graph().as_default():`, or switch to graph mode"
        )
    return rawops.placeholder(dtype=dtype, shape=shape, name=name)


def placeholder_with_default(
    input: TensorLike, shape: ShapeLike, name: str | None = None
) -> Tensor:
    """A tensor that is `input`, unless another value of the shape is fed."""
    return rawops.placeholder_with_default(input, shape=shape, name=name)
