"""Random ops and initializers: distributions, seeds and repeatability."""

import collections
import math
import os

import numpy as np
import pytest
from case_table import FLOATS

import highlevel as tf
import rawops

COUNT = 100_000


@pytest.fixture(autouse=True)
def seeded():
    tf.random.set_seed(1)
    yield
    tf.random.set_seed(None)


def normal_cdf(x):
    return (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


def truncated_cdf(x):
    return (normal_cdf(x) - normal_cdf(-2)) / (normal_cdf(2) - normal_cdf(-2))


def draw(**options):
    return tf.random.uniform([4], **options).numpy().tolist()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("function", "cdf", "least", "most"),
    [
        (tf.random.uniform, lambda x: x, 0, 1 - 2**-53),
        (tf.random.normal, normal_cdf, -7, 7),
        (tf.random.truncated_normal, truncated_cdf, -2, 2),
    ],
)
def test_distribution(function, cdf, least, most, dtype):
    tensor = function([COUNT], dtype=dtype)
    values = tensor.numpy().astype(np.float64)
    assert tensor.dtype == dtype
    assert least <= values.min() and values.max() <= most

    # Kolmogorov and Smirnov's bound for one failure in a thousand, and bfloat16's own steps.
    distance = np.abs(cdf(np.sort(values)[::50]) - np.arange(0, COUNT, 50) / COUNT).max()
    assert distance < 1.95 / math.sqrt(COUNT) + (2**-8 if dtype == "bfloat16" else 0)

    for lag in (1, 32, 64, 128, 2048):  # The generator's lanes, batches and chunks.
        assert abs(np.corrcoef(values[lag:], values[:-lag])[0, 1]) < 4.5 / math.sqrt(COUNT)


def test_parameters_broadcast():
    values = tf.random.normal([COUNT, 2], [1, -5], np.array([2, 0.5])).numpy()
    np.testing.assert_allclose([values.mean(0), values.std(0)], [[1, -5], [2, 0.5]], atol=0.03)

    values = tf.random.uniform([COUNT], -3, tf.Variable(5.0)).numpy()
    np.testing.assert_allclose([values.min(), values.max()], [-3, 5], atol=0.01)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integers_are_even(dtype):
    counts = np.bincount(tf.random.uniform([COUNT], -2, 3, dtype).numpy() + 2)
    np.testing.assert_allclose(counts, [COUNT / 5] * 5, rtol=0.03)

    # Taking a remainder would favour the first third of this range.
    third = 2 ** (np.iinfo(dtype).bits - 2)
    values = tf.random.uniform([COUNT], -2 * third, third, dtype).numpy()
    assert np.mean(values < -third) == pytest.approx(1 / 3, abs=0.01)


def test_shuffle_gives_every_order_evenly():
    orders = collections.Counter(tuple(tf.random.shuffle([0, 1, 2]).numpy()) for _ in range(3000))
    np.testing.assert_allclose(list(orders.values()), [500] * 6, rtol=0.2)


def test_shuffle_moves_whole_rows():
    rows = np.arange(300, dtype=np.int16).reshape(100, 3)
    shuffled = tf.random.shuffle(rows).numpy().tolist()
    assert shuffled != rows.tolist() == sorted(shuffled)
    assert tf.random.shuffle(7).numpy() == 7
    assert tf.random.shuffle(tf.zeros([0, 2])).shape == [0, 2]


@pytest.mark.parametrize("global_seed", [None, 0, 5])
@pytest.mark.parametrize("seed", [None, 0, 5])
def test_any_seed_makes_a_sequence_repeat(global_seed, seed):
    def sequence():
        tf.random.set_seed(global_seed)
        return [draw(seed=seed), draw(seed=seed)]

    first = sequence()
    assert first[0] != first[1]
    assert (sequence() == first) == (global_seed is not None or seed is not None)


def test_each_pair_of_seeds_has_its_own_stream():
    alone = draw(seed=2)
    tf.random.set_seed(1)
    assert draw(seed=3) != alone and draw() != alone
    assert draw(seed=2) == alone

    tf.random.set_seed(2)
    assert draw(seed=2) != alone and draw(seed=1) != alone


def test_streams_go_on_after_very_many_seeds():
    first = draw(seed=0)
    for seed in range(1, 17_000):
        tf.random.uniform([], seed=seed)
    assert draw(seed=0) != first
    assert draw(seed=20_000) != draw(seed=20_000)


@pytest.mark.parametrize(
    "function",
    [
        tf.random.uniform,
        tf.random.truncated_normal,
        lambda shape: tf.random.uniform(shape, 0, 1000, tf.int64),
    ],
)
def test_threads_change_no_bit(function):
    def run(threads):
        rawops.set_num_threads(threads)
        tf.random.set_seed(3)
        return function([COUNT]).numpy().tobytes()

    assert run(1) == run(2) == run(5)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_of_fork_draws_other_numbers():
    tf.random.set_seed(None)
    draw()
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writer, np.float32(draw()).tobytes())
        finally:
            os._exit(0)

    os.close(writer)
    with open(reader, "rb") as pipe:
        theirs = np.frombuffer(pipe.read(), np.float32).tolist()
    os.waitpid(child, 0)
    assert len(theirs) == 4 and theirs != draw()


@pytest.mark.parametrize(
    ("arguments", "error", "match"),
    [
        (([-1],), tf.errors.InvalidArgumentError, "negative"),
        (([2], 3, 3, tf.int32), tf.errors.InvalidArgumentError, "less than maxval"),
        (([2], [0, 1], 3, tf.int32), tf.errors.InvalidArgumentError, "minval"),
        (([2], 0, None, tf.int32), ValueError, "maxval is needed"),
        (([2], 0, 2, tf.uint8), ValueError, "uint8"),
    ],
)
def test_refusals(arguments, error, match):
    with pytest.raises(error, match=match):
        tf.random.uniform(*arguments)


def test_constant_initializers():
    assert tf.zeros_initializer()([2]).numpy().tolist() == [0, 0]
    assert tf.ones_initializer()([], tf.int64).dtype is tf.int64
    assert tf.constant_initializer(3)([2]).numpy().tolist() == [3, 3]
    assert tf.constant_initializer([1, 2])([2, 1]).numpy().tolist() == [[1], [2]]
    with pytest.raises(TypeError, match="shape"):
        tf.constant_initializer([1, 2])([3])


@pytest.mark.parametrize(
    ("initializer", "deviation"),
    [
        (tf.random_uniform_initializer, 0.05 / math.sqrt(3)),
        (tf.random_normal_initializer, 0.05),
        (tf.truncated_normal_initializer, 0.05 * 0.8796),
        (tf.glorot_uniform_initializer, math.sqrt(2 / (4 * 50 + 4 * 200))),
    ],
)
def test_random_initializers(initializer, deviation):
    for made in (initializer(), initializer(seed=0)):
        values = made([4, 50, 200]).numpy()
        assert values.std() == pytest.approx(deviation, rel=0.02)
        assert abs(values.mean()) < deviation / 40

        again = initializer.from_config(made.get_config())([4, 50, 200]).numpy()
        assert np.array_equal(again, values) == (made.seed is not None)
