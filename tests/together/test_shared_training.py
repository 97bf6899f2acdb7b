"""A loaded model with a keyed variable, in a store, trained by compiled steps while it is saved."""

import multiprocessing

import numpy as np
import pytest

import highlevel as hl

STEPS, SHARED_KEY = 150, -1
FORK = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


class Scorer(hl.Module):
    def __init__(self):
        self.rows = hl.KeyedVariable([2])
        self.bias = hl.Variable([0.0, 0.0])

    @hl.function(input_signature=[hl.TensorSpec([None], hl.int64)])
    def score(self, keys):
        return hl.reduce_sum(hl.gather(self.rows, keys)) + hl.reduce_sum(self.bias)


def train(folder, worker, has_begun):
    """Each step adds 1 to the bias, to the row that all share, and to a new row."""
    model, optimizer = hl.saved_model.load(folder / "first"), hl.optimizers.SGD(1.0)
    variables = [model.rows, model.bias]

    @hl.function(jit_compile=True)
    def step(keys):
        with hl.GradientTape() as tape:
            loss = -model.score(keys)
        optimizer.apply(tape.gradient(loss, variables), variables)

    with hl.Store(folder / "store") as store:
        store.attach({"model": model, "optimizer": optimizer})
        step(hl.constant([SHARED_KEY, worker * STEPS], hl.int64))
        has_begun.wait(120)

        with hl.profile() as profile:
            for count in range(1, STEPS):
                step(hl.constant([SHARED_KEY, worker * STEPS + count], hl.int64))
    assert any(total.op.startswith("Compiled_") for total in profile.ops)


def steps_in(folder):
    """How many steps a saved model has taken, which all its parts must agree on."""
    model = hl.saved_model.load(folder)
    steps = int(model.rows.size()) - 1

    np.testing.assert_array_equal(model.bias, [steps, steps])
    assert model.score([SHARED_KEY]) == 4 * steps
    return steps


def test_every_save_has_whole_steps_and_the_last_has_all(tmp_path):
    hl.saved_model.save(Scorer(), tmp_path / "first")
    has_begun = FORK.Barrier(3)
    trainers = [FORK.Process(target=train, args=(tmp_path, i, has_begun)) for i in range(2)]
    for trainer in trainers:
        trainer.start()

    model, seen = hl.saved_model.load(tmp_path / "first"), []
    with hl.Store(tmp_path / "store") as store:
        store.attach({"model": model})
        has_begun.wait(120)

        is_training = True
        while is_training:
            is_training = any(trainer.is_alive() for trainer in trainers)
            hl.saved_model.save(model, tmp_path / "latest")
            seen.append(steps_in(tmp_path / "latest"))

        assert [trainer.exitcode for trainer in trainers] == [0, 0]
        assert seen == sorted(seen) and seen[-1] == store["optimizer._iterations"] == 2 * STEPS
