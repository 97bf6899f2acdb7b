"""What the results of branches and loops must have in common, and choices among many branches."""

import collections

import numpy as np
import pytest

import highlevel as tf

Point, Size = collections.namedtuple("Point", "x y"), collections.namedtuple("Size", "y x")


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as opened:
        yield opened


PAIRINGS = {
    "cond": lambda a, b: tf.cond(tf.constant(True), lambda: a, lambda: b),
    "case": lambda a, b: tf.case([(tf.constant(True), lambda: a)], lambda: b),
    "switch_case": lambda a, b: tf.switch_case(tf.constant(0), [lambda: a, lambda: a, lambda: b]),
    "while_loop": lambda a, b: tf.while_loop(lambda i, _: i < 1, lambda i, _: (i + 1, b), (0, a)),
    "scan": lambda a, b: tf.scan(lambda *_: b, tf.ones([2]), a),
    "foldl": lambda a, b: tf.foldl(lambda *_: b, tf.ones([2]), a),
    "map_fn": lambda a, b: tf.map_fn(
        lambda _: b, tf.ones([2]), tf.nest.map_structure(lambda _: tf.float32, a)
    ),
}


@pytest.mark.parametrize("pair", PAIRINGS.values(), ids=PAIRINGS)
def test_names_are_not_paired_by_position(session, pair):
    pair([{"a": 1.0, "b": 2.0}], (collections.OrderedDict(b=2.0, a=1.0),))
    pair(Point(1.0, 2.0), (1.0, 2.0))

    for a, b in [([{"a": 1.0}], [{"b": 1.0}]), (Point(1.0, 2.0), Size(1.0, 2.0))]:
        with pytest.raises(ValueError, match="names"):
            pair(a, b)


@pytest.mark.parametrize("name", ["cond", "case", "switch_case"])
def test_indices_are_widened(session, name):
    narrow, wide = (
        tf.IndexedSlices([1.0], tf.constant([3], dtype)) for dtype in ("int32", "int64")
    )

    for a, b in (narrow, wide), (wide, narrow):
        _, slices = PAIRINGS[name]([1, a], [2, b])
        assert slices.indices.dtype == tf.int64 and session.run(slices.indices) == [3]


@pytest.mark.parametrize("name", ["cond", "switch_case", "while_loop"])
def test_arrays_must_hold_one_dtype(session, name):
    with pytest.raises(TypeError, match="TensorArray of"):
        PAIRINGS[name](tf.TensorArray(tf.float32, 1), tf.TensorArray(tf.int32, 1))


def test_an_array_has_the_size_of_the_branch_taken(session):
    flag = tf.placeholder(tf.bool, [])
    short, long = (tf.TensorArray(tf.float32, n).unstack(tf.ones([n, n])) for n in (2, 3))
    array = tf.cond(flag, lambda: short, lambda: long)

    size, stacked = session.run([array.size(), array.stack()], {flag: False})
    assert size == 3 and stacked.shape == (3, 3)


def test_an_array_has_the_size_of_the_iteration(session):
    def step(i, array, total):
        return i + 1, tf.TensorArray(tf.float32, 5), total + array.size()

    turns = tf.placeholder(tf.int32, [])
    start = (0, tf.TensorArray(tf.float32, 2), 0)
    _, array, total = tf.while_loop(lambda i, *_: i < turns, step, start)

    assert session.run([array.size(), total], {turns: 0}) == [2, 0]
    assert session.run([array.size(), total], {turns: 2}) == [5, 7]


def test_an_array_has_the_size_of_a_reshaped_variable(session):
    v = tf.Variable([1.0, 2.0])
    sized = tf.TensorArray(tf.float32, tf.shape(v)[0], element_shape=[])
    filled = tf.TensorArray(tf.float32, 2, clear_after_read=False).unstack(v)
    sizes, stacked = [sized.size(), filled.size()], sized.stack()
    assert list(map(tf.get_static_value, sizes)) == [2, 2] and stacked.shape == [2]

    session.run(v.assign([1.0], validate_shape=False))
    assert session.run(sizes) == [1, 1] and session.run(stacked).shape == (1,)


@pytest.mark.parametrize("count", [1, 3, 70])
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_switch_case_in_every_mode(count, dtype):
    def choose(index, x):
        return tf.switch_case(index, [lambda n=n: tf.exp(x) * n for n in range(1, count + 1)])

    def with_slope(f):
        def both(index, x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = f(index, x)
            return y, tape.gradient(y, x)

        return both

    indices = [0, count // 2, count - 1, count, -1, np.iinfo(dtype).max, np.iinfo(dtype).min]
    for f in with_slope(choose), with_slope(tf.function(choose)), tf.function(with_slope(choose)):
        for index in indices:
            found = f(tf.constant(index, dtype), tf.constant(0.0))
            assert [y.numpy() for y in found] == [index + 1 if 0 <= index < count else count] * 2


def test_a_case_node_runs_one_branch_and_survives_a_graph_def(session):
    index, v = tf.placeholder(tf.int32, None, "index"), tf.Variable(0.0)
    result = tf.switch_case(index, [lambda n=n: v.assign_add(n) for n in (1.0, 10.0, 100.0)])
    assert result.op.type == "Case"

    with tf.Graph().as_default(), tf.Session() as other:
        tf.import_graph_def(session.graph.as_graph_def(), name="")
        other.run(v.initializer.name)
        assert [other.run(result.name, {"index:0": i}) for i in (1, 0, 7)] == [10, 11, 111]


def test_the_raw_case_op():
    x = tf.constant(2.0)
    branches = [tf.function(lambda x, n=n: x * n).get_concrete_function(x).graph for n in (1, 2, 3)]

    def run(index):
        return tf.raw_ops.Case(branch_index=index, input=[x], Tout=[x.dtype], branches=branches)[0]

    assert [run(index).numpy() for index in (0, 1, -1)] == [2, 4, 6]
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = run(1)
    assert tape.gradient(y, x) == 2

    with pytest.raises(tf.errors.InvalidArgumentError, match="branch_index"):
        run([0, 1])


def test_a_stack_gives_its_items_back_last_first():
    raw = tf.raw_ops
    handle = raw.StackV2(max_size=2, elem_type=tf.float32)

    def refuses(message, op, **arguments):
        with pytest.raises(tf.errors.InvalidArgumentError, match=message):
            op(**{"handle": handle, **arguments})

    refuses("is empty", raw.StackPopV2, elem_type=tf.float32)
    refuses("holds float32, not int32", raw.StackPushV2, elem=1)
    assert raw.StackPushV2(handle=handle, elem=1.0) == 1
    raw.StackPushV2(handle=handle, elem=[2.0, 3.0])
    refuses("is full", raw.StackPushV2, elem=4.0)
    refuses("a stack", raw.StackPushV2, handle=tf.Variable(1.0).handle, elem=4.0)

    assert raw.StackPopV2(handle=handle, elem_type=tf.float32).numpy().tolist() == [2, 3]
    raw.StackCloseV2(handle=handle)
    refuses("closed", raw.StackPopV2, elem_type=tf.float32)
