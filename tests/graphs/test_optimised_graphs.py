"""Folding, merging, hoisting and fusing change no value and no error, on any number of threads.

Eager mode runs each op as it comes, so it is the plain program.
"""

import itertools
import re

import numpy as np
import pytest

import highlevel as tf
import rawops

# The first is large enough to be fused and shared among threads, and is no whole number of blocks.
SHAPES = [(131, 257), (3, 5)]

UNARY = [tf.tanh, tf.abs, tf.negative, tf.sigmoid, tf.square, tf.floor, tf.identity]
BINARY = [tf.add, tf.subtract, tf.multiply, tf.maximum, tf.math.squared_difference]


def random_program(seed):
    """A function of the inputs and three variables, which gives some of what it computed."""

    def program(x, row, divisor, index, variables):
        rng = np.random.default_rng(seed)
        pick = lambda items: items[rng.integers(len(items))]

        def operand(values):
            constant = tf.exp(tf.constant(pick([0.5, -1.0]))) + 1.0
            return pick([values[-1], values[-1], pick(values), pick(variables), constant, x, row])

        def step(values):
            kind, a, b = rng.integers(20), operand(values), operand(values)
            if kind < 5:
                return pick(UNARY)(values[-1])
            if kind < 12:
                return pick(BINARY)(values[-1], b)
            if kind == 12:
                return tf.where(a < b, values[-1], tf.cast(tf.cast(a, tf.float64) * 3, tf.float32))
            if kind == 13:
                return tf.cast(tf.cast(values[-1], tf.int32) // pick([divisor, 3]), tf.float32)
            if kind == 14:
                return values[-1] + tf.gather(x, index)
            if kind == 15:
                return tf.sin(x * x) * tf.sin(x * x) + values[-1]

            variable = pick(variables)
            update = pick([variable.assign, variable.assign_add, variable.assign_sub])
            update(pick(UNARY)(values[-1] * 0.5 + variable))
            return values[-1]

        def run(values, count):
            for _ in range(count):
                values.append(step(values))
            return values

        values = run([x], 12)

        # Each iteration draws the same steps, as the one trace of a graph does.
        body_seed = rng.integers(1 << 30)

        def body(i, carried):
            nonlocal rng
            rng = np.random.default_rng(body_seed)
            return i + 1, run([values[3], carried], 8)[-1]

        last = tf.while_loop(lambda i, _: i < 3, body, [0, values[-1]])[1]
        return [values[2], values[7], last]

    return program


def outcome(wrap, program, shape, fault):
    rng = np.random.default_rng(0)
    x, *starts = rng.normal(size=(4, *shape)).astype(np.float32)
    variables = [tf.Variable(start) for start in starts]
    held = variables[0].read_value()

    row = np.ones(shape[1] + (fault == "shape"), np.float32)
    inputs = [x, row, np.int32(0 if fault == "divisor" else 2), np.int32(-(fault == "index"))]
    try:
        results = wrap(lambda *a: program(*a, variables))(*map(tf.constant, inputs))
        results = [result.numpy().tobytes() for result in results]
    except tf.errors.InvalidArgumentError as error:
        results = re.sub(r"^StatefulPartitionedCall: |\n.*", "", error.message)

    assert held.numpy().tobytes() == starts[0].tobytes(), "a snapshot changed"
    return results, [variable.numpy().tobytes() for variable in variables]


def traced(f):
    """With the row's length unknown, a wrong one is found by the run and not by the trace."""
    specs = [tf.TensorSpec(None), tf.TensorSpec([None]), *[tf.TensorSpec([], tf.int32)] * 2]
    return tf.function(f, input_signature=specs)


@pytest.mark.parametrize("seed", range(60))
def test_graphs_give_the_values_and_errors_of_plain_programs(seed):
    shape = SHAPES[seed % 4 == 3]
    program = random_program(seed)

    for fault in (None, ["divisor", "index", "shape"][seed % 3]):
        rawops.set_num_threads(1)
        expected = outcome(lambda f: f, program, shape, fault)

        for threads in (1, 3):
            rawops.set_num_threads(threads)
            assert outcome(traced, program, shape, fault) == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int32])
@pytest.mark.parametrize("combine", [tf.add, tf.subtract])
def test_a_product_is_rounded_before_it_joins_a_sum(dtype, combine):
    def program(x, y, k, v):
        results = [combine(z, a * b) for z in (y, k) for a, b in [(x, y), (x, k), (k, x)]]
        kept, twice = x * x, y * y
        results += [combine(x * (y + k), y), combine(y, kept), kept, combine(twice, twice)]
        (v.assign_add if combine is tf.add else v.assign_sub)(k * (x + y))
        return [*results, v.read_value()]

    x, y, start = (np.random.default_rng(0).normal(size=(3, *SHAPES[0])) * 9).astype(dtype)
    inputs = [tf.constant(value) for value in (x, y, dtype(3.3))]
    plain, fused = (f(*inputs, tf.Variable(start)) for f in (program, tf.function(program)))
    assert [r.numpy().tobytes() for r in fused] == [r.numpy().tobytes() for r in plain]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("op", ["TanhGrad", "ReluGrad", "ClipByValue", "Equal", "Maximum"])
