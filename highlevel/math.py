"""TensorFlow's `math` namespace."""

from ._ops.elementwise import *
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
