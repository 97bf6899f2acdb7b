"""Which names of variable scopes are taken, so that a default name can be made unique."""

from __future__ import annotations

import itertools
from collections import ChainMap
from typing import Any

_clock = itertools.count(1)


def _numbered(name: str, number: int) -> str:
    return f"{name}_{number}" if number else name


class Openings:
    """A name is taken from when its scope opens until a scope around it closes.

    So a second pass through the same code finds the same default names. Each event has a time,
    which makes closing cost the same however many names it frees.
    """

    def __init__(self, events: ChainMap[tuple[str, str], Any] | None = None) -> None:
        self._events = ChainMap() if events is None else events

    def overlay(self) -> Openings:
        """One that starts like this, and whose changes leave this as it is."""
        return Openings(self._events.new_child())

    def open(self, name: str) -> None:
        """Take a name."""
        self._events["opened", name] = next(_clock)

    def close(self, name: str) -> None:
        """Free the names inside this one."""
        self._events["closed", name] = next(_clock)

    def unused(self, name: str) -> str:
        """The first of `name`, `name_1`, `name_2` and so on that is free."""
        around = (name[:end] for end, letter in enumerate(name) if letter == "/")
        since = max((self._events.get(("closed", outer), 0) for outer in around), default=0)
        searched, first = self._events.get(("searched", name), (0, 0))

        number = first if searched > since else 0
        while self._events.get(("opened", _numbered(name, number)), 0) > since:
            number += 1
        self._events["searched", name] = next(_clock), number
        return _numbered(name, number)
