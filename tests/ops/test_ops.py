"""Every case of the table, in eager mode and in a graph, against NumPy."""

import numpy as np
import pytest
from case_table import (
    KNOWLEDGE,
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

# A refusal that comes while the graph is built has another class than one from a run.
REFUSALS = (ValueError, TypeError, IndexError, NotImplementedError, tf.errors.OpError)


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
            with pytest.raises(REFUSALS):
                run_in_graph(case, arrays, known)
            continue

        try:
            values = run_in_graph(case, arrays, known)
        except ValueError as error:
            if not needs_more_knowledge(name, known, error):
                raise
            continue

        with np.errstate(all="ignore"):
            case.check(values, case.numpy(*map(widened, arrays)), exact_dtype=False)
