"""TensorFlow's `nn` namespace."""

import typing as _typing

from . import _lazy
from ._ops.elementwise import sigmoid, tanh
from ._ops.indexing import embedding_lookup
from ._ops.neural import *
from ._ops.ordering import in_top_k, top_k

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
