"""Linear algebra on matrices of many blocks, and at its edges."""

import numpy as np
import pytest

import highlevel as tf
import rawops


def results(a, b):
    factor = tf.linalg.cholesky(a @ np.swapaxes(a, -1, -2))
    solved = tf.linalg.cholesky_solve(factor, b)
    return [x.numpy() for x in (factor, solved, tf.linalg.solve(a, b), *tf.linalg.slogdet(a))]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-4), ("float64", 1e-12)])
@pytest.mark.parametrize(("order", "columns"), [(67, 1), (150, 70), (301, 3)])
def test_large_systems(order, columns, dtype, tolerance):
    rng = np.random.default_rng(order)
    a = rng.normal(size=(3, order, order)) / order**0.5 + 3 * rng.permutation(np.eye(order))
    b = rng.normal(size=(3, order, columns))
    gram = a @ np.swapaxes(a, -1, -2)

    expected = np.linalg.cholesky(gram), np.linalg.solve(gram, b), np.linalg.solve(a, b)
    found = results(a.astype(dtype), b.astype(dtype))
    for got, wanted in zip(found, [*expected, *np.linalg.slogdet(a)], strict=True):
        np.testing.assert_allclose(got, wanted, tolerance, tolerance)

    rawops.set_num_threads(1)
    try:
        for alone, shared in zip(results(a.astype(dtype), b.astype(dtype)), found, strict=True):
            np.testing.assert_array_equal(alone, shared)
    finally:
        rawops.set_num_threads(0)


def test_one_bad_matrix_spoils_only_itself():
    factors = tf.linalg.cholesky([[[1.0, 2], [2, 1]], [[4, 0], [0, 9]]])
    np.testing.assert_array_equal(factors, [[[np.nan, 0], [np.nan, np.nan]], [[2, 0], [0, 3]]])

    values = tf.linalg.svd([[[np.nan, 1], [1, 1]], [[4, 0], [0, 9]]], compute_uv=False)
    np.testing.assert_array_equal(values, [[np.nan, np.nan], [9, 4]])


@pytest.mark.parametrize("bad", [np.inf, np.nan])
def test_least_squares_of_a_matrix_that_is_not_finite(bad):
    a = np.random.default_rng(0).normal(size=(2, 3, 3))
    a[0, 0, 0] = bad
    solutions = tf.linalg.lstsq(a, np.ones((2, 3, 1)), fast=False).numpy()

    assert np.isnan(solutions[0]).all()
    np.testing.assert_allclose(a[1] @ solutions[1], 1)


def test_determinants_at_the_edges():
    assert tf.linalg.det(np.diag([1e200, 1e200, 1e-200, -1e-200])).numpy() == pytest.approx(-1)
    assert [float(x) for x in tf.linalg.slogdet([[1.0, 2], [2, 4]])] == [0, -np.inf]


@pytest.mark.parametrize("decompose", [tf.linalg.qr, tf.linalg.svd])
def test_arbitrary_columns_have_no_gradient(decompose):
    x = tf.Variable(np.random.default_rng(0).normal(size=(5, 2)))
    with tf.GradientTape() as tape:
        parts = list(decompose(x, full_matrices=True))
    with pytest.raises(LookupError, match="arbitrary"):
        tape.gradient(parts, x)


def test_only_fast_least_squares_have_a_gradient():
    x = tf.Variable(np.eye(2))
    with tf.GradientTape() as tape:
        solution = tf.linalg.lstsq(x, x, fast=False)
    with pytest.raises(LookupError, match="only if fast"):
        tape.gradient(solution, x)


def test_quantiles_far_out():
    found = tf.math.ndtri(np.array([0, 1e-300, 1e-30, 1, 2]))
    expected = [-np.inf, -37.0470962993612, -11.464024688443615, np.inf, np.nan]
    np.testing.assert_allclose(found, expected, 1e-14)
