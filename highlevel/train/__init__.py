"""What training needs besides gradients and optimizers."""

import functools as _functools
import typing as _typing

from .. import _unsupported
from ._averages import ExponentialMovingAverage

__all__ = ["ExponentialMovingAverage"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
