"""What the adapters to TensorFlow 1's signatures share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def either(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """An argument that has two spellings."""
    if value is not None and old_value is not None:
        raise ValueError(f"{name} and {old_name} are the same argument, so give only one")
    return value if old_value is None else old_value


def named_after(original: Callable[..., Any], adapter: Callable[..., Any]) -> Callable[..., Any]:
    """The adapter, with the original's name and docstring. Its signature stays its own."""
    adapter.__name__ = adapter.__qualname__ = original.__name__
    adapter.__doc__ = original.__doc__
    return adapter
