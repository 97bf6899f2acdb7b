"""The older places of some names of `data`."""

from rawops import Tensor as _Tensor

from .. import _lazy
from .._data import dataset as _dataset
from .._data import pipeline as _pipeline
from .._data.prefetching import AUTOTUNE

INFINITE_CARDINALITY, UNKNOWN_CARDINALITY = _pipeline.INFINITE, _pipeline.UNKNOWN


def cardinality(dataset: _dataset.Dataset) -> _Tensor:
    """The same as `dataset.cardinality()`."""
    return dataset.cardinality()


_lazy.attach(globals())
