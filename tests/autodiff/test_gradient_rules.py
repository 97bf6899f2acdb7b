"""Every case of the table: its derivatives against finite differences, then in graphs."""

import functools

import numpy as np
import pytest
from case_gradients import (
    assert_alike,
    differentiable_cases,
    dtype_of,
    evaluate,
    in_graph,
    is_float,
    noise,
    on_tape,
)
from case_table import KNOWLEDGE, TOLERANCE, as_list, needs_more_knowledge

import highlevel.compat.v2 as tf
import rawops
from rawops._binding.registry import op_def

CASES = differentiable_cases(tf)
STEP = 1e-6

# The ops that no case differentiates, by the reason.
UNREACHED = {
    "They have no rule, as in TensorFlow": """
        Bincount Bitcast DenseBincount IgammaGradA ListDiff MutexLock PreventGradient
        SparseFillEmptyRowsGrad SparseSegmentMeanGrad SparseSegmentMeanGradV2
        SparseSegmentSqrtNGrad SparseSegmentSqrtNGradV2 SparseSegmentSumGrad SparseSegmentSumGradV2
        StackPopV2 StackPushV2 Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2""",
    "They give what was parsed or stored, which is not trained through them": """
        AnonymousMutableDenseHashTable BeginTransaction DecodeCSV KeyedExport KeyedGatherSlots
        KeyedItems LookupTableExportV2 LookupTableFind LookupTableFindV2 MutableDenseHashTableV2
        ParseExample ParseExampleV2 ParseSingleExample QueueDequeueManyV2 QueueDequeueUpToV2
        QueueDequeueV2 ScratchVariable""",
    "They need more than tensors, so each has a test of its own": """
        KeyedGather MissingOp Print PyFunc SnapshotVariables""",
    "They take functions, so whole programs test them": """
        Case CustomGradient If PartitionedCall StatefulPartitionedCall
        StatelessCase StatelessWhile While""",
    "It is random, and cuts the flow": "RandomShuffle",
}


def is_smooth(case):
    floats = [x for x in case.arrays(dtype_of(case)) if is_float(x)]
    has_a_point = any(x.size for x in floats) and all(np.isfinite(x).all() for x in floats)
    return has_a_point and not case.no_differences


SMOOTH = {name: case for name, case in CASES.items() if is_smooth(case)}
NARROW = {name: SMOOTH.pop(name) for name in list(SMOOTH) if SMOOTH[name].lacks_float64}


def moved(arrays, steps, distance):
    steps = iter(steps)
    return [np.asarray(x + distance * next(steps)) if is_float(x) else x for x in arrays]


def generic_point(case):
    """The case's inputs, away from ties and zeros. If need be, they are made positive."""
    arrays = [x.astype(np.float64) if is_float(x) else x for x in case.arrays("float64")]
    arrays = moved(arrays, noise(arrays, 3), 0.01)

    if all(np.isfinite(y).all() for y in evaluate(tf, case, arrays)):
        return arrays
    return [np.abs(x) if is_float(x) else x for x in arrays]


def slopes(ahead, behind):
    return [a if a is None else (a - b) / (2 * STEP) for a, b in zip(ahead, behind, strict=True)]


def dot(xs, ys):
    return sum(np.sum(x * y) for x, y in zip(xs, ys, strict=True) if x is not None)


@pytest.mark.parametrize("case", SMOOTH.values(), ids=SMOOTH)
def test_against_finite_differences(case):
    arrays = generic_point(case)
    directions = noise(arrays, 2)
    sides = [moved(arrays, directions, distance) for distance in (STEP, -STEP)]

    found, _ = on_tape(tf, case, arrays)
    tangent = slopes(*(evaluate(tf, case, side) for side in sides))
    second = slopes(*(on_tape(tf, case, side)[0].first for side in sides))

    for gradient, x in zip(found.first, filter(is_float, arrays), strict=True):
        assert gradient is None or (gradient.shape, gradient.dtype) == (x.shape, x.dtype)

    assert_alike([dot(found.first, directions)], [dot(tangent, noise(tangent, 1))], 1e-6)
    assert_alike(found.tangent, tangent, 1e-6)
    assert_alike(found.second, second, 1e-5)


@pytest.mark.parametrize("case", NARROW.values(), ids=NARROW)
def test_against_finite_differences_of_numpy(case):
    arrays = case.arrays("float32")
    directions, step = noise(arrays, 2), 1e-4
    wide = [x.astype(np.float64) for x in arrays]
    steps = [v.astype(np.float64) for v in directions]
    ahead, here, behind = (as_list(case.numpy(*moved(wide, steps, t))) for t in (step, 0, -step))

    found, _ = on_tape(tf, case, arrays)
    weights = noise(here, 1)
    tangent = [(a - b) / (2 * step) for a, b in zip(ahead, behind, strict=True)]
    bend = (dot(ahead, weights) - 2 * dot(here, weights) + dot(behind, weights)) / step**2

    assert_alike([dot(found.first, directions)], [dot(tangent, weights)], 1e-4)
    assert_alike(found.tangent, tangent, 1e-4)
    assert_alike([dot(found.second, directions)], [bend], 1e-3)


@functools.cache
def from_graph(name, known):
    case = CASES[name]
    return in_graph(tf, case, case.arrays(dtype_of(case)), KNOWLEDGE[known])


@pytest.mark.parametrize("name", CASES)
def test_graphs_agree_with_the_tape(name):
    case = CASES[name]
    arrays = case.arrays(dtype_of(case))
    expected, _ = on_tape(tf, case, arrays)
    coarsest = max(TOLERANCE[x.dtype.name] for x in arrays if is_float(x))

    for known in KNOWLEDGE:
        try:
            found, _ = from_graph(name, known)
        except (ValueError, LookupError) as error:
            if not needs_more_knowledge(name, known, error):
                raise
            continue

        assert [g is None for g in found.first] == [g is None for g in expected.first], known
        for got, wanted in zip(found, expected, strict=True):
            assert_alike(got, wanted, 10 * coarsest)


def can_carry_a_gradient(arg):
    dtypes = arg.type_attr.dtypes if arg.type_attr else [arg.dtype]
    return not dtypes or any(d.is_floating or d in (tf.resource, tf.variant) for d in dtypes)


def test_printing_and_snapshots_pass_gradients_on():
    v = tf.Variable(3.0)

    @tf.function
    def gradient():
        with tf.GradientTape() as tape:
            (x,) = tf.snapshot([v])
            y = tf.compat.v1.Print(x * x, [x])
        return tape.gradient(y, v)

    assert gradient() == 6


def test_a_case_reaches_every_rule():
    ops = [op_def(name) for name in rawops.list_ops()]
    need_rules = {
        op.name
        for op in ops
        if not op.library
        and any(map(can_carry_a_gradient, op.inputs))
        and any(map(can_carry_a_gradient, op.outputs))
    }
    reached = set().union(*(from_graph(name, "shapes")[1] for name in CASES))

    assert need_rules - reached == {name for names in UNREACHED.values() for name in names.split()}
