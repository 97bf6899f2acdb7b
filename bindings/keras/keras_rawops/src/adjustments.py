"""The changes that a backend needs in Keras, and for which Keras has no hook."""

from __future__ import annotations

import importlib
import os
import sys
import types
from typing import Any

from keras.src import optimizers
from keras.src.backend import config
from keras.src.callbacks import TensorBoard
from keras.src.optimizers.optimizer import BackendOptimizer
from keras.src.utils import backend_utils, module_utils

import highlevel as hl

from .optimizer import Optimizer, as_keras_optimizer


class _Absent:
    """A class of TensorFlow's that Keras tests values against, and that we do not have."""


class _TensorFlow(types.ModuleType):
    """What Keras takes for TensorFlow, which it uses on every backend if it finds it."""

    RaggedTensor = TypeSpec = _Absent
    __internal__ = types.SimpleNamespace(CompositeTensor=_Absent)

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("highlevel.compat.v2"), name)


def adjust_keras() -> None:
    """Make them. It is called once, while Keras is imported."""
    config.PLUGGABLE_BACKENDS |= {"rawops"}  # Or Keras would ask the environment again and again.
    _adjust_optimizers()

    config._X64_BACKENDS |= {"rawops"}
    config.set_x64_mode(os.environ.get("KERAS_X64_MODE") or "explicit_x64")

    tensorflow = sys.modules.get("tensorflow")
    if tensorflow is None or tensorflow.Tensor is hl.Tensor:
        _stand_in_for_tensorflow()


def _adjust_optimizers() -> None:
    BackendOptimizer.__bases__ = (Optimizer,)
    get = optimizers.get

    def get_either(identifier: Any) -> Any:
        is_ours = isinstance(identifier, hl.optimizers.Optimizer)
        return as_keras_optimizer(identifier) if is_ours else get(identifier)

    optimizers.get = get_either


def _stand_in_for_tensorflow() -> None:
    module_utils.tensorflow.module = _TensorFlow("tensorflow")
    module_utils.tensorflow._available = True
    module_utils.gfile._available = False  # Keras wants it only for remote paths.
    TensorBoard.summary = property(lambda _: hl.summary)

    # In a graph of TensorFlow's, preprocessing layers would turn to TensorFlow's backend.
    backend_utils.in_tf_graph = lambda: False
