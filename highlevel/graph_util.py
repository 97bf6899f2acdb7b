"""TensorFlow's `graph_util` namespace."""

import typing as _typing

from . import _lazy
from ._graphs.graph_def import import_graph_def

__all__ = ["import_graph_def"]

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
