"""Keras's loops, branches, scatters and gradients, eagerly and traced with an open length."""

import numpy as np

API = "v2"


def run(tf):
    ops, x = tf.keras.ops, tf.constant(np.arange(10).reshape(5, 2) / 4, "float32")

    @ops.custom_gradient
    def halving(x):
        return x * x, lambda upstream: upstream / 2

    cases = {
        "scan": lambda x: ops.scan(lambda c, row: (c + row, c * row), x[0], x, reverse=True)[1],
        "map": lambda x: ops.map(lambda row: {"sum": ops.sum(row)}, x)["sum"],
        "vectorized map": lambda x: ops.vectorized_map(lambda pair: pair[0] * pair[1], (x, x)),
        "while": lambda x: ops.while_loop(lambda y: ops.sum(y) < 99, lambda y: 2 * y, x, 3),
        "fori": lambda x: ops.fori_loop(1, 4, lambda i, y: y + x[i], x[0]),
        "cond": lambda x: ops.cond(x[1, 0] > 0, lambda: x + 1, lambda: x - 1),
        "switch": lambda x: ops.switch(ops.shape(x)[0], [ops.negative, ops.square], x),
        "scatter": lambda x: ops.scatter([[1], [1]], x[:2], (3, 2)),
        "scatter mul": lambda x: ops.scatter_update(x, tf.constant([[1], [1]]), x[3:], "mul"),
        "slice update": lambda x: ops.slice_update(x, [2, 1], -ops.slice(x, [3, 0], [2, 1])),
        "grad": ops.grad(lambda x: ops.sum(halving(x) + x * ops.stop_gradient(x))),
    }
    out = {name: case(x) for name, case in cases.items()}
    signature = [tf.TensorSpec([None, 2])]
    return out | {
        f"{name} traced": tf.function(case, signature, autograph=False)(x)
        for name, case in cases.items()
    }
