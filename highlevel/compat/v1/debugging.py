"""TensorFlow 1's `debugging` namespace."""

from highlevel.debugging import (
    Assert,
    assert_integer,
    assert_same_float_dtype,
    assert_shapes,
    assert_type,
    check_numerics,
    is_numeric_tensor,
)

from ._checks import *
