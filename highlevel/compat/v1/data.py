"""TensorFlow 1's `data` namespace."""

from highlevel import _lazy
from highlevel.data import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    DatasetSpec,
    NumpyIterator,
    experimental,
)

from ._iterators import (
    Dataset,
    Iterator,
    TextLineDataset,
    TFRecordDataset,
    get_output_classes,
    get_output_shapes,
    get_output_types,
    make_initializable_iterator,
    make_one_shot_iterator,
)

_lazy.attach(globals())
