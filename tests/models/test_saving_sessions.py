"""Meta graphs and SavedModels that are written from a session."""

import os

import meta_programs
import numpy as np
import pytest
from saved_programs import assert_same

import highlevel as hl
import highlevel.compat.v1 as tf


def test_training_goes_on_from_a_meta_graph(tmp_path):
    path = str(tmp_path / "m")

    def write(session, x, loss):
        saver = tf.train.Saver()
        session.graph.finalize()
        saver.save(session, path)

    def read(session):
        saver = tf.train.import_meta_graph(path + ".meta")
        saver.restore(session, path)
        saver.save(session, path)

    expected = meta_programs.trained_and_saved(tf, write)
    for _ in range(2):
        assert_same(meta_programs.resumed(tf, read), expected)


@pytest.mark.parametrize("as_text", [False, True])
def test_training_goes_on_from_a_model(tmp_path, as_text):
    def write(session, x, loss):
        builder = tf.saved_model.Builder(tmp_path)
        builder.add_meta_graph_and_variables(session, ["train"])
        assert builder.save(as_text).endswith(b".pbtxt" if as_text else b".pb")

    expected = meta_programs.trained_and_saved(tf, write)
    found = meta_programs.resumed(tf, lambda s: tf.saved_model.load(s, ["train"], tmp_path))
    assert_same(found, expected)


def test_meta_files_come_and_go_with_their_checkpoints(tmp_path, session):
    session.run(tf.Variable(1).initializer)
    saver = tf.train.Saver(max_to_keep=2)
    for step in range(4):
        saver.save(session, tmp_path / "m", step, write_meta_graph=step != 3)
    assert [path.name for path in tmp_path.glob("*.meta")] == ["m-2.meta"]


def test_a_graph_that_cannot_be_exported_loses_no_save(tmp_path):
    outside = hl.Variable(2.0)
    with tf.Graph().as_default(), tf.Session() as session:
        session.run(tf.Variable(outside * 2, name="v").initializer)
        with pytest.warns(RuntimeWarning, match="m.meta' was not written.*eager mode"):
            tf.train.Saver().save(session, tmp_path / "m")
    assert tf.train.load_variable(tmp_path / "m", "v") == 4


def test_the_nodes_of_a_saver_save_and_restore(tmp_path, session):
    variable = tf.Variable([[1, 2]], name="v")
    saver = tf.train.Saver(reshape=True)
    names = saver.as_saver_def()
    assert (names.filename_tensor_name, names.restore_op_name) == (
        "save/Const:0",
        "save/restore_all",
    )
    assert saver.export_meta_graph().saver_def == saver.saver_def == names

    session.run(variable.initializer)
    session.run("save/control_dependency:0", {"save/Const:0": str(tmp_path / "m")})
    assert tf.train.load_variable(tmp_path / "m", "v").tolist() == [[1, 2]]

    hl.save(tmp_path / "other", {"v": np.int32([3, 4])})
    session.run(names.restore_op_name, {"save/Const:0": str(tmp_path / "other")})
    assert session.run(variable).tolist() == [[3, 4]]


def test_an_export_has_the_collections_that_it_can_hold(tmp_path, session, caplog):
    tf.add_to_collection("objects", object())
    tf.add_to_collection("handles", hl.Variable(dtype="int32", name="v"))

    meta_graph = tf.train.export_meta_graph(tmp_path / "g.meta", {"tags": ["mine"]})
    assert "leaves out the collection 'objects'" in caplog.text
    assert list(meta_graph.collection_def["handles"].node_list.value) == ["v:0"]
    assert list(meta_graph.meta_info_def.tags) == ["mine"] and not meta_graph.HasField("saver_def")
    assert (tmp_path / "g.meta").read_bytes() == meta_graph.SerializeToString()

    chosen = tf.train.export_meta_graph(saver_def={"max_to_keep": 3}, collection_list=["variables"])
    assert list(chosen.collection_def) == ["variables"] and chosen.saver_def.max_to_keep == 3
    with pytest.raises(NotImplementedError, match="export_scope"):
        tf.train.export_meta_graph(export_scope="net")


