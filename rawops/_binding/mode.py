"""Where ops go: straight to the kernels, or into a graph."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._graphs.graph import GraphCore

# How many graphs, watchers and profiles are open in the process. While it is 0, a shortcut need
# not look at the state of its thread.
detours = 0

# Those of them that are graphs. An op on tensors alone minds no other kind.
graphs = 0

# A profile must see each read and update of a variable as an op.
is_profiling = False

# The default graph while the process is in graph mode.
_mode_graph: GraphCore | None = None

_lock = threading.RLock()


class _ThreadState(threading.local):
    scopes: tuple[GraphCore | None, ...] = ()  # None is a step out to eager mode.
    sessions: tuple[Any, ...] = ()
    watchers: tuple[Any, ...] = ()  # Tapes and traces, which hear of each variable in use.
    detours = 0


thread = _ThreadState()


def add_detour(count: int, is_graph: bool = False) -> None:
    """Count something on this thread that shortcuts must mind, or with -1 stop counting it."""
    global detours, graphs
    with _lock:
        detours += count
        graphs += count * is_graph
        thread.detours += count


def add_watcher(watcher: Any) -> None:
    """Have `watcher._saw(variable)` called whenever this thread uses a variable."""
    add_detour(1)
    thread.watchers += (watcher,)


def remove_watcher(watcher: Any) -> None:
    """Undo `add_watcher`."""
    watchers = list(thread.watchers)
    watchers.remove(watcher)
    thread.watchers = tuple(watchers)
    add_detour(-1)


def set_mode_graph(graph: GraphCore | None) -> None:
    """Put the process in graph mode with this default graph, or with None in eager mode."""
    global _mode_graph, detours, graphs
    with _lock:
        change = (graph is not None) - (_mode_graph is not None)
        detours += change
        graphs += change
        _mode_graph = graph


def mode_graph() -> GraphCore | None:
    """The default graph in graph mode, and None in eager mode."""
    return _mode_graph


def current_graph() -> GraphCore | None:
    """The graph that an op without graph inputs goes to, or None if it runs at once."""
    scopes = thread.scopes
    return scopes[-1] if scopes else _mode_graph


@contextlib.contextmanager
def scope(graph: Any) -> Iterator[Any]:
    """Send this thread's ops to a graph, or with None run them at once."""
    outer = thread.scopes
    add_detour(1, is_graph=True)
    try:
        thread.scopes = (*outer, graph)
        yield graph
    finally:
        thread.scopes = outer
        add_detour(-1, is_graph=True)


def _keep_this_thread() -> None:
    global _lock, detours, graphs
    _lock = threading.RLock()
    detours = thread.detours + (_mode_graph is not None)
    graphs = len(thread.scopes) + (_mode_graph is not None)


os.register_at_fork(after_in_child=_keep_this_thread)
