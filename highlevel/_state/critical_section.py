"""Making several ops atomic together."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import rawops
from rawops._runtime import Operation, graph_for, scopes
from rawops._runtime.tensors import hold

from .. import nest
from .._graphs.bodies import Layout
from .._graphs.graph import control_dependencies, init_scope
from .._unsupported import refuse


class CriticalSection:
    """A lock that eager code, functions and sessions can hold. One `shared_name` is one lock."""

    def __init__(
        self,
        name: str | None = None,
        shared_name: str | None = None,
        critical_section_def: None = None,
        import_scope: None = None,
    ) -> None:
        refuse(critical_section_def=critical_section_def, import_scope=import_scope)
        self.name = name or "CriticalSection"
        with init_scope():
            self._handle = rawops.mutex_v2(shared_name=shared_name or "", name=self.name)

    @scopes.scope
    def _held(self) -> None:
        hold("MutexLock", [self._handle], (), rawops.consume_mutex_lock)

    def execute(
        self,
        fn: Callable[[], Any],
        exclusive_resource_access: bool = True,
        name: str | None = None,
    ) -> Any:
        """`fn()`, while no other thread is in this section. Entering it twice is an error.

        Nothing checks that other sections leave its variables alone, whatever
        `exclusive_resource_access` is.
        """
        if graph_for([self._handle]) is None:
            with self._held():
                return fn()

        lock = rawops.mutex_lock(self._handle, name=name)
        with control_dependencies([lock]):
            result = fn()
            layout = Layout(result)
        with control_dependencies(layout.tensors):
            released = rawops.consume_mutex_lock(lock)
        if result is None or all(isinstance(leaf, Operation) for leaf in nest.flatten(result)):
            return nest.map_structure(lambda _: released, result)

        with control_dependencies([released]):
            return layout.rebuilt(map(rawops.identity, layout.tensors))
