"""Every case of the table, in eager mode and in a graph, against NumPy."""

import re

import numpy as np
import pytest
from case_table import (
    KNOWLEDGE,
    REFUSED,
    all_cases,
    as_arrays,
    as_list,
    contents,
    needs_more_knowledge,
    widened,
)

import highlevel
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
            assert contents(tensor) == contents(array), "an input changed"


# A proto is made from a value, which a graph lacks.
GRAPH_CASES = [name for name in CASES if "proto" not in name]

# What is wrong while a graph is built has one class, and what a run finds has another.
OTHER_CLASSES = {REFUSED: ("ValueError", "TypeError"), "ValueError": (REFUSED,)}

# Where a graph knows too little for the usual check, this one finds the mistake.
OTHER_MESSAGES = {
    "elementwise-refuses-add_n does not broadcast": r"shape \[\?\].*inputs\[1\] is \[\]",
    "elementwise-refuses-clip keeps the shape": r"\[2\] cannot be broadcast to \[1\]",
    "images-refuses-(no-size|no-pixels|float-size)": "must be known to have 3 or 4 axes",
    "images-refuses-flip-matrix": "axis must be in .* but it is -3",
    "indexing-refuses-index of a scalar": "too many indices",
    "indexing-refuses-short mask": r"do not fit \[1,3\]",
    "(neural-refuses-softmax|ordering-refuses-sort)-axis": "perm must be in .* but it is 2",
    "neural-refuses-label-count": r"labels must have the shape \[3\]",
    "neural-refuses-sigmoid-shapes": r"\[4\] and \[3\] cannot be broadcast",
    "products-refuses-vector": "rank at least 2",
    "products-(tensordot|einsum)": "do not fit|to know the rank|input must have the shape",
    "shapes-pad": r"paddings must have the shape \[\?,2\]",
    "variables-add does not broadcast": r"value must have the shape \[\?\]",
}


def eager_message(case, arrays):
    with pytest.raises(Exception) as caught:
        case.run(tf, *map(tf.constant, arrays))
    assert caught.type.__name__ == case.raises
    return re.escape(str(caught.value))


def check_refusal_in_graph(name, arrays, known):
    case = CASES[name]
    messages = [case.match or eager_message(case, arrays)]
    messages += [message for names, message in OTHER_MESSAGES.items() if re.match(names, name)]

    with pytest.raises(Exception, match="|".join(messages)) as caught:
        run_in_graph(case, arrays, known)
    assert caught.type.__name__ in (case.raises, *OTHER_CLASSES.get(case.raises, ()))


def run_in_graph(case, arrays, known):
    with highlevel.Graph().as_default() as graph, highlevel.Session() as session:
        inputs = [highlevel.placeholder(array.dtype, KNOWLEDGE[known](array)) for array in arrays]
        outputs = as_list(case.run(tf, *inputs))

        # With every node as a target, initializers and updates run as they do in eager mode.
        feeds = dict(zip(inputs, arrays, strict=True))
        values, _ = session.run([outputs, graph.get_operations()], feeds)

    for output, value in zip(outputs, as_arrays(values), strict=True):
        assert output.shape.is_compatible_with(value.shape)
        assert output.dtype == value.dtype
    return values


@pytest.mark.parametrize("name", GRAPH_CASES)
def test_case_in_a_graph(name):
    case = CASES[name]
    arrays = case.arrays(case.dtypes[0])

    for known in KNOWLEDGE:
        if case.raises:
            check_refusal_in_graph(name, arrays, known)
            continue

        try:
            values = run_in_graph(case, arrays, known)
        except ValueError as error:
            if not needs_more_knowledge(name, known, error):
                raise
            continue

        with np.errstate(all="ignore"):
            case.check(values, case.numpy(*map(widened, arrays)), exact_dtype=False)
