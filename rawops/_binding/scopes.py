"""Context managers that leave nothing switched on, at whatever moment Ctrl-C comes.

A scope calls `on_exit(step, ...)` *before* each change that it makes. C runs the steps, the latest
first, when the scope is left or could not be entered. A step must do no harm if its change was
never made, or if it runs twice.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:

    class Scope:
        """The base of a context manager."""

        def _enter(self) -> Any:
            """Make the changes, and give the value for `as`."""

        def _exit(self, has_failed: bool) -> None:
            """Do any last work, before the undo steps. Ctrl-C may cut it short."""

        def __enter__(self) -> Any: ...
        def __exit__(self, *exception: Any) -> None: ...

    def on_exit(step: Callable[..., object], *arguments: Any) -> None:
        """Add an undo step to the scope that is being entered."""

    def acquire(take: Any, arguments: tuple[Any, ...], let_go: Callable[[Any], object]) -> Any:
        """Call a C function for a handle. Unless that is NULL, `let_go(handle)` is a step."""

else:
    from .._native import Scope, acquire, on_exit  # noqa: F401


class _FunctionScope(Scope, contextlib.ContextDecorator):
    pass


def scope(enter: Callable[..., Any]) -> Callable[..., Scope]:
    """A decorator that makes a context manager of a function, which serves as its `_enter`."""

    @functools.wraps(enter)
    def new_scope(*args: Any, **kwargs: Any) -> Scope:
        result = _FunctionScope()
        result._enter = functools.partial(enter, *args, **kwargs)  # type: ignore[method-assign]
        return result

    return new_scope


# The rest is for use inside `_enter`. Each effect lasts until the scope is left.


def include(other: Any) -> Any:
    """Enter another scope as a part of this one. Its `_exit` is not called."""
    return other._enter()


def assign(owner: Any, name: str, value: Any) -> None:
    """Set an attribute."""
    on_exit(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def insert(mapping: dict[Any, Any], key: Any, value: Any = None) -> None:
    """Add an item under a new key. Unlike `assign`, it suits scopes that end out of order."""
    on_exit(mapping.pop, key, None)
    mapping[key] = value
