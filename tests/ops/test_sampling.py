"""Generators, and drawing classes."""

import pickle
import threading

import numpy as np
import pytest

import highlevel as tf
import highlevel.compat.v1 as v1

Generator = tf.random.Generator


def state_of(generator):
    return generator.state.numpy().tolist()


def test_a_generator_gives_tensorflows_numbers():
    generator = Generator.from_seed(5)

    np.testing.assert_allclose(generator.normal([3]), [1.0278524, 0.27974114, -0.013479232], 1e-6)
    assert state_of(generator) == [773, 0, 0]

    generator.reset_from_seed(5)
    keys = [511886651086640123, 6557199171514225562]
    assert generator.make_seeds(2).numpy().tolist() == [keys, [0, 0]]
    assert [state_of(part) for part in Generator.from_seed(5).split(2)] == [[0, 0, k] for k in keys]


@pytest.mark.parametrize(
    ("seed", "state"),
    [(-5, [-5, -1, -1]), (2**64 + 3, [3, 1, 0]), ([1, 2], [0, 1, 2]), ([1, 2, 3, 4], [1, 2, 3])],
)
def test_seeds_become_states(seed, state):
    assert state_of(Generator.from_seed(seed, "philox")) == state


def test_the_counter_carries():
    generator = Generator.from_key_counter(7, [-256, 1], tf.random.Algorithm.PHILOX)

    assert generator.skip(2).numpy().tolist() == [-256, 1, 7]
    tf.raw_ops.RngSkip(resource=generator.state.handle, algorithm=generator.algorithm, delta=1)
    assert (state_of(generator), int(generator.key)) == ([512, 2, 7], 7)

    generator.reset_from_key_counter(1, [2, 3])
    assert state_of(generator) == [2, 3, 1]


def test_copies_and_traces_go_on_alike(tmp_path):
    def draw(g):
        return [
            g.uniform([], 2, 3),
            g.uniform([2], 0, 10, tf.int32),
            g.uniform([2], None, None, tf.uint32),
            g.truncated_normal([2, 2], dtype=tf.float64),
        ]

    original, restored = Generator.from_non_deterministic_state(), Generator.from_state([0] * 3, 1)
    tf.train.Checkpoint(g=restored).restore(tf.train.Checkpoint(g=original).save(tmp_path / "g"))
    copies = [restored, Generator(original), pickle.loads(pickle.dumps(original))]

    expected = [draw(original), draw(original)]
    for copy in copies:
        traced = tf.function(lambda: draw(copy))
        for found, wanted in zip([*traced(), *traced()], sum(expected, []), strict=True):
            np.testing.assert_array_equal(found, wanted)


def test_threads_never_get_the_same_numbers():
    generator, drawn = Generator.from_seed(1), []

    def work():
        drawn.extend([int(generator.uniform_full_int([])) for _ in range(200)])

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(drawn)) == 800


def test_the_global_generator_can_be_replaced():
    first, second = tf.random.get_global_generator(), Generator.from_seed(1)
    assert tf.random.get_global_generator() is first

    tf.random.set_global_generator(second)
    assert tf.random.get_global_generator() is second


@pytest.mark.parametrize(
    ("make", "error", "match"),
    [
        (lambda: Generator.from_seed(1, "threefry"), NotImplementedError, "philox"),
        (Generator, ValueError, "copy_from or state"),
        (lambda: Generator.from_state([1, 2], 1), ValueError, r"\(2,\)"),
        (lambda: tf.random.categorical([[0.0]], 1, tf.int8), ValueError, "int32 or int64"),
    ],
)
def test_refusals(make, error, match):
    with pytest.raises(error, match=match):
        make()


def test_classes_follow_their_logits():
    chances = np.array([[0.1, 0.2, 0.7], [0.5, 0.499, 0.001]])
    tf.random.set_seed(1)
    drawn = tf.random.categorical(np.log(chances) + 1000, 20000, tf.int32)

    np.testing.assert_allclose(tf.math.bincount(drawn, axis=-1) / 20000, chances, atol=0.01)
    tf.random.set_seed(1)
    again = v1.multinomial(np.log(chances) + 1000, 20000, output_dtype=tf.int32)
    np.testing.assert_array_equal(again, drawn)


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize("name", ["uniform_candidate_sampler", "log_uniform_candidate_sampler"])
def test_candidates_come_as_often_as_expected(name, unique):
    tf.random.set_seed(2)
    every_class = np.arange(20)[None]
    samples = [getattr(tf.random, name)(every_class, 20, 6, unique, 20) for _ in range(2000)]

    counts = np.array([np.bincount(sample[0], minlength=20) for sample in samples])
    assert (counts.max() == 1) == unique

    # A draw that met no repeat reports its chances times its tries, which may pass 1.
    chances = np.diff(np.log1p(np.arange(21))) / np.log(21) if "log" in name else np.full(20, 0.05)
    formulas = [6 * chances] + [1 - (1 - chances) ** tries for tries in range(7, 60) if unique]
    reported = np.array([sample[1][0] for sample in samples])
    assert np.abs(reported[:, None] - formulas).max(2).min(1).max() < 1e-6

    rng = np.random.default_rng(0)
    draws = [rng.choice(20, 6, not unique, chances) for _ in range(2000)]
    expected = np.bincount(np.ravel(draws)) / 2000
    np.testing.assert_allclose(counts.mean(0), expected, rtol=0.05, atol=0.05)
    np.testing.assert_array_equal(samples[0][2], tf.gather(samples[0][1][0], samples[0][0]))


@pytest.mark.parametrize("name", ["nce_loss", "sampled_softmax_loss"])
def test_a_sampled_loss_touches_few_rows_and_takes_shards(name):
    rng = np.random.default_rng(0)
    weights, biases, inputs = (rng.normal(size=s).astype("f") for s in [(50, 3), 50, (2, 3)])
    table, rest = tf.Variable(weights), ([[7], [30]], inputs, 5, 50)

    tf.random.set_seed(3)
    with tf.GradientTape() as tape:
        whole = getattr(tf.nn, name)(table, biases, *rest)
    assert tape.gradient(whole, table).values.shape == (7, 3)

    tf.random.set_seed(3)
    shards = [weights[::2], weights[1::2]], [biases[::2], biases[1::2]]
    np.testing.assert_allclose(getattr(v1.nn, name)(*shards, *rest), whole, 1e-6)
