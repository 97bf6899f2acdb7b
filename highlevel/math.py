"""TensorFlow's `math` namespace."""

import typing as _typing

from . import _lazy
from ._ops.elementwise import *
from ._ops.neural import l2_normalize, log_sigmoid, log_softmax, softmax, softplus, softsign
from ._ops.ordering import (
    approx_max_k,
    approx_min_k,
    in_top_k,
    invert_permutation,
    is_non_decreasing,
    is_strictly_increasing,
    top_k,
)
from ._ops.reducing import *
from ._ops.reducing import (
    count_nonzero,
    cumprod,
    cumulative_logsumexp,
    reduce_euclidean_norm,
    reduce_std,
    reduce_variance,
)

if _typing.TYPE_CHECKING:
    from ._ops.counting import bincount, confusion_matrix, zero_fraction
    from ._ops.segments import *
    from ._ops.special import *
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._ops.counting": "bincount confusion_matrix zero_fraction",
            "highlevel._ops.segments": (
                "segment_max segment_mean segment_min segment_prod segment_sum "
                "unsorted_segment_max unsorted_segment_mean unsorted_segment_min "
                "unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum"
            ),
            "highlevel._ops.special": (
                "accumulate_n acos acosh angle asin asinh atan atan2 atanh conj cosh digamma "
                "erfcinv erfinv imag lbeta lgamma ndtri nextafter polygamma polyval real "
                "reciprocal_no_nan sinh tan xdivy xlog1py xlogy"
            ),
        },
    )
