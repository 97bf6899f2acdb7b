"""Where ops go: straight to the kernels, or into a graph. And who hears of them."""

from __future__ import annotations

import sys
import threading
from typing import TYPE_CHECKING, Any

from . import system
from .scopes import assign, insert, scope

if TYPE_CHECKING:
    from .._graphs.graph import GraphCore

# The graphs, listeners and profiles that are open in the process, each with its thread's number.
# While there is none, a shortcut need not look at the state of its thread.
interceptors: dict[object, int | None] = {}

# Those of them that are graphs. An op on tensors alone minds no other kind.
graphs: dict[object, int | None] = {}

# A profile must see each read and update of a variable as an op.
is_profiling = False

# The default graph while the process is in graph mode.
_mode_graph: GraphCore | None = None
_switching = threading.RLock()


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.graphs: tuple[GraphCore | None, ...] = ()  # None is a step out to eager mode.
        self.sessions: dict[object, Any] = {}  # The default sessions, the innermost last.
        self.listeners: dict[Any, None] = {}  # Tapes and traces.


thread = _ThreadState()


@scope
def listening(listener: Any) -> None:
    """A context in which `listener._saw(variable)` is called whenever this thread uses one."""
    insert(interceptors, object(), threading.get_ident())
    insert(thread.listeners, listener)


@scope
def profiling() -> None:
    """A context in which no thread takes a shortcut with a variable."""
    insert(interceptors, object(), threading.get_ident())
    assign(sys.modules[__name__], "is_profiling", True)


@scope
def building(graph: Any) -> Any:
    """A context that sends this thread's ops to a graph, or with None runs them at once."""
    for registry in (interceptors, graphs):
        insert(registry, object(), threading.get_ident())
    assign(thread, "graphs", (*thread.graphs, graph))
    return graph


def set_mode_graph(graph: GraphCore | None) -> None:
    """Put the process in graph mode with this default graph, or with None in eager mode."""
    global _mode_graph
    with _switching:
        interceptors["mode"] = graphs["mode"] = None
        _mode_graph = graph
        if graph is None:
            del interceptors["mode"], graphs["mode"]


def mode_graph() -> GraphCore | None:
    """The default graph in graph mode, and None in eager mode."""
    return _mode_graph


def current_graph() -> GraphCore | None:
    """The graph that an op without graph inputs goes to, or None if it runs at once."""
    opened = thread.graphs
    return opened[-1] if opened else _mode_graph


def default_session() -> Any:
    """This thread's innermost default session, or None."""
    return next(reversed(thread.sessions.values()), None)


def _forget_other_threads() -> None:
    global _switching
    _switching = threading.RLock()
    for registry in (interceptors, graphs):
        for key, owner in list(registry.items()):
            if owner not in (None, threading.get_ident()):
                del registry[key]


system.at_fork(after_in_child=_forget_other_threads)
