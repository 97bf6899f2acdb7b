"""Graphs and sessions: modes, errors, order, control flow, shapes and scale."""

import gc
import inspect
import re
import shutil
import threading
import weakref

import numpy as np
import pytest

import highlevel as hl
from highlevel import errors


def started(session, *values):
    variables = [hl.Variable(value) for value in values]
    session.run(hl.variables_initializer(variables))
    return variables


def here():
    """A pattern for the caller's file and line."""
    return re.escape(f"{__file__}:{inspect.currentframe().f_back.f_lineno}")


def forever():
    return hl.while_loop(lambda x: x >= 0, lambda x: [x * 1], [hl.constant(1)])


# Sessions.


def test_fetches_nest_and_any_tensor_can_be_fed(session):
    x = hl.placeholder(hl.float32, [None], "x")
    double = x * 2
    fetches = {"a": [double, (double + 1, hl.no_op())], "b": "x:0"}

    result = session.run(fetches, {x: [1]})
    assert result == {"a": [[2], ([3], None)], "b": [1]}
    assert session.run(double + 1, {double: [5, 6]}).tolist() == [6, 7]


def test_each_session_has_its_own_variables(session):
    (v,) = started(session, 1)
    with hl.Session() as other:
        other.run(v.initializer)
        other.run(v.assign_add(5))
        assert (session.run(v), other.run(v)) == (1, 6)


def test_a_fetched_array_cannot_change_the_variable(session):
    (v,) = started(session, np.zeros(5000))
    for fetch in (v, v.value, v.assign_add(np.zeros(5000))):
        session.run(fetch)[:] = 1
    assert not session.run(v).any()


def test_threads_share_a_session(session):
    (v,) = started(session, 0)
    x = hl.placeholder(hl.int32, [])
    fetches, answers = [v.assign_add(1).op, x * 2], {}

    def work(number):
        answers[number] = {session.run(fetches, {x: number})[1] for _ in range(500)}

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    assert [session.run(x + i, {x: 0}) for i in range(50)] == list(range(50))  # The graph grows.
    for thread in threads:
        thread.join()

    assert answers == {number: {2 * number} for number in range(4)}
    assert session.run(v) == 2000


# Modes.


def test_the_members_of_a_variable_in_a_graph(session):
    v, w = hl.Variable([1, 2]), hl.Variable(0, trainable=False)
    assert (v.name, w.name) == ("Variable", "Variable_1")
    assert (len(hl.global_variables()), len(hl.trainable_variables())) == (2, 1)
    assert v.consumers == [v.initializer]
    assert v.value.op is not v.value.op
    assert not session.run(v.is_initialized())
    with pytest.raises(errors.UnavailableError):
        _ = v.tensor

    v.value = [3, 4]
    session.run(v.initializer)
    count = len(session.graph.get_operations())
    assert session.run(v).tolist() == [3, 4]
    assert len(session.graph.get_operations()) == count


def test_the_context_follows_scopes_then_inputs_then_the_mode():
    eager, graph = hl.ExecutionContext.current(), hl.Graph()
    with graph.as_default():
        x = hl.constant(1)
        assert hl.ExecutionContext.current() is graph
    assert hl.ExecutionContext.current(x) is graph is (x + 1).graph

    hl.set_execution_mode(hl.GRAPH_MODE)
    try:
        assert hl.ExecutionContext.current() is hl.get_default_graph()
    finally:
        hl.set_execution_mode(hl.EAGER_MODE)
    assert hl.ExecutionContext.current() is eager


# Errors name the node and the line that made it.


def test_a_missing_feed_is_found_before_any_update(session):
    (v,) = started(session, 0)
    update = v.assign_add(1)
    x, line = hl.placeholder(hl.int32, name="x"), here()

    with pytest.raises(errors.InvalidArgumentError, match=f"(?s)'x'.*{line}"):
        session.run([update, x + 1])
    assert session.run(v) == 0


