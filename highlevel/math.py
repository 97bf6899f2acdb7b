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

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
