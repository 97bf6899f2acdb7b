"""What `highlevel` uses of this package besides its public names. It is not for users."""

from . import _dtypes as dtypes
from . import _files as files
from . import _mode as mode
from ._autodiff import RawGradient, Step, TapeCore, graph_gradients, record_step, register_rule
from ._convert import convert, convert_near, is_python_value, literal, operands, placed
from ._dispatch import run, run_now, run_prepared
from ._dtypes import DTypeLike, casts_within_kind
from ._file_paths import STATE_FILE, CheckpointState, PathLike, is_bundle, read_state, state_text
from ._forms import form_of, packed_form
from ._graph import BodyCore, FunctionView, GraphCore, graph_for, user_line
from ._graph_def import GraphDef, export_graph, import_graph
from ._indexing import SliceSpec, boolean_mask
from ._nodes import (
    GraphTensor,
    Operation,
    certain_rank,
    certain_shape,
    session_or_default,
    static_value,
)
from ._operand import Operand, TensorLike
from ._operators import truediv
from ._plugins import op_function
from ._registry import op_def
from ._session import SessionCore, read_variable, temporary_variable
from ._shapes import ShapeLike
from ._tensor import (
    Bits,
    EagerTensor,
    bits_of,
    element_dtype,
    from_array,
    from_text,
    lent,
)
from ._variable import ADD, ASSIGN, DIV, MUL, SUB, VariableCore, new_handle
from ._variable_slice import Slicing, slice_of
