"""A Keras variable is one of ours, and so is a model that holds some."""

import copy
import threading

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import highlevel as hl
import highlevel.compat.v1 as v1
import rawops


def values(variables):
    return [variable.numpy().tolist() for variable in variables]


def test_ops_read_it_and_raw_ops_update_it():
    v = keras.Variable([1.0, 2.0])
    assert hl.is_tensor(v) and hl.get_static_value(v) is None
    assert_array_equal(hl.add(np.ones(2), v) * v + hl.stack([v, v])[0], [3, 8])

    rawops.assign_add_variable_op(v, [1.0, 1.0])
    hl.function(lambda given: given.assign_sub(0.5))(v)
    assert_array_equal(v, [1.5, 2.5])


@pytest.mark.parametrize("wrap", [lambda f: f, hl.function], ids=["eager", "traced"])
def test_tapes_take_it(wrap):
    table, frozen = keras.Variable(np.ones((3, 2), "float32")), keras.Variable(3.0, trainable=False)

    def gradients():
        with hl.GradientTape(persistent=True) as tape:
            tape.watch(frozen)
            y = np.float32([1, 2]) * frozen * hl.gather(table, [2])
        return tape.gradient(y, {"table": table, "frozen": frozen}), tape.jacobian(y, frozen)

    found, jacobian = wrap(gradients)()
    assert values([found["table"].indices, found["table"].values]) == [[2], [[3, 6]]]
    assert values([found["frozen"], jacobian]) == [3, [[1, 2]]]


def test_a_variable_that_thaws_is_watched():
    v = keras.Variable(2.0, trainable=False)
    v.trainable = True
    with hl.GradientTape() as tape:
        y = v * v
    assert tape.gradient(y, v) == 4


@pytest.mark.parametrize("make", [hl.optimizers.Adam, v1.train.AdamOptimizer])
def test_our_optimizers_step_it(make):
    v = keras.Variable([1.0, 2.0])
    make(0.5).apply_gradients([(hl.constant([1.0, -1.0]), v)])
    assert_allclose(v, [0.5, 2.5], rtol=1e-4)


def test_a_moving_average_follows_it():
    v, average = keras.Variable(1.0), hl.train.ExponentialMovingAverage(0.5)
    average.apply([v])
    v.assign(3.0)
    average.apply([v])
    assert average.average(v) == 2


def test_threads_lose_no_step():
    v, optimizer = keras.Variable(0.0), keras.optimizers.Lion(1.0)

    def work():
        for _ in range(25):
            optimizer.apply([hl.constant(-1.0)], [v])

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert values([v, optimizer.iterations]) == [100, 100]


def test_a_step_that_fails_changes_nothing():
    variables, optimizer = [keras.Variable([1.0]), keras.Variable([1.0])], keras.optimizers.SGD()
    with pytest.raises((ValueError, hl.errors.InvalidArgumentError)):
        optimizer.apply([hl.ones([1]), hl.ones([2])], variables)
    assert values([*variables, optimizer.iterations]) == [[1], [1], 0]


def test_compile_takes_our_optimizers(network, samples):
    rate = hl.optimizers.schedules.ExponentialDecay(0.1, 1, 0.5)
    ours = hl.optimizers.RMSprop(rate, rho=0.5)
    theirs = keras.optimizers.RMSprop(keras.optimizers.schedules.ExponentialDecay(0.1, 1, 0.5), 0.5)

    models = network(ours), network(theirs)
    models[1].set_weights(models[0].get_weights())
    for model in models:
        model.fit(*samples, batch_size=4, shuffle=False, verbose=0)
    assert values(models[0].weights) == values(models[1].weights) and ours.iterations == 2


def test_compile_turns_our_optimizer_into_that_of_keras(network, samples):
    def trained(optimizers):
        keras.utils.set_random_seed(0)
        optimizer = optimizers.Adam(0.5)
        model = network(optimizer)
        optimizer.learning_rate, optimizer.clipvalue = 0.25, 0.01
        model.train_on_batch(*samples)
        model.compile(optimizer, "mse")
        model.train_on_batch(*samples)

        assert model.optimizer is optimizer
        return np.concatenate([np.ravel(v) for v in model.weights + optimizer.variables])

    assert_allclose(trained(hl.optimizers), trained(keras.optimizers))


