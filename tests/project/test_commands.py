"""The `rawops` command."""

import json
from pathlib import Path

import numpy as np

import highlevel as hl
import rawops
from rawops._commands import main

FILES = Path(__file__).parents[1] / "files"


def test_version(run_python):
    assert run_python("-m", "rawops", "--version").stdout == f"rawops {rawops.__version__}\n"


def test_ops(capsys):
    assert main(["ops"]) == main(["ops", "add_v2"]) == 0
    assert main(["ops", "MatMull"]) == 1

    out, err = capsys.readouterr()
    assert "\nMatMul " in out and "Inputs: x: T; y: T" in out
    assert "did you mean MatMul?" in err


def test_build_failures(tmp_path, monkeypatch, capfd):
    source = tmp_path / "broken.c"
    command = ["build-op", str(source), "-o", str(tmp_path / "broken.so")]

    assert main(command) != 0 and "no source file" in capfd.readouterr().err
    source.write_text("#error unfinished\n")
    assert main(command) != 0 and "unfinished" in capfd.readouterr().err
    monkeypatch.setenv("CC", "absent-compiler")
    assert main(command) != 0 and "no C compiler" in capfd.readouterr().err


def test_convert_and_inspect(tmp_path, capsys):
    def output(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    first, bundle, last = tmp_path / "a.safetensors", tmp_path / "b", tmp_path / "c.safetensors"
    hl.save(first, {"w": [[1.0, np.inf]]})
    output("convert", first, bundle)
    output("convert", bundle, last)
    assert last.read_bytes() == first.read_bytes()

    assert output("inspect", bundle).splitlines()[-1].split() == ["w", "float32", "[1,", "2]", "8"]
    assert json.loads(output("inspect", bundle, "--json"))["format"] == "tensor bundle"
    assert json.loads(output("inspect", last, "w", "--json"))["value"] == [[1.0, "inf"]]
    assert "no tensor named 'x'" in output("inspect", last, "x", status=1)
    assert "13 tensors" in output("convert", FILES / "version1", last)

    first.write_bytes(first.read_bytes()[:-1] + b"\0")
    assert "checksum" in output("inspect", first, status=1)
