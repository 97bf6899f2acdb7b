"""`save`, `load`, paths, and the stored files of earlier releases."""

import codecs
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
from highlevel import errors
from highlevel.compat import v1

FILES = Path(__file__).parents[1] / "files"
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64"
KEY = "/.ATTRIBUTES/VARIABLE_VALUE"


@pytest.mark.parametrize("name", ["version1.safetensors", "version1.index"])
def test_the_files_of_the_first_release_open(name):
    found = {key.removesuffix(KEY): v for key, v in hl.load(FILES / name).items()}
    assert sorted(found) == sorted(DTYPES.split())
    for dtype, variable in found.items():
        assert variable.dtype.name == dtype
        assert hl.cast(variable, hl.int32).numpy().tolist() == [[0, 1, 1], [1, 0, 1]]


def test_a_partitioned_checkpoint_of_tensorflow_opens():
    found = hl.load(FILES / "partitioned")
    assert found["rows"].numpy().ravel().tolist() == list(range(200))
    assert found["columns"].numpy().tolist() == np.arange(15).reshape(3, 5).tolist()


def test_a_v1_checkpoint_of_tensorflow_opens(tmp_path):
    path = shutil.copy(FILES / "one_file.ckpt", tmp_path)
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "one_file.ckpt"')
    assert hl.train.latest_checkpoint(tmp_path) == path

    assert {name: v.numpy().tolist() for name, v in hl.load(tmp_path).items()} == {
        "grid": np.arange(12).reshape(3, 4).tolist(),
        "flags": [True, False],
        "words": [b"a", b""],
        "step": -7,
        "half": [1.5, -2],
    }

    v1.train.Saver({"step": hl.Variable(8)}).save(None, path)
    assert hl.train.load_variable(path, "step") == 8


def test_values_of_any_shape_and_name_come_back(tmp_path):
    values = {"scalar": 1.5, 'a "b"/é\\': np.zeros((0, 3)), "odd": np.int8([1]), "t": hl.eye(2)}
    hl.save(tmp_path / "new folder" / "m", values)

    found = hl.load(tmp_path / "new folder" / "m")
    assert list(found) == list(values)
    for name, value in values.items():
        np.testing.assert_array_equal(found[name].numpy(), hl.constant(value).numpy(), strict=True)


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_checksums_agree_across_instruction_sets_and_threads(isa, tmp_path, run_python):
    hl.save(tmp_path / "m", {"v": hl.range(2_500_001)})
    code = "import highlevel as hl; print(hl.load('m')['v'][-1].numpy())"
    assert run_python("-c", code, RAWOPS_ISA=isa, RAWOPS_NUM_THREADS="1").stdout == "2500000\n"


def test_lists_go_by_name_and_modules_by_path(tmp_path):
    model = hl.Module()
    model.layers = [{"bias": hl.Variable(1.0, name="first")}, hl.Variable(2.0, name="second")]
    for things, names in [
        (model, ["layers.0.bias", "layers.1"]),
        ({"m": model}, ["m.layers.0.bias", "m.layers.1"]),
        (model.variables, [v.name for v in model.variables]),
    ]:
        hl.save(tmp_path / "m", things)
        model.layers[1].assign(0)
        assert sorted(hl.load(tmp_path / "m", into=things)) == names
        assert model.layers[1].numpy() == 2


@pytest.mark.parametrize(
    "name, value, error",
    [("b", [0, 0], ValueError), ("b", 0.0, ValueError), ("c", 0, errors.NotFoundError)],
)
def test_a_failed_load_changes_nothing(name, value, error, tmp_path):
    hl.save(tmp_path / "m", {"a": 1, "b": 2})
    a = hl.Variable(0)
    with pytest.raises(error, match=f"'{name}'"):
        hl.load(tmp_path / "m", {"a": a, name: hl.Variable(value)})
    assert a.numpy() == 0


