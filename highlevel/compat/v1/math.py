"""TensorFlow 1's `math` namespace."""

import functools as _functools
import typing as _typing

from highlevel import _unsupported
from highlevel import math as _math

from .. import _inheriting
from ._neural import in_top_k, log_softmax, softmax
from ._spellings import (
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

if _typing.TYPE_CHECKING:
    from highlevel.math import *  # type: ignore[assignment]
else:
    _inheriting.inherit(globals(), _math)
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
