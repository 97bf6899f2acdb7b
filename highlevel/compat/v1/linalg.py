"""TensorFlow 1's `linalg` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import linalg as _linalg

from ._spellings import norm

if _typing.TYPE_CHECKING:
    from highlevel.linalg import *  # type: ignore[assignment]
else:
    _lazy.attach(globals(), inherits=_linalg)
