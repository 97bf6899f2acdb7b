"""Graphs that one library builds and the other runs."""

import itertools
import re

import numpy as np
import pytest
import tensorflow.compat.v1 as theirs
import tensorflow.compat.v2
from case_table import OWN_OP, all_cases, as_list
from graph_programs import OWN_PROGRAMS, PROGRAMS, X, assert_same, build, run_imported
from tensorflow.core.framework.op_def_pb2 import OpDef
from tensorflow.python.framework import op_def_registry

import highlevel.compat.v1 as ours
import highlevel.compat.v2
import rawops
from rawops._binding.library import ffi, lib

V2 = {ours: highlevel.compat.v2, theirs: tensorflow.compat.v2}

# A proto needs a value, and TensorFlow's graphs take no matrix as NCHW.
EAGER_ONLY = re.compile(r"proto|\(\d+, \d+\)-NCHW")

# TensorFlow's CPU kernels lack the dilations that our graphs give these.
ONLY_TO_US = re.compile(r"atrous_conv2d_transpose|-depthwise_conv2d$")

# TensorFlow cannot build this case as a graph.
ONE_WAY = re.compile(r"Python and NumPy values take")

# We compose these of other ops, and lack the ops of their own that TensorFlow's graphs use.
COMPOSED = re.compile(r"^resampling-")
THEIR_RESIZES = "not supported: (ScaleAndTranslate|ResizeBicubic|ResizeArea)"

# Our ops that TensorFlow's cannot spell: keyed variables, undoing, and the mark of an op we lack.
ONLY_HERE = re.compile(r"Keyed\w+|ScratchVariable|AbortTransaction|MissingOp")

# TensorFlow's optimizer cuts a slice's bounds to 32 bits.
CONFIGS = {ours: None, theirs: theirs.ConfigProto()}
CONFIGS[theirs].graph_options.rewrite_options.disable_meta_optimizer = True

CASES = {
    name: case
    for name, case in all_cases().items()
    if case.differs in (None, OWN_OP)
    and not (case.raises or case.tf_dtypes == () or EAGER_ONLY.search(name))
}


@pytest.mark.parametrize("program", PROGRAMS + OWN_PROGRAMS)
def test_ours_runs_there(program):
    data, names, expected = build(ours, program)
    assert_same(run_imported(theirs, data, names), expected)


@pytest.mark.parametrize("program", PROGRAMS)
def test_theirs_runs_here_and_goes_back(program):
    data, names, expected = build(theirs, program)
    assert_same(run_imported(ours, data, names), expected)

    with ours.Graph().as_default() as graph:
        ours.import_graph_def(data, name="")
    assert_same(run_imported(theirs, graph.as_graph_def().SerializeToString(), names), expected)


def case_as_graph(tf, case, arrays):
    """A case's graph with its nodes chained, so that updates run as they do in eager mode."""
    with tf.Graph().as_default() as graph:
        inputs = [tf.placeholder(array.dtype, array.shape) for array in arrays]
        outputs = [tf.convert_to_tensor(y) for y in as_list(case.run(V2[tf], *inputs))]
        tf.no_op(name="end")

    graph_def = theirs.GraphDef.FromString(graph.as_graph_def().SerializeToString())
    for before, node in itertools.pairwise(graph_def.node):
        node.input.append(f"^{before.name}")

    feeds = {tensor.name: array for tensor, array in zip(inputs, arrays, strict=True)}
    return graph_def, feeds, [output.name for output in outputs]


@pytest.mark.parametrize("name", CASES)
def test_case_both_ways(name):
    case = CASES[name]
    arrays = case.arrays((case.tf_dtypes or case.dtypes)[0])
    expected = case.run(V2[ours], *map(ours.constant, arrays))

    ways = 1 if case.differs or ONE_WAY.search(name) else 2
    for writer, reader in [(ours, theirs), (theirs, ours)][:ways]:
        if reader is theirs and ONLY_TO_US.search(name):
            continue

        graph_def, feeds, names = case_as_graph(writer, case, arrays)
        with reader.Graph().as_default(), reader.Session(config=CONFIGS[reader]) as session:
            reader.import_graph_def(graph_def, name="")
            if reader is ours and COMPOSED.search(name):
                with pytest.raises(ours.errors.NotFoundError, match=THEIR_RESIZES):
                    session.run(names, feeds)
            else:
                case.check(session.run([names, "end"], feeds)[0], expected)


def test_concrete_functions_cross_both_ways():
    def cube(x):
        return x * x * x

    graph = theirs.function(cube).get_concrete_function(theirs.TensorSpec(None)).graph

    @ours.function
    def imported(x):
        return ours.import_graph_def(graph.as_graph_def(), {"x": x}, ["Identity:0"])[0]

    np.testing.assert_allclose(imported(X), X**3)

    graph = ours.function(cube).get_concrete_function(ours.TensorSpec(None, name="x")).graph
    graph_def = theirs.GraphDef.FromString(graph.as_graph_def().SerializeToString())
    back = theirs.function(lambda x: theirs.import_graph_def(graph_def, {"x": x}, ["output_0:0"]))
    np.testing.assert_allclose(back(X)[0], X**3)


