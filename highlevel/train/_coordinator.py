"""`Coordinator`: stopping a group of threads together."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from rawops import errors


class Coordinator:
    """Lets any thread ask all to stop, and brings the first exception to the one that joins them.

    An exception of one of `clean_stop_exception_types`, by default `OutOfRangeError`, only stops.
    """

    def __init__(self, clean_stop_exception_types: Iterable[type] | None = None) -> None:
        given = clean_stop_exception_types
        self._clean = (errors.OutOfRangeError,) if given is None else tuple(given)
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._threads: set[threading.Thread] = set()
        self._error: BaseException | None = None
        self._joined = False

    @property
    def joined(self) -> bool:
        """Whether `join` has finished."""
        return self._joined

    def request_stop(self, ex: Any = None) -> None:
        """Ask the threads to stop. `ex` is an exception or a `sys.exc_info()`, for `join` to raise.

        After `join` nobody would, so then it is raised here.
        """
        error = ex[1] if isinstance(ex, tuple) and len(ex) == 3 else ex
        if error is not None and not isinstance(error, BaseException):
            error = ValueError(f"ex must be an exception or a sys.exc_info(), not {ex!r:.80}")
        if isinstance(error, self._clean):
            error = None

        with self._lock:
            if self._joined and error is not None:
                raise error
            if not self._stop.is_set():
                self._error = error
            self._stop.set()

    def clear_stop(self) -> None:
        """Take back any request to stop, so that the coordinator can be used again."""
        with self._lock:
            self._joined, self._error = False, None
            self._stop.clear()

    def should_stop(self) -> bool:
        """Whether a stop has been requested."""
        return self._stop.is_set()

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        """Wait for a request to stop, and tell whether one came in time."""
        return self._stop.wait(timeout)

    @contextlib.contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        """A context that turns an exception into a request to stop."""
        try:
            yield
        except BaseException as error:
            self.request_stop(error)

    def register_thread(self, thread: threading.Thread) -> None:
        """Have `join` wait for this thread too."""
        with self._lock:
            self._threads.add(thread)

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        """Wait for these threads and the registered ones, and raise the first exception reported.

        Once a stop is requested they have `stop_grace_period_secs` to end. Any that outlives that
        is a `RuntimeError`, unless `ignore_live_threads`.
        """
        with self._lock:
            waiting = self._threads.union(threads or ())

        for thread in waiting:
            while thread.is_alive() and not self.should_stop():
                thread.join(0.05)

        deadline = time.monotonic() + stop_grace_period_secs
        for thread in filter(threading.Thread.is_alive, waiting):
            thread.join(min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX))

        with self._lock:
            self._joined, self._threads = True, set()
        self.raise_requested_exception()

        if not ignore_live_threads and (names := [t.name for t in waiting if t.is_alive()]):
            raise RuntimeError(f"the coordinator stopped with threads still running: {names}")

    def raise_requested_exception(self) -> None:
        """Raise the exception that came with the request to stop, if one did."""
        if self._error is not None:
            raise self._error
