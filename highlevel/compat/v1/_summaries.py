"""TensorFlow 1's summaries: ops that give a serialized message, and the writer that takes it."""

from __future__ import annotations

import functools
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import highlevel
from highlevel import GraphKeys
from highlevel._summaries import events, kinds, writers
from highlevel._summaries.events import Event, EventFile, Summary
from highlevel._summaries.kinds import Array
from highlevel._unsupported import refuse
from rawops import Tensor, errors
from rawops._runtime import TensorLike, convert, dtypes

_Keys = Iterable[str] | None


def _message_op(make: Callable[..., Any], values: Iterable[TensorLike], name: str) -> Tensor:
    """A string with the message `make(*arrays)`."""

    def serialized(*arrays: Array) -> Any:
        return make(*arrays).SerializeToString()

    return writers.scalar_from_python(serialized, list(map(convert, values)), dtypes.string, name)


def _summary(
    make: Callable[[str, Any], Any], name: str, value: TensorLike, keys: _Keys, family: str | None
) -> Tensor:
    """The tag is the node's name, which is unique in its graph."""
    name = re.sub(r"[^-/\w.]", "_", name, flags=re.ASCII).lstrip("/")

    with highlevel.name_scope(f"{family}/{name}" if family else name, values=[value]) as scope:
        tag = f"{family}/{scope[:-1]}" if family else scope[:-1]
        result = _message_op(functools.partial(make, tag), [value], scope)

    if result._eager is None:
        highlevel.add_to_collections([GraphKeys.SUMMARIES] if keys is None else keys, result)
    return result


def scalar(
    name: str, tensor: TensorLike, collections: _Keys = None, family: str | None = None
) -> Tensor:
    """The summary of a number. Like the others, it joins `GraphKeys.SUMMARIES` by default."""

    def make(tag: str, value: Array) -> Any:
        if np.ndim(value):
            raise errors.InvalidArgumentError(
                f"{tag} must be a scalar, but has shape {value.shape}"
            )
        return Summary(value=[{"tag": tag, "simple_value": float(value)}])

    return _summary(make, name, tensor, collections, family)


@functools.cache
def _bucket_limits() -> Array:
    """Each is a tenth further from zero than the one before."""
    positive = np.append(1e-12 * 1.1 ** np.arange(774), np.finfo(np.float64).max)
    return np.concatenate([-positive[::-1], [0], positive])


def _histogram_message(tag: str, values: Array) -> Any:
    values, limits = kinds.finite(tag, values), _bucket_limits()
    counts = np.bincount(np.searchsorted(limits[:-1], values, "right"), minlength=len(limits))
    is_kept = (counts > 0) | np.append(counts[1:] > 0, True)  # Empty neighbours become one.

    histogram = events.HistogramProto(
        min=values.min(initial=limits[-1]),
        max=values.max(initial=limits[0]),
        num=values.size,
        sum=values.sum(),
        sum_squares=np.square(values).sum(),
        bucket_limit=limits[is_kept],
        bucket=counts[is_kept],
    )
    return Summary(value=[{"tag": tag, "histo": histogram}])


def histogram(
    name: str, values: TensorLike, collections: _Keys = None, family: str | None = None
) -> Tensor:
    """The summary of how some finite values are spread."""
    return _summary(_histogram_message, name, values, collections, family)


def text(name: str, tensor: TensorLike, collections: _Keys = None) -> Tensor:
    """The summary of some strings."""
    make = functools.partial(kinds.text_message, description=None)
    return _summary(make, name, tensor, collections, None)


def _stretched(image: Array) -> Array:
    if image.dtype == np.uint8:
        return image

    is_good = np.isfinite(image).all(-1, keepdims=True)
    good = np.where(is_good, image, 0).astype(np.float32)
    top, offset = (127, 128) if good.min() < 0 else (255, 0)
    largest = np.abs(good).max()

    red = [255, 0, 0, 255][: image.shape[-1]]
    scaled = good * (top / largest if largest >= 1e-6 else 0) + offset
    return np.where(is_good, scaled, red).astype(np.uint8)


