"""Importing TensorFlow 1's variables, branches and loops, and graphs with ops that we lack."""

import numpy as np
import pytest
from tensorflow1_programs import PROGRAMS, recorded, replay
from wire_format import field, integer, node, shape_field

import highlevel as hl
import highlevel.compat.v1 as tf

FLOAT, INT32, STRING, COMPLEX, BOOL = (integer(6, number) for number in (1, 3, 7, 8, 10))
SCALAR, TRUE = shape_field(7, []), integer(5, 1)


def placeholder(name, dtype=FLOAT):
    return node(name, "Placeholder", dtype=dtype)


def enter(name, source, frame="frame", **attrs):
    return node(name, "Enter", source, frame_name=field(2, frame), **attrs)


def function(*nodes, dtype=1, result="b:out:0"):
    """A library with the function f, which gives an output of its node b."""
    signature = field(1, field(1, "f"), field(3, field(1, "y"), integer(3, dtype)))
    return field(2, field(1, signature, *nodes, field(4, field(1, "y"), field(2, result))))


X, P = placeholder("x"), placeholder("p", BOOL)
VARIABLE = node("v", "VariableV2", dtype=FLOAT, shape=SCALAR) + node("set", "Assign", "v", "x")
BRANCH = X + P + node("switch", "Switch", "x", "p", T=FLOAT)


def doubling(**changes):
    """A loop that doubles x until it is no less than `limit`, with some nodes changed or added."""
    nodes = {
        "inputs": X + placeholder("limit"),
        "start": enter("start", "x"),
        "bound": enter("bound", "limit", is_constant=TRUE),
        "merge": node("merge", "Merge", "start", "again"),
        "less": node("less", "Less", "merge", "bound"),
        "go": node("go", "LoopCond", "less"),
        "switch": node("switch", "Switch", "merge", "go"),
        "twice": node("twice", "AddV2", "switch:1", "switch:1"),
        "again": node("again", "NextIteration", "twice"),
        "y": node("y", "Exit", "switch"),
    }
    return b"".join({**nodes, **changes}.values())


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def load(data, **options):
    return tf.import_graph_def(data, name="", **options)


# ---- What TensorFlow made -----------------------------------------------------------------------


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_graph_gives_tensorflows_answers(name):
    replay(tf, *recorded(name), prefix="imported/")


@pytest.mark.parametrize("name", ["branch", "nested_loops_and_branches", "updates"])
def test_it_can_be_exported_and_imported_again(session, name):
    data, runs = recorded(name)
    load(data)
    replay(tf, session.graph.as_graph_def().SerializeToString(), runs)


@pytest.mark.parametrize("name", ["branch", "nested_branches", "loop", "nested_loops_and_branches"])
def test_our_gradient_of_it_is_the_one_that_it_holds(session, name):
    data, runs = recorded(name)
    load(data)

    for fetches, feeds, results in runs:
        if feeds:
            tensors = [session.graph.get_tensor_by_name(tensor) for tensor in (*fetches, *feeds)]
            (x,) = (fed for fed in tensors[len(fetches) :] if fed.dtype == tf.float32)
            place = next(i for i, tensor in enumerate(fetches) if tensor.startswith("gradients"))
            ys = [y for y in tensors[:place] if y.dtype == tf.float32]
            ours = session.run(tf.gradients(ys, x)[0], feeds)
            np.testing.assert_allclose(ours, results[place], 1e-4, 1e-5)


# ---- Variables ----------------------------------------------------------------------------------


def test_each_import_has_variables_of_its_own(session):
    sets = [load(X + VARIABLE, return_elements=["x:0", "set:0", "v:0"]) for _ in range(2)]
    for value, (x, assign, _) in enumerate(sets):
        session.run(assign, {x: value})
    assert session.run([v for _, _, v in sets]) == [0, 1]


def test_a_handle_can_stand_for_a_variable():
    w = hl.Variable(1.0)

    @hl.function
    def assign(x):
        return load(X + VARIABLE, input_map={"x": x, "v": w.handle}, return_elements=["set:0"])

    assert (float(assign(5.0)[0]), w.numpy()) == (5, 5)


def test_the_first_kind_of_variable_has_no_scalar_shape(session):
    old = node("v", "Variable", dtype=FLOAT, shape=SCALAR) + node("set", "Assign", "v", "x")
    load(X + old)
    assert session.run("set:0", {"x:0": [1, 2]}).tolist() == [1, 2]

    with pytest.raises(tf.errors.InvalidArgumentError, match="shape"):
        session.run("set:0", {"x:0": [1, 2, 3]})


