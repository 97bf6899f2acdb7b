"""Graphs in a session."""

from ..row import Code, Row, floats, jax_result

SESSION = """
tf1 = tf.compat.v1
with tf.Graph().as_default():
{}
    session = tf1.Session()
    session.run(tf1.global_variables_initializer())
"""

ASSIGN_ADD = """
    fetch = tf1.Variable(np_start).assign_add(1.0)
"""

RUNNING_TOTAL = """
    rows = tf1.Variable(table.numpy())

    def step(i, total, totals):
        total = total + tf.gather(rows, i)
        return i + 1, total, totals.write(i, total)

    start = (0, tf.zeros([4]), tf.TensorArray(tf.float32, len(table)))
    fetch = tf.while_loop(lambda i, *_: i < len(table), step, start)[2].stack()
"""

JAX_SCAN = "jax.lax.scan(lambda total, row: (total + row,) * 2, 0 * table[0], table)[1]"


def in_session(building: str) -> Code:
    """Run the `fetch` that some indented code builds."""
    return Code("out = session.run(fetch)", SESSION.format(building))


ROWS = [
    Row(
        "Session.run, scalar assign_add",
        goals=(40, None),
        inputs={"np_start": floats()},
        expected="out = np_start + 1",
        code={"tf": in_session(ASSIGN_ADD)},
    ),
    Row(
        "while_loop, 10k steps into a TensorArray",
        goals=(40, None),
        inputs={"table": floats(10_000, 4)},
        expected="out = table.cumsum(0)",
        code={
            "tf": in_session(RUNNING_TOTAL),
            "jax": jax_result("table", JAX_SCAN),
        },
    ),
]