def image(
    name: str,
    tensor: TensorLike,
    max_outputs: int = 3,
    collections: _Keys = None,
    family: str | None = None,
) -> Tensor:
    """The summary of the first images in a batch.

    Each image of floats is scaled to fill the range of a byte. If it has negatives, 0 is grey.
    """

    def make(tag: str, batch: Array) -> Any:
        message = Summary()
        for number, pixels in enumerate(
            map(_stretched, kinds.first_images(tag, batch, max_outputs))
        ):
            fields = dict(zip(("height", "width", "colorspace"), pixels.shape, strict=True))
            message.value.add(
                tag=f"{tag}/image/{number}" if max_outputs > 1 else f"{tag}/image",
                image={**fields, "encoded_image_string": events.png(pixels)},
            )
        return message

    return _summary(make, name, tensor, collections, family)


def _merged(*strings: Any) -> Any:
    message = Summary.FromString(b"".join(b"".join(np.asarray(x, object).flat) for x in strings))
    seen = set()
    for value in message.value:
        if value.tag in seen:
            raise errors.InvalidArgumentError(f"two of the summaries have the tag {value.tag}")
        seen.add(value.tag)
    return message


def merge(
    inputs: Iterable[TensorLike], collections: _Keys = None, name: str | None = None
) -> Tensor:
    """One summary with the values of several, whose tags must differ."""
    result = _message_op(_merged, inputs, name or "Merge/MergeSummary")
    highlevel.add_to_collections(collections or (), result)
    return result


def merge_all(
    key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None
) -> Tensor | None:
    """The summaries in a collection of the graph as one, or None if there is none."""
    if highlevel.executing_eagerly():
        raise RuntimeError(
            "merge_all needs a graph: in eager mode, use `summary.create_file_writer`"
        )

    found = highlevel.get_collection(key, scope)
    return merge(found, name=name) if found else None


def all_v2_summary_ops() -> list[Tensor] | None:
    """The ops that write the graph's summaries of TensorFlow 2's kind. In eager mode, None."""
    return None if highlevel.executing_eagerly() else highlevel.get_collection(writers.COLLECTION)


class FileWriter:
    """Writes a new event file in a folder. Each event reaches the file at once."""

    def __init__(
        self,
        logdir: Any,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: None = None,
    ) -> None:
        refuse(session=session)
        self._logdir, self._suffix = os.fsdecode(logdir), filename_suffix or ""
        self._file: EventFile | None = None
        self.reopen()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)

    def get_logdir(self) -> str:
        """The folder."""
        return self._logdir

    def add_event(self, event: Any) -> None:
        """Write an `Event`."""
        self._add(event, None)

    def add_summary(self, summary: Any, global_step: int | None = None) -> None:
        """Write a `Summary`, or the bytes that a summary op gave."""
        message = Summary.FromString(summary) if isinstance(summary, bytes) else summary
        if not isinstance(message, Summary):
            raise TypeError(f"expected what a session gives for a summary, but got {summary!r:.80}")
        self._add(Event(summary=message), global_step)

    def add_graph(self, graph: Any, global_step: int | None = None, graph_def: Any = None) -> None:
        """Write a graph or a `GraphDef`."""
        self._add(events.graph_event(graph_def if graph is None else graph), global_step)

    def add_session_log(self, session_log: Any, global_step: int | None = None) -> None:
        """Write a `SessionLog`. After a START, TensorBoard drops the later steps that it had."""
        self._add(Event(session_log=session_log), global_step)

    def _add(self, event: Any, step: int | None) -> None:
        if self._file is None:
            warnings.warn("the FileWriter is closed: call `reopen` to write more", stacklevel=3)
        else:
            self._file.add(event, step)

    def flush(self) -> None:
        """Does nothing, since nothing waits to be written."""

    def close(self) -> None:
        """Finish the file."""
        file, self._file = self._file, None
        if file:
            file.close()

    def reopen(self) -> None:
        """After `close`, start another file."""
        self._file = self._file or EventFile(self._logdir, self._suffix)

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


class FileWriterCache:
    """One writer for each folder, which hooks share."""

    _writers: dict[str, FileWriter] = {}
    _lock = threading.RLock()

    @classmethod
    def get(cls, logdir: Any) -> FileWriter:
        """The folder's writer. A new one writes the default graph."""
        with cls._lock:
            key = os.fsdecode(logdir)
            if key not in cls._writers:
                cls._writers[key] = FileWriter(key, highlevel.get_default_graph())
            return cls._writers[key]

    @classmethod
    def clear(cls) -> None:
        """Close and forget them all."""
        with cls._lock:
            while cls._writers:
                cls._writers.popitem()[1].close()
