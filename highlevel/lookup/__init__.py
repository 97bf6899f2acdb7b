"""TensorFlow's `lookup` namespace: tables from keys to values."""

from .. import _lazy
from . import experimental
from ._initializers import KeyValueTensorInitializer, TextFileIndex, TextFileInitializer
from ._static import StaticHashTable, StaticVocabularyTable

_lazy.attach(globals())
