"""Graphs of TensorFlow 1 that come back: meta graphs, wrapped functions and frozen graphs."""

import numpy as np
import pytest
from model_programs import KERNEL, ROWS, recorded

import highlevel as hl
import highlevel.compat.v1 as tf
from rawops import errors

freeze = tf.graph_util.convert_variables_to_constants


@pytest.fixture
def prefix(tmp_path):
    return recorded("MetaGraphOfReferences", tmp_path)[0] + "/model"


# ---- Meta graphs ----


def test_a_failed_restore_changes_nothing(prefix, session, tmp_path):
    saver = tf.train.import_meta_graph(prefix + ".meta")
    keys = [key for key, _ in tf.train.list_variables(prefix)]
    values = {key: tf.train.load_variable(prefix, key) + 1 for key in keys}
    values["net/rows/Momentum"] = values["net/rows/Momentum"][:1]
    with hl.Graph().as_default(), hl.Session() as other:
        wrong = tf.train.Saver({key: tf.Variable(value) for key, value in values.items()})
        other.run(tf.global_variables_initializer())
        wrong = wrong.save(other, tmp_path / "wrong")

    kernel = tf.trainable_variables()[0]
    kernel.load(KERNEL, session)
    with pytest.raises(errors.OpError):
        saver.restore(session, wrong)
    np.testing.assert_array_equal(session.run(kernel), KERNEL)
    assert len(session.run(tf.report_uninitialized_variables())) == len(tf.global_variables()) - 1

    with pytest.raises(ValueError, match="not a valid checkpoint"):
        saver.restore(session, tmp_path / "none")


def test_a_new_saver_finds_the_imported_variables_and_their_parts(prefix, session):
    tf.train.import_meta_graph(prefix + ".meta")
    tf.train.Saver().restore(session, prefix)
    rows = np.concatenate(session.run(tf.trainable_variables("net/rows")))
    np.testing.assert_array_equal(rows, tf.train.load_variable(prefix, "net/rows"))


def test_inputs_can_be_replaced_and_collections_left_out(prefix, session):
    with open(prefix + ".meta", "rb") as file:
        meta_graph = tf.MetaGraphDef.FromString(file.read())
    meta_graph.ClearField("saver_def")
    meta_graph.collection_def["outputs"].node_list.value.append("lost:0")

    options = {"input_map": {"x:0": ROWS}, "restore_collections_predicate": "notes".__ne__}
    tf.train.import_meta_graph(meta_graph, **options).restore(session, prefix)
    assert [y.shape for y in session.run(tf.get_collection("outputs"))] == [(4, 2)]
    assert tf.get_collection("notes") == [] and "notes" in meta_graph.collection_def


def test_a_meta_graph_may_be_text_and_have_no_variables(tmp_path):
    with tf.Graph().as_default():
        tf.add_to_collection("answer", tf.constant(42))
        tf.train.export_meta_graph(tmp_path / "text.meta", as_text=True)
    with tf.Graph().as_default(), tf.Session() as session:
        assert tf.train.import_meta_graph(tmp_path / "text.meta") is None
        assert session.run(tf.get_collection("answer")) == [42]


def test_another_file_is_told_what_it_is(prefix, tmp_path):
    with pytest.raises(RuntimeError, match="needs a graph"):
        tf.train.import_meta_graph(prefix + ".meta")

    with tf.Graph().as_default() as graph:
        tf.constant(1)
        paths = {
            prefix: "add '.meta'",
            recorded("Served", tmp_path)[0]: "saved_model.load",
            f"{recorded('Served', tmp_path)[0]}/saved_model.pb": "saved_model.load",
            prefix + ".index": "holds no MetaGraphDef.*add '.meta'",
            tf.train.write_graph(graph, tmp_path, "graph.pb", False): "import_graph_def",
            tf.train.write_graph(graph, tmp_path, "graph.pbtxt"): "import_graph_def",
        }
        for path, words in paths.items():
            with pytest.raises(OSError, match=words):
                tf.train.import_meta_graph(path)


def test_a_model_loads_twice_under_scopes(tmp_path, session):
    folder = recorded("Served", tmp_path)[0]
    for scope in ("a", "b"):
        signatures = tf.saved_model.loader.load(session, ["serve"], folder, scope).signature_def
    info = signatures["serving_default"].outputs["y"]
    assert tf.saved_model.get_tensor_from_tensor_info(info, import_scope="b").name == "b/y:0"

    first, second = (tf.trainable_variables(f"{scope}/net/kernel")[0] for scope in "ab")
    session.run(first.assign(0 * KERNEL))
    np.testing.assert_array_equal(session.run(second), KERNEL)
    with pytest.raises(RuntimeError, match="serve"):
        tf.saved_model.load(session, ["gpu"], folder)


def test_signatures_are_built_and_judged(session):
    model, text, scores = tf.saved_model, tf.placeholder(tf.string), tf.Variable([1.0])
    signatures = [
        model.regression_signature_def(text, scores * 2),
        model.classification_signature_def(text, text, scores * 2),
        model.predict_signature_def({"text": text}, {"scores": scores}),
    ]
    assert all(map(model.is_valid_signature, signatures))
    assert [sorted(s.outputs) for s in signatures] == [
        ["outputs"],
        ["classes", "scores"],
        ["scores"],
    ]

    infos = {"inputs": model.build_tensor_info(scores)}
    for method in (model.REGRESS_METHOD_NAME, "other"):
        assert not model.is_valid_signature(model.build_signature_def(infos, infos, method))
    assert not model.is_valid_signature(model.build_signature_def(infos))

    with pytest.raises(ValueError, match="examples must be a string tensor"):
        model.regression_signature_def(scores, scores)
    with pytest.raises(ValueError, match="at least one"):
        model.classification_signature_def(text, None, None)
    with pytest.raises(TypeError, match="a tensor of a graph"):
        model.build_tensor_info(3)
    with pytest.raises(ValueError, match="names no tensor"):
        model.get_tensor_from_tensor_info(tf.TensorInfo())


