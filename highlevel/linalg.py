"""TensorFlow's `linalg` namespace."""

import typing as _typing

from . import _lazy
from ._ops.clipping import global_norm
from ._ops.making import eye
from ._ops.neural import l2_normalize
from ._ops.products import einsum, matmul, matvec, tensordot
from ._ops.reducing import norm

if _typing.TYPE_CHECKING:
    from ._ops.decompositions import *
    from ._ops.matrices import *
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._ops.decompositions": "eigh eigvalsh lstsq matrix_rank pinv qr svd",
            "highlevel._ops.matrices": (
                "adjoint band_part cholesky cholesky_solve cross det diag diag_part inv logdet "
                "matrix_transpose normalize set_diag slogdet solve tensor_diag tensor_diag_part "
                "trace triangular_solve"
            ),
        },
    )