def test_a_step_takes_the_scalars_that_its_op_takes(op, shape):
    def program(*inputs):
        result = rawops.execute(op, [tf.tanh(x) for x in inputs])
        return tf.cast(tf.cast(result, tf.float64) * 3, tf.float16)

    def outcome(f, inputs):
        try:
            return f(*inputs).numpy().tobytes()
        except tf.errors.InvalidArgumentError as error:
            return re.sub(r"^StatefulPartitionedCall: |\n.*", "", error.message)

    count, rng = 3 if op == "ClipByValue" else 2, np.random.default_rng(0)
    optimised = tf.function(program, input_signature=[tf.TensorSpec(None)] * count)
    for shapes in itertools.product([shape, ()], repeat=count):
        inputs = [tf.constant(rng.normal(size=size), tf.float32) for size in shapes]
        assert outcome(optimised, inputs) == outcome(program, inputs)


def runs_by_op(f, *inputs):
    f = tf.function(f)
    f(*inputs)
    with tf.profile() as profile:
        f(*inputs)
    return {total.op: total for total in profile.ops}


def test_constants_are_folded_and_equal_steps_merged():
    ops = runs_by_op(lambda x: tf.sin(x) * tf.exp(2.0) + tf.sin(x), tf.ones([4]))
    assert {op: total.runs for op, total in ops.items()} == {"Sin": 1, "Mul": 1, "AddV2": 1}


def test_what_a_loop_does_not_change_is_computed_once():
    def f(x):
        return tf.while_loop(lambda i, _: i < 5, lambda i, h: (i + 1, h * tf.sin(x)), [0, x])

    ops = runs_by_op(f, tf.ones([4]))
    assert (ops["Sin"].runs, ops["Mul"].runs) == (1, 5)


def test_a_chain_ends_in_the_variables_own_buffer():
    v, a = tf.Variable(np.ones(50_000, np.float32)), tf.ones([50_000])

    def f():
        v.assign(0.9 * v + 0.1 * tf.tanh(a * a + a))

    ops = runs_by_op(f)
    assert set(ops) == {"ReadVariableOp", "(fused)"} and ops["(fused)"].bytes == 0


def test_casts_clips_and_slopes_join_a_chain():
    def f(x):
        slope = rawops.relu_grad(rawops.tanh_grad(x, x), x)
        return tf.cast(rawops.clip_by_value(slope, 0.0, 1.0), tf.float64)

    assert set(runs_by_op(f, tf.ones([50_000]))) == {"(fused)"}


def layer(x, bias, gamma, variance, shortcut):
    scale = tf.math.rsqrt(variance + 0.5) * gamma
    y = tf.nn.bias_add(x * 2, bias) * tf.reshape(scale, [1, 1, -1])
    return tf.nn.relu6(y + (bias - gamma * scale) + shortcut), y, scale


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(300, 70, 1), (90, 80, 24), (7, 9, 512), (3, 5, 1300)])
def test_a_layer_with_rows_is_one_pass_with_the_same_bits(shape, threads):
    rawops.set_num_threads(threads)
    rng = np.random.default_rng(0)
    x, shortcut = tf.constant(rng.normal(size=(2, *shape)), tf.float32)
    weights = [tf.Variable(rng.random(shape[-1], np.float32)) for _ in range(3)]
    traced = tf.function(lambda x, shortcut: layer(x, *weights, shortcut))

    for _ in range(2):
        for got, want in zip(traced(x, shortcut), layer(x, *weights, shortcut), strict=True):
            np.testing.assert_array_equal(got, want, strict=True)
        weights[1].assign_add(weights[0])

    with tf.profile() as profile:
        traced(x, shortcut)
    assert not {"BiasAdd", "Relu6"} & {total[0] for total in profile.ops}


def test_a_step_between_the_links_of_a_chain_fails_in_its_turn():
    total = tf.Variable(tf.zeros([100, 100]))

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32), tf.TensorSpec(None)])
    def step(index, bias):
        total.assign_add(tf.ones([100, 100]))
        x = total * 2
        return tf.nn.bias_add(x + tf.gather(tf.eye(3, 100), index), bias)

    assert step(0, tf.ones([100]))[5, :2].numpy().tolist() == [4, 3]
    with pytest.raises(tf.errors.InvalidArgumentError, match="Gather"):
        step(3, tf.ones([100]))
    for shape in [], [1], [1, 100], [100, 100]:
        with pytest.raises(tf.errors.InvalidArgumentError, match="BiasAdd"):
            step(0, tf.ones(shape))
    assert total[0, 0] == 6
