"""Models that one library saves and the other loads, runs, trains and saves again."""

import ctypes
import os
from pathlib import Path

import meta_programs
import numpy as np
import pytest
import tensorflow.compat.v1
import tensorflow.compat.v2 as theirs
from saved_programs import KINDS, PROGRAMS, X, assert_same, generated, save

import highlevel.compat.v1
import highlevel.compat.v2 as ours

V1 = {ours: highlevel.compat.v1, theirs: tensorflow.compat.v1}
BOTH_WAYS = pytest.mark.parametrize(
    "writer, reader", [(ours, theirs), (theirs, ours)], ids=["to_tensorflow", "from_tensorflow"]
)

# TensorFlow cannot load the optimizers that it saves.
THEIRS_TOO = [kind for kind in KINDS if kind.__name__ != "training_step"]


@pytest.mark.parametrize("program", KINDS)
def test_ours_loads_there_and_comes_back(program, tmp_path):
    use, expected = save(ours, program, tmp_path)
    loaded = theirs.saved_model.load(tmp_path / "model")
    theirs.saved_model.save(loaded, str(tmp_path / "again"), loaded.signatures)

    assert_same(use(theirs, loaded), expected)
    assert_same(use(ours, ours.saved_model.load(tmp_path / "again")), expected)


@pytest.mark.parametrize("program", THEIRS_TOO)
def test_theirs_is_saved_here_and_goes_back(program, tmp_path):
    use, expected = save(theirs, program, tmp_path)
    ours.saved_model.save(ours.saved_model.load(tmp_path / "model"), tmp_path / "model")
    assert_same(use(theirs, theirs.saved_model.load(tmp_path / "model")), expected)


@BOTH_WAYS
@pytest.mark.parametrize("seed", range(4, 10))
def test_generated_models_and_their_gradients(writer, reader, seed, tmp_path):
    use, expected = save(writer, lambda *given: generated(seed, *given), tmp_path)
    assert_same(use(reader, reader.saved_model.load(str(tmp_path / "model"))), expected)


def test_signatures_have_the_same_names(tmp_path):
    def described(tf):
        root = tf.Module()
        root.f = tf.function(lambda rows, parts: (rows, parts["b"] + parts["a"]))
        parts = {"a": tf.TensorSpec([], name="First"), "b": tf.TensorSpec([2])}
        trace = root.f.get_concrete_function(tf.TensorSpec([None, 3]), parts)
        tf.saved_model.save(root, str(tmp_path / tf.__name__), trace)

        signature = theirs.saved_model.load(tmp_path / tf.__name__).signatures["serving_default"]
        shapes = {key: output.shape for key, output in signature.structured_outputs.items()}
        names = [tensor.name for tensor in trace.inputs]
        return signature.structured_input_signature, shapes, names

    assert described(ours) == described(theirs)


def test_tensorflow_lite_converts_ours(tmp_path):
    _, (expected, *_) = save(ours, PROGRAMS["twin_layers"], tmp_path)
    converted = theirs.lite.TFLiteConverter.from_saved_model(str(tmp_path / "model")).convert()
    run = theirs.lite.Interpreter(model_content=converted).get_signature_runner()
    assert_same(run(x=X)["output_0"], expected)


# ---- From C ----


class Output(ctypes.Structure):
    _fields_ = [("operation", ctypes.c_void_p), ("index", ctypes.c_int)]


