"""The C library's graphs, functions and sessions, and running their prepared calls."""

from .._binding.deadline import deadline
from .._binding.registry import op_def
from .._graphs.graph import BodyCore, FunctionView, GraphCore, user_line
from .._graphs.graph_def import GraphDef, export_graph, import_graph
from .._graphs.nodes import certain_rank, session_or_default
from .._graphs.session import SessionCore
from .._tensors.dispatch import run_now, run_prepared
from .._tensors.tensor import element_dtype, retain