def test_open_and_unset_shapes_take_the_stored_one(tmp_path):
    hl.save(tmp_path / "m", {"a": [1, 2], "b": [3]}, sync=False, checksums=False)
    into = {"a": hl.Variable([0], shape=[None]), "b": hl.Variable(dtype=hl.int32)}
    hl.load(tmp_path / "m", into)
    assert [(v.shape.as_list(), v.numpy().tolist()) for v in into.values()] == [
        ([None], [1, 2]),
        ([1], [3]),
    ]


def test_a_refused_save_keeps_the_old_file_and_its_permissions(tmp_path):
    path = tmp_path / "m"
    hl.save(path, {"a": 1})
    path.chmod(0o600)
    for bad, error, message in [
        ({"": 1}, errors.InvalidArgumentError, "a name is empty"),
        ({"__metadata__": 1}, errors.InvalidArgumentError, "keeps the name"),
        ({"a": hl.Variable(dtype=hl.int32)}, errors.FailedPreconditionError, "uninitialized"),
        ({1: 1}, TypeError, "must be strings"),
        ([1], TypeError, "expected a variable"),
        (1, TypeError, "must be a dict"),
    ]:
        with pytest.raises(error, match=message):
            hl.save(path, bad)
    with pytest.raises(errors.FailedPreconditionError, match="folder"):
        hl.save(tmp_path, {"a": 1})

    assert hl.load(path)["a"].numpy() == 1 and list(tmp_path.iterdir()) == [path]
    hl.save(path, {"a": 2})
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def folder(tmp_path):
    """Two checkpoints whose list has absolute paths, in a folder that was then moved."""
    v = hl.Variable(0)
    saver = v1.train.Saver({"v": v})
    for step in (1, 2):
        v.assign(step)
        saver.save(None, tmp_path / "old" / "modèle [a]", step)
    return Path(shutil.move(tmp_path / "old", tmp_path / "mes données"))


@pytest.mark.parametrize(
    "end",
    ["", "checkpoint", "modèle [a]-2", "modèle [a]-2.index", "modèle [a]-2.data-00000-of-00001"],
)
def test_any_path_to_a_checkpoint_works(end, folder):
    assert hl.train.load_variable(folder / end, "v:0") == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: text.decode().encode("utf-16"),
        lambda text: b"# mine\n\n" + text.replace(b'"', b"'").rstrip(),
        lambda text: text.replace(b"\n", b" "),
        lambda text: text.replace(b": ", b":  # wrapped\n    ").replace(b"/mod", b'/"\n"mod'),
        lambda text: b'model_checkpoint_path: "mod\\u00e8le [a]-2"; all_model_checkpoint_paths: []',
        lambda text: text + b'all_model_checkpoint_paths: ["a",\n"\\ud83d\\ude00\\U0001f600"]',
        lambda text: 'model_checkpoint_path: "C:\\\\runs\\\\modèle [a]-2"'.encode(),
    ],
)
def test_the_list_of_checkpoints_may_have_been_edited(change, folder):
    state = folder / "checkpoint"
    state.write_bytes(change(state.read_bytes()))
    assert hl.train.latest_checkpoint(folder) == str(folder / "modèle [a]-2")


def test_unclear_folders_are_explained(folder):
    (folder / "checkpoint").write_text("\nlatest = 2")
    with pytest.raises(errors.DataLossError, match="line 2"):
        hl.load(folder)

    (folder / "checkpoint").unlink()
    assert hl.train.latest_checkpoint(folder) is None
    with pytest.raises(errors.InvalidArgumentError, match="several"):
        hl.load(folder)
    with pytest.raises(errors.NotFoundError, match="absent"):
        hl.load(folder / "absent")


