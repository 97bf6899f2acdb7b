"""TensorFlow 1's `math` namespace."""

from highlevel.math import *

from ._spellings import (  # type: ignore[assignment]
    argmax,
    argmin,
    count_nonzero,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)
from .nn import in_top_k, log_softmax, softmax
