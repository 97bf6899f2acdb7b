"""The changes that a backend needs in Keras, and for which Keras has no hook."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from keras.src import initializers, optimizers
from keras.src.backend import config
from keras.src.optimizers.optimizer import BackendOptimizer

from . import tensorflow_stand_in, twins
from .optimizer import Optimizer


def _also_take_ours(module: Any, as_keras: Callable[[Any], Any]) -> None:
    get = module.get
    module.get = lambda identifier: get(as_keras(identifier))


def adjust_keras() -> None:
    """Make them. It is called once, while Keras is imported."""
    config.PLUGGABLE_BACKENDS |= {"rawops"}  # Or Keras would ask the environment again and again.
    config._X64_BACKENDS |= {"rawops"}
    config.set_x64_mode(os.environ.get("KERAS_X64_MODE") or "explicit_x64")

    BackendOptimizer.__bases__ = (Optimizer,)
    _also_take_ours(optimizers, twins.as_keras_optimizer)
    _also_take_ours(initializers, twins.as_keras_initializer)
    tensorflow_stand_in.stand_in()
