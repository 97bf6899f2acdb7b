"""Graphs in a session."""

from ..row import Code, Row, Work, floats, jax_result, jax_update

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

DECAY = "0.9 * v + 0.1 * {}.tanh(a * b + a)"

# The update is what is timed. The result is read afterwards, through `v`.
TF_DECAY = f"""
tf1, start = tf.compat.v1, [x.numpy() for x in (v, a, b)]
with tf.Graph().as_default():
    v, a, b = map(tf1.Variable, start)
    update = tf.group(v.assign({DECAY.format("tf")}, read_value=False))
    session = tf1.Session()
    session.run(tf1.global_variables_initializer())

class Value:
    def __array__(self, dtype=None, copy=None, variable=v):
        return session.run(variable)

v = Value()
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
        work=Work(calls=1),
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
    Row(
        "v = 0.9*v + 0.1*tanh(a*b + a), 1M elements",
        goals=(2.5, 1),
        inputs={name: floats(1 << 20) for name in "vab"},
        expected=f"out = {DECAY.format('np')}",
        work=Work(calls=1, footprint=3 * 4 << 20),
        code={
            "tf": Code("session.run(update)", TF_DECAY),
            "numpy": "t = a * b; t += a; np.tanh(t, out=t); t *= 0.1; v *= 0.9; v += t",
            "torch": "v.mul_(0.9).add_(torch.addcmul(a, a, b).tanh_(), alpha=0.1)",
            "jax": jax_update("v, a, b", DECAY.format("jax.numpy")),
        },
    ),
    Row(
        "A call of a small function",
        goals=(None, None),
        most_seconds=5e-6,
        inputs={"a": floats(16), "b": floats(16)},
        expected="out = a * b + a",
        work=Work(calls=2),
        code={
            "tf": Code("out = f(a, b)", "f = tf.function(lambda a, b: a * b + a, autograph=False)"),
            "jax": jax_result("a, b", "a * b + a"),
        },
    ),
]
