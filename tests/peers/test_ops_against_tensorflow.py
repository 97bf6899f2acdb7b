"""Every case of the table against TensorFlow: values, dtypes, shapes and exception classes."""

import inspect

import pytest
import tensorflow.compat.v2 as theirs
from case_table import all_cases

import highlevel.compat.v2 as ours
import rawops

CASES = {name: case for name, case in all_cases().items() if not case.differs}


def run(tf, case, dtype):
    return case.run(tf, *[tf.constant(array) for array in case.arrays(dtype)])


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case):
    for dtype in case.dtypes if case.tf_dtypes is None else case.tf_dtypes:
        if case.raises:
            with pytest.raises(Exception) as caught:
                run(theirs, case, dtype)

            # TensorFlow quotes a damaged Example, and now and then cannot decode its own message.
            if caught.type is not UnicodeDecodeError:
                assert caught.type.__name__ == case.raises, dtype
        else:
            case.check(run(ours, case, dtype), run(theirs, case, dtype))


@pytest.mark.parametrize("name", [n for n in rawops.list_ops() if hasattr(theirs.raw_ops, n)])
def test_raw_op_takes_tensorflows_keywords(name):
    def keywords(tf):
        parameters = inspect.signature(getattr(tf.raw_ops, name)).parameters.values()
        return [(p.name, p.default is p.empty) for p in parameters]

    assert keywords(ours) == keywords(theirs)
