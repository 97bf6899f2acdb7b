"""TensorFlow's `io` namespace."""

import typing as _typing

from . import _lazy
from ._graphs.graph_def import write_graph

__all__ = ["write_graph"]

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
