"""TensorFlow's `math` namespace."""

import typing as _typing

from . import _lazy
from ._ops.elementwise import *
from ._ops.neural import l2_normalize, log_sigmoid, log_softmax, softmax, softplus, softsign
from ._ops.ordering import in_top_k, top_k
from ._ops.reducing import *
from ._ops.reducing import (
    bincount,
    count_nonzero,
    cumprod,
    reduce_std,
    reduce_variance,
    unsorted_segment_max,
    unsorted_segment_mean,
    unsorted_segment_min,
    unsorted_segment_prod,
    unsorted_segment_sum,
)

if _typing.TYPE_CHECKING:
    from ._ops.special import *
    from ._ops.summing import *
else:
    _lazy.attach(
        globals(),
        {
            "highlevel._ops.special": (
                "acos acosh angle asin asinh atan atan2 atanh conj cosh digamma erfcinv erfinv "
                "imag lbeta lgamma ndtri nextafter polygamma polyval real reciprocal_no_nan "
                "sinh tan xdivy xlog1py xlogy"
            ),
            "highlevel._ops.summing": (
                "accumulate_n approx_max_k approx_min_k confusion_matrix cumulative_logsumexp "
                "invert_permutation is_non_decreasing is_strictly_increasing "
                "reduce_euclidean_norm segment_max segment_mean segment_min segment_prod "
                "segment_sum unsorted_segment_sqrt_n zero_fraction"
            ),
        },
    )
