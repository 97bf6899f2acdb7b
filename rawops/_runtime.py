"""What `highlevel` uses of this package besides its public names. It is not for users."""

from ._binding import dtypes, mode, scopes
from ._binding.dimensions import Dimension
from ._binding.dtypes import DTypeLike, casts_within_kind
from ._binding.library import MAX_RANK
from ._binding.pickling import publish, publish_package
from ._binding.registry import op_def
from ._binding.shapes import ShapeLike, give_dimensions
from ._binding.twofold import twofold
from ._binding.weak import WeakValues, expiring
from ._files import checkpoints as files
from ._files.paths import STATE_FILE, CheckpointState, PathLike, is_bundle, read_state, state_text
from ._graphs.autodiff import (
    RawGradient,
    Step,
    TapeCore,
    graph_gradients,
    record_step,
    register_rule,
)
from ._graphs.graph import BodyCore, FunctionView, GraphCore, graph_for, user_line
from ._graphs.graph_def import GraphDef, export_graph, import_graph
from ._graphs.nodes import (
    GraphTensor,
    Operation,
    certain_rank,
    certain_shape,
    session_or_default,
    static_value,
)
from ._graphs.session import SessionCore
from ._plugins import op_function
from ._tensors import shortcuts
from ._tensors.convert import (
    convert,
    convert_near,
    is_python_value,
    literal,
    operands,
    placed,
    scalar,
)
from ._tensors.dispatch import hold, run, run_now, run_prepared
from ._tensors.forms import form_of, packed_form
from ._tensors.indexing import FARTHEST, SliceSpec, boolean_mask, known_index, slice_spec
from ._tensors.operand import Operand, TensorLike
from ._tensors.operators import add, truediv
from ._tensors.tensor import (
    Bits,
    EagerTensor,
    adopt,
    bits_of,
    element_dtype,
    from_array,
    lent,
)
from ._tensors.values import NUMBERS
