"""The backend's functions give what TensorFlow's backend does, eagerly and when traced."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import highlevel.compat.v2 as tf

keras = tf.keras
ops = keras.ops

PATH = Path(__file__).with_name("function_table.py")
TABLE = runpy.run_path(str(PATH))
RECORDED = json.loads(PATH.with_suffix(".json").read_text())["answers"]
INPUTS = TABLE["INPUTS"]


def recorded(label):
    answer = RECORDED[label]
    return np.array(answer["data"], answer["dtype"]).reshape(answer["shape"])


def traced(function, arrays):
    """One graph for any batch size. Python that needs a tensor's value is an error."""
    specs = [tf.TensorSpec([None, *array.shape[1:]], array.dtype) for array in arrays]
    return tf.function(function, autograph=False).get_concrete_function(*specs)


@pytest.mark.parametrize("mode", ["eager", "traced"])
@pytest.mark.parametrize("call", TABLE["CALLS"])
def test_call(call, mode):
    function, arrays = TABLE["function_of"](keras, call)

    def program(*inputs):
        if f"{call}'" in RECORDED:
            return TABLE["with_slope"](tf, function, inputs)
        return function(*inputs), None

    run = program if mode == "eager" else traced(program, arrays)
    results, slope = run(*map(tf.constant, arrays))

    assert f"{call}:{len(results)}" not in RECORDED
    for number, result in enumerate(results):
        expected = recorded(f"{call}:{number}")
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(result.numpy() * 1.0, expected * 1.0, 1e-5, 1e-5)
    if slope is not None:
        np.testing.assert_allclose(slope, recorded(f"{call}'"), 1e-4, 1e-4)


@pytest.mark.parametrize(
    "call", [c for c in TABLE["CALLS"] if c.startswith(TABLE["NO_ORACLE"][1:])]
)
def test_a_gradient_beside_finite_differences(call):
    function, (image,) = TABLE["function_of"](keras, call)
    direction, step = np.cos(image * 100) / 1000, tf.Variable(0.0)
    total = lambda step: ops.sum(function(image + step * direction)[0] ** 2)

    with tf.GradientTape() as tape:
        middle = total(step)
    difference = (total(step + 1) - total(step - 1)) / 2
    np.testing.assert_allclose(tape.gradient(middle, step), difference, atol=2e-5)


@pytest.mark.parametrize("count", [96, 67, 4096, 2 * 131])
def test_long_fourier_transforms(count):
    real, imaginary = np.random.default_rng(0).normal(size=(2, 3, count))
    expected = np.fft.fft(real + 1j * imaginary)
    np.testing.assert_allclose(ops.fft((real, imaginary)), [expected.real, expected.imag], 0, 1e-9)


@pytest.mark.parametrize("window", ["hann", "hamming"])
def test_a_window_of_one_point_weighs_one(window):
    signal = np.arange(1, 5, dtype=np.float32)
    spectrum = ops.stft(signal, 1, 1, 1, window)
    np.testing.assert_allclose(spectrum[0][:, 0], signal)
    np.testing.assert_allclose(ops.istft(spectrum, 1, 1, 1, window=window), signal)


def count_from(lower, upper):
    return ops.fori_loop(lower, upper, lambda _, count: count + 1, 0)


WITH_A_TWO = {
    "fori_loop from a number": (lambda two: count_from(0, two), 2),
    "fori_loop from an int32": (lambda two: count_from(tf.constant(1), two), 1),
    "fori_loop to an int32": (lambda two: count_from(two, tf.constant(5)), 3),
    "fori_loop past int32": (lambda _: count_from(2**31 - 1, 2**31 + 1), 2),
    "fori_loop to NumPy's": (lambda _: ops.fori_loop(0, np.int64(3), lambda i, v: v + i, 0), 3),
    "scan": (lambda two: ops.scan(lambda n, _: (n + 1, n), 5, length=two)[1], [5, 6]),
    "diag": (lambda two: ops.diag([7], two), np.diag([7], 2)),
}


