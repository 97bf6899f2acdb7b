"""Programs that build a session's graph with either library, and a way to run one from its bytes.

Each is a function of `tf.compat.v1` and the placeholder x, and gives the tensors to fetch.
"""

import numpy as np

from highlevel import IndexedSlices, TensorArray, optimizers, snapshot

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]], np.float32)


def arithmetic(tf, x):
    return [tf.reduce_sum(tf.tanh(x) @ tf.transpose(x), 1), tf.split(x, 3, 1)[2], tf.shape(x)]


def branches(tf, x):
    def branch(test):
        return tf.cond(test, lambda: x * x, lambda: tf.cond(x[0, 1] < 0, lambda: -x, lambda: x))

    ys = [branch(x[0, 0] > 0), branch(x[0, 0] < 0)]
    return ys + tf.gradients(ys, x)


def numbered_branches(tf, x):
    functions = [lambda: tf.sin(x * x), lambda: tf.ones([2, 3]), lambda: tf.exp(x) * x]
    zero = tf.cast(x[0, 0] * 0, tf.int32)

    ys = [tf.switch_case(zero + index, functions) for index in (0, 1, 2, -1)]
    return ys + tf.gradients(ys, x) + tf.gradients(tf.gradients(ys, x), x)


def raw_arrays(tf, x):
    raw = tf.raw_ops
    handle, flow = raw.TensorArrayV3(size=3, dtype=x.dtype, clear_after_read=False)
    flow = raw.TensorArrayScatterV3(handle=handle, indices=[2, 0], value=x * x, flow_in=flow)
    row = raw.TensorArrayReadV3(handle=handle, index=2, flow_in=flow, dtype=x.dtype)
    flow = raw.TensorArrayWriteV3(handle=handle, index=1, value=tf.sin(row), flow_in=flow)

    rows = raw.TensorArrayGatherV3(handle=handle, indices=[1, 2], flow_in=flow, dtype=x.dtype)
    joined, _ = raw.TensorArrayConcatV3(handle=handle, flow_in=flow, dtype=x.dtype)
    return [rows, joined, *tf.gradients(rows, x), *tf.gradients(joined * joined, x)]


def nested_loops(tf, x):
    def body(i, y):
        inner = tf.while_loop(lambda j, z: j < i, lambda j, z: (j + 1, tf.sin(z) + x), (0, y))
        return i + 1, tf.cond(i > 1, lambda: inner[1] * x, lambda: inner[1])

    y = tf.while_loop(lambda i, y: i < 4, body, (0, x))[1]
    return [y, *tf.gradients(y, x)]


def growing_loop(tf, x):
    shapes = (tf.TensorShape([]), tf.TensorShape([None, 3]))
    step = lambda i, y: (i + 1, tf.concat([y, x], 0))  # noqa: E731
    y = tf.while_loop(lambda i, y: i < 2, step, (0, tf.ones([1, 3])), shapes)[1]
    return [y, tf.shape(y)]


def tensor_arrays(tf, x):
    rows = tf.TensorArray(tf.float32, 2).unstack(x)
    step = lambda i, out: (i + 1, out.write(i, rows.read(i) ** 2))  # noqa: E731
    empty = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    y = tf.while_loop(lambda i, _: i < 2, step, (0, empty))[1].stack()
    return [y, *tf.gradients(y, x)]


def row_loops(tf, x):
    y = tf.scan(lambda total, row: total * row + 1, tf.map_fn(tf.exp, x))
    return [y, *tf.gradients(y, x)]


def second_gradient(tf, x):
    y = tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, y * x), (0, x))[1]
    return tf.gradients(tf.gradients(y, x), x)


def updates_in_a_function(tf, x):
    v = tf.Variable(tf.ones([3]))

    @tf.function(autograph=False)
    def step(row):
        before = v.read_value()
        v.assign_add(row)
        v.assign(v * 2)
        tf.while_loop(lambda i: i < 3, lambda i: (v.assign_sub(row), i + 1)[1:], (0,))
        return before, v.read_value()

    return list(step(x[0]))


def gradient_of_a_function(tf, x):
    w = tf.Variable([[1.0], [2.0], [3.0]])
    y = tf.function(lambda x: tf.nn.softplus(x @ w), autograph=False)(x)
    return [y, *tf.gradients(y, [x, w])]


def custom_gradient(tf, x):
    @tf.custom_gradient
    def cube(x):
        return x**3, lambda dy: dy * 7

    y = cube(x)
    return [y, *tf.gradients(y, x)]


