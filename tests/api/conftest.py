"""The tests here use only TensorFlow's API, so tests/peers runs them on TensorFlow as well."""

import pytest

import highlevel.compat.v2


@pytest.fixture
def tf():
    return highlevel.compat.v2
