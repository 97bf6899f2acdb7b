"""`Trackable`: the base of what a checkpoint looks inside."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Trackable:
    """An object whose attributes a checkpoint follows, and restores when they are set later."""

    _on_new_state: Callable[..., None] | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if self._on_new_state:
            self._on_new_state(name)

    def _checkpoint_children(self) -> dict[str, object]:
        return vars(self)
