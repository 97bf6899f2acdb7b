"""TensorFlow's `strings` namespace. A string is any bytes."""

import typing as _typing

from . import _lazy
from ._ops.texts import *

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
