"""Gradients that are taken inside functions, branches and loops, or many times through them."""

import itertools

import numpy as np
import pytest

import highlevel as tf


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as opened:
        yield opened


def in_loop(f):
    return tf.while_loop(lambda i, _: i < 2, lambda i, _: (i + 1, f()), [0, 0.0])[1]


BODIES = {
    "function": lambda f: tf.function(f)(),
    "branch": lambda f: tf.cond(tf.constant(True), f, lambda: 0.0),
    "case": lambda f: tf.switch_case(tf.constant(1), [lambda: 0.0, f, lambda: 0.0]),
    "loop": in_loop,
}
NESTINGS = list(itertools.product(BODIES, repeat=2))


@pytest.mark.parametrize(("outer", "inner"), NESTINGS)
def test_paths_through_every_graph_around_count(session, outer, inner):
    x, v = tf.constant(3.0), tf.Variable(2.0)
    square = x * x * v
    (looped,) = tf.while_loop(lambda y: y < 20, lambda y: y * x, [x])
    session.run(v.initializer)

    def slope(source, **options):
        def middle():
            cube = square * x
            return BODIES[inner](
                lambda: tf.gradients(cube + square + looped + x * v, source, **options)[0]
            )

        return session.run(BODIES[outer](middle))

    assert slope(x) == 54 + 12 + 27 + 2
    assert slope(v) == 27 + 9 + 3
    assert slope(square) == 3 + 1
    assert slope(x, stop_gradients=[square, looped]) == 18 + 2


def test_paths_from_eager_values_through_nested_functions():
    x, v = tf.constant(3.0), tf.Variable(2.0)

    @tf.function
    def outer():
        product = x * x * v
        return tf.function(lambda: tf.gradients(product + x * v, [x, v]))()

    assert [g.numpy() for g in outer()] == [14, 12]


def test_a_gradient_from_inside_can_be_differentiated(session):
    x = tf.constant(3.0)
    cube = x * x * x
    slope = tf.function(lambda: tf.gradients(cube + x, x)[0])()
    assert session.run([slope, *tf.gradients(slope, x)]) == [28, 18]


def test_a_tape_in_a_body_sees_nothing_around_it(session):
    x = tf.constant(3.0)
    square = x * x

    def slope():
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = square + x
        return tape.gradient(y, x)

    assert session.run(tf.function(slope)()) == 1


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("taped", [False, True])
def test_a_captured_read_is_guarded(session, body, taped):
    v, x = tf.Variable([1.0]), tf.constant([2.0])
    read = v.read_value()

    def slope():
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = read * x
        return tf.reduce_sum(tape.gradient(y, x) if taped else tf.gradients(y, x)[0])

    result = BODIES[body](slope)
    session.run(v.initializer)
    assert session.run(result) == 1

    session.run(v.assign([1.0, 2.0], validate_shape=False))
    with pytest.raises(tf.errors.InvalidArgumentError, match="a gradient was built for"):
        session.run(result)


@pytest.mark.parametrize(("outer", "inner"), NESTINGS)
def test_residuals_are_kept_once(session, outer, inner):
    x, w = tf.constant(0.5), tf.constant(2.0)
    y = BODIES[outer](lambda: tf.exp(BODIES[inner](lambda: tf.sin(x * w))))
    (by_x,) = tf.gradients(y, x)
    count = len(y.op.outputs)

    (again,), (by_w,) = tf.gradients(y, x), tf.gradients(y, w)
    assert len(y.op.outputs) == count

    slope = np.exp(np.sin(1)) * np.cos(1)
    curve = 4 * np.exp(np.sin(1)) * (np.cos(1) ** 2 - np.sin(1))
    found = session.run([by_x, again, by_w, *tf.gradients(by_x + again, x)])
    np.testing.assert_allclose(found, [2 * slope, 2 * slope, slope / 2, 2 * curve], 1e-5)


def test_what_is_zero_and_what_is_none(session):
    start = tf.constant(1.0)
    x, y, table = start * 2, tf.constant(2.0), tf.Variable([1.0, 2.0])
    session.run(table.initializer)

    stopped = tf.cond(y > 0, lambda: tf.stop_gradient(x) * y, lambda: y)
    assert tf.gradients(stopped, x) == [None]

    _, beside = tf.cond(y > 0, lambda: (x * table, y * 2), lambda: (x * table, y))
    (tested,) = tf.while_loop(lambda a: a < x + table[0], lambda a: a * 2, [y])
    for target in beside, tested:
        by_start, by_table = session.run(tf.gradients(target, [start, table]))
        assert by_start == 0 and by_table.tolist() == [0, 0]

        # Such zeros do not make another gradient dense.
        (rows,) = tf.gradients(target + tf.gather(table, [0]), table)
        assert isinstance(rows, tf.IndexedSlices)


def test_an_update_leaves_a_variable_one(session):
    w = tf.Variable(3.0)
    session.run(w.initializer)

    @tf.custom_gradient
    def scaled(x):
        with tf.control_dependencies([w.assign_add(0.0)]):
            y = x * w
        return y, lambda dy, variables: (dy * w, [dy * x for _ in variables])

    @tf.custom_gradient
    def doubled(v):
        return v * 2, lambda dy: dy * 2

    def updating():
        with tf.control_dependencies([w.assign_add(0.0)]):
            return w * w

    with tf.GradientTape() as tape:
        y = updating() + tf.cond(tf.constant(True), updating, lambda: 0.0)

    assert len(tape.watched_variables()) == 1 and tape.watched_variables()[0] is w
    assert session.run(tape.gradient(y, w)) == 12
    assert session.run(tf.gradients(scaled(tf.constant(7.0)), w)) == [7]
    assert session.run(tf.gradients(doubled(w.assign_add(0.0)), w)) == [2]


def test_raw_arrays_in_a_loop_keep_each_pass_apart(session):
    x = tf.constant([1.0, 2.0, 3.0])
    handle, flow = tf.raw_ops.TensorArrayV3(size=3, dtype=tf.float32)

    def write(i, flow):
        square = x[i] * x[i]
        return i + 1, tf.raw_ops.TensorArrayWriteV3(
            handle=handle, index=i, value=square, flow_in=flow
        )

    _, flow = tf.while_loop(lambda i, _: i < 3, write, [0, flow])
    y = tf.raw_ops.TensorArrayGatherV3(
        handle=handle, indices=[2, 0], flow_in=flow, dtype=tf.float32
    )
    found = session.run(tf.gradients(y, x) + tf.gradients(10 * y, x))
    assert [g.tolist() for g in found] == [[2, 0, 6], [20, 0, 60]]
