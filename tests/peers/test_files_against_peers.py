"""Checkpoints cross to and from TensorFlow and the safetensors package."""

import functools
import os
from pathlib import Path

import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf

import highlevel as hl
from highlevel.compat import v1, v2

FILES = Path(__file__).parent.parent / "files"
DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
]
BOTH_WAYS = pytest.mark.parametrize("writer, reader", [(tf, v2), (v2, tf)], ids=["read", "write"])


def arrays():
    numbers = np.random.default_rng(0).integers(0, 100, (2, 3))
    found = {np.dtype(t).name: numbers.astype(t) for t in [*DTYPES, ml_dtypes.bfloat16]}
    return found | {"empty": np.zeros((0, 2)), "é.a/b": np.array(1.5), "big": np.arange(1_200_001)}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(np.asarray(found[name]), array, strict=True)


def first_api(library):
    return tf.compat.v1 if library is tf else v1


def test_safetensors_both_ways(tmp_path):
    hl.save(tmp_path / "ours", arrays())
    assert_same(safetensors.numpy.load_file(tmp_path / "ours"), arrays())

    safetensors.numpy.save_file(arrays(), tmp_path / "theirs", {"format": "np"})
    assert_same(hl.load(tmp_path / "theirs"), arrays())


def test_published_weights():
    model = "sentence-transformers/all-MiniLM-L6-v2"
    path = huggingface_hub.hf_hub_download(model, "model.safetensors")
    assert_same(hl.load(path), safetensors.numpy.load_file(path))


@BOTH_WAYS
def test_objects_of_every_dtype(writer, reader, tmp_path):
    def build(library, fill):
        model = library.Module()
        model.table = {name: library.Variable(fill(array)) for name, array in arrays().items()}
        model.nested = [1, (library.Variable(fill(np.ones(2))), model.table["int8"]), []]
        return model, library.train.Checkpoint(model=model)

    folder = str(tmp_path / "mes données")
    _, checkpoint = build(writer, np.array)
    for _ in range(2):  # The second replaces the first.
        path = writer.train.CheckpointManager(checkpoint, folder, 2).save(5)

    model, checkpoint = build(reader, np.zeros_like)
    manager = reader.train.CheckpointManager(checkpoint, folder, 2)
    assert manager.checkpoints == [manager.latest_checkpoint] == [path]
    checkpoint.restore(path).assert_consumed()

    assert_same({name: v.numpy() for name, v in model.table.items()}, arrays())
    assert reader.train.list_variables(path) == writer.train.list_variables(checkpoint.save(path))


@BOTH_WAYS
def test_a_root_restores_late(writer, reader, tmp_path):
    old, new = writer.Module(), reader.Module()
    old.w = writer.Variable(3.0)
    checkpoint = reader.train.Checkpoint(new)
    status = checkpoint.restore(writer.train.Checkpoint(old).save(str(tmp_path / "c")))
    new.w = reader.Variable(0.0)
    status.assert_consumed()
    assert new.w.numpy() == 3


@BOTH_WAYS
@pytest.mark.parametrize("api", [1, 2])
def test_optimizers_resume(api, writer, reader, tmp_path):
    def build(library):
        kind = first_api(library).train.AdamOptimizer if api == 1 else library.optimizers.Adam
        return library.train.Checkpoint(w=library.Variable([1.0]), optimizer=kind(0.1))

    def train(library, checkpoint):
        for gradient in (1.0, -3.0):
            checkpoint.optimizer.apply_gradients([(library.constant([gradient]), checkpoint.w)])
        return checkpoint.w.numpy()

    old, new = build(writer), build(reader)
    train(writer, old)
    if api == 2:
        new.optimizer.build([new.w])
    status = new.restore(old.save(str(tmp_path / "c")))
    np.testing.assert_allclose(train(reader, new), train(writer, old), 1e-5)
    status.assert_consumed()


@BOTH_WAYS
def test_savers(writer, reader, tmp_path):
    for library, fill in [(first_api(writer), np.array), (first_api(reader), np.zeros_like)]:
        with library.Graph().as_default(), library.Session() as session:
            variables = {name: library.Variable(fill(array)) for name, array in arrays().items()}
            saver = library.train.Saver({k.replace("é", "e"): v for k, v in variables.items()})
            if fill is np.array:
                session.run(library.global_variables_initializer())
                saver.save(session, str(tmp_path / "m"), global_step=3)
            else:
                saver.restore(session, library.train.latest_checkpoint(str(tmp_path)))
            assert_same(session.run(variables), arrays())


