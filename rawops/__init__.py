"""TensorFlow's raw ops on a small C library: one function for each op, and `execute`."""

from . import errors, pickled
from ._binding import library as _library
from ._binding import pickling as _pickling
from ._binding import registry as _registry
from ._binding.dtypes import DType, as_dtype
from ._binding.library import (
    get_num_threads,
    instruction_set,
    reset_random_streams,
    set_num_threads,
)
from ._binding.registry import list_ops
from ._binding.shapes import TensorShape, TensorSpec
from ._graphs import host_kernel as _host_kernel
from ._ops import *
from ._plugins import get_include, load_op_library
from ._profile import profile
from ._tensors import indexing as _indexing
from ._tensors import operators as _operators
from ._tensors.convert import convert_to_tensor
from ._tensors.dispatch import execute
from ._tensors.dlpack import from_dlpack
from ._tensors.tensor import Tensor

__version__ = _library.text(_library.lib.ro_version())

_pickling.publish_package(
    __name__,
    released="_convert _dispatch _dlpack _dtypes _file_paths _graph_def _indexing _library _nodes "
    "_operand _operators _registry _shapes _tensor",
)
