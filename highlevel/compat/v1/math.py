"""TensorFlow 1's `math` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import math as _math

from ._neural import in_top_k, log_softmax, softmax
from ._spellings import (
    argmax,
    argmin,
    confusion_matrix,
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

if _typing.TYPE_CHECKING:
    from highlevel.math import *  # type: ignore[assignment]

else:
    _lazy.attach(globals(), inherits=_math)
