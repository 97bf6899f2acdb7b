"""A whole pass over a dataset, from a Python loop."""

from __future__ import annotations

from ..row import Code, Row, floats, indices

_INPUTS = {"x": floats(10_000, 64), "y": indices(10_000, 10)}
_PASS = "out = 0\nfor xs, ys in dataset:\n  out += ys.numpy().sum()"


def _row(name: str, stages: str) -> Row:
    setup = f"dataset = tf.data.Dataset.from_tensor_slices((x, y)).{stages}"
    return Row(name, (1, None), {"tf": Code(_PASS, setup)}, _INPUTS, "out = y.sum()")


ROWS = [
    _row("Dataset: shuffle 10k rows of 64, batch 32", "shuffle(10_000).batch(32)"),
    _row("Dataset: shuffle 10k rows of 64, batch 1024", "shuffle(10_000).batch(1024)"),
    _row(
        "Dataset: map 10k rows of 64, batch 32, prefetch",
        "map(lambda x, y: (x / 255, y)).batch(32).prefetch(tf.data.AUTOTUNE)",
    ),
]
