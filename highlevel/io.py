"""TensorFlow's `io` namespace."""

import functools as _functools
import typing as _typing

from . import _unsupported
from ._graphs.graph_def import write_graph

__all__ = ["write_graph"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