def test_an_imported_loop_can_be_differentiated():
    def program(tf, x):
        v = tf.Variable(2.0, name="v")
        y = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.sin(y) * v), (0, x))[1]
        return [y, *tf.gradients(y, x)]

    data, names, expected = build(theirs, program)
    with ours.Graph().as_default(), ours.Session() as session:
        x, y, start = ours.import_graph_def(data, return_elements=["x:0", names[0], "start"])
        session.run(start)
        assert_same(session.run(ours.gradients(y, x), {x: X}), expected[1:2])


def test_two_of_our_graphs_share_one_of_theirs():
    with theirs.Graph().as_default() as graph:
        for program in PROGRAMS:
            theirs.import_graph_def(theirs.GraphDef.FromString(build(ours, program)[0]))
    assert sum(op.name.endswith("/start") for op in graph.get_operations()) == len(PROGRAMS)


def test_every_missing_op_is_named():
    with theirs.Graph().as_default() as graph:
        x = theirs.constant([[1.0, 2.0], [3.0, 4.0]])
        theirs.identity(theirs.linalg.lu(x).lu + theirs.linalg.sqrtm(x), "lacking")
        theirs.reduce_sum(x, name="total")

    with ours.Graph().as_default(), ours.Session() as session:
        ours.import_graph_def(graph.as_graph_def(), name="")
        assert session.run("total:0") == 10
        with pytest.raises(ours.errors.NotFoundError, match="Lu, MatrixSquareRoot"):
            session.run("lacking:0")


def test_op_defs_are_tensorflows():
    supported = {dtype for dtype in range(1, 24) if lib.ro_dtype_size(dtype)}

    def plain(op_def):
        op_def = OpDef.FromString(op_def)
        op_def.ClearField("deprecation")
        for attr in op_def.attr:
            if allowed := attr.allowed_values.list.type:
                allowed[:] = sorted(supported.intersection(allowed))
            if attr.default_value.HasField("tensor"):
                attr.default_value.s = theirs.make_ndarray(attr.default_value.tensor).tobytes()
        if op_def.name == "AsString":  # We have no text for a variant.
            op_def.attr[0].allowed_values.list.type[:] = sorted(
                set(op_def.attr[0].allowed_values.list.type) - {lib.RO_VARIANT}
            )
        op_def.is_stateful |= op_def.name == "ReadFile"  # So that each run reads the file anew.
        for arg in op_def.output_arg:
            arg.ClearField("experimental_full_type")
        return op_def

    different = []
    for name in rawops.list_ops():
        if expected := op_def_registry.get(name):
            message = lib.ro_op_export(lib.ro_op_find(name.encode()))
            size = ffi.new("int64_t *")
            data = ffi.unpack(lib.ro_tensor_string(message, 0, size), size[0])
            different += [name] * (plain(data) != plain(expected.SerializeToString()))
    assert different == []


def test_every_op_of_our_own_is_exported_as_tensorflows():
    built = set()
    for program in PROGRAMS + OWN_PROGRAMS:
        with ours.Graph().as_default() as graph:
            program(ours, ours.placeholder(ours.float32, [None, 3]))
        built |= set(op_types(graph))

    for case in CASES.values():
        if case.differs:
            with ours.Graph().as_default() as graph:
                case.run(V2[ours], *map(ours.constant, case.arrays(case.dtypes[0])))
            built |= set(op_types(graph))

    own = {name for name in rawops.list_ops() if not op_def_registry.get(name)}
    plugins = {name for name in own if lib.ro_op_library(lib.ro_op_find(name.encode()))[0] != b"\0"}
    for_us_alone = {name for name in own if ONLY_HERE.fullmatch(name)}
    assert own - plugins - for_us_alone <= built  # So TensorFlow runs each in a test above.


def op_types(graph):
    for op in graph.get_operations():
        yield op.type
        for attr in {"While": ["body"], "StatefulPartitionedCall": ["f"]}.get(op.type, ()):
            yield from op_types(op.get_attr(attr))


@pytest.mark.parametrize("nesting", ["call", "cond", "loop"])
def test_a_nested_read_comes_before_a_later_update(nesting):
    with ours.Graph().as_default() as graph:
        v, flag = ours.Variable(1.0), ours.placeholder("bool", [], name="flag")
        reads = {
            "call": ours.function(lambda: ours.function(lambda: v * 1.0)()),
            "cond": lambda: ours.cond(flag, lambda: v * 1.0, lambda: v * 2.0),
            "loop": lambda: ours.while_loop(lambda x: x < 1.0, lambda x: x + v, [0.0]),
        }

        @ours.function
        def exchange():
            old = reads[nesting]()
            v.assign(100.0)
            return old

        ours.identity(ours.reshape(exchange(), []), name="old")
        ours.group(v.initializer, name="init")

    with theirs.Graph().as_default(), theirs.Session() as session:
        data = graph.as_graph_def().SerializeToString()
        theirs.import_graph_def(theirs.GraphDef.FromString(data), name="")
        for _ in range(50):
            session.run("init")
            assert session.run("old:0", {"flag:0": True}) == 1
