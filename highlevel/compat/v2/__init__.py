"""A stand-in for `tensorflow.compat.v2`."""

import functools as _functools
import typing as _typing

import highlevel as _highlevel
from highlevel import __version__, _unsupported, compat

from .. import _inheriting
from .._tensor_array import TensorArray
from .._variable import Variable

if _typing.TYPE_CHECKING:
    from highlevel import *  # type: ignore[assignment]
else:
    _inheriting.inherit(globals(), _highlevel)
    globals().pop("distribute", None)  # It may have been loaded, but it is not TensorFlow's.
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
