"""SavedModels with keyed variables."""

import json
import pickle

import numpy as np
import pytest
from keyed_model import as_dict

import highlevel as hl
import highlevel.compat.v1 as v1
from rawops._commands import main


class Model(hl.Module):
    def __init__(self, key_dtype):
        start = hl.initializers.RandomNormal(1.0)
        self.rows = hl.KeyedVariable([2], key_dtype, initializer=start, max_rows=3, min_count=2)
        self.seen = hl.KeyedVariable([], key_dtype, trainable=False)
        self.optimizer = hl.optimizers.Adam(0.1)

        signature = [hl.TensorSpec([None], key_dtype)]
        self.score = hl.function(self._score, signature)
        self.learn = hl.function(self._learn, signature)

    def _score(self, keys):
        return hl.reduce_sum(hl.square(hl.gather(self.rows, keys)), 1)

    def _learn(self, keys):
        with hl.GradientTape() as tape:
            loss = self._score(keys)
        self.optimizer.apply([tape.gradient(loss, self.rows)], [self.rows])
        return self.seen.scatter_add(keys, 1.0).size()


@pytest.mark.parametrize("keys", [np.arange(6) << 40, np.array([*"abcde", ""])])
def test_a_loaded_model_goes_on_as_the_saved_one_does(tmp_path, keys):
    model = Model(hl.constant(keys).dtype)
    for batch in [0, 1, 2, 3], [0, 1, 2], [0]:
        model.learn(keys[batch])

    hl.saved_model.save(model, tmp_path / "first", {"score": model.score})
    hl.saved_model.save(hl.saved_model.load(tmp_path / "first"), tmp_path / "second")
    loaded = hl.saved_model.load(tmp_path / "second")

    for each in model, loaded:
        each.learn(keys[[3, 0]])  # It admits one key by its saved count, and evicts another.
    assert list(as_dict(loaded.rows).items()) == list(as_dict(model.rows).items())
    assert as_dict(loaded.seen) == as_dict(model.seen) and not loaded.seen.trainable
    assert loaded.rows.expire(1) == model.rows.expire(1) == 1

    (served,) = loaded.signatures["score"](hl.constant(keys)).values()
    np.testing.assert_array_equal(served, model.score(keys))
    copied = pickle.loads(pickle.dumps(loaded.rows))
    np.testing.assert_array_equal(copied.sparse_read(keys), model.rows.sparse_read(keys))

    with hl.GradientTape() as tape:
        loss = loaded.score(keys[:2])
    gradient = tape.gradient(loss, loaded.rows)
    np.testing.assert_array_equal(gradient.values, 2 * model.rows.sparse_read(keys[:2]))


@pytest.mark.parametrize("keys", [[7, -1 << 40], ["", "grün"]])
def test_inspect_lists_keyed_variables_and_prints_one(tmp_path, capsys, keys):
    key_dtype, model = hl.constant(keys).dtype, hl.Module()
    model.parts = [hl.KeyedVariable([2], key_dtype).scatter_add(keys, [[1.0, 2.0], [3.0, 4.0]])]
    model.table = hl.lookup.experimental.MutableHashTable(key_dtype, hl.float32, 0.0)
    hl.saved_model.save(model, tmp_path)

    def inspect(*arguments):
        assert main(["inspect", str(tmp_path), *arguments]) == 0
        return capsys.readouterr().out

    facts = {"name": "parts/0", "key_dtype": key_dtype.name, "dtype": "float32", "shape": [2, 2]}
    assert json.loads(inspect("--json"))["keyed_variables"] == [facts]
    assert f"1 keyed variable\n  parts/0  float32  [2, 2]  {key_dtype.name} keys" in inspect()

    rows = {"keys": keys, "value": [[1, 2], [3, 4]]}
    assert json.loads(inspect("parts/0", "--json")) == facts | rows
    assert f"for the keys {keys}\n[[1. 2.]" in inspect("parts/0")


def test_inspect_abridges_many_keys(tmp_path, capsys):
    model = hl.Module()
    model.rows = hl.KeyedVariable([]).scatter_add(np.arange(5000), 1.0)
    hl.saved_model.save(model, tmp_path)

    assert main(["inspect", str(tmp_path), "rows"]) == 0
    assert "for the keys [0, 1, 2, ..., 4997, 4998, 4999]\n" in capsys.readouterr().out


def test_a_sessions_model_has_its_rows(tmp_path, capsys):
    with hl.Graph().as_default(), hl.Session() as session:
        table, keys = hl.KeyedVariable([], initializer=1.0), hl.placeholder(hl.int64, [None])
        session.run(table.scatter_add([7], 1.0))
        outputs = {"rows": table.sparse_read(keys)}
        v1.saved_model.simple_save(session, str(tmp_path / "m"), {"keys": keys}, outputs)

    serve = hl.saved_model.load(tmp_path / "m").signatures["serving_default"]
    assert serve(keys=hl.constant([7, 8], hl.int64))["rows"].numpy().tolist() == [2, 1]

    assert main(["inspect", str(tmp_path / "m")]) == 0
    assert "KeyedVariable  float32  [1]  int64 keys" in capsys.readouterr().out
