"""What the table of cases cannot show about `nn`: chance, relative accuracy and old spellings."""

import numpy as np
import pytest

import highlevel as tf
import highlevel.compat.v1 as v1


@pytest.mark.parametrize("rate", [0.25, np.float32(0.25), tf.constant(0.25)])
def test_dropout_keeps_the_mean(rate):
    result = tf.nn.dropout(tf.ones([20000]), rate, seed=1).numpy()

    np.testing.assert_allclose(np.unique(result), [0, 4 / 3])
    assert abs((result == 0).mean() - 0.25) < 0.02


def test_dropout_broadcasts_its_choices():
    result = tf.nn.dropout(tf.ones([64, 5]), 0.5, noise_shape=[None, 1], seed=1).numpy()
    assert {tuple(row) for row in result} == {(0,) * 5, (2,) * 5}


def test_keep_prob_can_be_fed():
    with v1.Graph().as_default(), v1.Session() as session:
        x, keep_prob = v1.placeholder(v1.float32), v1.placeholder(v1.float32)
        dropped = v1.nn.dropout(x, keep_prob, seed=1)

        assert session.run(dropped, {x: np.ones(99), keep_prob: 1}).tolist() == [1] * 99
        assert set(session.run(dropped, {x: np.ones(99), keep_prob: 0.25})) == {0, 4}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_softplus_is_accurate_where_it_is_tiny(dtype):
    x = np.linspace(-80, 40, 20001).astype(dtype)
    exact = np.logaddexp(x.astype(np.longdouble), 0)
    np.testing.assert_allclose(tf.nn.softplus(x).numpy(), exact, 4 * np.finfo(dtype).eps)


def test_an_axis_can_be_fed():
    x = np.arange(24, dtype="float32").reshape(2, 3, 4) % 5

    with v1.Graph().as_default(), v1.Session() as session:
        axis = v1.placeholder(v1.int32, [])
        ordered = tf.sort(x, axis)
        for value in (0, -2, 2):
            np.testing.assert_array_equal(session.run(ordered, {axis: value}), np.sort(x, value))
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(ordered, {axis: 3})


def test_tensorflow_1_spellings():
    x, labels = tf.constant([[1.0, 3.0], [5.0, 3.0]]), [[1.0, 0.0], [0.0, 1.0]]

    assert v1.nn.in_top_k(x, [1, 1], 1).numpy().tolist() == [True, False]
    assert v1.nn.softmax(x, dim=0).numpy()[:, 1].tolist() == [0.5, 0.5]
    assert v1.nn.moments(x, [0], keep_dims=True)[1].numpy().tolist() == [[4, 0]]
    losses = v1.nn.softmax_cross_entropy_with_logits(labels=labels, logits=x, dim=0)
    np.testing.assert_allclose(losses, [np.logaddexp(0, 4), np.log(2)], 1e-6)
    with pytest.raises(ValueError, match="only one"):
        v1.nn.dropout(x, 0.5, rate=0.5)
