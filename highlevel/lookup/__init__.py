"""TensorFlow's `lookup` namespace: tables from keys to values."""

import typing as _typing

from .. import _lazy
from . import experimental
from ._initializers import KeyValueTensorInitializer, TextFileIndex, TextFileInitializer
from ._static import StaticHashTable, StaticVocabularyTable

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
