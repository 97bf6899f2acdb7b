"""How other objects hold variables: as their attributes, or by standing for one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def unwrapped(value: Any) -> Any:
    """The variable that a value stands for, as one of Keras's does. Any other value stays."""
    return value._as_variable() if hasattr(value, "_as_variable") else value


class Trackable:
    """An object whose attributes a checkpoint follows, and restores when they are set later."""

    _on_new_state: Callable[..., None] | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if self._on_new_state:
            self._on_new_state(name)

    def _checkpoint_children(self) -> dict[str, object]:
        return vars(self)
