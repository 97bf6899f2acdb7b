"""TensorFlow's `linalg` namespace."""

import typing as _typing

from . import _lazy
from ._ops.clipping import global_norm
from ._ops.neural import l2_normalize
from ._ops.products import einsum, matmul, matvec, tensordot
from ._ops.reducing import norm

__all__ = ["einsum", "global_norm", "l2_normalize", "matmul", "matvec", "norm", "tensordot"]

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
