"""These tests run where Keras is installed and TensorFlow is not: see `make test-keras`."""

import numpy as np
import pytest

import highlevel.compat.v2 as tf

tf.keras  # noqa: B018 (It imports Keras on our backend, before any test does.)


@pytest.fixture
def samples():
    """Inputs and targets for `network`."""
    random = np.random.default_rng(0)
    return random.standard_normal((8, 3), np.float32), random.standard_normal((8, 1), np.float32)


@pytest.fixture
def network():
    """Makes a compiled model with new weights, which has no variables yet unless it is `built`."""

    def make(optimizer="adam", built=True):
        layers = tf.keras.layers
        start = [tf.keras.Input([3])] if built else []
        model = tf.keras.Sequential([*start, layers.Dense(3, "tanh"), layers.Dense(1)])
        model.compile(optimizer, "mse")
        return model

    return make
