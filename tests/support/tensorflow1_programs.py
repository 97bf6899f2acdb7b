"""Graphs with TensorFlow 1's reference variables, branches and loops, and the runs to try on them.

Each program builds a graph with TensorFlow, and gives its runs: a fetch or a list of them, alone
or with feeds. Running this file records the graphs and TensorFlow's answers in `RECORDING`.
"""

import json
import zipfile
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).parents[1] / "files" / "tensorflow1_graphs.zip"
PROGRAMS = {}
ROWS = np.linspace(-1, 1, 12, dtype=np.float32).reshape(4, 3)


def program(build):
    PROGRAMS[build.__name__] = build
    return build


def variable(tf, value, **options):
    return tf.Variable(value, use_resource=False, **options)


def on_both_sides(tf, fetches, predicate, feeds=None):
    start = tf.global_variables_initializer()
    return [start, *((fetches, {predicate: side, **(feeds or {})}) for side in (True, False, True))]


# ---- Variables ----------------------------------------------------------------------------------


@program
def updates(tf):
    v, count = variable(tf, ROWS), variable(tf, 0)
    rows, ready = tf.constant([2, 0]), tf.is_variable_initialized(v)
    steps = [
        tf.assign_add(v, ROWS),
        tf.assign_sub(tf.assign(v, v * 3), ROWS),
        tf.scatter_update(v, rows, ROWS[:2]),
        tf.scatter_add(v, rows, ROWS[:2]),
        tf.scatter_max(v, rows, ROWS[2:]),
        tf.scatter_nd_add(v, [[1, 1]], [5.0]),
        v[1:3, 0].assign([7.0, 8.0]),
        tf.raw_ops.AssignAdd(ref=tf.raw_ops.RefIdentity(input=v._ref()), value=ROWS),
        tf.count_up_to(count, 2),
        tf.assign(v, [1.0, 2.0], validate_shape=False).op,
    ]
    return [ready, tf.global_variables_initializer(), ready, *steps, count]


@program
def reads_after_updates(tf):
    v = variable(tf, 1.0)
    before, step = v * 10, tf.assign_add(v, 1.0)
    with tf.control_dependencies([step]):
        after = [v * 10, tf.identity(v), v.read_value()]
    return [v.initializer, after, before, [step.op, v], (before, {v: 5.0}), v]


@program
def initializers_that_read(tf):
    first = variable(tf, [1.0, 2.0])
    second = variable(tf, first.initialized_value() * 2)
    third = variable(tf, second + first)
    return [tf.global_variables_initializer(), [first, second, third]]


@program
def temporary_variable(tf):
    x = tf.placeholder(tf.float32, [2])
    total = tf.raw_ops.TemporaryVariable(shape=[2], dtype=tf.float32, var_name="sum")
    total = tf.assign_add(tf.assign(total, x), x * x)
    result = tf.raw_ops.DestroyTemporaryVariable(ref=total, var_name="sum")
    return [(result, {x: [1.0, 2.0]}), (result, {x: [3.0, 4.0]})]


@program
def optimizers(tf):
    runs, train = [], tf.train
    step = variable(tf, 0, trainable=False)
    for optimizer in (train.AdamOptimizer(0.1), train.MomentumOptimizer(0.1, 0.9)):
        table, weights = variable(tf, ROWS), variable(tf, ROWS.T)
        loss = tf.reduce_sum(tf.tanh(tf.matmul(tf.gather(table, [0, 2, 2]), weights)))
        update = optimizer.minimize(loss, step, [table, weights])
        runs += [update, [update, step], [loss, table, weights]]
    return [tf.global_variables_initializer(), *runs]


# ---- Branches -----------------------------------------------------------------------------------


@program
def branch(tf):
    p, x = tf.placeholder(tf.bool, []), tf.placeholder(tf.float32, [4, 3])
    y, z, text = tf.cond(
        p, lambda: (x * x, tf.shape(x), "yes"), lambda: (tf.sin(x)[:2], tf.range(2), "no")
    )
    return on_both_sides(tf, [y, z, tf.equal(text, "no"), *tf.gradients(y, x)], p, {x: ROWS})


@program
def branches_with_updates(tf):
    p, v, w = tf.placeholder(tf.bool, []), variable(tf, 1.0), variable(tf, 10.0)

    def taken():
        with tf.control_dependencies([tf.assign_add(v, 1.0), tf.Assert(p, [w])]):
            return v + w

    y = tf.cond(p, taken, lambda: tf.assign_sub(w, v))
    grouped = tf.cond(p, lambda: tf.group(tf.assign(w, 0.0)), tf.no_op)
    return [*on_both_sides(tf, y, p), [v, w], (grouped, {p: False}), w, (grouped, {p: True}), w]


@program
def nested_branches(tf):
    x = tf.placeholder(tf.float32, [])
    cases = [(x < 0, lambda: -(x**3)), (x < 2, lambda: tf.cond(x < 1, lambda: x * x, lambda: x))]
    y = tf.case(cases, lambda: tf.exp(x))
    (first,) = tf.gradients(y, x)
    fetches = [y, first, *tf.gradients(first, x)]
    return [(fetches, {x: value}) for value in (-2.0, 0.5, 1.5, 3.0)]


