"""What TensorFlow's C ABI promises here, beyond what TensorFlow does."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

import pytest
from wire_format import field, integer

import highlevel as hl
import rawops

UNIMPLEMENTED = 12
FLOAT, BOOL = 1, 10
HEADER = (Path(__file__).parents[2] / "native/tf_abi/functions.h").read_text()
FUNCTIONS = re.findall(r"\b(TFE?_\w+)\(", HEADER)


@pytest.fixture(scope="module")
def path():
    command = [sys.executable, "-m", "rawops", "config", "--tf-library"]
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture(scope="module")
def tf(path):
    class Pointer(ctypes.c_void_p):
        """A subclass stays a pointer when it is returned."""

    library = ctypes.CDLL(path)
    for name in FUNCTIONS:
        getattr(library, name).restype = Pointer
    library.TF_GetCode.restype = ctypes.c_int
    library.TF_Message.restype = ctypes.c_char_p
    library.TF_TensorData.restype = ctypes.POINTER(ctypes.c_float)
    return library


def test_only_the_declared_functions_are_exported(path):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    exported = {line.split()[-1] for line in listing.splitlines() if " T " in line}
    assert exported == {f"{name}@@tensorflow" for name in FUNCTIONS}


def test_writing_to_a_tensor_never_changes_a_variable(tf):
    status = tf.TF_NewStatus()
    context = tf.TFE_NewContext(tf.TFE_NewContextOptions(), status)

    def execute(name, *inputs):
        op, output = tf.TFE_NewOp(context, name, status), ctypes.c_void_p()
        tf.TFE_OpSetAttrType(op, b"dtype", FLOAT)
        tf.TFE_OpSetAttrShape(op, b"shape", None, 0, status)
        for handle in inputs:
            tf.TFE_OpAddInput(op, handle, status)
        tf.TFE_Execute(op, ctypes.byref(output), ctypes.byref(ctypes.c_int(1)), status)
        assert tf.TF_GetCode(status) == 0, tf.TF_Message(status)
        return output

    def read():
        value = execute(b"ReadVariableOp", variable)
        return tf.TF_TensorData(tf.TFE_TensorHandleResolve(value, status))

    variable = execute(b"VarHandleOp")
    given = tf.TF_AllocateTensor(FLOAT, None, 0, ctypes.c_size_t(4))
    tf.TF_TensorData(given)[0] = 1
    execute(b"AssignVariableOp", variable, tf.TFE_NewTensorHandle(given, status))

    tf.TF_TensorData(given)[0] = 2
    read()[0] = 3
    assert read()[0] == 1


def test_any_byte_but_zero_is_true(tf):
    status, given = tf.TF_NewStatus(), tf.TF_AllocateTensor(BOOL, None, 0, ctypes.c_size_t(1))
    ctypes.memset(tf.TF_TensorData(given), 255, 1)

    taken = tf.TFE_TensorHandleResolve(tf.TFE_NewTensorHandle(given, status), status)
    assert ctypes.string_at(tf.TF_TensorData(taken), 1) == b"\x01"


def test_the_older_string_encoding(tf):
    status, size = tf.TF_NewStatus(), ctypes.c_size_t
    encoded, text, length = ctypes.create_string_buffer(202), ctypes.c_void_p(), size()
    results = ctypes.byref(text), ctypes.byref(length), status

    assert tf.TF_StringEncodedSize(size(200)).value == 202
    assert tf.TF_StringEncode(b"x" * 200, size(200), encoded, size(202), status).value == 202
    assert tf.TF_StringDecode(encoded, size(202), *results).value == 202
    assert ctypes.string_at(text, length.value) == b"x" * 200

    tf.TF_StringDecode(encoded, size(201), *results)
    assert tf.TF_GetCode(status) != 0


def test_what_is_out_of_scope_says_so(tf):
    status = tf.TF_NewStatus()
    assert not tf.TF_LoadPluggableDeviceLibrary(b"x", status)
    assert tf.TF_GetCode(status) == UNIMPLEMENTED
    assert b"pluggable devices" in tf.TF_Message(status)


class Output(ctypes.Structure):
    _fields_ = [("operation", ctypes.c_void_p), ("index", ctypes.c_int)]


class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("length", ctypes.c_size_t)]


def test_a_saved_model_loads_into_a_session(tf):
    status, graph, meta_graph = tf.TF_NewStatus(), tf.TF_NewGraph(), tf.TF_NewBuffer()
    folder = bytes(Path(__file__).parents[1] / "files/sessions_model")

    def load(*tags, into=None):
        named = (ctypes.c_char_p * len(tags))(*tags), len(tags)
        options = tf.TF_NewSessionOptions()
        return tf.TF_LoadSessionFromSavedModel(options, None, folder, *named, graph, into, status)

    assert not load(b"serve", b"gpu") and b"only {serve} and" in tf.TF_Message(status)
    session = load(b"serve", into=meta_graph)
    assert tf.TF_GetCode(status) == 0, tf.TF_Message(status)
    described = Buffer.from_address(meta_graph.value)
    assert b"serving_default" in ctypes.string_at(described.data, described.length)

    fetch, result = Output(tf.TF_GraphOperationByName(graph, b"w").value, 0), ctypes.c_void_p()
    fetches = ctypes.byref(fetch), ctypes.byref(result), 1
    tf.TF_SessionRun(session, None, None, None, 0, *fetches, None, 0, None, status)
    assert tf.TF_TensorData(result)[:2] == [2, 3]

    assert not load(b"serve") and b"empty graph" in tf.TF_Message(status)


def test_no_function_crashes_on_null(path, run_python):
    script = """if True:
        import ctypes, sys

        class Struct(ctypes.Structure):
            _fields_ = [("room", ctypes.c_char * 128)]

        library = ctypes.CDLL(sys.argv[1])
        for name in sys.argv[2:]:
            function = getattr(library, name)
            if name.endswith(("GetBuffer", "GetOpList", "NewWhile", "GetAttrMetadata")):
                function.restype = Struct
            function(*[None] * 16)
    """
    run_python("-c", script, path, *FUNCTIONS)


def test_a_timeout_is_refused(tf):
    status, timeout = tf.TF_NewStatus(), b"\x58\x05"
    tf.TF_SetConfig(tf.TF_NewSessionOptions(), timeout, ctypes.c_size_t(2), status)
    assert tf.TF_GetCode(status) == UNIMPLEMENTED


def add(tf, graph, op, *inputs):
    description, status = tf.TF_NewOperation(graph, op, op), tf.TF_NewStatus()
    tf.TF_SetAttrType(description, b"dtype", FLOAT)
    for source in inputs:
        tf.TF_AddInput(description, source)

    operation = tf.TF_FinishOperation(description, status)
    assert operation, tf.TF_Message(status)
    return Output(operation.value, 0)


@pytest.mark.parametrize("has_gradient", [False, True])
def test_a_gradient_function_is_never_passed_over(tf, has_gradient):
    status, at = tf.TF_NewStatus(), ctypes.byref

    def function(name):
        body = tf.TF_NewGraph()
        x = add(tf, body, b"Placeholder")
        ends = 1, at(x), 1, at(add(tf, body, b"Neg", x))
        return tf.TF_GraphToFunction(body, name, 0, -1, None, *ends, None, None, None, status)

    graph = tf.TF_NewGraph()
    tf.TF_GraphCopyFunction(graph, function(b"f"), function(b"g") if has_gradient else None, status)
    x = add(tf, graph, b"Placeholder")
    tf.TF_AddGradients(graph, at(add(tf, graph, b"f", x)), 1, at(x), 1, None, status, at(Output()))
    assert tf.TF_GetCode(status) == (UNIMPLEMENTED if has_gradient else 0)


def test_an_import_brings_the_function_of_every_branch(tf):
    with hl.Graph().as_default() as source:
        branches = [lambda value=value: hl.constant(value) for value in (1.0, 2.0, 3.0)]
        hl.switch_case(hl.placeholder(hl.int32, []), branches)
    data = source.as_graph_def().SerializeToString()

    graph, status = tf.TF_NewGraph(), tf.TF_NewStatus()
    buffer = tf.TF_NewBufferFromString(data, ctypes.c_size_t(len(data)))
    tf.TF_GraphImportGraphDef(graph, buffer, tf.TF_NewImportGraphDefOptions(), status)
    assert tf.TF_GetCode(status) == 0, tf.TF_Message(status)
    assert tf.TF_GraphNumFunctions(graph).value == 3


PROGRAM = """
#include "base.h"