def test_compile_refuses_an_optimizer_with_slots(network):
    ours = hl.optimizers.Adam(0.5)
    ours.build([hl.Variable(1.0)])
    with pytest.raises(ValueError, match="keras.optimizers"):
        network(ours)


def test_a_restore_waits_for_the_slots_that_keras_will_make(network, samples, tmp_path):
    first, later = network(), hl.optimizers.Adam()
    first.train_on_batch(*samples)
    path = hl.train.Checkpoint(net=first.layers, optimizer=first.optimizer).write(tmp_path / "c")

    second = network(None)
    hl.train.Checkpoint(net=second.layers, optimizer=later).read(path).expect_partial()
    second.compile(later, "mse")
    for model in first, second:
        model.train_on_batch(*samples)
    assert_allclose(second.get_weights()[0], first.get_weights()[0])


def test_losses_are_scaled_for_our_optimizer(network, samples):
    model = network(keras.optimizers.LossScaleOptimizer(hl.optimizers.SGD(0.1)))
    losses = model.fit(*samples, epochs=2, verbose=0).history["loss"]
    assert losses[1] < losses[0]


def test_a_module_finds_the_variables_of_layers(network):
    module = hl.Module()
    module.a, module.b = keras.Variable(1.0), {"model": network()}
    module.b["model"].layers[0].trainable = False

    wanted = [module.a, *module.b["model"].layers[1].weights]
    assert list(map(id, module.trainable_variables)) == list(map(id, wanted))
    assert len(module.variables) == 5


@pytest.mark.parametrize("built", [True, False])
def test_training_resumes_from_a_checkpoint(network, samples, tmp_path, built):
    first, second = network(), network(built=built)
    first.train_on_batch(*samples)
    path = hl.train.Checkpoint(model=first).save(tmp_path / "model")
    status = hl.train.Checkpoint(model=second).restore(path)

    assert first.train_on_batch(*samples) == second.train_on_batch(*samples)
    assert values(first.optimizer.variables) == values(second.optimizer.variables)
    status.assert_consumed()


def test_a_checkpoint_has_weights_that_no_attribute_names(tmp_path):
    class Nameless(keras.Layer):
        def __init__(self):
            super().__init__()
            self.add_weight(shape=(2,), initializer="random_normal")
            self.by_number = {1: keras.layers.Dense(1)}
            self.by_number[1].build((None, 2))

    first, second = Nameless(), Nameless()
    hl.train.Checkpoint(second).read(hl.train.Checkpoint(first).write(tmp_path / "layer"))
    assert len(first.weights) == 3 and values(first.weights) == values(second.weights)


def test_save_and_load_take_models_and_variables(network, tmp_path):
    first, second, v = network(), network(), keras.Variable(1.0)
    hl.save(tmp_path / "state", {"model": first, "v": keras.Variable(5.0)})
    hl.load(tmp_path / "state", into={"model": second, "v": v})
    assert values([*second.weights, v]) == [*values(first.weights), 5]


def test_a_transaction_undoes_a_step(network, samples):
    model = network()
    model.train_on_batch(*samples)
    state = [*model.weights, *model.optimizer.variables]
    before = values(hl.snapshot(state))

    with pytest.raises(KeyError), hl.transaction(model):
        model.train_on_batch(*samples)
        assert values(state) != before
        raise KeyError
    assert values(state) == before


def test_a_store_keeps_a_model_and_the_slots_that_come_later(network, samples, tmp_path):
    first, second = network(), network()
    with hl.Store(tmp_path / "store") as store:
        store.attach(first)
        first.fit(*samples, verbose=0)
        trained = values([*first.weights, *first.optimizer.variables])

    with hl.Store(tmp_path / "store") as store:
        second.optimizer.build(second.trainable_weights)
        store.attach(second)
        assert values([*second.weights, *second.optimizer.variables]) == trained


def test_a_copy_of_a_trained_model_is_its_own(network, samples):
    model = network()
    model.fit(*samples, verbose=0)
    twin, before = copy.deepcopy(model), values(model.weights)
    assert values(twin.weights) == before

    twin.fit(*samples, verbose=0)
    assert values(model.weights) == before != values(twin.weights)
