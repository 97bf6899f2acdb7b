"""What the recorded programs cannot show of `fit`: its traces, its refusals and its files."""

import itertools

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose

import highlevel as hl
import highlevel.compat.v2 as tf


def test_python_runs_only_while_a_step_is_traced(samples):
    calls = []

    class Noting(keras.Model):
        def train_step(self, data):
            calls.append(data[0].shape[0])
            return {"sum": hl.reduce_sum(data[0])}

    model = Noting()
    model.compile()
    for size in (3, 3, 5, 7):
        model.fit(*samples, batch_size=size, epochs=2, verbose=0)
    assert calls == [3, None]


def test_a_step_that_needs_values_runs_eagerly(samples):
    class Branching(keras.Model):
        def call(self, x):
            return x if x[0, 0] > 0 else -x

    with pytest.warns(RuntimeWarning, match="runs eagerly"):
        outputs = Branching().predict(samples[0], batch_size=1, verbose=0)
    assert_allclose(outputs[:, 0], abs(samples[0][:, 0]))


def test_bad_data_is_refused(network, samples):
    model, dataset = network(), hl.data.Dataset.from_tensors((*samples, np.ones(8)))
    with pytest.raises(ValueError, match="`y` should not be passed"):
        model.fit(dataset, samples[1])
    with pytest.raises(ValueError, match="at the same time"):
        model.fit(dataset, class_weight={0: 2.0}, verbose=0)
    with pytest.raises(ValueError, match="no samples"):
        model.predict(dataset.take(0), verbose=0)


def test_tensors_that_we_lack_are_named():
    with pytest.raises(NotImplementedError, match="no complex"):
        keras.ops.convert_to_tensor(np.ones(2, "complex64"))
    with pytest.raises(ValueError, match="no sparse"):
        keras.ops.convert_to_tensor([1.0], sparse=True)


def test_preprocessing_layers_work_in_datasets(samples):
    dataset, norm = hl.data.Dataset.from_tensors(samples[0]), keras.layers.Normalization()
    norm.adapt(dataset)
    assert_allclose(np.std(dataset.map(norm).get_single_element(), axis=0), 1, rtol=1e-4)


def test_the_old_backend_functions_run_on_our_ops():
    assert tf.keras.backend.mean(tf.keras.backend.square(tf.constant([1.0, 3.0]))) == 5
    assert tf.keras.backend.softmax(tf.zeros([1, 2]))[0, 0] == 0.5


def test_an_archive_has_several_endpoints(network, samples, tmp_path):
    model, archive = network(), keras.export.ExportArchive()
    doubled = hl.function(lambda x: {"twice": 2 * model(x)})
    doubled(samples[0])

    archive.track(model)
    archive.add_endpoint("plain", model.call, [keras.InputSpec("float32", (None, 3), name="x")])
    archive.add_endpoint("doubled", doubled)
    archive.add_variable_collection("head", model.layers[-1].weights)
    with pytest.raises(ValueError, match="already taken"):
        archive.add_endpoint("plain", doubled)
    archive.write_out(tmp_path)

    loaded = hl.saved_model.load(tmp_path)
    assert sorted(loaded.signatures) == ["doubled", "plain", "serving_default"]
    assert_allclose(loaded.doubled(samples[0])["twice"], 2 * loaded.plain(samples[0]))
    assert_allclose(loaded.head[0], model.layers[-1].kernel)


def test_saved_model_takes_a_module_that_holds_a_model(network, samples, tmp_path):
    module = hl.Module()
    module.model = network()
    module.serve = hl.function(lambda x: module.model(x), [hl.TensorSpec([None, 3])])
    hl.saved_model.save(module, tmp_path)
    assert_allclose(hl.saved_model.load(tmp_path).serve(samples[0]), module.model(samples[0]), 1e-5)


def test_the_c_library_runs_an_export(network, samples, tmp_path, run_python):
    model = network()
    model.export(tmp_path / "served", input_signature=[hl.TensorSpec([None, 3], name="x")])
    np.save(tmp_path / "x.npy", samples[0])

    run_python("-m", "rawops", "call", "served", "x=x.npy", "--output", "y.npz")
    assert_allclose(np.load(tmp_path / "y.npz")["output_0"], model(samples[0]), 1e-5)


@pytest.mark.parametrize("length", [7, None])
def test_an_associative_scan_keeps_the_order(length):
    def scan(x):
        return keras.ops.associative_scan(keras.ops.matmul, x)

    x = np.random.default_rng(0).standard_normal((7, 2, 2))
    products = hl.function(scan, [hl.TensorSpec([length, 2, 2], "float64")])(x)
    assert_allclose(products, list(itertools.accumulate(x, np.matmul)))


def test_a_model_saved_directly_has_a_signature(network, samples, tmp_path):
    model = network()
    hl.saved_model.save(model, tmp_path)
    served = hl.saved_model.load(tmp_path).signatures["serving_default"]
    assert_allclose(served(inputs=hl.constant(samples[0]))["output_0"], model(samples[0]), 1e-5)


def test_a_model_with_a_vocabulary_is_exported(tmp_path):
    lookup, words = keras.layers.StringLookup(), keras.Input([1], dtype="string")
    lookup.adapt(["b", "a", "b"])
    keras.Model(words, lookup(words)).export(tmp_path, verbose=False)

    served = hl.saved_model.load(tmp_path).serve(hl.constant([["a"], ["b"], ["c"]]))
    assert served.numpy().tolist() == [[2], [1], [0]]


def test_a_file_names_our_initializers_as_keras_does(tmp_path):
    dense = keras.layers.Dense(1, None, True, tf.initializers.he_normal(), hl.initializers.Ones())
    keras.Sequential([keras.Input([2]), dense]).save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras").layers[0]
    assert type(loaded.bias_initializer) is keras.initializers.Ones


@pytest.mark.parametrize("schedules", [hl.optimizers.schedules, keras.optimizers.schedules])
@pytest.mark.parametrize("optimizers", [hl.optimizers, keras.optimizers])
def test_either_optimizer_takes_either_schedule(optimizers, schedules):
    class Growing(schedules.LearningRateSchedule):
        def __call__(self, step):
            return hl.cast(step, "float32")

    v, optimizer = hl.Variable(0.0), optimizers.SGD(Growing())
    for _ in range(4):
        optimizer.apply([hl.constant(1.0)], [v])
    assert v == -6


def test_a_file_keeps_a_schedule_and_constants_of_ours(samples, tmp_path):
    class Falling(hl.optimizers.schedules.LearningRateSchedule):
        def __init__(self, start):
            self.start = start

        def __call__(self, step):
            return self.start / hl.cast(step + 1, "float32")

    dense = keras.layers.Dense(2, kernel_initializer=hl.initializers.Constant([1, 2, 3, 4, 5, 6]))
    model = keras.Sequential([keras.Input([3]), dense])
    assert dense.kernel.numpy().tolist() == [[1, 2], [3, 4], [5, 6]]

    model.compile(keras.optimizers.SGD(Falling(0.5)), "mse")
    model.train_on_batch(*samples)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras", {"Falling": Falling})
    assert loaded.optimizer.learning_rate == 0.25
