"""TensorFlow 1's `sparse` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import sparse as _sparse_v2

from . import _sparse

matmul = _sparse_v2.sparse_dense_matmul
placeholder = _sparse.sparse_placeholder
reduce_sum, reduce_sum_sparse = _sparse.sparse_reduce_sum, _sparse.sparse_reduce_sum_sparse
segment_sum, segment_mean = _sparse.sparse_segment_sum, _sparse.sparse_segment_mean
segment_sqrt_n = _sparse.sparse_segment_sqrt_n

if _typing.TYPE_CHECKING:
    from highlevel.sparse import *
else:
    _lazy.attach(globals(), inherits=_sparse_v2)
