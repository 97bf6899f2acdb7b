"""TensorFlow loads what `ro_model_save` writes, with the values that C gave it."""

import pytest
import tensorflow as tf
from tensorflow_models import OBJECTS, SESSIONS

from rawops._commands import main


def test_a_trained_model_of_objects(tmp_path):
    assert main(["call", str(OBJECTS), "train", "x=[1]", "y=[2]", "--save", str(tmp_path)]) == 0
    assert main(["call", str(tmp_path), "count", 'words=["new"]', "--save", str(tmp_path)]) == 0

    loaded = tf.saved_model.load(str(tmp_path))
    assert [weight.numpy() for weight in loaded.weights] == pytest.approx([1.8, 0.8])
    counted = loaded.signatures["count"](words=tf.constant(["new", "green"]))
    assert counted["counts"].numpy().tolist() == [2, 1]
    assert counted["ids"].numpy().tolist() == [-1, 1]


@pytest.mark.parametrize("tags", [["serve"], ["train", "cpu"]])
def test_a_trained_model_of_sessions(tmp_path, tags):
    assert main(["call", str(SESSIONS), "step", "x=[1, 2]", "--save", str(tmp_path)]) == 0

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.compat.v1.saved_model.load(session, tags, str(tmp_path))
        assert session.run("w:0").tolist() == [3, 5]
