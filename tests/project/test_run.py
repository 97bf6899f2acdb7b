"""`rawops run`, and the same switch as a call."""

import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(text, *arguments, options=()):
        script = tmp_path / "script.py"
        script.write_text(text)
        command = [sys.executable, "-m", "rawops", "run", *options, script, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def test_every_form_of_import_means_rawops(run, tmp_path):
    (tmp_path / "helper.py").write_text("from tensorflow import constant, nn\n")
    done = run("""
import importlib.util, pickle, sys
import helper, highlevel
import tensorflow as tf
import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as v2
from tensorflow import *
from tensorflow.compat.v1.train import Saver
from tensorflow.nn import relu
from tensorflow.python.framework import dtypes, ops
from tensorflow.python.ops.math_ops import cast, log1p

class Settings: pass

assert __name__ == "__main__" and importlib.util.find_spec("tensorflow") and "function" in dir(tf)
assert v1 is tf.compat.v1 is highlevel.compat.v1 and v2.Variable is tf.Variable is Variable
assert ops.reset_default_graph is v1.reset_default_graph and dtypes.float32 is tf.float32
assert relu is helper.nn.relu and highlevel.nn.__spec__.name == "highlevel.nn"
assert tf.executing_eagerly() and not hasattr(tf, "to_float") and pickle.dumps(Settings())
with ops.colocate_with(None):
    assert tf.function(ops.executing_eagerly_outside_functions)()
with ops.Graph().as_default():
    assert not ops.executing_eagerly_outside_functions()
print(int(tf.function(lambda x: x if x > 0 else -x)(helper.constant(-3))), tf.__version__[0])
sys.exit(7)
""")
    assert (done.returncode, done.stdout, done.stderr) == (7, "3 2\n", "")


def test_v1_is_in_graph_mode_and_the_script_gets_its_arguments(run):
    text = """
import sys, tensorflow as tf
x = tf.placeholder(tf.int32, [2])
print(tf.Session().run(x + 1, {x: [1, 2]}), x.shape[0].value, sys.argv[1:])
"""
    done = run(text, "--v1", "-h", "--", "a b", options=["--v1"])
    assert done.stdout == "[2 3] 2 ['--v1', '-h', '--', 'a b']\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("raise ValueError('mine')", "ValueError: mine"),
        ("from tensorflow.contrib import rnn", "ImportError: tensorflow.contrib is not supported"),
        ("from tensorflow import ragged", "rawops leaves out ragged tensors"),
        ("import tensorflow.python.pywrap_tfe", "No module named 'tensorflow.python.pywrap_tfe'"),
        ("import tensorflow.constant", "No module named 'tensorflow.constant'"),
        ("def (:", "SyntaxError"),
    ],
)
def test_an_error_has_a_traceback_that_starts_in_the_script(run, text, error):
    done = run(text)
    assert done.returncode == 1 and error in done.stderr
    assert "script.py" in done.stderr.split("File ")[1]


def test_a_missing_script_is_named(run):
    done = run("", options=["absent.py"])
    assert done.returncode == 1 and done.stderr.startswith("rawops: ") and "absent" in done.stderr


def test_the_call_may_be_repeated_but_not_changed(run_python):
    text = """
from highlevel.compat import use_as_tensorflow
use_as_tensorflow(v1=True)
use_as_tensorflow(v1=True)
import tensorflow as tf
try:
    use_as_tensorflow()
except RuntimeError as error:
    print(tf.executing_eagerly(), error)
"""
    assert run_python("-c", text).stdout.startswith("False `tensorflow` has been imported already")
