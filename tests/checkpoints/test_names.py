"""Checkpoints whose keys are not just the names of variables."""

from pathlib import Path

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1

DOUBLED = str(Path(__file__).parents[1] / "files/doubled_scopes")


def model():
    """Release 0.1 saved this after a step, with "net/net/cell/w" for the variable."""

    def cell(x):
        with v1.variable_scope("cell"):
            return x * v1.get_variable("w", initializer=1.0)

    with v1.variable_scope("net"):
        loss = hl.reduce_sum(v1.map_fn(cell, hl.constant([1.0, 2.0])))
    (w,) = v1.trainable_variables()
    gradient = hl.gradients(loss, w)
    steps = [v1.train.MomentumOptimizer(0.125, 0.5).apply_gradients([(gradient[0], w)])]
    steps += [hl.optimizers.SGD(0.125, 0.5).apply(gradient, [w])]
    return w, steps


def test_keys_with_a_doubled_scope_still_restore(session, tmp_path):
    w, _ = model()
    assert w.name == "net/cell/w:0" and ("net/net/cell/w", []) in hl.train.list_variables(DOUBLED)

    v1.train.Saver().restore(session, DOUBLED)
    assert session.run(v1.global_variables()) == [0.25, 3, 1, 0.125, -0.375]

    path = v1.train.Saver().save(session, tmp_path / "again")
    assert hl.train.load_variable(path, "net/cell/w/Momentum") == 3


@pytest.mark.parametrize(
    "restore",
    [
        lambda w: hl.load(DOUBLED, [w]),
        lambda w: hl.train.Checkpoint(w=w).restore(DOUBLED).run_restore_ops(),
        lambda w: v1.train.init_from_checkpoint(DOUBLED, {"/": "/"}) or w.initializer.run(),
    ],
)
def test_they_restore_in_the_other_ways_too(session, restore):
    w, _ = model()
    restore(w)
    assert session.run(w) == 0.25


def test_a_failed_restore_changes_no_part(tmp_path):
    whole = v1.get_variable("w", initializer=np.ones(4), partitioner=v1.fixed_size_partitioner(2))
    other = hl.Variable(1.0)
    hl.save(tmp_path / "m", {"w": np.zeros(4), "other": [0.0, 0.0]})

    with pytest.raises(hl.errors.InvalidArgumentError, match="'other'"):
        v1.train.Saver({"w": whole, "other": other}).restore(None, tmp_path / "m")
    assert whole.as_tensor().numpy().tolist() == [1] * 4

    v1.train.init_from_checkpoint(tmp_path / "m", {"w": whole})
    assert whole.as_tensor().numpy().tolist() == [0] * 4

    with pytest.raises(ValueError, match="only with all of its parts"):
        v1.train.Saver(list(whole)[:1]).save(None, tmp_path / "half")
    with pytest.raises(ValueError, match="a variable or the parts of one"):
        v1.train.Saver({"w": [*whole, other]})
