"""The C library's models: finding, loading, calling and saving them, and what they may not do."""

import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from tensorflow_models import FILES, OBJECTS, SESSIONS
from wire_format import field, integer, node

import highlevel as hl
from rawops import errors
from rawops._runtime import messages
from rawops._runtime.models import Model, ModelDraft, find_model

INSTRUMENTS = Path(__file__).parents[1] / "support/instruments"
STRING = integer(6, 7)


def started(path, *arguments):
    model = Model(path, *arguments)
    model.start()
    return model


def call(model, signature, **inputs):
    outputs = model.call(signature, {key: hl.constant(value) for key, value in inputs.items()})
    return {key: np.asarray(value.numpy()).tolist() for key, value in outputs.items()}


def value_of(handle, dtype=hl.float32):
    return hl.raw_ops.ReadVariableOp(resource=handle, dtype=dtype).numpy().tolist()


def text_node(name, text, is_vector=False):
    shape = field(2, field(2, integer(1, 1))) if is_vector else b""
    value = field(8, integer(1, 7), shape, field(8, os.fspath(text)))
    return node(name, "Const", dtype=STRING, value=value)


@pytest.fixture
def edited(tmp_path):
    """Gives a copy of a model, with more nodes and with a change to its first MetaGraph."""

    def edit(change=None, nodes=b"", original=SESSIONS):
        folder = Path(shutil.copytree(original, tmp_path / "edited", dirs_exist_ok=True))
        saved = messages.SavedModel.FromString((folder / "saved_model.pb").read_bytes())
        meta_graph = saved.meta_graphs[0]

        meta_graph.graph_def = meta_graph.graph_def.SerializeToString() + nodes
        if change:
            change(meta_graph)
        (folder / "saved_model.pb").write_bytes(saved.SerializeToString())
        return folder

    return edit


def init_op(name):
    def change(meta_graph):
        outputs = meta_graph.signature_def["__saved_model_init_op"].outputs
        outputs["__saved_model_init_op"].name = name

    return change


def asset_named(name):
    return lambda meta_graph: setattr(meta_graph.asset_file_def[0], "filename", name)


# ---- Calling ----


def test_signatures_share_variables_and_tables():
    model = started(OBJECTS)
    assert call(model, None, x=[1.0, 2.0]) == {"calls": 1, "y": [3, 5]}

    counted = call(model, "count", words=["green", "old"])
    assert counted["ids"] == [1, -1] and counted["counts"] == [1, 8]

    assert call(model, "train", x=[1.0], y=[2.0], rate=0.25) == {"loss": 1}
    assert call(model, None, x=[2.0]) == {"calls": 2, "y": [3.5]}


def test_an_input_with_a_default_may_be_left_out():
    model = started(OBJECTS)
    call(model, "train", x=[1.0], y=[2.0])
    assert value_of(model.variable("w")) == pytest.approx(1.8)


def test_a_model_of_tensorflow_1():
    model = started(SESSIONS)
    assert model.tag_sets == [("serve",), ("cpu", "train")]
    assert call(model, "text") == {"text": b"red\ngreen\n"}
    assert call(model, "step", x=[1.0, 1.0]) == {}
    assert call(model, None, x=[1.0, 2.0], z=5.0) == {"minus_z": -5, "y": [3, 8]}

    assert list(model.signatures["total"].inputs) == ["s.dense_shape", "s.indices", "s.values"]
    assert call(model, "total", **{"s.values": [1.0, 2.0]}) == {"total": 3}
    assert call(started(SESSIONS, ["train", "cpu", "train"]), None) == {"w": [2, 3]}


def test_an_op_that_is_lacking_fails_only_its_signature():
    model = started(OBJECTS)
    assert model.missing_ops("spectrum") == ["RFFT", "ComplexAbs"] and not model.missing_ops(None)
    with pytest.raises(errors.NotFoundError, match=r"'spectrum'.*RFFT, ComplexAbs"):
        call(model, "spectrum", x=[1.0, 2.0])