def training(tf, x):
    table, w = tf.Variable(np.eye(3, dtype="f")), tf.Variable([[0.1, 0.2], [0.3, -0.4], [0.5, 0.6]])
    hidden = tf.nn.relu(x + tf.nn.embedding_lookup(table, [2, 0]))
    loss = tf.losses.sparse_softmax_cross_entropy([0, 1], tf.nn.bias_add(hidden @ w, [0.1, 0.0]))

    with tf.control_dependencies([tf.train.AdamOptimizer(0.1).minimize(loss)]):
        return [w.read_value(), table.read_value()]


def critical_section(tf, x):
    v = tf.Variable(1.0)

    def add():
        with tf.control_dependencies([v.assign_add(x[0, 0])]):
            return v.read_value()

    return [tf.CriticalSection().execute(add)]


def assertions(tf, x):
    with tf.control_dependencies([tf.debugging.assert_less(x, 9.0), tf.assert_rank(x, 2)]):
        return [tf.identity(x)]


PROGRAMS = [
    arithmetic,
    branches,
    nested_loops,
    numbered_branches,
    growing_loop,
    tensor_arrays,
    row_loops,
    second_gradient,
    updates_in_a_function,
    gradient_of_a_function,
    custom_gradient,
    training,
    critical_section,
    assertions,
]


def build(tf, program):
    """The bytes of a program's graph, the names of its outputs, and their values in two runs."""
    with tf.Graph().as_default() as graph, tf.Session() as session:
        outputs = program(tf, tf.placeholder(tf.float32, [None, 3], name="x"))
        names = [tf.identity(output, name="out").name for output in outputs]
        tf.group(tf.global_variables_initializer(), name="start")
        return graph.as_graph_def().SerializeToString(), names, _run(session, names)


def run_imported(tf, data, names):
    """The values of the same two runs, from the bytes."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(tf.GraphDef.FromString(data), name="")
        return _run(session, names)


def _run(session, names):
    session.run("start")
    return [value for _ in range(2) for value in session.run(names, {"x:0": X})]


def assert_same(got, expected):
    for have, want in zip(got, expected, strict=True):
        assert have.shape == want.shape
        np.testing.assert_allclose(have, want, rtol=2e-5, atol=1e-6)


# What uses ops of our own.


def slice_updates(tf, x):
    v = tf.Variable(np.arange(24, dtype="f").reshape(4, 2, 3))

    @tf.function
    def step():
        v[1].assign_add(x)
        v[::2, 0].assign_sub(1.0)
        v[1:][::-1][0].assign_add(x[0])
        v[1:][..., 1:][0].assign(x[:, :1])
        v[2:][1, 1].assign_sub(x[1])
        tf.raw_ops.AssignMulVariableOp(resource=v.handle, value=x)
        tf.raw_ops.AssignDivVariableOp(resource=v.handle, value=2.0)
        return v[1:, None, -1], v.read_value()

    return list(step())


def sorts(tf, x):
    return [tf.sort(x), tf.sort(x, 0, "DESCENDING")]


def optimizer_steps(tf, x):
    variables, steps = [], []
    for make, options in [
        (optimizers.Adagrad, {}),
        (optimizers.RMSprop, {}),
        (optimizers.RMSprop, {"centered": True, "momentum": 0.5}),
        (optimizers.Adam, {}),
        (optimizers.Adam, {"amsgrad": True}),
        (optimizers.Ftrl, {"l1_regularization_strength": 0.5, "beta": 0.25}),
    ]:
        for gradient in tf.concat([x, x], 0), IndexedSlices(x, tf.constant([2, 2])):
            variables.append(tf.Variable(tf.ones([4, 3])))
            steps.append(make(0.1, **options).apply_gradients([(gradient, variables[-1])]))

    with tf.control_dependencies(steps):
        return [v.read_value() for v in variables]


def guarded_arrays(tf, x):
    rows = TensorArray(tf.float32, 2).unstack(x)
    return [TensorArray(tf.float32, 1).write(0, rows.read(1)).stack()]


def snapshots(tf, x):
    return [x * value for value in snapshot([tf.Variable(2.0), tf.Variable([1.0, 2.0, 3.0])])]


OWN_PROGRAMS = [raw_arrays, slice_updates, sorts, optimizer_steps, guarded_arrays, snapshots]
