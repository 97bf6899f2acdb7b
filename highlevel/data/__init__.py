"""TensorFlow's `data` namespace."""

from .. import _lazy
from .._data.dataset import Dataset, DatasetSpec, NumpyIterator
from .._data.files import TextLineDataset, TFRecordDataset
from .._data.iterator import Iterator, IteratorSpec
from . import experimental
from .experimental import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY

_lazy.attach(globals())
