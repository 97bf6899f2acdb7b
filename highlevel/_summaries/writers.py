"""TensorFlow 2's summary writers, and the settings that say where and when a thread writes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import rawops
from rawops import DType, Tensor, TensorSpec
from rawops._runtime import TensorLike, convert, dtypes, graph_for, mode, scopes
from rawops._runtime.callbacks import add_callback

from .._graphs.collecting import add_to_collection
from .._graphs.control_flow import cond
from .._graphs.graph import scoped_name
from .._unsupported import refuse
from .events import Event, EventFile, graph_event

COLLECTION = "_SUMMARY_V2"


class _Settings(threading.local):
    writer: SummaryWriter | None = None
    step: Any = None
    condition: Any = True


settings = _Settings()


class SummaryWriter:
    """What `create_file_writer` gives. Each summary reaches its file at once."""

    def __init__(self, file: EventFile | None) -> None:
        self._file = file
        self._is_closed = False

    @scopes.scope
    def as_default(self, step: TensorLike = None) -> SummaryWriter:
        """A context in which this thread's summaries go here, and perhaps have a default step."""
        self._check_open()
        scopes.assign(settings, "writer", self)
        if step is not None:
            scopes.assign(settings, "step", step)
        return self

    def set_as_default(self, step: TensorLike = None) -> None:
        """The same from now on."""
        self._check_open()
        settings.writer = self
        if step is not None:
            settings.step = step

    def init(self) -> Any:
        """Does nothing, since the file is open from the start. In a graph, an op."""
        return rawops.no_op(name="init_summary_writer")

    def flush(self) -> Any:
        """Does nothing, since nothing waits to be written. In a graph, an op."""
        return rawops.no_op(name="flush_summary_writer")

    def close(self) -> Any:
        """Finish the file. In a graph, an op that does so."""
        if graph := mode.current_graph():
            return add_callback(graph, self._close, [], [], "close_summary_writer")
        self._close()
        return None

    def _close(self) -> list[Tensor]:
        self._is_closed = True
        if self._file:
            self._file.close()
        return []  # The outputs of its op.

    def _check_open(self) -> None:
        if self._is_closed:
            raise RuntimeError("the summary writer is closed")


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
    experimental_trackable: bool = False,
    experimental_mesh: None = None,
) -> SummaryWriter:
    """A writer with a new event file in a folder, which is made if need be."""
    refuse(experimental_mesh=experimental_mesh)
    if logdir is None:
        raise ValueError("logdir must be a folder, but it is None")

    folder = logdir.numpy() if isinstance(logdir, Tensor) else logdir
    return SummaryWriter(EventFile(folder, ".v2" if filename_suffix is None else filename_suffix))


def create_noop_writer() -> SummaryWriter:
    """A writer that writes nothing."""
    return SummaryWriter(None)


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    """Does nothing, since nothing waits to be written. In a graph, an op."""
    return rawops.no_op(name=name)


@scopes.scope
def record_if(condition: Any) -> None:
    """A context whose summaries are written only if a bool, a tensor or a function says so."""
    scopes.assign(settings, "condition", condition)


def should_record_summaries() -> Tensor:
    """Whether a summary would be written here."""
    if settings.writer is None:
        return rawops.convert_to_tensor(False)
    condition = settings.condition
    return rawops.convert_to_tensor(condition() if callable(condition) else condition, dtypes.bool)


def set_step(step: TensorLike) -> None:
    """Set the step for this thread's summaries that are given none. A variable is followed."""
    settings.step = step


def get_step() -> Any:
    """What `set_step` was given, or None."""
    return settings.step


def graph(graph_data: Any) -> bool:
    """Write a graph or a `GraphDef`, such as that of a concrete function. Gives whether it did."""
    if mode.current_graph() is not None:
        raise ValueError("summary.graph works only in eager mode")

    file = settings.writer and settings.writer._file
    if not file or not should_record_summaries():
        return False
    file.add(graph_event(graph_data))
    return True


def scalar_from_python(
    function: Callable[..., Any], inputs: list[Tensor], dtype: DType, name: str
) -> Tensor:
    """`function` of the inputs' arrays, called at once or each time that their graph runs."""

    def call(*tensors: Tensor) -> list[Tensor]:
        return [convert(function(*(tensor.numpy() for tensor in tensors)))]

    graph = graph_for(inputs)
    if graph is None:
        return call(*inputs)[0]
    return add_callback(graph, call, inputs, [TensorSpec([], dtype)], name).outputs[0]


def _tag(name: str) -> str:
    graph = mode.current_graph()
    scopes = [each._scopes.name for each in graph._enclosing()] if graph else []
    return scoped_name("".join(reversed(scopes)) + name)


def record(name: str, step: TensorLike, make: Callable[..., Any], *values: TensorLike) -> Tensor:
    """Write the message `make(tag, *arrays)`, at once or when the graph runs, if that is wanted."""
    file = settings.writer and settings.writer._file
    if not file:
        return rawops.convert_to_tensor(False)

    tag, step = _tag(name), settings.step if step is None else step
    if step is None and settings.condition is not False:
        raise ValueError("a summary needs a step: pass one, or use `summary.experimental.set_step`")

    def write(step: Any, *arrays: Any) -> bool:
        file.add(Event(summary=make(tag, *arrays)), int(step))
        return True

    def written() -> Tensor:
        when = convert(step, dtypes.int64)
        tensors = [convert(x() if callable(x) else x) for x in values]
        return scalar_from_python(write, [when, *tensors], dtypes.bool, "summary")

    if isinstance(settings.condition, bool):
        result = written() if settings.condition else rawops.convert_to_tensor(False)
    else:
        result = cond(should_record_summaries(), written, lambda: convert(False))

    if result._eager is None and not result.graph.building_function:  # type: ignore[attr-defined]
        add_to_collection(COLLECTION, result)
    return result
