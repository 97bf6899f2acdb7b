"""The messages that users get from a model behave like those of the `protobuf` package."""

import copy
import pickle
import random

import pytest
from model_programs import recorded
from wire_format import field, integer

import highlevel.compat.v1 as tf
from rawops import errors


@pytest.fixture
def meta_graph(tmp_path):
    with tf.Graph().as_default(), tf.Session() as session:
        return tf.saved_model.load(session, ["serve"], recorded("Served", tmp_path)[0])


def read_all(message):
    for described, value in message.ListFields():
        items = value.values() if described.key else value if described.repeated else [value]
        for item in items if described.holds_messages else ():
            read_all(item)
    message.SetInParent()


def test_reading_and_writing_every_field_loses_nothing(meta_graph):
    before = tf.GraphDef.FromString(meta_graph.graph_def.SerializeToString()).to_text()
    original = copy.deepcopy(meta_graph)
    read_all(meta_graph)

    again = tf.MetaGraphDef.FromString(meta_graph.SerializeToString())
    assert again == original == pickle.loads(pickle.dumps(meta_graph))
    assert tf.GraphDef.FromString(again.graph_def.SerializeToString()).to_text() == before


def test_a_change_deep_inside_reaches_the_bytes(meta_graph):
    info = meta_graph.signature_def["serving_default"].inputs["rows"]
    assert (info.name, [dim.size for dim in info.tensor_shape.dim]) == ("x:0", [-1, 3])
    info.tensor_shape.dim[1].size = 5
    del meta_graph.signature_def["sparse"]
    meta_graph.meta_info_def.tags.insert(0, "first")

    again = tf.MetaGraphDef.FromString(meta_graph.SerializeToString())
    assert again.signature_def["serving_default"].inputs["rows"].tensor_shape.dim[1].size == 5
    assert list(again.signature_def) == ["serving_default"]
    assert again.meta_info_def.tags == ["first", "serve"]
    assert "signature_def" in dir(again) and again != 3


def test_reading_a_field_does_not_set_it():
    info = tf.TensorInfo(name="x:0", dtype="DT_FLOAT")
    assert info.coo_sparse.values_tensor_name == "" and not info.tensor_shape.dim
    assert info.WhichOneof("encoding") == "name" and not info.HasField("tensor_shape")
    assert repr(info) == "TensorInfo(name='x:0', dtype=1)"

    info.coo_sparse.values_tensor_name = "v:0"
    assert (info.WhichOneof("encoding"), info.name) == ("coo_sparse", "")
    info.ClearField("coo_sparse")
    assert info.ByteSize() == 2


def test_a_message_that_comes_twice_is_merged_and_unknown_fields_stay():
    data = field(3, field(2, integer(1, 4))) + integer(99, 1) + field(3, field(2, integer(1, 5)))
    info = tf.TensorInfo.FromString(data)
    info.MergeFrom(tf.TensorInfo(name="x:0"))
    info.dtype = tf.int32
    assert [dim.size for dim in info.tensor_shape.dim] == [4, 5] and info.name == "x:0"
    assert info.SerializeToString().endswith(integer(99, 1))


@pytest.mark.parametrize(
    "fields, error, words",
    [
        ({"nam": "x"}, AttributeError, "no field named 'nam'"),
        ({"name": 3}, TypeError, "TensorInfo.name holds string"),
        ({"dtype": 2**40}, ValueError, "does not fit in int32"),
        ({"tensor_shape": [3]}, TypeError, "expected a TensorShapeProto"),
    ],
)
def test_a_wrong_value_is_refused(fields, error, words):
    with pytest.raises(error, match=words):
        tf.TensorInfo(**fields)


@pytest.mark.parametrize(
    "data",
    [b"\x0a\x05x", b"\x10" + b"\xff" * 11, b"\x03", integer(1, 1), integer(4, 1), b"\x0a"],
)
def test_damaged_bytes_are_refused(data):
    with pytest.raises(errors.DataLossError, match="not a sound protocol buffer"):
        read_all(tf.MetaGraphDef.FromString(data))
    with pytest.raises(TypeError, match="expected bytes"):
        tf.MetaGraphDef.FromString("text")


def test_random_damage_gives_a_message_or_a_clear_error(meta_graph):
    meta_graph.graph_def.node[5:] = []
    meta_graph.meta_info_def.ClearField("stripped_op_list")
    data, rng, refused = meta_graph.SerializeToString(), random.Random(0), 0

    for _ in range(50):
        changed = bytearray(data)
        changed[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_all(tf.MetaGraphDef.FromString(changed))
        except errors.DataLossError:
            refused += 1
    assert 0 < refused < 50


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_text_form_reads_however_it_was_saved(tmp_path, encoding, newline):
    with tf.Graph().as_default() as graph:
        tf.add(tf.placeholder(tf.float32, name="x"), [1.5, 2.5], name="y")
    with open(tf.train.write_graph(graph, tmp_path, "graph.pbtxt")) as file:
        text = "# A comment\n" + file.read()

    graph_def = tf.GraphDef.from_text(text.replace("\n", newline).encode(encoding))
    assert graph_def.to_text() == tf.GraphDef.from_text(text).to_text()
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(graph_def, name="")
        assert session.run("y:0", {"x:0": 1}).tolist() == [2.5, 3.5]


def test_wrong_text_is_refused_with_its_line():
    with pytest.raises(errors.DataLossError, match="not that of a GraphDef: 2:"):
        tf.GraphDef.from_text('node {\n nam: "x" }')


def test_a_class_has_the_values_of_only_its_own_enums():
    assert tf.train.SaverDef.V2 == 2
    assert not hasattr(tf.TensorInfo, "DT_FLOAT")
