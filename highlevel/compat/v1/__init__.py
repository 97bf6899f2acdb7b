"""A stand-in for `tensorflow.compat.v1`."""

import typing as _typing

import highlevel as _highlevel
from highlevel import _lazy
from highlevel.math import (
    cumprod,
    invert_permutation,
    is_non_decreasing,
    is_strictly_increasing,
    log_sigmoid,
)
from rawops._runtime.objects import publish_package as _publish_package
from rawops._runtime.tensors import Dimension

from .. import _keras, version
from .. import v2 as _v2
from .._dimensions import dimension_at_index, dimension_value
from . import (
    debugging,
    initializers,
    io,
    linalg,
    losses,
    math,
    metrics,
    nn,
    pickled,
    random,
)
from ._modes import *
from ._scopes import *
from ._spellings import *
from ._templates import make_template
from ._variables import *
from .debugging import *

__version__ = VERSION = version.VERSION

where_v2 = _highlevel.where
div_no_nan = math.divide_no_nan
floor_div = math.floordiv
lin_space = _highlevel.linspace
reverse_v2 = _highlevel.reverse

random_normal = random.normal
random_shuffle = random.shuffle
random_uniform = random.uniform
set_random_seed = random.set_seed
truncated_normal = random.truncated_normal

constant_initializer = initializers.constant
glorot_normal_initializer = initializers.glorot_normal
glorot_uniform_initializer = initializers.glorot_uniform
ones_initializer = initializers.ones
orthogonal_initializer = initializers.orthogonal
random_normal_initializer = initializers.random_normal
random_uniform_initializer = initializers.random_uniform
truncated_normal_initializer = initializers.truncated_normal
variance_scaling_initializer = initializers.variance_scaling
zeros_initializer = initializers.zeros

if _typing.TYPE_CHECKING:
    from highlevel._graphs.py_functions import py_func
    from highlevel._ops.decoding import read_file
    from highlevel._ops.features import (
        FixedLenFeature,
        FixedLenSequenceFeature,
        SparseFeature,
        VarLenFeature,
    )
    from highlevel._sparse.tensor import SparseTensorValue
    from highlevel._state.queues import FIFOQueue, QueueBase, RandomShuffleQueue
    from highlevel._summaries.events import (
        Event,
        HistogramProto,
        SessionLog,
        Summary,
        SummaryMetadata,
    )
    from highlevel.compat.v1._sparse import (
        convert_to_tensor_or_sparse_tensor,
        sparse_fill_empty_rows,
        sparse_placeholder,
        sparse_reduce_sum,
        sparse_reduce_sum_sparse,
        sparse_reorder,
        sparse_reshape,
        sparse_retain,
        sparse_segment_mean,
        sparse_segment_sqrt_n,
        sparse_segment_sum,
        sparse_slice,
        sparse_tensor_dense_matmul,
        sparse_tensor_to_dense,
        sparse_to_dense,
    )
    from highlevel.compat.v1._texts import (
        Print,
        decode_csv,
        decode_raw,
        parse_example,
        parse_single_example,
        reduce_join,
        string_join,
        string_split,
        string_strip,
        string_to_hash_bucket,
        string_to_hash_bucket_fast,
        string_to_number,
        substr,
    )
    from highlevel.linalg import cholesky, cholesky_solve, matrix_transpose, qr, svd, trace
    from highlevel.math import (
        accumulate_n,
        angle,
        bincount,
        conj,
        digamma,
        imag,
        lbeta,
        lgamma,
        polygamma,
        real,
        segment_max,
        segment_mean,
        segment_min,
        segment_prod,
        segment_sum,
        unsorted_segment_max,
        unsorted_segment_mean,
        unsorted_segment_min,
        unsorted_segment_prod,
        unsorted_segment_sqrt_n,
        unsorted_segment_sum,
    )

    from . import (
        app,
        autograph,
        data,
        flags,
        gfile,
        graph_util,
        image,
        logging,
        python_io,
        saved_model,
        sparse,
        strings,
        summary,
        train,
    )
    from ._images import (
        batch_to_space,
        batch_to_space_nd,
        depth_to_space,
        space_to_batch,
        space_to_depth,
    )
    from ._matrices import *  # type: ignore[no-redef]
    from ._messages import MetaGraphDef, TensorInfo
    from ._meta_graphs import wrap_function
    from ._partitions import (
        fixed_size_partitioner,
        min_max_variable_partitioner,
        variable_axis_size_partitioner,
    )
    from .image import random_crop

    # isort: split
    from highlevel.compat.v2 import *  # type: ignore[assignment, no-redef]
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._graphs.py_functions": "py_func",
            "highlevel._summaries.events": "Event HistogramProto SessionLog Summary "
            "SummaryMetadata",
            "highlevel._ops.decoding": "read_file",
            "highlevel._ops.features": "FixedLenFeature FixedLenSequenceFeature SparseFeature "
            "VarLenFeature",
            "highlevel._sparse.tensor": "SparseTensorValue",
            "highlevel.compat.v1._sparse": "convert_to_tensor_or_sparse_tensor "
            "sparse_fill_empty_rows sparse_placeholder sparse_reduce_sum sparse_reduce_sum_sparse "
            "sparse_reorder sparse_reshape sparse_retain sparse_segment_mean "
            "sparse_segment_sqrt_n sparse_segment_sum sparse_slice sparse_tensor_dense_matmul "
            "sparse_tensor_to_dense sparse_to_dense",
            "highlevel.compat.v1._texts": "Print decode_csv decode_raw parse_example "
            "parse_single_example reduce_join string_join string_split string_strip "
            "string_to_hash_bucket string_to_hash_bucket_fast string_to_number substr",
            "highlevel.compat.v1._images": (
                "batch_to_space batch_to_space_nd depth_to_space space_to_batch space_to_depth"
            ),
            "highlevel.compat.v1._partitions": (
                "fixed_size_partitioner min_max_variable_partitioner variable_axis_size_partitioner"
            ),
            "highlevel.compat.v1._messages": "MetaGraphDef TensorInfo",
            "highlevel.compat.v1._meta_graphs": "wrap_function",
            "highlevel.image": "random_crop",
            "highlevel._state.queues": "FIFOQueue QueueBase RandomShuffleQueue",
            "highlevel.compat.v1._matrices": (
                "cross diag diag_part matrix_band_part matrix_determinant matrix_diag "
                "matrix_diag_part matrix_inverse matrix_set_diag matrix_solve matrix_solve_ls "
                "matrix_triangular_solve self_adjoint_eig self_adjoint_eigvals"
            ),
            "highlevel._ops.decompositions": "qr svd",
            "highlevel._ops.matrices": "cholesky cholesky_solve matrix_transpose trace",
            "highlevel._ops.counting": "bincount",
            "highlevel._ops.segments": (
                "segment_max segment_mean segment_min segment_prod segment_sum "
                "unsorted_segment_max unsorted_segment_mean unsorted_segment_min "
                "unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum"
            ),
            "highlevel._ops.special": (
                "accumulate_n angle conj digamma imag lbeta lgamma polygamma real"
            ),
        },
        modules="app autograph data flags gfile graph_util image logging python_io "
        "saved_model sparse strings summary train",
        inherits=_v2,
    )
    _keras.offer(globals(), "keras")

_publish_package(__name__, released="_scopes")
