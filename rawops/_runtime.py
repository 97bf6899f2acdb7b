"""What `highlevel` uses of this package besides its public names. It is not for users."""

from . import _dtypes as dtypes
from . import _mode as mode
from ._convert import convert, convert_near, is_python_value, operands
from ._dtypes import DTypeLike, casts_within_kind
from ._indexing import SliceSpec, boolean_mask, known_index, slice_spec, slice_variable
from ._operand import Operand, TensorLike
from ._operators import truediv
from ._registry import op_def
from ._resource import ADD, ASSIGN, DIV, MUL, SUB, VariableCore, new_handle
from ._shapes import ShapeLike
from ._tensor import EagerTensor, from_text
