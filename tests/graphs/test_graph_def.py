"""Exporting and importing graphs, and what happens to bytes that are not a good graph."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from graph_programs import OWN_PROGRAMS, PROGRAMS, X, assert_same, build, run_imported
from wire_format import calling_chain, field, integer, node, shape_field, varint

import highlevel as hl
import highlevel.compat.v1 as tf
import rawops

STORED = Path(__file__).parents[1] / "files" / "version1.pb"
REFUSALS = (ValueError, tf.errors.OpError)


def argument(number, name):
    """An input or an output of a function, of dtype float32."""
    return field(number, field(1, name), b"\x18\x01")


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture
def line():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None], name="x")
        with tf.control_dependencies([tf.no_op(name="first")]):
            tf.add(3 * x, 2, name="y")
    return graph.as_graph_def()


@pytest.mark.parametrize("program", PROGRAMS + OWN_PROGRAMS)
def test_a_round_trip_keeps_the_results(program):
    data, names, expected = build(tf, program)
    assert_same(run_imported(tf, data, names), expected)
    assert build(tf, program)[0] == data


def test_a_graph_def_can_be_read_and_copied(line):
    assert line.node[0] == ("x", "Placeholder", [])
    assert (line.node[-1].name, line.node[-1].input[-1]) == ("y", "^first")
    assert pickle.loads(pickle.dumps(line)) == line

    copy = tf.GraphDef()
    assert copy.node == ()
    assert copy.ParseFromString(line.SerializeToString()) == line.ByteSize()
    assert copy.node == line.node


def test_import_maps_inputs_and_returns_elements(graph, line):
    v = tf.Variable(0)
    mapped = {"x:0": [1.0, 2.0], "^first": v.initializer}
    y, first = tf.import_graph_def(line, mapped, ["y:0", "first"])
    (again,) = tf.import_graph_def(line.SerializeToString(), {"x": y}, ["y:0"])

    assert (y.name, first.name, again.name) == ("import/y:0", "import/first", "import_1/y:0")
    with tf.Session() as session:
        assert session.run(again).tolist() == [17, 26]
        assert session.run(v) == 0
        assert session.graph_def == graph.as_graph_def()


def test_imported_names_stay_unique(graph, line):
    names = [tf.import_graph_def(line, None, ["x"], name="")[0].name for _ in range(2)]
    assert [*names, tf.no_op(name="x").name] == ["x", "x_1", "x_2"]


def test_import_obeys_control_dependencies(graph, line):
    v = tf.Variable(5)
    with tf.control_dependencies([v.initializer]):
        (y,) = tf.import_graph_def(line, return_elements=["y:0"])

    with tf.Session() as session:
        session.run(y, {"import/x:0": [1.0]})
        assert session.run(v) == 5


def test_import_inside_a_function_has_a_gradient(line):
    f = hl.function(lambda x: hl.import_graph_def(line, {"x": x}, ["y:0"])[0])
    x = hl.constant([1.0, 2.0])

    with hl.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    assert (y.numpy().tolist(), tape.gradient(y, x).numpy().tolist()) == ([5, 8], [3, 3])


def test_a_functions_graph_runs_its_updates():
    v = hl.Variable(1.0)

    @hl.function
    def step(x):
        v.assign_add(x)
        return x * 2

    graph_def = step.get_concrete_function(hl.TensorSpec([], name="x")).graph.as_graph_def()
    assert [n.name for n in graph_def.node if n.op == "Placeholder"] == ["x", "captured"]

    with tf.Graph().as_default(), tf.Session() as session:
        w = tf.Variable(10.0)
        (y,) = tf.import_graph_def(graph_def, {"x": 4.0, "captured": w.handle}, ["output_0:0"])
        session.run(w.initializer)
        assert (session.run(y), session.run(w)) == (8, 14)


def test_an_eager_variable_cannot_be_exported():
    v = hl.Variable(1.0)
    with tf.Graph().as_default() as graph:
        tf.raw_ops.ReadVariableOp(resource=v.handle, dtype=tf.float32)

    with pytest.raises(ValueError, match="made in eager mode"):
        graph.as_graph_def()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (node("a", "NoOp", "^b") + node("b", "NoOp", "^a"), "cycle"),
        (node("a", "NoOp") + node("a", "NoOp"), "two nodes are named 'a'"),
        (node("a", "NoOp") + node("b", "Neg", "c"), "'c' names no node"),
        (node("a", "NoOp") + node("b", "Neg", "a:1"), "'a:1' names no output"),
        (node("a", "Placeholder", dtype=b"\x18\x01"), "another kind"),
        (b'node {\n  name: "a"\n}', "text format"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_graph_adds_nothing(graph, data, message):
    with pytest.raises(REFUSALS, match=message):
        tf.import_graph_def(data)
    assert graph.get_operations() == []


@pytest.mark.parametrize(
    "options",
    [
        {"input_map": {"z:0": 0}},
        {"input_map": {"x": 0}},
        {"return_elements": ["z"]},
        {"return_elements": ["y:0", "y:1"]},
    ],
)
def test_bad_options_add_nothing(graph, line, options):
    wrong_dtype = tf.constant(1)
    if "input_map" in options:
        options = {"input_map": dict.fromkeys(options["input_map"], wrong_dtype)}

    with pytest.raises(ValueError, match=r"'z|int32|'y:1'"):
        tf.import_graph_def(line, **options)
    assert graph.get_operations() == [wrong_dtype.op]


@pytest.mark.parametrize(
    ("dtype", "number", "listed", "expected"),
    [
        (tf.float32, 5, np.float32([1.5, -2]).tobytes(), [1.5, -2, -2]),
        (tf.float64, 6, np.float64([0.1]).tobytes(), [0.1] * 3),
        (tf.int8, 7, varint(-3) + varint(4), [-3, 4, 4]),
        (tf.int32, 7, b"", [0, 0, 0]),
        (tf.int64, 10, varint(2**40), [2**40] * 3),
        (tf.bool, 11, b"\0\1", [False, True, True]),
        (tf.float16, 13, varint(0x3C00), [1, 1, 1]),
        (tf.uint32, 16, varint(2**32 - 1), [2**32 - 1] * 3),
        (tf.uint64, 17, varint(1) + varint(2**63), [1, 2**63, 2**63]),
    ],
)
def test_a_constants_last_listed_value_repeats(graph, dtype, number, listed, expected):
    kind = dtype.as_datatype_enum
    value = field(8, integer(1, kind), shape_field(2, [3]), field(number, listed))
    data = node("c", "Const", dtype=integer(6, kind), value=value)

    (constant,) = tf.import_graph_def(data, return_elements=["c:0"])
    assert (constant.dtype, tf.Session().run(constant).tolist()) == (dtype, expected)


def test_functions_nest_up_to_the_limit(graph):
    tf.import_graph_def(calling_chain(*(f"f{i + 1}" for i in range(99)), "NoOp"))
    assert graph.as_graph_def().node[0].op == "PartitionedCall"


def test_names_that_look_like_arguments_do_not_clash_with_them(graph):
    names = ["arg_0", *(f"arg{i}_0" for i in reversed(range(1, 50_000)))]
    chain = [node(a, "Neg", b, within=3) for a, b in zip(names, ["x", *names], strict=False)]
    signature = field(1, field(1, "f"), argument(2, "x"), argument(3, "y"))
    function = field(1, signature, *chain, field(4, field(1, "y"), field(2, names[-1])))
    data = node("x", "Placeholder", dtype=b"\x30\x01") + node("y", "f", "x") + field(2, function)

    tf.import_graph_def(data, name="")
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(graph.as_graph_def(), name="")
        assert session.run("y:0", {"x:0": 3}) == 3


def test_a_call_by_name_finds_its_outputs_by_name(graph):
    count = 50_000
    outputs = [argument(3, f"y{i}") for i in range(count)]
    values = [field(4, field(1, f"y{i}"), field(2, "x")) for i in range(count)]
    spread = field(1, field(1, field(1, "spread"), argument(2, "x"), *outputs), *values)

    total = node("sum", "AddN", *(f"call:y{i}:0" for i in range(count)), within=3)
    signature = field(1, field(1, "f"), argument(2, "x"), argument(3, "y"))
    result = field(4, field(1, "y"), field(2, "sum:sum:0"))
    caller = field(1, signature, node("call", "spread", "x", within=3), total, result)

    data = node("x", "Placeholder", dtype=b"\x30\x01") + node("y", "f", "x")
    tf.import_graph_def(data + field(2, spread, caller), name="")
    assert tf.Session().run("y:0", {"x:0": 1}) == count


def test_a_long_graph_in_reverse_order_is_sorted(graph):
    count = 30_000
    nodes = [node(f"n{i}", "NoOp", f"^n{i + 1}", _ignored=b"\x18\x01") for i in range(count)]
    tf.import_graph_def(b"".join(nodes) + node(f"n{count}", "NoOp"), name="")
    assert [n.name for n in graph.as_graph_def().node] == [f"n{i}" for i in range(count, -1, -1)]


def test_the_stored_graph_still_runs():
    """It triples a variable that starts at 1, twice, in a loop, and multiplies x by the result."""
    assert_same(run_imported(tf, STORED.read_bytes(), ["y:0"]), [X * 9, X * 81])


def test_cut_and_damaged_graphs_never_crash():
    data = STORED.read_bytes()
    flips = np.random.default_rng(0).integers(0, 8, len(data))
    cuts = [data[:end] for end in range(len(data))]
    damaged = [
        data[:i] + bytes([data[i] ^ 1 << bit]) + data[i + 1 :] for i, bit in enumerate(flips)
    ]

    imported = 0
    for variant in cuts + damaged:
        with tf.Graph().as_default() as graph:
            try:
                tf.import_graph_def(variant)
            except REFUSALS:
                assert graph.get_operations() == []
                continue

        imported += 1
        with tf.Graph().as_default():
            tf.import_graph_def(graph.as_graph_def())
    assert 0 < imported < len(data)


def test_write_graph_and_inspect(line, tmp_path, run_python):
    path = tf.io.write_graph(line, tmp_path / "new", "line.pb", as_text=False)

    def inspect(*arguments, status=0):
        return run_python("-m", "rawops", "inspect", path, *arguments, status=status)

    listed = json.loads(inspect("--json").stdout)
    assert listed["nodes"] == [n._asdict() for n in line.node]
    assert "Placeholder" in inspect().stdout

    constant = next(n.name for n in line.node if n.op == "Const")
    assert json.loads(inspect(constant, "--json").stdout)["value"] == 3
    assert "not Const" in inspect("x", status=1).stderr


def test_a_returned_tensor_that_was_mapped_is_its_replacement(graph, line):
    given = tf.constant([1.0, 2.0])
    tensor, node = tf.import_graph_def(line, {"x": given}, ["x:0", "x"])
    assert tensor is given and node.name == "import/x"


def own_ops():
    """A graph with ops that TensorFlow lacks: at its top, in a loop, and one after another."""
    with tf.Graph().as_default() as graph:
        v = tf.Variable([4.0, 1.0, 2.0], name="v")
        scale = tf.raw_ops.AssignMulVariableOp(resource=v.handle, value=2.0, name="scale")

        def body(i):
            with tf.control_dependencies([v[i].assign_add(1.0)]):
                return i + 1

        with tf.control_dependencies([scale]):
            loop = tf.while_loop(lambda i: i < 2, body, [0])
        with tf.control_dependencies(tf.nest.flatten(loop)):
            tf.identity(tf.sort(v[1:]), name="y")
    return graph.as_graph_def().SerializeToString()


def ops_that_run(data):
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(data, name="")
        session.run(next(n.name for n in session.graph_def.node if n.op == "AssignVariableOp"))
        with rawops.profile() as profile:
            assert session.run("y:0").tolist() == [3, 4]
    return {total.op for total in profile.ops}


OWN_OPS = {"AssignMulVariableOp", "ResourceStridedSliceAdd", "ResourceStridedSlice", "Sort"}


def test_our_own_ops_come_back_as_they_were():
    assert not OWN_OPS & {n.op for n in tf.GraphDef.FromString(own_ops()).node}
    assert ops_that_run(own_ops()) >= OWN_OPS
    assert ops_that_run((STORED.parent / "marks1.pb").read_bytes()) >= OWN_OPS


def test_they_stay_in_parts_once_another_tool_has_changed_those():
    assert OWN_OPS - ops_that_run(own_ops().replace(b"scale/Mul", b"scale/Mux")) == {
        "AssignMulVariableOp"
    }
