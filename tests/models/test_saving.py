"""`saved_model.save`: what a model keeps, and what it refuses."""

import os
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from saved_programs import KINDS, PROGRAMS, X, assert_same, save, straight_through, training_step

import highlevel as hl
import highlevel.compat.v2 as tf
import rawops
from highlevel import errors

ROWS = tf.TensorSpec([None, 3])
STORED = Path(__file__).parents[1] / "files/saved_models1.zip"


def module(**attributes):
    made = tf.Module()
    for name, value in attributes.items():
        setattr(made, name, value)
    return made


def reloaded(root, folder, *arguments):
    tf.saved_model.save(root, folder, *arguments)
    return tf.saved_model.load(folder)


@pytest.mark.parametrize("program", [*PROGRAMS.values(), straight_through])
def test_a_model_acts_as_its_original_however_often_it_is_saved(program, tmp_path):
    use, expected = save(tf, program, tmp_path)
    first = tf.saved_model.load(tmp_path / "model")
    second = reloaded(first, tmp_path / "model")

    assert_same(use(tf, first), expected)
    assert_same(use(tf, second), expected)
    assert sorted(second.signatures) == sorted(first.signatures)


@pytest.mark.parametrize("program", KINDS)
def test_the_models_of_the_first_version_load(program, tmp_path):
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(tmp_path)

    root, use, _ = program(tf, tmp_path)
    assert_same(use(tf, tf.saved_model.load(tmp_path / program.__name__)), use(tf, root))


def test_a_checkpoint_restores_from_a_model(tmp_path):
    tf.saved_model.save(module(items=[tf.Variable(3)], f=tf.function(abs, [ROWS])), tmp_path)
    other = module(items=[tf.Variable(0)])
    tf.train.Checkpoint(other).restore(tmp_path).assert_consumed()
    assert int(other.items[0]) == 3


def test_a_checkpoint_restores_slots_from_a_model(tmp_path):
    saved, other = (training_step(tf, tmp_path).root for _ in range(2))
    saved.train(X), saved.train(X), other.train(X)
    tf.saved_model.save(saved, tmp_path)

    tf.train.Checkpoint(other).restore(tmp_path).assert_consumed()
    saved.train(X), other.train(X)
    assert_same([other.w, other.b], [saved.w, saved.b])


def test_a_checkpoint_or_a_function_can_be_the_root(tmp_path):
    v = tf.Variable(2.0, name="größe")
    loaded = reloaded(tf.train.Checkpoint(v=v, f=tf.function(lambda x: x * v, [ROWS])), tmp_path)
    assert_same(loaded.f(X), 2 * X)

    loaded = reloaded(tf.function(tf.exp, [ROWS]), tmp_path)
    assert_same([loaded(X), loaded.signatures["serving_default"](x=X)["output_0"]], [np.exp(X)] * 2)


def test_a_step_is_one_op_again(tmp_path):
    save(tf, PROGRAMS["training_step"], tmp_path)
    loaded = tf.saved_model.load(tmp_path / "model")
    with rawops.profile() as profile:
        loaded.train(X)
    assert "CommitTransaction" in {total.op for total in profile.ops}


def test_variables_that_share_storage_stay_one(tmp_path):
    a, b = (hl.Variable([1.0], shared_name=str(tmp_path)) for _ in range(2))
    loaded = reloaded(module(a=a, b=b, grow=tf.function(lambda: b.assign_add([1]), ())), tmp_path)
    loaded.grow()
    assert loaded.a.numpy() == loaded.b.numpy() == [2]


def test_a_save_is_one_snapshot(tmp_path):
    root, done = module(all=[tf.Variable(0) for _ in range(20)]), threading.Event()

    def count():
        while not done.is_set():
            with hl.transaction(root):
                for variable in root.all:
                    variable.assign_add(1)

    counter = threading.Thread(target=count)
    counter.start()
    try:
        models = [reloaded(root, tmp_path) for _ in range(3)]
    finally:
        done.set()
        counter.join()
    assert all(len(set(map(int, model.all))) == 1 for model in models)


# ---- Functions and signatures ----


def test_the_most_specific_trace_is_called(tmp_path):
    f = tf.function(lambda x: x.shape[0] or -1)
    f.get_concrete_function(ROWS), f(X)
    loaded = reloaded(module(f=f), tmp_path)
    assert (int(loaded.f(X)), int(loaded.f(X[:1]))) == (2, -1)


def test_only_a_lone_candidate_is_the_default_signature(tmp_path):
    f, g = (tf.function(op, [ROWS]) for op in (tf.abs, tf.exp))
    nested = tf.function(lambda x: [[x]], [ROWS])

    assert list(reloaded(module(f=f, g=nested), tmp_path).signatures) == ["serving_default"]
    assert list(reloaded(module(f=f, g=g), tmp_path).signatures) == []
    chosen = reloaded(module(f=f, _default_save_signature=g), tmp_path).signatures
    assert_same(chosen["serving_default"](x=tf.constant(X))["output_0"], np.exp(X))


