"""Variables, tensors and the functions on them, under TensorFlow's names."""

import typing as _typing

from rawops import (
    Tensor,
    TensorShape,
    TensorSpec,
    __version__,
    convert_to_tensor,
    errors,
    from_dlpack,
    load_op_library,
    profile,
)
from rawops._runtime.objects import publish_package as _publish_package

from . import (
    _lazy,
    config,
    debugging,
    dtypes,
    graph_util,
    initializers,
    io,
    linalg,
    math,
    nest,
    nn,
    pickled,
    random,
    raw_ops,
)
from ._autodiff.custom_gradient import *
from ._autodiff.gradients import *
from ._autodiff.recompute import *
from ._autodiff.tape import GradientTape
from ._checkpoints.saving import load, save
from ._graphs.cases import case, switch_case
from ._graphs.collecting import *
from ._graphs.context import ExecutionContext, GraphKeys
from ._graphs.control_flow import cond, while_loop
from ._graphs.function import function
from ._graphs.functional import *
from ._graphs.graph import *
from ._graphs.graph_def import import_graph_def
from ._graphs.session import *
from ._graphs.tensor_array import TensorArray
from ._ops.clipping import *
from ._ops.elementwise import *
from ._ops.elementwise import cast, clip_by_value
from ._ops.indexing import *
from ._ops.making import *
from ._ops.ordering import *
from ._ops.products import *
from ._ops.reducing import *
from ._ops.reducing import norm
from ._ops.shapes import *
from ._ops.tensors import *
from ._state.critical_section import CriticalSection
from ._state.module import Module
from ._state.variable import Variable
from .debugging import Assert, assert_equal, assert_greater, assert_less, assert_rank
from .dtypes import *

newaxis = None

zeros_initializer = initializers.Zeros
ones_initializer = initializers.Ones
constant_initializer = initializers.Constant
random_uniform_initializer = initializers.RandomUniform
random_normal_initializer = initializers.RandomNormal
truncated_normal_initializer = initializers.TruncatedNormal
glorot_uniform_initializer = initializers.GlorotUniform

if _typing.TYPE_CHECKING:
    from . import (
        autograph,
        bitwise,
        data,
        distribute,
        image,
        lookup,
        optimizers,
        queue,
        saved_model,
        sparse,
        strings,
        summary,
        test,
        train,
    )
    from ._graphs.py_functions import numpy_function, py_function
    from ._images.blocks import (
        batch_to_space,
        required_space_to_batch_paddings,
        space_to_batch,
        space_to_batch_nd,
    )
    from ._ops.counting import histogram_fixed_width
    from ._ops.printing import print
    from ._ops.protos import make_ndarray, make_tensor_proto
    from ._ops.repeating import meshgrid, repeat, reverse_sequence
    from ._ops.special import (
        acos,
        acosh,
        asin,
        asinh,
        atan,
        atan2,
        atanh,
        cosh,
        realdiv,
        sinh,
        tan,
        truncatediv,
        truncatemod,
    )
    from ._ops.texts import as_string
    from ._sparse.tensor import SparseTensor, SparseTensorSpec
    from ._state.keyed import KeyedVariable
    from ._state.store import Store
    from ._state.transactions import snapshot, transaction
    from ._system.log import get_logger
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._state.store": "Store",
            "highlevel._state.keyed": "KeyedVariable",
            "highlevel._state.transactions": "snapshot transaction",
            "highlevel._graphs.py_functions": "numpy_function py_function",
            "highlevel._system.log": "get_logger",
            "highlevel._ops.counting": "histogram_fixed_width",
            "highlevel._ops.printing": "print",
            "highlevel._ops.protos": "make_ndarray make_tensor_proto",
            "highlevel._ops.texts": "as_string",
            "highlevel._sparse.tensor": "SparseTensor SparseTensorSpec",
            "highlevel._images.blocks": (
                "batch_to_space required_space_to_batch_paddings space_to_batch space_to_batch_nd"
            ),
            "highlevel._ops.repeating": "meshgrid repeat reverse_sequence",
            "highlevel._ops.special": (
                "acos acosh asin asinh atan atan2 atanh cosh realdiv sinh tan truncatediv "
                "truncatemod"
            ),
        },
        modules="autograph bitwise data distribute image lookup optimizers queue "
        "saved_model sparse strings summary test train",
    )

_publish_package(
    __name__,
    released="_cases _context _control_flow _critical_section _custom_gradient _function "
    "_functional _gradients _graph _graph_def _module _ops.reducing _picture _saving _session "
    "_tape _tensor_array _variable",
)
