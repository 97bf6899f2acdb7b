"""Programs get Keras on our backend with nothing to set, and the guide's examples run."""

from pathlib import Path

import manual

GUIDE = Path(__file__).parents[2] / "docs/guides/keras.md"

SCRIPT = """
import os
import keras
import numpy as np
import tensorflow as tf
import tensorflow.keras.backend as K
from tensorflow.keras import layers
from tensorflow.keras.preprocessing.sequence import pad_sequences

assert keras.backend.backend() == "rawops" and "KERAS_BACKEND" not in os.environ
assert layers.Dense is keras.layers.Dense and tf.losses.Huber is keras.losses.Huber

model = keras.Sequential([layers.Rescaling(0.5), layers.RandomFlip(), layers.Flatten()])
print(K.sum(model.predict(np.ones((2, 2, 2, 1)), verbose=0)).numpy())
"""


def test_rawops_run_chooses_the_backend(run_python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert run_python("-m", "rawops", "run", "script.py").stdout == "4.0\n"


def test_the_guide_runs(run_python, tmp_path):
    (tmp_path / "guide.py").write_text(manual.script(GUIDE.read_text(), "python keras"))
    run_python("guide.py")
