"""The tables that can change."""

from .. import _lazy
from ._mutable import DenseHashTable, MutableHashTable

_lazy.attach(globals())
