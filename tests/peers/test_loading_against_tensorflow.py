"""Models as TensorFlow saves them today, in rawops and back again."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow.compat.v2 as tensorflow
from model_programs import PROGRAMS, ROWS, assert_same, plain
from tensorflow.core.framework import variable_pb2
from tensorflow.core.protobuf import saved_model_pb2

import highlevel.compat.v2 as tf
from rawops._messages import schema
from rawops._runtime import messages


@pytest.mark.parametrize("name", PROGRAMS)
def test_we_give_the_same_answers(name, tmp_path):
    program, folder = PROGRAMS[name], str(tmp_path / name)
    program.save(tensorflow, folder)
    assert_same(plain(program.use(tf, folder)), plain(program.use(tensorflow, folder)))

    if hasattr(program, "differentiate"):
        expected = json.loads(Path(folder, "gradients.json").read_text())
        assert_same(plain(program.differentiate(tf, folder)), expected)


@pytest.mark.parametrize(
    "name", ["Attributes", "Arguments", "Signatures", "Tables", "Keras", "ServedWithTables"]
)
def test_tensorflow_loads_what_we_loaded_and_saved_again(name, tmp_path):
    program, first, second = PROGRAMS[name], str(tmp_path / "first"), str(tmp_path / "second")
    program.save(tensorflow, first)
    loaded = tf.saved_model.load(first)
    tf.saved_model.save(loaded, second, loaded.signatures)
    assert_same(plain(program.use(tensorflow, second)), plain(program.use(tensorflow, first)))


def test_a_keras_application_gives_the_same_answers(tmp_path):
    import keras

    images = np.random.default_rng(0).random([2, 32, 32, 3], np.float32)
    options = {"weights": None, "input_shape": images.shape[1:], "classifier_activation": None}
    model = keras.applications.MobileNetV2(**options)
    for layer in model.layers:
        layer.momentum = 0.5  # Without statistics of some data, every result would be near zero.
    model(images, training=True)
    model.export(tmp_path, verbose=False)

    expected = model(images).numpy()
    got = tf.saved_model.load(tmp_path).serve(images).numpy()
    np.testing.assert_allclose(got, expected, atol=1e-3 * np.abs(expected).max())


@pytest.mark.parametrize("builder", [tf, tensorflow])
def test_tensorflow_runs_a_graph_that_we_froze(builder):
    v1 = builder.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        table = v1.Variable(ROWS, use_resource=True)

        def body(i, total):
            return i + 1, total + v1.cond(i > 0, lambda: v1.gather(table, i), lambda: -table[0])

        v1.identity(v1.while_loop(lambda i, _: i < 3, body, [0, v1.zeros([3])])[1], name="y")
        initializer = v1.global_variables_initializer().name
        data = session.graph_def.SerializeToString()

    ours, theirs = tf.compat.v1, tensorflow.compat.v1
    with ours.Graph().as_default(), ours.Session() as session:
        ours.import_graph_def(data, name="")
        session.run(initializer)
        frozen = ours.graph_util.convert_variables_to_constants(session, data, ["y"])
    with theirs.Graph().as_default(), theirs.Session() as session:
        theirs.import_graph_def(theirs.GraphDef.FromString(frozen.SerializeToString()), name="")
        np.testing.assert_allclose(session.run("y:0"), ROWS[1] + ROWS[2] - ROWS[0], atol=1e-6)


def test_our_schema_has_tensorflows_fields():
    waiting = [("SavedModel", saved_model_pb2.SavedModel.DESCRIPTOR)]
    waiting += [("VariableDef", variable_pb2.VariableDef.DESCRIPTOR)]

    for name, theirs in waiting:
        fields = getattr(messages, name)._fields
        assert {f.name: f.number for f in theirs.fields} == {k: f.number for k, f in fields.items()}
        for field in theirs.fields:
            ours = fields[field.name]
            assert field.is_repeated == bool(ours.repeated or ours.key)
            field = field.message_type.fields_by_name["value"] if ours.key else field

            if ours.enum:
                assert {v.name: v.number for v in field.enum_type.values} == schema.ENUMS[ours.enum]
            elif not ours.holds_messages:
                assert field.type == getattr(field, f"TYPE_{ours.kind.upper()}")
            elif (ours.kind, field.message_type) not in waiting:
                waiting.append((ours.kind, field.message_type))
    assert {name for name, _ in waiting} == set(schema.MESSAGES)
