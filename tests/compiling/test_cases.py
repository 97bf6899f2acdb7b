"""The cases of the table give the interpreter's answers, gradients and errors when compiled."""

import contextlib
import random
import re

import numpy as np
import pytest
from case_gradients import is_float
from case_table import REFUSED, all_cases, as_list

import highlevel
import highlevel.compat.v2 as tf

FAMILIES = re.compile(r"(elementwise|indexing|shapes|reducing|products|making|neural)-")
CASES = {name: case for name, case in all_cases().items() if FAMILIES.match(name)}


def makes_variables(case):
    with contextlib.suppress(ValueError), highlevel.Graph().as_default() as graph:
        case.run(tf, *map(tf.constant, case.arrays(case.dtypes[0])))
    return bool(graph.get_collection("variables"))


RUNS = [
    (name, dtype)
    for name, case in CASES.items()
    if not (case.raises or "proto" in name or makes_variables(case))
    for dtype in case.dtypes
    if not dtype.endswith("float16") and dtype != "string"
]
random.Random(0).shuffle(RUNS)

BATCH = 24  # One function has this many, since starting the compiler is what takes time.
BATCHES = [RUNS[first : first + BATCH] for first in range(0, len(RUNS), BATCH)]


def with_gradients(case, inputs):
    watched = [x for x in inputs if is_float(x)]
    with tf.GradientTape() as tape:
        tape.watch(watched)
        outputs = as_list(case.run(tf, *inputs))

    targets = [y for y in outputs if is_float(y)]
    if case.no_gradient or not (targets and watched):
        return outputs
    gradients = tape.gradient(targets, watched, unconnected_gradients="zero")
    return outputs + list(map(tf.convert_to_tensor, gradients))


def compare(batch):
    cases = [CASES[name] for name, _ in batch]
    inputs = [[tf.constant(x) for x in CASES[name].arrays(dtype)] for name, dtype in batch]

    def run(inputs):
        return list(map(with_gradients, cases, inputs))

    got = tf.function(run, autograph=False, jit_compile=True)(inputs)
    expected = tf.function(run, autograph=False)(inputs)

    for label, haves, wants in zip(batch, got, expected, strict=True):
        for have, want in zip(haves, wants, strict=True):
            assert (have.dtype, have.shape) == (want.dtype, want.shape), label
            if is_float(have):
                tolerance = 1e-12 if have.dtype == tf.float64 else 2e-5
                have, want = np.asarray(have, float), np.asarray(want, float)
                np.testing.assert_allclose(have, want, tolerance, tolerance, err_msg=str(label))
            else:
                np.testing.assert_array_equal(have, want, str(label))


@pytest.mark.parametrize("number", range(3))
def test_optimised(number):
    compare(BATCHES[number])


@pytest.mark.slow
@pytest.mark.parametrize("number", range(3, len(BATCHES), 6))
def test_more(number, quick_compiler):
    compare(BATCHES[number])


def test_every_op_that_becomes_a_scalar_function(quick_compiler):
    firsts = {}
    for name, dtype in sorted(RUNS):
        if name.startswith("elementwise") and dtype in ("float32", "int32"):
            firsts.setdefault((name.split("-")[1], dtype), (name, dtype))

    runs = list(firsts.values())
    for first in range(0, len(runs), 2 * BATCH):
        compare(runs[first : first + 2 * BATCH])


@pytest.mark.parametrize(
    "run",
    [
        lambda x, i: x // (i - 3),
        lambda x, i: x ** (-i),
        lambda x, i: x[i],
        lambda x, i: x[..., -i - 1],
        lambda x, i: tf.gather(x, [0, i], axis=1),
        lambda x, i: tf.gather_nd(x, [[1, i]]),
        lambda x, i: tf.slice(x, [0, i], [1, 1]),
        lambda x, i: tf.tensor_scatter_nd_add(x, [[0, 0], [i, 0]], [1, 1]),
        lambda x, i: tf.debugging.assert_less(i, 3, "too large"),
    ],
)
def test_errors_are_the_interpreters(run, quick_compiler):
    x, messages = tf.constant([[1, 2, 3], [4, 5, 6]]), []

    for compiles in (False, True):
        function = tf.function(run, jit_compile=compiles)
        with pytest.raises(getattr(tf.errors, REFUSED)) as caught:
            function(x, tf.constant(3))
        messages.append(str(caught.value).split(": ", 1)[1])
        messages.append(str(function(x, tf.constant(0))))

    assert messages[:2] == messages[2:]


def test_an_index_from_the_end(quick_compiler):
    pick = tf.function(lambda x, i: (x[i], x[None, :, i], x[..., i, 1:]), jit_compile=True)
    x = np.arange(24.0).reshape(2, 3, 4)

    for i in (-2, -1, 0, 1):
        expected = x[i], x[None, :, i], x[..., i, 1:]
        for have, want in zip(pick(x, tf.constant(i)), expected, strict=True):
            np.testing.assert_array_equal(have, want)
