"""The stage that works ahead of its consumer, on a thread that ends with the pass."""

from __future__ import annotations

import os
import queue
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from rawops import errors
from rawops._runtime.callbacks import eagerly, thread_cap

from .pipeline import Pipeline, at_least
from .structure import Element

AUTOTUNE = -1
_USUAL_DEPTH = 8


def prefetch(source: Pipeline, buffer_size: int) -> Pipeline:
    """The same elements, of which up to `buffer_size` are made before they are asked for."""
    at_least(AUTOTUNE, buffer_size=buffer_size)
    depth = _USUAL_DEPTH if buffer_size == AUTOTUNE else buffer_size

    def items() -> Iterator[Element]:
        elements = source.elements()
        if depth == 0 or thread_cap() == 1:
            return elements
        return iter(_Consumer(elements, depth).take, None)

    return Pipeline(items, source.size)


class _Consumer:
    """The thread knows it only weakly, so dropping it ends the thread."""

    def __init__(self, elements: Iterator[Element], depth: int) -> None:
        self._process = os.getpid()
        self._wishes: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._ready: queue.SimpleQueue[Any] = queue.SimpleQueue()

        arguments = elements, depth, self._wishes, self._ready, weakref.ref(self, self._wishes.put)
        threading.Thread(target=_produce, args=arguments, name="prefetch", daemon=True).start()

    def take(self) -> Element | None:
        """The next element, or the error that came in its place. None is the end."""
        if self._process != os.getpid():
            raise errors.FailedPreconditionError(
                "this iterator's `prefetch` thread stayed in the parent process: make another"
            )

        self._wishes.put(None)
        item = self._ready.get()
        if not isinstance(item, BaseException):
            return item  # type: ignore[no-any-return]
        try:
            raise item
        finally:
            del item  # With its traceback, it would be a cycle that keeps the thread.


def _produce(
    elements: Iterator[Element],
    depth: int,
    wishes: queue.SimpleQueue[Any],
    ready: queue.SimpleQueue[Any],
    consumer: weakref.ref[_Consumer],
) -> None:
    made = 0
    while (made < depth or wishes.get() is None) and consumer() is not None:
        made += 1
        try:
            with eagerly():
                ready.put(next(elements))
        except StopIteration:
            ready.put(None)
            return
        except BaseException as error:
            ready.put(error)