def test_eager_mode_has_no_meta_graph():
    with pytest.raises(RuntimeError, match="no graph to export"):
        tf.train.export_meta_graph()
    with pytest.raises(RuntimeError, match="has no nodes"):
        tf.train.Saver([hl.Variable(1)]).as_saver_def()


def test_assets_travel_and_the_main_op_runs(tmp_path, session):
    (tmp_path / "words").write_text("red\ngreen\n")
    lines = tf.lookup.TextFileInitializer(str(tmp_path / "words"), tf.string, -2, tf.int64, -1)
    word = tf.placeholder(tf.string, [])
    found = tf.lookup.StaticHashTable(lines, -1).lookup(word)

    signature = {"word": word}, {"id": found}
    tf.saved_model.simple_save(session, tmp_path / "m", *signature, tf.tables_initializer())
    os.remove(tmp_path / "words")

    with tf.Graph().as_default(), tf.Session() as other:
        tf.saved_model.load(other, ["serve"], tmp_path / "m")
        assert other.run(found.name, {word.name: "green"}) == 1


def test_several_graphs_share_the_variables(tmp_path, session):
    builder = tf.saved_model.Builder(tmp_path)
    with pytest.raises(AssertionError, match="add the first graph"):
        builder.add_meta_graph(["serve"])

    session.run(tf.Variable(3, name="v").initializer)
    builder.add_meta_graph_and_variables(session, ["train"])
    with pytest.raises(AssertionError, match="have been added"):
        builder.add_meta_graph_and_variables(session, ["again"])

    with tf.Graph().as_default():
        tf.multiply(tf.Variable(0, name="v"), 2, name="twice")
        builder.add_meta_graph(["serve"])
    assert not tf.saved_model.contains_saved_model(tmp_path)
    builder.save()

    with tf.Graph().as_default(), tf.Session() as other:
        tf.saved_model.load(other, ["serve"], tmp_path)
        assert other.run("twice:0") == 6
    with pytest.raises(AssertionError, match="is not empty"):
        tf.saved_model.Builder(tmp_path)


def test_a_builder_checks_what_it_is_given(tmp_path, session):
    x = tf.placeholder(tf.string, [])
    good = tf.saved_model.predict_signature_def({"x": x}, {"y": x})
    bad = tf.saved_model.predict_signature_def({"x": x}, {"y": x})
    bad.inputs["x"].ClearField("name")

    add = tf.saved_model.Builder(tmp_path).add_meta_graph_and_variables
    for arguments, error, message in [
        ({"signature_def_map": {"__saved_model_init_op": good}}, KeyError, "cannot have the key"),
        ({"signature_def_map": {"s": bad}}, AssertionError, "needs a name and a dtype"),
        ({"main_op": x}, TypeError, "must be an operation"),
        ({"assets_collection": [x]}, TypeError, "one constant string"),
    ]:
        with pytest.raises(error, match=message):
            add(session, ["serve"], **arguments)
    with pytest.raises(ValueError, match="needs inputs and outputs"):
        tf.saved_model.simple_save(session, tmp_path, {}, {"y": x})


def test_only_a_loop_without_a_counter_is_closed_to_tensorflows_gradients():
    def power(x):
        return tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, y * x), [0, x])[1]

    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [], name="x")
        tf.function(power)(x)
        assert b"_gradient_op_type" not in graph.as_graph_def().SerializeToString()
        name = power(x).name
        assert graph.as_graph_def().SerializeToString().count(b"_gradient_op_type") == 1

    with tf.Graph().as_default(), tf.Session() as session:
        x, y = tf.import_graph_def(graph.as_graph_def(), return_elements=["x:0", name])
        assert session.run(tf.gradients(y, x), {x: 2}) == [12]
