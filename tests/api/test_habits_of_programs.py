"""Small things that TensorFlow's programs rely on: devices, dimensions, names, exceptions."""

import numpy as np
import pytest


@pytest.fixture
def old_shapes(v1):
    v1.disable_v2_tensorshape()
    yield
    v1.enable_v2_tensorshape()


def test_the_version_is_tensorflows(tf, v1):
    assert tf.__version__ == tf.version.VERSION == v1.VERSION == v1.__version__
    assert tf.__version__.startswith("2.22.")


def test_the_cpu_stands_in_for_an_absent_device(tf):
    @tf.function
    def doubled(x):
        with tf.device("/gpu:1"):
            return x * 2

    with tf.device("/GPU:0"):
        assert doubled(tf.Variable(2.0) + 1).numpy() == 6


def test_a_session_needs_soft_placement_for_an_absent_device(tf, v1):
    with tf.Graph().as_default():
        with tf.device("/gpu:0"), tf.device("/cpu:0"):
            x = tf.constant(1.0)
        assert v1.Session().run(x) == 1

        with tf.device("/gpu:0"):
            y = x * 2
        assert v1.Session(config=v1.ConfigProto(allow_soft_placement=True)).run(y) == 2
        with pytest.raises(tf.errors.InvalidArgumentError, match="(?i)gpu:0"):
            v1.Session().run(y)


def test_dimensions_are_numbers(tf, v1):
    known, unknown = tf.TensorShape([4, None]).dims

    assert [(known + 1).value, (2 * known).value, (known // 3).value] == [5, 8, 1]
    assert (unknown * known).value is None
    assert unknown.merge_with(known) == 4 and unknown.is_compatible_with(7)
    assert not known.is_compatible_with(7)
    assert tf.zeros([known, 2]).shape == (4, 2) and np.zeros(known).shape == (4,)
    assert [tf.compat.dimension_value(d) for d in (known, unknown, 3)] == [4, None, 3]
    assert tf.compat.dimension_at_index(tf.TensorShape([4]), 0) == v1.Dimension(4)


def test_old_shapes_hold_dimensions(tf, v1, v1_session, old_shapes):
    x = v1.placeholder(tf.float32, [None, 2, 3])
    assert [d.value for d in x.shape] == [None, 2, 3]

    flat = tf.reshape(x, [-1, x.shape[1] * x.shape[2]])
    w = v1.get_variable("w", [flat.shape[1], 1], initializer=v1.ones_initializer())
    y = tf.sort(tf.matmul(flat, w)[:, 0])
    v1_session.run(w.initializer)
    assert v1_session.run(y, {x: np.ones((2, 2, 3))}).tolist() == [6, 6]


def test_nodes_are_named_after_their_operators(tf, v1, v1_session):
    x = v1.placeholder(tf.float32, [2, 2])
    made = [x + x, 1 - x, x // x, x % x, x @ x, x < x]
    assert [y.op.name.lower() for y in made] == ["add", "sub", "floordiv", "mod", "matmul", "less"]


def test_nodes_are_named_after_their_functions(tf, v1, v1_session):
    x = v1.placeholder(tf.float32, [2, 2])
    assert [f(x, x).op.name for f in (tf.add, tf.multiply, tf.matmul)] == ["Add", "Mul", "MatMul"]


def test_tensors_in_a_list_take_the_dtype_that_is_asked_for(tf):
    rows = [[tf.constant(1.5, tf.float64), 2.0], [3.0, 4.0]]
    for value in (tf.convert_to_tensor(rows, tf.float32), tf.zeros([2, 2]) + rows):
        assert (value.dtype, value.numpy().tolist()) == (tf.float32, [[1.5, 2], [3, 4]])


def test_an_array_of_numbers_serves_as_a_condition(tf):
    mask = np.array([2, 0])
    assert tf.where(mask, 1, 2).numpy().tolist() == [1, 2]
    assert tf.logical_and(mask, True).numpy().tolist() == [True, False]


def test_a_short_value_is_padded_with_its_last_element(tf, v1, v1_session):
    assert v1_session.run(v1.constant([1, 2], shape=[2, 2])).tolist() == [[1, 2], [2, 2]]
    with pytest.raises(ValueError, match="elements"):
        v1.constant([1, 2, 3], shape=[2])


def test_the_classes_of_a_sessions_errors(tf, v1, v1_session):
    x = tf.constant(1.0, name="x")

    for fetch in ("absent", "absent:0", "x:1"):
        with pytest.raises(ValueError, match=fetch.partition(":")[0]):
            v1_session.run(fetch)
    with pytest.raises(TypeError, match="absent"):
        v1_session.run(x, {"absent:0": 1})
    with pytest.raises(ValueError, match="word"):
        v1_session.run(x, {x: "word"})
    with pytest.raises(TypeError, match="string"):
        x.graph.get_tensor_by_name(3)
    with pytest.raises(AttributeError):
        x.numpy()


def test_the_classes_of_eager_errors(tf):
    with pytest.raises(tf.errors.InvalidArgumentError, match="int32"):
        tf.add(tf.constant(1), 1.5)
    with pytest.raises(ValueError, match="object"):
        tf.constant(object())
