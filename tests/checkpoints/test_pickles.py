"""Pickles that version 0.1 wrote still load, and new ones name no private module."""

import importlib
import io
import pickle
from pathlib import Path

import numpy as np
import pickled_things
import pytest

import highlevel as hl

KEPT = Path(__file__).parents[1] / "files/version1.pickle"
OLD_THINGS, OLD_FUNCTIONS = pickle.loads(KEPT.read_bytes())


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert not (module.startswith(("rawops", "highlevel")) and "._" in module), (module, name)
        return super().find_class(module, name)


@pytest.fixture(scope="module")
def fresh():
    return pickled_things.pickles(pickled_things.things())


@pytest.fixture(params=["old", "new"])
def load(request, fresh):
    return lambda name: pickle.loads((OLD_THINGS if request.param == "old" else fresh)[name])


def test_a_process_that_has_imported_nothing_loads_them(run_python):
    code = f"""
import os, pickle
things, functions = pickle.load(open({str(KEPT)!r}, "rb"))
for first in ("tensor", "variable", "v2 variable"):
    if os.fork() == 0:
        print(pickle.loads(things[first]).dtype.name, flush=True)
        os._exit(0)
    os.wait()
for data in (things | functions).values():
    pickle.loads(data)
"""
    assert run_python("-c", code).stdout.split() == ["int16", "float32", "float32"]


def test_old_functions_and_classes_are_the_public_ones():
    for path, data in OLD_FUNCTIONS.items():
        module, name = path.split(":")
        if "compat" not in module:  # There a name may have got an adapter since.
            assert pickle.loads(data) is getattr(importlib.import_module(module), name), path


def test_new_pickles_name_only_public_modules(fresh):
    functions = pickled_things.functions_and_classes()
    pickles = fresh | pickled_things.pickles(functions)
    assert set(OLD_THINGS) | set(OLD_FUNCTIONS) <= set(pickles)

    for name, data in pickles.items():
        value = PublicOnly(io.BytesIO(data)).load()
        assert not isinstance(value, type) or value is functions.get(name, value)


def test_values(load):
    assert load("tensor").numpy().tolist() == [[1, 2], [3, 4]]
    assert (load("bfloat16").dtype, float(load("bfloat16"))) == (hl.bfloat16, 0.5)
    assert load("slice").numpy().tolist() == [2, 3]
    assert load("dtype") is hl.uint8
    assert load("shape").as_list() == [None, 3]
    assert load("dimension").value == 7
    assert load("spec") == hl.TensorSpec([None], hl.int32, "ids")
    assert load("indexed slices").indices.numpy().tolist() == [2]
    assert hl.make_ndarray(load("proto")).tolist() == [0, 1, 2]
    assert load("graph def").node[0] == load("node")
    assert type(load("op error")) is hl.errors.FailedPreconditionError
    assert load("config").intra_op_parallelism_threads == 3
    assert load("enums")[1] is hl.compat.v1.AUTO_REUSE
    assert load("picture").startswith("digraph")


def test_variables(load):
    variable = load("variable")
    assert (type(variable), variable.constraint) == (hl.Variable, hl.abs)
    assert variable.assign([[1.0, 2.0], [3.0, 4.0]]).shape.as_list() == [None, 2]
    assert not load("empty variable").is_initialized() and not load("empty variable").trainable
    assert (load("v1 variable").name, int(load("v1 variable").assign_add(1))) == ("old:0", 4)
    assert type(load("v2 variable")) is hl.compat.v2.Variable
    assert float(load("reference").deref()) == 5

    module = load("module")
    assert [v.numpy().item() for v in module.trainable_variables] == [1, 2]
    assert module.activation is hl.nn.relu


def test_what_is_callable(load):
    assert float(load("function")(-2.0)) == float(load("template")(-2.0)) == 2
    for initializer in load("initializers") + load("v1 initializers") + load("glorot"):
        assert initializer([2, 3]).shape == [2, 3]


@pytest.mark.parametrize("name", [n for n in OLD_THINGS if n.split()[-1][0].isupper()])
def test_an_optimizer_carries_on(name, fresh):
    results = []
    for data in (OLD_THINGS[name], fresh[name]):
        variable, optimizer = pickle.loads(data)
        before = variable.numpy()
        optimizer.apply_gradients([(hl.constant([1.0, 0.25]), variable)])
        results.append(variable.numpy())
        assert (results[-1] != before).all()
    np.testing.assert_allclose(*results, rtol=1e-6)


@pytest.mark.parametrize("name", ["average", "v1 average"])
def test_an_average_carries_on(name, load):
    variable, average = load(name)
    average.apply([variable])
    assert float(average.average(variable)) == 2.5


def test_checkpoints_save_again(load, tmp_path):
    waiting = load("checkpoint that waits")
    waiting.late = hl.Variable(0.0)
    waiting.restore(load("checkpoint").save(tmp_path / "again"))
    assert (float(waiting.early), float(waiting.late)) == (1, 2)

    path = load("saver").save(None, str(tmp_path / "saver"))
    assert hl.train.load_variable(path, "early") == 1
    assert load("manager").checkpoints == load("checkpoint state").all_model_checkpoint_paths
