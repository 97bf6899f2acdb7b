"""TensorFlow's `graph_util` namespace."""

from . import _lazy
from ._graphs.graph_def import import_graph_def

_lazy.attach(globals())
