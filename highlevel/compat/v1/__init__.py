"""A stand-in for `tensorflow.compat.v1`."""

import functools as _functools
import typing as _typing

from highlevel import __version__, _unsupported
from highlevel.compat.v2 import *

from ._modes import *

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