def run_in_c(folder, feed, fetch):
    """Load a model with TensorFlow's C library, feed it X, and give the bytes of one output."""
    library = ctypes.CDLL(str(Path(theirs.__file__).parents[3] / "../libtensorflow_cc.so.2"))
    pointer, size = ctypes.c_void_p, ctypes.c_size_t

    def call(name, *arguments):
        function = getattr(library, "TF_" + name)
        function.restype = pointer
        return pointer(function(*arguments))

    def output(name):
        node, _, index = name.partition(":")
        return ctypes.byref(Output(call("GraphOperationByName", graph, node.encode()), int(index)))

    status, graph, result = call("NewStatus"), call("NewGraph"), pointer()
    where = os.fsencode(folder), (ctypes.c_char_p * 1)(b"serve"), 1
    options = call("NewSessionOptions")
    session = call("LoadSessionFromSavedModel", options, None, *where, graph, None, status)
    assert session, ctypes.string_at(call("Message", status))

    x = call("AllocateTensor", 1, (ctypes.c_int64 * 2)(*X.shape), 2, size(X.nbytes))
    ctypes.memmove(call("TensorData", x), X.tobytes(), X.nbytes)
    tensors = output(feed), ctypes.byref(x), 1, output(fetch), ctypes.byref(result), 1
    call("SessionRun", session, None, *tensors, None, 0, None, status)
    assert result, ctypes.string_at(call("Message", status))

    data = ctypes.string_at(call("TensorData", result), call("TensorByteSize", result).value)
    call("DeleteSession", session, status)
    return data


@pytest.mark.parametrize("name", ["twin_layers", "control_flow", "tables", "generated0"])
def test_tensorflows_c_library_runs_ours(name, tmp_path):
    save(ours, PROGRAMS[name], tmp_path)
    signature = ours.saved_model.load(tmp_path / "model").signatures["serving_default"]

    for key, expected in signature(x=ours.constant(X)).items():
        fetch = "StatefulPartitionedCall:" + key.removeprefix("output_")
        data = run_in_c(tmp_path / "model", "serving_default_x:0", fetch)
        expected = expected.numpy()
        assert_same(np.frombuffer(data, expected.dtype).reshape(expected.shape), expected)


# ---- Sessions ----


@BOTH_WAYS
def test_training_goes_on_from_a_meta_graph(writer, reader, tmp_path):
    writer, reader, path = V1[writer], V1[reader], str(tmp_path / "m")

    def read(session):
        saver = reader.train.import_meta_graph(path + ".meta")
        saver.restore(session, path)
        saver.restore(session, saver.save(session, path + "2"))

    expected = meta_programs.trained_and_saved(
        writer, lambda session, *_: writer.train.Saver().save(session, path)
    )
    assert_same(meta_programs.resumed(reader, read), expected)

    def read_back(session):
        writer.train.import_meta_graph(path + "2.meta").restore(session, path + "2")

    assert_same(meta_programs.resumed(writer, read_back), expected)


@BOTH_WAYS
def test_training_goes_on_from_a_simple_save(writer, reader, tmp_path):
    writer, reader, path = V1[writer], V1[reader], str(tmp_path / "m")

    def write(session, x, loss):
        writer.saved_model.simple_save(session, path, {"x": x}, {"loss": loss})

    expected = meta_programs.trained_and_saved(writer, write)
    found = meta_programs.resumed(reader, lambda s: reader.saved_model.load(s, ["serve"], path))
    assert_same(found, expected)
    assert len(run_in_c(path, "x:0", "loss:0")) == 4


@pytest.mark.parametrize("first", [1, 1.0], ids=["int32", "float32"])
def test_a_loop_outside_a_function_never_has_a_wrong_gradient_there(first):
    """TensorFlow takes a loop's first two variables for its count of iterations and its limit."""
    with ours.Graph().as_default() as graph:
        x = V1[ours].placeholder(ours.float32, [], name="x")
        *_, cube = ours.while_loop(
            lambda i, n, y: i < 4, lambda i, n, y: (i + 2, n, y * x), [first, 100, x]
        )
        names = [tensor.name for tensor in (x, cube, *ours.gradients(cube, x))]
    exported = V1[theirs].GraphDef.FromString(graph.as_graph_def().SerializeToString())

    with theirs.Graph().as_default():
        x, cube, built = theirs.import_graph_def(exported, return_elements=names)
        with pytest.raises(LookupError, match="No gradient defined"):
            theirs.gradients(cube, x)
        with V1[theirs].Session() as session:
            assert session.run([cube, built], {x: 2}) == [8, 12]
