"""What pickles name that has no other public path. Programs have no use for these names."""

from ._binding.shapes import Dimension
from ._files.paths import CheckpointState
from ._graphs.graph_def import GraphDef, NodeDef
from ._graphs.nodes import Operation
from ._profile import OpTotal
from ._tensors.indexing import boolean_mask
from ._tensors.operand import Reference
from ._tensors.operators import truediv
from ._tensors.tensor import EagerTensor, ReadOnlyError, _unpickle
