"""A SavedModel of three dense layers, which each library saves for itself and then loads."""

from __future__ import annotations

from ..row import Code, Row, floats

_INPUTS = {"x": floats(1, 32), "w": floats(32, 32)}
_EXPECTED = "out = x\nfor _ in range(3):\n  out = np.tanh(out @ w / 32)"

_SAVED = """
import tempfile
folder, root = tempfile.TemporaryDirectory(), tf.Module()
root.kernels = [tf.Variable(w / 32) for _ in range(3)]

def serve(x):
  for kernel in root.kernels:
    x = tf.tanh(x @ kernel)
  return {"y": x}

root.serve = tf.function(serve, [tf.TensorSpec([None, 32])], autograph=False)
tf.saved_model.save(root, folder.name)
model = tf.saved_model.load(folder.name)
"""
_CALL = "out = model.signatures['serving_default'](x=x)['y']"
_LOAD = "model = tf.saved_model.load(folder.name)\n" + _CALL

ROWS = [
    Row(name, (1, None), {"tf": Code(statement, _SAVED)}, _INPUTS, _EXPECTED)
    for name, statement in [
        ("SavedModel of 3 dense layers: call a signature", _CALL),
        ("SavedModel of 3 dense layers: load and call once", _LOAD),
    ]
]
