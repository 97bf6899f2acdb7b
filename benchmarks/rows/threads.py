"""Threads that update variables of their own. Together they do the work of the 16M row."""

from ..row import Code, Row, floats

SETUP = """
from concurrent.futures import ThreadPoolExecutor
pool, other = ThreadPoolExecutor(2), tf.Variable(v)

class Both:
    def __array__(self, dtype=None, copy=None, variables=(v, other)):
        return np.stack(variables)

both = Both()
"""

UPDATES = "list(pool.map(lambda x, t=t: x.assign_add(t), [v, other])); out = both"

ROWS = [
    Row(
        "Two threads, each adding to its own 8M elements",
        goals=(None, None),
        inputs={"v": floats(8 << 20), "t": floats(8 << 20)},
        expected="out = np.stack([v + t] * 2)",
        code={"tf": Code(UPDATES, SETUP)},
    )
]
