"""TensorFlow 1's `linalg` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel.linalg import einsum, global_norm, l2_normalize, matmul, matvec, tensordot

from ._spellings import norm

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