@pytest.mark.parametrize(
    ("signature", "inputs", "message"),
    [
        ("predict", {}, "no signature 'predict'. It has 'count', 'serving_default'"),
        (None, {"z": [1.0]}, "no input 'z'. It has 'x'"),
        (None, {"x": [1]}, "'x' must be float32, but it is int32"),
        (None, {"x": 1.0}, r"shape \[\?\], but"),
        ("train", {"x": [1.0]}, "without the input 'y'"),
    ],
)
def test_a_bad_call_is_explained(signature, inputs, message):
    with pytest.raises(errors.OpError, match=message):
        call(started(OBJECTS), signature, **inputs)


def test_a_variable_has_three_names_and_outlives_its_model():
    model = started(OBJECTS)
    handles = [
        model.variable(n) for n in ("b", "weights/1", "weights/1/.ATTRIBUTES/VARIABLE_VALUE")
    ]
    with pytest.raises(errors.NotFoundError, match=r"no variable 'counts'.*'w'"):
        model.variable("counts")

    del model
    hl.raw_ops.AssignVariableOp(resource=handles[0], value=4.0)
    assert list(map(value_of, handles)) == [4, 4, 4]


def test_two_loads_share_nothing():
    first, second = started(OBJECTS), started(OBJECTS)
    call(first, "count", words=["old"])
    assert call(second, "count", words=["old"])["counts"] == [8]


def test_objects_stand_for_the_tensors_of_the_graph():
    model = started(OBJECTS)
    objects = messages.SavedObjectGraph.FromString(model.object_graph).nodes
    ids = {child.local_name: child.node_id for child in objects[0].children}

    def lookup(name, key):
        default = hl.constant(-5, hl.int32 if name == "unnamed" else hl.int64)
        table = {"table_handle": model.object(ids[name]), "default_value": default}
        return hl.raw_ops.LookupTableFindV2(keys=hl.constant(key), **table).numpy()

    call(model, "count", words=["old"])
    assert [lookup("counts", "old"), lookup("vocabulary", "green")] == [8, 1]
    assert lookup("unnamed", 1) == 10
    assert value_of(model.object(ids["calls"]), hl.int32) == 0

    kinds = {saved.WhichOneof("kind"): number for number, saved in enumerate(objects)}
    assert model.object(kinds["asset"]).numpy() == bytes(OBJECTS.resolve() / "assets/words.txt")
    assert model.object(kinds["constant"]).dtype.is_numpy_compatible
    for number in 0, -1, len(objects):
        with pytest.raises(errors.OpError, match=f"object number {number}"):
            model.object(number)


def test_a_part_of_the_graph_becomes_a_function():
    model = hl.saved_model.load(SESSIONS)
    step_and_multiply = model.prune("x:0", ["y:0", "step"])

    step_and_multiply(hl.constant([1.0, 1.0]))
    assert model.variables[0].numpy().tolist() == [3, 4]
    with pytest.raises(TypeError, match="must be <float32"):
        step_and_multiply(hl.constant([1, 1]))


def test_a_model_starts_once_and_before_its_calls():
    model = Model(OBJECTS)
    assert list(model.signature("train").inputs) == ["rate", "x", "y"]
    with pytest.raises(errors.FailedPreconditionError, match="has not started"):
        call(model, None, x=[1.0])

    model.start()
    with pytest.raises(errors.FailedPreconditionError, match="only once"):
        model.start()


