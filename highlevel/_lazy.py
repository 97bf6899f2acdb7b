"""Names that wait to be asked for, so that a program imports only what it uses."""

from __future__ import annotations

import importlib
import sys
import threading
from types import ModuleType
from typing import Any

from rawops._runtime import system
from rawops._runtime.objects import publish

from . import _unsupported

# For each public module, its waiting names and the modules that they come from.
_sources: dict[str, dict[str, str]] = {}

# A program would lose Python's own `print`, and the others need an extra.
_NOT_FOR_A_STAR = {"print", "Event", "HistogramProto", "SessionLog", "Summary", "SummaryMetadata"}

# A star import leaves the other waiting modules alone: some need extras.
_MODULES_FOR_A_STAR = {"graph_util", "initializers", "logging", "optimizers", "train"}


def attach(
    namespace: dict[str, Any],
    names: dict[str, str] | None = None,
    *,
    modules: str = "",
    inherits: ModuleType | None = None,
    without: str = "",
) -> None:
    """Complete a public module, given its `globals()`. Type checkers need the plain imports.

    `names` maps a module's full name to the names that it supplies, and `modules` lists submodules.
    `inherits` supplies every other name that it has, waiting or not, except those in `without`.
    """
    owner = namespace["__name__"]
    waiting = _sources[owner] = {name: f"{owner}.{name}" for name in modules.split()}
    waiting |= {name: source for source, some in (names or {}).items() for name in some.split()}

    publish(owner, _others(namespace, set()).items())

    if inherits:
        taken = {*namespace, *waiting, *without.split()}
        namespace |= _others(vars(inherits), taken)
        waiting |= _others(_sources.get(inherits.__name__, {}), taken)

    def is_module(name: str) -> bool:
        return waiting[name].endswith(f".{name}") and "._" not in waiting[name]

    def find(name: str) -> object:
        if name == "__all__":
            offered = [*_others(namespace, set())]
            offered += [n for n in waiting if n in _MODULES_FOR_A_STAR or not is_module(n)]
            return [n for n in offered if n not in _NOT_FOR_A_STAR]
        if name not in waiting:
            _unsupported.missing(owner, name)

        source = importlib.import_module(waiting[name])
        namespace[name] = source if is_module(name) else getattr(source, name)
        publish(owner, [(name, namespace[name])])
        return namespace[name]

    namespace["__getattr__"] = find
    namespace["__dir__"] = lambda: sorted({*namespace, *waiting})


def _others(items: dict[str, Any], taken: set[str]) -> dict[str, Any]:
    return {name: item for name, item in items.items() if name[0] != "_" and name not in taken}


def _abandon_imports() -> None:
    """A child of `fork` would wait for ever for a module that another thread was loading for us.

    Python has no public way to free a module's lock. Waiting for the import before the fork would
    hang if that import waits for the thread that forks.
    """
    locks = sys.modules["importlib._bootstrap"]._module_locks
    owners = {name: getattr(lock(), "owner", None) for name, lock in list(locks.items())}
    gone = {owners[name] for name in owners if name.startswith(("rawops.", "highlevel."))}

    for name, owner in owners.items():
        if owner in gone - {None, threading.get_ident()}:
            del locks[name]
            sys.modules.pop(name, None)


system.at_fork(after_in_child=_abandon_imports)
