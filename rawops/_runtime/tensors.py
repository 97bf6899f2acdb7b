"""The steps of conversion, indexing and dispatch, for code that has to take them one by one."""

from .._binding.dimensions import Dimension
from .._binding.dtypes import casts_within_kind
from .._binding.library import MAX_RANK
from .._binding.shapes import give_dimensions
from .._plugins import op_function
from .._tensors.convert import is_python_value, literal, placed, scalar
from .._tensors.dispatch import hold, run
from .._tensors.forms import form_of, packed_form
from .._tensors.indexing import FARTHEST, SliceSpec, boolean_mask, known_index, slice_spec
from .._tensors.operators import add, truediv
from .._tensors.tensor import Bits, address_of, adopt, bits_of, from_array, lent
from .._tensors.values import NUMBERS
