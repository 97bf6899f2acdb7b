"""`rawops inspect` and `rawops call`, on models."""

import io
import json
import shutil

import numpy as np
import pytest
from tensorflow_models import OBJECTS, SESSIONS

from rawops._commands import main


@pytest.fixture
def rawops(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    return run


def test_inspect_shows_signatures_variables_and_what_is_lacking(rawops):
    lines = [" ".join(line.split()) for line in rawops("inspect", OBJECTS).splitlines()]
    assert {"Signature train", "input x float32 [?]", "calls int32 [] calls"} <= set(lines)
    assert any(line.endswith(" float32 [] weights/0") for line in lines)
    assert "It has ops that rawops lacks: RFFT, ComplexAbs" in lines

    assert "another MetaGraph: {cpu,train}" in rawops("inspect", SESSIONS / "saved_model.pb")
    facts = json.loads(rawops("inspect", SESSIONS, "--tags", "train,cpu", "--json"))
    assert facts["variables"] == [{"name": "w", "dtype": "float32", "shape": [2]}]
    assert facts["signatures"]["w"]["outputs"]["w"]["tensor"] == "w:0"
    assert json.loads(rawops("inspect", OBJECTS, "weights/0", "--json"))["value"] == 2


def test_inspect_shows_the_signatures_of_a_model_that_cannot_start(rawops):
    shutil.copytree(OBJECTS, "model", ignore=lambda *_: ["variables"])
    output = rawops("inspect", "model", status=1)
    assert "Signature train" in output and "variables.index" in output


def test_call_takes_json_and_arrays(rawops, tmp_path, monkeypatch):
    np.save("doubles.npy", [1.0, 2.0])
    np.save("floats.npy", np.float32([1, 2]))
    (tmp_path / "x.json").write_text("[1,\r\n2]", encoding="utf-8-sig")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"[1, 2]")))

    for value in "[1, 2]", "doubles.npy", "floats.npy", "x.json", "-":
        assert json.loads(rawops("call", OBJECTS, f"x={value}")) == {"calls": 1, "y": [3, 5]}
    assert json.loads(rawops("call", OBJECTS, "x=[NaN]"))["y"] == ["nan"]

    np.save("words.npy", ["grün", "red"])
    for value in '["grün", "red"]', "words.npy":
        counted = json.loads(rawops("call", OBJECTS, "count", f"words={value}"))
        assert counted == {"counts": [1, 1], "ids": [-1, 0], "words": ["grün", "red"]}


def test_call_writes_arrays_and_the_model(rawops):
    rawops("call", OBJECTS, "--save", "trained", "train", "x=[1]", "-o", "loss.npy", "y=[2]")
    assert np.load("loss.npy") == 1
    assert json.loads(rawops("call", "trained", "x=[0]"))["y"] == pytest.approx([0.8])

    rawops("call", OBJECTS, "count", 'words=["green"]', "--output", "all.npz")
    with np.load("all.npz") as arrays:
        assert arrays["words"].tolist() == [b"green"] and arrays["ids"].tolist() == [1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict"], "no signature 'predict'"),
        (["z=1"], "once for each of ['x']"),
        (["x=[1]", "x=[2]"], "once for each"),
        (["count", "words=red"], "text has double quotes"),
        (['x=["a"]'], "the input 'x'"),
        (["x={}"], "the input 'x'"),
        (["x=absent.npy"], "absent.npy"),
        ([], "without the input 'x'"),
        (["x=[1]", "-o", "y.npy"], "need a .npz file"),
        (["x=[1]", "-o", "y.txt"], "must end in .npy or .npz"),
    ],
)
def test_call_explains_a_mistake(rawops, words, message):
    assert message in rawops("call", OBJECTS, *words, status=1)


def test_call_tells_apart_the_nodes_that_an_error_passes_through(rawops):
    inputs = "x=[1,2]", "y=[1,2,3]", "rate=1"
    lines = rawops("call", OBJECTS, "train", *inputs, status=1).splitlines()
    failed, *callers, outermost = (line for line in lines if "in the node" in line)

    assert " of the function '__inference_train_" in failed
    assert callers and all(" of the function '" in line for line in callers)
    assert "of the function" not in outermost