def test_a_signature_may_have_many_inputs_or_name_nothing(edited):
    def change(meta_graph):
        for i in range(40):
            meta_graph.signature_def["wide"].inputs[f"x{i}"].name = "x:0"
        meta_graph.signature_def["wide"].outputs["y"].name = "y:0"
        meta_graph.signature_def["broken"].outputs["y"].name = "y:1"
        meta_graph.signature_def["absent"].outputs["op"].name = "nothing"
        meta_graph.signature_def["idle"].inputs["x"].name = "x:0"

    model = started(edited(change))
    assert call(model, "wide", x39=[1.0, 1.0]) == {"y": [2, 3]} and not model.missing_ops("wide")
    assert model.signatures["wide"].outputs["y"].dtype == hl.float32
    with pytest.raises(errors.FailedPreconditionError, match="would run nothing"):
        call(model, "idle", x=[1.0, 1.0])
    for name in "broken", "absent":
        with pytest.raises(errors.NotFoundError, match="the graph has no"):
            call(model, name)


def test_a_composite_is_listed_by_its_parts(edited):
    def change(meta_graph, count=2):
        parts = field(5, field(2, field(1, "y:0"), integer(2, 1)) * count)
        meta_graph.signature_def["parts"].outputs["r"] = messages.TensorInfo.FromString(parts)

    assert list(Model(edited(change)).signatures["parts"].outputs) == ["r.0", "r.1"]
    with pytest.raises(errors.InvalidArgumentError, match="at most 100 parts"):
        Model(edited(lambda meta_graph: change(meta_graph, 101)))


# ---- Finding ----


def test_a_path_names_the_folder_its_file_or_its_versions(tmp_path):
    for version, model in ("9", OBJECTS), ("010", SESSIONS), ("best", OBJECTS):
        shutil.copytree(model, tmp_path / version)
    (tmp_path / "11").mkdir()

    latest = tmp_path / "010/saved_model.pb"
    for path in tmp_path, latest, f"{latest.parent}/":
        assert find_model(path) == str(latest) and "text" in started(path).signatures


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("version1.pb", "not a SavedModel but a GraphDef: read it with"),
        ("version1", "not a SavedModel but a checkpoint"),
        ("version1.safetensors", "not a SavedModel but a checkpoint"),
        ("version1.pickle", "a Python pickle"),
        ("objects_model/variables", "has no saved_model.pb. As for its 'variables.index'"),
        ("objects_model/assets", "has no saved_model.pb, and no numbered version"),
        ("absent", "No such file"),
    ],
)
def test_something_else_is_told_what_it_is(name, message):
    with pytest.raises(errors.OpError, match=message):
        Model(FILES / name)


def test_a_model_one_folder_down_is_pointed_out(tmp_path):
    shutil.copytree(OBJECTS, tmp_path / "export")
    with pytest.raises(errors.NotFoundError, match="its folder 'export' has"):
        Model(tmp_path)


def test_tags_pick_a_meta_graph():
    with pytest.raises(errors.NotFoundError, match=r"\{train\}, but only \{serve\} and \{cpu,"):
        Model(SESSIONS, "train")
    with pytest.raises(errors.InvalidArgumentError, match="at most 100 tags"):
        Model(SESSIONS, map(str, range(101)))
    with pytest.raises(errors.InvalidArgumentError, match="at most 1000 MetaGraphs"):
        Model(SESSIONS, None, field(2) * 1001)


def test_a_later_format_is_refused(edited):
    def version(text):
        return edited(lambda graph: setattr(graph.meta_info_def, "meta_graph_version", text))

    started(version("rawops 1"))
    with pytest.raises(errors.UnimplementedError, match="format 2"):
        Model(version("rawops 2"))


def test_damaged_files_are_refused(edited):
    folder = edited(original=OBJECTS)
    data = (folder / "saved_model.pb").read_bytes()
    for length in 0, 1, 2, 100, len(data) - 1:
        with pytest.raises(errors.DataLossError, match=r"saved_model\.pb"):
            Model(folder, None, data[:length])

    (folder / "variables/variables.data-00000-of-00001").write_bytes(b"version https://git-lfs")
    with pytest.raises(errors.DataLossError, match="git lfs pull"):
        started(folder)
    shutil.rmtree(folder / "variables")
    with pytest.raises(errors.NotFoundError, match=r"no variables/variables\.index"):
        started(folder)


