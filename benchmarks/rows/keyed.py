"""A keyed variable beside TensorFlow's `DenseHashTable`. benchmarks/keyed.py has more figures."""

import numpy as np

from ..row import Code, Row, floats

KEYS, WIDTH, BATCH = 1_000_000, 32, 4096

INPUTS = {
    "np_keys": lambda random: random.integers(np.iinfo(np.int64).max, size=KEYS),
    "np_rows": floats(KEYS, WIDTH),
    "np_picks": lambda random: random.choice(
        KEYS, BATCH, replace=False
    ),  # An insert loses repeats.
    "t": floats(BATCH, WIDTH),
}

PICK = """
i = tf.constant(np_keys[np_picks])

class Picked:
    def __array__(self, dtype=None, copy=None, read=read, i=i):
        return np.asarray(read(i))

picked = Picked()
"""

OURS = f"""
table = tf.KeyedVariable([{WIDTH}]).scatter_update(np_keys, np_rows)
read = table.sparse_read
{PICK}"""

THEIRS = f"""
table = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, [0.0] * {WIDTH}, -1, -2)
table.insert(np_keys, np_rows)
read = table.lookup
{PICK}"""

ROWS = [
    Row(
        "KeyedVariable, read 4,096 of 1M keys x 32",
        goals=(4, None),
        inputs=INPUTS,
        expected="out = np_rows[np_picks]",
        code={"rawops": Code("out = read(i)", OURS), "tensorflow": Code("out = read(i)", THEIRS)},
    ),
    Row(
        "KeyedVariable, add to 4,096 of 1M keys x 32",
        goals=(4, None),
        inputs=INPUTS,
        expected="out = np_rows[np_picks] + t",
        code={
            "rawops": Code("table.scatter_add(i, t); out = picked", OURS),
            "tensorflow": Code("table.insert(i, read(i) + t); out = picked", THEIRS),
        },
    ),
]
