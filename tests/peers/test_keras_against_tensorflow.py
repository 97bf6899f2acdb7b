"""Keras's files, checkpoints and exports go both ways between our backend and TensorFlow's."""

import importlib
import os
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

ROOT = Path(__file__).parents[2]

# Both sides run this. Each writes its files, and reads the other's into a model of its own.
SHARED = """
import numpy as np

keras = tf.keras
x = np.random.default_rng(0).integers(0, 9, (6, 4)).astype("int32")
y = x[:, :1] / 9

def network():
    layers = keras.layers
    ids = keras.Input([4], dtype="int32", name="ids")
    hidden = layers.Conv1D(3, 2)(layers.Embedding(9, 3)(ids))
    hidden = layers.BatchNormalization()(layers.LSTM(3)(hidden))
    model = keras.Model(ids, keras.Sequential([layers.Dense(2), layers.Dense(1)])(hidden))
    model.compile("adam", "mse")
    return model

def write(prefix):
    model = network()
    model.train_on_batch(x, y)
    model.save(f"{prefix}.keras")
    model.save_weights(f"{prefix}.weights.h5")
    tf.train.Checkpoint(model=model).write(prefix)
    np.save(prefix, model(x))
    return model

def check(prefix):
    loaded, filled, restored = keras.models.load_model(f"{prefix}.keras"), network(), network()
    filled.load_weights(f"{prefix}.weights.h5")
    tf.train.Checkpoint(model=restored).read(prefix).expect_partial()

    assert int(loaded.optimizer.iterations) == 1
    for model in (loaded, filled, restored):
        np.testing.assert_allclose(model(x), np.load(f"{prefix}.npy"), 1e-4, 1e-6)
"""

OURS = f"""
import sys
import highlevel.compat.v2 as tf
{SHARED}
check("theirs")
write("ours").export("exported", verbose=False)
assert "tensorflow" not in sys.modules
"""


def test_files_go_both_ways(run_python, tmp_path):
    tf = importlib.import_module("tensorflow")
    theirs = {"tf": tf}
    exec(SHARED, theirs)

    theirs["write"](str(tmp_path / "theirs"))
    run_python("-c", OURS, PYTHONPATH=os.pathsep.join([str(ROOT), str(ROOT / "bindings/keras")]))
    theirs["check"](str(tmp_path / "ours"))

    exported = tf.saved_model.load(str(tmp_path / "exported"))
    answer = exported.signatures["serving_default"](ids=tf.constant(theirs["x"]))["output_0"]
    for result in (answer, exported.serve(theirs["x"])):
        assert_allclose(result, np.load(tmp_path / "ours.npy"), 1e-4, 1e-6)