def test_a_saver_that_cannot_run_does_not_stop_the_load(edited):
    nodes = node("odd", "RestoreIterator") + node("both", "NoOp", "^odd", "^save/restore_all")
    folder = edited(lambda graph: setattr(graph.saver_def, "restore_op_name", "both"), nodes)
    assert value_of(started(folder).variable("w")) == [2, 3]

    with pytest.raises(errors.NotFoundError, match=r"init op.*RestoreIterator"):
        started(edited(init_op("odd"), nodes))


@pytest.mark.parametrize("name", ["saved_model_main_op", "legacy_init_op", "table_initializer"])
def test_old_models_name_their_init_op_in_a_collection(edited, name):
    def change(meta_graph):
        for key in "saved_model_main_op", "__saved_model_init_op":
            meta_graph.collection_def.pop(key, None)
            meta_graph.signature_def.pop(key, None)
        meta_graph.collection_def[name].node_list.value.append("init")

    assert call(started(edited(change)), "text") == {"text": b"red\ngreen\n"}


# ---- A model is data ----


@pytest.mark.parametrize(
    "name", ["../../outside.txt", "a/../../../outside.txt", "/outside", "a\0b"]
)
def test_an_asset_may_not_leave_the_folder(edited, name):
    with pytest.raises(errors.PermissionDeniedError, match="leaves the model's folder"):
        started(edited(asset_named(name), original=OBJECTS))


@pytest.mark.parametrize("name", ["assets/words.txt", "variables"])
def test_a_link_may_not_leave_the_folder(edited, tmp_path, name):
    path = edited() / name
    path.symlink_to(path.rename(tmp_path / "edited-not"))
    with pytest.raises(errors.PermissionDeniedError, match="outside"):
        started(tmp_path / "edited")


def test_a_cache_of_links_to_one_folder_loads(edited, tmp_path):
    (tmp_path / "blobs").mkdir()
    for path in filter(Path.is_file, list(edited().rglob("*"))):
        path.symlink_to(path.rename(tmp_path / "blobs" / path.name))

    started(tmp_path / "edited").save(tmp_path / "copy")
    assert call(started(tmp_path / "copy"), "text") == {"text": b"red\ngreen\n"}


