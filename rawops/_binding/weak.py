"""Weak references whose end runs no Python code, where Ctrl-C would be thrown away."""

from __future__ import annotations

import functools
import weakref
from typing import Any


def expiring(target: Any, mapping: dict[Any, Any], key: Any) -> weakref.ref[Any]:
    """A weak reference. If it outlives its target, it takes `key` out of `mapping`."""
    return weakref.ref(target, functools.partial(mapping.pop, key))


class WeakValues:
    """What we need of `weakref.WeakValueDictionary`."""

    def __init__(self) -> None:
        self._references: dict[Any, weakref.ref[Any]] = {}

    def get(self, key: Any) -> Any:
        """The value, or None."""
        reference = self._references.get(key)
        return reference and reference()

    def __setitem__(self, key: Any, value: Any) -> None:
        self._references[key] = expiring(value, self._references, key)
