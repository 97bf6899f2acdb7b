"""Gradients through TensorArray, map_fn and scan, against the same arithmetic without them."""

import numpy as np
import pytest

import highlevel
import highlevel.compat.v2 as tf

X = np.random.default_rng(0).uniform(-1, 1, (5, 3))
W = np.random.default_rng(1).uniform(-1, 1, (3, 3))


def step(state, row, w):
    return tf.tanh(tf.linalg.matvec(w, state) + row)


def recurrence(x, w):
    states = [w[0]]
    for i in range(len(X)):
        states.append(step(states[-1], x[i], w))
    return tf.stack(states[1:])


def with_scan(x, w):
    return tf.scan(lambda state, row: step(state, row, w), x, w[0])


def with_scan_backwards(x, w):
    return tf.scan(lambda state, row: step(state, row, w), x[::-1], w[0], reverse=True)[::-1]


def with_arrays(x, w, array=tf.TensorArray, **options):
    rows = array(x.dtype, size=len(X)).unstack(x)

    def body(i, state, states):
        state = step(state, rows.read(i), w)
        return i + 1, tf.reshape(state, [3]), states.write(i, state)

    start = 0, tf.reshape(w[0], [3]), array(x.dtype, **options)
    return tf.while_loop(lambda i, *_: i < len(X), body, start)[2].stack()


def with_fixed_array(x, w):
    return with_arrays(x, w, size=len(X))


def with_growing_array(x, w):
    return with_arrays(x, w, size=0, dynamic_size=True)


def with_strict_array(x, w):
    return with_arrays(x, w, highlevel.TensorArray, size=0, dynamic_size=True)


def with_array_as_memory(x, w):
    """Each step reads what the one before it wrote."""
    states = tf.TensorArray(x.dtype, size=len(X) + 1, clear_after_read=False).write(0, w[0])

    def body(i, states):
        return i + 1, states.write(i + 1, step(states.read(i), x[i], w))

    return tf.while_loop(lambda i, _: i < len(X), body, (0, states))[1].stack()[1:]


def with_map(x, w):
    return tf.map_fn(lambda row: step(row, row, w), x)


def with_nested_map(x, w):
    return tf.map_fn(lambda row: tf.map_fn(lambda item: tf.sin(item * w[0, 0]), row), x)


def with_scan_in_map(x, w):
    return tf.map_fn(lambda row: tf.scan(tf.multiply, row) * w[0], x)


PAIRS = [
    (with_scan, recurrence),
    (with_scan_backwards, recurrence),
    (with_fixed_array, recurrence),
    (with_growing_array, recurrence),
    (with_strict_array, recurrence),
    (with_array_as_memory, recurrence),
    (with_map, lambda x, w: tf.tanh(tf.matmul(x, w, transpose_b=True) + x)),
    (with_nested_map, lambda x, w: tf.sin(x * w[0, 0])),
    (with_scan_in_map, lambda x, w: tf.math.cumprod(x, 1) * w[0]),
]


def squares(tensors):
    return tf.add_n([tf.reduce_sum(tf.square(x)) for x in tensors])


def on_tape(model):
    inputs = [tf.constant(X), tf.Variable(W)]

    with tf.GradientTape() as outer:
        outer.watch(inputs)
        with tf.GradientTape() as inner:
            inner.watch(inputs)
            loss = squares([model(*inputs)])
        first = inner.gradient(loss, inputs)
        penalty = squares(first)
    return [*first, *outer.gradient(penalty, inputs)]


def through_function(model):
    return on_tape(tf.function(model))


def in_session(model):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        inputs = [tf.compat.v1.placeholder(tf.float64, [None, 3]), tf.constant(W)]
        first = tf.gradients(squares([model(*inputs)]), inputs)
        return session.run([*first, *tf.gradients(squares(first), inputs)], {inputs[0]: X})


@pytest.mark.parametrize("derivatives", [on_tape, through_function, in_session])
@pytest.mark.parametrize(("model", "plain"), PAIRS, ids=[model.__name__ for model, _ in PAIRS])
def test_first_and_second_derivatives(model, plain, derivatives):
    for got, expected in zip(derivatives(model), on_tape(plain), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-12)
