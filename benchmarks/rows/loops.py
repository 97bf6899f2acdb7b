"""Long loops of small ops with `jit_compile`, beside XLA as TensorFlow and as JAX drive it."""

import textwrap

from ..row import Code, MakeArray, Row, floats

GOALS = (0.7, 0.7)


def loop(name: str, inputs: dict[str, MakeArray], tf: str, jax: str, numpy: str) -> Row:
    """Each piece of code is the body of a function of the inputs."""
    call = f"run({', '.join(inputs)})"

    def defined(decorator: str, body: str) -> str:
        return f"{decorator}\ndef {call}:\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"

    return Row(
        f"Compiled: {name}",
        GOALS,
        inputs=inputs,
        expected=f"{defined('', numpy)}out = {call}",
        tolerance=1e-3,
        code={
            "tf": Code(f"out = {call}", defined("@tf.function(jit_compile=True)", tf)),
            "jax": Code(f"out = {call}", defined("@jax.jit", jax)),
        },
    )


ROWS = [
    loop(
        "10k steps into a TensorArray",
        {"rows": floats(10_000, 4)},
        tf="""
            def step(i, total, totals):
                total += rows[i]
                return i + 1, total, totals.write(i, total)

            start = (0, tf.zeros([4]), tf.TensorArray(tf.float32, 10_000, element_shape=[4]))
            return tf.while_loop(lambda i, *_: i < 10_000, step, start)[2].stack()
        """,
        jax="return jax.lax.scan(lambda total, row: (total + row,) * 2, 0 * rows[0], rows)[1]",
        numpy="return rows.cumsum(0)",
    ),
    loop(
        "a damped pendulum, 10k steps",
        {"start": floats(2)},
        tf="""
            def step(i, s):
                return i + 1, s + 1e-3 * tf.stack([s[1], -tf.sin(s[0]) - 0.1 * s[1]])

            return tf.while_loop(lambda i, _: i < 10_000, step, (0, start))[1]
        """,
        jax="""
            def step(i, s):
                return s + 1e-3 * jax.numpy.stack([s[1], -jax.numpy.sin(s[0]) - 0.1 * s[1]])

            return jax.lax.fori_loop(0, 10_000, step, start)
        """,
        numpy="""
            for _ in range(10_000):
                start = start + 1e-3 * np.stack([start[1], -np.sin(start[0]) - 0.1 * start[1]])
            return start
        """,
    ),
    loop(
        "a recurrent cell of 16, 10k steps",
        {"rows": floats(10_000, 1, 16), "weights": floats(16, 16)},
        tf="return tf.foldl(lambda h, x: tf.tanh(h @ weights / 16 + x), rows, rows[0])",
        jax="""
            step = lambda h, x: (jax.numpy.tanh(h @ weights / 16 + x), None)
            return jax.lax.scan(step, rows[0], rows)[0]
        """,
        numpy="""
            h = rows[0]
            for x in rows:
                h = np.tanh(h @ weights / 16 + x)
            return h
        """,
    ),
    loop(
        "Collatz, 10k steps with a branch",
        {"start": lambda rng: rng.integers(27, 28, (), "int32")},
        tf="""
            def step(i, n):
                return i + 1, tf.cond(n % 2 == 0, lambda: n // 2, lambda: (3 * n + i) % 100_003)

            return tf.while_loop(lambda i, _: i < 10_000, step, (0, start))[1]
        """,
        jax="""
            def step(i, n):
                return jax.lax.cond(n % 2 == 0, lambda: n // 2, lambda: (3 * n + i) % 100_003)

            return jax.lax.fori_loop(0, 10_000, step, start)
        """,
        numpy="""
            for i in range(10_000):
                start = start // 2 if start % 2 == 0 else (3 * start + i) % 100_003
            return start
        """,
    ),
]
