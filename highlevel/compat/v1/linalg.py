"""TensorFlow 1's `linalg` namespace."""

import functools as _functools
import typing as _typing

from highlevel import _unsupported
from highlevel.linalg import einsum, global_norm, l2_normalize, matmul, matvec, tensordot

from ._spellings import norm

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
