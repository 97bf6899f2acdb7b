"""How `tf.keras` finds Keras and picks its backend. A small package stands in for Keras here."""

import pytest

FAKE = """
import os, types
chosen = os.environ.get("KERAS_BACKEND", "tensorflow")
backend = types.SimpleNamespace(backend=lambda: chosen)
"""
START = """
import os, sys, highlevel.compat.v2 as tf
sys.path.insert(0, ".")
BACKEND = "KERAS_BACKEND"
"""


@pytest.fixture
def with_keras(tmp_path, run_python, monkeypatch):
    """Runs code where Keras has some version."""
    monkeypatch.delenv("KERAS_BACKEND", raising=False)

    def run(version, code, **options):
        files = {
            "keras/__init__.py": FAKE,
            "keras/_tf_keras/keras.py": "class losses: Lion = 1\noptimizers = losses",
            f"keras-{version}.dist-info/METADATA": f"Name: keras\nVersion: {version}\n",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return run_python("-c", START + code, **options)

    return run


def test_the_backend_is_chosen_and_the_environment_stays(with_keras):
    code = "print(tf.losses is tf.compat.v1.keras.losses, tf.optimizers.Lion, os.getenv(BACKEND))"
    assert with_keras("3.16.0", code, KERAS_BACKEND="jax").stdout == "True 1 jax\n"


@pytest.mark.parametrize(("asked", "chosen"), [("tensorflow", "rawops"), ("jax", "jax")])
def test_import_keras_takes_ours_in_place_of_tensorflows(with_keras, asked, chosen):
    code = "tf.compat.use_as_tensorflow(); import keras; print(keras.chosen)"
    assert with_keras("4.0.0", code, KERAS_BACKEND=asked).stdout == f"{chosen}\n"


def test_an_old_keras_is_refused(with_keras):
    error = with_keras("3.9.2", "tf.keras", status=1).stderr
    assert "3.16 or later for this, but found 3.9.2: install it with" in error


def test_keras_on_another_backend_is_refused(with_keras):
    error = with_keras("3.16.0", "import keras; tf.metrics", status=1).stderr
    assert "with the backend 'tensorflow': use `tf.keras` before" in error


def test_an_absent_keras_names_the_extra(run_python):
    code = "sys.path[:] = [path for path in sys.path if 'site-packages' not in path]; tf.keras"
    assert "'rawops[keras]'" in run_python("-c", START + code, status=1).stderr
