"""Every case's gradient against TensorFlow's, at zero, negative, infinite and NaN inputs.

The upstream gradient is zero too, as that of a masked element is. Some rules give 0 there and some
NaN, and which they give decides whether a program trains.
"""

import re

import numpy as np
import pytest
import tensorflow.compat.v2 as theirs
from case_gradients import (
    WithVariables,
    assert_alike,
    dense,
    differentiable_cases,
    dtype_of,
    float_outputs,
    is_float,
    noise,
)
from case_table import TOLERANCE, as_arrays

import highlevel.compat.v2 as ours

POINTS = (0, -1, np.inf, -np.inf, np.nan)

# Where TensorFlow is no oracle: patterns for the cases and for the inputs, and why.
DIFFERENCES = [
    ("^convolutions-|-lrn-", "inf|nan", "which zeros of padding get multiplied is up to a kernel"),
    ("^pooling-", "-inf|nan", "it gives the gradient to a NaN that its pooling passed over"),
    ("(?i)max_?pool3d", "all|inf", "it gives the whole gradient to each of equal elements"),
    ("segment.prod", "inf|nan", "it gives NaN to rows that are dropped"),
    ("raw_clip|clip at its", "", "its raw op has another rule than its function, which is ours"),
    ("weighted-loss", " 0$", "its slope at a logit of 0 is that of neither side"),
    ("-SqrtGrad", " 0$|nan", "here it gives NaN for a zero upstream, unlike the op itself"),
    ("-EluGrad", "all nan", "it takes the slope at NaN to be 1"),
    ("-sort-", "all nan", "NaNs have no order"),
    ("-norm-", "nan", "it gives zeros to the neighbours of a NaN"),
    ("euclidean_norm", "nan", "it gives NaN to the neighbours of a NaN for a zero upstream"),
    ("spectral-norm", "all 0", "the singular vectors of a matrix of zeros are arbitrary"),
    ("cumulative_logsumexp", "-inf", "it gives NaN to a term that adds nothing, and we give 0"),
]

CASES = {
    name: case
    for name, case in differentiable_cases(ours).items()
    if not (case.differs or case.gradient_differs)
}


def singular_inputs(arrays):
    """For each point: all of the floats there, and then the first element of each input alone."""
    floats = [i for i, array in enumerate(arrays) if is_float(array) and array.size > 0]

    for point in POINTS:
        yield f"all {point}", [np.full_like(x, point) if is_float(x) else x for x in arrays]
        for i in floats:
            changed = [x.copy() for x in arrays]
            changed[i].flat[0] = point
            yield f"input {i} {point}", changed


def outputs_and_gradients(tf, case, arrays):
    """The gradients are those for an upstream of zeros, and then those for a random one."""
    inputs = [tf.constant(array) for array in arrays]
    run = WithVariables(tf, inputs, arrays)

    with tf.GradientTape(persistent=True) as tape:
        tape.watch([x for x in inputs if is_float(x)])
        outputs = float_outputs(run, case, inputs)

    sources, gradients = [x for x in run.sources if is_float(x)], []
    for scale in 0, 1:
        upstream = [tf.constant(w) * scale for w in noise(as_arrays(outputs), 1)]
        gradients += dense(tf, tape.gradient(outputs, sources, upstream))
    return as_arrays(outputs), [g if g is None else np.asarray(g) for g in gradients]


def blurred(arrays):
    """Whether a value that is lost is infinite or NaN depends on how a rule is spelled."""
    return [x if x is None else np.where(np.isfinite(x), x, np.nan) for x in arrays]


def are_alike(got, expected, tolerance):
    try:
        assert_alike(got, expected, tolerance)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    excused = [inputs for cases, inputs, _ in DIFFERENCES if re.search(cases, name)]
    lacks_dtype = case.tf_dtypes and dtype_of(case) not in case.tf_dtypes
    usual = case.arrays(case.tf_dtypes[0] if lacks_dtype else dtype_of(case))
    tolerance = 100 * max(TOLERANCE[x.dtype.name] for x in usual if is_float(x))
    wrong = []

    for where, arrays in singular_inputs(usual):
        if any(re.search(inputs, where) for inputs in excused):
            continue
        try:
            outputs, got = outputs_and_gradients(ours, case, arrays)
            their_outputs, expected = outputs_and_gradients(theirs, case, arrays)
        except (ours.errors.InvalidArgumentError, theirs.errors.InvalidArgumentError):
            continue  # The point is outside what the op takes.

        # Where the functions themselves differ, as in which NaN wins, their slopes say nothing.
        if not are_alike(outputs, their_outputs, tolerance):
            continue
        if not are_alike(blurred(got), blurred(expected), tolerance):
            wrong.append(where)
    assert not wrong
