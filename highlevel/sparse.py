"""TensorFlow's `sparse` namespace."""

from . import _lazy
from ._sparse.functions import *
from ._sparse.tensor import SparseTensor

_lazy.attach(globals())
