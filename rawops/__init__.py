"""TensorFlow's raw ops on a small C library: one function for each op, and `execute`."""

from . import _indexing, _library, _operators, _registry, errors
from ._convert import convert_to_tensor
from ._dispatch import execute
from ._dlpack import from_dlpack
from ._dtypes import DType, as_dtype
from ._library import get_num_threads, instruction_set, reset_random_streams, set_num_threads
from ._ops import *
from ._plugins import get_include, load_op_library
from ._profile import profile
from ._registry import list_ops
from ._shapes import TensorShape, TensorSpec
from ._tensor import Tensor

__version__ = _library.text(_library.lib.ro_version())