def test_an_index_of_several_blocks(tmp_path):
    names = [f"{'layer/' * 40}{i}" + "x" * 200 for i in range(2000)]
    v1.train.Saver({name: hl.Variable(i) for i, name in enumerate(names)}).save(
        None, tmp_path / "a"
    )
    theirs = tf.train.load_checkpoint(str(tmp_path / "a"))
    values = [theirs.get_tensor(name) for name in names]

    path = str(tmp_path / "b")
    tf.raw_ops.SaveV2(prefix=path, tensor_names=names, shape_and_slices=[""] * 2000, tensors=values)
    assert_same(hl.load(path), {name: np.int32(i) for i, name in enumerate(names)})


def test_shards_and_parts(tmp_path):
    array = np.arange(30_000 * 6, dtype=np.float32).reshape(30_000, 2, 3)
    policy = tf.train.experimental.MaxShardSizePolicy(200_000)
    options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    path = tf.train.Checkpoint(v=tf.Variable(array)).write(str(tmp_path / "c"), options)
    assert len(os.listdir(tmp_path)) > 4

    checkpoint = hl.train.Checkpoint(v=hl.Variable(np.zeros_like(array)))
    checkpoint.read(path).assert_consumed()
    np.testing.assert_array_equal(checkpoint.v.numpy(), array)

    checkpoint.write(path)
    assert sorted(os.listdir(tmp_path)) == ["c.data-00000-of-00001", "c.index"]


def test_tensorflow_reads_a_save_that_stopped_between_its_commits():
    assert tf.train.load_variable(str(FILES / "interim"), "v") == 2


def test_strings_are_read_and_other_dtypes_named(tmp_path):
    path, tensors = str(tmp_path / "c"), [[["a", ""], ["b" * 200, "\0"]], tf.complex(1.0, 2.0)]
    tf.raw_ops.SaveV2(
        prefix=path, tensor_names=["s", "z"], shape_and_slices=["", ""], tensors=tensors
    )

    assert hl.train.list_variables(path) == tf.train.list_variables(path)
    assert hl.train.load_variable(path, "s").tolist() == tf.train.load_variable(path, "s").tolist()
    with pytest.raises(hl.errors.UnimplementedError, match="complex64"):
        hl.train.load_variable(path, "z")


def test_modules_list_variables_in_the_same_order():
    def order(library):
        v = [library.Variable(i) for i in range(6)]
        outer, inner, deep, last = (library.Module() for _ in range(4))
        outer.z, outer.m, outer.a = v[0], [inner, last], {"y": v[1], "x": (v[2],)}
        inner.deep, inner.w, deep.w, deep.last, last.w = deep, v[3], v[4], last, v[5]
        return [int(each) for each in outer.variables], [int(m.w) for m in outer.submodules]

    assert order(v2) == order(tf)


@pytest.mark.parametrize("op", ["SaveV2", "SaveSlices"])
@pytest.mark.parametrize("is_ours_first", [True, False])
def test_the_ops_of_savers_read_each_others_files(tmp_path, op, is_ours_first):
    import tensorflow

    writer, reader = (hl, tensorflow) if is_ours_first else (tensorflow, hl)
    grid, path = np.arange(-6, 6).reshape(3, 4), str(tmp_path / "m")
    dtypes = ["float32", "float64", "float16", "int8", "int32", "int64", "uint8", "bool"]
    wholes = {name: grid.astype(name) for name in dtypes} | {"string": grid.astype("S").astype("O")}
    if is_ours_first and op == "SaveV2":  # TensorFlow cannot join slices of these, even its own.
        del wholes["float16"], wholes["string"]

    names = [name for name in wholes for _ in range(2)]
    values = [writer.constant(part) for x in wholes.values() for part in (x[:, 1:], x[:, :1])]
    save = functools.partial(getattr(writer.raw_ops, op), tensor_names=names)
    slices = ["3 4 -:1,3", "3 4 -:0,1"] * len(wholes)
    if op == "SaveV2":
        save(prefix=path, shape_and_slices=slices, tensors=values)
    else:
        save(filename=path, shapes_and_slices=slices, data=values)

    for name, whole in wholes.items():
        (found,) = reader.raw_ops.RestoreV2(
            prefix=path, tensor_names=[name], shape_and_slices=["3 4 1,2:0,2"], dtypes=[name]
        )
        np.testing.assert_array_equal(found.numpy(), whole[1:, :2], strict=True)
