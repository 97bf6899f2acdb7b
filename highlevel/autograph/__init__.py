"""Control over how `function` turns Python's control flow into graphs."""

from highlevel import _lazy
from highlevel._autograph.controls import set_verbosity, to_code, to_graph, trace

from . import experimental

_lazy.attach(globals())
