"""Every case of the table, in eager mode, against NumPy."""

import numpy as np
import pytest
from case_table import all_cases, widened

import highlevel.compat.v2 as tf

CASES = all_cases()


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case):
    for dtype in case.dtypes:
        arrays = case.arrays(dtype)
        tensors = [tf.constant(array) for array in arrays]

        if case.raises:
            with pytest.raises(Exception, match=case.match or None) as caught:
                case.run(tf, *tensors)
            assert caught.type.__name__ == case.raises, dtype
            continue

        with np.errstate(all="ignore"):
            expected = case.numpy(*map(widened, arrays))
        case.check(case.run(tf, *tensors), expected, exact_dtype=False)

        for tensor, array in zip(tensors, arrays, strict=True):
            assert np.asarray(tensor).tobytes() == array.tobytes(), "an input changed"
