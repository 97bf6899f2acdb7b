"""TensorFlow gives the values that tests/ops/test_composed_names.py expects of us."""

import numpy as np
import pytest
import tensorflow as tf
from composed_names import PROGRAMS, SHAPE, SPREADS


@pytest.mark.parametrize("name", PROGRAMS)
def test_values(name):
    program, expected = PROGRAMS[name]
    np.testing.assert_allclose(program(tf), expected, atol=1e-6)


@pytest.mark.parametrize(("name", "arguments", "variance"), SPREADS)
def test_an_initializer_has_its_variance(name, arguments, variance):
    values = getattr(tf.compat.v1, name)(*arguments, seed=1)(SHAPE).numpy()
    assert values.var() == pytest.approx(variance, rel=0.03)
