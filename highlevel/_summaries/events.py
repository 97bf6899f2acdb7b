"""Event files: TFRecord files of the `tensorboard` package's messages.

That package's own file writer would import TensorFlow wherever it is installed, so we use ours.
"""

from __future__ import annotations

import io
import itertools
import os
import platform
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._system import gfile
from .._system.records import TFRecordWriter, read_records

try:
    from PIL import Image
    from tensorboard.compat.proto.event_pb2 import Event, SessionLog
    from tensorboard.compat.proto.summary_pb2 import HistogramProto, Summary, SummaryMetadata
    from tensorboard.plugins.histogram.summary_v2 import histogram_pb
    from tensorboard.plugins.image.metadata import create_summary_metadata as image_metadata
    from tensorboard.plugins.scalar.summary_v2 import scalar_pb
    from tensorboard.plugins.text.summary_v2 import text_pb
    from tensorboard.util.tensor_util import make_tensor_proto
except ImportError as error:
    raise ImportError("summaries need TensorBoard: pip install 'rawops[tensorboard]'") from error

__all__ = ["Event", "HistogramProto", "SessionLog", "Summary", "SummaryMetadata"]
__all__ += ["histogram_pb", "image_metadata", "make_tensor_proto", "scalar_pb", "text_pb"]

_file_numbers = itertools.count()


class EventFile:
    """A new file in a folder. Each event reaches it at once, so a crash loses none."""

    def __init__(self, logdir: Any, suffix: str) -> None:
        gfile.makedirs(logdir)
        unique = f"{int(time.time())}.{platform.node()}.{os.getpid()}.{next(_file_numbers)}"
        self._records = TFRecordWriter(gfile.join(logdir, f"events.out.tfevents.{unique}{suffix}"))
        self.add(Event(file_version="brain.Event:2"))

    def add(self, event: Any, step: int | None = None) -> None:
        """Write an event, with the time and the step."""
        event.wall_time = event.wall_time or time.time()
        if step is not None:
            event.step = int(step)
        self._records.write(event.SerializeToString())
        self._records.flush()

    def close(self) -> None:
        """Finish the file."""
        self._records.close()


def read_events(path: Any) -> Iterator[Any]:
    """The events in a file."""
    return map(Event.FromString, read_records(path))


def graph_event(graph: Any) -> Any:
    """The event for a graph or a `GraphDef`."""
    graph_def = graph.as_graph_def() if hasattr(graph, "as_graph_def") else graph
    if not hasattr(graph_def, "SerializeToString"):
        raise TypeError(f"expected a Graph or a GraphDef, but got {graph!r:.80}")
    return Event(graph_def=graph_def.SerializeToString())


def png(pixels: np.ndarray[Any, Any]) -> bytes:
    """An image of bytes, whose shape is [height, width, channels], as a PNG file."""
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(file, "PNG")
    return file.getvalue()
