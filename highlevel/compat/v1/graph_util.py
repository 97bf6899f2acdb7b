"""TensorFlow 1's `graph_util` namespace."""

from highlevel import _lazy
from highlevel._models.freezing import convert_variables_to_constants, extract_sub_graph
from highlevel.graph_util import import_graph_def

_lazy.attach(globals())
