"""Sharded keyed tables beside keyed variables."""

import numpy as np
import pytest
from keyed_model import as_dict, draw_keys

import highlevel as hl
from highlevel import errors
from highlevel.distribute import ShardedKeyedVariable, ShardedVariable, load

OPTIONS = {"initializer": hl.initializers.TruncatedNormal(seed=3), "min_count": 2}


def run(table, optimizer, seed):
    """Some of everything, and what it gave."""
    rng, results = np.random.default_rng(seed), []
    for step in range(9):
        keys = hl.constant(draw_keys(rng, table.key_dtype, 60), table.key_dtype)
        with hl.GradientTape() as tape:
            loss = hl.sin(hl.nn.embedding_lookup(table, keys[:, None]))
        optimizer.apply([tape.gradient(loss, table)], [table])

        getattr(table, ["scatter_add", "scatter_sub", "scatter_update"][step % 3])(keys[:3], 1.0)
        results += [loss, table.remove(keys[5:7]).contains(keys), table.expire(7), table.size()]
    return [result.numpy().tolist() for result in results], as_dict(table)


@pytest.mark.parametrize("key_dtype", [hl.int64, hl.string])
def test_results_equal_a_keyed_variables_on_any_number_of_shards(tmp_path, key_dtype):
    table = ShardedKeyedVariable([2], key_dtype, num_shards=3, **OPTIONS)
    plain = hl.KeyedVariable([2], key_dtype, **OPTIONS)

    assert run(table, hl.optimizers.Adam(0.1), 0) == run(plain, hl.optimizers.Adam(0.1), 0)
    table.save(tmp_path)

    others = [ShardedKeyedVariable([2], key_dtype, num_shards=n, **OPTIONS) for n in (1, 2)]
    others = [other.restore(tmp_path) for other in others]
    others.append(load(tmp_path, hl.KeyedVariable([2], key_dtype, **OPTIONS)))

    expected = run(plain, hl.optimizers.Adam(0.1), 1)
    assert [run(other, hl.optimizers.Adam(0.1), 1) for other in others] == [expected] * 3


def test_keys_of_any_pattern_share_out_max_rows_and_mistakes_change_nothing(tmp_path):
    table = ShardedKeyedVariable([], max_rows=400, num_shards=2, name="ids")
    for shift in 0, 20, 53:
        table.scatter_update(np.arange(1000) << shift, float(shift))
        assert list(as_dict(table).values()) == [shift] * 400

    optimizer = hl.optimizers.Adagrad()
    optimizer.build([table])
    table.save(tmp_path)
    before = as_dict(table)

    for mistake, error, message in [
        (lambda: table.scatter_add([1, 2], [1.0]), errors.InvalidArgumentError, "a row for each"),
        (lambda: table.scatter_add(["a"], 1.0), TypeError, "must be int64"),
        (lambda: table.expire(-1), errors.InvalidArgumentError, "0 or more"),
        (lambda: optimizer.apply([hl.ones(2)], [table]), TypeError, "IndexedSlices"),
        (lambda: optimizer.variables[-1].remove([1]), ValueError, "is a slot"),
        (lambda: hl.function(table.size)(), NotImplementedError, "in a graph"),
        (lambda: load(tmp_path), TypeError, "give a KeyedVariable"),
        (lambda: load(tmp_path, hl.Variable([1.0])), ValueError, "keys of int64"),
        (lambda: load(tmp_path, hl.KeyedVariable([2])), ValueError, "of shape"),
        (lambda: ShardedKeyedVariable([], max_rows=1, num_shards=2), ValueError, "max_rows"),
    ]:
        with pytest.raises(error, match=message):
            mistake()
    assert as_dict(table) == before

    ShardedVariable([2], num_shards=1).save(tmp_path)
    with pytest.raises(ValueError, match="no keys"):
        table.restore(tmp_path)
