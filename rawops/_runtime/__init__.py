"""What `highlevel` uses of this package besides its public names. It is not for users.

A function on tensors needs only what is here. The modules beside this one serve the few files that
implement graphs, gradients, checkpoints and the fast paths.
"""

# Modules: the dtypes, where ops go, context managers, the system, files, and variables' C calls.
from .._binding import dtypes, mode, scopes, system
from .._files import checkpoints as files
from .._tensors import shortcuts

# isort: split
# Types.
from .._binding.dtypes import DTypeLike
from .._binding.shapes import ShapeLike
from .._files.paths import PathLike
from .._graphs.nodes import GraphTensor, Operation
from .._tensors.operand import Operand, TensorLike
from .._tensors.tensor import EagerTensor

# isort: split
# Functions.
from .._binding.twofold import twofold
from .._graphs.graph import graph_for
from .._graphs.nodes import static_value
from .._tensors.convert import convert, convert_near, operands
