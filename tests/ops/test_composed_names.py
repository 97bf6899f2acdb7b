"""Divisions, schedules and initializers that are composed of other functions."""

import numpy as np
import pytest
from composed_names import PROGRAMS, SHAPE, SPREADS

import highlevel.compat.v1 as v1
import highlevel.compat.v2 as tf


@pytest.mark.parametrize("name", PROGRAMS)
def test_values(name):
    program, expected = PROGRAMS[name]
    np.testing.assert_allclose(program(tf), expected, atol=1e-6)


@pytest.mark.parametrize(("name", "arguments", "variance"), SPREADS)
def test_an_initializer_has_its_variance(name, arguments, variance):
    initializer = getattr(v1, name)(*arguments, seed=1, dtype=tf.float64)
    values = initializer(SHAPE).numpy()
    assert (values.shape, values.dtype) == (SHAPE, np.float64)
    assert values.var() == pytest.approx(variance, rel=0.03)


@pytest.mark.parametrize("shape", [(5, 3), (2, 2, 7)])
def test_the_shorter_side_of_an_orthogonal_matrix_is_orthonormal(shape):
    matrix = tf.initializers.Orthogonal(seed=1)(shape).numpy().reshape(-1, shape[-1])
    np.testing.assert_allclose(np.linalg.svd(matrix, compute_uv=False), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: tf.initializers.VarianceScaling(0), "scale must be positive"),
        (lambda: tf.initializers.VarianceScaling(mode="fan"), "mode must be"),
        (lambda: tf.initializers.VarianceScaling(distribution="flat"), "distribution must be"),
        (lambda: tf.initializers.Orthogonal()([3]), "rank 2 or more"),
        (lambda: tf.initializers.GlorotNormal()([3], tf.int32), "makes floats"),
        (lambda: tf.optimizers.schedules.CosineDecay(1.0, 0), "decay_steps must be positive"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
