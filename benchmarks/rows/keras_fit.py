"""Keras's `fit` for one epoch of 100 steps, on each backend, from the same weights."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np

from ..row import Row

STEPS, BATCH, CLASSES = 100, 32, 10
Layers = Callable[[Any], list[Any]]


def _keras(backend: str) -> Any:
    if backend == "rawops":
        return import_module("highlevel.compat.v2").keras
    os.environ["KERAS_BACKEND"] = backend
    return import_module("keras")


def _dense(layers: Any) -> list[Any]:
    return [layers.Dense(128, "relu"), layers.Dense(64, "relu")]


def _recurrent(layers: Any) -> list[Any]:
    return [layers.LSTM(32)]


def _convolutional(layers: Any) -> list[Any]:
    blocks = ([layers.Conv2D(n, 3, activation="relu"), layers.MaxPooling2D()] for n in (16, 32))
    return [*(layer for block in blocks for layer in block), layers.Flatten()]


def prepared(backend: str, hidden: Layers, shape: tuple[int, ...]) -> Callable[[], float]:
    """A function that trains a new classifier for one more epoch, and gives the loss."""
    keras, random = _keras(backend), np.random.default_rng(0)
    labels = random.integers(CLASSES, size=STEPS * BATCH)
    centres = random.standard_normal((CLASSES, *shape), np.float32)
    samples = centres[labels] / 4 + random.standard_normal((len(labels), *shape), np.float32)

    head = keras.layers.Dense(CLASSES, "softmax")
    model = keras.Sequential([keras.Input(shape), *hidden(keras.layers), head])
    model.set_weights([random.uniform(-0.1, 0.1, tuple(w.shape)) for w in model.weights])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])

    options = {"batch_size": BATCH, "shuffle": False, "verbose": 0}
    return lambda: float(model.fit(samples, labels, **options).history["loss"][0])


def _timings(backend: str, hidden: Layers, shape: tuple[int, ...], loss: float) -> Iterator[float]:
    epoch = prepared(backend, hidden, shape)
    if not np.isclose(first := epoch(), loss, rtol=1e-3):
        raise AssertionError(f"the first epoch's loss is {first}, which is wrong")

    while True:
        start = time.perf_counter()
        epoch()
        yield time.perf_counter() - start


def _row(title: str, goal: float, hidden: Layers, shape: tuple[int, ...], loss: float) -> Row:
    """`loss` is that of the first epoch on TensorFlow's backend."""
    return Row(
        f"Keras fit, 100 steps: {title}",
        goals=(goal, goal),
        code={
            backend: functools.partial(_timings, backend, hidden, shape, loss)
            for backend in ("rawops", "tensorflow", "jax")
        },
    )


ROWS = [
    _row("64-128-64-10 network", 2, _dense, (64,), 2.0501),
    _row("LSTM of 32 over 20 steps", 1, _recurrent, (20, 16), 2.2753),
    _row("two convolutions, 28x28", 1, _convolutional, (28, 28, 1), 2.2981),
]
