"""`QueueRunner`: threads that keep a session's queue full."""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from rawops import errors
from rawops._runtime import graph_for
from rawops._runtime.graphs import session_or_default

from .._graphs.collecting import add_to_collection
from .._graphs.context import GraphKeys
from .._graphs.graph import executing_eagerly
from .._unsupported import refuse
from ._coordinator import Coordinator


def _refuse_eager_mode() -> None:
    if executing_eagerly():
        raise RuntimeError("queue runners need a session's graph: in eager mode, use a dataset")


class QueueRunner:
    """Runs each of `enqueue_ops` over and over, on a thread of its own.

    A thread ends when its op raises one of `queue_closed_exception_types`, by default
    `OutOfRangeError`. The last to end that way closes the queue.
    """

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Sequence[Any] | None = None,
        close_op: Any = None,
        cancel_op: Any = None,
        queue_closed_exception_types: tuple[type[errors.OpError], ...] | None = None,
        queue_runner_def: None = None,
        import_scope: None = None,
    ) -> None:
        refuse(queue_runner_def=queue_runner_def, import_scope=import_scope)
        if not queue or not enqueue_ops:
            raise ValueError("a QueueRunner needs a queue and at least one op that enqueues")
        if graph_for([queue.queue_ref]) is None:
            _refuse_eager_mode()

        kinds = queue_closed_exception_types
        kinds = (errors.OutOfRangeError,) if kinds is None else kinds
        if not (isinstance(kinds, tuple) and kinds) or not all(
            issubclass(kind, errors.OpError) for kind in kinds
        ):
            raise TypeError(f"expected a tuple of classes of OpError, but got {kinds!r:.80}")

        self.queue, self.enqueue_ops = queue, list(enqueue_ops)
        self.close_op = queue.close() if close_op is None else close_op
        self.cancel_op = queue.close(True) if cancel_op is None else cancel_op
        self.queue_closed_exception_types = kinds
        self.exceptions_raised: list[Exception] = []

        self._lock = threading.Lock()
        self._running: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        """The queue's name."""
        return str(self.queue.name)

    def create_threads(
        self, sess: Any, coord: Coordinator | None = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        """The threads for a session, or none if it has some running.

        With `coord`, they report to it and obey it, and one more closes the queue when it stops.
        Without, their exceptions go to `exceptions_raised`.
        """
        with self._lock:
            if self._running.get(sess):
                return []
            self._running[sess] = len(self.enqueue_ops)
            self.exceptions_raised = []

        jobs: list[Any] = [(self._feed, (sess, op, coord)) for op in self.enqueue_ops]
        jobs += [(self._cancel_on_stop, (sess, coord))] if coord else []
        name = f"QueueRunnerThread-{self.name}"
        threads = [threading.Thread(None, job, name, args, daemon=daemon) for job, args in jobs]

        for thread in threads:
            if coord:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads

    def _feed(self, sess: Any, op: Any, coord: Coordinator | None) -> None:
        is_exhausted = False
        try:
            while not (coord and coord.should_stop()):
                sess.run(op)
        except self.queue_closed_exception_types:
            is_exhausted = True
        except Exception as error:
            if not coord:
                self.exceptions_raised.append(error)
                raise
            coord.request_stop(error)
        finally:
            with self._lock:
                self._running[sess] -= 1
                is_last = self._running[sess] == 0
            if is_exhausted and is_last:
                _close(sess, self.close_op)

    def _cancel_on_stop(self, sess: Any, coord: Coordinator) -> None:
        coord.wait_for_stop()
        _close(sess, self.cancel_op)


def _close(sess: Any, op: Any) -> None:
    with contextlib.suppress(errors.CancelledError, RuntimeError):  # It or the session is closed.
        sess.run(op)


def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """Add a runner to those of the default graph, for `start_queue_runners`."""
    add_to_collection(collection, qr)


def start_queue_runners(
    sess: Any = None,
    coord: Coordinator | None = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Make the threads of all the runners of a session's graph, and by default start them."""
    if sess is None:
        _refuse_eager_mode()

    sess = session_or_default(sess)
    runners = sess.graph.get_collection(collection)
    return [thread for r in runners for thread in r.create_threads(sess, coord, daemon, start)]
