"""How a stand-in gets the names that it has no version of."""

from types import ModuleType
from typing import Any


def inherit(namespace: dict[str, Any], module: ModuleType) -> None:
    """`from module import *` as a type checker reads it: a name keeps its first meaning."""
    for name, value in vars(module).items():
        if not name.startswith("_"):
            namespace.setdefault(name, value)
