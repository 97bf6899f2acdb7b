"""TensorFlow 1's `graph_util` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel._models.freezing import convert_variables_to_constants, extract_sub_graph
from highlevel.graph_util import import_graph_def

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
