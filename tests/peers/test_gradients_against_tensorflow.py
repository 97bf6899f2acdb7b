"""Every case's derivatives against TensorFlow's, at its own inputs: ties, zeros and infinities."""

import numpy as np
import pytest
import tensorflow.compat.v2 as theirs
from case_gradients import assert_alike, differentiable_cases, dtype_of, is_float, on_tape
from case_table import TOLERANCE

import highlevel.compat.v2 as ours

CASES = {
    name: case
    for name, case in differentiable_cases(ours).items()
    if not (case.differs or case.gradient_differs)
}


def assert_alike_but_for_nans(got, expected, tolerance):
    for have, want in zip(got, expected, strict=True):
        if have is not None and want is not None:
            have = np.where(np.isnan(want), want, have)
        assert_alike([have], [want], tolerance)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case):
    lacks_dtype = case.tf_dtypes and dtype_of(case) not in case.tf_dtypes
    arrays = case.arrays(case.tf_dtypes[0] if lacks_dtype else dtype_of(case))
    tolerance = 100 * max(TOLERANCE[x.dtype.name] for x in arrays if is_float(x))

    got, is_sparse = on_tape(ours, case, arrays)
    expected, should_be_sparse = on_tape(theirs, case, arrays, twice=not case.first_only)

    assert [g is None for g in got.first] == [g is None for g in expected.first]
    assert is_sparse == should_be_sparse
    assert_alike(got.first, expected.first, tolerance)
    if case.first_only:
        return

    # Which NaNs a second derivative has depends on how the first one is spelled.
    if all(np.isfinite(x).all() for x in [*arrays, *expected.first] if x is not None):
        assert_alike_but_for_nans(got.tangent, expected.tangent, tolerance)
        if not case.second_differs:
            assert_alike_but_for_nans(got.second, expected.second, tolerance)