int main(void) { /* As tfjs-node does, it sets a type that contradicts the input. */
    TF_Status *status = TF_NewStatus();
    TFE_Op *op = TFE_NewOp(TFE_NewContext(TFE_NewContextOptions(), status), "Neg", status);
    TF_Tensor *tensor = TF_AllocateTensor(1, NULL, 0, 4);
    TFE_TensorHandle *result;

    *(float *)TF_TensorData(tensor) = -42;
    TFE_OpAddInput(op, TFE_NewTensorHandle(tensor, status), status);
    TFE_OpSetAttrType(op, "T", 3);
    TFE_Execute(op, &result, &(int){1}, status);
    if (TF_GetCode(status))
        return 1;
    return *(float *)TF_TensorData(TFE_TensorHandleResolve(result, status));
}
"""


def test_a_program_linked_with_ltensorflow_starts(tmp_path, run_python):
    command = "-m", "rawops", "config", "--tf-links", "links"
    run_python(*command)
    links = Path(run_python(*command).stdout.strip())

    (tmp_path / "main.c").write_text(PROGRAM)
    native = Path(__file__).parents[2] / "native"
    flags = [f"-I{native}/tf_abi", f"-I{native}/include", f"-L{links}", "-ltensorflow"]
    subprocess.run(["cc", "main.c", *flags], cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": links}).returncode == 42

    (links / "libtensorflow.so").unlink()
    (links / "libtensorflow.so").write_text("another library")
    assert "is in the way" in run_python(*command, status=1).stderr


def test_api_defs_come_from_the_ops_and_what_is_put(tf):
    status = tf.TF_NewStatus()
    apis = tf.TF_NewApiDefMap(tf.TF_GetAllOpList(), status)

    def put(text):
        tf.TF_ApiDefMapPut(apis, text, ctypes.c_size_t(len(text)), status)
        return tf.TF_GetCode(status)

    def get(name):
        found = tf.TF_ApiDefMapGet(apis, name, ctypes.c_size_t(len(name)), status)
        buffer = found and Buffer.from_address(found.value)
        return ctypes.string_at(buffer.data, buffer.length) if found else None

    def part(number, name, *more):
        return field(number, field(1, name), field(2, name), *more)

    start = field(1, "Fill") + integer(2, 1) + field(7, rawops.fill.__doc__.splitlines()[0])
    outputs_and_attrs = part(5, "output") + part(6, "T")
    outputs_and_attrs += part(6, "index_type", field(3, integer(6, 3)))
    order, endpoint = field(11, "dims") + field(11, "value"), field(3, field(1, "Fill"))
    inputs = part(4, "dims") + part(4, "value")
    assert get(b"Fill") == start + order + endpoint + inputs + outputs_and_attrs
    assert get(b"Absent") is None and tf.TF_GetCode(status) != 0

    assert (
        put(b'op { graph_op_name: "Fill" endpoint { name: "Old" } } op { graph_op_name: "X" }') == 0
    )
    for bad in [b'op { graph_op_name: "Fill" summary: "lost" } op {', b"op { summary: <<END\n"]:
        assert put(bad) != 0
    text = b"""op {  # A comment.
      graph_op_name: "Fill" visibility: HIDDEN
      in_arg { name: "dims" rename_to: "sh\\141" 'pe\\n' }
      endpoint { name: "New", deprecation_version: 2 }
      arg_order: "value" arg_order: "dims"
      description: <<END\nTwo "quoted"\nlines.\nEND\n}"""
    assert put(text) == 0

    inputs = part(4, "dims", field(1, "dims"), field(2, "shape\n")) + part(4, "value")
    changes = field(1, "Fill") * 2 + integer(2, 3) + field(3, field(1, "New"), integer(4, 2))
    changes += field(11, "value") + field(11, "dims") + field(8, 'Two "quoted"\nlines.')
    assert get(b"Fill") == start + inputs + outputs_and_attrs + changes
