"""TensorFlow's `graph_util` namespace."""

import functools as _functools
import typing as _typing

from . import _unsupported
from ._graphs.graph_def import import_graph_def

__all__ = ["import_graph_def"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
