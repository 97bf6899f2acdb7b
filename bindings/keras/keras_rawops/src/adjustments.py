"""The changes that a backend needs in Keras, and for which Keras has no hook."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from keras.src import initializers, optimizers
from keras.src.backend import config
from keras.src.optimizers.optimizer import BackendOptimizer

from . import tensorflow_stand_in, twins
from .optimizer import Optimizer


def _also_take_ours(module: Any, as_keras: Callable[[Any], Any]) -> None:
    get = module.get
    module.get = lambda identifier: get(as_keras(identifier))


def _scale_losses_for_ours() -> None:
    start = optimizers.LossScaleOptimizer.__init__

    @functools.wraps(start)
    def start_with_either(self: Any, inner_optimizer: Any, *args: Any, **kwargs: Any) -> None:
        start(self, twins.as_keras_optimizer(inner_optimizer), *args, **kwargs)

    optimizers.LossScaleOptimizer.__init__ = start_with_either


def _reshape_constants() -> None:
    """Ours takes a whole tensor's values in any shape, where Keras's only broadcasts them."""
    fill = initializers.Constant.__call__

    def fill_either(self: Any, shape: Any, dtype: Any = None) -> Any:
        if np.ndim(self.value) and np.size(self.value) == math.prod(shape):
            self = initializers.Constant(np.reshape(self.value, shape))
        return fill(self, shape, dtype)

    initializers.Constant.__call__ = fill_either


def adjust_keras() -> None:
    """Make them. It is called once, while Keras is imported."""
    config.PLUGGABLE_BACKENDS |= {"rawops"}  # Or Keras would ask the environment again and again.
    config._X64_BACKENDS |= {"rawops"}
    config.set_x64_mode(os.environ.get("KERAS_X64_MODE") or "explicit_x64")

    BackendOptimizer.__bases__ = (Optimizer,)
    _also_take_ours(optimizers, twins.as_keras_optimizer)
    _also_take_ours(initializers, twins.as_keras_initializer)
    _scale_losses_for_ours()
    _reshape_constants()
    tensorflow_stand_in.stand_in()
