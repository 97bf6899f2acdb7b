"""TensorFlow's `nn` namespace."""

import functools as _functools
import typing as _typing

from . import _unsupported
from ._ops.elementwise import sigmoid, tanh
from ._ops.indexing import embedding_lookup
from ._ops.neural import *
from ._ops.ordering import in_top_k, top_k

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