def test_an_init_op_may_not_read_outside(edited, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("text")
    nodes = text_node("outside", outside) + node("read", "ReadFile", "outside")
    with pytest.raises(errors.PermissionDeniedError, match=r"may not read.*outside\.txt"):
        started(edited(init_op("read"), nodes))
    assert hl.io.read_file(str(outside)).numpy() == b"text"


def writing_to(path):
    names = text_node("name", "n", is_vector=True) + text_node("target", path)
    return names + node("write", "Save", "target", "name", "name", T=field(1, integer(6, 7)))


@pytest.mark.parametrize("name", ["edited/written", "new/written"])
def test_an_init_op_may_not_write(edited, tmp_path, name):
    with pytest.raises(errors.PermissionDeniedError, match="may not write a file"):
        started(edited(init_op("write"), writing_to(tmp_path / name)))
    assert not (tmp_path / name).exists() and not (tmp_path / "new").exists()


def test_a_saver_may_write_only_the_new_model(edited, tmp_path):
    def change(meta_graph):
        meta_graph.saver_def.save_tensor_name = "write"

    with pytest.raises(errors.PermissionDeniedError, match="may not write"):
        started(edited(change, writing_to(tmp_path / "written"))).save(tmp_path / "copy")
    assert os.listdir(tmp_path) == ["edited"]


# ---- Saving ----


def test_a_saved_model_has_the_new_state(edited, monkeypatch):
    monkeypatch.chdir(folder := edited(original=OBJECTS))
    (folder / "variables/variables.data-00001-of-00002").touch()
    (folder / "assets/notes.txt").write_text("mine")

    model = started(".")
    call(model, "train", x=[1.0], y=[2.0], rate=0.25)
    call(model, "count", words=["new"])
    model.save(".")

    again = started(".")
    assert call(again, None, x=[2.0])["y"] == [3.5]
    assert call(again, "count", words=["new", "red"])["counts"] == [2, 1]
    assert sorted(os.listdir()) == ["assets", "saved_model.pb", "variables"]
    assert len(os.listdir("variables")) == len(os.listdir("assets")) == 2


def test_a_save_that_fails_leaves_nothing(edited, tmp_path):
    model = started(edited())
    (tmp_path / "file").touch()
    with pytest.raises(errors.OpError, match="cannot save"):
        model.save(tmp_path / "file")
    with pytest.raises(errors.InvalidArgumentError, match="path is empty"):
        model.save("")

    (tmp_path / "edited/assets/words.txt").unlink()
    with pytest.raises(errors.NotFoundError, match=r"words\.txt' is gone"):
        model.save(tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_draft_takes_effect_whole_or_not_at_all(edited):
    folder = edited()
    with pytest.raises(ZeroDivisionError), ModelDraft(folder) as draft:
        shutil.copytree(OBJECTS, draft, dirs_exist_ok=True)
        raise ZeroDivisionError
    with pytest.raises(errors.FailedPreconditionError, match="has no saved"), ModelDraft(folder):
        pass
    assert "text" in started(folder).signatures and len(os.listdir(folder)) == 3

    with ModelDraft(folder) as draft:
        started(SESSIONS).save(folder)  # It leaves a draft that is in use alone.
        shutil.copytree(OBJECTS, draft, dirs_exist_ok=True)
    assert "train" in started(folder).signatures


def test_a_load_during_saves_gets_one_whole_model(tmp_path):
    models = [started(OBJECTS), started(SESSIONS)]
    models[0].save(tmp_path)
    saving = threading.Thread(target=lambda: [model.save(tmp_path) for model in models * 10])

    saving.start()
    while saving.is_alive():
        model = started(tmp_path)
        assert value_of(model.variable("w")) == (2 if "train" in model.signatures else [2, 3])


def test_a_save_between_opening_and_starting_is_noticed(tmp_path):
    started(OBJECTS).save(tmp_path)
    model = Model(tmp_path)
    started(SESSIONS).save(tmp_path)

    model.start()
    assert "text" in model.signatures


@pytest.mark.parametrize(
    "fault", [0, 3, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))]
)
@pytest.mark.parametrize("saver", ["c", "python"])
def test_a_save_cut_short_leaves_the_old_model_or_the_new(saver, fault, compiled, run_python):
    disk = compiled(INSTRUMENTS / "disk.c", "-ldl")
    done = run_python(INSTRUMENTS / "cut_model_short.py", fault, saver, LD_PRELOAD=disk)
    assert int(done.stdout) > 24


def cut_short(folder):
    """Makes a folder look as if a save without links had been killed at its moment."""
    started(OBJECTS).save(folder)
    due = folder / ".rawops-model-1-0" / "due"
    started(SESSIONS).save(due)
    return due


def test_a_load_finishes_a_save_that_is_due(tmp_path):
    due = cut_short(tmp_path)
    assert "text" in started(tmp_path).signatures
    assert not due.parent.exists()


@pytest.mark.parametrize("link", ["variables", ".rawops-model-1-0", ".rawops-model-1-0/due"])
def test_finishing_a_save_follows_no_link(link, tmp_path):
    folder, outside = tmp_path / "model", tmp_path / "outside"
    cut_short(folder)
    (folder / link).symlink_to((folder / link).rename(outside))

    def contents():
        return {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(errors.PermissionDeniedError, match=r"cut short.*behind a link"):
        started(folder)
    assert contents() == before
