"""A session carries small feeds and results in buffers that it reuses, which must never show."""

from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import highlevel.compat.v1 as tf

RUNS = 5  # Buffers come into use after the second.


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", ml_dtypes.bfloat16, "f8"])
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (5000,)])
def test_each_result_is_an_array_of_its_own(session, dtype, shape):
    values = [np.full(shape, run % 2).astype(dtype) for run in range(RUNS)]
    x = tf.placeholder(values[0].dtype)

    results = [session.run(x, {x: value}) for value in values]
    for result, value in zip(results, values, strict=True):
        assert type(result) is type(value[()])
        np.testing.assert_array_equal(result, value, strict=True)


def test_shapes_layouts_and_types_may_change(session):
    x, y = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    total = x + y
    grid = np.arange(6, dtype=np.float32).reshape(2, 3)
    forms = [grid, grid.T, grid[::-1], grid[:1], grid.astype(">f4"), grid.astype(int), [1.0], 2]

    for a in forms:
        for b in [np.float32(1), np.array(2, np.float32)] * RUNS:
            expected = np.asarray(a, np.float32) + b
            np.testing.assert_array_equal(session.run(total, {x: a, y: b}), expected, strict=True)


def test_a_variable_keeps_the_value_that_it_was_fed(session):
    x, keeps = tf.placeholder(tf.float32, [500]), tf.placeholder(tf.bool, [])
    v = tf.Variable(tf.zeros([500]))
    step = tf.cond(keeps, lambda: v.assign(x), lambda: x)
    session.run(v.initializer)

    for run in range(RUNS):
        session.run(step, {x: np.full(500, run, np.float32), keeps: np.array(True)})
        session.run(step, {x: np.full(500, -1, np.float32), keeps: np.array(False)})
        assert (session.run(v) == run).all()


def test_a_wrong_feed_is_refused_after_right_ones(session):
    x = tf.placeholder(tf.float32, [2], name="x")
    doubled = x * 2
    right = np.ones(2, np.float32)

    for wrong, message in [
        (right[:1], r"x:0 must have the shape"),
        (np.ma.array(right, mask=True), "mask"),
    ]:
        for _ in range(RUNS):
            assert session.run(doubled, {x: right}).tolist() == [2, 2]
        for _ in range(RUNS):
            with pytest.raises(ValueError, match=message):
                session.run(doubled, {x: wrong})


def test_a_list_of_fetches_is_not_taken_for_a_feed(session):
    a, b = tf.constant(1), tf.constant(2)

    assert session.run([a, b]) == [1, 2]
    assert session.run(a, {b: 3}) == 1


def test_threads_get_their_own_results(session):
    x = tf.placeholder(tf.int64, [3])
    doubled = x * 2

    def count_wrong(first):
        values = [np.arange(3) + first + run for run in range(500)]
        return sum((session.run(doubled, {x: value}) != 2 * value).any() for value in values)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_wrong, range(0, 4000, 1000))) == [0] * 4
