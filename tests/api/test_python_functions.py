"""Python's functions as ops."""

import numpy as np
import pytest


@pytest.fixture(params=["eager", "function"])
def staged(tf, request):
    return tf.function if request.param == "function" else lambda f: f


def test_numpy_function(tf, staged):
    def both(x, text):
        return x.sum(dtype=np.int32), text + b"!"

    total, text = staged(
        lambda x: tf.numpy_function(both, [x, tf.constant("a")], [tf.int32, tf.string])
    )(tf.constant([1, 2]))
    assert total == 3 and text == b"a!"


def test_as_a_decorator(tf, staged):
    double = tf.py_function(Tout=tf.float32)(lambda x: x.numpy() * np.float32(2))
    halve = tf.numpy_function(Tout=tf.float32)(lambda x: x / np.float32(2))
    assert staged(lambda x: double(x) + halve(x))(tf.constant(2.0)) == 5


def test_unused_calls_run_in_order(tf, staged):
    seen = []

    @staged
    def note():
        tf.py_function(lambda x: seen.append(int(x)), [1], [])
        tf.numpy_function(lambda x: seen.append(int(x)) or x, [2], tf.int32)

    note(), note()
    assert seen == [1, 2, 1, 2]


def test_a_spec_gives_the_shape(tf):
    same = tf.function(
        lambda: tf.py_function(lambda: [1, 2], [], [tf.TensorSpec([], tf.int32)] * 2)
    )
    assert [x.numpy() for x in same()] == [1, 2]


@pytest.mark.parametrize("results", [(np.float64(1), np.float32(1)), (np.float32(1),) * 3])
def test_wrong_results_are_refused(tf, results):
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.function(lambda: tf.numpy_function(lambda: results, [], [tf.float32] * 2))()


def product(x, count, y):
    return x * x * y * float(count), y


def test_gradients_flow_through_py_function(tf, staged):
    def forward(x):
        return tf.py_function(product, [x, 2.0, x], [tf.float32, tf.float32])[0]

    def slope(x, forward):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = forward(x)
        return tape.gradient(y, x)

    x = tf.constant([1.0, 2.0])
    assert list(slope(x, staged(forward))) == list(staged(slope)(x, forward)) == [6, 24]


def test_no_gradient_flows_through_numpy_function(tf, staged):
    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = staged(lambda: tf.numpy_function(np.square, [x], tf.float32) * x)()
    assert tape.gradient(y, x) == 4


def test_python_functions_in_a_session(tf, v1, v1_session):
    x, numbers = v1.placeholder(tf.float32), iter([np.int64(7)])
    y = tf.py_function(lambda x: x * x, [x], tf.float32) + v1.py_func(np.negative, [x], tf.float32)
    assert v1_session.run([y, *tf.gradients(y, x)], {x: 3}) == [6, 6]

    number = v1.py_func(lambda: next(numbers), [], tf.int64)
    assert v1_session.run(number) == 7
    with pytest.raises(tf.errors.OutOfRangeError):
        v1_session.run(number)
