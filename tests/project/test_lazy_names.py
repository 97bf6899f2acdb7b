"""Names that wait to be asked for cost nothing until then, and behave like any other."""

CHECK = """
import sys
import highlevel as hl, highlevel.compat.v1 as v1, highlevel.compat.v2 as v2
from highlevel import _lazy

sources = {source for waiting in _lazy._sources.values() for source in waiting.values()}
assert not sources & set(sys.modules), sources & set(sys.modules)

assert "distribute" in dir(hl) and hl.distribute.__name__ == "highlevel.distribute"
assert not hasattr(v1, "distribute") and not hasattr(v2, "distribute")

from highlevel import *
assert Variable is hl.Variable and (optimizers, train) == (hl.optimizers, hl.train)
assert make_ndarray is hl.make_ndarray

from highlevel.compat.v1 import *
assert train is v1.train and train.Saver is hl.train.Saver
assert (graph_util, logging) == (v1.graph_util, v1.logging)

from highlevel.compat.v2 import *
assert initializers is v2.initializers

from highlevel.io import *
assert TFRecordWriter is hl.io.TFRecordWriter and write_graph is hl.io.write_graph
"""


def test_importing_loads_none_of_them(run_python):
    run_python("-c", CHECK)
