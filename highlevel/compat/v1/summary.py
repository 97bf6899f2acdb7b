"""TensorFlow 1's `summary` namespace."""

from highlevel import _lazy
from highlevel._summaries.events import Event, SessionLog, Summary

from ._summaries import (
    FileWriter,
    FileWriterCache,
    all_v2_summary_ops,
    histogram,
    image,
    merge,
    merge_all,
    scalar,
    text,
)

_lazy.attach(globals())
