"""TensorFlow's `sparse` namespace."""

import typing as _typing

from . import _lazy
from ._sparse.functions import *
from ._sparse.tensor import SparseTensor

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
