"""What graphs, operations and sessions offer beside running."""

import numpy as np
import pytest


def test_lookups_by_name(tf, v1_session):
    graph, x = v1_session.graph, tf.constant(1, name="x")
    assert graph.get_tensor_by_name("x:0") is x and graph.get_operation_by_name("x") is x.op

    for find, name, error in [
        (graph.get_operation_by_name, "x:0", ValueError),
        (graph.get_operation_by_name, "y", KeyError),
        (graph.get_tensor_by_name, "x", ValueError),
        (graph.get_tensor_by_name, "x:1", KeyError),
        (graph.as_graph_element, 5, TypeError),
    ]:
        with pytest.raises(error):
            find(name)


def test_an_operation_describes_itself(tf, v1_session):
    x = tf.constant(1, name="x")
    assert (x.op.values(), x.op.device) == ((x,), "")
    assert "'x' type=Const" in repr(x.op) and "x:0" in f"{x}"


def test_name_scopes(tf, v1, v1_session):
    graph = v1_session.graph
    with v1.name_scope("a"), graph.name_scope("b"), graph.device("/cpu:0"):
        assert graph.get_name_scope() == "a/b"

    with pytest.raises(ValueError), graph.name_scope("a b"):
        pass
    with pytest.raises(ValueError):
        tf.constant(1, name="a b")


def test_collections(v1, v1_session):
    graph = v1_session.graph
    v1.add_to_collection("numbers", 1)
    v1.get_collection_ref("numbers").append(2)
    v1.get_collection("numbers").append(3)
    assert (graph.get_all_collection_keys(), v1.get_collection("numbers")) == (["numbers"], [1, 2])

    graph.clear_collection("numbers")
    assert v1.get_collection("numbers") == v1.model_variables() == []


def test_a_finalized_graph_runs_but_cannot_change(tf, v1, v1_session):
    x = tf.constant(1)
    graph_def = v1_session.graph.as_graph_def()
    v1_session.graph.finalize()

    assert v1_session.run(x) == 1
    for change in (lambda: x + x, lambda: v1.add_to_collection("numbers", 1)):
        with pytest.raises(RuntimeError, match="finalized"):
            change()
    assert v1_session.graph.as_graph_def() == graph_def


def test_set_shape_adds_to_what_is_known(tf, v1, v1_session):
    x = v1.placeholder(tf.float32, [None, 3])
    zeros = tf.zeros_like(x, tf.int32)
    assert v1_session.run(zeros, {x: np.ones((1, 3))}).tolist() == [[0, 0, 0]]

    x.set_shape([2, None])
    assert x.shape == (2, 3)
    with pytest.raises(ValueError):
        x.set_shape([2, 4])


def test_a_key_of_the_feeds_may_be_a_tuple(tf, v1, v1_session):
    a, b, c = (v1.placeholder(tf.int32) for _ in range(3))
    assert v1_session.run(a * 100 + b * 10 + c, {(a, (b, c)): (1, (2, 3))}) == 123


def test_a_callable_takes_its_feeds_by_position(tf, v1, v1_session):
    a, b = v1.placeholder(tf.int32), v1.placeholder(tf.int32)
    assert v1_session.make_callable([a - b], [a, b])(5, 3) == [2]


def test_a_session_runs_many_different_fetches(tf, v1_session):
    numbers = [tf.constant(i) for i in range(20)]
    pairs = [(a, b) for a in range(20) for b in range(20)]
    assert [v1_session.run((numbers[a], numbers[b])) for a, b in pairs] == pairs


def test_an_interactive_session_is_the_default_until_it_closes(tf, v1):
    session = v1.InteractiveSession(graph=tf.Graph())
    try:
        x = tf.constant(2) * 3
        assert v1.get_default_session() is session and x.eval() == 6
    finally:
        session.close()

    assert v1.get_default_session() is None and tf.executing_eagerly()
    with pytest.raises(ValueError, match="session"):
        x.eval()


def test_the_default_graph_is_reset_only_outside_other_graphs(tf, v1):
    before = v1.get_default_graph()
    with tf.Graph().as_default(), pytest.raises(AssertionError):
        v1.reset_default_graph()

    v1.reset_default_graph()
    assert v1.get_default_graph() is not before and tf.executing_eagerly()


def test_sparse_values_can_be_control_inputs(tf, v1, v1_session):
    v = v1.Variable([0])
    slices = tf.IndexedSlices(tf.identity(v.assign_add([1])), tf.constant([0]))

    v1_session.run(v.initializer)
    v1_session.run(tf.group(slices))
    assert v1_session.run(v) == [1]
