"""Keras models at a batch of 1, with NumPy in and out: as SavedModels, and converted for LiteRT.

The first run has TensorFlow export each one, with random weights, into build/bench-models.
"""

from __future__ import annotations

import functools
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..row import Code, Row

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "build/bench-models"
SHAPES = {"MobileNetV2": (1, 224, 224, 3), "ResNet50": (1, 224, 224, 3), "Dense": (1, 32)}

OPEN = "from benchmarks.rows.serving import exported\nfolder = exported({name!r})\n"
SAVED = """
model = tf.saved_model.load(str(folder / "model"))
serve = model.signatures["serving_default"]
"""
LITE = """
lite = litert.Interpreter(str(folder / "model.tflite"), num_threads=threads)
lite.allocate_tensors()
first, last = lite.get_input_details()[0]["index"], lite.get_output_details()[0]["index"]
"""


def example(name: str, _random: Any = None) -> Any:
    """The input of a model."""
    return np.random.default_rng(0).random(SHAPES[name], np.float32)


def _network(name: str) -> Any:
    """Its outputs have unit length, so that one tolerance suits every model."""
    keras = import_module("keras")
    keras.utils.set_random_seed(0)
    x = keras.Input(SHAPES[name][1:], name="x")

    if name == "Dense":
        hidden = keras.layers.Dense(64, "relu")(keras.layers.Dense(64, "relu")(x))
        y = keras.layers.Dense(4)(hidden)
    else:
        y = getattr(keras.applications, name)(weights=None, classifier_activation=None)(x)

    network, random = keras.Model(x, keras.layers.UnitNormalization()(y)), np.random.default_rng(0)
    for weight in network.weights:  # With their first statistics, deep layers give only zeros.
        if weight.name in ("beta", "moving_variance"):
            weight.assign(random.uniform(0.3, 0.6, weight.shape))
    return network


def export(name: str) -> None:
    """Write a model's files. It imports TensorFlow, so it needs a process of its own."""
    tf, network, folder = import_module("tensorflow"), _network(name), MODELS / name

    network.export(str(folder / "model"), verbose=False)
    converter = tf.lite.TFLiteConverter.from_saved_model(str(folder / "model"))
    (folder / "model.tflite").write_bytes(converter.convert())
    np.save(folder / "expected.npy", network(example(name)).numpy())


def exported(name: str) -> Path:
    """The folder with a model's two forms, and with Keras's answer for its example."""
    folder = MODELS / name
    if not (folder / "expected.npy").exists():
        code = f"from {__name__} import export; export({name!r})"
        environment = {**os.environ, "KERAS_BACKEND": "tensorflow"}
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, check=True)
    return folder


def _served(title: str, name: str, goals: tuple[float, float]) -> Row:
    opening = OPEN.format(name=name)
    return Row(
        f"Model: {title}",
        goals,
        inputs={"np_x": functools.partial(example, name)},
        expected=f"{opening}out = np.load(folder / 'expected.npy')",
        tolerance=1e-3,
        code={
            "tf": Code("out = serve(x=np_x)['output_0'].numpy()", opening + SAVED),
            "litert": Code(
                "lite.set_tensor(first, np_x); lite.invoke(); out = lite.get_tensor(last)",
                opening + LITE,
            ),
        },
    )


def _first_answer(package: str, name: str) -> Iterator[float]:
    folder = exported(name)
    program = f"""if True:
        import sys, numpy as np, {package} as tf
        model = tf.saved_model.load(sys.argv[1] + "/model")
        x = np.random.default_rng(0).random({SHAPES[name]}, np.float32)
        y = model.signatures["serving_default"](x=x)["output_0"].numpy()
        assert np.allclose(y, np.load(sys.argv[1] + "/expected.npy"), 1e-3, 1e-5)
    """
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", program, folder], capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
        yield seconds[-1]
    while True:
        yield min(seconds)


ROWS = [
    _served("MobileNetV2, 224x224", "MobileNetV2", (3, 0.7)),
    _served("ResNet-50, 224x224", "ResNet50", (1.5, 0.9)),
    _served("32-64-64-4 network", "Dense", (25, 0.35)),
    Row(
        "Model: from process start to MobileNetV2's first answer",
        goals=(8, None),
        code={
            "rawops": functools.partial(_first_answer, "highlevel", "MobileNetV2"),
            "tensorflow": functools.partial(_first_answer, "tensorflow", "MobileNetV2"),
        },
    ),
]
