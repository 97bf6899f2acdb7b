"""The tables that can change."""

import typing as _typing

from .. import _lazy
from ._mutable import DenseHashTable, MutableHashTable

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
