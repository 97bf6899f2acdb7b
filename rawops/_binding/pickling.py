"""A pickle names classes and functions by module, so those names must outlast any private file."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any


def publish(module: str, members: Iterable[tuple[str, Any]]) -> None:
    """Have pickles name these members of a public module by it, unless they have a public path."""
    unnamed = [
        (name, value)
        for name, value in members
        if isinstance(value, (type, FunctionType)) and _is_private(value.__module__)
    ]
    unnamed.sort(key=lambda pair: pair[0] == pair[1].__name__)  # Its own name beats an alias.
    for name, value in unnamed:
        value.__module__, value.__qualname__ = module, name


def publish_package(package: str, released: str = "") -> None:
    """`publish` all that a package and its public modules hold, and last its module `pickled`.

    `released` lists the private modules that pickles of version 0.1 name, and that are gone or have
    lost members. Each of them then answers for all those names.
    """
    top = sys.modules[package]
    paths = [package, *(f"{package}.{name}" for name, _ in _shown(top))]
    modules = [sys.modules[path] for path in paths if path in sys.modules]
    rest = sys.modules.get(f"{package}.pickled")

    for module in modules:
        if module is not rest:
            publish(module.__name__, _shown(module))
    if rest:
        publish(rest.__name__, vars(rest).items())

    def find(name: str) -> Any:
        for module in (rest, *modules):
            if not name.startswith("__") and hasattr(module, name):
                return getattr(module, name)
        raise AttributeError(f"{package} has nothing named {name!r} for a pickle")

    for name in released.split():
        path = f"{package}.{name}"
        vars(sys.modules.setdefault(path, ModuleType(path)))["__getattr__"] = find


def _shown(module: ModuleType) -> list[tuple[str, Any]]:
    return [member for member in vars(module).items() if member[0][0] != "_"]


def _is_private(module: str | None) -> bool:
    return module is not None and "._" in module and module.startswith(("rawops.", "highlevel."))