def test_a_feed_of_the_wrong_shape(session):
    x, line = hl.placeholder(hl.int32, [2], "x"), here()
    with pytest.raises(ValueError, match=f"(?s)'x'.*{line}"):
        session.run(x + 1, {x: [1, 2, 3]})


def test_an_uninitialized_variable(session):
    v, made = hl.Variable(1, name="count"), here()
    total, read = v + 1, here()

    for fetch, line in [(v, made), (total, read)]:
        with pytest.raises(errors.FailedPreconditionError, match=f"(?s)'count'.*{line}"):
            session.run(fetch)


def test_mixing_graphs(session):
    with hl.Graph().as_default():
        stranger, line = hl.constant(1, name="stranger"), here()

    for mix in (lambda: hl.constant(1) + stranger, lambda: session.run(stranger)):
        with pytest.raises(ValueError, match=f"(?s)'stranger'.*{line}"):
            mix()


def test_a_closed_session(session):
    x, line = hl.constant(1, name="x"), here()
    session.run(x)
    session.close()
    with pytest.raises(RuntimeError, match=f"closed.*'x'.*{line}"):
        session.run(x)


def test_a_failure_inside_a_loop(session):
    body, line = lambda i: [i + hl.gather([1, 1], i, name="pick")], here()
    loop = hl.while_loop(lambda i: i < 5, body, [0])
    with pytest.raises(errors.InvalidArgumentError, match=f"(?s)'pick'.*{line}"):
        session.run(loop)


def test_python_control_flow_is_refused_with_advice(session):
    with pytest.raises(errors.OperatorNotAllowedInGraphError, match=r"`cond`.*`while_loop`"):
        bool(hl.constant(1) > 0)


# Order.


def test_ops_on_a_variable_run_in_the_order_they_were_built(session):
    (v,) = started(session, 1)
    before, tripled = v.value, v.assign(v * 3)
    v.assign(1000)  # Nothing asks for it.
    added, after = v.assign_add(1), v.value
    assert session.run([v, after, added, tripled, before]) == [4, 4, 4, 3, 1]


def test_control_dependencies_and_group(session):
    v, w = started(session, 0, 0)
    with hl.control_dependencies([hl.group(v.assign_add(1), w.assign_add(2))]):
        total = v + w
        with hl.control_dependencies(None):
            free = v + w
    assert [session.run(x) for x in (free, total, total, free)] == [0, 3, 6, 6]


def test_parts_of_a_variable(session):
    (v,) = started(session, [0, 0, 0, 0])
    assert session.run(v[1:3].assign_add([1, 2])).tolist() == [0, 1, 2, 0]
    assert session.run(v.scatter_add([0, 0], [1, 2])).tolist() == [3, 1, 2, 0]
    assert session.run(v.scatter_sub([1, 1], [1, 2])).tolist() == [3, -2, 2, 0]
    assert session.run(hl.gather(v.scatter_update([3, 3], [8, 9]), 3)) == 9


def test_the_initializer_orders_replaced_initial_values(session):
    a = hl.Variable(1)
    b = hl.Variable(a * 2)
    c = hl.Variable(b.initialized_value() + a)
    d = hl.Variable(dtype=hl.int32)
    a.value = d + 1
    d.value = 9

    session.run(hl.global_variables_initializer())
    assert session.run([a, b, c, d]) == [10, 20, 30, 9]

    d.value = c + 1
    with pytest.raises(ValueError, match="depend on one another"):
        hl.global_variables_initializer()


# Control flow.


def test_a_body_runs_only_what_is_needed(session):
    used, unused = started(session, 0, 0)

    def body(i):
        unused.assign_add(1)
        with hl.control_dependencies([used.assign_add(1)]):
            return [i + 1]

    session.run(hl.while_loop(lambda i: i < 5, body, [0]))
    assert session.run([used, unused]) == [5, 0]


def test_nested_loops_with_a_limit(session):
    def outer(i, total):
        inner = hl.while_loop(lambda j, _: j < i, lambda j, t: (j + 1, t + j), (0, total))
        return i + 1, inner[1]

    loop = hl.while_loop(lambda *_: True, outer, (0, 0), maximum_iterations=6)
    assert session.run(loop) == (6, sum(j for i in range(6) for j in range(i)))


