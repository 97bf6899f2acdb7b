"""Exceptions of two classes, for mistakes where programs expect either."""

from __future__ import annotations

import functools
from typing import Any

from ..errors import OpError


def twofold(tensorflows: type[Exception], ours: type[Exception], message: str) -> Exception:
    """An exception of TensorFlow's class, and under its name, that is also of another."""
    return _class_of(tensorflows, ours)(message)  # type: ignore[arg-type]


@functools.cache
def _class_of(tensorflows: type[Exception], ours: type[Exception]) -> type[Exception]:
    def reduce(self: Exception) -> tuple[Any, ...]:
        return twofold, (tensorflows, ours, str(self))

    # A built-in class would not pass `__init__` on, and KeyError would quote the message.
    bases = (tensorflows, ours) if issubclass(tensorflows, OpError) else (ours, tensorflows)
    members = {"__module__": tensorflows.__module__, "__str__": Exception.__str__}
    return type(tensorflows.__name__, bases, members | {"__reduce__": reduce})
