"""What Keras takes for TensorFlow, which it imports for some work on every backend.

It gets `highlevel.compat.v2`, unless the program itself has imported TensorFlow.
"""

from __future__ import annotations

import importlib
import sys
import types
import weakref
from typing import Any

from keras.src import backend
from keras.src.callbacks import TensorBoard
from keras.src.utils import backend_utils, module_utils

import highlevel as hl


def _real() -> Any:
    found = sys.modules.get("tensorflow")
    return None if found is None or found.Tensor is hl.Tensor else found


class _Absent:
    """A class of TensorFlow's that Keras tests values against, and that we do not have."""


_MISSING = {
    "RaggedTensor": _Absent,
    "TypeSpec": _Absent,
    "__internal__": types.SimpleNamespace(CompositeTensor=_Absent),
}


class _TensorFlow(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name in _MISSING and not _real():
            return _MISSING[name]
        return getattr(_real() or importlib.import_module("highlevel.compat.v2"), name)


def _backend_for_tables(name: str) -> Any:
    """Lookup and hashing layers call TensorFlow's backend on what `tensorflow` gave them."""
    if name != "tensorflow" or _real():
        raise AttributeError(f"module {backend.__name__!r} has no attribute {name!r}")
    return backend


def _settable(name: str) -> property:
    """An attribute for tensors, which have no dictionary. Keras's old functions set one."""
    values: dict[int, Any] = {}

    def get(tensor: hl.Tensor) -> Any:
        if id(tensor) not in values:
            raise AttributeError(name)
        return values[id(tensor)]

    def put(tensor: hl.Tensor, value: Any) -> None:
        values[id(tensor)] = value
        weakref.finalize(tensor, values.pop, id(tensor), None)

    return property(get, put)


def stand_in() -> None:
    """From now on Keras never imports TensorFlow."""
    tensorflow = module_utils.tensorflow.module = _TensorFlow("tensorflow")
    module_utils.tensorflow._available = True
    module_utils.gfile._available = False  # Keras wants it only for remote paths.
    backend.__getattr__ = _backend_for_tables
    hl.Tensor._keras_logits = _settable("_keras_logits")  # type: ignore[attr-defined]

    # In a graph of TensorFlow's, preprocessing layers turn to TensorFlow's backend.
    in_graph = backend_utils.in_tf_graph
    backend_utils.in_tf_graph = lambda: bool(_real()) and in_graph()

    write_model = TensorBoard._write_keras_model_summary  # It needs TensorFlow's `summary.write`.
    TensorBoard._write_keras_model_summary = lambda callback: _real() and write_model(callback)
    TensorBoard.summary = property(lambda _: tensorflow.summary)