def test_a_shape_changes_only_under_an_invariant(session):
    loop = (lambda x: hl.size(x) < 8, lambda x: [hl.concat([x, x], 0)], [hl.ones([1])])
    with pytest.raises(ValueError, match="shape_invariants"):
        hl.while_loop(*loop)

    (grown,) = hl.while_loop(*loop, shape_invariants=[hl.TensorShape([None])])
    assert (grown.shape.as_list(), session.run(grown).shape) == ([None], (8,))


def test_closing_stops_a_loop(session):
    loop = forever()
    threading.Timer(0.2, session.close).start()
    with pytest.raises(errors.CancelledError):
        session.run(loop)


# Shapes at run time.


def test_a_variable_takes_the_shape_of_a_feed(session):
    length = hl.placeholder(hl.int32, [])
    v = hl.Variable(hl.zeros([length, 2]))
    assert v.shape.as_list() == [None, 2]

    for rows in (3, 1):
        session.run(v.initializer, {length: rows})
        assert session.run(v).shape == (rows, 2)
    with pytest.raises(ValueError, match="shape"):
        v.assign(hl.zeros([2, 3]))


SHAPE_USERS = {
    "shape": hl.shape,
    "size": hl.size,
    "rank": hl.rank,
    "zeros_like": hl.zeros_like,
    "ones_like": hl.ones_like,
    "sum": hl.reduce_sum,
    "mean": hl.reduce_mean,
    "std": hl.math.reduce_std,
    "norm": hl.norm,
    "logsumexp": hl.reduce_logsumexp,
    "transpose": hl.transpose,
    "slice": lambda x: x[-1:, ::-1],
    "squeeze": hl.squeeze,
    "flatten": lambda x: hl.reshape(x, [-1]),
}
SAME_RANK = {
    "tensordot": lambda x: hl.tensordot(x, x, 0),
    "einsum": lambda x: hl.einsum("ij,kj->ik", x, x),
    "mask": lambda x: hl.boolean_mask(x, x > 2),
}


@pytest.mark.parametrize("shape", [(3, 2), (4, 1), (2, 2, 2)])
def test_no_result_rests_on_the_shape_that_a_variable_had(shape):
    users = SHAPE_USERS | (SAME_RANK if len(shape) == 2 else {})
    value = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)

    with hl.Graph().as_default(), hl.Session() as session:
        (v,) = started(session, hl.zeros([2, 3]))
        fetches = {name: use(v) for name, use in users.items()}
        session.run(fetches)
        session.run(v.assign(value, validate_shape=False))
        results = session.run(fetches)

    for name, use in users.items():
        np.testing.assert_array_equal(results[name], use(hl.constant(value)), name, strict=True)


# Random seeds.


def draws(graph_seed, op_seed):
    """Two runs of two nodes."""
    with hl.Graph().as_default(), hl.Session() as session:
        hl.random.set_seed(graph_seed)
        pair = [hl.random.uniform([], seed=op_seed) for _ in range(2)]
        return session.run(pair) + session.run(pair)


def test_seeds_belong_to_a_graph():
    assert draws(1, None) == draws(1, None) != draws(2, None)
    assert len(set(draws(1, None))) == 4
    assert draws(None, None) != draws(None, None)


def test_nodes_with_one_seed_draw_alike():
    a, b, later_a, later_b = draws(None, 7)
    assert a == b != later_a == later_b


def test_bodies_do_not_repeat_the_draws_around_them(session):
    hl.random.set_seed(1)
    outside = hl.random.uniform([], name="outside")
    inside = [hl.cond(True, lambda: hl.random.uniform([], name=n), lambda: 0.0) for n in "ab"]
    assert len(set(session.run([outside, *inside]))) == 3


# The picture.