def test_old_handles_become_resources(session):
    index = placeholder("i", INT32)
    load(
        X
        + index
        + node("stack", "Stack", elem_type=FLOAT)
        + node("push", "StackPush", "stack", "x")
        + node("pop", "StackPop", "stack", "^push", elem_type=FLOAT)
        + node("array", "TensorArrayV2", "i", dtype=FLOAT, dynamic_size=TRUE)
        + node("same", "Identity", "array", T=STRING)
        + node("write", "TensorArrayWriteV2", "same", "i", "pop", "x")
        + node("read", "TensorArrayReadV2", "array", "i", "write", dtype=FLOAT)
    )
    assert session.run("read:0", {"x:0": 4, "i:0": 2}) == 4


# ---- Branches and loops -------------------------------------------------------------------------


def test_a_tensor_in_a_branch_has_a_value_only_if_that_is_taken(session):
    load(BRANCH + node("y", "Neg", "switch:1"))
    assert session.run(["y:0", "switch:1"], {"x:0": 2, "p:0": True}) == [-2, 2]
    assert session.run(["y", "switch:0"], {"x:0": 2, "p:0": False}) == [None, 2]

    for dead in ("y:0", "switch:1"):
        with pytest.raises(tf.errors.InvalidArgumentError, match="branch that was not taken"):
            session.run(dead, {"x:0": 2, "p:0": False})
    with pytest.raises(tf.errors.InvalidArgumentError, match="inside a branch cannot be fed"):
        session.run("y:0", {"y:0": 1})


def test_only_the_names_outside_a_loop_remain(session):
    with pytest.raises(ValueError, match="twice:0' is inside a loop"):
        load(doubling(), return_elements=["twice:0"])

    load(doubling())
    assert session.run("y:0", {"x:0": 3, "limit:0": 20}) == 24
    with pytest.raises(KeyError):
        session.graph.get_operation_by_name("twice")


def test_a_body_may_use_what_its_condition_computed(session):
    minus = node("minus", "Neg", "merge")
    load(doubling(minus=minus, twice=node("twice", "Sub", "switch:1", "minus")))
    assert session.run("y:0", {"x:0": 3, "limit:0": 20}) == 24


def test_a_body_does_not_repeat_the_effects_of_its_condition(session):
    count = enter("ref", "v", is_constant=TRUE) + node("add", "AssignAdd", "ref", "merge", T=FLOAT)
    load(VARIABLE + doubling(count=count, twice=node("twice", "AddV2", "switch:1", "add")))

    with pytest.raises(tf.errors.NotFoundError, match="effects gave in its condition"):
        session.run("y:0", {"x:0": 3, "limit:0": 20})


def nested_switches(depth):
    steps = (
        placeholder(f"p{i}", BOOL) + node(f"s{i + 1}", "Switch", f"s{i}", f"p{i}")
        for i in range(depth)
    )
    return placeholder("s0") + b"".join(steps)


