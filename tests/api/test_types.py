"""Shapes, specs, dtypes, and what a tensor tells of itself."""

import pickle

import numpy as np
import pytest


def test_shapes_merge_and_join(tf):
    shape, unknown = tf.TensorShape([2, None]), tf.TensorShape(None)

    assert shape.merge_with([None, 3]).as_list() == [2, 3]
    assert (shape + [4]).as_list() == [2, None, 4] and ([4] + shape).as_list() == [4, 2, None]
    assert tf.TensorShape(5).as_list() == [5]
    assert bool(tf.TensorShape([])) and not unknown
    assert shape != "text"
    with pytest.raises(ValueError):
        shape.merge_with([3, 3])


def test_ranks(tf):
    shape = tf.TensorShape([2, None])

    assert tf.TensorShape(None).with_rank(2).as_list() == [None, None]
    assert shape.with_rank_at_least(2).with_rank_at_most(2).as_list() == [2, None]
    shape.assert_has_rank(2)

    for check, rank in [
        (shape.with_rank, 1),
        (shape.assert_has_rank, 3),
        (shape.with_rank_at_least, 3),
        (shape.with_rank_at_most, 1),
    ]:
        with pytest.raises(ValueError):
            check(rank)


def test_dimensions(tf):
    two, three, unknown = tf.TensorShape([2, 3, None]).dims

    assert (two.value, unknown.value, int(three)) == (2, None, 3)
    assert two == 2 and two != three
    assert tf.TensorShape([three, two]).as_list() == [3, 2]
    assert tf.zeros([two, three]).shape == (2, 3)
    assert tf.TensorShape(None).dims is None

    with pytest.raises(ValueError):
        tf.TensorShape([-2])
    with pytest.raises(TypeError):
        tf.TensorShape([1.5])


def test_specs_are_values(tf):
    spec = tf.TensorSpec([None, 2], tf.int32, "x")

    assert {spec: 1}[tf.TensorSpec([None, 2], tf.int32, "x")] == 1
    assert pickle.loads(pickle.dumps(spec)) == spec
    assert spec != tf.TensorSpec([None, 2], tf.int32, "y")
    assert spec != tf.TensorSpec([None, 2], tf.int64, "x")


def test_dtypes(tf):
    assert tf.float32.is_compatible_with(np.float32) and not tf.int32.is_compatible_with("int64")
    assert tf.float32 != "no such dtype"
    assert float(tf.bfloat16.max) == -float(tf.bfloat16.min) == 2.0**128 - 2.0**120
    with pytest.raises(TypeError):
        _ = tf.bool.max


def test_errors_survive_pickling(tf):
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        tf.constant(1) // 0

    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.message) == (caught.type, caught.value.message)


def test_what_counts_as_a_tensor(tf):
    x = tf.constant([[1.0]])
    things = [x, tf.Variable(x), tf.IndexedSlices(x, tf.constant([0])), np.ones(1), 1.0]

    assert [tf.is_tensor(thing) for thing in things] == [True, True, True, False, False]
    assert "indices=" in str(things[2])
    assert x.device.endswith("/device:CPU:0")


def test_set_shape_checks_an_eager_tensor(tf):
    x = tf.zeros([2, 3])
    x.set_shape([None, 3])
    with pytest.raises(ValueError):
        x.set_shape([3, None])


def test_inversion_is_logical_or_bitwise(tf):
    assert (~tf.constant([True, False])).numpy().tolist() == [False, True]
    assert (~tf.constant([0, 5])).numpy().tolist() == [-1, -6]


def test_less_usual_arguments(tf):
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])

    assert tf.broadcast_dynamic_shape([2, 1], [3]).numpy().tolist() == [2, 3]
    assert tf.concat(x, 0).numpy().tolist() == [[1, 2], [3, 4]]
    assert tf.Variable(x).gather_nd([[1, 0]]).numpy().tolist() == [3]
    assert x[np.array([False, True])].numpy().tolist() == [[3, 4]]

    proto = tf.make_tensor_proto([1, 2])
    assert tf.make_tensor_proto(proto) is proto


def test_the_cpu_is_the_one_device(tf):
    (device,) = tf.config.list_physical_devices("CPU")
    assert (device.name, device.device_type) == ("/physical_device:CPU:0", "CPU")
    assert tf.config.list_physical_devices("TPU") == []


def test_checks_of_dtypes_and_ranks(tf):
    checks, whole, real = tf.debugging, tf.constant([1, 2]), tf.constant(1.0, tf.float64)

    checks.assert_type(whole, tf.int32)
    checks.assert_integer(whole)
    checks.assert_scalar(real)
    checks.assert_none_equal(whole, 3)
    checks.assert_shapes([(whole, None), (whole, (None,)), (whole, (".",)), (real, (1,))])
    assert checks.assert_same_float_dtype([real, None]) == tf.float64
    assert checks.assert_same_float_dtype() == tf.float32

    for check, error in [
        (lambda: checks.assert_type(whole, tf.int64), TypeError),
        (lambda: checks.assert_integer(real), TypeError),
        (lambda: checks.assert_scalar(whole), ValueError),
        (lambda: checks.assert_none_equal(whole, 2), tf.errors.InvalidArgumentError),
        (lambda: checks.assert_same_float_dtype([real], tf.float32), ValueError),
        (lambda: checks.assert_same_float_dtype([whole]), ValueError),
    ]:
        with pytest.raises(error):
            check()
