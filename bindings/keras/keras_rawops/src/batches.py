"""The batches of an epoch, from all that `fit` takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from keras.src import tree
from keras.src.trainers import data_adapters
from keras.src.trainers.data_adapters import data_adapter_utils
from keras.src.trainers.data_adapters.data_adapter import DataAdapter
from keras.src.trainers.epoch_iterator import EpochIterator

import highlevel as hl

from .tensors import convert_to_numpy, is_tensor


def with_class_weights(batch: Any, class_weight: Any) -> tuple[Any, Any, Any]:
    """A batch in which each sample has the weight of its class."""
    x, y, sample_weight = data_adapter_utils.unpack_x_y_sample_weight(batch)
    if sample_weight is not None:
        raise ValueError("`sample_weight` and `class_weight` cannot be specified at the same time")
    if tree.is_nested(y):
        raise ValueError("`class_weight` is only supported for Models with a single output")
    return x, y, data_adapter_utils.class_weight_to_sample_weights(y, class_weight)


class _DatasetAdapter(DataAdapter):
    """One of our datasets. Its batches stay tensors."""

    def __init__(self, dataset: hl.data.Dataset, class_weight: Any) -> None:
        self._dataset, self._class_weight = dataset, class_weight

    def get_numpy_iterator(self) -> Iterator[Any]:
        for batch in self._dataset:
            yield with_class_weights(batch, self._class_weight) if self._class_weight else batch

    @property
    def num_batches(self) -> int | None:
        count = int(self._dataset.cardinality())
        return None if count < 0 else count


def epoch_iterator(
    x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None, **options: Any
) -> Any:
    """Keras's iterator, which gives the first step, the last step and the batches of each run."""
    if isinstance(x, hl.data.Dataset):
        if y is not None:
            data_adapters.raise_unsupported_arg("y", "the targets", "Dataset")
        if sample_weight is not None:
            data_adapters.raise_unsupported_arg("sample_weight", "the sample weights", "Dataset")
        return EpochIterator(_DatasetAdapter(x, class_weight), **options)

    # Keras shuffles by NumPy's kind of indexing.
    arrays = tree.map_structure(_as_array, (x, y, sample_weight))
    return EpochIterator(*arrays, class_weight=class_weight, **options)


def _as_array(x: Any) -> Any:
    return convert_to_numpy(x) if is_tensor(x) else x