@program
def switches_by_hand(tf):
    p, q = tf.placeholder(tf.bool, []), tf.placeholder(tf.bool, [])
    raw, x = tf.raw_ops, tf.constant(3.0)
    not_p, is_p = raw.Switch(data=x, pred=p)
    not_q, is_q = raw.Switch(data=x, pred=q)
    some = raw.Merge(inputs=[is_p * is_q, not_p + not_q])[0] + 1
    merged = raw.Merge(inputs=[some, is_p - not_q, not_p / is_q])
    alone = raw.Merge(inputs=[x])
    return [([*merged, *alone], {p: a, q: b}) for a in (True, False) for b in (True, False)]


# ---- Loops --------------------------------------------------------------------------------------


@program
def loop(tf):
    x, n = tf.placeholder(tf.float32, [4, 3]), tf.placeholder(tf.int32, [])
    _, y, z = tf.while_loop(
        lambda i, *_: i < n, lambda i, y, z: (i + 1, tf.tanh(y * x), y + 1), [0, x, x]
    )
    fetches = [y, z, *tf.gradients([y, z], x)]
    return [(fetches, {x: ROWS, n: count}) for count in (0, 1, 5)]


@program
def nested_loops_and_branches(tf):
    p, x = tf.placeholder(tf.bool, []), tf.placeholder(tf.float32, [])

    def inner(j, y):
        return j + 1, tf.cond(j % 2 > 0, lambda: tf.sin(y) * x, lambda: y * y + x)

    def outer(i, y):
        return i + 1, tf.while_loop(lambda j, _: j <= i, inner, [0, y])[1]

    y = tf.cond(p, lambda: tf.while_loop(lambda i, _: i < 3, outer, [0, x])[1], lambda: x * 2)
    return on_both_sides(tf, [y, *tf.gradients(y, x)], p, {x: 0.3})


@program
def loops_with_updates(tf):
    v, calls, outside = variable(tf, 1.0), variable(tf, 0), variable(tf, 0)
    before = tf.assign_add(outside, 1)

    def body(i, total):
        with tf.control_dependencies([before, tf.assign(v, v * 2)]):
            return i + 1, total + v

    _, total = tf.while_loop(lambda i, _: i < 4, body, [0, 0.0], parallel_iterations=1)
    counted = tf.while_loop(lambda _: tf.assign_add(calls, 1) < 5, lambda i: i + 1, [0])
    return [tf.global_variables_initializer(), counted, calls, total.op, [v, outside]]


@program
def recurrent_network(tf):
    x = tf.placeholder(tf.float32, [None, 3])
    weights, table = variable(tf, ROWS[:3]), variable(tf, ROWS)

    def cell(state, row):
        return tf.tanh(tf.tensordot(state, weights, 1) + row + tf.gather(table, 1))

    states = tf.scan(cell, x, tf.zeros([3]))
    loss = tf.reduce_sum(tf.map_fn(lambda state: tf.reduce_max(state * state), states))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    runs = [([train, loss], {x: ROWS}), ([train, loss], {x: ROWS[:2]}), (states, {x: ROWS})]
    return [tf.global_variables_initializer(), *runs, [weights, table]]


@program
def control_flow_in_a_function(tf):
    from tensorflow.python.framework.function import Defun

    @Defun(tf.float32)
    def collatz(x):
        def step(n, count):
            return tf.cond(n % 2 > 0, lambda: 3 * n + 1, lambda: n / 2), count + 1

        return tf.while_loop(lambda n, _: n > 1, step, [x, 0])[1]

    x = tf.placeholder(tf.float32, [])
    return [(collatz(x), {x: 7.0})]


# ---- Recording ----------------------------------------------------------------------------------


def record(name):
    """The bytes of a program's graph, and for each run its fetches, feeds and results."""
    import tensorflow.compat.v1 as tf

    had_functions = tf.control_flow_v2_enabled()
    tf.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            steps = PROGRAMS[name](tf)
    finally:
        if had_functions:
            tf.enable_control_flow_v2()

    runs = []
    with tf.Session(graph=graph) as session:
        for step in steps:
            fetches, feeds = step if isinstance(step, tuple) else (step, {})
            fetches = [graph.as_graph_element(fetch).name for fetch in tf.nest.flatten(fetches)]
            feeds = {tensor.name: np.asarray(value).tolist() for tensor, value in feeds.items()}
            results = [np.asarray(value).tolist() for value in session.run(fetches, feeds)]
            runs.append((fetches, feeds, results))
    return graph.as_graph_def().SerializeToString(deterministic=True), runs


def recorded(name):
    with zipfile.ZipFile(RECORDING) as archive:
        return archive.read(f"{name}.pb"), json.loads(archive.read(f"{name}.json"))


def replay(tf, graph_def, runs, prefix=""):
    """Import a graph with `tf`, and check that its runs give the same results."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(tf.GraphDef.FromString(graph_def), name=prefix)

        for fetches, feeds, results in runs:
            fed = {prefix + name: value for name, value in feeds.items()}
            given = session.run([prefix + name for name in fetches], fed)
            for name, value, expected in zip(fetches, given, results, strict=True):
                if expected is not None:
                    assert np.shape(value) == np.shape(expected), name
                    np.testing.assert_allclose(value, expected, 1e-4, 1e-5, err_msg=name)


if __name__ == "__main__":
    with zipfile.ZipFile(RECORDING, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in PROGRAMS:
            graph_def, runs = record(name)
            archive.writestr(f"{name}.pb", graph_def)
            archive.writestr(f"{name}.json", json.dumps(runs))