# ---- Wrapped functions ----


def test_a_wrapped_function_has_variables_of_its_own_and_uses_eager_ones():
    scale, made = hl.Variable(2.0), []

    def accumulate(x, adds):
        total = tf.get_variable("total", initializer=5.0)
        made.append(total)
        total.assign(0.0, name="reset")
        with tf.control_dependencies([total.assign_add(x) if adds else total.assign_sub(x)]):
            return {"scaled": scale * total.read_value()}

    add, subtract = (
        tf.wrap_function(accumulate, [tf.TensorSpec([]), way]) for way in (True, False)
    )
    assert [add(1.0)["scaled"], add(hl.constant(1.0))["scaled"], subtract(1.0)["scaled"]] == [
        12,
        14,
        8,
    ]
    assert [v.numpy() for v in made] == [7, 4] and len(add.variables) == 2

    with hl.GradientTape() as tape:
        y = add(0.0)["scaled"]
    assert tape.gradient(y, [scale, made[0]]) == [7, 2]

    assert add.prune([], add.graph.get_operation_by_name("reset"))() is None
    assert add.prune(add.inputs[0], [made[0], add.outputs[0]])(3.0) == [3, 6]


def test_a_wrapped_meta_graph_restores_by_pruning(prefix):
    savers = []
    wrapped = tf.wrap_function(
        lambda: savers.append(tf.train.import_meta_graph(prefix + ".meta")), []
    )
    names = savers[0].saver_def
    wrapped.prune(names.filename_tensor_name, names.restore_op_name)(prefix)

    kernel = wrapped.graph.get_collection("trainable_variables")[0]
    np.testing.assert_array_equal(kernel.numpy(), tf.train.load_variable(prefix, "net/kernel"))
    assert "loss" in [node.name for node in wrapped.graph.get_operations()]
    assert "loss" in [node.name for node in wrapped.graph.as_graph_def().node]

    by_name = wrapped.prune(["x:0"], "y:0", input_signature=((), {"rows": None}))
    assert by_name(rows=ROWS).shape == [4, 2]


@pytest.mark.parametrize(
    "feeds, fetches, error",
    [("x:0", "z:0", KeyError), ("x", "y:0", TypeError), ("x:0", 3, TypeError)],
)
def test_a_wrong_feed_or_fetch_is_refused_at_once(feeds, fetches, error):
    wrapped = tf.wrap_function(lambda x: tf.negative(x, "y"), [tf.TensorSpec([], name="x")])
    with pytest.raises(error):
        wrapped.prune(feeds, fetches)


# ---- Frozen graphs ----


def reader_of_variables():
    table, bias = tf.Variable(ROWS, name="table"), tf.Variable(1.5, name="bias")
    count = tf.placeholder(tf.int32, [], name="count")
    called = hl.function(lambda i: tf.gather(table, i) * bias)

    def body(i, total):
        return i + 1, total + tf.cond(i > 0, lambda: called(i), lambda: table[0] - bias)

    total = tf.while_loop(lambda i, _: i < count, body, [0, tf.zeros([3])])[1]
    size = tf.cast(tf.raw_ops.VariableShape(input=table.handle)[0], tf.float32)
    tf.add(total + tf.gather(table, 1), table.gather_nd([2]) * size, name="y")
    return table, bias


def test_freezing_reaches_into_branches_loops_and_calls(session):
    reader_of_variables()
    session.run(tf.global_variables_initializer())
    expected, frozen = session.run("y:0", {"count:0": 3}), freeze(session, session.graph_def, ["y"])

    assert not {"VarHandleOp", "ReadVariableOp"} & {node.op for node in frozen.node}
    with tf.Graph().as_default(), tf.Session() as other:
        tf.import_graph_def(frozen, name="")
        np.testing.assert_array_equal(other.run("y:0", {"count:0": 3}), expected)


def test_freezing_keeps_what_it_is_told_to_and_refuses_updates(session):
    _, bias = reader_of_variables()
    tf.identity(bias.assign_add(1.0), name="bumped")
    session.run(tf.global_variables_initializer())

    for lists in ((["table"], None), (None, ["bias"])):
        frozen = freeze(session, session.graph_def, ["y", "bumped"], *lists)
        assert [node.name for node in frozen.node if node.op == "VarHandleOp"] == ["bias"]
    with pytest.raises(ValueError, match="AssignAddVariableOp.* does more than read"):
        freeze(session, session.graph_def, ["bumped"])
    with pytest.raises(AssertionError, match="no node named 'y:0'"):
        freeze(session, session.graph_def, ["y:0"])
    with pytest.raises(TypeError, match="a list"):
        tf.graph_util.extract_sub_graph(session.graph_def, "y")
    assert len(tf.graph_util.extract_sub_graph(session.graph_def, ["count"]).node) == 1