def test_a_list_gives_each_of_its_values(tmp_path):
    (tmp_path / "checkpoint").write_text(
        r"""model_checkpoint_path: "b" all_model_checkpoint_paths: ["\ud83d\ude00\\u0041", 'b']
        all_model_checkpoint_timestamps: [1.5, 2e1f]"""
    )
    state = hl.train.get_checkpoint_state(tmp_path)
    assert [Path(path).name for path in state.all_model_checkpoint_paths] == ["😀\\u0041", "b"]
    assert state.all_model_checkpoint_timestamps == [1.5, 20]


@pytest.mark.parametrize("listed", [None, ".", "./", "/moved/run/", "ours"])
def test_a_prefix_may_end_in_a_slash(tmp_path, listed):
    saver = v1.train.Saver({"v": hl.Variable(3)}, save_relative_paths=True)
    saver.save(None, f"{tmp_path}/", write_state=listed == "ours")
    if listed not in (None, "ours"):
        (tmp_path / "checkpoint").write_text(f'model_checkpoint_path: "{listed}"')

    assert hl.train.load_variable(tmp_path, "v") == 3
    assert hl.train.latest_checkpoint(tmp_path) == (listed and f"{tmp_path}/")


def test_a_model_stands_for_its_variables(tmp_path):
    for version in (9, 10):
        model = tmp_path / str(version)
        hl.train.Checkpoint(v=hl.Variable(version)).write(model / "variables/variables")
        (model / "saved_model.pb").write_bytes(b"\x08\x01\x12\0")

    for path in (model, f"{model}/", model / "saved_model.pb", tmp_path):
        v = hl.Variable(0)
        hl.train.Checkpoint(v=v).restore(path)
        assert int(v) == int(hl.load(path)["v" + KEY]) == 10

    shutil.rmtree(model / "variables")
    with pytest.raises(errors.NotFoundError, match="has no variables.*saved_model.load"):
        hl.train.list_variables(model)


def test_an_index_is_listed_without_its_data(tmp_path):
    shutil.copy(FILES / "partitioned.index", tmp_path)
    assert dict(hl.train.list_variables(tmp_path))["columns"] == [3, 5]
    with pytest.raises(errors.NotFoundError, match="data-0000.-of-00002' is missing"):
        hl.train.load_variable(tmp_path, "columns")


def test_a_stored_name_may_end_as_a_tensor_of_a_graph_does(tmp_path):
    hl.save(tmp_path / "m", {"w": 1, "w:0": 2})
    assert hl.train.load_variable(tmp_path / "m", "w:0") == 2


@pytest.fixture
def index(tmp_path):
    """The index of two safetensors files. Both have `b`."""
    names = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    hl.save(tmp_path / names[0], {"a": [1, 2], "b": 0})
    hl.save(tmp_path / names[1], {"b": 3, "c": 4.5})

    weight_map = {"a": names[0], "b": names[1], "c": names[1]}
    path = tmp_path / "model.safetensors.index.json"
    path.write_text(
        json.dumps({"metadata": {"total_size": 16}, "weight_map": weight_map}, indent=2)
    )
    return path


def test_sharded_safetensors_open_by_their_folder_or_index(index):
    index.write_bytes(codecs.BOM_UTF8 + index.read_bytes().replace(b"\n", b"\r\n"))
    for path in (index, index.parent):
        found = {name: v.numpy().tolist() for name, v in hl.load(path).items()}
        assert found == {"a": [1, 2], "b": 3, "c": 4.5}


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda text: text.replace(b'"c"', b'"d"'), "tensor 'd'.*lacks it"),
        (lambda text: text.replace(b'"c"', b'"b"'), "comes twice"),
        (lambda text: text.replace(b"model-00001", b"../model-00001"), "not a file beside"),
        (lambda text: text.replace(b"model-00001", b"absent"), "absent-of.*No such file"),
        (lambda text: text.replace(b"weight_map", b"layers"), 'no "weight_map"'),
        (lambda text: text.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_a_wrong_index_of_safetensors_is_explained(index, change, message):
    index.write_bytes(change(index.read_bytes()))
    with pytest.raises(errors.OpError, match=message):
        hl.load(index)
