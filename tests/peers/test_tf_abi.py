"""The same C and Ruby programs, on TensorFlow's libraries and on ours."""

import ctypes
import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

import rawops

NATIVE = Path(__file__).parents[2] / "native"
THEIRS = Path(find_spec("tensorflow").origin).parent
OURS = Path(rawops.__file__).parent / "librawops_tf.so.0"
THEIR_FILES = ["libtensorflow_cc.so.2", "libtensorflow_framework.so.2"]
EXPECTED = (NATIVE / "tests/tf_abi/expected.txt").read_text()


def compile_probe(program, *libraries):
    includes = [f"-I{THEIRS / 'include'}", f"-I{NATIVE / 'tf_abi'}"]
    sources = sorted((NATIVE / "tests/tf_abi").glob("*.c"))
    command = ["cc", "-DWITH_TENSORFLOWS_HEADERS", *includes, *sources, *libraries, "-o", program]
    subprocess.check_call(command)
    return program


def output(command, folder):
    environment = {**os.environ, "LD_LIBRARY_PATH": str(folder)}
    return subprocess.check_output(command, env=environment, text=True)


@pytest.fixture(scope="module")
def linked_to_tensorflow(tmp_path_factory):
    program = tmp_path_factory.mktemp("probe") / "probe"
    return compile_probe(program, *[THEIRS / name for name in THEIR_FILES])


def test_tensorflow_prints_what_is_expected(linked_to_tensorflow):
    printed = output([linked_to_tensorflow, "--shared-groups"], THEIRS)
    assert printed == EXPECTED.partition("==== finished loops")[0]


def test_a_linked_program_runs_through_links(linked_to_tensorflow, tmp_path):
    for name in THEIR_FILES:
        (tmp_path / name).symlink_to(OURS)
    assert output([linked_to_tensorflow], tmp_path) == EXPECTED


def test_a_program_links_to_ours_unchanged(tmp_path):
    assert output([compile_probe(tmp_path / "probe", OURS)], OURS.parent) == EXPECTED


@pytest.mark.parametrize("library", [THEIRS / THEIR_FILES[0], OURS], ids=["theirs", "ours"])
def test_ruby_uses_and_trains_variables(library):
    script = Path(__file__).with_name("tf_abi_variables.rb")
    assert output(["ruby", script, library], library.parent) == "eager 5.25\ntrained 3.0\n"


def test_the_list_of_ops_holds_tensorflows_definitions():
    from tensorflow.core.framework.op_def_pb2 import OpList
    from tensorflow.python.framework import op_def_registry

    library = ctypes.CDLL(str(OURS))
    library.TF_GetAllOpList.restype = ctypes.POINTER(ctypes.c_size_t)
    data, length = library.TF_GetAllOpList()[:2]
    ops = {op.name: op for op in OpList.FromString(ctypes.string_at(data, length)).op}

    def names(op):
        return [[entry.name for entry in part] for part in (op.input_arg, op.output_arg, op.attr)]

    shared = [name for name in ops if op_def_registry.get(name)]
    assert {"VarHandleOp", "MatMul", "Betainc"} <= set(shared)
    assert [n for n in shared if names(ops[n]) != names(op_def_registry.get(n))] == []