@pytest.mark.parametrize("mode", ["eager", "traced"])
@pytest.mark.parametrize("label", WITH_A_TWO)
def test_a_count_may_be_an_int64_tensor(label, mode):
    function, expected = WITH_A_TWO[label]
    run = function if mode == "eager" else tf.function(function, autograph=False)
    np.testing.assert_array_equal(run(tf.constant(2, tf.int64)), expected)


@pytest.mark.parametrize("mode", ["edge", "wrap", "reflect", "symmetric"])
def test_a_border_may_be_wider_than_the_tensor(mode):
    np.testing.assert_array_equal(
        ops.pad(INPUTS["x"], (7, 4), mode), np.pad(INPUTS["x"], (7, 4), mode)
    )


def test_the_factors_of_lu_multiply_to_the_swapped_rows():
    matrices = INPUTS["logits"][:, :3]
    lu, pivots = map(np.asarray, traced(ops.lu_factor, [matrices])(matrices))

    swapped = matrices.copy()
    for (batch, row), pivot in np.ndenumerate(pivots):
        swapped[batch, [row, pivot]] = swapped[batch, [pivot, row]]
    np.testing.assert_allclose((np.tril(lu, -1) + np.eye(3)) @ np.triu(lu), swapped, atol=1e-6)
    assert np.abs(np.tril(lu, -1)).max() <= 1


def test_the_score_of_a_beam_is_the_probability_of_its_labels():
    logits = INPUTS["logits"]
    paths, scores = ops.ctc_decode(logits, [5, 3], "beam_search", 40, 3)
    for number, labels in enumerate(paths):
        losses = ops.ctc_loss(labels, logits, ops.sum(labels >= 0, 1), [5, 3])
        np.testing.assert_allclose(scores[:, number], -losses, 1e-5)


@pytest.mark.parametrize(
    ("name", "arguments", "mean", "variance"),
    [
        ("gamma", (0.3,), 0.3, 0.3),
        ("gamma", (7.0,), 7, 7),
        ("beta", (2.0, 6.0), 0.25, 1 / 48),
        ("binomial", (1000, 0.2), 200, 160),
        ("binomial", (3, 1.0), 3, 0),
    ],
)
def test_distribution(name, arguments, mean, variance):
    draw = tf.function(lambda count: getattr(keras.random, name)((count,), *arguments, seed=1))
    values = draw(tf.constant(10_000)).numpy()
    assert values.mean() == pytest.approx(mean, rel=0.05)
    assert values.var() == pytest.approx(variance, rel=0.15)


def test_the_mean_of_gamma_draws_grows_as_alpha_does():
    alpha = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        mean = ops.mean(keras.random.gamma((4000,), alpha, seed=1))
    assert float(tape.gradient(mean, alpha)) == pytest.approx(1, rel=0.05)


def test_rows_of_a_variable_have_a_sparse_gradient():
    table = keras.Variable(INPUTS["x"])
    with tf.GradientTape() as tape:
        rows = ops.take(table, [-1], 0)
    assert tape.gradient(rows, table.value).indices.numpy().tolist() == [1]


REFUSALS = {
    "eig(m)": "complex tensors",
    "one_hot(j, 3, sparse=True)": "no sparse tensors",
    "bincount(j, sparse=True)": "no sparse tensors",
    "dot_product_attention(heads, heads, heads, flash_attention=True)": "Flash attention",
    "max(x[:0])": "give `initial`",
    "split(x, 2, 1)": "no 2 equal parts",
    "pad(x, 1, 'median')": "argument `mode`",
    "conv(row[:, :2], k1)": "empty output",
    "categorical_crossentropy(x, t)": "same rank",
    "fft((x, v))": "same shape",
}


@pytest.mark.parametrize("call", REFUSALS)
def test_refusal(call):
    function, arrays = TABLE["function_of"](keras, call)
    with pytest.raises((ValueError, NotImplementedError), match=REFUSALS[call]):
        function(*map(tf.constant, arrays))
