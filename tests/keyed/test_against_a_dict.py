"""Seeded runs of updates, evictions, aborts, saves and threads, beside a Python dict."""

import contextlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from keyed_model import Model, as_dict, draw_step, new_table

import highlevel as hl

KINDS = pytest.mark.parametrize(
    "key_dtype, max_rows, min_count",
    [
        (key_dtype, *limits)
        for key_dtype in (hl.int64, hl.string)
        for limits in [(None, 1), (60, 1), (7, 1), (None, 2), (60, 4)]
    ],
)


def through_a_file(rng, table, path):
    """A table with another seed that has taken this one's place."""
    other = new_table(table.key_dtype, table.max_rows, table.min_count, seed=2)
    way = rng.integers(3)

    if way == 0:
        hl.save(path, {"table": table}, sync=False)
        hl.load(path, into={"table": other})
    elif way == 1:
        saved = hl.train.Checkpoint(table=table).write(f"{path}-bundle")
        hl.train.Checkpoint(table=other).read(saved).assert_consumed()
    return pickle.loads(pickle.dumps(table)) if way == 2 else other


def transact(rng, table, model, pool, depth=0):
    """Some steps that may be undone, while another thread still sees what was there before."""
    before, fails = model.copy(), rng.random() < 0.5
    committed = pool.submit(as_dict, table).result()

    with contextlib.suppress(ZeroDivisionError), hl.transaction(table):
        for _ in range(rng.integers(6)):
            if depth < 2 and rng.random() < 0.3:
                model = transact(rng, table, model, pool, depth + 1)
            for change, target in zip(
                draw_step(rng, table.key_dtype, 400), (table, model), strict=True
            ):
                change(target)

        model.check(table)
        assert pool.submit(as_dict, table).result() == committed
        if fails:
            raise ZeroDivisionError
    return before if fails else model


@KINDS
@pytest.mark.parametrize("seed", range(2))
def test_a_run_agrees(tmp_path, seed, key_dtype, max_rows, min_count):
    rng, table = np.random.default_rng(seed), new_table(key_dtype, max_rows, min_count)
    model = Model(table)

    with ThreadPoolExecutor(1) as pool:
        for step in range(120):
            if rng.random() < 0.1:
                model = transact(rng, table, model, pool)
            elif rng.random() < 0.04:
                table = through_a_file(rng, table, tmp_path / "table")

            on_table, on_model = draw_step(rng, key_dtype, 20 + 4 * step)
            on_table(table)
            on_model(model)
            model.check(table)


@KINDS
def test_threads_take_their_steps_in_some_order(key_dtype, max_rows, min_count):
    table, turns, order = new_table(key_dtype, max_rows, min_count), hl.Variable(0), {}
    model = Model(table)

    def work(seed):
        rng = np.random.default_rng(seed)
        for _ in range(25):
            on_table, on_model = draw_step(rng, key_dtype, 200)
            with hl.transaction(table, turns):
                on_table(table)
                order[int(turns.assign_add(1))] = on_model

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    for turn in sorted(order):
        order[turn](model)
    model.check(table)


def test_threads_lose_no_update_and_see_no_half_of_one():
    table, keys = hl.KeyedVariable([40], dtype=hl.int64), hl.range(3000, dtype=hl.int64)

    def work(worker):
        for step in range(20):
            table.scatter_add(keys, 1)
            table.scatter_add(keys[:200] + 10_000 * (1 + worker + 4 * step), 1)  # It grows, too.
            assert len(np.unique(table.sparse_read(keys))) == 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (table.sparse_read(keys).numpy() == 80).all() and table.size() == 3000 + 80 * 200


@pytest.mark.parametrize("spell", [lambda keys: keys << 20, hl.strings.as_string])
def test_a_large_table_survives_growth_and_its_undoing(spell):
    keys = spell(np.arange(300_000))
    table = hl.KeyedVariable([4], hl.convert_to_tensor(keys).dtype, hl.int32)
    rows = np.arange(1_200_000, dtype="int32").reshape(-1, 4)

    table.scatter_add(keys[:1000], rows[:1000])
    table.scatter_add(keys[1000:180_000], rows[1000:180_000])
    with contextlib.suppress(ZeroDivisionError), hl.transaction(table):
        table.scatter_update(keys, 7)
        raise ZeroDivisionError

    assert table.size() == 180_000
    table.scatter_add(keys[180_000:], rows[180_000:])
    np.testing.assert_array_equal(table.sparse_read(keys), rows)
