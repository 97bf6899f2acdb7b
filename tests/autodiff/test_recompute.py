"""`recompute_grad` gives the gradients of its function, and keeps nothing of the forward pass."""

import numpy as np
import pytest

import highlevel as tf

X, W = np.float64([0.3, -0.7]), np.float64([0.9, 0.4])


def derivatives(decorate, x, w):
    @decorate
    def layer(pair, power, *, shift):
        return {"y": tf.sin(pair[0] * w + shift) * pair[1] ** power, "n": tf.size(shift)}

    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch(x)
            y = layer([x, x], 2, shift=x * 3)["y"]
            y = layer([y, x], 1, shift=y)["y"]
        first = inner.gradient(y, [x, w])
    return [y, *first, *outer.gradient(first, [x, w])]


def in_session(decorate):
    with tf.Graph().as_default(), tf.Session() as session:
        w = tf.Variable(W)
        session.run(w.initializer)
        return session.run(derivatives(decorate, tf.constant(X), w))


WAYS = {
    "eager": lambda decorate: derivatives(decorate, tf.constant(X), tf.Variable(W)),
    "function": lambda decorate: tf.function(derivatives)(decorate, tf.constant(X), tf.Variable(W)),
    "session": in_session,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_the_derivatives_are_those_of_the_function(way):
    np.testing.assert_allclose(way(tf.recompute_grad), WAYS["eager"](lambda f: f), 1e-12)


def test_the_forward_ops_are_not_on_the_tape():
    inside = []

    @tf.recompute_grad
    def f(x):
        inside.append(x * x)
        return inside[-1] * x

    x = tf.constant(2.0)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = f(x)

    assert tape.gradient(inside[0], x) is None and len(inside) == 1
    assert tape.gradient(y, x) == 12 and len(inside) == 2