def nested_frames(depth):
    frames = (enter(f"e{i + 1}", f"e{i}", is_constant=TRUE) for i in range(depth))
    return placeholder("e0") + b"".join(frames)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (X + node("s", "Switch", "x"), "Switch cannot take 1 inputs"),
        (X + node("s", "Switch", "x", "x"), "must be one boolean"),
        (BRANCH + node("y", "Neg", "switch:2"), "names no output"),
        (nested_switches(101), "at most 100 deep"),
        (nested_frames(101), "at most 100 deep"),
        (X + node("e", "Enter", "x"), "no frame_name"),
        (P + node("go", "LoopCond", "p"), "outside any frame"),
        (doubling(less=node("less", "Less", "merge", "limit")), "different loops"),
        (doubling(less=node("less", "Less", "merge", "start")), "neither constant nor"),
        (doubling(extra=node("z", "Neg", "again")), "does not go to a loop variable"),
        (doubling(extra=node("z", "LoopCond", "less")), "two LoopCond"),
        (doubling(y=node("y", "Exit", "twice")), "other than a loop variable leaves"),
        (doubling(bound=enter("bound", "y", is_constant=TRUE)), "cycle"),
        (doubling(again=node("again", "NextIteration", "less")), "must be float32"),
        (node("a", "Fourier") + node("b", "Neg", "a:5000"), "at most 4096 outputs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_graph_that_is_not_well_formed_adds_nothing(session, data, message):
    with pytest.raises(ValueError, match=message):
        load(data)
    assert session.graph.get_operations() == []


# ---- Ops that we lack ---------------------------------------------------------------------------


def test_only_a_run_that_needs_them_fails_and_it_lists_them_all(session):
    load(
        X
        + VARIABLE
        + node("a", "Fourier", "set")
        + node("b", "Laplace", "a:1", "^a")
        + node("c", "Neg", "b", T=FLOAT)
        + node("d", "Unused", "x")
    )
    with pytest.raises(tf.errors.NotFoundError, match=r"not supported: Fourier, Laplace$"):
        session.run("c:0", {"x:0": 1})
    with pytest.raises(tf.errors.FailedPreconditionError):
        session.run("v:0")

    assert session.run(["set:0", "c:0"], {"x:0": 1, "b:0": 5}) == [1, -5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (node("a", "Neg", "x", colour=TRUE), r"Neg \(with the attr 'colour'\)"),
        (node("a", "Neg", "x", T=COMPLEX), r"Neg \(the attr T is complex64"),
        (node("a", "Sin", "x", T=BOOL), r"Sin \(.*bool"),
        (node("a", "BiasAdd", "x", "x", data_format=field(2, "CHWN")), "BiasAdd .*CHWN"),
        (node("a", "ApplyMagic", "x"), "ApplyMagic"),
        (node("a", "Assign", "x", "x", T=FLOAT), r"Assign \(on a reference that is chosen"),
        (node("a", "f") + function(node("b", "f", within=3)), "calls itself"),
        (node("a", "f") + function(dtype=8), r"f \(an argument of dtype complex64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_so_does_a_dtype_or_an_attr(session, data, message):
    load(X + data)
    with pytest.raises(tf.errors.NotFoundError, match=message):
        session.run("a", {"x:0": 1})


def test_a_branch_that_is_not_taken_needs_nothing(session):
    merge = node("y", "Merge", "a", "switch:0", T=FLOAT)
    load(BRANCH + node("a", "Fourier", "switch:1") + merge)

    assert session.run("y:0", {"x:0": 2, "p:0": False}) == 2
    with pytest.raises(tf.errors.NotFoundError, match="Fourier"):
        session.run("y:0", {"x:0": 2, "p:0": True})


def test_outputs_that_nothing_uses_are_guessed(session):
    load(
        X
        + node("summary", "ScalarSummary", "x", T=FLOAT)
        + node("batch", "Batch", dtypes=field(1, field(6, b"\x01\x03")))
        + node("image", "Decode", dtype=INT32, _output_shapes=field(1, shape_field(7, [2])))
    )
    tensors = map(session.graph.get_tensor_by_name, ["summary:0", "batch:0", "batch:1", "image:0"])
    assert [x.dtype for x in tensors] == [tf.string, tf.float32, tf.int32, tf.int32]

    with pytest.raises(tf.errors.NotFoundError, match="ScalarSummary"):
        session.run("summary:0", {"x:0": 1})


def test_a_gradient_through_one_names_it(session):
    data = X + node("a", "Fourier", "x") + node("y", "Neg", "a", T=FLOAT)
    with pytest.raises((LookupError, ValueError, tf.errors.OpError), match="Fourier"):
        tf.gradients(*load(data, return_elements=["y:0", "x:0"]))


def test_a_function_with_one_fails_when_it_is_called(session):
    nodes = node("a", "Fourier", within=3) + node("b", "Laplace", "a:phase:1", within=3)
    load(node("call", "f") + function(nodes))

    with pytest.raises(tf.errors.NotFoundError, match="Fourier, Laplace"):
        session.run("call:0")


def test_one_is_exported_as_it_came_unless_its_inputs_have_changed_dtype(session):
    plain = node("a", "Fourier", "x", depth=integer(3, 7)) + node("b", "Laplace", "v", "a:1")
    nodes = node("a", "Radon", within=3) + node("b", "Neg", "a:phase:1", within=3, T=FLOAT)
    load(X + VARIABLE + plain + node("call", "f") + function(nodes, result="b:y:0"))

    exported = session.graph_def
    ops = {n.name: n.op for n in exported.node}
    assert (ops["a"], ops["b"]) == ("Fourier", "Identity")
    assert all(text in exported.SerializeToString() for text in (b"depth", b"a:phase:1"))

    again = tf.import_graph_def(exported, {"v:0": 1.0, "x:0": 1.0}, ["b:0", "call:0"])
    with pytest.raises(tf.errors.NotFoundError, match="Fourier, Laplace, Radon"):
        session.run(again)