def test_the_picture_shows_variables_control_edges_and_bodies(session):
    v = hl.Variable(0, name="count")
    with hl.control_dependencies([v.assign_add(1)]):
        forever()

    dot = session.graph.to_dot()
    assert re.search(r'label="count\\nint32 \(\)" shape=cylinder', dot)
    assert "style=dashed" in dot and dot.count("subgraph cluster") == 2

    svg = dot._repr_svg_()
    assert "while: body" in svg if shutil.which("dot") else svg is None


# Scale.


@pytest.mark.parametrize("length", [5000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_a_long_chain_builds_runs_and_is_freed(length):
    with hl.Graph().as_default() as graph, hl.Session() as session:
        x = one = hl.constant(1)
        for _ in range(length):
            x = x + one
        assert session.run(x) == length + 1

    alive = weakref.ref(graph)
    del graph, session, x, one
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("feeds", "error", "message"),
    [
        ({"x:0": 300}, ValueError, "x:0: 300 does not fit in int8.*test_graphs.py"),
        ({"x:0": None}, ValueError, "x:0: None"),
        ({"x:0": "one"}, TypeError, "x:0: text"),
        ({"x": 1}, TypeError, "such as 'x:0'"),
        ([1], TypeError, "feed_dict must be a dict"),
    ],
)
def test_a_bad_feed_is_named(feeds, error, message):
    with hl.Graph().as_default(), hl.Session() as session, pytest.raises(error, match=message):
        session.run(hl.placeholder(hl.int8, name="x"), feeds)


def test_a_session_says_why_it_cannot_use_a_variable():
    eager = hl.Variable(1)
    with hl.Graph().as_default(), hl.Session() as session:
        with pytest.raises(TypeError, match="this is eager: <Variable"):
            session.run(eager)
        with pytest.raises(ValueError, match="this variable has none"):
            hl.Variable(dtype=hl.int32).load(1)


def numbered(count):
    return [lambda number=number: hl.constant(number) for number in range(count)]


@pytest.mark.parametrize("wrap", [lambda f: f, hl.function])
def test_a_switch_has_any_number_of_branches(wrap):
    switch = wrap(lambda index, default=None: hl.switch_case(index, numbered(130), default))
    assert [int(switch(hl.constant(i))) for i in (0, 64, 129, 130, -1)] == [0, 64, 129, 129, 129]
    assert int(hl.switch_case(-1, dict(enumerate(numbered(2))), lambda: hl.constant(7))) == 7


@pytest.mark.parametrize("numbers", [[], [0, 2], [0, 0]])
def test_a_switch_needs_each_number_once(numbers):
    with pytest.raises(ValueError, match="branch_fns"):
        hl.switch_case(0, [(number, lambda: 1) for number in numbers])


@pytest.mark.parametrize("count", [1, 3])
def test_a_case_checks_how_many_predicates_hold(session, count):
    holds = hl.placeholder(hl.bool, [count])
    pairs = list(zip(hl.unstack(holds), numbered(count), strict=True))
    only, fallback = hl.case(pairs, exclusive=True), hl.case(pairs, lambda: hl.constant(9))

    assert session.run([only, fallback], {holds: np.eye(count)[-1]}) == [count - 1] * 2
    assert [session.run(fallback, {holds: [x] * count}) for x in (True, False)] == [0, 9]
    for value, message in [(False, "no predicate"), (True, "more than one")][:count]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            session.run(only, {holds: [value] * count})


def test_only_a_devices_type_makes_it_an_accelerator():
    hl.config.set_soft_device_placement(False)
    try:
        with hl.device("/job:output/cpu:0"):
            assert not hl.config.get_soft_device_placement()
        for name in ("GPU:0", "/job:a/device:XLA_CPU:0", "/tpu:1"):
            with pytest.raises(errors.UnimplementedError, match="only the CPU"), hl.device(name):
                pass
    finally:
        hl.config.set_soft_device_placement(True)


def test_a_name_scope_opens_the_graph_of_its_values():
    with hl.Graph().as_default():
        x = hl.constant(1)
    with hl.compat.v1.name_scope("scope", values=[x]):
        y = hl.constant(1)
    assert (y.graph, y.name) == (x.graph, "scope/Const:0")