def test_a_signature_flattens_its_arguments_and_names_its_results(tmp_path):
    def f(parts, sparse, twice=True):
        return {"sum": parts["a"] + parts["b"], "sparse": sparse}

    parts = {"a": ROWS, "b": tf.TensorSpec([], name="In put")}
    trace = tf.function(f).get_concrete_function(parts, tf.SparseTensorSpec([4]))
    signature = reloaded(module(), tmp_path, {"a key": trace}).signatures["a key"]

    sparse = {"sparse": np.int64([[2]]), "sparse_1": np.float32([5]), "sparse_2": np.int64([4])}
    given = {"parts": X, "In put": np.float32(1), **sparse}
    results = signature(**{key: tf.constant(value) for key, value in given.items()})
    assert_same([results["sum"], tf.sparse.to_dense(results["sparse"])], [X + 1, [0, 0, 5, 0]])


def test_a_trace_for_an_object_is_left_out_with_a_warning(tmp_path):
    f = tf.function(lambda x, act=tf.abs: act(x) if act else x)
    f(X), f(X, None)
    with pytest.warns(UserWarning, match="cannot hold <an argument of type function>"):
        loaded = reloaded(module(f=f), tmp_path)
    assert_same(loaded.f(X, None), X)
    with pytest.raises((TypeError, ValueError)):
        loaded.f(X)


def test_options_add_tags_and_aliases(tmp_path):
    f = tf.function(tf.abs, [ROWS])
    options = tf.saved_model.SaveOptions(function_aliases={"an alias": f}, extra_tags=["gpu"])
    tf.saved_model.save(module(f=f), tmp_path, options=options)

    assert_same(tf.saved_model.load(tmp_path, ["gpu", "serve"]).f(X), abs(X))
    assert b"an alias" in (tmp_path / "saved_model.pb").read_bytes()
    with pytest.raises(ValueError, match="not being saved"):
        tf.saved_model.save(module(), tmp_path, options=options)
    with pytest.raises(NotImplementedError, match="experimental_skip_saver"):
        tf.saved_model.SaveOptions(experimental_skip_saver=True)


# ---- Refusals ----


def untracked():
    hidden = tf.Variable(1.0, name="hidden")
    return module(f=tf.function(lambda x: x * hidden, [ROWS]))


def needs_values():
    root = module(f=tf.function(lambda x: x * float(x[0, 0]), autograph=False))
    with pytest.warns(RuntimeWarning):
        root.f(X)
    return root


def calls_back():
    def f(x):
        return tf.cond(x[0, 0] > 0, lambda: tf.numpy_function(np.abs, [x], x.dtype), lambda: x)

    return module(f=tf.function(f, [ROWS]))


def of_a_graph():
    with tf.Graph().as_default():
        return module(v=tf.Variable(1))


def gives_an_array():
    return module(f=tf.function(lambda: tf.TensorArray(tf.float32, 1), ()))


def takes_a_variable():
    return tf.function(lambda v: v + 1).get_concrete_function(tf.Variable(1))


@pytest.mark.parametrize(
    "root, signatures, error, message",
    [
        (untracked, None, AssertionError, "f: it uses the variable 'hidden:0', which is untracked"),
        (needs_values, None, errors.OperatorNotAllowedInGraphError, r"eagerly.*test_saving.py:\d"),
        (calls_back, None, ValueError, r"f: it calls back into Python.*test_saving.py:\d"),
        (of_a_graph, None, ValueError, "v, which belongs to a session's graph"),
        (gives_an_array, None, TypeError, "results of f"),
        (list, None, ValueError, "expected a Module"),
        (lambda: module(signatures=3), None, ValueError, "attribute `signatures`"),
        (lambda: module(a=tf.saved_model.Asset("absent")), None, errors.NotFoundError, "absent"),
        (lambda: module(v=hl.Variable(dtype="int32")), None, errors.FailedPreconditionError, "v/"),
        (lambda: module(f=takes_a_variable()), None, ValueError, "f, a concrete function that"),
        (module, takes_a_variable, ValueError, "cannot take a variable"),
        (module, lambda: tf.function(tf.abs), ValueError, "must be a concrete function"),
        (module, lambda: {1: None}, ValueError, "cannot have the key 1"),
        (module, lambda: tf.function(lambda x: [[x]], [ROWS]), ValueError, "flat list or dict"),
    ],
)
def test_a_refused_save_leaves_the_old_model(root, signatures, error, message, tmp_path):
    tf.saved_model.save(module(old=tf.Variable(7)), tmp_path)
    before = sorted(os.listdir(tmp_path))

    with pytest.raises(error, match=message):
        tf.saved_model.save(root(), tmp_path, signatures and signatures())
    assert int(tf.saved_model.load(tmp_path).old) == 7
    assert sorted(os.listdir(tmp_path)) == before


def test_other_wrong_arguments(tmp_path):
    with pytest.raises(TypeError, match="must be SaveOptions"):
        tf.saved_model.save(module(), tmp_path, options={})
    with pytest.raises(TypeError, match="one path"):
        tf.saved_model.Asset(tf.constant(["a", "b"]))
    with pytest.raises(RuntimeError, match="inside `function`"):
        tf.function(lambda: tf.saved_model.save(module(), tmp_path))()


@pytest.mark.parametrize(
    "use",
    [
        tf.saved_model.save,
        lambda _, path: tf.saved_model.load(path),
        lambda root, path: tf.train.Checkpoint(root).save(path),
        lambda root, path: tf.train.CheckpointManager(tf.train.Checkpoint(root), path, 1).save(),
        lambda root, path: hl.save(path, {"v": root.v}),
    ],
)
def test_an_address_is_never_taken_for_a_local_folder(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(errors.UnimplementedError, match="only local files"):
        use(module(v=tf.Variable(1.0)), "gs://bucket/model")
    assert os.listdir() == []
