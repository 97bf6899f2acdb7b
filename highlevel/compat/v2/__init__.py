"""A stand-in for `tensorflow.compat.v2`."""

import functools as _functools
import typing as _typing

from highlevel import *
from highlevel import __version__, _unsupported, compat

from .._tensor_array import TensorArray  # type: ignore[assignment]
from .._variable import Variable  # type: ignore[assignment]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
